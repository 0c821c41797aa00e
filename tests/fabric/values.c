// SPDX-License-Identifier: GPL-2.0-only
/* The commands on keys: set, get and count. */
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "control.h"
#include "keys.h"

/* One NAME=VALUE or NAME+=VALUE, parsed once for all the ports it applies to. */
struct assignment {
	struct sf_command *cmd;
	const struct knob *key;
	const char *name;
	char *text;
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

/* A counter's width depends on the kind of port. Its 64-bit twin follows it. */
static int write_counter(struct sf_port *port, const struct assignment *set)
{
	u32 counter = (set->key->offset - offsetof(struct sf_port, counters)) / sizeof(u64);

	if (!set->add) {
		if (set->value > sf_counter_max(sf_is_opa(port), counter))
			return sf_refuse(set->cmd, "%s: bad value %s", set->name, set->text);
		port->counters[counter] = 0;
		port->wide[counter] = 0;
	}
	sf_port_count(port, counter, set->value);
	return 0;
}

static int write_key(struct sf_port *port, void *arg)
{
	const struct assignment *set = arg;
	const struct knob *key = set->key;
	u64 value = set->value;

	if (key->flags & IS_COUNTER)
		return write_counter(port, set);
	if (set->add)
		value = min_t(u64, size_add(value, read_key(key, port)), key->max);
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
	if (!fabric && !strcmp(set.name, "desc")) {
		string_unescape_inplace(set.text, UNESCAPE_HEX);
		return sf_select(cmd, selector, write_description, &set);
	}
	if (!fabric && !strcmp(set.name, "pkeys"))
		return sf_select(cmd, selector, write_pkeys, &set);
	set.key = find_key(fabric ? sf_fabric_keys : sf_port_keys, set.name);
	if (!set.key || !set.key->max)
		return sf_refuse(cmd, "%s: no such key to set", set.name);
	if (parse_value(&set, set.add ? max_t(u64, set.key->max, U32_MAX) : set.key->max))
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
	const struct knob *key = find_key(port ? sf_port_keys : sf_fabric_keys, name);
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
		test.key = find_key(sf_port_keys, test.name);
		if (parse_value(&test, U64_MAX))
			return -EINVAL;
	}
	if (sf_select(cmd, cmd->argv[0], compare, &test))
		return -EINVAL;
	sf_say(cmd, "%u", test.matches);
	return 0;
}
