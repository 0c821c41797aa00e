// SPDX-License-Identifier: GPL-2.0-only
/* The named values of a port or of the fabric: set, get and count. */
#include "control.h"

enum scope { IN_FABRIC, IN_PORT, IN_END, IN_NODE };

/*
 * A key is a field at @offset in its scope, unless @get or @set stand in.
 * @max is 0 for one that cannot be set. A key with @names takes those too.
 */
struct knob {
	const char *name;
	u8 scope, size, flags;
	u16 offset;
	u64 max;
	const char * const *names;
	u64 (*get)(const struct sf_port *port);
	int (*set)(struct sf_port *port, u64 value);
};

enum { HEX = BIT(0), TIMES = BIT(1), IS_COUNTER = BIT(2) };

static const char * const pma_modes[] = { "ok", "fail", "flow_only", "bad_status", NULL };
static const char * const cc_modes[] = { "ok", "none", "silent", "echo", "qib", NULL };

static int set_lid(struct sf_port *port, u64 lid)
{
	sf_end_assign(port->end, lid, port->end->lmc, port->end->sm_lid, port->end->sm_sl);
	return 0;
}

static int set_lmc(struct sf_port *port, u64 lmc)
{
	sf_end_assign(port->end, port->end->lid, lmc, port->end->sm_lid, port->end->sm_sl);
	return 0;
}

static int set_sm_lid(struct sf_port *port, u64 lid)
{
	sf_end_assign(port->end, port->end->lid, port->end->lmc, lid, port->end->sm_sl);
	return 0;
}

static int set_state(struct sf_port *port, u64 state)
{
	if (state < IB_PORT_INIT || port->state == IB_PORT_DOWN)
		return -ERANGE;
	sf_port_set_state(port, state);
	return 0;
}

static int set_cap_mask(struct sf_port *port, u64 mask)
{
	port->end->cap_mask = mask;
	sf_trap_local_change(port->end, false);
	return 0;
}

static int set_sys_guid(struct sf_port *port, u64 guid)
{
	port->node->sys_guid = guid;
	sf_trap_sys_guid(port->end);
	return 0;
}

static int set_cct_blocks(struct sf_port *port, u64 blocks)
{
	return sf_cc_resize(port->end, blocks);
}

static int set_ports_per_block(struct sf_port *port, u64 ports)
{
	if (ports != 32 && ports != 48)
		return -ERANGE;
	port->end->cc.ports_per_block = ports;
	return 0;
}

static u64 get_cc_trap_lid(const struct sf_port *port)
{
	return be16_to_cpu(port->end->cc.info.trap_lid);
}

static int set_cc_trap_lid(struct sf_port *port, u64 lid)
{
	port->end->cc.info = (struct ib_class_port_info){
		.trap_lid = cpu_to_be16(lid),
		.trap_pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.trap_hlqp = cpu_to_be32(1),
		.trap_qkey = cpu_to_be32(IB_QP1_QKEY),
	};
	return 0;
}

static u64 get_cc_digest(const struct sf_port *port)
{
	return sf_cc_digest(port->end);
}

static int set_seed(struct sf_port *unused, u64 seed)
{
	sf_fabric.seed = seed;
	prandom_seed_state(&sf_fabric.random, seed);
	return 0;
}

static u64 get_cc_span(const struct sf_port *unused)
{
	return div_u64(sf_fabric.cc_last_ns - sf_fabric.cc_first_ns, NSEC_PER_USEC);
}

#define FIELD(where, type, field) \
	.scope = where, .size = sizeof_field(struct type, field), \
	.offset = offsetof(struct type, field)
#define FABRIC(field)	FIELD(IN_FABRIC, sf_fabric, field)
#define PORT(field)	FIELD(IN_PORT, sf_port, field)
#define END(field)	FIELD(IN_END, sf_end, field)
#define NODE(field)	FIELD(IN_NODE, sf_node, field)
#define COUNTER(which)	PORT(counters[which]), .max = U64_MAX, .flags = IS_COUNTER
#define FAULT(field)	END(reply.field), .max = S32_MAX, .flags = TIMES

