// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/command.h"
#include "userspace/lib/textfile.h"
#include "values.h"

#define HELP_INDENT	18
#define HELP_WIDTH	79

static const struct argp_option experimental_rows[] = {
	{ "experimental", OPTION_FIRST, NULL, 0, "allow writing NVIDIA's attributes" },
	{}
};

static bool experimental;

const struct option_table cc_experimental_options = { experimental_rows, .given = &experimental };

void cc_check_experimental(const struct cc_state *state)
{
	if (!experimental && (cc_state_attributes(state) & steward_cc_settings(true)))
		die(STATUS_USAGE,
		    "writing NVIDIA's congestion settings needs --experimental: their layout has not been tried on hardware");
}

/* Adds item @n of @count to @list, as in "a, b and c". */
static void add_to_list(struct steward_error *list, unsigned int n, unsigned int count,
			const char *name, const char *suffix)
{
	size_t len = strlen(list->text);

	snprintf(list->text + len, sizeof(list->text) - len, "%s%s%s",
		 !n ? "" : n + 1 < count ? ", " : " and ", name, suffix);
}

const struct steward_cc_attr *cc_parse_attribute(const char *word, struct steward_error *error)
{
	const struct steward_cc_attr *attr;
	struct steward_error names = {};
	char name[32], *underscore;

	/* JSON's spelling will do too. */
	snprintf(name, sizeof(name), "%s", word);
	while ((underscore = strchr(name, '_')))
		*underscore = '-';
	steward_cc_for_each_attr(attr) {
		if (!strcasecmp(attr->name, name))
			return attr;
		add_to_list(&names, attr->id, STEWARD_CC_ATTRIBUTES, attr->name, "");
	}
	steward_error_set(error, "no attribute is called '%.40s'; there are %s", word, names.text);
	return NULL;
}

static const char *index_name(const struct steward_cc_attr *attr)
{
	return attr->item.schema->fields[attr->index_id].name;
}

static bool is_selected(const struct cc_selection *selection, u8 index)
{
	return steward_bitmap_test(selection->bitmap, sizeof(selection->bitmap), index);
}

int cc_parse_selection(const struct steward_cc_attr *attr, const char *word,
		       enum steward_wire wire, struct cc_selection *selection,
		       struct steward_error *error)
{
	unsigned int index, last = steward_cc_last_index(attr, wire);
	unsigned int bytes = last / BITS_PER_BYTE + 1;
	const char *name = index_name(attr), *list = text_value_of(word, name);
	int err;

	*selection = (struct cc_selection){ .attr = attr };
	if (!list)
		return steward_fail(error, -EINVAL, "expected %s=LIST, not '%.40s'", name, word);
	/* 0x21 could mean port 33, or ports 0 and 5; and switches differ in what all is. */
	if (strpbrk(list, "xX") || (attr->items == STEWARD_CC_PORTS && !strcasecmp(list, "all")))
		return steward_fail(error, -EINVAL,
				    "%s takes decimal numbers and ranges, such as 0,2-5, not '%.40s'",
				    name, list);
	err = steward_text_bitmap(name, list, selection->bitmap + sizeof(selection->bitmap) - bytes,
				  bytes * BITS_PER_BYTE, error);
	if (err)
		return err;

	for (index = 0; index < STEWARD_CC_MASK_BITS; index++) {
		if (is_selected(selection, index)) {
			selection->highest = index;
			selection->count++;
		}
	}
	if (selection->highest > last)
		return steward_fail(error, -ERANGE, "%s must be at most %u", name, last);
	if (!selection->count)
		return steward_fail(error, -EINVAL, "'%.40s' selects nothing", word);
	return 0;
}

bool cc_selection_apply(const struct cc_selection *selection, struct cc_state *state)
{
	const struct steward_cc_part *item = &selection->attr->item;
	size_t i, kept = 0;

	if (!cc_state_find_at(state, item->nest, selection->highest))
		return false;
	for (i = 0; i < state->count; i++) {
		const struct steward_record *record = &state->records[i];

		if (record->schema != item->schema ||
		    is_selected(selection, steward_record_get(record, CC_INDEX)))
			state->records[kept++] = *record;
	}
	state->count = kept;
	return true;
}

/* The words that go with one sl= or port=. */
struct group {
	struct cc_selection selection;
	struct steward_record fields;
};

static int end_group(const struct steward_cc_attr *attr, struct group *group,
		     struct cc_state *state, struct steward_error *error)
{
	const char *name = index_name(attr);
	unsigned int index, id;

