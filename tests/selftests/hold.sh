#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the module does with a held profile while no process runs.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout and $stderr

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/hold.sh"

HOUR=3600000

suite_setup() {
	fabric_load preset=1 locals=1,1
	modprobe ib_steward
}

setup() {
	fabric heal
	meddle 7
	fabric_reset_counts
}

teardown() {
	ibsteward cc release >/dev/null
	take_events
}

# hold_quietly [OPTION...]: hold, and forget the event of that.
hold_quietly() {
	hold "$@"
	wait_written
	take_events
}

test_applies_at_once_and_tells_what_it_overwrote() {
	hold
	wait_written
	assert_events overwrote/request 'timer of sl 0 is 7, not 150'
	fabric cc sfab0 0x17 0
	assert_eq "${REPLY:0:20}" 00020000000000010002

	fabric_reset_counts
	hold
	wait_for -t 2 has_events
	assert_events applied/request
	assert fabric_is fabric cc.set=0
}

test_waits_for_a_port_that_is_down() {
	fabric link sfab0 down
	hold
	nap 100
	assert timer_is 7
	assert_hold '[.state, .detail]' '["waiting","the port is down"]'
	fabric link sfab0 up
	wait_written -t 2
	assert_events overwrote/port_up
}

test_applies_again_after_a_bounce_or_a_new_sm() {
	local event rounds=0

	fabric_set fabric delay_us=100000
	hold_quietly --interval-ms $HOUR --settle-ms 0
	fabric link sfab0 down
	meddle 8
	fabric link sfab0 up
	wait_written -t 2
	assert_events overwrote/port_up 'is 8, not 150'

	for event in sm_change client_reregister lid_change; do
		meddle 9
		fabric event sfab0 $event
		wait_for -t 2 timer_is 150
		wait_for -t 2 has_events $((++rounds))
	done
	assert_events 'overwrote/sm_change overwrote/sm_change overwrote/sm_change'
}

test_notices_a_new_sm_with_no_event() {
	defer fabric_set sfab0 sm_lid=0
	hold_quietly --interval-ms 10000 --settle-ms 0
	meddle 8
	fabric_set sfab0 lose_events=1 sm_lid=4
	wait_written -t 12
	assert_events overwrote/sm_change
}

test_outlasts_its_device() {
	hold_quietly --interval-ms $HOUR
	fabric remove sfab0
	fabric add sfab0
	wait_written -t 2
	assert_events overwrote/device_added 'is 0'
	assert_hold '[.state, .overwrites]' '["held",2]'
}

test_a_profile_that_waits_for_its_device_is_listed() {
	local guid

	hold_quietly
	fabric_guid sfab0
	guid=$REPLY
	fabric remove sfab0
	defer fabric add sfab0
	assert_hold '[.device, .port, .state, .overwrites]' '["sfab0",1,"waiting",1]'
	assert_status 0 ibsteward -C sfab0 cc hold --status
	assert_contains "$stdout" "the device has gone; waiting for a port with GUID $guid"
	assert_status 0 ibsteward -C sfab1 cc hold --status
	assert_eq "$stdout" 'nothing is held'
}

test_release_reaches_a_device_that_is_gone() {
	hold_quietly
	fabric remove sfab0
	assert_status 0 ibsteward -j cc release
	assert_json "$stdout" .released 1
	fabric add sfab0
	nap 100
	assert timer_is 0
}

test_release_ends_it() {
	hold_quietly --enforce --interval-ms 1000
	assert_status 0 ibsteward -C sfab0 cc release
	assert_events released
	meddle 8
	fabric_reset_counts
	fabric event sfab0 port_active
	nap 100
	assert fabric_is fabric cc=0
}

test_reports_drift_once_and_leaves_it() {
	ibsteward port clear sfab0/1 >/dev/null
	hold_quietly --interval-ms 10000
	meddle 8
	nap 55
	assert timer_is 8
	assert_events drift 'timer of sl 0 is 8, not 150'
	assert_hold '[.state, .drifts, .differences]' '["drifted",1,1]'
	assert_status 1 ibsteward health
	assert_contains "$stdout" 'is 8, not 150'
	assert_status 0 ibsteward metrics
	assert_matches "$stdout" 'hold_drifts_total\{[^}]*\} 1'

	meddle 150
	nap 11
	assert_events restored
	assert_status 0 ibsteward health
}

test_enforce_mends_only_what_differs() {
	hold_quietly --enforce --interval-ms 10000
	fabric_reset_counts
	meddle 8
	wait_written -t 12
	assert fabric_is fabric cc.set=1
	assert_events overwrote/drift 'is 8, not 150'
	assert_hold '[.state, .drifts, .overwrites]' '["held",1,2]'
}

# fight ROUNDS SECONDS: meddle, see it mended, and keep the peace for so long.
fight() {
	local round

	for ((round = 0; round < $1; round++)); do
		meddle 8
		wait_for -t 12 timer_is 150
		nap "$2"
	done
}

test_enforce_gives_up_a_fight() {
	local mend=overwrote/drift

	hold_quietly --enforce --interval-ms 10000
	fight 5 20
	meddle 8
	nap 300
	assert timer_is 8
	assert_events "$mend $mend $mend $mend $mend gave_up" 'is 8, not 150'
	assert_hold .state gave_up

	fabric event sfab0 port_active
	wait_for -t 2 timer_is 150
}

test_rare_drift_is_no_fight() {
	hold_quietly --enforce --interval-ms 10000
	fight 7 110
	assert_hold '[.state, .drifts]' '["held",7]'
}

