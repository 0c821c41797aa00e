#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Taking back a plain "cc apply": cut short, repeated, finished, and several after
# one another. OpenSM runs on sfab1. A node's state is written TIMER/INCREASE/TABLE.
#
# vm-kernels: 6.12
# vm-timeout: 3000
# shellcheck disable=SC2154  # run and name_lids set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fleet.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

STATE=/var/lib/ibsteward
ALL='h[1-4]'
OLD=100/0/100

suite_setup() {
	fabric_load locals=1,1 hcas=400 opa_locals=1 opa_hcas=2
	modprobe ib_steward peer_poll_ms=0
	opensm_start sfab1 1 -s 0
	fabric_wait_active locals
	name_lids h1 h2 h3 h4
}

setup() {
	fabric heal
	fabric_set hcas cc=ok cc_key=0
	fabric_set fabric delay_us=0 fault_class=cc
	profile 100 100
	assert_status 0 ibsteward -C sfab0 cc apply --no-undo "$TMP/profile" "$ALL"
	rm -rf $STATE
	fabric_reset_counts
}

# profile TIMER TABLE: either may be "-". The table has two blocks, and ends in 0:TABLE.
profile() {
	{
		[[ $1 == - ]] || printf '%s\n' 'cc_ca_cong_setting_port_control 1' \
			'cc_ca_cong_setting_control_map 1' "cc_ca_cong_setting_ccti_timer 0 $1"
		[[ $2 == - ]] || echo "cc_cct $(ibsteward cc table linear 128 "0:$2")"
	} >"$TMP/profile"
}

# apply STATUS TIMER TABLE DEST [OPTION...]
apply() {
	profile "$2" "$3"
	assert_status "$1" ibsteward -C sfab0 -t 400 cc apply "${@:5}" "$TMP/profile" "$4"
}

undo() {
	assert_status "$1" ibsteward -t 400 cc undo "${@:2}"
}

# start TIMER TABLE DEST SETS [ROUND_TRIP_MS]: as $JOB, and returns after so many Sets.
start() {
	local ms=${5:-40}

	profile "$1" "$2"
	fabric_reset_counts
	fabric_set fabric delay_us=$((1000 * ms))
	ibsteward -C sfab0 -t $((400 + ms)) cc apply "$TMP/profile" "$3" >"$TMP/out" 2>"$TMP/err" &
	JOB=$!
	until fabric_get fabric cc.set && ((REPLY >= $4)); do
		[[ -e /proc/$JOB ]] || fail "the tool has ended: $(<"$TMP/err")"
		nap 0.005
	done
}

# end [SIGNAL]
end() {
	[[ -z ${1-} ]] || kill -s "$1" "$JOB"
	status=0
	wait "$JOB" 2>/dev/null || status=$?
	stdout=$(<"$TMP/out") stderr=$(<"$TMP/err")
	fabric_set fabric delay_us=0
}

# killed TIMER TABLE DEST
killed() {
	start "$@" 1
	end KILL
	nap 1
}

