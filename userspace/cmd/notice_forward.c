// SPDX-License-Identifier: GPL-2.0-only
/* `notice forward` and `notice collect` */
#include "commands.h"
#include "userspace/fabric/dest.h"
#include "userspace/lib/textfile.h"
#include "notice_filter.h"
#include "notice_record.h"

static bool all_ports;

static const struct argp_option option_rows[] = {
	{ "all-ports", OPTION_FIRST, NULL, 0, "forward every port's notices, even with -C or -P" },
	{}
};

static void take_option(int key, char *value)
{
	all_ports = true;
}

static const struct option_table own_options = { option_rows, take_option };

static bool names_only_guids(const struct dest_names *names)
{
	size_t i;

	for (i = 0; i < names->count; i++) {
		if (names->names[i].form != DEST_GUID)
			return false;
	}
	return true;
}

/* GUIDs are taken as they are, so that a port need not be up to be named. */
static struct steward_source *resolve(const struct port *port, const struct dest_names *names,
				      size_t *count)
{
	struct steward_source *found;
	struct dest_set set;
	size_t i;

	if (names_only_guids(names)) {
		found = allocated(calloc(names->count + 1, sizeof(*found)));
		for (i = 0; i < names->count; i++)
			found[i].guid = names->names[i].guid;
		*count = names->count;
		return found;
	}

	dest_resolve_all(port, names, &set);
	found = allocated(calloc(set.count, sizeof(*found)));
	for (i = 0; i < set.count; i++) {
		if (!set.dests[i].node.guid)
			die(STATUS_FAILED,
			    "without an SA the GUID of LID %u is not known; name the port as guid:0x...",
			    set.dests[i].node.lid);
		found[i].guid = set.dests[i].node.guid;
		found[i].lid = set.dests[i].node.lid;
	}
	*count = set.count;
	dest_set_free(&set);
	return found;
}

static u16 parse_forward_fields(struct steward_record *filter, int argc, char **argv)
{
	u16 pkey = 0;

	steward_record_init(filter, &steward_filter_schema);
	for (; argc--; argv++) {
		const char *value = text_value_of(*argv, "pkey");

		if (value && pkey)
			die(STATUS_USAGE, "pkey is given twice");
		if (value)
			pkey = parse_pkey("pkey", value);
		else
			filter_parse(filter, *argv);
	}
	filter_check(filter);
	return pkey;
}

static int add_forward(int argc, char **argv)
{
	struct dest_names names = {};
	struct steward_record filter;
	struct steward_source *remote;
	const struct port *port;
	struct nl_msg *msg;
	size_t count;
	u16 pkey;

	if (!argc)
		die_usage("name the port to forward to");
	dest_parse_arguments(&names, 1, argv);
	if (!dest_is_single(&names))
		die(STATUS_USAGE, "notice forward takes one port; repeat it for another");
	pkey = parse_forward_fields(&filter, argc - 1, argv + 1);

	port = port_choose_even_down(IB_STEWARD_ABILITY_SA);
	remote = resolve(port, &names, &count);
	msg = record_request(IB_STEWARD_CMD_INFORM_NEW, port, IB_STEWARD_INFORM_KIND_FORWARD);
	request_put_record(msg, INFORM(FILTER), &filter);
	request_put_u64(msg, INFORM(GUID), remote->guid);
	if (pkey)
		request_put_u32(msg, INFORM(PKEY), pkey);
	if (all_ports || !ports_narrowed())
		request_put_flag(msg, INFORM(ALL_PORTS));
	free(remote);
	dest_names_free(&names);
	return record_add(msg);
}

static int add_collect(int argc, char **argv)
{
	const size_t per_attr = (U16_MAX - NLA_HDRLEN) / sizeof(struct steward_source);
	struct dest_names names = {};
	struct steward_source *sources;
	const struct port *port;
	struct nl_msg *msg;
	size_t count, i;

	if (!argc)
		die_usage("name at least one port to collect from");
	dest_parse_arguments(&names, argc, argv);

	port = port_choose_even_down(IB_STEWARD_ABILITY_SA);
	sources = resolve(port, &names, &count);
	if (count > IB_STEWARD_MAX_SOURCES)
		die(STATUS_USAGE, "a port collects from at most %u sources",
		    IB_STEWARD_MAX_SOURCES);

	msg = record_request(IB_STEWARD_CMD_INFORM_NEW, port, IB_STEWARD_INFORM_KIND_COLLECT);
	for (i = 0; i < count; i += per_attr)
		request_put(msg, INFORM(SOURCES), sources + i,
			    min(per_attr, count - i) * sizeof(*sources));
	free(sources);
	dest_names_free(&names);
	return record_add(msg);
}

static void complete_forward(int argc, char **argv)
{
	if (!argc)
		return dest_complete(argc, argv);
	filter_complete(argc, argv);
	offer("pkey=");
}

const struct command notice_forward_command = {
	.name = "notice forward",
	.arguments = "DEST [pkey=N] [FIELD=VALUE...]",
	.summary = "send this node's own notices to a collector as well",
	.help = "DEST is one port: a LID, guid:0x... or gid:fe80::...; it is remembered by GUID\n"
		"and must run 'notice collect'. pkey chooses the partition. With -C or -P only\n"
		"that port's notices go, unless --all-ports is given.\n"
		"\n"
		FILTER_HELP,
	.tables = { &own_options },
	.run = add_forward,
	.complete = complete_forward,
};

const struct command notice_collect_command = {
	.name = "notice collect",
	.arguments = "DEST...",
	.summary = "accept the notices that these ports forward, as events",
	.help = "The ports are remembered by GUID.\n\n" DEST_HELP,
	.run = add_collect,
	.complete = dest_complete,
};
