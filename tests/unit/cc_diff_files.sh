#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "cc diff" of two files, on a host that has no module.
. "$SRC/tests/selftests/lib/test.sh"

FIXTURES=$SRC/tests/fixtures/fleet
V1=$FIXTURES/snapshot-v1.json
V2=$FIXTURES/snapshot-v2.json
WHOLE=$FIXTURES/whole.conf

setup() {
	cd "$TMP" || return
}

# differs FILE FILE2 LINE...
differs() {
	local IFS=$'\n'

	assert_status 3 "$IBSTEWARD" cc diff "$1" "$2"
	assert_eq "$stdout" "${*:3}"
}

test_profiles_are_compared_by_what_they_set() {
	sed 's/ 100$/ 0x64/; 1!G; h; $!d' "$WHOLE" >reversed.conf
	assert_status 0 "$IBSTEWARD" cc diff "$WHOLE" reversed.conf
	assert_eq "$stdout" 'the profiles are the same'

	sed 's/timer 0 100/timer 0 99/; s/0:7/0:8/; s/0x8007/0x000f/; s/0x1F/0x1E/' "$WHOLE" >new.conf
	differs "$WHOLE" new.conf 'the profiles differ' \
		'  ca sl=0 timer: found 99, wanted 100' \
		'  table entry 1: found 0:8, wanted 0:7' \
		'  ca sl=3: only in the second file' \
		'  switch victim_mask: only in the first file' \
		'  ca sl=15: only in the first file'

	grep -v cc_cct "$WHOLE" >new.conf
	differs - new.conf 'the profiles differ' '  table: only in the first file' <"$WHOLE"
	assert_status 3 "$IBSTEWARD" -j cc diff new.conf "$WHOLE"
	assert_json "$stdout" '.groups | map([.found.table.limit, .wanted])' '[[4,{}]]'
}

test_snapshots_are_compared_by_guid() {
	jq -S '.ports[].lid += 100 | .states |= reverse | .ports[].state |= 2 - .' "$V2" >moved.json
	assert_status 0 "$IBSTEWARD" cc diff "$V2" moved.json
	assert_eq "$stdout$stderr" '3 ports: 0 different, 3 same'

	jq '.states[0].nv_hca.en_react = 1 | del(.ports["0x0200000003000100"])' "$V2" >new.json
	differs "$V2" new.json 'LID 4 (switch, sw1) differs' \
		'  nv-info: only in the first file' '  nv-switch: only in the first file' \
		'LID 5 (hca, h1) differs' '  nv-hca en_react: found 1, wanted 0' \
		'3 ports: 2 different, 1 same'

	jq '.ports[] |= {state} | .states[].table.entries[0] = "0:1"' "$V1" >bare.json
	assert_status 3 "$IBSTEWARD" cc diff "$V1" bare.json
	assert_contains "$stdout" '2 ports differ alike: guid:0x0200000002000101,guid:0x0200000002000201'
}

test_a_profile_and_a_snapshot() {
	assert_status 0 "$IBSTEWARD" cc diff "$WHOLE" "$V1"
	assert_eq "$stdout" '3 ports: 0 different, 3 same'
	assert_contains "$stderr" 'not compared: switch-port, part of ca'

	echo 'cc_cct 0:0,0:8,1:300,2:9,3:16383' >table.conf
	assert_status 3 "$IBSTEWARD" cc diff table.conf "$V1"
	assert_contains "$stdout" 'table entry 1: found 0:7, wanted 0:8'
	assert_contains "$stdout" 'passed over: 1 port'
	assert_status 3 "$IBSTEWARD" cc diff "$V1" table.conf
	assert_contains "$stdout" 'table entry 1: found 0:8, wanted 0:7'

	assert_status 1 "$IBSTEWARD" cc diff table.conf "$V2"
	assert_contains "$stderr" "LID 5 (hca, h1): it has NVIDIA's settings"
}

test_what_a_snapshot_lacks_is_not_the_same() {
	local flaw

	for flaw in '.unsaved = 1' '.incomplete = "it saw a part"'; do
		jq "$flaw" "$V1" >part.json
		assert_status 1 "$IBSTEWARD" cc diff part.json part.json
		assert_status 1 "$IBSTEWARD" cc diff part.json "$V1"
		assert_status 1 "$IBSTEWARD" -j cc diff "$WHOLE" part.json
		assert_contains "$stderr" 'warning: the snapshot'
		assert_contains "$stdout" '"incomplete":"what part.json lacks was not compared"'
	done
}

# refused WORDS FILE FILE2
refused() {
	assert_status 2 "$IBSTEWARD" cc diff "${@:2}"
	assert_contains "$stderr" "$1"
	assert_eq "$stdout" ''
}

test_files_that_cannot_be_compared() {
	jq '.fabric = "omni_path"' "$V1" >opa.json
	refused 'the other of Omni-Path' "$V1" opa.json
	echo 'cc_ca_cong_setting_control_map 0x10000' >sl16.conf
	refused 'SL 16' sl16.conf "$V1"
	jq 'del(.ports["0x0200000003000100"])' "$V1" >hcas.json
	refused 'no settings for any port' "$FIXTURES/ports.conf" hcas.json
	refused 'cannot open absent.json' "$V1" absent.json
	refused 'only one of the files' - - <"$V1"
}

test_a_port_control_of_0_is_not_compared_on_omni_path() {
	printf 'cc_ca_cong_setting_%s\n' 'control_map 1' 'ccti_timer 0 9' >hcas.conf
	jq '(.states[].ca | values) |= (.port_control = 1 |
		.sl = [{sl: 0, timer: 9, increase: 0, trigger_threshold: 0, min: 0}])' "$V1" >ib.json
	assert_status 3 "$IBSTEWARD" cc diff hcas.conf ib.json
	assert_contains "$stdout" port_control
	jq '.fabric = "omni_path"' ib.json >opa.json
	assert_status 0 "$IBSTEWARD" cc diff hcas.conf opa.json
}

test_a_bare_word_stays_a_destination() {
	cp "$V1" 9-3
	refused 'runs backwards' "$V1" 9-3
	assert_status 0 "$IBSTEWARD" cc diff "$V1" ./9-3
}

run_tests
