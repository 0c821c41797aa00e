// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format has its own writer, apart from the printer, because a file that
 * was saved once must keep its meaning whatever happens to the tool's output.
 *
 * Members that a later release may add about the file or a port are passed
 * over. One inside a state is refused: it would be a setting left unrestored.
 */
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/jsonfile.h"
#include "userspace/lib/textfile.h"
#include "snapshot.h"

const struct steward_name snapshot_fabric_names[] = {
	{ STEWARD_WIRE_IB, "infiniband" },
	{ STEWARD_WIRE_OPA, "omni_path" },
	{}
};

/* A netlink id keeps its meaning, so a range of them is a fixed list. */
#define FIELDS(part, first, last) \
	GENMASK_ULL(IB_STEWARD_A_CC_##part##_##last, IB_STEWARD_A_CC_##part##_##first)

/*
 * The fields of each version, by part. A file must have all of them and may have no
 * others, so these lists never change: further settings make a further version.
 */
static const u64 version_1_fields[IB_STEWARD_A_CC_STATE_MAX + 1] = {
	[IB_STEWARD_A_CC_STATE_SWITCH] = FIELDS(SWITCH, VICTIM_MASK, MARKING_RATE),
	[IB_STEWARD_A_CC_STATE_SWITCH_PORT] = FIELDS(SWITCH_PORT, PORT, MARKING_RATE),
	[IB_STEWARD_A_CC_STATE_CA] = FIELDS(CA, PORT_CONTROL, PORT_CONTROL),
	[IB_STEWARD_A_CC_STATE_SL] = FIELDS(SL, SL, MIN),
};

static const u64 version_2_fields[IB_STEWARD_A_CC_STATE_MAX + 1] = {
	[IB_STEWARD_A_CC_STATE_NV_INFO] = FIELDS(NV_INFO, VER0_SUPPORTED, CAPABILITY_MASK),
	[IB_STEWARD_A_CC_STATE_NV_SWITCH] = FIELDS(NV_SWITCH, EN, CAP_CC_PROFILE_STEP_SIZE),
	[IB_STEWARD_A_CC_STATE_NV_HCA] = FIELDS(NV_HCA, EN_NOTIFY, EN_CC_PER_PLANE),
	[IB_STEWARD_A_CC_STATE_NV_RP] = FIELDS(NV_RP, CLAMP_TGT_RATE, INITIAL_ALPHA_VALUE),
	[IB_STEWARD_A_CC_STATE_NV_NP] = FIELDS(NV_NP, MIN_TIME_BETWEEN_CNPS, CNP_SL),
};

/* The first version that has @attr, or 0. A table has entries and no field. */
static unsigned int version_of(const struct steward_cc_attr *attr)
{
	if (version_1_fields[attr->head.nest ?: attr->item.nest] ||
	    attr->id == IB_STEWARD_CC_ATTRIBUTE_TABLE)
		return 1;
	return version_2_fields[attr->head.nest] ? 2 : 0;
}

static u32 attributes_of_version(unsigned int version)
{
	const struct steward_cc_attr *attr;
	u32 attributes = 0;

	steward_cc_for_each_attr(attr) {
		if (version_of(attr) && version_of(attr) <= version)
			attributes |= BIT(attr->id);
	}
	return attributes;
}

u32 snapshot_attributes(void)
{
	return attributes_of_version(SNAPSHOT_VERSION);
}

/* The lowest that holds all the states, so that as many releases as possible read the file. */
static unsigned int version_needed(const struct snapshot *snapshot)
{
	unsigned int version = 1;
	u32 attributes = 0;
	size_t i;

	for (i = 0; i < snapshot->pool.count; i++)
		attributes |= cc_state_attributes(&snapshot->pool.states[i]);
	while (attributes & snapshot_attributes() & ~attributes_of_version(version))
		version++;
	return version;
}

static bool is_saved(int part, unsigned int id)
{
	return (version_1_fields[part] | version_2_fields[part]) & BIT_ULL(id);
}

void snapshot_add_port(struct snapshot *snapshot, const struct snapshot_port *port)
{
	snapshot->ports = array_grow(snapshot->ports, snapshot->count, sizeof(*port));
	snapshot->ports[snapshot->count++] = *port;
}

static int compare_ports(const void *left, const void *right)
{
	const struct snapshot_port *a = left, *b = right;

	if (a->node.guid || b->node.guid)
		return compare_numbers(a->node.guid, b->node.guid);
	if (a->has_gid || b->has_gid)
		return memcmp(a->gid, b->gid, sizeof(a->gid));
	return compare_numbers(a->node.lid, b->node.lid);
}

void snapshot_sort(struct snapshot *snapshot)
{
	if (snapshot->count)
		qsort(snapshot->ports, snapshot->count, sizeof(*snapshot->ports), compare_ports);
}

const struct snapshot_port *snapshot_find_port(const struct snapshot *snapshot,
					       const struct snapshot_port *key)
{
	if (!snapshot->count)
		return NULL;
	return bsearch(key, snapshot->ports, snapshot->count, sizeof(*key), compare_ports);
}

const struct snapshot_port *snapshot_find(const struct snapshot *snapshot, u64 guid)
{
	return snapshot_find_port(snapshot, &(struct snapshot_port){ .node.guid = guid });
}

void snapshot_free(struct snapshot *snapshot)
{
	cc_pool_free(&snapshot->pool);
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

	for (id = 1; id < record->schema->ids; id++) {
		field = &record->schema->fields[id];
		if (!is_saved(part, id))
			continue;
		/* Many readers of JSON round a number of 64 bits. */
		if (field->bits > 32 || field->form == STEWARD_FORM_DELAY)
			put_string(object, field->name, format_field(record, id));
		else
			put(object, field->name, json_integer(steward_record_get(record, id)));
	}
}

static void put_items(json_t *list, const struct steward_cc_attr *attr,
		      const struct cc_state *state)
{
	const struct steward_record *record;
	size_t i;

	cc_state_for_each(state, attr->item.nest, record)
		put_fields(put(list, NULL, json_object()), attr->item.nest, record);
	for (i = 0; attr->items == STEWARD_CC_ENTRIES && i < state->entry_count; i++)
		put_string(list, NULL, format_delay(state->entries[i]));
}

static void put_state(json_t *object, const struct cc_state *state)
{
	u32 attributes = cc_state_attributes(state) & snapshot_attributes();
	const struct steward_cc_attr *attr;
	struct steward_record zeros;

	steward_cc_for_each_attr(attr) {
		json_t *parent = object;

		if (!(attributes & BIT(attr->id)))
			continue;
		/* The format needs even a head that cc_state_make_whole() has dropped. */
		if (attr->head.nest) {
			steward_record_init(&zeros, attr->head.schema);
			parent = put(object, attr->member, json_object());
			put_fields(parent, attr->head.nest,
				   cc_state_find(state, attr->head.nest) ?: &zeros);
		}
		if (attr->list)
			put_items(put(parent, attr->list, json_array()), attr, state);
	}
}

#define DUMP_FLAGS	(JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY)
#define PORT_MEMBER	",\n      "

/* Not through jansson's objects, which would take longer than the port's MADs did. */
static void print_port(FILE *out, const struct snapshot_port *port)
{
	const struct node *node = &port->node;
	char gid[INET6_ADDRSTRLEN], *text = format_utf8(node->description);
	json_t *description = allocated(json_string(text));

	if (port->has_gid)
		inet_ntop(AF_INET6, port->gid, gid, sizeof(gid));
	if (node->guid)
		fprintf(out, "\n    \"0x%016llx", node->guid);
	else if (port->has_gid)
		fprintf(out, "\n    \"%s", gid);
	else
		fprintf(out, "\n    \"%u", node->lid);
	fprintf(out, "\": {\n      \"lid\": %u", node->lid);
	if (port->has_gid)
		fprintf(out, PORT_MEMBER "\"gid\": \"%s\"", gid);
	if (node_type_name(node))
		fprintf(out, PORT_MEMBER "\"type\": \"%s\"", node_type_name(node));
	if (node->node_guid)
		fprintf(out, PORT_MEMBER "\"node_guid\": \"0x%016llx\"", node->node_guid);
	fputs(PORT_MEMBER "\"description\": ", out);
	json_dumpf(description, out, DUMP_FLAGS);
	if (port->high_ports_unsaved)
		fprintf(out, PORT_MEMBER "\"unsaved_ports\": \"%u-%u\"",
			STEWARD_CC_LAST_SURE_PORT + 1, node->ports ?: STEWARD_CC_MAX_PORT);
	json_decref(description);
	free(text);
}

/* Adds the state to the list if it is not there, and returns its number in it. */
static size_t number_state(json_t *states, size_t *numbers, const struct cc_pool *pool, u32 index)
{
	if (!numbers[index]) {
		put_state(put(states, NULL, json_object()), &pool->states[index]);
		numbers[index] = json_array_size(states);
	}
	return numbers[index] - 1;
}

/* Prints them as members of the document, and drops @object. */
static void print_members(FILE *out, json_t *object)
{
	char *text = allocated(json_dumps(object, DUMP_FLAGS | JSON_EMBED));

	fwrite(text, 1, strlen(text) - strlen("\n"), out);
	free(text);
	json_decref(object);
}

static void print_head(FILE *out, const struct snapshot *snapshot, json_t *undo)
{
	json_t *head = allocated(json_object());

	put(head, "format", json_string(SNAPSHOT_FORMAT));
	put(head, "version", json_integer(version_needed(snapshot)));
	put(head, "fabric", json_string(steward_name_of(snapshot_fabric_names, snapshot->wire)));
	put(head, "unsaved", json_integer(snapshot->unsaved));
	if (snapshot->incomplete)
		put_string(head, "incomplete", format_utf8(snapshot->incomplete));
	if (undo)
		put(head, "undo", json_incref(undo));
	print_members(out, head);
}

/* States are numbered by their first port, so that equal fabrics give equal files. */
static void print_ports_and_states(FILE *out, const struct snapshot *snapshot, bool is_undo)
{
	size_t *numbers = allocated(calloc(snapshot->pool.count + 1, sizeof(*numbers)));
	json_t *tail = allocated(json_object()), *states = put(tail, "states", json_array());

	fputs(",\n  \"ports\": {", out);
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct snapshot_port *port = &snapshot->ports[i];

		print_port(out, port);
		fprintf(out, PORT_MEMBER "\"state\": %zu",
			number_state(states, numbers, &snapshot->pool, port->state));
		if (is_undo)
			fprintf(out, PORT_MEMBER "\"new_state\": %zu",
				number_state(states, numbers, &snapshot->pool, port->new_state));
		fputs(i + 1 < snapshot->count ? "\n    }," : "\n    }\n  ", out);
	}
	fputs("},", out);
	print_members(out, tail);
	free(numbers);
}

