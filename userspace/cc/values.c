// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/command.h"
#include "userspace/lib/textfile.h"
#include "values.h"

#define READ_ONLY (STEWARD_CC_BIT(INFO) | STEWARD_CC_BIT(LOG) | STEWARD_CC_BIT(TIMESTAMP))

int cc_parse_attribute(const char *word, struct steward_error *error)
{
	const struct steward_name *found;
	char name[32], *underscore;

	/* JSON's spelling will do too. */
	snprintf(name, sizeof(name), "%s", word);
	while ((underscore = strchr(name, '_')))
		*underscore = '-';
	found = steward_name_find(steward_cc_attribute_names, name);
	if (found)
		return found->value;
	return steward_fail(error, -EINVAL, "no attribute is called '%.40s'; there are %s", word,
			    "class-port-info, info, key, log, switch, switch-port, ca, table and timestamp");
}

int cc_indexed_part(enum ib_steward_cc_attribute attribute)
{
	if (attribute == IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT)
		return CC_PART(SWITCH_PORT);
	return attribute == IB_STEWARD_CC_ATTRIBUTE_CA ? CC_PART(SL) : 0;
}

static const char *field_name(int part, unsigned int id)
{
	return steward_cc_schemas[part]->fields[id].name;
}

/* The value, if @word assigns one to field @id. */
static const char *value_for(int part, unsigned int id, const char *word)
{
	return text_value_of(word, field_name(part, id));
}

int cc_parse_selection(int part, const char *word, enum steward_wire wire,
		       struct cc_selection *selection, struct steward_error *error)
{
	unsigned int bits = part == CC_PART(SL) ? steward_cc_sls(wire) : STEWARD_CC_MASK_BITS;
	u8 *bitmap = selection->bitmap + sizeof(selection->bitmap) - bits / BITS_PER_BYTE;
	const char *name = field_name(part, CC_INDEX), *list = value_for(part, CC_INDEX, word);
	int err;

	*selection = (struct cc_selection){};
	if (!list)
		return steward_fail(error, -EINVAL, "expected %s=LIST, not '%.40s'", name, word);
	/* 0x21 could mean port 33, or ports 0 and 5; and switches differ in what all is. */
	if (strpbrk(list, "xX") || (part != CC_PART(SL) && !strcasecmp(list, "all")))
		return steward_fail(error, -EINVAL,
				    "%s takes decimal numbers and ranges, such as 0,2-5, not '%.40s'",
				    name, list);
	err = steward_text_bitmap(name, list, bitmap, bits, error);
	if (err)
		return err;
	if (cc_selected(selection, STEWARD_CC_MAX_PORT + 1))
		return steward_fail(error, -ERANGE, "%s must be at most %d", name,
				    STEWARD_CC_MAX_PORT);
	if (!memchr_inv(selection, 0, sizeof(*selection)))
		return steward_fail(error, -EINVAL, "'%.40s' selects nothing", word);
	return 0;
}

/**
 * struct group - the words that go with one sl= or port=
 * @selection: which SLs or ports
 * @selected: whether that has been said yet
 * @fields: what they get
 */
struct group {
	struct cc_selection selection;
	bool selected;
	struct steward_record fields;
};

static int end_group(struct group *group, int part, struct cc_state *state,
		     struct steward_error *error)
{
	const char *name = field_name(part, CC_INDEX);
	unsigned int index, id;

	if (group->fields.present && !group->selected)
		return steward_fail(error, -EINVAL, "say which to change, as in %s=1,3-5", name);
	if (group->selected && !group->fields.present)
		return steward_fail(error, -EINVAL, "no field to change follows %s=", name);
	for (index = 0; group->selected && index <= STEWARD_CC_MAX_PORT; index++) {
		if (!cc_selected(&group->selection, index))
			continue;
		steward_record_for_each(&group->fields, id)
			steward_record_copy_field(cc_state_part_at(state, part, index),
						  &group->fields, id);
	}
	group->selected = false;
	steward_record_init(&group->fields, steward_cc_schemas[part]);
	return 0;
}

static int parse_groups(int part, char *const *words, enum steward_wire wire,
			struct cc_state *state, struct steward_error *error)
{
	struct group group = {};
	int err = 0;

