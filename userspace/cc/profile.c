// SPDX-License-Identifier: GPL-2.0-only
/*
 * What OpenSM accepts is read as OpenSM reads it: numbers by C's rules, masks
 * always in hex, and the last of a key's values. What it would cut to fit or
 * pass over with a log line is refused.
 */
#include "userspace/lib/array.h"
#include "userspace/lib/textfile.h"
#include "profile.h"

#define BLANKS		" \t"
#define HEX_DIGITS	"0123456789abcdefABCDEF"
#define MASK_BYTES	(STEWARD_CC_MASK_BITS / BITS_PER_BYTE)
#define MAX_SLS		32

enum profile_key_kind {
	PROFILE_KEY_ENABLE,
	PROFILE_KEY_NVIDIA,
	PROFILE_KEY_CC_KEY,
	PROFILE_KEY_UNUSED,
	PROFILE_KEY_SECTION,
	PROFILE_KEY_TABLE,
	PROFILE_KEY_FIELD,
};

/* What begins a line. */
struct profile_key {
	const char *name;
	enum profile_key_kind kind;
	int part;		/* for a field, the part of a state that has it */
	unsigned int id;	/* and its id there */
};

/* The last value of each key for an attribute's head, a port or an SL, and where it stands. */
struct part {
	struct steward_record record;
	unsigned int lines[STEWARD_FIELD_IDS];
};

struct reader {
	struct textfile file;
	struct profile *profile;
	struct steward_error *error;
	const struct profile_key *key;	/* of the current line */
	u64 wanted;			/* a mask of the sections to read, beside the top */
	unsigned int sections;		/* how many have begun */
	unsigned int disabled_line;	/* where congestion_control is FALSE, or 0 */
	unsigned int nvidia_line;	/* where mlnx_congestion_control is, or 0 */
	bool nvidia_manages;		/* its value is not 0 */
	size_t names;			/* the destinations of all sections so far */
	u32 mapped;			/* attributes with a control map, in any section */
	struct {
		const struct profile_key *key;
		unsigned int line;
	} first_values[STEWARD_CC_ATTRIBUTES];
	struct part heads[STEWARD_CC_ATTRIBUTES];
	struct part ports[STEWARD_CC_MAX_PORT + 1];
	struct part sls[MAX_SLS];
};

static const struct profile_key keys[] = {
	{ "congestion_control", PROFILE_KEY_ENABLE },
	{ "mlnx_congestion_control", PROFILE_KEY_NVIDIA },
	{ "cc_key", PROFILE_KEY_CC_KEY },
	{ "cc_for", PROFILE_KEY_SECTION },
	{ "cc_cct", PROFILE_KEY_TABLE },

	{ "cc_sw_cong_setting_control_map", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_CONTROL_MAP },
	{ "cc_sw_cong_setting_victim_mask", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_VICTIM_MASK },
	{ "cc_sw_cong_setting_credit_mask", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_CREDIT_MASK },
	{ "cc_sw_cong_setting_threshold", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_THRESHOLD },
	{ "cc_sw_cong_setting_packet_size", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_PACKET_SIZE },
	{ "cc_sw_cong_setting_credit_starvation_threshold", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_STARVATION_THRESHOLD },
	{ "cc_sw_cong_setting_credit_starvation_return_delay", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY },
	{ "cc_sw_cong_setting_marking_rate", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH, IB_STEWARD_A_CC_SWITCH_MARKING_RATE },

	{ "cc_ca_cong_setting_port_control", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_CA, IB_STEWARD_A_CC_CA_PORT_CONTROL },
	{ "cc_ca_cong_setting_control_map", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_CA, IB_STEWARD_A_CC_CA_CONTROL_MAP },
	{ "cc_ca_cong_setting_ccti_timer", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SL, IB_STEWARD_A_CC_SL_TIMER },
	{ "cc_ca_cong_setting_ccti_increase", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SL, IB_STEWARD_A_CC_SL_INCREASE },
	{ "cc_ca_cong_setting_trigger_threshold", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SL, IB_STEWARD_A_CC_SL_TRIGGER_THRESHOLD },
	{ "cc_ca_cong_setting_ccti_min", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SL, IB_STEWARD_A_CC_SL_MIN },

	/* OpenSM has none of these. */
	{ "cc_sw_port_cong_setting_valid", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH_PORT, IB_STEWARD_A_CC_SWITCH_PORT_VALID },
	{ "cc_sw_port_cong_setting_control_type", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH_PORT, IB_STEWARD_A_CC_SWITCH_PORT_CONTROL_TYPE },
	{ "cc_sw_port_cong_setting_threshold", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH_PORT, IB_STEWARD_A_CC_SWITCH_PORT_THRESHOLD },
	{ "cc_sw_port_cong_setting_packet_size", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH_PORT, IB_STEWARD_A_CC_SWITCH_PORT_PACKET_SIZE },
	{ "cc_sw_port_cong_setting_marking_rate", PROFILE_KEY_FIELD,
	  IB_STEWARD_A_CC_STATE_SWITCH_PORT, IB_STEWARD_A_CC_SWITCH_PORT_MARKING_RATE },

	/* They steer the subnet manager itself; the last three are in NVIDIA's only. */
	{ "cc_max_outstanding_mads", PROFILE_KEY_UNUSED },
	{ "cc_key_enable", PROFILE_KEY_UNUSED },
	{ "cc_key_lease_period", PROFILE_KEY_UNUSED },
	{ "cc_key_protect_bit", PROFILE_KEY_UNUSED },
};

