// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/textfile.h"
#include "wanted.h"

static void load_profile(struct wanted *wanted, const char *path, char *text)
{
	struct profile *profile = &wanted->profile;
	struct steward_error error;
	size_t i, len = strlen(text);
	int err;

	if (len > PROFILE_MAX_SIZE)
		die(STATUS_USAGE, "%s is larger than a profile's limit of %u MiB", path,
		    PROFILE_MAX_SIZE >> 20);
	err = profile_parse(path, text, profile, &error);
	memzero_explicit(text, len);
	die_if_refused(err, &error);
	for (i = 0; i < profile->warning_count; i++)
		complain("warning: %s", profile->warnings[i].text);
	wanted->states = &profile->state;
	wanted->state_count = 1;
}

static void load_snapshot(struct wanted *wanted, const char *path, const char *text)
{
	struct snapshot *snapshot = &wanted->snapshot;
	struct steward_error error;

	die_if_refused(snapshot_parse(path, text, snapshot, &error), &error);
	if (snapshot->unsaved)
		complain("warning: the snapshot lacks %zu of the ports that it was to hold",
			 snapshot->unsaved);
	wanted->states = snapshot->pool.states;
	wanted->state_count = snapshot->pool.count;
}

void wanted_load(struct wanted *wanted, const char *path, struct cc_access *access)
{
	struct steward_error error;
	char *text;

	*wanted = (struct wanted){};
	die_if_refused(textfile_read(path, SNAPSHOT_MAX_SIZE, &text, &error), &error);
	/* By its name too, so that one with something put before it gets JSON's error. */
	wanted->is_snapshot = text[strspn(text, " \t\n")] == '{' ||
			      strstr(text, "\"" SNAPSHOT_FORMAT "\"");
	if (wanted->is_snapshot)
		load_snapshot(wanted, path, text);
	else
		load_profile(wanted, path, text);
	free(text);

	cc_access_read_keys(access);
	if (wanted->profile.cc_key && !access->cc_key_file)
		access->cc_key = wanted->profile.cc_key;
}

void wanted_check(const struct wanted *wanted, const struct port *port)
{
	struct steward_error error;

	if (!wanted->is_snapshot)
		die_if_refused(profile_check(&wanted->profile, port->wire, &error), &error);
	else if (wanted->snapshot.wire != port->wire)
		die(STATUS_USAGE,
		    "the snapshot is of an %s fabric, which %s/%u is not on; choose a port with -C and -P",
		    steward_name_of(snapshot_fabric_names, wanted->snapshot.wire), port->device,
		    port->num);
}

static u32 attributes_of(const struct cc_state *state)
{
	return (cc_state_find(state, CC_PART(SWITCH)) ? STEWARD_CC_BIT(SWITCH) : 0) |
	       (cc_state_find(state, CC_PART(SWITCH_PORT)) ? STEWARD_CC_BIT(SWITCH_PORT) : 0) |
	       (cc_state_find(state, CC_PART(CA)) ? STEWARD_CC_BIT(CA) : 0) |
	       (state->entry_count ? STEWARD_CC_BIT(TABLE) : 0);
}

static u32 attributes_for(enum ib_steward_node_type type)
{
	switch (type) {
	case IB_STEWARD_NODE_TYPE_HCA:
		return STEWARD_CC_OF_HCA;
	case IB_STEWARD_NODE_TYPE_SWITCH:
		return STEWARD_CC_OF_SWITCH;
	case IB_STEWARD_NODE_TYPE_UNKNOWN:
		return STEWARD_CC_OF_HCA | STEWARD_CC_OF_SWITCH;
	default:
		return 0;
	}
}

long wanted_state_of(const struct wanted *wanted, const struct node *node)
{
	const struct snapshot_port *port;
	long index = 0;

	if (wanted->is_snapshot) {
		port = snapshot_find(&wanted->snapshot, node->guid);
		if (!port)
			return -1;
		index = port->state;
	}
	return attributes_of(&wanted->states[index]) & attributes_for(node->type) ? index : -1;
}

u32 wanted_attributes(const struct wanted *wanted)
{
	u32 attributes = 0;
	size_t i;

	for (i = 0; i < wanted->state_count; i++)
		attributes |= attributes_of(&wanted->states[i]);
	return attributes;
}

void wanted_free(struct wanted *wanted)
{
	profile_free(&wanted->profile);
	snapshot_free(&wanted->snapshot);
}
