#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Whether idle ports cause work on an isolated CPU.
# vm-append: isolcpus=1
set -eu
. "$SRC/tests/selftests/lib/fabric.sh"

TRACE=/sys/kernel/tracing

# Print how often the module's work was queued or run on CPU $1.
work_on_cpu() {
	grep -c '\[ib_steward\]' "$TRACE/per_cpu/cpu$1/trace" || true
}

[[ $(</sys/devices/system/cpu/isolated) == 1 ]]
fabric_load locals=2,2,2,2,2,2,2 hcas=0 preset=1
modprobe ib_steward

# A job keeps the isolated CPU awake, and so ready to expire the other's timers.
taskset -c 1 bash -c 'while :; do :; done' &
# Even a setting that is written from the isolated CPU must not leave the poll there.
taskset -c 1 ibsteward port set poll_ms=1000 >/dev/null
[[ -e $TRACE/trace ]] || mount -t tracefs tracefs $TRACE
echo workqueue:workqueue_queue_work workqueue:workqueue_execute_start >$TRACE/set_event
sleep 20
echo 0 >$TRACE/tracing_on
kill $!
isolated=$(work_on_cpu 1)
housekeeping=$(work_on_cpu 0)

echo "work of 14 idle ports in 20 s: $isolated times on the isolated CPU, $housekeeping on the other"
((!isolated && housekeeping))
