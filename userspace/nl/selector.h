/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * PORTS: how -C, the commands' arguments and boot.conf name local ports. It is a
 * list of terms, each a device, a pattern or a link layer, perhaps with a port.
 */
#ifndef IBSTEWARD_SELECTOR_H
#define IBSTEWARD_SELECTOR_H

#include "userspace/lib/cli.h"

#define SELECTOR_MAX_TERMS	1024

struct port;

struct port_term {
	char *device;	/* NULL for any */
	long num;	/* -1 for any, or for @nums */
	char *nums;	/* a pattern for the number, or NULL */
	char *text;	/* all of it, as a term again */
};

/* Starts out zeroed, and then selects every port. */
struct selector {
	struct port_term *terms;
	size_t count;
};

/* Adds the terms of @list. @num is the value of a -P. Either may be NULL. */
int selector_parse(struct selector *selector, const char *list, const char *num,
		   struct steward_error *error);
void selector_free(struct selector *selector);
/* What selector_parse() reads back. The caller frees it. */
char *selector_format(const struct selector *selector);
/* How many of the arguments of 'port set' are PORTS. */
int selector_count_words(char *const *words);

bool term_is_link_layer(const struct port_term *term);
/* Whether it is one device's name, rather than a pattern or a link layer. */
bool term_is_device(const struct port_term *term);
bool term_matches(const struct port_term *term, const struct port *port);
bool selector_matches(const struct selector *selector, const struct port *port);
/* Whether a term matches @port by its device's very name, and @with_num by its number. */
bool selector_names(const struct selector *selector, const struct port *port, bool with_num);

#endif
