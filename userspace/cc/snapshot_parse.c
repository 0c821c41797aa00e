// SPDX-License-Identifier: GPL-2.0-only
/*
 * Members that a later release may add about the file or a port are passed
 * over. One inside a state is refused: it would be a setting left unrestored.
 */
#include <jansson.h>

#include "userspace/lib/array.h"
#include "userspace/lib/textfile.h"
#include "snapshot.h"

/* Puts where in the document it was before the words in @error. */
static __printf(3, 4) int within(int err, struct steward_error *error, const char *fmt, ...)
{
	struct steward_error cause;
	char place[48];
	va_list args;

	if (!err)
		return 0;
	cause = *error;
	va_start(args, fmt);
	vsnprintf(place, sizeof(place), fmt, args);
	va_end(args);
	return steward_fail(error, err, "%s: %s", place, cause.text);
}

/* Numbers and strings are read alike, as if they stood on a command line. */
static const char *text_of(const json_t *value, char *buffer, size_t size)
{
	if (json_is_string(value))
		return json_string_value(value);
	if (json_is_boolean(value))
		return json_is_true(value) ? "1" : "0";
	if (!json_is_number(value))
		return NULL;
	snprintf(buffer, size, "%.17g", json_number_value(value));
	return buffer;
}

static int parse_count(const json_t *object, const char *name, u64 limit, u64 *value,
		       struct steward_error *error)
{
	char buffer[32];
	const char *text = text_of(json_object_get(object, name), buffer, sizeof(buffer));

	if (!text)
		return steward_fail(error, -EINVAL, "%s is missing or not a number", name);
	return steward_text_number(name, text, limit, value, error);
}

static int check_members(json_t *object, const char *const *known, int part,
			 struct steward_error *error)
{
	const char *const *next;
	const char *name;
	json_t *value;
	int id;

	if (!json_is_object(object))
		return steward_fail(error, -EINVAL, "not an object");
	json_object_foreach(object, name, value) {
		for (next = known; *next && strcmp(*next, name); next++)
			;
		id = part ? steward_schema_find(steward_cc_schemas[part], name) : 0;
		if (!*next && (id <= 0 || !snapshot_keeps(part, id)))
			return steward_fail(error, -EINVAL, "unknown member \"%.40s\"", name);
	}
	return 0;
}

static int parse_record(json_t *object, struct cc_state *state, int part,
			struct steward_error *error)
{
	const char *const others[] = { part == CC_PART(CA) ? "sl" : NULL, NULL };
	struct steward_record *record = cc_state_add(state, part);
	int err = check_members(object, others, part, error);
	const char *name, *text;
	unsigned int id;
	char buffer[32];

	for (id = 1; !err && id < record->schema->ids; id++) {
		if (!snapshot_keeps(part, id))
			continue;
		name = record->schema->fields[id].name;
		text = text_of(json_object_get(object, name), buffer, sizeof(buffer));
		if (!text)
			return steward_fail(error, -EINVAL, "%s is missing or has no value", name);
		err = steward_text_value(record, id, text, error);
	}
	return err;
}

static int check_index(const struct cc_state *state, int part, u32 limit,
		       struct steward_error *error)
{
	const struct steward_record *record = &state->records[state->count - 1];
	const struct steward_field *field = &record->schema->fields[CC_INDEX];
	u32 index = steward_record_get(record, CC_INDEX);

	if (index > limit)
		return steward_field_too_large(field, limit, error);
	if (cc_state_find_at(state, part, index) != record)
		return steward_fail(error, -EINVAL, "%s %u comes twice", field->name, index);
	return 0;
}

static int parse_list(json_t *parent, const char *name, struct cc_state *state, int part,
		      u32 limit, struct steward_error *error)
{
	json_t *list = json_object_get(parent, name), *object;
	size_t i;
	int err;

	if (list && !json_is_array(list))
		return steward_fail(error, -EINVAL, "%s is not a list", name);
	json_array_foreach(list, i, object) {
		err = parse_record(object, state, part, error) ?:
		      check_index(state, part, limit, error);
		if (err)
			return within(err, error, "%s[%zu]", name, i);
	}
	return 0;
}

static int parse_table(json_t *object, struct cc_state *state, struct steward_error *error)
{
	static const char *const members[] = { "entries", NULL };
	json_t *entries = json_object_get(object, "entries"), *entry;
	u16 delay;
	size_t i;
	int err;

	err = check_members(object, members, 0, error);
	if (err)
		return err;
	if (!json_array_size(entries) || json_array_size(entries) > IB_STEWARD_MAX_CC_TABLE)
		return steward_fail(error, -EINVAL, "entries is not a list of 1 to %u",
				    IB_STEWARD_MAX_CC_TABLE);
	json_array_foreach(entries, i, entry) {
		err = steward_text_delay("entry", json_string_value(entry) ?: "", &delay, error);
		if (err)
			return within(err, error, "entries[%zu]", i);
		cc_state_add_entry(state, delay);
	}
	return 0;
}

static int parse_state(json_t *object, enum steward_wire wire, struct cc_state *state,
		       struct steward_error *error)
{
	static const char *const members[] = { "switch", "switch_port", "ca", "table", NULL };
	json_t *sw = json_object_get(object, "switch"), *ca = json_object_get(object, "ca");
	json_t *table = json_object_get(object, "table");
	int err = check_members(object, members, 0, error);