static const struct profile_key *find_key(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!strcasecmp(keys[i].name, name))
			return &keys[i];
	}
	return NULL;
}

static struct steward_hint suggest_key(const char *name)
{
	struct steward_hint hint = {};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		steward_hint_offer(&hint, name, keys[i].name);
	return hint;
}

static const char *key_of_field(int part, unsigned int id)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i].part == part && keys[i].id == id)
			return keys[i].name;
	}
	return NULL;
}

/* Whether an unknown @name is meant for congestion control, not for another part of OpenSM. */
static bool is_misspelt(const char *name)
{
	/* Commented out in another language's way, which OpenSM passes over too. */
	if (*name == ';' || *name == '/')
		return false;
	return !strncasecmp(name, "cc_", 3) || !strncasecmp(name, "cc-", 3) ||
	       strcasestr(name, "cong_setting") || strcasestr(name, "cc_cct");
}

static __printf(3, 4)
void reader_warn(const struct reader *reader, unsigned int line, const char *fmt, ...)
{
	const struct textfile place = { .path = reader->file.path, .line = line };
	struct profile *profile = reader->profile;
	struct steward_error *warning;
	va_list args;

	if (profile->warning_count == PROFILE_MAX_WARNINGS)
		return;
	warning = &profile->warnings[profile->warning_count++];
	va_start(args, fmt);
	vsnprintf(warning->text, sizeof(warning->text), fmt, args);
	va_end(args);
	textfile_blame(&place, 0, warning);
}

/* Remembers the first SL that InfiniBand lacks. */
static void reader_note_sl(struct reader *reader, unsigned int line, const char *key,
			   unsigned int sl)
{
	const struct textfile place = { .path = reader->file.path, .line = line };
	struct steward_error *refusal = &reader->profile->high_sl;
	unsigned int sls = steward_cc_sls(STEWARD_WIRE_IB);

	if (sl < sls || *refusal->text)
		return;
	steward_error_set(refusal, "%s: SL %u is above the limit of %u on InfiniBand", key, sl,
			  sls - 1);
	textfile_blame(&place, 0, refusal);
}

static __printf(3, 4) int refuse(const struct reader *reader, int err, const char *fmt, ...)
{
	struct steward_error cause;
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause.text, sizeof(cause.text), fmt, args);
	va_end(args);
	return steward_fail(reader->error, err, "%s: %s", reader->key->name, cause.text);
}

