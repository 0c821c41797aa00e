// SPDX-License-Identifier: GPL-2.0-only
/* `health`: the module's findings, held against what the caller expects. */
#include "userspace/lib/array.h"
#include "commands.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/nl/watch.h"

#define MBPS_PER_GBPS	1000

/**
 * struct expectations - what the command line asks for
 * @rate_mbps: or 0 to leave it to each port's setting
 * @min_ports: how many must be judged
 * @ignored: kinds of finding that do not count
 * @ignored_count: how many
 */
struct expectations {
	u32 rate_mbps;
	u32 min_ports;
	u32 *ignored;
	size_t ignored_count;
};

/**
 * struct verdict - one line of output
 * @device: or NULL if it is about the node as a whole
 * @num: or -1 if it is about no one port
 * @port: or NULL if it is missing
 * @missing: the finding then
 * @judged: the port counts
 * @health: of the port
 */
struct verdict {
	const char *device;
	long num;
	struct watched_port *port;
	struct steward_finding missing;
	bool judged;
	enum ib_steward_health health;
};

static struct expectations expected = { .min_ports = 1 };
static struct verdict *verdicts;
static size_t verdict_count;

static void ignore_kinds(char *list)
{
	const struct steward_name *kind;
	char *name;

	while ((name = strsep(&list, ","))) {
		kind = steward_name_find(steward_finding_kind_names, name);
		if (!kind)
			die_usage("'%s' is no kind of finding", name);
		expected.ignored = array_grow(expected.ignored, expected.ignored_count,
					      sizeof(*expected.ignored));
		expected.ignored[expected.ignored_count++] = kind->value;
	}
}

enum { OPTION_RATE = OPTION_FIRST, OPTION_MIN_PORTS, OPTION_IGNORE };

static const struct argp_option option_rows[] = {
	{ "rate", OPTION_RATE, "GBPS", 0, "a slower link is critical" },
	{ "min-ports", OPTION_MIN_PORTS, "N", 0, "having fewer ports in use is critical (1)" },
	{ "ignore", OPTION_IGNORE, "KIND,...", 0,
	  "show these findings, but do not count them: state, rate, width, threshold, recovering, flap, saturated, unreadable, missing, profile" },
	{}
};

static void take_option(int key, char *value)
{
	if (key == OPTION_RATE)
		expected.rate_mbps = MBPS_PER_GBPS *
				     parse_number("--rate", value, 1, U32_MAX / MBPS_PER_GBPS);
	else if (key == OPTION_MIN_PORTS)
		expected.min_ports = parse_number("--min-ports", value, 0, U32_MAX);
	else
		ignore_kinds(value);
}

static const struct option_table own_options = { option_rows, take_option };

static struct verdict *add_verdict(const char *device, long num)
{
	verdicts = array_grow(verdicts, verdict_count, sizeof(*verdicts));
	verdicts[verdict_count] = (struct verdict) { .device = device, .num = num };
	return &verdicts[verdict_count++];
}

static bool is_ignored(u32 kind)
{
	size_t i;

	for (i = 0; i < expected.ignored_count; i++) {
		if (expected.ignored[i] == kind)
			return true;
	}
	return false;
}

static void add_missing(const char *device, long num, const char *found, const char *wanted)
{
	struct verdict *verdict = add_verdict(device, num);

	if (!is_ignored(STEWARD_FINDING_MISSING))
		verdict->health = IB_STEWARD_HEALTH_CRITICAL;
	verdict->missing.kind = STEWARD_FINDING_MISSING;
	verdict->missing.health = verdict->health;
	verdict->missing.counter = STEWARD_NO_COUNTER;
	steward_say(verdict->missing.found, "%s", found);
	steward_say(verdict->missing.wanted, "%s", wanted);
}

static void apply_expectations(struct watched_port *port)
{
	u32 rate = steward_record_get(&port->parts[PART_STATUS],
				      IB_STEWARD_A_WATCH_STATUS_RATE_MBPS);
	struct steward_finding *finding;

	for (finding = port->findings; finding < port->findings + port->finding_count; finding++) {
		if (finding->kind == IB_STEWARD_FINDING_KIND_RATE && expected.rate_mbps)
			steward_finding_of_rate(finding, rate, expected.rate_mbps);
		if (is_ignored(finding->kind))
			finding->health = IB_STEWARD_HEALTH_OK;
	}
}

static void add_port(struct watched_port *port, bool named)
{
	struct verdict *verdict = NULL;
	size_t i;

	for (i = 0; i < verdict_count; i++) {
		if (verdicts[i].port == port)
			verdict = &verdicts[i];
	}
	if (!verdict)
		verdict = add_verdict(port->port.device, port->port.num);
	apply_expectations(port);
	verdict->port = port;
	verdict->judged |= named || watched_port_in_use(port);
	/* The module has judged the port, but not by what this caller expects. */
	if (verdict->judged && (named || expected.rate_mbps || expected.ignored_count))
		verdict->health = watched_port_worst_finding(port);
	else if (watched_port_in_use(port))
		verdict->health = watched_port_health(port);
}

/* A port that is asked for by its number is judged even if it is not in use. */
static void add_matching(const struct watch_list *list, const char *device, long num)
{
	struct watched_port *port;
	bool found = false;

	for (port = list->ports; port < list->ports + list->count; port++) {
		if ((device && strcmp(device, port->port.device)) ||
		    (num >= 0 && num != port->port.num))
			continue;
		add_port(port, device && num >= 0);
		found = true;
	}
	if (!found && device)
		add_missing(device, num, num < 0 ? "no such device" : "no such port", "active");
}

