#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "cc top" on a fat tree whose counters rise at set rates.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/links.sh"

suite_setup() {
	fat_tree_start -l 1
}

setup() {
	fabric heal
	zero_counters
	fabric reset
}

# top STATUS ARGUMENT...
top() {
	assert_status "$1" ibsteward -C sfab1 cc top "${@:2}"
}

test_a_quiet_fabric() {
	fabric_set ports xmit_wait=1000000000
	traffic sw1/1 0 99
	top 0
	lines_are '0 of the 60 ports read waited in 2 s, with 0 likely roots'
	fabric_assert fabric pm.set=0
	fabric_assert fabric cc=0
}

test_a_restart_of_the_sm_puts_no_waiting_on_another_switch() {
	fabric_set sw2/1 xmit_wait=4000000000
	(nap 5 && swap_lids sw1 sw2 -l 1) &
	top 0 --for 30s
	wait $!
	lines_are '0 of the 60 ports read waited in 30 s, with 0 likely roots'
}

test_bull_s_quantum_has_the_unit_of_nvidia_s() {
	afterwards fabric_set sw1 model=quantum
	fabric_set sw1 model=bull_quantum
	resweep
	traffic sw1/2 60 10
	top 0
	line_is 2 '######....  60%  *sw1/2 -> h2/1  likely root: a slow receiver'
}

test_a_slow_receiver() {
	traffic sw1/2 60 10
	traffic sw4/3 80 10
	traffic sw2/33 70 5
	traffic h5 2 5
	top 0
	lines_are 'WAITING          SENDING          PORT' \
		'######....  60%  #.........  10%  sw1/2 -> h2/1  likely root: a slow receiver' \
		'########..  80%  #.........  10%  sw4/3 -> sw1/33  likely victim of sw1/2' \
		'#######...  70%  *   5%  sw2/33 -> sw4/5  likely victim of sw1/2' \
		'              ?  *   5%  h5/1 -> sw2/1  likely victim of sw1/2; wait +*, unit unknown' \
		'4 of the 60 ports read waited in 2 s, with 1 likely root'
}

test_an_incast() {
	traffic sw3/4 0 98
	traffic sw4/7 50 49
	traffic sw5/7 45 49
	fabric_set sw4/7 xmit_discards=5
	(nap 5 && fabric_set sw5/7 xmit_discards+=7) &
	top 0 -j --for 10s
	wait $!
	assert_json "$stdout" '[.top[] | [.from.name, .from.port, .likely, .waiting_permille,
		.sending_permille, .xmit_discards]]' \
		'[["sw3",4,"incast",0,980,0],["sw4",7,"victim",500,490,0],["sw5",7,"victim",450,490,7]]'
	assert_json "$stdout" '[.top[0].to.name, .top[0].victims, .top[1].root.name]' '["h12",2,"sw3"]'
}

test_a_degraded_trunk() {
	defer resweep
	defer fabric_set sw1/35 width=2
	fabric_set sw1/35 width=1
	resweep
	traffic sw1/35 0 24
	traffic h1 30 12
	traffic sw5/5 0 24
	traffic sw3/33 0 95
	traffic h9 15 80
	top 0
	line_is 2 '..........   0%  ##########  96%  sw1/35 -> sw5/3  likely root: a degraded link, at 1x HDR'
	line_is 3 '*  sw3/33 -> sw4/7  likely root: a full trunk'
	line_is 4 '*  h1/1 -> sw1/1  likely victim of sw1/35;*'
	line_is 5 '*  h9/1 -> sw3/1  likely victim of sw3/33;*'
}

test_units_follow_the_switch_s_generation() {
	defer resweep
	defer fabric_set switches pma_tick=7 vendor_id=0x2c9
	fabric_set sw1 pma_tick=31
	fabric_set sw2 pma_tick=3
	fabric_set sw3 pma_tick=31
	traffic sw0/33 5 0
	traffic sw1/33 5 0
	traffic sw2/33 5 0
	traffic sw3/33 50 0
	top 0
	line_is 2 '########..  80%  *  sw1/33 -> sw4/3'
	line_is 3 '*   5%  *  sw0/33 -> sw4/1'
	line_is 4 '              ?  *  sw3/33 -> sw4/7  wait +*, unit unknown: the usual one gives over 100%'
	line_is 5 '              ?  *  sw2/33 -> sw4/5  wait +*, unit unknown'
}

test_a_narrow_counter_that_fills_is_no_quiet_port() {
	defer fabric_set sw1 pma_caps2=2
	fabric_set sw1 pma_caps2=0
	traffic sw1/1 90 1
	top 0
	line_is 2 '              ?  *  sw1/1 -> h1/1  likely root: a slow receiver; *stuck*'
	top 1
	line_is 2 '*  sw1/1 -> h1/1  wait +0, the counter is stuck at its maximum'
	assert_contains "$stderr" '1 of 60 ports is not known'
}

test_a_silent_switch_is_named_and_dest_narrows() {
	fabric_set sw2 fault_class=pm dead=1
	traffic sw1/2 60 10
	top 1
	line_is 2 '*sw1/2 -> h2/1*'
	assert_contains "$stderr" 'sw2: no answer'
	fabric_lid h2
	top 0 "$REPLY"
	line_is 3 '1 of the 2 ports read waited*'
}

test_only_the_top_unless_all() {
	traffic ports 5 0
	top 0
	line_is 22 'and 40 more, which --all lists'
	top 0 --all
	line_is 62 '60 of the 60 ports*'
}

test_flows_are_named_and_totalled() {
	local h1 h5 h12

	fabric_lid h1 && h1=$REPLY
	fabric_lid h5 && h5=$REPLY
	fabric_lid h12 && h12=$REPLY
	fabric cc_log sw3 count=4 slid="$h1" dlid="$h12"
	fabric cc_log sw3 count=2 slid="$h5" dlid=$((h12 + 1))
	fabric cc_log sw4 count=3 slid="$h5" dlid="$h12"
	fabric cc_log sw4 slid=999 dlid="$h12"
	fabric cc_log h5 count=2 dlid="$h12" slid="$h5"
	top 0 --flows
	assert_contains "$stdout" "EVENTS  FLOW
     7  h5 -> h12
     4  h1 -> h12
     1  lid 999 -> h12
12 events of 3 flows in the logs of 20 of 20 nodes"

	fabric cc_log sw3 slid="$h1" dlid="$h12"
	fabric_set h2 cc=none
	top 1 -j --flows
	assert_json "$stdout" '[.flows[0].from, .flows[0].events, .logs_read]' '["h1",1,19]'
}

run_tests
