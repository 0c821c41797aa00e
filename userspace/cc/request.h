/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion jobs: their options, their requests and their results. */
#ifndef IBSTEWARD_CC_REQUEST_H
#define IBSTEWARD_CC_REQUEST_H

#include <getopt.h>

#include "userspace/dest.h"
#include "state.h"

/**
 * struct cc_access - how to reach congestion agents; starts out zeroed
 * @cc_key_file: --cc-key-file
 * @m_key_file: --m-key-file
 * @cc_key: to present on InfiniBand and RoCE
 * @m_key: to present on Omni-Path
 * @ports_per_block: --ports-per-block, or 0
 * @sm_lid: where the SA is, or 0
 * @has_pkey: whether @pkey counts
 * @has_sl: whether @sl counts
 * @pkey: --pkey
 * @sl: --sl
 */
struct cc_access {
	const char *cc_key_file;
	const char *m_key_file;
	u64 cc_key;
	u64 m_key;
	u32 ports_per_block;
	u32 sm_lid;
	bool has_pkey;
	bool has_sl;
	u16 pkey;
	u8 sl;
};

/* Lines for a command's help. */
#define CC_AGENT_HELP									\
	"  --cc-key-file FILE    the CC_Key to present; or set IBSTEWARD_CC_KEY\n"	\
	"  --m-key-file FILE     the M_Key, on Omni-Path; or set IBSTEWARD_M_KEY\n"	\
	"  --ports-per-block 32  for switches that do not put 48 ports in a block\n"
#define CC_PATH_HELP									\
	"  --pkey PKEY           send in this partition\n"				\
	"  --sl SL               send on this service level\n"

u32 cc_parse_ports_per_block(const char *text);
/*
 * next_option() for a command's @own options, which may be NULL. The agent's
 * options, and the path's if @path, go to @access and are not returned.
 */
int cc_next_option(int argc, char **argv, const struct option *own, struct cc_access *access,
		   bool path);
/* Reads the keys. One that neither a file nor the environment gives keeps its value. */
void cc_access_read_keys(struct cc_access *access);

/**
 * struct cc_result - how one target fared; gone when the callback returns
 * @target: its index in &cc_request.dests
 * @dest: that destination, with what the module has found out about it
 * @failure: 0, or what went wrong
 * @reason: the same in words
 * @status: the MAD status of a refusal
 * @sets: how many were sent
 * @differences: fields and entries that differed, if the job looked first
 * @state: what was read, or the values found where they differed. To keep it,
 *	   copy the structure and zero this one.
 */
struct cc_result {
	size_t target;
	struct dest dest;
	enum ib_steward_cc_failure failure;
	const char *reason;
	u32 status;
	u32 sets;
	u32 differences;
	struct cc_state state;
};

/**
 * struct cc_request - one job
 * @port: to send from
 * @access: keys and path
 * @dests: the targets
 * @count: how many
 * @by_type: pass over what a node does not have
 * @attributes: to get, as STEWARD_CC_BIT()s; 0 for all but the log
 * @one_port: get only the setting of @switch_port
 * @switch_port: see @one_port
 * @show_key: get the CC_Key itself too
 * @mode: how to set
 * @states: what to set
 * @state_count: how many
 * @state_of: for each target its index in @states, or NULL if all get the first
 * @result: called for each target, in any order
 * @progress: as in &struct job; optional
 * @context: for both
 * @interruptible: as in &struct job
 * @error: if not NULL, a failure of the whole job is left here and is not fatal
 */
struct cc_request {
	const struct port *port;
	const struct cc_access *access;
	const struct dest *dests;
	size_t count;
	bool by_type;

	u32 attributes;
	bool one_port;
	u32 switch_port;
	bool show_key;

	enum ib_steward_cc_mode mode;
	const struct cc_state *states;
	size_t state_count;
	const u32 *state_of;

	void (*result)(struct cc_result *result, void *context);
	void (*progress)(u32 done, u32 targets, void *context);
	void *context;
	bool interruptible;
	struct steward_error *error;
};

/* Both return false if the job did not finish, and die if it is refused; see @error. */
bool cc_get(const struct cc_request *request);
bool cc_set(const struct cc_request *request);

#endif
