// SPDX-License-Identifier: GPL-2.0-only
/* `port set` */
#include "commands.h"
#include "userspace/lib/print.h"
#include "survey.h"

static void parse_settings(int argc, char **argv, struct steward_record *settings)
{
	struct steward_error error;
	int i;

	if (!argc)
		die_usage("give at least one NAME=VALUE");
	steward_record_init(settings, &steward_watch_settings_schema);
	for (i = 0; i < argc; i++)
		die_if_refused(steward_text_assignment(settings, argv[i], &error), &error);
	die_if_refused(steward_watch_check_settings(settings, &error), &error);
}

static bool set_on_port(const struct port *port, const struct steward_record *settings)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_WATCH_SET, port);
	struct steward_error error;
	int err;

	request_put_record(msg, IB_STEWARD_A_WATCH_SETTINGS, settings);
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
	const struct survey *survey = survey_take(0);
	const struct watched_port *port;
	unsigned int id;

	print_open_document("ports");
	for (port = survey->ports; port < survey->ports + survey->count; port++) {
		print_open_row(NULL);
		port_print_name(&port->port);
		steward_record_for_each(asked, id)
			print_field(&port->parts[PART_SETTINGS], id);
		print_close();
	}
	print_close_document();
}

static int run_port_set(int argc, char **argv)
{
	enum exit_status status = STATUS_DONE;
	struct steward_record settings;
	const struct survey *survey;
	size_t i;

	parse_settings(argc, argv, &settings);
	survey = survey_take(0);
	if (!survey->count)
		die(STATUS_FAILED, "%s",
		    ports_selected(&i)->abilities[IB_STEWARD_ABILITY_COUNTERS].reason);
	for (i = 0; i < survey->count; i++) {
		if (!set_on_port(&survey->ports[i].port, &settings))
			status = STATUS_FAILED;
	}
	show_as_read_back(&settings);
	return status;
}

static void complete(int argc, char **argv)
{
	offer_fields(&steward_watch_settings_schema);
}

const struct command port_set_command = {
	.name = "port set",
	.arguments = "NAME=VALUE...",
	.summary = "change how links are watched",
	.help =
"Changes every port, or those that -C and -P select. 'port show' prints the\n"
"settings. They last until the module is unloaded or the device is removed.\n"
"\n"
"  poll_ms=N           time between readings of the counters (1000)\n"
"  window_s=N          time within which errors count towards a threshold (300)\n"
"  grace_s=N           health forgives noise this long after bring-up (120)\n"
"  stable_s=N          health is ok again this long after a threshold (900)\n"
"  auto_trap=0|1       send traps 129 and 130 unasked (1)\n"
"  threshold_trap=0|1  send 129 for the other link errors' thresholds too (0)\n"
"  auto_clear=0|1      clear a counter that has saturated (0)\n"
"  in_use=0|1          0 keeps an uncabled port out of the node's health (1)\n"
"  min_rate_mbps=N     a slower link is critical (0)\n"
"\n"
"This many errors within the window raise an event; 0 is for never:\n"
"\n"
"  link_integrity_errors_threshold=N (1)    buffer_overruns_threshold=N (1)\n"
"  symbol_errors_threshold=N (100)          link_recoveries_threshold=N (10)\n"
"  receive_errors_threshold=N (100)         link_downs_threshold=N (3)\n"
"  pkey_violations_threshold=N (100)        qkey_violations_threshold=N (100)\n",
	.run = run_port_set,
	.complete = complete,
	.verbatim = true,
};
