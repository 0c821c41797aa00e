#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The test fabric's products, planes, virtual functions and restarts, judged by
# OpenSM and infiniband-diags.
#
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

SYS=/sys/class/infiniband

teardown() {
	opensm_stop KILL
	fabric_unload
}

# diag TOOL ARGUMENT...: run a tool from sfab1, where the SM is not.
diag() {
	assert_status 0 "$1" -C sfab1 "${@:2}"
}

# shows NAME VALUE: the last tool printed this field.
shows() {
	assert_matches "$stdout"$'\n' "$1:?\\.+$2"$'\n'
}

# has_lines COUNT REGEX, in the output of the last tool.
has_lines() {
	assert_eq "$(grep -cE -e "$2" <<<"$stdout")" "$1" "/$2/ in $stdout"
}

lid() {
	fabric_lid "$1" && echo "$REPLY"
}

test_a_restarted_switch_has_forgotten_all() {
	local fresh

	fabric_load locals=1,1 hcas=1
	fabric_get sw1 cc_digest && fresh=$REPLY
	opensm_start sfab0 1
	diag ibccconfig SS "$(lid sw1)" 0x1f 0x2 0x4 15 8 3 1:5 7
	diag ibccconfig SP "$(lid sw1)" 1 1 0 5 9 11
	diag ibportstate "$(lid sw1)" 1 disable
	refute fabric_is sw1 cc_digest="$fresh"
	fabric_set sw1/36 symbol_errors=9
	opensm_stop
	fabric_set sw1 mkey=0x55 mkey_protect=2 pkeys=0x8001,0xffff

	fabric power sw1 off
	assert_status 255 smpquery -C sfab1 -t 20 -D nodeinfo 0,1,17
	fabric power sw1 on
	diag smpquery -D portinfo 0,1,17 0
	shows Lid 0
	shows SMLid 0
	diag smpquery -D portinfo 0,1,17 1
	shows LinkState Initialize
	diag smpquery -D switchinfo 0,1,17
	shows LinearFdbTop 0
	shows StateChange 1
	diag smpquery -D pkeys 0,1,17 0
	assert_contains "$stdout" '0: 0xffff 0x0000'

	opensm_start sfab0 1
	diag ibccquery SS "$(lid sw1)"
	shows Threshold 0x00
	shows Marking_Rate 0
	fabric_assert sw1 cc_digest="$fresh"
	diag perfquery -x "$(lid sw1)" 36
	shows SymbolErrorCounter 0
	shows LinkDownedCounter 0
	diag perfquery "$(lid sw0)" 17
	shows LinkDownedCounter 1
}

test_a_restarted_host_leaves_its_link_down_at_the_switch() {
	fabric_load locals=1,1,1 hcas=1
	opensm_start sfab0 1
	for host in h1 sfab2; do
		fabric_set $host symbol_errors=5
		fabric power $host off
		nap 30
		fabric power $host on
		fabric_wait_active $host
		diag perfquery "$(lid $host)" 1
		shows SymbolErrorCounter 0
		shows LinkDownedCounter 0
	done
	diag perfquery "$(lid sw1)" 1
	shows LinkDownedCounter 1
}

test_a_replaced_node_has_new_guids() {
	fabric_load locals=1,1,1 hcas=1
	opensm_start sfab0 1
	for node in sfab2 h1 sw1; do
		fabric replace $node
	done
	opensm_signal HUP
	fabric_wait_active all
	assert_file $SYS/sfab2/node_guid 0200:0100:0100:0200
	diag saquery NodeRecord
	has_lines 3 'node_guid\.+0x02000100'
	has_lines 6 'node_guid'
	diag ibnetdiscover
	assert_matches "$stdout" '\[3\]."H-0200010001000200"\[1\]\(200010001000201\)[^"]*"sfab2"'
}

test_generations_agree_on_a_mode() {
	local up='Gbps Active/ *LinkUp[^"]*'

	fabric_load locals=1,1 hcas=5
	fabric_set switches model=quantum
	fabric_set hcas model=connectx6
	fabric_set h2 cable_speed=32
	fabric_set h3 model=connectx5
	fabric_set sw1/5 width_enabled=17
	fabric_set h4-5 model=hdr100
	opensm_start sfab0 1
	diag iblinkinfo -l
	assert_matches "$stdout" "4X +53.125 $up\"h1\" \\( \\)"
	assert_matches "$stdout" "4X +25.78125 $up\"h2\" \\( ?Could be 53.125 Gbps"
	assert_matches "$stdout" "4X +25.78125 $up\"h3\" \\( \\)"
	assert_matches "$stdout" "4X +25.78125 $up\"h4\" \\( ?Could be 53.125 Gbps"
	assert_matches "$stdout" "2X +53.125 $up\"h5\""
}

