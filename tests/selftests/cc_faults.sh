#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Congestion jobs against agents that answer badly, and against each other.
# vm-kernels: 6.1 6.12 debug
# shellcheck disable=SC2154  # run sets $stdout and $stderr

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/cc_timer.sh"

GET=1 SET=2 CA=0x16 TABLE=0x17

suite_setup() {
	fabric_load preset=1 locals=1,1 hcas=2
	fabric_lid h1
	H1=$REPLY H2=$((REPLY + 1))
	modprobe ib_steward
}

setup() {
	fabric heal
	fabric_reset_counts
}

# survives FAULT...: two strikes on the Set cost two more Sets and nothing else.
survives() {
	fabric heal
	fabric_reset_counts
	fabric_set h1 reply_method=$SET "$@"
	set_timer 0
	timer_is h1 0 "$TIMER"
	assert_received set 3
}

# fails_as FAILURE WORDS FAULT...: for ever, on the read of the setting.
fails_as() {
	fabric heal
	fabric_reset_counts
	fabric_set h1 reply_method=$GET reply_attr=$CA "${@:3}"
	set_timer 1
	assert_contains "$stdout" "\"$1\""
	assert_contains "$stderr" "$2"
	assert_received set 0
}

test_lost() {
	survives drop=2
	fails_as no_answer 'no answer (the node is down, or else wants another CC_Key)' drop=-1
}

test_busy() {
	survives busy=2
	fails_as busy 'stayed busy' busy=-1
}

test_short() {
	survives short=2
	fails_as bad_response short short=-1 short_len=100
}

test_from_the_wrong_lid() {
	survives wrong_lid=2
	fails_as bad_response 'another request' wrong_lid=-1
}

test_for_the_wrong_attribute_or_modifier() {
	survives wrong_attr=2
	fails_as bad_response 'another request' wrong_attr=-1
	fails_as bad_response 'another request' wrong_mod=-1
}

test_refused() {
	fails_as bad_status 'bad MAD status 0x001c for ca' reject=-1
	fails_as unsupported 'ca is unsupported' reject=-1 reject_status=0x0c
}

# The first read's answer, with the old value, arrives while the read-back waits.
test_a_late_answer_is_not_taken_for_the_read_back() {
	fabric_set h1 delay_us=150000 reply_method=$GET reply_attr=$CA late=1 late_ms=400
	set_timer 0
	timer_is h1 0 "$TIMER"
	assert_received set 1
}

test_doubled() {
	fabric_set h1 double=-1
	set_timer 0
	timer_is h1 0 "$TIMER"
	assert_received set 1
}

test_a_redirection_loop_ends() {
	fabric_set h1 redirect=-1 redirect_lid="$H2"
	fabric_set h2 redirect=-1 redirect_lid="$H1"
	set_timer 1
	assert_contains "$stderr" 'redirected without end'
	assert_received get 3
}

test_silence_after_the_set_is_not_success() {
	fabric_set h1 reply_method=$GET reply_attr=$CA reply_skip=1 drop=-1
	set_timer 1
	assert_contains "$stdout" no_answer
	assert_received set 1
}

test_the_lost_answer_to_a_change_of_key() {
	defer fabric_set h1 cc_key=0 cc_key_protect=0
	fabric_set h1 cc_key=0x11 cc_key_protect=1 reply_method=$SET late=1 late_ms=60000
	(umask 077; echo 0x22 >"$TMP/key")
	IBSTEWARD_CC_KEY=0x11 assert_status 0 ibsteward -t 200 cc set "$H1" key "key=@$TMP/key"
	fabric_get h1 cc_key
	assert_eq $((REPLY)) $((0x22))
}

# From two local ports, and slowly enough that all would read before any writes.
test_writers_of_one_node_take_turns() {
	local sl pids=()

	fabric_set h1 delay_us=400000
	for sl in 1 2 3 4; do
		ibsteward -C sfab$((sl % 2)) cc set "$H1" ca sl=$sl timer=$((100 + sl)) >/dev/null &
		pids+=($!)
	done
	for sl in 1 2 3 4; do
		wait "${pids[sl - 1]}"
	done
	for sl in 1 2 3 4; do
		timer_is h1 $sl $((100 + sl))
	done
}

test_a_writer_that_waits_its_turn_can_be_killed() {
	local first second

	fabric_set h1 delay_us=5000000
	ibsteward -t 10000 cc set "$H1" ca sl=5 timer=55 >/dev/null &
	first=$!
	wait_for fabric_is h1 rx.cc.get=1
	ibsteward -C sfab1 -t 10000 cc set "$H1" ca sl=6 timer=66 >/dev/null &
	second=$!
	nap 3
	kill -KILL $second
	wait $first
	timer_is h1 5 55
	timer_is h1 6 0
}

test_a_node_is_finished_though_its_client_is_killed() {
	fabric cc h1 $TABLE 0 0000
	fabric_set h1 reply_method=$SET late=1 late_ms=60000
	ibsteward -t 100000 cc set "$H1" table "$(printf '1:7,%.0s' {1..127})1:7" >/dev/null &
	wait_for fabric_is h1 rx.cc.set=1
	kill -KILL $!
	wait_for -t 2 fabric_is h1 rx.cc.set=3
	fabric cc h1 $TABLE 1
	assert_eq "${REPLY:0:12}" 007f00004007
}

# With no full membership of the default partition, the port would not hear itself.
test_self_as_a_limited_member() {
	defer fabric_set sfab0 pkeys=0xffff
	fabric_set sfab0 pkeys=0x7fff,0x8001
	fabric event sfab0 pkey_change
	wait_for file_is /sys/class/infiniband/sfab0/ports/1/pkeys/1 0x8001
	DEST=self set_timer 0
	timer_is sfab0 0 "$TIMER"
}

test_the_sl_is_the_sms_by_default() {
	defer fabric_set sfab0 sm_sl=0
	fabric_set sfab0 sm_sl=5
	fabric_capture_start class=cc method=$SET
	set_timer 0
	fabric_capture_read
	assert_contains "${CAPTURE[0]}" ' sl=5 '
}

test_redirection_to_another_qp_and_sl() {
	fabric_set h1 redirect=-1 redirect_qp=9 redirect_sl=3
	fabric_capture_start class=cc method=$SET
	set_timer 0
	timer_is h1 0 "$TIMER"
	fabric_capture_read
	assert_matches "${CAPTURE[-1]}" ' sl=3 .* dqp=9 '
	fabric_set h1 redirect_qkey=0x1234
	set_timer 1
	assert_contains "$stdout$stderr" "a Q_Key other than QP1's"
}

test_a_port_that_is_down_is_passed_over() {
	defer fabric link sfab0 up
	fabric link sfab0 down
	set_timer 0
	fabric_assert sfab1 tx.cc.set=1
}

run_tests $((${SOAK:-0} ? 5 : 1))
