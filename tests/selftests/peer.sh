#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The far end of the cable. sfab1 is on port 2 of leaf1, and OpenSM runs on sfab0.
# vm-kernels: 6.12 debug
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

FAR=sw0/2
NAMED='peer=MF0;leaf1:MQM9700/U1 peer_guid=0x0200000003000000 peer_port=2'

suite_setup() {
	fabric_load locals=1,1 hcas=1
	fabric_set sw0 'desc=MF0;leaf1:MQM9700/U1'
	fabric_set ports speed=64
	opensm_start sfab0 1 -s 0
}

setup() {
	fabric heal
	fabric_set sw0 pma=ok pma_caps2=2
	fabric_set "$DEV" pma_caps2=0
	fabric_set ports symbol_errors=0 link_integrity=0 buffer_overruns=0 fec_uncorrectable=0
	load
}

teardown() {
	rmmod ib_steward
}

load() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	modprobe ib_steward
	DEV=sfab0 watch_set peer_poll_ms=0
	: >"$TMP/since"
	nap 4
	watch_events
	fabric_reset_counts
}

resweep() {
	opensm_signal HUP
	nap 6
}

# far KEY=VALUE...: change the far end, and wait for the longest pause between readings.
far() {
	fabric_set $FAR "$@"
	nap 13
}

# health STATUS [OPTION...]
health() {
	assert_status "$1" ibsteward -C "$DEV" health "${@:2}"
}

assert_peer() {
	assert_status 0 ibsteward port show "$DEV/1" -j
	assert_contains "$stdout" "\"state\":\"$1\",\"description\""
}

test_errors_at_the_switch_name_it_and_send_one_trap() {
	opensm_clear_log
	far symbol_errors+=70000 link_integrity+=3
	health 2
	assert_contains "$stdout" 'CRITICAL sfab1/1 link_integrity_errors at leaf1/2: found 3 in 300 s, wanted none (the port that counts them receives damaged data: clean'
	assert_contains "$stdout" 'symbol_errors at leaf1/2: found 70000 in 300 s'
	assert_matches "$stdout" '; cable: sfab1/1 <-> leaf1/2$'
	assert_health critical 'symbol_errors at the far end: found 70000'
	health 2 --brief
	assert_eq "$stdout" 'link_integrity_errors: 3 in 300 s at leaf1/2 on sfab1/1 (and 1 more)'
	health 2 -j
	assert_json "$stdout" '.ports[0] | [.peer.name, (.findings[] | select(.far_end) | .found_value)]' \
		'["leaf1/2",3,70000]'
	watch_events
	assert_contains "$EVENTS" 'counter=symbol_errors value=70000 increase=70000 in_window=70000 threshold=100 window_s=300 far_end=1 peer='
	assert_contains "$(ibsteward events --brief)" 'at the far end; the threshold is 100; cable to leaf1/2'

	fabric_lid "$DEV"
	assert_eq "$(opensm_count "num:129 .*from LID:$REPLY ")" 1
	fabric_assert "$DEV" tx.sm=1
	fabric_assert fabric pm.set=0
}

test_the_direction_decides_the_advice() {
	inject symbol_errors+=200
	assert_health critical 'the port that counts them receives damaged data'
	far symbol_errors+=200
	assert_health critical 'both directions are bad: replace the cable'
}

test_an_overrun_at_the_far_end_is_trap_129() {
	opensm_clear_log
	far buffer_overruns+=1
	assert_eq "$(opensm_count num:129) $(opensm_count num:130)" '1 0'
}

