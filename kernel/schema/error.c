// SPDX-License-Identifier: GPL-2.0-only
#include "error.h"

void steward_error_set(struct steward_error *error, const char *fmt, ...)
{
	va_list args;

	if (!error)
		return;

	va_start(args, fmt);
	vsnprintf(error->text, sizeof(error->text), fmt, args);
	va_end(args);
}
