#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Profiles, snapshots and destinations on a subnet that OpenSM manages.
# vm-kernels: 6.12
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/fleet.sh"

PORTS=(sfab0 sfab1/1 sfab1/2 sw0 sw1 h1 h2 h3 h4)
WHOLE=$FIXTURES/whole.conf
declare -A LID GUID

learn_addresses() {
	local port

	for port in "${PORTS[@]}"; do
		fabric_get "$port" lid guid
		LID[$port]=${REPLY% *}
		printf -v "GUID[$port]" 0x%016x "${REPLY#* }"
	done
}

suite_setup() {
	fabric_load locals=1,2 hcas=4
	modprobe ib_steward
	opensm_start sfab0 1 -s 0
	fabric_wait_active locals
	dirty "${PORTS[@]}"
	digests "${PORTS[@]}"
	DIRTY=$REPLY
}

setup() {
	rm -f /var/lib/ibsteward/cc-undo*
	fabric heal
	fabric_set all cc=ok cc_key=0
	dirty "${PORTS[@]}"
	learn_addresses
	fabric_reset_counts
}

# written_ports: those that were sent a Set, in $REPLY.
written_ports() {
	local port all=()

	for port in h1 h2 h3 h4 sw0 sw1; do
		fabric_get "$port" rx.cc.set
		((!REPLY)) || all+=("$port")
	done
	REPLY=${all[*]}
}

test_each_node_gets_its_part() {
	assert_status 0 ibsteward cc apply "$WHOLE" all
	assert_eq "$stdout" '9 ports: 9 applied'
	assert_matches "$stderr" '^ibsteward: warning: congestion_control TRUE tells an OpenSM .* one owner$'
	assert_status 0 ibccquery -C sfab0 CS "${LID[h2]}"
	assert_matches "$stdout" 'SL:\.+2[^S]*CCTI_Timer:\.+300[^S]*Trigger_Threshold:\.+9'
	assert_status 0 ibccquery -C sfab0 SS "${LID[sw1]}"
	assert_matches "$stdout" 'Marking_Rate:\.+513'

	# SL 1 is under the map and not in the file; SL 3 is outside the map.
	assert_bytes h2 0x16 0 12 0000000000
	assert_bytes h2 0x16 0 28 0457050607
	assert_bytes sfab0 0x17 0 0 0004000000000007412c8009ffff
}

test_default_is_the_local_port() {
	assert_status 0 ibsteward -C sfab1 -P 2 cc apply "$WHOLE"
	assert_eq "$stdout" '1 port: 1 applied'
	assert_bytes sfab1/2 0x17 0 0 0004
	assert_bytes sfab1/1 0x17 0 0 0096
}

test_what_the_file_omits_is_left_alone() {
	local table before

	echo 'cc_ca_cong_setting_control_map 1' >"$TMP/sl0.conf"
	assert_status 0 ibsteward cc apply "$TMP/sl0.conf" all
	assert_eq "$stdout" $'7 ports: 7 applied\npassed over: 2 ports that the file has no settings for'
	assert_bytes h1 0x16 0 4 00000000000000000457
	assert_bytes h1 0x17 0 0 009600004120

	fabric cc h2 0x16 0
	before=$REPLY
	table=$(ibsteward cc table linear 256 1:255)
	echo "cc_cct $table" >"$TMP/long.conf"
	assert_status 0 ibsteward cc apply "$TMP/long.conf" "${LID[h2]}"
	assert_bytes h2 0x17 3 0 00ff000040c040c1
	assert_bytes h2 0x16 0 0 "$before"

	assert_status 2 ibsteward cc apply "$TMP/long.conf" "${LID[sw0]}"
	assert_contains "$stderr" "no settings for LID ${LID[sw0]} (switch"
}

