/* SPDX-License-Identifier: GPL-2.0-only */
/* The InformInfo attribute: which notices someone wants. */
#ifndef STEWARD_WIRE_INFORM_H
#define STEWARD_WIRE_INFORM_H

#include "notice.h"

#define STEWARD_INFORM_MAX_SIZE	40

/* RespTimeValue: 4.096 us << 18 is about a second. */
#define STEWARD_RESPONSE_TIME	18
#define STEWARD_RESPONSE_TIMES	32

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

int steward_filter_from_record(struct steward_filter *filter, const struct steward_record *record,
			       struct steward_error *error);
void steward_filter_to_record(const struct steward_filter *filter, struct steward_record *record);
int steward_filter_check(const struct steward_filter *filter, enum steward_wire wire,
			 struct steward_error *error);
bool steward_filter_equal(const struct steward_filter *a, const struct steward_filter *b);
bool steward_filter_match(const struct steward_filter *filter, const struct steward_record *notice);

size_t steward_inform_size(enum steward_wire wire);
void steward_inform_encode(enum steward_wire wire, const struct steward_filter *filter,
			   bool subscribe, u8 response_time, u8 *bytes);

#endif
