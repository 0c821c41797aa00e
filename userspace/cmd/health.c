// SPDX-License-Identifier: GPL-2.0-only
/* `health`: the module's findings, held against what the caller expects. */
#include "kernel/judge/judge.h"
#include "kernel/schema/rate.h"
#include "userspace/config/failures.h"
#include "userspace/fabric/names.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/rates.h"
#include "commands.h"
#include "drain.h"

/* A port that refuses its counters is unknown until the module has given up on them. */
#define FIRST_READING_S	60
#define VANISHED	"an adapter that has vanished"

/* The value of a --rate or a --min-ports, and the ports that it is for. */
struct minimum {
	struct selector ports;
	const char *name;	/* of those, or NULL for all */
	u32 value;
};

/**
 * struct expectations - what the command line asks for
 * @rates: in Mb/s; the last that selects a port replaces that port's setting
 * @rate_count: how many
 * @counts: how many ports must be in use
 * @count_count: how many
 * @counted_all: one of them is for all ports, and replaces the default of 1
 * @resume: ok is to mean that a drained node may return to service
 * @reason: the output is a reason for a drain
 */
struct expectations {
	struct minimum *rates;
	size_t rate_count;
	struct minimum *counts;
	size_t count_count;
	bool counted_all;
	bool resume;
	bool reason;
};

/**
 * struct verdict - one line of output
 * @device: or NULL if it is about the node as a whole
 * @num: or -1 if it is about no one port
 * @port: or NULL if it is missing
 * @missing: the finding then
 * @peer: the far end as NAME/PORT, or NULL
 * @judged: the port counts
 * @health: of the port
 */
struct verdict {
	const char *device;
	long num;
	const struct port *port;
	struct steward_finding missing;
	char *peer;
	bool judged;
	enum ib_steward_health health;
};

static struct expectations expected;
static struct verdict *verdicts;
static size_t verdict_count;

/* "[PORTS=]NUMBER" */
static struct minimum parse_minimum(char *text, bool is_rate)
{
	struct minimum minimum = {};
	char *equals = strrchr(text, '=');
	struct steward_error error;

	if (equals) {
		*equals = '\0';
		die_if_refused(selector_parse(&minimum.ports, text, NULL, &error), &error);
		minimum.name = text;
		text = equals + 1;
	}
	if (is_rate)
		die_if_refused(rate_read("--rate", text, &minimum.value, &error), &error);
	else
		minimum.value = parse_number("--min-ports", text, 0, U32_MAX);
	return minimum;
}

static void append(struct minimum **list, size_t *count, struct minimum minimum)
{
	*list = array_grow(*list, *count, sizeof(minimum));
	(*list)[(*count)++] = minimum;
}

enum { OPTION_RATE = OPTION_FIRST, OPTION_MIN_PORTS, OPTION_IGNORE, OPTION_RESUME, OPTION_REASON };

static const struct argp_option option_rows[] = {
	{ "rate", OPTION_RATE, "[PORTS=]GBPS", 0, "a slower link is critical: 2.5, 100G or HDR" },
	{ "min-ports", OPTION_MIN_PORTS, "[PORTS=]N", 0,
	  "having fewer ports in use is critical (1)" },
	{ "ignore", OPTION_IGNORE, "KIND,...", 0,
	  "show these findings, but do not count them: see the man page for the kinds" },
	{ "to-resume", OPTION_RESUME, NULL, 0,
	  "be ok only if a drained node may return to service" },
	{ "drain-reason", OPTION_REASON, "OLD", 0,
	  "as --to-resume, and print the reason for a drain; OLD is the last one, or ''" },
	{}
};

static void take_option(int key, char *value)
{
	struct steward_error error;
	struct minimum count;

	switch (key) {
	case OPTION_RATE:
		append(&expected.rates, &expected.rate_count, parse_minimum(value, true));
		break;
	case OPTION_MIN_PORTS:
		count = parse_minimum(value, false);
		append(&expected.counts, &expected.count_count, count);
		expected.counted_all |= !count.ports.count;
		break;
	case OPTION_IGNORE:
		findings_ignore(value, NULL);
		break;
	case OPTION_REASON:
		die_if_refused(drain_read_reason(value, &error), &error);
		expected.reason = true;
		expected.resume = true;
		break;
	default:
		expected.resume = true;
	}
}