/* @what is empty, or a word and a space. */
static int parse_value(struct reader *reader, const char *what, char *text, u64 limit, u64 *value)
{
	bool octal;
	int err;

	text = text_unwrap(text);
	octal = text[0] == '0' && isdigit((u8)text[1]);
	err = text_c_number(text, value);
	if (err == -EINVAL)
		return refuse(reader, err, "%s'%.24s' is not a number from 0 to %llu%s", what,
			      text, limit, octal ? "; a leading 0 means octal" : "");
	if (err || *value > limit)
		return refuse(reader, -ERANGE, "%s%.24s is above the limit of %llu", what, text,
			      limit);
	if (octal && *value > 7)
		reader_warn(reader, reader->file.line,
			    "%.24s is octal for %llu, as it is to OpenSM", text, *value);
	return 0;
}

static int parse_delay(struct reader *reader, char *text, u64 *delay)
{
	char *colon = strchr(text, ':');
	u64 shift = 0, multiplier = 0;
	int err;

	if (!colon || strchr(colon + 1, ':'))
		return refuse(reader, -EINVAL, "'%.24s' is not one shift:multiplier",
			      text_unwrap(text));
	*colon = '\0';
	err = parse_value(reader, "shift ", text, FIELD_MAX(STEWARD_DELAY_SHIFT), &shift);
	if (err)
		return err;
	err = parse_value(reader, "multiplier ", colon + 1, FIELD_MAX(STEWARD_DELAY_MULTIPLIER),
			  &multiplier);
	if (err)
		return err;
	*delay = FIELD_PREP(STEWARD_DELAY_SHIFT, shift) |
		 FIELD_PREP(STEWARD_DELAY_MULTIPLIER, multiplier);
	return 0;
}

static int parse_mask(struct reader *reader, const char *text, struct steward_record *record)
{
	const char *digits = strncasecmp(text, "0x", 2) ? text : text + 2;
	size_t i, count = strlen(digits);
	u8 mask[MASK_BYTES] = {};

	if (!count || strspn(digits, HEX_DIGITS) != count)
		return refuse(reader, -EINVAL, "'%.24s' is not a mask in hex digits", text);
	if (count > 2 * sizeof(mask))
		return refuse(reader, -ERANGE, "%zu hex digits are more than the limit of %zu",
			      count, 2 * sizeof(mask));
	for (i = 0; i < count; i++)
		mask[sizeof(mask) - 1 - i / 2] |= hex_to_bin(digits[count - 1 - i]) << i % 2 * 4;
	steward_record_set_bytes(record, reader->key->id, mask, sizeof(mask));
	return 0;
}

static int parse_field(struct reader *reader, char *text, struct part *part)
{
	const struct profile_key *key = reader->key;
	const struct steward_field *field = &steward_cc_nest_schema(key->part)->fields[key->id];
	u64 value;
	int err;

	part->lines[key->id] = reader->file.line;
	if (steward_field_is_wide(field))
		return parse_mask(reader, text, &part->record);
	if (field->form == STEWARD_FORM_DELAY)
		err = parse_delay(reader, text, &value);
	else
		err = parse_value(reader, "", text, steward_bits_max(field->bits), &value);
	if (!err)
		steward_record_set(&part->record, key->id, value);
	return err;
}

static int parse_sl_field(struct reader *reader, char *text)
{
	char *index = text_next_word(&text, BLANKS);
	u64 sl;
	int err;

	if (!text)
		return refuse(reader, -EINVAL, "it takes an SL and a value");
	err = parse_value(reader, "SL ", index, MAX_SLS - 1, &sl);
	if (err)
		return err;
	reader_note_sl(reader, reader->file.line, reader->key->name, sl);
	return parse_field(reader, text, &reader->sls[sl]);
}

static int parse_port_range(struct reader *reader, char *text, u64 *first, u64 *last)
{
	char *start = strsep(&text, "-");
	int err;

	err = parse_value(reader, "port ", start, STEWARD_CC_MAX_PORT, first);
	if (err)
		return err;
	*last = *first;
	if (text)
		err = parse_value(reader, "port ", text, STEWARD_CC_MAX_PORT, last);
	if (!err && *first > *last)
		return refuse(reader, -EINVAL, "the range %llu-%llu runs backwards", *first, *last);
	return err;
}

