// SPDX-License-Identifier: GPL-2.0-only
/* `health`: the module's findings, held against what the caller expects. */
#include "userspace/lib/array.h"
#include "commands.h"
#include "userspace/lib/format.h"
#include "verdict.h"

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
	  "show these findings, but do not count them: state, rate, threshold, recovering, flap, saturated, unreadable, missing, profile" },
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
	if (verdict->judged)
		verdict->health = watched_port_health(port);
}

/* A port that is asked for by its number is judged even if it is not in use. */
static void add_matching(const struct survey *survey, const char *device, long num)
{
	struct watched_port *port;
	bool found = false;

	for (port = survey->ports; port < survey->ports + survey->count; port++) {
		if ((device && strcmp(device, port->port.device)) ||
		    (num >= 0 && num != port->port.num))
			continue;
		add_port(port, device && num >= 0);
		found = true;
	}
	if (!found && device)
		add_missing(device, num, num < 0 ? "no such device" : "no such port", "active");
}

static void add_named(const struct survey *survey, char *name)
{
	char *slash = strchr(name, '/');
	long num = -1;

	if (slash) {
		num = parse_number("a port's number", slash + 1, 0, INT_MAX);
		*slash = '\0';
	}
	if (!*name)
		die(STATUS_USAGE, "a port is named as DEV/PORT, and all of a device's as DEV");
	add_matching(survey, name, num);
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

static int run_health(int argc, char **argv)
{
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	const struct survey *survey;
	size_t i;

	if (argc && ports_narrowed())
		die_usage("name ports either with -C and -P or as arguments, not both");
	survey = survey_take(0);
	if (!argc)
		add_matching(survey, options.device, options.port);
	for (; *argv; argv++)
		add_named(survey, *argv);
	check_port_count();

	for (i = 0; i < verdict_count; i++)
		health = steward_health_worse(health, verdicts[i].health);
	verdicts_print(verdicts, verdict_count, health);
	return health;
}

/* Monitoring systems read standard output alone. */
static void end_unknown(enum exit_status status, const char *message)
{
	if (status == STATUS_USAGE || options.json)
		complain("%s", message);
	else
		printf("UNKNOWN %s\n", message);
	if (status != STATUS_USAGE && options.json)
		verdicts_print(verdicts, 0, IB_STEWARD_HEALTH_UNKNOWN);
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
