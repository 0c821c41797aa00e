#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Rollbacks that are cut short in every way, and "cc undo". The tool sends from
# sfab0, and OpenSM runs on sfab1.
#
# vm-kernels: 6.12
# vm-timeout: 3000
# shellcheck disable=SC2154  # run and name_lids set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fleet.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

HCAS=12
STATE=/var/lib/ibsteward
FILE=$STATE/cc-undo-1.json
NODES=(sw0 sw1)

suite_setup() {
	local i

	for ((i = 1; i <= HCAS; i++)); do
		NODES+=("h$i")
	done
	fabric_load locals=1,1 hcas=$HCAS
	modprobe ib_steward
	opensm_start sfab1 1
	fabric_wait_active locals
	name_lids "${NODES[@]}"
	printf -v DEST %s, "$sw0" "$sw1"
	for ((i = 1; i <= HCAS; i++)); do
		fabric_lid "h$i"
		DEST+=$REPLY,
	done
	DEST=${DEST%,}
	PROFILE=$TMP/new.conf
	{
		grep -v '^congestion_control' "$FIXTURES/whole.conf"
		cat "$FIXTURES/ports.conf"
		echo "cc_cct $(ibsteward cc table linear 200 1:199)"
	} >"$PROFILE"

	make_old
	digests "${NODES[@]}"
	OLD=$REPLY
	assert_status 0 ibsteward cc apply "$PROFILE" "$DEST"
	digests "${NODES[@]}"
	NEW=$REPLY
}

# Not all alike, so that a node that gets another's state shows.
make_old() {
	dirty sw0 sw1 "h1-$HCAS"
	fabric cc h2 0x17 0 0002000000004001c002
	fabric cc h3 0x16 0 000100010063020000
}

setup() {
	fabric heal
	fabric_set all cc=ok cc_key=0
	fabric_set fabric delay_us=0 fault_class=cc
	make_old
	rm -rf $STATE
	fabric_reset_counts
}

apply() {
	ibsteward cc apply --rollback-on-failure "$@" "$PROFILE" "$DEST"
}

# until_sent COUNTER N
until_sent() {
	until fabric_get fabric "$1" && ((REPLY >= $2)); do
		[[ -e /proc/$JOB ]] || fail "the tool ended after $REPLY of $2 MADs: $(<"$TMP/err")"
		nap 0.01
	done
}

# start_apply [OPTION...]: slowly, as $JOB.
start_apply() {
	fabric_set fabric delay_us=40000
	ibsteward cc apply --rollback-on-failure "$@" "$PROFILE" "$DEST" >"$TMP/out" 2>"$TMP/err" &
	JOB=$!
}

# Sets $status, $stdout and $stderr.
end_apply() {
	status=0
	wait "$JOB" 2>/dev/null || status=$?
	stdout=$(<"$TMP/out")
	stderr=$(<"$TMP/err")
}

kill_apply() {
	start_apply "$@"
	until_sent cc.set 20
	kill -KILL "$JOB"
	end_apply
	nap 2
	fabric_set fabric delay_us=0
	digests "${NODES[@]}"
	assert_ne "$REPLY" "$OLD"
}

assert_all_old() {
	assert_digests "$OLD" "${NODES[@]}"
	refute compgen -G "$STATE/cc-undo-*.json"
}

link_up() {
	fabric link sfab0 up
	opensm_signal HUP
	fabric_wait_active locals
}

test_success_leaves_nothing_waiting() {
	assert_status 0 apply
	assert_eq "$stdout$stderr" '14 ports: 14 applied'
	assert_status 0 ibsteward cc undo
	assert_eq "$stdout" 'no rollback is waiting'
	assert_digests "$NEW" "${NODES[@]}"
}

test_undo_finishes_after_a_kill() {
	kill_apply
	assert_status 0 ibsteward cc apply --changed-only "$FIXTURES/ports.conf" "$sw1"
	assert_contains "$stderr" "an unfinished rollback is waiting in $FILE; 'cc undo'"

	assert_status 0 ibsteward cc undo
	assert_matches "$stdout" '^rollback of 20[-0-9T:.]+Z: 14 ports: 14 restored$'
	assert_status 0 ibsteward cc undo --last
	assert_all_old
}

test_the_file_is_a_snapshot_without_the_key() {
	fabric_set "h1-$HCAS" cc_key=0x5ec2e7 cc_key_protect=1
	echo 0x5ec2e7 >"$TMP/key"
	kill_apply --cc-key-file "$TMP/key"
	refute grep -i -e 5ec2e7 -e $((0x5ec2e7)) "$FILE"
	assert_status 1 ibsteward cc undo
	assert_contains "$stderr" "the old state of $HCAS ports waits in $FILE"
	assert_status 0 ibsteward cc apply --cc-key-file "$TMP/key" "$FILE"
	fabric_set all cc_key=0
	assert_digests "$OLD" "${NODES[@]}"
}