static int parse_port_field(struct reader *reader, char *text)
{
	char *value = text + strlen(text);
	unsigned int id = reader->key->id;
	struct part parsed = {};
	u64 port, last;
	int err;

	while (value > text && !isblank((u8)value[-1]))
		value--;
	if (value == text)
		return refuse(reader, -EINVAL, "it takes ports, such as 1-4,7, and a value");
	value[-1] = '\0';
	err = parse_field(reader, value, &parsed);
	while (!err && text) {
		err = parse_port_range(reader, strsep(&text, ","), &port, &last);
		for (; !err && port <= last; port++)
			steward_record_set(&reader->ports[port].record, id,
					   steward_record_get(&parsed.record, id));
	}
	return err;
}

static int parse_table(struct reader *reader, char *text)
{
	struct cc_state *state = &reader->profile->state;
	char *entry;
	u64 delay;
	int err;

	/* The table is all that the state holds until the file has been read. */
	cc_state_free(state);
	if (!strcasecmp(text, "(null)"))
		return 0;
	while ((entry = text_next_word(&text, ","))) {
		if (state->entry_count == IB_STEWARD_MAX_CC_TABLE)
			return refuse(reader, -E2BIG, "more entries than the limit of %u",
				      IB_STEWARD_MAX_CC_TABLE);
		err = parse_delay(reader, entry, &delay);
		if (err)
			return err;
		cc_state_add_entry(state, delay);
	}
	if (!state->entry_count)
		return refuse(reader, -EINVAL, "it has no entries; for no table, write (null)");
	return 0;
}

static int parse_enable(struct reader *reader, const char *text)
{
	bool disabled = !strcasecmp(text, "FALSE");

	if (!disabled && strcasecmp(text, "TRUE"))
		return refuse(reader, -EINVAL, "'%.24s' is neither TRUE nor FALSE", text);
	reader->disabled_line = disabled ? reader->file.line : 0;
	reader->profile->for_opensm = !disabled;
	return 0;
}

/* Only the first reading of a file, which wants no section, keeps their names. */
static int begin_section(struct reader *reader, char *text)
{
	struct profile *profile = reader->profile;
	struct profile_section *section;
	int err;

	if (reader->sections++ == PROFILE_MAX_SECTIONS)
		return refuse(reader, -E2BIG, "more sections than the limit of %u",
			      PROFILE_MAX_SECTIONS);
	if (reader->wanted)
		return 0;
	if (!*text)
		return refuse(reader, -EINVAL, "it takes at least one DEST");

	profile->sections = array_grow(profile->sections, profile->section_count, sizeof(*section));
	section = &profile->sections[profile->section_count++];
	*section = (struct profile_section){ .line = reader->file.line };
	err = dest_parse_line(&section->names, text, reader->error);
	if (err)
		return refuse(reader, err, "%s", reader->error->text);
	reader->names += section->names.count;
	if (reader->names > DEST_MAX_NAMES)
		return refuse(reader, -E2BIG,
			      "the sections name more than the limit of %u destinations; use patterns",
			      DEST_MAX_NAMES);
	return 0;
}

static void note_field(struct reader *reader)
{
	const struct profile_key *key = reader->key;
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(key->part);

	if (key->part == attr->head.nest && key->id == attr->map_id) {
		reader->mapped |= BIT(attr->id);
	} else if (!reader->first_values[attr->id].key) {
		reader->first_values[attr->id].key = key;
		reader->first_values[attr->id].line = reader->file.line;
	}
}

