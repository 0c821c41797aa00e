// SPDX-License-Identifier: GPL-2.0-only
/* The arguments of commands: ports, sets of ports, options and hex. */
#include <linux/ctype.h>

#include "control.h"

struct selection {
	sf_port_fn fn;
	void *arg;
	u32 left, wanted;
};

/* Replaces the reply with the reason, and returns -EINVAL. */
int sf_refuse(struct sf_command *cmd, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	cmd->len = vscnprintf(cmd->reply, SF_REPLY_MAX, fmt, args);
	va_end(args);
	return -EINVAL;
}

void sf_say(struct sf_command *cmd, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	cmd->len += vscnprintf(cmd->reply + cmd->len, SF_REPLY_MAX - cmd->len, fmt, args);
	va_end(args);
}

static int parse_option(struct sf_command *cmd, const char *word, const struct sf_option *option)
{
	for (; option->name; option++) {
		size_t len = str_has_prefix(word, option->name);

		if (!len || word[len] != '=')
			continue;
		if (kstrtou32(word + len + 1, 0, option->value) || *option->value > option->max)
			return sf_refuse(cmd, "%s: not a number up to %u", word, option->max);
		return 0;
	}
	return sf_refuse(cmd, "%s: no such option", word);
}

int sf_parse_options(struct sf_command *cmd, int first, const struct sf_option *options)
{
	int i, ret = 0;

	for (i = first; i < cmd->argc && !ret; i++)
		ret = parse_option(cmd, cmd->argv[i], options);
	return ret;
}

/* Returns the number of bytes. */
int sf_parse_hex(struct sf_command *cmd, const char *hex, u8 *buf, size_t size)
{
	size_t digits = strlen(hex);

	if (digits % 2 || digits / 2 > size || hex2bin(buf, hex, digits / 2))
		return sf_refuse(cmd, "not whole bytes in hex, or more than %zu", size);
	return digits / 2;
}

/* Reads a name such as "h12", leaving @name after it. */
static struct sf_node **find_node(const char **name)
{
	struct sf_subnet *subnets[] = { &sf_fabric.ib, &sf_fabric.opa };
	u32 s, kind, index;
	const char *rest;

	for (s = 0; s < ARRAY_SIZE(subnets); s++) {
		for (kind = 0; kind < SF_NODE_KINDS; kind++) {
			rest = *name + str_has_prefix(*name, sf_node_prefix(subnets[s], kind));
			if (rest == *name)
				continue;
			for (index = 0; isdigit(*rest) && index < SF_LID_SLOTS; rest++)
				index = index * 10 + *rest - '0';
			index -= kind == SF_HCA;
			*name = rest;
			return index < subnets[s]->count[kind] ?
			       &subnets[s]->nodes[kind][index] : NULL;
		}
	}
	return NULL;
}

static struct sf_port *find_by_lid(const char *text)
{
	struct sf_end *end;
	u32 lid;

	if (kstrtou32(text, 0, &lid))
		return NULL;
	end = sf_end_by_lid(&sf_fabric.ib, lid) ?: sf_end_by_lid(&sf_fabric.opa, lid);
	return end ? end->port : NULL;
}

static struct sf_port *find_by_name(const char *name)
{
	struct sf_node **node = find_node(&name);
	u32 first, num;

	if (!node)
		return NULL;
	first = (*node)->kind != SF_SWITCH;
	num = first;
	if (*name && (*name != '/' || kstrtou32(name + 1, 10, &num)))
		return NULL;
	return num >= first && num <= (*node)->nports ? &(*node)->ports[num] : NULL;
}

struct sf_port *sf_find_port(struct sf_command *cmd, const char *name)
{
	size_t len = str_has_prefix(name, "lid:");
	struct sf_port *port = len ? find_by_lid(name + len) : find_by_name(name);

	if (!port)
		sf_refuse(cmd, "%s: no such port", name);
	return port;
}