char *snapshot_format_undo(struct snapshot *snapshot, json_t *head)
{
	char *text;
	size_t len;
	FILE *out = allocated(open_memstream(&text, &len));

	snapshot_sort(snapshot);
	fputs("{", out);
	print_head(out, snapshot, head);
	print_ports_and_states(out, snapshot, head);
	fputs("\n}", out);
	return allocated(fclose(out) ? NULL : text);
}

char *snapshot_format(struct snapshot *snapshot)
{
	return snapshot_format_undo(snapshot, NULL);
}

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
	if (json_is_integer(value))
		snprintf(buffer, size, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else if (json_is_real(value))
		snprintf(buffer, size, "%.17g", json_real_value(value));
	else
		return NULL;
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

static int refuse_member(const char *name, struct steward_error *error)
{
	return steward_fail(error, -EINVAL, "unknown member \"%.40s\"", name);
}

/* Besides the fields of @part, @object may have the member @list, unless that is NULL. */
static int check_members(json_t *object, int part, const char *list, struct steward_error *error)
{
	const char *name;
	json_t *value;
	int id;

	if (!json_is_object(object))
		return steward_fail(error, -EINVAL, "not an object");
	json_object_foreach(object, name, value) {
		if (list && !strcmp(name, list))
			continue;
		id = steward_schema_find(steward_cc_nest_schema(part), name);
		if (id < 0 || !is_saved(part, id))
			return refuse_member(name, error);
	}
	return 0;
}

static int parse_record(json_t *object, struct cc_state *state, int part, const char *list,
			struct steward_error *error)
{
	struct steward_record *record = cc_state_add(state, part);
	int err = check_members(object, part, list, error);
	const char *name, *text;
	unsigned int id;
	char buffer[32];

	for (id = 1; !err && id < record->schema->ids; id++) {
		if (!is_saved(part, id))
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

static int parse_list(json_t *list, const struct steward_cc_attr *attr, enum steward_wire wire,
		      struct cc_state *state, struct steward_error *error)
{
	u32 last = steward_cc_last_index(attr, wire);
	json_t *object;
	size_t i;
	int err;

	if (list && !json_is_array(list))
		return steward_fail(error, -EINVAL, "%s is not a list", attr->list);
	json_array_foreach(list, i, object) {
		err = parse_record(object, state, attr->item.nest, NULL, error);
		if (!err)
			err = check_index(state, attr->item.nest, last, error);
		if (err)
			return within(err, error, "%s[%zu]", attr->list, i);
	}
	return 0;
}

static int parse_entries(json_t *entries, struct cc_state *state, struct steward_error *error)
{
	json_t *entry;
	u16 delay;
	size_t i;
	int err;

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

static int parse_attribute(json_t *value, const struct steward_cc_attr *attr,
			   enum steward_wire wire, struct cc_state *state,
			   struct steward_error *error)
{
	int err;

	if (!attr->head.nest)
		return parse_list(value, attr, wire, state, error);

	err = parse_record(value, state, attr->head.nest, attr->list, error);
	if (!err && attr->items == STEWARD_CC_ENTRIES)
		err = parse_entries(json_object_get(value, attr->list), state, error);
	else if (!err && attr->list)
		err = parse_list(json_object_get(value, attr->list), attr, wire, state, error);
	return within(err, error, "%s", attr->member);
}

static bool is_saved_attribute(const char *member, unsigned int version)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		if (!strcmp(attr->member, member))
			return attributes_of_version(version) & BIT(attr->id);
	}
	return false;
}

static int parse_state(json_t *object, const struct snapshot *snapshot, struct cc_state *state,
		       struct steward_error *error)
{
	const struct steward_cc_attr *attr;
	const char *name;
	json_t *value;
	int err = 0;

	if (!json_is_object(object))
		return steward_fail(error, -EINVAL, "not an object");
	json_object_foreach(object, name, value) {
		if (!is_saved_attribute(name, snapshot->version))
			return refuse_member(name, error);
	}
	steward_cc_for_each_attr(attr) {
		value = json_object_get(object, attr->member);
		if (value && !err)
			err = parse_attribute(value, attr, snapshot->wire, state, error);
	}
	if (!err && !state->count)
		return steward_fail(error, -EINVAL, "it has no settings");
	return err;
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
	if (!err)
		err = jsonfile_check_version(version, SNAPSHOT_VERSION, error);
	if (err)
		return err;
	fabric = steward_name_find(snapshot_fabric_names, string_member(root, "fabric"));
	if (!fabric)
		return steward_fail(error, -EINVAL, "fabric is neither infiniband nor omni_path");
	snapshot->version = version;
	snapshot->wire = fabric->value;
	if (json_object_get(root, "unsaved"))
		err = parse_count(root, "unsaved", U32_MAX, &unsaved, error);
	snapshot->unsaved = unsaved;
	snapshot->partial = unsaved || json_object_get(root, "incomplete");
	return err;
}

/* The members of a snapshot may come in any order, so the long ones are found first. */
struct reader {
	struct snapshot *snapshot;
	bool is_undo;
	json_t *head;		/* the members that parse_head() looks at */
	struct jsonfile ports;	/* where that member begins, if it is an object */
	struct jsonfile states;	/* the same, if it is a list */
	size_t state_count;
	size_t next;		/* the number of the state to be read next */
	u32 *indices;		/* of each state in the pool; NULL while they are checked */
};

static int skip_value(struct jsonfile *file, const char *name, void *count,
		      struct steward_error *error)
{
	json_t *value;
	int err = jsonfile_value(file, &value, error);

	json_decref(value);
	if (count)
		++*(size_t *)count;
	return err;
}

static bool is_known_member(const char *name)
{
	static const char *const names[] = {
		"format", "version", "fabric", "unsaved", "incomplete", "ports", "states", "undo"
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i]))
			return true;
	}
	return false;
}

