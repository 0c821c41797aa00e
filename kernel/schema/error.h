/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STEWARD_SCHEMA_ERROR_H
#define STEWARD_SCHEMA_ERROR_H

#include "base.h"

/**
 * struct steward_error - why something was refused, in words for the user
 * @text: one clause without a full stop; never holds a key
 * @unknown: the netlink attribute that this release does not have, if that is why
 *
 * Netlink passes it on as the extack message, sysfs as a log line.
 */
struct steward_error {
	char text[200];
	const void *unknown;
};

__printf(2, 3) void steward_error_set(struct steward_error *error, const char *fmt, ...);

/* Evaluates to @err, with the words left in @error unless that is NULL. */
#define steward_fail(error, err, ...) (steward_error_set(error, __VA_ARGS__), (err))

#endif
