// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/cc/profile.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define SW	"cc_sw_cong_setting_"
#define PORT	"cc_sw_port_cong_setting_"
#define CA	"cc_ca_cong_setting_"
#define ZEROS_63 "000000000000000000000000000000000000000000000000000000000000000"

static char result[4096];

static void append(char *text)
{
	size_t len = strlen(result);

	snprintf(result + len, sizeof(result) - len, "%s", text);
	free(text);
}

static void describe(const struct profile *profile)
{
	const struct cc_state *state = &profile->state;
	const struct steward_record *record;
	unsigned int id;
	size_t i;

	for (i = 0; i < state->count; i++) {
		record = &state->records[i];
		append(format("[%s", record->schema->name));
		steward_record_for_each(record, id) {
			append(format(" "));
			if (steward_field_is_wide(&record->schema->fields[id]))
				append(format_field(record, id));
			else
				append(format("%llu", steward_record_get(record, id)));
		}
		append(format("]"));
	}
	for (i = 0; i < state->entry_count; i++)
		append(format(" %x", state->entries[i]));
	if (profile->cc_key)
		append(format(" key %llx", profile->cc_key));
	for (i = 0; i < profile->warning_count; i++)
		append(format(" ! %s", profile->warnings[i].text));
}

static const char *parsed_for(enum steward_wire wire, const char *file)
{
	struct steward_error error;
	struct profile profile;
	char *text;

	*result = '\0';
	textfile_decode("f", (const u8 *)file, strlen(file), &text, &error);
	if (profile_parse("f", text, &profile, &error) || profile_check(&profile, wire, &error))
		append(format("%s", error.text));
	else
		describe(&profile);
	profile_free(&profile);
	free(text);
	return result;
}

#define parsed(file)		parsed_for(STEWARD_WIRE_IB, file)

TEST(the_first_release_s_profile_opens_whole)
{
	char *text, *path = format("%s/tests/fixtures/fleet/profile-v1.conf", getenv("SRC"));

	ASSERT_EQ(0, textfile_read(path, PROFILE_MAX_SIZE, &text, NULL));
	parsed(text);
	EXPECT_HAS("[table][switch 31 1-4 0,31-32,48 12 6 3 32773 513][switch-port 1 ", result);
	EXPECT_HAS("[switch-port 1 1 0 11 5 0][switch-port 2 0 1 11 0 0][switch-port 254", result);
	EXPECT_HAS("[switch-port 254 1 0 11 0 258][ca 1 32775][sl 0 100 2 0 0][sl 1 ", result);
	EXPECT_HAS("[sl 1 0 0 0 0][sl 2 300 0 9 0][sl 15 65535 0 0 4] 0 ", result);
	EXPECT_STREQ("] 0 7 412c 8009 ffff key 123456789abcdef", strrchr(result, ']'));
	free(text);
	free(path);
}

TEST(what_a_map_covers_and_the_file_omits_is_zero)
{
	EXPECT_STREQ("[switch 30 none 9 0 0 0 0]",
		     parsed(SW "control_map 0x1e\n" SW "threshold 9\n"));
	EXPECT_STREQ("[switch 20 0 0 7]", parsed(SW "marking_rate 7\n" SW "control_map 0x114\n"));
	EXPECT_STREQ("[ca 0 5][sl 0 0 0 0 0][sl 2 150 0 0 3]",
		     parsed(CA "control_map 5\n" CA "ccti_timer 2 150\n" CA "ccti_min 2 3\n"));
	EXPECT_STREQ("[ca 1 0]", parsed(CA "control_map 0\n" CA "port_control 1\n"));
}

TEST(what_no_map_covers_is_left_alone)
{
	EXPECT_STREQ("[table] 0 1", parsed("cc_cct 0:0,0:1\n" SW "control_map 0\n"
					   SW "victim_mask 0x00\n"));
	EXPECT_STREQ("[table] 0 1 ! f, line 2: "
		     SW "credit_mask has no effect, as no control map covers it",
		     parsed("cc_cct 0:0,0:1\n" SW "credit_mask 2\n" SW "control_map 0\n"));
	EXPECT_HAS("[sl 0 0 0 0 0] ! f, line 1: " CA "ccti_timer has no effect",
		   parsed(CA "ccti_timer 1 9\n" CA "control_map 1\n"));
}

