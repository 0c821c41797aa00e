// SPDX-License-Identifier: GPL-2.0-only
/* The state that a profile stands for: what its control maps select, and zeros for the rest. */
#include "profile_reader.h"

void reader_warn(const struct reader *reader, unsigned int line, const char *fmt, ...)
{
	const struct textfile place = { .path = reader->file.path, .line = line };
	struct profile *profile = reader->profile;
	struct steward_error *warning;
	va_list args;

	if (profile->warning_count == PROFILE_MAX_WARNINGS)
		return;
	warning = &profile->warnings[profile->warning_count++];
	va_start(args, fmt);
	vsnprintf(warning->text, sizeof(warning->text), fmt, args);
	va_end(args);
	textfile_blame(&place, 0, warning);
}

void reader_note_sl(struct reader *reader, unsigned int line, const char *key, unsigned int sl)
{
	const struct textfile place = { .path = reader->file.path, .line = line };
	struct steward_error *refusal = &reader->profile->high_sl;
	unsigned int sls = steward_cc_sls(STEWARD_WIRE_IB);

	if (sl < sls || *refusal->text)
		return;
	steward_error_set(refusal, "%s: SL %u is above the limit of %u on InfiniBand", key, sl,
			  sls - 1);
	textfile_blame(&place, 0, refusal);
}

static void take_field(struct steward_record *to, const struct part *from, unsigned int id)
{
	static const u8 no_ports[MASK_BYTES];

	if (steward_record_has(&from->record, id))
		steward_record_copy_field(to, &from->record, id);
	else if (steward_field_is_wide(&to->schema->fields[id]))
		steward_record_set_bytes(to, id, no_ports, sizeof(no_ports));
	else
		steward_record_set(to, id, 0);
}

/* OpenSM writes every key into a new file, so zeros outside a map are no mistake. */
static void drop_field(struct reader *reader, int part, const struct part *from, unsigned int id)
{
	const struct steward_record *record = &from->record;

	if (!steward_record_has(record, id))
		return;
	if (steward_field_is_wide(&record->schema->fields[id]) ?
	    !!memchr_inv(steward_record_bytes(record, id), 0, MASK_BYTES) :
	    steward_record_get(record, id))
		reader_warn(reader, from->lines[id],
			    "%s has no effect, as no control map covers it",
			    profile_key_of_field(part, id));
}

static void finish_switch(struct reader *reader)
{
	const unsigned int map_id = IB_STEWARD_A_CC_SWITCH_CONTROL_MAP;
	u32 map = steward_record_get(&reader->sw.record, map_id) & STEWARD_CC_MAP_ALL;
	struct steward_record *record = NULL;
	unsigned int id;

	if (map) {
		record = cc_state_add(&reader->profile->state, CC_PART(SWITCH));
		steward_record_set(record, map_id, map);
	}
	for (id = map_id + 1; id <= IB_STEWARD_A_CC_SWITCH_MAX; id++) {
		if (map & steward_cc_map_bit(&steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_SWITCH],
					     STEWARD_CC_HEAD, id))
			take_field(record, &reader->sw, id);
		else
			drop_field(reader, CC_PART(SWITCH), &reader->sw, id);
	}
}

static void finish_port(struct reader *reader, unsigned int port)
{
	struct part *part = &reader->ports[port];
	struct steward_record *record;
	unsigned int id;

	if (!part->record.present)
		return;
	steward_record_default(&part->record, IB_STEWARD_A_CC_SWITCH_PORT_VALID, 1);
	record = cc_state_part_at(&reader->profile->state, CC_PART(SWITCH_PORT), port);
	for (id = CC_INDEX + 1; id <= IB_STEWARD_A_CC_SWITCH_PORT_MAX; id++)
		take_field(record, part, id);
}

static void finish_sl(struct reader *reader, unsigned int sl)
{
	const unsigned int map_id = IB_STEWARD_A_CC_CA_CONTROL_MAP;
	struct steward_record *record = NULL;
	unsigned int id;

	if (steward_record_get(&reader->ca.record, map_id) & BIT(sl)) {
		record = cc_state_part_at(&reader->profile->state, CC_PART(SL), sl);
		reader_note_sl(reader, reader->ca.lines[map_id],
			       profile_key_of_field(CC_PART(CA), map_id), sl);
	}
	for (id = CC_INDEX + 1; id <= IB_STEWARD_A_CC_SL_MAX; id++) {
		if (record)
			take_field(record, &reader->sls[sl], id);
		else
			drop_field(reader, CC_PART(SL), &reader->sls[sl], id);
	}
}

/* Even a map of 0 sets the port control, which no bit of the map covers. */
static void finish_ca(struct reader *reader)
{
	struct steward_record *record;

	if (!steward_record_has(&reader->ca.record, IB_STEWARD_A_CC_CA_CONTROL_MAP)) {
		drop_field(reader, CC_PART(CA), &reader->ca, IB_STEWARD_A_CC_CA_PORT_CONTROL);
		return;
	}
	record = cc_state_add(&reader->profile->state, CC_PART(CA));
	take_field(record, &reader->ca, IB_STEWARD_A_CC_CA_CONTROL_MAP);
	take_field(record, &reader->ca, IB_STEWARD_A_CC_CA_PORT_CONTROL);
}

int reader_finish(struct reader *reader)
{
	struct cc_state *state = &reader->profile->state;
	unsigned int i;

	reader->file.line = reader->disabled_line;
	if (reader->disabled_line)
		return steward_fail(reader->error, -EINVAL,
				    "the file has congestion_control FALSE; make it TRUE or take it out");
	if (state->entry_count == 1 && state->entries[0]) {
		reader_warn(reader, reader->table_line,
			    "a table of one entry is 0:0, as it is to OpenSM");
		state->entries[0] = 0;
	}
	finish_switch(reader);
	for (i = 0; i < ARRAY_SIZE(reader->ports); i++)
		finish_port(reader, i);
	finish_ca(reader);
	for (i = 0; i < ARRAY_SIZE(reader->sls); i++)
		finish_sl(reader, i);
	if (!state->count)
		return steward_fail(reader->error, -EINVAL,
				    "no congestion settings: a profile needs a control map, a table or a port's setting");
	return 0;
}
