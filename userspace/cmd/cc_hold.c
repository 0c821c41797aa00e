// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/hold.h"
#include "commands.h"
#include "userspace/lib/print.h"
#include "userspace/cc/wanted.h"

/**
 * struct hold - one run of the command
 * @wanted: the file
 * @access: keys
 * @enforce: --enforce
 * @status: --status
 * @interval_ms: --interval-ms, or 0
 * @settle_ms: --settle-ms, or -1
 */
struct hold {
	struct wanted wanted;
	struct cc_access access;
	bool enforce;
	bool status;
	u32 interval_ms;
	long settle_ms;
};

static void parse_options(struct hold *hold, int argc, char **argv)
{
	static const struct option known[] = {
		{ "enforce", no_argument, NULL, 'e' },
		{ "interval-ms", required_argument, NULL, 'i' },
		{ "settle-ms", required_argument, NULL, 's' },
		{ "status", no_argument, NULL, 'S' },
		{}
	};
	int option;

	while ((option = cc_next_option(argc, argv, known, &hold->access, false)) != -1) {
		if (option == 'e')
			hold->enforce = true;
		else if (option == 'i')
			hold->interval_ms = parse_number("--interval-ms", optarg,
							 IB_STEWARD_MIN_HOLD_INTERVAL_MS,
							 IB_STEWARD_MAX_HOLD_INTERVAL_MS);
		else if (option == 's')
			hold->settle_ms = parse_number("--settle-ms", optarg, 0,
						       IB_STEWARD_MAX_HOLD_INTERVAL_MS);
		else
			hold->status = true;
	}
}

static void print_status(struct nlattr *attrs, void *context)
{
	const struct port *port = port_of_reply(attrs);
	struct steward_record status;
	size_t *shown = context;

	if (!port)
		return;
	attr_record(attr_find(attrs, IB_STEWARD_A_HOLD_STATUS), &steward_hold_status_schema,
		    &status);
	print_open_row(NULL);
	port_print_name(port);
	print_record(&status);
	print_close();
	++*shown;
}

static int show_status(void)
{
	size_t count, shown = 0;

	ports_selected(&count);
	print_open_document("ports");
	request_send(request_new_dump(IB_STEWARD_CMD_HOLD_GET), print_status, &shown);
	if (!shown)
		print_text("nothing is held");
	print_close_document();
	return STATUS_DONE;
}

/* A RoCE port, which rarely has an agent of its own, has to be asked for by name. */
static bool can_hold(const struct port *port)
{
	return port->abilities[IB_STEWARD_ABILITY_CC].error != EOPNOTSUPP &&
	       (port->kind != IB_STEWARD_PORT_KIND_ROCE || options.device);
}

/* NULL if the file has nothing for @port. */
static const struct cc_state *state_for(const struct hold *hold, const struct port *port)
{
	const struct node node = node_of_port(port);
	long index = wanted_state_of(&hold->wanted, &node);

	return can_hold(port) && index >= 0 ? &hold->wanted.states[index] : NULL;
}

static int send_hold(const struct hold *hold, const struct port *port, struct steward_error *error)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_HOLD_SET, port);
	const struct cc_access *access = &hold->access;

	cc_state_put(msg, IB_STEWARD_A_HOLD_STATE, state_for(hold, port));
	request_put_patience(msg, IB_STEWARD_A_HOLD_TIMEOUT_MS, IB_STEWARD_A_HOLD_RETRIES);
	if (access->cc_key)
		request_put_u64(msg, IB_STEWARD_A_HOLD_CC_KEY, access->cc_key);
	if (access->m_key)
		request_put_u64(msg, IB_STEWARD_A_HOLD_M_KEY, access->m_key);
	if (access->ports_per_block)
		request_put_u32(msg, IB_STEWARD_A_HOLD_PORTS_PER_BLOCK, access->ports_per_block);
	if (hold->enforce)
		request_put_flag(msg, IB_STEWARD_A_HOLD_ENFORCE);
	if (hold->interval_ms)
		request_put_u32(msg, IB_STEWARD_A_HOLD_INTERVAL_MS, hold->interval_ms);
	if (hold->settle_ms >= 0)
		request_put_u32(msg, IB_STEWARD_A_HOLD_SETTLE_MS, hold->settle_ms);
	return request_try(msg, NULL, NULL, error);
}

