// SPDX-License-Identifier: GPL-2.0-only
/* The command line of infiniband-diags' ibsendtrap. */
#include "userspace/cmd/commands.h"
#include "legacy.h"
#include "userspace/cmd/trap.h"

/* The first is the default. */
static const char *const names[] = {
	"node_desc_change", "link_speed_enabled_change", "local_link_integrity",
	"sys_image_guid_change", "mkey_lid", "mkey_dr", "pkey", "qkey",
};

static bool forced;

static const struct argp_option option_rows[] = {
	{ "force", OPTION_FIRST, NULL, 0, "send it even over the port's budget" },
	{}
};

static const struct option_table own_options = { option_rows, .given = &forced };

static const char *known_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(names[i], name))
			return name;
	}
	legacy_usage();
}

static int run(int argc, char **argv)
{
	struct steward_trap_request request;
	struct steward_error error;
	struct sent_trap sent;
	const char *name = argc ? known_name(argv[0]) : names[0];

	/* None of the shared flags that are left here changes a trap. */
	memzero_explicit(&legacy_flags, sizeof(legacy_flags));
	die_if_refused(steward_trap_parse_name(&request, name, &error), &error);
	if (argc > 1) {
		u64 port = parse_number("error_port", argv[1], 0, U8_MAX);

		if (steward_record_get(&request.notice, IB_STEWARD_A_NOTICE_TRAP) ==
		    STEWARD_TRAP_LINK_INTEGRITY)
			steward_record_set(&request.notice, IB_STEWARD_A_NOTICE_PORT, port);
	}
	request.force = forced;
	/* The old tool does not wait for a TrapRepress. */
	request.no_wait = true;
	trap_send(&request, &sent);
	return STATUS_DONE;
}

const struct command ibsendtrap_command = {
	.name = "ibsendtrap",
	.arguments = "[<trap_name>] [<error_port>]",
	.summary = "send a trap with ibsendtrap's command line",
	.help = "<trap_name> is node_desc_change (the default), link_speed_enabled_change,\n"
		"local_link_integrity, sys_image_guid_change, mkey_lid, mkey_dr, pkey or qkey.\n"
		"<error_port> is for local_link_integrity; it defaults to the sending port.\n",
	.tables = { &own_options, &legacy_options },
	.prepare = legacy_prepare,
	.takes = TAKES_PORTS,
	.run = run,
	.foreign = true,
};
