#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Changes of health on their way to a collector. OpenSM runs on sfab0, sfab1
# collects, and sfab2 forwards for the node. On Omni-Path, sopa1 sends to sopa0.
#
# vm-kernels: 6.12 debug
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/inform.sh"

COLLECTOR=guid:0x0200000001000101
SENDER=0x0200000001000201

suite_setup() {
	echo gpu042.example.org >/proc/sys/kernel/hostname
	fabric_load locals=1,1,1,1 opa_locals=1,1 opa_base_lid=$((0x12340))
	fabric_set sw0 desc=leaf3
	opensm_start sfab0 1 -s 0
}

setup() {
	fabric_wait_active
	modprobe ib_steward
	ibsteward port set grace_s=0 window_s=10 stable_s=10 auto_trap=0
	ibsteward -C sfab1 notice collect any >/dev/null
	nap 3
}

teardown() {
	fabric heal
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
}

reports() {
	events_json --kind health_report
}

test_each_change_arrives_with_its_cause_though_no_trap_is_sent() {
	assert_status 0 ibsteward -C sfab2 notice forward $COLLECTOR --health trap=130
	assert_contains "$stdout" ' health=1 '
	fabric_set sfab3 symbol_errors+=150
	fabric_set sfab2 symbol_errors+=150
	events_expect 1 'health_report health=critical'
	assert_json "$(reports)" '.[0] | [.device, .previous, .cause, .counter, .count, .far_end,
		.source, .source_port, .source_guid] | join(",")' \
		"sfab1,ok,threshold,symbol_errors,150,false,gpu042 sfab2,1,$SENDER"
	assert_contains "$(ibsteward -C sfab1 events --brief -n 1)" \
		'sfab1/1: gpu042 sfab2/1 is critical, was ok: symbol_errors 150 in 10 s'
	assert_file /sys/class/infiniband/sfab2/steward/1/traps_sent 0

	ibsteward -C sfab2 port set symbol_errors_threshold=0
	events_expect 1 'health_report health=ok'
	assert_json "$(events_json --kind health)" '
		map(select(.event == "health_report") | [.health, .previous, .cause]) ==
		map(select(.device == "sfab2") | [.health, .previous, .cause])'
}

test_without_the_option_none_is_sent() {
	ibsteward -C sfab2 notice forward $COLLECTOR generic=0 >/dev/null
	fabric_set sfab2 symbol_errors+=150
	events_expect 1 'sfab2/1 health_change health=critical previous=ok cause=threshold'
	assert_counts sfab2 forwarded=0 forward_failures=0
}

test_a_port_that_is_down_is_told_by_another_or_afterwards() {
	ibsteward -C sfab2 notice forward --all-ports --health $COLLECTOR >/dev/null
	fabric link sfab3 down
	defer fabric link sfab3 up
	events_expect 1 'health_report health=critical .*found=down .*source="gpu042 sfab3"'

	fabric link sfab2 down
	nap 200
	fabric link sfab2 up
	events_expect 1 'health_report health=critical .*found=down .*source="gpu042 sfab2"'
	assert_json "$(reports)" 'map(select(.found == "down")) | last |
		(.time[0:19] + "Z" | fromdate) - .changed_time_ms / 1000 | . > 190 and . < 220'
}

test_any_takes_a_latecomer_and_no_stranger() {
	local integrity=810000010081

	ibsteward notice remove 1
	fabric link h1 down
	nap 2
	assert_status 0 ibsteward -C sfab1 notice collect any
	assert_contains "$stdout" any_source=1
	fabric link h1 up
	fabric_wait h1 state=4
	fabric_reset_counts
	fabric burst h1 sfab1 $integrity
	events_expect 1 'sfab1/1 report'
	fabric burst h1 sfab1 $integrity
	events_expect 2 'sfab1/1 report'
	fabric_assert sfab1 tx.sa.get=1

	ib_notice $integrity 9 '' 0x0200000002000101
	inject_report h2 sfab1 1 "$REPLY"
	ib_notice $integrity 9 '' 0x77
	inject_report h2 sfab1 2 "$REPLY"
	nap 1
	assert_counts sfab1 reports=2 unsolicited=2
}

test_omni_path_and_across_fabrics() {
	ibsteward -C sopa0 notice collect any >/dev/null
	fabric_guid sopa0
	ibsteward -C sopa1 notice forward --all-ports --health "guid:$REPLY" >/dev/null
	ibsteward -C sfab2 notice forward --all-ports --health $COLLECTOR >/dev/null
	fabric_set sfab3 symbol_errors+=150
	fabric_set sopa1 rcv_errors+=150
	events_expect 4 'health_report health=critical'
	assert_json "$(reports)" 'map("\(.device) \(.source) \(.count)") | sort | join(",")' \
		'sfab1 gpu042 sfab3 150,sfab1 gpu042 sopa1 150,sopa0 gpu042 sfab3 150,sopa0 gpu042 sopa1 150'
}

run_tests
