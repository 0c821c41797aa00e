// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/cc.h"
#include "access.h"

#define MAX_SL	31

struct cc_access cc_access;

enum {
	OPTION_CC_KEY_FILE = OPTION_FIRST,
	OPTION_M_KEY_FILE,
	OPTION_PORTS_PER_BLOCK,
	OPTION_PKEY,
	OPTION_SL,
	OPTION_PATHS,
};

static const struct argp_option agent_rows[] = {
	{ "cc-key-file", OPTION_CC_KEY_FILE, "FILE", 0,
	  "the CC_Key to present, or OpenSM's guid2cckey; or set IBSTEWARD_CC_KEY" },
	{ "m-key-file", OPTION_M_KEY_FILE, "FILE", 0,
	  "the M_Key or a guid2mkey, on Omni-Path; or set IBSTEWARD_M_KEY" },
	{ "ports-per-block", OPTION_PORTS_PER_BLOCK, "48|32", 0,
	  "how many ports a switch puts in a block" },
	{}
};

static const struct argp_option path_rows[] = {
	{ "pkey", OPTION_PKEY, "PKEY", 0, "send in this partition" },
	{ "sl", OPTION_SL, "SL", 0, "send on this service level" },
	{ "paths", OPTION_PATHS, NULL, 0, "send nothing without the SA's path to the node" },
	{}
};

u32 cc_parse_ports_per_block(const char *text)
{
	u64 ports;

	if (steward_text_number("", text, U32_MAX, &ports, NULL) ||
	    (ports != STEWARD_CC_PORTS_PER_BLOCK && ports != STEWARD_CC_PORTS_PER_OLD_BLOCK))
		die(STATUS_USAGE, "--ports-per-block must be %d or %d, not '%s'",
		    STEWARD_CC_PORTS_PER_BLOCK, STEWARD_CC_PORTS_PER_OLD_BLOCK, text);
	return ports;
}

static void take_option(int key, char *value)
{
	switch (key) {
	case OPTION_CC_KEY_FILE:
		cc_access.cc_key_file = value;
		break;
	case OPTION_M_KEY_FILE:
		cc_access.m_key_file = value;
		break;
	case OPTION_PORTS_PER_BLOCK:
		cc_access.ports_per_block = cc_parse_ports_per_block(value);
		break;
	case OPTION_PKEY:
		cc_access.pkey = parse_pkey("--pkey", value);
		cc_access.has_pkey = true;
		break;
	case OPTION_SL:
		cc_access.sl = parse_number("--sl", value, 0, MAX_SL);
		cc_access.has_sl = true;
		break;
	case OPTION_PATHS:
		cc_access.paths = true;
		break;
	}
}

const struct option_table cc_agent_options = { agent_rows, take_option };
const struct option_table cc_path_options = { path_rows, take_option };

void cc_access_read_keys(struct cc_access *access)
{
	keys_read(KEY_CC, access->cc_key_file, &access->cc_key, &access->cc_keys);
	keys_read(KEY_M, access->m_key_file, &access->m_key, &access->m_keys);
}

const struct key_table *cc_access_key_table(const struct cc_access *access, enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? &access->m_keys : &access->cc_keys;
}

void cc_access_put_path(struct nl_msg *msg, const struct cc_access *access,
			const struct path_attrs *ids)
{
	if (access->has_pkey)
		request_put_u32(msg, ids->pkey, access->pkey);
	if (access->has_sl)
		request_put_u32(msg, ids->sl, access->sl);
	if (access->paths)
		request_put_flag(msg, ids->paths);
	if (key_of_sa())
		request_put_u64(msg, ids->sa_key, key_of_sa());
}

void cc_access_wipe(struct cc_access *access)
{
	key_table_wipe(&access->cc_keys);
	key_table_wipe(&access->m_keys);
	memzero_explicit(access, sizeof(*access));
}
