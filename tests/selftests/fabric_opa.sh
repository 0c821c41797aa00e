#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The test fabric's Omni-Path subnet, judged by opa-basic-tools and opa-fm.
#
# vm-kernels: 6.12
# vm-layers: opa

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

# An STL InformInfo Set for every generic notice.
printf -v SUBSCRIBE '%s%0108x%s' 800380020000000000000000000000010003 0 \
	ffffffff000000000101ffff0000ffff0000001200ffffff

suite_setup() {
	fabric_load locals=1 hcas=0 opa_locals=1,1 opa_hcas=20 opa_base_lid=0x12340
	fabric_lid oh1 && HFI=$REPLY
	fabric_lid osw0 && SWITCH=$REPLY
	fabric_lid sopa1 && LOCAL=$REPLY
}

setup() {
	fabric reset
}

# query ATTRIBUTE LID [OPTION...]
query() {
	assert_status 0 opasmaquery -o "$1" -l "${@:2}"
}

test_node_table_spans_segments() {
	assert_status 0 opasaquery -o node
	assert_contains "$stdout" 'LID: 0x00012340 Type: FI  Name: sopa0'
	assert_contains "$stdout" 'LID: 0x00012358 Type: FI  Name: ofm0'
}

test_hfi_congestion() {
	fabric cc sopa1 0x90 0 000000010001070001020304
	query hficongset "$LOCAL"
	assert_matches "$stdout" 'SL Based.*Increase: 7.*Timer: 258.*Threshold: 3.*Min: 4'
	fabric cc oh1 0x91 0x01000000 000200014002ffff
	query hficongcon "$HFI"
	assert_matches "$stdout" 'Max CCTI: 2.*Entry 2: Shift 3, Multiplier: 16383'
	refute fabric cc oh1 0x91 0x01000000 0040 2>/dev/null
	assert_eq "$REPLY" 'MAD status 0x1c'
	fabric cc_log oh1 dlid=0x54321 sl=20
	query hficonglog "$HFI"
	assert_matches "$stdout" 'Local QP CN: 256.*SL: 20.*Remote LID: 344865'
}

test_switch_congestion() {
	fabric cc osw0 0x8e 0x01000000 8509000b
	query swportcong "$SWITCH"
	assert_matches "$stdout" 'Port 0:.*5.*9.*11'
	fabric cc_log osw0 slid=0x54321 sl=20 port=3
	query swconglog "$SWITCH"
	assert_matches "$stdout" 'Marked Ports:[[:space:]]+3,.*SLID: 344865.*SC: 20'
}

test_error_counters() {
	fabric_set oh1 link_integrity=5000000000 link_downed=300 uncorrectable=7 fm_config=9
	assert_status 0 opapmaquery -o geterrorcounters -l "$HFI" -n 0x2
	assert_matches "$stdout" 'Link Downed +300.*Local Link Integrity +5000000000'
	assert_matches "$stdout" 'Uncorrectable Errors +7'
	assert_matches "$stdout" 'FM Config Errors +9'
}

test_limited_key_is_refused() {
	fabric inject oh2 oh1 8001800100000000000000000000000100110000
	fabric_assert oh1 rcv_constraint=1
	fabric_assert oh1 tx.sm=0
}

test_traps_repeat_until_repressed() {
	fabric_set ofm dead=1
	fabric_set sopa1 desc=renamed
	fabric_wait sopa1 tx.sm.trap=3
	fabric_set ofm dead=0
	fabric_wait sopa1 rx.sm.repress=1
	nap 5
	fabric_assert sopa1 tx.sm.trap=4
	assert_matches "$(<"$FABRIC_DIR/opa_traps")" "^slid=$LOCAL .* trap=144 issuer=$LOCAL "
}

test_reports_follow_a_bounce() {
	fabric_set oh1 answer_reports=1
	fabric inject oh1 ofm "$SUBSCRIBE"
	fabric_assert fabric opa_subscriptions=1
	fabric_capture_start method=6
	fabric flap sopa1 down_ms=3000
	fabric_wait_active sopa1
	nap 5
	fabric_capture_read
	traps=''
	for index in "${!CAPTURE[@]}"; do
		fabric_capture_bytes "$index" 60 2
		traps+=" $((0x$REPLY))"
	done
	assert_eq "$traps" ' 128 65 128 64'
	fabric opa_restart
	fabric_assert fabric opa_subscriptions=0
}

test_opa_fm_brings_the_subnet_up() {
	fabric_unload
	fabric_load locals=1 hcas=0 opa_locals=1,1 opa_sm=0
	fabric_opafm_start
	defer fabric_opafm_stop
	assert fabric_all oh1-2 state=4
	assert_file /sys/class/infiniband/sopa1/ports/1/state '4: ACTIVE'
	fabric_set sopa1 desc=renamed
	fabric_opafm_wait 'CapabilityMask Change trap with OtherLocalChanges'
	fabric_assert sopa1 rx.sm.repress=1
	refute fabric_opafm_logged ERROR
}

run_tests
