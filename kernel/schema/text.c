// SPDX-License-Identifier: GPL-2.0-only
#include "text.h"

/* Enough of a user's word to recognise it, leaving room for the cause. */
#define QUOTED	"'%.70s'"

#define MINUTE_MS	60000U
#define DAY_MS		(24 * 60 * MINUTE_MS)
#define MAX_DAYS	3650ULL
#define MAX_WORD	64

/* Where one is the start of another, the longer comes first. */
static const struct steward_name time_units[] = {
	{ 1, "ms" },
	{ 1000, "s" },
	{ MINUTE_MS, "min" },
	{ MINUTE_MS, "m" },
	{ 60 * MINUTE_MS, "h" },
	{ DAY_MS, "d" },
	{}
};

/* How many letters must be added, dropped or changed to make @b of @a. */
static unsigned int edit_distance(const char *a, const char *b)
{
	size_t i, j, len = strlen(b);
	u8 row[MAX_WORD + 1];

	for (j = 0; j <= len; j++)
		row[j] = j;
	for (i = 0; a[i]; i++) {
		u8 diagonal = row[0]++;

		for (j = 1; j <= len; j++) {
			u8 changed = diagonal + (tolower(a[i]) != tolower(b[j - 1]));

			diagonal = row[j];
			row[j] = min_t(u8, changed, min(row[j], row[j - 1]) + 1);
		}
	}
	return row[len];
}

void steward_hint_offer(struct steward_hint *hint, const char *word, const char *candidate)
{
	size_t len = strlen(word);
	unsigned int distance;

	if (len > MAX_WORD || strlen(candidate) > MAX_WORD)
		return;
	distance = edit_distance(word, candidate);
	if (distance > min_t(size_t, (len + 2) / 3, 3) || distance >= len ||
	    (*hint->text && distance >= hint->distance))
		return;
	/* A word that is further off and begins otherwise is another word, not a slip. */
	if (distance > 1 && strncasecmp(word, candidate, strspn(word, "-") + 1))
		return;
	hint->distance = distance;
	snprintf(hint->text, sizeof(hint->text), " (did you mean %s?)", candidate);
}

struct steward_hint steward_hint_of_names(const struct steward_name *names, const char *word)
{
	struct steward_hint hint = {};

	for (; names->name; names++)
		steward_hint_offer(&hint, word, names->name);
	return hint;
}

struct steward_hint steward_hint_of_fields(const struct steward_schema *schema, const char *word)
{
	struct steward_hint hint = {};
	unsigned int id;

	for (id = 0; id < schema->ids; id++) {
		if (schema->fields[id].name)
			steward_hint_offer(&hint, word, schema->fields[id].name);
	}
	return hint;
}

static bool has_hex_prefix(const char *text)
{
	return text[0] == '0' && tolower(text[1]) == 'x';
}

/*
 * Reads the number at *@text and steps past it. Unlike kstrtoull(), it stops at
 * a separator, takes no sign, and reads a leading zero as decimal.
 */
static int scan_number(const char **text, u64 *value)
{
	unsigned int base = has_hex_prefix(*text) ? 16 : 10;
	const char *start = *text + (base == 16 ? 2 : 0), *at;
	bool overflow = false;
	int digit;

	*value = 0;
	for (at = start; digit = hex_to_bin(*at), digit >= 0 && digit < (int)base; at++) {
		overflow |= check_mul_overflow(*value, (u64)base, value);
		overflow |= check_add_overflow(*value, (u64)digit, value);
	}
	*text = at;
	if (at == start)
		return -EINVAL;
	return overflow ? -ERANGE : 0;
}

static int whole_number(const char *text, u64 limit, u64 *value)
{
	int err = scan_number(&text, value);

	if (*text)
		return -EINVAL;
	return err ?: *value > limit ? -ERANGE : 0;
}

bool steward_text_has_unit(const char *text)
{
	return isdigit((u8)*text) && !has_hex_prefix(text) && isalpha((u8)text[strlen(text) - 1]);
}

