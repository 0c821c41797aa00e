// SPDX-License-Identifier: GPL-2.0-only
/* The notice commands that add and remove inform records. */
#include <getopt.h>

#include "commands.h"
#include "dest.h"
#include "filter.h"
#include "inform.h"
#include "keys.h"
#include "print.h"

#define INFORM(name)	IB_STEWARD_A_INFORM_##name

#define PKEY_PREFIX	"pkey="
#define PKEY_PARTITION	0x7fff

struct outcome {
	u32 id;
	bool existed;
};

static void read_outcome(struct nlattr *attrs, void *context)
{
	struct outcome *outcome = context;

	outcome->id = attr_u32(attrs, INFORM(ID));
	outcome->existed = attr_find(attrs, INFORM(EXISTED));
}

static struct nl_msg *record_request(u8 cmd, const struct port *port,
				     enum ib_steward_inform_kind kind)
{
	struct nl_msg *msg = port_request(cmd, port);

	request_put_u32(msg, INFORM(KIND), kind);
	return msg;
}

static int try_remove(u32 id, struct steward_error *error)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_INFORM_DEL);

	request_put_u32(msg, INFORM(ID), id);
	return request_try(msg, NULL, NULL, error);
}

/* Sends @msg and shows the record's first fate. One that the SA refuses is taken back. */
static int add_record(struct nl_msg *msg)
{
	struct steward_error error;
	struct outcome outcome;
	struct inform inform;

	request_send(msg, read_outcome, &outcome);
	if (!inform_await(outcome.id, IB_STEWARD_INFORM_STATE_STARTING, &inform))
		die(STATUS_FAILED, "record %u was removed at once", outcome.id);

	if (inform.state == IB_STEWARD_INFORM_STATE_REFUSED) {
		if (!outcome.existed)
			try_remove(outcome.id, &error);
		die(STATUS_FAILED, "%s", inform.reason);
	}
	inform_print(&inform);
	inform_release(&inform);
	return STATUS_DONE;
}

/* Shows that the record is gone, once the SA has had its chance to answer. */
static int finish_removal(u32 id)
{
	struct inform inform;
	bool lingers = inform_await(id, IB_STEWARD_INFORM_STATE_LEAVING, &inform);

	if (lingers && inform.reason)
		complain("%s; the module will unsubscribe there as soon as it can", inform.reason);
	inform_release(&inform);
	if (options.json) {
		print_open_row(NULL);
		print_uint("id", id);
		print_bool("pending", lingers);
		print_close();
	}
	return STATUS_DONE;
}

static void parse_filter(struct steward_record *filter, int argc, char **argv)
{
	steward_record_init(filter, &steward_filter_schema);
	while (argc--)
		filter_parse(filter, *argv++);
	filter_check(filter);
}

static void expect_no_options(int argc, char **argv)
{
	static const struct option none[] = { {} };

	next_option(argc, argv, none);
}

static int subscribe(int argc, char **argv)
{
	static const struct option known[] = {
		{ "sa-key-file", required_argument, NULL, 'k' },
		{}
	};
	struct steward_record filter;
	const char *key_file = NULL;
	struct nl_msg *msg;
	u64 key = 0;

	while (next_option(argc, argv, known) != -1)
		key_file = optarg;
	parse_filter(&filter, argc - optind, argv + optind);
	key_read(KEY_SA, key_file, &key);

	msg = record_request(IB_STEWARD_CMD_INFORM_NEW,
			     port_choose_even_down(IB_STEWARD_ABILITY_SA),
			     IB_STEWARD_INFORM_KIND_SUBSCRIBE);
	request_put_record(msg, INFORM(FILTER), &filter);
	request_put_u64(msg, INFORM(SA_KEY), key);
	explicit_bzero(&key, sizeof(key));
	return add_record(msg);
}

/* The port that was the first active one when subscribing may no longer be, so ask each. */
static int unsubscribe(int argc, char **argv)
{
	struct steward_record filter;
	struct steward_error error;
	const struct port *ports;
	struct outcome outcome;
	size_t count, i;
	int err;

	expect_no_options(argc, argv);
	parse_filter(&filter, argc - optind, argv + optind);

	ports = ports_selected(&count);
	for (i = 0; i < count; i++) {
		struct nl_msg *msg = record_request(IB_STEWARD_CMD_INFORM_DEL, &ports[i],
						    IB_STEWARD_INFORM_KIND_SUBSCRIBE);

		request_put_record(msg, INFORM(FILTER), &filter);
		err = request_try(msg, read_outcome, &outcome, &error);
		if (!err)
			return finish_removal(outcome.id);
		/* A LID can be too large for one port's fabric and not for the next one's. */
		if (err != -ENOENT && err != -ERANGE)
			die(status_of_errno(err), "%s", error.text);
	}
	die(STATUS_FAILED, "there is no subscription with exactly these fields; see 'notice list'");
}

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
		if (strncmp(*argv, PKEY_PREFIX, strlen(PKEY_PREFIX))) {
			filter_parse(filter, *argv);
			continue;
		}
		if (pkey)
			die(STATUS_USAGE, "pkey is given twice");
		pkey = parse_number("pkey", *argv + strlen(PKEY_PREFIX), 0, U16_MAX);
		if (!(pkey & PKEY_PARTITION))
			die(STATUS_USAGE, "pkey 0x%04x names no partition", pkey);
	}
	filter_check(filter);
	return pkey;
}

