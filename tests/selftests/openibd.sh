#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Restarting the RDMA stack as OFED's openibd does, with our line in modprobe.d.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

HELPERS=$SRC/userspace/systemd
RULE=/etc/modprobe.d/ibsteward.conf
# openibd's order: the adapters' drivers first, and rxe only after ib_core.
STACK=(ib_softfab ib_uverbs ib_umad ib_core rdma_rxe)

loaded() {
	[[ -e /sys/module/$1 ]]
}

# openibd tries modprobe, then removes those holders that are in its list, and
# then tries rmmod. A holder that it does not know is fatal.
take_out() {
	local holder

	loaded "$1" || return 0
	if ! modprobe -r "$1" 2>/dev/null; then
		for holder in "/sys/module/$1"/holders/*; do
			if [[ " ${STACK[*]} " == *" ${holder##*/} "* ]]; then
				take_out "${holder##*/}" || return
			else
				rmmod "$1" || return
			fi
		done
	fi
	! loaded "$1" || rmmod "$1"
}

stop_stack() {
	local module

	for module in "${STACK[@]}"; do
		take_out "$module" || return
	done
}

# The hand-over is what udev starts for a new device.
start_stack() {
	fabric_load
	"$HELPERS/handover" sfab1
}

setup() {
	mkdir -p /etc/{modprobe.d,ibsteward}
	sed "s,@HELPERDIR@,$HELPERS," "$HELPERS/ibsteward-modprobe.conf" >$RULE
	echo 'port set window_s=77' >/etc/ibsteward/boot.conf
	start_stack
}

teardown() {
	! loaded ib_steward || rmmod ib_steward
	stop_stack
}

test_without_the_rule_it_stops_half_way() {
	rm $RULE
	assert_status 1 stop_stack
	assert_contains "$stderr" 'ib_core is in use by: ib_steward'
	refute loaded ib_softfab
}

test_restart_brings_the_module_and_its_settings_back() {
	assert_status 0 stop_stack
	refute loaded ib_core
	start_stack
	assert_file /sys/class/infiniband/sfab1/steward/1/window_s 77
}

test_follower_does_not_hold_it_up() {
	ibsteward events --follow &>/dev/null &
	defer kill $!
	nap 1
	assert kill -0 $!
	assert_status 0 stop_stack
	refute loaded ib_core
}

test_holder_that_goes_after_the_core() {
	modprobe -a dummy rdma_rxe
	ip link add cable type dummy
	defer ip link del cable
	rdma link add rxe0 type rxe netdev cable
	assert_status 0 stop_stack
	refute loaded ib_core
}

test_removal_that_must_fail_leaves_the_module_at_work() {
	assert_status 1 modprobe -r ib_core
	assert_file /sys/class/infiniband/sfab1/steward/1/window_s 77
}

test_late_retry_does_not_load_it_again() {
	stop_stack
	assert_status 0 "$HELPERS/handover" sfab1
	refute loaded ib_core
}

run_tests