# assert_states STATE...: of h1 and on.
assert_states() {
	local i found=()

	for ((i = 1; i <= $#; i++)); do
		fabric cc "h$i" 0x16 0
		found[i]=$((16#${REPLY:8:4}))/$((16#${REPLY:12:2}))
		fabric cc "h$i" 0x17 1
		found[i]+=/$((16#${REPLY:8 + 63 * 4:4}))
	done
	assert_eq "${found[*]}" "$*" "states (line ${BASH_LINENO[0]})"
}

assert_files() {
	assert_eq "$(cd $STATE && compgen -G 'cc-*.json*' | sort -V | xargs)" "$*" \
		"files (line ${BASH_LINENO[0]})"
}

last_event() {
	assert_status 0 ibsteward -j events --last 1
	assert_json "$stdout" 'first(.. | objects | select(.targets)) |
		[.targets, .written, .failed, .cancelled, .undo]' "$1"
}

test_only_last_takes_back_a_finished_apply() {
	apply 0 200 200 "$ALL"
	assert_eq "$stdout$stderr" '4 ports: 4 applied'
	undo 0
	assert_eq "$stdout" 'no rollback is waiting'
	undo 0 --last --dry-run
	assert_contains "$stdout" '4 ports: 4 would be restored'
	assert_states 200/0/200 200/0/200 200/0/200 200/0/200

	undo 0 --last
	assert_matches "$stdout" '^rollback of 20[-0-9T:.]+Z: 4 ports: 4 restored$'
	assert_states $OLD $OLD $OLD $OLD
	undo 1 --last
	assert_contains "$stderr" 'no finished apply is stored'
}

test_each_node_is_probed_once_and_read_back_whole() {
	apply 0 200 200 "$ALL"
	# ClassPortInfo, then three Gets before the three Sets and three after.
	fabric_assert h1 rx.cc.get=7 rx.cc.set=3

	fabric_reset_counts
	apply 0 201 200 "$ALL"
	fabric_assert h1 rx.cc.get=7 rx.cc.set=1
	assert_states 201/0/200
}

test_each_of_many_old_states_goes_back_to_its_own_nodes() {
	local i before

	for i in {5..200}; do
		printf -v REPLY 00010001%04x $((i < 100 ? i % 3 : i % 20))
		fabric cc "h$i" 0x16 0 "$REPLY"
	done
	digests h{5..200}
	before=$REPLY
	apply 0 2 - 'h[5-200]'
	undo 0 --last
	assert_digests "$before" h{5..200}
}

test_a_table_that_does_not_fit_is_found_before_any_set() {
	echo "cc_cct $(ibsteward cc table linear 300 0:1)" >"$TMP/long"
	assert_status 2 ibsteward -C sfab0 cc apply "$TMP/long" "$ALL"
	assert_contains "$stderr" 'table too long'
	assert_status 2 ibsteward -C sfab0 cc apply --dry-run "$TMP/long" "$ALL"
	assert_sets 0
	assert_files
}

test_a_signal_leaves_what_was_written_waiting() {
	local signal

	for signal in HUP TERM KILL; do
		start 200 200 "$ALL" 2
		end $signal
		[[ $signal == KILL ]] ||
			assert_contains "$stderr" "waits in $STATE/cc-undo-1.json; 'ibsteward cc undo'"
		assert_ne "$status" 0
		undo 1 --last
		undo 0
		assert_states $OLD $OLD $OLD $OLD
		assert_files
	done
}

test_a_signal_waits_for_nodes_within_the_default_time_out() {
	start 200 200 "$ALL" 4 600
	end TERM
	assert_eq "$stdout" 'interrupted; 4 ports: 4 applied'
	assert_states 200/0/200 200/0/200 200/0/200 200/0/200
}

test_a_signal_does_not_wait_for_slower_nodes_and_they_are_taken_back() {
	start 200 200 "$ALL" 4 3000
	end TERM
	assert_eq "$stdout" 'interrupted; 4 ports: 0 applied, 4 failed'
	assert_states 200/0/100 200/0/100 200/0/100 200/0/100
	nap 3
	undo 0
	assert_states $OLD $OLD $OLD $OLD
}

test_a_silent_node_is_named_and_not_written() {
	# It is back by the time of the Sets.
	fabric_set h2 drop=6
	apply 1 200 200 "$ALL"
	assert_eq "$stdout" '4 ports: 3 applied, 1 failed'
	assert_contains "$stderr" "LID $h2 (hca, h2"
	assert_contains "$stderr" "'ibsteward cc undo --last' takes back what was written"
	last_event '[4,3,1,false,false]'
	assert_states 200/0/200 $OLD 200/0/200 200/0/200

	undo 0
	assert_states 200/0/200
	fabric_set h2 dead=1
	undo 0 --last
	assert_states $OLD $OLD $OLD $OLD
	last_event '[3,3,0,false,true]'
	assert_status 0 ibsteward events --brief --last 1
	assert_contains "$stdout" 'sent back, as an undo, to 3 of 3 nodes'
}

test_a_half_written_node_is_taken_back_too() {
	fabric_set h2 reject=1 reply_method=2 reply_attr=0x17 reply_skip=1
	apply 1 200 200 "$ALL"
	assert_states 200/0/200 200/0/100
	undo 0 --last
	assert_states $OLD $OLD $OLD $OLD
	fabric_get h1 cc_digest
	assert fabric_is h2 "cc_digest=$REPLY"
}

test_the_history_counts_as_the_summary_does() {
	local option

	fabric_set h1 dead=1
	fabric_set h2 cc=none
	for option in --changed-only --no-undo; do
		apply 1 $((200 + ${#option})) - "$ALL,guid:0x5" -j --skip-unsupported $option
		assert_json "$stdout" '[.ports, .applied, .failed]' '[4,2,2]'
		last_event '[4,2,2,false,false]'
	done

	fabric heal
	fabric_set h2 cc=ok
	# More than can be under way at once, and slower than the debug kernel sends to them.
	start 300 300 'h[1-400]' 1 200
	end TERM
	assert_matches "$stdout" '^interrupted; 400 ports: ([0-9]+) applied, [0-9]+ not reached$'
	REPLY=${stdout#*: }
	last_event "[400,${REPLY%% *},0,true,false]"
	undo 0
	last_event "[${REPLY%% *},${REPLY%% *},0,false,true]"
}

test_nothing_is_written_that_cannot_be_stored() {
	local how option

	mkdir -p $STATE
	for how in ro full small; do
		case $how in
		ro) mount -t tmpfs -o ro tmpfs $STATE ;;
		*) mount -t tmpfs -o size=4k tmpfs $STATE ;;
		esac
		[[ $how != full ]] || echo >$STATE/other
		fabric_reset_counts
		for option in --changed-only --rollback-on-failure --dry-run; do
			# Only writing it shows that the file is too large.
			[[ $how$option != small--dry-run ]] || continue
			apply 1 200 200 "$ALL" $option
			assert_matches "$stderr" \
				"$STATE.*(Read-only|No space).*nothing was written.*--no-undo"
		done
		assert_sets 0
		assert_files
		apply 0 200 200 "$ALL" --no-undo --dry-run
		apply 0 200 200 "$ALL" --no-undo
		assert_states 200/0/200
		umount $STATE
	done
}

test_last_does_not_pass_over_an_apply_that_was_not_stored() {
	apply 0 200 - "$ALL"
	apply 0 - 300 "$ALL" --no-undo
	undo 1 --last
	assert_contains "$stderr" 'the last apply had --no-undo'
	undo 0 --last --discard
	undo 0 --last
	assert_states 100/0/300
}

test_a_repeat_ends_the_wait_and_keeps_the_way_back() {
	local option

	for option in --changed-only --rollback-on-failure --retries=5; do
		killed 200 200 "$ALL"
		apply 0 200 200 "$ALL" $option
		assert_eq "$stderr" ''
		assert_files cc-done-2.json
		undo 0
		assert_states 200/0/200 200/0/200 200/0/200 200/0/200
		undo 0 --last
		assert_states $OLD $OLD $OLD $OLD
	done

	killed 200 200 "$ALL"
	apply 0 200 200 "$ALL" --no-undo
	undo 0
	assert_states 200/0/200
}

test_a_repeat_of_some_nodes_and_fields() {
	killed 200 200 "$ALL"
	apply 0 200 200 h1
	apply 0 200 - h2
	assert_contains "$stderr" 'an unfinished rollback is waiting'
	undo 0
	assert_states 200/0/200 200/0/100 $OLD $OLD
	undo 0 --last
	undo 0 --last
	assert_states $OLD $OLD $OLD $OLD
}

test_fields_that_the_change_left_alone_stay() {
	apply 0 200 100 "$ALL"
	cc_ok set -C sfab0 h1 ca sl=0 increase=7
	cc_ok set -C sfab0 h2 ca sl=0 timer=7
	undo 1 --last --dry-run
	assert_contains "$stderr" 'another writer or a reboot has changed ca timer'
	undo 1 --last
	assert_contains "$stderr" "waits in $STATE/cc-done-1.json; 'ibsteward cc undo --last'"
	assert_states 100/7/100 7/0/100 $OLD $OLD
	undo 0 --last --force
	assert_states 100/7/100 $OLD
}

test_several_files_end_at_the_oldest_state() {
	killed 200 200 "$ALL"
	killed 200 200 "$ALL"
	killed 300 300 "$ALL"
	fabric_reset_counts
	undo 0 --dry-run
	assert_sets 0
	# Silent through both passes over the newest file, and back for the others.
	fabric_set h1 drop=12
	undo 1
	assert_contains "$stderr" "the later change in $STATE/cc-undo-3.json must be undone first"
	assert_states 300/0/300 $OLD $OLD $OLD
	undo 0
	assert_states $OLD $OLD $OLD $OLD
	assert_files
}

test_last_waits_for_a_later_change_that_was_cut_short() {
	apply 0 200 200 "$ALL"
	killed 300 300 h1
	undo 1 --last --dry-run
	undo 1 --last
	assert_states 300/0/300 $OLD
	undo 0
	undo 0 --last
	assert_states $OLD $OLD $OLD $OLD
}

test_two_applies_at_once_take_turns() {
	local second

	start 200 200 "$ALL" 1 200
	# Stopped, it cannot finish before the second has started, however slow that is.
	kill -STOP "$JOB"
	profile 300 300
	ibsteward -C sfab0 cc apply "$TMP/profile" "$ALL" >/dev/null 2>"$TMP/second" &
	second=$!
	wait_for test -s "$TMP/second"
	kill -CONT "$JOB"
	assert wait "$second"
	assert_eq "$(<"$TMP/second")" \
		"ibsteward: waiting for process $JOB, which is applying or undoing a change"
	end
	assert_eq "$status" 0
	undo 0 --last
	assert_states 200/0/200 200/0/200 200/0/200 200/0/200
}

test_ten_are_kept_whatever_the_clock_says() {
	local i

	for i in {201..212}; do
		date -s "@$((1700000000 - i * 1000))" >/dev/null
		apply 0 "$i" - h1
	done
	# It changes nothing, so it hides none that did.
	apply 0 212 - h1
	assert_files cc-done-{3..12}.json
	for i in {211..202}; do
		undo 0 --last
		assert_states "$i/0/100"
	done
	undo 1 --last
}

test_the_waiting_files_are_bounded() {
	local i

	killed 200 200 h1
	for i in {2..100}; do
		ln $STATE/cc-undo-1.json "$STATE/cc-undo-$i.json"
	done
	touch $STATE/cc-undo-101.json.Ab12Cd
	apply 1 300 300 h2
	assert_contains "$stderr" "100 changes wait for 'cc undo', and the limit is 100"
	undo 0 --discard
	assert_files
}

test_any_name_of_the_folder_will_do() {
	export IBSTEWARD_STATE_DIR="$TMP/state[1]*"
	killed 200 200 "$ALL"
	undo 0
	assert_states $OLD $OLD $OLD $OLD
}

test_the_key_of_a_profile_is_not_stored() {
	fabric_set h1 cc_key=0x5ec2e7 cc_key_protect=1
	profile 200 200
	echo 'cc_key 0x5ec2e7' >>"$TMP/profile"
	assert_status 0 ibsteward -C sfab0 cc apply "$TMP/profile" h1
	refute grep -ri -e 5ec2e7 -e $((0x5ec2e7)) $STATE
	undo 1 --last
	assert_contains "$stderr" 'wants another CC_Key'
	IBSTEWARD_CC_KEY=0x5ec2e7 undo 0 --last
	assert_states $OLD
}

test_each_change_goes_back_through_its_own_port() {
	local before

	profile 50 50
	assert_status 0 ibsteward -C sopa0 cc apply "$TMP/profile" hcas
	digests oh1 oh2
	before=$REPLY
	apply 0 200 200 "$ALL"
	assert_status 0 ibsteward -C sopa0 cc apply "$TMP/profile" hcas
	undo 0 --last
	assert_digests "$before" oh1 oh2
	assert_states 200/0/200
	undo 1 --last -C sopa0 --dry-run
	undo 1 --last -C sopa0
	assert_contains "$stderr" 'another kind of fabric'
	undo 0 --last
	assert_states $OLD
}

test_a_finished_file_of_version_1() {
	dirty sw1 h2
	fabric cc h2 0x17 0 0002000000004001c002
	digests h2 sw1
	local before=$REPLY

	fabric_lid sw1
	assert_status 0 ibsteward -C sfab0 cc apply --no-undo "$FIXTURES/whole.conf" "h2,$REPLY"
	cp "$FIXTURES/undo-v1.json" $STATE/cc-done-7.json
	undo 0 --last
	assert_digests "$before" h2 sw1
}

test_a_port_that_has_left_is_named() {
	assert_status 0 ibsteward -C sfab0 cc save "$ALL"
	echo "$stdout" >"$TMP/saved.json"
	apply 0 200 200 "$ALL"
	fabric link h2 down
	opensm_signal HUP
	nap 20
	undo 1 --last
	assert_matches "$stderr" 'GUID 0x[0-9a-f]{16} \(h2[^)]*\): no such port'
	assert_status 1 ibsteward -j -C sfab0 cc apply "$TMP/saved.json"
	assert_json "$stdout" '.failures[0] | [.description[:2], .lid]' '["h2",null]'

	fabric link h2 up
	opensm_signal HUP
	nap 20
	undo 0 --last
	assert_states $OLD $OLD $OLD $OLD
}

# One step of a history. $TIMERS and $TABLES hold what finished applies have set.
random_step() {
	local first=$((1 + RANDOM % 2)) last=$((3 + RANDOM % 2)) silent=$((RANDOM % 8))
	local timer=$((101 + RANDOM % 3)) table=$((101 + RANDOM % 3)) i

	case $((RANDOM % 4)) in
	0) timer=- ;;
	1) table=- ;;
	esac
	((silent < 1 || silent > 4)) || fabric_set "h$silent" dead=1
	case $((RANDOM % 4)) in
	0)
		note "undo, h$silent silent"
		run ibsteward -t 400 cc undo
		;;
	1)
		note "finish $timer $table on h$first-$last, h$silent silent"
		apply $((silent >= first && silent <= last)) $timer $table "h[$first-$last]"
		for ((i = first; i <= last; i++)); do
			((i != silent)) || continue
			TIMERS[i]=${timer/-/${TIMERS[i]}} TABLES[i]=${table/-/${TABLES[i]}}
		done
		;;
	*)
		note "kill $timer $table on h$first-$last, h$silent silent"
		killed $timer $table "h[$first-$last]"
		;;
	esac
	fabric heal
	fabric_set fabric fault_class=cc
}

test_seeded_histories() {
	local seed step i expected

	for ((seed = 1; seed <= (${SOAK:-0} ? 100 : 8); seed++)); do
		RANDOM=$seed
		TIMERS=(- 100 100 100 100) TABLES=(- 100 100 100 100)
		for ((step = 0; step < 8; step++)); do
			random_step
		done
		undo 0
		for i in 1 2 3 4; do
			expected[i]=${TIMERS[i]}/0/${TABLES[i]}
		done
		assert_states "${expected[@]}"
		while compgen -G "$STATE/cc-done-*" >/dev/null; do
			undo 0 --last
		done
		assert_states $OLD $OLD $OLD $OLD
	done
}

# Last, as it leaves the subnet without a manager.
test_lids_mean_something_on_one_subnet_only() {
	killed 200 200 h1
	opensm_stop KILL
	apply 0 200 200 "$h1"
	assert_files cc-done-2.json
	undo 1 --last -C sfab1
	assert_contains "$stderr" 'knows ports only by their LIDs on the subnet of sfab0/1'
	undo 0 --last
	assert_states $OLD
}

run_tests