test_table_too_long_for_every_port() {
	echo "cc_cct $(ibsteward cc table linear 257 1:255)" >"$TMP/long.conf"
	assert_status 2 ibsteward cc apply "$TMP/long.conf" "${LID[h1]}" "${LID[h2]}"
	assert_contains "$stderr" 256
	assert_digests "$DIRTY" "${PORTS[@]}"
}

test_switch_ports() {
	assert_status 0 ibsteward cc apply "$FIXTURES/ports.conf" all
	assert_bytes sw0 0x15 0 0 8b00000085030007
	assert_bytes sw0 0x15 0 120 850300078b0000008b0000008b02000085030007
	assert_bytes sw0 0x15 0 188 cb000000
	assert_bytes sw0 0x15 1 0 8b000102
	# It has 36 ports, and takes the settings of those.
	assert_bytes sw1 0x15 0 132 8b020000
	assert_status 0 ibsteward cc diff "$FIXTURES/ports.conf" all
}

test_bad_input_sends_nothing() {
	printf 'cc_cct 0:0,0:1\ncc_ca_cong_setting_control_map 0x10001\n' >"$TMP/sl16.conf"
	assert_status 2 ibsteward cc apply "$TMP/sl16.conf" all
	assert_contains "$stderr" 'line 2: cc_ca_cong_setting_control_map: SL 16'
	assert_status 2 ibsteward cc apply "$WHOLE" all 49152
	assert_contains "$stderr" 49151
	assert_sets 0
}

test_example_profile() {
	assert_status 0 ibsteward cc apply "$SRC/Documentation/examples/congestion.conf" all
	assert_eq "$stdout$stderr" '9 ports: 9 applied'
}

test_lists_and_ranges() {
	assert_status 0 ibsteward cc apply "$WHOLE" "${LID[h1]},guid:${GUID[h1]}" "guid:${GUID[sw1]}"
	assert_eq "$stdout" '2 ports: 2 applied'
	written_ports
	assert_eq "$REPLY" 'h1 sw1'

	assert_status 0 ibsteward cc apply "$WHOLE" 1-500 self
	assert_eq "$stdout" $'9 ports: 9 applied\npassed over: 491 unassigned LIDs'

	assert_status 1 ibsteward -j cc apply "$WHOLE" 499 "${LID[h3]}" guid:0x99
	assert_json "$stdout" '[.ports, .applied, (.failures[] | .failure, .lid // .guid)]' \
		'[3,1,"no_node",499,"no_node","0x0000000000000099"]'
	assert_contains "$stderr" 'LID 499: no such port'

	assert_status 1 ibsteward -j cc diff "$WHOLE" @- <<<'Ca : 0x0000000000000099 ports 1'
	assert_json "$stdout" '.failures[] | [.failure, .node_guid]' '["no_node","0x0000000000000099"]'
	assert_status 1 ibsteward cc apply "$WHOLE" 400-499
	assert_contains "$stderr" 'no port has any of these LIDs'
	assert_status 1 ibsteward cc get 400-499
	assert_contains "$stderr" 'no port has any of these LIDs'
}

test_files_from_ibnetdiscover() {
	local form

	for form in '=9' '-g=9' '-p=9' '-l=9' '-H=7' '-S=2'; do
		# shellcheck disable=SC2086
		ibnetdiscover -C sfab0 ${form%=*} >"$TMP/nodes"
		assert_status 3 ibsteward cc diff "$WHOLE" "@$TMP/nodes"
		assert_contains "$stdout" "${form#*=} ports: ${form#*=} different" "$form"
	done
	ibhosts -C sfab0 >"$TMP/nodes"
	ibswitches -C sfab0 >"$TMP/switches"
	assert_status 0 ibsteward cc apply "$WHOLE" "@$TMP/nodes"
	assert_eq "$stdout" '7 ports: 7 applied'
	assert_status 0 ibsteward cc apply "$WHOLE" @- <"$TMP/switches"
	assert_eq "$stdout" '2 ports: 2 applied'
}

