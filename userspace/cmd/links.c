// SPDX-License-Identifier: GPL-2.0-only
/* links: sweeps each subnet, judges it against its record, reports, and only then saves. */
#include <unistd.h>

#include "userspace/cc/access.h"
#include "userspace/fabric/cables.h"
#include "userspace/fabric/phy.h"
#include "userspace/fabric/plan.h"
#include "userspace/fabric/record.h"
#include "userspace/fabric/unseen.h"
#include "userspace/lib/print.h"
#include "userspace/lib/textfile.h"
#include "userspace/nl/watch.h"
#include "commands.h"
#include "links.h"

#define ALL_COUNTERS	GENMASK(STEWARD_PERF_COUNTERS - 1, 0)
/* Between the readings of --for, and once someone has been seen to clear counters. */
#define STEP_MS		20000
#define SHORT_STEP_MS	5000
/* But sweeping takes no more than this share of the time. */
#define DUTY_SHARE	4

static struct {
	bool all;
	bool metrics;
	bool clear;
	bool print_plan;
	bool phy;
	u64 for_ms;
	const char *save;
	const char *since;
	const char *note;
	const char *plan;
	const char *vs_key_file;
} asked;

struct subnet {
	const struct port *local;
	struct sweep_view view;
	struct record record;
	struct sweep sweep;
	/* Why it is not swept, or no longer. */
	int err;
	struct steward_error error;
	size_t ports_cleared;
};

struct run {
	struct selection selection;
	struct plan plan;
	/* Why the standing plan is not used, or empty. */
	struct steward_error plan_error;
	struct cable_rules rules;
	struct phy_query phy;
	/* This is not the first sweep of --for, nor the last. */
	bool midway;
	struct subnet *subnets;
	size_t count;
	struct unseen unseen;
	struct survey survey;
};

/* For end_unknown(), while it sweeps. */
static struct run *unfinished;

#define for_each_subnet(run, subnet) array_for_each(subnet, (run)->subnets, (run)->count)

enum {
	OPTION_ALL = OPTION_FIRST,
	OPTION_FOR,
	OPTION_SAVE,
	OPTION_SINCE,
	OPTION_METRICS,
	OPTION_IGNORE,
	OPTION_CLEAR,
	OPTION_NOTE,
	OPTION_PLAN,
	OPTION_PRINT_PLAN,
	OPTION_PHY,
	OPTION_VS_KEY_FILE,
};

static const struct argp_option option_rows[] = {
	{ "all", OPTION_ALL, NULL, 0, "list the sound cables too" },
	{ "for", OPTION_FOR, "TIME", 0, "watch for this long, and judge what rises meanwhile" },
	{ "since", OPTION_SINCE, "FILE", 0, "judge against this file, not against the record" },
	{ "save", OPTION_SAVE, "FILE", 0, "save to this file, which may be that of --since" },
	{ "metrics", OPTION_METRICS, NULL, 0, "print Prometheus's text format" },
	{ "ignore", OPTION_IGNORE, "KIND,...", 0,
	  "do not count these kinds of finding, such as threshold, rate, gone or reset" },
	{ "clear", OPTION_CLEAR, NULL, 0,
	  "end the findings of each DEST or NAME/PORT, after a repair or a removal" },
	{ "note", OPTION_NOTE, "TEXT", 0, "with --clear: what was done" },
	{ "plan", OPTION_PLAN, "FILE", 0, "check the cabling against this plan, not " PLAN_PATH },
	{ "print-plan", OPTION_PRINT_PLAN, NULL, 0, "print today's cables as a plan" },
	{ "phy", OPTION_PHY, NULL, 0, "add BER, light, serial numbers and why links went down" },
	{ "vs-key-file", OPTION_VS_KEY_FILE, "FILE", 0,
	  "with --phy: the VS_Key, or OpenSM's guid2vskey; or set IBSTEWARD_VS_KEY" },
	{}
};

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
	case OPTION_IGNORE:
		faults_ignore(value);
		break;
	case OPTION_CLEAR:
		asked.clear = true;
		break;
	case OPTION_NOTE:
		if (strlen(value) > STEWARD_NOTE_LEN)
			die(STATUS_USAGE, "--note takes at most %u bytes", STEWARD_NOTE_LEN);
		asked.note = value;
		break;
	case OPTION_PLAN:
		asked.plan = value;
		break;
	case OPTION_PRINT_PLAN:
		asked.print_plan = true;
		break;
	case OPTION_PHY:
		asked.phy = true;
		break;
	case OPTION_VS_KEY_FILE:
		asked.vs_key_file = value;
		break;
	}
}

