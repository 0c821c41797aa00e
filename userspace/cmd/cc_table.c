// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/field.h"
#include "userspace/cc/show.h"
#include "commands.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"

/* The value is the power of the index. */
static const struct steward_name shapes[] = { { 1, "linear" }, { 2, "quadratic" }, {} };

static bool plot;

static const struct argp_option option_rows[] = {
	{ "plot", OPTION_FIRST, NULL, 0, "draw the curve instead" },
	{}
};

static const struct option_table own_options = { option_rows, .given = &plot };

static u64 power(u64 base, u32 exponent)
{
	return exponent == 2 ? base * base : base;
}

static void fill_table(struct cc_state *state, u32 exponent, u32 size, u16 largest)
{
	u64 multiplier = FIELD_GET(STEWARD_DELAY_MULTIPLIER, largest);
	u32 i;

	for (i = 0; i < size; i++)
		cc_state_add_entry(state, (largest & STEWARD_DELAY_SHIFT) |
				   multiplier * power(i, exponent) / power(size - 1, exponent));
	steward_record_set(cc_state_part(state, IB_STEWARD_A_CC_STATE_TABLE),
			   IB_STEWARD_A_CC_TABLE_LIMIT, size - 1);
}

static void print_entries(const struct cc_state *state)
{
	char *entry;
	size_t i;

	for (i = 0; i < state->entry_count; i++) {
		entry = format_delay(state->entries[i]);
		printf("%s%c", entry, i + 1 < state->entry_count ? ',' : '\n');
		free(entry);
	}
}

static int cc_table(int argc, char **argv)
{
	const struct steward_name *shape;
	struct cc_state state = {};
	struct steward_error error;
	u16 largest;
	u32 size;

	if (argc != 3)
		die_usage("give a shape, a size and the largest delay, as in quadratic 128 3:46");
	shape = steward_name_find(shapes, argv[0]);
	if (!shape)
		die(STATUS_USAGE, "the shape is linear or quadratic, not '%s'", argv[0]);
	size = parse_number("the size", argv[1], 2, IB_STEWARD_MAX_CC_TABLE);
	die_if_refused(steward_text_delay("the largest delay", argv[2], &largest, &error), &error);

	fill_table(&state, shape->value, size, largest);
	if (options.json || plot) {
		print_open_object(NULL);
		if (options.json)
			cc_show_state(&state);
		else
			cc_plot(state.entries, state.entry_count);
		print_close();
	} else {
		print_entries(&state);
	}
	cc_state_free(&state);
	return STATUS_DONE;
}

static void complete(int argc, char **argv)
{
	if (!argc)
		offer_names(shapes);
}

const struct command cc_table_command = {
	.name = "cc table",
	.arguments = "linear|quadratic SIZE SHIFT:MULTIPLIER",
	.summary = "generate a congestion table",
	.help = "Prints SIZE entries that rise from no delay to SHIFT:MULTIPLIER, as cc_cct in\n"
		"a profile and 'cc set DEST table' take them. Needs no module and no fabric.\n",
	.tables = { &own_options },
	.epilog =
		"Example: echo \"cc_cct $(ibsteward cc table quadratic 128 3:46)\" >> site.conf\n",
	.takes = TAKES_JSON,
	.run = cc_table,
	.complete = complete,
};