test_a_driver_may_report_another_speed_than_the_sa() {
	fabric_load locals=1,1 hcas=0
	fabric_set sw0 model=quantum2
	fabric_set sfab1 model=connectx7 driver_speed=4
	opensm_start sfab0 1
	assert_file $SYS/sfab1/ports/1/rate '40 Gb/sec (4X QDR)'
	diag saquery PortInfoRecord "$(lid sfab1)/1/0x80"
	shows LinkSpeedExtActive '106.25 Gbps'
}

test_switches_of_other_makes() {
	fabric_load locals=1,1 hcas=2
	fabric_set sw0 model=bull_quantum
	fabric_set sw1 model=sx6036
	opensm_start sfab0 1
	diag smpquery nodeinfo "$(lid sw0)"
	shows VendorId 0x00119f
	shows DevId 0x1bf0
	fabric_set sw1/2 symbol_errors=65535 rcv_errors=3
	diag perfquery "$(lid sw1)" 2
	shows SymbolErrorCounter 65535
	diag perfquery "$(lid sw1)" 255
	shows SymbolErrorCounter 0
	shows PortRcvErrors 3
	diag perfquery -x "$(lid sw1)" 2
	assert_contains "$stdout" 'CapMask2: 0x0000000'
}

test_aggregation_nodes() {
	local name='"Mellanox Technologies Aggregation Node"'

	fabric_load locals=1,1 hcas=2 aggregation=1
	opensm_start sfab0 1
	diag ibnetdiscover
	has_lines 2 '^devid=0xcf09'
	has_lines 1 "^\\[41\\].*$name lid $(lid an1) 4xHDR"
	has_lines 1 "^\\[65\\].*$name lid $(lid an0) 4xHDR"
	refute fabric unplug sw1/41 2>/dev/null
	fabric count cables
	assert_eq "$REPLY" 5
	fabric power sw1 off
	fabric_assert an1 lid=0
	nap 30
	fabric power sw1 on
	fabric_wait_active all
}

# sw1 is the leaf of h1 to h9. Its other chips are sw5 to sw7, and those of sw0 are sw2 to sw4.
test_planes() {
	local h9 plane

	has_planes || skip "this ib_mad cannot open a port that has only an SMI"
	fabric_load locals=1,1,1 hcas=9 planes=4 multiplane=4
	opensm_start sfab0 1
	fabric_wait_active ports
	h9=$(lid h9)
	diag ibnetdiscover
	has_lines 4 "^\\[[1-4]\\]\\(200000002000901\\).*\\[9\\].*# lid $h9 lmc 0 \"sw1\" lid [0-9]+ 1x"

	diag saquery LinkRecord
	has_lines 4 "FromLID\\.+$h9\$"
	has_lines 4 "ToLID\\.+$h9\$"
	diag saquery LinkRecord "$h9"
	has_lines 4 "FromLID\\.+$h9\$"
	diag saquery LinkRecord "$h9/3"
	shows ToLID "$(lid sw6)"
	shows ToPort 9
	diag saquery PortInfoRecord "$h9/3"
	shows EndPortLid "$h9"
	shows LinkWidthActive 1X
	diag saquery NodeRecord
	has_lines 4 'port_guid\.+0x0200000002000901'
	has_lines 4 "lid\\.+$h9\$"

	fabric_set h9/3 symbol_errors=7
	for plane in 1 2 3 4; do
		diag perfquery "$h9" $plane
		shows SymbolErrorCounter $((plane == 3 ? 7 : 0))
	done

	fabric_set sfab2/2 symbol_errors=5
	fabric_set sfab2/4 symbol_errors=6
	assert_eq "$(ls $SYS/sfab2/ports)" 1
	assert_file $SYS/sfab2/ports/1/rate '800 Gb/sec (4X XDR)'
	assert_file $SYS/sfab2/ports/1/counters/symbol_error 11
	assert_file $SYS/sfab2_smi/ports/4/counters/symbol_error 6
	fabric link sfab2/4 down
	assert_file $SYS/sfab2_smi/ports/4/state '1: DOWN'
	assert_file $SYS/sfab2/ports/1/state '4: ACTIVE'
}

test_virtual_functions() {
	fabric_load locals=1,1,1,1 hcas=0 vfs=12
	opensm_start sfab0 1
	assert_status 0 ibstat sfab3 1
	assert_matches "$stdout" 'State: Down.*state: LinkUp.*Base lid: 65535.*GUID: 0x0{16}'
	assert test $SYS/sfab3/device/physfn -ef $SYS/sfab0/device
	assert test $SYS/sfab0/device/virtfn1 -ef $SYS/sfab3/device
	refute test -e $SYS/sfab1/device/physfn

	fabric assign sfab3
	fabric_wait_active sfab3
	assert_status 0 ibstat sfab3 1
	assert_matches "$stdout" 'State: Active.*GUID: 0x0200000001000301'
	assert_status 255 smpquery -C sfab3 -t 20 -D nodeinfo 0,1
	refute cat $SYS/sfab3/ports/1/counters/symbol_error 2>/dev/null
	fabric release sfab3
	assert_file $SYS/sfab3/node_guid 0000:0000:0000:0000
}

run_tests
