#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# When automatic traps reach OpenSM. It runs on sfab0; sfab1 has the bad link.
# shellcheck disable=SC2154
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/trap.sh"

start_sm() {
	opensm_start "$1" 1 -s 0 -D 0x07
}

suite_setup() {
	fabric_load locals=1,1,1 hcas=1
}

setup() {
	opensm_running || start_sm sfab0
	use_port sfab1
	fabric_set locals link_integrity=0 buffer_overruns=0 subnet_timeout=18
	reload
	nap 1.5
	opensm_clear_log
	fabric_reset_counts
	fabric_capture_start class=sm method=5 port=sfab1
}

test_a_plain_modprobe_sends_129_and_130() {
	fabric_set sfab1 link_integrity+=1
	opensm_wait "$(received 129)Port 1 " 1 3
	fabric_set sfab1 buffer_overruns+=1
	opensm_wait "$(received 130)Port 1 " 1 4
	nap 70
	assert_traps_from sfab1 2
	assert_file "$dir/traps_automatic" 2
	assert_status 0 ibsteward -j events --trap 129
	assert_json "$stdout" 'select(.event == "trap") | [.automatic, .outcome, .notice.lid]' \
		"[true,\"unconfirmed\",$lid]"
}

# sfab1 is on port 2 of the switch.
test_whatever_error_makes_a_port_critical_sends_one_trap() {
	local fault

	nap 130
	for fault in {sfab1,sw0/2}' '{link_integrity+=1,{symbol,rcv}_errors+=5000,link_recoveries+=50} \
		'sw0/2 buffer_overruns+=1' 'sfab1 link_downed+=5'; do
		opensm_clear_log
		# shellcheck disable=SC2086
		fabric_set $fault
		nap 200
		assert_file "$dir/health" critical
		assert_eq "$(opensm_count "$(received 129)")" 1 "traps for $fault"
		ibsteward port clear sfab1/1 >/dev/null
	done
}

test_errors_that_come_slowly_or_stop_a_counter_send_one_too() {
	nap 130
	for _ in {1..4}; do
		assert_traps_from sfab1 0
		fabric_set sw0/2 symbol_errors+=30
		nap 600
	done
	assert_file "$dir/health" critical
	assert_traps_from sfab1 1

	fabric_set sfab1 link_recoveries=245
	defer fabric_set sfab1 link_recoveries=0
	reload
	nap 130
	fabric_set sfab1 link_recoveries+=100
	nap 200
	assert_file "$dir/health" critical
	assert_traps_from sfab1 2
}

test_what_health_forgives_or_only_warns_of_sends_nothing() {
	reset_adapter
	nap 2
	fabric_set sfab1 symbol_errors+=5000
	nap 130
	fabric_set sfab1 pkey_violations+=500 rcv_errors+=50
	nap 70
	echo 0 >"$dir/threshold_trap"
	fabric_set sfab1 symbol_errors+=5000
	nap 70
	assert_file "$dir/health" critical
	assert_traps_from sfab1 0
}

test_a_dry_run_refuses_what_the_real_command_would() {
	local i send=(ibsteward -C sfab1 trap send --dry-run)

	assert_status 0 "${send[@]}" 129
	assert_contains "$stdout" "lid=$lid"
	assert_status 2 "${send[@]}" 129 lid=999
	assert_status 2 "${send[@]}" 65
	assert_status 0 "${send[@]}" 129 lid=999 force
	assert_traps_from sfab1 0
	for i in {1..8}; do
		echo 129 >"$trap"
	done
	assert_status 1 "${send[@]}" 129
	assert_contains "$stderr" 'repeats too often'
	assert_file "$dir/traps_refused" 0
	nap 66
	assert_status 0 "${send[@]}" 129
}

reset_adapter() {
	fabric remove sfab1
	fabric add sfab1
	fabric_wait_active sfab1
}

test_the_budget_follows_the_port_through_a_reset() {
	local i

	for i in {1..8}; do
		echo 129 >"$trap"
	done
	reset_adapter
	assert_write_fails EBUSY "$trap" 129
	for i in {1..22}; do
		echo "145 count=$i" >"$trap"
	done
	reset_adapter
	assert_between "$(<"$dir/trap_budget")" 0 2 'the budget'
	nap 66
	echo 129 >"$trap"
	opensm_wait "$(received 129)" 9
	assert_eq "$(opensm_count "$NOISE")" 0
}

test_a_reset_keeps_the_hold_off_and_the_trap_that_is_owed() {
	fabric_set sfab1 link_integrity+=1
	nap 5
	fabric_set sfab1 link_integrity+=1
	nap 5
	reset_adapter
	nap 200
	read_times
	assert_eq "${#times[@]}" 2
	assert_between $((times[1] - times[0])) 65000 66200 'the gap'
}

