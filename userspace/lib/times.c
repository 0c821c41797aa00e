// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "format.h"
#include "times.h"

#define MINUTE_MS	60000ULL
#define HOUR_MS		(60 * MINUTE_MS)
/* Nanoseconds fit 64 bits until 2554. */
#define FIRST_YEAR	1971
#define LAST_YEAR	2500

u64 parse_duration(const char *name, const char *text)
{
	struct steward_error error;
	u64 ms;

	die_if_refused(steward_text_duration(name, text, &ms, &error), &error);
	return ms;
}

static const char *read_fraction(const char *text, u64 *ns)
{
	u64 weight = NS_PER_S;

	for (; isdigit((unsigned char)*text); text++) {
		weight /= 10;
		*ns += (*text - '0') * weight;
	}
	return text;
}

/* Returns what follows the date and any time of day, or NULL. */
static const char *read_calendar(const char *text, struct tm *tm, u64 *ns)
{
	text = strptime(text, "%Y-%m-%d", tm);
	if (text && (*text == 'T' || *text == ' ')) {
		text = strptime(text + 1, "%H:%M", tm);
		if (text && *text == ':') {
			text = strptime(text + 1, "%S", tm);
			if (text && *text == '.')
				text = read_fraction(text + 1, ns);
		}
	}
	return text;
}

static int date_read(const char *name, const char *text, u64 *ns, struct steward_error *error)
{
	struct tm tm = { .tm_isdst = -1 }, zone = {}, written;
	const char *rest;
	time_t seconds;
	bool local;

	*ns = 0;
	rest = read_calendar(text, &tm, ns);
	local = rest && !*rest;
	if (rest && !local)
		rest = strptime(rest, "%z", &zone);
	if (!rest || *rest)
		return steward_fail(error, -EINVAL,
				    "%s takes a time such as 2h, 2026-03-01 or '2026-03-01 14:05'",
				    name);
	if (tm.tm_year + 1900 < FIRST_YEAR || tm.tm_year + 1900 > LAST_YEAR)
		return steward_fail(error, -ERANGE, "%s takes the years %u to %u", name, FIRST_YEAR,
				    LAST_YEAR);

	written = tm;
	seconds = local ? mktime(&tm) : timegm(&tm) - zone.tm_gmtoff;
	if (tm.tm_mday != written.tm_mday)
		return steward_fail(error, -ERANGE, "%s: that month has no day %d", name,
				    written.tm_mday);
	*ns += seconds * NS_PER_S;
	return 0;
}

int moment_read(const char *name, const char *text, u64 now_ns, u64 *ns,
		struct steward_error *error)
{
	u64 ms;
	int err = steward_text_duration(name, text, &ms, error);

	if (err == -EINVAL)
		return date_read(name, text, ns, error);
	if (!err)
		*ns = now_ns - min(now_ns, ms * NS_PER_MS);
	return err;
}

char *format_moment(u64 ns)
{
	time_t seconds = ns / NS_PER_S;
	char text[32];
	struct tm tm;

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &tm));
	return format("%s.%06lluZ", text, ns % NS_PER_S / 1000);
}

char *format_duration(u64 ms)
{
	if (ms < 1000)
		return format("%llu ms", ms);
	if (ms < 2 * MINUTE_MS)
		return format("%.3g s", ms / 1000.0);
	if (ms < 2 * HOUR_MS)
		return format("%llu min", ms / MINUTE_MS);
	return format("%llu h", ms / HOUR_MS);
}