static const struct option_table own_options = { option_rows, take_option };

static struct verdict *add_verdict(const char *device, long num)
{
	verdicts = array_grow(verdicts, verdict_count, sizeof(*verdicts));
	verdicts[verdict_count] = (struct verdict) { .device = device, .num = num };
	return &verdicts[verdict_count++];
}

static struct steward_finding *add_missing(const char *device, long num, const char *found)
{
	struct verdict *verdict = add_verdict(device, num);

	if (!findings_are_ignored(STEWARD_FINDING_MISSING))
		verdict->health = IB_STEWARD_HEALTH_CRITICAL;
	verdict->missing.kind = STEWARD_FINDING_MISSING;
	verdict->missing.health = verdict->health;
	verdict->missing.counter = STEWARD_NO_COUNTER;
	steward_say(verdict->missing.found, "%s", found);
	steward_say(verdict->missing.wanted, "active");
	return &verdict->missing;
}

/* These say nothing against the link, and would keep a node out for ever. */
static bool lets_node_resume(const struct port *port, const struct steward_finding *finding)
{
	switch (finding->kind) {
	case IB_STEWARD_FINDING_KIND_SATURATED:
		/* One that could never be critical hides no fault. */
		return finding->counter < STEWARD_COUNTERS && port->kind < STEWARD_WATCHED_KINDS &&
		       (steward_counters[finding->counter].on[port->kind].flags &
			STEWARD_COUNTER_WARNS);
	case IB_STEWARD_FINDING_KIND_CONGESTION:
	case IB_STEWARD_FINDING_KIND_TRAPS:
	case IB_STEWARD_FINDING_KIND_UNCABLED:
	case IB_STEWARD_FINDING_KIND_UNSAVED:
		return finding->health == IB_STEWARD_HEALTH_WARNING;
	default:
		return steward_finding_may_be_by_design(finding, port->kind);
	}
}

static bool is_uncabled(const struct port *port)
{
	return findings_find(port->watch->findings, port->watch->finding_count,
			     IB_STEWARD_FINDING_KIND_UNCABLED);
}

/* To name a device is to name its port, if it has only one. */
static bool is_named(const struct port *port)
{
	size_t count, siblings = 0;
	const struct port *ports = ports_known(&count);

	for (size_t i = 0; i < count; i++)
		siblings += ports[i].dev_index == port->dev_index;
	return selector_names(ports_wanted(), port, siblings > 1);
}

static bool is_judged(const struct port *port)
{
	const struct port_watch *watch = port->watch;

	if (watch_in_use(watch) || selector_names(ports_wanted(), port, true) || drain_find(port))
		return true;
	return watch->in_use_auto && is_named(port) &&
	       steward_record_get(&watch->parts[PART_STATUS],
				  IB_STEWARD_A_WATCH_STATUS_VIRTUAL_FUNCTION);
}

/* A port that has never been up may be a spare one, unless it is named. */
static size_t count_in_use(const struct selector *selector)
{
	const struct port *port;
	size_t count = 0;

	for_each_watched_port(port)
		count += selector_matches(selector, port) && is_judged(port) &&
			 (!is_uncabled(port) || is_named(port) || drain_find(port));
	return count;
}

static bool is_needed(const struct port *port)
{
	const struct minimum *minimum;

	array_for_each(minimum, expected.counts, expected.count_count) {
		if (selector_matches(&minimum->ports, port) &&
		    count_in_use(&minimum->ports) < minimum->value)
			return true;
	}
	return is_named(port) || drain_find(port);
}

