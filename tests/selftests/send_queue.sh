#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A driver whose sends stall or fail after they were posted, and a collector
# that gets more than it can look up. Nothing may pile up without bound.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/inform.sh"

DIR=/sys/class/infiniband/sfab0/steward/1

suite_setup() {
	fabric_load preset=1 locals=1 hcas=2
	fabric_lid h1
	fabric_set sfab0 sm_lid="$REPLY"
}

setup() {
	modprobe ib_steward
	fabric_reset_counts
}

teardown() {
	fabric heal
	rmmod ib_steward
}

test_a_trap_that_fails_after_posting_is_told() {
	[[ $KERNEL != [7-9].* ]] || skip "this ib_mad reports a failed send as a time-out"
	fabric_set sfab0 fail_sends=1
	assert_status 1 ibsteward trap send 129
	assert_contains "$stdout$stderr" 'the driver could not send the MAD'
	events_expect 1 'trap outcome=failed '
	assert_file $DIR/traps_failed 1
}

test_forced_traps_wait_in_bounded_number() {
	local n

	fabric_set sfab0 stall_sends=1
	for ((n = 0; n < 1024; n++)); do
		echo 129 force
	done >$DIR/trap
	assert_write_fails EBUSY $DIR/trap '129 force'
	assert_contains "$(dmesg)" '1024 traps are still waiting to leave the port'

	fabric heal
	fabric_wait sfab0 tx.sm.trap=1024
	echo 129 force >$DIR/trap
}

test_answers_wait_in_bounded_number() {
	local trap n

	ibsteward notice listen-cc >/dev/null
	fabric_set sfab0 stall_sends=1
	printf -v trap '01210205%024d0002' 1
	for ((n = 1; n <= 8300; n++)); do
		fabric inject h2 sfab0 "$trap"
		((n % 100)) || nap 0.01
	done
	assert_counts sfab0 cc_traps=1 duplicates=8299

	fabric heal
	nap 5
	assert fabric_is sfab0 tx.cc.repress=8192
}

test_reports_wait_for_the_sa_in_bounded_number() {
	local guid report n

	fabric_guid h2
	guid=$REPLY
	ibsteward notice collect "guid:$guid" >/dev/null
	fabric_set h1 dead=1
	# The question to the SA cannot time out before it has left.
	fabric_set sfab0 stall_sends=1
	ib_notice 810000010081 9 '' "$guid"
	report_mad 1 "$REPLY"
	report=$REPLY
	for ((n = 1; n <= 4200; n++)); do
		fabric inject sw0 sfab0 "$report"
		((n % 100)) || nap 0.001
	done
	nap 1
	fabric_set sfab0 stall_sends=0
	nap 20
	assert_counts sfab0 reports=0 unsolicited=4096 overruns=104
}

run_tests $((${SOAK:-0} ? 5 : 1))
