#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The test fabric's performance agents, widths and speeds, judged by infiniband-diags.
#
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

suite_setup() {
	fabric_load locals=1,1 hcas=3
	fabric_set all speed=64
	fabric_set h2 speed=32
	fabric_set h3 width=1
	opensm_start sfab0 1
	fabric_wait_active all
	fabric_lid h1 && H1=$REPLY
	fabric_lid sw1 && SW1=$REPLY
	fabric_lid sfab1 && LOCAL=$REPLY
}

diag() {
	assert_status 0 "$1" -C sfab1 "${@:2}"
}

# shows NAME VALUE: the last tool printed this field.
shows() {
	assert_matches "$stdout"$'\n' "$1:?\\.+$2"$'\n'
}

test_switch_has_wide_errors() {
	fabric_set sw1/1 symbol_errors+=70000 link_integrity+=20 xmit_discards+=3 \
		xmit_wait+=5000000000 xmit_data+=6000000000
	diag perfquery "$SW1" 1
	assert_contains "$stdout" 'CapMask: 0x5300'
	shows SymbolErrorCounter 65535
	shows LocalLinkIntegrityErrors 15
	shows PortXmitWait 4294967295
	diag perfquery -R "$SW1" 1
	fabric_assert sw1/1 symbol_errors=0

	diag perfquery -x -r "$SW1" 1
	assert_contains "$stdout" 'CapMask2: 0x0000002'
	shows SymbolErrorCounter 70000
	shows LocalLinkIntegrityErrors 20
	shows PortXmitDiscards 3
	shows PortXmitWait 5000000000
	shows PortXmitData 6000000000
	diag perfquery -x "$SW1" 1
	shows SymbolErrorCounter 0
	shows PortXmitWait 0
}

test_all_ports_are_summed() {
	fabric_set sw1/2 rcv_errors=60000
	fabric_set sw1/3 rcv_errors=7000
	diag perfquery -x "$SW1" 255
	shows PortSelect 255
	shows PortRcvErrors 67000
	diag perfquery "$SW1" 255
	shows PortRcvErrors 65535
}

test_hca_has_wide_errors_with_newer_firmware() {
	fabric_set sfab1 link_integrity+=20
	diag perfquery -x "$LOCAL" 1
	assert_contains "$stdout" 'CapMask: 0x5A00 CapMask2: 0x0000000'
	assert_lacks "$stdout" LocalLinkIntegrityErrors
	fabric_set sfab1 pma_caps2=2
	diag perfquery -x "$LOCAL" 1
	shows LocalLinkIntegrityErrors 20
	assert_file /sys/class/infiniband/sfab1/ports/1/counters/local_link_integrity_errors 15
}

test_driver_answers() {
	fabric_set h1 pma=driver pma_caps2=2 symbol_errors=9 xmit_wait=8
	defer fabric heal
	diag perfquery "$H1" 1
	assert_contains "$stdout" 'CapMask: 0x200'
	shows SymbolErrorCounter 9
	shows PortXmitPkts 0
	diag perfquery -x "$H1" 1
	assert_contains "$stdout" 'CapMask2: 0x0000000'
}

test_fec_and_tick() {
	fabric_set sw1/1 fec_corrected+=5000000000 fec_uncorrectable=12
	diag perfquery -T "$SW1" 1
	shows PortFECCorrectableBlockCtr 4294967295
	shows PortFECUncorrectableBlockCtr 12
	diag perfquery -c "$SW1" 1
	shows Tick 0x07
}

test_width_and_speed() {
	diag iblinkinfo -l
	assert_matches "$stdout" '4X +53.125 Gbps Active/ *LinkUp[^"]*"h1" \( \)'
	assert_matches "$stdout" '4X +25.78125 Gbps Active/ *LinkUp[^"]*"h2" \( ?Could be 53.125 Gbps'
	assert_matches "$stdout" '1X +53.125 Gbps Active/ *LinkUp[^"]*"h3" \( ?Could be 4X'
	diag saquery PortInfoRecord "$SW1/2/0x80"
	shows LinkSpeedExtActive '25.78125 Gbps'
	shows LinkSpeedExtEnabled '14.0625 Gbps or 25.78125 Gbps or 53.125 Gbps'
	diag saquery LinkRecord "$H1/1"
	shows ToLID "$SW1"
	shows ToPort 1
}

run_tests
