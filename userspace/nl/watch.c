// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/hold.h"
#include "kernel/schema/inform.h"
#include "kernel/schema/port.h"
#include "kernel/schema/trap.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "evidence.h"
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

static bool fetched;

struct steward_finding *watch_add_finding(struct port_watch *watch, u32 kind,
					  enum ib_steward_health health)
{
	struct steward_finding *finding;

	watch->findings = array_grow(watch->findings, watch->finding_count, sizeof(*finding));
	finding = &watch->findings[watch->finding_count++];
	*finding = (struct steward_finding) {
		.kind = kind,
		.health = health,
		.counter = STEWARD_NO_COUNTER,
	};
	return finding;
}

bool watch_in_use(const struct port_watch *watch)
{
	return steward_record_get(&watch->parts[PART_SETTINGS], IB_STEWARD_A_WATCH_SETTINGS_IN_USE);
}

enum ib_steward_health watch_worst_finding(const struct port_watch *watch)
{
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	size_t i;

	for (i = 0; i < watch->finding_count; i++)
		health = steward_health_worse(health, watch->findings[i].health);
	return health;
}

enum ib_steward_health watch_health(const struct port_watch *watch)
{
	u32 health = steward_record_get(&watch->parts[PART_STATUS],
					IB_STEWARD_A_WATCH_STATUS_HEALTH);

	/* A newer module's verdict may have no exit status here, but its findings do. */
	return health <= IB_STEWARD_HEALTH_UNKNOWN ? health : watch_worst_finding(watch);
}

static void take_finding(struct port_watch *watch, struct nlattr *nest)
{
	u32 health = min_t(u32, attr_u32(nest, IB_STEWARD_A_FINDING_HEALTH),
			   IB_STEWARD_HEALTH_UNKNOWN);
	const char *advice = attr_string(nest, IB_STEWARD_A_FINDING_ADVICE);
	struct steward_finding *finding;

	finding = watch_add_finding(watch, attr_u32(nest, IB_STEWARD_A_FINDING_KIND), health);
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

static void take_parts(struct port *port, struct nlattr *attrs, u8 cmd)
{
	for (unsigned int part = 0; port->watch && part < PORT_PARTS; part++) {
		if (sources[part].cmd == cmd)
			attr_record(attr_find(attrs, sources[part].attr), sources[part].schema,
				    &port->watch->parts[part]);
	}
}

static void take_watch(struct port *port, struct nlattr *attrs, u8 cmd)
{
	struct port_watch *watch = allocated(calloc(1, sizeof(*watch)));
	struct nlattr *attr;
	int i, left;

	for (i = 0; i < PORT_PARTS; i++)
		steward_record_init(&watch->parts[i], sources[i].schema);
	for (i = 0; i < STEWARD_COUNTERS; i++) {
		steward_record_init(&watch->counters[i], &steward_watch_counter_schema);
		steward_record_init(&watch->peer_counters[i], &steward_watch_counter_schema);
	}
	port->watch = watch;
	watch->in_use_auto = attr_find(attrs, IB_STEWARD_A_WATCH_IN_USE_AUTO);
	take_parts(port, attrs, cmd);
	nla_for_each_nested(attr, attrs, left) {
		if (nla_type(attr) == IB_STEWARD_A_WATCH_COUNTER)
			take_counter(watch->counters, attr);
		else if (nla_type(attr) == IB_STEWARD_A_WATCH_PEER_COUNTER)
			take_counter(watch->peer_counters, attr);
		else if (nla_type(attr) == IB_STEWARD_A_WATCH_FINDING)
			take_finding(watch, attr);
	}
}

static void drop_watch(struct port *port)
{
	if (!port->watch)
		return;
	for (size_t i = 0; i < port->watch->finding_count; i++)
		free((char *)port->watch->findings[i].advice);
	free(port->watch->findings);
	free(port->watch);
	port->watch = NULL;
}

bool ports_fetch_watches(unsigned int parts)
{
	struct port_source source = {
		IB_STEWARD_CMD_WATCH_GET, IB_STEWARD_A_WATCH_KIND, take_watch
	};
	struct steward_error error;
	struct port *ports, *port;
	bool complete = true;
	size_t count;
	int err;

	ports = ports_known(&count);
	array_for_each(port, ports, count)
		drop_watch(port);
	err = ports_fetch(&source, &error);
	if (err)
		die(status_of_errno(err), "%s", error.text);
	fetched = true;

	for (unsigned int part = 0; part < PORT_PARTS; part++) {
		source = (struct port_source){ sources[part].cmd, .take = take_parts };
		if (!(parts & BIT(part)) || source.cmd == IB_STEWARD_CMD_WATCH_GET ||
		    !ports_fetch(&source, &error))
			continue;
		complain("%s", error.text);
		complete = false;
	}
	return complete;
}

const struct port_watch *port_watch(const struct port *port)
{
	if (!fetched)
		ports_fetch_watches(0);
	return port->watch;
}

const struct port *port_next_watched(const struct port *previous)
{
	size_t count;
	const struct port *ports = ports_known(&count);

	for (size_t i = previous ? previous - ports + 1 : 0; i < count; i++) {
		if (ports[i].selected && ports[i].watch)
			return &ports[i];
	}
	return NULL;
}

static struct port port_of_evidence(const struct evidence *evidence)
{
	struct port port = {
		.device = format_field(&evidence->owner, IB_STEWARD_A_EVIDENCE_OWNER_DEVICE),
		.num = evidence_get(evidence, IB_STEWARD_A_EVIDENCE_OWNER_PORT),
		.kind = evidence_get(evidence, IB_STEWARD_A_EVIDENCE_OWNER_KIND),
		.sm_guid = evidence_get(evidence, IB_STEWARD_A_EVIDENCE_OWNER_SM_GUID),
		.vanished = true,
		.node_guid = evidence_get(evidence, IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID),
		.absence = evidence->health,
	};

	port.wire = steward_wire_of(port.kind);
	port.selected = selector_matches(ports_wanted(), &port);
	for (unsigned int id = 0; id < ABILITIES; id++) {
		port.abilities[id].error = ENODEV;
		port.abilities[id].reason = "its adapter has vanished";
	}
	return port;
}

int ports_fetch_vanished(const struct port **ports, size_t *count, struct steward_error *error)
{
	static struct port *vanished;
	static size_t vanished_count;
	struct evidence_list list = {};
	const struct evidence *evidence;
	int err = vanished ? 0 : evidence_fetch(&list, error);

	array_for_each(evidence, list.ports, list.count) {
		struct port port = port_of_evidence(evidence);

		if (!evidence->absent || !port.selected) {
			free(port.device);
			continue;
		}
		vanished = array_grow(vanished, vanished_count, sizeof(port));
		vanished[vanished_count++] = port;
	}
	evidence_free(&list);
	*ports = vanished;
	*count = vanished_count;
	return err;
}