static const struct option_table own_options = { option_rows, take_option };

static bool names_files(void)
{
	return asked.since || asked.save;
}

/* The traffic counters cost a Get for every port, which the run that monitors is spared. */
static bool wants_traffic(void)
{
	return (asked.metrics || options.json) && (asked.all || asked.for_ms || names_files());
}

static void print_survey(struct survey *survey, const char *no_trunk)
{
	u32 counters = wants_traffic() ? ALL_COUNTERS : STEWARD_PERF_ERRORS | cables_counters();

	phy_name_parts(survey);
	survey_finish(survey, asked.all);
	if (asked.metrics)
		links_print_metrics(survey, counters);
	else if (options.json)
		links_print_json(survey, counters);
	else
		links_print_text(survey, no_trunk);
}

/* The cables of a subnet are judged by the settings of the port that sweeps it. */
static void read_settings(const struct port *port, struct steward_watch_settings *settings)
{
	const struct port_watch *watch = port_watch(port);
	const struct steward_record *given = watch ? &watch->parts[PART_SETTINGS] : NULL;

	steward_watch_default_settings(settings, IB_STEWARD_PORT_KIND_INFINIBAND);
	for (unsigned int id = 1; given && id < STEWARD_SETTING_IDS; id++) {
		if (steward_record_has(given, id))
			*steward_setting(settings, id) = steward_record_get(given, id);
	}
	/* How often the port reads its own cable, if at all, has no bearing on a sweep. */
	settings->poll_ms = STEWARD_DEFAULT_POLL_MS;
	settings->peer_poll_ms = STEWARD_DEFAULT_PEER_POLL_MS;
}

static void find_subnets(struct run *run)
{
	size_t count;
	const struct port **ports = sweep_choose_ports(&count);

	run->subnets = allocated(calloc(count, sizeof(*run->subnets)));
	run->count = count;
	for (size_t i = 0; i < run->count; i++) {
		struct subnet *subnet = &run->subnets[i];

		*subnet = (struct subnet){
			.local = ports[i],
			.record = { asked.since, asked.save, names_files() || asked.for_ms },
		};
		if (ports[i]->abilities[IB_STEWARD_ABILITY_SA].error) {
			subnet->err = -ENETDOWN;
			steward_error_set(&subnet->error, "%s",
					  ports[i]->abilities[IB_STEWARD_ABILITY_SA].reason);
			continue;
		}
		subnet->view.guid = node_of_port(ports[i]).guid;
		subnet->view.partial = port_is_limited_member(ports[i]);
		read_settings(ports[i], &subnet->view.settings);
	}
	free(ports);
}

static void judge_sweep(struct run *run, struct sweep *sweep)
{
	u64 from_ms = asked.for_ms ? sweep->begun_ms : sweep->judged_ms;
	struct survey *survey = &run->survey;

	if (from_ms && (asked.for_ms || !sweep->rewound)) {
		survey->has_rises = true;
		survey->interval_ms = max(survey->interval_ms, sweep->clock_ms - from_ms);
	}
	plan_mark(&run->plan, sweep);
	cables_judge(sweep, &run->rules, survey);
}

static void sweep_subnet(struct run *run, struct subnet *subnet)
{
	struct sweep *sweep = &subnet->sweep;
	const struct sweep_request request = {
		.local = subnet->local,
		.selection = &run->selection,
		.query.counters = wants_traffic() ? ALL_COUNTERS : cables_counters(),
		.recall = sweep->local ? NULL : record_recall,
		.context = &subnet->record,
	};
	struct survey *survey = &run->survey;
	size_t cleared = survey->ports_cleared, first = survey->count;

	run->rules.totals = !asked.for_ms || sweep->local;
	subnet->err = sweep_take(sweep, &request, &subnet->error);
	if (subnet->err)
		return;

	sweep->view = subnet->view;
	judge_sweep(run, sweep);
	if (asked.phy && !run->midway)
		phy_judge(sweep, &run->phy, run->rules.totals, survey, first);
	subnet->ports_cleared = max(subnet->ports_cleared, survey->ports_cleared - cleared);
}

/* A file holds one subnet: that of --since, or else the first. */
static bool sweep_subnets(struct run *run)
{
	struct subnet *subnet;
	bool swept = false;

	for_each_subnet(run, subnet) {
		/* One that has been swept before gets another try. */
		if (subnet->err && !subnet->sweep.local)
			continue;
		if (swept && names_files())
			subnet->err = steward_fail(&subnet->error, -EXDEV,
						   "it is left out, as a file holds one subnet; -C chooses it");
		else
			sweep_subnet(run, subnet);
		swept |= !subnet->err;
	}
	return swept;
}

