/* SPDX-License-Identifier: GPL-2.0-only */
/* Ports: their lifetime, their state and what they are able to do. */
#ifndef STEWARD_CORE_PORT_H
#define STEWARD_CORE_PORT_H

#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>
#include <rdma/opa_smi.h>

#include "mad/mad.h"
#include "schema/rate.h"
#include "work.h"

struct steward_port {
	struct ib_device *device;		/* usable for as long as the port exists */
	u32 num;
	u32 id;					/* its place in dumps */
	enum ib_steward_port_kind kind;
	enum steward_wire wire;			/* which layouts it speaks */
	struct ib_mad_agent *agents[STEWARD_CLASSES];	/* NULL for a class that it cannot have */
	int agent_errors[STEWARD_CLASSES];	/* why a registration failed */
	/* The driver offers an SMI but refuses posts, as on a virtual function. */
	bool smi_denied;
	/* A virtual function of mlx4, whose hypervisor passes on only some MADs. */
	bool mlx4_vf;
	int features;				/* how many features have been added */
	bool dead;				/* removal has begun: let go of references soon */
	refcount_t users;			/* references; removal waits for the last */
	struct completion unused;		/* completed by the last reference */

	/*
	 * Guards every transaction, and the features' state below. It is never held
	 * together with another port's, nor while waiting for the fabric.
	 */
	struct mutex lock;
	struct steward_queue *queue;
	struct steward_link_tracker *tracker;
	struct steward_trap_port *trap;
	struct steward_budget *budget;
	struct steward_watch *watch;
	struct steward_inform_port *inform;
	struct steward_cc_port *cc;
	struct steward_hold_port *hold;
};

/**
 * struct steward_feature - what a feature does as ports come and go
 * @init: at load, before any port
 * @exit: at unload, after the last port
 * @add: set up its state on a port of any kind, before users can reach it
 * @event: a port or device event, which may come late, out of order or never.
 *	   Runs in ib_core's event handler: only record and queue.
 * @leave: the port is about to die but still sends. Say what must be said to
 *	   the fabric; do not wait long for it.
 * @remove: the port is dead, and no reference or transaction is left. Cancel
 *	    timed work and free the state. Also undoes @add if a later one fails.
 *
 * All are optional, and all are called without &steward_port.lock.
 */
struct steward_feature {
	int (*init)(void);
	void (*exit)(void);
	int (*add)(struct steward_port *port);
	void (*event)(struct steward_port *port, enum ib_event_type event);
	void (*leave)(struct steward_port *port);
	void (*remove)(struct steward_port *port);
};

/* A port's state at one moment. */
struct steward_link {
	struct ib_port_attr attr;
	union ib_gid gid;	/* GID 0: the subnet prefix and the port GUID */
};

static inline u64 steward_link_guid(const struct steward_link *link)
{
	return be64_to_cpu(link->gid.global.interface_id);
}

static inline struct steward_rate steward_link_rate(const struct steward_link *link)
{
	return steward_rate_of((struct steward_modes) {
		.widths = link->attr.active_width,
		.speeds = link->attr.active_speed,
	});
}

/* The GID of the port with @guid in the same subnet. */
static inline union ib_gid steward_link_gid_of(const struct steward_link *link, u64 guid)
{
	union ib_gid gid = link->gid;

	gid.global.interface_id = cpu_to_be64(guid);
	return gid;
}

static inline bool steward_port_dead(const struct steward_port *port)
{
	return READ_ONCE(port->dead);
}

/* Lines start with the device and the port; @level is err, warn, info and so on. */
#define steward_port_log(level, port, fmt, ...)					\
	pr_##level##_ratelimited(KBUILD_MODNAME ": %.*s/%u: " fmt "\n",	\
				 IB_DEVICE_NAME_MAX, (port)->device->name, (port)->num, \
				 ##__VA_ARGS__)

struct steward_port *steward_port_alloc(struct ib_device *device, u32 num);
void steward_port_free(struct steward_port *port);
void steward_port_publish(struct steward_port *port);
void steward_port_unpublish(struct steward_port *port);
void steward_port_wait_unused(struct steward_port *port);

bool steward_port_try_get(struct steward_port *port);
void steward_port_put(struct steward_port *port);
struct steward_port *steward_port_get_next(unsigned long *id);
struct steward_port *steward_port_get_smi(struct steward_port *port);

void steward_port_name(const struct steward_port *port, char name[IB_DEVICE_NAME_MAX]);
u64 steward_port_guid(const struct steward_port *port);
bool steward_port_is_plane(const struct steward_port *port);
int steward_port_query(struct steward_port *port, struct steward_link *link,
		       struct steward_error *error);
bool steward_port_ask_agent(struct steward_port *port, const struct ib_wc *sender,
			    const void *request, void *response);
int steward_port_get_opa_attribute(struct steward_port *port, __be16 attribute,
				   struct opa_smp *smps);
u32 steward_link_rate_mbps(const struct steward_link *link);
int steward_port_able(struct steward_port *port, enum ib_steward_ability ability,
		      const struct steward_link *link, struct steward_error *error);

#endif
