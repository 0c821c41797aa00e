// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>

#include "userspace/cc/snapshot.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

static struct steward_error error;

static u64 value_at(const struct cc_state *state, int part, u32 index, unsigned int id)
{
	return steward_record_get(cc_state_find_at(state, part, index), id);
}

static const struct cc_state *state_of(const struct snapshot *snapshot, u64 guid)
{
	return &snapshot->pool.states[snapshot_find(snapshot, guid)->state];
}

/* Each value of @old must be in @new, which a later release may have added to. */
static bool is_kept(json_t *old, json_t *new)
{
	const char *name;
	json_t *value;
	size_t i;

	json_object_foreach(old, name, value) {
		if (!is_kept(value, json_object_get(new, name)))
			return false;
	}
	json_array_foreach(old, i, value) {
		if (!is_kept(value, json_array_get(new, i)))
			return false;
	}
	return json_is_object(old) || json_is_array(old) || json_equal(old, new);
}

static bool states_are_kept(const char *text, struct snapshot *snapshot)
{
	char *again = snapshot_format(snapshot);
	json_t *old = json_loads(text, 0, NULL), *new = json_loads(again, 0, NULL);
	bool kept = is_kept(json_object_get(old, "states"), json_object_get(new, "states"));

	json_decref(old);
	json_decref(new);
	free(again);
	return kept;
}

/* The fixture was saved by the first release. It is never to be changed. */
TEST(version_1_opens_whole)
{
	char *text, *path = format("%s/tests/fixtures/fleet/snapshot-v1.json", getenv("SRC"));
	const struct steward_record *record;
	const struct cc_state *state;
	struct snapshot snapshot;

	ASSERT_EQ(0, textfile_read(path, SNAPSHOT_MAX_SIZE, &text, &error));
	ASSERT_EQ(0, snapshot_parse(path, text, &snapshot, &error));
	ASSERT_EQ(3, snapshot.count);
	EXPECT_EQ(STEWARD_WIRE_IB, snapshot.wire);
	EXPECT_TRUE(states_are_kept(text, &snapshot));
	EXPECT_EQ(state_of(&snapshot, 0x0200000002000101), state_of(&snapshot, 0x0200000002000201));

	state = state_of(&snapshot, 0x0200000002000101);
	record = cc_state_find(state, IB_STEWARD_A_CC_STATE_CA);
	EXPECT_EQ(0xffff, steward_record_get(record, IB_STEWARD_A_CC_CA_CONTROL_MAP));
	EXPECT_EQ(1, steward_record_get(record, IB_STEWARD_A_CC_CA_PORT_CONTROL));
	EXPECT_EQ(300, value_at(state, IB_STEWARD_A_CC_STATE_SL, 2, IB_STEWARD_A_CC_SL_TIMER));
	ASSERT_EQ(5, state->entry_count);
	EXPECT_EQ(0xffff, state->entries[4]);

	state = state_of(&snapshot, 0x0200000003000100);
	record = cc_state_find(state, IB_STEWARD_A_CC_STATE_SWITCH);
	EXPECT_EQ(0x1f, steward_record_get(record, IB_STEWARD_A_CC_SWITCH_CONTROL_MAP));
	EXPECT_EQ(0x8005, steward_record_get(record, IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY));
	EXPECT_EQ(0x1e, steward_record_bytes(record, IB_STEWARD_A_CC_SWITCH_VICTIM_MASK)[31]);
	EXPECT_EQ(11, value_at(state, IB_STEWARD_A_CC_STATE_SWITCH_PORT, 33,
			       IB_STEWARD_A_CC_SWITCH_PORT_THRESHOLD));
	snapshot_free(&snapshot);
	free(text);
	free(path);
}

/* Nor is this one, of release 1.1. */
TEST(version_2_opens_whole)
{
	char *text, *path = format("%s/tests/fixtures/fleet/snapshot-v2.json", getenv("SRC"));
	const struct steward_record *record;
	struct snapshot snapshot;

	ASSERT_EQ(0, textfile_read(path, SNAPSHOT_MAX_SIZE, &text, &error));
	ASSERT_EQ(0, snapshot_parse(path, text, &snapshot, &error));
	ASSERT_EQ(3, snapshot.count);
	EXPECT_TRUE(states_are_kept(text, &snapshot));
	record = cc_state_find(state_of(&snapshot, 0x0200000002000101),
			       IB_STEWARD_A_CC_STATE_NV_INFO);
	EXPECT_EQ(0x8000000000000002,
		  steward_record_get(record, IB_STEWARD_A_CC_NV_INFO_CAPABILITY_MASK));
	snapshot_free(&snapshot);
	free(text);
	free(path);
}

