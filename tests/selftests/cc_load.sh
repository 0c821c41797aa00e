#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Congestion jobs with many nodes, and with the most that one node can take.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/cc_timer.sh"

suite_setup() {
	fabric_load preset=1 locals=1 hcas=1200 cct_blocks=16
	fabric_set h1 cct_blocks=255
	fabric_lid h1
	H1=$REPLY H2=$((REPLY + 1)) H400=$((REPLY + 399))
	modprobe ib_steward
}

setup() {
	fabric heal
	fabric_reset_counts
}

test_the_window_is_bounded() {
	fabric_set fabric delay_us=5000
	DEST=$H2-$H400 set_timer 0
	fabric_get fabric cc_max_in_flight
	assert_between "$REPLY" 2 256 'in flight to prompt nodes, few of them overdue'

	fabric_set fabric delay_us=900000
	DEST=$H2-$H400 set_timer 0 -t 2000
	fabric_get fabric cc_max_in_flight
	assert_eq "$REPLY" 384 'in flight to slow nodes'
}

test_the_longest_table() {
	local entries

	entries=$(awk 'BEGIN { for (i = 0; i < 16320; i++) printf "%s%d:%d", i ? "," : "", i % 4, i }')
	assert_status 0 ibsteward cc set "$H1" table "$entries"
	assert_received set 255
	assert_status 0 ibsteward -j cc get "$H1"
	assert_eq "$(jq -r '.nodes[0].table.entries | join(",")' <<<"$stdout")" "$entries"
}

test_loss_spoils_no_node() {
	fabric_set fabric seed=5 loss=5
	DEST=$H2-$H400 set_timer 0 --retries 8
	fabric_get fabric lost
	assert_between "$REPLY" 100 1000 'MADs lost'
	timer_is h2 0 "$TIMER"
	fabric_get h2 cc_digest
	assert fabric_all h2-400 "cc_digest=$REPLY"
}

test_an_audit_of_nodes_that_all_differ_takes_little_memory() {
	local n timer

	for ((n = 1; n <= 1200; n++)); do
		printf -v timer %04x "$n"
		fabric cc "h$n" 0x16 0 "00000001$timer"
	done
	assert_status 3 bash -c "ulimit -d 8192; exec ibsteward cc audit $H1-$((H1 + 1199))"
	assert_matches "${stdout: -100}" '1200 ports: 1199 odd, 1 usual'
}

has_asked() {
	fabric_get fabric cc.get && ((REPLY))
}

# Each result holds a table of 1,024 entries, and 1,200 of those outgrow a job's backlog.
test_a_job_waits_for_a_client_that_stops_reading() {
	local status=0

	echo "cc_cct $(ibsteward cc table linear 1024 0:5000)" >"$TMP/profile"
	fabric_set fabric delay_us=10000
	ibsteward cc diff "$TMP/profile" "$H2-$((H1 + 1199))" >"$TMP/diff" 2>/dev/null &
	wait_for has_asked
	kill -STOP $!
	nap 60
	fabric count h2-1200 rx.cc.get=0
	assert_between "$REPLY" 1 500 'nodes not begun'
	kill -CONT $!
	wait $! || status=$?
	assert_eq $status 3
	assert_contains "$(tail -n 1 "$TMP/diff")" '1199 differ'
}

test_dead_nodes_hold_up_no_others() {
	fabric_set h2-101 dead=1
	ibsteward -t 60000 cc set "$H2-$H400" ca sl=1 timer=77 &>/dev/null &
	defer kill -KILL $!
	wait_for -t 30 fabric_is h400 rx.cc.set=1
}

run_tests
