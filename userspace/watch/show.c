// SPDX-License-Identifier: GPL-2.0-only
/* The watch's part of `port show`. */
#include "show.h"
#include "survey.h"
#include "userspace/print.h"

static void show_record(const char *name, const struct steward_record *record)
{
	print_open_object(name);
	print_record(record);
	print_close();
}

static void show_counter(enum ib_steward_counter id, struct steward_record counter)
{
	steward_record_unset(&counter, IB_STEWARD_A_WATCH_COUNTER_COUNTER);
	print_open_row(steward_name_of(steward_counter_names, id));
	print_record(&counter);
	print_close();
}

void watch_show(const struct port *port)
{
	static const struct survey *survey;
	const struct watched_port *watched;
	unsigned int id;

	if (!survey)
		survey = survey_take(0);
	watched = survey_find(survey, port->dev_index, port->num);
	if (!watched)
		return;
	show_record("watch", &watched->parts[PART_STATUS]);
	print_open_object("counters");
	for (id = 0; id < STEWARD_COUNTERS; id++)
		show_counter(id, watched->counters[id]);
	print_close();
	show_record("settings", &watched->parts[PART_SETTINGS]);
}