static int parse_setting(struct reader *reader, char *text)
{
	const struct steward_cc_attr *attr;
	u64 value;

	if (reader->sections && reader->key->kind < PROFILE_KEY_UNUSED)
		return refuse(reader, -EINVAL, "it is for the whole file, so put it above cc_for");
	if (reader->key->kind == PROFILE_KEY_FIELD)
		note_field(reader);
	if (reader->sections && reader->key->kind != PROFILE_KEY_SECTION &&
	    !(reader->wanted & BIT_ULL(reader->sections - 1)))
		return 0;

	switch (reader->key->kind) {
	case PROFILE_KEY_SECTION:
		return begin_section(reader, text);
	case PROFILE_KEY_ENABLE:
		return parse_enable(reader, text);
	case PROFILE_KEY_NVIDIA:
		reader->nvidia_line = reader->file.line;
		reader->nvidia_manages = text_c_number(text, &value) || value;
		return 0;
	case PROFILE_KEY_CC_KEY:
		if (text_c_number(text, &reader->profile->cc_key))
			return refuse(reader, -EINVAL, "not a number of up to 64 bits");
		return 0;
	case PROFILE_KEY_TABLE:
		return parse_table(reader, text);
	case PROFILE_KEY_UNUSED:
		return 0;
	case PROFILE_KEY_FIELD:
		break;
	}

	attr = steward_cc_attr_of_nest(reader->key->part);
	if (reader->key->part == attr->head.nest)
		return parse_field(reader, text, &reader->heads[attr->id]);
	if (attr->items == STEWARD_CC_PORTS)
		return parse_port_field(reader, text);
	return parse_sl_field(reader, text);
}

static int parse_line(struct reader *reader, char *line)
{
	bool after_table = reader->key && reader->key->kind == PROFILE_KEY_TABLE;
	char *value = line + strcspn(line, BLANKS "=:");
	char *name_end = value;

	/* To pass over the rest of a table that an editor wrapped would shorten it. */
	if (after_table && (isdigit((u8)*line) || *line == ',') && strchr(line, ':'))
		return refuse(reader, -EINVAL, "the whole table must be on one line");

	value += strspn(value, BLANKS);
	if (*value == '=' || *value == ':')
		value++;
	*name_end = '\0';
	reader->key = find_key(line);
	if (reader->key)
		return parse_setting(reader, text_unwrap(value));
	if (is_misspelt(line))
		return steward_fail(reader->error, -EINVAL, "unknown key '%.70s'%s", line,
				    suggest_key(line).text);
	return 0;
}

static void take_field(struct steward_record *to, const struct part *from, unsigned int id)
{
	static const u8 no_ports[MASK_BYTES];

	if (steward_record_has(&from->record, id))
		steward_record_copy_field(to, &from->record, id);
	else if (steward_field_is_wide(&to->schema->fields[id]))
		steward_record_set_bytes(to, id, no_ports, sizeof(no_ports));
	else
		steward_record_set(to, id, 0);
}

/* OpenSM writes every key into a new file, so zeros outside a map are no mistake. */
static void drop_field(struct reader *reader, int part, const struct part *from, unsigned int id)
{
	const struct steward_record *record = &from->record;

	if (!steward_record_has(record, id))
		return;
	if (steward_field_is_wide(&record->schema->fields[id]) ?
	    !!memchr_inv(steward_record_bytes(record, id), 0, MASK_BYTES) :
	    steward_record_get(record, id))
		reader_warn(reader, from->lines[id],
			    "%s has no effect, as no control map covers it",
			    key_of_field(part, id));
}

/* Takes those fields of a head or an SL that its control map covers, unless @to is NULL. */
static void take_covered(struct reader *reader, const struct steward_cc_attr *attr, int item,
			 struct steward_record *to)
{
	const struct part *head = &reader->heads[attr->id];
	u32 map = steward_record_get(&head->record, attr->map_id);
	bool is_head = item == STEWARD_CC_HEAD;
	const struct part *from = is_head ? head : &reader->sls[item];
	unsigned int id;

	for (id = 1; id < from->record.schema->ids; id++) {
		if (id == (is_head ? attr->map_id : attr->index_id))
			continue;
		if (to && steward_cc_map_covers(attr, map, item, id))
			take_field(to, from, id);
		else
			drop_field(reader, is_head ? attr->head.nest : attr->item.nest, from, id);
	}
}

/*
 * The head is written if its map is given and covers a field. Even a map of 0
 * covers an HCA's port control, which has no bit.
 */
