// SPDX-License-Identifier: GPL-2.0-only
#include <linux/genetlink.h>

#include "kernel/schema/hold.h"
#include "userspace/lib/textfile.h"
#include "file.h"

static void load_profile(struct cc_file *file, const char *path, char *text)
{
	struct profile *profile = &file->profile;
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
	file->states = &profile->state;
	file->state_count = 1;
}

static void load_snapshot(struct cc_file *file, const char *path, const char *text)
{
	struct snapshot *snapshot = &file->snapshot;
	struct steward_error error;

	die_if_refused(snapshot_parse(path, text, snapshot, &error), &error);
	if (snapshot->unsaved)
		complain("warning: the snapshot lacks %zu of the ports that it was to hold",
			 snapshot->unsaved);
	file->states = snapshot->pool.states;
	file->state_count = snapshot->pool.count;
}

void cc_file_read(struct cc_file *file, const char *path)
{
	struct steward_error error;
	char *text;

	*file = (struct cc_file){};
	die_if_refused(textfile_read(path, SNAPSHOT_MAX_SIZE, &text, &error), &error);
	/* By its name too, so that one with something put before it gets JSON's error. */
	file->is_snapshot = text[strspn(text, " \t\n")] == '{' ||
			      strstr(text, "\"" SNAPSHOT_FORMAT "\"");
	if (file->is_snapshot)
		load_snapshot(file, path, text);
	else
		load_profile(file, path, text);
	free(text);
}

void cc_file_load(struct cc_file *file, const char *path, struct cc_access *access)
{
	cc_file_read(file, path);
	cc_access_read_keys(access);
	if (file->profile.cc_key && (!access->cc_key_file || access->cc_keys.given))
		access->cc_key = file->profile.cc_key;
}

void cc_file_check(const struct cc_file *file, const struct port *port)
{
	struct steward_error error;

	if (!file->is_snapshot)
		die_if_refused(profile_check(&file->profile, port->wire, &error), &error);
	else if (file->snapshot.wire != port->wire)
		die(STATUS_USAGE,
		    "the snapshot is of an %s fabric, which %s/%u is not on; choose a port with -C and -P",
		    steward_name_of(snapshot_fabric_names, file->snapshot.wire), port->device,
		    port->num);
}

long cc_file_state_of(const struct cc_file *file, const struct node *node)
{
	const struct snapshot_port *port;
	long index = 0;

	if (file->is_snapshot) {
		port = snapshot_find(&file->snapshot, node->guid);
		if (!port)
			return -1;
		index = port->state;
	}
	/* As OpenSM does, a profile leaves port 0 alone. */
	if (!(cc_state_attributes(&file->states[index]) &
	      steward_cc_attributes_by_type(node->type, file->is_snapshot)))
		return -1;
	return index;
}

bool cc_file_sets_port0(const struct cc_file *file, const struct node *node)
{
	long index = cc_file_state_of(file, node);

	return file->is_snapshot && index >= 0 &&
	       (cc_state_attributes(&file->states[index]) &
		steward_cc_attributes_by_type(node->type, true) &
		~steward_cc_attributes_by_type(node->type, false));
}

u32 cc_file_attributes(const struct cc_file *file)
{
	u32 attributes = 0;
	size_t i;

	for (i = 0; i < file->state_count; i++)
		attributes |= cc_state_attributes(&file->states[i]);
	return attributes;
}

static u32 digest_of(const struct cc_state *state)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_HOLD_SET);
	struct nlattr *nest;
	u32 digest;

	cc_state_put(msg, IB_STEWARD_A_HOLD_STATE, state);
	nest = nlmsg_find_attr(nlmsg_hdr(msg), GENL_HDRLEN, IB_STEWARD_A_HOLD_STATE);
	digest = steward_hold_digest(nla_data(nest), nla_len(nest));
	nlmsg_free(msg);
	return digest;
}

struct targets {
	const struct cc_file *file;
	const struct dest_set *set;
};

/* The module of release 1.0 tells neither the GUID nor the digest. */
static void warn_of_hold(struct nlattr *attrs, void *context)
{
	struct nlattr *digest = attr_find(attrs, IB_STEWARD_A_HOLD_DIGEST);
	const struct port *port = port_of_reply(attrs);
	const struct targets *targets = context;
	u64 guid = port ? node_of_port(port).guid : attr_u64(attrs, IB_STEWARD_A_HOLD_GUID);
	const struct dest *dest;
	long index;

	for (dest = targets->set->dests; dest < targets->set->dests + targets->set->count; dest++) {
		if (!guid || dest->node.guid != guid)
			continue;
		index = cc_file_state_of(targets->file, &dest->node);
		if (index < 0 ||
		    (digest && nla_get_u32(digest) == digest_of(&targets->file->states[index])))
			continue;
		complain("warning: %s/%u holds %s, which can undo this; see 'cc release'",
			 attr_string(attrs, IB_STEWARD_A_HOLD_DEVICE),
			 attr_u32(attrs, IB_STEWARD_A_HOLD_PORT),
			 digest ? "another profile" : "a profile");
	}
}

void cc_file_warn_of_writers(const struct cc_file *file, const struct dest_set *set)
{
	struct targets targets = { file, set };
	struct steward_error ignored;

	if (file->profile.for_opensm)
		complain("warning: %s",
			 "congestion_control TRUE tells an OpenSM that reads this file to write these ports too; give each port one owner");
	request_try(request_new_dump(IB_STEWARD_CMD_HOLD_GET), warn_of_hold, &targets, &ignored);
}

void cc_file_free(struct cc_file *file)
{
	profile_free(&file->profile);
	snapshot_free(&file->snapshot);
}
