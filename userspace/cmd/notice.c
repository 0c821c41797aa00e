// SPDX-License-Identifier: GPL-2.0-only
/* ibsteward notice: adding, listing and removing the module's inform records. */
#include "commands.h"
#include "filter.h"
#include "userspace/fabric/dest.h"
#include "userspace/fabric/subnets.h"
#include "userspace/lib/keys.h"
#include "userspace/lib/print.h"
#include "userspace/lib/textfile.h"
#include "userspace/nl/inform.h"
#include "userspace/nl/ports.h"

struct outcome {
	u32 id;
	bool existed;
};

static void read_outcome(struct nlattr *attrs, void *context)
{
	struct outcome *outcome = context;

	outcome->id = attr_u32(attrs, IB_STEWARD_A_INFORM_ID);
	outcome->existed = attr_find(attrs, IB_STEWARD_A_INFORM_EXISTED);
}

static struct nl_msg *inform_request(u8 cmd, const struct port *port,
				     enum ib_steward_inform_kind kind)
{
	struct nl_msg *msg = port_request(cmd, port);

	request_put_u32(msg, IB_STEWARD_A_INFORM_KIND, kind);
	if (options.dry_run)
		request_put_flag(msg, IB_STEWARD_A_INFORM_DRY_RUN);
	return msg;
}

static struct nl_msg *removal_request(u32 id)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_INFORM_DEL);

	request_put_u32(msg, IB_STEWARD_A_INFORM_ID, id);
	return msg;
}

static int show_dry_run(const char *words, u32 id, bool changed)
{
	print_open_row(NULL);
	print_text("%s", words);
	if (id)
		print_uint("id", id);
	if (options.json)
		print_bool("changed", changed);
	print_close();
	return STATUS_DONE;
}

/* Sends @msg and shows how the record fares at first. One that the SA refuses is taken back. */
static int inform_add(struct nl_msg *msg)
{
	struct steward_error error;
	struct outcome outcome;
	struct inform inform;

	request_send(msg, read_outcome, &outcome);
	if (options.dry_run)
		return show_dry_run(outcome.existed ? "already there:" : "would be added",
				    outcome.id, !outcome.existed);
	if (!inform_await(outcome.id, IB_STEWARD_INFORM_STATE_STARTING, &inform))
		die(STATUS_FAILED, "record %u was removed at once", outcome.id);

	if (inform.state == IB_STEWARD_INFORM_STATE_REFUSED) {
		if (!outcome.existed)
			request_try(removal_request(outcome.id), NULL, NULL, &error);
		die(STATUS_FAILED, "%s", inform.reason);
	}
	inform_print(&inform);
	inform_release(&inform);
	return STATUS_DONE;
}

/* Shows that the record is gone, once the SA has had its chance to answer. */
static void show_removal(u32 id)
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
}

static int inform_remove(struct nl_msg *msg, struct steward_error *error)
{
	struct outcome outcome;
	int err = request_try(msg, read_outcome, &outcome, error);

	if (!err && options.dry_run)
		show_dry_run("would be removed:", outcome.id, true);
	else if (!err)
		show_removal(outcome.id);
	return err;
}

static int listen_cc(int argc, char **argv)
{
	return inform_add(inform_request(IB_STEWARD_CMD_INFORM_NEW,
					 port_choose_even_down(IB_STEWARD_ABILITY_CC),
					 IB_STEWARD_INFORM_KIND_LISTEN_CC));
}

static int remove_record(int argc, char **argv)
{
	struct inform inform;
	size_t count;
	u32 id;

	if (argc != 1)
		die_usage("give one ID from 'ibsteward notice list'");
	id = parse_number("ID", argv[0], 1, U32_MAX);
	if (ports_narrowed())
		ports_selected(&count);
	if (!inform_fetch(id, &inform) || (ports_narrowed() && !port_of_reply(inform.attrs)))
		die(STATUS_FAILED, "there is no record %u%s", id,
		    ports_narrowed() ? " on those ports" : "");
	inform_release(&inform);
	if (options.dry_run)
		return show_dry_run("would be removed:", id, true);
	request_send(removal_request(id), NULL, NULL);
	show_removal(id);
	return STATUS_DONE;
}