static void finish_head(struct reader *reader, const struct steward_cc_attr *attr)
{
	const struct steward_record *given = &reader->heads[attr->id].record;
	u32 map = steward_record_get(given, attr->map_id);
	u32 known = attr->items ? U32_MAX : 0;
	struct steward_record *record = NULL;
	bool covers = false;
	unsigned int id;

	for (id = 1; id < given->schema->ids; id++) {
		known |= steward_cc_map_bit(attr, STEWARD_CC_HEAD, id);
		if (id != attr->map_id)
			covers |= steward_cc_map_covers(attr, map, STEWARD_CC_HEAD, id);
	}
	if (covers && steward_record_has(given, attr->map_id)) {
		record = cc_state_add(&reader->profile->state, attr->head.nest);
		steward_record_set(record, attr->map_id, map & known);
	}
	take_covered(reader, attr, STEWARD_CC_HEAD, record);
}

static void finish_sls(struct reader *reader, const struct steward_cc_attr *attr)
{
	const struct part *head = &reader->heads[attr->id];
	u32 map = steward_record_get(&head->record, attr->map_id);
	int sl;

	for (sl = 0; sl < MAX_SLS; sl++) {
		struct steward_record *record = NULL;

		if (steward_cc_map_covers(attr, map, sl, attr->index_id)) {
			record = cc_state_part_at(&reader->profile->state, attr->item.nest, sl);
			reader_note_sl(reader, head->lines[attr->map_id],
				       key_of_field(attr->head.nest, attr->map_id), sl);
		}
		take_covered(reader, attr, sl, record);
	}
}

static void finish_ports(struct reader *reader, const struct steward_cc_attr *attr)
{
	struct steward_record *record;
	unsigned int port, id;

	for (port = 0; port < ARRAY_SIZE(reader->ports); port++) {
		struct part *part = &reader->ports[port];

		if (!part->record.present)
			continue;
		steward_record_default(&part->record, IB_STEWARD_A_CC_SWITCH_PORT_VALID, 1);
		record = cc_state_part_at(&reader->profile->state, attr->item.nest, port);
		for (id = CC_INDEX + 1; id < record->schema->ids; id++)
			take_field(record, part, id);
	}
}

/* Such a file would be applied, and compare as the same, with none of those values set. */
static int check_maps(struct reader *reader)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		reader->key = reader->first_values[attr->id].key;
		if (!attr->map_id || !reader->key || (reader->mapped & BIT(attr->id)))
			continue;
		reader->file.line = reader->first_values[attr->id].line;
		return refuse(reader, -EINVAL, "no control map selects it; add %s",
			      key_of_field(attr->head.nest, attr->map_id));
	}
	return 0;
}

/* Makes the state: what the control maps select, with zeros for what no line gives. */
static int reader_finish(struct reader *reader)
{
	struct cc_state *state = &reader->profile->state;
	const struct steward_cc_attr *attr;
	int err;

	steward_cc_for_each_attr(attr) {
		if (attr->map_id)
			finish_head(reader, attr);
		if (attr->items == STEWARD_CC_SLS)
			finish_sls(reader, attr);
		else if (attr->items == STEWARD_CC_PORTS)
			finish_ports(reader, attr);
	}

	/* With 0, NVIDIA's subnet manager leaves congestion alone, and classic keys can stand. */
	if (reader->nvidia_line &&
	    (reader->nvidia_manages || (!state->count && !reader->sections))) {
		reader->file.line = reader->nvidia_line;
		return steward_fail(reader->error, -EINVAL,
				    "mlnx_congestion_control: NVIDIA's settings are not in this file; use cc audit, or cc save and cc diff");
	}
	reader->file.line = reader->disabled_line;
	if (reader->disabled_line)
		return steward_fail(reader->error, -EINVAL,
				    "the file has congestion_control FALSE; make it TRUE or take it out");
	err = check_maps(reader);
	if (err)
		return err;
	if (!state->count && (!reader->sections || reader->wanted))
		return steward_fail(reader->error, -EINVAL,
				    "no congestion settings: a profile needs a control map, a table or a port's setting");
	return 0;
}

static struct reader *reader_new(void)
{
	struct reader *reader = allocated(calloc(1, sizeof(*reader)));
	size_t i;

	for (i = 0; i < ARRAY_SIZE(reader->heads); i++)
		steward_record_init(&reader->heads[i].record, steward_cc_attrs[i].head.schema);
	for (i = 0; i < ARRAY_SIZE(reader->ports); i++)
		steward_record_init(&reader->ports[i].record, &steward_cc_switch_port_schema);
	for (i = 0; i < ARRAY_SIZE(reader->sls); i++)
		steward_record_init(&reader->sls[i].record, &steward_cc_sl_schema);
	return reader;
}

