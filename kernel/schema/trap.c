// SPDX-License-Identifier: GPL-2.0-only
#include "text.h"
#include "trap.h"

static const struct steward_name events[] = {
	{ IB_STEWARD_TRAP_EVENT_TYPE_TRAP, "trap" },
	{}
};

const struct steward_name steward_trap_outcomes[] = {
	{ IB_STEWARD_TRAP_OUTCOME_UNCONFIRMED, "unconfirmed" },
	{ IB_STEWARD_TRAP_OUTCOME_REPRESSED, "repressed" },
	{ IB_STEWARD_TRAP_OUTCOME_FAILED, "failed" },
	{}
};

static const struct steward_field event_fields[] = {
	[IB_STEWARD_A_TRAP_EVENT_EVENT] = { "event", 8, STEWARD_FORM_NAMED, .names = events },
	[IB_STEWARD_A_TRAP_EVENT_OUTCOME] = {
		"outcome", 8, STEWARD_FORM_NAMED, .names = steward_trap_outcomes
	},
	[IB_STEWARD_A_TRAP_EVENT_SM_LID] = { "sm_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_EVENT_AUTOMATIC] = { "automatic", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_TRAP_EVENT_FORCED] = { "forced", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_TRAP_EVENT_REASON] = {
		"reason", STEWARD_RECORD_BYTES * BITS_PER_BYTE, STEWARD_FORM_TEXT
	},
};

const struct steward_schema steward_trap_event_schema = STEWARD_SCHEMA("trap event", event_fields);

static const struct steward_field stats_fields[] = {
	[IB_STEWARD_A_TRAP_STATS_TRAP_BUDGET] = { "trap_budget", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_PENDING] = { "traps_pending", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_SENT] = { "traps_sent", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_AUTOMATIC] = { "traps_automatic", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_FORCED] = { "traps_forced", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_REPRESSED] = { "traps_repressed", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_UNCONFIRMED] = {
		"traps_unconfirmed", 64, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_TRAP_STATS_TRAPS_FAILED] = { "traps_failed", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_TRAP_STATS_TRAPS_REFUSED] = { "traps_refused", 64, STEWARD_FORM_UINT },
};

const struct steward_schema steward_trap_stats_schema =
	STEWARD_SCHEMA("trap statistics", stats_fields, .pad = IB_STEWARD_A_TRAP_STATS_PAD);

const struct steward_trap_alias steward_trap_aliases[] = {
	{ "node_desc_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_NODE_DESC_CHANGE, true },
	{ "link_width_enabled_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_LINK_WIDTH_ENABLED_CHANGE, true },
	{ "link_speed_enabled_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_LINK_SPEED_ENABLED_CHANGE, true },
	{ "sm_priority_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_SM_PRIORITY_CHANGE, true },
	{ "hierarchy_info_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_HIERARCHY_INFO_CHANGE, true },
	{ "capability_mask2_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_CAPABILITY_MASK2_CHANGE, true },
	{ "link_width_downgrade_change", STEWARD_TRAP_LOCAL_CHANGE,
	  IB_STEWARD_A_NOTICE_LINK_WIDTH_DOWNGRADE_CHANGE, true },
	{ "mkey_lid", STEWARD_TRAP_MKEY, IB_STEWARD_A_NOTICE_DIRECTED, false },
	{ "mkey_dr", STEWARD_TRAP_MKEY, IB_STEWARD_A_NOTICE_DIRECTED, true },
	{}
};

/* As lenient about case and hyphens as every other name. */
static bool is_called(const char *name, const char *written)
{
	const struct steward_name list[] = { { .name = name }, {} };

	return steward_name_find(list, written);
}

static const struct steward_notice_kind *find_kind(const char *name)
{
	const struct steward_notice_kind *kind;

	for (kind = steward_notice_kinds; kind->name; kind++) {
		if (is_called(kind->name, name))
			return kind;
	}
	return NULL;
}

static const struct steward_trap_alias *find_alias(const char *name)
{
	const struct steward_trap_alias *alias;

	for (alias = steward_trap_aliases; alias->name; alias++) {
		if (is_called(alias->name, name))
			return alias;
	}
	return NULL;
}

/* What follows an equals sign may be a key. */
static int refuse_unknown(const char *word, struct steward_error *error)
{
	return steward_fail(error, -EINVAL, "unknown trap '%.*s'; see 'ibsteward trap list'",
			    (int)min_t(size_t, strcspn(word, "="), 64), word);
}

int steward_trap_number(const char *text, u16 *trap, struct steward_error *error)
{
	const struct steward_trap_alias *alias = find_alias(text);
	const struct steward_notice_kind *kind = find_kind(text);
	u64 number;

	if (alias)
		*trap = alias->trap;
	else if (kind && kind->generic)
		*trap = kind->trap;
	else if (!steward_text_number("trap", text, U16_MAX, &number, NULL))
		*trap = number;
	else
		return refuse_unknown(text, error);
	return 0;
}

int steward_trap_parse_name(struct steward_trap_request *request, const char *word,
			    struct steward_error *error)
{
	const struct steward_trap_alias *alias = find_alias(word);
	const struct steward_notice_kind *kind = find_kind(word);
	struct steward_record *notice = &request->notice;
	u16 trap;
	int err;

	steward_record_init(notice, &steward_notice_schema);
	request->force = false;
	request->dry_run = false;
	request->no_wait = false;
	request->timeout_ms = 0;

	steward_record_set(notice, IB_STEWARD_A_NOTICE_GENERIC, !kind || kind->generic);
	if (kind && !kind->generic)
		return 0;

	err = steward_trap_number(word, &trap, error);
	if (err)
		return err;
	steward_record_set(notice, IB_STEWARD_A_NOTICE_TRAP, trap);
	if (alias)
		steward_record_set(notice, alias->flag, alias->value);
	return steward_notice_kind_of(notice) ? 0 : refuse_unknown(word, error);
}

int steward_trap_parse_word(struct steward_trap_request *request, const char *word,
			    struct steward_error *error)
{
	struct steward_record *notice = &request->notice;

	if (!strcmp(word, "force")) {
		request->force = true;
		return 0;
	}
	/* A bare number is the port, as it is for ibsendtrap. */
	if (isdigit((unsigned char)word[0]) &&
	    !steward_record_has(notice, IB_STEWARD_A_NOTICE_PORT))
		return steward_text_value(notice, IB_STEWARD_A_NOTICE_PORT, word, error);
	return steward_text_assignment(notice, word, error);
}

static char *next_word(char **line)
{
	char *word;

	do
		word = strsep(line, " \t");
	while (word && !*word);
	return word;
}

int steward_trap_parse_line(struct steward_trap_request *request, char *line,
			    struct steward_error *error)
{
	char *word = next_word(&line);
	int err;

	if (!word)
		return steward_fail(error, -EINVAL, "no trap is named");
	err = steward_trap_parse_name(request, word, error);
	while (!err && (word = next_word(&line)))
		err = steward_trap_parse_word(request, word, error);
	return err;
}
