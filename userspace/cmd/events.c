// SPDX-License-Identifier: GPL-2.0-only
/* ibsteward events: reading the history in batches, selecting from it and printing it. */
#include <time.h>

#include "commands.h"
#include "cursor.h"
#include "events.h"
#include "filter.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/times.h"

#define MAX_KINDS	32
#define MAX_LAST	1048576

/**
 * struct selection - what the command line asks for
 * @filter: which notices; with no field, all events
 * @after: events up to here are left out; it has no load if it was a bare number
 * @since_ns: so are those before this time
 * @until_ns: and those after this one
 * @kinds: and, if there are any, those of other kinds
 * @kind_count: how many
 * @last: only so many of the newest, or all if negative
 * @follow: go on with new events
 * @cursor_file: where @after is kept between runs, or NULL
 */
struct selection {
	struct steward_record filter;
	struct cursor after;
	u64 since_ns;
	u64 until_ns;
	const char *kinds[MAX_KINDS];
	size_t kind_count;
	long last;
	bool follow;
	const char *cursor_file;
};

/* The message of an event that waits to be printed, and how many were missed just before. */
struct waiting {
	struct nlattr *attrs;
	u64 missed;
};

/**
 * struct reader - a walk through the history
 * @ports: the node's, with those that -C and -P select first
 * @port_count: how many
 * @next: the sequence number to ask for
 * @last: the newest one when the last batch was made
 * @load: of the module, or 0 if it does not tell
 * @asking: a batch is still to come
 * @sought: if set, the walk only looks for an event of this term
 * @seen: it has found one
 * @late: the last one was after --until
 * @missed: since the last one that was selected
 * @waiting: selected events. Naming nodes takes requests, which a batch cannot overlap.
 * @waiting_count: how many
 */
struct reader {
	const struct port *ports;
	size_t port_count;
	u64 next;
	u64 last;
	u64 load;
	bool asking;
	const struct port_term *sought;
	bool seen;
	bool late;
	u64 missed;
	struct waiting *waiting;
	size_t waiting_count;
};

static struct selection wanted = {
	.filter.schema = &steward_filter_schema,
	.until_ns = U64_MAX,
	.last = -1,
};

/* The caller frees the name. */
static void read_event(struct nlattr *attrs, struct event *event)
{
	struct nlattr *notice = attr_find(attrs, IB_STEWARD_A_EVENT_NOTICE);
	const struct steward_event_topic *topic = steward_event_topics;
	int id;

	event->notice.schema = NULL;
	if (notice)
		attr_record(notice, &steward_notice_schema, &event->notice);

	while (topic->schema && !attr_find(attrs, topic->attr))
		topic++;
	event->topic = topic->schema ? topic : NULL;
	if (!event->topic) {
		event->name = format("other");
		return;
	}
	attr_record(attr_find(attrs, topic->attr), topic->schema, &event->details);
	id = steward_schema_find(topic->schema, "event");
	event->name = format_field(&event->details, id);
	steward_record_unset(&event->details, id);
}

static void print_name(const char *name)
{
	if (!options.brief)
		print_text("%s", name);
	print_json_only(true);
	print_string("event", name);
	print_json_only(options.brief);
}

/* Ends a row. With --brief, the text has only this after the time and the port. */
static void print_sentence(char *sentence)
{
	print_string("text", sentence);
	print_json_only(false);
	print_text("%s", sentence);
	free(sentence);
}