	if (!err && sw)
		err = within(parse_record(sw, state, CC_PART(SWITCH), error), error, "switch");
	if (!err)
		err = parse_list(object, "switch_port", state, CC_PART(SWITCH_PORT),
				 STEWARD_CC_MAX_PORT, error);
	if (!err && ca)
		err = within(parse_record(ca, state, CC_PART(CA), error) ?:
			     parse_list(ca, "sl", state, CC_PART(SL), steward_cc_sls(wire) - 1,
					error), error, "ca");
	if (!err && table)
		err = within(parse_table(table, state, error), error, "table");
	if (!err && !state->count)
		return steward_fail(error, -EINVAL, "it has no settings");
	return err;
}

/* Leaves in @indices where each state of the file is in the pool. */
static int parse_states(json_t *states, struct snapshot *snapshot, u32 *indices,
			struct steward_error *error)
{
	struct cc_state state = {};
	json_t *object;
	size_t i;
	int err;

	json_array_foreach(states, i, object) {
		err = parse_state(object, snapshot->wire, &state, error);
		if (err) {
			cc_state_free(&state);
			return within(err, error, "states[%zu]", i);
		}
		snapshot_make_whole(&state);
		indices[i] = pool_add(&snapshot->pool, &state);
	}
	return 0;
}

static int parse_port(const char *guid, const json_t *object, const u32 *indices, size_t states,
		      struct snapshot_port *port, struct steward_error *error)
{
	u64 state;
	int err;

	if (strncasecmp(guid, "0x", 2) ||
	    steward_text_number("GUID", guid, U64_MAX, &port->node.guid, NULL) || !port->node.guid)
		return steward_fail(error, -EINVAL, "not a port GUID");
	err = parse_count(object, "state", states - 1, &state, error);
	if (!err)
		port->state = indices[state];
	return err;
}

static int parse_ports(json_t *ports, struct snapshot *snapshot, const u32 *indices, size_t states,
		       struct steward_error *error)
{
	const char *guid;
	json_t *object;
	size_t i;
	int err;

	json_object_foreach(ports, guid, object) {
		struct snapshot_port port = {};

		err = parse_port(guid, object, indices, states, &port, error);
		if (err)
			return within(err, error, "ports[\"%.24s\"]", guid);
		snapshot->ports = array_grow(snapshot->ports, snapshot->count, sizeof(port));
		snapshot->ports[snapshot->count++] = port;
	}
	snapshot_sort(snapshot);
	for (i = 1; i < snapshot->count; i++) {
		if (snapshot->ports[i].node.guid == snapshot->ports[i - 1].node.guid)
			return steward_fail(error, -EINVAL, "port 0x%016llx comes twice",
					    snapshot->ports[i].node.guid);
	}
	return 0;
}

static const char *string_member(const json_t *object, const char *name)
{
	return json_string_value(json_object_get(object, name)) ?: "";
}

static int parse_head(const json_t *root, struct snapshot *snapshot, struct steward_error *error)
{
	const struct steward_name *fabric;
	u64 version, unsaved = 0;
	int err;

	if (strcmp(string_member(root, "format"), SNAPSHOT_FORMAT))
		return steward_fail(error, -EINVAL, "not a snapshot: format is not \"%s\"",
				    SNAPSHOT_FORMAT);
	err = parse_count(root, "version", U32_MAX, &version, error);
	if (err)
		return err;
	if (version != SNAPSHOT_VERSION)
		return steward_fail(error, -EINVAL,
				    "a snapshot of version %llu; this release reads version %u%s",
				    version, SNAPSHOT_VERSION,
				    version > SNAPSHOT_VERSION ? ", so upgrade ibsteward" : "");
	fabric = steward_name_find(snapshot_fabric_names, string_member(root, "fabric"));
	if (!fabric)
		return steward_fail(error, -EINVAL, "fabric is neither infiniband nor omni_path");
	snapshot->wire = fabric->value;
	if (json_object_get(root, "unsaved"))
		err = parse_count(root, "unsaved", U32_MAX, &unsaved, error);
	snapshot->unsaved = unsaved;
	return err;
}

static int parse_body(const json_t *root, struct snapshot *snapshot, struct steward_error *error)
{
	json_t *ports = json_object_get(root, "ports"), *states = json_object_get(root, "states");
	size_t count = json_array_size(states);
	u32 *indices;
	int err;

	if (!json_object_size(ports) || !count)
		return steward_fail(error, -EINVAL, "it has no %s", count ? "ports" : "states");
	if (max(json_object_size(ports), count) > IB_STEWARD_MAX_CC_TARGETS)
		return steward_fail(error, -E2BIG, "more ports or states than the limit of %u",
				    IB_STEWARD_MAX_CC_TARGETS);
	indices = allocated(calloc(count, sizeof(*indices)));
	err = parse_states(states, snapshot, indices, error) ?:
	      parse_ports(ports, snapshot, indices, count, error);
	free(indices);
	return err;
}

int snapshot_parse(const char *path, const char *text, struct snapshot *snapshot,
		   struct steward_error *error)
{
	struct textfile file = { .path = path };
	json_error_t syntax;
	json_t *root;
	int err;

	*snapshot = (struct snapshot){};
	root = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);
	if (root) {
		err = parse_head(root, snapshot, error) ?: parse_body(root, snapshot, error);
	} else {
		file.line = max(syntax.line, 0);
		err = steward_fail(error, -EINVAL, "not valid JSON: %s", syntax.text);
	}
	json_decref(root);
	if (!err)
		return 0;
	snapshot_free(snapshot);
	return textfile_blame(&file, err, error);
}
