// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a sweep remembers, as the text that ibsteward-links(8) describes. Every
 * run reads and writes all of it, so no tree is made either way.
 */
#include "userspace/lib/format.h"
#include "userspace/lib/jsonfile.h"
#include "userspace/lib/textfile.h"
#include "phy.h"

#define FORMAT		"ibsteward-links"
#define VERSION		2
#define ITEM_NUMBERS	6
#define MARK_NUMBERS	(sizeof(struct steward_phy_counts) / sizeof(u64))
/* Enough for any text that is stored, with each byte escaped. */
#define MAX_TEXT	4096

/* Writing */

static void put(FILE *to, const char *text)
{
	while (*text)
		putc_unlocked(*text++, to);
}

/* JSON readers take no more than 63 bits and a sign. */
static void put_number(FILE *to, u64 value)
{
	char digits[sizeof("18446744073709551615")], *at = digits + sizeof(digits) - 1;

	if ((s64)value < 0) {
		putc_unlocked('-', to);
		value = -value;
	}
	*at = '\0';
	do {
		*--at = '0' + value % 10;
		value /= 10;
	} while (value);
	put(to, at);
}

static void put_name(FILE *to, const char *name)
{
	put(to, ",\"");
	put(to, name);
	put(to, "\":");
}

static void put_guid(FILE *to, u64 guid)
{
	put(to, "\"0x");
	for (int shift = 60; shift >= 0; shift -= 4)
		putc_unlocked("0123456789abcdef"[guid >> shift & 0xf], to);
	putc_unlocked('"', to);
}

static void put_unless(FILE *to, const char *name, u64 value, u64 usual)
{
	if (value == usual)
		return;
	put_name(to, name);
	put_number(to, value);
}

static void put_list(FILE *to, const u64 *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		putc_unlocked(i ? ',' : '[', to);
		put_number(to, values[i]);
	}
	putc_unlocked(']', to);
}

