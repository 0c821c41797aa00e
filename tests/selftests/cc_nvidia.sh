#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# NVIDIA's congestion attributes, on a subnet where they are mixed with classic
# ones. No other tool reads them, so the nodes' own bytes are the witness.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # name_lids and run set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/fleet.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

PORTS=(sfab0 sfab1 sw0 sw1 h{1..6})

suite_setup() {
	local port

	fabric_load locals=1,1 hcas=6
	for port in sfab0 sw1 h1-4 h6; do
		fabric_set "$port" vendor_id=0x2c9 device_id=0x1021
	done
	fabric_set h5 vendor_id=0x66a
	fabric remove sfab0
	fabric add sfab0
	modprobe ib_steward
	opensm_start sfab1 1 -s 0
	fabric_wait_active locals
	name_lids "${PORTS[@]}"
}

# h3 also stores classic settings, h4 is NVIDIA's but classic, and h5 another vendor's.
setup() {
	fabric heal
	fabric_set all cc=ok nvidia_cc_caps=0x8000000000000002
	fabric_set sfab0 nvidia_cc=only
	fabric_set sw1 nvidia_cc=only
	fabric_set h1-2 nvidia_cc=only
	fabric_set h3 nvidia_cc=both
	fabric_set h4 nvidia_cc=neither
	fabric_set h5 nvidia_cc=both
	fabric_set h6 nvidia_cc=ppcc
	fabric_reset_counts
}

# save FILE DEST...
save() {
	cc_ok save "${@:2}"
	echo "$stdout" >"$TMP/$1"
}

test_each_node_shows_its_own_scheme() {
	cc_ok get "$h1"
	shows_attributes 'class_port_info nv_info nv_hca nv_rp nv_np'
	assert_matches "$stdout" 'rpg_time_reset +300 \(us\)'
	cc_ok get "$sw1"
	shows_attributes 'class_port_info nv_info nv_switch'
	cc_ok get "$h3"
	shows_attributes 'class_port_info info key timestamp nv_info nv_hca nv_rp nv_np'
	cc_ok get "$h4"
	shows_attributes 'class_port_info info key ca table timestamp'
	cc_ok get "$h6"
	shows_attributes 'class_port_info nv_info nv_hca nv_np'
	cc_ok get self
	shows_attributes 'class_port_info nv_info nv_hca nv_rp nv_np'

	fabric_set h4 nvidia_cc=no
	cc_ok get "$h4"
	shows_attributes 'class_port_info info key ca table timestamp'
}

test_fields_are_where_the_header_has_them() {
	cc_json get "$h1,$sw1"
	shows 'nv_info:{ver0_supported:true,ver1_supported:false,capability_mask:0x8000000000000002}' \
		'nv_switch:{en:true,aqs_weight:2,aqs_time:3,cap_total_buffer_size:67108864,' \
		'cap_cc_profile_step_size:8,unknown_bits:5a5a0000000000005a5a5a005a5a5a5a}' \
		'nv_hca:{en_notify:true,en_react:true,en_cc_per_plane:false,unknown_bits:1a5a5a5a5a5a5a5a}' \
		'{clamp_tgt_rate:false,clamp_tgt_rate_after_time_inc:true,rpg_time_reset:300,' \
		'rpg_byte_reset:32767,rpg_threshold:1,rpg_max_rate:0,rpg_ai_rate:5,rpg_hai_rate:50,' \
		'rpg_gd:11,rpg_min_dec_fac:50,rpg_min_rate:1,rate_to_set_on_first_cnp:0,dce_tcp_g:1019,' \
		'dce_tcp_rtt:1,rate_reduce_monitor_period:4,initial_alpha_value:1023,' \
		'nv_np:{min_time_between_cnps:4,rtt_sl_mode:0,cnp_sl_mode:0,rtt_resp_sl:0,cnp_sl:0,'
}

