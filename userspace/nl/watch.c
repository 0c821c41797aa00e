// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "kernel/schema/hold.h"
#include "kernel/schema/inform.h"
#include "kernel/schema/port.h"
#include "kernel/schema/trap.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "watch.h"

static const struct {
	u8 cmd;
	int attr;
	const struct steward_schema *schema;
} sources[PORT_PARTS] = {
	[PART_SETTINGS] = { IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_SETTINGS,
			    &steward_watch_settings_schema },
	[PART_DEFAULTS] = { IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_DEFAULTS,
			    &steward_watch_settings_schema },
	[PART_PEER] = { IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_PEER, &steward_peer_schema },
	[PART_STATUS] = { IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_STATUS,
			  &steward_watch_status_schema },
	[PART_LINK] = { IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_LINK, &steward_link_schema },
	[PART_MADS] = { IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_MADS, &steward_mads_schema },
	[PART_TRAPS] = { IB_STEWARD_CMD_TRAP_GET, IB_STEWARD_A_TRAP_STATS,
			 &steward_trap_stats_schema },
	[PART_NOTICES] = { IB_STEWARD_CMD_INFORM_STATS_GET, IB_STEWARD_A_INFORM_STATS_COUNTS,
			   &steward_inform_counts_schema },
	[PART_HOLD] = { IB_STEWARD_CMD_HOLD_GET, IB_STEWARD_A_HOLD_STATUS,
			&steward_hold_status_schema },
};

static struct watch_list latest;

struct watched_port *watch_list_find(const struct watch_list *list, u32 dev_index, u32 num)
{
	struct watched_port *port;

	array_for_each(port, list->ports, list->count) {
		if (port->port.dev_index == dev_index && port->port.num == num)
			return port;
	}
	return NULL;
}

struct steward_finding *watched_port_add_finding(struct watched_port *port, u32 kind,
						 enum ib_steward_health health)
{
	struct steward_finding *finding;

	port->findings = array_grow(port->findings, port->finding_count, sizeof(*finding));
	finding = &port->findings[port->finding_count++];
	*finding = (struct steward_finding) {
		.kind = kind,
		.health = health,
		.counter = STEWARD_NO_COUNTER,
	};
	return finding;
}

bool watched_port_in_use(const struct watched_port *port)
{
	return steward_record_get(&port->parts[PART_SETTINGS], IB_STEWARD_A_WATCH_SETTINGS_IN_USE);
}

enum ib_steward_health watched_port_worst_finding(const struct watched_port *port)
{
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	size_t i;

	for (i = 0; i < port->finding_count; i++)
		health = steward_health_worse(health, port->findings[i].health);
	return health;
}

enum ib_steward_health watched_port_health(const struct watched_port *port)
{
	u32 health = steward_record_get(&port->parts[PART_STATUS],
					IB_STEWARD_A_WATCH_STATUS_HEALTH);

	/* A newer module's verdict may have no exit status here, but its findings do. */
	return health <= IB_STEWARD_HEALTH_UNKNOWN ? health : watched_port_worst_finding(port);
}

const char *health_word(enum ib_steward_health health)
{
	static const char *const words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };
	static const char *const coloured[] = {
		"\033[32mOK\033[m", "\033[33mWARNING\033[m", "\033[1;31mCRITICAL\033[m",
		"\033[35mUNKNOWN\033[m",
	};
	bool plain = !isatty(STDOUT_FILENO) || *(getenv("NO_COLOR") ?: "") ||
		     !strcmp(getenv("TERM") ?: "dumb", "dumb");

	return (plain ? words : coloured)[health];
}

char *finding_format_briefly(const struct steward_finding *finding, const char *peer)
{
	char *text = format("%s: %s%s%s", steward_finding_subject(finding), finding->found,
			    finding->far_end ? " at " : "",
			    finding->far_end ? peer ?: "the far end" : "");
	char *escaped = format_escaped(text);

	free(text);
	return escaped;
}

static void take_finding(struct watched_port *port, struct nlattr *nest)
{
	u32 health = min_t(u32, attr_u32(nest, IB_STEWARD_A_FINDING_HEALTH),
			   IB_STEWARD_HEALTH_UNKNOWN);
	const char *advice = attr_string(nest, IB_STEWARD_A_FINDING_ADVICE);
	struct steward_finding *finding;

	finding = watched_port_add_finding(port, attr_u32(nest, IB_STEWARD_A_FINDING_KIND), health);
	if (attr_find(nest, IB_STEWARD_A_FINDING_COUNTER))
		finding->counter = attr_u32(nest, IB_STEWARD_A_FINDING_COUNTER);
	steward_say(finding->found, "%s",
		    attr_string(nest, IB_STEWARD_A_FINDING_FOUND) ?: "");
	steward_say(finding->wanted, "%s",
		    attr_string(nest, IB_STEWARD_A_FINDING_WANTED) ?: "");
	finding->far_end = attr_find(nest, IB_STEWARD_A_FINDING_FAR_END);
	finding->has_value = attr_find(nest, IB_STEWARD_A_FINDING_FOUND_VALUE);
	finding->found_value = attr_u64(nest, IB_STEWARD_A_FINDING_FOUND_VALUE);
	finding->wanted_value = attr_u32(nest, IB_STEWARD_A_FINDING_WANTED_VALUE);
	finding->window_s = attr_u32(nest, IB_STEWARD_A_FINDING_WINDOW_S);
	if (advice)
		finding->advice = allocated(strdup(advice));
}

