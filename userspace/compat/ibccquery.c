// SPDX-License-Identifier: GPL-2.0-only
/* ibccquery's command line. Scripts parse its output, so every byte of that is kept. */
#include "userspace/cmd/commands.h"
#include "old.h"

#define LABEL_WIDTH	32

/* Lists of these end with one that has no label. */
struct line {
	const char *label;
	u8 id;
	u8 digits;	/* hexadecimal ones, or 0 for decimal; wide fields are bare hex */
};

static const struct line class_port_info_lines[] = {
	{ "BaseVersion", IB_STEWARD_A_CLASS_PORT_INFO_BASE_VERSION, 0 },
	{ "ClassVersion", IB_STEWARD_A_CLASS_PORT_INFO_CLASS_VERSION, 0 },
	{ "CapabilityMask", IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK, 4 },
	{ "CapabilityMask2", IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK2, 8 },
	{ "RespTimeVal", IB_STEWARD_A_CLASS_PORT_INFO_RESPONSE_TIME, 0 },
	{ "RedirectGID", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_GID, 0 },
	{ "RedirectTC", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_TRAFFIC_CLASS, 2 },
	{ "RedirectSL", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_SL, 0 },
	{ "RedirectFL", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_FLOW_LABEL, 6 },
	{ "RedirectLID", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_LID, 0 },
	{ "RedirectPKey", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_PKEY, 4 },
	{ "RedirectQP", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_QP, 6 },
	{ "RedirectQKey", IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_QKEY, 8 },
	{ "TrapGID", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_GID, 0 },
	{ "TrapTC", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_TRAFFIC_CLASS, 2 },
	{ "TrapSL", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_SL, 0 },
	{ "TrapFL", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_FLOW_LABEL, 6 },
	{ "TrapLID", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_LID, 0 },
	{ "TrapPKey", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_PKEY, 4 },
	{ "TrapHL", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_HOP_LIMIT, 0 },
	{ "TrapQP", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_QP, 6 },
	{ "TrapQKey", IB_STEWARD_A_CLASS_PORT_INFO_TRAP_QKEY, 8 },
	{}
};

static const struct line info_lines[] = {
	{ "CongestionInfo", IB_STEWARD_A_CC_INFO_CAPABILITIES, 4 },
	{ "ControlTableCap", IB_STEWARD_A_CC_INFO_TABLE_BLOCKS, 0 },
	{}
};

static const struct line key_lines[] = {
	{ "CC_Key", IB_STEWARD_A_CC_KEY_KEY, 16 },
	{ "CC_KeyProtectBit", IB_STEWARD_A_CC_KEY_PROTECT, 0 },
	{ "CC_KeyLeasePeriod", IB_STEWARD_A_CC_KEY_LEASE, 0 },
	{ "CC_KeyViolations", IB_STEWARD_A_CC_KEY_VIOLATIONS, 0 },
	{}
};

static const struct line log_lines[] = {
	{ "LogType", IB_STEWARD_A_CC_LOG_TYPE, 0 },
	{ "CongestionFlags", IB_STEWARD_A_CC_LOG_FLAGS, 2 },
	{}
};

static const struct line switch_log_lines[] = {
	{ "LogEventsCounter", IB_STEWARD_A_CC_LOG_COUNT, 0 },
	{ "CurrentTimeStamp", IB_STEWARD_A_CC_LOG_TIMESTAMP, 0 },
	{ "PortMap", IB_STEWARD_A_CC_LOG_PORTS, 0 },
	{}
};

static const struct line switch_event_lines[] = {
	{ "SLID", IB_STEWARD_A_CC_LOG_EVENT_SLID, 0 },
	{ "DLID", IB_STEWARD_A_CC_LOG_EVENT_DLID, 0 },
	{ "SL", IB_STEWARD_A_CC_LOG_EVENT_SL, 0 },
	{ "Timestamp", IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP, 0 },
	{}
};

static const struct line hca_log_lines[] = {
	{ "ThresholdEventCounter", IB_STEWARD_A_CC_LOG_COUNT, 0 },
	{ "ThresholdCongestionEventMap", IB_STEWARD_A_CC_LOG_SLS, 4 },
	{ "CurrentTimeStamp", IB_STEWARD_A_CC_LOG_TIMESTAMP, 0 },
	{}
};

static const struct line hca_event_lines[] = {
	{ "Local_QP_CN_Entry", IB_STEWARD_A_CC_LOG_EVENT_LOCAL_QP, 0 },
	{ "SL_CN_Entry", IB_STEWARD_A_CC_LOG_EVENT_SL, 0 },
	{ "Service_Type_CN_Entry", IB_STEWARD_A_CC_LOG_EVENT_SERVICE, 2 },
	{ "Remote_QP_Number_CN_Entry", IB_STEWARD_A_CC_LOG_EVENT_REMOTE_QP, 0 },
	{ "Local_LID_CN", IB_STEWARD_A_CC_LOG_EVENT_LOCAL_LID, 0 },
	{ "Remote_LID_CN_Entry", IB_STEWARD_A_CC_LOG_EVENT_REMOTE_LID, 0 },
	{ "Timestamp_CN_Entry", IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP, 0 },
	{}
};

