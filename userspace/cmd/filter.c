// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/trap.h"
#include "userspace/lib/command.h"
#include "userspace/lib/textfile.h"
#include "filter.h"

static void set_once(struct steward_record *filter, unsigned int id, u64 value)
{
	if (steward_record_has(filter, id))
		die(STATUS_USAGE, "%s is given twice", filter->schema->fields[id].name);
	steward_record_set(filter, id, value);
}

void filter_parse_trap(struct steward_record *filter, const char *text)
{
	struct steward_error error;
	u16 trap;

	die_if_refused(steward_trap_number(text, &trap, &error), &error);
	set_once(filter, IB_STEWARD_A_FILTER_TRAP, trap);
}

static void parse_lids(struct steward_record *filter, const char *text)
{
	char *first = allocated(strdup(text));
	char *dash = *first ? strchr(first + 1, '-') : NULL;

	if (dash) {
		*dash = '\0';
		set_once(filter, IB_STEWARD_A_FILTER_ISSUER_LID_END,
			 parse_number("issuer_lid", dash + 1, 0, U32_MAX));
	}
	set_once(filter, IB_STEWARD_A_FILTER_ISSUER_LID,
		 parse_number("issuer_lid", first, 0, U32_MAX));
	free(first);
}

void filter_parse(struct steward_record *filter, const char *word)
{
	const char *trap = text_value_of(word, "trap");
	const char *lids = text_value_of(word, "issuer_lid");
	struct steward_error error;

	if (trap)
		filter_parse_trap(filter, trap);
	else if (lids)
		parse_lids(filter, lids);
	else
		die_if_refused(steward_text_assignment(filter, word, &error), &error);
}

void filter_check(const struct steward_record *filter)
{
	struct steward_filter checked;
	struct steward_error error;

	die_if_refused(steward_filter_from_record(&checked, filter, &error), &error);
}

void filter_complete(int argc, char **argv)
{
	offer_fields(&steward_filter_schema);
}
