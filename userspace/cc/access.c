// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/cc.h"
#include "userspace/lib/keys.h"
#include "access.h"

#define MAX_SL		31
#define MAX_OPTIONS	16

/* Above any letter, so that a command's own options need not avoid them. */
enum {
	OPTION_CC_KEY_FILE = 0x100,
	OPTION_M_KEY_FILE,
	OPTION_PORTS_PER_BLOCK,
	OPTION_PKEY,
	OPTION_SL,
};

static const struct option agent_options[] = {
	{ "cc-key-file", required_argument, NULL, OPTION_CC_KEY_FILE },
	{ "m-key-file", required_argument, NULL, OPTION_M_KEY_FILE },
	{ "ports-per-block", required_argument, NULL, OPTION_PORTS_PER_BLOCK },
	{}
};

static const struct option path_options[] = {
	{ "pkey", required_argument, NULL, OPTION_PKEY },
	{ "sl", required_argument, NULL, OPTION_SL },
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

static bool take_option(struct cc_access *access, int option)
{
	switch (option) {
	case OPTION_CC_KEY_FILE:
		access->cc_key_file = optarg;
		return true;
	case OPTION_M_KEY_FILE:
		access->m_key_file = optarg;
		return true;
	case OPTION_PORTS_PER_BLOCK:
		access->ports_per_block = cc_parse_ports_per_block(optarg);
		return true;
	case OPTION_PKEY:
		access->pkey = parse_pkey("--pkey", optarg);
		access->has_pkey = true;
		return true;
	case OPTION_SL:
		access->sl = parse_number("--sl", optarg, 0, MAX_SL);
		access->has_sl = true;
		return true;
	default:
		return false;
	}
}

static size_t add_options(struct option *all, size_t count, const struct option *more)
{
	while (more && more->name && count < MAX_OPTIONS)
		all[count++] = *more++;
	return count;
}

int cc_next_option(int argc, char **argv, const struct option *own, struct cc_access *access,
		   bool path)
{
	struct option all[MAX_OPTIONS + 1] = {};
	size_t count = add_options(all, 0, own);
	int option;

	count = add_options(all, count, agent_options);
	add_options(all, count, path ? path_options : NULL);
	do {
		option = next_option(argc, argv, all);
	} while (take_option(access, option));
	return option;
}

void cc_access_read_keys(struct cc_access *access)
{
	key_read(KEY_CC, access->cc_key_file, &access->cc_key);
	key_read(KEY_M, access->m_key_file, &access->m_key);
}

void cc_access_wipe(struct cc_access *access)
{
	memzero_explicit(access, sizeof(*access));
}
