#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In a guest whose module lacks what versions.sh took out of it.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

suite_setup() {
	fabric_load
	opensm_start sfab0 1
	fabric_wait_active
	modprobe ib_steward
	echo 'cc_cct 0:0,0:5' >"$TMP/profile"
}

# lacks FEATURE WORD...
lacks() {
	assert_status 1 ibsteward "${@:2}"
	assert_matches "$stderr" "module is older than this tool, and lacks $1"
}

test_the_rest_works() {
	assert_status 0 ibsteward port show
	assert_status 0 ibsteward port set window_s=10
	assert_status 0 ibsteward trap send 129
	assert_status 0 ibsteward cc set self ca sl=0 timer=150
	assert_status 0 ibsteward events trap=129
	assert_contains "$stdout" local_link_integrity
}

test_monitoring_goes_on() {
	assert_status 0 ibsteward health sfab0
	assert_status 0 ibsteward metrics
	assert_contains "$stdout" $'\nibsteward_up 1\n'
}

test_operation_is_named() {
	lacks hold-get cc hold --status
	lacks hold-del cc release
}

test_option_is_named() {
	lacks 'force in trap-send' trap send 129 force
	lacks '--settle-ms in hold-set' cc hold "$TMP/profile" --settle-ms 1
	lacks 'attribute [0-9]+ in cc-get' cc get self --show-key
}

test_field_is_named() {
	local gid=issuer_gid=fe80::1 in_a_dump=issuer_gid

	[[ $KERNEL != 6.1 ]] || in_a_dump='an attribute'
	lacks 'issuer_gid in inform-new' notice subscribe $gid
	lacks 'issuer_gid in event-follow' events --follow $gid
	lacks "$in_a_dump in event-get" events $gid
	lacks 'trigger_threshold in cc-set' cc set self ca sl=0 trigger_threshold=1
}

test_request_is_not_half_done() {
	local before

	before=$(</sys/class/infiniband/sfab0/steward/1/window_s)
	lacks 'qkey_violations_threshold in watch-set' port set window_s=77 qkey_violations_threshold=1
	assert_file /sys/class/infiniband/sfab0/steward/1/window_s "$before"
}

run_tests