static const struct knob fabric_keys[] = {
	{ "seed", FABRIC(seed), .max = U32_MAX, .set = set_seed },
	{ "loss", FABRIC(wire.loss), .max = 100 },
	{ "delay_us", FABRIC(wire.delay_us), .max = U32_MAX },
	{ "fault_class", FABRIC(wire.class), .max = SF_OTHER, .names = sf_class_names },
	{ "auto_active", FABRIC(auto_active), .max = 1 },
	{ "mads", FABRIC(mads) },
	{ "lost", FABRIC(lost) },
	{ "unroutable", FABRIC(unroutable) },
	{ "rq_drops", FABRIC(rq_drops) },
	{ "cc_first_ns", FABRIC(cc_first_ns) },
	{ "cc_last_ns", FABRIC(cc_last_ns) },
	{ "cc_span_us", .get = get_cc_span },
	{ "cc_max_in_flight", FABRIC(cc_max_in_flight) },
	{ "burst_sent", FABRIC(burst_sent) },
	{ "burst_answered", FABRIC(burst_answered) },
	{ "opa_traps", FABRIC(opa_traps) },
	{ "opa_subscriptions", FABRIC(opa_subscriptions) },
	{ "opa_sa_key", FABRIC(opa_sa_key), .max = U64_MAX, .flags = HEX },
	{ "captured", FABRIC(captured) },
	{ "capture_missed", FABRIC(capture_missed) },
	{}
};

