// SPDX-License-Identifier: GPL-2.0-only
/* `port show`, `port set`, `port clear` and `port leave-out` */
#include "kernel/schema/port.h"
#include "kernel/schema/sa.h"
#include "commands.h"
#include "userspace/fabric/names.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/keys.h"
#include "userspace/lib/print.h"
#include "userspace/lib/textfile.h"
#include "userspace/nl/watch.h"

static bool with_sa;

static const struct argp_option option_rows[] = {
	{ "sa", OPTION_FIRST, NULL, 0,
	  "also ask each port's subnet administrator for its ClassPortInfo" },
	{}
};

static const struct option_table own_options = { option_rows, .given = &with_sa };

/* @sa_failure is why the SA did not answer, or NULL. */
static void print_abilities(const struct port *port, const char *sa_failure)
{
	const struct steward_name *ability;

	print_open_object("abilities");
	for (ability = steward_ability_names; ability->name; ability++) {
		const char *reason = port->abilities[ability->value].reason;
		u32 error = port->abilities[ability->value].error;

		if (!error && sa_failure && ability->value == IB_STEWARD_ABILITY_SA) {
			error = ETIMEDOUT;
			reason = sa_failure;
		}
		if (error)
			print_text("%-24s %s: %s", ability->name,
				   error == EOPNOTSUPP ? "no" : "not now", reason);
		else
			print_text("%-24s yes", ability->name);

		print_json_only(true);
		print_open_object(ability->name);
		print_bool("supported", error != EOPNOTSUPP);
		print_bool("ready", !error);
		if (error)
			print_string("reason", reason);
		print_close();
		print_json_only(false);
	}
	print_close();
}

static void show_record(const char *name, const struct steward_record *record)
{
	print_open_object(name);
	print_record(record);
	print_close();
}

static void show_counters(const struct steward_record *counters)
{
	print_open_object("counters");
	for (unsigned int id = 0; id < STEWARD_COUNTERS; id++) {
		struct steward_record counter = counters[id];

		if (!counter.present)
			continue;
		steward_record_unset(&counter, IB_STEWARD_A_WATCH_COUNTER_COUNTER);
		print_open_row(steward_name_of(steward_counter_names, id));
		print_record(&counter);
		print_close();
	}
	print_close();
}

static void show_peer(const struct port_watch *watch)
{
	char *name = peer_label(&watch->parts[PART_PEER]);

	print_open_object("peer");
	if (name)
		print_string("name", name);
	print_record(&watch->parts[PART_PEER]);
	if (name)
		show_counters(watch->peer_counters);
	print_close();
	free(name);
}

static void show_watch(const struct port *port)
{
	const struct port_watch *watched = port_watch(port);

	if (!watched)
		return;
	show_record("watch", &watched->parts[PART_STATUS]);
	show_counters(watched->counters);
	if (watched->parts[PART_PEER].present)
		show_peer(watched);
	show_record("settings", &watched->parts[PART_SETTINGS]);
}

static void take_sa_info(struct nlattr *attrs, void *info)
{
	attr_record(attrs, &steward_class_port_info_schema, info);
}

static void print_sa_info(struct steward_record info)
{
	unsigned int id;

	print_open_object("sa_class_port_info");
	steward_record_for_each(&info, id) {
		const struct steward_field *field = &info.schema->fields[id];

		if (id == IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK)
			print_flags(field->name, steward_record_get(&info, id), field->bits,
				    steward_sa_capability_names);
		else if (id == IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK2)
			print_flags(field->name, steward_record_get(&info, id), field->bits,
				    steward_sa_capability2_names);
		else
			print_field(&info, id);
	}
	print_close();
}

static int ask_sa(const struct port *port, struct steward_record *info, struct steward_error *error)
{
	/* Its abilities say why, and it must not fail the ports that have an SA. */
	if (port->abilities[IB_STEWARD_ABILITY_SA].error == EOPNOTSUPP)
		return 0;
	return sa_ask(port_request(IB_STEWARD_CMD_SA_GET, port), IB_STEWARD_A_JOB_CLASS_PORT_INFO,
		      take_sa_info, info, error);
}

/* The text has the name as a title. */
static void print_identity(const struct port *port)
{
	print_json_only(true);
	port_print_name(port);
	print_json_only(false);
	print_string("kind", steward_name_of(steward_port_kind_names, port->kind) ?: "other");
}