int steward_text_duration(const char *name, const char *text, u64 *ms, struct steward_error *error)
{
	*ms = 0;
	do {
		const struct steward_name *unit = time_units;
		u64 count = 0;
		int err = has_hex_prefix(text) ? -EINVAL : scan_number(&text, &count);

		while (unit->name && strncmp(text, unit->name, strlen(unit->name)))
			unit++;
		if (err == -EINVAL || !unit->name)
			return steward_fail(error, -EINVAL,
					    "%s takes a whole number and a unit, such as 30s, 5m or 2h",
					    name);
		if (err || check_mul_overflow(count, (u64)unit->value, &count) ||
		    count > MAX_DAYS * DAY_MS - *ms)
			return steward_fail(error, -ERANGE, "%s is too long: the limit is %llud",
					    name, MAX_DAYS);
		*ms += count;
		text += strlen(unit->name);
	} while (*text);
	return 0;
}

/* Decimal, or hexadecimal after "0x". Returns 0, -EINVAL or -ERANGE, like all below. */
int steward_text_number(const char *name, const char *text, u64 limit, u64 *value,
			struct steward_error *error)
{
	int err = whole_number(text, limit, value);

	if (err == -ERANGE)
		return steward_fail(error, err, "%s %.70s is too large: the limit is %llu", name,
				    text, limit);
	if (err)
		return steward_fail(error, err, "%s takes a number from 0 to %llu, not " QUOTED,
				    name, limit, text);
	return 0;
}

int steward_text_delay(const char *name, const char *text, u16 *delay,
		       struct steward_error *error)
{
	const u64 max_multiplier = FIELD_MAX(STEWARD_DELAY_MULTIPLIER);
	const u64 max_shift = FIELD_MAX(STEWARD_DELAY_SHIFT);
	int shift_err, multiplier_err = -EINVAL;
	u64 shift, multiplier = 0;
	const char *at = text;

	shift_err = scan_number(&at, &shift);
	if (*at == ':')
		multiplier_err = whole_number(at + 1, max_multiplier, &multiplier);

	if (shift_err == -EINVAL || multiplier_err == -EINVAL)
		return steward_fail(error, -EINVAL,
				    "%s takes shift:multiplier, up to %llu:%llu, not " QUOTED, name,
				    max_shift, max_multiplier, text);
	if (shift_err || shift > max_shift)
		return steward_fail(error, -ERANGE,
				    "%s %.70s: the shift is too large: the limit is %llu", name,
				    text, max_shift);
	if (multiplier_err)
		return steward_fail(error, -ERANGE,
				    "%s %.70s: the multiplier is too large: the limit is %llu",
				    name, text, max_multiplier);

	*delay = FIELD_PREP(STEWARD_DELAY_SHIFT, shift) |
		 FIELD_PREP(STEWARD_DELAY_MULTIPLIER, multiplier);
	return 0;
}

int steward_text_gid(const char *name, const char *text, u8 *gid, struct steward_error *error)
{
	const char *end;

	if (!in6_pton(text, -1, gid, -1, &end) || *end)
		return steward_fail(error, -EINVAL, "%s takes a GID such as fe80::2:1, not " QUOTED,
				    name, text);
	return 0;
}

static bool all_hex(const char *digits)
{
	while (isxdigit(*digits))
		digits++;
	return !*digits;
}

static int bitmap_of_mask(const char *digits, u8 *bitmap, unsigned int bits)
{
	size_t len = DIV_ROUND_UP(bits, BITS_PER_BYTE), count = strlen(digits), i;

	if (!count || !all_hex(digits))
		return -EINVAL;
	if (count > 2 * len)
		return -ERANGE;

	for (i = 0; i < count; i++)
		bitmap[len - 1 - i / 2] |= hex_to_bin(digits[count - 1 - i]) << (i % 2 * 4);
	return bitmap[0] >> (bits - (len - 1) * BITS_PER_BYTE) ? -ERANGE : 0;
}

static int bitmap_of_list(const char *at, u8 *bitmap, unsigned int bits)
{
	size_t len = DIV_ROUND_UP(bits, BITS_PER_BYTE);
	u64 first, last;
	int err;

	do {
		err = scan_number(&at, &first);
		last = first;
		if (!err && *at == '-') {
			at++;
			err = scan_number(&at, &last);
		}
		if (err)
			return err;
		if (first > last || (*at && *at != ','))
			return -EINVAL;
		if (last >= bits)
			return -ERANGE;

		for (; first <= last; first++)
			bitmap[len - 1 - first / BITS_PER_BYTE] |= BIT(first % BITS_PER_BYTE);
	} while (*at++);
	return 0;
}

