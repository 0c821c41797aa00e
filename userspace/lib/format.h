/* SPDX-License-Identifier: GPL-2.0-only */
/* Values as strings. The caller frees each result. */
#ifndef IBSTEWARD_FORMAT_H
#define IBSTEWARD_FORMAT_H

#include "cli.h"

__printf(1, 2) char *format(const char *fmt, ...);
/* Safe on a terminal: control characters and invalid UTF-8 become \xNN. */
char *format_escaped(const char *text);
__printf(1, 0) char *format_vescaped(const char *fmt, va_list args);
/* The same as the value of a NAME=VALUE, in quotes if it needs them. */
char *format_word(const char *text);
/* Only invalid UTF-8 becomes \xNN. */
char *format_utf8(const char *text);
/* The set bits of a big-endian bitmap: "1-4,7", or "none". */
char *format_bitmap(const u8 *bitmap, size_t len);
/* Zero-padded to @bits. */
char *format_hex(u64 value, unsigned int bits);
/* A table entry: "3:46". */
char *format_delay(u16 delay);
/* A bitmap field of any width as big-endian bytes. Returns their number. */
size_t format_field_bitmap(const struct steward_record *record, unsigned int id,
			   u8 bitmap[STEWARD_RECORD_BYTES]);
/* A field as steward_text_value() reads it back. */
char *format_field(const struct steward_record *record, unsigned int id);

#endif
