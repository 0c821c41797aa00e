#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The fleet commands on many nodes with preset LIDs and no subnet manager, and on Omni-Path.
# vm-kernels: 6.12
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/fleet.sh"

WHOLE=$FIXTURES/whole.conf
HCAS=600
# Within the time-out, and longer than the debug kernel works on a whole window.
SLOW_US=400000
OPA_PORTS=(sopa0 osw0 osw1 oh1 oh2 ofm)

suite_setup() {
	fabric_load preset=1 locals=1 hcas=$HCAS opa_locals=1 opa_hcas=2 opa_base_lid=0x12340
	# With a second subnet, every write needs -C.
	fabric remove sopa0
	modprobe ib_steward
	fabric_lid h1
	FIRST=$REPLY
	RANGE=$FIRST-$((FIRST + HCAS - 1))
	echo $'cc_ca_cong_setting_control_map 0xffff\ncc_cct 0:0' >"$TMP/zero.conf"
	fabric_get h1 cc_digest
	ZERO=$REPLY
	assert_status 0 ibsteward cc apply "$WHOLE" "$FIRST"
	fabric_get h1 cc_digest
	APPLIED=$REPLY
}

setup() {
	fabric heal
	fabric_set fabric delay_us=0 loss=0
	fabric_set "h1-$HCAS" cct_blocks=4
	assert_status 0 ibsteward -C sfab0 cc apply "$TMP/zero.conf" "$RANGE"
	fabric_reset_counts
}

# count_hcas DIGEST
count_hcas() {
	fabric count "h1-$HCAS" "cc_digest=$1"
}

some_applied() {
	count_hcas "$APPLIED"
	((REPLY))
}

test_lids_need_no_sa() {
	assert_status 0 ibsteward cc apply "$WHOLE" "2-$((FIRST + HCAS - 1))"
	assert_contains "$stderr" 'trying every LID'
	count_hcas "$APPLIED"
	assert_eq "$REPLY" "$HCAS"
	assert_bytes sw1 0x14 0 74 0201

	# Only its own answer tells that LID 2 is a switch.
	assert_status 0 ibsteward cc apply --rollback-on-failure "$TMP/zero.conf" 2 "$FIRST"
	assert_eq "$stdout" $'1 port: 1 applied\npassed over: 1 port that the file has no settings for'
}

test_guids_do() {
	assert_status 1 ibsteward cc apply "$WHOLE" all
	assert_contains "$stderr" 'finding all needs the subnet administrator'
	assert_status 1 ibsteward cc apply "$FIXTURES/snapshot-v1.json" "$FIRST"
	assert_contains "$stderr" 'goes by GUID'
	echo 'Ca : 0x0200000002000100 ports 1' >"$TMP/hosts"
	assert_status 1 ibsteward cc apply "$WHOLE" "@$TMP/hosts"
	assert_contains "$stderr" 'finding node GUID 0x0200000002000100 needs'
	assert_status 1 ibsteward cc save "$FIRST"
	assert_contains "$stderr" 'goes by GUID'
	assert_sets 0

	assert_status 0 ibsteward cc save self
	echo "$stdout" >"$TMP/self.json"
	assert_status 0 ibsteward cc apply "$WHOLE" self
	assert_status 0 ibsteward cc apply "$TMP/self.json"
	assert fabric_is sfab0 "cc_digest=$ZERO"
}

test_no_privilege_is_not_taken_for_no_sa() {
	assert_status 1 setpriv --bounding-set -net_admin ibsteward cc apply "$WHOLE" "$RANGE"
	assert_contains "$stderr" CAP_NET_ADMIN
	assert_lacks "$stderr" 'subnet administrator'
}

test_diff_names_many_nodes_briefly() {
	assert_status 0 ibsteward cc apply "$WHOLE" $((FIRST + 1)) $((FIRST + 9))
	assert_status 3 ibsteward cc diff "$WHOLE" "$RANGE"
	assert_contains "$stdout" \
		"598 ports differ alike: $FIRST,$((FIRST + 2))-$((FIRST + 8)),$((FIRST + 10))-${RANGE#*-}"
}

# interrupt OPTION...: apply, and send SIGINT once some nodes are done.
interrupt() {
	fabric_set fabric delay_us=$SLOW_US
	ibsteward cc apply "$@" "$WHOLE" "$RANGE" >"$TMP/out" 2>/dev/null &
	wait_for some_applied
	kill -INT $!
	assert_status 1 wait $!
	stdout=$(<"$TMP/out")
}

test_interrupt_says_what_was_done() {
	local applied

	interrupt
	count_hcas "$APPLIED"
	applied=$REPLY
	assert_between "$applied" 1 $((HCAS - 1))
	assert_eq "$stdout" "interrupted; $HCAS ports: $applied applied, $((HCAS - applied)) not reached"
	count_hcas "$ZERO"
	assert_eq "$REPLY" $((HCAS - applied)) 'untouched nodes'
}

