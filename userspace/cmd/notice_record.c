// SPDX-License-Identifier: GPL-2.0-only
/* Adding and removing inform records, and the commands that need no more than that. */
#include "commands.h"
#include "userspace/lib/print.h"
#include "notice_record.h"

struct outcome {
	u32 id;
	bool existed;
};

static void read_outcome(struct nlattr *attrs, void *context)
{
	struct outcome *outcome = context;

	outcome->id = attr_u32(attrs, INFORM(ID));
	outcome->existed = attr_find(attrs, INFORM(EXISTED));
}

struct nl_msg *record_request(u8 cmd, const struct port *port, enum ib_steward_inform_kind kind)
{
	struct nl_msg *msg = port_request(cmd, port);

	request_put_u32(msg, INFORM(KIND), kind);
	return msg;
}

static struct nl_msg *removal_request(u32 id)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_INFORM_DEL);

	request_put_u32(msg, INFORM(ID), id);
	return msg;
}

int record_add(struct nl_msg *msg)
{
	struct steward_error error;
	struct outcome outcome;
	struct inform inform;

	request_send(msg, read_outcome, &outcome);
	if (!inform_await(outcome.id, IB_STEWARD_INFORM_STATE_STARTING, &inform))
		die(STATUS_FAILED, "record %u was removed at once", outcome.id);

	if (inform.state == IB_STEWARD_INFORM_STATE_REFUSED) {
		if (!outcome.existed)
			request_try(removal_request(outcome.id), NULL, NULL, &error);
		die(STATUS_FAILED, "%s", inform.reason);
	}
	inform_print(&inform);
	inform_release(&inform);
	return STATUS_DONE;
}

/* Shows that the record is gone, once the SA has had its chance to answer. */
static void show_removal(u32 id)
{
	struct inform inform;
	bool lingers = inform_await(id, IB_STEWARD_INFORM_STATE_LEAVING, &inform);

	if (lingers && inform.reason)
		complain("%s; the module will unsubscribe there as soon as it can", inform.reason);
	inform_release(&inform);
	if (options.json) {
		print_open_row(NULL);
		print_uint("id", id);
		print_bool("pending", lingers);
		print_close();
	}
}

int record_remove(struct nl_msg *msg, struct steward_error *error)
{
	struct outcome outcome;
	int err = request_try(msg, read_outcome, &outcome, error);

	if (!err)
		show_removal(outcome.id);
	return err;
}

static int listen_cc(int argc, char **argv)
{
	return record_add(record_request(IB_STEWARD_CMD_INFORM_NEW,
					 port_choose_even_down(IB_STEWARD_ABILITY_CC),
					 IB_STEWARD_INFORM_KIND_LISTEN_CC));
}

static int remove_record(int argc, char **argv)
{
	u32 id;

	if (argc != 1)
		die_usage("give one ID from 'ibsteward notice list'");
	id = parse_number("ID", argv[0], 1, U32_MAX);
	request_send(removal_request(id), NULL, NULL);
	show_removal(id);
	return STATUS_DONE;
}

const struct command notice_listen_cc_command = {
	.name = "notice listen-cc",
	.summary = "accept congestion-class traps, as events",
	.help = "They come from nodes whose congestion ClassPortInfo names this port.\n",
	.run = listen_cc,
};

const struct command notice_remove_command = {
	.name = "notice remove",
	.arguments = "ID",
	.summary = "end any entry of 'notice list'",
	.run = remove_record,
};