static const struct knob port_keys[] = {
	{ "lid", END(lid), .max = 0xffffff, .set = set_lid },
	{ "lmc", END(lmc), .max = 7, .set = set_lmc },
	{ "sm_lid", END(sm_lid), .max = 0xffffff, .set = set_sm_lid },
	{ "sm_sl", END(sm_sl), .max = SF_SLS - 1 },
	{ "guid", END(guid), .flags = HEX },
	{ "node_guid", NODE(guid), .flags = HEX },
	{ "sys_guid", NODE(sys_guid), .max = U64_MAX, .flags = HEX, .set = set_sys_guid },
	{ "cap_mask", END(cap_mask), .max = U32_MAX, .flags = HEX, .set = set_cap_mask },
	{ "state", PORT(state), .max = IB_PORT_ACTIVE, .set = set_state },
	{ "width", PORT(width), .max = IB_WIDTH_2X },
	{ "speed", PORT(speed), .max = IB_SPEED_NDR },
	{ "flaps_left", PORT(flap.left) },
	{ "subnet_timeout", END(subnet_timeout), .max = 31 },
	{ "mkey", END(mkey.value), .max = U64_MAX, .flags = HEX },
	{ "mkey_protect", END(mkey.protect), .max = 3 },
	{ "fw_traps", END(fw_traps), .max = 2 * SF_FW_TRAP_258 - 1 },

	{ "symbol_errors", COUNTER(SF_SYMBOL_ERRORS) },
	{ "link_recoveries", COUNTER(SF_LINK_RECOVERIES) },
	{ "link_downed", COUNTER(SF_LINK_DOWNED) },
	{ "rcv_errors", COUNTER(SF_RCV_ERRORS) },
	{ "rcv_phys_errors", COUNTER(SF_RCV_PHYS_ERRORS) },
	{ "rcv_relay_errors", COUNTER(SF_RCV_RELAY_ERRORS) },
	{ "xmit_discards", COUNTER(SF_XMIT_DISCARDS) },
	{ "xmit_constraint", COUNTER(SF_XMIT_CONSTRAINT) },
	{ "rcv_constraint", COUNTER(SF_RCV_CONSTRAINT) },
	{ "link_integrity", COUNTER(SF_LINK_INTEGRITY) },
	{ "buffer_overruns", COUNTER(SF_BUFFER_OVERRUNS) },
	{ "vl15_dropped", COUNTER(SF_VL15_DROPPED) },
	{ "pkey_violations", END(pkey_violations), .max = U16_MAX },
	{ "qkey_violations", END(qkey_violations), .max = U16_MAX },
	{ "mkey_violations", END(mkey.violations), .max = U16_MAX },
	{ "pma", END(pma), .max = SF_PMA_BAD_STATUS, .names = pma_modes },

	{ "pass_repress", END(pass_repress), .max = 1 },
	{ "sm_change", END(sm_change), .max = 1 },
	{ "lose_events", END(lose_events), .max = 1 },
	{ "post_eperm", END(post_eperm), .max = SF_EPERM_SMI },
	{ "grh_required", END(grh_required), .max = 1 },
	{ "answer_reports", END(answer_reports), .max = 1 },

	{ "cc", END(cc.mode), .max = SF_CC_QIB, .names = cc_modes },
	{ "cct_blocks", END(cc.blocks), .max = U8_MAX, .set = set_cct_blocks },
	{ "cc_ports_per_block", END(cc.ports_per_block), .max = 48, .set = set_ports_per_block },
	{ "cc_key", END(cc.key.value), .max = U64_MAX, .flags = HEX },
	{ "cc_key_protect", END(cc.key.protect), .max = 1 },
	{ "cc_key_violations", END(cc.key.violations), .max = U16_MAX },
	{ "cc_trap_lid", .max = U16_MAX, .get = get_cc_trap_lid, .set = set_cc_trap_lid },
	{ "cc_digest", .get = get_cc_digest },

	{ "fault_class", END(wire.class), .max = SF_OTHER, .names = sf_class_names },
	{ "dead", END(wire.dead), .max = 1 },
	{ "loss", END(wire.loss), .max = 100 },
	{ "delay_us", END(wire.delay_us), .max = U32_MAX },

	{ "reply_class", END(reply.class), .max = SF_OTHER, .names = sf_class_names },
	{ "reply_method", END(reply.method), .max = U8_MAX },
	{ "reply_attr", END(reply.attr), .max = U16_MAX },
	{ "reply_skip", END(reply.skip), .max = U32_MAX },
	{ "busy", FAULT(busy) },
	{ "drop", FAULT(drop) },
	{ "reject", FAULT(reject) },
	{ "reject_status", END(reply.reject_status), .max = U16_MAX },
	{ "redirect", FAULT(redirect) },
	{ "redirect_lid", END(reply.redirect_lid), .max = U16_MAX },
	{ "redirect_qp", END(reply.redirect_qp), .max = IB_QPN_MASK },
	{ "redirect_qkey", END(reply.redirect_qkey), .max = U32_MAX },
	{ "redirect_pkey", END(reply.redirect_pkey), .max = U16_MAX },
	{ "redirect_sl", END(reply.redirect_sl), .max = 15 },
	{ "late", FAULT(late) },
	{ "late_ms", END(reply.late_ms), .max = U32_MAX },
	{ "double", FAULT(twice) },
	{ "short", FAULT(cut) },
	{ "short_len", END(reply.short_len), .max = OPA_MGMT_MAD_SIZE },
	{ "wrong_lid", FAULT(wrong_lid) },
	{ "wrong_attr", FAULT(wrong_attr) },
	{ "wrong_mod", FAULT(wrong_mod) },

	{ "pma_reads", END(pma_reads) },
	{ "pma_sets", END(pma_sets) },
	{ "rq_drops", END(rq_drops) },
	{}
};

/* One NAME=VALUE or NAME+=VALUE, parsed once for all the ports it applies to. */
struct assignment {
	struct sf_command *cmd;
	const struct knob *key;
	const char *name, *text;
	u64 value;
	bool add;
	u32 matches;
};

static const struct knob *find_key(const struct knob *key, const char *name)
{
	for (; key->name; key++)
		if (!strcmp(key->name, name))
			return key;
	return NULL;
}

