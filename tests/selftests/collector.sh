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

# last_words: the health that the collector has last heard of each port.
last_words() {
	reports | jq -r 'map({ (.source[7:]): .health }) | add // {} | to_entries |
		map("\(.key)=\(.value)") | sort | join(" ")'
}

# assert_last_words SECONDS WORDS
assert_last_words() {
	nap "$1"
	assert_eq "$(last_words)" "$2"
}

forward_from() {
	local device

	for device; do
		ibsteward -C "$device" notice forward "$COLLECTOR" --health type=urgent >/dev/null
	done
}

rehearse() {
	ibsteward -C "$1" port set "rehearse=$2"
	nap 2
}

# inject_health TID HEALTH SEQUENCE: a report of h1, whose SEQUENCE is 0 as from 1.1.0.
inject_health() {
	local details

	printf -v details '8000%02x%066d%016x%016x' "$2" 0 $(($3 ? 77 : 0)) "$3"
	ib_notice 010253570001 9 "$details" 0x0200000002000101
	inject_report h1 sfab1 "$1" "$REPLY"
	nap 1
}

test_forwarding_begins_with_the_present_health_and_nothing_older() {
	rehearse sfab2 1
	rehearse sfab2 0
	rehearse sfab3 1
	forward_from sfab2 sfab3
	assert_last_words 2 'sfab2=ok sfab3=critical'
	assert_json "$(reports)" length 2
}

test_repeats_leave_no_trace_and_cost_little() {
	rehearse sfab3 1
	forward_from sfab2 sfab3
	nap 5
	events_mark
	fabric_reset_counts
	nap 3600
	assert_eq "$(events_json --kind health,forward)" '[]'
	fabric_get sfab2 tx.sa.report
	assert_between "$REPLY" 5 12
}

test_a_collector_that_was_away_hears_all_and_is_missed_quietly() {
	local asked

	forward_from sfab2 sfab3
	rehearse sfab3 1
	ibsteward -C sfab2 port set peer_poll_ms=0
	fabric link sfab1 down
	nap 2
	rehearse sfab2 1
	rehearse sfab3 0
	rehearse sfab3 1
	rehearse sfab3 0
	nap 200
	fabric_reset_counts
	nap 3600
	fabric_get sfab2 tx.sa.get
	asked=$REPLY
	note "path queries of a node in an hour: $asked"
	assert_between "$asked" 20 150
	assert_counts sfab2 forward_failures=1

	fabric link sfab1 up
	assert_last_words 200 'sfab2=critical sfab3=ok'
	assert_json "$(reports)" 'map(select(.source == "gpu042 sfab3").health) | join(" ")' \
		'ok critical ok critical ok'
}

test_a_collector_that_has_lost_its_memory_is_told_again() {
	rehearse sfab3 1
	forward_from sfab2 sfab3
	nap 5
	fabric remove sfab1
	fabric add sfab1
	fabric_wait_active
	ibsteward -C sfab1 notice collect any >/dev/null
	events_mark
	assert_last_words 620 'sfab2=ok sfab3=critical'
}

# Like release 1.1.0, h2 answers without saying that it drops repeats.
test_an_older_collector_has_only_bad_ports_repeated() {
	fabric_set h2 answer_reports=1
	defer fabric_set h2 answer_reports=0
	rehearse sfab3 1
	fabric_guid h2
	COLLECTOR=guid:$REPLY
	fabric_reset_counts
	forward_from sfab2 sfab3
	nap 3600
	fabric_assert sfab2 tx.sa.report=1
	fabric_get sfab3 tx.sa.report
	assert_between "$REPLY" 6 13
}

test_it_is_found_at_another_lid_after_a_restart_of_the_sm() {
	local old

	forward_from sfab2
	nap 5
	fabric_lid sfab1
	old=$REPLY
	opensm_stop KILL
	fabric link sfab1 down
	rehearse sfab2 1
	nap 300
	fabric link sfab1 up
	sed -i "s/^${COLLECTOR#guid:} .*/${COLLECTOR#guid:} 0x0063 0x0063/" "$TMP/opensm-sm/guid2lid"
	opensm_start sfab0 1 -s 0
	fabric_wait_active
	fabric_lid sfab1
	assert_ne "$REPLY" "$old"
	assert_last_words 200 'sfab2=critical'
}

test_a_latecomer_or_a_repeat_is_answered_and_changes_nothing() {
	fabric_reset_counts
	inject_health 1 2 5
	inject_health 2 0 4
	inject_health 3 2 5
	inject_health 4 1 6
	inject_health 5 0 0
	inject_health 6 0 0
	assert_json "$(reports)" 'map(.health) | join(" ")' 'critical warning ok ok'
	fabric_assert sfab1 tx.sa.report_resp=6
}