static void print_origin(struct nlattr *attrs)
{
	const struct cursor cursor = {
		.load = attr_u64(attrs, IB_STEWARD_A_EVENT_LOAD),
		.sequence = attr_u64(attrs, IB_STEWARD_A_EVENT_SEQUENCE),
	};
	const char *device = attr_string(attrs, IB_STEWARD_A_EVENT_DEVICE);
	u64 time_ns = attr_u64(attrs, IB_STEWARD_A_EVENT_TIME_NS);
	u32 port = attr_u32(attrs, IB_STEWARD_A_EVENT_PORT);
	char *time = format_moment(time_ns), *text = cursor_format(&cursor);
	time_t seconds = time_ns / NS_PER_S;
	char local[32];

	if (options.brief) {
		strftime(local, sizeof(local), "%F %T", localtime(&seconds));
		print_text("%s %s/%u:", local, device, port);
	} else {
		print_text("%s #%llu %s/%u", time, cursor.sequence, device, port);
	}
	print_json_only(true);
	print_uint("sequence", cursor.sequence);
	if (cursor.load)
		print_string("cursor", text);
	print_string("time", time);
	print_string("device", device);
	print_uint("port", port);
	print_json_only(false);
	free(text);
	free(time);
}

static void print_notice(const struct steward_record *notice)
{
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);

	if (!options.brief)
		print_text("notice:");
	print_open_row("notice");
	if (kind)
		print_string("name", kind->name);
	print_record(notice);
	print_close();
}

/* A device keeps its name across a reload of its driver, but not its index. */
static const struct port *port_of_event(const struct reader *reader, struct nlattr *attrs)
{
	const struct port *port;

	array_for_each(port, reader->ports, reader->port_count) {
		if (!strcmp(port->device, attr_string(attrs, IB_STEWARD_A_EVENT_DEVICE)) &&
		    port->num == attr_u32(attrs, IB_STEWARD_A_EVENT_PORT))
			return port;
	}
	return port_of_reply(attrs);
}

static void print_event(const struct reader *reader, struct nlattr *attrs)
{
	struct event event = { .port = port_of_event(reader, attrs) };
	char *sentence;

	read_event(attrs, &event);
	sentence = options.brief ? event_sentence(&event) : NULL;
	print_open_row(NULL);
	print_origin(attrs);
	print_name(event.name);
	if (event.topic)
		print_record(&event.details);
	if (event.notice.schema)
		print_notice(&event.notice);
	if (sentence)
		print_sentence(sentence);
	print_close();
	free(event.name);
}

static void print_missed(u64 count)
{
	if (!count)
		return;
	print_open_row(NULL);
	print_name("missed");
	print_uint("count", count);
	if (options.brief)
		print_sentence(format("(%llu %s no longer in the history)", count,
				      count == 1 ? "event is" : "events are"));
	print_close();
}

static void print_reloaded(void)
{
	print_open_row(NULL);
	print_name("reloaded");
	if (options.brief)
		print_sentence(format("(the module was loaded again; earlier events are lost)"));
	print_close();
}

/* Keeps the newest @count. Gaps before them are of no interest if events were too. */
static void keep_last(struct reader *reader, size_t count)
{
	size_t extra = reader->waiting_count - min(reader->waiting_count, count), i;

	if (!extra)
		return;
	for (i = 0; i < extra; i++)
		free(reader->waiting[i].attrs);
	reader->waiting_count = count;
	memmove(reader->waiting, reader->waiting + extra, count * sizeof(*reader->waiting));
	if (count)
		reader->waiting[0].missed = 0;
}

static void print_waiting(struct reader *reader)
{
	size_t i;

	for (i = 0; i < reader->waiting_count; i++) {
		print_missed(reader->waiting[i].missed);
		print_event(reader, reader->waiting[i].attrs);
	}
	keep_last(reader, 0);
}

static bool kind_covers(const char *kind, const struct steward_event_topic *topic, const char *name)
{
	return (topic && !strcmp(kind, topic->name)) || !strncmp(kind, name, strlen(kind));
}

static bool is_of_wanted_kind(struct nlattr *attrs)
{
	bool covered = false;
	struct event event;
	size_t i;

	if (!wanted.kind_count)
		return true;
	read_event(attrs, &event);
	for (i = 0; i < wanted.kind_count; i++)
		covered |= kind_covers(wanted.kinds[i], event.topic, event.name);
	free(event.name);
	return covered;
}