/* Keeps a member of the document if it is a plain value, and else notes where it is. */
static int scan_member(struct jsonfile *file, const char *name, void *context,
		       struct steward_error *error)
{
	struct reader *reader = context;
	char first = *file->at;
	size_t *count = NULL;
	json_t *value;
	int err;

	if (json_object_get(reader->head, name))
		return steward_fail(error, -EINVAL, "duplicate member \"%s\"", name);
	if (first == '{' && !strcmp(name, "ports"))
		reader->ports = *file;
	if (first == '[' && !strcmp(name, "states")) {
		reader->states = *file;
		count = &reader->state_count;
	}

	if ((first == '{' || first == '[') && !(reader->is_undo && !strcmp(name, "undo"))) {
		value = json_null();
		err = jsonfile_members(file, first, skip_value, count, error);
	} else {
		err = jsonfile_value(file, &value, error);
	}
	if (!err && is_known_member(name))
		put(reader->head, name, json_incref(value));
	json_decref(value);
	return err;
}

static int read_state(struct jsonfile *file, const char *name, void *context,
		      struct steward_error *error)
{
	struct reader *reader = context;
	struct snapshot *snapshot = reader->snapshot;
	size_t number = reader->next++;
	struct cc_state state = {};
	json_t *object;
	int err;

