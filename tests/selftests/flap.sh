#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Link flaps, and the watch on Omni-Path, RoCE and multi-plane ports.
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

suite_setup() {
	without_far_end
	fabric_load preset=1 hcas=0 opa_locals=1 multiplane=4 locals=1,1,1
	modprobe ib_steward
}

setup() {
	watch_restart
}

# flap KEY=VALUE...: also waits for the witnesses to be compared.
flap() {
	fabric flap "$DEV" "$@"
	fabric_wait "$DEV" flaps_left=0
	nap 3.5
}

# Sort the flaps since the last look into $LENGTHS and $TIMES, and $UNTIMED.
read_flaps() {
	local event time known length

	LENGTHS=() TIMES=() UNTIMED=0
	watch_events
	while read -r event time known length; do
		[[ $event == link_flap ]] || continue
		if [[ $known == length_known=0 && ! $length ]]; then
			UNTIMED=$((UNTIMED + 1))
		else
			TIMES+=("${time#down_time_ms=}")
			LENGTHS+=("${length#length_ms=}")
		fi
	done <<<"$EVENTS"
}

# assert_flaps TIMED UNTIMED [SHORTEST LONGEST]
assert_flaps() {
	local length

	read_flaps
	assert_eq "${#LENGTHS[@]} $UNTIMED" "$1 $2" "timed and untimed flaps in"$'\n'"$EVENTS"$'\n'
	for length in "${LENGTHS[@]}"; do
		assert_between "$length" "$3" "$4" length
	done
}

test_a_short_flap_has_its_time_and_length() {
	local start

	watch_set poll_ms=60000
	now_ms start
	flap count=1 down_ms=50 active=1
	assert_flaps 1 0 45 65
	assert_between "${TIMES[0]}" $((start - 1)) $((start + 30))
	assert_watch flaps=1 link_downs_total=1
}

test_a_hundred_flaps_are_a_hundred_events_and_few_log_lines() {
	nap 5
	flap count=100 down_ms=50 up_ms=20 active=1
	assert_flaps 100 0 45 65
	assert_watch flaps=100 link_downs_total=100
	assert_between "$(kernel_lines "$DEV/1: link flap of")" 10 20
}

test_a_link_that_stays_down_is_an_event_at_once() {
	defer fabric link "$DEV" up
	fabric link "$DEV" down
	nap 0.05
	watch_events
	assert_matches "$EVENTS" '^link_down down_time_ms=[0-9]+$'
	assert_health critical 'state: found down, wanted active'
	nap 100
	assert_watch flaps=0 link_downs_total=1
	fabric link "$DEV" up
	nap 3
	assert_flaps 1 0 100000 110000
	assert_watch flaps=1 link_downs_total=1
}

test_the_counter_supplies_flaps_whose_events_were_lost() {
	flap count=2 down_ms=50 active=1
	fabric_set "$DEV" lose_events=1
	flap count=5 down_ms=50 active=1
	assert_flaps 2 5 45 65
	assert_watch flaps=7 link_downs_total=7
}

test_the_state_supplies_a_flap_without_events_or_counters() {
	inject pma=fail lose_events=1
	flap count=1 down_ms=5000 active=1
	assert_flaps 0 1
}

test_events_supply_flaps_when_the_counter_is_saturated() {
	watch_restart link_downed=254
	watch_set auto_clear=0
	flap count=3 down_ms=50 active=1
	assert_flaps 3 0 45 65
	assert_watch link_downs_state=saturated link_downs_total=3
}

test_link_downs_have_a_threshold_and_send_a_trap() {
	watch_set link_downs_threshold=4 grace_s=0
	flap count=3 down_ms=50 active=1
	watch_events
	assert_lacks "$EVENTS" threshold
	assert_watch traps_pending=0
	flap count=1 down_ms=50 active=1
	watch_events
	assert_matches "$EVENTS" 'threshold counter=link_downs .*in_window=4 threshold=4'
	assert_watch traps_pending=1
}

test_a_multi_plane_port_is_watched_once() {
	DEV=sfab2
	flap count=1 down_ms=50 active=1
	assert_watch flaps=1
	assert_lacks "$(ibsteward health)$(ibsteward metrics)" sfab2_smi
	assert_status 1 ibsteward -C sfab2_smi port set poll_ms=100
	assert_contains "$stderr" 'one plane of a multi-plane adapter: use its main device'
	assert_write_fails EOPNOTSUPP /sys/class/infiniband/sfab2_smi/steward/1/poll_ms 100
}

