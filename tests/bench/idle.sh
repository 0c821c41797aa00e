#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What an idle port costs without its far end, which peer.sh measures: driver calls,
# MADs, memory, and work on an isolated CPU.
# vm-append: isolcpus=1
set -eu
. "$SRC/tests/selftests/lib/fabric.sh"

PORTS=14
INTERVALS=20
TRACE=/sys/kernel/tracing

# Slab, large allocations and vmalloc, in KiB.
kernel_memory() {
	sleep 2
	echo 1 >/proc/sys/vm/stat_refresh
	awk '/^(Slab|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# Print what loading the module takes.
cost_of_loading() {
	local before

	before=$(kernel_memory)
	modprobe ib_steward peer_poll_ms=0
	echo $(($(kernel_memory) - before))
}

# Print how often the module's work was queued or run on CPU $1.
work_on_cpu() {
	grep -c '\[ib_steward\]' "$TRACE/per_cpu/cpu$1/trace" || true
}

[[ $(</sys/devices/system/cpu/isolated) == 1 ]]
modprobe ib_core
fixed=$(cost_of_loading)
rmmod ib_steward
fabric_load locals=2,2,2,2,2,2,2 hcas=0 preset=1
per_port=$((($(cost_of_loading) - fixed) / PORTS))

# A job keeps the isolated CPU awake, and so ready to expire the other's timers.
taskset -c 1 bash -c 'while :; do :; done' &
# Even a setting that is written from the isolated CPU must not leave the poll there.
taskset -c 1 ibsteward port set poll_ms=1000 >/dev/null
# After a change of setting, a port is queried at every poll for 30 s.
sleep 30.5
[[ -e $TRACE/trace ]] || mount -t tracefs tracefs $TRACE
echo workqueue:workqueue_queue_work workqueue:workqueue_execute_start >$TRACE/set_event
fabric_reset_counts
start=${EPOCHREALTIME/./}
sleep $INTERVALS
fabric_get sfab0 pma_reads port_queries
read -r reads queries <<<"$REPLY"
elapsed_ms=$(((${EPOCHREALTIME/./} - start) / 1000))
echo 0 >$TRACE/tracing_on
kill $!
fabric_get fabric mads
mads=$REPLY
isolated=$(work_on_cpu 1)
housekeeping=$(work_on_cpu 0)

echo "$PORTS idle ports, poll_ms=1000"
echo "counter reads of a port   $reads in $elapsed_ms ms"
echo "queries of its state      $queries"
echo "MADs on the fabric        $mads"
echo "memory                    $per_port KiB a port (the aim is under 256), $fixed KiB besides"
echo "work queued or run        $isolated times on the isolated CPU, $housekeeping on the other"
((reads <= elapsed_ms / 1000 + 1 && queries <= elapsed_ms / 10000 + 1))
((!mads && per_port < 256 && !isolated && housekeeping))
