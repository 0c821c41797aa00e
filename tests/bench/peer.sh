#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The far end of a cable: how soon its errors are acted on.
# vm-clock: virtual
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
set -e

ROUNDS=${ROUNDS:-21}

is_critical() {
	[[ $(</sys/class/infiniband/sfab1/steward/1/health) == critical ]]
}

# Each round has a new load, so that no trap is held off, and a seeded moment.
one_fault() {
	local start

	fabric_set sw0/2 link_integrity=0
	modprobe ib_steward
	nap $((15 + RANDOM % 10)).$((RANDOM % 10))
	fabric_reset_counts
	fabric_set sw0/2 link_integrity+=1
	start=${EPOCHREALTIME/./}
	fabric_until 60 is_critical
	record verdict $((${EPOCHREALTIME/./} - start))
	fabric_wait sfab1 tx.sm.trap=1
	record trap $((${EPOCHREALTIME/./} - start))
	rmmod ib_steward
}

fabric_load locals=1,1 hcas=1
fabric_set ports speed=64
fabric_set sfab1 pma_caps2=2
opensm_start sfab0 1 -s 0
RANDOM=1
for ((round = 0; round < ROUNDS; round++)); do
	one_fault
done
show_time "far-end error to verdict, median of $ROUNDS" "$(median verdict)"
show_time 'far-end error to trap, median' "$(median trap)"
show_time 'far-end error to trap, longest' "$(highest trap)"
show_ratio 'far-end error to verdict, longest, in s' "$(highest verdict)" 1000000 '<=' 15
