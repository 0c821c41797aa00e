#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a post-mortem needs of the history: its kinds of event, choosing among
# them, and resuming. OpenSM runs on sfab0.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/inform.sh"

WATCH=/sys/class/infiniband/sfab1/steward/1

suite_setup() {
	fabric_load locals=1,1,1
	fabric_set h2 'desc=gpu042'
	fabric_set sw1 'desc=leaf3'
}

setup() {
	opensm_running || opensm_start sfab0 1 -s 0
	fabric_wait_active
	modprobe ib_steward
}

teardown() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
}

reload() {
	rmmod ib_steward
	modprobe ib_steward "$@"
}

# mark VALUE...: an event on sfab1 for each, which shows its value.
mark() {
	local value

	for value; do
		echo "$value" >$WATCH/stable_s
	done
}

# marks_are VALUES [ARGUMENT...]: any other event shows as its name.
marks_are() {
	assert_status 0 ibsteward -j events "${@:2}"
	assert_json "[${stdout//$'\n'/,}]" 'map(.value // .event) | join(" ")' "$1"
}

file_has() {
	[[ $(<"$1") == *"$2"* ]]
}

test_a_device_fails_goes_and_comes() {
	local ports

	fabric event sfab2 device_fatal
	nap 1
	fabric remove sfab2
	assert_status 0 ibsteward -C sfab2 events --kind device
	assert_matches "$stdout" 'sfab2/1 device_fatal .*sfab2/1 device_removed guid=0x0200000001000201$'
	assert_status 0 ibsteward -C sfab0,sfab2 events --kind device
	assert_contains "$stdout" 'sfab2/1 device_removed'
	for ports in sfab9 sfab2,sfab9; do
		assert_status 1 ibsteward -C $ports events
		assert_contains "$stderr" 'no RDMA device named sfab9'
	done

	fabric add sfab2
	fabric_wait sfab2 state=4
	assert_json "$(events_json --kind node)" 'map([.event, .device] | join(" "))' \
		'["device_fatal sfab2","device_removed sfab2","device_added sfab2"]'
}

test_a_restarted_sm_and_a_moved_one_but_no_bounce() {
	local old

	fabric link sfab1 down
	nap 2
	fabric link sfab1 up
	fabric_wait sfab1 state=4
	events_expect 0 sm_

	fabric_lid sfab0
	old=$REPLY
	opensm_stop KILL
	opensm_start sfab0 1 -s 0
	events_expect 1 "sfab1/1 sm_reregister sm_lid=$old\$"
	opensm_stop KILL
	opensm_start sfab2 1 -s 0
	defer opensm_stop KILL
	fabric_lid sfab2
	events_expect 1 "sfab1/1 sm_change sm_lid=$REPLY previous_sm_lid=$old\$"
}

test_only_a_setting_that_changes_is_an_event() {
	ibsteward -C sfab1 port set window_s=60 auto_trap=0 auto_clear=1
	ibsteward -C sfab1 port set window_s=60 auto_trap=0
	echo 1 >$WATCH/auto_trap
	assert_json "$(events_json)" 'map("\(.event) \(.setting) \(.previous) \(.value)") | sort[]' \
		"$(printf 'settings_changed %s\n' 'auto_trap 0 1' 'auto_trap 1 0' 'window_s 300 60')"
}

test_a_job_that_writes_is_an_event_and_one_that_reads_is_not() {
	local lids=() node

	for node in h1 h2 h3; do
		fabric_lid $node
		lids+=("$REPLY")
	done
	ibsteward -C sfab1 cc get "${lids[0]}" >/dev/null
	printf 'cc_cct 0:0,0:9\n' >"$TMP/profile"
	fabric_set h3 fault_class=cc dead=1
	defer fabric heal
	assert_status 1 ibsteward -C sfab1 -t 20 cc apply "$TMP/profile" "${lids[@]}"
	assert_json "$(events_json)" \
		'map([.event, .device, .targets, .written, .failed, .cancelled, .uid, .pid > 1])' \
		'[["fleet_change","sfab1",3,2,1,false,0,true]]'
}

test_choosing_by_time_kind_and_number() {
	local second

	mark 1
	nap 100
	mark 2
	nap 1
	echo node_desc_change >$WATCH/trap
	nap 100
	mark 3 4
	second=$(ibsteward -j events --since 1 | jq -rs '.[0].time')

	marks_are '1 2 trap 3 4'
	marks_are '2 trap 3 4' --since 2m30s
	marks_are '2 trap 3 4' --since "$second"
	marks_are '1' --until 150s
	marks_are '2 trap' --since 150s --until 1m
	marks_are '' --since 2500-01-01
	marks_are 'trap 3 4' --since 2
	marks_are 'trap' --kind trap,link
	marks_are '2 3 4' --kind settings --last 3
	marks_are '' -n 0

	ibsteward -j events -f -n 1 >"$TMP/out" &
	defer kill $!
	wait_for records_match kind=follow
	mark 5
	wait_for file_has "$TMP/out" '"value":5'
	assert_json "$(jq -s . "$TMP/out")" 'map(.value)' '[4,5]'
}

