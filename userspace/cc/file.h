/* SPDX-License-Identifier: GPL-2.0-only */
/* The FILE of apply, diff and hold: a profile or a snapshot. */
#ifndef IBSTEWARD_CC_FILE_H
#define IBSTEWARD_CC_FILE_H

#include "request.h"
#include "profile.h"
#include "snapshot.h"

struct cc_file {
	bool is_snapshot;
	const char *path;
	struct profile profile;
	struct snapshot snapshot;
	const struct cc_state *states;	/* those of either */
	size_t state_count;
	struct cc_pool mixes;		/* the states of a bound profile with sections */
	struct snapshot bound;		/* by GUID, which of those each port has */
};

/* Dies if the file is bad. */
void cc_file_read(struct cc_file *file, const char *path);
/* The same, and reads the keys that go with it into @access. */
void cc_file_load(struct cc_file *file, const char *path, struct cc_access *access);
/* Dies if the file is not for @port's kind of fabric. */
void cc_file_check(const struct cc_file *file, const struct port *port);
/*
 * A profile with sections has states only for the ports that it has been bound to:
 * those of a snapshot, local ones by what they know of themselves, or those of @set.
 * The last dies if a section names a port that the whole subnet lacks.
 */
void cc_file_bind_to_snapshot(struct cc_file *file, const struct snapshot *snapshot);
void cc_file_bind_to_hold(struct cc_file *file, const struct port *ports, size_t count);
void cc_file_bind_to_fabric(struct cc_file *file, const struct port *port,
			    const struct dest_set *set, bool to_write);
/* The index in &cc_file.states for @node, or -1 if the file has nothing for it. */
long cc_file_state_of(const struct cc_file *file, const struct node *node);
/*
 * Whether the file has settings for the enhanced port 0 of @node. The module
 * passes over those when it goes by type, so such a job must not.
 */
bool cc_file_sets_port0(const struct cc_file *file, const struct node *node);
/* Warns of whatever else may write to @set and undo the file: OpenSM, or a local hold. */
void cc_file_warn_of_writers(const struct cc_file *file, const struct dest_set *set);
void cc_file_free(struct cc_file *file);

#endif