static void require_stable_period(struct port_watch *watch)
{
	u32 watched_s = steward_record_get(&watch->parts[PART_STATUS],
					   IB_STEWARD_A_WATCH_STATUS_WATCHED_S);
	u32 stable_s = steward_record_get(&watch->parts[PART_SETTINGS],
					  IB_STEWARD_A_WATCH_SETTINGS_STABLE_S);
	enum ib_steward_health health = watch_worst_finding(watch);
	struct steward_finding *finding;

	if (!(health == IB_STEWARD_HEALTH_OK && watched_s < stable_s) &&
	    !(health == IB_STEWARD_HEALTH_UNKNOWN && watched_s < FIRST_READING_S))
		return;
	finding = watch_add_finding(watch, STEWARD_FINDING_UNPROVEN,
				    findings_are_ignored(STEWARD_FINDING_UNPROVEN) ?
				    IB_STEWARD_HEALTH_OK : IB_STEWARD_HEALTH_WARNING);
	steward_say(finding->wanted, "%u s", stable_s);
	steward_say(finding->found, "watched for %u s", watched_s);
	steward_finding_set_values(finding, watched_s, stable_s);
}

static bool awaits_sa(const struct port_watch *watch)
{
	const struct steward_record *peer = &watch->parts[PART_PEER];

	return steward_record_has(peer, IB_STEWARD_A_PEER_STATE) &&
	       steward_record_get(peer, IB_STEWARD_A_PEER_STATE) == IB_STEWARD_PEER_STATE_WAITING &&
	       steward_record_get(&watch->parts[PART_LINK], IB_STEWARD_A_LINK_STATE) >=
	       IB_STEWARD_PORT_STATE_ACTIVE;
}

/* A rate that names no ports is that of the fabric, not of the Ethernet ports beside it. */
static bool is_side_port(const struct port *port)
{
	const struct port *other;

	if (port->kind != IB_STEWARD_PORT_KIND_ROCE || is_named(port))
		return false;
	for_each_watched_port(other) {
		if (other->kind != port->kind && is_judged(other))
			return true;
	}
	return false;
}

static void apply_expectations(const struct port *port)
{
	const struct owed_port *owed = drain_find(port);
	struct port_watch *watch = port->watch;
	struct steward_finding *finding;
	u32 wanted_rate = 0;

	for (size_t i = 0; i < expected.rate_count; i++) {
		if (expected.rates[i].name ? selector_matches(&expected.rates[i].ports, port) :
					     !is_side_port(port))
			wanted_rate = expected.rates[i].value;
	}
	if (wanted_rate && watch->findings)
		steward_findings_state_rate(watch->findings, watch->finding_count, wanted_rate);
	array_for_each(finding, watch->findings, watch->finding_count) {
		if (wanted_rate && awaits_sa(watch))
			steward_finding_await_sa(finding);
		if (finding->kind == IB_STEWARD_FINDING_KIND_UNCABLED && is_needed(port))
			finding->health = IB_STEWARD_HEALTH_CRITICAL;
		if (finding->kind == IB_STEWARD_FINDING_KIND_DOWNGRADED && finding->health &&
		    owed && owed->downgraded)
			finding->health = IB_STEWARD_HEALTH_CRITICAL;
		if (findings_are_ignored(finding->kind) ||
		    (expected.resume && lets_node_resume(port, finding)))
			finding->health = IB_STEWARD_HEALTH_OK;
	}
}

static void recall_relapse(const struct port *port)
{
	const struct owed_port *owed = drain_find(port);
	struct port_watch *watch = port->watch;
	struct steward_finding *finding;

	if (!owed || !owed->relapsed ||
	    findings_find(watch->findings, watch->finding_count, IB_STEWARD_FINDING_KIND_RELAPSE))
		return;
	finding = watch_add_finding(watch, IB_STEWARD_FINDING_KIND_RELAPSE,
				    IB_STEWARD_HEALTH_CRITICAL);
	steward_say(finding->found, "no 'ibsteward port clear' since");
}