test_mends_without_enforce_until_the_fabric_has_settled() {
	hold_quietly --interval-ms 10000
	fabric event sfab0 client_reregister
	nap 20
	meddle 8
	wait_for -t 2 timer_is 150
	nap 12
	meddle 9
	nap 30
	assert timer_is 9
	assert_events 'overwrote/drift drift'
}

test_an_unsupported_port_is_told_once_and_then_seldom_asked() {
	fabric_set sfab0 cc=none
	hold --interval-ms 1000
	nap 1200
	assert_events failed 'congestion control unsupported'
	fabric_get fabric cc.get
	assert_between "$REPLY" 10 12 'tries in 20 minutes'

	fabric_set sfab0 cc=ok
	nap 601
	assert_events overwrote/request
}

# Each check takes 3 s to fail, and an event comes every second for ten minutes.
test_events_neither_hide_a_failure_nor_undo_the_back_off() {
	local second

	defer fabric_set sfab0 cc_key=0 cc_key_protect=0 cc_key_violations=0
	hold_quietly
	fabric_set sfab0 cc_key=0x5ec2e7 cc_key_protect=1 cc_key_violations=0
	for ((second = 0; second < 600; second++)); do
		fabric event sfab0 client_reregister
		nap 1
		((second != 5)) || assert_hold .state failed
	done
	assert_events failed 'no answer'
	fabric_get sfab0 cc_key_violations
	assert_between "$REPLY" 27 36 'key violations, three to a try'
}

test_an_event_brings_a_late_try_forward() {
	fabric_set sfab0 cc=none
	hold
	nap 1200
	fabric event sfab0 client_reregister
	nap 2
	fabric_set sfab0 cc=ok
	wait_for -t 3 timer_is 150
}

test_is_not_held_while_bounces_cut_every_check_short() {
	local second

	hold_quietly
	fabric_set sfab0 cc=silent
	for ((second = 0; second < 10; second++)); do
		fabric link sfab0 down
		fabric link sfab0 up
		nap 1
	done
	assert_hold .state waiting
}

test_a_set_that_does_not_stick_is_a_failure() {
	fabric_set sfab0 cc=echo
	hold
	nap 1
	assert_events failed 'timer of sl 0 reads back as 7, not 150'
	assert_hold .state failed
}

test_an_overwrite_is_told_though_the_rest_fails() {
	fabric_set sfab0 reply_attr=0x17 reject=1
	hold
	wait_for timer_is 150
	nap 2
	take_events
	assert_matches "$REPLY" '^overwrote/request failed (applied|overwrote)/request$'
}

test_a_mend_that_failed_half_way_is_finished_after_settling() {
	local table

	hold_quietly --interval-ms $HOUR --settle-ms 5000
	fabric cc sfab0 0x17 0
	table=$REPLY
	fabric event sfab0 client_reregister
	nap 0.5
	fabric_set sfab0 reply_method=2 reply_attr=0x17 reject=-1
	meddle 8
	fabric cc sfab0 0x17 0 00020000000000090009
	wait_for timer_is 150
	nap 20
	fabric heal
	nap 40
	fabric cc sfab0 0x17 0
	assert_eq "$REPLY" "$table"
	assert_hold .state held
}

test_comes_back_to_a_port_whose_driver_would_not_answer_at_first() {
	hold_quietly --interval-ms $HOUR
	rdma system set netns exclusive
	ip netns add tenant
	fabric_set sfab0 query_fails=1
	meddle 8
	rdma dev set sfab0 netns tenant
	ip netns del tenant
	nap 5
	assert timer_is 8
	fabric heal
	wait_written -t 2
	assert_events overwrote/device_added
}

test_removal_does_not_wait_for_another_ports_writer() {
	local before after

	fabric_set sfab0 drop=1
	fabric_lid sfab0
	ibsteward -C sfab1 -t 600000 cc set "$REPLY" ca sl=1 timer=1 &>/dev/null &
	defer kill $!
	wait_for fabric_is sfab0 rx.cc.get=1
	hold
	nap 5
	assert timer_is 7
	now_ms before
	fabric remove sfab0
	now_ms after
	fabric add sfab0
	assert_between $((after - before)) 0 10000 'milliseconds'
}

test_the_key_is_presented_and_never_shown() {
	defer fabric_set sfab0 cc_key=0 cc_key_protect=0
	fabric_set sfab0 cc_key=0x5ec2e75ec2e7 cc_key_protect=1
	IBSTEWARD_CC_KEY=0x5ec2e75ec2e7 hold
	wait_for timer_is 150
	assert_lacks "$(ibsteward -j cc hold --status; ibsteward events; dmesg)" 5ec2e7
}

test_a_new_profile_replaces_one_whose_check_hangs() {
	fabric_set sfab0 drop=1
	hold -t 600000
	wait_for fabric_is sfab0 rx.cc.get=1
	sed s/150/99/ "$PROFILE" >"$TMP/other.conf"
	PROFILE=$TMP/other.conf hold
	wait_for -t 2 timer_is 99
	wait_for -t 2 has_events
	assert_events overwrote/request
}

test_is_remembered_by_guid_and_not_by_name() {
	rdma dev set sfab0 name edge0
	assert_status 0 ibsteward -C edge0 cc hold "$PROFILE" --interval-ms $HOUR
	wait_for timer_is 150
	fabric remove sfab0
	fabric add sfab0
	wait_for -t 2 timer_is 150
}

run_tests
