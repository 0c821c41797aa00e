/* SPDX-License-Identifier: GPL-2.0-only */
/* A bounded memory of recent requests, to know a repeated one. The caller locks. */
#ifndef STEWARD_INFORM_RECENT_H
#define STEWARD_INFORM_RECENT_H

#include <linux/types.h>

struct steward_recent;

/**
 * struct steward_recent_request - a request
 * @lid: who sent it
 * @tid: its transaction id, or 0 to know it by its content alone
 * @bytes: its content
 * @len: how much
 * @repeats: how many more like it are repeats
 * @lifetime_ms: for how long
 */
struct steward_recent_request {
	u32 lid;
	u64 tid;
	const u8 *bytes;
	size_t len;
	unsigned int repeats;
	u32 lifetime_ms;
};

int steward_recent_add(struct steward_recent **recent,
		       const struct steward_recent_request *request);
bool steward_recent_advance(struct steward_recent **recent, u64 stream, u64 sequence,
			    u32 lifetime_ms);
void steward_recent_clear(struct steward_recent **recent);

#endif
