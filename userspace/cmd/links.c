// SPDX-License-Identifier: GPL-2.0-only
/* links: sweeps the subnet, and prints its bad cables as text, JSON or metrics. */
#include <unistd.h>

#include "userspace/cc/access.h"
#include "userspace/fabric/cables.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/prometheus.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "userspace/lib/times.h"
#include "userspace/nl/watch.h"
#include "commands.h"

#define ALL_COUNTERS	GENMASK(STEWARD_PERF_COUNTERS - 1, 0)

static struct {
	bool all;
	bool metrics;
	u64 for_ms;
	const char *save;
	const char *since;
} asked;

/* Static, so that the way out through die() can still print it. */
static struct survey survey;
static struct sweep before, now;

enum {
	OPTION_ALL = OPTION_FIRST,
	OPTION_FOR,
	OPTION_SAVE,
	OPTION_SINCE,
	OPTION_METRICS,
	OPTION_IGNORE,
};

static const struct argp_option option_rows[] = {
	{ "all", OPTION_ALL, NULL, 0, "list the sound cables too" },
	{ "for", OPTION_FOR, "TIME", 0, "read twice, this far apart, and judge the rises" },
	{ "since", OPTION_SINCE, "FILE", 0,
	  "judge the rises since this saved reading, and find cables that have gone or moved" },
	{ "save", OPTION_SAVE, "FILE", 0, "save the reading; it may replace that of --since" },
	{ "metrics", OPTION_METRICS, NULL, 0, "print Prometheus's text format" },
	{ "ignore", OPTION_IGNORE, "KIND,...", 0,
	  "do not count these findings: threshold, saturated, rate, configured, state, down, gone, moved, restarted, switch, unreadable, hidden, missing"
	},
	{}
};

static void ignore_kinds(char *list)
{
	const struct steward_name *kind;
	const char *word;

	while ((word = text_next_word(&list, ", "))) {
		kind = steward_name_find(fault_kind_names, word);
		if (!kind)
			die_usage("--ignore: '%s' is no kind of finding", word);
		survey.ignored |= BIT(kind->value);
	}
}

static void take_option(int key, char *value)
{
	switch (key) {
	case OPTION_ALL:
		asked.all = true;
		break;
	case OPTION_FOR:
		asked.for_ms = sweep_parse_interval(value);
		break;
	case OPTION_SAVE:
		asked.save = value;
		break;
	case OPTION_SINCE:
		asked.since = value;
		break;
	case OPTION_METRICS:
		asked.metrics = true;
		break;
	default:
		ignore_kinds(value);
	}
}

static const struct option_table own_options = { option_rows, take_option };

static bool is_shown(const struct verdict *verdict)
{
	return asked.all || (verdict->health != IB_STEWARD_HEALTH_OK && !verdict->folded);
}

/* The first verdict to show from @verdict on, or NULL. */
static const struct verdict *shown_from(const struct verdict *verdict)
{
	for (; verdict && verdict < survey.verdicts + survey.count; verdict++) {
		if (is_shown(verdict))
			return verdict;
	}
	return NULL;
}

#define for_each_shown(verdict) \
	for (verdict = shown_from(survey.verdicts); verdict; verdict = shown_from((verdict) + 1))

static size_t count_cables(void)
{
	size_t health, count = 0;

	for (health = 0; health < ARRAY_SIZE(survey.cables); health++)
		count += survey.cables[health];
	return count;
}

static const char *kind_of(const struct fault *fault)
{
	return steward_name_of(fault_kind_names, fault->kind);
}

/* The rate of a cable that is there, or NULL. */
static const char *rate_of(const struct verdict *verdict, char text[STEWARD_RATE_TEXT])
{
	const struct sweep_port *port = verdict->ends[0];

	if (!port || !port->peer || !port->info.state)
		return NULL;
	return steward_rate_text(steward_rate_of(port->info.active), text);
}

/* Text */

/* Frees @text. */
static void put_escaped(char *text)
{
	char *escaped = format_escaped(text);

	fputs(escaped, stdout);
	free(escaped);
	free(text);
}

static void print_line(const struct verdict *verdict)
{
	char rate[STEWARD_RATE_TEXT];
	const struct fault *fault;
	const char *separator = "";
	size_t i;

	printf("%s ", health_word(verdict->health));
	if (verdict->ends[0]) {
		sweep_port_put_name(verdict->ends[0]);
		fputs(" <-> ", stdout);
		sweep_port_put_name(verdict->ends[1]);
	} else {
		put_escaped(format("%s", verdict->node ? verdict->node->label : "subnet"));
	}
	putchar(' ');

	if (verdict->health == IB_STEWARD_HEALTH_OK && rate_of(verdict, rate)) {
		fputs(rate, stdout);
		separator = "; ";
	}
	for (i = 0; i < verdict->fault_count; i++, separator = "; ") {
		fault = &verdict->faults[i];
		put_escaped(format("%s%s: %s", separator, fault->counter ?: kind_of(fault),
				   fault->text));
	}
	if (verdict->advice)
		printf(" (%s)", verdict->advice);
	putchar('\n');
}

