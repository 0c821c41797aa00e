/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kinds of inform record share. All of it is under the port's lock. */
#ifndef STEWARD_INFORM_RECORD_H
#define STEWARD_INFORM_RECORD_H

#include <linux/random.h>
#include <linux/wait.h>

#include "core/inbound.h"
#include "inform.h"

#define INFORM_COUNT(name)	IB_STEWARD_A_INFORM_COUNTS_##name
#define INFORM_KIND(name)	IB_STEWARD_INFORM_KIND_##name
#define INFORM_STATE(name)	IB_STEWARD_INFORM_STATE_##name

/*
 * A forwarded Report whose notice arose on another port of the node has the
 * sending port's GUID after the notice. Otherwise there are zeros, or nothing.
 */
#define INFORM_SENDER_SIZE	sizeof(__be64)

enum inform_method {
	INFORM_METHOD_NONE,
	INFORM_METHOD_REPORT,
	INFORM_METHOD_CC_TRAP,
	INFORM_METHODS
};

/**
 * struct steward_inform_port - the inform records of a port
 * @port: whose
 * @claim_lock: guards @claims and @closing, and keeps them in step with
 *		@records. Taken outside the port's lock.
 * @claims: the methods that @records need
 * @closing: the port is going; written under both locks
 * @records: in order of id
 * @of_kind: the same, for each kind
 * @record_count: how many
 * @emptied: woken when @records becomes empty
 * @timer: refreshes @link and runs the steps that are due
 * @upset_work: tells the records about a port event
 * @upset_reason: that event in words; not locked
 * @link: the port's state when @timer last ran, or zeros
 * @seen: requests that were handled lately, or NULL
 * @parked: Reports that wait for their source to be looked up
 * @overruns: not locked
 * @counts: indexed by INFORM_COUNT()
 * @details: room for an event
 * @notice: room for a notice
 * @raised: room for a notice of this node
 */
struct steward_inform_port {
	struct steward_port *port;
	struct mutex claim_lock;	/* see above */
	struct steward_claim *claims[INFORM_METHODS];
	bool closing;

	struct list_head records;
	struct list_head of_kind[INFORM_KIND(LISTEN_CC) + 1];
	unsigned int record_count;
	wait_queue_head_t emptied;
	struct delayed_work timer;
	struct work_struct upset_work;
	const char *upset_reason;
	struct steward_link link;
	struct steward_seen *seen;
	unsigned int parked;
	atomic64_t overruns;
	u64 counts[IB_STEWARD_A_INFORM_COUNTS_MAX + 1];
	struct steward_record details;
	struct steward_record notice;
	struct steward_record raised;
};

/**
 * struct inform_record - head of each kind of record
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
 * @due: when its next step is, if @scheduled; never while there is an @xact
 * @scheduled: see @due
 */
struct inform_record {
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
	unsigned long due;
	bool scheduled;
};

/**
 * struct inform_kind - one kind of record
 * @size: of its structure, which begins with a struct inform_record
 * @ability: what its port must be able to do, sooner or later
 * @method: what it needs to receive
 * @watches_link: @upset must be called even if the port raises no event
 * @start: set up a new record
 * @repeat: the same record has been asked for again
 * @step: the time asked for with steward_inform_schedule() has come
 * @answered: its request has ended, on a live port
 * @upset: the port, its address or the subnet manager may have changed
 * @stop: the record is being removed; without this it is freed at once
 * @release: free what the record owns
 *
 * The functions are optional. @step, @answered and @stop may free the record.
 */
struct inform_kind {
	size_t size;
	enum ib_steward_ability ability;
	enum inform_method method;
	bool watches_link;
	void (*start)(struct inform_record *record);
	void (*repeat)(struct inform_record *record, const struct steward_inform_spec *spec);
	void (*step)(struct inform_record *record);
	void (*answered)(struct inform_record *record, struct steward_xact *xact);
	void (*upset)(struct inform_record *record, const char *reason);
	void (*stop)(struct inform_record *record);
	void (*release)(struct inform_record *record);
};

#define inform_for_each(record, inform, kind) \
	list_for_each_entry(record, &(inform)->of_kind[kind], sibling)

/* A time that is left to chance, so that many nodes do not act together. */
struct inform_spread {
	unsigned int least_ms;
	unsigned int most_ms;
};

static inline unsigned long inform_jitter(struct inform_spread spread)
{
	return msecs_to_jiffies(spread.least_ms +
				get_random_u32() % (spread.most_ms - spread.least_ms + 1));
}

/* record.c */
void steward_inform_schedule(struct inform_record *record, unsigned long delay);
struct steward_xact *steward_inform_xact(struct inform_record *record,
					 const struct steward_addr *to,
					 struct steward_error *error);
struct steward_xact *steward_inform_sa_xact(struct inform_record *record,
					    struct steward_error *error);
int steward_inform_submit(struct inform_record *record, struct steward_xact *xact,
			  struct steward_error *error);
void steward_inform_timer(struct work_struct *work);
void steward_inform_upset(struct steward_inform_port *inform, const char *reason);
void steward_inform_stop(struct inform_record *record);
void steward_inform_free(struct inform_record *record);
struct steward_record *steward_inform_event(struct inform_record *record,
					    enum ib_steward_inform_event event,
					    const struct steward_error *reason);

/* table.c */
void steward_inform_release_claims(struct steward_inform_port *inform);

/* subscribe.c */
extern const struct inform_kind steward_inform_subscription;
struct inform_record *steward_inform_subscriber(struct steward_inform_port *inform,
						const struct steward_record *notice,
						unsigned int *copies);

/* forward.c */
extern const struct inform_kind steward_inform_forward;
void steward_inform_send(struct inform_record *record, enum steward_wire from);

/* raise.c */
extern atomic_t steward_inform_all_ports_records;
void steward_inform_raise_exit(void);

/* collect.c */
extern const struct inform_kind steward_inform_collection;
int steward_inform_sort_sources(struct steward_inform_spec *spec, enum steward_wire wire,
				struct steward_error *error);
bool steward_inform_collect(struct steward_inform_port *inform, struct steward_inbound *report);

/* receive.c */
extern const struct inform_kind steward_inform_cc_listener;
extern const struct steward_method steward_inform_methods[INFORM_METHODS];
struct steward_record *steward_inform_decode(struct steward_inform_port *inform,
					     enum steward_class class,
					     const struct steward_inbound *request);
void steward_inform_accept(struct inform_record *record, struct steward_inbound *report);
void steward_inform_reject(struct steward_inform_port *inform, struct steward_inbound *report);

#endif