const struct command notice_listen_cc_command = {
	.name = "notice listen-cc",
	.summary = "accept congestion-class traps, as events",
	.help = "They come from nodes whose congestion ClassPortInfo names this port.\n",
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = listen_cc,
};

const struct command notice_remove_command = {
	.name = "notice remove",
	.arguments = "ID",
	.summary = "end any entry of 'notice list'",
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = remove_record,
};

static void parse_filter(struct steward_record *filter, int argc, char **argv)
{
	steward_record_init(filter, &steward_filter_schema);
	while (argc--)
		filter_parse(filter, *argv++);
	filter_check(filter);
}

static int subscribe(int argc, char **argv)
{
	struct steward_record filter;
	struct nl_msg *msg;
	u64 key = 0;

	parse_filter(&filter, argc, argv);
	key_read(KEY_SA, options.sa_key_file, &key);

	msg = inform_request(IB_STEWARD_CMD_INFORM_NEW,
			     port_choose_even_down(IB_STEWARD_ABILITY_SA),
			     IB_STEWARD_INFORM_KIND_SUBSCRIBE);
	request_put_record(msg, IB_STEWARD_A_INFORM_FILTER, &filter);
	request_put_u64(msg, IB_STEWARD_A_INFORM_SA_KEY, key);
	memzero_explicit(&key, sizeof(key));
	return inform_add(msg);
}

/* The port that was the first active one when subscribing may no longer be, so ask each. */
static int unsubscribe(int argc, char **argv)
{
	struct steward_record filter;
	struct steward_error error;
	const struct port *ports;
	size_t count, i;
	int err;

	parse_filter(&filter, argc, argv);

	ports = ports_selected(&count);
	for (i = 0; i < count; i++) {
		struct nl_msg *msg = inform_request(IB_STEWARD_CMD_INFORM_DEL, &ports[i],
						    IB_STEWARD_INFORM_KIND_SUBSCRIBE);

		request_put_record(msg, IB_STEWARD_A_INFORM_FILTER, &filter);
		err = inform_remove(msg, &error);
		if (!err)
			return STATUS_DONE;
		/* A LID can be too large for one port's fabric and not for the next one's. */
		if (err != -ENOENT && err != -ERANGE)
			die(status_of_errno(err), "%s", error.text);
	}
	die(STATUS_FAILED,
	    "there is no subscription with exactly these fields; see 'ibsteward notice list'");
}

const struct command notice_subscribe_command = {
	.name = "notice subscribe",
	.arguments = "[FIELD=VALUE...]",
	.summary = "have the subnet administrator report notices, as events",
	.help = "'ibsteward events' shows them. The module keeps the subscription in force when\n"
		"the subnet manager restarts or fails over. Without fields it is for all generic\n"
		"notices.\n"
		"\n"
		FILTER_HELP,
	.takes = TAKES_PORTS | TAKES_SA_KEY | TAKES_JSON | TAKES_DRY_RUN,
	.run = subscribe,
	.complete = filter_complete,
};

const struct command notice_unsubscribe_command = {
	.name = "notice unsubscribe",
	.arguments = "[FIELD=VALUE...]",
	.summary = "end the subscription that has these fields",
	.help = FILTER_HELP,
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = unsubscribe,
	.complete = filter_complete,
};

enum { OPTION_ALL_PORTS = OPTION_FIRST, OPTION_HEALTH };

static bool all_ports, health;

static const struct argp_option forward_rows[] = {
	{ "all-ports", OPTION_ALL_PORTS, NULL, 0,
	  "forward every port's notices, even with -C or -P" },
	{ "health", OPTION_HEALTH, NULL, 0, "report each port's health as well, and its changes" },
	{}
};

static void take_forward_option(int key, char *value)
{
	if (key == OPTION_ALL_PORTS)
		all_ports = true;
	else
		health = true;
}

static const struct option_table forward_options = { forward_rows, take_forward_option };

static bool names_only_guids(const struct dest_names *names)
{
	size_t i;

	for (i = 0; i < names->count; i++) {
		if (names->names[i].form != DEST_GUID)
			return false;
	}
	return true;
}