static const struct line switch_lines[] = {
	{ "Control_Map", IB_STEWARD_A_CC_SWITCH_CONTROL_MAP, 8 },
	{ "Victim_Mask", IB_STEWARD_A_CC_SWITCH_VICTIM_MASK, 0 },
	{ "Credit_Mask", IB_STEWARD_A_CC_SWITCH_CREDIT_MASK, 0 },
	{ "Threshold", IB_STEWARD_A_CC_SWITCH_THRESHOLD, 2 },
	{ "Packet_Size", IB_STEWARD_A_CC_SWITCH_PACKET_SIZE, 0 },
	{ "CS_Threshold", IB_STEWARD_A_CC_SWITCH_STARVATION_THRESHOLD, 2 },
	{ "CS_ReturnDelay", IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY, 4 },
	{ "Marking_Rate", IB_STEWARD_A_CC_SWITCH_MARKING_RATE, 0 },
	{}
};

static const struct line port_lines[] = {
	{ "Port", IB_STEWARD_A_CC_SWITCH_PORT_PORT, 0 },
	{ "Valid", IB_STEWARD_A_CC_SWITCH_PORT_VALID, 0 },
	{ "Control_Type", IB_STEWARD_A_CC_SWITCH_PORT_CONTROL_TYPE, 0 },
	{ "Threshold", IB_STEWARD_A_CC_SWITCH_PORT_THRESHOLD, 2 },
	{ "Packet_Size", IB_STEWARD_A_CC_SWITCH_PORT_PACKET_SIZE, 0 },
	{ "Cong_Parm_Marking_Rate", IB_STEWARD_A_CC_SWITCH_PORT_MARKING_RATE, 0 },
	{}
};

static const struct line ca_lines[] = {
	{ "Port_Control", IB_STEWARD_A_CC_CA_PORT_CONTROL, 4 },
	{ "Control_Map", IB_STEWARD_A_CC_CA_CONTROL_MAP, 4 },
	{}
};

static const struct line sl_lines[] = {
	{ "SL", IB_STEWARD_A_CC_SL_SL, 0 },
	{ "CCTI_Timer", IB_STEWARD_A_CC_SL_TIMER, 0 },
	{ "CCTI_Increase", IB_STEWARD_A_CC_SL_INCREASE, 0 },
	{ "Trigger_Threshold", IB_STEWARD_A_CC_SL_TRIGGER_THRESHOLD, 0 },
	{ "CCTI_Min", IB_STEWARD_A_CC_SL_MIN, 0 },
	{}
};

static const struct line table_lines[] = {
	{ "CCTI_Limit", IB_STEWARD_A_CC_TABLE_LIMIT, 0 },
	{}
};

static const struct line timestamp_lines[] = {
	{ "Timestamp", IB_STEWARD_A_CC_TIMESTAMP_TIMESTAMP, 0 },
	{}
};

static void put_label(const char *label)
{
	size_t column;

	printf("%s:", label);
	for (column = strlen(label); column < LABEL_WIDTH; column++)
		putchar('.');
}

static void put_number(const char *label, u64 value, int digits)
{
	put_label(label);
	if (digits)
		printf("0x%0*llx\n", digits, value);
	else
		printf("%llu\n", value);
}

static void put_line(const struct steward_record *record, const struct line *line)
{
	const struct steward_field *field = steward_schema_field(record->schema, line->id);
	unsigned int i;

	if (!steward_field_is_wide(field)) {
		put_number(line->label, steward_record_get(record, line->id), line->digits);
		return;
	}
	put_label(line->label);
	for (i = 0; i < field->bits / BITS_PER_BYTE; i++)
		printf("%02x", steward_record_bytes(record, line->id)[i]);
	putchar('\n');
}

static void put_records(const struct cc_state *state, int part, const struct line *lines,
			const char *after_each)
{
	const struct steward_record *record;
	const struct line *line;

	cc_state_for_each(state, part, record) {
		for (line = lines; line->label; line++)
			put_line(record, line);
		fputs(after_each, stdout);
	}
}