static int show_port(const struct port *port)
{
	struct steward_record info = {};
	struct steward_error error;
	int err = with_sa ? ask_sa(port, &info, &error) : 0;

	print_open_titled(NULL, "%s/%u", port->device, port->num);
	print_identity(port);
	if (port_is_management(port))
		print_bool("management_function", true);
	if (!port->link.present)
		print_unknown("state", "unknown");
	print_record(&port->link);
	print_abilities(port, err ? error.text : NULL);
	print_open_row("mads");
	print_record(&port->mads);
	print_close();
	show_watch(port);
	if (info.present)
		print_sa_info(info);
	if (err)
		complain("%s/%u: %s", port->device, port->num, error.text);
	print_close();
	return err ? STATUS_FAILED : STATUS_DONE;
}

static void print_health(const struct port_watch *watch)
{
	enum ib_steward_health health = watch_health(watch);
	const struct steward_finding *cause = steward_finding_cause(watch->findings,
								    watch->finding_count, health);
	char *text, *peer = peer_label(&watch->parts[PART_PEER]);

	if (peer)
		print_string("peer", peer);
	print_string("health", steward_name_of(steward_health_names, health));
	if (!watch_in_use(watch))
		print_bool("in_use", false);
	if (cause) {
		text = finding_format_briefly(cause, peer);
		print_string("cause", text);
		free(text);
	}
	free(peer);
}

static int show_port_briefly(const struct port *port)
{
	static const unsigned int fields[] = {
		IB_STEWARD_A_LINK_STATE, IB_STEWARD_A_LINK_RATE_MBPS, IB_STEWARD_A_LINK_LID,
	};

	print_open_row(NULL);
	print_text("%s/%u", port->device, port->num);
	print_identity(port);
	if (!port->link.present)
		print_unknown("state", "unknown");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (steward_record_has(&port->link, fields[i]))
			print_field(&port->link, fields[i]);
	}
	if (port_watch(port))
		print_health(port_watch(port));
	print_close();
	return STATUS_DONE;
}

static int port_show(int argc, char **argv)
{
	int status = STATUS_DONE;
	const struct port *ports;
	size_t count, i;

	ports_want(argc, argv);
	if (options.brief && with_sa)
		die_usage("--sa does not go with --brief");
	ports = ports_selected(&count);
	print_open_document("ports");
	for (i = 0; i < count; i++)
		status |= options.brief ? show_port_briefly(&ports[i]) : show_port(&ports[i]);
	print_close_document();
	return status;
}

const struct command port_show_command = {
	.name = "port show",
	.arguments = "[PORTS...]",
	.summary = "show each port, what it can do, and why not",
	.tables = { &own_options },
	.takes = TAKES_PORTS | TAKES_PATIENCE | TAKES_JSON | TAKES_BRIEF,
	.run = port_show,
};

static bool in_use_auto;

static int parse_setting(struct steward_record *settings, char *word, struct steward_error *error)
{
	char *name = format("%.*s", (int)strcspn(word, "="), word);
	const char *value = text_value_of(word, name);
	int id = steward_schema_find(settings->schema, name);

	free(name);
	/* That has the words for a word of the wrong shape. */
	if (id < 0 || !value || steward_record_has(settings, id))
		return steward_text_assignment(settings, word, error);
	if (id != IB_STEWARD_A_WATCH_SETTINGS_IN_USE || strcmp(value, "auto"))
		return steward_watch_parse_setting(settings, id, value, error);
	in_use_auto = true;
	steward_record_set(settings, id, true);
	return 0;
}

static void parse_settings(int argc, char **argv, struct steward_record *settings)
{
	struct steward_error error;
	int i;

	if (!argc)
		die_usage("give at least one NAME=VALUE");
	steward_record_init(settings, &steward_watch_settings_schema);
	for (i = 0; i < argc; i++)
		die_if_refused(parse_setting(settings, argv[i], &error), &error);
	die_if_refused(steward_watch_check_settings(settings, &error), &error);
}

static bool set_on_port(const struct port *port, const struct steward_record *settings)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_WATCH_SET, port);
	struct steward_error error;
	int err;

	request_put_record(msg, IB_STEWARD_A_WATCH_SETTINGS, settings);
	if (in_use_auto)
		request_put_flag(msg, IB_STEWARD_A_WATCH_IN_USE_AUTO);
	/* A key that is merely in the environment may be meant for other commands. */
	if (options.sa_key_file ||
	    (steward_record_has(settings, IB_STEWARD_A_WATCH_SETTINGS_PEER_POLL_MS) && key_of_sa()))
		request_put_u64(msg, IB_STEWARD_A_WATCH_SA_KEY, key_of_sa());
	err = request_try(msg, NULL, NULL, &error);
	/* The next port would say the same to anything but a port's disappearance. */
	if (err && err != -ENODEV)
		die(status_of_errno(err), "%s", error.text);
	if (err)
		complain("%s/%u: %s", port->device, port->num, error.text);
	return !err;
}

