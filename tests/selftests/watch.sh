#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The watch's settings and counters, and the traps that it has sent.
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

suite_setup() {
	without_far_end
	fabric_load preset=1 hcas=0
	modprobe ib_steward
}

setup() {
	watch_restart
}

test_defaults() {
	assert_watch poll_ms=1000 window_s=300 grace_s=120 stable_s=900 auto_trap=1 \
		threshold_trap=1 auto_clear=1 in_use=1 min_rate_mbps=0 health=ok flaps=0 \
		link_integrity_errors_threshold=1 link_downs_threshold=3 \
		link_integrity_errors_state=ok link_integrity_errors_total=0
	assert_events
}

test_an_idle_port_is_read_once_an_interval_and_never_written() {
	nap 20.5
	fabric_get "$DEV" pma_reads pma_sets tx.sm tx.sa tx.pm
	assert_eq "$REPLY" '20 0 0 0 0'
	watch_set poll_ms=100
	nap 0.05
	fabric_reset_counts
	nap 10
	fabric_get "$DEV" pma_reads
	assert_between "$REPLY" 99 101
}

test_a_shorter_interval_begins_at_once() {
	watch_set poll_ms=3600000
	nap 1
	inject link_integrity=1
	assert_watch link_integrity_errors_total=0
	watch_set poll_ms=50
	nap 0.05
	assert_watch link_integrity_errors_total=1
}

test_sysfs_refuses_bad_settings() {
	local dir=/sys/class/infiniband/$DEV/steward/1

	assert_write_fails ERANGE "$dir/poll_ms" 9
	assert_write_fails ERANGE "$dir/poll_ms" 3600001
	assert_write_fails EINVAL "$dir/poll_ms" fast
	assert_write_fails ERANGE "$dir/window_s" 0
	assert_write_fails ERANGE "$dir/stable_s" 604801
	assert_write_fails ERANGE "$dir/auto_clear" 2
	assert_write_fails ERANGE "$dir/symbol_errors_threshold" 4294967296
	assert_write_fails EINVAL "$dir/symbol_errors_threshold" -1
	assert_watch poll_ms=1000 window_s=300 stable_s=900 auto_clear=1 symbol_errors_threshold=100
}

test_port_set_changes_every_port_or_those_selected() {
	defer run ibsteward port set window_s=300 auto_trap=1
	assert_status 0 ibsteward port set window_s=60
	assert_eq "$stdout" "$(printf 'device=%s port=%s window_s=60\n' \
		sfab0 1 sfab1 1 sfab2 1 sfab2 2)"
	assert_status 0 ibsteward -j -C sfab2 -P 2 port set window_s=7 auto_trap=off
	assert_eq "$stdout" '{"ports":[{"device":"sfab2","port":2,"window_s":7,"auto_trap":false}]}'
	assert_file /sys/class/infiniband/sfab2/steward/2/auto_trap 0
	assert_file /sys/class/infiniband/sfab2/steward/1/window_s 60
}

test_port_set_changes_nothing_on_bad_input() {
	assert_status 2 ibsteward port set window_s=5 poll_ms=1
	assert_contains "$stderr" 'poll_ms must be from 10 to 3600000, not 1'
	assert_status 2 ibsteward port set window_s=5 colour=red
	assert_contains "$stderr" colour
	assert_status 2 ibsteward port set
	assert_status 1 ibsteward -C absent port set window_s=5
	assert_contains "$stderr" 'no RDMA device named absent'
	assert_watch window_s=300
}

test_port_show_has_settings_and_counters() {
	watch_restart symbol_errors=40
	watch_set grace_s=5
	inject symbol_errors+=2
	assert_json "$(ibsteward -j -C "$DEV" port show)" \
		'.ports[0] | [.settings.grace_s, .watch.health, .counters.symbol_errors]' \
		'[5,"ok",{"state":"ok","value":42,"total":2,"in_window":2,"resets":0}]'
}

test_each_rise_of_the_two_trap_counters_is_an_event() {
	inject link_integrity=2
	inject link_integrity=3 buffer_overruns=1
	assert_events \
		'threshold counter=link_integrity_errors value=2 increase=2 in_window=2 threshold=1 window_s=300' \
		'threshold counter=link_integrity_errors value=3 increase=1 in_window=3 threshold=1 window_s=300' \
		'threshold counter=buffer_overruns value=1 increase=1 in_window=1 threshold=1 window_s=300'
	# There is no subnet manager, so both must wait.
	assert_watch traps_pending=2 traps_sent=0
}

