# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The link watch, for suites that have sourced test.sh and fabric.sh. The
# functions act on port 1 of the device that $DEV names.

DEV=sfab1

# Set $EVENTS to the watch's events on $DEV since the last call, a line each,
# without their time, number and port.
watch_events() {
	local since=0 sequence port rest

	[[ ! -s $TMP/since ]] || since=$(<"$TMP/since")
	ibsteward events --since "$since" >"$TMP/events"
	EVENTS=''
	while read -r _ sequence port rest; do
		since=${sequence#\#}
		[[ $port == "$DEV/1" && $rest != @(trap|health_|settings_|device_|sm_)* ]] || continue
		EVENTS+=${EVENTS:+$'\n'}$rest
	done <"$TMP/events"
	echo "$since" >"$TMP/since"
}

# assert_events [LINE...]: exactly these have happened since the last look.
assert_events() {
	local IFS=$'\n' expected

	expected=$*
	IFS=$' \t\n'
	watch_events
	assert_eq "$EVENTS" "$expected" events
}

# watch_file NAME: set $REPLY to the file's path.
watch_file() {
	REPLY=/sys/class/infiniband/$DEV/steward/1/$1
}

# watch_set NAME=VALUE...
watch_set() {
	local setting

	for setting; do
		watch_file "${setting%%=*}"
		echo "${setting#*=}" >"$REPLY"
	done
}

# assert_watch NAME=VALUE...
assert_watch() {
	local setting

	for setting; do
		watch_file "${setting%%=*}"
		assert_file "$REPLY" "${setting#*=}"
	done
}

# assert_health HEALTH [PART OF THE REASON]
assert_health() {
	local reason

	watch_file health_reason
	reason=$(<"$REPLY")
	watch_file health
	assert_eq "$(<"$REPLY")" "$1" "health, given '$reason'"
	assert_contains "$reason" "${2-}"
}

# watch_restart [KEY=VALUE...]: give $DEV a fresh watch, which finds the port
# without faults and errors but for those that the keys set.
watch_restart() {
	fabric remove "$DEV"
	fabric_set "$DEV" pma=ok lose_events=0 symbol_errors=0 link_recoveries=0 link_downed=0 \
		rcv_errors=0 link_integrity=0 buffer_overruns=0 pkey_violations=0 \
		qkey_violations=0 uncorrectable=0 fm_config=0 replays=0 "$@"
	# Else the port would get back its evidence, and the traps that it owes.
	watch_reload
	fabric add "$DEV"
	nap 0.02
	fabric_reset_counts
}

watch_reload() {
	rmmod ib_steward
	modprobe ib_steward
	: >"$TMP/since"
}

# inject KEY=VALUE...: change the port, and wait for one default poll interval.
inject() {
	fabric_set "$DEV" "$@"
	nap 1.1
}

# kernel_lines TEXT: print how many of the kernel's lines in this test have it.
kernel_lines() {
	dmesg | awk -v text="$1" '/(^|\] )test_/ { n = 0 } index($0, text) { n++ } END { print n + 0 }'
}
