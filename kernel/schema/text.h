/* SPDX-License-Identifier: GPL-2.0-only */
/* Values as users write them, read alike by sysfs and the tool, and their text shown safely. */
#ifndef STEWARD_SCHEMA_TEXT_H
#define STEWARD_SCHEMA_TEXT_H

#include "field.h"

int steward_text_number(const char *name, const char *text, u64 limit, u64 *value,
			struct steward_error *error);
/* Whether it begins as a decimal number and ends with a letter. */
bool steward_text_has_unit(const char *text);
/* "30s", "5m", "2h", "7d", "250ms" or "1h30m", up to 3650d. */
int steward_text_duration(const char *name, const char *text, u64 *ms, struct steward_error *error);
int steward_text_delay(const char *name, const char *text, u16 *delay,
		       struct steward_error *error);
int steward_text_gid(const char *name, const char *text, u8 *gid, struct steward_error *error);
int steward_text_bitmap(const char *name, const char *text, u8 *bitmap, unsigned int bits,
			struct steward_error *error);
int steward_text_value(struct steward_record *record, unsigned int id, const char *text,
		       struct steward_error *error);
int steward_text_assignment(struct steward_record *record, const char *word,
			    struct steward_error *error);

/* Each does what the one before it does, and more. */
enum steward_escape {
	STEWARD_ESCAPE_INVALID,		/* bytes that are not UTF-8 become \xNN */
	STEWARD_ESCAPE_CONTROLS,	/* so do control characters */
	STEWARD_ESCAPE_WORD,		/* for NAME=VALUE: in quotes if need be, with \" and \\ */
};

#define STEWARD_ESCAPED_SIZE(len)	(4 * (len) + sizeof("\"\""))

/* Returns @escaped, which has that size for the length of @text. */
char *steward_text_escape(char *escaped, const char *text, enum steward_escape how);

/* What a misspelt word may have been meant for. Starts out zeroed; @text ends a message. */
struct steward_hint {
	unsigned int distance;
	char text[80];
};

void steward_hint_offer(struct steward_hint *hint, const char *word, const char *candidate);
struct steward_hint steward_hint_of_names(const struct steward_name *names, const char *word);
struct steward_hint steward_hint_of_fields(const struct steward_schema *schema, const char *word);

/* Bit @n of a big-endian bitmap of @len bytes. */
static inline bool steward_bitmap_test(const u8 *bitmap, size_t len, unsigned int n)
{
	return bitmap[len - 1 - n / BITS_PER_BYTE] & BIT(n % BITS_PER_BYTE);
}

#endif