/* The module takes one device or port, so the events of any other choice are picked here. */
static const struct port_term *one_term(void)
{
	const struct port_term *term = ports_wanted()->terms;

	if (ports_wanted()->count != 1 || term->nums)
		return NULL;
	return !term->device || term_is_device(term) ? term : NULL;
}

static void take_event(struct reader *reader, struct nlattr *attrs)
{
	u64 time_ns = attr_u64(attrs, IB_STEWARD_A_EVENT_TIME_NS);
	const struct port port = {
		.device = (char *)attr_string(attrs, IB_STEWARD_A_EVENT_DEVICE) ?: "",
		.num = attr_u32(attrs, IB_STEWARD_A_EVENT_PORT),
	};

	if (reader->sought) {
		reader->seen |= term_matches(reader->sought, &port);
		return;
	}
	if (!one_term() && !port_is_selected(port.device, port.num))
		return;
	reader->late = time_ns > wanted.until_ns;
	/* What was missed before this event is earlier still. */
	if (time_ns < wanted.since_ns)
		reader->missed = 0;
	if (time_ns < wanted.since_ns || reader->late || !is_of_wanted_kind(attrs))
		return;

	reader->waiting =
		array_grow(reader->waiting, reader->waiting_count, sizeof(*reader->waiting));
	reader->waiting[reader->waiting_count++] = (struct waiting){
		.attrs = memcpy(allocated(malloc(attrs->nla_len)), attrs, attrs->nla_len),
		.missed = reader->missed,
	};
	reader->missed = 0;
}

static void on_message(struct nlattr *attrs, void *context)
{
	const char *ended = attr_string(attrs, IB_STEWARD_A_EVENT_ENDED);
	u64 load = attr_u64(attrs, IB_STEWARD_A_EVENT_LOAD);
	struct reader *reader = context;

	if (ended) {
		/* The last batch may have come just before. */
		reader->port_count = 0;
		print_waiting(reader);
		die(STATUS_FAILED, "%s", ended);
	}
	if (load && reader->load && load != reader->load)
		die(STATUS_FAILED, "the module was loaded again");

	if (!reader->late)
		reader->missed += attr_u64(attrs, IB_STEWARD_A_EVENT_MISSED);
	if (attr_find(attrs, IB_STEWARD_A_EVENT_SEQUENCE))
		take_event(reader, attrs);
	if (attr_find(attrs, IB_STEWARD_A_EVENT_NEXT)) {
		reader->next = attr_u64(attrs, IB_STEWARD_A_EVENT_NEXT);
		reader->last = attr_u64(attrs, IB_STEWARD_A_EVENT_LAST);
		reader->load = load;
		reader->asking = false;
	}
}

static void ask(struct nl_msg *msg, struct reader *reader)
{
	const struct port_term *one = one_term();

	if (one && one->device && reader->port_count && reader->ports->selected)
		request_put_u32(msg, IB_STEWARD_A_EVENT_DEV_INDEX, reader->ports->dev_index);
	if (one && one->device)
		request_put(msg, IB_STEWARD_A_EVENT_DEVICE, one->device, strlen(one->device) + 1);
	if (one && one->num >= 0)
		request_put_u32(msg, IB_STEWARD_A_EVENT_PORT, one->num);
	if (wanted.filter.present)
		request_put_record(msg, IB_STEWARD_A_EVENT_FILTER, &wanted.filter);
	request_put_u64(msg, IB_STEWARD_A_EVENT_NEXT, reader->next);
	reader->asking = true;
	request_send(msg, on_message, reader);
}

/* Reads on, printing nothing, until an event of @term; so @reader learns the load too. */
static bool history_has_event(struct reader *reader, const struct port_term *term)
{
	struct reader probe = { .next = 1, .sought = term };

	do
		ask(request_new_dump(IB_STEWARD_CMD_EVENT_GET), &probe);
	while (!probe.seen && probe.next <= probe.last);
	reader->load = probe.load;
	return probe.seen;
}