static void *field_of(const struct knob *key, struct sf_port *port)
{
	switch (key->scope) {
	case IN_FABRIC:
		return (void *)&sf_fabric + key->offset;
	case IN_PORT:
		return (void *)port + key->offset;
	case IN_END:
		return (void *)port->end + key->offset;
	default:
		return (void *)port->node + key->offset;
	}
}

static u64 read_key(const struct knob *key, struct sf_port *port)
{
	if (key->get)
		return key->get(port);
	if (key->flags & TIMES)
		return *(s32 *)field_of(key, port);
	return key->size == sizeof(u64) ? *(u64 *)field_of(key, port) : *(u32 *)field_of(key, port);
}

/* A counter's width depends on the kind of port. */
static u64 max_of(const struct knob *key, const struct sf_port *port)
{
	if (!(key->flags & IS_COUNTER))
		return key->max;
	return sf_counter_max(sf_is_opa(port),
			      (key->offset - offsetof(struct sf_port, counters)) / sizeof(u64));
}

static int write_key(struct sf_port *port, void *arg)
{
	const struct assignment *set = arg;
	const struct knob *key = set->key;
	u64 value = set->value;

	if (set->add)
		value = min_t(u64, size_add(value, read_key(key, port)), max_of(key, port));
	else if ((key->flags & IS_COUNTER) && value > max_of(key, port))
		return sf_refuse(set->cmd, "%s: bad value %s", set->name, set->text);
	if (key->set)
		return key->set(port, value) ? sf_refuse(set->cmd, "%s: refused", key->name) : 0;
	if (key->size == sizeof(u64))
		*(u64 *)field_of(key, port) = value;
	else
		*(u32 *)field_of(key, port) = value;
	return 0;
}

static int write_description(struct sf_port *port, void *arg)
{
	sf_node_set_description(port->node, ((struct assignment *)arg)->text);
	return 0;
}

static int write_pkeys(struct sf_port *port, void *arg)
{
	const struct assignment *set = arg;
	__be16 block[IB_SMP_DATA_SIZE / sizeof(__be16)] = {};
	int values[SF_PKEYS + 1], i;

	if (*get_options(set->text, ARRAY_SIZE(values), values))
		return sf_refuse(set->cmd, "pkeys: not a list of up to %d numbers", SF_PKEYS);
	for (i = 0; i < values[0]; i++)
		block[i] = cpu_to_be16(values[i + 1]);
	sf_sma_pkey_block(port->end, block, true);
	return 0;
}

static int split(struct assignment *set, char *word)
{
	char *equals = strchr(word, '=');

	if (!equals || equals == word)
		return sf_refuse(set->cmd, "%s: not NAME=VALUE", word);
	set->add = equals[-1] == '+';
	equals[-set->add] = '\0';
	set->name = word;
	set->text = equals + 1;
	return 0;
}

static int parse_value(struct assignment *set, u64 max)
{
	const struct knob *key = set->key;
	int index = key && key->names ? match_string(key->names, -1, set->text) : -ENOENT;

	if (index >= 0)
		set->value = index;
	else if (key && (key->flags & TIMES) && !strcmp(set->text, "-1"))
		set->value = -1;
	else if (kstrtou64(set->text, 0, &set->value) || set->value > max)
		return sf_refuse(set->cmd, "%s: bad value %s", set->name, set->text);
	return 0;
}

static int set_one(struct sf_command *cmd, const char *selector, char *word)
{
	struct assignment set = { .cmd = cmd };
	bool fabric = !strcmp(selector, "fabric");

	if (split(&set, word))
		return -EINVAL;
	if (!fabric && !strcmp(set.name, "desc"))
		return sf_select(cmd, selector, write_description, &set);
	if (!fabric && !strcmp(set.name, "pkeys"))
		return sf_select(cmd, selector, write_pkeys, &set);
	set.key = find_key(fabric ? fabric_keys : port_keys, set.name);
	if (!set.key || !set.key->max)
		return sf_refuse(cmd, "%s: no such key to set", set.name);
	if (parse_value(&set, set.add ? U32_MAX : set.key->max))
		return -EINVAL;
	return fabric ? write_key(NULL, &set) : sf_select(cmd, selector, write_key, &set);
}

