// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"
#include "findings.h"

static u32 *ignored;
static size_t ignored_count;

void findings_ignore_kind(u32 kind)
{
	ignored = array_grow(ignored, ignored_count, sizeof(*ignored));
	ignored[ignored_count++] = kind;
}

void findings_ignore(char *list, const struct steward_name *own_kinds)
{
	const struct steward_name *kind;
	const char *word;

	while ((word = text_next_word(&list, ", "))) {
		kind = own_kinds ? steward_name_find(own_kinds, word) : NULL;
		if (!kind)
			kind = steward_name_find(steward_finding_kind_names, word);
		if (!kind)
			die_usage("--ignore: '%s' is no kind of finding%s", word,
				  steward_hint_of_names(steward_finding_kind_names, word).text);
		findings_ignore_kind(kind->value);
	}
}

bool findings_are_ignored(u32 kind)
{
	for (size_t i = 0; i < ignored_count; i++) {
		if (ignored[i] == kind)
			return true;
	}
	return false;
}

bool findings_ignore_any(void)
{
	return ignored_count;
}

const struct steward_finding *findings_find(const struct steward_finding *findings, size_t count,
					    u32 kind)
{
	const struct steward_finding *finding;

	array_for_each(finding, findings, count) {
		if (finding->kind == kind)
			return finding;
	}
	return NULL;
}

const char *health_word(enum ib_steward_health health)
{
	static const char *const words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };
	static const char *const coloured[] = {
		"\033[32mOK\033[m", "\033[33mWARNING\033[m", "\033[1;31mCRITICAL\033[m",
		"\033[35mUNKNOWN\033[m",
	};
	bool plain = !isatty(STDOUT_FILENO) || *(getenv("NO_COLOR") ?: "") ||
		     !strcmp(getenv("TERM") ?: "dumb", "dumb");

	return (plain ? words : coloured)[health];
}

char *finding_format_briefly(const struct steward_finding *finding, const char *peer)
{
	char *text = format("%s: %s%s%s", steward_finding_subject(finding), finding->found,
			    finding->far_end ? " at " : "",
			    finding->far_end ? peer ?: "the far end" : "");
	char *escaped = format_escaped(text);

	free(text);
	return escaped;
}