	if (group->fields.present && !group->selection.count)
		return steward_fail(error, -EINVAL, "say which to change, as in %s=1,3-5", name);
	if (group->selection.count && !group->fields.present)
		return steward_fail(error, -EINVAL, "no field to change follows %s=", name);
	for (index = 0; index <= group->selection.highest; index++) {
		if (!is_selected(&group->selection, index))
			continue;
		steward_record_for_each(&group->fields, id)
			steward_record_copy_field(cc_state_part_at(state, attr->item.nest, index),
						  &group->fields, id);
	}
	steward_record_init(&group->fields, attr->item.schema);
	return 0;
}

/* The id of the field of @attr's head that @word assigns to, or 0. */
static unsigned int head_field(const struct steward_cc_attr *attr, const char *word)
{
	const struct steward_schema *schema = attr->head.schema;
	unsigned int id;

	for (id = 1; schema && id < schema->ids; id++) {
		if (schema->fields[id].name && text_value_of(word, schema->fields[id].name))
			return id;
	}
	return 0;
}

static int parse_groups(const struct steward_cc_attr *attr, char *const *words,
			enum steward_wire wire, struct cc_state *state, struct steward_error *error)
{
	struct group group = {};
	int err;

	steward_record_init(&group.fields, attr->item.schema);
	for (; *words; words++) {
		bool selects = text_value_of(*words, index_name(attr));

		if (selects && group.selection.count) {
			err = end_group(attr, &group, state, error);
			if (err)
				return err;
		}

		if (selects)
			err = cc_parse_selection(attr, *words, wire, &group.selection, error);
		else if (head_field(attr, *words))
			err = steward_text_assignment(cc_state_part(state, attr->head.nest), *words,
						      error);
		else
			err = steward_text_assignment(&group.fields, *words, error);
		if (err)
			return err;
	}
	return end_group(attr, &group, state, error);
}

static int check_head(const struct steward_cc_attr *attr, const struct steward_record *head,
		      struct steward_error *error)
{
	const struct steward_field *field;
	unsigned int id;

	steward_record_for_each(head, id) {
		field = &head->schema->fields[id];
		/* The module would pass over it, and report success. */
		if (field->read_only && (attr->flags & STEWARD_CC_SETTING))
			return steward_fail(error, -EINVAL, "%s can only be read", field->name);
		if (field->max && steward_record_get(head, id) > field->max)
			return steward_field_too_large(field, field->max, error);
		if (id == attr->counter_id && steward_record_get(head, id))
			return steward_fail(error, -ERANGE, "%s can only be set to 0", field->name);
	}
	return 0;
}

static int parse_head(const struct steward_cc_attr *attr, char *const *words,
		      struct cc_state *state, struct steward_error *error)
{
	struct steward_record *head = cc_state_part(state, attr->head.nest);
	int err;

	for (; *words; words++) {
		err = steward_text_assignment(head, *words, error);
		if (err)
			return err;
	}
	return check_head(attr, head, error);
}

static int parse_entry(const char *text, struct cc_state *state, struct steward_error *error)
{
	char name[sizeof("table entry ") + 20];
	u16 entry;
	int err;

	if (state->entry_count == IB_STEWARD_MAX_CC_TABLE)
		return steward_fail(error, -E2BIG, "table too long: the limit is %d entries",
				    IB_STEWARD_MAX_CC_TABLE);
	snprintf(name, sizeof(name), "table entry %zu", state->entry_count);
	err = steward_text_delay(name, text, &entry, error);
	if (!err)
		cc_state_add_entry(state, entry);
	return err;
}

static int parse_table(char *const *words, struct cc_state *state, struct steward_error *error)
{
	int err = 0;

	for (; *words && !err; words++) {
		char *copy = allocated(strdup(*words)), *rest = copy;

		while (rest && !err)
			err = parse_entry(strsep(&rest, ","), state, error);
		free(copy);
	}
	return err;
}

/* The next field after @id that "cc set" takes in @part of @attr, or 0. */
static unsigned int next_settable(const struct steward_cc_attr *attr,
				  const struct steward_cc_part *part, unsigned int id)
{
	while (part->schema && ++id < part->schema->ids) {
		const struct steward_field *field = &part->schema->fields[id];

		if (field->name && !field->read_only && (part != &attr->head || id != attr->map_id))
			return id;
	}
	return 0;
}

