/* SPDX-License-Identifier: GPL-2.0-only */
/* Values as users write them, read alike by sysfs and the tool. */
#ifndef STEWARD_SCHEMA_TEXT_H
#define STEWARD_SCHEMA_TEXT_H

#include "field.h"

int steward_text_number(const char *name, const char *text, u64 limit, u64 *value,
			struct steward_error *error);
int steward_text_delay(const char *name, const char *text, u16 *delay,
		       struct steward_error *error);
int steward_text_gid(const char *name, const char *text, u8 *gid, struct steward_error *error);
int steward_text_bitmap(const char *name, const char *text, u8 *bitmap, unsigned int bits,
			struct steward_error *error);
int steward_text_value(struct steward_record *record, unsigned int id, const char *text,
		       struct steward_error *error);
int steward_text_assignment(struct steward_record *record, const char *word,
			    struct steward_error *error);

/* Bit @n of a big-endian bitmap of @len bytes. */
static inline bool steward_bitmap_test(const u8 *bitmap, size_t len, unsigned int n)
{
	return bitmap[len - 1 - n / BITS_PER_BYTE] & BIT(n % BITS_PER_BYTE);
}

#endif
