#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "cc get" and "cc set" without OpenSM: on an InfiniBand subnet that has never
# had a manager, and on an Omni-Path one whose LIDs exceed 16 bits.
# shellcheck disable=SC2154  # name_lids and run set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

suite_setup() {
	fabric_load preset=1 locals=1 hcas=2 opa_locals=1 opa_base_lid=0x12340
	modprobe ib_steward
	fabric_wait_active locals
	name_lids sw0 sw1 h1 sopa0 oh1 oh2 osw0
}

setup() {
	fabric heal
	fabric_reset_counts
}

test_no_sa_tells_a_switch_from_an_hca() {
	cc_json get "$h1"
	shows type:hca, ,ca: ,table:
	cc_json get "$sw1"
	shows type:switch, ,switch: ,switch_port:
	cc_fails not_switch 'not a switch' set "$h1" switch threshold=1 -C sfab0
	cc_fails not_hca 'not an HCA' get "$sw0" table
	assert_sent 0 sm
	assert_sent 0 cc.set
}

test_no_sa_sets() {
	make_table 128
	cc_ok set "$h1" table "$TABLE" -C sfab0
	assert_they_read "$TABLE_VALUES" CT "$h1"
	cc_ok set self ca sl=1 timer=0x1234 -C sfab0
	raw_is sfab0 0x16 0 12 1234
	cc_fails unknown_blocks '48 or 32' set "$sw0" switch-port port=50 valid=1 threshold=2 -C sfab0
	cc_ok set "$sw0" switch-port port=50 valid=1 threshold=2 --ports-per-block 48 -C sfab0
	raw_is sw0 0x15 1 8 82
}

test_no_sa_no_such_port() {
	cc_fails no_port 'no such port' get "$sw1" switch-port port=100
	cc_fails no_port 'no such port' set "$sw1" switch-port port=100 valid=1 -C sfab0
	assert_sent 0 cc.set
	# Inside the last block, only reading back can tell.
	cc_fails mismatch 'port 40' set "$sw1" switch-port port=40 valid=1 -C sfab0
}

test_no_sa_cannot_find_a_guid() {
	fabric_guid h1
	assert_status 1 ibsteward cc get "guid:$REPLY" info
	assert_matches "$stderr" 'subnet (manager|administrator)'
}

test_omni_path_bare_get() {
	cc_ok get "$oh1" -C sopa0
	shows_attributes 'info ca table'
	assert_matches "$stdout" "^LID $oh1 .*log_length +96.*sl=0-31 "
	cc_ok get "$osw0" -C sopa0
	shows_attributes 'info switch switch_port'
}

test_omni_path_table_goes_in_one_set() {
	local dest

	for dest in "$oh1" self; do
		make_table 129 ${#dest}
		cc_ok set "$dest" table "$TABLE" -C sopa0
		cc_json get "$dest" table -C sopa0
		shows "entries:[$TABLE]"
	done
	fabric_get oh1 rx.cc.set
	assert_eq "$REPLY" 1 Sets
}

test_omni_path_ca() {
	cc_ok set "$oh1" ca sl=all timer=0x0102 increase=3 -C sopa0
	cc_ok set "$oh1" ca sl=31 min=5 trigger_threshold=4 -C sopa0
	raw_is oh1 0x90 0 186 030001020000030001020405
	cc_ok get "$oh1" ca -C sopa0
	assert_contains "$stdout" 'sl=0-30 timer=258 '
	assert_contains "$stdout" 'sl=31 timer=258 '
}

test_omni_path_switch() {
	cc_ok set "$osw0" switch victim_mask=1-3 threshold=9 -C sopa0
	raw_is osw0 0x8d 0 35 0e
	raw_is osw0 0x8d 0 68 90
	cc_ok set "$osw0" switch-port port=33 valid=1 threshold=15 -C sopa0
	raw_is osw0 0x8e 0x03000020 0 000000008f00000000000000
	cc_json get "$osw0" switch-port -C sopa0
	assert_json "$stdout" '[.nodes[0].switch_port[] | select(.valid) | .port]' '[33]'
}

test_omni_path_logs() {
	fabric cc_log oh1 count=20 dlid=0x54321 sl=17 qp=5 remote_qp=6
	cc_json get "$oh1" log -C sopa0
	shows count:20, "remote_lid:$((0x54321))," sl:17,
	fabric cc_log osw0 count=1 slid=0x12345 dlid=0x54321 port=7
	cc_json get "$osw0" log -C sopa0
	shows "slid:$((0x12345)),dlid:$((0x54321)),"
}

test_omni_path_refuses_what_it_lacks_by_name() {
	local attribute

	for attribute in key class-port-info timestamp; do
		assert_status 2 ibsteward -C sopa0 cc get "$oh1" $attribute
		assert_contains "$stderr" $attribute
	done
	assert_status 2 ibsteward -C sopa0 cc set "$oh1" key lease=1
	assert_sent 0 cc
}

test_omni_path_m_key() {
	fabric_set oh2 mkey=0xabc123 mkey_protect=2
	cc_fails no_answer key set "$oh2" table 0:0,0:1 -C sopa0 -t 50
	echo 0xabc123 >"$TMP/key"
	cc_ok set "$oh2" table 0:0,0:1 -C sopa0 --m-key-file "$TMP/key"
	IBSTEWARD_M_KEY=0xabc123 cc_ok get "$oh2" table -C sopa0
	assert_status 0 ibsteward ibccquery -C sopa0 -y 0xabc123 CT "$oh2"
	assert_contains "$stdout" 'CCT_Multiplier:..................1'

	# -y wins over the environment, and that over ibdiag.conf.
	mkdir -p /etc/infiniband-diags
	defer rm /etc/infiniband-diags/ibdiag.conf
	echo m_key=0xabc123 >/etc/infiniband-diags/ibdiag.conf
	assert_status 0 ibsteward ibccquery -C sopa0 CT "$oh2"
	echo m_key=1 >/etc/infiniband-diags/ibdiag.conf
	IBSTEWARD_M_KEY=0xabc123 assert_status 0 ibsteward ibccquery -C sopa0 CT "$oh2"
	IBSTEWARD_M_KEY=0xabc123 assert_status 255 ibsteward ibccquery -C sopa0 -y 0 CT "$oh2"
}

test_the_m_key_stays_secret() {
	local seen tracing=/sys/kernel/tracing

	echo 1 >$tracing/events/ib_steward/enable
	defer write_to $tracing/events/ib_steward/enable 0
	defer fabric_set oh1 mkey=0 mkey_protect=0
	fabric_set oh1 mkey=0x5ec2e75ec2e7 mkey_protect=2
	IBSTEWARD_M_KEY=0x5ec2e75ec2e7 cc_json get "$oh1" -C sopa0
	seen=$stdout$stderr$(ibsteward events)$(dmesg)$(<$tracing/trace)
	assert_contains "$seen" ib_steward_mad_post
	assert_lacks "${seen,,}" 5ec2e75ec2e7
	assert_lacks "$seen" $((0x5ec2e75ec2e7))
}

run_tests
