/* SPDX-License-Identifier: GPL-2.0-only */
/* The options and keys that all congestion commands have. */
#ifndef IBSTEWARD_CC_ACCESS_H
#define IBSTEWARD_CC_ACCESS_H

#include "kernel/schema/wire.h"
#include "userspace/lib/command.h"
#include "userspace/lib/keys.h"
#include "userspace/nl/netlink.h"

/* How to reach congestion agents. */
struct cc_access {
	const char *cc_key_file;
	const char *m_key_file;
	u64 cc_key;			/* to present on InfiniBand and RoCE */
	u64 m_key;			/* to present on Omni-Path */
	struct key_table cc_keys;	/* those of single ports, which come first */
	struct key_table m_keys;
	u32 ports_per_block;		/* 0 if not given */
	u32 sm_lid;			/* where the SA is, or 0 */
	bool paths;
	bool has_pkey;
	bool has_sl;
	u16 pkey;
	u8 sl;
};

/* What the command line gave, through these two tables. */
extern struct cc_access cc_access;
extern const struct option_table cc_agent_options, cc_path_options;

u32 cc_parse_ports_per_block(const char *text);
/* Reads the keys. One that neither a file nor the environment gives keeps its value. */
void cc_access_read_keys(struct cc_access *access);
const struct key_table *cc_access_key_table(const struct cc_access *access, enum steward_wire wire);

/* The numbers that one attribute set has for the path options and the SA key. */
struct path_attrs {
	int pkey;
	int sl;
	int paths;
	int sa_key;
};

void cc_access_put_path(struct nl_msg *msg, const struct cc_access *access,
			const struct path_attrs *ids);
void cc_access_wipe(struct cc_access *access);

#endif
