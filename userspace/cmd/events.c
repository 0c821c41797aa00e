// SPDX-License-Identifier: GPL-2.0-only
/* ibsteward events */
#include <time.h>

#include "kernel/schema/event.h"
#include "commands.h"
#include "userspace/lib/format.h"
#include "userspace/nl/ports.h"
#include "userspace/lib/print.h"
#include "filter.h"

#define NS_PER_S	1000000000ULL
#define NS_PER_US	1000

/**
 * struct reader - a walk through the history
 * @filter: which notices; with no field, all events
 * @port: one of the device that -C names, or NULL
 * @next: the sequence number to ask for
 * @last: the newest one when the last batch was made
 * @asking: a batch is still to come
 */
struct reader {
	struct steward_record filter;
	const struct port *port;
	u64 next;
	u64 last;
	bool asking;
};

static char *format_time(u64 ns)
{
	time_t seconds = ns / NS_PER_S;
	char text[32];
	struct tm tm;

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &tm));
	return format("%s.%06lluZ", text, ns % NS_PER_S / NS_PER_US);
}

static void print_origin(struct nlattr *attrs)
{
	char *time = format_time(attr_u64(attrs, IB_STEWARD_A_EVENT_TIME_NS));
	const char *device = attr_string(attrs, IB_STEWARD_A_EVENT_DEVICE);
	u64 sequence = attr_u64(attrs, IB_STEWARD_A_EVENT_SEQUENCE);
	u32 port = attr_u32(attrs, IB_STEWARD_A_EVENT_PORT);

	print_text("%s #%llu %s/%u", time, sequence, device, port);
	print_json_only(true);
	print_uint("sequence", sequence);
	print_string("time", time);
	print_string("device", device);
	print_uint("port", port);
	print_json_only(false);
	free(time);
}

static void print_what(const char *what)
{
	print_text("%s", what);
	print_json_only(true);
	print_string("event", what);
	print_json_only(false);
}

static void print_details(struct nlattr *attrs)
{
	const struct steward_event_topic *topic = steward_event_topics;
	struct steward_record details;
	char *what;
	int id;

	while (topic->schema && !attr_find(attrs, topic->attr))
		topic++;
	/* A newer module may have further topics. */
	if (!topic->schema) {
		print_what("other");
		return;
	}

	attr_record(attr_find(attrs, topic->attr), topic->schema, &details);
	id = steward_schema_find(topic->schema, "event");
	what = format_field(&details, id);
	print_what(what);
	free(what);
	steward_record_unset(&details, id);
	print_record(&details);
}

static void print_notice(struct nlattr *nest)
{
	const struct steward_notice_kind *kind;
	struct steward_record notice;

	attr_record(nest, &steward_notice_schema, &notice);
	kind = steward_notice_kind_of(&notice);
	print_text("notice:");
	print_open_row("notice");
	if (kind)
		print_string("name", kind->name);
	print_record(&notice);
	print_close();
}

static void print_event(struct nlattr *attrs)
{
	struct nlattr *notice = attr_find(attrs, IB_STEWARD_A_EVENT_NOTICE);

	print_open_row(NULL);
	print_origin(attrs);
	print_details(attrs);
	if (notice)
		print_notice(notice);
	print_close();
}

static void print_missed(u64 count)
{
	print_open_row(NULL);
	print_what("missed");
	print_uint("count", count);
	print_close();
}

static void on_message(struct nlattr *attrs, void *context)
{
	const char *ended = attr_string(attrs, IB_STEWARD_A_EVENT_ENDED);
	u64 missed = attr_u64(attrs, IB_STEWARD_A_EVENT_MISSED);
	struct reader *reader = context;

	if (ended)
		die(STATUS_FAILED, "%s", ended);
	if (missed)
		print_missed(missed);
	if (attr_find(attrs, IB_STEWARD_A_EVENT_SEQUENCE))
		print_event(attrs);
	if (attr_find(attrs, IB_STEWARD_A_EVENT_NEXT)) {
		reader->next = attr_u64(attrs, IB_STEWARD_A_EVENT_NEXT);
		reader->last = attr_u64(attrs, IB_STEWARD_A_EVENT_LAST);
		reader->asking = false;
	}
}

static void ask(struct nl_msg *msg, struct reader *reader)
{
	if (reader->port) {
		request_put_u32(msg, IB_STEWARD_A_EVENT_DEV_INDEX, reader->port->dev_index);
		request_put(msg, IB_STEWARD_A_EVENT_DEVICE, reader->port->device,
			    strlen(reader->port->device) + 1);
	}
	if (options.port >= 0)
		request_put_u32(msg, IB_STEWARD_A_EVENT_PORT, options.port);
	if (reader->filter.present)
		request_put_record(msg, IB_STEWARD_A_EVENT_FILTER, &reader->filter);
	request_put_u64(msg, IB_STEWARD_A_EVENT_NEXT, reader->next);
	reader->asking = true;
	request_send(msg, on_message, reader);
}

/* Stops at what was newest at the start, or a flood would keep it going. */
static void print_history(struct reader *reader)
{
	u64 last;

	ask(request_new_dump(IB_STEWARD_CMD_EVENT_GET), reader);
	last = reader->last;
	while (reader->next <= last)
		ask(request_new_dump(IB_STEWARD_CMD_EVENT_GET), reader);
}

static __noreturn void follow(struct reader *reader)
{
	netlink_on_notification(IB_STEWARD_CMD_EVENT_NTF, on_message, reader);
	for (;;) {
		ask(request_new(IB_STEWARD_CMD_EVENT_FOLLOW), reader);
		while (reader->asking)
			netlink_wait(-1);
		flush_output();
	}
}

enum { OPTION_FOLLOW = OPTION_FIRST, OPTION_SINCE, OPTION_TRAP };

static const struct argp_option option_rows[] = {
	{ "follow", OPTION_FOLLOW, NULL, 0, "go on printing events as they happen" },
	{ "since", OPTION_SINCE, "N", 0, "only events after sequence number N" },
	{ "trap", OPTION_TRAP, "N", 0, "the same as trap=N" },
	{}
};

static struct reader given = { .filter.schema = &steward_filter_schema, .next = 1 };
static bool following;

static void take_option(int key, char *value)
{
	if (key == OPTION_FOLLOW)
		following = true;
	else if (key == OPTION_SINCE)
		given.next = parse_number("--since", value, 0, U64_MAX - 1) + 1;
	else
		filter_parse_trap(&given.filter, value);
}

static const struct option_table own_options = { option_rows, take_option };

static int events(int argc, char **argv)
{
	struct reader reader = given;
	size_t count;

	for (; *argv; argv++)
		filter_parse(&reader.filter, *argv);
	filter_check(&reader.filter);

	if (ports_narrowed()) {
		const struct port *selected = ports_selected(&count);

		reader.port = options.device ? selected : NULL;
	}

	if (following)
		follow(&reader);
	print_history(&reader);
	return STATUS_DONE;
}

const struct command events_command = {
	.name = "events",
	.arguments = "[FIELD=VALUE...]",
	.summary = "print the history of flaps, thresholds, traps and notices",
	.help = "With a field, only events that have a matching notice are shown. A line\n"
		"\"missed count=N\" stands for N events that are no longer in the history.\n"
		"\n"
		FILTER_HELP,
	.tables = { &own_options },
	.run = events,
	.complete = filter_complete,
};
