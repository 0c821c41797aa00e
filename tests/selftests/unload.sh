#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Unloading must not wait for a fabric that is dead. The guest's clock counts
# instructions, so the bound holds however busy the host is.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

all_subscribed() {
	[[ $(ibsteward -j notice list | grep -o '"active"' | wc -l) == 8 ]]
}

test_eight_busy_ports_on_a_dead_fabric_take_under_2_s() {
	local device port start end

	fabric_load locals=2,2,2,2
	modprobe ib_steward
	opensm_start sfab0 1
	fabric_wait_active all
	echo 'cc_cct 0:0,0:1' >"$TMP/profile"
	for device in sfab{0..3}; do
		for port in 1 2; do
			ibsteward -C "$device" -P $port notice subscribe >/dev/null
		done
	done
	wait_for all_subscribed
	ibsteward cc hold "$TMP/profile" --enforce >/dev/null

	opensm_signal STOP
	defer opensm_signal CONT
	fabric_set all dead=1
	fabric_lid h1
	for device in sfab{0..3}; do
		ibsteward -C "$device" -t 600000 cc get "$REPLY" &>/dev/null &
		echo '129 force' >"/sys/class/infiniband/$device/steward/2/trap"
	done
	nap 0.5

	now_ms start
	rmmod ib_steward
	now_ms end
	note "unloaded in $((end - start)) ms"
	assert_between $((end - start)) 0 1999 'milliseconds to unload'
}

run_tests
