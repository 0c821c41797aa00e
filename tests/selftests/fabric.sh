#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The test fabric itself, judged by OpenSM and infiniband-diags.
#

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

# A Get of CongestionInfo.
GET=0121020100000000000000000000000100110000

suite_setup() {
	fabric_load
	opensm_start sfab0 1 -l 1
	fabric_wait_active all
	fabric_lid h1 && H1=$REPLY
	fabric_lid sw0 && SW0=$REPLY
	fabric_lid sfab2/2 && LOCAL=$REPLY
}

setup() {
	fabric heal
	fabric reset
}

# diag TOOL ARGUMENT...: run a tool from sfab1, where the SM is not.
diag() {
	assert_status 0 "$1" -C sfab1 "${@:2}"
}

diag_fails() {
	assert_status 255 "$1" -C sfab1 -t 20 "${@:2}"
}

# shows NAME VALUE: the last tool printed this field.
shows() {
	assert_matches "$stdout"$'\n' "$1:\\.*$2"$'\n'
}

test_discovery() {
	diag ibnetdiscover
	assert_matches "$stdout" 'Switch.64 "S-0200000003000000".*"sw0"'
	assert_matches "$stdout" 'Ca.2 "H-0200000001000200".*"sfab2"'
	assert_contains "$stdout" "lid $H1 lmc 1"
	diag smpquery nodedesc $((H1 + 1))
	assert_matches "$stdout" '\.h1$'
	assert_file /sys/class/infiniband/sfab2/ports/2/state '4: ACTIVE'
}

test_counters_saturate_and_clear() {
	fabric_set sfab2/2 link_integrity=9 link_integrity+=9 symbol_errors=300 buffer_overruns=2
	diag perfquery -r "$LOCAL" 2
	shows LocalLinkIntegrityErrors 15
	shows ExcessiveBufferOverrunErrors 2
	shows SymbolErrorCounter 300
	assert_file /sys/class/infiniband/sfab2/ports/2/counters/local_link_integrity_errors 0
	fabric_assert sfab2/2 pma_reads=2
	fabric_assert sfab2/2 pma_sets=1
}

test_m_key() {
	fabric_set h1 mkey=0x55 mkey_protect=2
	defer fabric_set h1 mkey=0 mkey_protect=0 mkey_violations=0
	diag_fails smpquery nodeinfo "$H1"
	diag smpquery -y 0x55 portinfo "$H1"
	shows MkeyViolations '[1-3]'
}

test_ca_setting_honours_its_map() {
	diag ibccconfig CS "$H1" 1 0x3 150 1 2 3
	diag ibccconfig CS "$H1" 1 0x2 200 4 5 6
	diag ibccquery CS "$H1"
	assert_matches "$stdout" 'CCTI_Timer:\.*150.*CCTI_Timer:\.*200.*CCTI_Min:\.*6'
}

test_table() {
	diag ibccconfig CT "$LOCAL" 2 0 0:1 1:2 3:16383
	diag ibccquery CT "$LOCAL"
	shows CCTI_Limit 2
	shows CCT_Multiplier 16383
	fabric_set h1 cct_blocks=1
	diag_fails ibccconfig CT "$H1" 64 1 0:1
	diag ibccquery CI "$H1"
	shows ControlTableCap 1
}

test_switch_settings() {
	diag ibccconfig SS "$SW0" 0x1f 0x2 0x4 15 8 3 1:5 7
	diag ibccconfig SS "$SW0" 0x10 0 0 0 0 0 0:0 9
	diag ibccquery SS "$SW0"
	shows Threshold 0x0f
	shows Marking_Rate 9
	fabric cc sw0 0x15 1 00000000000000008509000b
	diag ibccquery SP "$SW0" 50
	shows Cong_Parm_Marking_Rate 11
}

test_logs_clear_on_read() {
	fabric cc_log h1 count=20 sl=3 remote_qp=77
	diag ibccquery CL "$H1"
	shows ThresholdEventCounter 20
	shows Remote_QP_Number_CN_Entry 77
	fabric cc h1 0x13 0
	assert_eq "${REPLY:0:12}" 020000000000
	fabric cc_log sw0 dlid=9 port=9
	diag ibccquery CL "$SW0"
	shows DLID 9
	shows PortMap '0*200'
}

test_cc_key() {
	diag ibccconfig CK "$H1" 0x77 1 0 0
	fabric_lid h2
	fabric_set h1 cc_trap_lid="$REPLY"
	defer fabric_set h1 cc_key=0 cc_trap_lid=0
	diag_fails ibccquery CI "$H1"
	diag ibccquery -c 0x77 CK "$H1"
	fabric_get h2 rx.cc.trap
	assert_between "$REPLY" 1 3
	shows CC_KeyViolations "$REPLY"
}

test_p_key_and_q_key() {
	fabric_set h2 pkeys=0x8001,0x7fff
	fabric inject h1 h2 $GET pkey=0x7fff
	fabric inject h1 h2 $GET qkey=1
	fabric_assert h2 tx.cc=0
	fabric inject h1 h2 $GET grh=1
	fabric_assert h1 rx.cc.resp=1
	fabric_lid h2
	diag smpquery portinfo "$REPLY"
	shows PkeyViolations 1
	shows QkeyViolations 1
	fabric_set h2 pkeys=0xffff
}

test_reply_faults() {
	fabric_set h1 cc=none
	diag_fails ibccquery -e CI "$H1"
	assert_contains "$stderr" 'status 0xc'
	fabric_set h1 cc=ok busy=1
	diag_fails ibccquery -e CI "$H1"
	assert_contains "$stderr" 'status 0x1'
	fabric_lid h3
	fabric_set h1 redirect=1 redirect_lid="$REPLY"
	diag ibccquery CI "$H1"
	fabric_assert h3 tx.cc.resp=1
}

