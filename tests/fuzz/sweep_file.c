// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a record. One that is taken can be judged, cleared, saved and recalled. */
#include <assert.h>

#include "userspace/fabric/cables.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

static void judge(struct sweep *sweep)
{
	struct cable_rules rules = { .totals = true };
	struct survey survey = {};
	struct sweep_port *port;

	sweep_clear_samples(sweep);
	sweep_for_each_port(sweep, port)
		port->selected = true;
	cables_judge(sweep, &rules, &survey);
	survey_finish(&survey, true);
	survey_free(&survey);
	cables_clear(sweep->ports, sweep->clock_ms, "note");
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct sweep sweep = {}, again = {};
	struct steward_error error;
	char *text, *saved;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	if (!sweep_parse(&sweep, "file", text, &error)) {
		judge(&sweep);
		saved = sweep_format(&sweep);
		assert(!sweep_parse(&again, "file", saved, &error));
		assert(again.port_count == sweep.port_count);
		sweep_rewind(&again);
		judge(&again);
		sweep_free(&again);
		free(saved);
	}
	sweep_free(&sweep);
	free(text);
	return 0;
}