test_thresholds_are_per_window() {
	local pair key name

	watch_set window_s=10
	for pair in symbol_errors:symbol_errors link_recoveries:link_recoveries \
		rcv_errors:receive_errors pkey_violations:pkey_violations \
		qkey_violations:qkey_violations; do
		key=${pair%:*} name=${pair#*:}
		watch_set "${name}_threshold=5"
		inject "$key=4"
		nap 10
		inject "$key=8"
		inject "$key=9"
		inject "$key=10"
		assert_events "threshold counter=$name value=9 increase=1 in_window=5 threshold=5 window_s=10"
		assert_watch "${name}_total=10"
	done
}

test_a_lasting_fault_is_announced_once_in_a_window() {
	local i

	watch_set window_s=20
	for ((i = 0; i < 45; i++)); do
		inject symbol_errors+=200
	done
	watch_events
	assert_matches "$EVENTS" $'^(threshold counter=symbol_errors [^\n]*\n?){3}$'
	assert_eq "$(kernel_lines "$DEV/1: symbol_errors:")" 3
}

test_so_are_rises_and_resets_after_the_first_fifteen() {
	local i

	watch_set window_s=20
	for ((i = 0; i < 50; i++)); do
		inject link_integrity=1
		inject link_integrity=0
	done
	watch_events
	assert_eq "$(grep -c ^threshold <<<"$EVENTS")" 20 'rises in 110 s'
	assert_eq "$(grep -c ^counter_reset <<<"$EVENTS")" 20 'resets in 110 s'
	assert_watch link_integrity_errors_total=50

	nap 60
	inject link_integrity=1
	inject link_integrity=2
	watch_events
	assert_eq "$(grep -c ^threshold <<<"$EVENTS")" 2 'rises after a pause'
}

test_a_threshold_of_zero_is_off() {
	watch_set link_integrity_errors_threshold=0
	inject link_integrity=3
	assert_events
	assert_watch link_integrity_errors_total=3 traps_pending=0 health=ok
}

test_only_link_errors_send_a_trap() {
	watch_set grace_s=0
	inject pkey_violations=500 qkey_violations=500 symbol_errors=99
	assert_watch traps_pending=0
	inject symbol_errors=100
	assert_watch traps_pending=1
}

test_a_stuck_counter_is_recorded_and_then_cleared_alone() {
	watch_restart link_integrity=15 buffer_overruns=7 symbol_errors=9
	nap 1.1
	assert_events 'counter_saturated counter=link_integrity_errors value=15' \
		'counter_cleared counter=link_integrity_errors value=0'
	assert_health ok
	assert_matches "$(perfquery -C "$DEV")" \
		'SymbolErrorCounter:\.+9.*LocalLinkIntegrityErrors:\.+0.*OverrunErrors:\.+7'
	inject link_integrity=15
	inject link_integrity+=2
	assert_watch link_integrity_errors_total=17 link_integrity_errors_state=ok
	assert_health critical 'link_integrity_errors: found 17 in 300 s'
}

test_a_counter_that_keeps_filling_does_not_flush_the_history() {
	watch_set grace_s=0
	defer fabric_set "$DEV" symbol_errors_rate=0
	fabric_set "$DEV" symbol_errors_rate=100000
	nap 400
	watch_events
	assert_eq "$(grep -c '^counter_saturated' <<<"$EVENTS")" 2 saturations
	assert_eq "$(grep -c '^counter_cleared' <<<"$EVENTS")" 2 clearings
	watch_file symbol_errors_total
	assert_between "$(<"$REPLY")" $((380 * 65535)) $((400 * 100000))
}

test_without_auto_clear_a_stuck_counter_warns_and_is_left_alone() {
	watch_set auto_clear=0 link_integrity_errors_threshold=100
	inject link_integrity=15
	assert_events 'counter_saturated counter=link_integrity_errors value=15'
	nap 1000
	assert_events
	assert_watch link_integrity_errors_state=saturated buffer_overruns_state=ok traps_pending=0
	assert_health warning "found saturated at 15, wanted counting (errors go unseen: run 'ibsteward port clear')"
	fabric_assert "$DEV" pma_sets=0 link_integrity=15
}

test_every_counter_can_saturate() {
	watch_set auto_clear=0
	inject symbol_errors=65535 link_recoveries=255 rcv_errors=65535 buffer_overruns=15 \
		pkey_violations=65535 qkey_violations=65534
	assert_watch {symbol_errors,link_recoveries,receive_errors}_state=saturated \
		{buffer_overruns,pkey_violations}_state=saturated qkey_violations_state=ok
}

test_clearing_that_fails_is_told_once_and_tried_each_minute() {
	watch_restart link_integrity=15 pma=read_only
	nap 150
	assert_events 'counter_saturated counter=link_integrity_errors value=15' \
		'counter_clear_failed counter=link_integrity_errors value=15'
	assert_health warning 'clearing it failed'
	fabric_get "$DEV" pma_reads
	assert_between "$REPLY" 152 155 'reads, three of them after an attempt'
	inject pma=ok
	nap 60
	assert_events 'counter_cleared counter=link_integrity_errors value=0'
}

test_a_reset_by_perfquery_is_shown_and_sends_nothing() {
	watch_restart link_integrity=14
	watch_set window_s=30
	watch_events
	perfquery -C "$DEV" -R
	nap 1.1
	assert_events 'counter_reset counter=link_integrity_errors value=0 previous=14'
	assert_watch link_integrity_errors_state=reset traps_pending=0
	assert_health ok 'link_integrity_errors: found reset'
	nap 30
	assert_watch link_integrity_errors_state=ok
}

test_errors_right_after_a_reset_count() {
	watch_restart link_integrity=9
	inject link_integrity=2
	assert_watch link_integrity_errors_total=2 traps_pending=1
}

test_unreadable_is_not_zero() {
	local fault

	for fault in fail bad_status flow_only; do
		watch_restart pma=$fault link_integrity=4
		assert_watch link_integrity_errors_state=unreadable pkey_violations_state=ok
		assert_health unknown 'found 6 counters that cannot be read'
		watch_file link_integrity_errors_total
		refute read -r _ <"$REPLY" 2>/dev/null
		inject pma=ok
		assert_watch link_integrity_errors_state=ok link_integrity_errors_total=0 health=ok
	done
}

test_an_unreadable_port_is_reported_once_and_asked_less() {
	nap 5
	inject pma=fail
	fabric_reset_counts
	inject link_integrity=2 pkey_violations=100
	nap 200
	fabric_get "$DEV" pma_reads
	assert_between "$REPLY" 6 8
	assert_eq "$(kernel_lines 'error counters cannot be read')" 1
	assert_eq "$(kernel_lines 'cause=unreadable')" 2 'unknown, then critical'
	watch_events
	assert_matches "$EVENTS" $'^(counter_unreadable counter=[a-z_]+\n){6}threshold counter=pkey[^\n]*$'
	assert_file /sys/class/infiniband/sfab0/steward/1/health ok

	inject pma=ok
	nap 70
	watch_events
	assert_contains "$EVENTS" 'counter_readable counter=symbol_errors'
	assert_watch link_integrity_errors_total=2
}

test_a_port_whose_state_cannot_be_read_is_unknown_and_still_counted() {
	defer fabric_set "$DEV" query_fails=0
	inject query_fails=1 symbol_errors=3
	nap 5
	assert_health unknown 'state: found no answer from the driver'
	assert_watch symbol_errors_total=3 pkey_violations_state=unreadable link_downs_total=0
	assert_status 0 ibsteward metrics
	assert_contains "$stdout" 'ibsteward_port_state{device="sfab0",port="1"} 4'
	assert_lacks "$stdout" 'ibsteward_port_state{device="sfab1"'
	inject query_fails=0
	assert_watch health=ok flaps=0
}

test_a_driver_that_hangs_is_critical_and_holds_up_nothing() {
	inject pma_delay_ms=60000
	fabric_set "$DEV" pma_delay_ms=0
	nap 35
	assert_status 2 ibsteward health
	assert_matches "$stdout" '^CRITICAL sfab1/1 unreadable: found no answer from the driver for 3'
	assert_contains "$stdout" 'OK sfab0/1'
	nap 30
	assert_health ok
}

test_parameters() {
	defer watch_reload
	rmmod ib_steward
	assert_status 1 modprobe ib_steward poll_ms=5
	assert_eq "$(kernel_lines 'poll_ms must be from 10 to 3600000')" 1
	modprobe ib_steward poll_ms=200 auto_trap=0
	: >"$TMP/since"
	assert_watch poll_ms=200 auto_trap=0
	fabric_set "$DEV" link_integrity=1
	nap 0.22
	assert_watch link_integrity_errors_total=1 traps_pending=0
}

with_opensm() {
	opensm_running || opensm_start sfab0 1 -s 0
	fabric_wait_active locals
	opensm_clear_log
	fabric_lid "$DEV"
	LID=$REPLY
}

test_opensm_hears_of_new_errors_only() {
	with_opensm
	fabric_set "$DEV" link_integrity=5 buffer_overruns=5
	watch_reload
	nap 5
	inject link_integrity=0 buffer_overruns=0
	nap 70
	assert_eq "$(opensm_count 'num:1(29|30)')" 0

	inject link_integrity=1
	opensm_wait "num:129 .*LID:$LID Port 1" 1 5
	inject buffer_overruns=1
	opensm_wait "num:130 .*LID:$LID Port 1" 1 5
	nap 200
	assert_eq "$(opensm_count 'Received Generic Notice.*num:1(29|30)')" 2
}

test_opensm_hears_of_a_threshold_unless_told_not_to() {
	with_opensm
	watch_set threshold_trap=0 grace_s=0
	inject rcv_errors=100
	nap 5
	assert_eq "$(opensm_count 'num:129')" 0
	watch_set threshold_trap=1
	inject rcv_errors+=1
	opensm_wait "num:129 .*LID:$LID Port 1" 1 5
}

test_a_link_that_stays_bad_never_makes_opensm_punish_it() {
	local i minutes=$((${SOAK:-0} ? 1440 : 30))

	with_opensm
	watch_set poll_ms=5000
	for ((i = 0; i < minutes * 6; i++)); do
		fabric_set "$DEV" link_integrity=15 buffer_overruns=15 symbol_errors+=500
		nap 10
	done
	assert_watch "link_integrity_errors_total=$((minutes * 6 * 15))"
	assert_between "$(opensm_count 'Received Generic Notice.*num:129')" 3 $((minutes * 60 / 65))
	assert_eq "$(opensm_lines 'ERR 38|unhealthy|consecutively')" ''
}

run_tests
