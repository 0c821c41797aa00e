#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Traps on an Omni-Path port with a LID above 16 bits, beside an InfiniBand one.
# shellcheck disable=SC2154
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/trap.sh"

NOTICE=32
DETAILS=64

suite_setup() {
	fabric_load locals=1 hcas=1 preset=1 opa_locals=1 opa_base_lid=0x12340
	fabric_wait_active
	fabric_lid h1
	fabric_set sfab0 sm_lid="$REPLY"
	modprobe ib_steward
}

setup() {
	use_port sopa0
	printf -v long_lid %08x "$lid"
	fabric_reset_counts
	fabric_capture_start class=sm method=5 port=sopa0
}

test_129_is_an_stl_notice() {
	assert_between "$lid" 0x10000 0xffffff
	echo 129 port=3 >"$trap"
	wait_for file_is "$dir/traps_repressed" 1
	only_capture
	fabric_lid ofm
	assert_contains "$packet" " slid=$lid dlid=$REPLY "
	assert_contains "$packet" ' pkey=0x7fff '
	assert_contains "$packet" ' len=256 '
	assert_bytes "$mad" 0 80018005 'versions, class and method'
	assert_bytes "$mad" $NOTICE "8100000100810000$long_lid"
	assert_bytes "$mad" $DETAILS "${long_lid}03"
}

test_every_trap_is_repressed() {
	local name

	for name in 128 130 131 node_desc_change link_width_downgrade_change 145 mkey_dr \
		'257 sl=31' 258 259 2048 vendor '64 force'; do
		echo "$name" >"$trap"
	done
	wait_for file_is "$dir/traps_repressed" 14
	assert_traps_from sopa0 13
}

test_144_has_the_true_capability_mask3() {
	# hfi1's: shared space is supported.
	assert_status 0 ibsteward -C sopa0 -j trap send node_desc_change
	assert_json "$stdout" '[.outcome, .notice.lid, .notice.capability_mask3]' \
		"[\"repressed\",$lid,8]"
	only_capture
	assert_bytes "$mad" $((DETAILS + 10)) 00080001
	assert_write_fails EINVAL "$trap" '144 capability_mask3=0'
}

test_what_the_other_fabric_has_is_refused() {
	assert_status 2 ibsteward -C sopa0 trap send sm_priority_change
	assert_contains "$stderr" 'no field sm_priority_change on Omni-Path'
	assert_status 2 ibsteward -C sfab0 trap send 129 lid="$lid" force
	assert_contains "$stderr" 'lid is too large: the limit is 65535'
	assert_traps_from sopa0 0
	assert_traps_from sfab0 0
}

test_2048_finds_the_omni_path_port() {
	assert_status 0 ibsteward trap send 2048
	assert_matches "$stdout" '^sopa0/1: trap 2048 .*: repressed$'
}

test_only_129_and_130_are_automatic() {
	# Replays have no threshold until they are given one.
	ibsteward -C sopa0 port set link_integrity_errors_threshold=1 >/dev/null
	fabric_set sopa0 link_integrity+=1 buffer_overruns+=1 pkey_violations+=5 mkey_violations+=5
	nap 70
	assert_traps_from sopa0 2
	assert_status 0 ibsteward -j events
	assert_json "$stdout" 'select(.automatic) | [.notice.trap, .outcome, .notice.lid]' \
		"[129,\"repressed\",$lid]"$'\n'"[130,\"repressed\",$lid]"
}

run_tests