some_have_a_timer() {
	count_hcas "$ZERO"
	((REPLY < HCAS))
}

test_interrupted_cc_set_lists_each_node_that_it_changed() {
	fabric_set fabric delay_us=$SLOW_US
	ibsteward -j cc set "$RANGE" ca sl=0 timer=9 >"$TMP/out" 2>"$TMP/error" &
	wait_for some_have_a_timer
	kill -INT $!
	assert_status 1 wait $!
	count_hcas "$ZERO"
	assert_between "$REPLY" 1 $((HCAS - 1))
	assert_json "$(<"$TMP/out")" '[.nodes[] | select(.applied)] | length' $((HCAS - REPLY))
	assert_contains "$(<"$TMP/error")" interrupted
}

test_json_of_cc_get_is_streamed_in_order() {
	local first

	fabric_set h300 dead=1
	read -r -N 20 first < <(ibsteward -j -t 60000 cc get "$RANGE" ca 2>/dev/null & echo $! >"$TMP/pid")
	assert kill "$(<"$TMP/pid")"
	assert_contains "$first" "{\"nodes\":[{\"lid\":$FIRST"

	assert_status 1 ibsteward -j cc get "$((FIRST + 290))-$((FIRST + 310))" info
	assert_json "$stdout" '[(.nodes | map(.lid) | . == sort, length), .nodes[9].failure, .passed_over]' \
		'[true,21,"no_answer",0]'
}

test_interrupt_rolls_back() {
	interrupt --rollback-on-failure -j
	assert_json "$stdout" '.interrupted and .applied > 0 and .rollback.restored == .applied'
	count_hcas "$ZERO"
	assert_eq "$REPLY" "$HCAS"
}

is_rolling_back() {
	fabric_get h2 rx.cc.set && ((REPLY > 2))
}

test_a_first_signal_does_not_stop_a_rollback() {
	local code=0

	fabric_reset_counts
	fabric_set fabric delay_us=20000
	fabric_set h1 cc=echo
	defer fabric_set h1 cc=ok
	ibsteward cc apply "$WHOLE" "$RANGE" --rollback-on-failure &>"$TMP/said" &
	wait_for is_rolling_back
	kill -TERM $!
	wait $! || code=$?
	assert_eq $code 1
	assert_lacks "$(<"$TMP/said")" 'not reached'
	count_hcas "$ZERO"
	assert_eq "$REPLY" "$HCAS"
}

test_progress_bar_on_a_terminal_only() {
	mkdir -p /dev/pts
	mount -t devpts devpts /dev/pts
	fabric_set fabric delay_us=$SLOW_US
	fabric_set h1 cc=none
	defer fabric_set h1 cc=ok
	assert_status 1 on_terminal ibsteward cc apply "$WHOLE" "$RANGE"
	assert_matches "$stdout" $'\rsaving \\[#+ +\\] [0-9]+/600, 1 failed\r'
	assert_matches "$stdout" $'\rapplying \\[#+ +\\] [0-9]+/599, 1 failed\r'
	assert_matches "$stdout" $'\r +\r600 ports: 599 applied, 1 failed'
	assert_status 1 ibsteward cc apply "$WHOLE" "$RANGE"
	assert_lacks "$stdout$stderr" $'\r'
}

opa() {
	ibsteward -C sopa0 cc "$@"
}

test_omni_path_profile() {
	fabric add sopa0
	fabric_wait_active sopa0
	{
		cat "$WHOLE" "$FIXTURES/ports.conf"
		echo 'cc_ca_cong_setting_control_map 0x80008007'
		echo 'cc_ca_cong_setting_ccti_timer 31 0x1234'
		echo "cc_cct $(ibsteward cc table linear 200 1:199)"
	} >"$TMP/opa.conf"
	assert_status 3 opa diff "$TMP/opa.conf" all
	assert_contains "$stdout" 'ca sl=31 timer: found 0, wanted 4660'
	assert_sets 0
	assert_status 0 opa apply "$TMP/opa.conf" all
	assert_eq "$stdout" '6 ports: 6 applied'
	assert_bytes oh2 0x90 0 $((6 + 31 * 6 + 2)) 1234
	assert_bytes oh2 0x91 0x01000003 0 00c740c040c1
	assert_bytes osw1 0x8d 0 74 0201
	assert_bytes osw1 0x8e 0x01000021 0 8b020000

	fabric_reset_counts
	assert_status 0 opa apply --changed-only "$TMP/opa.conf" 0x12340-0x1234f
	assert_eq "$stdout" $'6 ports: 0 applied, 6 unchanged\npassed over: 10 unassigned LIDs'
	assert_sets 0

	# One port cannot take SL 31, so none is given the file.
	assert_status 2 ibsteward cc hold "$TMP/opa.conf"
	assert_status 0 ibsteward cc hold --status
	assert_eq "$stdout" 'nothing is held'
}

