/* SPDX-License-Identifier: GPL-2.0-only */
/* Traps as users ask for them, and what they are told in return. */
#ifndef STEWARD_SCHEMA_TRAP_H
#define STEWARD_SCHEMA_TRAP_H

#include "notice.h"

/**
 * struct steward_trap_request - a trap to send
 * @notice: what is given of it; the rest takes the port's own values
 * @force: even if it is untrue or over the budget
 * @dry_run: make every check, and stop there
 * @no_wait: it is done once it has left the port, with no wait for a TrapRepress
 * @timeout_ms: how long to wait for a TrapRepress, or 0 for the default
 */
struct steward_trap_request {
	struct steward_record notice;
	bool force;
	bool dry_run;
	bool no_wait;
	u32 timeout_ms;
};

/* A name for a trap with one flag decided. */
struct steward_trap_alias {
	const char *name;
	u16 trap;
	u8 flag;	/* the id of the field */
	bool value;
};

/* Ends with an entry that has no name. */
extern const struct steward_trap_alias steward_trap_aliases[];

extern const struct steward_name steward_trap_outcomes[];
extern const struct steward_schema steward_trap_event_schema;
extern const struct steward_schema steward_trap_stats_schema;

/* The number of the generic trap that @text names or is; any 16-bit number will do. */
int steward_trap_number(const char *text, u16 *trap, struct steward_error *error);
/* Initialises @request from the first word of "TRAP [FIELD=VALUE...] [force]". */
int steward_trap_parse_name(struct steward_trap_request *request, const char *word,
			    struct steward_error *error);
/* Adds one of the later words. */
int steward_trap_parse_word(struct steward_trap_request *request, const char *word,
			    struct steward_error *error);
/* Both, for a whole line, which is cut up. */
int steward_trap_parse_line(struct steward_trap_request *request, char *line,
			    struct steward_error *error);

#endif
