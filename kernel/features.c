// SPDX-License-Identifier: GPL-2.0-only
/* The features, started from the bottom up and stopped from the top down. */
#include "cc/cc.h"
#include "core/budget.h"
#include "core/link.h"
#include "core/stash.h"
#include "features.h"
#include "inform/inform.h"
#include "trap/trap.h"
#include "watch/watch.h"

/* Each may call those before it. */
static const struct steward_feature *const features[] = {
	&steward_stash_feature,
	&steward_link_feature,
	&steward_budget_feature,
	&steward_inform_feature,
	&steward_trap_feature,
	&steward_cc_feature,
	&steward_hold_feature,
	&steward_watch_feature,
};

#define FEATURE_COUNT ((int)ARRAY_SIZE(features))

static void exit_first(int count)
{
	while (count--) {
		if (features[count]->exit)
			features[count]->exit();
	}
}

int __init steward_features_init(void)
{
	int i, err;

	for (i = 0; i < FEATURE_COUNT; i++) {
		err = features[i]->init ? features[i]->init() : 0;
		if (err) {
			exit_first(i);
			return err;
		}
	}
	return 0;
}

void steward_features_exit(void)
{
	exit_first(FEATURE_COUNT);
}

/* On failure the port must still be retired, like any other: earlier features may be at work. */
int steward_features_add(struct steward_port *port)
{
	const struct steward_feature *feature;
	int err;

	for (; port->features < FEATURE_COUNT; port->features++) {
		feature = features[port->features];
		err = feature->add ? feature->add(port) : 0;
		if (err)
			return err;
	}
	return 0;
}

void steward_features_event(struct steward_port *port, enum ib_event_type event)
{
	int i;

	for (i = 0; i < port->features; i++) {
		if (features[i]->event)
			features[i]->event(port, event);
	}
}

void steward_features_leave(struct steward_port *port)
{
	int i = port->features;

	while (i--) {
		if (features[i]->leave)
			features[i]->leave(port);
	}
}

void steward_features_remove(struct steward_port *port)
{
	while (port->features) {
		if (features[--port->features]->remove)
			features[port->features]->remove(port);
	}
}