#define for_each_settable(attr, part, id) \
	for (id = next_settable(attr, part, 0); id; id = next_settable(attr, part, id))

/* A stray word may be a key, so it is not quoted. */
static int refuse_stray_word(const struct steward_cc_attr *attr, struct steward_error *error)
{
	struct steward_error names = {};
	unsigned int id, n = 0, count = 0;

	for_each_settable(attr, &attr->head, id)
		count++;
	for_each_settable(attr, &attr->head, id)
		add_to_list(&names, n++, count, attr->head.schema->fields[id].name, "=");
	return steward_fail(error, -EINVAL, "%s takes only %s", attr->name, names.text);
}

int cc_parse_values(enum ib_steward_cc_attribute attribute, char *const *words,
		    enum steward_wire wire, struct cc_state *state, struct steward_error *error)
{
	const struct steward_cc_attr *attr = &steward_cc_attrs[attribute];
	char *const *word;

	if (!(attr->flags & STEWARD_CC_WRITABLE))
		return steward_fail(error, -EINVAL, "%s can only be read", attr->name);
	if (!*words)
		return steward_fail(error, -EINVAL, "no values follow '%s'", attr->name);
	for (word = words; *word; word++) {
		unsigned int id = head_field(attr, *word);

		if (id && id == attr->map_id)
			return steward_fail(error, -EINVAL,
					    "leave out control_map: it follows from the fields named");
		if (!id && attr->key_id)
			return refuse_stray_word(attr, error);
	}

	if (attr->items == STEWARD_CC_ENTRIES)
		return parse_table(words, state, error);
	if (attr->index_id)
		return parse_groups(attr, words, wire, state, error);
	return parse_head(attr, words, state, error);
}

void cc_explain_get(void)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr)
		printf("  %-*s%s\n", HELP_INDENT - 1, attr->name, attr->summary);
}

/* What help shows after a field's "=". */
static const char *value_hint(const struct steward_cc_attr *attr,
			      const struct steward_cc_part *part, unsigned int id)
{
	if (part == &attr->item) {
		if (id != attr->index_id)
			return "";
		return attr->items == STEWARD_CC_SLS ? "LIST|all" : "LIST";
	}
	if (id == attr->key_id)
		return "@FILE|env|0";
	return id == attr->counter_id ? "0" : "";
}

/* Returns the column that it ends in. */
static size_t explain_part(const struct steward_cc_attr *attr, const struct steward_cc_part *part,
			   size_t column)
{
	unsigned int id;

	for_each_settable(attr, part, id) {
		const char *name = part->schema->fields[id].name;
		const char *hint = value_hint(attr, part, id);

		if (column + strlen(" =") + strlen(name) + strlen(hint) > HELP_WIDTH)
			column = printf("\n%*s", HELP_INDENT, "") - 1;
		column += printf(" %s=%s", name, hint);
	}
	return column;
}

void cc_explain_set(void)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		if (!(attr->flags & STEWARD_CC_WRITABLE))
			continue;
		printf("  %-*s", HELP_INDENT - 2, attr->name);
		if (attr->items == STEWARD_CC_ENTRIES)
			printf(" SHIFT:MULTIPLIER,...   (0-3 and 0-16383; the whole table)");
		else
			explain_part(attr, &attr->item,
				     explain_part(attr, &attr->head, HELP_INDENT));
		putchar('\n');
	}
}

void cc_complete_get(int count, char **words)
{
	const struct steward_cc_attr *attr;

	if (!count) {
		steward_cc_for_each_attr(attr)
			offer("%s", attr->name);
		return;
	}
	attr = cc_parse_attribute(words[0], NULL);
	if (attr && attr->index_id)
		offer("%s=", index_name(attr));
}

void cc_complete_set(int count, char **words)
{
	const struct steward_cc_attr *attr;
	unsigned int id;

	if (!count) {
		steward_cc_for_each_attr(attr) {
			if (attr->flags & STEWARD_CC_WRITABLE)
				offer("%s", attr->name);
		}
		return;
	}
	attr = cc_parse_attribute(words[0], NULL);
	if (!attr || !(attr->flags & STEWARD_CC_WRITABLE) || attr->items == STEWARD_CC_ENTRIES)
		return;
	for_each_settable(attr, &attr->head, id)
		offer("%s=", attr->head.schema->fields[id].name);
	for_each_settable(attr, &attr->item, id)
		offer("%s=", attr->item.schema->fields[id].name);
}
