#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Unloading and removal must not wait for the fabric. The guest's clock counts
# instructions, so the bound holds however busy the host is.
#
# vm-kernels: 6.1 6.12 debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

all_subscribed() {
	[[ $(ibsteward -j notice list | grep -o '"active"' | wc -l) == 8 ]]
}

# within MILLISECONDS COMMAND...
within() {
	local start end

	now_ms start
	"${@:2}"
	now_ms end
	note "${*:2}: $((end - start)) ms"
	assert_between $((end - start)) 0 "$1" "milliseconds for ${*:2}"
}

teardown() {
	opensm_stop
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	fabric_unload
}

test_a_trap_does_not_hold_its_plane() {
	has_planes || skip "this ib_mad cannot open a port that has only an SMI"
	fabric_load preset=1 locals=1,1 multiplane=2
	fabric_set locals sm_lid=5
	modprobe ib_steward
	ibsteward -C sfab1 -t 600000 trap send 129 &>/dev/null &
	wait_for file_is /sys/class/infiniband/sfab1/steward/1/traps_sent 1
	within 1999 fabric remove sfab1
}

test_roce_neighbours_that_never_answer_hold_nothing_up() {
	local gids=() limit=500 i

	fabric_load preset=1
	modprobe -a veth rdma_rxe ib_steward
	ip link add near type veth peer name far
	defer ip link del near
	ip link set far up
	ip link set near up
	ip address add fd00::1/64 dev near nodad
	rdma link add rxe0 type rxe netdev near
	wait_for grep -qs ^fd00 /sys/class/infiniband/rxe0/ports/1/gids/{1,2}
	for ((i = 1000; i < 1320; i++)); do
		gids+=("gid:fd00::$i")
	done
	for i in 1 2 3; do
		ibsteward -C rxe0 cc get "$(IFS=,; echo "${gids[*]}")" &>/dev/null &
	done
	nap 0.3

	fabric_lid h1
	# The debug kernel's one CPU is still busy starting them.
	[[ $KERNEL == [0-9]* ]] || limit=3000
	within $limit assert_status 0 ibsteward -C sfab1 cc get "$REPLY" table
	# They are still waiting for their neighbours.
	assert kill -0 $!
	# A dump that is being read holds the module for a moment.
	within 1999 wait_for rmmod ib_steward 2>/dev/null
}

test_eight_busy_ports_on_a_dead_fabric_take_under_2_s() {
	local device port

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

	within 1999 rmmod ib_steward
}

run_tests $((${SOAK:-0} ? 5 : 1))
