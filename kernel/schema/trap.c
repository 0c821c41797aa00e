// SPDX-License-Identifier: GPL-2.0-only
#include "text.h"
#include "trap.h"

#define ID(name)	IB_STEWARD_A_NOTICE_##name
#define EVENT(name)	IB_STEWARD_A_TRAP_EVENT_##name
#define STAT(name)	IB_STEWARD_A_TRAP_STATS_##name

static const struct steward_name events[] = {
	{ IB_STEWARD_TRAP_EVENT_TYPE_TRAP, "trap" },
	{}
};

static const struct steward_name outcomes[] = {
	{ IB_STEWARD_TRAP_OUTCOME_UNCONFIRMED, "unconfirmed" },
	{ IB_STEWARD_TRAP_OUTCOME_REPRESSED, "repressed" },
	{ IB_STEWARD_TRAP_OUTCOME_FAILED, "failed" },
	{}
};

static const struct steward_field event_fields[] = {
	[EVENT(EVENT)] = STEWARD_FIELD("event", 8, NAMED, .names = events),
	[EVENT(OUTCOME)] = STEWARD_FIELD("outcome", 8, NAMED, .names = outcomes),
	[EVENT(SM_LID)] = STEWARD_FIELD("sm_lid", 32, UINT),
	[EVENT(AUTOMATIC)] = STEWARD_FIELD("automatic", 1, BOOL),
	[EVENT(FORCED)] = STEWARD_FIELD("forced", 1, BOOL),
	[EVENT(REASON)] = STEWARD_FIELD("reason", STEWARD_RECORD_BYTES * BITS_PER_BYTE, TEXT),
};

const struct steward_schema steward_trap_event_schema = STEWARD_SCHEMA("trap event", event_fields);

static const struct steward_field stats_fields[] = {
	[STAT(TRAP_BUDGET)] = STEWARD_FIELD("trap_budget", 32, UINT),
	[STAT(TRAPS_PENDING)] = STEWARD_FIELD("traps_pending", 32, UINT),
	[STAT(TRAPS_SENT)] = STEWARD_FIELD("traps_sent", 64, UINT),
	[STAT(TRAPS_AUTOMATIC)] = STEWARD_FIELD("traps_automatic", 64, UINT),
	[STAT(TRAPS_FORCED)] = STEWARD_FIELD("traps_forced", 64, UINT),
	[STAT(TRAPS_REPRESSED)] = STEWARD_FIELD("traps_repressed", 64, UINT),
	[STAT(TRAPS_UNCONFIRMED)] = STEWARD_FIELD("traps_unconfirmed", 64, UINT),
	[STAT(TRAPS_FAILED)] = STEWARD_FIELD("traps_failed", 64, UINT),
	[STAT(TRAPS_REFUSED)] = STEWARD_FIELD("traps_refused", 64, UINT),
};

const struct steward_schema steward_trap_stats_schema =
	STEWARD_SCHEMA("trap statistics", stats_fields, .pad = STAT(PAD));

#define CHANGE(name, flag) { name, STEWARD_TRAP_LOCAL_CHANGE, ID(flag), true }

const struct steward_trap_alias steward_trap_aliases[] = {
	CHANGE("node_desc_change", NODE_DESC_CHANGE),
	CHANGE("link_width_enabled_change", LINK_WIDTH_ENABLED_CHANGE),
	CHANGE("link_speed_enabled_change", LINK_SPEED_ENABLED_CHANGE),
	CHANGE("sm_priority_change", SM_PRIORITY_CHANGE),
	CHANGE("hierarchy_info_change", HIERARCHY_INFO_CHANGE),
	CHANGE("capability_mask2_change", CAPABILITY_MASK2_CHANGE),
	CHANGE("link_width_downgrade_change", LINK_WIDTH_DOWNGRADE_CHANGE),
	{ "mkey_lid", STEWARD_TRAP_MKEY, ID(DIRECTED), false },
	{ "mkey_dr", STEWARD_TRAP_MKEY, ID(DIRECTED), true },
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
	request->timeout_ms = 0;

	steward_record_set(notice, ID(GENERIC), !kind || kind->generic);
	if (kind && !kind->generic)
		return 0;

	err = steward_trap_number(word, &trap, error);
	if (err)
		return err;
	steward_record_set(notice, ID(TRAP), trap);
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
	if (isdigit((unsigned char)word[0]) && !steward_record_has(notice, ID(PORT)))
		return steward_text_value(notice, ID(PORT), word, error);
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