test_omni_path_snapshot_and_rollback() {
	local before

	digests "${OPA_PORTS[@]}"
	before=$REPLY
	assert_status 0 opa save all
	echo "$stdout" >"$TMP/opa.json"
	assert_json "$(<"$TMP/opa.json")" '[.fabric, ([.states[].ca.sl | length] | max)]' '["omni_path",32]'
	assert_status 2 ibsteward -C sfab0 cc apply "$TMP/opa.json"
	assert_contains "$stderr" 'omni_path fabric'

	assert_status 0 opa apply "$SRC/Documentation/examples/congestion.conf" all
	assert_status 3 opa diff "$TMP/opa.json"
	assert_status 0 opa apply "$TMP/opa.json"
	assert_digests "$before" "${OPA_PORTS[@]}"

	fabric_set oh1 cc=echo
	defer fabric_set oh1 cc=ok
	assert_status 1 opa apply --rollback-on-failure "$SRC/Documentation/examples/congestion.conf" all
	assert_contains "$stdout" 'rollback: 6 ports: 6 restored'
	assert_digests "$before" "${OPA_PORTS[@]}"
}

test_too_wide_a_range_needs_the_sa() {
	fabric_set ofm dead=1
	assert_status 1 opa apply "$WHOLE" 1-70000
	assert_contains "$stderr" 'more than 65536 LIDs need the subnet administrator'
}

test_hold_on_both_kinds() {
	defer eval 'ibsteward cc release >/dev/null'
	assert_status 0 ibsteward cc hold "$WHOLE"
	assert_eq "$stdout" $'sfab0/1: holding\nsopa0/1: holding'
	nap 2
	assert_bytes sfab0 0x17 0 0 0004000000000007412c8009ffff
	assert_bytes sopa0 0x91 0x01000000 0 000400000007412c8009ffff
}

test_hold_mends_an_omni_path_port() {
	defer eval 'ibsteward cc release >/dev/null'
	assert_status 0 opa hold "$WHOLE" --enforce --interval-ms 500 --settle-ms 0
	nap 2
	fabric cc sopa0 0x91 0x01000000 000200014002ffff
	nap 2
	assert_bytes sopa0 0x91 0x01000000 0 000400000007412c8009ffff
	assert_matches "$(ibsteward events)" 'sopa0/1 hold_overwrote cause=drift'
}

test_hold_presents_the_m_key() {
	defer eval 'ibsteward cc release >/dev/null'
	fabric cc sopa0 0x91 0x01000000 000200014002ffff
	fabric_set sopa0 mkey=0xabc123 mkey_protect=2
	defer fabric_set sopa0 mkey=0 mkey_protect=0
	assert_status 0 opa hold "$WHOLE" -t 50
	nap 2
	assert_json "$(opa -j hold --status)" '.ports[0].state' failed
	IBSTEWARD_M_KEY=0xabc123 assert_status 0 opa hold "$WHOLE"
	nap 2
	assert_bytes sopa0 0x91 0x01000000 0 000400000007412c8009ffff
}

test_roce_has_only_gids() {
	modprobe -a dummy rdma_rxe
	ip link add fleet0 up type dummy
	rdma link add rxe0 type rxe netdev fleet0
	defer rdma link delete rxe0
	defer eval 'ibsteward cc release >/dev/null'

	assert_status 2 ibsteward -C rxe0 cc apply "$WHOLE" 3-9
	assert_contains "$stderr" 'LIDs 3-9: RoCE has no LIDs'
	assert_status 1 ibsteward -C rxe0 -t 50 cc diff "$WHOLE" gid:fe80::7,gid:fe80::8,gid:fe80::7
	assert_contains "$stdout" '2 ports: 0 different, 2 failed'
	assert_contains "$stderr" 'GID fe80::8: '
	assert_status 0 ibsteward cc hold "$WHOLE"
	assert_lacks "$stdout" rxe0
}

# Last, as it takes the port away.
test_losing_the_local_port_says_what_was_done() {
	fabric_set fabric delay_us=$SLOW_US
	ibsteward -jC sfab0 cc apply --rollback-on-failure "$WHOLE" "$RANGE" >"$TMP/out" 2>"$TMP/error" &
	wait_for some_applied
	fabric remove sfab0
	assert_status 1 wait $!
	count_hcas "$ZERO"
	assert_json "$(<"$TMP/out")" \
		".interrupted and .rollback.restored == 0 and .rollback.not_reached >= $HCAS - $REPLY"
	assert_contains "$(<"$TMP/error")" 'the local port was removed'
	assert_contains "$(<"$TMP/error")" 'not restored: '
}

run_tests
