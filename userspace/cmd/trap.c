// SPDX-License-Identifier: GPL-2.0-only
/* ibsteward trap list, and trap send */
#include "commands.h"
#include "trap.h"
#include "userspace/lib/print.h"
#include "userspace/nl/job.h"

#define LINE_WIDTH	80
#define LABEL_WIDTH	14
/* Naming the trap sets these. */
#define IMPLIED_IDS \
	(BIT_ULL(IB_STEWARD_A_NOTICE_GENERIC) | BIT_ULL(IB_STEWARD_A_NOTICE_TRAP))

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

static int list_traps(int argc, char **argv)
{
	u64 common_ids = steward_notice_header_ids(true);
	const struct steward_notice_kind *kind;

	if (options.json) {
		print_open_document("traps");
		for (kind = steward_notice_kinds; kind->name; kind++)
			show_kind_as_json(kind);
		print_close_document();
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
	.takes = TAKES_JSON,
	.run = list_traps,
};

static bool force;

static const struct argp_option send_rows[] = {
	{ "force", OPTION_FIRST, NULL, 0, "send a trap that would be refused" },
	{}
};

static const struct option_table send_options = { send_rows, .given = &force };

/* On a host with both fabrics, a trap that only one of them has goes to that one. */
static const struct port *choose_port(const struct steward_record *notice)
{
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);
	size_t count;
	const struct port *ports = ports_selected(&count);

	for (size_t i = 0; i < count; i++) {
		if (!ports[i].abilities[IB_STEWARD_ABILITY_TRAP].error && kind &&
		    !(notice->present & ~steward_notice_ids(kind, ports[i].wire)) &&
		    port_is_eligible(&ports[i]))
			return &ports[i];
	}
	return port_choose(IB_STEWARD_ABILITY_TRAP);
}

static void read_result(struct nlattr *result, void *context)
{
	struct sent_trap *sent = context;

	attr_record(attr_find(result, IB_STEWARD_A_TRAP_RESULT_DETAILS), &steward_trap_event_schema,
		    &sent->details);
	attr_record(attr_find(result, IB_STEWARD_A_TRAP_RESULT_NOTICE), &steward_notice_schema,
		    &sent->notice);
}

void trap_send(const struct steward_trap_request *request, struct sent_trap *sent)
{
	const struct job job = {
		.id_attr = IB_STEWARD_A_TRAP_JOB_ID,
		.result_attr = IB_STEWARD_A_JOB_TRAP,
		.result = read_result,
		.context = sent,
	};
	struct nl_msg *msg;

	*sent = (struct sent_trap){ .port = choose_port(&request->notice) };
	msg = port_request(IB_STEWARD_CMD_TRAP_SEND, sent->port);
	request_put_record(msg, IB_STEWARD_A_TRAP_NOTICE, &request->notice);
	if (request->force)
		request_put_flag(msg, IB_STEWARD_A_TRAP_FORCE);
	if (request->timeout_ms || request->no_wait)
		request_put_u32(msg, IB_STEWARD_A_TRAP_TIMEOUT_MS, request->timeout_ms);
	if (request->dry_run)
		request_put_flag(msg, IB_STEWARD_A_TRAP_DRY_RUN);
	job_run(msg, &job);
	if (request->dry_run)
		return;

	if (!steward_record_has(&sent->details, IB_STEWARD_A_TRAP_EVENT_OUTCOME))
		die(STATUS_FAILED, "the module did not say what became of the trap");
	if (steward_record_get(&sent->details, IB_STEWARD_A_TRAP_EVENT_OUTCOME) ==
	    IB_STEWARD_TRAP_OUTCOME_FAILED)
		die(STATUS_FAILED, "%s/%u: the trap failed: %.*s", sent->port->device,
		    sent->port->num,
		    (int)steward_record_get(&sent->details, IB_STEWARD_A_TRAP_EVENT_REASON),
		    steward_record_bytes(&sent->details, IB_STEWARD_A_TRAP_EVENT_REASON));
}