test_diff_groups_and_writes_nothing() {
	assert_status 0 ibsteward cc apply "$WHOLE" all
	assert_status 0 ibsteward cc diff "$WHOLE" all
	assert_eq "$stdout" '9 ports: 0 different, 9 same'

	fabric cc h1 0x16 0 000100010063020000
	fabric cc h3 0x16 0 000100010063020000
	fabric cc h2 0x17 0 0004000000000008412c8009ffff
	fabric cc sw1 0x14 0 00000001
	fabric_reset_counts
	assert_status 3 ibsteward cc diff "$WHOLE" all
	assert_matches "$stdout" "^2 ports differ alike: (${LID[h1]}.${LID[h3]}|${LID[h3]}.${LID[h1]}) \\(h\\[1,3]\\)
  ca sl=0 timer: found 99, wanted 100
LID "
	assert_matches "$stdout" "LID ${LID[h2]} \\(hca[^)]*\\) differs
  table entry 1: found 0:8, wanted 0:7
[L9]"
	assert_contains "$stdout" $'\n  switch victim_mask: found none, wanted 1-4\n'
	assert_contains "$stdout" '9 ports: 4 different, 5 same'

	assert_status 3 ibsteward -j cc diff "$WHOLE" all
	assert_json "$stdout" '[.different, .same, (.groups[0] | (.nodes | length), .found, .wanted)]' \
		'[4,5,2,{"ca":{"sl":[{"sl":0,"timer":99}]}},{"ca":{"sl":[{"sl":0,"timer":100}]}}]'
	assert_sets 0

	fabric_set h4 dead=1
	assert_status 1 ibsteward cc diff "$WHOLE" all
	assert_contains "$stdout" '9 ports: 4 different, 4 same, 1 failed'
}

test_diff_says_what_it_left_out() {
	assert_status 0 ibsteward cc apply "$WHOLE" all
	assert_status 0 ibsteward cc diff "$WHOLE" all
	assert_eq "$stderr" 'ibsteward: not in the file, so not compared: switch-port, part of ca'

	printf 'cc_cct 0:0,0:1\ncc_sw_cong_setting_control_map 1\n' | cat - "$FIXTURES/ports.conf" \
		>"$TMP/some.conf"
	assert_status 3 ibsteward -j cc diff "$TMP/some.conf" all
	assert_json "$stdout" '[.uncompared, .partly_compared]' '[["ca"],["switch","switch_port"]]'
	assert_status 3 ibsteward -j cc diff "$TMP/some.conf" self
	assert_json "$stdout" '[.uncompared, .partly_compared]' '[["ca"],[]]'

	assert_status 0 ibsteward cc save all
	echo "$stdout" >"$TMP/all.json"
	assert_status 0 ibsteward cc diff "$TMP/all.json"
	assert_eq "$stderr" ''
}

test_diff_of_a_long_table() {
	assert_status 3 ibsteward cc diff "$WHOLE" "${LID[h1]}"
	assert_contains "$stdout" 'table limit: found 150, wanted 4'
	assert_contains "$stdout" 'table: 5 entries differ in all'
}

test_changed_only() {
	assert_status 0 ibsteward cc apply "$WHOLE" "${LID[h1]}" "${LID[sw0]}"
	fabric_reset_counts
	assert_status 0 ibsteward cc apply --changed-only "$WHOLE" all
	assert_eq "$stdout" '9 ports: 7 applied, 2 unchanged'
	written_ports
	assert_eq "$REPLY" 'h2 h3 h4 sw1'

	fabric_reset_counts
	assert_status 0 ibsteward cc apply "$WHOLE" all --changed-only
	assert_eq "$stdout" '9 ports: 0 applied, 9 unchanged'
	assert_sets 0
}

