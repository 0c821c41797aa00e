// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/hold.h"
#include "commands.h"
#include "userspace/lib/array.h"
#include "userspace/lib/print.h"
#include "userspace/cc/file.h"
#include "userspace/cc/values.h"

enum { OPTION_ENFORCE = OPTION_FIRST, OPTION_INTERVAL, OPTION_SETTLE, OPTION_STATUS };

static const struct argp_option option_rows[] = {
	{ "enforce", OPTION_ENFORCE, NULL, 0, "undo drift as well" },
	{ "interval-ms", OPTION_INTERVAL, "MS", 0, "between checks for drift (60000)" },
	{ "settle-ms", OPTION_SETTLE, "MS", 0,
	  "undo drift for this long after a port comes up (30000)" },
	{ "status", OPTION_STATUS, NULL, 0, "show what has become of the held profiles" },
	{}
};

static bool enforce, status_wanted, single_word;
static u32 interval_ms;
static long settle_ms = -1;

static void take_option(int key, char *value)
{
	if (key == OPTION_ENFORCE)
		enforce = true;
	else if (key == OPTION_INTERVAL)
		interval_ms = parse_ms("--interval-ms", value, IB_STEWARD_MIN_HOLD_INTERVAL_MS,
				       IB_STEWARD_MAX_HOLD_INTERVAL_MS);
	else if (key == OPTION_SETTLE)
		settle_ms = parse_ms("--settle-ms", value, 0, IB_STEWARD_MAX_HOLD_INTERVAL_MS);
	else
		status_wanted = true;
}

static const struct option_table own_options = { option_rows, take_option };

static void count_words(const struct command *command, char **words)
{
	single_word = words[0] && !words[1];
}

/* By its name, since the port of a profile that waits for its device is not there. */
static void print_status(struct nlattr *attrs, void *context)
{
	const struct port port = {
		.device = (char *)attr_string(attrs, IB_STEWARD_A_HOLD_DEVICE),
		.num = attr_u32(attrs, IB_STEWARD_A_HOLD_PORT),
	};
	struct steward_record status;
	size_t *shown = context;

	if (!port.device || !port_is_selected(port.device, port.num))
		return;
	attr_record(attr_find(attrs, IB_STEWARD_A_HOLD_STATUS), &steward_hold_status_schema,
		    &status);
	if (!(*shown)++)
		print_open_document("ports");
	print_open_row(NULL);
	port_print_name(&port);
	print_record(&status);
	print_close();
}

static int show_status(void)
{
	size_t count, shown = 0;

	ports_prepare_matching();
	request_send(request_new_dump(IB_STEWARD_CMD_HOLD_GET), print_status, &shown);
	if (!shown) {
		ports_selected(&count);
		print_open_document("ports");
		print_text("nothing is held");
	}
	print_close_document();
	return STATUS_DONE;
}

/* A RoCE port, which rarely has an agent of its own, has to be asked for by name. */
static bool can_hold(const struct port *port)
{
	return port->abilities[IB_STEWARD_ABILITY_CC].error != EOPNOTSUPP &&
	       (port->kind != IB_STEWARD_PORT_KIND_ROCE || options.device) &&
	       port_is_eligible(port);
}

/* NULL if the file has nothing for @port. */
static const struct cc_state *state_for(const struct cc_file *file, const struct port *port)
{
	const struct node node = node_of_port(port);
	long index = cc_file_state_of(file, &node);

	return can_hold(port) && index >= 0 ? &file->states[index] : NULL;
}

static int send_hold(const struct cc_file *file, const struct port *port,
		     struct steward_error *error)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_HOLD_SET, port);
	const struct cc_access *access = &cc_access;
	const struct key_table *table = cc_access_key_table(access, port->wire);
	const u64 *key = key_table_find(table, node_of_port(port).guid);

	if (table->count && !key)
		complain("warning: the key file has no key for %s/%u", port->device, port->num);
	cc_state_put(msg, IB_STEWARD_A_HOLD_STATE, state_for(file, port));
	request_put_patience(msg, IB_STEWARD_A_HOLD_TIMEOUT_MS, IB_STEWARD_A_HOLD_RETRIES);
	if (port->wire == STEWARD_WIRE_OPA)
		request_put_u64(msg, IB_STEWARD_A_HOLD_M_KEY, key ? *key : access->m_key);
	else
		request_put_u64(msg, IB_STEWARD_A_HOLD_CC_KEY, key ? *key : access->cc_key);
	if (access->ports_per_block)
		request_put_u32(msg, IB_STEWARD_A_HOLD_PORTS_PER_BLOCK, access->ports_per_block);
	if (enforce)
		request_put_flag(msg, IB_STEWARD_A_HOLD_ENFORCE);
	if (interval_ms)
		request_put_u32(msg, IB_STEWARD_A_HOLD_INTERVAL_MS, interval_ms);
	if (settle_ms >= 0)
		request_put_u32(msg, IB_STEWARD_A_HOLD_SETTLE_MS, settle_ms);
	if (options.dry_run)
		request_put_flag(msg, IB_STEWARD_A_HOLD_DRY_RUN);
	return request_try(msg, NULL, NULL, error);
}