test_a_running_change_is_not_undone() {
	start_apply
	until_sent cc.set 1
	assert test -e "$FILE"
	assert_status 0 ibsteward cc undo
	assert_contains "$stderr" "waiting for process $JOB"
	assert_eq "$stdout" 'no rollback is waiting'
	end_apply
	assert_eq "$status" 0
	assert_digests "$NEW" "${NODES[@]}"
}

test_changes_are_undone_latest_first() {
	kill_apply
	fabric_reset_counts
	sed 's/^cc_cct .*/cc_cct 0:0,3:3/' "$PROFILE" >"$TMP/second.conf"
	fabric_set fabric delay_us=40000
	ibsteward cc apply --rollback-on-failure "$TMP/second.conf" "$DEST" &>"$TMP/err" &
	JOB=$!
	until_sent cc.set 10
	kill -KILL $JOB
	end_apply
	assert_status 0 ibsteward -j cc undo
	assert_json "$stdout" '[.rollbacks[] | [.file[-6:], .restored]]' '[["2.json",14],["1.json",14]]'
	assert_all_old
}

test_hang_ups_roll_back() {
	start_apply
	until_sent cc.set 20
	while kill -HUP "$JOB" 2>/dev/null && [[ ! -s $TMP/out ]]; do
		nap 0.1
	done
	end_apply
	assert_eq "$status" 1
	assert_contains "$stdout" 'rollback: 14 ports: 14 restored'
	assert_matches "$stderr" '^ibsteward: old state: [-0-9,]+ \(.*\)$'
	assert_all_old
}

test_nohup_is_honoured() {
	trap '' HUP
	start_apply
	until_sent cc.set 20
	kill -HUP "$JOB"
	end_apply
	assert_eq "$status $stdout" '0 14 ports: 14 applied'
}

test_a_closed_pipe_rolls_back() {
	mkfifo "$TMP/pipe"
	fabric_set fabric delay_us=40000
	ibsteward cc apply --rollback-on-failure "$PROFILE" "$DEST" >"$TMP/pipe" 2>"$TMP/err" &
	JOB=$!
	until_sent cc.set 20 <"$TMP/pipe"
	end_apply
	assert_eq "$status" 1
	assert_contains "$stderr" 'old state: '
	assert_all_old
}

test_a_closed_terminal_rolls_back() {
	mkdir -p /dev/pts
	mount -t devpts devpts /dev/pts
	fabric_set fabric delay_us=40000
	on_terminal ibsteward cc apply --rollback-on-failure "$PROFILE" "$DEST" &>"$TMP/err" &
	JOB=$!
	until_sent cc.set 20
	kill -KILL $JOB
	end_apply
	wait_for test ! -e "$FILE"
	assert_all_old
}

test_the_rollback_waits_for_the_local_port() {
	start_apply
	until_sent cc.set 20
	fabric link sfab0 down
	nap 90
	link_up
	end_apply
	assert_eq "$status" 1
	assert_matches "$stderr" 'sfab0/1: [^;]*; the rollback waits up to 2 min for it'
	assert_all_old
}

test_a_port_that_stays_down_leaves_the_file() {
	start_apply --wait-for-port 5s -j
	until_sent cc.set 20
	fabric link sfab0 down
	end_apply
	link_up
	assert_eq "$status" 1
	assert_json "$stdout" '[.rollback.restored, .rollback.waiting, .ending.old]' "[0,\"$FILE\",\"\"]"
	assert_json "$stdout" '.ending.unknown != ""' true
	assert_status 0 ibsteward cc undo
	assert_all_old
}

test_results_that_are_lost_count_as_written() {
	start_apply
	until_sent cc.set 20
	kill -STOP "$JOB"
	wait_for rmmod ib_steward
	kill -CONT "$JOB"
	end_apply
	modprobe ib_steward
	assert_eq "$status" 1
	assert_contains "$stdout" '14 ports: 0 applied, 14 failed'
	assert_contains "$stderr" 'no result came from these, which may have been written: '
	assert_contains "$stderr" "the old state of 14 ports waits in $FILE"
	assert_status 0 ibsteward cc undo
	assert_all_old
}

test_another_writer_is_not_undone_silently() {
	kill_apply
	cc_ok set "$h4" ca sl=0 timer=4242
	cc_ok set "$h5" table 0:0,2:2
	assert_status 1 ibsteward -j cc undo
	assert_json "$stdout" '.rollbacks[0] | [.restored, .failed, .failures[].failure]' \
		'[12,2,"mismatch","mismatch"]'
	assert_matches "$stderr" "not restored: LID $h4 [^:]*: another writer or a reboot has changed ca timer"
	assert_matches "$(jq -r '.rollbacks[0].ending.neither' <<<"$stdout")" "^($h4.$h5|$h5.$h4)\$"
	assert_bytes h4 0x16 0 4 1092
	assert_json "$(<"$FILE")" '.ports | length' 2

	assert_status 0 ibsteward cc undo --force
	assert_all_old
}

