#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What is and is not held against a cable, with the default settings, on a fabric
# that is maintained. sfab1 is on port 10 of the leaf sw1, and OpenSM runs on sfab0.
#
# vm-kernels: 6.12
# vm-timeout: 1200
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

FAR=sw1/10

# subnet [PARAMETER=VALUE...]: HDR products, before any manager or watch.
subnet() {
	fabric_load locals=1,1 hcas=4 leaf_hcas=2 spines=1 "$@"
	fabric plug "$DEV" $FAR
	fabric_set switches model=quantum
	fabric_set locals model=connectx6
}

# start [OPENSM OPTION...]
start() {
	opensm_start sfab0 1 -s 0 "$@"
	fabric_wait_active locals
	load
}

load() {
	modprobe ib_steward
	DEV=sfab0 watch_set in_use=0 poll_ms=3600000
	nap 5
	watch_events
	fabric_reset_counts
}

teardown() {
	rmmod ib_steward
	opensm_stop KILL
	fabric_unload
	rm -rf "$TMP/since" "$TMP/opensm-sm" /var/lib/ibsteward
}

# health STATUS [OPTION...]
health() {
	assert_status "$1" ibsteward health "$DEV" "${@:2}"
}

far() {
	fabric_set $FAR "$@"
	nap 13
}

up() {
	opensm_signal HUP
	fabric_wait_active "$DEV"
	nap 5
}

# retrain PORT KEY=VALUE...: as when the link comes up again with another rate.
retrain() {
	fabric link "$DEV" down
	fabric_set "$@"
	fabric link "$DEV" up
	up
}

reboot() {
	ibsteward port keep
	rmmod ib_steward
	fabric power "$DEV" off
	nap 60
	fabric power "$DEV" on
	modprobe ib_steward
	ibsteward port keep
}

# never_critical SECONDS: while the port is active.
never_critical() {
	local second file

	watch_file health
	file=$REPLY
	for ((second = 0; second < $1; second++)); do
		read -r stdout <"$file"
		[[ $stdout != critical ]] || fail "after $second s: $(<"${file}_reason")"
		nap 1
	done
}

# restart_switch BOUNCES
restart_switch() {
	fabric power sw1 off
	fabric_set "$DEV" symbol_errors+=700
	nap 180
	assert_health critical 'state: found down'
	fabric power sw1 on
	fabric flap "$DEV" count="$1" down_ms=1500 up_ms=1000
	fabric_wait "$DEV" flaps_left=0
	fabric_set "$DEV" symbol_errors+=3000 link_recoveries+=20
	fabric_set $FAR symbol_errors+=900
	opensm_signal HUP
	fabric_wait_active "$DEV"
	nap 0.1
}

# Rates

test_an_older_cable_warns_until_its_rate_is_stated() {
	subnet
	fabric_set "$DEV" cable_speed=32
	start
	health 1
	assert_contains "$stdout" "downgraded: found 4x EDR, wanted 4x HDR (if that is by design, state the rate with 'ibsteward port set min_rate_mbps=N'"
	health 0 --rate EDR
	health 2 --rate HDR
	watch_set min_rate_mbps=100000
	assert_health ok
	watch_set min_rate_mbps=200000
	assert_health critical 'rate: found 100 Gb/s, wanted at least 200 Gb/s'
}

test_an_older_cable_lets_a_node_resume_that_was_drained_for_something_else() {
	subnet
	fabric_set "$DEV" cable_speed=32
	start
	health 1 --to-resume
	assert_contains "$stdout" unproven
	inject link_integrity+=1
	health 2 --to-resume
	nap 890
	health 1 --to-resume
	nap 15
	health 0 --to-resume
	health 1
	health 2 --to-resume --rate HDR
}

test_a_cable_that_has_been_faster_does_not_though_no_sa_confirms_it() {
	subnet
	start
	watch_set peer_poll_ms=0
	retrain "$DEV" cable_speed=32
	nap 1000
	health 1 --to-resume
	assert_matches "$stdout" '^WARNING sfab1/1 downgraded: .*the SA has not confirmed this'
}

test_clearing_accepts_a_slower_cable_for_good_but_no_slower_one() {
	subnet
	fabric_set "$DEV" cable_speed=32
	start
	assert_status 0 ibsteward port clear "$DEV/1"
	nap 5
	assert_health ok 'downgraded: found 4x EDR'
	reboot
	up
	assert_health ok 'downgraded: found 4x EDR'
	retrain "$DEV" width=16
	assert_health critical 'downgraded: found 2x EDR, wanted 4x HDR (it has been faster'
}

