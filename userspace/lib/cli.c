// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "format.h"
#include "textfile.h"

#define PKEY_PARTITION	0x7fff

struct options options = {
	.program = "ibsteward",
	.port = -1,
	.retries = -1,
};

static void say(const char *message)
{
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", options.program, message);
}

void complain(const char *fmt, ...)
{
	char *message;
	va_list args;

	va_start(args, fmt);
	message = format_vescaped(fmt, args);
	va_end(args);
	say(message);
	free(message);
}

static __noreturn void end_with(enum exit_status status, const char *message)
{
	if (options.on_error)
		options.on_error(status, message);
	say(message);
	exit(status);
}

void die(enum exit_status status, const char *fmt, ...)
{
	/* Static, so that a leak checker does not count the last words. */
	static char *message;
	va_list args;

	va_start(args, fmt);
	message = format_vescaped(fmt, args);
	va_end(args);
	end_with(status, message);
}

void die_usage(const char *fmt, ...)
{
	static char *message;
	va_list args;

	va_start(args, fmt);
	message = format_vescaped(fmt, args);
	va_end(args);
	die(STATUS_USAGE, "%s; see 'ibsteward %s%s--help'", message, options.command ?: "",
	    options.command ? " " : "");
}

void die_if_refused(int err, const struct steward_error *error)
{
	if (err < 0)
		die(STATUS_USAGE, "%s", error->text);
}

void *allocated(void *pointer)
{
	if (!pointer)
		end_with(STATUS_FAILED, "out of memory");
	return pointer;
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		die(STATUS_FAILED, "cannot write the output: %s", strerror(errno));
}

u64 parse_number(const char *name, const char *text, u64 lowest, u64 highest)
{
	u64 value;

	if (steward_text_number(name, text, highest, &value, NULL) || value < lowest)
		die(STATUS_USAGE, "%s takes a number from %llu to %llu, not '%s'", name, lowest,
		    highest, text);
	return value;
}

u64 parse_ms(const char *name, const char *text, u64 lowest, u64 highest)
{
	struct steward_error error;
	u64 ms;

	if (!steward_text_has_unit(text))
		return parse_number(name, text, lowest, highest);
	die_if_refused(steward_text_duration(name, text, &ms, &error), &error);
	if (ms < lowest || ms > highest)
		die(STATUS_USAGE, "%s takes from %llu to %llu ms, not '%s'", name, lowest, highest,
		    text);
	return ms;
}

u16 parse_pkey(const char *name, const char *text)
{
	u16 pkey = parse_number(name, text, 0, U16_MAX);

	if (!(pkey & PKEY_PARTITION))
		die(STATUS_USAGE, "%s 0x%04x names no partition", name, pkey);
	return pkey;
}