static void take_counter(struct steward_record *counters, struct nlattr *nest)
{
	u32 id = attr_u32(nest, IB_STEWARD_A_WATCH_COUNTER_COUNTER);

	if (id < STEWARD_COUNTERS)
		attr_record(nest, &steward_watch_counter_schema, &counters[id]);
}

static void take_parts(struct nlattr *attrs, void *cmd)
{
	struct watched_port *port;
	unsigned int part;

	port = watch_list_find(&latest, attr_u32(attrs, IB_STEWARD_A_PORT_DEV_INDEX),
			       attr_u32(attrs, IB_STEWARD_A_PORT_PORT));
	for (part = 0; port && part < PORT_PARTS; part++) {
		if (sources[part].cmd == *(u8 *)cmd)
			attr_record(attr_find(attrs, sources[part].attr), sources[part].schema,
				    &port->parts[part]);
	}
}

static struct watched_port *add_port(u32 dev_index, const char *device, u32 num)
{
	struct watched_port *port;
	unsigned int i;

	latest.ports = array_grow(latest.ports, latest.count, sizeof(*port));
	port = &latest.ports[latest.count++];
	*port = (struct watched_port) {
		.port = { .dev_index = dev_index, .device = allocated(strdup(device)), .num = num },
	};
	for (i = 0; i < PORT_PARTS; i++)
		steward_record_init(&port->parts[i], sources[i].schema);
	for (i = 0; i < STEWARD_COUNTERS; i++) {
		steward_record_init(&port->counters[i], &steward_watch_counter_schema);
		steward_record_init(&port->peer_counters[i], &steward_watch_counter_schema);
	}
	return port;
}

static void take_port(struct nlattr *attrs, void *cmd)
{
	const char *device = attr_string(attrs, IB_STEWARD_A_WATCH_DEVICE) ?: "";
	u32 num = attr_u32(attrs, IB_STEWARD_A_WATCH_PORT);
	struct watched_port *port;
	struct nlattr *attr;
	int left;

	if (!port_is_selected(device, num))
		return;
	port = add_port(attr_u32(attrs, IB_STEWARD_A_WATCH_DEV_INDEX), device, num);
	port->port.kind = attr_u32(attrs, IB_STEWARD_A_WATCH_KIND);
	port->in_use_auto = attr_find(attrs, IB_STEWARD_A_WATCH_IN_USE_AUTO);
	take_parts(attrs, cmd);
	nla_for_each_nested(attr, attrs, left) {
		if (nla_type(attr) == IB_STEWARD_A_WATCH_COUNTER)
			take_counter(port->counters, attr);
		else if (nla_type(attr) == IB_STEWARD_A_WATCH_PEER_COUNTER)
			take_counter(port->peer_counters, attr);
		else if (nla_type(attr) == IB_STEWARD_A_WATCH_FINDING)
			take_finding(port, attr);
	}
}

/* Returns the bits of the parts that came with @part, or would have. */
static unsigned int fetch(enum port_part part)
{
	u8 cmd = sources[part].cmd;
	struct steward_error error;
	unsigned int parts = 0;

	for (part = 0; part < PORT_PARTS; part++) {
		if (sources[part].cmd == cmd)
			parts |= BIT(part);
	}
	if (request_try(request_new_dump(cmd), take_parts, &cmd, &error)) {
		complain("%s", error.text);
		latest.failed |= parts;
	}
	return parts;
}

static void free_latest(void)
{
	struct watched_port *port;
	size_t i;

	array_for_each(port, latest.ports, latest.count) {
		for (i = 0; i < port->finding_count; i++)
			free((char *)port->findings[i].advice);
		free(port->findings);
		free(port->port.device);
	}
	free(latest.ports);
	latest = (struct watch_list) {};
}

static int by_name(const void *a, const void *b)
{
	const struct watched_port *first = a, *second = b;

	return port_compare(&first->port, &second->port);
}

struct watch_list *watch_list_fetch(unsigned int parts)
{
	u8 cmd = IB_STEWARD_CMD_WATCH_GET;
	unsigned int part;

	free_latest();
	request_send(request_new_dump(cmd), take_port, &cmd);
	if (latest.ports)
		qsort(latest.ports, latest.count, sizeof(*latest.ports), by_name);
	for (part = 0; part < PORT_PARTS; part++) {
		if ((parts & BIT(part)) && sources[part].cmd != cmd)
			parts &= ~fetch(part);
	}
	return &latest;
}