test_other_vendors_are_never_asked() {
	fabric_capture_start class=cc port=h5
	cc_ok get "$h5"
	shows_attributes 'class_port_info info key ca table timestamp'
	cc_ok save all
	cc_fails other_scheme "another vendor's" get "$h5" nv-info
	cc_fails other_scheme "another vendor's" set --experimental "$h5" nv-hca en_react=0
	fabric_capture_read
	fabric capture stop
	assert_matches "${CAPTURE[*]}" 'attr=0x0*16 '
	assert_lacks "${CAPTURE[*]}" 'attr=0xff'
}

# set_vendor PORT OUI: OpenSM reads a node's vendor only when it finds the node.
set_vendor() {
	opensm_stop
	fabric_set "$1" vendor_id="$2"
	opensm_start sfab1 1 -s 0
}

# The vendor of sfab1 is 0, which says nothing.
test_class_port_info_is_asked_only_of_what_may_be_qib() {
	fabric_set h4-5 drop=-1 reply_attr=1
	cc_json apply "$FIXTURES/whole.conf" "$h4" "$h5"

	fabric heal
	fabric_set sfab1 cc=qib
	cc_fails qib qib apply "$FIXTURES/whole.conf" "$sfab1"
	defer set_vendor h5 0x66a
	set_vendor h5 0x1175
	fabric_set h5 cc=qib
	cc_fails qib qib apply "$FIXTURES/whole.conf" "$h5"
}

test_a_set_changes_only_the_bits_named() {
	local tail

	repeat 191 00
	fabric cc h1 0xff20 0 "d5${REPLY:2}ee"
	cc_ok set --experimental "$h1" nv-hca en_react=0
	repeat 190 00
	tail=$REPLY
	assert_bytes h1 0xff20 0 0 "95${tail}ee"

	cc_ok set --experimental "$h1" nv-rp clamp_tgt_rate=1 clamp_tgt_rate_after_time_inc=0 \
		rpg_time_reset=0x10001 rpg_byte_reset=0x40002 rpg_threshold=0x13 rpg_max_rate=0x40004 \
		rpg_ai_rate=0x8005 rpg_hai_rate=0x8006 rpg_gd=9 rpg_min_dec_fac=0x88 \
		rpg_min_rate=0x40009 rate_to_set_on_first_cnp=0x8000000a dce_tcp_g=0x10b \
		dce_tcp_rtt=0x1000c rate_reduce_monitor_period=0x8000000d initial_alpha_value=0x10e
	assert_bytes h1 0xff21 0 0 9a5a5a5a5a5b00015a5c00025a5a5a535a5c00045a5a80055a5a80065a5a5a59
	assert_bytes h1 0xff21 0 32 5a5a5a885a5c00098000000a5a5a590b5a5b000c8000000d5a5a590e5a5a5a5a

	cc_ok set --experimental "$h1" nv-np min_time_between_cnps=0x8001 cnp_sl_mode=1 cnp_sl=9 \
		rtt_resp_sl=12
	assert_bytes h1 0xff22 0 0 5a5a80015a595c595a5a5a5a
	cc_ok set --experimental "$sw1" nv-switch en=0 aqs_weight=0x81 aqs_time=24
	assert_bytes sw1 0xff08 0 0 5a5a8118040000005a5a5a085a5a5a5a
}

test_no_set_goes_out_unless_its_get_was_answered() {
	fabric_set h1 drop=-1 reply_attr=0xff20
	cc_fails no_answer 'no answer' set --experimental "$h1" nv-hca en_react=0
	cc_fails unsupported 'nv-rp is unsupported' set --experimental "$h6" nv-rp rpg_gd=10
	cc_fails other_scheme 'has the classic' set --experimental "$h4" nv-hca en_react=0
	assert_sets 0
}

test_a_set_is_read_back() {
	cc_fails mismatch 'en_cc_per_plane reads back as 0, not 1' \
		set --experimental "$h1" nv-hca en_cc_per_plane=1
	fabric_set h1 nvidia_cc_caps=0x40
	cc_ok set --experimental "$h1" nv-hca en_cc_per_plane=1
	fabric_set h2 cc=echo
	cc_fails mismatch 'en_react reads back as 1' set --experimental "$h2" nv-hca en_react=0
}

