// SPDX-License-Identifier: GPL-2.0-only
/* A saved reading, whose format ibsteward-links(8) describes. It is handled a node at a time. */
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/jsonfile.h"
#include "userspace/lib/textfile.h"
#include "sweep.h"

#define FORMAT		"ibsteward-links"
#define VERSION		1

static json_t *json_of_guid(u64 guid)
{
	return json_sprintf("0x%016llx", guid);
}

static json_t *json_of_port(const struct sweep_port *port)
{
	json_t *object = json_pack("{si}", "port", port->num), *values, *bits;
	const struct steward_perf_reading *reading = &port->counters;
	unsigned int id;
	int err = 0;

	if (port->peer) {
		err |= json_object_set_new(object, "peer",
					   json_of_guid(port->peer->owner->node.guid));
		err |= json_object_set_new(object, "peer_port", json_integer(port->peer->num));
	}
	if (sweep_port_was_read(port)) {
		values = json_array();
		bits = json_array();
		for (id = 0; id < STEWARD_PERF_COUNTERS; id++) {
			err |= json_array_append_new(values, json_integer(reading->values[id]));
			err |= json_array_append_new(bits, json_integer(reading->bits[id]));
		}
		err |= json_object_set_new(object, "values", values);
		err |= json_object_set_new(object, "bits", bits);
	}
	return allocated(err ? NULL : object);
}

static void put_node(FILE *to, const struct sweep_node *node)
{
	char *description = format_utf8(node->node.description);
	const struct sweep_port *port;
	json_t *ports = json_array(), *object;

	sweep_for_each_port(node, port) {
		if (json_array_append_new(ports, json_of_port(port)))
			allocated(NULL);
	}
	object = allocated(json_pack("{s:o,s:s,s:s,s:o}", "node_guid",
				     json_of_guid(node->node.node_guid), "type",
				     node_type_name(&node->node) ?: "unknown", "description",
				     description, "ports", ports));
	fprintf(to, "\"0x%016llx\":", node->node.guid);
	json_dumpf(object, to, JSON_COMPACT);
	json_decref(object);
	free(description);
}

char *sweep_format(const struct sweep *sweep)
{
	const struct sweep_node *node;
	size_t size;
	char *text;
	FILE *to;

	to = allocated(open_memstream(&text, &size));
	fprintf(to, "{\"format\":\"" FORMAT "\",\"version\":%u,\"time_ms\":%llu,\"nodes\":{",
		VERSION, sweep->time_ms);
	sweep_for_each_node(sweep, node) {
		fputs(node == sweep->nodes ? "\n" : ",\n", to);
		put_node(to, node);
	}
	fputs("\n}}\n", to);
	return allocated(ferror(to) || fclose(to) ? NULL : text);
}

struct port_key {
	u64 guid;
	u8 num;
};

/**
 * struct reader - one file
 * @sweep: so far, without the pointers between its nodes and ports
 * @peers: for each port, its peer
 * @has_format: the file has said that it is a saved reading
 * @has_version: and that it is of this version
 */
struct reader {
	struct sweep *sweep;
	struct port_key *peers;
	bool has_format;
	bool has_version;
};

static int parse_guid(const char *text, u64 *guid, struct steward_error *error)
{
	if (strncasecmp(text, "0x", 2) || steward_text_number("", text, U64_MAX, guid, NULL))
		return steward_fail(error, -EINVAL, "'%.40s' is not a GUID", text);
	return 0;
}

/* Counters that a later release appends are passed over. */
static int parse_counters(const json_t *values, const json_t *widths,
			  struct steward_perf_reading *reading, struct steward_error *error)
{
	size_t id;

	if (json_array_size(values) != json_array_size(widths))
		return steward_fail(error, -EINVAL, "a port's values and bits differ in length");
	for (id = 0; id < min_t(size_t, json_array_size(values), STEWARD_PERF_COUNTERS); id++) {
		const json_t *value = json_array_get(values, id);
		const json_t *width = json_array_get(widths, id);
		u64 bits = json_integer_value(width);

		reading->values[id] = json_integer_value(value);
		reading->bits[id] = bits;
		if (!json_is_integer(value) || !json_is_integer(width) || bits > 64 ||
		    reading->values[id] > steward_bits_max(bits))
			return steward_fail(error, -EINVAL,
					    "a port's %s is no whole number that fits its bits",
					    steward_name_of(steward_perf_counter_names, id));
	}
	return 0;
}

static int parse_port(struct reader *reader, json_t *object, struct sweep_node *node,
		      struct steward_error *error)
{
	struct sweep *sweep = reader->sweep;
	json_t *values = NULL, *bits = NULL;
	json_int_t num, peer_num = 0;
	struct sweep_port port = {};
	struct port_key key = {};
	const char *peer = NULL;
	json_error_t cause;
	int err;

	if (json_unpack_ex(object, &cause, 0, "{sI s?s s?I s?o s?o}", "port", &num, "peer", &peer,
			   "peer_port", &peer_num, "values", &values, "bits", &bits))
		return steward_fail(error, -EINVAL, "a port: %s", cause.text);
	if ((u64)num > SWEEP_MAX_PORT || (u64)peer_num > SWEEP_MAX_PORT)
		return steward_fail(error, -ERANGE, "a port's number is at most %u",
				    SWEEP_MAX_PORT);
	if (node->port_count && num != sweep->ports[sweep->port_count - 1].num + 1)
		return steward_fail(error, -EINVAL, "its ports must be in order, without gaps");
	if (sweep->port_count == SWEEP_MAX_PORTS)
		return steward_fail(error, -E2BIG, "more ports than the limit of %u",
				    SWEEP_MAX_PORTS);
	err = (peer ? parse_guid(peer, &key.guid, error) : 0) ?:
	      parse_counters(values, bits, &port.counters, error);
	if (err)
		return err;

