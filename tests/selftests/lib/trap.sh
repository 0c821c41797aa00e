# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the trap suites share, after test.sh, fabric.sh and opensm.sh.

# What OpenSM logs, with -D 0x07, when it has had too much of a port.
NOISE='times consecutively|Ignoring noisy|Marking unhealthy|Disabling noisy'

# use_port DEVICE [PORT]: sets $dir and $trap, its sysfs paths, and $lid.
use_port() {
	dir=/sys/class/infiniband/$1/steward/${2:-1}
	trap=$dir/trap
	fabric_lid "$1/${2:-1}"
	lid=$REPLY
}

# reload [PARAMETER...]: a full budget, and no memory of earlier traps.
reload() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	modprobe ib_steward "$@"
}

# received NUMBER: OpenSM's log line for that trap from $lid, as a pattern.
received() {
	echo "Received Generic Notice type:[0-9]+ num:$1 .* from LID:$lid "
}

# traps_from PORT: how many traps the fabric has carried from it, in $REPLY.
traps_from() {
	fabric_get "$1" tx.sm.trap
}

assert_traps_from() {
	traps_from "$1"
	assert_eq "$REPLY" "$2" "traps from $1"
}

# Sets $mad to the one MAD that was captured, in hexadecimal, and $packet to its line.
only_capture() {
	fabric_capture_read
	assert_eq "${#CAPTURE[@]}" 1 'captured MADs'
	packet=${CAPTURE[0]}
	mad=${packet##* mad=}
}

# assert_bytes HEX OFFSET EXPECTED [WHAT]
assert_bytes() {
	assert_eq "${1:2*$2:${#3}}" "$3" "${4:-bytes at $2}"
}

# read_times [PATTERN]: sets the array $times to when the captured MADs left, in ms.
read_times() {
	local line

	times=()
	fabric_capture_read
	for line in "${CAPTURE[@]}"; do
		[[ $line == *"${1-}"* ]] || continue
		line=${line#ns=}
		times+=($((${line%% *} / 1000000)))
	done
}