test_writing_needs_experimental() {
	local line

	save all.json all
	for line in "set $h1 nv-hca en_react=0" "apply $TMP/all.json" "hold $TMP/all.json"; do
		# shellcheck disable=SC2086
		assert_status 2 ibsteward cc $line
		assert_contains "$stderr" 'needs --experimental'
	done
	assert_sets 0
	cc_ok hold --status
	assert_eq "$stdout" 'nothing is held'
	cc_ok apply "$TMP/all.json" "$h4" "$sw0"
}

test_classic_settings_fail_with_the_cause() {
	local command

	for command in apply diff 'apply --rollback-on-failure'; do
		# shellcheck disable=SC2086
		cc_fails other_scheme "probably ignores the classic ones; 'cc get' shows" \
			$command "$FIXTURES/whole.conf" "$h1" "$h3" "$sw1"
		shows failed:3
	done
	cc_fails other_scheme 'set --experimental' set "$h3" ca sl=0 timer=1
	cc_fails other_scheme "NVIDIA's congestion settings" get "$h1" ca
	assert_sets 0
	cc_json get "$h3" ca
	cc_json apply "$FIXTURES/whole.conf" "$h4" "$h5" "$sw0"
}

test_silence_is_not_taken_for_the_classic_scheme() {
	fabric_set h3 drop=-1 reply_attr=0xff00
	cc_fails no_answer 'no answer' apply "$FIXTURES/whole.conf" "$h3"
	assert_sets 0
}

test_save_diff_and_restore() {
	local before

	cc_ok save "$h4" "$h5" "$sw0"
	assert_contains "$stdout" '"version": 1,'
	save all.json all
	assert_contains "$stdout" '"version": 2,'
	assert_lacks "$stdout" unknown_bits
	cc_ok diff "$TMP/all.json" "$h1" "$h4" "$sw1"

	# Bits without a name are neither compared nor put back.
	fabric cc h2 0xff20 0 c1
	digests "${PORTS[@]}"
	before=$REPLY
	fabric cc h2 0xff20 0 81
	cc_ok set --experimental "$sw1" nv-switch aqs_time=9
	cc_ok set "$h4" ca sl=1 timer=4321
	assert_status 3 ibsteward cc diff "$TMP/all.json"
	assert_contains "$stdout" $'\n  nv-hca en_react: found 0, wanted 1\n'
	assert_contains "$stdout" $'\n  nv-switch aqs_time: found 9, wanted 3\n'
	assert_contains "$stdout" '10 ports: 3 different, 7 same'
	cc_ok apply --experimental "$TMP/all.json"
	assert_digests "$before" "${PORTS[@]}"
}

test_capabilities_are_compared_but_not_restored() {
	save h1.json "$h1"
	fabric_set h1 nvidia_cc_caps=2
	assert_status 3 ibsteward cc diff "$TMP/h1.json"
	assert_contains "$stdout" \
		'nv-info capability_mask: found 0x0000000000000002, wanted 0x8000000000000002'
	cc_json apply --experimental --dry-run "$TMP/h1.json"
	assert_json "$stdout" '[.different, .same]' '[0,1]'
	cc_ok apply --experimental --changed-only "$TMP/h1.json"
	assert_eq "$stdout" '1 port: 0 applied, 1 unchanged'

	fabric_set h1 nvidia_cc=neither
	cc_fails other_scheme 'has the classic' diff "$TMP/h1.json"
}

test_audit_finds_the_adapter_that_does_not_react() {
	fabric_set h6 nvidia_cc=only
	fabric cc h5 0x16 0 0000ffff
	fabric cc h4 0x16 0 0000ffff
	fabric cc h3 0xff20 0 c1
	cc_ok set "$sfab1,$h4,$h5" table 0:0
	fabric_reset_counts
	cc_ok audit all
	assert_contains "$stdout" '5 HCAs have the usual NVIDIA settings'
	assert_contains "$stdout" '3 HCAs have the usual classic settings'
	assert_contains "$stdout" '10 ports: 0 odd, 10 usual'

	fabric cc h2 0xff20 0 80
	fabric_set h6 nvidia_cc=ppcc
	assert_status 3 ibsteward cc audit all
	assert_contains "$stdout" "LID $h2 (hca, h2) differs
  nv-hca en_react: found 0, usual 1
"
	assert_contains "$stdout" '  nv-info ver1_supported: found 1, usual 0
  nv-rp: missing
'
	assert_sets 0
}

