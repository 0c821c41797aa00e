/* SPDX-License-Identifier: GPL-2.0-only */
/* Many ports, a job over them, and how each fared. */
#ifndef IBSTEWARD_FLEET_FLEET_H
#define IBSTEWARD_FLEET_FLEET_H

#include "file.h"

/**
 * struct outcome - how one port fared in the last job
 * @reached: the job got to it before an interrupt
 * @passed_over: it turned out to be of a type that the file has nothing for
 * @written: it was sent a Set, whether that worked or not
 * @failure: 0, or what went wrong
 * @reason: the same in words
 */
struct outcome {
	bool reached;
	bool passed_over;
	bool written;
	enum ib_steward_cc_failure failure;
	char *reason;
};

/**
 * struct fleet - starts out zeroed
 * @port: to send from
 * @file: the file, if the command has one
 * @sets_port0: it has settings for the port 0 of a switch in @set
 * @set: the ports
 * @state_of: for each, the index of the state that it shall have
 * @outcomes: for each, how it fared
 * @passed_over: how many ports were dropped from @set as there is nothing to do for them
 * @interrupted: the last job was, by a signal or by @error
 * @error: why the last job failed as a whole, or empty
 */
struct fleet {
	const struct port *port;
	const struct cc_file *file;
	bool sets_port0;
	struct dest_set set;
	u32 *state_of;
	struct outcome *outcomes;
	size_t passed_over;
	bool interrupted;
	struct steward_error error;
};

/**
 * struct tally - the outcomes, counted; the first four add up to @ports
 * @written: written to, and read back right
 * @untouched: answered, and not written to
 * @failed: missing ones included
 * @not_reached: because of an interrupt
 * @ports: all but those passed over
 * @passed_over: as the file has nothing for them
 */
struct tally {
	size_t written;
	size_t untouched;
	size_t failed;
	size_t not_reached;
	size_t ports;
	size_t passed_over;
};

/* Gets each result that is not a failure, and may make it one. */
typedef void (*fleet_result_fn)(struct cc_result *result, void *context);

/**
 * struct fleet_job - what to do to each port
 * @activity: beside the progress bar: "applying"
 * @attributes: to read, as a mask; or 0, to go by the next three
 * @mode: how to set
 * @states: what &fleet.state_of counts in
 * @state_count: how many
 * @undoes: an earlier job, whose report must be printed even if this one cannot begin
 * @result: optional
 * @context: for @result
 */
struct fleet_job {
	const char *activity;
	u32 attributes;
	enum ib_steward_cc_mode mode;
	const struct cc_state *states;
	size_t state_count;
	bool undoes;
	fleet_result_fn result;
	void *context;
};

/* Chooses the local port and finds the ports in @argv. */
void fleet_open(struct fleet *fleet, int argc, char **argv);
/* The same for FILE [DEST...], keeping the ports that the file has something for. */
void fleet_open_file(struct fleet *fleet, struct cc_file *file, int argc, char **argv);
void fleet_complete_file(int argc, char **argv);
void fleet_run(struct fleet *fleet, const struct fleet_job *job);
struct tally fleet_tally(const struct fleet *fleet);
void fleet_close(struct fleet *fleet);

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

#endif