	err = jsonfile_value(file, &object, error);
	if (!err)
		err = parse_state(object, snapshot, &state, error);
	if (!err && reader->indices) {
		cc_state_make_whole(&state, snapshot->wire);
		reader->indices[number] = cc_pool_add(&snapshot->pool, &state);
	}
	cc_state_free(&state);
	json_decref(object);
	return within(err, error, "states[%zu]", number);
}

static int read_states(struct reader *reader, struct steward_error *error)
{
	struct jsonfile file = reader->states;

	reader->next = 0;
	return jsonfile_members(&file, '[', read_state, reader, error);
}

/* What only names a port is passed over if it is not as it was saved. */
static void parse_labels(const json_t *object, struct node *node)
{
	const char *description = string_member(object, "description");
	const struct steward_name *type;
	u64 lid, guid;

	type = steward_name_find(steward_node_type_names, string_member(object, "type"));
	if (type)
		node->type = type->value;
	if (!parse_count(object, "lid", U32_MAX, &lid, NULL))
		node->lid = lid;
	if (!parse_count(object, "node_guid", U64_MAX, &guid, NULL))
		node->node_guid = guid;
	if (strlen(description) < sizeof(node->description))
		memcpy(node->description, description, strlen(description));
}

static int parse_guid(const char *name, u64 *guid, struct steward_error *error)
{
	if (strncasecmp(name, "0x", 2) || steward_text_number("GUID", name, U64_MAX, guid, NULL) ||
	    !*guid)
		return steward_fail(error, -EINVAL, "not a port GUID");
	return 0;
}

