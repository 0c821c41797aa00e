# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154  # run sets $stdout
#
# For the suites of held profiles, after test.sh and fabric.sh. The profile gives
# SL 0 of sfab0 the timer 150.

PROFILE=$TMP/held.conf
printf '%s\n' 'cc_ca_cong_setting_port_control 1' 'cc_ca_cong_setting_control_map 1' \
	'cc_ca_cong_setting_ccti_timer 0 150' 'cc_cct 0:0,0:1,0:2' >"$PROFILE"

# hold [OPTION...]
hold() {
	assert_status 0 ibsteward -C sfab0 cc hold "$PROFILE" "$@"
}

# meddle TIMER: change it behind the module's back.
meddle() {
	printf -v REPLY 00010001%04x "$1"
	fabric cc sfab0 0x16 0 "$REPLY"
}

timer_is() {
	fabric cc sfab0 0x16 0 && (($((16#${REPLY:8:4})) == $1))
}

# assert_hold FILTER EXPECTED: of the first port's status.
assert_hold() {
	assert_status 0 ibsteward -j cc hold --status
	assert_json "$stdout" "first(.. | objects | select(.state)) | $1" "$2"
}

echo 0 >"$TMP/last-event"

# The events that have not been taken, in $stdout.
read_events() {
	assert_status 0 ibsteward events --since "$(<"$TMP/last-event")"
}

# has_events [COUNT]: of hold's.
has_events() {
	read_events
	(($(grep -c ' hold_' <<<"$stdout") >= ${1:-1}))
}

# wait_written [-t SECONDS]: the timer changes before the check has read it back,
# so wait for the check's event too. Take any earlier events first.
wait_written() {
	wait_for "$@" timer_is 150
	wait_for -t 2 has_events
}

# Put hold's events since the last call in $REPLY, each as "name/cause", and the
# last of their details in $DETAIL.
take_events() {
	local line last=''

	read_events
	REPLY='' DETAIL=''
	while read -r line; do
		[[ ! $line =~ \#([0-9]+) ]] || last=${BASH_REMATCH[1]}
		[[ $line =~ \ hold_([a-z_]+)(\ cause=([a-z_]+))? ]] || continue
		REPLY+=${REPLY:+ }${BASH_REMATCH[1]}${BASH_REMATCH[3]:+/${BASH_REMATCH[3]}}
		[[ $line != *detail=* ]] || DETAIL=${line#*detail=}
	done <<<"$stdout"
	[[ -z $last ]] || echo "$last" >"$TMP/last-event"
}

# assert_events EXPECTED [DETAIL]
assert_events() {
	take_events
	assert_eq "$REPLY" "$1" events
	assert_contains "$DETAIL" "${2-}" detail
}
