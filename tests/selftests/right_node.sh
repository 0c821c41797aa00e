#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# OpenSM, on sfab0, restarts and gives out other LIDs while sfab1 runs a job. The
# nodes' own memory is the witness. h1 to h10 are named; h11 and h12 never are.
# vm-kernels: 6.12 debug
# shellcheck disable=SC2154  # run sets $status, $stdout and $stderr

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

SEEDS=${SOAK:+25}
: "${SEEDS:=2}"
NEW=999
declare -A GUID

suite_setup() {
	local node

	fabric_load locals=1,1 hcas=12
	# The look-up of the far end would count among the queries of a job.
	modprobe ib_steward peer_poll_ms=0
	opensm_start sfab0 1 -s 0
	# ib_core asks the SA for its ClassPortInfo a second after a port comes up.
	nap 3
	for node in sfab1 h{1..12}; do
		fabric_guid "$node"
		GUID[$node]=$REPLY
		[[ $node != h@([1-9]|10) ]] || NAMED+=${NAMED:+,}guid:$REPLY
	done
	printf '%s\n' 'cc_ca_cong_setting_control_map 1' "cc_ca_cong_setting_ccti_timer 0 $NEW" \
		'cc_cct 0:0,0:1' >"$TMP/profile"
}

# Node hN has the timer 100 + N.
reset_nodes() {
	local i

	fabric heal
	for i in {1..12}; do
		printf -v REPLY 00000001%04x $((100 + i))
		fabric cc "h$i" 0x16 0 "$REPLY"
	done
	fabric_reset_counts
}

setup() {
	opensm_running || opensm_start sfab0 1 -s 0
	reset_nodes
}

