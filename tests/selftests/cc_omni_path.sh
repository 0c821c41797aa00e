#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Congestion settings on Omni-Path, with Debian's opasmaquery reading them back.
# vm-kernels: 6.12
# vm-layers: opa
# shellcheck disable=SC2154  # run sets $stdout and $stderr

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

PROFILE=$TMP/profile.conf

load() {
	fabric_unload
	fabric_load preset=1 locals=1 hcas=1 opa_locals=1 "$@"
	fabric_lid oh1
	HFI=$REPLY
	fabric_lid osw1
	SWITCH=$REPLY
}

suite_setup() {
	load
	modprobe ib_steward
}

setup() {
	fabric_reset_counts
}

cc() {
	assert_status 0 ibsteward -C sopa0 cc "$@"
}

# theirs ATTRIBUTE LID [OPTION...]: what opasmaquery reads, as lines of NAME=VALUE.
theirs() {
	assert_status 0 opasmaquery -g -o "$1" -l "$2" "${@:3}"
	stdout=$'\n'$(sed -E 's/[. ]*: */=/; s/ +$//; s/^ +//' <<<"$stdout")$'\n'
}

# they_read PREFIX NAME=VALUE...
they_read() {
	local line

	for line in "${@:2}"; do
		assert_contains "$stdout" $'\n'"$1$line"$'\n'
	done
}

# write_table COUNT [INDEX]: entry n is 1:n, but the one at INDEX is 2:5.
write_table() {
	awk -v count="$1" -v odd="${2:--1}" 'BEGIN {
		printf "cc_cct "
		for (i = 0; i < count; i++)
			printf "%s%s", i ? "," : "", i == odd ? "2:5" : "1:" i
		print "" }' >"$PROFILE"
}

test_hfi_setting() {
	cc set "$HFI" ca sl=31 timer=515 increase=6 trigger_threshold=7 min=8
	theirs hficongset "$HFI"
	they_read 'HFICongestionEntryList[31].' CCTI_Timer=0x203 CCTI_Increase=0x6 \
		TriggerThreshold=0x7 CCTI_Min=0x8
}

test_enhanced_port_0() {
	assert_status 1 ibsteward -C sopa0 cc set "$SWITCH" ca sl=31 timer=515
	fabric_set osw1 cct_blocks=2
	defer fabric_set osw1 cct_blocks=0
	cc set "$SWITCH" ca sl=31 timer=515
	theirs hficongset "$SWITCH"
	they_read 'HFICongestionEntryList[31].' CCTI_Timer=0x203
}

test_switch_setting() {
	cc set "$SWITCH" switch victim_mask=1,33 threshold=9 packet_size=8 marking_rate=300
	theirs swcongset "$SWITCH"
	they_read '' Threshold=0x9 Packet_Size=0x8 Marking_Rate=0x12c \
		"Victim_Mask=$(printf '%016x ' 0 0 0)0000000200000002"
}

test_switch_port_setting() {
	cc set "$SWITCH" switch-port port=33 valid=1 threshold=11 packet_size=3 marking_rate=400
	theirs swportcong "$SWITCH" -b 33,1
	they_read 'Elements[33].' Valid=0x1 Threshold=0xb Packet_Size=0x3 Marking_Rate=0x190
}

test_table() {
	write_table 65
	cc apply "$PROFILE" "$HFI"
	fabric_assert fabric cc.set=1
	theirs hficongcon "$HFI" -b 0,2
	they_read '' CCTI_Limit=0x40
	they_read 'CCT_Block_List[0].CCT_Entry_List[63].s.' CCT_Shift=0x1 CCT_Multiplier=0x3f
	they_read 'CCT_Block_List[1].CCT_Entry_List[0].s.' CCT_Shift=0x1 CCT_Multiplier=0x40
}

# Reading clears the map of SLs, so each reader gets an event of its own.
test_log() {
	local event='count=1 sl=20 qp=66051 remote_qp=263430 dlid=9'

	fabric cc_log oh1 "$event"
	assert_status 0 opasmaquery -o hficonglog -l "$HFI"
	assert_matches "$stdout" 'SLs:\s+20, .*Local QP CN: 66051.*Remote QP CN 263430.*LID: 9'
	fabric cc_log oh1 "$event"
	cc get "$HFI" log
	assert_matches "$stdout" 'sls +20.*local_qp=66051 remote_lid=9 remote_qp=263430 sl=20'
}

# hfi1 refuses a limit beyond the blocks in the MAD, and one MAD holds 15 of its 31.
test_a_table_that_no_mad_holds() {
	write_table 1984
	cc apply "$PROFILE" "$HFI"
	fabric_assert fabric cc.set=3
	assert_status 0 ibsteward -j -C sopa0 cc get "$HFI" table
	assert_json "$stdout" '.nodes[0].table.entries == [range(1984) | "1:\(.)"]'

	write_table 1984 3
	cc apply --changed-only "$PROFILE" "$HFI"
	fabric_assert fabric cc.set=6
	cc diff "$PROFILE" "$HFI"

	write_table 1985
	assert_status 2 ibsteward -C sopa0 cc apply "$PROFILE" "$HFI"
	assert_contains "$stdout$stderr" 'at most 1984'
	fabric_assert fabric cc.set=6
}