/* A device that has gone can still be asked about, if it has left events. */
static void select_ports(struct reader *reader)
{
	const struct selector *selector = ports_wanted();
	const struct port_term *term;

	if (!ports_narrowed() && !options.brief)
		return;
	ports_any_selected();
	reader->ports = ports_known(&reader->port_count);
	array_for_each(term, selector->terms, selector->count) {
		if (!ports_narrowed() || term_matches_any(term, reader->ports, reader->port_count))
			continue;
		if (strlen(term->device ?: "") >= STEWARD_DEVICE_NAME_MAX ||
		    !history_has_event(reader, term))
			ports_require_present(term);
	}
}

static void find_start(struct reader *reader)
{
	reader->next = wanted.after.sequence + 1;
	if (!wanted.after.load && !wanted.cursor_file)
		return;

	history_has_event(reader, &(struct port_term){ .num = -1 });
	if (wanted.after.load && wanted.after.load != reader->load) {
		print_reloaded();
		reader->next = 1;
	}
}

static void finish_reading(struct reader *reader)
{
	const struct cursor cursor = { .load = reader->load, .sequence = reader->next - 1 };
	struct steward_error error;

	print_waiting(reader);
	print_missed(reader->missed);
	reader->missed = 0;
	flush_output();
	if (wanted.cursor_file && cursor_save(wanted.cursor_file, &cursor, &error))
		die(STATUS_FAILED, "%s", error.text);
}

/* Stops at what was newest at the start, or a flood would keep it going. */
static void print_history(struct reader *reader)
{
	u64 last = U64_MAX;

	do {
		ask(request_new_dump(IB_STEWARD_CMD_EVENT_GET), reader);
		last = min(last, reader->last);
		if (wanted.last < 0)
			print_waiting(reader);
		else
			keep_last(reader, wanted.last);
	} while (reader->next <= last);
	finish_reading(reader);
}

static __noreturn void follow(struct reader *reader)
{
	netlink_on_notification(IB_STEWARD_CMD_EVENT_NTF, on_message, reader);
	for (;;) {
		ask(request_new(IB_STEWARD_CMD_EVENT_FOLLOW), reader);
		while (reader->asking)
			netlink_wait(-1);
		finish_reading(reader);
	}
}

static u64 parse_moment(const char *name, const char *text)
{
	struct steward_error error;
	struct timespec now;
	u64 ns;

	clock_gettime(CLOCK_REALTIME, &now);
	die_if_refused(moment_read(name, text, now.tv_sec * NS_PER_S + now.tv_nsec, &ns, &error),
		       &error);
	return ns;
}

static bool is_bare_number(const char *text)
{
	return !text[strspn(text, "0123456789")] || *text == '-' || !strncasecmp(text, "0x", 2);
}

static void parse_since(const char *text)
{
	if (is_bare_number(text))
		wanted.after = (struct cursor){
			.sequence = parse_number("--since", text, 0, U64_MAX - 1),
		};
	else if (!cursor_parse(text, &wanted.after))
		wanted.since_ns = parse_moment("--since", text);
}

static const struct steward_name *names_in(const struct steward_event_topic *topic)
{
	return topic->schema->fields[steward_schema_find(topic->schema, "event")].names;
}

static bool is_a_kind(const char *kind)
{
	const struct steward_event_topic *topic;
	const struct steward_name *name;

	for (topic = steward_event_topics; *kind && topic->schema; topic++) {
		for (name = names_in(topic); name->name; name++) {
			if (kind_covers(kind, topic, name->name))
				return true;
		}
	}
	return false;
}

static void parse_kinds(char *list)
{
	const char *kind;

	while ((kind = strsep(&list, ","))) {
		if (!is_a_kind(kind))
			die_usage("--kind: no event is of the kind '%.64s'", kind);
		if (wanted.kind_count == MAX_KINDS)
			die(STATUS_USAGE, "--kind takes at most %u kinds", MAX_KINDS);
		wanted.kinds[wanted.kind_count++] = kind;
	}
}

