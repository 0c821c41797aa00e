/* SPDX-License-Identifier: GPL-2.0-only */
/* /sys/class/infiniband/<device>/steward/<port>/ */
#ifndef STEWARD_SYSFS_SYSFS_H
#define STEWARD_SYSFS_SYSFS_H

#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "core/port.h"

/**
 * struct steward_attribute - a file in a port's directory
 * @attr: its name and mode
 * @show: as for any sysfs file
 * @store: gets one line, trimmed, that it may change, from a writer who has
 *	   CAP_NET_ADMIN. Returns 0 or an error, whose words are logged.
 * @id: tells apart files that share their functions
 *
 * The port is alive, and not locked, during both.
 */
struct steward_attribute {
	struct attribute attr;
	ssize_t (*show)(struct steward_port *port, const struct steward_attribute *attribute,
			char *buf);
	int (*store)(struct steward_port *port, const struct steward_attribute *attribute,
		     char *line, struct steward_error *error);
	unsigned int id;
};

extern const struct attribute_group steward_sysfs_trap_group;
extern const struct attribute_group steward_sysfs_watch_group;

/* Fills in that group, before any port is added. */
void steward_sysfs_watch_init(void);

struct kobject *steward_sysfs_add_port(struct kobject *parent, struct steward_port *port);
void steward_sysfs_remove_port(struct kobject *dir);

#endif
