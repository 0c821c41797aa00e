# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Events and inform records, for suites that have sourced test.sh and fabric.sh.

MARK=0

# From here on, the functions below see only newer events.
events_mark() {
	local lines

	lines=$(ibsteward events --since "$MARK")
	[[ ${lines##*$'\n'} =~ \#([0-9]+) ]] || return 0
	MARK=${BASH_REMATCH[1]}
}

# events_count REGEX [ARGUMENT...]: matching lines of "ibsteward events", in $REPLY.
events_count() {
	local line count=0

	ibsteward events --since "$MARK" "${@:2}" >"$TMP/events"
	while read -r line; do
		[[ ! $line =~ $1 ]] || count=$((count + 1))
	done <"$TMP/events"
	REPLY=$count
}

events_reach() {
	events_count "${@:2}"
	((REPLY >= $1))
}

# events_expect COUNT REGEX [ARGUMENT...]: so many come, and no more while resends might.
events_expect() {
	local tries

	for tries in 0.1 0.4 1 2 4 8 16 32; do
		! events_reach "$@" || break
		nap "$tries"
	done
	nap 2
	events_count "${@:2}"
	((REPLY == $1)) || fail "$REPLY events match /$2/, expected $1:"$'\n'"$(tail "$TMP/events")"
}

# events_json [ARGUMENT...]: prints them as one array.
events_json() {
	local lines

	lines=$(ibsteward -j events --since "$MARK" "$@")
	echo "[${lines//$'\n'/,}]"
}

# records_match REGEX [OPTION...]: a condition on "notice list".
records_match() {
	[[ $(ibsteward "${@:2}" notice list) =~ $1 ]]
}

records_remove_all() {
	local id _

	while read -r id _; do
		ibsteward notice remove "${id#id=}" 2>/dev/null
	done < <(ibsteward notice list)
}

# notice_count DEVICE NAME: one of a port's counts, in $REPLY.
notice_count() {
	[[ $(ibsteward -C "$1" notice stats) =~ \ $2=([0-9]+) ]] || fail "no count $2"
	REPLY=${BASH_REMATCH[1]}
}

# assert_counts DEVICE NAME=VALUE...
assert_counts() {
	local stats count

	stats=$(ibsteward -C "$1" notice stats)
	for count in "${@:2}"; do
		assert_contains "$stats " " $count "
	done
}

# report_mad TID NOTICE [ATTRIBUTE]: an InfiniBand Report in hex, in $REPLY.
report_mad() {
	printf -v REPLY '0103020600000000%016x%04x000000000000%064d%s' "$1" "${3:-2}" 0 "$2"
}

# ib_notice HEAD ISSUER_LID DETAILS [ISSUER_GUID]: HEAD is the first six bytes; in $REPLY.
ib_notice() {
	local details

	printf -v details '%s%0108d' "$3" 0
	printf -v REPLY '%s%04x0000%sfe80000000000000%016x' "$1" "$2" "${details:0:108}" "${4:-0}"
}

# inject_report FROM TO TID NOTICE [OPTION...]
inject_report() {
	report_mad "$3" "$4"
	fabric inject "$1" "$2" "$REPLY" "${@:5}"
}