test_rollback() {
	local before

	save all.json all
	cc_ok set --experimental "$h1,$h2" nv-rp rpg_gd=10
	digests "${PORTS[@]}"
	before=$REPLY
	fabric_set h2 reject=1 reply_method=2 reply_attr=0xff21
	assert_status 1 ibsteward cc apply --experimental --rollback-on-failure "$TMP/all.json"
	assert_contains "$stdout" 'rollback: 10 ports: 10 restored'
	assert_digests "$before" "${PORTS[@]}"
}

test_snapshot_of_version_2() {
	cc_ok apply --experimental "$FIXTURES/snapshot-v2.json"
	assert_eq "$stdout" '3 ports: 3 applied'
	assert_bytes h1 0xff20 0 0 9a5a5a5a
	assert_bytes h1 0xff21 0 4 5a5a0037
	assert_bytes sw1 0xff08 0 0 5b5a0207
	assert_bytes h4 0x16 0 12 10e1
	cc_ok diff "$FIXTURES/snapshot-v2.json"
}

test_hold_outlasts_the_device() {
	defer eval 'ibsteward cc release >/dev/null'
	cc_ok set --experimental self nv-hca en_notify=0
	save self.json self
	cc_ok hold --experimental "$TMP/self.json"
	fabric remove sfab0
	fabric add sfab0
	assert_bytes sfab0 0xff20 0 0 da
	opensm_signal HUP
	fabric_wait_active locals
	nap 5
	assert_bytes sfab0 0xff20 0 0 5a5a5a5a5a

	assert_status 0 ibsteward -C sfab0 cc hold "$FIXTURES/whole.conf"
	nap 1
	cc_ok hold --status
	assert_matches "$stdout" 'state=failed .*probably ignores the classic'
}

test_the_hardware_checklist_tells_no_key_and_no_name() {
	local command

	command=$(sed -n '/^ *ibsteward -j cc get all |/,/^$/p' "$SRC/Documentation/testing.rst")
	fabric_set h3 cc_key=0x5ec2e7
	defer fabric_set h3 cc_key=0
	fabric_set h2 dead=1
	run eval "$command"
	assert_json "$stdout" 'map(select(.vendor_id == 713 and .device_id == 4129)) | length' 6
	assert_json "$stdout" 'any(.nv_rp.unknown_bits) and any(.failure == "no_answer")'
	assert_json "$stdout" '[.. | strings | select(test("^(h|sw|sfab)[0-9]|0x02000|5ec2e7"))]' '[]'
	assert_json "$stdout" '[.. | objects | keys[] | select(test("lid|guid|gid|key|desc"))]' '[]'
	assert_sets 0
}

# h3 answers for classic settings too, which then say nothing. Last, as it ends OpenSM.
test_without_an_sa_each_node_is_still_read_in_its_own_scheme() {
	opensm_stop KILL
	cc_ok get "$h3"
	shows_attributes 'class_port_info info key timestamp nv_info nv_hca nv_rp nv_np'
	cc_ok get "$h4"
	shows_attributes 'class_port_info info key ca table timestamp'

	fabric_set h1-3 nvidia_cc=both
	cc_ok audit "$h1,$h2,$h3"
	fabric cc h2 0xff20 0 80
	assert_status 3 ibsteward cc audit "$h1,$h2,$h3"
	assert_contains "$stdout" 'nv-hca en_react: found 0, usual 1'
	cc_fails other_scheme 'vendor is not known' set --experimental "$h2" nv-hca en_react=1
	assert_sets 0
}

run_tests