	steward_record_init(&group.fields, steward_cc_schemas[part]);
	for (; *words && !err; words++) {
		if (value_for(part, CC_INDEX, *words)) {
			err = group.selected ? end_group(&group, part, state, error) : 0;
			err = err ?: cc_parse_selection(part, *words, wire, &group.selection,
							error);
			group.selected = true;
		} else if (part == CC_PART(SL) &&
			   value_for(CC_PART(CA), IB_STEWARD_A_CC_CA_PORT_CONTROL, *words)) {
			err = steward_text_assignment(cc_state_part(state, CC_PART(CA)), *words,
						      error);
		} else {
			err = steward_text_assignment(&group.fields, *words, error);
		}
	}
	return err ?: end_group(&group, part, state, error);
}

static int parse_fields(int part, char *const *words, struct cc_state *state,
			struct steward_error *error)
{
	struct steward_record *record = cc_state_part(state, part);
	int err = 0;

	for (; *words && !err; words++)
		err = steward_text_assignment(record, *words, error);
	return err;
}

static bool assigns_a_field(int part, const char *word)
{
	unsigned int id;

	for (id = 0; id < steward_cc_schemas[part]->ids; id++) {
		if (field_name(part, id) && value_for(part, id, word))
			return true;
	}
	return false;
}

static int parse_key(char *const *words, struct cc_state *state, struct steward_error *error)
{
	const struct steward_record *key;
	char *const *word;
	int err;

	/* A stray word may be a key, so it is not quoted. */
	for (word = words; *word; word++) {
		if (!assigns_a_field(CC_PART(KEY), *word))
			return steward_fail(error, -EINVAL,
					    "key takes only key=, protect=, lease= and violations=");
	}
	err = parse_fields(CC_PART(KEY), words, state, error);
	key = cc_state_find(state, CC_PART(KEY));
	if (!err && steward_record_get(key, IB_STEWARD_A_CC_KEY_VIOLATIONS))
		return steward_fail(error, -ERANGE, "violations can only be set to 0");
	return err;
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

static int refuse_control_map(char *const *words, struct steward_error *error)
{
	for (; *words; words++) {
		if (value_for(CC_PART(CA), IB_STEWARD_A_CC_CA_CONTROL_MAP, *words))
			return steward_fail(error, -EINVAL,
					    "leave out control_map: it follows from the fields named");
	}
	return 0;
}

int cc_parse_values(enum ib_steward_cc_attribute attribute, char *const *words,
		    enum steward_wire wire, struct cc_state *state, struct steward_error *error)
{
	const char *name = steward_name_of(steward_cc_attribute_names, attribute);

	if (BIT(attribute) & READ_ONLY)
		return steward_fail(error, -EINVAL, "%s can only be read", name);
	if (!*words)
		return steward_fail(error, -EINVAL, "no values follow '%s'", name);

	switch (attribute) {
	case IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO:
		return parse_fields(CC_PART(CLASS_PORT_INFO), words, state, error);
	case IB_STEWARD_CC_ATTRIBUTE_KEY:
		return parse_key(words, state, error);
	case IB_STEWARD_CC_ATTRIBUTE_SWITCH:
		return refuse_control_map(words, error) ?:
		       parse_fields(CC_PART(SWITCH), words, state, error);
	case IB_STEWARD_CC_ATTRIBUTE_TABLE:
		return parse_table(words, state, error);
	default:
		return refuse_control_map(words, error) ?:
		       parse_groups(cc_indexed_part(attribute), words, wire, state, error);
	}
}

void cc_offer_values(int attribute)
{
	const struct steward_name *name;

	switch (attribute) {
	case -1:
		for (name = steward_cc_attribute_names; name->name; name++) {
			if (!(BIT(name->value) & READ_ONLY))
				offer("%s", name->name);
		}
		break;
	case IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO:
		return offer_fields(steward_cc_schemas[CC_PART(CLASS_PORT_INFO)]);
	case IB_STEWARD_CC_ATTRIBUTE_KEY:
		return offer_fields(&steward_cc_key_schema);
	case IB_STEWARD_CC_ATTRIBUTE_SWITCH:
		return offer_fields(&steward_cc_switch_schema);
	case IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT:
		return offer_fields(&steward_cc_switch_port_schema);
	case IB_STEWARD_CC_ATTRIBUTE_CA:
		offer_fields(&steward_cc_ca_schema);
		return offer_fields(&steward_cc_sl_schema);
	}
}