/* "0x1e", "1-4,7", "all" or "none", into the big-endian bytes that hold @bits bits. */
int steward_text_bitmap(const char *name, const char *text, u8 *bitmap, unsigned int bits,
			struct steward_error *error)
{
	size_t len = DIV_ROUND_UP(bits, BITS_PER_BYTE);
	int err = 0;

	memset(bitmap, 0, len);
	if (!strcasecmp(text, "all")) {
		memset(bitmap, 0xff, len);
		bitmap[0] >>= len * BITS_PER_BYTE - bits;
	} else if (has_hex_prefix(text)) {
		err = bitmap_of_mask(text + 2, bitmap, bits);
	} else if (strcasecmp(text, "none")) {
		err = bitmap_of_list(text, bitmap, bits);
	}

	if (err == -ERANGE)
		return steward_fail(error, err,
				    "%s %.70s is out of range: the limit is %u in a list, %zu hex digits in a mask",
				    name, text, bits - 1, 2 * len);
	if (err)
		return steward_fail(error, err,
				    "%s takes a list from 0 to %u such as 0,2-5, or a mask after 0x, not "
				    QUOTED, name, bits - 1, text);
	return 0;
}

static int parse_bytes(const struct steward_field *field, const char *text, u8 *bytes, size_t *len,
		       struct steward_error *error)
{
	const char *digits = has_hex_prefix(text) ? text + 2 : text;
	size_t count = strlen(digits), i;

	if (!count || count % 2 || !all_hex(digits))
		return steward_fail(error, -EINVAL, "%s takes pairs of hex digits, not " QUOTED,
				    field->name, text);
	if (count / 2 > *len)
		return steward_fail(error, -ERANGE, "%s is too long: the limit is %zu bytes",
				    field->name, *len);

	*len = count / 2;
	for (i = 0; i < *len; i++)
		bytes[i] = hex_to_bin(digits[2 * i]) << 4 | hex_to_bin(digits[2 * i + 1]);
	return 0;
}

static int parse_wide(struct steward_record *record, unsigned int id, const char *text,
		      struct steward_error *error)
{
	const struct steward_field *field = &record->schema->fields[id];
	size_t len = field->bits / BITS_PER_BYTE;
	u8 bytes[STEWARD_RECORD_BYTES];
	int err;

	switch (field->form) {
	case STEWARD_FORM_GID:
		err = steward_text_gid(field->name, text, bytes, error);
		break;
	case STEWARD_FORM_BITMAP:
		err = steward_text_bitmap(field->name, text, bytes, field->bits, error);
		break;
	case STEWARD_FORM_TEXT:
		return steward_record_load(record, id, text, strlen(text), error);
	default:
		err = parse_bytes(field, text, bytes, &len, error);
	}
	if (!err)
		steward_record_set_bytes(record, id, bytes, len);
	return err;
}

static const struct steward_name truth_names[] = {
	{ 0, "off" }, { 1, "on" }, { 0, "false" }, { 1, "true" }, { 0, "no" }, { 1, "yes" }, {}
};

static int refuse_name(const struct steward_field *field, const struct steward_name *names,
		       const char *text, struct steward_error *error)
{
	char some[80] = "";
	size_t len = 0;

	for (; names->name && len + strlen(names->name) + sizeof(", ...") < sizeof(some); names++)
		len += snprintf(some + len, sizeof(some) - len, "%s%s", len ? ", " : "",
				names->name);
	return steward_fail(error, -EINVAL,
			    "%s takes a number up to %llu or one of %s%s, not '%.30s'",
			    field->name, steward_bits_max(field->bits), some,
			    names->name ? ", ..." : "", text);
}

static int parse_named(const struct steward_field *field, const struct steward_name *names,
		       const char *text, u64 *value, struct steward_error *error)
{
	const struct steward_name *named = steward_name_find(names, text);

	if (named) {
		*value = named->value;
		return 0;
	}
	if (!isdigit(*text))
		return refuse_name(field, names, text, error);
	return steward_text_number(field->name, text, steward_bits_max(field->bits), value, error);
}

