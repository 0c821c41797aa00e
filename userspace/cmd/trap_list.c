// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/trap.h"
#include "commands.h"
#include "userspace/lib/print.h"

#define ID(name)	IB_STEWARD_A_NOTICE_##name
#define LINE_WIDTH	80
#define LABEL_WIDTH	14
/* Naming the trap sets these. */
#define IMPLIED_IDS	(BIT_ULL(ID(GENERIC)) | BIT_ULL(ID(TRAP)))

static const struct {
	const char *key;
	const char *label;
} wires[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = { "infiniband", "InfiniBand" },
	[STEWARD_WIRE_OPA] = { "omni_path", "Omni-Path" },
};

/* What OpenSM does with its default settings, after logging the trap. */
static const char *effect_of(const struct steward_notice_kind *kind)
{
	switch (kind->generic ? kind->trap : -1) {
	case STEWARD_TRAP_LINK_STATE:
		return "sweeps fully and tells subscribers";
	case STEWARD_TRAP_LINK_INTEGRITY:
	case STEWARD_TRAP_BUFFER_OVERRUN:
	case STEWARD_TRAP_WATCHDOG:
		return "sweeps lightly and tells nobody; routes around the port after 11 alike";
	case STEWARD_TRAP_LOCAL_CHANGE:
		return "sweeps fully, but not for node_desc_change alone; tells subscribers";
	case STEWARD_TRAP_SYS_IMAGE_GUID:
		return "stores the GUID unchecked and tells subscribers";
	case STEWARD_TRAP_LINK_WIDTH:
		return "opa-fm logs a link downgrade";
	default:
		return "sweeps lightly and tells subscribers";
	}
}

static void begin_line(const char *label, int *column)
{
	*column = printf("  %-*s", LABEL_WIDTH - 3, label);
}

static void put_word(const char *word, int len, int *column)
{
	if (*column + 1 + len > LINE_WIDTH) {
		putchar('\n');
		begin_line("", column);
	}
	*column += printf(" %.*s", len, word);
}

static void show_sentence(const char *label, const char *text)
{
	int column;

	begin_line(label, &column);
	while (*text) {
		int len = strcspn(text, " ");

		put_word(text, len, &column);
		text += len + !!text[len];
	}
	putchar('\n');
}

/* A JSON list called @key, or a line of text that begins with @label. */
static void show_names(const char *key, const char *label, const char *const *names, size_t count)
{
	int column;

	if (options.json) {
		print_open_list(key);
		for (size_t i = 0; i < count; i++)
			print_string(NULL, names[i]);
		print_close();
	} else if (count) {
		begin_line(label, &column);
		for (size_t i = 0; i < count; i++)
			put_word(names[i], strlen(names[i]), &column);
		putchar('\n');
	}
}

static void show_fields(const char *key, const char *label, u64 ids)
{
	const char *names[STEWARD_FIELD_IDS];
	size_t count = 0;

	for (unsigned int id = 0; id < steward_notice_schema.ids; id++) {
		if (ids & ~IMPLIED_IDS & BIT_ULL(id))
			names[count++] = steward_notice_schema.fields[id].name;
	}
	show_names(key, label, names, count);
}

static void show_aliases(const struct steward_notice_kind *kind)
{
	const char *names[STEWARD_FIELD_IDS];
	size_t count = 0;

	for (const struct steward_trap_alias *alias = steward_trap_aliases; alias->name; alias++) {
		if (kind->generic && alias->trap == kind->trap)
			names[count++] = alias->name;
	}
	show_names("aliases", "also called", names, count);
}

static void show_kind_as_json(const struct steward_notice_kind *kind)
{
	print_open_object(NULL);
	if (kind->generic)
		print_uint("trap", kind->trap);
	else
		print_unknown("trap", "none");
	print_string("name", kind->name);
	show_aliases(kind);
	print_string("type", steward_name_of(steward_notice_types, kind->type));
	print_bool("needs_force", kind->reserved);
	print_string("effect", effect_of(kind));
	print_open_object("fields");
	for (int wire = 0; wire < STEWARD_WIRES; wire++) {
		if (steward_notice_ids(kind, wire))
			show_fields(wires[wire].key, NULL, steward_notice_ids(kind, wire));
	}
	print_close();
	print_close();
}

static void show_kind_as_text(const struct steward_notice_kind *kind, u64 common_ids)
{
	u64 ids[STEWARD_WIRES];

	putchar('\n');
	if (kind->generic)
		printf("%u ", kind->trap);
	printf("%s (%s%s)\n", kind->name, steward_name_of(steward_notice_types, kind->type),
	       kind->reserved ? "; only with force" : "");
	show_aliases(kind);

	for (int wire = 0; wire < STEWARD_WIRES; wire++)
		ids[wire] = steward_notice_ids(kind, wire) & ~common_ids;
	if (ids[STEWARD_WIRE_IB] == ids[STEWARD_WIRE_OPA]) {
		show_fields(NULL, "fields", ids[STEWARD_WIRE_IB]);
	} else {
		for (int wire = 0; wire < STEWARD_WIRES; wire++)
			show_fields(NULL, wires[wire].label, ids[wire]);
	}
	show_sentence("the SM", effect_of(kind));
}

static int run(int argc, char **argv)
{
	u64 common_ids = steward_notice_header_ids(true);
	const struct steward_notice_kind *kind;

	if (options.json) {
		print_open_object(NULL);
		print_open_list("traps");
		for (kind = steward_notice_kinds; kind->name; kind++)
			show_kind_as_json(kind);
		print_close();
		print_close();
	} else {
		puts("every trap (a vendor's has no producer)");
		show_fields(NULL, "fields", common_ids);
		for (kind = steward_notice_kinds; kind->name; kind++)
			show_kind_as_text(kind, common_ids);
	}
	return STATUS_DONE;
}

const struct command trap_list_command = {
	.name = "trap list",
	.summary = "show the traps, their fields and their effects",
	.help = "What the subnet manager does is what OpenSM does by default; it also logs each\n"
		"trap. This command needs neither the module nor any privilege.\n",
	.run = run,
};