/* An apply without a subnet administrator knows its ports only by LID or GID. */
static int parse_undo_address(const char *name, const json_t *object, struct snapshot_port *port,
			      struct steward_error *error)
{
	int err;

	port->has_gid = json_object_get(object, "gid");
	if (port->has_gid) {
		err = steward_text_gid("gid", string_member(object, "gid"), port->gid, error);
		if (err)
			return err;
	}
	if (!strncasecmp(name, "0x", 2))
		return parse_guid(name, &port->node.guid, error);
	if (!port->node.lid && !port->has_gid)
		return steward_fail(error, -EINVAL, "it has no address");
	return 0;
}

static int parse_port(struct reader *reader, const char *name, const json_t *object,
		      struct steward_error *error)
{
	u64 state, new_state = 0, last = reader->state_count - 1;
	struct snapshot_port port = {};
	int err;

	parse_labels(object, &port.node);
	if (reader->is_undo)
		err = parse_undo_address(name, object, &port, error);
	else
		err = parse_guid(name, &port.node.guid, error);
	if (!err)
		err = parse_count(object, "state", last, &state, error);
	if (!err && reader->is_undo)
		err = parse_count(object, "new_state", last, &new_state, error);
	if (err)
		return err;

	port.state = state;
	port.new_state = new_state;
	port.high_ports_unsaved = json_object_get(object, "unsaved_ports");
	snapshot_add_port(reader->snapshot, &port);
	return 0;
}

