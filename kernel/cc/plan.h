/* SPDX-License-Identifier: GPL-2.0-only */
/* What is to be done, and to whom. */
#ifndef STEWARD_CC_PLAN_H
#define STEWARD_CC_PLAN_H

#include "core/sa.h"
#include "mad/cc.h"

/* For a number in &struct steward_cc_options that was not given. */
#define STEWARD_CC_ANY	U32_MAX

/**
 * struct steward_cc_options - the user's choices, the same for every target
 * @key: the CC_Key, or on Omni-Path the M_Key
 * @timeout_ms: for each try
 * @retries: further tries
 * @ports_per_block: of an InfiniBand switch
 * @pkey: 0 for the path's or the default partition
 * @sl: or %STEWARD_CC_ANY
 * @sm_lid: 0 for the port's
 * @mode: what to do with a wanted state
 * @attributes: what to read if there is none
 * @switch_port: the one to read, or %STEWARD_CC_ANY
 * @by_type: pass over what a node does not have
 * @show_key: results may hold a node's key
 */
struct steward_cc_options {
	u64 key;
	u32 timeout_ms;
	u32 retries;
	u32 ports_per_block;
	u32 pkey;
	u32 sl;
	u32 sm_lid;
	enum ib_steward_cc_mode mode;
	u32 attributes;
	u32 switch_port;
	bool by_type;
	bool show_key;
};

/**
 * struct steward_cc_plan - the options, and how a port reaches others with them
 * @options: see above
 * @port: which sends
 * @link: its state at the start
 * @class: of the congestion attributes on its wire
 * @agent: the address of any node's agent, but for the LID
 * @sa: the subnet administrator's
 * @own_pkey_index: a partition in which the port can talk to itself
 * @limited: the port is a limited member of @agent's partition, so most nodes
 *	     will not hear it there
 * @has_sa: whether there is a subnet administrator
 * @sa_silent: it has failed to answer, so ask only what nobody else knows
 */
struct steward_cc_plan {
	struct steward_cc_options options;
	struct steward_port *port;
	struct steward_link link;
	enum steward_class class;
	struct steward_addr agent;
	struct steward_addr sa;
	u16 own_pkey_index;
	bool limited;
	bool has_sa;
	bool sa_silent;
};

/**
 * struct steward_cc_target - one node
 * @node: what is known of it; the rest is zero
 * @gid: for a GRH
 * @has_gid: whether to send one
 * @state: what it shall have, or NULL to read it
 */
struct steward_cc_target {
	struct steward_node node;
	union ib_gid gid;
	bool has_gid;
	const struct steward_cc_state *state;
};

/* Fills in the rest from @plan->options. Fails if the port cannot send now. */
int steward_cc_plan_init(struct steward_cc_plan *plan, struct steward_port *port,
			 const struct steward_link *link, struct steward_error *error);
/* Refuses a target that the port can never reach. One with no address becomes the port. */
int steward_cc_target_check(const struct steward_cc_plan *plan, struct steward_cc_target *target,
			    struct steward_error *error);

static inline void steward_cc_state_free(struct steward_cc_state *state)
{
	if (state)
		kvfree_sensitive(state, state->size);
}

#endif
