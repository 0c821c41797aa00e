// SPDX-License-Identifier: GPL-2.0-only
/* ibccconfig's command line. */
#include "userspace/cmd/commands.h"
#include "userspace/lib/format.h"
#include "old.h"

/* The fields that each operation's arguments stand for, ending with 0. */
static const u8 key_order[] = {
	IB_STEWARD_A_CC_KEY_KEY,
	IB_STEWARD_A_CC_KEY_PROTECT,
	IB_STEWARD_A_CC_KEY_LEASE,
	IB_STEWARD_A_CC_KEY_VIOLATIONS,
	0
};

static const u8 switch_order[] = {
	IB_STEWARD_A_CC_SWITCH_CONTROL_MAP,
	IB_STEWARD_A_CC_SWITCH_VICTIM_MASK,
	IB_STEWARD_A_CC_SWITCH_CREDIT_MASK,
	IB_STEWARD_A_CC_SWITCH_THRESHOLD,
	IB_STEWARD_A_CC_SWITCH_PACKET_SIZE,
	IB_STEWARD_A_CC_SWITCH_STARVATION_THRESHOLD,
	IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY,
	IB_STEWARD_A_CC_SWITCH_MARKING_RATE,
	0
};

static const u8 port_order[] = {
	IB_STEWARD_A_CC_SWITCH_PORT_PORT,
	IB_STEWARD_A_CC_SWITCH_PORT_VALID,
	IB_STEWARD_A_CC_SWITCH_PORT_CONTROL_TYPE,
	IB_STEWARD_A_CC_SWITCH_PORT_THRESHOLD,
	IB_STEWARD_A_CC_SWITCH_PORT_PACKET_SIZE,
	IB_STEWARD_A_CC_SWITCH_PORT_MARKING_RATE,
	0
};

static const u8 ca_order[] = {
	IB_STEWARD_A_CC_CA_PORT_CONTROL,
	IB_STEWARD_A_CC_CA_CONTROL_MAP,
	0
};

static const u8 sl_order[] = {
	IB_STEWARD_A_CC_SL_TIMER,
	IB_STEWARD_A_CC_SL_INCREASE,
	IB_STEWARD_A_CC_SL_TRIGGER_THRESHOLD,
	IB_STEWARD_A_CC_SL_MIN,
	0
};

static const u8 table_order[] = {
	IB_STEWARD_A_CC_TABLE_LIMIT,
	IB_STEWARD_A_CC_TABLE_BLOCK,
	0
};

#define ARGUMENTS(order) ((int)ARRAY_SIZE(order) - 1)

static u16 parse_delay(const char *name, char *text)
{
	char *shift_name = format("the shift of %s", name);
	char *multiplier_name = format("the multiplier of %s", name);
	const char *shift = strsep(&text, ":");
	u16 delay;

	if (!text)
		die(STATUS_USAGE, "%s must be shift:multiplier, not '%s'", name, shift);
	delay = FIELD_PREP(STEWARD_DELAY_SHIFT,
			   legacy_number(shift_name, shift, 0, FIELD_MAX(STEWARD_DELAY_SHIFT)));
	delay |= legacy_number(multiplier_name, text, 0, FIELD_MAX(STEWARD_DELAY_MULTIPLIER));
	free(shift_name);
	free(multiplier_name);
	return delay;
}

/* Here a mask is hexadecimal even without 0x. */
static void parse_mask(struct steward_record *record, unsigned int id, const char *text)
{
	char *prefixed = format("%s%s", strncasecmp(text, "0x", 2) ? "0x" : "", text);
	struct steward_error error;

	die_if_refused(steward_text_value(record, id, prefixed, &error), &error);
	free(prefixed);
}

static u64 parse_narrow(const struct steward_field *field, char *text)
{
	if (field->secret)
		return old_key(text);
	if (field->form == STEWARD_FORM_DELAY)
		return parse_delay(field->name, text);
	return legacy_number(field->name, text, 0, steward_bits_max(field->bits));
}

static void parse_fields(struct steward_record *record, const u8 *order, char **words)
{
	for (; *order; order++, words++) {
		const struct steward_field *field = steward_schema_field(record->schema, *order);

		if (steward_field_is_wide(field))
			parse_mask(record, *order, *words);
		else
			steward_record_set(record, *order, parse_narrow(field, *words));
	}
}

static void expect_arguments(const struct old_call *call, int fewest, int most)
{
	const char *name = old_operations[call->attribute].name;

	if (call->count >= fewest && call->count <= most)
		return;
	if (fewest == most)
		die(STATUS_USAGE, "%s takes %d values, not %d", name, most, call->count);
	die(STATUS_USAGE, "%s takes %d to %d values, not %d", name, fewest, most, call->count);
}

static void parse_whole(const struct old_call *call, struct steward_record *record,
			const u8 *order, int count)
{
	expect_arguments(call, count, count);
	parse_fields(record, order, call->arguments);
}

