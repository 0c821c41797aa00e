# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the suites of the fleet commands, after test.sh and fabric.sh.

# shellcheck disable=SC2034
FIXTURES=$SRC/tests/fixtures/fleet

# repeat COUNT TEXT
repeat() {
	printf -v REPLY "%$1s" ''
	REPLY=${REPLY// /$2}
}

# dirty PORT...: behind the module's back, make every InfiniBand setting other than zero.
dirty() {
	local port block

	for port; do
		if [[ $port == sw* ]]; then
			repeat 64 a5
			fabric cc "$port" 0x14 0 "0000001f${REPLY}7021900041230456"
			repeat 37 85030007
			fabric cc "$port" 0x15 0 "$REPLY"
			[[ $port != sw0 ]] || fabric cc "$port" 0x15 1 85030007
			continue
		fi
		repeat 16 0457050607000000
		fabric cc "$port" 0x16 0 "0001ffff$REPLY"
		for block in 0 1 2; do
			repeat 64 "412$block"
			fabric cc "$port" 0x17 "$block" "00960000$REPLY"
		done
	done
}

# digests PORT...: the fabric's own checksum of each one's settings, in $REPLY.
digests() {
	local port all=''

	for port; do
		fabric_get "$port" cc_digest
		all+="$port=$REPLY "
	done
	REPLY=$all
}

# assert_digests EXPECTED PORT...
assert_digests() {
	digests "${@:2}"
	assert_eq "$REPLY" "$1" "settings (line ${BASH_LINENO[0]})"
}

# assert_bytes PORT ATTRIBUTE MODIFIER OFFSET HEX: what the node holds there.
assert_bytes() {
	fabric cc "$1" "$2" "$3"
	assert_eq "${REPLY:$4 * 2:${#5}}" "$5" "$1 attribute $2/$3 at $4"
}

# assert_sets COUNT: how many congestion Sets have been sent since the counts were reset.
assert_sets() {
	fabric_get fabric cc.set
	assert_eq "$REPLY" "$1" 'congestion Sets'
}
