/* SPDX-License-Identifier: GPL-2.0-only */
/* What the ports' verdicts rest on, as the module has it and as a file. */
#ifndef IBSTEWARD_EVIDENCE_H
#define IBSTEWARD_EVIDENCE_H

#include "kernel/schema/watch.h"
#include "netlink.h"

#define EVIDENCE_MAX_FILE_SIZE	(16 * 1024 * 1024)

/* Of one port. */
struct evidence {
	struct steward_record owner;
	bool absent;			/* its device has gone */
	enum ib_steward_health health;	/* what that means */
	struct steward_record *items;	/* newest first */
	size_t count;
};

/* Starts out zeroed. */
struct evidence_list {
	struct evidence *ports;
	size_t count;
};

#define BOOT_ID_LEN	36

/* A moment on both clocks. The wall clock may be stepped, and the other ends with its boot. */
struct moment {
	u64 time_ms;
	u64 uptime_ms;
	char boot_id[BOOT_ID_LEN + 1];
};

/* ports.json. Starts out zeroed. */
struct evidence_file {
	struct moment saved;	/* all zeros in version 1 */
	struct evidence_list ports;
	/* Those of a file that had no adapter in common with this node, so far. */
	struct evidence_list unclaimed;
};

static inline u64 evidence_get(const struct evidence *evidence, unsigned int id)
{
	return steward_record_get(&evidence->owner, id);
}

int evidence_fetch(struct evidence_list *list, struct steward_error *error);
int evidence_restore(const struct evidence *evidence, struct steward_error *error);
/* Tells the module why saving failed, or with "" that it worked. */
void evidence_tell_outcome(const char *failure);
void evidence_move(struct evidence_list *to, struct evidence_list *from);
void evidence_free(struct evidence_list *list);

/* The caller frees the text. */
char *evidence_format(const struct evidence_file *file);
/* Returns -EPROTONOSUPPORT for a newer release's file. */
int evidence_parse(struct evidence_file *file, const char *text, struct steward_error *error);
void evidence_file_free(struct evidence_file *file);

#endif