static void print_summary(void)
{
	const size_t *cables = survey.cables;
	char *interval = format_duration(survey.interval_ms);

	printf("%s summary: %zu cables, ", health_word(survey.health), count_cables());
	printf("%zu critical, %zu warning, %zu unknown; read %zu of %zu ports",
	       cables[IB_STEWARD_HEALTH_CRITICAL],
	       cables[IB_STEWARD_HEALTH_WARNING], cables[IB_STEWARD_HEALTH_UNKNOWN],
	       survey.ports_read, survey.ports);
	if (survey.ports_cleared)
		printf(", %zu of them cleared in between", survey.ports_cleared);
	if (survey.before)
		printf("; judged rises over %s\n", interval);
	else
		printf("; judged totals of unknown age (--for and --since judge rises)\n");
	free(interval);
}

static void print_as_text(void)
{
	const struct verdict *verdict;

	for_each_shown(verdict)
		print_line(verdict);
	print_summary();
}

/* JSON */

static void print_end(const struct sweep_port *port)
{
	const struct sweep_port *present = sweep_counterpart(&now, port);
	const struct sweep_port *earlier = sweep_counterpart(survey.before, port);
	const struct steward_name *counter;
	struct counter_rise rise;

	print_open_object(NULL);
	sweep_port_print_name(present ?: port);
	print_open_object("totals");
	for (counter = steward_perf_counter_names; present && counter->name; counter++) {
		if (present->counters.bits[counter->value])
			print_uint(counter->name, present->counters.values[counter->value]);
	}
	print_close();
	if (present && earlier) {
		print_open_object("rises");
		for (counter = steward_perf_counter_names; counter->name; counter++) {
			rise = counter_rise(earlier, present, counter->value);
			if (rise.has_baseline)
				print_uint(counter->name, rise.count);
		}
		print_close();
	}
	print_close();
}

static void print_fault(const struct verdict *verdict, const struct fault *fault)
{
	print_open_object(NULL);
	print_string("kind", kind_of(fault));
	print_string("health", steward_name_of(steward_health_names, fault->health));
	if (fault->at)
		print_uint("end", fault->end);
	if (fault->counter) {
		print_string("counter", fault->counter);
		print_uint("count", fault->count);
	}
	print_string("found", fault->text);
	print_close();
}

static void print_verdict(const struct verdict *verdict)
{
	char rate[STEWARD_RATE_TEXT];
	size_t i;

	print_open_object(NULL);
	print_string("health", steward_name_of(steward_health_names, verdict->health));
	if (verdict->node) {
		print_string("name", verdict->node->label);
		print_hex("guid", verdict->node->node.guid, 64);
	} else if (verdict->ends[0]) {
		print_open_list("ends");
		for (i = 0; i < ARRAY_SIZE(verdict->ends) && verdict->ends[i]; i++)
			print_end(verdict->ends[i]);
		print_close();
	}
	if (rate_of(verdict, rate))
		print_string("rate", rate);
	print_open_list("findings");
	for (i = 0; i < verdict->fault_count; i++)
		print_fault(verdict, &verdict->faults[i]);
	print_close();
	if (verdict->advice)
		print_string("advice", verdict->advice);
	print_close();
}

static void print_list(const char *name, bool cables, bool switches)
{
	const struct verdict *verdict;

	(cables ? print_open_stream : print_open_list)(name);
	for_each_shown(verdict) {
		if (!!verdict->ends[0] == cables && !!verdict->node == switches)
			print_verdict(verdict);
	}
	print_close();
}

static void print_as_json(void)
{
	const struct steward_name *health;

	print_open_object(NULL);
	print_list("cables", true, false);
	print_string("health", steward_name_of(steward_health_names, survey.health));
	print_string("judged", survey.before ? "rises" : "totals");
	if (survey.before)
		print_uint("interval_ms", survey.interval_ms);
	print_open_object("summary");
	print_uint("cables", count_cables());
	for (health = steward_health_names; health->name; health++)
		print_uint(health->name, survey.cables[health->value]);
	print_uint("ports", survey.ports);
	print_uint("ports_read", survey.ports_read);
	print_uint("ports_cleared", survey.ports_cleared);
	print_close();
	print_list("subnet", false, false);
	print_list("switches", false, true);
	print_close();
}

/* Metrics */

