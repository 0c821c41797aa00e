# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154  # test.sh's run sets $stdout and $stderr
#
# For suites that run the congestion commands on the test fabric.

# name_lids PORT...: set a variable of each port's name to its LID.
name_lids() {
	local port

	for port; do
		fabric_lid "$port"
		printf -v "$port" %s "$REPLY"
	done
}

# cc_ok ARGUMENT...: "ibsteward cc" must succeed. cc_json adds -j.
cc_ok() {
	assert_status 0 ibsteward cc "$@"
	assert_eq "$stderr" '' 'standard error'
}

cc_json() {
	assert_status 0 ibsteward -j cc "$@"
}

# shows FRAGMENT...: of the last JSON, written without its quotes. jq would take
# forty times as long to start as the tool does.
shows() {
	local fragment

	for fragment; do
		assert_contains "${stdout//\"/}" "$fragment"
	done
}

# shows_attributes NAMES: those of the last text, joined by spaces.
shows_attributes() {
	local line names=()

	while IFS= read -r line; do
		[[ $line != '  '[a-z]* ]] || names+=("${line#  }")
	done <<<"$stdout"
	assert_eq "${names[*]}" "$1"
}

# cc_fails FAILURE WORDS ARGUMENT...: one node fails, for that reason.
cc_fails() {
	local expected=1

	[[ $1 != too_long && $1 != no_port ]] || expected=2
	assert_status "$expected" ibsteward -j cc "${@:3}"
	assert_contains "$stdout" "\"$1\""
	assert_contains "${stderr,,}" "${2,,}"
}

# assert_sent COUNT COUNTER: since the test began, or fabric_reset_counts.
assert_sent() {
	fabric_get fabric "$2"
	assert_eq "$REPLY" "$1" "$2 MADs"
}

# their_values ARGUMENT...: what Debian's ibccquery reads, without the labels,
# in the array THEIRS.
their_values() {
	local line

	assert_status 0 ibccquery "$@"
	THEIRS=()
	while read -r line; do
		[[ $line != *:.* ]] || THEIRS+=("${line##*.}")
	done <<<"$stdout"
}

# assert_they_read EXPECTED ARGUMENT...: those values, joined by spaces.
assert_they_read() {
	their_values "${@:2}"
	assert_eq "${THEIRS[*]}" "$1" "ibccquery ${*:2}"
}

# make_table COUNT [SALT]: distinct entries, as $TABLE for us and as
# $TABLE_VALUES the way assert_they_read sees them.
make_table() {
	local i shift multiplier

	TABLE='' TABLE_VALUES=$(($1 - 1))
	for ((i = 0; i < $1; i++)); do
		shift=$((i % 4)) multiplier=$(((i * 127 + ${2:-1}) % 16384))
		TABLE+=${TABLE:+,}$shift:$multiplier
		TABLE_VALUES+=" $i $shift $multiplier"
	done
}

# raw_is PORT ATTRIBUTE MODIFIER OFFSET HEX: bytes as the node itself holds them.
raw_is() {
	fabric cc "$1" "$2" "$3"
	assert_eq "${REPLY:$4 * 2:${#5}}" "$5" "$1's attribute $2 at byte $4"
}