test_bad_nodes_hold_up_no_others() {
	fabric_set h1 dead=1
	fabric_set h2 busy=-1
	fabric_set h3 cc_key=7 cc_key_protect=1
	fabric_set h4 cc=none
	fabric_set sw1 cc=echo
	assert_status 1 ibsteward -j cc apply "$WHOLE" all
	assert_json "$stdout" '[.applied, .failed, (.failures | sort_by(.guid)[] | .failure)]' \
		'[4,5,"no_answer","busy","no_answer","unsupported","mismatch"]'
	assert_matches "$stderr" "LID ${LID[h1]} \\(hca[^)]*\\): [^:]*no answer"
	assert_bytes sfab1/2 0x17 0 0 0004
}

test_key_of_the_profile() {
	fabric_set h1 cc_key=0x5ec2e7 cc_key_protect=1
	{ cat "$WHOLE"; echo 'cc_key 0x5ec2e7'; } >"$TMP/keyed.conf"
	IBSTEWARD_CC_KEY=1 assert_status 0 ibsteward cc apply "$TMP/keyed.conf" "${LID[h1]}"
	IBSTEWARD_CC_KEY=0x5ec2e7 assert_status 0 ibsteward cc save "${LID[h1]}"
	assert_lacks "${stdout,,}" 5ec2e7
	assert_lacks "$stdout" key
	echo 1 >"$TMP/key"
	assert_status 1 ibsteward cc diff --cc-key-file "$TMP/key" "$TMP/keyed.conf" "${LID[h1]}"
	assert_lacks "${stdout,,}${stderr,,}" 5ec2e7
}

test_rollback() {
	fabric_set h3 cc=echo
	cat "$WHOLE" "$FIXTURES/ports.conf" >"$TMP/both.conf"
	assert_status 1 ibsteward cc apply --rollback-on-failure "$TMP/both.conf" all
	assert_eq "$stdout" $'9 ports: 8 applied, 1 failed\nrollback: 9 ports: 9 restored'
	assert_digests "$DIRTY" "${PORTS[@]}"

	fabric_set h3 cc=ok
	assert_status 0 ibsteward cc apply --rollback-on-failure "$TMP/both.conf" all
	assert_eq "$stdout" '9 ports: 9 applied'
	assert_bytes h3 0x17 0 0 0004
}

test_rollback_of_a_half_written_node() {
	fabric_set h2 reject=1 reply_method=2 reply_attr=0x17
	assert_status 1 ibsteward -j cc apply --rollback-on-failure "$WHOLE" "${LID[h2]}"
	assert_json "$stdout" '[.failures[0].written, .rollback.restored]' '[true,1]'
	assert_digests "$DIRTY" "${PORTS[@]}"
}

test_rollback_that_fails_says_so() {
	fabric_set h2 reject=-1 reply_method=2 reply_skip=1
	assert_status 1 ibsteward cc apply --rollback-on-failure "$WHOLE" "${LID[h1]}" "${LID[h2]}"
	assert_contains "$stdout" 'rollback: 2 ports: 1 restored, 1 failed'
	assert_contains "$stderr" "not restored: LID ${LID[h2]} "
}

test_rollback_does_not_begin_what_it_cannot_undo() {
	fabric_set h3 dead=1
	assert_status 1 ibsteward cc apply --rollback-on-failure "$WHOLE" all
	assert_eq "$stdout" $'9 ports: 0 applied, 1 failed, 8 not reached\nrollback: nothing had been written'
	assert_sets 0
}

test_save_with_failures() {
	fabric_set h1 dead=1
	fabric_set h2 cc=none
	assert_status 1 ibsteward cc save all
	assert_contains "$stderr" 'lacks 2 of 9 ports'
	assert_json "$stdout" '[.unsaved, (.ports | length)]' '[2,7]'
	echo "$stdout" >"$TMP/partial.json"
	assert_status 0 ibsteward cc diff "$TMP/partial.json" all
	assert_contains "$stdout" 'passed over: 2 ports'
	assert_contains "$stderr" 'lacks 2'

	assert_status 1 ibsteward cc save "${LID[h1]}"
	assert_eq "$stdout" ''
	refute ibsteward cc save self >/dev/full 2>"$TMP/error"
	assert_contains "$(<"$TMP/error")" 'No space left'
}

