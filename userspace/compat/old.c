// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/keys.h"
#include "userspace/lib/textfile.h"
#include "userspace/fabric/subnets.h"
#include "old.h"

#define A(name) IB_STEWARD_CC_ATTRIBUTE_##name

const struct old_operation old_operations[STEWARD_CC_ATTRIBUTES] = {
	[A(CLASS_PORT_INFO)] = { "ClassPortInfo", "CP", "class port info" },
	[A(INFO)] = { "CongestionInfo", "CI", "congestion info" },
	[A(KEY)] = { "CongestionKeyInfo", "CK", "congestion key info" },
	[A(LOG)] = { "CongestionLog", "CL", "congestion log" },
	[A(SWITCH)] = { "SwitchCongestionSetting", "SS", "switch congestion setting" },
	[A(SWITCH_PORT)] = { "SwitchPortCongestionSetting", "SP",
			     "switch port congestion setting" },
	[A(CA)] = { "CACongestionSetting", "CS", "ca congestion setting" },
	[A(TABLE)] = { "CongestionControlTable", "CT", "congestion control table" },
	[A(TIMESTAMP)] = { "Timestamp", "TI", "timestamp" },
};

enum { OPTION_DGID = OPTION_FIRST, OPTION_PORTS_PER_BLOCK, OPTION_CC_KEY = 'c' };

static const struct argp_option option_rows[] = {
	{ "cckey", OPTION_CC_KEY, "<key>", 0, "CC_Key to present; or set IBSTEWARD_CC_KEY" },
	{ "dgid", OPTION_DGID, "<gid>", 0, "keep the LID, and add a GRH with this GID" },
	{ "ports-per-block", OPTION_PORTS_PER_BLOCK, "48|32", 0, "ports in a switch's block" },
	{}
};

static struct {
	const char *dgid, *ports_per_block;
	bool has_cc_key;
	u64 cc_key;
} given;

static void take_option(int letter, char *value)
{
	if (letter == OPTION_CC_KEY) {
		given.cc_key = old_key(value);
		given.has_cc_key = true;
	} else if (letter == OPTION_DGID) {
		given.dgid = value;
	} else {
		given.ports_per_block = value;
	}
}

const struct option_table old_options = { option_rows, take_option };

void old_prepare(const struct command *command, char **words)
{
	legacy_prepare(command, words);
	key_read(KEY_M, NULL, &legacy_flags.mkey);
}

u64 old_key(char *text)
{
	u64 key;

	if (!legacy_take_key(text, &key))
		die(STATUS_USAGE, "the CC_Key must be a number of at most 64 bits");
	return key;
}

static enum ib_steward_cc_attribute find_operation(const char *word, u32 attributes)
{
	int i;

	for (i = 0; i < STEWARD_CC_ATTRIBUTES; i++) {
		if ((attributes & BIT(i)) && (!strcasecmp(word, old_operations[i].name) ||
					      !strcasecmp(word, old_operations[i].alias)))
			return i;
	}
	die(STATUS_USAGE, "operation '%s' not supported", word);
}

static void parse_dest(const char *word, bool by_guid, struct dest *dest)
{
	struct steward_error error;
	u64 number;

	if (given.dgid && by_guid)
		die(STATUS_USAGE, "--dgid goes with a LID, not with -G");
	if (text_c_number(word, &number) || !number ||
	    (!by_guid && number > steward_wire_max_lid(STEWARD_WIRE_OPA)))
		die(STATUS_USAGE, "can't resolve destination %s", word);
	if (by_guid)
		dest->node.guid = number;
	else
		dest->node.lid = number;
	dest->has_gid = given.dgid;
	if (given.dgid)
		die_if_refused(steward_text_gid("--dgid", given.dgid, dest->gid, &error), &error);
}

static void parse_access(struct cc_access *access)
{
	access->cc_key = given.cc_key;
	memzero_explicit(&given.cc_key, sizeof(given.cc_key));
	if (!given.has_cc_key)
		key_read(KEY_CC, NULL, &access->cc_key);
	if (given.ports_per_block)
		access->ports_per_block = cc_parse_ports_per_block(given.ports_per_block);
	access->m_key = legacy_flags.mkey;
	access->sm_lid = legacy_flags.sm_lid;
}

void old_parse(u32 attributes, int argc, char **argv, struct old_call *call)
{
	if (argc < 2)
		legacy_usage();
	*call = (struct old_call){
		.operation = argv[0],
		.attribute = find_operation(argv[0], attributes),
		.destination = argv[1],
		.arguments = &argv[2],
		.count = argc - 2,
		.pkey_index = legacy_flags.pkey_index,
	};
	parse_dest(call->destination, legacy_flags.by_guid, &call->dest);
	parse_access(&call->access);
	memzero_explicit(&legacy_flags, sizeof(legacy_flags));
}

struct answer {
	struct dest *dest;
	struct cc_state *state;
	enum ib_steward_cc_failure failure;
};

static void take_result(struct cc_result *result, void *context)
{
	struct answer *answer = context;
	struct node *node = &answer->dest->node;

	node->lid = node->lid ?: result->dest.node.lid;
	node->type = result->dest.node.type;
	node->ports = result->dest.node.ports;
	answer->failure = result->failure;
	if (result->failure) {
		if (answer->state)
			cc_state_free(answer->state);
		complain("%s", result->reason);
	} else if (answer->state) {
		*answer->state = result->state;
		result->state = (struct cc_state){};
	}
}

enum ib_steward_cc_failure old_run(struct old_call *call, const struct cc_work *work,
				   struct cc_state *state)
{
	struct answer answer = { &call->dest, state, IB_STEWARD_CC_FAILURE_CANCELLED };
	struct dest dest = call->dest;
	const struct port *port;

	if (work->states && !dest.has_gid && !dest.node.guid)
		subnets_require_one();
	port = dest.has_gid ? port_choose_for_gid() : port_choose(IB_STEWARD_ABILITY_CC);
	if (call->dest.node.lid > steward_wire_max_lid(port->wire))
		die(STATUS_USAGE, "can't resolve destination %s", call->destination);
	/* The command line insists on a LID, which RoCE has no use for. */
	if (dest.has_gid && port->kind == IB_STEWARD_PORT_KIND_ROCE)
		dest.node.lid = 0;
	call->access.has_pkey = call->pkey_index >= 0;
	if (call->access.has_pkey &&
	    !port_read_pkey(port, call->pkey_index, &call->access.pkey))
		die(STATUS_USAGE, "%s/%u has no P_Key index %d", port->device,
		    port->num, call->pkey_index);
	cc_request_run(&(struct cc_request){
		.port = port,
		.access = &call->access,
		.dests = &dest,
		.count = 1,
		.work = *work,
		.result = take_result,
		.context = &answer,
	});
	cc_access_wipe(&call->access);
	return answer.failure;
}

void old_fail(const struct old_call *call, enum ib_steward_cc_failure failure, const char *verb)
{
	bool of_port = call->attribute == IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT;

	if (!call->dest.node.lid)
		die(STATUS_FAILED, "can't resolve destination %s", call->destination);
	if (of_port && failure == IB_STEWARD_CC_FAILURE_NOT_SWITCH)
		die(STATUS_FAILED, "operation %s: destination not a switch", call->operation);
	if (failure == IB_STEWARD_CC_FAILURE_NO_PORT)
		die(STATUS_FAILED, "operation %s: invalid port number specified", call->operation);
	die(STATUS_FAILED, "operation %s: %s %s failed", call->operation,
	    old_operations[call->attribute].words, verb);
}
