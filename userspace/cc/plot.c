// SPDX-License-Identifier: GPL-2.0-only
#include <langinfo.h>
#include <locale.h>

#include "userspace/lib/print.h"
#include "plot.h"

#define COLUMNS		64
#define ROWS		8
#define STEPS		8	/* of height, within one character */
#define GLYPH_MAX	3
#define LABEL_WIDTH	8

struct glyphs {
	const char *steps[STEPS + 1];
	const char *upright, *corner, *level;
};

static const struct glyphs blocks = {
	{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }, "│", "└", "─"
};

static const struct glyphs ascii = {
	{ " ", "_", ".", ".", ":", ":", ":", "#", "#" }, "|", "+", "-"
};

static const struct glyphs *glyphs_for_locale(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
	bool utf8;

	if (!locale)
		return &ascii;
	utf8 = !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");
	freelocale(locale);
	return utf8 ? &blocks : &ascii;
}

/* multiplier / 2^shift, in eighths so that it stays whole. */
static u32 delay_of(u16 entry)
{
	return FIELD_GET(STEWARD_DELAY_MULTIPLIER, entry) * 8 >>
	       FIELD_GET(STEWARD_DELAY_SHIFT, entry);
}

/* A column shows the longest of its entries, so that no spike is hidden. */
static u32 fill_columns(const u16 *entries, size_t count, u32 *delays, size_t columns)
{
	u32 peak = 0;
	size_t i;

	for (i = 0; i < count; i++) {
		u32 *column = &delays[i * columns / count];

		*column = max(*column, delay_of(entries[i]));
		peak = max(peak, *column);
	}
	return peak;
}

static void draw_row(const struct glyphs *glyphs, const u32 *delays, size_t columns, u32 peak,
		     u32 row)
{
	char line[COLUMNS * GLYPH_MAX + 1], label[16] = "";
	char *end = line, *inked = line;
	size_t i;

	for (i = 0; i < columns; i++) {
		u32 height = DIV_ROUND_UP(delays[i] * ROWS * STEPS, peak);
		u32 step = height > row * STEPS ? min_t(u32, height - row * STEPS, STEPS) : 0;

		end = stpcpy(end, glyphs->steps[step]);
		if (step)
			inked = end;
	}
	*inked = '\0';
	if (row == ROWS - 1)
		snprintf(label, sizeof(label), "%.7g", peak / 8.0);
	print_text("%*s %s%s", LABEL_WIDTH, label, glyphs->upright, line);
}

static void draw_axis(const struct glyphs *glyphs, size_t columns, size_t count)
{
	char line[COLUMNS * GLYPH_MAX + 1] = "";
	char *end = line;
	size_t i;

	for (i = 0; i < columns; i++)
		end = stpcpy(end, glyphs->level);
	print_text("%*d %s%s", LABEL_WIDTH, 0, glyphs->corner, line);
	print_text("%*s  0%*zu", LABEL_WIDTH, "index", (int)columns - 1, count - 1);
}

void cc_plot(const u16 *entries, size_t count)
{
	size_t columns = min_t(size_t, count, COLUMNS);
	const struct glyphs *glyphs;
	u32 delays[COLUMNS] = {};
	u32 peak, row;

	peak = fill_columns(entries, count, delays, columns);
	if (!peak || count < 2)
		return;
	glyphs = glyphs_for_locale();
	print_text("delay (multiplier / 2^shift)");
	for (row = ROWS; row--;)
		draw_row(glyphs, delays, columns, peak, row);
	draw_axis(glyphs, columns, count);
}