static int read_sections(const char *path, char *text, u64 wanted, struct profile *profile,
			 struct steward_error *error)
{
	struct reader *reader = reader_new();
	char *line;
	int err = 0;

	*profile = (struct profile){};
	reader->file = (struct textfile){ .path = path, .rest = text };
	reader->profile = profile;
	reader->error = error;
	reader->wanted = wanted;
	while (!err && (line = textfile_next_line(&reader->file)))
		err = parse_line(reader, line);
	if (!err)
		err = reader_finish(reader);
	if (err) {
		textfile_blame(&reader->file, err, error);
		profile_free(profile);
	}
	free(reader);
	return err;
}

static int read_again(const char *path, const struct profile *first, u64 wanted,
		      struct profile *profile, struct steward_error *error)
{
	char *text = allocated(strdup(first->text));
	int err = read_sections(path, text, wanted, profile, error);

	wipe_and_free(text, strlen(first->text));
	return err;
}

static void add_warning(struct profile *profile, const struct steward_error *warning)
{
	for (unsigned int i = 0; i < profile->warning_count; i++) {
		if (!strcmp(profile->warnings[i].text, warning->text))
			return;
	}
	if (profile->warning_count < PROFILE_MAX_WARNINGS)
		profile->warnings[profile->warning_count++] = *warning;
}

/* Each section must make a sound profile with what stands above the first. */
static int check_sections(const char *path, struct profile *profile, struct steward_error *error)
{
	struct steward_error warning;
	struct profile one;
	int err;

	/* Values above the first section may be for the control maps within the sections. */
	if (!profile->state.count)
		profile->warning_count = 0;
	if (profile->for_opensm) {
		steward_error_set(&warning, "an OpenSM that reads this file skips cc_for, and %s",
				  "gives the sections' values to all ports");
		textfile_blame(&(struct textfile){ path, .line = profile->sections->line }, 0,
			       &warning);
		add_warning(profile, &warning);
	}
	for (unsigned int i = 0; i < profile->section_count; i++) {
		err = read_again(path, profile, BIT_ULL(i), &one, error);
		if (err)
			return err;
		for (unsigned int n = 0; n < one.warning_count; n++)
			add_warning(profile, &one.warnings[n]);
		if (!*profile->high_sl.text)
			profile->high_sl = one.high_sl;
		profile_free(&one);
	}
	return 0;
}

int profile_parse(const char *path, char *text, struct profile *profile,
		  struct steward_error *error)
{
	char *copy = allocated(strdup(text));
	int err = read_sections(path, text, 0, profile, error);

	if (err || !profile->section_count) {
		wipe_and_free(copy, strlen(copy));
		return err;
	}
	profile->text = copy;
	err = check_sections(path, profile, error);
	if (err)
		profile_free(profile);
	return err;
}

/* Sections that are each sound can fail together only by setting nothing. */
void profile_state_of(const struct profile *profile, u64 sections, struct cc_state *state)
{
	struct steward_error error;
	struct profile merged;

	*state = (struct cc_state){};
	if (!sections) {
		cc_state_fill(state, &profile->state);
	} else if (!read_again("", profile, sections, &merged, &error)) {
		*state = merged.state;
		merged.state = (struct cc_state){};
		profile_free(&merged);
	}
}

int profile_check(const struct profile *profile, enum steward_wire wire,
		  struct steward_error *error)
{
	if (wire == STEWARD_WIRE_IB && *profile->high_sl.text)
		return steward_fail(error, -ERANGE, "%s", profile->high_sl.text);
	return 0;
}

void profile_free(struct profile *profile)
{
	for (unsigned int i = 0; i < profile->section_count; i++)
		dest_names_free(&profile->sections[i].names);
	free(profile->sections);
	if (profile->text)
		wipe_and_free(profile->text, strlen(profile->text));
	cc_state_free(&profile->state);
	memzero_explicit(profile, sizeof(*profile));
}