static int parse_narrow(const struct steward_field *field, const char *text, u64 *value,
			struct steward_error *error)
{
	u64 limit = steward_bits_max(field->bits);
	u8 bitmap[sizeof(u64)] = {};
	u16 delay = 0;
	int err;

	switch (field->form) {
	case STEWARD_FORM_BOOL:
		return parse_named(field, truth_names, text, value, error);
	case STEWARD_FORM_NAMED:
	case STEWARD_FORM_FLAGS:
		return parse_named(field, field->names, text, value, error);
	case STEWARD_FORM_DELAY:
		err = steward_text_delay(field->name, text, &delay, error);
		*value = delay;
		return err;
	case STEWARD_FORM_BITMAP:
		err = steward_text_bitmap(field->name, text,
					  bitmap + (64 - field->bits) / BITS_PER_BYTE, field->bits,
					  error);
		*value = get_unaligned_be64(bitmap);
		return err;
	case STEWARD_FORM_HEX:
		if (whole_number(text, limit, value) == -ERANGE)
			return steward_field_too_large(field, limit, error);
		fallthrough;
	default:
		return steward_text_number(field->name, text, limit, value, error);
	}
}

/* Sets field @id from @text, as its form says. On error the record is as it was. */
int steward_text_value(struct steward_record *record, unsigned int id, const char *text,
		       struct steward_error *error)
{
	const struct steward_field *field = &record->schema->fields[id];
	u64 value;
	int err;

	if (steward_field_is_wide(field))
		return parse_wide(record, id, text, error);

	err = parse_narrow(field, text, &value, error);
	if (err && field->secret)
		return steward_fail(error, err, "%s takes a number from 0 to 0x%llx", field->name,
				    steward_bits_max(field->bits));
	if (!err)
		steward_record_set(record, id, value);
	return err;
}

/* Takes NAME=VALUE. A field given twice is refused. */
int steward_text_assignment(struct steward_record *record, const char *word,
			    struct steward_error *error)
{
	size_t len = strcspn(word, "=");
	char name[64];
	int id;

	if (!word[len])
		return steward_fail(error, -EINVAL, "expected NAME=VALUE, not " QUOTED, word);

	snprintf(name, sizeof(name), "%.*s", (int)min(len, sizeof(name)), word);
	id = steward_schema_find(record->schema, name);
	if (id < 0) {
		struct steward_hint hint = steward_hint_of_fields(record->schema, name);

		return steward_fail(error, -EINVAL, "%s has no field " QUOTED "%s",
				    record->schema->name, name, hint.text);
	}
	if (steward_record_has(record, id))
		return steward_fail(error, -EINVAL, "%s is given twice", name);
	return steward_text_value(record, id, word + len + 1, error);
}

/* The length of the valid character at @text, or 0. */
static size_t utf8_decode(const u8 *text, u32 *code)
{
	static const u32 lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t len = __builtin_clz(~((u32)*text << 24)), i;

	*code = *text & (0x7f >> len);
	if (!len)
		return 1;
	if (len == 1 || len >= ARRAY_SIZE(lowest))
		return 0;

	for (i = 1; i < len; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < lowest[len] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return len;
}

/* Also those that end a line or turn the direction of writing. */
static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

char *steward_text_escape(char *escaped, const char *text, enum steward_escape how)
{
	bool quoted = how == STEWARD_ESCAPE_WORD && (!*text || strpbrk(text, " \"'\\"));
	char *to = escaped;
	size_t len;
	u32 code;

	if (quoted)
		*to++ = '"';
	while (*text) {
		len = utf8_decode((const u8 *)text, &code);
		if (!len || (how != STEWARD_ESCAPE_INVALID && is_control(code))) {
			to += sprintf(to, "\\x%02x", (u8)*text++);
			continue;
		}
		if (quoted && (code == '"' || code == '\\'))
			*to++ = '\\';
		while (len--)
			*to++ = *text++;
	}
	if (quoted)
		*to++ = '"';
	*to = '\0';
	return escaped;
}
