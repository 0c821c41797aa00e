// SPDX-License-Identifier: GPL-2.0-only
#include "sysfs.h"
#include "trap/trap.h"

static int trap_store(struct steward_port *port, const struct steward_attribute *attribute,
		      char *line, struct steward_error *error)
{
	struct steward_trap_request request;
	int err;

	/* Whatever is wrong with a line, a value too large too, is EINVAL. */
	err = steward_trap_parse_line(&request, line, error);
	if (!err)
		err = steward_trap_send(port, &request, error);
	memzero_explicit(&request, sizeof(request));
	return err == -ERANGE || err == -E2BIG ? -EINVAL : err;
}

static ssize_t stat_show(struct steward_port *port, const struct steward_attribute *attribute,
			 char *buf)
{
	struct steward_record stats;

	steward_trap_get_stats(port, &stats);
	return sysfs_emit(buf, "%llu\n", steward_record_get(&stats, attribute->id));
}

static struct steward_attribute trap_attribute = {
	.attr = { .name = "trap", .mode = 0200 },
	.store = trap_store,
};

#define STAT_FILE(_name, _id) (&(&(struct steward_attribute){	\
	.attr = { .name = _name, .mode = 0444 },		\
	.show = stat_show,					\
	.id = _id })->attr)

static struct attribute *trap_attrs[] = {
	&trap_attribute.attr,
	STAT_FILE("trap_budget", IB_STEWARD_A_TRAP_STATS_TRAP_BUDGET),
	STAT_FILE("traps_pending", IB_STEWARD_A_TRAP_STATS_TRAPS_PENDING),
	STAT_FILE("traps_sent", IB_STEWARD_A_TRAP_STATS_TRAPS_SENT),
	STAT_FILE("traps_automatic", IB_STEWARD_A_TRAP_STATS_TRAPS_AUTOMATIC),
	STAT_FILE("traps_forced", IB_STEWARD_A_TRAP_STATS_TRAPS_FORCED),
	STAT_FILE("traps_repressed", IB_STEWARD_A_TRAP_STATS_TRAPS_REPRESSED),
	STAT_FILE("traps_unconfirmed", IB_STEWARD_A_TRAP_STATS_TRAPS_UNCONFIRMED),
	STAT_FILE("traps_failed", IB_STEWARD_A_TRAP_STATS_TRAPS_FAILED),
	STAT_FILE("traps_refused", IB_STEWARD_A_TRAP_STATS_TRAPS_REFUSED),
	NULL
};

const struct attribute_group steward_sysfs_trap_group = {
	.attrs = trap_attrs,
};