test_a_cable_that_has_been_faster_is_critical_also_after_a_reboot() {
	subnet
	start
	reboot
	retrain "$DEV" cable_speed=32
	assert_health critical 'downgraded: found 4x EDR, wanted 4x HDR (it has been faster'

	opensm_stop KILL
	reboot
	fabric link "$DEV" down
	fabric link "$DEV" up
	nap 5
	assert_health critical 'downgraded: found 4x EDR'
}

test_one_lane_is_critical_and_no_clearing_accepts_it() {
	subnet
	fabric_set "$DEV" width=1
	start
	assert_health critical 'downgraded: found 1x HDR, wanted 4x HDR (both ends enable that'
	run ibsteward port clear "$DEV/1"
	nap 5
	assert_health critical 'downgraded: found 1x HDR'
}

test_a_cap_on_the_speed_is_no_downgrade() {
	subnet
	start
	fabric link "$DEV" down
	fabric_set "$DEV" speed=32
	fabric_set $FAR speed_enabled=32
	fabric link "$DEV" up
	opensm_signal HUP
	fabric_wait_active "$DEV"
	never_critical 20
	health 0 --ignore flap
	assert_lacks "$stdout" downgraded
}

test_a_slower_switch_is_no_downgrade() {
	subnet
	fabric_set sw2 model=switch_ib2
	start
	fabric plug "$DEV" sw2/10
	opensm_signal HUP
	fabric_wait_active "$DEV"
	never_critical 20
	health 0 --ignore flap
	assert_matches "$stdout" 'rate: found 100 Gb/s.*sw2/10$'
}

test_a_driver_that_understates_the_rate_is_not_believed() {
	subnet
	fabric_set "$DEV" driver_speed=4
	opensm_start sfab0 1 -s 0
	fabric_wait_active locals
	modprobe ib_steward
	health 1 --rate 200
	assert_contains "$stdout" 'the SA is yet to confirm this'
	watch_set min_rate_mbps=200000
	never_critical 10
	health 0 --rate 200
	health 2 --rate 400
	assert_health ok 'rate: found 200 Gb/s'
	fabric_reset_counts
	nap 500
	fabric_get "$DEV" tx.sa
	assert_between "$REPLY" 0 5
}

# Restarts

test_a_switch_that_restarts_is_not_held_against_the_cable() {
	local bounces

	subnet
	start
	for bounces in 1 4 3; do
		restart_switch $bounces
		never_critical 15
		health 1
		assert_contains "$stdout" 'restarted at sw1/10: found a new start'
		assert_contains "$stdout" 'link_downs: found stable for'
		nap 870
		health 1 --to-resume
		nap 30
		health 0 --to-resume
	done
	assert_watch traps_automatic=0
	watch_events
	assert_lacks "$EVENTS" threshold
	assert_lacks "$EVENTS" counter_reset
}

test_a_restart_is_seen_though_the_switch_s_link_downs_were_stuck() {
	subnet
	fabric_set sw1 pma_caps2=0
	fabric_set $FAR link_downed=255
	start
	restart_switch 4
	never_critical 15
	assert_health warning 'restarted at the far end'
}

test_a_restart_is_forgiven_when_a_silent_switch_answers_at_last() {
	subnet
	start
	fabric_set sw1 fault_class=pm dead=1
	restart_switch 4
	never_critical 200
	assert_health warning 'a restart of the other end may explain them'
	fabric heal
	nap 700
	health 0 --ignore recovering
}

test_a_new_switch_is_not_held_against_the_cable() {
	subnet
	start
	far symbol_errors+=500
	fabric power sw1 off
	nap 600
	fabric replace sw1
	fabric_set "$DEV" symbol_errors+=3000
	up
	never_critical 15
	nap 900
	health 0 --to-resume
}

test_long_outages_that_the_switch_has_counted_are_flaps() {
	local outage

	subnet
	start
	for outage in 1 2 3; do
		fabric link "$DEV" down
		nap 180
		fabric link "$DEV" up
		up
		((outage == 3)) || assert_health warning 'link_downs: found 1 in 300 s'
		nap 1000
	done
	assert_health critical 'link_downs: found 3 in 86400 s, wanted fewer than 3 (the link keeps dropping'
	assert_watch traps_automatic=1
}