static const struct metric sweep_health = {
	"links_health", "The verdict on the whole sweep: 0 ok, 1 warning, 2 critical, 3 unknown."
}, cable_count = {
	"links_cables", "Cables with this verdict."
}, port_count = {
	"links_ports", "Ports whose counters were to be read."
}, ports_read = {
	"links_ports_read", "Ports whose counters were read."
}, interval_length = {
	"links_interval_seconds", "The time over which rises were judged.", true
}, switch_health = {
	"switch_health", "The verdict on a switch: 0 ok, 1 warning, 2 critical, 3 unknown."
}, cable_health = {
	"cable_health", "The verdict on a cable: 0 ok, 1 warning, 2 critical, 3 unknown."
}, cable_counter = {
	"cable_end_total", "A counter at one end of a cable; data is in units of 4 bytes."
};

/* Names need not be unique, so the GUID and number of @port are among the labels. */
static void put_cable_sample(const struct metric *metric, const struct sweep_port *port,
			     const struct sweep_port *peer, const char *name, const char *text,
			     u64 value)
{
	char guid[sizeof("0x0002c90300a1b2c0")], num[sizeof("254")], peer_num[sizeof("254")];
	const struct label labels[] = {
		{ "node", port->owner->label },
		{ "port", num },
		{ "guid", guid },
		{ "peer", peer ? peer->owner->label : NULL },
		{ "peer_port", peer ? peer_num : NULL },
		{ name, text },
		{}
	};

	snprintf(guid, sizeof(guid), "0x%016llx", port->owner->node.guid);
	snprintf(num, sizeof(num), "%u", port->num);
	snprintf(peer_num, sizeof(peer_num), "%u", peer ? peer->num : 0);
	prometheus_sample(metric, labels, value);
}

static void put_counters(const struct sweep_port *port, const struct sweep_port *peer)
{
	const struct steward_name *counter;

	/* An end of a cable that is gone may now be part of another. */
	port = sweep_counterpart(&now, port);
	if (!port || (port->peer && port->peer != peer))
		return;
	for (counter = steward_perf_counter_names; counter->name; counter++) {
		if (port->counters.bits[counter->value])
			put_cable_sample(&cable_counter, port, peer, "counter", counter->name,
					 port->counters.values[counter->value]);
	}
}

static const char *cause_of(const struct verdict *verdict)
{
	if (verdict->health == IB_STEWARD_HEALTH_OK)
		return NULL;
	return verdict->faults[0].counter ?: kind_of(&verdict->faults[0]);
}

static void put_switch(const struct verdict *verdict)
{
	char *guid = format_hex(verdict->node->node.guid, 64);

	prometheus_sample(&switch_health,
			  (const struct label[]){ { "node", verdict->node->label },
						  { "guid", guid },
						  { "cause", cause_of(verdict) },
						  {} },
			  verdict->health);
	free(guid);
}

static void print_as_metrics(void)
{
	const struct steward_name *health;
	const struct verdict *verdict;
	const struct label none[1] = {};

	prometheus_begin();
	prometheus_sample(&sweep_health, none, survey.health);
	for (health = steward_health_names; health->name; health++)
		prometheus_sample(&cable_count,
				  (const struct label[]){ { "health", health->name }, {} },
				  survey.cables[health->value]);
	prometheus_sample(&port_count, none, survey.ports);
	prometheus_sample(&ports_read, none, survey.ports_read);
	if (survey.before)
		prometheus_sample(&interval_length, none, survey.interval_ms);

	for_each_shown(verdict) {
		if (verdict->node)
			put_switch(verdict);
	}
	for_each_shown(verdict) {
		if (verdict->ends[0])
			put_cable_sample(&cable_health, verdict->ends[0], verdict->ends[1], "cause",
					 cause_of(verdict), verdict->health);
	}
	for_each_shown(verdict) {
		put_counters(verdict->ends[0], verdict->ends[1]);
		put_counters(verdict->ends[1], verdict->ends[0]);
	}
	prometheus_end();
}

/* The command */

static void print_survey(void)
{
	cables_sort(&survey);
	if (asked.metrics)
		print_as_metrics();
	else if (options.json)
		print_as_json();
	else
		print_as_text();
}

/* Monitoring systems read standard output alone. */
static void end_unknown(enum exit_status status, const char *message)
{
	static bool ending;

	if (status == STATUS_USAGE || ending || options.json || asked.metrics)
		complain("%s", message);
	else
		printf("UNKNOWN %s\n", message);
	if (status != STATUS_USAGE && !ending && (options.json || asked.metrics)) {
		ending = true;
		cables_free(&survey);
		survey = (struct survey){};
		cables_add_doubt(&survey, FAULT_UNREADABLE, "%s", message);
		print_survey();
	}
	exit(IB_STEWARD_HEALTH_UNKNOWN);
}