/* A GUID that the SA does not know is taken as it is, so that a port need not be up. */
static struct steward_source *resolve(const struct port *port, const struct dest_names *names,
				      size_t *count)
{
	struct steward_source *found;
	struct dest_set set;
	size_t i;

	(names_only_guids(names) ? dest_resolve_guids : dest_resolve_all)(port, names, &set);
	found = allocated(calloc(set.count + set.missing_count, sizeof(*found)));
	for (i = 0; i < set.missing_count; i++)
		found[set.count + i].guid = set.missing[i].guid;
	for (i = 0; i < set.count; i++) {
		if (!set.dests[i].node.guid)
			die(STATUS_FAILED,
			    "without an SA the GUID of LID %u is not known; name the port as guid:0x...",
			    set.dests[i].node.lid);
		found[i].guid = set.dests[i].node.guid;
		found[i].lid = set.dests[i].node.lid;
	}
	*count = set.count + set.missing_count;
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
	struct dest_names names = { .to_write = true };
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

	/* On another subnet a name is still that host's, but a LID is not. */
	if (dest_names_have(&names, DEST_LID))
		subnets_require_one();
	port = port_choose_even_down(IB_STEWARD_ABILITY_SA);
	remote = resolve(port, &names, &count);
	if (count > 1)
		die(STATUS_USAGE, "%s has %zu ports; name one of them, as in 'gpu042 mlx5_0'",
		    argv[0], count);
	msg = inform_request(IB_STEWARD_CMD_INFORM_NEW, port, IB_STEWARD_INFORM_KIND_FORWARD);
	request_put_record(msg, IB_STEWARD_A_INFORM_FILTER, &filter);
	request_put_u64(msg, IB_STEWARD_A_INFORM_GUID, remote->guid);
	if (pkey)
		request_put_u32(msg, IB_STEWARD_A_INFORM_PKEY, pkey);
	if (all_ports || !ports_narrowed())
		request_put_flag(msg, IB_STEWARD_A_INFORM_ALL_PORTS);
	if (health)
		request_put_flag(msg, IB_STEWARD_A_INFORM_HEALTH);
	free(remote);
	dest_names_free(&names);
	return inform_add(msg);
}

static int add_collect_any(void)
{
	struct nl_msg *msg = inform_request(IB_STEWARD_CMD_INFORM_NEW,
					    port_choose_even_down(IB_STEWARD_ABILITY_SA),
					    IB_STEWARD_INFORM_KIND_COLLECT);

	request_put_flag(msg, IB_STEWARD_A_INFORM_ANY_SOURCE);
	return inform_add(msg);
}

static int add_collect(int argc, char **argv)
{
	const size_t per_attr = (U16_MAX - NLA_HDRLEN) / sizeof(struct steward_source);
	struct dest_names names = { .to_write = true };
	struct steward_source *sources;
	const struct port *port;
	struct nl_msg *msg;
	size_t count, i;

	if (!argc)
		die_usage("name at least one port to collect from");
	for (i = 0; argv[i]; i++) {
		if (strcmp(argv[i], "any"))
			continue;
		if (argc > 1)
			die_usage("any stands alone");
		return add_collect_any();
	}
	dest_parse_arguments(&names, argc, argv);

	port = port_choose_even_down(IB_STEWARD_ABILITY_SA);
	sources = resolve(port, &names, &count);
	if (count > IB_STEWARD_MAX_SOURCES)
		die(STATUS_USAGE, "a port collects from at most %u sources",
		    IB_STEWARD_MAX_SOURCES);

	msg = inform_request(IB_STEWARD_CMD_INFORM_NEW, port, IB_STEWARD_INFORM_KIND_COLLECT);
	for (i = 0; i < count; i += per_attr)
		request_put(msg, IB_STEWARD_A_INFORM_SOURCES, sources + i,
			    min(per_attr, count - i) * sizeof(*sources));
	free(sources);
	dest_names_free(&names);
	return inform_add(msg);
}

static void complete_forward(int argc, char **argv)
{
	if (!argc)
		return dest_complete(argc, argv);
	filter_complete(argc, argv);
	offer("pkey=");
}

static void complete_collect(int argc, char **argv)
{
	if (!argc)
		offer("any");
	dest_complete(argc, argv);
}