static void add_port(const struct port *port)
{
	struct verdict *verdict = add_verdict(port->device, port->num);

	recall_relapse(port);
	apply_expectations(port);
	verdict->port = port;
	verdict->peer = peer_label(&port->watch->parts[PART_PEER]);
	verdict->judged = is_judged(port);
	if (!verdict->judged)
		return;
	if (expected.resume && !is_uncabled(port))
		require_stable_period(port->watch);
	verdict->health = watch_worst_finding(port->watch);
}

static void require_matches(const struct selector *selector)
{
	const struct port_term *term;
	size_t count;
	const struct port *ports = ports_known(&count);

	array_for_each(term, selector->terms, selector->count) {
		if (!term->device || term_matches_any(term, ports, count))
			continue;
		add_missing(term->nums ? term->text : term->device, term->num,
			    term->num < 0 && !term->nums ? "no such device" : "no such port");
	}
}

static bool is_reported_missing(const struct port *port)
{
	const struct verdict *verdict;

	array_for_each(verdict, verdicts, verdict_count) {
		const struct port_term name = { (char *)verdict->device, verdict->num };

		if (!verdict->port && term_matches(&name, port))
			return true;
	}
	return false;
}

static void add_vanished(void)
{
	const struct port *ports, *port;
	struct steward_finding *finding;
	struct steward_error error;
	size_t count;

	if (ports_fetch_vanished(&ports, &count, &error))
		die(STATUS_FAILED, "%s", error.text);
	array_for_each(port, ports, count) {
		if (!port->absence || is_reported_missing(port))
			continue;
		finding = add_missing(port->device, port->num, VANISHED);
		finding->advice = "if it was taken out on purpose, run 'ibsteward port clear'";
		if (finding->health && port->absence != IB_STEWARD_HEALTH_CRITICAL) {
			verdicts[verdict_count - 1].health = port->absence;
			finding->health = port->absence;
			finding->advice = "its driver may be yet to load";
		}
	}
}

static void add_forgotten(void)
{
	size_t count;
	const struct owed_port *owed, *list = drain_owed_ports(&count);

	array_for_each(owed, list, count) {
		const struct port port = { .device = owed->device, .num = owed->num };

		if (!owed->present && !is_reported_missing(&port))
			add_missing(owed->device, owed->num, VANISHED);
	}
}

/* The line may have been meant to keep the node quiet, so it must not keep it drained. */
static void add_config_failure(const char *message)
{
	struct steward_finding *finding = add_missing(NULL, -1, "a line that is not in force");

	finding->kind = STEWARD_FINDING_CONFIG;
	finding->health = findings_are_ignored(finding->kind) || expected.resume ?
			  IB_STEWARD_HEALTH_OK : IB_STEWARD_HEALTH_WARNING;
	steward_say(finding->wanted, "none");
	finding->advice = format("%s", message);
	verdicts[verdict_count - 1].health = finding->health;
}

/* @missing ports have been complained of by name. */
static void check_port_count(const struct minimum *minimum, size_t missing)
{
	size_t count = count_in_use(&minimum->ports);
	struct steward_finding *finding;

	if (count + (minimum->ports.count ? 0 : missing) >= minimum->value)
		return;
	finding = add_missing(minimum->name, -1, "");
	steward_say(finding->found, "%zu port%s in use", count, count == 1 ? "" : "s");
	steward_say(finding->wanted, "at least %u", minimum->value);
	steward_finding_set_values(finding, count, minimum->value);
}

static const char *kind_name(const struct steward_finding *finding)
{
	return steward_name_of(steward_finding_kind_names, finding->kind) ?: "other";
}

static void print_finding(const struct steward_finding *finding)
{
	const char *counter = steward_name_of(steward_counter_names, finding->counter);

	print_open_object(NULL);
	print_string("kind", kind_name(finding));
	print_string("health", steward_name_of(steward_health_names, finding->health));
	if (counter)
		print_string("counter", counter);
	if (finding->far_end)
		print_bool("far_end", true);
	print_string("found", finding->found);
	print_string("wanted", finding->wanted);
	if (finding->has_value)
		print_uint("found_value", finding->found_value);
	if (finding->wanted_value)
		print_uint("wanted_value", finding->wanted_value);
	if (finding->window_s)
		print_uint("window_s", finding->window_s);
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
	if (verdict->port && verdict->port->watch->parts[PART_PEER].present) {
		print_open_object("peer");
		if (verdict->peer)
			print_string("name", verdict->peer);
		print_record(&verdict->port->watch->parts[PART_PEER]);
		print_close();
	}
	print_open_list("findings");
	for (; count--; findings++) {
		if (!options.brief || findings->health != IB_STEWARD_HEALTH_OK)
			print_finding(findings);
	}
	print_close();
	print_close();
}