timer_of() {
	fabric cc "$1" 0x16 0
	REPLY=$((16#${REPLY:8:4}))
}

assert_timer() {
	timer_of "$1"
	assert_eq "$REPLY" "$2" "${3-}the timer of $1"
}

# restart_sm [A B]...: each pair of ports exchanges its LIDs.
restart_sm() {
	local file=$TMP/opensm-sm/guid2lid text

	opensm_stop KILL
	text=$(<"$file")
	while (($#)); do
		text=${text/"${GUID[$1]}"/first}
		text=${text/"${GUID[$2]}"/"${GUID[$1]}"}
		text=${text/first/"${GUID[$2]}"}
		shift 2
	done
	echo "$text" >"$file"
	opensm_start sfab0 1 -s 0
}

# begin ARGUMENT...: "ibsteward cc" in the background. finish waits, and does as run does.
begin() {
	ibsteward -C sfab1 cc "$@" >"$TMP/out" 2>"$TMP/err" &
	JOB=$!
}

finish() {
	status=0
	wait "$JOB" || status=$?
	stdout=$(<"$TMP/out") stderr=$(<"$TMP/err")
}

has_had() {
	fabric_get "$1" "$2" && ((REPLY))
}

moved() {
	REPLY="from GUID ${GUID[$1]} to GUID ${GUID[$2]}, which may have $3 in its place"
}

test_a_quiet_fabric_pays_with_one_table() {
	local options

	for options in '' --rollback-on-failure; do
		fabric_capture_start class=sa method=0x12
		assert_status 0 ibsteward -C sfab1 cc apply ${options:+"$options"} "$TMP/profile" all
		fabric_capture_read
		# Each is an RMPP transfer, whose acknowledgements have the same method.
		assert_eq "$(printf '%s\n' "${CAPTURE[@]}" | grep -o 'mad=.\{32\}' | sort -u | wc -l)" 2 \
			"tables, of which one finds the nodes, with '$options'"
	done
	fabric_reset_counts
	assert_status 0 ibsteward -C sfab1 cc get "guid:${GUID[h1]},guid:${GUID[h2]}" info
	fabric_assert sfab1 tx.sa=6
	fabric_reset_counts
	assert_status 0 ibsteward -C sfab1 cc get self info
	fabric_assert sfab1 tx.sa=0
}

test_a_set_is_not_repeated_to_whoever_has_the_lid() {
	fabric_set sfab1 lose_events=1
	fabric_set h1 drop=1 reply_method=2
	begin apply -t 5000 "$TMP/profile" "guid:${GUID[h1]}"
	wait_for has_had h1 rx.cc.set
	restart_sm h1 h11
	finish
	assert_eq "$status" 1
	moved h1 h11 'been written'
	assert_contains "$stderr" "$REPLY"
	fabric_assert h11 rx.cc=0
}

test_a_node_that_has_not_been_written_is_followed() {
	fabric_set h1 drop=1
	begin apply -t 5000 "$TMP/profile" "guid:${GUID[h1]}"
	wait_for has_had h1 rx.cc.get
	restart_sm h1 h11
	finish
	assert_eq "$status" 0 "$stderr"
	assert_timer h1 $NEW
	fabric_assert h11 rx.cc=0
}

test_the_local_port_is_followed_too() {
	fabric_set sfab1 drop=1
	begin set -t 5000 self ca sl=0 timer=77
	wait_for has_had sfab1 rx.cc.get
	restart_sm sfab1 h11
	finish
	assert_eq "$status" 0 "$stderr"
	assert_timer sfab1 77
	fabric_assert h11 rx.cc=0
}

test_a_hold_does_not_write_whoever_has_its_old_lid() {
	defer run ibsteward cc release
	fabric_set sfab1 drop=1 reply_method=2
	assert_status 0 ibsteward -C sfab1 -t 5000 cc hold "$TMP/profile"
	wait_for has_had sfab1 rx.cc.set
	restart_sm sfab1 h11
	nap 10
	assert_timer sfab1 $NEW
	fabric_assert h11 rx.cc=0
	assert_contains "$(ibsteward events)" 'a Set may have gone to another port that took LID'
}

# No event comes and no MAD is lost, so only the last confirmation can tell.
test_a_read_without_any_sign_is_not_believed() {
	fabric_set sfab1 lose_events=1
	fabric_set h1 fault_class=cc delay_us=4000000
	begin get -j -t 5000 "guid:${GUID[h1]}" ca
	wait_for has_had h1 rx.cc.get
	restart_sm h1 h11
	finish
	assert_eq "$status" 1
	moved h1 h11 answered
	assert_contains "$stderr" "$REPLY"
	assert_json "$stdout" '.nodes[-1] | [.guid, .failure, .other_guid]' \
		"[\"${GUID[h1]}\",\"moved\",\"${GUID[h11]}\"]"
}

test_a_restart_that_moves_nothing_fails_nothing() {
	fabric_set hcas fault_class=cc delay_us=900000
	begin apply "$TMP/profile" "$NAMED"
	wait_for has_had h1 rx.cc.set
	restart_sm
	finish
	assert_eq "$status" 0 "$stderr"
	assert_contains "$stdout" '10 applied'
}

# lose_the_sa: in mid-job, after which h1 loses a Set.
lose_the_sa() {
	fabric_set h1 drop=1 reply_method=2
	begin apply "$TMP/profile" "$NAMED"
	wait_for has_had h1 rx.cc.set
	opensm_signal STOP
	defer opensm_signal CONT
	now_ms START
}

# assert_ends_within LEAST MOST: seconds since then.
assert_ends_within() {
	finish
	now_ms REPLY
	assert_between $(((REPLY - START) / 1000)) "$1" "$2" seconds
	assert_eq "$status" 1
}

test_nothing_is_claimed_without_the_sa() {
	lose_the_sa
	assert_ends_within 30 38
	assert_contains "$stdout" '10 failed'
	assert_contains "$stderr" "cannot confirm that LID"
	fabric_assert h1 rx.cc.set=1
}

# interrupt_apply: once h1 has had its first Set. All ten ports must end as applied.
interrupt_apply() {
	begin apply "$TMP/profile" "$NAMED"
	wait_for has_had h1 rx.cc.set
	kill -TERM "$JOB"
	finish
	assert_contains "$stdout" '10 applied' "$stderr"
	assert_timer h1 $NEW
	fabric cc h1 0x17 0
	assert_eq "${REPLY:0:16}" 0001000000000001
}

test_an_interrupt_lets_slow_ports_finish() {
	fabric_set hcas fault_class=cc delay_us=900000
	interrupt_apply
}

test_and_lets_a_slow_sa_confirm_them() {
	fabric_set hcas fault_class=cc delay_us=100000
	fabric_set sfab0 fault_class=sa delay_us=900000
	interrupt_apply
}

test_an_interrupt_gives_a_silent_sa_two_tries() {
	lose_the_sa
	nap 5
	kill -TERM "$JOB"
	assert_ends_within 6 8
	fabric_assert h1 rx.cc.set=1
}

test_unloading_does_not_wait_for_the_sa() {
	lose_the_sa
	nap 5
	defer modprobe ib_steward
	rmmod ib_steward
	assert_ends_within 5 7
}

# amid SEED MS ARGUMENT...: h1 and h11, and h2 and h3, exchange LIDs at a moment of the
# command's first MS that the seed decides. With an even seed no event tells of it.
amid() {
	local i

	RANDOM=$1
	for i in {1..12}; do
		fabric_set "h$i" fault_class=cc delay_us=$((200000 + RANDOM % 300 * 1000))
	done
	fabric_set sfab1 lose_events=$(($1 % 2 == 0))
	i=$((RANDOM % $2))
	WHEN="seed $1, after $i ms: "
	begin "${@:3}"
	wait_for has_had fabric cc.get
	printf -v i %d.%03d $((i / 1000)) $((i % 1000))
	nap "$i"
	restart_sm h1 h11 h2 h3
	finish
	[[ $stderr != *'has passed from'* ]] || HITS=$((HITS + 1))
	[[ -z $stderr ]] || assert_eq "$status" 1 "$WHEN$stderr"
}

# assert_right_or_named NODE TIMER [PREFIX]: else a line that begins so must name it.
assert_right_or_named() {
	timer_of "$1"
	((REPLY == $2)) || [[ $status != 0 && $stderr =~ ${3-}[^$'\n']*${GUID[$1]} ]] ||
		fail "$WHEN$1 has the timer $REPLY, not $2, and status $status came with:"$'\n'"$stderr"
}

# each_seed FIRST FUNCTION: some of the moments must have met the job.
each_seed() {
	local seed

	HITS=0
	for ((seed = $1; seed < $1 + SEEDS; seed++)); do
		reset_nodes
		"$2" $seed
	done
	assert_between "$HITS" 1 "$SEEDS" 'runs in which a LID was seen to move'
}

apply_amid() {
	local i

	amid "$1" 1500 apply "$TMP/profile" "$NAMED"
	for i in {1..12}; do
		assert_right_or_named "h$i" $((i <= 10 ? NEW : 100 + i))
	done
}

test_apply() {
	each_seed 1 apply_amid
}

save_amid() {
	local i guid timer

	amid "$1" 500 save "$NAMED"
	((status)) || assert_contains "$stdout" "${GUID[h1]}" "$WHEN"
	while read -r guid timer; do
		for i in {1..12}; do
			[[ $guid != "${GUID[h$i]}" ]] || assert_eq "$timer" $((100 + i)) "${WHEN}h$i as saved"
		done
	done < <(jq -r '.states as $states | .ports | to_entries[] |
		"\(.key) \($states[.value.state].ca.sl[0].timer)"' <<<"$stdout")
}

test_save() {
	each_seed 101 save_amid
}

restore_amid() {
	local i

	for i in {1..10}; do
		fabric cc "h$i" 0x16 0 000000010007
	done
	amid "$1" 1500 apply "$TMP/snapshot"
	for i in {1..12}; do
		assert_right_or_named "h$i" $((100 + i))
	done
}

test_restore() {
	assert_status 0 ibsteward -C sfab1 cc save "$NAMED"
	echo "$stdout" >"$TMP/snapshot"
	each_seed 201 restore_amid
}

# h10 refuses its first Set, so there is always a rollback, and the moment may fall in it.
rollback_amid() {
	local i

	fabric_set h10 reject=1 reply_method=2
	amid "$1" 6000 apply --rollback-on-failure "$TMP/profile" "$NAMED"
	assert_eq "$status" 1
	for i in {1..10}; do
		assert_right_or_named "h$i" $((100 + i)) 'not restored'
	done
	assert_right_or_named h11 111
	assert_timer h12 112 "$WHEN"
}

test_rollback() {
	each_seed 301 rollback_amid
}

run_tests