static void sweep_or_die(struct run *run)
{
	if (!sweep_subnets(run))
		die(STATUS_FAILED, "%s", run->subnets->error.text);
}

static void watch_subnets(struct run *run)
{
	u64 began_ms = sweep_clock_ms(CLOCK_BOOTTIME), end_ms = began_ms + asked.for_ms;
	u64 step_ms = STEP_MS, now_ms, next_ms;

	sweep_or_die(run);
	do {
		now_ms = sweep_clock_ms(CLOCK_BOOTTIME);
		if (run->survey.ports_cleared)
			step_ms = SHORT_STEP_MS;
		next_ms = min(end_ms, began_ms + max(step_ms, DUTY_SHARE * (now_ms - began_ms)));
		sweep_wait(next_ms - min(now_ms, next_ms));

		survey_free(&run->survey);
		run->midway = next_ms < end_ms;
		began_ms = sweep_clock_ms(CLOCK_BOOTTIME);
		/* The next reading makes up for one that fails. */
		if (run->midway)
			sweep_subnets(run);
		else
			sweep_or_die(run);
	} while (run->midway);
}

static void load_unseen(struct run *run, const char *path)
{
	struct subnet *subnet;

	for_each_subnet(run, subnet) {
		if (subnet->record.loaded && !strcmp(subnet->record.loaded, path))
			return;
	}
	unseen_load(&run->unseen, path);
}

static void judge_unseen(struct run *run, bool failed)
{
	struct subnet *subnet;
	struct sweep *sweep;

	for_each_subnet(run, subnet) {
		failed |= subnet->err && subnet->err != -EXDEV;
		if (subnet->err && subnet->sweep.judged_ms)
			unseen_add(&run->unseen, &subnet->sweep);
	}
	if (failed && asked.since)
		load_unseen(run, asked.since);
	if (failed && !names_files() && !asked.for_ms) {
		for (char *const *path = records_list(); *path; path++)
			load_unseen(run, *path);
	}
	array_for_each(sweep, run->unseen.sweeps, run->unseen.count) {
		sweep_select(sweep, &run->selection);
		judge_sweep(run, sweep);
	}
}

static void say_missing(const char *text, void *survey)
{
	survey_say(survey, STEWARD_FINDING_MISSING, IB_STEWARD_HEALTH_UNKNOWN, "%s", text);
}

static void add_doubts(struct survey *survey, const struct subnet *subnet)
{
	const struct port *port = subnet->local;

	if (subnet->err)
		return survey_say(survey, subnet->err == -EXDEV ? STEWARD_FINDING_MISSING :
					  IB_STEWARD_FINDING_KIND_UNREADABLE,
				  IB_STEWARD_HEALTH_UNKNOWN, "the subnet of %s/%u: %s",
				  port->device, port->num, subnet->error.text);
	if (subnet->view.partial)
		survey_say(survey, FAULT_HIDDEN, IB_STEWARD_HEALTH_UNKNOWN, PORT_SEES_PART,
			   port->device, port->num);
	if (subnet->sweep.twin_guid)
		survey_say(survey, FAULT_HIDDEN, IB_STEWARD_HEALTH_UNKNOWN,
			   "two ports have the GUID 0x%016llx, and only one is looked at",
			   subnet->sweep.twin_guid);
	survey->ports_cleared += subnet->ports_cleared;
}

/* A slip in the standing plan is for monitoring to see, and must not stop the sweeps. */
static void read_plan(struct run *run)
{
	const char *path = asked.plan ?: PLAN_PATH;
	struct steward_error error;
	char *text;

	if (!asked.plan && path_is_absent(path))
		return;
	if (!textfile_read(path, PLAN_MAX_SIZE, &text, &error) &&
	    !plan_parse(&run->plan, path, text, &error))
		return;
	if (asked.plan)
		die(STATUS_USAGE, "%s", error.text);
	if (asked.metrics)
		complain("%s", error.text);
	plan_free(&run->plan);
	run->plan_error = error;
}