test_two_ways_to_one_collector_tell_each_change_once() {
	ibsteward -C sfab2 notice forward --all-ports --health $COLLECTOR >/dev/null
	ibsteward -C sfab3 notice forward --all-ports --health $COLLECTOR >/dev/null
	nap 5
	events_mark
	fabric link sfab3 down
	rehearse sfab0 1
	rehearse sfab0 0
	fabric link sfab3 up
	nap 200
	assert_json "$(reports)" 'map(select(.source == "gpu042 sfab0").health) | join(" ")' 'critical ok'
}

test_an_adapter_that_vanishes_is_not_left_ok() {
	ibsteward -C sfab2 notice forward --all-ports --health $COLLECTOR >/dev/null
	nap 5
	events_mark
	fabric remove sfab3
	nap 2
	run ibsteward -C sfab1 events --brief --kind health_report -n 1
	fabric add sfab3
	assert_contains "$stdout" 'gpu042 sfab3/1 is critical, was ok: state missing'
	fabric_wait_active
	assert_last_words 1000 'sfab3=ok'
}

test_a_missing_adapter_is_told_to_a_late_collector_until_it_is_cleared() {
	fabric remove sfab3
	defer fabric add sfab3
	nap 5
	ibsteward -C sfab2 notice forward --all-ports --health "$COLLECTOR" >/dev/null
	assert_last_words 5 'sfab0=ok sfab1=ok sfab2=ok sfab3=critical sopa0=ok sopa1=ok'
	events_mark
	ibsteward port clear sfab3/1 >/dev/null
	assert_last_words 5 'sfab3=ok'
	events_mark
	assert_last_words 700 ''
}

# The one module is both ends here, so the collector is reloaded too.
test_an_adapter_that_is_missing_after_a_reload_is_not_left_ok() {
	local words

	defer rm -rf /var/lib/ibsteward
	ibsteward port keep
	rmmod ib_steward
	fabric remove sfab3
	modprobe ib_steward
	ibsteward port keep
	ibsteward -C sfab1 notice collect any >/dev/null
	ibsteward -C sfab2 notice forward --all-ports --health "$COLLECTOR" >/dev/null
	nap 150
	words=$(last_words)
	fabric add sfab3
	assert_eq "$words" 'sfab0=ok sfab1=ok sfab2=ok sfab3=critical sopa0=ok sopa1=ok'
	fabric_wait_active
	nap 1000

	# A collector that starts afresh must not hear the old word again.
	ibsteward notice remove 1
	ibsteward -C sfab1 notice collect any >/dev/null
	events_mark
	nap 620
	assert_json "$(reports)" 'map(select(.source == "gpu042 sfab3").health) | join(" ")' ok
}

test_an_adapter_that_is_back_is_not_called_missing_by_a_latecomer() {
	ibsteward -C sfab2 notice forward --all-ports --health "$COLLECTOR" >/dev/null
	nap 5
	fabric link sfab2 down
	nap 2
	fabric remove sfab3
	nap 2
	fabric add sfab3
	fabric_wait_active sfab3
	nap 30
	forward_from sfab3
	nap 5
	fabric link sfab2 up
	assert_last_words 200 'sfab0=ok sfab1=ok sfab2=ok sfab3=ok sopa0=ok sopa1=ok'
}

test_the_port_of_the_sm_is_not_answered_before_it_is_collected_from() {
	ibsteward notice remove 1
	ibsteward -C sfab1 notice subscribe trap=65 >/dev/null
	forward_from sfab0
	nap 60
	ibsteward -C sfab1 notice collect any >/dev/null
	assert_last_words 150 'sfab0=ok'
}

test_each_change_arrives_with_its_cause_though_no_trap_is_sent() {
	assert_status 0 ibsteward -C sfab2 notice forward $COLLECTOR --health trap=130
	assert_contains "$stdout" ' health=1 '
	events_expect 1 'health_report health=ok previous=ok'
	assert_contains "$(ibsteward -C sfab1 events --brief -n 1)" 'gpu042 sfab2/1 is ok'
	assert_lacks "$(ibsteward -C sfab1 events --brief -n 1)" was
	events_mark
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
	assert_json "$(reports)" 'map(select(.count) | "\(.device) \(.source) \(.count)") | sort | join(",")' \
		'sfab1 gpu042 sfab3 150,sfab1 gpu042 sopa1 150,sopa0 gpu042 sfab3 150,sopa0 gpu042 sopa1 150'
}

run_tests