static void add_random(struct cc_state *state, int part, int index)
{
	struct steward_record *record = cc_state_add(state, part);
	const struct steward_field *field;
	unsigned int id, i;
	u8 mask[32];

	for (id = 1; id < record->schema->ids; id++) {
		field = &record->schema->fields[id];
		for (i = 0; i < sizeof(mask); i++)
			mask[i] = random();
		if (steward_field_is_wide(field))
			steward_record_set_bytes(record, id, mask, sizeof(mask));
		else
			steward_record_set(record, id, random() & steward_bits_max(field->bits));
	}
	if (index >= 0)
		steward_record_set(record, CC_INDEX, index);
}

static void random_state(struct cc_state *state, bool is_switch)
{
	int i;

	add_random(state, is_switch ? IB_STEWARD_A_CC_STATE_SWITCH : IB_STEWARD_A_CC_STATE_CA, -1);
	for (i = 0; i < 32; i++)
		add_random(state, is_switch ? IB_STEWARD_A_CC_STATE_SWITCH_PORT :
			   IB_STEWARD_A_CC_STATE_SL, i);
	for (i = random() % 300; !is_switch && i >= 0; i--)
		cc_state_add_entry(state, random());
}

TEST(random_states_come_back_equal)
{
	struct snapshot saved = { .wire = STEWARD_WIRE_OPA, .unsaved = 2 }, loaded;
	struct snapshot_port port = { .node.description = "\"}\n\x1b[2J\xff" };
	struct cc_state state = {};
	char *text;
	size_t i;

	srandom(5);
	for (i = 0; i < 50; i++) {
		port.node.guid = (u64)random() << 33 | i;
		random_state(&state, i % 2);
		cc_state_make_whole(&state, saved.wire);
		port.state = cc_pool_add(&saved.pool, &state);
		snapshot_add_port(&saved, &port);
	}
	text = snapshot_format(&saved);
	ASSERT_EQ(0, snapshot_parse("f", text, &loaded, &error)) TH_LOG("%s", error.text);
	ASSERT_EQ(50, loaded.count);
	EXPECT_EQ(2, loaded.unsaved);
	EXPECT_EQ(STEWARD_WIRE_OPA, loaded.wire);
	for (i = 0; i < loaded.count; i++) {
		EXPECT_EQ(saved.ports[i].node.guid, loaded.ports[i].node.guid);
		state = loaded.pool.states[loaded.ports[i].state];
		loaded.pool.states[loaded.ports[i].state] = (struct cc_state){};
		EXPECT_EQ(saved.ports[i].state, cc_pool_add(&saved.pool, &state));
	}
	snapshot_free(&saved);
	snapshot_free(&loaded);
	free(text);
}

/* Written with ' for ". */
static const char *refusal(const char *json)
{
	char *text = strdup(json), *quote;
	struct snapshot snapshot;

	while ((quote = strchr(text, '\'')))
		*quote = '"';
	if (!snapshot_parse("f", text, &snapshot, &error))
		steward_error_set(&error, "accepted");
	snapshot_free(&snapshot);
	free(text);
	return error.text;
}

#define FORMAT		"{'format':'ibsteward-cc-snapshot',"
#define HEAD		FORMAT "'version':1,'fabric':'infiniband',"
#define STATE(json)	HEAD "'ports':{'0x1':{'state':0}},'states':[" json "]}"
#define PORTS(json)	HEAD "'states':[{'table':{'entries':['0:0']}}],'ports':{" json "}}"
#define SL(sl, timer) \
	"{'sl':" #sl ",'timer':" #timer ",'increase':0,'trigger_threshold':0,'min':0}"
#define SLS(json)	STATE("{'ca':{'port_control':true,'sl':[" json "]}}")
#define EXPECT_SAYS(part, json)	EXPECT_HAS(part, refusal(json))

TEST(what_other_programs_make_of_one)
{
	EXPECT_SAYS("accepted", SLS(SL(0, 150.0) "," SL('1', '0x10')));
	EXPECT_SAYS("accepted", PORTS("'0X1':{'state':0,'rack':7}"));
}