static int read_port(struct jsonfile *file, const char *name, void *reader,
		     struct steward_error *error)
{
	json_t *object;
	int err;

	err = jsonfile_value(file, &object, error);
	if (!err)
		err = parse_port(reader, name, object, error);
	json_decref(object);
	return within(err, error, "ports[\"%.24s\"]", name);
}

static int read_ports(struct reader *reader, struct steward_error *error)
{
	struct snapshot *snapshot = reader->snapshot;
	size_t i;
	int err = 0;

	if (reader->ports.at)
		err = jsonfile_members(&reader->ports, '{', read_port, reader, error);
	if (err)
		return err;
	if (!snapshot->count)
		return steward_fail(error, -EINVAL, "it has no ports");
	snapshot_sort(snapshot);
	for (i = 1; i < snapshot->count; i++) {
		if (!compare_ports(&snapshot->ports[i], &snapshot->ports[i - 1]))
			return steward_fail(error, -EINVAL,
					    "port 0x%016llx comes twice; take out the duplicate",
					    snapshot->ports[i].node.guid);
	}
	return 0;
}

/* States take more memory than their text, so none is kept until all has been checked. */
static int read_body(struct reader *reader, struct steward_error *error)
{
	struct snapshot *snapshot = reader->snapshot;
	size_t i;
	int err;

	if (!reader->state_count)
		return steward_fail(error, -EINVAL, "it has no states");
	err = read_states(reader, error);
	if (!err)
		err = read_ports(reader, error);
	if (err)
		return err;

	reader->indices = allocated(calloc(reader->state_count, sizeof(*reader->indices)));
	err = read_states(reader, error);
	for (i = 0; i < snapshot->count; i++) {
		snapshot->ports[i].state = reader->indices[snapshot->ports[i].state];
		snapshot->ports[i].new_state = reader->indices[snapshot->ports[i].new_state];
	}
	free(reader->indices);
	return err;
}

int snapshot_parse_undo(const char *path, const char *text, struct snapshot *snapshot,
			json_t **head, struct steward_error *error)
{
	struct reader reader = { snapshot, .is_undo = head, .head = allocated(json_object()) };
	struct jsonfile file;
	int err;

	*snapshot = (struct snapshot){};
	jsonfile_open(&file, text);
	err = jsonfile_members(&file, '{', scan_member, &reader, error);
	if (!err)
		err = jsonfile_end(&file, error);
	if (!err)
		err = parse_head(reader.head, snapshot, error);
	if (!err)
		err = read_body(&reader, error);
	if (head)
		*head = json_incref(json_object_get(reader.head, "undo"));
	json_decref(reader.head);
	if (!err)
		return 0;
	snapshot_free(snapshot);
	return textfile_blame(&(struct textfile){ .path = path, .line = file.line }, err, error);
}

int snapshot_parse(const char *path, const char *text, struct snapshot *snapshot,
		   struct steward_error *error)
{
	return snapshot_parse_undo(path, text, snapshot, NULL, error);
}
