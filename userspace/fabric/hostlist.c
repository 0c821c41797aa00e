// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "hostlist.h"

#define DIGITS		"0123456789"
/* Any number of this many digits fits in 64 bits. */
#define MAX_DIGITS	18

char *hostlist_next(char **rest)
{
	char *item = *rest, *next;
	bool inside = false;

	if (!item)
		return NULL;
	for (next = item; *next && (inside || *next != ','); next++)
		inside = *next == '[' || (inside && *next != ']');
	*rest = *next ? next + 1 : NULL;
	*next = '\0';
	return item;
}

/* The first number says how many digits each has at least. */
struct range {
	u64 first;
	u64 last;
	int width;
};

struct expansion {
	char name[HOSTLIST_MAX_LEN + 1];
	int (*each)(const char *name, void *context, struct steward_error *error);
	void *context;
	struct steward_error *error;
};

static const char *find_ranges(const char *text)
{
	while (*(text = strchrnul(text, '[')) && !isdigit((u8)text[1]))
		text++;
	return text;
}

/* Returns how many digits it took. */
static int take_number(const char **text, u64 *value)
{
	size_t len = strspn(*text, DIGITS);

	if (!len || len > MAX_DIGITS)
		return 0;
	*value = strtoull(*text, NULL, 10);
	*text += len;
	return len;
}

/* Moves from the bracket or comma before a range to the one after it. */
static bool take_range(const char **text, struct range *range)
{
	++*text;
	range->width = take_number(text, &range->first);
	range->last = range->first;
	if (range->width && **text == '-') {
		++*text;
		if (!take_number(text, &range->last))
			return false;
	}
	return range->width && (**text == ',' || **text == ']');
}

static int check_item(const char *item, struct steward_error *error)
{
	const char *text = item, *ranges;
	struct range range = {};
	u64 names = 1, numbers;
	size_t len = 0;
	int width;

	while (*(ranges = find_ranges(text))) {
		len += ranges - text;
		for (text = ranges, numbers = 0, width = 0; *text != ']';) {
			if (!take_range(&text, &range))
				return steward_fail(error, -EINVAL,
						    "'%.40s' is not a host list such as gpu[001-064,070]",
						    item);
			if (range.first > range.last)
				return steward_fail(error, -EINVAL,
						    "the range %llu-%llu of '%.40s' runs backwards",
						    range.first, range.last, item);
			numbers += range.last - range.first + 1;
			if (numbers > HOSTLIST_MAX_NAMES / names)
				return steward_fail(error, -E2BIG,
						    "'%.40s' has more than %u names", item,
						    HOSTLIST_MAX_NAMES);
			width = max(width, snprintf(NULL, 0, "%0*llu", range.width, range.last));
		}
		names *= numbers;
		len += width;
		text++;
	}
	if (len + strlen(text) > HOSTLIST_MAX_LEN)
		return steward_fail(error, -E2BIG, "'%.40s...' is longer than a name's %u bytes",
				    item, HOSTLIST_MAX_LEN);
	return 0;
}

/* The name has @len bytes so far, and @text is what remains of the item. */
static int expand(struct expansion *expansion, size_t len, const char *text)
{
	const char *ranges = find_ranges(text);
	char *end = mempcpy(expansion->name + len, text, ranges - text);
	struct range range = {};
	int err = 0, width;

	*end = '\0';
	if (!*ranges)
		return expansion->each(expansion->name, expansion->context, expansion->error);

	len = end - expansion->name;
	text = strchr(ranges, ']') + 1;
	while (!err && *ranges != ']' && take_range(&ranges, &range)) {
		for (u64 number = range.first; !err && number <= range.last; number++) {
			width = sprintf(end, "%0*llu", range.width, number);
			err = expand(expansion, len + width, text);
		}
	}
	return err;
}

int hostlist_expand(const char *item,
		    int (*each)(const char *name, void *context, struct steward_error *error),
		    void *context, struct steward_error *error)
{
	struct expansion expansion = { .each = each, .context = context, .error = error };
	int err = check_item(item, error);

	if (err)
		return err;
	return expand(&expansion, 0, item);
}

/* A name, cut around one of its numbers. */
struct cut_name {
	const char *text;
	int start;
	int width;	/* its digits, or 0 if the name has no such number */
	u64 value;
};