TEST(bad_files)
{
	EXPECT_SAYS("f, line 2: not valid JSON", "{\n'format':");
	EXPECT_SAYS("duplicate", PORTS("'0x1':{'state':0},'0x1':{'state':0}"));
	EXPECT_SAYS("f: not a snapshot", "{'ports':{}}");
	EXPECT_SAYS("version is missing", FORMAT "'ports':{}}");
	EXPECT_SAYS("f: its version 3 is a newer release's",
		    FORMAT "'version':3,'states':'of another shape'}");
	EXPECT_SAYS("fabric is neither", FORMAT "'version':1,'fabric':'ethernet'}");
	EXPECT_SAYS("it has no ports", PORTS(""));
	EXPECT_SAYS("it has no states", STATE(""));
	EXPECT_SAYS("ports[\"7\"]: not a port GUID", PORTS("'7':{'state':0}"));
	EXPECT_SAYS("ports[\"0x7\"]: state", PORTS("'0x7':{'state':1}"));
	EXPECT_SAYS("0x000000000000000a comes twice", PORTS("'0xa':{'state':0},'0xA':{'state':0}"));
}

TEST(bad_syntax_is_found_on_its_line)
{
	EXPECT_SAYS("line 2: not valid JSON: ':' expected", "{\n'format' 1}");
	EXPECT_SAYS("line 3: not valid JSON: ',' or '}' expected", "{'a':1\n\n'b':2}");
	EXPECT_SAYS("line 2: not valid JSON: ',' or ']' expected near end", "{'states':[1\n");
	EXPECT_SAYS("line 1: not valid JSON: a name in double quotes", "{'a':1,}");
	EXPECT_SAYS("line 1: not valid JSON", "{'states':[1,]}");
	EXPECT_SAYS("line 4: not valid JSON: invalid token", "{'states':\n[\n{'a':\nnul}]}");
	EXPECT_SAYS("line 2: not valid JSON: end of file expected", STATE("") "\n{}");
	EXPECT_SAYS("duplicate member \"version\"", HEAD "'version':1}");
	EXPECT_SAYS("duplicate object key", STATE("{'ca':1,'ca':2}"));
}

TEST(members_come_in_any_order)
{
	EXPECT_SAYS("accepted",
		    " { 'states':[{'ca':{'port_control':0,'sl':[" SL(31, 1) "]}}],\n"
		    "'note':{'by':[1]},'ports':{'0x1':{'state':0,'lid':[],'type':7}},\n"
		    "'version':1,'fabric':'omni_path','format':'ibsteward-cc-snapshot'}\n");
}

TEST(bad_states)
{
	EXPECT_SAYS("states[0]: it has no settings", STATE("{}"));
	EXPECT_SAYS("states[0]: not an object", STATE("7"));
	EXPECT_SAYS("unknown member \"key\"", STATE("{'key':{}}"));
	EXPECT_SAYS("unknown member \"nv_hca\"", STATE("{'nv_hca':{}}"));
	EXPECT_SAYS("switch: unknown member \"control_map\"",
		    STATE("{'switch':{'control_map':1}}"));
	EXPECT_SAYS("switch: victim_mask is missing", STATE("{'switch':{}}"));
	EXPECT_SAYS("switch_port is not a list", STATE("{'switch_port':{}}"));
	EXPECT_SAYS("states[0]: ca: sl[1]: timer", SLS(SL(0, 1) "," SL(1, 65536)));
	EXPECT_SAYS("sl[0]: timer", SLS(SL(0, 1.5)));
	EXPECT_SAYS("sl[0]: timer", SLS(SL(0, -1)));
	EXPECT_SAYS("timer is missing", SLS(SL(0, null)));
	EXPECT_SAYS("sl 3 comes twice", SLS(SL(3, 1) "," SL(3, 2)));
	EXPECT_SAYS("15", SLS(SL(16, 1)));
	EXPECT_SAYS("table: unknown member \"limit\"", STATE("{'table':{'limit':1}}"));
	EXPECT_SAYS("table: entries is not a list", STATE("{'table':{'entries':[]}}"));
	EXPECT_SAYS("table: entries[1]: ", STATE("{'table':{'entries':['0:0','4:0']}}"));
}

TEST_HARNESS_MAIN