static void judge_plan(struct run *run)
{
	struct sweep **sweeps = allocated(calloc(run->count + run->unseen.count + 1,
						 sizeof(*sweeps)));
	enum plan_sight sight = PLAN_SEES_ALL;
	struct subnet *subnet;
	size_t count = 0;

	for_each_subnet(run, subnet) {
		if (!subnet->err)
			sweeps[count++] = &subnet->sweep;
	}
	for (size_t i = 0; i < run->unseen.count; i++)
		sweeps[count++] = &run->unseen.sweeps[i];
	if (ports_narrowed() || count < run->count)
		sight = PLAN_SEES_SOME_SUBNETS;
	for (size_t i = 0; i < count; i++) {
		if (sweeps[i]->view.partial)
			sight = PLAN_SEES_PART;
	}
	if (count &&
	    !plan_judge(&run->plan, sweeps, count, sight, &run->selection, &run->survey) &&
	    asked.plan)
		survey_say(&run->survey, STEWARD_FINDING_MISSING, IB_STEWARD_HEALTH_UNKNOWN,
			   "no node of the plan was seen");
	free(sweeps);
}

/* What a run has to say even if it has @failed to sweep any subnet. */
static void judge_the_rest(struct run *run, bool failed)
{
	struct subnet *subnet;

	judge_unseen(run, failed);
	judge_plan(run);
	/* What --for has seen earlier is this run's own finding. */
	unseen_mark(&run->unseen, &run->survey, failed, !asked.for_ms);
	if (*run->plan_error.text)
		survey_say(&run->survey, IB_STEWARD_FINDING_KIND_UNREADABLE,
			   IB_STEWARD_HEALTH_UNKNOWN, "%s", run->plan_error.text);
	for_each_subnet(run, subnet) {
		if (subnet->record.damage)
			survey_say(&run->survey, FAULT_RECORD, IB_STEWARD_HEALTH_UNKNOWN, "%s",
				   subnet->record.damage);
	}
}

/* Monitoring systems read standard output alone. */
static void end_unknown(enum exit_status status, const char *message)
{
	bool structured = options.json || asked.metrics;
	struct run *run = unfinished ?: &(struct run){};
	struct subnet *subnet;
	static bool ending;

	if (status == STATUS_USAGE || ending || asked.clear || ferror(stdout) || asked.print_plan) {
		complain("%s", message);
		exit(IB_STEWARD_HEALTH_UNKNOWN);
	}
	ending = true;
	survey_free(&run->survey);
	for_each_subnet(run, subnet)
		subnet->err = -ECANCELED;
	if (unfinished)
		judge_the_rest(run, true);
	if (structured) {
		complain("%s", message);
	} else if (!run->survey.count) {
		fputs("UNKNOWN ", stdout);
		print_plug_in_text(message);
		putchar('\n');
		exit(IB_STEWARD_HEALTH_UNKNOWN);
	}
	survey_say(&run->survey, IB_STEWARD_FINDING_KIND_UNREADABLE, IB_STEWARD_HEALTH_UNKNOWN,
		   "%s", message);
	print_survey(&run->survey, NULL);
	exit(run->survey.health);
}

static void conclude(struct run *run)
{
	struct survey *survey = &run->survey;
	struct subnet *subnet;

	judge_the_rest(run, false);
	if (!survey->count)
		survey_say(survey, FAULT_HIDDEN, IB_STEWARD_HEALTH_UNKNOWN, "no cable was seen");
	survey->ports_cleared = 0;
	for_each_subnet(run, subnet)
		add_doubts(survey, subnet);
	if (survey->ports_cleared)
		survey_say(survey, IB_STEWARD_FINDING_KIND_RESET, IB_STEWARD_HEALTH_WARNING,
			   "someone has cleared the counters of %zu port%s, and errors from just before that went unseen",
			   survey->ports_cleared, survey->ports_cleared == 1 ? "" : "s");
	selection_report(&run->selection, say_missing, survey);
}

static void say_unsaved(struct survey *survey, const struct steward_error *error)
{
	survey_say(survey, IB_STEWARD_FINDING_KIND_UNSAVED, IB_STEWARD_HEALTH_UNKNOWN, "%s",
		   error->text);
}

static void draft_records(struct run *run)
{
	struct steward_error error;
	struct subnet *subnet;

	for_each_subnet(run, subnet) {
		if (!subnet->err && subnet->record.save &&
		    record_draft(&subnet->record, &subnet->sweep, &error))
			say_unsaved(&run->survey, &error);
	}
}