test_ports_without_congestion_control_can_be_passed_over() {
	local line="passed over: LID ${LID[h4]} \\(hca[^)]*\\): congestion control unsupported"

	fabric_set h4 cc=none
	assert_status 0 ibsteward cc save --skip-unsupported all
	assert_json "$stdout" '[.unsaved, (.ports | length)]' '[0,8]'
	assert_matches "$stderr" "$line"
	assert_status 0 ibsteward cc apply --rollback-on-failure --skip-unsupported "$WHOLE" all
	assert_eq "$stdout" $'8 ports: 8 applied\npassed over: 1 port without congestion control'
	assert_matches "$stderr" "$line"
	assert_status 0 ibsteward -j cc diff --skip-unsupported "$WHOLE" all
	assert_json "$stdout" '[.same, .failed, .unsupported[].lid]' "[8,0,${LID[h4]}]"

	# Neither a dead port nor nothing at all passes for success.
	assert_status 1 ibsteward cc apply --skip-unsupported "$WHOLE" "${LID[h4]}"
	fabric_set h3 dead=1
	assert_status 1 ibsteward cc apply --skip-unsupported "$WHOLE" all
	assert_contains "$stdout" '8 ports: 7 applied, 1 failed'
}

test_closed_output_is_not_the_socket() {
	refute ibsteward cc save self >&- 2>"$TMP/error"
	assert_eq "$(<"$TMP/error")" 'ibsteward: cannot write the output: Bad file descriptor'
	assert_status 2 ibsteward cc apply - <&-
	assert_contains "$stderr" 'Bad file descriptor'
}

test_snapshot_of_version_1() {
	assert_status 0 ibsteward cc apply "$FIXTURES/snapshot-v1.json"
	assert_eq "$stdout" '3 ports: 3 applied'
	assert_bytes h2 0x17 0 0 0004000000000007412c8009ffff
	assert_bytes h2 0x16 0 20 012c000900
	assert_bytes sw1 0x15 0 132 8b020000
}

# Gives sw1 an enhanced port 0 with settings of its own, and saves the subnet with it.
save_with_port_0() {
	fabric_set sw1 cct_blocks=2
	defer fabric_set sw1 cct_blocks=0
	assert_status 0 ibsteward cc set "${LID[sw1]}" ca sl=2 timer=77
	assert_status 0 ibsteward cc set "${LID[sw1]}" table 0:0,1:5
	assert_status 0 ibsteward cc save all
	echo "$stdout" >"$TMP/port0.json"
}

change_port_0() {
	assert_status 0 ibsteward cc set "${LID[sw1]}" ca sl=2 timer=78
	assert_status 0 ibsteward cc set "${LID[sw1]}" table 0:0,1:6
}

test_snapshot_of_an_enhanced_port_0() {
	local saved

	save_with_port_0
	assert_status 0 smpquery -C sfab0 switchinfo "${LID[sw1]}"
	assert_matches "$stdout" 'EnhancedPort0:\.+1'
	digests "${PORTS[@]}"
	saved=$REPLY
	assert_status 0 ibsteward cc diff "$TMP/port0.json"

	change_port_0
	assert_status 3 ibsteward cc diff "$TMP/port0.json"
	assert_contains "$stdout" $'  ca sl=2 timer: found 78, wanted 77
  table entry 1: found 1:6, wanted 1:5\n9 ports: 1 different, 8 same'

	assert_status 0 ibsteward cc apply "$TMP/port0.json"
	assert_eq "$stdout" '9 ports: 9 applied'
	assert_digests "$saved" "${PORTS[@]}"
	assert_status 0 ibccquery -C sfab0 CS "${LID[sw1]}"
	assert_matches "$stdout" 'SL:\.+2[^S]*CCTI_Timer:\.+77'

	# With nothing else of the switch in the file.
	change_port_0
	jq 'del(.states[] | select(.ca) | .switch, .switch_port)' "$TMP/port0.json" >"$TMP/only.json"
	assert_status 0 ibsteward cc apply "$TMP/only.json" "${LID[sw1]}"
	assert_digests "$saved" "${PORTS[@]}"
}