test_spoilt_replies() {
	fabric_set h1 reply_skip=1 double=1 short=1 wrong_lid=1 wrong_attr=1 late=1 late_ms=500
	fabric_capture_start class=cc method=0x81
	for _ in 1 2 3; do
		fabric inject h2 h1 $GET
	done
	fabric_assert fabric captured=2
	fabric_wait fabric captured=4
	fabric_capture_read
	assert_matches "${CAPTURE[1]}" " slid=$H1 .* attr=0x0011 .* len=256 "
	assert_matches "${CAPTURE[3]}" " slid=$((H1 + 2)) .* attr=0x0010 .* len=32 "
}

test_seeded_loss() {
	local lost=() i

	for _ in 1 2; do
		fabric reset
		fabric_set fabric seed=7 loss=30 fault_class=cc
		for ((i = 0; i < 100; i++)); do
			fabric inject h2 h1 $GET
		done
		fabric_get fabric lost
		lost+=("$REPLY")
	done
	assert_between "${lost[0]}" 35 65
	assert_eq "${lost[1]}" "${lost[0]}"
}

test_echoed_set_is_not_stored() {
	fabric_set h1 cc=echo
	diag ibccconfig CS "$H1" 1 0x8000 4321 0 0 0
	diag ibccquery CS "$H1"
	assert_lacks "$stdout" 4321
}

test_posts_refused() {
	fabric_set sfab1 post_eperm=1
	diag_fails smpquery nodeinfo "$H1"
	assert_contains "$stderr" 'Operation not permitted'
}

test_link_bounce() {
	opensm_clear_log
	fabric flap sfab2/2 down_ms=50
	fabric_assert sfab2/2 state=1
	opensm_wait 'num:128'
	fabric_wait_active
	fabric_assert sfab2/2 link_downed=1
	fabric_get sw0 rx.sm.repress
	assert_between "$REPLY" 1 2
}

test_remove_and_add() {
	fabric remove sfab2
	refute test -e /sys/class/infiniband/sfab2
	fabric add sfab2
	fabric_wait_active
	assert_file /sys/class/infiniband/sfab2/node_guid 0200:0000:0100:0200
}

test_firmware_traps() {
	fabric_capture_start class=sm method=5
	fabric_set h3 desc=renamed sys_guid=0x1234
	opensm_wait 'Trap 144 Node description update'
	opensm_wait 'num:145'
	fabric capture stop
	fabric_capture_read
	fabric_capture_bytes 1 80 8
	assert_eq "$REPLY" 0000000000001234
	fabric_capture_pcap "$OUT/traps.pcap"
}

# OpenSM ignores a storm of trap 128, so it is told to sweep afterwards.
test_flapping_link_recovers() {
	fabric flap h4 count=15 down_ms=50
	fabric_wait h4 flaps_left=0
	opensm_signal HUP
	fabric_wait_active h4
	fabric_assert h4 link_downed=15
}

test_bad_commands() {
	refute fabric_set h1 link_integrity=16 2>/dev/null
	assert_eq "$REPLY" 'link_integrity: bad value 16'
	refute fabric_lid h5 2>/dev/null
	assert_eq "$REPLY" 'h5: no such port'
}

# shows_cable SWITCH_LID PORT FAR_PORT FAR_NAME, in the last output of iblinkinfo -l.
shows_cable() {
	local line=$'[^\n]*'

	assert_matches "$stdout" "\" +$1 +$2\\[  \\] ${line}Active$line $3\\[  \\] \"$4\""
}

test_fat_tree() {
	opensm_stop
	fabric_unload
	fabric_load locals=1,1 hcas=4 leaf_hcas=2 spines=2 uplinks=2
	opensm_start sfab0 1
	fabric_lid sw2 && SW2=$REPLY
	diag iblinkinfo -l
	assert_eq "$(grep -c Active <<<"$stdout")" $((2 * (2 + 4 + 3 * 4)))
	shows_cable "$SW2" 2 1 h4
	shows_cable "$SW2" 36 6 sw4

	fabric_set sw3/1 symbol_errors=7
	fabric power sw3 off
	fabric plug h1 sw2/9
	fabric unplug sw2/35
	opensm_signal HUP
	fabric_wait_active h1
	diag iblinkinfo -l
	assert_eq "$(grep -c Active <<<"$stdout")" $((2 * (2 + 4 + 3 * 2 - 1)))
	shows_cable "$SW2" 9 1 h1
	fabric_lid h1
	diag perfquery "$REPLY"

	fabric power sw3 on
	fabric_assert sw3/1 symbol_errors=0
	fabric_assert sw0/33 link_downed=1
	opensm_signal HUP
	fabric_wait_active sw3/1
}

test_large_preset_fabric() {
	opensm_stop
	fabric_unload
	fabric_load preset=1 hcas=1000 locals=1,1 multiplane=2
	assert test -e /sys/class/infiniband/sfab1_smi/ports/2

	fabric_set fabric delay_us=200000
	fabric_lid h1
	fabric_bare_loop sfab0 "$REPLY" 1000 200 16
	assert_eq "${REPLY#* }" 200
	fabric_assert fabric cc_max_in_flight=16

	fabric_set hcas:5 dead=1 fault_class=cc
	fabric count hcas dead=1
	assert_eq "$REPLY" 50

	fabric burst hcas sfab0 810000010081 tries=1
	fabric_assert fabric burst_sent=1000
	fabric_assert sfab0 rq_drops=488

	fabric_set h1 answer_reports=1 reply_class=sa drop=10
	fabric burst h2-21 h1 810000010081
	fabric_wait fabric burst_answered=20
}

run_tests
