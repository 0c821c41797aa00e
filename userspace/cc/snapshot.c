// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format has its own writer, apart from the printer, because a file that
 * was saved once must keep its meaning whatever happens to the tool's output.
 */
#include <jansson.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "snapshot.h"

const struct steward_name snapshot_fabric_names[] = {
	{ STEWARD_WIRE_IB, "infiniband" },
	{ STEWARD_WIRE_OPA, "omni_path" },
	{}
};

bool snapshot_keeps(int part, unsigned int id)
{
	if (part == CC_PART(SWITCH) && id == IB_STEWARD_A_CC_SWITCH_CONTROL_MAP)
		return false;
	if (part == CC_PART(CA) && id == IB_STEWARD_A_CC_CA_CONTROL_MAP)
		return false;
	return steward_schema_field(steward_cc_schemas[part], id);
}

void snapshot_make_whole(struct cc_state *state)
{
	struct steward_record *record;
	u32 sls = 0;

	cc_state_for_each(state, CC_PART(SL), record)
		sls |= BIT(steward_record_get(record, CC_INDEX));
	cc_state_for_each(state, CC_PART(CA), record)
		steward_record_set(record, IB_STEWARD_A_CC_CA_CONTROL_MAP, sls);
	cc_state_for_each(state, CC_PART(SWITCH), record)
		steward_record_set(record, IB_STEWARD_A_CC_SWITCH_CONTROL_MAP, STEWARD_CC_MAP_ALL);
	cc_state_for_each(state, CC_PART(TABLE), record)
		steward_record_init(record, record->schema);
}

u32 snapshot_add(struct snapshot *snapshot, const struct node *node, struct cc_state *state)
{
	struct snapshot_port port = { .node = *node };

	snapshot_make_whole(state);
	port.state = pool_add(&snapshot->pool, state);
	snapshot->ports = array_grow(snapshot->ports, snapshot->count, sizeof(port));
	snapshot->ports[snapshot->count++] = port;
	return port.state;
}

static int compare_ports(const void *a, const void *b)
{
	return compare_numbers(((const struct snapshot_port *)a)->node.guid,
			       ((const struct snapshot_port *)b)->node.guid);
}

void snapshot_sort(struct snapshot *snapshot)
{
	if (snapshot->count)
		qsort(snapshot->ports, snapshot->count, sizeof(*snapshot->ports), compare_ports);
}

const struct snapshot_port *snapshot_find(const struct snapshot *snapshot, u64 guid)
{
	const struct snapshot_port wanted = { .node.guid = guid };

	return bsearch(&wanted, snapshot->ports, snapshot->count, sizeof(wanted), compare_ports);
}

void snapshot_free(struct snapshot *snapshot)
{
	pool_free(&snapshot->pool);
	free(snapshot->ports);
	*snapshot = (struct snapshot){};
}

/* Adds @value to an object or, if @name is NULL, to a list, and returns it. */
static json_t *put(json_t *parent, const char *name, json_t *value)
{
	int err = name ? json_object_set_new(parent, name, value) :
			 json_array_append_new(parent, value);

	return allocated(err ? NULL : value);
}

static void put_string(json_t *parent, const char *name, char *text)
{
	put(parent, name, json_string(text));
	free(text);
}

static void put_fields(json_t *object, int part, const struct steward_record *record)
{
	const struct steward_field *field;
	unsigned int id;

	steward_record_for_each(record, id) {
		field = &record->schema->fields[id];
		if (!snapshot_keeps(part, id))
			continue;
		if (field->form == STEWARD_FORM_BITMAP || field->form == STEWARD_FORM_DELAY)
			put_string(object, field->name, format_field(record, id));
		else
			put(object, field->name, json_integer(steward_record_get(record, id)));
	}
}

static void put_list(json_t *parent, const char *name, const struct cc_state *state, int part)
{
	const struct steward_record *record;
	json_t *list = NULL;

	cc_state_for_each(state, part, record) {
		list = list ?: put(parent, name, json_array());
		put_fields(put(list, NULL, json_object()), part, record);
	}
}

static void put_state(json_t *object, const struct cc_state *state)
{
	const struct steward_record *record;
	json_t *nested;
	size_t i;

	cc_state_for_each(state, CC_PART(SWITCH), record)
		put_fields(put(object, "switch", json_object()), CC_PART(SWITCH), record);
	put_list(object, "switch_port", state, CC_PART(SWITCH_PORT));
	cc_state_for_each(state, CC_PART(CA), record) {
		nested = put(object, "ca", json_object());
		put_fields(nested, CC_PART(CA), record);
		put_list(nested, "sl", state, CC_PART(SL));
	}
	if (!state->entry_count)
		return;
	nested = put(put(object, "table", json_object()), "entries", json_array());
	for (i = 0; i < state->entry_count; i++)
		put_string(nested, NULL, format_delay(state->entries[i]));
}

static void put_port(json_t *ports, const struct node *node, size_t state)
{
	const char *type = node_type_name(node);
	char *guid = format_hex(node->guid, 64);
	json_t *object = put(ports, guid, json_object());

	free(guid);
	put(object, "lid", json_integer(node->lid));
	if (type)
		put(object, "type", json_string(type));
	put_string(object, "description", format_utf8(node->description));
	put(object, "state", json_integer(state));
}

char *snapshot_format(struct snapshot *snapshot)
{
	/* States are numbered by their first port, so that equal fabrics give equal files. */
	size_t i, *numbers = allocated(calloc(snapshot->pool.count + 1, sizeof(*numbers)));
	json_t *root = allocated(json_object()), *ports, *states;
	const struct snapshot_port *port;
	char *text;

	put(root, "format", json_string(SNAPSHOT_FORMAT));
	put(root, "version", json_integer(SNAPSHOT_VERSION));
	put(root, "fabric", json_string(steward_name_of(snapshot_fabric_names, snapshot->wire)));
	put(root, "unsaved", json_integer(snapshot->unsaved));
	ports = put(root, "ports", json_object());
	states = put(root, "states", json_array());

	snapshot_sort(snapshot);
	for (i = 0; i < snapshot->count; i++) {
		port = &snapshot->ports[i];
		if (!numbers[port->state]) {
			put_state(put(states, NULL, json_object()),
				  &snapshot->pool.states[port->state]);
			numbers[port->state] = json_array_size(states);
		}
		put_port(ports, &port->node, numbers[port->state] - 1);
	}
	text = allocated(json_dumps(root, JSON_INDENT(2) | JSON_ENSURE_ASCII));
	json_decref(root);
	free(numbers);
	return text;
}
