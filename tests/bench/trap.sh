#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a whole command costs that sends trap 129, beside a libibmad program.
# The traps go to a node that drops them, so that no SM competes for the CPUs.
set -eu
. "$SRC/tests/selftests/lib/fabric.sh"

ROUNDS=15

# Each way sends a trap for each of its arguments.
by_libibmad() {
	for _; do
		libibmad_trap sfab0
	done
}

by_tool() {
	for _; do
		ibsteward ibsendtrap local_link_integrity
	done
}

# Leaves the notice that $1 sends in $REPLY.
notice_of() {
	fabric_capture_start class=sm method=5
	"$1" once
	fabric capture stop
	fabric_capture_read
	fabric_capture_bytes 0 64 64
}

# measure WAY COUNT: notes the microseconds for each trap, all of which must have left.
measure() {
	local start end turns

	mapfile -t turns < <(seq "$2")
	# A full budget, so that no option is needed.
	rmmod ib_steward
	modprobe ib_steward
	fabric_reset_counts
	start=${EPOCHREALTIME/./}
	"$1" "${turns[@]}"
	end=${EPOCHREALTIME/./}
	fabric_wait sfab0 "tx.sm.trap=$2" 5
	echo $(((end - start) / $2)) >>"/tmp/$1"
}

median() {
	sort -n "/tmp/$1" | sed -n "$((ROUNDS / 2 + 1))p"
}

report() {
	printf '%-22s %7d us  (%s)\n' "$1" "$(median "$2")" "$(sort -n "/tmp/$2" | xargs)"
}

fabric_load locals=1 hcas=1 preset=1
fabric_lid h1
fabric_set sfab0 sm_lid="$REPLY"
modprobe ib_steward

notice_of by_tool
ours=$REPLY
notice_of by_libibmad
[[ $REPLY == "$ours" ]] || {
	echo "the notices differ: $ours and $REPLY" >&2
	exit 1
}

for ((round = 0; round < ROUNDS; round++)); do
	measure by_libibmad 8
	measure by_tool 8
done

echo "One trap 129: the median of $ROUNDS rounds, and each round"
report 'libibmad process' by_libibmad
report 'ibsteward ibsendtrap' by_tool
