/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kinds of inform entry share. All of it is under the port's lock. */
#ifndef STEWARD_INFORM_ENTRY_H
#define STEWARD_INFORM_ENTRY_H

#include <linux/wait.h>

#include "core/backoff.h"
#include "core/inbound.h"
#include "core/link.h"
#include "inform.h"
#include "mad/health.h"

/*
 * A forwarded Report whose notice arose on another port of the node has the
 * sending port's GUID after the notice. Otherwise there are zeros, or nothing.
 * After that come the texts of a change of health.
 */
#define INFORM_SENDER_SIZE	sizeof(__be64)

enum inform_method {
	INFORM_METHOD_NONE,
	INFORM_METHOD_REPORT,
	INFORM_METHOD_CC_TRAP,
	INFORM_METHODS
};

/**
 * struct steward_inform_port - the inform entries of a port
 * @port: whose
 * @claim_lock: guards @claims and @closing, and keeps them in step with
 *		@entries. Taken outside the port's lock.
 * @claims: the methods that @entries need
 * @closing: the port is going; written under both locks
 * @entries: in order of id
 * @of_kind: the same, for each kind
 * @entry_count: how many
 * @emptied: woken when @entries becomes empty
 * @timer: runs the steps that are due
 * @listener: hears of changes to the link
 * @recent: requests that were handled lately, or NULL
 * @heard: the newest report of health from each remote port, or NULL
 * @parked: Reports that wait for their source to be looked up
 * @overruns: not locked
 * @counts: indexed by attribute
 */
struct steward_inform_port {
	struct steward_port *port;
	/* Guards the next two, and keeps them in step with the entries. */
	struct mutex claim_lock;
	struct steward_claim *claims[INFORM_METHODS];
	bool closing;

	struct list_head entries;
	struct list_head of_kind[IB_STEWARD_INFORM_KIND_LISTEN_CC + 1];
	unsigned int entry_count;
	wait_queue_head_t emptied;
	struct delayed_work timer;
	struct steward_link_listener listener;
	struct steward_recent *recent;
	struct steward_recent *heard;
	unsigned int parked;
	atomic64_t overruns;
	u64 counts[IB_STEWARD_A_INFORM_COUNTS_MAX + 1];
};

/**
 * struct inform_entry - head of each kind of entry
 * @node: in its port's list
 * @sibling: in the list for its kind
 * @inform: its port
 * @kind: what it does
 * @id: its name towards users
 * @spec: what it is for, with sources of its own
 * @state: how far it is in force
 * @reason: why it is not active
 * @notices: how many it has delivered
 * @xact: its request in flight, or NULL
 * @due_ms: when its next step is, or 0; always 0 while there is an @xact
 */
struct inform_entry {
	struct list_head node;
	struct list_head sibling;
	struct steward_inform_port *inform;
	const struct inform_kind *kind;
	u32 id;
	struct steward_inform_spec spec;
	enum ib_steward_inform_state state;
	struct steward_error reason;
	u64 notices;
	struct steward_xact *xact;
	u64 due_ms;
};

/**
 * struct inform_kind - one kind of entry
 * @size: of its structure, which begins with a struct inform_entry
 * @ability: what its port must be able to do, sooner or later
 * @method: what it needs to receive
 * @start: set up a new entry
 * @repeat: the same entry has been asked for again
 * @step: the time asked for with steward_inform_schedule() has come
 * @answered: its request has ended, on a live port
 * @link_changed: the port, its address or the subnet manager may have changed
 * @stop: the entry is being removed; without this it is freed at once
 * @release: free what the entry owns
 *
 * The functions are optional. @step, @answered and @stop may free the entry.
 */
struct inform_kind {
	size_t size;
	enum ib_steward_ability ability;
	enum inform_method method;
	void (*start)(struct inform_entry *entry);
	void (*repeat)(struct inform_entry *entry, const struct steward_inform_spec *spec);
	void (*step)(struct inform_entry *entry);
	void (*answered)(struct inform_entry *entry, struct steward_xact *xact);
	void (*link_changed)(struct inform_entry *entry, unsigned int changes);
	void (*stop)(struct inform_entry *entry);
	void (*release)(struct inform_entry *entry);
};

#define inform_for_each(entry, inform, kind) \
	list_for_each_entry(entry, &(inform)->of_kind[kind], sibling)