test_a_manager_that_clears_counters_makes_no_restart_of_a_flap() {
	subnet
	fabric_set $FAR xmit_data=1000000
	start
	fabric link "$DEV" down
	nap 60
	fabric_set $FAR link_downed=0
	fabric link "$DEV" up
	up
	health 1
	assert_contains "$stdout" 'link_downs: found 1 in 300 s'
	assert_lacks "$stdout" restarted
}

test_a_restart_excuses_neither_endless_bounces_nor_later_errors() {
	subnet
	start
	restart_switch 8
	nap 15
	assert_health critical 'link_downs: found 4 in 300 s'

	ibsteward port clear "$DEV/1" >/dev/null
	nap 15
	restart_switch 1
	nap 135
	far symbol_errors+=100
	assert_health critical 'symbol_errors at the far end: found 100 in 300 s'
}

# Whose errors they are

test_errors_stay_with_the_port_that_counted_them() {
	subnet
	start
	far symbol_errors+=500
	health 2
	fabric plug "$DEV" sw1/11
	up
	health 1
	assert_contains "$stdout" 'cable: sfab1/1 <-> sw1/11'
	assert_lacks "$stdout" symbol_errors
}

test_nor_do_they_move_with_a_cable_while_the_host_is_off() {
	subnet
	start
	far symbol_errors+=500
	ibsteward port keep
	rmmod ib_steward
	fabric plug "$DEV" sw1/11
	up
	load
	ibsteward port keep
	health 0
	assert_lacks "$stdout" symbol_errors
}

# The switches sw1 and sw2 get each other's LIDs, and no port is told.
swap_lids() {
	local one other

	opensm_stop
	fabric_guid sw1
	one=$REPLY
	fabric_guid sw2
	other=$REPLY
	sed -i "s/^$one/X/; s/^$other/$one/; s/^X/$other/" "$TMP/opensm-sm/guid2lid"
	opensm_start sfab0 1 -s 0 -F "$TMP/quiet.conf"
}

start_quietly() {
	echo 'no_clients_rereg TRUE' >"$TMP/quiet.conf"
	start -F "$TMP/quiet.conf"
}

test_another_switch_s_errors_do_not_come_with_its_lid() {
	subnet
	fabric_set sw2/10 symbol_errors=5000
	start_quietly
	swap_lids
	never_critical 30
	assert_health ok
	far symbol_errors+=100
	assert_health critical 'symbol_errors at the far end: found 100 in'
}

test_a_lid_that_moves_to_a_clean_switch_hides_nothing_for_long() {
	subnet
	start_quietly
	swap_lids
	fabric_set $FAR symbol_errors+=5000
	nap 675
	assert_health critical 'symbol_errors at the far end: found 5000 in'
}

test_errors_whose_lid_the_sa_cannot_confirm_warn_until_it_can() {
	subnet
	start
	opensm_signal STOP
	nap 700
	health 0 --ignore subnet
	far symbol_errors+=5000
	nap 70
	assert_health warning 'peer at the far end: found no counters for'
	assert_health warning 'the SA does not say whose its LID is'
	opensm_signal CONT
	nap 100
	assert_health critical 'symbol_errors at the far end: found 5000 in'
}

# Silence

test_errors_from_a_silence_count_once_the_far_end_answers() {
	subnet
	start
	fabric_set sw1 fault_class=pm dead=1
	nap 30
	assert_health ok
	nap 1200
	health 1 --brief
	assert_matches "$stdout" '^peer: no counters for 12[0-9]+ s at sw1/10 on sfab1/1'
	health 1 --to-resume
	fabric_set $FAR symbol_errors+=5000
	fabric heal
	nap 670
	assert_health critical 'symbol_errors at the far end'
	assert_watch traps_automatic=1
}

test_few_errors_in_a_long_silence_are_not_a_burst() {
	subnet
	start
	watch_set poll_ms=10000
	fabric_set sw1 fault_class=pm dead=1
	nap 7300
	fabric_set $FAR symbol_errors+=130
	fabric heal
	nap 670
	assert_health warning 'they may have come at once'
}

