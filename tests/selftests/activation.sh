#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A port that waits in INIT or ARMED. It is sfab1, and OpenSM runs on sfab0 without
# sweeping. The port asks after the manager every 60 to 75 s, so the third answer is
# the first that comes activation_s after another.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

INIT=2 ARMED=3 ACTIVE=4

suite_setup() {
	fabric_load locals=1,1 hcas=1
}

setup() {
	opensm_start sfab0 1 -s 0
	modprobe ib_steward auto_trap=0
	DEV=sfab0 watch_set peer_poll_ms=0
	watch_set peer_poll_ms=0
	nap 2
}

teardown() {
	rmmod ib_steward
	fabric heal
	! opensm_running || opensm_stop KILL
}

# assert_absent 0|1
assert_absent() {
	assert_status 0 ibsteward -C "$DEV" metrics
	assert_matches "$stdout" "ibsteward_port_sm_absent\{[^}]*\} $1"
}

assert_turns_critical() {
	nap 170
	assert_health warning 'state: found'
	assert_absent 0
	assert_matches "$stdout" 'ibsteward_port_sm_wait_seconds\{[^}]*\} (169|17[0-9])'
	nap 70
	assert_status 2 ibsteward -C "$DEV" health
	assert_contains "$stdout" 'the subnet manager is alive but has not brought it up'
}

assert_stays_a_warning() {
	nap 1200
	assert_status 1 ibsteward -C "$DEV" health
	assert_contains "$stdout" 'no subnet manager has brought it up'
}

# As in its first sweep, when a manager says that it is the master and its SA is silent.
test_a_manager_without_an_sa_has_half_an_hour_more() {
	fabric_set sfab0 fault_class=sa dead=1
	fabric_set "$DEV" state=$INIT
	nap 1900
	assert_health warning 'state: found init'
	assert_absent 0
	nap 250
	assert_health critical 'the subnet manager is alive but has not brought it up'
}

test_the_sa_of_another_port_knows_it() {
	fabric_set "$DEV" state=$ARMED sm_lid=0
	assert_turns_critical
}

test_another_port_that_is_active_proves_nothing() {
	fabric_set sfab0 reply_class=sa reply_attr=0x11 reject=-1 reject_status=0x300
	fabric_set "$DEV" state=$INIT sm_lid=0
	assert_stays_a_warning
	assert_absent 1
}

test_a_manager_that_dies_takes_the_blame_back() {
	fabric_set "$DEV" state=$INIT
	assert_turns_critical
	opensm_stop KILL
	assert_stays_a_warning
	assert_absent 1
}

test_activation_s_of_zero_is_off() {
	watch_set activation_s=0
	fabric_set "$DEV" state=$INIT
	assert_stays_a_warning
}

test_a_port_that_is_activated_begins_its_next_wait_afresh() {
	fabric_set "$DEV" state=$INIT
	nap 170
	fabric_set "$DEV" state=$ACTIVE
	nap 5
	assert_absent 0
	fabric_set "$DEV" state=$INIT
	assert_turns_critical
}

test_the_device_goes_during_a_question() {
	local before after rounds=0

	fabric_set sfab0 dead=1
	fabric_set "$DEV" state=$INIT
	nap 55
	fabric_reset_counts
	until fabric_is "$DEV" tx.sm.get=1; do
		((++rounds < 300)) || fail 'it never asked'
		nap 0.1
	done
	now_ms before
	fabric remove "$DEV"
	now_ms after
	fabric add "$DEV"
	assert_between $((after - before)) 0 10000 'milliseconds'
}

run_tests
