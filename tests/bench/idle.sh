#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What an idle port costs with the default settings: MADs, SA queries, calls of the
# driver, and memory. The longest period in the module is an hour.
# vm-clock: virtual
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
set -e

HOURS=${HOURS:-4}
FLEET=16000

# Slab, large allocations, vmalloc and per-CPU memory, in KiB.
memory() {
	nap 5
	echo 3 >/proc/sys/vm/drop_caches
	echo 1 >/proc/sys/vm/stat_refresh
	awk '/^(Slab|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# Print what unloading the module gives back.
unload() {
	local before

	before=$(memory)
	rmmod ib_steward
	echo $((before - $(memory)))
}

# total KEY PORT...: print the sum of a count of the fabric.
total() {
	local port sum=0

	for port in "${@:2}"; do
		fabric_get "$port" "$1"
		sum=$((sum + REPLY))
	done
	echo $sum
}

# A table is one query, however many segments are acknowledged.
queries() {
	echo $(($(total tx.sa.get "$@") + $(total tx.sa.get_table "$@") + $(total tx.sa.set "$@")))
}

# measure PORT...: they are cabled, and no subnet manager runs on them.
measure() {
	local port_seconds=$(($# * HOURS * 3600)) all round

	opensm_start sfab0 1 -s 0
	fabric_wait_active ports
	fabric_reset_counts
	modprobe ib_steward
	nap 120
	show_ratio '  SA queries of a port in its first two minutes' "$(queries "$@")" $#
	fabric_reset_counts
	for ((round = 0; round < HOURS * 6; round++)); do
		nap 600
		ibsteward health >/dev/null
		ibsteward metrics >/dev/null
	done
	show_ratio '  MADs a second that a port sends' "$(total tx.all "$@")" $port_seconds '<=' 1
	show_ratio '  SA queries of a port in an hour' "$(queries "$@")" $(($# * HOURS))
	show_ratio "  SA queries a second, multiplied up to $FLEET ports" \
		$(($(queries "$@") * FLEET)) $port_seconds '<=' 100
	show_ratio '  reads of its counters a second' "$(total pma_reads "$@")" $port_seconds
	show_ratio '  queries of its state a second' "$(total port_queries "$@")" $port_seconds
	opensm_stop
	all=$(unload)
	show_ratio '  KiB of memory for each port' $((all - FIXED)) $(($# + 1)) '<=' 256
	fabric_unload
}

modprobe -a ib_core ib_steward
FIXED=$(unload)
show_ratio 'KiB of memory without a port' "$FIXED" 1

echo "12 HDR ports, for $HOURS hours"
fabric_load locals=1,2,2,2,2,2,2 hcas=0
fabric_set sw0 model=quantum
fabric_set locals model=connectx6
measure sfab{1..6}/{1,2}

has_planes || exit 0
echo "4 XDR ports of four planes each, for $HOURS hours"
fabric_load locals=1,1,1,1,1 hcas=0 planes=4 multiplane=30
measure sfab{1..4}