test_an_unwatched_port_beside_a_watched_one_is_refused_for_what_it_is() {
	local file=/sys/class/infiniband/sfab2/steward/1/poll_ms before

	before=$(<$file)
	assert_status 1 ibsteward port set sfab2,sfab2_smi poll_ms=123
	assert_matches "$stderr" 'sfab2_smi/1: .*one plane of a multi-plane adapter'
	assert_status 1 ibsteward port clear sfab2,sfab2_smi
	assert_matches "$stderr" 'sfab2_smi/1: .*one plane of a multi-plane adapter'
	assert_status 1 ibsteward port set sfab2,nosuch poll_ms=123
	assert_contains "$stderr" 'there is no RDMA device named nosuch'
	assert_eq "$(<$file)" "$before"
}

test_omni_path_flaps() {
	DEV=sopa0
	watch_restart
	flap count=2 down_ms=50 active=1
	fabric_set "$DEV" lose_events=1
	flap count=3 down_ms=50 active=1
	assert_flaps 2 3 45 65
}

test_omni_path_counts_beyond_four_bits_and_sends_its_traps() {
	DEV=sopa0
	watch_restart
	fabric_wait_active "$DEV"
	fabric_set "$DEV" link_integrity=1000
	watch_reload
	watch_set link_integrity_errors_threshold=1
	assert_watch link_integrity_errors_state=ok {symbol_errors,qkey_violations}_state=unsupported
	inject link_integrity+=70000 rcv_errors=3 link_recoveries=4
	assert_watch link_integrity_errors_total=70000 receive_errors_total=3 link_recoveries_total=4
	assert_health warning 'link_integrity_errors: found 70000 in 300 s'
	inject buffer_overruns=20
	assert_health critical 'buffer_overruns: found 20 in 300 s'
	nap 5
	assert_watch traps_automatic=2 traps_repressed=2
}

test_omni_path_is_read_with_any_partition_table() {
	local pkeys

	DEV=sopa0
	for pkeys in 0x8001,0x7fff 0x8001 0x8001,0x7fff,0xffff; do
		watch_restart
		inject pkeys=$pkeys
		inject rcv_errors=2
		assert_watch receive_errors_state=ok receive_errors_total=2
	done
}

test_omni_path_clears_what_saturated() {
	DEV=sopa0
	watch_restart
	watch_set auto_clear=0
	inject link_recoveries=4294967295 rcv_errors=6
	assert_watch link_recoveries_state=saturated
	watch_set auto_clear=1
	nap 0.1
	fabric_get "$DEV" link_recoveries rcv_errors
	assert_eq "$REPLY" '0 6'
	assert_watch link_recoveries_state=ok
}

test_roce_flaps() {
	local carrier=/sys/class/net/dummy0/carrier i

	DEV=rxe0
	modprobe dummy numdummies=1
	modprobe rdma_rxe
	ip link set dummy0 up
	rdma link add rxe0 type rxe netdev dummy0
	defer rdma link delete rxe0
	nap 3
	assert_watch health=ok link_integrity_errors_state=unsupported link_downs_state=ok
	assert_watch pkey_violations_state=unsupported qkey_violations_state=ok
	assert_lacks "$(ibsteward -C rxe0 metrics | grep errors_total)" pkey_violations
	assert_events ''

	echo 0 >$carrier
	nap 3
	assert_health critical 'state: found down'
	echo 1 >$carrier
	nap 6
	assert_flaps 1 0 1900 4100

	# The network core merges these into a few events.
	for ((i = 0; i < 20; i++)); do
		echo 0 >$carrier
		nap 0.02
		echo 1 >$carrier
		nap 0.02
	done
	nap 8
	read_flaps
	assert_eq $((${#LENGTHS[@]} + UNTIMED)) 20 flaps
	assert_between "$UNTIMED" 10 20

	# This is no loss of carrier, so only the events tell.
	ip link set dummy0 down
	ip link set dummy0 up
	nap 6
	assert_flaps 1 0 0 2000
	assert_watch flaps=22 link_downs_total=22
}

test_a_flap_lasts_until_opensm_has_the_port_active() {
	fabric_set fabric auto_active=0
	opensm_start sfab0 1
	fabric_wait_active sfab1
	nap 3
	watch_events
	flap count=1 down_ms=200
	fabric_wait_active sfab1
	nap 3
	assert_flaps 1 0 200 15000
}

run_tests