test_without_the_sa() {
	defer fabric heal
	fabric_set ofm dead=1
	assert_status 0 ibsteward -j -C sopa0 cc get "$SWITCH"
	assert_json "$stdout" '.nodes[0] | [.type, (.switch_port | length)]' '["switch",37]'
}

test_a_node_outside_the_management_partition_reaches_only_itself() {
	defer fabric_set sopa0 pkeys=0x8001,0x7fff,0xffff
	fabric_set sopa0 pkeys=0x8001,0x7fff
	fabric event sopa0 pkey_change
	wait_for file_is /sys/class/infiniband/sopa0/ports/1/pkeys/2 0x0000
	cc set self ca sl=0 timer=5
	assert_status 1 ibsteward -C sopa0 cc set "$HFI" ca sl=0 timer=5
	assert_contains "$stderr" 'management partition'
}

# hfi1 reports a port_control of 0 until its first Set, and 1 ever after.
test_hfis_that_were_never_configured_are_restored() {
	load
	write_table 3
	printf 'cc_ca_cong_setting_%s\n' 'control_map 1' 'port_control 1' 'ccti_timer 0 9' >>"$PROFILE"
	cc save all
	echo "$stdout" >"$TMP/fresh.json"
	assert_json "$stdout" '[.version, .states[].ca.port_control // empty]' '[1,0]'
	cc diff "$TMP/fresh.json"

	fabric_set oh2 reject=1 reply_method=2 reply_attr=0x91
	assert_status 1 ibsteward -C sopa0 -j cc apply --rollback-on-failure "$PROFILE" all
	assert_json "$stdout" '[.failed, .rollback.restored, .rollback.failed]' '[1,4,0]'

	cc apply "$PROFILE" all
	assert_status 3 ibsteward -C sopa0 cc diff "$TMP/fresh.json"
	cc apply "$TMP/fresh.json"
	cc diff "$TMP/fresh.json"
	theirs hficongset "$HFI"
	they_read 'HFICongestionEntryList[0].' CCTI_Timer=0x0
}

# OpenSM writes the line with 0 into every new file, and people leave it out.
test_a_profile_needs_no_port_control() {
	local line map

	for map in 1 0xffffffff; do
		for line in '' 'cc_ca_cong_setting_port_control 0x0000'; do
			load
			printf '%s\n' "$line" "cc_ca_cong_setting_control_map $map" \
				'cc_ca_cong_setting_ccti_timer 0 9' >"$PROFILE"
			cc apply "$PROFILE" "$HFI"
			theirs hficongset "$HFI"
			they_read 'HFICongestionEntryList[0].' CCTI_Timer=0x9
			cc diff "$PROFILE" "$HFI"
			cc apply --changed-only "$PROFILE" "$HFI"
			fabric_assert fabric cc.set=1
			cc undo --last
			theirs hficongset "$HFI"
			they_read 'HFICongestionEntryList[0].' CCTI_Timer=0x0
		done
	done

	defer eval 'ibsteward cc release >/dev/null'
	cc hold "$PROFILE"
	nap 1
	cc hold --status
	assert_matches "$stdout" 'state=held .*overwrites=1 failures=0'
}

test_a_port_control_that_cannot_read_back_is_refused() {
	local command

	printf 'cc_ca_cong_setting_%s\n' 'control_map 1' 'port_control 2' >"$PROFILE"
	for command in "set $HFI ca port_control=0" "set $HFI ca port_control=3 sl=0 timer=9" \
		"apply $PROFILE $HFI" "apply --dry-run $PROFILE $HFI" "hold $PROFILE"; do
		# shellcheck disable=SC2086
		assert_status 2 ibsteward -C sopa0 cc $command
		assert_contains "$stderr" 'port_control is always 1 on Omni-Path'
	done
	fabric_assert fabric cc.set=0
	cc set "$HFI" ca port_control=1
}

test_long_lids() {
	load opa_base_lid=0x12340
	write_table 100
	cc apply "$PROFILE" all
	fabric_guid oh2
	assert_status 0 ibsteward -j -C sopa0 cc get "guid:$REPLY" table
	assert_json "$stdout" '.nodes[0] | [.lid, .table.limit]' "[$((HFI + 1)),99]"
}

test_under_opa_fm() {
	fabric_unload
	fabric_load locals=1 hcas=0 opa_locals=1,1 opa_sm=0
	fabric_opafm_start
	defer fabric_opafm_stop
	assert_status 0 ibsteward -C sopa1 -j trap send 129
	assert_json "$stdout" .outcome repressed
	assert_status 0 ibsteward -C sopa1 port show --sa
	assert_status 0 ibsteward -C sopa1 notice subscribe
	assert_contains "$stdout" state=active
	assert_status 0 ibsteward -C sopa0 trap send 131
	wait_for eval 'ibsteward -C sopa1 events --trap 131 | grep -q report'
	fabric_gid sopa0
	assert_status 0 ibsteward -C sopa1 -j events --trap 131
	assert_json "$stdout" '[.event, .notice.issuer_gid, .notice.port]' "[\"report\",\"$REPLY\",1]"
	assert_status 0 ibsteward -C sopa0 cc set all ca sl=0 timer=9
}

run_tests