test_from_the_sms_own_port() {
	use_port sfab0
	fabric_set sfab0 link_integrity+=1
	opensm_wait "$(received 129)Port 1 " 1 3
}

test_auto_trap_off() {
	reload auto_trap=0
	nap 2
	fabric_set sfab1 link_integrity+=1 buffer_overruns+=1
	nap 70
	assert_traps_from sfab1 0
	echo 129 >"$trap"
	opensm_wait "$(received 129)"
}

test_old_errors_and_a_cleared_counter_send_nothing() {
	rmmod ib_steward
	fabric_set sfab1 link_integrity=5
	modprobe ib_steward
	nap 5
	fabric_set sfab1 link_integrity=0
	nap 5
	assert_traps_from sfab1 0
}

test_a_rise_in_the_hold_off_is_sent_when_it_ends() {
	fabric_set sfab1 link_integrity+=1
	nap 10
	fabric_set sfab1 link_integrity+=1
	nap 10
	fabric_set sfab1 link_integrity+=1
	nap 2
	assert_file "$dir/traps_pending" 1
	nap 200
	read_times
	assert_eq "${#times[@]}" 2
	assert_between $((times[1] - times[0])) 65000 66200 'the gap'
	assert_eq "$(opensm_count "$(received 129)")" 2
}

test_turning_them_off_drops_what_waits() {
	fabric_set sfab1 link_integrity+=1
	nap 3
	fabric_set sfab1 link_integrity+=1
	wait_for file_is "$dir/traps_pending" 1
	echo 0 >"$dir/auto_trap"
	echo 1 >"$dir/auto_trap"
	nap 70
	assert_traps_from sfab1 1
}

test_subnet_timeout() {
	fabric_set sfab1 subnet_timeout=22
	fabric event sfab1 lid_change
	fabric_set sfab1 link_integrity+=1 buffer_overruns+=1
	nap 25
	read_times
	assert_eq "${#times[@]}" 2
	assert_between $((times[1] - times[0])) 17179 18400 '4.096 us << 22, and the jitter'
}

test_jitter() {
	local round start end lowest=9999 highest=0

	for round in {1..12}; do
		fabric_set sfab1 link_integrity+=1
		until file_is "$dir/traps_pending" 1 || file_is "$dir/traps_automatic" "$round"; do
			nap 0.05
		done
		now_ms start
		end=$start
		until file_is "$dir/traps_automatic" "$round"; do
			nap 0.05
			now_ms end
			assert_between $((end - start)) 0 1050 'the delay'
		done
		((end - start > lowest)) || lowest=$((end - start))
		((end - start < highest)) || highest=$((end - start))
		nap 131
	done
	assert_between $((highest - lowest)) 100 1050 'the spread'
}

test_room_is_left_after_a_flood_of_requests() {
	local i

	for i in {1..8}; do
		echo 129 >"$trap"
	done
	for i in {1..22}; do
		echo "145 count=$i" >"$trap"
	done
	assert_write_fails EBUSY "$trap" 131
	fabric_set sfab1 subnet_timeout=0 link_integrity+=1 buffer_overruns+=1
	wait_for -t 5 file_is "$dir/traps_automatic" 2
	opensm_wait "$(received 129)" 9
	assert_traps_from sfab1 32
	assert_eq "$(opensm_count "$NOISE")" 0
}

test_waits_for_the_port() {
	fabric link sfab1 down
	fabric_set sfab1 link_integrity+=1
	nap 100
	fabric_set sfab1 link_integrity+=1
	nap 2
	assert_file "$dir/traps_pending" 1
	fabric link sfab1 up
	opensm_signal HUP
	fabric_wait_active sfab1
	opensm_wait "$(received 129)" 1 6
	nap 70
	assert_eq "$(opensm_count "$(received 129)")" 1
}

# The port stays active, and keeps the dead SM's LID.
test_waits_for_an_sm_and_goes_to_the_new_one() {
	opensm_stop KILL
	fabric_reset_counts
	fabric_set sfab1 link_integrity+=1
	nap 300
	assert_traps_from sfab1 0
	fabric_get sfab1 tx.sa.get
	assert_between "$REPLY" 5 45 'questions to the absent SA'

	start_sm sfab2
	defer opensm_stop
	opensm_wait "$(received 129)" 1 8
	nap 70
	assert_eq "$(opensm_count "$(received 129)")" 1
}

test_unloads_with_a_trap_waiting() {
	opensm_signal STOP
	defer opensm_signal CONT
	fabric_set sfab1 link_integrity+=1
	nap 2.5
	assert_file "$dir/traps_pending" 1
	rmmod ib_steward
	assert_traps_from sfab1 0
}

run_tests
