// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/nl/job.h"
#include "userspace/lib/print.h"
#include "trap_send.h"

#define EVENT(name) IB_STEWARD_A_TRAP_EVENT_##name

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
	if (request->timeout_ms)
		request_put_u32(msg, IB_STEWARD_A_TRAP_TIMEOUT_MS, request->timeout_ms);
	job_run(msg, &job);

	if (!steward_record_has(&sent->details, EVENT(OUTCOME)))
		die(STATUS_FAILED, "the module did not say what became of the trap");
	if (steward_record_get(&sent->details, EVENT(OUTCOME)) == IB_STEWARD_TRAP_OUTCOME_FAILED)
		die(STATUS_FAILED, "%s/%u: the trap failed: %.*s", sent->port->device,
		    sent->port->num, (int)steward_record_get(&sent->details, EVENT(REASON)),
		    steward_record_bytes(&sent->details, EVENT(REASON)));
}

static void print_sentence(const struct sent_trap *sent, const struct steward_notice_kind *kind)
{
	u64 outcome = steward_record_get(&sent->details, EVENT(OUTCOME));

	printf("%s/%u: ", sent->port->device, sent->port->num);
	if (kind->generic)
		printf("trap %u (%s)", kind->trap, kind->name);
	else
		printf("vendor notice");
	printf(" to the subnet manager at LID %llu: %s\n",
	       steward_record_get(&sent->details, EVENT(SM_LID)),
	       outcome == IB_STEWARD_TRAP_OUTCOME_REPRESSED ? "repressed" : "sent, unconfirmed");
}

static void print_document(const struct sent_trap *sent, const struct steward_notice_kind *kind)
{
	print_open_object(NULL);
	port_print_name(sent->port);
	print_field(&sent->details, EVENT(OUTCOME));
	print_field(&sent->details, EVENT(SM_LID));
	print_field(&sent->details, EVENT(FORCED));
	print_open_object("notice");
	print_string("name", kind->name);
	print_record(&sent->notice);
	print_close();
	print_close();
}

static int run(int argc, char **argv)
{
	const struct steward_notice_kind *kind;
	struct steward_trap_request request;
	struct steward_error error;
	struct sent_trap sent;

	if (!argc)
		die(STATUS_USAGE, "no trap is named; see 'ibsteward trap list'");
	die_if_refused(steward_trap_parse_name(&request, argv[0], &error), &error);
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--force"))
			die_usage("write force, without the dashes");
		die_if_refused(steward_trap_parse_word(&request, argv[i], &error), &error);
	}
	request.timeout_ms = options.timeout_ms;
	kind = steward_notice_kind_of(&request.notice);

	trap_send(&request, &sent);
	memzero_explicit(&request, sizeof(request));

	if (options.json)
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
	.arguments = "TRAP [FIELD=VALUE...] [force]",
	.summary = "send a trap to the port's subnet manager",
	.help = "TRAP is a number or a name; 'ibsteward trap list' shows them, with their fields.\n"
		"A field that is left out takes the port's own value.\n"
		"\n"
		"The trap is sent once, whatever --retries says. It shows as \"repressed\" if the\n"
		"subnet manager's answer comes within -t, and otherwise as \"sent, unconfirmed\",\n"
		"which is normal: most drivers swallow that answer.\n"
		"\n"
		"force sends a trap that is over the port's budget, repeats too often, names a\n"
		"LID, GUID or capability mask that is not the port's, or is the subnet manager's\n"
		"own to issue. Such traps can make the subnet manager route around a port.\n"
		"\n"
		"Examples:\n"
		"  ibsteward trap send 129\n"
		"  ibsteward -C mlx5_0 trap send node_desc_change\n"
		"  ibsteward trap send mkey method=set attribute=sm_info path=0103\n",
	.run = run,
	.complete = complete,
	.verbatim = true,
};