test_metrics_have_both_ends() {
	local port='device="sfab1",port="1"' sample

	fabric_set "$DEV" xmit_discards=7 xmit_wait=4294967295 symbol_errors+=200
	far symbol_errors+=300 xmit_discards=9 xmit_wait=4000000000 xmit_wait+=1000000000
	ibsteward metrics >"$OUT/peer.prom"
	for sample in "peer_info{$port,peer=\"leaf1/2\",state=\"ok\"} 1" "port_lanes{$port} 4" \
		"peer_errors_total{$port,counter=\"symbol_errors\"} 300" \
		"health_finding{$port,counter=\"symbol_errors\",kind=\"threshold\",end=\"far\"} 2" \
		"peer_errors_in_window{$port,counter=\"symbol_errors\"} 300" \
		"peer_xmit_discards_total{$port} 9" \
		"xmit_discards_total{$port} 7" "peer_xmit_wait_total{$port} 5000000000"; do
		assert grep -qxF "ibsteward_$sample" "$OUT/peer.prom"
	done
	refute grep "^ibsteward_xmit_wait_total{$port" "$OUT/peer.prom"
	assert_eq "$(grep -v '^#' "$OUT/peer.prom" | cut -d ' ' -f1 | sort | uniq -d)" ''
}

test_an_idle_port_sends_four_gets_in_ten_seconds_and_none_when_off() {
	nap 200
	fabric_get "$DEV" tx.pm.get
	assert_between "$REPLY" 68 88
	fabric_assert "$DEV" tx.sa=0
	watch_set peer_poll_ms=0
	fabric_reset_counts
	nap 200
	fabric_assert "$DEV" tx.all=0
	assert_peer off
	assert_write_fails ERANGE "/sys/class/infiniband/$DEV/steward/1/peer_poll_ms" 5
}

test_it_is_remembered_while_the_link_is_down() {
	fabric link "$DEV" down
	defer resweep
	defer fabric link "$DEV" up
	resweep
	health 2 --brief
	assert_contains "$stdout" 'state: down on sfab1/1 <-> leaf1/2'
	watch_events
	assert_contains "$EVENTS" "$NAMED"
	assert_peer waiting
}

test_another_port_s_old_errors_count_for_nothing() {
	fabric_set sw0/9 symbol_errors=5000
	fabric plug "$DEV" sw0/9
	defer resweep
	defer fabric plug "$DEV" $FAR
	resweep
	nap 20
	health 0 --ignore flap,recovering
	assert_contains "$stdout" 'cable: sfab1/1 <-> leaf1/9'
	watch_events
	assert_contains "$EVENTS" "peer_change ${NAMED%2}9"
}

test_a_new_lid_is_followed_through_an_sm_restart() {
	opensm_stop
	printf '0x0200000003000000 0x0050 0x0050\n\n' >"$TMP/opensm-sm/guid2lid"
	opensm_start sfab0 1 -s 0
	nap 5
	assert_peer ok
	assert_contains "$stdout" '"port":2,"lid":80'
	far link_integrity+=1
	assert_health critical
}

test_a_switch_that_has_never_answered_is_said_so_and_asked_less() {
	fabric_set sw0 fault_class=pm dead=1
	load
	nap 20
	health 0
	assert_contains "$stdout" 'peer: found a far end that does not answer, wanted any (only this end'
	nap 3000
	fabric_reset_counts
	nap 3000
	fabric_get "$DEV" tx.sa
	assert_between "$REPLY" 5 18 'questions to the SA, one in 160 s at most'
	fabric_set $FAR symbol_errors+=5000
	fabric heal
	nap 800
	assert_peer ok
	assert_health ok
}

test_without_an_sa_the_near_end_is_judged_alone() {
	opensm_signal STOP
	defer opensm_signal CONT
	load
	nap 5
	assert_health ok 'peer: found an SA that does not answer'
	inject link_integrity+=1
	assert_health critical
}

test_the_sa_key_is_presented() {
	fabric_set sfab0 sa_wants_key=1
	defer fabric_set sfab0 sa_wants_key=0
	load
	nap 5
	assert_health ok 'an SA that does not answer'
	IBSTEWARD_SA_KEY=1 ibsteward -C "$DEV" port set peer_poll_ms=10s >/dev/null
	nap 5
	assert_peer ok
}

test_a_stuck_counter_is_seen_through_its_wide_twin() {
	fabric_set "$DEV" link_integrity=15 pma_caps2=2 pma=read_only
	defer fabric_set "$DEV" pma=ok
	load
	assert_health ok
	fabric_set "$DEV" link_integrity+=4
	nap 14
	assert_health critical 'link_integrity_errors: found 4 in 300 s'
	fabric_set "$DEV" pma=ok
	assert_status 0 ibsteward port clear "$DEV/1"
	fabric_assert "$DEV" link_integrity=0
	nap 14
	assert_health ok
}