static void put_name(const struct verdict *verdict)
{
	print_plug_in_text(verdict->device ?: "node");
	if (verdict->num >= 0)
		printf("/%ld", verdict->num);
}

static void put_cable(const struct verdict *verdict)
{
	put_name(verdict);
	if (verdict->peer) {
		fputs(" <-> ", stdout);
		print_plug_in_text(verdict->peer);
	}
}

static void print_cause(const struct verdict *verdict, const struct steward_finding *findings,
			size_t count)
{
	const struct steward_finding *cause = steward_finding_cause(findings, count,
								    verdict->health);
	size_t others = 0;
	char *text;

	if (!cause)
		return;
	text = finding_format_briefly(cause, verdict->peer);
	print_plug_in_text(text);
	fputs(" on ", stdout);
	free(text);
	if (cause->far_end)
		put_name(verdict);
	else
		put_cable(verdict);
	for (size_t i = 0; i < count; i++)
		others += &findings[i] != cause && findings[i].health != IB_STEWARD_HEALTH_OK;
	if (others)
		printf(" (and %zu more)", others);
	putchar('\n');
}

/* What is wrong comes first, as a drain reason may be cut short. */
static void print_line(const struct verdict *verdict, const struct steward_finding *findings,
		       size_t count)
{
	char clause[STEWARD_FINDING_TEXT];
	const char *separator = "";
	size_t pass, i;

	printf("%s ", health_word(verdict->health));
	put_name(verdict);
	printf("%s ", verdict->port && !verdict->judged ? " (not in use)" : "");
	for (pass = 0; pass < 2; pass++) {
		for (i = 0; i < count; i++) {
			bool fine = findings[i].health == IB_STEWARD_HEALTH_OK;

			if (fine != pass)
				continue;
			steward_finding_describe(&findings[i], verdict->peer, clause,
						 sizeof(clause));
			fputs(separator, stdout);
			print_plug_in_text(clause);
			separator = "; ";
		}
	}
	if (verdict->peer) {
		fputs("; cable: ", stdout);
		put_cable(verdict);
	}
	putchar('\n');
}

static const struct steward_finding *findings_of(const struct verdict *verdict, size_t *count)
{
	*count = verdict->port ? verdict->port->watch->finding_count : 1;
	return verdict->port ? verdict->port->watch->findings : &verdict->missing;
}

