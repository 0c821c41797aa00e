// SPDX-License-Identifier: GPL-2.0-only
/* Host lists, against ClusterShell's nodeset. */
#include "userspace/fabric/hostlist.h"
#include "userspace/lib/format.h"
#include "expect.h"

#define MAX_NAMES 4096

struct names {
	char *names[MAX_NAMES];
	size_t count;
};

static int add(const char *name, void *context, struct steward_error *error)
{
	struct names *names = context;

	names->names[names->count++] = format("%s", name);
	return 0;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, each once, and joined by blanks. Empties @names. */
static char *join(struct names *names)
{
	size_t len;
	char *text;
	FILE *to = open_memstream(&text, &len);

	qsort(names->names, names->count, sizeof(char *), compare);
	for (size_t i = 0; i < names->count; i++) {
		if (!i || strcmp(names->names[i - 1], names->names[i]))
			fprintf(to, "%s ", names->names[i]);
	}
	while (names->count)
		free(names->names[--names->count]);
	fclose(to);
	return text;
}

static void expand(const char *list, struct names *names)
{
	char *copy = format("%s", list), *rest = copy, *item;

	while ((item = hostlist_next(&rest)))
		hostlist_expand(item, add, names, NULL);
	free(copy);
}

static char *run_nodeset(const char *option, const char *list)
{
	char *command = format("nodeset %s '%s'", option, list), *line = NULL;
	FILE *from = popen(command, "r");
	size_t size;

	if (getline(&line, &size, from) <= 0 || pclose(from))
		abort();
	line[strcspn(line, "\n")] = '\0';
	free(command);
	return line;
}

static void expect_same_names(struct __test_metadata *_metadata, const char *ours,
			      const char *theirs)
{
	char *words = run_nodeset("-e -S ,", theirs), *first, *second;
	static struct names names;

	expand(ours, &names);
	first = join(&names);
	expand(words, &names);
	second = join(&names);
	EXPECT_STREQ(second, first);
	free(second);
	free(first);
	free(words);
}

TEST(lists_expand_as_nodeset_expands_them)
{
	static const char *const lists[] = {
		"gpu[001-064,070]", "n[8-12]", "n[098-102]", "r[1-3]n[01-04]-ib0", "a,b[1,3],c7",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		expect_same_names(_metadata, lists[i], lists[i]);
}

TEST(what_is_folded_means_the_same_to_nodeset)
{
	static const struct {
		const char *before;
		int width;
		const char *after;
	} shapes[] = { { "gpu", 3, "" }, { "n", 1, "" }, { "r2n", 2, "-ib0" }, { "r", 1, "n07" } };
	static struct names names;

	srand(18);
	for (int round = 0; round < 6; round++) {
		char *folded, *plain;

		for (int i = 0; i < 40 * round + 2; i++) {
			int n = rand() % ARRAY_SIZE(shapes);

			names.names[names.count++] =
				format("%s%0*d%s", shapes[n].before, shapes[n].width, rand() % 120,
				       shapes[n].after);
		}
		folded = hostlist_fold(names.names, names.count);
		plain = join(&names);
		for (char *blank = plain; (blank = strchr(blank, ' '));)
			*blank = blank[1] ? ',' : '\0';
		expect_same_names(_metadata, plain, folded);
		free(plain);
		free(folded);
	}
}

TEST(one_family_is_folded_as_nodeset_folds_it)
{
	static const char list[] = "gpu[120-184],gpu[040-119],gpu007,gpu040";
	char *theirs = run_nodeset("-f", list), *ours;
	static struct names names;

	expand(list, &names);
	ours = hostlist_fold(names.names, names.count);
	EXPECT_STREQ(theirs, ours);
	free(join(&names));
	free(theirs);
	free(ours);
}

TEST_HARNESS_MAIN
