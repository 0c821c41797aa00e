/* SPDX-License-Identifier: GPL-2.0-only */
/* Which notices someone wants. */
#ifndef STEWARD_SCHEMA_INFORM_H
#define STEWARD_SCHEMA_INFORM_H

#include "notice.h"

#define STEWARD_ANY_LID		U32_MAX
#define STEWARD_ANY_TYPE	U16_MAX
#define STEWARD_ANY_NUMBER	U16_MAX
#define STEWARD_ANY_PRODUCER	0xffffff

/**
 * struct steward_filter - an InformInfo, in the one form that each has
 * @gid: the issuer's, or all zeros
 * @lid_begin: the issuer's lowest LID, or %STEWARD_ANY_LID, as always beside a GID
 * @lid_end: its highest; 0 beside %STEWARD_ANY_LID
 * @producer: the producer type or the vendor id, or %STEWARD_ANY_PRODUCER
 * @number: the trap number or the device id, or %STEWARD_ANY_NUMBER
 * @type: of the notice, or %STEWARD_ANY_TYPE
 * @generic: generic notices or vendors'; there is no wildcard
 */
struct steward_filter {
	u8 gid[STEWARD_GID_LEN];
	u32 lid_begin;
	u32 lid_end;
	u32 producer;
	u16 number;
	u16 type;
	bool generic;
};

/**
 * struct steward_source - a port to collect from, as netlink carries it
 * @guid: port GUID
 * @lid: its LID when last known, or 0
 */
struct steward_source {
	u64 guid;
	u32 lid;
} __packed;

extern const struct steward_schema steward_filter_schema;
extern const struct steward_schema steward_inform_event_schema;
extern const struct steward_schema steward_inform_counts_schema;
extern const struct steward_name steward_inform_kinds[];
extern const struct steward_name steward_inform_states[];

static inline bool steward_filter_has_gid(const struct steward_filter *filter)
{
	return memchr_inv(filter->gid, 0, sizeof(filter->gid));
}

/* A field that @record lacks is a wildcard. Refuses fields that contradict each other. */
int steward_filter_from_record(struct steward_filter *filter, const struct steward_record *record,
			       struct steward_error *error);
void steward_filter_to_record(const struct steward_filter *filter, struct steward_record *record);

#endif