static void show_as_read_back(const struct steward_record *asked)
{
	const struct port *port;
	unsigned int id;

	ports_fetch_watches(0);
	print_open_document("ports");
	for_each_watched_port(port) {
		const struct steward_record *now = &port->watch->parts[PART_SETTINGS];

		print_open_row(NULL);
		port_print_name(port);
		steward_record_for_each(asked, id) {
			if (options.dry_run && in_use_auto &&
			    id == IB_STEWARD_A_WATCH_SETTINGS_IN_USE)
				print_string("in_use", "auto");
			else
				print_field(options.dry_run ? asked : now, id);
		}
		print_close();
	}
	print_close_document();
}

/* Without a word to any driver, which may be what has hung. */
static void require_watched(const struct port *vanished, size_t vanished_count)
{
	const struct selector *wanted = ports_wanted();
	const struct port_term *term;

	ports_fetch_watches(0);
	if (!port_next_watched(NULL) && !vanished_count)
		die(STATUS_FAILED, "%s",
		    ports_selected(&(size_t){ 0 })->abilities[IB_STEWARD_ABILITY_COUNTERS].reason);
	array_for_each(term, wanted->terms, wanted->count) {
		if (!term_matches_any(term, vanished, vanished_count))
			ports_require_watched(term);
	}
}

static int run_port_set(int argc, char **argv)
{
	int words = selector_count_words(argv);
	enum exit_status status = STATUS_DONE;
	struct steward_record settings;
	const struct port *port;

	/* Without any NAME=VALUE, the first word is more likely a bad one than a port. */
	if (words == argc)
		words = 0;
	parse_settings(argc - words, argv + words, &settings);
	ports_want(words, argv);
	require_watched(NULL, 0);
	for_each_watched_port(port) {
		if (!options.dry_run && !set_on_port(port, &settings))
			status = STATUS_FAILED;
	}
	show_as_read_back(&settings);
	return status;
}

static void explain_settings(void)
{
	const struct steward_setting_info *info;
	unsigned int id;

	putchar('\n');
	for (info = &steward_settings[1]; info < steward_settings + STEWARD_SETTING_IDS; info++) {
		if (info == &steward_settings[IB_STEWARD_A_WATCH_SETTINGS_IN_USE])
			printf("  %-20s %s (auto)\n", "in_use=0|1|auto", info->help);
		else if (info->help)
			printf("  %s=%-*s %s (%u)\n", info->name, 19 - (int)strlen(info->name),
			       info->max == 1 ? "0|1" : "N", info->help, info->initial);
	}

	puts("\nThis many errors within the window raise an event; 0 is for never:\n");
	for (id = 0; id < STEWARD_COUNTERS; id++) {
		const struct steward_counter_info *counter = &steward_counters[id];
		u8 flags = counter->on[IB_STEWARD_PORT_KIND_OMNI_PATH].flags;

		info = &steward_settings[counter->threshold_id];
		printf("  %s=N (%u%s)\n", info->name, info->initial,
		       flags & STEWARD_COUNTER_ROUTINE ? ", on Omni-Path 0" : "");
	}

	puts("\nSo do this many within a second, longer window:\n");
	for (info = &steward_settings[1]; info < steward_settings + STEWARD_SETTING_IDS; info++) {
		if (info->offset >= offsetof(struct steward_watch_settings, long_thresholds))
			printf("  %s=N (%u)\n", info->name, info->initial);
	}
}

static void complete(int argc, char **argv)
{
	offer_fields(&steward_watch_settings_schema);
}

const struct command port_set_command = {
	.name = "port set",
	.arguments = "[PORTS...] NAME=VALUE...",
	.summary = "change how links are watched",
	.help =
"Changes every port, or those that are named. 'port show' prints the settings.\n"
"They last until the module is unloaded, even through a reset of the adapter.\n"
"A time may have a unit, as in window_s=10m.\n",
	.explain = explain_settings,
	.takes = TAKES_PORTS | TAKES_SA_KEY | TAKES_JSON | TAKES_DRY_RUN,
	.run = run_port_set,
	.complete = complete,
	.verbatim = true,
};

static const char *note;

static const struct argp_option clear_rows[] = {
	{ "note", OPTION_FIRST, "TEXT", 0, "what was repaired, for the event" },
	{}
};

static void take_note(int key, char *value)
{
	if (strlen(value) > STEWARD_NOTE_LEN)
		die(STATUS_USAGE, "--note has %zu bytes, but takes at most %d", strlen(value),
		    STEWARD_NOTE_LEN);
	note = value;
}

