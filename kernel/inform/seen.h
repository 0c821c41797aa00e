/* SPDX-License-Identifier: GPL-2.0-only */
/* A bounded memory of recent requests, to know a repeated one. The caller locks. */
#ifndef STEWARD_INFORM_SEEN_H
#define STEWARD_INFORM_SEEN_H

#include <linux/types.h>

struct steward_seen;

/**
 * struct steward_sighting - a request
 * @lid: who sent it
 * @tid: its transaction id, or 0 to know it by its content alone
 * @bytes: its content
 * @len: how much
 * @repeats: how many more like it are repeats
 * @lifetime: for how many jiffies
 */
struct steward_sighting {
	u32 lid;
	u64 tid;
	const u8 *bytes;
	size_t len;
	unsigned int repeats;
	unsigned long lifetime;
};

int steward_seen_add(struct steward_seen **seen, const struct steward_sighting *sighting);
void steward_seen_clear(struct steward_seen **seen);

#endif