static void add_named(const struct watch_list *list, char *name)
{
	char *slash = strchr(name, '/');
	long num = -1;

	if (slash) {
		num = parse_number("a port's number", slash + 1, 0, INT_MAX);
		*slash = '\0';
	}
	if (!*name)
		die(STATUS_USAGE, "a port is named as DEV/PORT, and all of a device's as DEV");
	add_matching(list, name, num);
}

static void check_port_count(void)
{
	size_t i, judged = 0, missing = 0;
	char *found, *wanted;

	for (i = 0; i < verdict_count; i++) {
		judged += verdicts[i].judged;
		missing += !verdicts[i].port;
	}
	if (judged + missing >= expected.min_ports)
		return;
	found = format("%zu port%s in use", judged, judged == 1 ? "" : "s");
	wanted = format("at least %u", expected.min_ports);
	add_missing(NULL, -1, found, wanted);
	free(found);
	free(wanted);
}

static const char *const loud_names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

static void print_finding(const struct steward_finding *finding)
{
	const char *counter = steward_name_of(steward_counter_names, finding->counter);

	print_open_object(NULL);
	print_string("kind", steward_name_of(steward_finding_kind_names, finding->kind) ?: "other");
	print_string("health", steward_name_of(steward_health_names, finding->health));
	if (counter)
		print_string("counter", counter);
	print_string("found", finding->found);
	print_string("wanted", finding->wanted);
	if (finding->advice)
		print_string("advice", finding->advice);
	print_close();
}

static void print_json(const struct verdict *verdict, const struct steward_finding *findings,
		       size_t count)
{
	print_open_object(NULL);
	if (verdict->device)
		print_string("device", verdict->device);
	if (verdict->num >= 0)
		print_uint("port", verdict->num);
	print_string("health", steward_name_of(steward_health_names, verdict->health));
	if (verdict->port)
		print_bool("in_use", verdict->judged);
	print_open_list("findings");
	while (count--)
		print_finding(findings++);
	print_close();
	print_close();
}

static void put_escaped(const char *text)
{
	char *escaped = format_escaped(text);

	fputs(escaped, stdout);
	free(escaped);
}

/* What is wrong comes first, as a drain reason may be cut short. */
static void print_line(const struct verdict *verdict, const struct steward_finding *findings,
		       size_t count)
{
	char clause[STEWARD_FINDING_TEXT];
	const char *separator = "";
	size_t pass, i;

	printf("%s ", loud_names[verdict->health]);
	put_escaped(verdict->device ?: "node");
	if (verdict->num >= 0)
		printf("/%ld", verdict->num);
	printf("%s ", verdict->port && !verdict->judged ? " (not in use)" : "");
	for (pass = 0; pass < 2; pass++) {
		for (i = 0; i < count; i++) {
			bool fine = findings[i].health == IB_STEWARD_HEALTH_OK;

			if (fine != pass)
				continue;
			steward_finding_describe(&findings[i], clause, sizeof(clause));
			fputs(separator, stdout);
			put_escaped(clause);
			separator = "; ";
		}
	}
	putchar('\n');
}

static void print_those(enum ib_steward_health health)
{
	for (size_t i = 0; i < verdict_count; i++) {
		const struct verdict *verdict = &verdicts[i];
		const struct watched_port *port = verdict->port;

		if (verdict->health == health)
			(options.json ? print_json : print_line)(verdict,
				port ? port->findings : &verdict->missing,
				port ? port->finding_count : 1);
	}
}

/* Worst first: monitoring systems show the first line alone. */
static void print_verdicts(enum ib_steward_health health)
{
	if (options.json) {
		print_open_object(NULL);
		print_string("health", steward_name_of(steward_health_names, health));
		print_open_list("ports");
	}
	print_those(IB_STEWARD_HEALTH_CRITICAL);
	print_those(IB_STEWARD_HEALTH_WARNING);
	print_those(IB_STEWARD_HEALTH_UNKNOWN);
	print_those(IB_STEWARD_HEALTH_OK);
	if (options.json) {
		print_close();
		print_close();
	}
}

static int run_health(int argc, char **argv)
{
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	const struct watch_list *list;
	size_t i;

	if (argc && ports_narrowed())
		die_usage("name ports either with -C and -P or as arguments, not both");
	list = watch_list_fetch(0);
	if (!argc)
		add_matching(list, options.device, options.port);
	for (; *argv; argv++)
		add_named(list, *argv);
	check_port_count();

	for (i = 0; i < verdict_count; i++)
		health = steward_health_worse(health, verdicts[i].health);
	print_verdicts(health);
	return health;
}

/* Monitoring systems read standard output alone. */
static void end_unknown(enum exit_status status, const char *message)
{
	if (status == STATUS_USAGE || options.json)
		complain("%s", message);
	else
		printf("UNKNOWN %s\n", message);
	verdict_count = 0;
	if (status != STATUS_USAGE && options.json)
		print_verdicts(IB_STEWARD_HEALTH_UNKNOWN);
	exit(IB_STEWARD_HEALTH_UNKNOWN);
}

const struct command health_command = {
	.name = "health",
	.arguments = "[DEV[/PORT]...]",
	.summary = "judge the links, as a monitoring plug-in",
	.help =
"Prints a line for each port, worst first, with what was found and what was\n"
"wanted. Judges the ports that are named, which must exist, or else every port\n"
"that is in use. Needs no privilege.\n",
	.tables = { &own_options },
	.epilog = "Exit status: 0 ok, 1 warning, 2 critical, 3 unknown or bad usage.\n",
	.run = run_health,
	.on_error = end_unknown,
};
