// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "userspace/lib/jsonfile.h"
#include "evidence.h"

#define FORMAT	"ibsteward-ports"
#define VERSION	2

static struct evidence *add_port(struct evidence_list *list)
{
	list->ports = array_grow(list->ports, list->count, sizeof(*list->ports));
	list->ports[list->count] = (struct evidence){};
	return &list->ports[list->count++];
}

static struct steward_record *add_item(struct evidence *evidence)
{
	evidence->items = array_grow(evidence->items, evidence->count, sizeof(*evidence->items));
	return &evidence->items[evidence->count++];
}

static void take_port(struct nlattr *attrs, void *list)
{
	struct evidence *evidence = add_port(list);
	struct nlattr *attr;
	int left;

	attr_record(attr_find(attrs, IB_STEWARD_A_EVIDENCE_OWNER), &steward_evidence_owner_schema,
		    &evidence->owner);
	evidence->absent = attr_find(attrs, IB_STEWARD_A_EVIDENCE_ABSENT);
	evidence->health = min_t(u32, attr_u32(attrs, IB_STEWARD_A_EVIDENCE_ABSENT),
				 IB_STEWARD_HEALTH_UNKNOWN);
	nla_for_each_nested(attr, attrs, left) {
		if (nla_type(attr) == IB_STEWARD_A_EVIDENCE_ITEM)
			attr_record(attr, &steward_evidence_item_schema, add_item(evidence));
	}
}

int evidence_fetch(struct evidence_list *list, struct steward_error *error)
{
	return request_try(request_new_dump(IB_STEWARD_CMD_EVIDENCE_GET), take_port, list, error);
}

int evidence_restore(const struct evidence *evidence, struct steward_error *error)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_EVIDENCE_SET);

	request_put_record(msg, IB_STEWARD_A_EVIDENCE_OWNER, &evidence->owner);
	for (size_t i = 0; i < evidence->count; i++)
		request_put_record(msg, IB_STEWARD_A_EVIDENCE_ITEM, &evidence->items[i]);
	return request_try(msg, NULL, NULL, error);
}

void evidence_tell_outcome(const char *failure)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_EVIDENCE_SET);
	size_t len = min_t(size_t, strlen(failure), STEWARD_SAVE_ERROR_LEN);
	struct steward_error error;

	/* The cause comes last. */
	request_put(msg, IB_STEWARD_A_EVIDENCE_SAVE_ERROR, strchr(failure, '\0') - len, len + 1);
	/* The caller has a status of its own. */
	request_try(msg, NULL, NULL, &error);
}

void evidence_move(struct evidence_list *to, struct evidence_list *from)
{
	for (size_t i = 0; i < from->count; i++)
		*add_port(to) = from->ports[i];
	from->count = 0;
}

void evidence_free(struct evidence_list *list)
{
	while (list->count)
		free(list->ports[--list->count].items);
	free(list->ports);
	list->ports = NULL;
}

void evidence_file_free(struct evidence_file *file)
{
	evidence_free(&file->ports);
	evidence_free(&file->unclaimed);
}

static json_t *json_of_list(const struct evidence_list *list)
{
	json_t *ports = json_array(), *items;
	const struct evidence *port;

	array_for_each(port, list->ports, list->count) {
		items = json_array();
		for (size_t i = 0; i < port->count; i++)
			json_array_append_new(items, json_of_record(&port->items[i]));
		json_array_append_new(ports, allocated(json_pack("{so so}", "port",
								 json_of_record(&port->owner),
								 "evidence", items)));
	}
	return ports;
}

char *evidence_format(const struct evidence_file *file)
{
	json_t *root;
	char *text;

	root = json_pack("{ss si s{sI sI ss} so so}", "format", FORMAT, "version", VERSION,
			 "saved", "time_ms", (json_int_t)file->saved.time_ms,
			 "uptime_ms", (json_int_t)file->saved.uptime_ms,
			 "boot_id", file->saved.boot_id,
			 "ports", json_of_list(&file->ports),
			 "unclaimed", json_of_list(&file->unclaimed));
	text = allocated(json_dumps(allocated(root), JSON_INDENT(1)));
	json_decref(root);
	return text;
}

static int parse_port(struct evidence *evidence, json_t *port, struct steward_error *error)
{
	json_t *items = json_object_get(port, "evidence");
	int err;

	if (!json_is_array(items) || json_array_size(items) > STEWARD_EVIDENCE_ITEMS)
		return steward_fail(error, -EINVAL,
				    "a port needs a list of at most %d items of evidence",
				    STEWARD_EVIDENCE_ITEMS);
	err = json_to_record(json_object_get(port, "port"), &steward_evidence_owner_schema,
			     &evidence->owner, error);
	for (size_t i = 0; !err && i < json_array_size(items); i++)
		err = json_to_record(json_array_get(items, i), &steward_evidence_item_schema,
				     add_item(evidence), error);
	return err;
}

static int parse_list(struct evidence_list *list, json_t *ports, struct steward_error *error)
{
	int err = 0;

	if (!json_is_array(ports))
		return steward_fail(error, -EINVAL, "it has no list of ports");
	for (size_t i = 0; !err && i < json_array_size(ports); i++)
		err = parse_port(add_port(list), json_array_get(ports, i), error);
	return err;
}

static int parse_moment(struct moment *moment, json_t *json, struct steward_error *error)
{
	json_int_t time_ms, uptime_ms;
	const char *boot_id;

	if (json_unpack(json, "{sI sI ss}", "time_ms", &time_ms, "uptime_ms", &uptime_ms,
			"boot_id", &boot_id) ||
	    time_ms < 0 || uptime_ms < 0 || strlen(boot_id) > BOOT_ID_LEN)
		return steward_fail(error, -EINVAL, "it does not say when it was saved");
	moment->time_ms = time_ms;
	moment->uptime_ms = uptime_ms;
	snprintf(moment->boot_id, sizeof(moment->boot_id), "%s", boot_id);
	return 0;
}

int evidence_parse(struct evidence_file *file, const char *text, struct steward_error *error)
{
	json_t *root;
	int err;

	err = json_parse_document(text, FORMAT, VERSION, &root, error);
	if (err)
		return err;
	err = parse_list(&file->ports, json_object_get(root, "ports"), error);
	if (err || json_integer_value(json_object_get(root, "version")) == 1)
		goto out;
	err = parse_moment(&file->saved, json_object_get(root, "saved"), error);
	if (!err)
		err = parse_list(&file->unclaimed, json_object_get(root, "unclaimed"), error);
out:
	json_decref(root);
	if (err)
		evidence_file_free(file);
	return err;
}