/**
 * struct inform_event - something that happened to an entry
 * @kind: what
 * @reason: why, or NULL
 * @notice: the notice that it is about, or NULL
 * @from_lid: who sent a Report or a trap
 * @tries: that a forwarded notice took
 * @gap_ms: how long a subscription was not in force
 */
struct inform_event {
	enum ib_steward_inform_event kind;
	const char *reason;
	const struct steward_record *notice;
	u32 from_lid;
	unsigned int tries;
	u64 gap_ms;
};

/**
 * struct inform_raised - a notice of this node, on its way to the forward entries
 * @node: in the queue for other ports
 * @origin: the id of the port where it arose
 * @wire: that port's
 * @sequence: of a report of health, which has @texts; or else 0
 * @notice: without keys
 * @texts: follow it in the Report
 */
struct inform_raised {
	struct list_head node;
	u32 origin;
	enum steward_wire wire;
	u64 sequence;
	struct steward_record notice;
	u8 texts[STEWARD_HEALTH_TEXTS_SIZE];
};

static inline const struct steward_link *inform_link(const struct inform_entry *entry)
{
	return steward_link_last(entry->inform->port);
}

/* What follows the notice in a Report. */
static inline const u8 *inform_trailer(enum steward_wire wire, const struct steward_inbound *report)
{
	return report->bytes + steward_framings[wire][STEWARD_CLASS_SA].data_offset +
	       steward_notice_size(wire);
}

static inline u64 inform_issuer_guid(const struct steward_record *notice)
{
	return get_unaligned_be64(steward_record_bytes(notice, IB_STEWARD_A_NOTICE_ISSUER_GID) +
				  offsetof(union ib_gid, global.interface_id));
}

/* The ports of a fabric all hear of a new subnet manager at once. */
static inline u32 inform_link_change_pause_ms(void)
{
	return steward_jitter_ms(100, 1000);
}

/* entry.c */
void steward_inform_schedule(struct inform_entry *entry, u32 delay_ms);
struct steward_xact *steward_inform_xact(struct inform_entry *entry, const struct steward_addr *to,
					 struct steward_error *error);
struct steward_xact *steward_inform_sa_xact(struct inform_entry *entry,
					    struct steward_error *error);
int steward_inform_submit(struct inform_entry *entry, struct steward_xact *xact,
			  struct steward_error *error);
void steward_inform_timer(struct work_struct *work);
void steward_inform_link_changed(struct steward_link_listener *listener, unsigned int changes);
void steward_inform_insert(struct inform_entry *entry);
void steward_inform_stop(struct inform_entry *entry);
void steward_inform_free(struct inform_entry *entry);
void steward_inform_event(struct inform_entry *entry, const struct inform_event *event);

/* subscribe.c */
extern const struct inform_kind steward_inform_subscription;
struct inform_entry *steward_inform_subscriber(struct steward_inform_port *inform,
					       const struct steward_record *notice,
					       unsigned int *copies);

/* forward.c */
extern const struct inform_kind steward_inform_forward;
void steward_inform_forward_health(void);
void steward_inform_forward_exit(void);

/* health.c */
u64 steward_inform_last_health(void);
bool steward_inform_next_health(struct steward_port *sender, u64 after, u64 past, bool only_bad,
				struct inform_raised *raised);
void steward_inform_health_exit(void);
bool steward_inform_note_health_report(struct inform_entry *entry,
				       const struct steward_inbound *report,
				       const struct steward_record *notice);

/* collect.c */
extern const struct inform_kind steward_inform_collection;
int steward_inform_sort_sources(struct steward_inform_spec *spec, enum steward_wire wire,
				struct steward_error *error);
bool steward_inform_collect(struct steward_inform_port *inform, struct steward_inbound *report,
			    const struct steward_record *notice);

/* receive.c */
extern const struct inform_kind steward_inform_cc_listener;
extern const struct steward_method steward_inform_methods[INFORM_METHODS];
void steward_inform_decode(struct steward_port *port, enum steward_class class,
			   const struct steward_inbound *request, struct steward_record *notice);
void steward_inform_accept(struct inform_entry *entry, struct steward_inbound *report,
			   const struct steward_record *notice);
void steward_inform_reject(struct steward_inform_port *inform, struct steward_inbound *report);

#endif