test_a_cursor_knows_the_load() {
	local cursor

	mark 1 2
	cursor=$(ibsteward -j events --last 1 | jq -r .cursor)
	mark 3
	marks_are '3' --since "$cursor"
	reload
	mark 4 5 6
	marks_are 'reloaded 4 5 6' --since "$cursor"
}

# The unit's own command line, killed, restarted and outliving the module.
test_the_journal_unit_gets_each_event_once() {
	local command follower

	read -r -a command < <(sed -n 's,^ExecStart=@BINDIR@/,,p' \
		"$SRC/userspace/systemd/ibsteward-events.service")
	mkdir -p /run/ibsteward-events
	cp "$SRC/tests/fixtures/cursor-v1.txt" /run/ibsteward-events/cursor
	mark 1
	"${command[@]}" >"$TMP/journal" &
	follower=$!
	wait_for records_match kind=follow
	mark 2
	nap 1
	kill -KILL $follower
	mark 3
	"${command[@]}" >>"$TMP/journal" 2>/dev/null &
	follower=$!
	nap 1
	mark 4
	nap 1
	reload
	refute wait $follower
	mark 5 6 7 8 9
	"${command[@]}" >>"$TMP/journal" &
	defer kill $!
	wait_for file_has "$TMP/journal" value=9
	assert_eq "$(grep -o -E 'reloaded|value=[0-9]+' "$TMP/journal" | cut -d = -f 2 | xargs)" \
		'reloaded 1 2 3 4 reloaded 5 6 7 8 9'
}

test_a_flapping_port_overwrites_only_its_own_history() {
	reload max_events=32
	mark 1 2 3
	opensm_stop KILL
	fabric flap sfab2 count=100 down_ms=100 up_ms=200 active=1
	nap 40
	assert_json "$(events_json)" '[.[0:3][].value, .[3].event, .[3].count > 70, length]' \
		'[1,2,3,"missed",true,33]'
}

test_a_noisy_node_overwrites_only_its_own_reports() {
	local n notice

	reload max_events=16
	ibsteward -C sfab1 notice collect any >/dev/null
	fabric burst h1 sfab1 810000010081
	fabric_guid h2
	ib_notice 810000010082 9 '' "$REPLY"
	notice=$REPLY
	nap 1
	for ((n = 1; n <= 40; n++)); do
		inject_report h2 sfab1 $n "$notice"
	done
	nap 1
	assert_json "$(events_json)" '[.[0].notice.trap, .[1].count, length]' '[129,25,17]'
}

test_brief_names_the_nodes() {
	local stamp='[0-9]{4}-..-.. ..:..:..'

	ibsteward -C sfab1 notice subscribe trap=64 >/dev/null
	ibsteward -C sfab1 notice subscribe trap=128 >/dev/null
	events_mark
	fabric link h2 down
	nap 2
	fabric link h2 up
	events_expect 1 'trap=64 '
	mark 7
	assert_status 0 ibsteward events --brief --since "$MARK"
	assert_matches "$stdout" "^$stamp sfab1/1: a link of leaf3 went up or down"$'\n'
	assert_matches "$stdout" "$stamp sfab1/1: gpu042 joined the subnet"$'\n'
	assert_matches "$stdout" "$stamp sfab1/1: stable_s was changed from 900 to 7\$"
	assert_json "$(ibsteward -j --brief events -n 1)" '[.value, .text]' \
		'[7,"stable_s was changed from 900 to 7"]'

	# A dead SA is waited for once.
	fabric_set sfab0 fault_class=sa dead=1
	defer fabric heal
	fabric_reset_counts
	assert_status 0 ibsteward events --brief
	assert_contains "$stdout" '0x0200000002000201 joined the subnet'
	fabric_assert sfab1 tx.sa.get=3
}

test_a_step_of_the_clock_does_not_stick() {
	local now

	opensm_stop KILL
	date -s "@$((EPOCHSECONDS + 86400))" >/dev/null
	fabric flap sfab1 count=1 down_ms=100 active=1
	nap 5
	date -s "@$((EPOCHSECONDS - 86400))" >/dev/null
	fabric flap sfab1 count=1 down_ms=100 active=1
	now=$EPOCHSECONDS
	nap 5
	assert_status 0 ibsteward -C sfab1 metrics
	[[ $stdout =~ last_down_timestamp_seconds\{[^}]*\}\ ([0-9]+) ]]
	assert_between "${BASH_REMATCH[1]}" $((now - 1)) $((now + 1))
}

run_tests