static void parse_ca(const struct old_call *call, struct cc_state *state)
{
	struct steward_record *ca = cc_state_add(state, IB_STEWARD_A_CC_STATE_CA), values;
	u32 map, sl;

	parse_whole(call, ca, ca_order, ARGUMENTS(ca_order) + ARGUMENTS(sl_order));
	map = steward_record_get(ca, IB_STEWARD_A_CC_CA_CONTROL_MAP);
	steward_record_init(&values, &steward_cc_sl_schema);
	parse_fields(&values, sl_order, call->arguments + ARGUMENTS(ca_order));
	for (sl = 0; map; sl++, map >>= 1) {
		steward_record_set(&values, CC_INDEX, sl);
		if (map & 1)
			*cc_state_add(state, IB_STEWARD_A_CC_STATE_SL) = values;
	}
}

/*
 * A block ends at the limit, unless that is 0. The old manual page gives "CT LID 127 0"
 * as the way to write the second block, and the old tool refuses that line too.
 */
static void check_block(u32 limit, u32 block, u32 count)
{
	if (limit && block * STEWARD_CC_BLOCK_ENTRIES + count != limit + 1)
		die(STATUS_USAGE,
		    "%u entries in block %u do not go with a limit of %u, which is in block %u; 'ibsteward cc set' writes a whole table",
		    count, block, limit, limit / STEWARD_CC_BLOCK_ENTRIES);
}

static void parse_table(const struct old_call *call, struct cc_state *state)
{
	struct steward_record *table = cc_state_add(state, IB_STEWARD_A_CC_STATE_TABLE);
	int i, first = ARGUMENTS(table_order);

	expect_arguments(call, first, first + STEWARD_CC_BLOCK_ENTRIES);
	parse_fields(table, table_order, call->arguments);
	check_block(steward_record_get(table, IB_STEWARD_A_CC_TABLE_LIMIT),
		    steward_record_get(table, IB_STEWARD_A_CC_TABLE_BLOCK), call->count - first);
	for (i = first; i < call->count; i++) {
		char *name = format("entry %d", i - first);

		cc_state_add_entry(state, parse_delay(name, call->arguments[i]));
		free(name);
	}
}

static void parse_values(const struct old_call *call, struct cc_state *state)
{
	switch (call->attribute) {
	case IB_STEWARD_CC_ATTRIBUTE_KEY:
		parse_whole(call, cc_state_add(state, IB_STEWARD_A_CC_STATE_KEY), key_order,
			    ARGUMENTS(key_order));
		break;
	case IB_STEWARD_CC_ATTRIBUTE_SWITCH:
		parse_whole(call, cc_state_add(state, IB_STEWARD_A_CC_STATE_SWITCH), switch_order,
			    ARGUMENTS(switch_order));
		break;
	case IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT:
		parse_whole(call, cc_state_add(state, IB_STEWARD_A_CC_STATE_SWITCH_PORT),
			    port_order, ARGUMENTS(port_order));
		break;
	case IB_STEWARD_CC_ATTRIBUTE_CA:
		parse_ca(call, state);
		break;
	default:
		parse_table(call, state);
	}
}

static int run(int argc, char **argv)
{
	struct cc_state state = {};
	const struct cc_work work = { .states = &state, .state_count = 1 };
	enum ib_steward_cc_failure failure;
	struct old_call call;

	old_parse(BIT(IB_STEWARD_CC_ATTRIBUTE_KEY) | BIT(IB_STEWARD_CC_ATTRIBUTE_SWITCH) |
		  BIT(IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT) | BIT(IB_STEWARD_CC_ATTRIBUTE_CA) |
		  BIT(IB_STEWARD_CC_ATTRIBUTE_TABLE), argc, argv, &call);
	parse_values(&call, &state);
	failure = old_run(&call, &work, NULL);
	cc_state_free(&state);
	if (failure)
		old_fail(&call, failure, "config");
	return STATUS_DONE;
}

const struct command ibccconfig_command = {
	.name = "ibccconfig",
	.arguments = "<op> <lid|guid> <values>",
	.summary = "change congestion settings with ibccconfig's command line",
	.help = "Operations, their aliases (both in any letter case) and their values:\n"
		"  CongestionKeyInfo            CK  key protect lease violations\n"
		"  SwitchCongestionSetting      SS  control_map victim_mask credit_mask threshold\n"
		"                                   packet_size starvation_threshold\n"
		"                                   starvation_delay marking_rate\n"
		"  SwitchPortCongestionSetting  SP  port valid control_type threshold packet_size\n"
		"                                   marking_rate\n"
		"  CACongestionSetting          CS  port_control control_map timer increase\n"
		"                                   trigger_threshold min\n"
		"  CongestionControlTable       CT  limit block shift:multiplier...\n",
	.tables = { &old_options, &legacy_address_options, &legacy_options },
	.epilog = "Examples:\n"
		"  ibccconfig SS 8 0x1f 0x1fffffffe 0 15 8 0 0:0 1\n"
		"  ibccconfig CS 3 0 0x3 150 1 0 0\n"
		"  ibccconfig CT 3 2 0 0:0 0:1 0:2\n",
	.prepare = old_prepare,
	.takes = TAKES_FABRIC,
	.run = run,
	.foreign = true,
};
