// SPDX-License-Identifier: GPL-2.0-only
/* The command line of infiniband-diags' ibsendtrap. */
#include "userspace/cmd/commands.h"
#include "legacy.h"
#include "userspace/cmd/trap_send.h"

#define OPTION_FORCE	1
/* The old tool does not wait for a TrapRepress. */
#define SHORTEST_WAIT_MS	1

/* The first is the default. */
static const char *const names[] = {
	"node_desc_change", "link_speed_enabled_change", "local_link_integrity",
	"sys_image_guid_change", "mkey_lid", "mkey_dr", "pkey", "qkey",
};

static bool forced;

static void set_force(int letter __maybe_unused, const char *value __maybe_unused)
{
	forced = true;
}

static const struct legacy_option own_options[] = {
	{ "force", OPTION_FORCE, NULL, "send it even over the port's budget" },
	{}
};

static const struct legacy_tool tool = {
	.name = "ibsendtrap",
	.usage = "[<trap_name>] [<error_port>]\n"
		 "\n"
		 "<trap_name> is node_desc_change (the default), link_speed_enabled_change,\n"
		 "local_link_integrity, sys_image_guid_change, mkey_lid, mkey_dr, pkey or qkey.\n"
		 "<error_port> is for local_link_integrity; it defaults to the sending port.",
	.options = own_options,
	.option = set_force,
};

static const char *known_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(names[i], name))
			return name;
	}
	legacy_usage(&tool);
}

static int run(int argc, char **argv)
{
	struct steward_trap_request request;
	struct steward_error error;
	struct legacy_flags flags;
	struct sent_trap sent;
	int first = legacy_parse(&tool, argc, argv, &flags);
	const char *name = first < argc ? known_name(argv[first]) : names[0];

	/* None of the shared flags that are left here changes a trap. */
	memzero_explicit(&flags, sizeof(flags));
	die_if_refused(steward_trap_parse_name(&request, name, &error), &error);
	if (first + 1 < argc) {
		u64 port = parse_number("error_port", argv[first + 1], 0, U8_MAX);

		if (steward_record_get(&request.notice, IB_STEWARD_A_NOTICE_TRAP) ==
		    STEWARD_TRAP_LINK_INTEGRITY)
			steward_record_set(&request.notice, IB_STEWARD_A_NOTICE_PORT, port);
	}
	request.force = forced;
	request.timeout_ms = SHORTEST_WAIT_MS;
	trap_send(&request, &sent);
	return STATUS_DONE;
}

const struct command ibsendtrap_command = {
	.name = "ibsendtrap",
	.summary = "send a trap with ibsendtrap's command line",
	.run = run,
	.foreign = true,
};