static void print_those(enum ib_steward_health health)
{
	for (size_t i = 0; i < verdict_count; i++) {
		const struct verdict *verdict = &verdicts[i];
		size_t count;
		const struct steward_finding *findings = findings_of(verdict, &count);

		if (verdict->health != health)
			continue;
		if (options.json)
			print_json(verdict, findings, count);
		else if (options.brief)
			print_cause(verdict, findings, count);
		else
			print_line(verdict, findings, count);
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
	if (!options.brief)
		print_those(IB_STEWARD_HEALTH_OK);
	if (options.json) {
		print_close();
		print_close();
	}
}

/* Each change of a drain's reason costs the scheduler a write, and resets the drain's time. */
static bool keeps_counting(const struct steward_finding *finding)
{
	switch (finding->kind) {
	case IB_STEWARD_FINDING_KIND_STATE:
	case IB_STEWARD_FINDING_KIND_UNCABLED:
	case IB_STEWARD_FINDING_KIND_RATE:
	case IB_STEWARD_FINDING_KIND_DOWNGRADED:
	case STEWARD_FINDING_MISSING:
		return false;
	default:
		return finding->has_value;
	}
}

static const struct steward_finding *cause_of(const struct verdict *verdict)
{
	size_t count;
	const struct steward_finding *findings = findings_of(verdict, &count);

	return steward_finding_cause(findings, count, verdict->health);
}

static void put_lasting_cause(const struct verdict *verdict)
{
	const struct steward_finding *cause = cause_of(verdict);

	fputs(steward_finding_subject(cause), stdout);
	if (!keeps_counting(cause)) {
		fputs(": ", stdout);
		print_plug_in_text(cause->found);
	} else if (cause->counter != STEWARD_NO_COUNTER &&
		   cause->kind != IB_STEWARD_FINDING_KIND_THRESHOLD) {
		printf(": %s", kind_name(cause));
	}
	fputs(cause->far_end ? " at the far end of " : " on ", stdout);
	put_cable(verdict);
}

/* sinfo shows only the first 20 characters of a reason, so the cause leads. */
static void print_reason(enum ib_steward_health health)
{
	const struct verdict *verdict, *worst = NULL;

	/* That a port is unproven says the least. */
	array_for_each(verdict, verdicts, verdict_count) {
		if (verdict->health == health && cause_of(verdict) &&
		    (!worst || (cause_of(worst)->kind == STEWARD_FINDING_UNPROVEN &&
				cause_of(verdict)->kind != STEWARD_FINDING_UNPROVEN)))
			worst = verdict;
	}
	if (worst)
		put_lasting_cause(worst);
	else
		fputs("links ok", stdout);
	putchar(' ');
	drain_print_ports();
	putchar('\n');
}

static int run_health(int argc, char **argv)
{
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	const struct port *port;
	size_t i, present, missing;

	if (expected.reason && options.json)
		die_usage("--drain-reason prints a line of text, and takes no --json");
	ports_want(argc, argv);
	ports_fetch_watches(0);
	if (expected.reason)
		drain_update();
	for_each_watched_port(port)
		add_port(port);
	present = verdict_count;
	require_matches(ports_wanted());
	add_vanished();
	add_forgotten();
	missing = verdict_count - present;
	for (i = 0; i < expected.count_count; i++)
		check_port_count(&expected.counts[i], missing);
	if (!expected.counted_all)
		check_port_count(&(struct minimum){ .value = 1 }, missing);
	for (i = 0; i < expected.rate_count; i++)
		require_matches(&expected.rates[i].ports);
	config_failures_report(add_config_failure);

	for (i = 0; i < verdict_count; i++)
		health = steward_health_worse(health, verdicts[i].health);
	if (expected.reason)
		print_reason(health);
	else
		print_verdicts(health);
	return health;
}

/* Monitoring systems read standard output alone. */
static void end_unknown(enum exit_status status, const char *message)
{
	if (status == STATUS_USAGE || options.json) {
		complain("%s", message);
	} else {
		printf("%s ", health_word(IB_STEWARD_HEALTH_UNKNOWN));
		print_plug_in_text(message);
		putchar('\n');
	}
	verdict_count = 0;
	if (status != STATUS_USAGE && options.json)
		print_verdicts(IB_STEWARD_HEALTH_UNKNOWN);
	exit(IB_STEWARD_HEALTH_UNKNOWN);
}

const struct command health_command = {
	.name = "health",
	.arguments = "[PORTS...]",
	.summary = "judge the links, as a monitoring plug-in",
	.help =
"Prints a line for each port, worst first, with what was found and what was\n"
"wanted. Judges the ports that are named, which must exist, or else every port\n"
"that is in use. PORTS is DEV, a pattern such as 'mlx5_*', or one of infiniband,\n"
"omni_path and ethernet, perhaps followed by /PORT. With --brief, prints only\n"
"what is wrong, cause first. Needs no privilege.\n",
	.tables = { &own_options },
	.epilog = "Exit status: 0 ok, 1 warning, 2 critical, 3 unknown or bad usage.\n",
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_BRIEF,
	.run = run_health,
	.on_error = end_unknown,
};