TEST(values_without_any_map_are_refused)
{
	EXPECT_STREQ("f, line 2: " CA "ccti_timer: no control map selects it; add "
		     CA "control_map",
		     parsed("cc_cct 0:0,0:1\n" CA "ccti_timer 0 200\n" SW "control_map 1\n"));
	EXPECT_HAS("add " SW "control_map", parsed(CA "control_map 1\n" SW "threshold 0\n"));
	EXPECT_HAS("line 1: " CA "port_control: no control map", parsed(CA "port_control 1\n"));
	EXPECT_HAS("line 3: " CA "ccti_min: no control map",
		   parsed("cc_cct 0:0\ncc_for a\n" CA "ccti_min 0 1\n"));
	EXPECT_STREQ("", parsed(CA "ccti_min 0 1\ncc_for a\n" CA "control_map 1\n"));
}

TEST(sections_are_not_for_opensm)
{
	EXPECT_HAS("! f, line 3: an OpenSM that reads this file skips cc_for",
		   parsed("congestion_control TRUE\ncc_cct 0:0\ncc_for a\ncc_cct 0:1\n"));
}

TEST(sections_share_the_limit_on_names)
{
	EXPECT_STREQ("[table] 0", parsed("cc_cct 0:0\ncc_for a[1-262143]\ncc_for b\n"));
	EXPECT_HAS("line 3: cc_for: the sections name more than the limit of 262144",
		   parsed("cc_cct 0:0\ncc_for a[1-262143]\ncc_for b c\n"));
}

TEST(warnings_are_bounded)
{
	char file[512] = "cc_cct 0:0";
	const char *at;
	int count;

	for (count = 0; count <= PROFILE_MAX_WARNINGS; count++)
		strcat(file, ",0:010");
	at = parsed(file);
	for (count = 0; (at = strchr(at + 1, '!'));)
		count++;
	EXPECT_EQ(PROFILE_MAX_WARNINGS, count);
}

TEST(numbers_and_masks_as_opensm_reads_them)
{
	EXPECT_STREQ("[switch 3 4 0-7,9]", parsed(SW "control_map +3\n" SW "victim_mask 10\n"
						  SW "credit_mask 0X2fF\n"));
	EXPECT_STREQ("[switch 1 255]", parsed(SW "control_map 1\n" SW "victim_mask 0x8" ZEROS_63));
	EXPECT_STREQ("[switch 16 8] ! f, line 2: 010 is octal for 8, as it is to OpenSM",
		     parsed(SW "control_map 16\n" SW "marking_rate 010\n"));
	EXPECT_STREQ("[switch 8 15 65535]",
		     parsed(SW "control_map 8\n" SW "credit_starvation_threshold 0x0F\n"
			    SW "credit_starvation_return_delay 3:16383\n"));
	EXPECT_STREQ("[table] 0 4010 c002", parsed("cc_cct \"0:0, 1 : 0x10,,3:2,\""));
}

TEST(the_last_value_wins)
{
	EXPECT_STREQ("[table] 2 3 key ab",
		     parsed("congestion_control FALSE\ncc_key 1\ncc_cct 0:0,0:1,0:2\n"
			    "congestion_control TRUE\ncc_key 0xab\ncc_cct 0:2,0:3\n"));
	EXPECT_STREQ("[switch 1 1]", parsed("cc_cct 0:0,0:1\ncc_cct (null)\n" SW "control_map 1\n"
					    SW "victim_mask ff00\n" SW "victim_mask 2\n"));
}