static int sweep_and_report(int argc, char **argv)
{
	struct steward_error error, lock_error;
	struct subnet *subnet;
	struct run run = { .rules = { .keep_worst = asked.for_ms, .rises = options.json } };
	int err = 0, status;

	selection_parse(&run.selection, argc, argv);
	read_plan(&run);
	asked.all |= asked.phy && argc;
	unfinished = &run;
	if (asked.phy)
		keys_read(KEY_VS, asked.vs_key_file, &run.phy.key, &run.phy.keys);
	run.phy.named = argc;
	find_subnets(&run);
	if (asked.for_ms)
		watch_subnets(&run);
	if (asked.save || (!asked.since && !asked.for_ms))
		err = records_lock(asked.save, &lock_error);
	if (!asked.for_ms)
		sweep_or_die(&run);
	unfinished = NULL;
	conclude(&run);
	if (err)
		say_unsaved(&run.survey, &lock_error);
	else
		draft_records(&run);

	print_survey(&run.survey, selection_no_trunk(&run.selection));
	flush_output();
	status = run.survey.health;
	survey_free(&run.survey);
	for_each_subnet(&run, subnet) {
		if (record_commit(&subnet->record, &error)) {
			complain("%s", error.text);
			status = steward_health_worse(status, IB_STEWARD_HEALTH_UNKNOWN);
		}
		record_free(&subnet->record);
		sweep_free(&subnet->sweep);
	}
	unseen_free(&run.unseen);
	free(run.subnets);
	key_table_wipe(&run.phy.keys);
	memzero_explicit(&run.phy.key, sizeof(run.phy.key));
	plan_free(&run.plan);
	selection_free(&run.selection);
	return status;
}

/* It neither reads nor changes a record, and prints no plan that lacks part of a subnet. */
static void print_plan(int argc, char **argv)
{
	struct sweep_request request = { .query.counters = cables_counters() };
	struct sweep **sweeps;
	struct run run = {};

	selection_parse(&run.selection, argc, argv);
	request.selection = &run.selection;
	find_subnets(&run);
	sweeps = allocated(calloc(run.count, sizeof(*sweeps)));
	for (size_t i = 0; i < run.count; i++) {
		struct subnet *subnet = &run.subnets[i];

		request.local = subnet->local;
		sweeps[i] = &subnet->sweep;
		if (subnet->view.partial)
			die(STATUS_FAILED, PORT_SEES_PART, subnet->local->device,
			    subnet->local->num);
		if (subnet->err || sweep_take(sweeps[i], &request, &subnet->error))
			die(STATUS_FAILED, "the subnet of %s/%u: %s", subnet->local->device,
			    subnet->local->num, subnet->error.text);
	}
	selection_require(&run.selection);
	plan_print(sweeps, run.count);

	while (run.count)
		sweep_free(sweeps[--run.count]);
	free(sweeps);
	free(run.subnets);
	selection_free(&run.selection);
}

static int run_links(int argc, char **argv)
{
	if (asked.for_ms && asked.since)
		die_usage("--for and --since each give the first reading, so take one of them");
	if (asked.note && !asked.clear)
		die_usage("--note goes with --clear");
	if (asked.vs_key_file && !asked.phy)
		die_usage("--vs-key-file goes with --phy");
	if (asked.phy && (asked.clear || asked.print_plan))
		die_usage("--phy goes with neither --clear nor --print-plan");
	if (asked.print_plan) {
		if (asked.all || asked.for_ms || asked.metrics || asked.clear || asked.plan ||
		    names_files() || findings_ignore_any() || options.json)
			die_usage("--print-plan takes only what chooses the cables");
		print_plan(argc, argv);
		return STATUS_DONE;
	}
	if (!asked.clear)
		return sweep_and_report(argc, argv);

	if (!argc)
		die_usage("--clear needs a DEST or a NAME/PORT");
	if (asked.all || asked.for_ms || asked.metrics || asked.plan || dest_excludes_any() ||
	    findings_ignore_any() || selection_is_between())
		die_usage("--clear takes only --note, and --since with --save");
	if (names_files() && (!asked.since || !asked.save || strcmp(asked.since, asked.save)))
		die_usage("to clear in a file, give it to both --since and --save");
	links_clear(asked.save, asked.note, argc, argv);
	return STATUS_DONE;
}

const struct command links_command = {
	.name = "links",
	.arguments = "[DEST...]",
	.summary = "find the bad cables of the whole fabric",
	.help =
"Prints a line for each bad cable, worst first, and then a summary. It keeps a\n"
"record of each subnet, and judges what has changed as 'health' does. With DEST,\n"
"it looks only at the cables of those nodes. It clears no counter and sends no\n"
"SMP. TIME is 30s, 5m or 2h.\n"
"\n" DEST_HELP,
	.tables = { &own_options, &selection_options, &dest_options, &cc_path_options },
	.epilog = "Exit status: 0 ok, 1 warning, 2 critical, 3 unknown or bad usage.\n",
	.takes = TAKES_FABRIC | TAKES_JSON,
	.run = run_links,
	.complete = dest_complete,
	.on_error = end_unknown,
};