static int add_forward(int argc, char **argv)
{
	static const struct option known[] = {
		{ "all-ports", no_argument, NULL, 'a' },
		{}
	};
	bool all_ports = !options.device && options.port < 0;
	struct dest_names names = {};
	struct steward_record filter;
	struct steward_source *remote;
	const struct port *port;
	struct nl_msg *msg;
	size_t count;
	u16 pkey;

	while (next_option(argc, argv, known) != -1)
		all_ports = true;
	if (optind == argc)
		die(STATUS_USAGE, "notice forward needs a destination");
	dest_parse_arguments(&names, 1, argv + optind);
	if (!dest_is_single(&names))
		die(STATUS_USAGE, "notice forward takes one port; repeat it for another");
	pkey = parse_forward_fields(&filter, argc - optind - 1, argv + optind + 1);

	port = port_choose_even_down(IB_STEWARD_ABILITY_SA);
	remote = resolve(port, &names, &count);
	msg = record_request(IB_STEWARD_CMD_INFORM_NEW, port, IB_STEWARD_INFORM_KIND_FORWARD);
	request_put_record(msg, INFORM(FILTER), &filter);
	request_put_u64(msg, INFORM(GUID), remote->guid);
	if (pkey)
		request_put_u32(msg, INFORM(PKEY), pkey);
	if (all_ports)
		request_put_flag(msg, INFORM(ALL_PORTS));
	free(remote);
	dest_names_free(&names);
	return add_record(msg);
}

static int add_collect(int argc, char **argv)
{
	const size_t per_attr = (U16_MAX - NLA_HDRLEN) / sizeof(struct steward_source);
	struct dest_names names = {};
	struct steward_source *sources;
	const struct port *port;
	struct nl_msg *msg;
	size_t count, i;

	expect_no_options(argc, argv);
	if (optind == argc)
		die(STATUS_USAGE, "notice collect needs at least one source");
	dest_parse_arguments(&names, argc - optind, argv + optind);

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
	return add_record(msg);
}

static int listen_cc(int argc, char **argv)
{
	expect_no_arguments(argc, argv);
	return add_record(record_request(IB_STEWARD_CMD_INFORM_NEW,
					 port_choose_even_down(IB_STEWARD_ABILITY_CC),
					 IB_STEWARD_INFORM_KIND_LISTEN_CC));
}

static int remove_record(int argc, char **argv)
{
	struct steward_error error;
	u32 id;
	int err;

	expect_no_options(argc, argv);
	if (argc - optind != 1)
		die(STATUS_USAGE, "notice remove takes one ID from 'notice list'");
	id = parse_number("ID", argv[optind], 1, U32_MAX);
	err = try_remove(id, &error);
	if (err)
		die(status_of_errno(err), "%s", error.text);
	return finish_removal(id);
}

const struct command notice_subscribe_command = {
	.name = "notice subscribe",
	.arguments = "[--sa-key-file FILE] [FIELD=VALUE...]",
	.summary = "have the SA report notices to this port, as events",
	.help = "The module keeps the subscription in force, across SM restarts and failovers.\n"
		"Without fields it is for all generic notices. Traps 256 to 259 need the SA key,\n"
		"from FILE or from IBSTEWARD_SA_KEY.\n"
		"\n"
		FILTER_HELP,
	.run = subscribe,
};

const struct command notice_unsubscribe_command = {
	.name = "notice unsubscribe",
	.arguments = "[FIELD=VALUE...]",
	.summary = "end the subscription that has these fields",
	.help = FILTER_HELP,
	.run = unsubscribe,
};

const struct command notice_forward_command = {
	.name = "notice forward",
	.arguments = "[--all-ports] DEST [pkey=N] [FIELD=VALUE...]",
	.summary = "send this node's own notices to a collector as well",
	.help = "DEST is one port: a LID, guid:0x... or gid:fe80::...; it is remembered by GUID\n"
		"and must run 'notice collect'. pkey chooses the partition. With -C or -P only\n"
		"that port's notices go, unless --all-ports is given.\n"
		"\n"
		FILTER_HELP,
	.run = add_forward,
};

const struct command notice_collect_command = {
	.name = "notice collect",
	.arguments = "DEST...",
	.summary = "accept the notices that these ports forward, as events",
	.help = "The ports are remembered by GUID.\n\n" DEST_HELP,
	.run = add_collect,
};

const struct command notice_listen_cc_command = {
	.name = "notice listen-cc",
	.summary = "accept congestion-class traps, as events",
	.help = "They come from nodes whose congestion ClassPortInfo names this port.\n",
	.run = listen_cc,
};

const struct command notice_remove_command = {
	.name = "notice remove",
	.arguments = "ID",
	.summary = "end any entry of 'notice list'",
	.run = remove_record,
};