test_zeros_without_the_capability_are_not_trusted() {
	fabric_set "$DEV" link_integrity=15 pma=read_only
	defer fabric_set "$DEV" pma=ok
	fabric_set sw0 pma=driver
	load
	assert_health warning 'saturated at 15'
	far symbol_errors+=200
	assert_health critical 'symbol_errors at the far end: found 200'
}

test_uncorrectable_blocks_only_warn() {
	fabric_set "$DEV" fec_uncorrectable+=1000
	far fec_uncorrectable+=2000
	assert_health warning 'fec_uncorrectable: found 1000 in 300 s, wanted fewer than 1000 (the link is wearing out'
	assert_health warning 'fec_uncorrectable at the far end: found 2000'
}

test_a_link_below_what_both_ends_enable() {
	fabric_set "$DEV" speed=32
	defer resweep
	defer fabric_set "$DEV" speed=64
	nap 15
	assert_health warning 'downgraded: found 4x EDR, wanted 4x HDR (the SA has not confirmed'
	resweep
	nap 25
	assert_health critical 'downgraded: found 4x EDR, wanted 4x HDR (it has been faster'
	watch_events
	assert_contains "$EVENTS" 'rate_mbps=100000 previous_rate_mbps=200000'
	assert_json "$(ibsteward -j port show "$DEV")" '.ports[0] | [.lanes, .speed]' '[4,"EDR"]'

	fabric_set $FAR speed_enabled=32
	resweep
	load
	assert_health ok
}

test_clearing_takes_a_new_baseline_and_keeps_the_note() {
	far symbol_errors+=500
	fabric_set $FAR symbol_errors+=500
	watch_events
	assert_status 0 ibsteward port clear "$DEV/1" --note 'ticket 7: new cable'
	nap 13
	assert_health ok
	assert_events 'port_cleared note="ticket 7: new cable"'
	far symbol_errors+=100
	assert_health critical
}

test_the_clearing_comes_before_its_effect_in_the_history() {
	far symbol_errors+=500
	assert_health critical
	assert_status 0 ibsteward port clear "$DEV/1"
	nap 1
	assert_json "$(ibsteward -j events --kind health,port_cleared | jq -s .)" \
		'.[-2:] | map(.health // .event)' '["port_cleared","ok"]'
}

test_no_clearing_is_claimed_while_the_driver_hangs() {
	local first

	fabric_set "$DEV" pma_delay_ms=12000
	defer nap 13
	defer fabric_set "$DEV" pma_delay_ms=0
	watch_events
	ibsteward port clear "$DEV/1" 2>"$TMP/first" &
	first=$!
	nap 1
	run ibsteward port clear "$DEV/1"
	assert_contains "$stderr" 'the driver does not answer'
	wait $first && fail 'the first one succeeded'
	assert_contains "$(<"$TMP/first")" 'the driver does not answer'
	assert_events
}

test_removal_during_a_round() {
	local delay

	fabric_set fabric delay_us=300000
	defer fabric_set fabric delay_us=0
	for delay in 1.6 2.3 3.1 4; do
		rmmod ib_steward
		modprobe ib_steward peer_poll_ms=100
		nap $delay
	done
	fabric remove "$DEV"
	fabric add "$DEV"
	fabric_set fabric delay_us=0
	resweep
	assert_peer ok
}

# Last, as it leaves the subnet partitioned.
test_a_limited_member_is_told_that_the_sa_hides_it() {
	opensm_stop
	echo 'Default=0x7fff: ALL=limited, SELF=full;' >"$TMP/partitions"
	opensm_start sfab0 1 -s 0 -P "$TMP/partitions"
	load
	nap 5
	assert_health ok 'peer: found an SA that hides the far end'
	watch_set poll_ms=60000
	nap 7200
	fabric_reset_counts
	nap 8000
	fabric_get "$DEV" tx.sa
	assert_between "$REPLY" 2 50 'questions to the SA, one in 160 s at most'
}

run_tests
