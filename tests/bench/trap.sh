#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a shell script pays to send trap 129, by echo and by a libibmad process.
# The traps go to a node that drops them, so that no SM competes for the CPUs.
set -eu
. "$SRC/tests/selftests/lib/fabric.sh"

ROUNDS=7

# Each way sends a trap for each of its arguments. echo opens the file every time.
by_echo() {
	for _; do
		echo 129 force >/sys/class/infiniband/sfab0/steward/1/trap
	done
}

by_open_file() {
	for _; do
		echo 129 force
	done >/sys/class/infiniband/sfab0/steward/1/trap
}

# What the shell and sysfs cost by themselves: a file of the kernel's that sends nothing.
by_no_trap() {
	for _; do
		echo 0 >/sys/module/printk/parameters/ignore_loglevel
	done
}

by_libibmad() {
	for _; do
		libibmad_trap sfab0
	done
}

by_tool() {
	for _; do
		ibsteward ibsendtrap --force local_link_integrity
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
	fabric_reset_counts
	start=${EPOCHREALTIME/./}
	"$1" "${turns[@]}"
	end=${EPOCHREALTIME/./}
	[[ $1 == by_no_trap ]] || fabric_wait sfab0 "tx.sm.trap=$2" 5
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

notice_of by_echo
ours=$REPLY
notice_of by_libibmad
[[ $REPLY == "$ours" ]] || {
	echo "the notices differ: $ours and $REPLY" >&2
	exit 1
}

for ((round = 0; round < ROUNDS; round++)); do
	measure by_echo 1000
	measure by_open_file 1000
	measure by_no_trap 1000
	measure by_libibmad 10
	measure by_tool 10
done

echo "One trap 129: the median of $ROUNDS rounds, and each round"
report 'echo 129 force' by_echo
report 'the same, opened once' by_open_file
report 'echo to another file' by_no_trap
report 'libibmad process' by_libibmad
report 'ibsteward ibsendtrap' by_tool
echo "echo is $(($(median by_libibmad) / $(median by_echo))) times as fast as libibmad," \
	"$(($(median by_libibmad) / $(median by_open_file))) if opened once"