test_rollback_of_an_enhanced_port_0() {
	local before

	save_with_port_0
	change_port_0
	digests "${PORTS[@]}"
	before=$REPLY
	fabric_set h2 reject=1 reply_method=2 reply_attr=0x17
	assert_status 1 ibsteward cc apply --rollback-on-failure "$TMP/port0.json"
	assert_eq "$stdout" $'9 ports: 8 applied, 1 failed\nrollback: 9 ports: 9 restored'
	assert_digests "$before" "${PORTS[@]}"
}

test_snapshot_of_a_port_0_that_is_gone() {
	save_with_port_0
	fabric_set sw1 cct_blocks=0
	assert_status 1 ibsteward cc apply "$TMP/port0.json"
	assert_eq "$stdout" '9 ports: 8 applied, 1 failed'
	assert_contains "$stderr" 'not an HCA, but a switch'
	assert_status 1 ibsteward cc diff "$TMP/port0.json"
}

test_a_profile_leaves_an_enhanced_port_0_alone() {
	save_with_port_0
	assert_status 0 ibsteward cc apply "$WHOLE" all
	assert_bytes sw1 0x16 0 20 004d
	assert_bytes sw1 0x17 0 0 0001000000004005
	assert_status 0 ibsteward cc diff "$WHOLE" all
}

test_hold_and_release() {
	fabric link sfab1/2 down
	assert_status 0 ibsteward cc hold "$WHOLE" --enforce --interval-ms 500 --settle-ms 0
	assert_eq "$stdout" 'sfab0/1: holding and enforcing
sfab1/1: holding and enforcing
sfab1/2: holding and enforcing'
	nap 2
	assert_status 0 ibsteward -j cc hold --status
	assert_json "$stdout" '.ports | map([.state, .interval_ms])' \
		'[["held",500],["held",500],["waiting",500]]'
	assert_status 0 ibsteward cc diff "$WHOLE" self

	assert_status 0 ibsteward -j -C sfab0 cc release
	assert_json "$stdout" .released 1
	dirty sfab0 sfab1/1
	fabric link sfab1/2 up
	fabric_wait_active locals
	nap 2
	assert_bytes sfab0 0x17 0 0 0096
	assert_bytes sfab1/1 0x17 0 0 0004
	assert_bytes sfab1/2 0x17 0 0 0004

	assert_status 0 ibsteward -j cc release
	assert_json "$stdout" .released 2
	assert_status 0 ibsteward cc hold --status
	assert_eq "$stdout" 'nothing is held'
	assert_status 2 ibsteward cc hold "$FIXTURES/ports.conf"
}

test_apply_warns_of_another_held_profile() {
	defer eval 'ibsteward cc release >/dev/null'
	echo 'cc_cct 0:0,0:1' >"$TMP/held.conf"
	echo 'cc_cct 0:0,0:2' >"$TMP/other.conf"
	assert_status 0 ibsteward -C sfab1 -P 2 cc hold "$TMP/held.conf" --settle-ms 0
	nap 1

	assert_status 0 ibsteward cc apply "$TMP/held.conf" all
	assert_eq "$stderr" '' 'the held profile'
	assert_status 0 ibsteward cc apply "$TMP/other.conf" self "${LID[h1]}"
	assert_eq "$stderr" '' 'other ports'
	assert_status 0 ibsteward -C sfab0 cc apply "$TMP/other.conf" all
	assert_matches "$stderr" '^ibsteward: warning: sfab1/2 holds another profile, [^:]*$'
}

