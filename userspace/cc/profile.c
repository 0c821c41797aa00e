// SPDX-License-Identifier: GPL-2.0-only
/*
 * What OpenSM accepts is read as OpenSM reads it: numbers by C's rules, masks
 * always in hex, and the last of a key's values. What it would cut to fit or
 * pass over with a log line is refused.
 */
#include "profile_reader.h"

#define BLANKS		" \t"
#define HEX_DIGITS	"0123456789abcdefABCDEF"

static __printf(3, 4) int refuse(const struct reader *reader, int err, const char *fmt, ...)
{
	struct steward_error cause;
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause.text, sizeof(cause.text), fmt, args);
	va_end(args);
	return steward_fail(reader->error, err, "%s: %s", reader->key->name, cause.text);
}

static int scan_number(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((u8)text[*text == '+']))
		return -EINVAL;
	errno = 0;
	*value = strtoull(text, &end, 0);
	return *end ? -EINVAL : -errno;
}

/* @what is empty, or a word and a space. */
static int parse_value(struct reader *reader, const char *what, char *text, u64 limit, u64 *value)
{
	bool octal;
	int err;

	text = text_unwrap(text);
	octal = text[0] == '0' && isdigit((u8)text[1]);
	err = scan_number(text, value);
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
	err = parse_value(reader, "shift ", text, FIELD_MAX(STEWARD_DELAY_SHIFT), &shift) ?:
	      parse_value(reader, "multiplier ", colon + 1, FIELD_MAX(STEWARD_DELAY_MULTIPLIER),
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
	const struct steward_field *field = &steward_cc_schemas[key->part]->fields[key->id];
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
	reader->table_line = reader->file.line;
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
	return 0;
}

static int parse_setting(struct reader *reader, char *text)
{
	switch (reader->key->kind) {
	case PROFILE_KEY_ENABLE:
		return parse_enable(reader, text);
	case PROFILE_KEY_CC_KEY:
		if (scan_number(text, &reader->profile->cc_key))
			return refuse(reader, -EINVAL, "not a number of up to 64 bits");
		return 0;
	case PROFILE_KEY_TABLE:
		return parse_table(reader, text);
	case PROFILE_KEY_UNUSED:
		return 0;
	case PROFILE_KEY_FIELD:
		break;
	}

	switch (reader->key->part) {
	case CC_PART(SWITCH):
		return parse_field(reader, text, &reader->sw);
	case CC_PART(SWITCH_PORT):
		return parse_port_field(reader, text);
	case CC_PART(CA):
		return parse_field(reader, text, &reader->ca);
	default:
		return parse_sl_field(reader, text);
	}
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
	reader->key = profile_key_find(line);
	if (reader->key)
		return parse_setting(reader, text_unwrap(value));
	if (profile_key_is_misspelt(line))
		return steward_fail(reader->error, -EINVAL, "unknown key '%.70s'", line);
	return 0;
}

static struct reader *reader_new(void)
{
	struct reader *reader = allocated(calloc(1, sizeof(*reader)));
	size_t i;

	steward_record_init(&reader->sw.record, &steward_cc_switch_schema);
	steward_record_init(&reader->ca.record, &steward_cc_ca_schema);
	for (i = 0; i < ARRAY_SIZE(reader->ports); i++)
		steward_record_init(&reader->ports[i].record, &steward_cc_switch_port_schema);
	for (i = 0; i < ARRAY_SIZE(reader->sls); i++)
		steward_record_init(&reader->sls[i].record, &steward_cc_sl_schema);
	return reader;
}

int profile_parse(const char *path, char *text, struct profile *profile,
		  struct steward_error *error)
{
	struct reader *reader = reader_new();
	char *line;
	int err = 0;

	*profile = (struct profile){};
	reader->file = (struct textfile){ .path = path, .rest = text };
	reader->profile = profile;
	reader->error = error;
	while (!err && (line = textfile_next_line(&reader->file)))
		err = parse_line(reader, line);
	err = err ?: reader_finish(reader);
	if (err) {
		textfile_blame(&reader->file, err, error);
		profile_free(profile);
	}
	free(reader);
	return err;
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
	cc_state_free(&profile->state);
	memzero_explicit(profile, sizeof(*profile));
}
