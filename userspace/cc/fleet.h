/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The runner of the congestion commands. It finds the ports, runs jobs on them,
 * and keeps how each fared, from which the summary and the exit status follow.
 * A command gives it a callback for the results, and prints.
 */
#ifndef IBSTEWARD_CC_FLEET_H
#define IBSTEWARD_CC_FLEET_H

#include "file.h"

enum outcome_kind {
	OUTCOME_NOT_REACHED,	/* the job ended before its turn */
	OUTCOME_DONE,		/* it was read, or written and read back */
	OUTCOME_FAILED,
	OUTCOME_PASSED_OVER,	/* it proved to be of a type that the file has nothing for */
	OUTCOME_UNSUPPORTED,	/* only with --skip-unsupported */
	OUTCOME_UNCOUNTED,	/* the command has no business with it */
};

/* How one port fared in its last job. */
struct outcome {
	enum outcome_kind kind;
	bool final;			/* later jobs leave it out */
	bool written;			/* it was sent a Set, or may have been */
	bool lost;			/* the job may have written it, and no result came */
	enum ib_steward_cc_failure failure;
	char *reason;
	u64 other_guid;			/* the port that has taken its LID, or 0 */
	struct cc_checked checked;	/* after a check, what the next job may rely on */
	u32 found;			/* the index of its state in &fleet_job.found */
};

/* What a port is known to have when a change ends. */
enum ending {
	ENDING_NEW,
	ENDING_OLD,
	ENDING_NEITHER,
	ENDING_UNKNOWN,
};

/* Starts out zeroed. */
struct fleet {
	struct dest_names names;
	const struct port *port;	/* to send from */
	const struct cc_file *file;
	const struct snapshot *known;	/* names ports that the subnet lacks; optional */
	bool sets_port0;		/* the file has settings for the port 0 of a switch */
	struct dest_set set;
	u32 *state_of;			/* for each port, the index of the state it shall have */
	struct outcome *outcomes;
	size_t passed_over;		/* ports dropped from the set, having nothing to do */
	size_t misfits_of_bad_input;	/* if not 0, so many and no other failure mean bad input */
	bool interrupted;		/* the last job was, by a signal or by @error */
	struct steward_error error;	/* why the last job failed as a whole, or empty */
};

struct tally {
	size_t written;		/* and read back right */
	size_t untouched;	/* answered, and not written to */
	size_t failed;		/* missing ones included */
	size_t not_reached;
	size_t ports;		/* the sum of those four */
	size_t passed_over;
	size_t unsupported;
	size_t misfits;		/* failed for want of the switch port or of room for the table */
	size_t changed;		/* those of any kind that were sent a Set */
};

struct fleet_job {
	const char *activity;	/* beside the progress bar: "applying" */
	struct cc_work work;	/* &fleet.state_of says which state is whose */
	bool undoes;		/* no signal cancels it, and no refusal of it is fatal */
	bool more_jobs;		/* another follows on the same ports */
	struct cc_pool *found;	/* gets the states that are read, made whole, before @result */
	/*
	 * Gets each result that is not a failure, and may make it one. The port may
	 * still fail if its LID has moved, so go by its outcome afterwards.
	 */
	void (*result)(struct cc_result *result, void *context);
	void *context;
	/* Prints a port that did not fail, for fleet_list(), which fills in the next. */
	void (*show)(const struct cc_result *result);
	void (*show_failure)(const struct cc_result *result);
};

/* --skip-unsupported */
extern const struct option_table fleet_options;

/* Reads the DESTs in @argv and the keys. It needs neither the module nor the fabric. */
void fleet_parse(struct fleet *fleet, int argc, char **argv);
/* Chooses the local port, on the first call. */
const struct port *fleet_port(struct fleet *fleet);
/* Finds the ports of &fleet.names. */
void fleet_resolve(struct fleet *fleet);
/* All three. */
void fleet_open(struct fleet *fleet, int argc, char **argv);
/* The same for FILE [DEST...], keeping the ports that the file has something for. */
void fleet_open_file(struct fleet *fleet, struct cc_file *file, int argc, char **argv);
void fleet_complete_file(int argc, char **argv);
/* Gives @to the ports of @from, which none of its jobs has reached yet. */
void fleet_copy_ports(struct fleet *to, const struct fleet *from);
void fleet_free(struct fleet *fleet);
/* The same, and wipes the keys. */
void fleet_close(struct fleet *fleet);

/* Dies if the job fails before any port has a result, unless it undoes or is listed. */
void fleet_run(struct fleet *fleet, const struct fleet_job *job);

/* For a job that only prepared another, which is not to run. */
void fleet_forget_done(struct fleet *fleet);
/* After a job that writes. */
enum ending fleet_ending(const struct outcome *outcome);
struct tally fleet_tally(const struct fleet *fleet);
enum exit_status fleet_status(const struct fleet *fleet);

/* The rest prints, and is in summary.c. */

/*
 * After fleet_parse(), does all the rest for a command that prints port by port,
 * in order of LID. Among several, those of the wrong type for the job's attribute
 * are passed over. Returns the exit status.
 */
enum exit_status fleet_list(struct fleet *fleet, const struct fleet_job *job);

/* One count of a summary line, and its member in JSON. */
struct summary_item {
	const char *name;
	const char *words;
	size_t count;
};

/* Into an open object: @items, then what all commands count, then the failures in JSON. */
void fleet_print_summary(const struct fleet *fleet, const char *prefix,
			 const struct summary_item *items, size_t count);
/* A line on standard error for each failure, that of the whole job included. */
void fleet_complain(const struct fleet *fleet, const char *prefix);
/* Some ports, by their indexes in order: "3-6 (gpu[01-04])". The caller frees the result. */
char *fleet_describe_ports(const struct fleet *fleet, const size_t *targets, size_t count);
/* The same as the list "nodes", which only JSON has. */
void fleet_print_nodes(const struct fleet *fleet, const size_t *targets, size_t count);
/* Which ports have what: in JSON, or else on standard error. With NULL, by their outcomes. */
void fleet_print_endings(const struct fleet *fleet, const enum ending *endings);

#endif