test_a_far_end_that_stopped_still_warns_after_a_reboot_until_cleared() {
	subnet
	start
	fabric_set sw1 fault_class=pm dead=1
	nap 100
	reboot
	up
	nap 20
	assert_health warning 'no counters for'
	ibsteward port clear "$DEV/1" >/dev/null
	nap 100
	assert_health ok 'only this end is judged'
}

# Stuck counters

test_a_counter_that_was_stuck_before_the_load_hides_no_errors() {
	subnet
	fabric_set "$DEV" pma_caps2=0 link_integrity=15
	start
	inject link_integrity+=5
	assert_health critical 'link_integrity_errors: found 5 in 300 s'
}

test_a_stuck_counter_keeps_the_node_out_until_it_counts_again() {
	subnet
	fabric_set sw1 pma_caps2=0
	fabric_set $FAR symbol_errors=65535 rcv_errors=7
	start
	nap 1000
	health 1 --to-resume
	assert_contains "$stdout" "symbol_errors at sw1/10: found saturated at 65535, wanted counting (errors go unseen: run 'ibsteward port clear')"
	reboot
	assert_health warning 'saturated at 65535'
	up
	fabric_assert fabric pm.set=0

	: >"$TMP/since"
	watch_events
	assert_status 0 ibsteward port clear "$DEV/1"
	assert_lacks "$stdout" saturated
	fabric_get $FAR symbol_errors rcv_errors
	assert_eq "$REPLY" '0 7'
	watch_events
	assert_contains "$EVENTS" 'counter_cleared counter=symbol_errors value=0 far_end=1'
	nap 100
	fabric_assert fabric pm.set=1
}

test_a_cable_that_is_still_bad_after_its_repair_fails_again() {
	subnet
	fabric_set sw1 pma_caps2=0
	start
	far symbol_errors+=70000
	assert_health critical "repair the link, then run 'ibsteward port clear'"
	assert_status 0 ibsteward port clear "$DEV/1" --note reseated
	far symbol_errors+=5000
	assert_health critical 'symbol_errors at the far end: found 5000 in 300 s'
}

test_clearing_sends_no_set_unless_a_counter_is_stuck() {
	subnet
	start
	far symbol_errors+=70000
	assert_status 0 ibsteward port clear "$DEV/1"
	nap 30
	fabric_assert fabric pm.set=0
	assert_health ok
}

test_a_clearing_that_fails_or_comes_too_late_leaves_the_warning() {
	subnet
	fabric_set sw1 pma_caps2=0 pma=read_only
	fabric_set $FAR symbol_errors=65535
	start
	run ibsteward port clear "$DEV/1"
	assert_health warning 'clearing it failed'

	fabric_set sw1 pma=ok fault_class=pm dead=1
	run ibsteward port clear "$DEV/1"
	assert_contains "$stdout" 'saturated at 65535'
	nap 100
	fabric heal
	fabric_reset_counts
	nap 200
	fabric_assert fabric pm.set=0
	assert_health warning 'saturated at 65535'
}

test_a_clearing_never_goes_to_a_switch_that_has_taken_the_lid() {
	subnet
	fabric_set switches pma_caps2=0
	fabric_set sw2/10 symbol_errors=65535
	start_quietly
	swap_lids
	assert_status 0 ibsteward port clear "$DEV/1"
	nap 30
	fabric_assert fabric pm.set=0
}

# Others

test_discards_are_congestion_unless_the_link_went_down() {
	subnet
	start
	far xmit_discards+=100
	assert_health warning 'congestion at the far end: found 100 discards in 300 s'
	nap 300
	assert_health ok
	fabric_set $FAR xmit_discards+=5000
	fabric flap "$DEV" count=1 down_ms=100 active=1
	nap 20
	health 0 --ignore flap
}

test_steady_discards_warn_steadily_and_leave_the_sa_alone() {
	local reading

	subnet
	start
	far xmit_discards+=200
	fabric_reset_counts
	for ((reading = 0; reading < 100; reading++)); do
		far xmit_discards+=50
		assert_health warning 'congestion at the far end'
	done
	fabric_get "$DEV" tx.sa
	assert_between "$REPLY" 4 8
	health 0 --to-resume
}

test_another_switch_s_discards_begin_no_warning() {
	subnet
	fabric_set $FAR xmit_discards=5000
	fabric_set sw2/10 xmit_discards=20
	start_quietly
	swap_lids
	nap 30
	fabric_set sw2/10 xmit_discards+=500
	nap 30
	assert_health ok
	far xmit_discards+=100
	assert_health warning 'congestion at the far end'
}