static void print_sentence(const struct sent_trap *sent, const struct steward_notice_kind *kind)
{
	u64 outcome = steward_record_get(&sent->details, IB_STEWARD_A_TRAP_EVENT_OUTCOME);

	printf("%s/%u: ", sent->port->device, sent->port->num);
	if (kind->generic)
		printf("trap %u (%s)", kind->trap, kind->name);
	else
		printf("vendor notice");
	printf(" to the subnet manager at LID %llu: %s\n",
	       steward_record_get(&sent->details, IB_STEWARD_A_TRAP_EVENT_SM_LID),
	       outcome == IB_STEWARD_TRAP_OUTCOME_REPRESSED ? "repressed" : "sent, unconfirmed");
}

static void print_document(const struct sent_trap *sent, const struct steward_notice_kind *kind)
{
	print_open_object(NULL);
	port_print_name(sent->port);
	print_field(&sent->details, IB_STEWARD_A_TRAP_EVENT_OUTCOME);
	print_field(&sent->details, IB_STEWARD_A_TRAP_EVENT_SM_LID);
	print_field(&sent->details, IB_STEWARD_A_TRAP_EVENT_FORCED);
	print_open_object("notice");
	print_string("name", kind->name);
	print_record(&sent->notice);
	print_close();
	print_close();
}

static void print_unsent(const struct sent_trap *sent, const struct steward_notice_kind *kind)
{
	print_open_row(NULL);
	print_text("would send");
	port_print_name(sent->port);
	print_string("name", kind->name);
	print_record(&sent->notice);
	print_close();
}

static int send_trap(int argc, char **argv)
{
	const struct steward_notice_kind *kind;
	struct steward_trap_request request;
	struct steward_error error;
	struct sent_trap sent;

	if (!argc)
		die(STATUS_USAGE, "no trap is named; see 'ibsteward trap list'");
	die_if_refused(steward_trap_parse_name(&request, argv[0], &error), &error);
	for (int i = 1; i < argc; i++)
		die_if_refused(steward_trap_parse_word(&request, argv[i], &error), &error);
	request.force |= force;
	request.timeout_ms = options.timeout_ms;
	request.dry_run = options.dry_run;
	kind = steward_notice_kind_of(&request.notice);

	trap_send(&request, &sent);
	memzero_explicit(&request, sizeof(request));

	if (options.dry_run)
		print_unsent(&sent, kind);
	else if (options.json)
		print_document(&sent, kind);
	else
		print_sentence(&sent, kind);
	return STATUS_DONE;
}

static void complete(int argc, char **argv)
{
	const struct steward_notice_kind *kind;

	if (argc) {
		offer_fields(&steward_notice_schema);
		offer("force");
		return;
	}
	for (kind = steward_notice_kinds; kind->name; kind++)
		offer("%s", kind->name);
}

const struct command trap_send_command = {
	.name = "trap send",
	.arguments = "TRAP [FIELD=VALUE...]",
	.summary = "send a trap to the port's subnet manager",
	.help = "TRAP is a number or a name; 'ibsteward trap list' shows them, with their fields.\n"
		"A field that is left out takes the port's own value.\n"
		"\n"
		"The trap is sent once, whatever --retries says. It shows as \"repressed\" if the\n"
		"subnet manager's answer comes within -t, and otherwise as \"sent, unconfirmed\",\n"
		"which is normal: most drivers swallow that answer.\n"
		"\n"
		"--force sends a trap that is over the port's budget, repeats too often, names a\n"
		"LID, GUID or capability mask that is not the port's, or is the subnet manager's\n"
		"own to issue. Such traps can make the subnet manager route around a port.\n"
		"\n"
		"Examples:\n"
		"  ibsteward trap send 129\n"
		"  ibsteward -C mlx5_0 trap send node_desc_change\n"
		"  ibsteward trap send mkey method=set attribute=sm_info path=0103\n",
	.tables = { &send_options },
	.takes = TAKES_PORTS | TAKES_TIMEOUT | TAKES_JSON | TAKES_DRY_RUN,
	.run = send_trap,
	.complete = complete,
};
