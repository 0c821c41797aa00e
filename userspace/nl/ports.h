/* SPDX-License-Identifier: GPL-2.0-only */
/* The one list of local ports, and which of them the command line selects. */
#ifndef IBSTEWARD_PORTS_H
#define IBSTEWARD_PORTS_H

#include "kernel/schema/wire.h"
#include "netlink.h"
#include "selector.h"

#define ABILITIES (IB_STEWARD_ABILITY_COUNTERS + 1)

struct port {
	u32 dev_index;			/* names the device even across a rename */
	char *device;
	u32 num;
	enum ib_steward_port_kind kind;
	enum steward_wire wire;
	u32 cc_attributes;		/* those that can be read through it, as a mask */
	struct steward_record link;	/* empty if the driver did not answer */
	struct steward_record mads;
	struct {
		u32 error;		/* 0, EOPNOTSUPP (never) or another errno (not now) */
		char *reason;
	} abilities[ABILITIES];
	u64 sm_guid;			/* of the last subnet manager that it knew, or 0 */
	bool sm_confirmed;		/* that is its manager now */
	bool selected;			/* by the command line */
	bool vanished;
	u64 node_guid;			/* only from ports_fetch_vanished() */
	enum ib_steward_health absence;	/* what it means for the node that such a port has gone */
	struct port_watch *watch;	/* NULL until fetched, and for a port that has none */
};

/* A dump with a message for each port. One that tells their kind can begin the list. */
struct port_source {
	u8 cmd;
	int kind_attr;
	void (*take)(struct port *port, struct nlattr *attrs, u8 cmd);
};

/* Whether the command line names ports. */
bool ports_narrowed(void);
const struct selector *ports_wanted(void);
/* Takes arguments as -C would. */
void ports_want(int argc, char **argv);
/* Call this first, outside any reply, or a link layer selects nothing for the next. */
void ports_prepare_matching(void);
/* For a port that may be gone, and is known by its name alone. */
bool port_is_selected(const char *device, u32 num);
/* For qsort(): the order of ibstat, whatever the order in which the devices came. */
int port_compare(const void *a, const void *b);
/*
 * Whether it is one of the functions through which NVIDIA's HGX and GB200 systems
 * manage NVLink. Only root can tell, and the adapter's firmware is asked each time.
 */
bool port_is_management(const struct port *port);
/* A management function is sent from only if -C names it. */
bool port_is_eligible(const struct port *port);
/* Gives the description of its node, and returns the node's GUID; both from sysfs. */
u64 port_read_identity(const struct port *port, char *description, size_t size);
/* False if the P_Key table has no such entry. */
bool port_read_pkey(const struct port *port, unsigned int index, u16 *pkey);
/* Whether it is known to be no full member of the default partition. */
bool port_is_limited_member(const struct port *port);
/* What to say of such a port, given its device and number. */
#define PORT_SEES_PART \
	"%s/%u is no full member of the default partition, so it may see only part of the subnet"
/* Puts "device" and "port" into the open object. */
void port_print_name(const struct port *port);

int ports_fetch(const struct port_source *source, struct steward_error *error);
/* All that have been fetched, selected or not. */
struct port *ports_known(size_t *count);
bool term_matches_any(const struct port_term *term, const struct port *list, size_t count);
/* Dies unless @term matches a port. Call it before keeping a pointer to any port. */
void ports_require_present(const struct port_term *term);
/* The same, but the port must have a watch. */
void ports_require_watched(const struct port_term *term);

/* From here on, each port's driver is asked for its state. */
bool ports_any_selected(void);
/* Dies if that is none, or if a term matches nothing. */
const struct port *ports_selected(size_t *count);
/* Asks the module about @port anew. False if either has gone. */
bool port_refresh(const struct port *port);
/* The selected port that a message about a port names, or NULL. Call the above first. */
const struct port *port_of_reply(struct nlattr *attrs);
/*
 * The first eligible port that has @ability now. Dies saying why none has. RoCE
 * serves only where no other port has it even when up.
 */
const struct port *port_choose(enum ib_steward_ability ability);
/* The same, but settles for one that will have it once it is up. */
const struct port *port_choose_even_down(enum ib_steward_ability ability);
/* For congestion MADs to a GID, for which RoCE also beats a port that is down. */
const struct port *port_choose_for_gid(void);
struct nl_msg *port_request(u8 cmd, const struct port *port);

#endif