static void explain_kinds(void)
{
	const struct steward_event_topic *topic;
	const struct steward_name *name;
	int column;

	puts("\nA kind is a group on the left, an event, or the start of events' names:");
	for (topic = steward_event_topics; topic->schema; topic++) {
		column = printf("  %-7s", topic->name);
		for (name = names_in(topic); name->name; name++) {
			if (column + strlen(name->name) >= 80)
				column = printf("\n%9s", "") - 1;
			column += printf(" %s", name->name);
		}
		putchar('\n');
	}
}

enum { OPTION_SINCE = OPTION_FIRST, OPTION_UNTIL, OPTION_KIND, OPTION_TRAP, OPTION_CURSOR_FILE };

static const struct argp_option option_rows[] = {
	{ "follow", 'f', NULL, 0, "go on printing events as they happen" },
	{ "since", OPTION_SINCE, "WHEN", 0,
	  "only events since a time (2h, '2026-03-01 14:05'), or after a cursor or sequence number"
	},
	{ "until", OPTION_UNTIL, "TIME", 0, "only events up to this time" },
	{ "kind", OPTION_KIND, "KIND,...", 0, "only events of these kinds" },
	{ "last", 'n', "N", 0, "only the newest N of those" },
	{ "trap", OPTION_TRAP, "N", 0, "the same as trap=N" },
	{ "cursor-file", OPTION_CURSOR_FILE, "FILE", 0,
	  "start where the last run with this file ended" },
	{}
};

static void take_option(int key, char *value)
{
	switch (key) {
	case 'f':
		wanted.follow = true;
		break;
	case 'n':
		wanted.last = parse_number("--last", value, 0, MAX_LAST);
		break;
	case OPTION_SINCE:
		parse_since(value);
		break;
	case OPTION_UNTIL:
		wanted.until_ns = parse_moment("--until", value);
		break;
	case OPTION_KIND:
		parse_kinds(value);
		break;
	case OPTION_CURSOR_FILE:
		wanted.cursor_file = value;
		break;
	default:
		filter_parse_trap(&wanted.filter, value);
	}
}

static const struct option_table own_options = { option_rows, take_option };

static int events(int argc, char **argv)
{
	struct steward_error error;
	struct reader reader = {};

	for (; *argv; argv++)
		filter_parse(&wanted.filter, *argv);
	filter_check(&wanted.filter);
	if (wanted.until_ns < wanted.since_ns)
		die(STATUS_USAGE, "--until is earlier than --since");
	if (wanted.until_ns != U64_MAX && (wanted.follow || wanted.cursor_file))
		die(STATUS_USAGE, "--until goes with neither --follow nor --cursor-file");
	if (wanted.cursor_file)
		die_if_refused(cursor_load(wanted.cursor_file, &wanted.after, &error), &error);

	select_ports(&reader);
	find_start(&reader);
	if (!wanted.follow || wanted.last >= 0 || wanted.since_ns || wanted.cursor_file)
		print_history(&reader);
	/* A step of the clock must not hide what is yet to happen. */
	wanted.since_ns = 0;
	if (wanted.follow)
		follow(&reader);
	free(reader.waiting);
	return STATUS_DONE;
}

const struct command events_command = {
	.name = "events",
	.arguments = "[FIELD=VALUE...]",
	.summary = "print the history of flaps, thresholds, traps and notices",
	.help = "With a field, only events that have a matching notice are shown. A line\n"
		"\"missed count=N\" stands for N events that are no longer in the history.\n"
		"--brief prints sentences, with node names and in local time.\n"
		"\n"
		FILTER_HELP,
	.explain = explain_kinds,
	.tables = { &own_options },
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_BRIEF,
	.run = events,
	.complete = filter_complete,
};
