/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands of the debugfs control file. */
#ifndef SOFTFAB_CONTROL_H
#define SOFTFAB_CONTROL_H

#include "softfab.h"

#define SF_MAX_WORDS	32
#define SF_REPLY_MAX	(2 * OPA_MGMT_MAD_SIZE + 1)

/* @argv holds the words after the command's name. */
struct sf_command {
	int argc;
	char *argv[SF_MAX_WORDS];
	size_t len;
	char reply[SF_REPLY_MAX];
};

/* A NAME=NUMBER argument. A list of them ends with an empty one. */
struct sf_option {
	const char *name;
	u32 *value;
	u32 max;
};

/* select.c */
__printf(2, 3) int sf_refuse(struct sf_command *cmd, const char *fmt, ...);
__printf(2, 3) void sf_say(struct sf_command *cmd, const char *fmt, ...);
int sf_parse_options(struct sf_command *cmd, int first, const struct sf_option *options);
int sf_parse_hex(struct sf_command *cmd, const char *hex, u8 *buf, size_t size);
struct sf_port *sf_find_port(struct sf_command *cmd, const char *name);
int sf_select(struct sf_command *cmd, const char *selector, sf_port_fn fn, void *arg);

/* values.c */
int sf_cmd_set(struct sf_command *cmd);
int sf_cmd_get(struct sf_command *cmd);
int sf_cmd_count(struct sf_command *cmd);

/* inject.c */
int sf_cmd_inject(struct sf_command *cmd);
int sf_cmd_burst(struct sf_command *cmd);
int sf_cmd_cc(struct sf_command *cmd);
int sf_cmd_cc_log(struct sf_command *cmd);

/* registers.c */
int sf_cmd_phy(struct sf_command *cmd);

/* control.c; both may sleep */
void sf_control_init(void);
void sf_control_exit(void);

#endif