/* As ASCII, since reading a text file straightens typographic quotes. */
static void put_text(FILE *to, const char *name, const char *text)
{
	const char *at = text;
	json_t *string;
	char *valid;

	put_name(to, name);
	while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
		at++;
	if (!*at) {
		put(to, "\"");
		put(to, text);
		put(to, "\"");
		return;
	}
	valid = format_utf8(text);
	string = allocated(json_string(valid));
	json_dumpf(string, to, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	json_decref(string);
	free(valid);
}

static void put_reading(FILE *to, const struct steward_perf_reading *reading,
			const struct steward_perf_reading *previous)
{
	u64 bits[STEWARD_PERF_COUNTERS];

	put_name(to, "values");
	put_list(to, reading->values, STEWARD_PERF_COUNTERS);
	if (previous && !memcmp(reading->bits, previous->bits, sizeof(reading->bits)))
		return;
	for (size_t i = 0; i < STEWARD_PERF_COUNTERS; i++)
		bits[i] = reading->bits[i];
	put_name(to, "bits");
	put_list(to, bits, STEWARD_PERF_COUNTERS);
}

static void put_rate(FILE *to, const char *name, struct steward_rate rate,
		     struct steward_rate usual)
{
	if (steward_rate_equal(rate, usual))
		return;
	put_name(to, name);
	put_list(to, (u64[]){ rate.lanes, rate.speed }, 2);
}

static void put_history(FILE *to, const struct cable_history *history)
{
	const struct steward_evidence_item *item;

	put_unless(to, "moved_ms", history->moved_ms, 0);
	if (history->moved)
		put_text(to, "moved", history->moved);
	put_unless(to, "cleared_ms", history->cleared_ms, 0);
	if (history->note)
		put_text(to, "note", history->note);
	put_unless(to, "stalled_ms", history->stalled_ms, 0);
	put_unless(to, "discards", history->stalled_ms && history->discards, 0);
	if (!history->item_count)
		return;
	put_name(to, "evidence");
	array_for_each(item, history->items, history->item_count) {
		const u64 numbers[ITEM_NUMBERS] = {
			item->kind, (s32)item->counter, item->far_end, item->count, item->time_ms,
			item->span_ms
		};

		putc_unlocked(item == history->items ? '[' : ',', to);
		put_list(to, numbers, ITEM_NUMBERS);
	}
	putc_unlocked(']', to);
}

static void put_mark(FILE *to, const char *name, const struct steward_phy_counts *mark)
{
	u64 numbers[MARK_NUMBERS];

	if (!mark->bits)
		return;
	memcpy(numbers, mark, sizeof(numbers));
	put_name(to, name);
	put_list(to, numbers, MARK_NUMBERS);
}

static void put_phy(FILE *to, const struct phy_memory *phy)
{
	put(to, ",\"phy\":{\"read_ms\":");
	put_number(to, phy->read_ms);
	put_unless(to, "changed_ms", phy->changed_ms, 0);
	put_text(to, "vendor", phy->part.vendor);
	put_text(to, "part_number", phy->part.number);
	put_text(to, "serial_number", phy->part.serial);
	put_mark(to, "older", &phy->marks.older);
	put_mark(to, "newer", &phy->marks.newer);
	putc_unlocked('}', to);
}

static void put_port(FILE *to, const struct sweep *sweep, const struct sweep_port *port)
{
	const struct cable_memory *cable = &port->cable;

	put(to, "{\"port\":");
	put_number(to, port->num);
	if (sweep_holds_cable(port)) {
		put_name(to, "peer");
		put_guid(to, port->last_peer->owner->node.guid);
		put_unless(to, "peer_port", port->last_peer->num, 0);
	}
	if (reading_is_whole(&port->baseline)) {
		put_reading(to, &port->baseline,
			    port > port->owner->ports ? &port[-1].baseline : NULL);
		put_unless(to, "read_ms", port->read_ms, sweep->clock_ms);
	}
	put_rate(to, "enabled", cable->enabled, (struct steward_rate){});
	put_rate(to, "rate", cable->rate, cable->enabled);
	put_unless(to, "best_mbps", cable->best_mbps, steward_rate_mbps(cable->rate));
	put_unless(to, "watched_ms", cable->watched_ms ?: sweep->begun_ms, sweep->begun_ms);
	put_unless(to, "gone_ms", cable->gone_ms, 0);
	put_unless(to, "disabled", cable->gone_ms && cable->disabled, 0);
	if (cable->history)
		put_history(to, cable->history);
	if (port->phy_memory)
		put_phy(to, port->phy_memory);
	putc_unlocked('}', to);
}

static void put_node(FILE *to, const struct sweep *sweep, const struct sweep_node *node)
{
	const struct sweep_port *port;

	put_guid(to, node->node.guid);
	put(to, ":{\"node_guid\":");
	put_guid(to, node->node.node_guid);
	put_text(to, "type", node_type_name(&node->node) ?: "unknown");
	put_text(to, "description", node->node.description);
	if (node->has_capabilities)
		put_unless(to, "capabilities", node->capabilities, U64_MAX);
	if (node->last_sums) {
		put(to, ",\"sums\":{\"read_ms\":");
		put_number(to, node->sums_ms);
		put_reading(to, node->last_sums, NULL);
		put(to, "}");
	}
	put(to, ",\"ports\":[");
	sweep_for_each_port(node, port) {
		if (port > node->ports)
			putc_unlocked(',', to);
		put_port(to, sweep, port);
	}
	put(to, "]}");
}

/* Of the settings, those that are not the defaults. */
static void put_view(FILE *to, struct sweep_view view)
{
	struct steward_watch_settings usual;

	if (!view.guid)
		return;
	put(to, ",\"view\":{\"guid\":");
	put_guid(to, view.guid);
	put_unless(to, "partial", view.partial, 0);
	steward_watch_default_settings(&usual, IB_STEWARD_PORT_KIND_INFINIBAND);
	for (unsigned int id = 1; id < STEWARD_SETTING_IDS; id++)
		put_unless(to, steward_settings[id].name, *steward_setting(&view.settings, id),
			   *steward_setting(&usual, id));
	putc_unlocked('}', to);
}

char *sweep_format(const struct sweep *sweep)
{
	bool *cabled = sweep_cabled_nodes(sweep);
	const struct sweep_node *node;
	const char *separator = "\n";
	size_t size;
	char *text;
	FILE *to;

	to = allocated(open_memstream(&text, &size));
	fprintf(to, "{\"format\":\"" FORMAT "\",\"version\":%u", VERSION);
	put_unless(to, "time_ms", sweep->time_ms, 0);
	put_unless(to, "clock_ms", sweep->clock_ms, 0);
	put_unless(to, "begun_ms", sweep->begun_ms, 0);
	put_text(to, "boot_id", sweep->boot_id);
	put_unless(to, "boot_ms", sweep->boot_ms, 0);
	put_view(to, sweep->view);
	put(to, ",\"nodes\":{");
	sweep_for_each_node(sweep, node) {
		if (sweep->local && !node->present && !cabled[node - sweep->nodes])
			continue;
		put(to, separator);
		put_node(to, sweep, node);
		separator = ",\n";
	}
	put(to, "\n}}\n");
	free(cabled);
	return allocated(ferror(to) || fclose(to) ? NULL : text);
}

/* Reading. Members and counters that a later release adds are passed over. */

struct port_id {
	u64 guid;
	u64 num;
};

struct numbers {
	u64 values[STEWARD_PERF_COUNTERS];
	size_t count;
};

/* A port's members, or those of a switch's sums, until all have come. */
struct port_draft {
	struct sweep_port *port;
	u64 num;
	struct port_id peer;
	struct numbers values;
	struct numbers bits;
	bool has_rate;
	u64 best_mbps;
};

struct reader {
	/* So far, without the pointers between its nodes and ports. */
	struct sweep *sweep;
	/* For each port, its peer. */
	struct port_id *peers;
	bool has_format;
	bool has_version;
	bool is_other_file;
};

static int skip(struct jsonfile *file, struct steward_error *error)
{
	json_t *value;
	int err = jsonfile_value(file, &value, error);

	json_decref(value);
	return err;
}

static int read_flag(struct jsonfile *file, bool *flag, struct steward_error *error)
{
	u64 number = 0;
	int err = jsonfile_integer(file, &number, error);

	*flag = number;
	return err;
}

static int parse_guid(const char *text, u64 *guid, struct steward_error *error)
{
	if (strncasecmp(text, "0x", 2) || steward_text_number("", text, U64_MAX, guid, NULL))
		return steward_fail(error, -EINVAL, "'%.40s' is not a GUID", text);
	return 0;
}

static int read_guid(struct jsonfile *file, u64 *guid, struct steward_error *error)
{
	char text[sizeof("0x0002c90300a1b2c0")];
	int err = jsonfile_string(file, text, sizeof(text), error);

	if (err)
		return err;
	return parse_guid(text, guid, error);
}

static int read_text(struct jsonfile *file, char **to, struct steward_error *error)
{
	char text[MAX_TEXT];
	int err = jsonfile_string(file, text, sizeof(text), error);

	free(*to);
	*to = err ? NULL : format("%s", text);
	return err;
}

static int read_number(struct jsonfile *file, const char *name, void *context,
		       struct steward_error *error)
{
	struct numbers *numbers = context;
	size_t index = numbers->count++;
	u64 unused;

	return jsonfile_integer(file, index < ARRAY_SIZE(numbers->values) ?
				&numbers->values[index] : &unused, error);
}

static int read_list(struct jsonfile *file, struct numbers *numbers, struct steward_error *error)
{
	*numbers = (struct numbers){};
	return jsonfile_members(file, '[', read_number, numbers, error);
}

static int read_rate(struct jsonfile *file, struct steward_rate *rate, struct steward_error *error)
{
	struct numbers list;
	int err = read_list(file, &list, error);

	if (!err && (list.count != 2 || list.values[0] > U8_MAX || list.values[1] > U16_MAX))
		return steward_fail(error, -EINVAL, "a rate is a list of lanes and a speed");
	*rate = (struct steward_rate){ list.values[0], list.values[1] };
	return err;
}

static int read_item(struct jsonfile *file, const char *name, void *context,
		     struct steward_error *error)
{
	struct cable_history *history = context;
	struct steward_evidence_item item;
	struct numbers list;
	int err = read_list(file, &list, error);

	if (err)
		return err;
	item = (struct steward_evidence_item){
		list.values[0], list.values[1], list.values[2], list.values[3], list.values[4],
		list.values[5]
	};
	if (list.count < ITEM_NUMBERS || list.values[0] > U32_MAX || list.values[3] > U32_MAX ||
	    !steward_evidence_item_is_valid(&item) || history->item_count == STEWARD_CABLE_ITEMS)
		return steward_fail(error, -EINVAL, "a cable's evidence makes no sense");
	history->items = array_grow(history->items, history->item_count, sizeof(item));
	history->items[history->item_count++] = item;
	return 0;
}

static int read_mark(struct jsonfile *file, struct steward_phy_counts *mark,
		     struct steward_error *error)
{
	struct numbers list;
	int err = read_list(file, &list, error);

	if (!err && list.count < MARK_NUMBERS)
		return steward_fail(error, -EINVAL, "a reading of bit errors has %zu numbers",
				    MARK_NUMBERS);
	memcpy(mark, list.values, sizeof(*mark));
	return err;
}

static int read_phy_member(struct jsonfile *file, const char *name, void *context,
			   struct steward_error *error)
{
	struct phy_memory *phy = context;

	if (!strcmp(name, "read_ms"))
		return jsonfile_integer(file, &phy->read_ms, error);
	if (!strcmp(name, "changed_ms"))
		return jsonfile_integer(file, &phy->changed_ms, error);
	if (!strcmp(name, "vendor"))
		return jsonfile_string(file, phy->part.vendor, PART_TEXT, error);
	if (!strcmp(name, "part_number"))
		return jsonfile_string(file, phy->part.number, PART_TEXT, error);
	if (!strcmp(name, "serial_number"))
		return jsonfile_string(file, phy->part.serial, PART_TEXT, error);
	if (!strcmp(name, "older"))
		return read_mark(file, &phy->marks.older, error);
	if (!strcmp(name, "newer"))
		return read_mark(file, &phy->marks.newer, error);
	return skip(file, error);
}

static int read_cable_member(struct jsonfile *file, const char *name, struct port_draft *draft,
			     struct steward_error *error)
{
	struct sweep_port *port = draft->port;

	if (!strcmp(name, "enabled"))
		return read_rate(file, &port->cable.enabled, error);
	if (!strcmp(name, "rate")) {
		draft->has_rate = true;
		return read_rate(file, &port->cable.rate, error);
	}
	if (!strcmp(name, "best_mbps"))
		return jsonfile_integer(file, &draft->best_mbps, error);
	if (!strcmp(name, "watched_ms"))
		return jsonfile_integer(file, &port->cable.watched_ms, error);
	if (!strcmp(name, "gone_ms"))
		return jsonfile_integer(file, &port->cable.gone_ms, error);
	if (!strcmp(name, "disabled"))
		return read_flag(file, &port->cable.disabled, error);
	if (!strcmp(name, "moved_ms"))
		return jsonfile_integer(file, &sweep_history(port)->moved_ms, error);
	if (!strcmp(name, "moved"))
		return read_text(file, &sweep_history(port)->moved, error);
	if (!strcmp(name, "cleared_ms"))
		return jsonfile_integer(file, &sweep_history(port)->cleared_ms, error);
	if (!strcmp(name, "note"))
		return read_text(file, &sweep_history(port)->note, error);
	if (!strcmp(name, "stalled_ms"))
		return jsonfile_integer(file, &sweep_history(port)->stalled_ms, error);
	if (!strcmp(name, "discards"))
		return read_flag(file, &sweep_history(port)->discards, error);
	if (!strcmp(name, "evidence"))
		return jsonfile_members(file, '[', read_item, sweep_history(port), error);
	return skip(file, error);
}

static int read_port_member(struct jsonfile *file, const char *name, void *context,
			    struct steward_error *error)
{
	struct port_draft *draft = context;

	if (!strcmp(name, "port"))
		return jsonfile_integer(file, &draft->num, error);
	if (!strcmp(name, "values"))
		return read_list(file, &draft->values, error);
	if (!strcmp(name, "bits"))
		return read_list(file, &draft->bits, error);
	if (!strcmp(name, "peer"))
		return read_guid(file, &draft->peer.guid, error);
	if (!strcmp(name, "peer_port"))
		return jsonfile_integer(file, &draft->peer.num, error);
	if (!strcmp(name, "read_ms"))
		return jsonfile_integer(file, &draft->port->read_ms, error);
	if (!strcmp(name, "phy"))
		return jsonfile_members(file, '{', read_phy_member, phy_memory_of(draft->port),
					error);
	return read_cable_member(file, name, draft, error);
}

/* Without bits of its own, a port has those of the one before. */
static int take_counters(const struct port_draft *draft, const struct sweep_port *previous,
			 struct steward_error *error)
{
	struct steward_perf_reading *reading = &draft->port->baseline;
	bool inherits = previous && !draft->bits.count;

	if (!inherits && draft->values.count != draft->bits.count)
		return steward_fail(error, -EINVAL, "a port's values and bits differ in length");
	for (size_t id = 0; id < min_t(size_t, draft->values.count, STEWARD_PERF_COUNTERS); id++) {
		u64 bits = inherits ? previous->baseline.bits[id] : draft->bits.values[id];

		if (bits > 64 || draft->values.values[id] > steward_bits_max(bits))
			return steward_fail(error, -EINVAL, "a port's %s does not fit its bits",
					    steward_name_of(steward_perf_counter_names, id));
		reading->values[id] = draft->values.values[id];
		reading->bits[id] = bits;
	}
	return 0;
}

static int read_port(struct jsonfile *file, const char *name, void *context,
		     struct steward_error *error)
{
	struct port_draft draft = { .best_mbps = U64_MAX };
	struct reader *reader = context;
	struct sweep *sweep = reader->sweep;
	struct sweep_node *node = &sweep->nodes[sweep->node_count - 1];
	struct sweep_port *port, *previous;
	int err;

	if (sweep->port_count == SWEEP_MAX_PORTS)
		return steward_fail(error, -E2BIG, "more ports than the limit of %u",
				    SWEEP_MAX_PORTS);
	reader->peers = array_grow(reader->peers, sweep->port_count, sizeof(*reader->peers));
	/* Unlike array_grow(), this moves pages and copies nothing. */
	if (!(sweep->port_count & (sweep->port_count - 1)))
		sweep->ports = allocated(reallocarray(sweep->ports, 2 * sweep->port_count + 1,
						      sizeof(*port)));
	port = &sweep->ports[sweep->port_count++];
	previous = node->port_count++ ? port - 1 : NULL;
	*port = (struct sweep_port){};
	draft.port = port;

	err = jsonfile_members(file, '{', read_port_member, &draft, error);
	if (err)
		return err;
	if (draft.num > SWEEP_MAX_PORT || draft.peer.num > SWEEP_MAX_PORT)
		return steward_fail(error, -ERANGE, "a port's number is at most %u",
				    SWEEP_MAX_PORT);
	if (previous && (!previous->num || draft.num != previous->num + 1U))
		return steward_fail(error, -EINVAL, "its ports must be in order, without gaps");

	port->num = draft.num;
	if (!draft.has_rate)
		port->cable.rate = port->cable.enabled;
	port->cable.best_mbps = draft.best_mbps <= U32_MAX ? draft.best_mbps :
							     steward_rate_mbps(port->cable.rate);
	reader->peers[sweep->port_count - 1] = draft.peer;
	return take_counters(&draft, previous, error);
}

static int read_sums(struct jsonfile *file, struct sweep_node *node, struct steward_error *error)
{
	struct sweep_port sums = {};
	struct port_draft draft = { &sums };
	int err;

	err = jsonfile_members(file, '{', read_port_member, &draft, error);
	sweep_forget_cable(&sums);
	free(sums.phy_memory);
	if (err)
		return err;
	err = take_counters(&draft, NULL, error);
	if (err)
		return err;
	node->last_sums = node->last_sums ?: allocated(malloc(sizeof(*node->last_sums)));
	*node->last_sums = sums.baseline;
	node->sums_ms = sums.read_ms;
	return 0;
}

static int read_node_member(struct jsonfile *file, const char *name, void *context,
			    struct steward_error *error)
{
	struct reader *reader = context;
	struct sweep_node *node = &reader->sweep->nodes[reader->sweep->node_count - 1];
	const struct steward_name *type;
	char text[MAX_TEXT];
	u64 number;
	int err;

	if (!strcmp(name, "node_guid"))
		return read_guid(file, &node->node.node_guid, error);
	if (!strcmp(name, "ports"))
		return jsonfile_members(file, '[', read_port, reader, error);
	if (!strcmp(name, "sums"))
		return read_sums(file, node, error);
	if (!strcmp(name, "capabilities")) {
		err = jsonfile_integer(file, &number, error);
		node->has_capabilities = number <= U32_MAX;
		node->capabilities = number;
		return err;
	}
	if (strcmp(name, "type") && strcmp(name, "description"))
		return skip(file, error);

	err = jsonfile_string(file, text, sizeof(text), error);
	if (err)
		return err;
	if (!strcmp(name, "type")) {
		type = steward_name_find(steward_node_type_names, text);
		node->node.type = type ? type->value : 0;
	} else if (strlen(text) <= NODE_DESCRIPTION_LEN) {
		/* One that grew too long as it was escaped only costs the node its name. */
		memcpy(node->node.description, text, strlen(text) + 1);
	}
	return 0;
}

static int read_node(struct jsonfile *file, const char *guid, void *context,
		     struct steward_error *error)
{
	struct reader *reader = context;
	struct sweep *sweep = reader->sweep;
	struct steward_error cause;
	struct sweep_node *node;
	int err;

	sweep->nodes = array_grow(sweep->nodes, sweep->node_count, sizeof(*node));
	node = &sweep->nodes[sweep->node_count++];
	*node = (struct sweep_node){};
	err = parse_guid(guid, &node->node.guid, &cause);
	if (!err)
		err = jsonfile_members(file, '{', read_node_member, reader, &cause);
	if (err)
		return steward_fail(error, err, "node %.24s: %.160s", guid, cause.text);

	/* Version 1 gave the number 0 to an adapter's port that the SA did not show. */
	if (node->port_count == 1 && !sweep->ports[sweep->port_count - 1].num) {
		sweep_forget_cable(&sweep->ports[--sweep->port_count]);
		free(sweep->ports[sweep->port_count].phy_memory);
		node->port_count = 0;
	}
	return 0;
}

static int read_view_member(struct jsonfile *file, const char *name, void *context,
			    struct steward_error *error)
{
	int id = steward_schema_find(&steward_watch_settings_schema, name), err;
	const struct steward_setting_info *info;
	struct sweep_view *view = context;
	u64 value;

	if (!strcmp(name, "guid"))
		return read_guid(file, &view->guid, error);
	if (!strcmp(name, "partial"))
		return read_flag(file, &view->partial, error);
	if (id < 0)
		return skip(file, error);

	info = &steward_settings[id];
	err = jsonfile_integer(file, &value, error);
	/* A later release may allow more, which is no reason to lose the cables. */
	if (!err && value <= info->max && (value >= info->min || (!value && info->may_be_off)))
		*steward_setting(&view->settings, id) = value;
	return err;
}

static int read_member(struct jsonfile *file, const char *name, void *context,
		       struct steward_error *error)
{
	struct reader *reader = context;
	struct sweep *sweep = reader->sweep;
	char text[MAX_TEXT];
	u64 version;
	int err;

	if (!strcmp(name, "nodes"))
		return jsonfile_members(file, '{', read_node, reader, error);
	if (!strcmp(name, "view"))
		return jsonfile_members(file, '{', read_view_member, &sweep->view, error);
	if (!strcmp(name, "time_ms"))
		return jsonfile_integer(file, &sweep->time_ms, error);
	if (!strcmp(name, "clock_ms"))
		return jsonfile_integer(file, &sweep->clock_ms, error);
	if (!strcmp(name, "begun_ms"))
		return jsonfile_integer(file, &sweep->begun_ms, error);
	if (!strcmp(name, "boot_ms"))
		return jsonfile_integer(file, &sweep->boot_ms, error);
	if (!strcmp(name, "boot_id"))
		return jsonfile_string(file, sweep->boot_id, sizeof(sweep->boot_id), error);
	if (!strcmp(name, "format")) {
		err = jsonfile_string(file, text, sizeof(text), error);
		reader->has_format = !err && !strcmp(text, FORMAT);
		reader->is_other_file = !err && !reader->has_format;
		return reader->is_other_file ? -ENOEXEC : err;
	}
	if (strcmp(name, "version"))
		return skip(file, error);

	err = jsonfile_integer(file, &version, error);
	reader->has_version = true;
	if (err)
		return err;
	return jsonfile_check_version(version, VERSION, error);
}

/* A cable is written at its first end. Version 1 has it at the second too. */
static int connect_ports(struct reader *reader, struct steward_error *error)
{
	struct sweep *sweep = reader->sweep;
	struct sweep_port *port, *far;

	sweep_for_each_port(sweep, port) {
		const struct port_id *key = &reader->peers[port - sweep->ports];

		port->last_peer = key->guid ? sweep_find_port(sweep, key->guid, key->num) : NULL;
		if (key->guid && (!port->last_peer || port->last_peer == port))
			goto astray;
	}
	sweep_for_each_port(sweep, port) {
		if (port->last_peer && !sweep_holds_cable(port) &&
		    port->last_peer->last_peer != port)
			goto astray;
	}
	sweep_for_each_port(sweep, port) {
		far = port->last_peer;
		if (sweep_holds_cable(port) &&
		    (!far->last_peer || (!sweep_holds_cable(far) && !port->cable.gone_ms)))
			far->last_peer = port;
	}
	return 0;

astray:
	return steward_fail(error, -EINVAL, "the peer of 0x%016llx/%u does not lead back to it",
			    port->owner->node.guid, port->num);
}

static int finish(struct reader *reader, struct steward_error *error)
{
	struct sweep *sweep = reader->sweep;
	struct sweep_port *port;
	struct sweep_node *node;

	reader->is_other_file = !reader->has_format;
	if (!reader->has_format || !reader->has_version || !sweep->time_ms || !sweep->port_count)
		return steward_fail(error, -EINVAL,
				    "it lacks its version, its time_ms or its nodes");
	sweep->clock_ms = sweep->clock_ms ?: sweep->time_ms;
	sweep->begun_ms = sweep->begun_ms ?: sweep->clock_ms;
	sweep->judged_ms = sweep->clock_ms;
	sweep_arrange(sweep);
	sweep_for_each_node(sweep, node) {
		if (node > sweep->nodes && node->node.guid == node[-1].node.guid)
			return steward_fail(error, -EINVAL, "node 0x%016llx comes twice",
					    node->node.guid);
	}
	sweep_for_each_port(sweep, port) {
		if (reading_is_whole(&port->baseline) && !port->read_ms)
			port->read_ms = sweep->clock_ms;
		if (reader->peers[port - sweep->ports].guid && !port->cable.watched_ms)
			port->cable.watched_ms = sweep->begun_ms;
	}
	return connect_ports(reader, error);
}

int sweep_parse(struct sweep *sweep, const char *path, const char *text,
		struct steward_error *error)
{
	struct reader reader = { .sweep = sweep };
	struct jsonfile file;
	int err;

	steward_watch_default_settings(&sweep->view.settings, IB_STEWARD_PORT_KIND_INFINIBAND);
	jsonfile_open(&file, text);
	reader.is_other_file = *file.at && *file.at != '{';
	err = jsonfile_members(&file, '{', read_member, &reader, error);
	if (!err)
		err = jsonfile_end(&file, error);
	if (!err)
		err = finish(&reader, error);
	free(reader.peers);
	if (reader.is_other_file)
		err = steward_fail(error, -ENOEXEC, "not a reading saved by 'ibsteward links'");
	if (err)
		textfile_blame(&(struct textfile){ .path = path, .line = file.line }, err, error);
	return err;
}
