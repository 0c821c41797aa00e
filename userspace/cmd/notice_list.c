// SPDX-License-Identifier: GPL-2.0-only
/* ibsteward notice list, and notice stats */
#include "commands.h"
#include "userspace/nl/ports.h"
#include "userspace/lib/print.h"
#include "notice_inform.h"

static bool is_listed(const struct inform *inform)
{
	if (inform->state == IB_STEWARD_INFORM_STATE_LEAVING)
		return false;
	return !ports_narrowed() || port_of_reply(inform->attrs);
}

static void list_one(struct inform *inform)
{
	struct inform whole;

	if (options.json && attr_find(inform->attrs, IB_STEWARD_A_INFORM_SOURCE_COUNT)) {
		if (inform_fetch(inform->id, &whole))
			inform_print(&whole);
		inform_release(&whole);
	} else {
		inform_print(inform);
	}
}

static int list(int argc, char **argv)
{
	struct inform *informs;
	size_t count, i;

	if (ports_narrowed())
		ports_selected(&count);

	informs = inform_fetch_all(&count);
	print_open_document("records");
	for (i = 0; i < count; i++) {
		if (is_listed(&informs[i]))
			list_one(&informs[i]);
		inform_release(&informs[i]);
	}
	print_close_document();
	free(informs);
	return STATUS_DONE;
}

static void print_counts(struct nlattr *attrs, void *context)
{
	const struct port *port = port_of_reply(attrs);
	struct steward_record counts;

	if (!port)
		return;
	attr_record(attr_find(attrs, IB_STEWARD_A_INFORM_STATS_COUNTS),
		    &steward_inform_counts_schema, &counts);
	print_open_row(NULL);
	port_print_name(port);
	print_record(&counts);
	print_close();
}

static int stats(int argc, char **argv)
{
	size_t count;

	ports_selected(&count);
	print_open_document("ports");
	request_send(request_new_dump(IB_STEWARD_CMD_INFORM_STATS_GET), print_counts, NULL);
	print_close_document();
	return STATUS_DONE;
}

const struct command notice_list_command = {
	.name = "notice list",
	.summary = "show subscriptions, forwards, collections and listeners",
	.run = list,
};

const struct command notice_stats_command = {
	.name = "notice stats",
	.summary = "count each port's received, dropped and forwarded notices",
	.run = stats,
};