const struct command notice_forward_command = {
	.name = "notice forward",
	.arguments = "DEST [pkey=N] [FIELD=VALUE...]",
	.summary = "send this node's own notices to a collector as well",
	.help = "DEST is one port: a name, a LID, guid:0x... or gid:fe80::...; it is remembered\n"
		"by GUID and must run 'notice collect'. pkey chooses the partition. With -C or -P\n"
		"only that port's notices go, unless --all-ports is given.\n"
		"\n"
		FILTER_HELP,
	.tables = { &forward_options },
	.takes = TAKES_FABRIC | TAKES_JSON | TAKES_DRY_RUN,
	.run = add_forward,
	.complete = complete_forward,
};

const struct command notice_collect_command = {
	.name = "notice collect",
	.arguments = "any | DEST...",
	.summary = "accept the notices that these ports forward, as events",
	.help = "any is every port that the SA knows when its notice comes. Other ports are\n"
		"looked up now, and remembered by GUID.\n\n" DEST_HELP,
	.tables = { &dest_options },
	.takes = TAKES_FABRIC | TAKES_JSON | TAKES_DRY_RUN,
	.run = add_collect,
	.complete = complete_collect,
};

/* A follower may name a device, a port number, both or neither. */
static bool follows(struct nlattr *attrs, const struct port *port)
{
	const char *device = attr_string(attrs, IB_STEWARD_A_INFORM_DEVICE);
	bool by_index = attr_find(attrs, IB_STEWARD_A_INFORM_DEV_INDEX);
	bool by_port = attr_find(attrs, IB_STEWARD_A_INFORM_PORT);

	if (by_port && attr_u32(attrs, IB_STEWARD_A_INFORM_PORT) != port->num)
		return false;
	if (!device && !by_index)
		return by_port;
	return (device && !strcmp(device, port->device)) ||
	       (by_index && attr_u32(attrs, IB_STEWARD_A_INFORM_DEV_INDEX) == port->dev_index);
}

static bool is_listed(const struct inform *inform)
{
	const struct port *ports;
	size_t count, i;

	if (inform->state == IB_STEWARD_INFORM_STATE_LEAVING)
		return false;
	if (!ports_narrowed())
		return true;
	if (attr_u32(inform->attrs, IB_STEWARD_A_INFORM_KIND) != IB_STEWARD_INFORM_KIND_FOLLOW)
		return port_of_reply(inform->attrs);

	ports = ports_selected(&count);
	for (i = 0; i < count; i++) {
		if (follows(inform->attrs, &ports[i]))
			return true;
	}
	return false;
}

static void list_one(struct inform *inform)
{
	struct inform whole;

	if (options.json && attr_find(inform->attrs, IB_STEWARD_A_INFORM_SOURCE_COUNT)) {
		if (inform_fetch(inform->id, &whole))
			inform_print(&whole);
		inform_release(&whole);
	} else {
		inform_print(inform);
	}
}

static int list(int argc, char **argv)
{
	struct inform *informs;
	size_t count, i;

	if (ports_narrowed())
		ports_selected(&count);

	informs = inform_fetch_all(&count);
	print_open_document("records");
	for (i = 0; i < count; i++) {
		if (is_listed(&informs[i]))
			list_one(&informs[i]);
		inform_release(&informs[i]);
	}
	print_close_document();
	free(informs);
	return STATUS_DONE;
}

static void print_counts(struct nlattr *attrs, void *context)
{
	const struct port *port = port_of_reply(attrs);
	struct steward_record counts;

	if (!port)
		return;
	attr_record(attr_find(attrs, IB_STEWARD_A_INFORM_STATS_COUNTS),
		    &steward_inform_counts_schema, &counts);
	print_open_row(NULL);
	port_print_name(port);
	print_record(&counts);
	print_close();
}

static int stats(int argc, char **argv)
{
	size_t count;

	ports_selected(&count);
	print_open_document("ports");
	request_send(request_new_dump(IB_STEWARD_CMD_INFORM_STATS_GET), print_counts, NULL);
	print_close_document();
	return STATUS_DONE;
}

const struct command notice_list_command = {
	.name = "notice list",
	.summary = "show subscriptions, forwards, collections and listeners",
	.takes = TAKES_PORTS | TAKES_JSON,
	.run = list,
};

const struct command notice_stats_command = {
	.name = "notice stats",
	.summary = "count each port's received, dropped and forwarded notices",
	.takes = TAKES_PORTS | TAKES_JSON,
	.run = stats,
};
