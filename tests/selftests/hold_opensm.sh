#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A held profile beside OpenSM's congestion manager, which wants the timer 777.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/hold.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

suite_setup() {
	fabric_load locals=1,1 hcas=1
	modprobe ib_steward
	sed 's/150/777/; 1i congestion_control TRUE' "$PROFILE" >"$TMP/opensm.conf"
}

opensm_has_set() {
	fabric_get sfab1 tx.cc.set && ((REPLY))
}

assert_hold_has_won() {
	wait_for opensm_has_set
	nap 5
	assert timer_is 150
	assert_status 0 ibccquery -C sfab1 CS "$(($(</sys/class/infiniband/sfab0/ports/1/lid)))"
	assert_matches "$stdout" 'CCTI_Timer:\.*150'
	take_events
	assert_contains "$REPLY" overwrote/
	assert_contains "$DETAIL" 'timer of sl 0 is 777, not 150'
	fabric cc h1 0x16 0
	assert_eq $((16#${REPLY:8:4})) 777 "the timer of a node that holds nothing"
}

# With another timer to correct, hold could overwrite a 777 that came after its Get, unseen.
test_wins_when_opensm_brings_the_port_up() {
	meddle 150
	hold
	assert_hold .state waiting
	opensm_start sfab1 1 -F "$TMP/opensm.conf"
	assert_hold_has_won
}

test_wins_after_a_bounce() {
	nap 40
	fabric link sfab0 down
	nap 15
	fabric_reset_counts
	fabric link sfab0 up
	assert_hold_has_won
}

test_wins_after_opensm_restarts() {
	opensm_stop
	nap 40
	fabric_reset_counts
	opensm_start sfab1 1 -F "$TMP/opensm.conf"
	assert_hold_has_won
	opensm_stop
}

run_tests