/* Each key replays the generator, so that a percentage picks the same ports for all. */
int sf_cmd_set(struct sf_command *cmd)
{
	struct rnd_state start = sf_fabric.random;
	int i, ret = 0;

	for (i = 1; i < cmd->argc && !ret; i++) {
		if (strchr(cmd->argv[0], ':'))
			sf_fabric.random = start;
		ret = set_one(cmd, cmd->argv[0], cmd->argv[i]);
	}
	return ret;
}

static int read_counts(struct sf_port *port, const char *name, u64 *value)
{
	if (!port)
		return sf_stats_read(&sf_fabric.sent, name, value);
	if (str_has_prefix(name, "tx."))
		return sf_stats_read(&port->end->tx, name + 3, value);
	if (str_has_prefix(name, "rx."))
		return sf_stats_read(&port->end->rx, name + 3, value);
	return -ENOENT;
}

static bool show_text(struct sf_command *cmd, struct sf_port *port, const char *name)
{
	union ib_gid gid;
	int i;

	if (!strcmp(name, "gid")) {
		sf_end_gid(port->end, &gid);
		sf_say(cmd, "%pI6c", gid.raw);
	} else if (!strcmp(name, "desc")) {
		sf_say(cmd, "%.*s", (int)sizeof(port->node->desc), port->node->desc);
	} else if (!strcmp(name, "pkeys")) {
		for (i = 0; i < SF_PKEYS; i++)
			sf_say(cmd, "%s0x%04x", i ? "," : "", port->end->pkeys[i]);
	} else {
		return false;
	}
	return true;
}

static int show(struct sf_command *cmd, struct sf_port *port, const char *name)
{
	const struct knob *key = find_key(port ? port_keys : fabric_keys, name);
	u64 value = key ? read_key(key, port) : 0;

	if (key && key->names)
		sf_say(cmd, "%s", key->names[value]);
	else if (key && (key->flags & HEX))
		sf_say(cmd, "0x%0*llx", 2 * key->size, value);
	else if (key && (key->flags & TIMES))
		sf_say(cmd, "%lld", value);
	else if (key || !read_counts(port, name, &value))
		sf_say(cmd, "%llu", value);
	else if (!port || !show_text(cmd, port, name))
		return sf_refuse(cmd, "%s: no such key", name);
	return 0;
}

int sf_cmd_get(struct sf_command *cmd)
{
	struct sf_port *port = NULL;
	int i, ret = 0;

	if (strcmp(cmd->argv[0], "fabric")) {
		port = sf_find_port(cmd, cmd->argv[0]);
		if (!port)
			return -EINVAL;
	}
	for (i = 1; i < cmd->argc && !ret; i++) {
		if (i > 1)
			sf_say(cmd, " ");
		ret = show(cmd, port, cmd->argv[i]);
	}
	return ret;
}

static int compare(struct sf_port *port, void *arg)
{
	struct assignment *test = arg;
	u64 value;

	if (!test->name)
		value = test->value;
	else if (test->key)
		value = read_key(test->key, port);
	else if (read_counts(port, test->name, &value))
		return sf_refuse(test->cmd, "%s: no such key", test->name);
	test->matches += value == test->value;
	return 0;
}

int sf_cmd_count(struct sf_command *cmd)
{
	struct assignment test = { .cmd = cmd };

	if (cmd->argc > 1) {
		if (split(&test, cmd->argv[1]))
			return -EINVAL;
		test.key = find_key(port_keys, test.name);
		if (parse_value(&test, U64_MAX))
			return -EINVAL;
	}
	if (sf_select(cmd, cmd->argv[0], compare, &test))
		return -EINVAL;
	sf_say(cmd, "%u", test.matches);
	return 0;
}