static const struct option_table clear_options = { clear_rows, take_note };

static int complain_of_stuck_counters(const struct port *port)
{
	const struct steward_finding *finding;
	int status = STATUS_DONE;

	array_for_each(finding, port->watch->findings, port->watch->finding_count) {
		if (finding->kind != IB_STEWARD_FINDING_KIND_SATURATED)
			continue;
		complain("%s/%u: %s%s is still saturated: %s", port->device, port->num,
			 steward_finding_subject(finding),
			 finding->far_end ? " at the far end" : "",
			 finding->advice ?: "it cannot be cleared");
		status = STATUS_FAILED;
	}
	return status;
}

/* By its name, under which the module also finds an adapter that has vanished. */
static int clear_port(const struct port *port)
{
	struct steward_error error;
	struct nl_msg *msg;
	int err;

	if (options.dry_run)
		return STATUS_DONE;
	msg = request_new(IB_STEWARD_CMD_WATCH_CLEAR);
	request_put(msg, IB_STEWARD_A_WATCH_DEVICE, port->device, strlen(port->device) + 1);
	request_put_u32(msg, IB_STEWARD_A_WATCH_PORT, port->num);
	if (note)
		request_put(msg, IB_STEWARD_A_WATCH_NOTE, note, strlen(note) + 1);
	err = request_try(msg, NULL, NULL, &error);
	if (err == -EPERM)
		die(STATUS_FAILED, "%s", error.text);
	if (err)
		complain("%s/%u: %s", port->device, port->num, error.text);
	return err ? STATUS_FAILED : STATUS_DONE;
}

static int run_port_clear(int argc, char **argv)
{
	const struct port *port, *present, *vanished;
	size_t count, vanished_count;
	struct steward_error error;
	int status = STATUS_DONE;

	ports_want(argc, argv);
	if (!options.device)
		die_usage("name the ports to clear, such as mlx5_0/1");
	if (ports_fetch_vanished(&vanished, &vanished_count, &error))
		die(STATUS_FAILED, "%s", error.text);
	require_watched(vanished, vanished_count);

	for_each_watched_port(port)
		status |= clear_port(port);
	present = ports_known(&count);
	array_for_each(port, vanished, vanished_count) {
		const struct port_term name = { port->device, port->num };

		if (!term_matches_any(&name, present, count) &&
		    !term_matches_any(&name, vanished, port - vanished))
			status |= clear_port(port);
	}

	ports_fetch_watches(0);
	print_open_document("ports");
	for_each_watched_port(port) {
		print_open_row(NULL);
		port_print_name(port);
		print_health(port->watch);
		print_close();
		if (!options.dry_run)
			status |= complain_of_stuck_counters(port);
	}
	print_close_document();
	return status;
}

const struct command port_clear_command = {
	.name = "port clear",
	.arguments = "PORTS...",
	.summary = "start afresh after a repair",
	.help =
"Forgets what was found on each port, clears saturated counters at both ends,\n"
"accepts the present rate, and records an event. Prints the port's health.\n"
"For an adapter that has vanished, says that it is not expected back.\n",
	.tables = { &clear_options },
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = run_port_clear,
};

static int leave_out(const struct port *port)
{
	struct steward_error error;

	if (!options.dry_run &&
	    request_try(port_request(IB_STEWARD_CMD_WATCH_LEAVE_OUT, port), NULL, NULL, &error)) {
		complain("%s/%u: %s", port->device, port->num, error.text);
		return STATUS_FAILED;
	}
	print_open_row(NULL);
	port_print_name(port);
	print_bool("in_use", false);
	print_close();
	return STATUS_DONE;
}

static int run_port_leave_out(int argc, char **argv)
{
	const struct port *ports, *port;
	int status = STATUS_DONE;
	size_t count;

	ports_want(argc, argv);
	ports = ports_selected(&count);
	print_open_document("ports");
	array_for_each(port, ports, count) {
		u64 state = steward_record_get(&port->link, IB_STEWARD_A_LINK_STATE);

		if (state == IB_STEWARD_PORT_STATE_DOWN && port_watch(port))
			status |= leave_out(port);
	}
	print_close_document();
	return status;
}

const struct command port_leave_out_command = {
	.name = "port leave-out",
	.arguments = "[PORTS...]",
	.summary = "keep uncabled ports out of the node's health",
	.help =
"Takes every port that is down out of use, or those of them that are named,\n"
"and prints which. Each is judged again once it has become active.\n",
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = run_port_leave_out,
};
