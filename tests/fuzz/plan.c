// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a plan, and that plan against a subnet with nothing on it. */
#include <assert.h>

#include "userspace/fabric/plan.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

static void judge(const struct plan *plan)
{
	struct node_table table = {};
	struct sweep sweep = { .table = &table }, *sweeps = &sweep;
	struct selection selection;
	struct survey survey = {};

	selection_parse(&selection, 0, NULL);
	plan_judge(plan, &sweeps, 1, PLAN_SEES_ALL, &selection, &survey);
	survey_finish(&survey, false);
	assert(survey.health != IB_STEWARD_HEALTH_OK);
	survey_free(&survey);
	selection_free(&selection);
	node_table_free(&table);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct steward_error error;
	struct plan plan;
	char *text;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	if (!plan_parse(&plan, "file", text, &error)) {
		for (size_t i = 0; i < STEWARD_ENDS * plan.count; i++) {
			const struct plan_end *end = &plan.rows[i / 2].ends[i % 2];

			assert(end->port && end->port <= SWEEP_MAX_PORT && *end->name);
			assert(plan_find_name(&plan, end->name) == end->index);
		}
		judge(&plan);
	}
	plan_free(&plan);
	return 0;
}