static void put_log(struct cc_state *state)
{
	const struct steward_record *log = cc_state_part(state, IB_STEWARD_A_CC_STATE_LOG);
	bool of_switch = steward_record_get(log, IB_STEWARD_A_CC_LOG_TYPE) == STEWARD_CC_LOG_SWITCH;

	put_records(state, IB_STEWARD_A_CC_STATE_LOG, log_lines, "");
	put_records(state, IB_STEWARD_A_CC_STATE_LOG,
		    of_switch ? switch_log_lines : hca_log_lines, "\n");
	put_records(state, IB_STEWARD_A_CC_STATE_LOG_EVENT,
		    of_switch ? switch_event_lines : hca_event_lines, "\n");
}

static void put_table(const struct cc_state *state)
{
	size_t i;

	put_records(state, IB_STEWARD_A_CC_STATE_TABLE, table_lines, "\n");
	/* Scripts expect no entries of a table that was never written. */
	if (state->entry_count == 1 && !state->entries[0])
		return;
	for (i = 0; i < state->entry_count; i++) {
		put_number("Entry", i, 0);
		put_number("CCT_Shift", FIELD_GET(STEWARD_DELAY_SHIFT, state->entries[i]), 0);
		put_number("CCT_Multiplier", FIELD_GET(STEWARD_DELAY_MULTIPLIER, state->entries[i]),
			   0);
		putchar('\n');
	}
}

/* @state has the parts of one attribute only. */
static void put_state(struct cc_state *state, bool one_port)
{
	put_records(state, IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO, class_port_info_lines, "");
	put_records(state, IB_STEWARD_A_CC_STATE_INFO, info_lines, "");
	put_records(state, IB_STEWARD_A_CC_STATE_KEY, key_lines, "");
	put_records(state, IB_STEWARD_A_CC_STATE_SWITCH, switch_lines, "");
	if (one_port)
		put_records(state, IB_STEWARD_A_CC_STATE_SWITCH_PORT, port_lines + 1, "");
	else
		put_records(state, IB_STEWARD_A_CC_STATE_SWITCH_PORT, port_lines, "\n");
	put_records(state, IB_STEWARD_A_CC_STATE_CA, ca_lines, "\n");
	put_records(state, IB_STEWARD_A_CC_STATE_SL, sl_lines, "\n");
	put_records(state, IB_STEWARD_A_CC_STATE_TIMESTAMP, timestamp_lines, "");
	if (cc_state_find(state, IB_STEWARD_A_CC_STATE_LOG))
		put_log(state);
	put_table(state);
}

static void put_heading(const struct old_call *call)
{
	char gid[INET6_ADDRSTRLEN];

	printf("# %s: Lid %u", old_operations[call->attribute].name, call->dest.node.lid);
	if (call->dest.has_gid)
		printf(" Gid %s", inet_ntop(AF_INET6, call->dest.gid, gid, sizeof(gid)));
	putchar('\n');
}

static int run(int argc, char **argv)
{
	struct cc_work work = { .show_key = true };
	enum ib_steward_cc_failure failure;
	struct cc_state state = {};
	struct old_call call;
	bool of_ports, guessing;

	old_parse(~steward_cc_attributes_with(STEWARD_CC_NVIDIA), argc, argv, &call);
	work.attributes = BIT(call.attribute);
	of_ports = call.attribute == IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT;
	work.one_port = of_ports && call.count;
	if (work.one_port)
		work.switch_port = legacy_number("port", call.arguments[0], 0, STEWARD_CC_MAX_PORT);
	guessing = !call.access.ports_per_block;

	failure = old_run(&call, &work, &state);
	if (!failure || (of_ports && call.dest.node.type == IB_STEWARD_NODE_TYPE_SWITCH))
		put_heading(&call);
	if (failure)
		old_fail(&call, failure, "query");
	put_state(&state, work.one_port);
	if (guessing && cc_state_lacks_high_ports(&state, call.dest.node.ports))
		die(STATUS_FAILED, "operation %s: " CC_PORTS_UNREAD, call.operation);
	cc_state_free(&state);
	return STATUS_DONE;
}

const struct command ibccquery_command = {
	.name = "ibccquery",
	.arguments = "<op> <lid|guid> [<port>]",
	.summary = "read congestion settings with ibccquery's command line",
	.help = "Operations and their aliases, in any letter case:\n"
		"  ClassPortInfo                CP\n"
		"  CongestionInfo               CI\n"
		"  CongestionKeyInfo            CK\n"
		"  CongestionLog                CL\n"
		"  SwitchCongestionSetting      SS\n"
		"  SwitchPortCongestionSetting  SP   of one port, or of all\n"
		"  CACongestionSetting          CS\n"
		"  CongestionControlTable       CT\n"
		"  Timestamp                    TI\n",
	.tables = { &old_options, &legacy_address_options, &legacy_options },
	.epilog = "Examples:\n"
		"  ibccquery CT 3\n"
		"  ibccquery SP 8 33\n",
	.prepare = old_prepare,
	.takes = TAKES_FABRIC,
	.run = run,
	.foreign = true,
};