test_an_idle_port_asks_the_sa_at_most_once_in_160_s() {
	subnet
	start
	watch_set poll_ms=60000
	nap 32000
	fabric_get "$DEV" tx.sa
	assert_between "$REPLY" 50 200
}

test_a_switch_s_new_name_is_learnt() {
	subnet
	start
	fabric_set sw1 desc=leaf7
	opensm_signal HUP
	nap 675
	health 0
	assert_contains "$stdout" 'cable: sfab1/1 <-> leaf7/10'
}

# Plane 3 of sfab1 leads to this port of a further chip of sw0.
THIRD=sw3/2

start_planes() {
	has_planes || skip 'this kernel has no planes'
	fabric_load locals=1,1 hcas=1 planes=4 multiplane=2
	start
}

test_every_plane_is_read_and_named() {
	start_planes
	assert_health ok
	nap 200
	fabric_get "$DEV" tx.all
	assert_between "$REPLY" 80 200
	fabric_set "$THIRD" symbol_errors+=500
	nap 25
	assert_health critical 'symbol_errors at the far end: found 500 in 300 s on plane 3,'
}

test_a_stuck_counter_of_one_plane_keeps_the_node_out_until_it_is_cleared() {
	has_planes || skip 'this kernel has no planes'
	fabric_load locals=1,1 hcas=1 planes=4 multiplane=2
	fabric_set switches pma_caps2=0
	fabric_set "$THIRD" symbol_errors=65535
	start
	nap 1000
	health 1 --to-resume
	assert_contains "$stdout" 'found saturated at 65535 on plane 3, wanted counting (errors go unseen'
	watch_events
	fabric_set sw2/2 symbol_errors+=500
	nap 25
	assert_health critical 'found 500 in 300 s on plane 2,'
	watch_events
	assert_lacks "$EVENTS" counter_saturated

	assert_status 0 ibsteward port clear "$DEV/1"
	assert_lacks "$stdout" saturated
	fabric_assert fabric pm.set=1
	fabric_set "$THIRD" symbol_errors+=70000
	nap 4000
	assert_health critical 'saturated at 65535 on plane 3,'
}

test_a_plane_that_is_not_read_is_named() {
	start_planes
	fabric_set "${THIRD%/*}" fault_class=pm dead=1
	nap 30
	assert_health warning 'peer: found no counters from the far end on plane 3,'
	fabric_set "$THIRD" symbol_errors+=500
	fabric heal
	nap 30
	assert_health critical 'on plane 3,'
}

test_a_driver_that_sends_nothing_leaves_every_plane_unread() {
	start_planes
	fabric_set "$DEV" post_eperm=1
	nap 100
	assert_health warning 'peer at the far end: found no counters for'
	fabric_set "$DEV" post_eperm=0
	nap 200
	health 0 --ignore subnet
}

test_a_switch_with_several_planes_may_restart() {
	local chip

	start_planes
	fabric_set "$THIRD" symbol_errors=10
	nap 25
	for chip in sw2 sw3 sw4; do
		fabric power $chip off
	done
	fabric link "$DEV/1" down
	nap 100
	fabric_set sw0/2 link_downed=0
	fabric link "$DEV/1" up
	for chip in sw2 sw3 sw4; do
		fabric power $chip on
	done
	fabric_set "$DEV/2" symbol_errors+=3000
	opensm_signal HUP
	fabric_wait_active "$DEV"
	nap 40
	health 1
	assert_contains "$stdout" restarted
	assert_lacks "$stdout" symbol_errors
}

test_a_plane_without_a_link_is_a_lost_lane_until_it_has_one() {
	start_planes
	fabric link "$DEV/4" down
	opensm_signal HUP
	nap 30
	assert_health critical 'downgraded: found 3x XDR, wanted 4x XDR (it has been faster'
	assert_health critical 'on plane 4, wanted those of every plane (the SA shows no link there'
	ibsteward port keep
	rmmod ib_steward
	load
	ibsteward port keep
	nap 1000
	assert_health critical 'on plane 4,'
	fabric link "$DEV/4" up
	opensm_signal HUP
	nap 675
	assert_health ok
}

run_tests
