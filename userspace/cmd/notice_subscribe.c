// SPDX-License-Identifier: GPL-2.0-only
/* `notice subscribe` and `notice unsubscribe` */
#include "commands.h"
#include "userspace/lib/keys.h"
#include "notice_filter.h"
#include "notice_record.h"

static void parse_filter(struct steward_record *filter, int argc, char **argv)
{
	steward_record_init(filter, &steward_filter_schema);
	while (argc--)
		filter_parse(filter, *argv++);
	filter_check(filter);
}

static const struct argp_option option_rows[] = {
	{ "sa-key-file", OPTION_FIRST, "FILE", 0,
	  "the SA key, for traps 256 to 259; or set IBSTEWARD_SA_KEY" },
	{}
};

static const char *key_file;

static void take_option(int key, char *value)
{
	key_file = value;
}

static const struct option_table own_options = { option_rows, take_option };

static int subscribe(int argc, char **argv)
{
	struct steward_record filter;
	struct nl_msg *msg;
	u64 key = 0;

	parse_filter(&filter, argc, argv);
	key_read(KEY_SA, key_file, &key);

	msg = record_request(IB_STEWARD_CMD_INFORM_NEW,
			     port_choose_even_down(IB_STEWARD_ABILITY_SA),
			     IB_STEWARD_INFORM_KIND_SUBSCRIBE);
	request_put_record(msg, INFORM(FILTER), &filter);
	request_put_u64(msg, INFORM(SA_KEY), key);
	memzero_explicit(&key, sizeof(key));
	return record_add(msg);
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
		struct nl_msg *msg = record_request(IB_STEWARD_CMD_INFORM_DEL, &ports[i],
						    IB_STEWARD_INFORM_KIND_SUBSCRIBE);

		request_put_record(msg, INFORM(FILTER), &filter);
		err = record_remove(msg, &error);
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
	.tables = { &own_options },
	.run = subscribe,
	.complete = filter_complete,
};

const struct command notice_unsubscribe_command = {
	.name = "notice unsubscribe",
	.arguments = "[FIELD=VALUE...]",
	.summary = "end the subscription that has these fields",
	.help = FILTER_HELP,
	.run = unsubscribe,
	.complete = filter_complete,
};
