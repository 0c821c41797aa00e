// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/inform.h"
#include "userspace/lib/array.h"
#include "userspace/lib/print.h"
#include "inform.h"

#define FIRST_PAUSE_MS	2
#define LONGEST_PAUSE_MS 128
/* The module has an answer within 5 s, unless the port keeps changing. */
#define AWAIT_TIMEOUT_MS 10000

struct informs {
	struct inform *items;
	size_t count;
};

static void read_record(struct nlattr *attrs, struct inform *inform)
{
	struct nlattr *copy = allocated(malloc(attrs->nla_len));

	memcpy(copy, attrs, attrs->nla_len);
	*inform = (struct inform){
		.attrs = copy,
		.id = attr_u32(copy, IB_STEWARD_A_INFORM_ID),
		.state = attr_u32(copy, IB_STEWARD_A_INFORM_STATE),
		.reason = attr_string(copy, IB_STEWARD_A_INFORM_REASON),
	};
}

static void append_record(struct nlattr *attrs, void *context)
{
	struct informs *informs = context;

	informs->items = array_grow(informs->items, informs->count, sizeof(*informs->items));
	read_record(attrs, &informs->items[informs->count++]);
}

void inform_release(struct inform *inform)
{
	free(inform->attrs);
	free(inform->sources);
}

struct inform *inform_fetch_all(size_t *count)
{
	struct informs informs = {};

	request_send(request_new_dump(IB_STEWARD_CMD_INFORM_GET), append_record, &informs);
	*count = informs.count;
	return informs.items;
}

static void read_part(struct nlattr *attrs, void *context)
{
	struct nlattr *sources = attr_find(attrs, IB_STEWARD_A_INFORM_SOURCES);
	struct inform *inform = context;
	size_t count;

	if (!sources) {
		read_record(attrs, inform);
		return;
	}
	count = nla_len(sources) / sizeof(*inform->sources);
	inform->sources = allocated(reallocarray(inform->sources, inform->source_count + count,
						 sizeof(*inform->sources)));
	memcpy(inform->sources + inform->source_count, nla_data(sources),
	       count * sizeof(*inform->sources));
	inform->source_count += count;
}

bool inform_fetch(u32 id, struct inform *inform)
{
	struct nl_msg *msg = request_new_dump(IB_STEWARD_CMD_INFORM_GET);

	*inform = (struct inform){};
	request_put_u32(msg, IB_STEWARD_A_INFORM_ID, id);
	request_send(msg, read_part, inform);
	return inform->attrs;
}

bool inform_await(u32 id, enum ib_steward_inform_state state, struct inform *inform)
{
	int pause_ms = FIRST_PAUSE_MS, waited_ms = 0;

	while (inform_fetch(id, inform)) {
		if (inform->state != state || inform->reason || waited_ms >= AWAIT_TIMEOUT_MS)
			return true;
		inform_release(inform);
		netlink_wait(pause_ms);
		waited_ms += pause_ms;
		pause_ms = min(2 * pause_ms, LONGEST_PAUSE_MS);
	}
	return false;
}

static void print_named(const char *name, const struct steward_name *names, u32 value)
{
	print_string(name, steward_name_of(names, value) ?: "other");
}

static void print_u32_if_there(struct nlattr *attrs, const char *name, int attr)
{
	if (attr_find(attrs, attr))
		print_uint(name, attr_u32(attrs, attr));
}

static void print_address(const struct inform *inform)
{
	struct nlattr *attrs = inform->attrs;
	size_t i;

	if (attr_find(attrs, IB_STEWARD_A_INFORM_GUID)) {
		print_hex("to_guid", attr_u64(attrs, IB_STEWARD_A_INFORM_GUID), 64);
		print_bool("all_ports", attr_find(attrs, IB_STEWARD_A_INFORM_ALL_PORTS));
	}
	if (attr_find(attrs, IB_STEWARD_A_INFORM_HEALTH))
		print_bool("health", true);
	if (attr_find(attrs, IB_STEWARD_A_INFORM_ANY_SOURCE))
		print_bool("any_source", true);
	if (attr_find(attrs, IB_STEWARD_A_INFORM_PKEY))
		print_hex("pkey", attr_u32(attrs, IB_STEWARD_A_INFORM_PKEY), 16);
	print_u32_if_there(attrs, "socket", IB_STEWARD_A_INFORM_SOCKET);
	print_u32_if_there(attrs, "source_count", IB_STEWARD_A_INFORM_SOURCE_COUNT);
	if (!inform->source_count)
		return;

	print_json_only(true);
	print_open_list("sources");
	for (i = 0; i < inform->source_count; i++)
		print_hex(NULL, inform->sources[i].guid, 64);
	print_close();
	print_json_only(false);
}

static void print_filter(struct nlattr *nest)
{
	struct steward_record filter;

	attr_record(nest, &steward_filter_schema, &filter);
	print_open_row("filter");
	print_record(&filter);
	print_close();
}

void inform_print(const struct inform *inform)
{
	struct nlattr *attrs = inform->attrs;
	const char *device = attr_string(attrs, IB_STEWARD_A_INFORM_DEVICE);

	print_open_row(NULL);
	print_uint("id", inform->id);
	print_named("kind", steward_inform_kinds, attr_u32(attrs, IB_STEWARD_A_INFORM_KIND));
	if (device)
		print_string("device", device);
	print_u32_if_there(attrs, "port", IB_STEWARD_A_INFORM_PORT);
	print_named("state", steward_inform_states, inform->state);
	if (inform->reason)
		print_string("reason", inform->reason);
	print_uint("notices", attr_u64(attrs, IB_STEWARD_A_INFORM_NOTICES));
	print_address(inform);
	if (attr_find(attrs, IB_STEWARD_A_INFORM_FILTER))
		print_filter(attr_find(attrs, IB_STEWARD_A_INFORM_FILTER));
	print_close();
}