test_nor_by_the_rollback_of_the_same_command() {
	fabric_set h1 drop=-1 reply_method=2
	start_apply
	wait_for fabric_is h4 "cc_digest=$(grep -o 'h4=[^ ]*' <<<"$NEW" | cut -c4-)"
	nap 1
	cc_ok set "$h4" ca sl=0 timer=4242
	end_apply
	assert_eq "$status" 1
	assert_contains "$stderr" "neither state: $h4"
	assert_bytes h4 0x16 0 4 1092
}

test_discard() {
	kill_apply
	digests "${NODES[@]}"
	local before=$REPLY

	echo '{' >$STATE/cc-undo-2.json
	assert_status 0 ibsteward cc undo --discard
	assert_eq "$stdout" "$STATE/cc-undo-2.json: discarded"$'\n'"$FILE: discarded"
	refute compgen -G "$STATE/*.json"
	assert_digests "$before" "${NODES[@]}"
}

test_a_rollback_needs_no_file() {
	fabric_set h1 cc=echo
	assert_status 1 apply --no-undo
	assert_contains "$stdout" 'rollback: 14 ports: 14 restored'
	assert_all_old
}

test_max_failures() {
	local old_h2

	fabric_set h1 dead=1
	fabric_set h2 reject=1 reply_method=2 reply_attr=0x17
	fabric_get h2 cc_digest
	old_h2=$REPLY
	assert_status 1 apply --max-failures 1
	assert_contains "$stdout" 'rollback: 13 ports: 13 restored'
	assert_all_old

	fabric_set h2 reject=1
	assert_status 0 apply --max-failures 2
	assert_eq "$stdout" $'14 ports: 12 applied, 2 failed\nrollback: 1 port: 1 restored'
	assert_matches "$stderr" "left out: LID $h1 .*old state: ($h1.$h2|$h2.$h1)"
	assert_contains "$stderr" "left out: LID $h2 "
	assert fabric_is h2 "cc_digest=$old_h2"
	assert_bytes h4 0x17 0 0 00c7
	refute test -e "$FILE"
	assert_status 0 ibsteward cc undo --last
	assert_contains "$stdout" '12 ports: 12 restored'
	assert_all_old

	fabric_reset_counts
	fabric_set h3 cc=none
	assert_status 1 apply --max-failures 1
	assert_sets 0
	assert_status 1 ibsteward cc apply --rollback-on-failure --max-failures 5 "$PROFILE" "$h1"
	assert_status 2 ibsteward cc apply --max-failures 1 "$PROFILE" "$DEST"
}

test_an_apply_without_rollback_says_who_has_what() {
	fabric_set h1 dead=1
	fabric_set h2 cc=echo
	fabric_set h3 drop=-1 reply_method=2
	assert_status 1 ibsteward -j cc apply "$PROFILE" "$h1,$h2,$h3,$h4"
	assert_json "$stdout" '.ending | [.old, .neither, .unknown, .new] | join(" ")' "$h1 $h2 $h3 $h4"
}

test_the_file_of_version_1() {
	assert_status 0 ibsteward cc apply "$FIXTURES/whole.conf" "$h2,$sw1"
	rm $STATE/*.json
	cp "$FIXTURES/undo-v1.json" "$FILE"
	assert_status 0 ibsteward cc undo
	assert_contains "$stdout" '2 ports: 2 restored'
	assert_all_old
}

# One round: cut a change short after a seeded number of MADs, in its reading,
# its writing, or the rollback that a bad node causes.
cut_short() {
	local how=$1 bad_node=$((RANDOM % 2)) at

	setup
	((!bad_node)) || fabric_set h7 cc=echo
	at=$((1 + RANDOM % (bad_node ? 330 : 200)))
	note "$how after $at MADs, bad node $bad_node"
	start_apply --wait-for-port $((RANDOM % 2 ? 2 : 60))s
	until_sent cc.resp "$at"
	case $how in
	tool) kill -KILL "$JOB" ;;
	module) wait_for rmmod ib_steward ;;
	link)
		fabric link sfab0 down
		nap $((1 + RANDOM % 20))
		link_up
		;;
	esac
	end_apply
	[[ $how != module ]] || modprobe ib_steward
	if ((!status)); then
		assert_digests "$NEW" "${NODES[@]}"
		return
	fi
	assert_status 0 ibsteward cc undo
	assert_all_old
}

test_seeded_kills() {
	local round ways=(tool link module)

	RANDOM=15
	for ((round = 0; round < (${SOAK:-0} ? 100 : 6); round++)); do
		cut_short "${ways[round % 3]}"
	done
}

# Last, as it leaves the subnet without a manager.
test_ports_without_a_guid_go_by_lid() {
	opensm_stop KILL
	kill_apply --ports-per-block 48
	assert_json "$(<"$FILE")" ".ports[\"$h2\"].lid" "$h2"
	# As release 1.1.0 stored it, which took 48 for granted.
	assert grep -q '"ports_per_block": 48' "$FILE"
	sed -i 's/"ports_per_block": 48/"ports_per_block": 0/' "$FILE"
	assert_status 0 ibsteward cc undo
	assert_all_old
}

run_tests