test_hold_a_snapshot() {
	defer eval 'ibsteward cc release >/dev/null'
	assert_status 0 ibsteward cc save "${LID[sfab1/2]}" "${LID[h1]}"
	echo "$stdout" >"$TMP/held.json"
	assert_status 0 ibsteward cc apply "$WHOLE" "${LID[sfab1/2]}"
	assert_status 0 ibsteward -j cc hold "$TMP/held.json"
	assert_json "$stdout" . '{"ports":[{"device":"sfab1","port":2,"enforce":false}]}'
	nap 2
	assert_digests "$DIRTY" "${PORTS[@]}"
}

same_state_as_opensm() {
	local theirs

	opensm_stop TERM
	dirty "${PORTS[@]}"
	opensm_start sfab0 1 -s 0 -F "$1"
	digests "${PORTS[@]}"
	theirs=$REPLY
	assert_ne "$theirs" "$DIRTY"
	assert_status 0 ibsteward cc diff "$1" all

	dirty "${PORTS[@]}"
	assert_status 0 ibsteward cc apply "$1" all
	assert_digests "$theirs" "${PORTS[@]}"
}

test_same_state_as_opensm() {
	same_state_as_opensm "$FIXTURES/quirks.conf"
	same_state_as_opensm "$FIXTURES/corners.conf"

	# As OpenSM writes a whole file, with a table of two blocks.
	{ cat "$WHOLE"; echo "cc_cct $(ibsteward cc table quadratic 128 3:46)"; } >"$TMP/short.conf"
	opensm -F "$TMP/short.conf" -c "$TMP/site.conf" >/dev/null
	same_state_as_opensm "$TMP/site.conf"
}

restart_with_lmc_2() {
	opensm_stop TERM
	opensm_start sfab0 1 -s 0 --reassign_lids --lmc 2
	learn_addresses
}

# Last, as it leaves the subnet with other LIDs.
test_snapshot_outlasts_new_lids() {
	local before old=${LID[h4]} description=$'"}\e[2J%s'

	assert_status 0 ibsteward cc apply "$WHOLE" "${LID[h1]}" "${LID[sw0]}"
	assert_status 0 ibsteward cc apply "$FIXTURES/quirks.conf" "${LID[h4]}"
	digests "${PORTS[@]}"
	before=$REPLY
	assert_status 0 ibsteward cc save all
	echo "$stdout" >"$TMP/saved.json"
	assert_json "$(<"$TMP/saved.json")" \
		"[.version, (.ports, .states | length), .ports[\"${GUID[h4]}\"].lid]" "[1,9,5,$old]"
	assert_status 0 ibsteward cc save 1-99
	assert_eq "$stdout" "$(<"$TMP/saved.json")" 'a second snapshot'

	fabric_set h4 "desc=$description"
	restart_with_lmc_2
	assert_ne "${LID[h4]}" "$old"
	assert_status 0 ibsteward cc apply "$FIXTURES/corners.conf" all
	assert_status 0 ibsteward cc apply "$FIXTURES/ports.conf" all
	assert_status 3 ibsteward cc diff "$TMP/saved.json" "${LID[h4]}"
	assert_contains "$stdout" '(hca, "}\x1b[2J%s) differs'
	assert_status 0 ibsteward cc apply "$TMP/saved.json"
	assert_digests "$before" "${PORTS[@]}"
}

test_lmc_aliases_are_one_port() {
	local base

	fabric_is h2 lmc=2 || restart_with_lmc_2
	base=${LID[h2]}
	assert_status 0 ibsteward cc apply "$WHOLE" $((base + 1)) $((base + 3)) $((base + 2))-$((base + 3))
	assert_eq "$stdout" '1 port: 1 applied'
	assert_sets 2
	assert_status 0 ibsteward -j cc apply "$WHOLE" 1-500
	assert_json "$stdout" '[.applied, .unassigned]' "[9,$((500 - 7 * 4 - 2))]"
}

run_tests