/* Before any port is given the file, so that a refusal changes nothing. */
static void check_ports(const struct hold *hold, const struct port *ports, size_t count)
{
	size_t i, able = 0, takers = 0;

	port_choose_even_down(IB_STEWARD_ABILITY_CC);
	for (i = 0; i < count; i++) {
		able += can_hold(&ports[i]);
		if (!state_for(hold, &ports[i]))
			continue;
		wanted_check(&hold->wanted, &ports[i]);
		takers++;
	}
	if (!able)
		die(STATUS_FAILED, "there is no InfiniBand or Omni-Path port; -C names a RoCE one");
	if (!takers)
		die(STATUS_USAGE, "the file has no settings for %s",
		    count == 1 ? "this port" : "any local port");
}

static int hold_ports(const struct hold *hold)
{
	enum exit_status status = STATUS_DONE;
	const struct port *ports, *port;
	struct steward_error error;
	size_t count, held = 0;
	int err;

	ports = ports_selected(&count);
	check_ports(hold, ports, count);
	print_open_document("ports");
	for (port = ports; port < ports + count; port++) {
		if (!state_for(hold, port))
			continue;
		err = send_hold(hold, port, &error);
		if (err) {
			complain("%s/%u: %s", port->device, port->num, error.text);
			status = status_of_errno(err);
			continue;
		}
		held++;
		print_text("%s/%u: %s", port->device, port->num,
			   hold->enforce ? "holding and enforcing" : "holding");
		if (options.json) {
			print_open_object(NULL);
			port_print_name(port);
			print_bool("enforce", hold->enforce);
			print_close();
		}
	}
	print_close_document();
	return status && held ? STATUS_FAILED : status;
}

static int cc_hold(int argc, char **argv)
{
	struct hold hold = { .settle_ms = -1 };
	int status;

	parse_options(&hold, argc, argv);
	if (hold.status && argc == 2)
		return show_status();
	if (hold.status || argc - optind != 1)
		die_usage("name one profile or snapshot, or give --status alone");
	wanted_load(&hold.wanted, argv[optind], &hold.access);
	status = hold_ports(&hold);
	wanted_free(&hold.wanted);
	cc_access_wipe(&hold.access);
	return status;
}

const struct command cc_hold_command = {
	.name = "cc hold",
	.arguments = "[OPTION...] FILE | --status",
	.summary = "have the module keep a profile on the local ports",
	.help = "Returns at once, even while a port is down. The module applies FILE when the\n"
		"port comes up, and again after a link bounce, a change of subnet manager or a\n"
		"driver reload. It reports drift in events, health and metrics. Without -C and\n"
		"-P, every InfiniBand and Omni-Path port gets it.\n\n"
		"  --enforce             mend drift as well\n"
		"  --interval-ms MS      between checks for drift (60000)\n"
		"  --settle-ms MS        mend drift for this long after a port comes up (30000)\n"
		"  --status              show what has become of the held profiles\n"
		CC_AGENT_HELP "\n"
		"Give each port one owner: turn off OpenSM's congestion_control, or hold nothing.\n",
	.run = cc_hold,
};

static void count_released(struct nlattr *attrs, void *context)
{
	*(u32 *)context += attr_u32(attrs, IB_STEWARD_A_HOLD_RELEASED);
}

static int cc_release(int argc, char **argv)
{
	const struct port *ports = NULL;
	size_t i, count = 0;
	u32 released = 0;

	expect_no_arguments(argc, argv);
	if (ports_narrowed())
		ports = ports_selected(&count);
	else
		request_send(request_new(IB_STEWARD_CMD_HOLD_DEL), count_released, &released);
	for (i = 0; i < count; i++)
		request_send(port_request(IB_STEWARD_CMD_HOLD_DEL, &ports[i]), count_released,
			     &released);
	print_open_object(NULL);
	print_uint("released", released);
	print_close();
	return STATUS_DONE;
}

const struct command cc_release_command = {
	.name = "cc release",
	.summary = "stop holding profiles, and leave the ports as they are",
	.help = "Without -C and -P, on every port, those whose device is gone included.\n",
	.run = cc_release,
};
