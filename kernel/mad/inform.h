/* SPDX-License-Identifier: GPL-2.0-only */
/* The InformInfo attribute on either wire, and the notices that it selects. */
#ifndef STEWARD_MAD_INFORM_H
#define STEWARD_MAD_INFORM_H

#include "notice.h"
#include "schema/inform.h"

#define STEWARD_INFORM_MAX_SIZE	40

/* RespTimeValue: 4.096 us << 18 is about a second. */
#define STEWARD_RESPONSE_TIME	18
#define STEWARD_RESPONSE_TIMES	32

/* Refuses, with -ERANGE, LIDs that no port on @wire can have. */
int steward_filter_check(const struct steward_filter *filter, enum steward_wire wire,
			 struct steward_error *error);
bool steward_filter_equal(const struct steward_filter *a, const struct steward_filter *b);
bool steward_filter_match(const struct steward_filter *filter, const struct steward_record *notice);

size_t steward_inform_size(enum steward_wire wire);
/* Writes steward_inform_size() bytes. @filter has passed steward_filter_check(). */
void steward_inform_encode(enum steward_wire wire, const struct steward_filter *filter,
			   bool subscribe, u8 response_time, u8 *bytes);

/* InformInfoRecord, in which the SA lists a subscription. */
#define STEWARD_INFORM_RECORD_BY_SUBSCRIBER	BIT(0)

size_t steward_inform_record_size(enum steward_wire wire);
/* Names the subscriber in a query: InfiniBand takes its GID, and Omni-Path its LID. */
void steward_inform_record_select(enum steward_wire wire, const u8 *gid, u32 lid, u8 *record);
bool steward_inform_record_is(enum steward_wire wire, const u8 *record,
			      const struct steward_filter *filter, u8 response_time);

#endif
