/* SPDX-License-Identifier: GPL-2.0-only */
/* The options and keys that all congestion commands have. */
#ifndef IBSTEWARD_CC_ACCESS_H
#define IBSTEWARD_CC_ACCESS_H

#include <getopt.h>

#include "userspace/lib/cli.h"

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
	"  --ports-per-block N   how many ports a switch puts in a block: 48, or 32\n"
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
void cc_access_wipe(struct cc_access *access);

#endif