/* A timer's first run has nothing to compare with. */
static bool load_saved(void)
{
	struct steward_error error;
	char *text;

	if (asked.save && !strcmp(asked.save, asked.since) && access(asked.since, F_OK) &&
	    errno == ENOENT)
		return false;
	if (textfile_read(asked.since, SWEEP_MAX_FILE_SIZE, &text, &error) ||
	    sweep_parse(&before, asked.since, text, &error))
		die(STATUS_FAILED, "%s", error.text);
	free(text);
	return true;
}

static void check_saved(void)
{
	const struct sweep_node *node;

	if (before.time_ms > now.time_ms)
		complain("warning: %s was saved in the future, so its age counts as 0",
			 asked.since);
	sweep_for_each_node(&before, node) {
		if (sweep_find_node(&now, node->node.guid))
			return;
	}
	die(STATUS_FAILED, "%s is of another subnet: it has none of this one's nodes", asked.since);
}

static void save(void)
{
	struct steward_error error;
	char *text;

	if (!survey.ports_read)
		return;
	text = sweep_format(&now);
	if (store_replace(asked.save, text, &error))
		cables_add_doubt(&survey, FAULT_UNSAVED, "%s", error.text);
	free(text);
}

static void add_doubts(const struct port *port, const struct dest_set *set)
{
	char *name;
	size_t i;

	if (port_is_limited_member(port))
		cables_add_doubt(&survey, FAULT_HIDDEN, PORT_SEES_PART, port->device, port->num);
	for (i = 0; i < set->missing_count; i++) {
		name = dest_format_name(&set->missing[i]);
		cables_add_doubt(&survey, FAULT_MISSING, "%s is not on the subnet", name);
		free(name);
	}
}

static void read_thresholds(const struct port *port)
{
	const struct port_watch *watched = port_watch(port);
	unsigned int id;

	for (id = 1; id < STEWARD_SETTING_IDS; id++) {
		*steward_setting(&survey.settings, id) =
			watched && steward_record_has(&watched->parts[PART_SETTINGS], id) ?
			steward_record_get(&watched->parts[PART_SETTINGS], id) :
			steward_settings[id].initial;
	}
}

static struct sweep_query choose_counters(void)
{
	if (asked.for_ms || asked.since || asked.save || asked.metrics)
		return (struct sweep_query){ .counters = ALL_COUNTERS };
	return (struct sweep_query){ options.json ? STEWARD_PERF_ERRORS : cables_counters(false) };
}

static void take_sweep(struct sweep *sweep, const struct port *port, const struct dest_set *set)
{
	const struct sweep_query query = choose_counters();
	unsigned int tries;

	for (tries = 0; tries < SWEEP_TRIES; tries++) {
		sweep_discover(sweep, port, set);
		if (sweep_read(sweep, port, &query))
			return;
		sweep_free(sweep);
	}
	die(STATUS_FAILED, "the subnet manager keeps moving LIDs");
}

static int run_links(int argc, char **argv)
{
	struct dest_names names = {};
	struct dest_set set = {};
	const struct port *port;

	if (asked.for_ms && asked.since)
		die_usage("--for and --since each give the first reading, so take one of them");
	if (!argc && dest_excludes_any()) {
		argc = 1;
		argv[0] = "all";
	}
	dest_parse_arguments(&names, argc, argv);
	if (asked.since && load_saved()) {
		survey.before = &before;
		survey.accepts_down = true;
	}

	port = sweep_choose_port();
	read_thresholds(port);
	if (argc)
		dest_resolve(port, &names, &set);
	if (asked.for_ms) {
		take_sweep(&before, port, argc ? &set : NULL);
		sweep_wait(asked.for_ms);
		survey.before = &before;
	}
	take_sweep(&now, port, argc ? &set : NULL);

	survey.now = &now;
	survey.interval_ms = asked.for_ms;
	if (survey.before && asked.since) {
		check_saved();
		survey.interval_ms = now.time_ms - min(before.time_ms, now.time_ms);
	}
	cables_judge(&survey);
	add_doubts(port, &set);
	if (asked.save)
		save();
	print_survey();

	dest_set_free(&set);
	dest_names_free(&names);
	return survey.health;
}

const struct command links_command = {
	.name = "links",
	.arguments = "[DEST...]",
	.summary = "find the bad cables of the whole subnet",
	.help =
"Prints a line for each bad cable, worst first, with both ends and what is wrong\n"
"at which, and then a summary. It judges by the thresholds of 'health': rises\n"
"with --for or --since, else totals. With DEST, it looks only at the cables of\n"
"those nodes. It clears no counter and sends no SMP. TIME is 30s, 5m or 2h.\n"
"\n" DEST_HELP,
	.tables = { &own_options, &dest_options, &cc_path_options },
	.epilog = "Exit status: 0 ok, 1 warning, 2 critical, 3 unknown or bad usage.\n",
	.run = run_links,
	.complete = dest_complete,
	.on_error = end_unknown,
};
