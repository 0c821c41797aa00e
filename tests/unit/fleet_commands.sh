#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the fleet commands do before they need the module.
. "$SRC/tests/selftests/lib/test.sh"

FIXTURES=$SRC/tests/fixtures/fleet

test_linear_table() {
	assert_status 0 "$IBSTEWARD" cc table linear 5 1:10
	assert_eq "$stdout" 1:0,1:2,1:5,1:7,1:10
}

test_quadratic_table() {
	assert_status 0 "$IBSTEWARD" cc table quadratic 5 3:32
	assert_eq "$stdout" 3:0,3:2,3:8,3:18,3:32
	assert_status 0 "$IBSTEWARD" -j cc table quadratic 16320 0:16383
	assert_json "$stdout" '.table | [.limit, .entries[0, 8160, 16319]]' \
		'[16319,"0:0","0:4096","0:16383"]'
}

test_table_plot() {
	assert_status 0 "$IBSTEWARD" cc table --plot linear 128 0:64
	assert_contains "$stdout" 127
	assert_lacks "$stdout" ,
}

# refused WORDS ARGUMENT...
refused() {
	assert_status 2 "$IBSTEWARD" cc "${@:2}"
	assert_contains "$stderr" "$1"
	assert_eq "$stdout" ''
}

test_bad_tables() {
	refused 'a shape, a size' table linear 128
	refused 'linear or quadratic' table cubic 128 0:1
	refused 16320 table linear 1 0:1
	refused 16320 table linear 16321 0:1
	refused 16383 table linear 128 0:16384
}

test_bad_usage() {
	refused 'name a profile' apply
	refused 'name a profile' diff
	refused 'name the ports' save
	refused 'name one profile' hold --enforce
	refused 'name one profile' hold --status "$FIXTURES/whole.conf"
	refused --interval-ms hold --interval-ms 1 "$FIXTURES/whole.conf"
	refused 'No such file' apply "$TMP/absent" all
	refused 'runs backwards' apply "$FIXTURES/whole.conf" 9-3
}

test_bad_profile_from_any_command() {
	local command

	printf 'cc_cct 0:0\ncc_sw_cong_setting_threshold 16\n' >"$TMP/bad.conf"
	for command in apply diff hold; do
		refused 'bad.conf, line 2: cc_sw_cong_setting_threshold: 16 is above the limit of 15' \
			"$command" "$TMP/bad.conf"
	done
	refused 'standard input, line 2' apply - <"$TMP/bad.conf"
}

test_opensm_conf_of_nvidia() {
	local value

	for value in 0 1 2; do
		printf 'congestion_control FALSE\nmlnx_congestion_control %s\ncc_key_enable 0\n' \
			"$value" >"$TMP/nvidia.conf"
		refused "line 2: mlnx_congestion_control: NVIDIA's settings are not in this file; use cc audit" \
			apply "$TMP/nvidia.conf"
	done
	printf 'mlnx_congestion_control 2\ncc_cct 0:0\n' >"$TMP/nvidia.conf"
	refused 'line 1: mlnx_congestion_control' diff "$TMP/nvidia.conf"
	# The destination is looked at once the file has been taken.
	printf 'mlnx_congestion_control 0\ncc_cct 0:0\n' >"$TMP/nvidia.conf"
	refused 'runs backwards' diff "$TMP/nvidia.conf" 9-3
}

test_bad_values_of_nvidia() {
	refused 'needs --experimental' set 3 nv-hca en_react=1
	refused 'nv-info can only be read' set --experimental 3 nv-info ver0_supported=1
	refused 'cap_total_buffer_size can only be read' \
		set --experimental 3 nv-switch en=1 cap_total_buffer_size=1
	refused 'unknown_bits can only be read' set --experimental 3 nv-np unknown_bits=00
	refused 'the limit is 24' set --experimental 3 nv-switch aqs_time=25
	refused 'the limit is 131071' set --experimental 3 nv-rp rpg_time_reset=131072
}

test_snapshot_with_something_before_it() {
	{ echo 'Welcome to node07'; cat "$FIXTURES/snapshot-v1.json"; } >"$TMP/banner.json"
	refused 'banner.json, line 1: not valid JSON' apply "$TMP/banner.json"
}

test_long_path_leaves_room_for_the_cause() {
	local path

	printf -v path '%s/%0200d.conf' "$TMP" 0
	echo 'cc_cct 4:0' >"$path"
	refused '0.conf, line 1: cc_cct: shift 4 is above the limit of 3' apply "$path"
}

test_limits_on_size() {
	head -c $(((4 << 20) + 1)) /dev/zero | tr '\0' '\n' >"$TMP/large.conf"
	refused 'limit of 4 MiB' apply "$TMP/large.conf"
	refused 'limit of 64 MiB' apply /dev/zero
	jq -c '.states = [range(65537)]' "$FIXTURES/snapshot-v1.json" >"$TMP/large.json"
	refused 'limit of 65536' apply "$TMP/large.json"
}

test_limit_on_one_value() {
	jq -c '.states[0].note = "x" * 1048576' "$FIXTURES/snapshot-v1.json" >"$TMP/large.json"
	refused 'line 1: a value is larger than the limit of 1 MiB' apply "$TMP/large.json"
}

test_quoted_text_stays_text() {
	printf 'cc_\033[2J%%s%%n 1\n' >"$TMP/escape.conf"
	refused 'cc_\x1b[2J%s%n' apply "$TMP/escape.conf"
}

run_tests
