/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one printer. A command opens objects and lists and puts named values in
 * them; closing the outermost one completes a JSON document, on one line. As
 * text, an object is an indented block with a value to a line, and a row is an
 * object on one line as name=value. Inside a list, names are NULL.
 */
#ifndef IBSTEWARD_PRINT_H
#define IBSTEWARD_PRINT_H

#include "cli.h"

/* As text, a named object or list is headed by its name. */
void print_open_object(const char *name);
/* An object whose text is headed by @fmt instead. */
__printf(2, 3) void print_open_titled(const char *name, const char *fmt, ...);
void print_open_row(const char *name);
void print_open_list(const char *name);
/* A list that the text neither heads nor indents. */
void print_open_items(const char *name);
/* The same as a document's first member, holding objects that are not kept in memory. */
void print_open_stream(const char *name);
void print_close(void);
/* A document that is one such list. */
void print_open_document(const char *name);
void print_close_document(void);

/* Until turned off, values go to JSON alone, for what the text says in its own way. */
void print_json_only(bool on);
/* Text alone: a line of a block, or a word of a row. Control characters are escaped. */
__printf(1, 2) void print_text(const char *fmt, ...);
/* Part of a monitoring plug-in's line. A bar is escaped too: performance data would follow it. */
void print_plug_in_text(const char *text);

void print_uint(const char *name, u64 value);
void print_real(const char *name, double value);
/* A string in JSON if @bits exceeds 32. */
void print_hex(const char *name, u64 value, unsigned int bits);
/* Also names the bits that are set: in JSON, as the list NAME_flags. */
void print_flags(const char *name, u32 value, unsigned int bits, const struct steward_name *names);
void print_bool(const char *name, bool value);
/* Any bytes: escaped in text, made valid UTF-8 in JSON. */
void print_string(const char *name, const char *value);
/* JSON's null, shown as @text. */
void print_unknown(const char *name, const char *text);
void print_field(const struct steward_record *record, unsigned int id);
/* Every field that is present, secret ones included. */
void print_record(const struct steward_record *record);

#endif
