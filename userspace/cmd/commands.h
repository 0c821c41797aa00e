/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_COMMANDS_H
#define IBSTEWARD_COMMANDS_H

#include "userspace/lib/command.h"

extern const struct command port_show_command, port_set_command;
extern const struct command port_clear_command, port_leave_out_command, port_keep_command;
extern const struct command trap_list_command, trap_send_command;
extern const struct command events_command, health_command, metrics_command;
extern const struct command cc_get_command, cc_set_command;
extern const struct command cc_apply_command, cc_diff_command, cc_audit_command, cc_save_command;
extern const struct command cc_hold_command, cc_release_command, cc_table_command, cc_undo_command;
extern const struct command notice_subscribe_command, notice_unsubscribe_command;
extern const struct command notice_list_command, notice_forward_command;
extern const struct command notice_collect_command, notice_listen_cc_command;
extern const struct command notice_remove_command, notice_stats_command;
extern const struct command ibsendtrap_command, ibccconfig_command, ibccquery_command;
extern const struct command links_command, cc_top_command;
extern const struct command config_check_command, config_diff_command, config_apply_command;

/* As the first word, has the rest checked as far as that needs no module. */
#define CHECK_WORD "__check"

/* It is `cc diff`, but a difference is no failure, and @vet sees the ports first. */
struct fleet;
int cc_apply_dry_run(int argc, char **argv, void (*vet)(struct fleet *fleet));

#endif
