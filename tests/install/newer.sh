#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In a guest whose module sends the unknown values of newer.h.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

suite_setup() {
	fabric_load
	opensm_start sfab0 1
	fabric_wait_active
	modprobe ib_steward
	echo 'cc_cct 0:0,0:5' >"$TMP/profile"
	ibsteward -C sfab0 cc hold "$TMP/profile" >/dev/null
	ibsteward -C sfab0 trap send 129 >/dev/null
	fabric link sfab1/1 down
	nap 2
	echo 1 >/sys/module/ib_steward/parameters/newer_values
}

test_unknown_values_are_shown_as_numbers() {
	assert_status 0 ibsteward -j -C sfab0 port show
	assert_json "$stdout" '.ports[0] | [.kind, .state, .watch.health, .settings.window_s]' \
		'["other",200,200,300]'
	assert_status 0 ibsteward -j -C sfab0 cc hold --status
	assert_json "$stdout" '.ports[0].state' 200
}

test_unknown_events_are_listed() {
	assert_status 0 ibsteward -j -C sfab0 events trap=129
	assert_json "$stdout" '[.event, .notice.trap]' '["other",129]'
	assert_status 0 ibsteward -C sfab1 events
	assert_contains "$stdout" 'sfab1/1 200'
}

test_unknown_finding_counts() {
	assert_status 2 ibsteward health sfab0
	assert_matches "$stdout" '^CRITICAL sfab0/1 .*found dust, wanted none'
}

# Prometheus drops a file that has one series twice.
test_metrics_stay_valid() {
	assert_status 0 ibsteward metrics
	assert_contains "$stdout" 'ibsteward_health{device="sfab0",port="1"} 2'
	assert_eq "$(sed '/^#/d; s/ [^ ]*$//' <<<"$stdout" | sort | uniq -d)" ''
}

run_tests
