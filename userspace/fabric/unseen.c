// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/times.h"
#include "record.h"
#include "unseen.h"

void unseen_add(struct unseen *unseen, struct sweep *sweep)
{
	sweep_rewind(sweep);
	unseen->sweeps = array_grow(unseen->sweeps, unseen->count, sizeof(*sweep));
	unseen->sweeps[unseen->count++] = *sweep;
	*sweep = (struct sweep){};
}

/* Without the module, or the adapter, there is no telling which subnet -C means. */
static bool may_be_meant(const struct sweep *sweep)
{
	const struct port *ports, *port;
	bool any = false;
	size_t count;

	ports = ports_known(&count);
	array_for_each(port, ports, count) {
		if (port->selected && sweep_find_node(sweep, node_of_port(port).guid))
			return true;
		any |= port->selected;
	}
	return !any || !ports_narrowed();
}

void unseen_load(struct unseen *unseen, const char *path)
{
	struct steward_error error;
	struct sweep sweep = {};

	if (!record_load(&sweep, path, &error) && may_be_meant(&sweep))
		unseen_add(unseen, &sweep);
	sweep_free(&sweep);
}

static const struct sweep *sweep_of(const struct unseen *unseen, const struct verdict *verdict)
{
	const struct sweep_node *node = verdict->node;
	const struct sweep *sweep;

	if (verdict->subject == ON_CABLE)
		node = verdict->ends[STEWARD_NEAR]->owner;
	array_for_each(sweep, unseen->sweeps, unseen->count) {
		if (node && sweep_find_node(sweep, node->node.guid) == node)
			return sweep;
	}
	return NULL;
}

void unseen_mark(const struct unseen *unseen, struct survey *survey, bool all, bool recalled)
{
	struct verdict *verdict;
	char *when;

	array_for_each(verdict, survey->verdicts, unseen->count ? survey->count : 0) {
		const struct sweep *sweep = sweep_of(unseen, verdict);

		if (!sweep && !all)
			continue;
		when = format_moment((sweep ?: unseen->sweeps)->time_ms * NS_PER_MS);
		verdict->folded |= verdict->health == IB_STEWARD_HEALTH_OK;
		verdict->recalled = recalled;
		verdict_say(verdict, FAULT_UNSEEN, IB_STEWARD_HEALTH_UNKNOWN, NULL,
			    "not seen since %.*sZ", (int)strcspn(when, "."), when);
		survey->unseen += verdict->subject == ON_CABLE;
		free(when);
	}
	if (survey->unseen)
		survey_say(survey, FAULT_UNSEEN, IB_STEWARD_HEALTH_UNKNOWN,
			   "the last verdicts stand for %zu cable%s that cannot be seen now",
			   survey->unseen, survey->unseen == 1 ? "" : "s");
}

void unseen_free(struct unseen *unseen)
{
	while (unseen->count)
		sweep_free(&unseen->sweeps[--unseen->count]);
	free(unseen->sweeps);
}