TEST(however_it_is_typed)
{
	static const char *const files[] = {
		"\ufeff" CA "control_map\t1  \r\n" CA "ccti_timer\t0\t150\r\n",
		"  CC_CA_CONG_SETTING_Control_Map 0X1 # SL 0\r" CA "ccti_timer  '0   150'",
		CA "control_map=1\n" CA "ccti_timer = 0\u00a0150\nCongestion_Control true\n",
		"Our profile\n;" SW "threshold 99\n//cc_cct x\nsweep_interval 10\n"
		"cc_max_outstanding_mads 500\ncc_key_enable 0\n"
		CA "control_map: 1\n" CA "ccti_timer 0 150#\n",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_STREQ("[ca 0 1][sl 0 150 0 0 0]", parsed(files[i]));
}

TEST(switch_ports)
{
	EXPECT_STREQ("[switch-port 47 1 0 15 0 9][switch-port 48 0 1 15 8 0]",
		     parsed(PORT "threshold 48, 47-48 15\n" PORT "marking_rate 47 9\n"
			    PORT "valid 48 0\n" PORT "control_type 48 1\n"
			    PORT "packet_size 48 8\n"));
	EXPECT_HAS("port 255 is above the limit of 254", parsed(PORT "valid 1-255 1"));
	EXPECT_HAS("4-1 runs backwards", parsed(PORT "valid 4-1 1"));
	EXPECT_HAS("2 is above the limit of 1", parsed(PORT "valid 1 2"));
	EXPECT_HAS("it takes ports", parsed(PORT "valid 1"));
	EXPECT_HAS("port '1 2' is not a number", parsed(PORT "valid 1 2 1"));
}

TEST(service_levels_of_omni_path)
{
	const char *file = CA "control_map 0x80000000\n" CA "ccti_min 31 4\n";

	EXPECT_STREQ("[ca 0 2147483648][sl 31 0 0 0 4]", parsed_for(STEWARD_WIRE_OPA, file));
	EXPECT_STREQ("f, line 2: " CA "ccti_min: SL 31 is above the limit of 15 on InfiniBand",
		     parsed(file));
	EXPECT_HAS("line 1: " CA "control_map: SL 16 is", parsed(CA "control_map 0x10000"));
	EXPECT_HAS("SL 32 is above the limit of 31", parsed(CA "ccti_min 32 4"));
}

TEST(nothing_is_cut_to_fit)
{
	EXPECT_STREQ("[table] 4005", parsed("cc_cct 1:5"));
	EXPECT_STREQ("f, line 3: " CA "ccti_timer: 65536 is above the limit of 65535",
		     parsed("\n#\n" CA "ccti_timer 1 65536\n" CA "ccti_timer 1 5\n"));
	EXPECT_HAS("threshold: 16 is above the limit of 15", parsed(SW "threshold 16"));
	EXPECT_HAS("above the limit of 255", parsed(SW "packet_size 99999999999999999999"));
	EXPECT_HAS("shift 4 is above the limit of 3", parsed("cc_cct 0:0,4:0"));
	EXPECT_HAS("multiplier 16384 is above the limit of 16383", parsed("cc_cct 0:16384"));
	EXPECT_HAS("65 hex digits are more than the limit of 64",
		   parsed(SW "victim_mask 01" ZEROS_63));
	EXPECT_HAS("'0:1 0:2' is not one shift:multiplier", parsed("cc_cct 0:0,0:1 0:2"));
	EXPECT_HAS("line 2: cc_cct: the whole table must be on one line",
		   parsed("cc_cct 0:0,0:1,\n  0:2,0:3\n"));
}

TEST(bad_files_name_line_and_cause)
{
	EXPECT_STREQ("f, line 2: unknown key '" CA "ccti_timr' (did you mean " CA "ccti_timer?)",
		     parsed("cc_cct 0:0\n" CA "ccti_timr 0 1\n"));
	EXPECT_HAS("unknown key", parsed("c_sw_cong_setting_threshold 1\ncc_cct 0:0"));
	EXPECT_HAS("f, line 1: the file has congestion_control FALSE",
		   parsed("congestion_control FALSE\ncc_cct 0:0"));
	EXPECT_HAS("'1' is neither TRUE nor FALSE", parsed("congestion_control 1"));
	EXPECT_HAS("'-1' is not a number", parsed(SW "threshold -1"));
	EXPECT_HAS("'1x' is not a number", parsed(SW "threshold 1x"));
	EXPECT_HAS("'' is not a number from 0 to 15", parsed(SW "threshold"));
	EXPECT_HAS("a leading 0 means octal", parsed(SW "threshold 08"));
	EXPECT_HAS("'1-36' is not a mask", parsed(SW "victim_mask 1-36"));
	EXPECT_HAS("it takes an SL and a value", parsed(CA "ccti_timer 150"));
	EXPECT_HAS("f: no congestion settings", parsed("sweep_interval 10\ncc_cct (null)\n"));
	EXPECT_STREQ("f, line 1: cc_key: not a number of up to 64 bits", parsed("cc_key 0x5ecre7"));
}

TEST(tables_up_to_the_limit)
{
	char *file = malloc(8 * (IB_STEWARD_MAX_CC_TABLE + 2)), *end = stpcpy(file, "cc_cct ");
	struct steward_error error;
	struct profile profile;
	char *copy;
	u32 i;

	for (i = 0; i < IB_STEWARD_MAX_CC_TABLE; i++)
		end += sprintf(end, "1:%u,", i);
	copy = strdup(file);
	ASSERT_EQ(0, profile_parse("f", copy, &profile, &error));
	ASSERT_EQ(IB_STEWARD_MAX_CC_TABLE, profile.state.entry_count);
	for (i = 0; i < IB_STEWARD_MAX_CC_TABLE; i++)
		ASSERT_EQ(0x4000 | i, profile.state.entries[i]);
	stpcpy(end, "0:0");
	EXPECT_HAS("more entries than the limit of 16320", parsed(file));
	profile_free(&profile);
	free(copy);
	free(file);
}

TEST_HARNESS_MAIN