/* @place counts the name's numbers from 0. Returns whether it has that many. */
static bool cut_at(struct cut_name *name, unsigned int place)
{
	const char *next = name->text + strcspn(name->text, DIGITS);
	bool found;

	for (; place && *next; place--) {
		next += strspn(next, DIGITS);
		next += strcspn(next, DIGITS);
	}
	found = *next;
	name->start = next - name->text;
	name->value = 0;
	name->width = take_number(&next, &name->value);
	if (!name->width)
		name->start = strlen(name->text);
	return found;
}

static const char *suffix_of(const struct cut_name *name)
{
	return name->text + name->start + name->width;
}

/* Names that differ in nothing but their numbers are of one family. */
static int compare_families(const void *left, const void *right)
{
	const char *a = ((const struct cut_name *)left)->text;
	const char *b = ((const struct cut_name *)right)->text;

	while (*a && (*a == *b || (isdigit((u8)*a) && isdigit((u8)*b)))) {
		a += strspn(a, DIGITS) ?: 1;
		b += strspn(b, DIGITS) ?: 1;
	}
	return (u8)*a - (u8)*b;
}

static int compare_surroundings(const struct cut_name *a, const struct cut_name *b)
{
	return compare_numbers(a->start, b->start) ?: memcmp(a->text, b->text, a->start) ?:
	       compare_numbers(!a->width, !b->width) ?: strverscmp(suffix_of(a), suffix_of(b));
}

static int compare_cuts(const void *left, const void *right)
{
	const struct cut_name *a = left, *b = right;

	return compare_surroundings(a, b) ?: compare_numbers(a->width, b->width) ?:
	       compare_numbers(a->value, b->value);
}

/* Sorts @names, and returns how many items they make when folded at @place, or 0. */
static size_t sort_at(struct cut_name *names, size_t count, unsigned int place)
{
	size_t i, items = 1;
	bool found = false;

	for (i = 0; i < count; i++)
		found = cut_at(&names[i], place);
	qsort(names, count, sizeof(*names), compare_cuts);
	for (i = 1; i < count; i++)
		items += !!compare_surroundings(&names[i - 1], &names[i]);
	return found ? items : 0;
}

static bool extends(const struct cut_name *first, const struct cut_name *name)
{
	return name->value - name[-1].value <= 1 &&
	       name->width == snprintf(NULL, 0, "%0*llu", first->width, name->value);
}

static void put_item(FILE *to, const struct cut_name *names, size_t count)
{
	const struct cut_name *first, *last, *end = names + count;

	if (!compare_cuts(names, end - 1)) {
		fputs(names->text, to);
		return;
	}
	fprintf(to, "%.*s", names->start, names->text);
	for (first = names; first < end; first = last + 1) {
		for (last = first; last + 1 < end && extends(first, last + 1);)
			last++;
		fprintf(to, "%c%0*llu", first == names ? '[' : ',', first->width, first->value);
		if (last->value > first->value)
			fprintf(to, "-%0*llu", last->width, last->value);
	}
	fprintf(to, "]%s", suffix_of(names));
}

/* Of several numbers, as in "r1n07-ib0", the one that leaves the fewest items is folded. */
static void put_family(FILE *to, struct cut_name *names, size_t count)
{
	size_t i, first, items, fewest = count;
	unsigned int place, best = 0;

	for (place = 0; (items = sort_at(names, count, place)); place++) {
		if (items <= fewest) {
			fewest = items;
			best = place;
		}
	}
	sort_at(names, count, best);
	for (first = 0, i = 1; i <= count; i++) {
		if (i < count && !compare_surroundings(&names[first], &names[i]))
			continue;
		fputs(ftell(to) ? "," : "", to);
		put_item(to, names + first, i - first);
		first = i;
	}
}

char *hostlist_fold(char *const *names, size_t count)
{
	struct cut_name *cuts = allocated(calloc(count + 1, sizeof(*cuts)));
	size_t i, first, len;
	char *text;
	FILE *to = allocated(open_memstream(&text, &len));

	for (i = 0; i < count; i++)
		cuts[i].text = names[i];
	qsort(cuts, count, sizeof(*cuts), compare_families);
	for (first = 0, i = 1; i <= count; i++) {
		if (i < count && !compare_families(&cuts[first], &cuts[i]))
			continue;
		put_family(to, cuts + first, i - first);
		first = i;
	}
	free(cuts);
	return allocated(fclose(to) ? NULL : text);
}