static int each_of_kind(enum sf_node_kind kind, sf_port_fn fn, void *arg)
{
	struct sf_subnet *subnets[] = { &sf_fabric.ib, &sf_fabric.opa };
	int ret = 0;
	u32 s, i;

	for (s = 0; s < ARRAY_SIZE(subnets); s++)
		for (i = 0; i < subnets[s]->count[kind] && !ret; i++)
			ret = sf_node_each_end(subnets[s]->nodes[kind][i], fn, arg);
	return ret;
}

static int each_in_range(struct sf_command *cmd, const char *range, sf_port_fn fn, void *arg)
{
	const char *rest = range;
	struct sf_node **node = find_node(&rest), **last;
	struct sf_subnet *subnet;
	u32 index;
	int ret = 0;

	if (!node || *rest != '-' || kstrtou32(rest + 1, 10, &index))
		return sf_refuse(cmd, "%s: not a range", range);
	subnet = (*node)->subnet;
	index -= (*node)->kind == SF_HCA;
	if (index >= subnet->count[(*node)->kind])
		return sf_refuse(cmd, "%s: past the last node", range);
	for (last = &subnet->nodes[(*node)->kind][index]; node <= last && !ret; node++)
		ret = sf_node_each_end(*node, fn, arg);
	return ret;
}

/* The InfiniBand ports that have a cable, or one of the two for each cable. */
static int each_cabled(bool both_ends, sf_port_fn fn, void *arg)
{
	struct sf_subnet *subnet = &sf_fabric.ib;
	struct sf_port *port;
	u32 i, num;
	int ret = 0;

	for (i = 0; i < subnet->count[SF_SWITCH]; i++) {
		for (num = 1; num <= subnet->nodes[SF_SWITCH][i]->nports && !ret; num++) {
			port = &subnet->nodes[SF_SWITCH][i]->ports[num];
			if (!port->peer ||
			    (!both_ends && port->peer->node->kind == SF_AGGREGATION) ||
			    (sf_is_switch(port->peer) && port->peer->node->guid < port->node->guid))
				continue;
			ret = fn(port, arg) ?: both_ends ? fn(port->peer, arg) : 0;
		}
	}
	return ret;
}

static int each_named(struct sf_command *cmd, const char *name, sf_port_fn fn, void *arg)
{
	static const char * const groups[] = { "locals", "hcas", "switches" };
	int kind = match_string(groups, ARRAY_SIZE(groups), name);
	struct sf_port *port;

	if (kind >= 0)
		return each_of_kind(kind, fn, arg);
	if (!strcmp(name, "aggregation"))
		return each_of_kind(SF_AGGREGATION, fn, arg);
	if (!strcmp(name, "all"))
		return sf_each_end(fn, arg);
	if (!strcmp(name, "ports") || !strcmp(name, "cables"))
		return each_cabled(*name == 'p', fn, arg);
	if (strchr(name, '-'))
		return each_in_range(cmd, name, fn, arg);
	port = sf_find_port(cmd, name);
	return port ? fn(port, arg) : -EINVAL;
}

static int tally(struct sf_port *port, void *arg)
{
	((struct selection *)arg)->left++;
	return 0;
}

/* Selection sampling: exactly as many as wanted, each as likely as the next. */
static int sample(struct sf_port *port, void *arg)
{
	struct selection *selection = arg;

	if (sf_random(selection->left--) >= selection->wanted)
		return 0;
	selection->wanted--;
	return selection->fn(port, selection->arg);
}

/* Calls @fn for each port that @selector names, until it fails. */
int sf_select(struct sf_command *cmd, const char *selector, sf_port_fn fn, void *arg)
{
	struct selection selection = { .fn = fn, .arg = arg };
	char name[2 * SF_NAME_LEN], *rest = name;
	u32 percent;
	int ret;

	if (!strchr(selector, ':') || str_has_prefix(selector, "lid:"))
		return each_named(cmd, selector, fn, arg);
	strscpy(name, selector, sizeof(name));
	strsep(&rest, ":");
	if (!rest || kstrtou32(rest, 10, &percent) || percent > 100)
		return sf_refuse(cmd, "%s: not a percentage", selector);
	ret = each_named(cmd, name, tally, &selection);
	selection.wanted = DIV_ROUND_CLOSEST(selection.left * percent, 100);
	return ret ?: each_named(cmd, name, sample, &selection);
}