	port.num = num;
	key.num = peer_num;
	reader->peers = array_grow(reader->peers, sweep->port_count, sizeof(key));
	reader->peers[sweep->port_count] = key;
	sweep->ports = array_grow(sweep->ports, sweep->port_count, sizeof(port));
	sweep->ports[sweep->port_count++] = port;
	node->port_count++;
	return 0;
}

static int parse_node(struct reader *reader, const char *guid, json_t *object,
		      struct steward_error *error)
{
	const char *node_guid, *type_name, *description;
	struct sweep *sweep = reader->sweep;
	const struct steward_name *type;
	struct sweep_node node = {};
	json_error_t cause;
	json_t *ports;
	size_t i;
	int err;

	if (json_unpack_ex(object, &cause, 0, "{s:s,s:s,s:s,s:o}", "node_guid", &node_guid,
			   "type", &type_name, "description", &description, "ports", &ports))
		return steward_fail(error, -EINVAL, "%s", cause.text);
	type = steward_name_find(steward_node_type_names, type_name);
	if (!type || !json_is_array(ports))
		return steward_fail(error, -EINVAL, "it needs a type of node and a list of ports");

	node.node.type = type->value;
	/* One that grew too long as it was escaped only costs the node its name. */
	if (strlen(description) <= NODE_DESCRIPTION_LEN)
		memcpy(node.node.description, description, strlen(description));
	err = parse_guid(guid, &node.node.guid, error) ?:
	      parse_guid(node_guid, &node.node.node_guid, error);
	for (i = 0; i < json_array_size(ports) && !err; i++)
		err = parse_port(reader, json_array_get(ports, i), &node, error);

	sweep->nodes = array_grow(sweep->nodes, sweep->node_count, sizeof(node));
	sweep->nodes[sweep->node_count++] = node;
	return err;
}

static int read_node(struct jsonfile *file, const char *guid, void *reader,
		     struct steward_error *error)
{
	struct steward_error cause;
	json_t *object;
	int err;

	err = jsonfile_value(file, &object, error);
	if (err)
		return err;
	err = parse_node(reader, guid, object, &cause);
	json_decref(object);
	return err ? steward_fail(error, err, "node %.24s: %.160s", guid, cause.text) : 0;
}

static int fail_format(struct steward_error *error)
{
	return steward_fail(error, -EINVAL, "not a reading saved by 'ibsteward links --save'");
}

static int read_member(struct jsonfile *file, const char *name, void *context,
		       struct steward_error *error)
{
	struct reader *reader = context;
	json_int_t number;
	json_t *value;
	int err;

	if (!strcmp(name, "nodes"))
		return jsonfile_members(file, '{', read_node, reader, error);

	err = jsonfile_value(file, &value, error);
	number = json_integer_value(value);
	if (!err && !strcmp(name, "format")) {
		reader->has_format = !strcmp(json_string_value(value) ?: "", FORMAT);
		err = reader->has_format ? 0 : fail_format(error);
	} else if (!err && !strcmp(name, "version")) {
		reader->has_version = number == VERSION;
		if (!reader->has_version)
			err = steward_fail(error, -EINVAL,
					   "it is of version %lld, and this release reads version %u",
					   number, VERSION);
	} else if (!strcmp(name, "time_ms") && number > 0) {
		reader->sweep->time_ms = number;
	}
	json_decref(value);
	return err;
}

static int connect_ports(struct reader *reader, struct steward_error *error)
{
	struct sweep *sweep = reader->sweep;
	const struct port_key *key;
	struct sweep_port *port;
	struct sweep_node *node;

	if (!reader->has_format)
		return fail_format(error);
	if (!reader->has_version || !sweep->time_ms || !sweep->port_count)
		return steward_fail(error, -EINVAL,
				    "it lacks its version, its time_ms or its nodes");

	sweep_arrange(sweep);
	sweep_for_each_node(sweep, node) {
		if (node > sweep->nodes && node->node.guid == node[-1].node.guid)
			return steward_fail(error, -EINVAL, "node 0x%016llx comes twice",
					    node->node.guid);
	}
	sweep_for_each_port(sweep, port) {
		key = &reader->peers[port - sweep->ports];
		port->peer = key->guid ? sweep_find_port(sweep, key->guid, key->num) : NULL;
	}
	sweep_for_each_port(sweep, port) {
		if (reader->peers[port - sweep->ports].guid &&
		    (!port->peer || port->peer == port || port->peer->peer != port))
			return steward_fail(error, -EINVAL,
					    "the peer of 0x%016llx/%u does not lead back to it",
					    port->owner->node.guid, port->num);
	}
	return 0;
}

int sweep_parse(struct sweep *sweep, const char *path, const char *text,
		struct steward_error *error)
{
	struct reader reader = { .sweep = sweep };
	struct jsonfile file;
	int err;

	jsonfile_open(&file, text);
	if (*file.at != '{')
		err = fail_format(error);
	else
		err = jsonfile_members(&file, '{', read_member, &reader, error) ?:
		      jsonfile_end(&file, error) ?: connect_ports(&reader, error);
	free(reader.peers);
	if (err)
		textfile_blame(&(struct textfile){ .path = path, .line = file.line }, err, error);
	return err;
}
