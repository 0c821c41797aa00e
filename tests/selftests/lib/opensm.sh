# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian's OpenSM, for suites that have sourced test.sh. Every function acts on
# the instance that $SM names, so "SM=standby opensm_stop" stops a second one.
# An instance outlives the test that started it.

SM=sm

# Print the path of the log, which each start empties.
opensm_log() {
	echo "$TMP/opensm-$SM/log"
}

opensm_running() {
	[[ -e $TMP/opensm-$SM/pid && -e /proc/$(<"$TMP/opensm-$SM/pid") ]]
}

# opensm_spawn DEVICE PORT [OPTION...]: start it and do not wait. The options
# are OpenSM's own, such as -F FILE or -p PRIORITY.
opensm_spawn() {
	local dir=$TMP/opensm-$SM gid

	! opensm_running || fail "OpenSM '$SM' is running already"
	[[ -e /sys/module/ib_umad ]] || modprobe ib_umad
	gid=$(<"/sys/class/infiniband/$1/ports/$2/gids/0")
	gid=${gid//:/}
	mkdir -p "$dir"
	: >"$dir/log"
	OSM_CACHE_DIR=$dir OSM_TMP_DIR=$dir \
		opensm -g "0x${gid:16}" -f "$dir/log" -d2 "${@:3}" &>"$dir/stdout" &
	echo $! >"$dir/pid"
	disown
}

# opensm_start DEVICE PORT [OPTION...]: start a master and wait for the subnet.
opensm_start() {
	opensm_spawn "$@"
	opensm_wait 'SUBNET UP'
}

# opensm_start_standby DEVICE PORT [OPTION...]
opensm_start_standby() {
	opensm_spawn "$@"
	opensm_wait 'Entering STANDBY state'
}

# opensm_signal SIGNAL: HUP starts a heavy sweep; STOP and CONT freeze and thaw.
opensm_signal() {
	kill -s "$1" "$(<"$TMP/opensm-$SM/pid")"
}

opensm_gone() {
	! opensm_running
}

# opensm_stop [SIGNAL]: does nothing if it is not running.
opensm_stop() {
	opensm_running || return 0
	opensm_signal "${1:-TERM}"
	opensm_signal CONT 2>/dev/null || true
	wait_for opensm_gone
	rm "$TMP/opensm-$SM/pid"
}

# opensm_lines REGEX, opensm_count REGEX: the log's matching lines, and how many.
opensm_lines() {
	grep -E -e "$1" "$TMP/opensm-$SM/log" || true
}

opensm_count() {
	grep -c -E -e "$1" "$TMP/opensm-$SM/log" || true
}

# Empty the log, so that the next count starts from here.
opensm_clear_log() {
	: >"$TMP/opensm-$SM/log"
}

opensm_logged_or_gone() {
	(($(opensm_count "$1") >= $2 || SECONDS >= $3)) || opensm_gone
}

# opensm_wait REGEX [COUNT [SECONDS]]: wait until COUNT lines match (1, 120 s).
opensm_wait() {
	local count=${2:-1} limit=${3:-120}

	wait_for -t $((limit * 2)) opensm_logged_or_gone "$1" "$count" $((SECONDS + limit))
	(($(opensm_count "$1") >= count)) ||
		fail "OpenSM '$SM' did not log /$1/ $count times:"$'\n'"$(
			tail -n 15 "$TMP/opensm-$SM"/{stdout,log})"
}

# opensm_start_unrouted DEVICE PORT: for large fabrics, where routing would take most of the
# time. The fabric ignores forwarding tables, so OpenSM is given empty ones to load.
opensm_start_unrouted() {
	: >"$TMP/no-routes"
	opensm_spawn "$@" -s 0 -R file -U "$TMP/no-routes" -M "$TMP/no-routes"
	opensm_wait 'SUBNET UP' 1 3000
}