/* Before any port is given the file, so that a refusal changes nothing. */
static void check_ports(const struct cc_file *file, const struct port *ports, size_t count)
{
	size_t i, able = 0, takers = 0;

	port_choose_even_down(IB_STEWARD_ABILITY_CC);
	for (i = 0; i < count; i++) {
		const struct node node = node_of_port(&ports[i]);

		able += can_hold(&ports[i]);
		if (!state_for(file, &ports[i]))
			continue;
		cc_file_check(file, &ports[i]);
		cc_check_experimental(state_for(file, &ports[i]));
		if (cc_file_sets_port0(file, &node))
			die(STATUS_USAGE, "the ca and table of a switch's port 0 cannot be held");
		takers++;
	}
	if (!able)
		die(STATUS_FAILED, "there is no InfiniBand or Omni-Path port; -C names a RoCE one");
	if (!takers)
		die(STATUS_USAGE, "the file has no settings for %s",
		    count == 1 ? "this port" : "any local port");
}

static void print_held(const struct port *port, bool changed)
{
	print_text("%s/%u: %s%s", port->device, port->num,
		   !options.dry_run ? "" : changed ? "would be " : "already ",
		   enforce ? "holding and enforcing" : "holding");
	if (!options.json)
		return;
	print_open_object(NULL);
	port_print_name(port);
	print_bool("enforce", enforce);
	if (options.dry_run)
		print_bool("changed", changed);
	print_close();
}

static int hold_ports(struct cc_file *file)
{
	enum exit_status status = STATUS_DONE;
	const struct port *ports, *port;
	struct steward_error error;
	size_t count, held = 0;
	int err;

	ports = ports_selected(&count);
	cc_file_bind_to_hold(file, ports, count);
	check_ports(file, ports, count);
	print_open_document("ports");
	array_for_each(port, ports, count) {
		if (!state_for(file, port))
			continue;
		err = send_hold(file, port, &error);
		if (err && err != -EALREADY) {
			complain("%s/%u: %s", port->device, port->num, error.text);
			status = status_of_errno(err);
			continue;
		}
		held++;
		print_held(port, !err);
	}
	print_close_document();
	return status && held ? STATUS_FAILED : status;
}

static int cc_hold(int argc, char **argv)
{
	struct cc_file file = {};
	int status;

	if (status_wanted && single_word)
		return show_status();
	if (status_wanted || argc != 1)
		die_usage("name one profile or snapshot, or give --status alone");
	cc_file_load(&file, argv[0], &cc_access);
	status = hold_ports(&file);
	cc_file_free(&file);
	cc_access_wipe(&cc_access);
	return status;
}

const struct command cc_hold_command = {
	.name = "cc hold",
	.arguments = "FILE | --status",
	.summary = "have the module keep a profile on the local ports",
	.help = "Returns at once, even while a port is down. The module applies FILE when the\n"
		"port comes up, and again after a link bounce, a change of subnet manager or a\n"
		"driver reload. It reports drift in events, health and metrics. Without -C and\n"
		"-P, every InfiniBand and Omni-Path port gets it.\n",
	.tables = { &own_options, &cc_experimental_options, &cc_agent_options },
	.epilog =
		"Give each port one owner: turn off OpenSM's congestion_control, or hold nothing.\n",
	.prepare = count_words,
	.takes = TAKES_PORTS | TAKES_PATIENCE | TAKES_JSON | TAKES_DRY_RUN,
	.run = cc_hold,
};

static void count_released(struct nlattr *attrs, void *context)
{
	*(u32 *)context += attr_u32(attrs, IB_STEWARD_A_HOLD_RELEASED);
}

static void count_held(struct nlattr *attrs, void *context)
{
	*(u32 *)context += port_is_selected(attr_string(attrs, IB_STEWARD_A_HOLD_DEVICE) ?: "",
					    attr_u32(attrs, IB_STEWARD_A_HOLD_PORT));
}

static int cc_release(int argc, char **argv)
{
	const struct port *ports = NULL;
	size_t i, count = 0;
	u32 released = 0;

	if (ports_narrowed())
		ports = ports_selected(&count);
	if (options.dry_run)
		request_send(request_new_dump(IB_STEWARD_CMD_HOLD_GET), count_held, &released);
	else if (!ports_narrowed())
		request_send(request_new(IB_STEWARD_CMD_HOLD_DEL), count_released, &released);
	for (i = 0; i < count && !options.dry_run; i++)
		request_send(port_request(IB_STEWARD_CMD_HOLD_DEL, &ports[i]), count_released,
			     &released);
	print_open_object(NULL);
	print_uint(options.dry_run ? "would_release" : "released", released);
	print_close();
	return STATUS_DONE;
}

const struct command cc_release_command = {
	.name = "cc release",
	.summary = "stop holding profiles, and leave the ports as they are",
	.help = "Without -C and -P, on every port, those whose device is gone included.\n",
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = cc_release,
};
