/* SPDX-License-Identifier: GPL-2.0-only */
/* Records in a few bytes, for keeping many. The form never leaves the module. */
#ifndef STEWARD_CORE_PACK_H
#define STEWARD_CORE_PACK_H

#include "schema/field.h"

size_t steward_record_pack(const struct steward_record *record, u8 *packed);
const u8 *steward_record_unpack(struct steward_record *record, const struct steward_schema *schema,
				const u8 *packed);

#endif
