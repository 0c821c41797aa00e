#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the watch asks of a driver, and what it makes of the answers of mlx4, mlx5 and hfi1.
# vm-kernels: 6.12
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/watch.sh"

suite_setup() {
	without_far_end
	fabric_load preset=1 hcas=0 locals=1,1 opa_locals=1 opa_hcas=0
	modprobe ib_steward
	# The other ports would cost most of the time.
	ibsteward port set poll_ms=3600000 >/dev/null
}

setup() {
	watch_restart
}

teardown() {
	watch_set poll_ms=3600000
}

on_omni_path() {
	watch_set poll_ms=3600000
	DEV=sopa0
	watch_restart
	fabric_wait_active "$DEV"
	watch_set grace_s=0
	nap 1.1
	watch_events
}

settle() {
	nap 35.5
	fabric_reset_counts
}

# assert_count KEY LOWEST HIGHEST
assert_count() {
	fabric_get "$DEV" "$1"
	assert_between "$REPLY" "$2" "$3" "$1"
}

bounce() {
	fabric flap "$DEV" count=1 down_ms="${1-50}" active=1
	fabric_wait "$DEV" flaps_left=0
	nap 3.5
}

test_a_settled_port_is_read_each_second_and_queried_every_ten() {
	settle
	nap 100
	assert_count pma_reads 99 101
	assert_count port_queries 9 11
}

test_a_settled_port_shows_an_outage_without_events_at_the_next_poll() {
	settle
	fabric_set "$DEV" lose_events=1
	fabric link "$DEV" down
	defer fabric link "$DEV" up
	nap 1.1
	assert_health critical 'state: found down'
	fabric link "$DEV" up
	nap 2.2
	assert_watch flaps=1 health=ok
}

test_a_settled_port_without_counters_shows_an_outage_without_events() {
	watch_restart pma=fail lose_events=1
	settle
	bounce 3000
	assert_watch flaps=1
}

test_key_violations_on_a_settled_port_are_seen_within_ten_seconds_and_then_at_once() {
	settle
	fabric_set "$DEV" pkey_violations=3
	nap 10.2
	assert_watch pkey_violations_total=3
	inject pkey_violations=5
	assert_watch pkey_violations_total=5
}

test_a_port_that_never_answers_is_asked_six_times_in_a_day() {
	watch_restart pma=fail
	nap 40
	assert_count pma_reads 5 5
	assert_health ok 'unreadable: found a function without error counters'
	assert_watch symbol_errors_state=unsupported pkey_violations_state=ok
	assert_lacks "$(ibsteward -C "$DEV" metrics | grep errors_total)" symbol_errors
	assert_eq "$(kernel_lines 'has no error counters')" 1

	watch_set poll_ms=60000
	nap 86400
	assert_count pma_reads 6 6
	assert_health ok
}

test_such_a_port_is_asked_again_when_it_becomes_active_or_is_set() {
	watch_restart pma=bad_status
	settle
	bounce
	assert_count pma_reads 1 2
	assert_watch flaps=1 link_downs_total=1
	inject pma=ok symbol_errors=7
	assert_watch symbol_errors_state=unsupported
	watch_set window_s=300
	nap 0.1
	inject symbol_errors=9
	assert_watch symbol_errors_state=ok symbol_errors_total=2
}

test_a_virtual_function_of_mlx4_is_ok_after_two_answers() {
	watch_restart pma=flow_only
	nap 3
	assert_status 0 ibsteward health "$DEV/1"
	nap 100
	assert_count pma_reads 1 1
}

test_a_port_that_has_answered_is_critical_and_is_asked_ever_less() {
	watch_set poll_ms=10000
	inject pma=fail
	fabric_reset_counts
	nap 7200
	assert_count pma_reads 10 14
	assert_health critical 'cannot be read'
	fabric_set "$DEV" pma=ok
	bounce
	assert_watch symbol_errors_state=ok
}

test_a_refusing_port_that_is_not_in_use_is_not_asked_again() {
	inject pma=fail
	fabric_reset_counts
	watch_set in_use=0
	bounce
	nap 100
	assert_count pma_reads 0 0
	fabric_set "$DEV" pma=ok
	watch_set in_use=1
	nap 0.1
	assert_watch symbol_errors_state=ok
}

test_replays_on_omni_path_send_no_trap_and_drain_nothing() {
	on_omni_path
	assert_watch link_integrity_errors_threshold=0 link_recoveries_threshold=0
	fabric_set "$DEV" replays=1000
	nap 100
	inject replays=0
	assert_health ok
	assert_watch traps_pending=0 traps_sent=0
	assert_events
	watch_file link_recoveries_total
	assert_between "$(<"$REPLY")" 980 1000
}

test_omni_path_is_judged_by_what_opa_fm_weighs() {
	on_omni_path
	inject uncorrectable=2
	assert_health critical 'uncorrectable_errors: found 2 in 300 s, wanted none'
	inject fm_config=1
	assert_health critical 'fm_config_errors: found 1 in 300 s, wanted none'
	assert_contains "$(ibsteward -C "$DEV" metrics)" \
		'ibsteward_errors_total{device="sopa0",port="1",counter="uncorrectable_errors"} 2'
	assert_file /sys/class/infiniband/sfab1/steward/1/fm_config_errors_state unsupported

	watch_set auto_clear=1
	inject uncorrectable=255
	fabric_assert "$DEV" uncorrectable=0 fm_config=1
	assert_watch uncorrectable_errors_total=255
}

test_a_lost_lane_warns_and_lowers_the_rate() {
	on_omni_path
	assert_status 0 ibsteward health --rate 100 "$DEV"
	fabric_set "$DEV" lost_lanes=1
	nap 10.2
	assert_health warning 'width: found 3 lanes, wanted 4'
	assert_status 2 ibsteward health --rate 100 "$DEV"
	assert_contains "$stdout" 'rate: found 75 Gb/s, wanted at least 100 Gb/s'
	nap 30
	assert_eq "$(kernel_lines 'runs on 3 of its 4 lanes')" 1
	bounce
	assert_status 0 ibsteward health --rate 100 --ignore flap "$DEV"
}

test_all_ones_from_hfi1_are_no_errors() {
	on_omni_path
	watch_set link_recoveries_threshold=10 link_integrity_errors_threshold=1000
	inject link_recoveries=2 link_integrity=5
	watch_set auto_clear=0
	inject latch=1
	assert_watch link_recoveries_total=2 link_integrity_errors_total=5 traps_pending=0 \
		traps_sent=0 link_recoveries_state=saturated
	assert_health warning 'found saturated'
	bounce
	assert_watch link_recoveries_total=2 link_integrity_errors_total=5 link_recoveries_state=ok
}

test_hfi1_is_not_asked_while_its_link_is_down() {
	on_omni_path
	fabric_reset_counts
	fabric link "$DEV" down
	defer fabric link "$DEV" up
	nap 60
	assert_count pma_reads 0 0
	assert_watch receive_errors_state=ok
	fabric link "$DEV" up
	fabric_wait_active "$DEV"
	nap 4
	assert_watch flaps=1 link_downs_total=1
}

test_clearing_at_link_up_is_nobody_else_s_reset() {
	local lose

	for lose in 0 1; do
		on_omni_path
		inject rcv_errors=4 link_recoveries=3 link_integrity=2 lose_events=$lose
		bounce
		watch_events
		assert_lacks "$EVENTS" counter_reset
		assert_watch receive_errors_state=ok receive_errors_total=4
		inject rcv_errors=1
		inject rcv_errors=0
		assert_events 'counter_reset counter=receive_errors value=0 previous=1'
	done
}

run_tests
