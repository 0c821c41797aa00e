#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A host on two subnets. sfab0 and sfab1 are on the first with h1 to h4, and sfab2
# is on the second with h5 to h8. Both have the default prefix.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout and $stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

start_storage() {
	SM=storage opensm_start sfab2 1 -s 0
}

suite_setup() {
	local port lid=100

	fabric_load locals=1,1,1 hcas=8 leaf_hcas=4
	fabric plug sfab2 sw2/10
	fabric unplug sw2/36
	# The test fabric wants LIDs that are unique over both subnets.
	mkdir -p "$TMP/opensm-storage"
	for port in sfab2 sw2 h5 h6 h7 h8; do
		fabric_guid $port
		printf '0x%016x 0x%04x 0x%04x\n\n' "$REPLY" $lid $lid
		lid=$((lid + 1))
	done >"$TMP/opensm-storage/guid2lid"
	opensm_start sfab1 1 -s 0
	start_storage
	echo 'cc_cct 0:0,0:7' >"$TMP/profile"
}

setup() {
	rm -rf /var/lib/ibsteward
	fabric link locals up
	opensm_signal HUP
	SM=storage opensm_signal HUP
	fabric_wait_active locals
	modprobe ib_steward
}

teardown() {
	rmmod ib_steward
}

# refused SUBNETS ARGUMENT...
refused() {
	fabric_reset_counts
	assert_status 2 ibsteward "${@:2}"
	assert_contains "$stdout$stderr" "$1 are on different subnets, so nothing was written; choose one port with -C"
	fabric_assert fabric cc.set=0
}

# Down, and with no trace of its subnet in the port itself.
reboot_with_down() {
	local port

	nap 5
	ibsteward port keep
	rmmod ib_steward
	for port; do
		fabric link "$port" down
		fabric_set "$port" sm_lid=0
	done
	modprobe ib_steward
	ibsteward port keep
}

test_a_write_that_could_mean_either_is_refused() {
	local both='sfab0/1 and sfab2/1'

	refused "$both" cc apply "$TMP/profile" hcas
	refused "$both" --dry-run cc apply "$TMP/profile" hcas
	refused "$both" -C 'sfab*' cc set self table 0:0,0:7
	refused "$both" notice forward 1
	assert_status 255 ibsteward ibccconfig CACongestionSetting 1 0 1 0 0 0 0
	assert_contains "$stdout$stderr" "$both are on different subnets"
	assert_status 0 ibsteward cc get h1 info
	fabric_guid h1
	assert_status 0 ibsteward cc apply "$TMP/profile" "guid:$REPLY"
	assert_status 0 ibsteward -C sfab2 cc apply "$TMP/profile" h5
	assert_status 0 ibsteward -C sfab0,sfab1 cc apply "$TMP/profile" h1
}

test_it_does_not_move_when_a_subnet_is_out_of_reach() {
	nap 5
	fabric link sfab0 down
	fabric link sfab1 down
	refused 'sfab0/1 (not active) and sfab2/1' cc apply "$TMP/profile" hcas
}

test_nor_after_a_reboot_until_the_ports_are_left_out() {
	reboot_with_down sfab0 sfab1
	refused 'sfab0/1 (not active) and sfab2/1' cc apply "$TMP/profile" hcas
	ibsteward port leave-out >/dev/null
	assert_status 0 ibsteward cc apply "$TMP/profile" h5
}

test_nor_when_an_adapter_has_vanished_until_it_is_cleared() {
	nap 5
	fabric remove sfab0
	defer fabric add sfab0
	refused 'sfab0/1 (vanished) and sfab2/1' -C 'sfab[02]' cc apply "$TMP/profile" hcas
	ibsteward port clear sfab0 >/dev/null
	assert_status 0 ibsteward -C 'sfab[02]' cc apply "$TMP/profile" h5
}

test_two_ports_on_one_subnet_stand_in_for_each_other() {
	fabric remove sfab2
	defer start_storage
	defer fabric add sfab2
	SM=storage opensm_stop KILL
	ibsteward port clear sfab2 >/dev/null
	assert_status 0 ibsteward cc apply "$TMP/profile" h1
	reboot_with_down sfab0
	assert_status 0 ibsteward cc apply "$TMP/profile" h1
}

test_a_port_on_another_subnet_is_no_witness() {
	nap 5
	SM=storage opensm_stop KILL
	defer start_storage
	nap 1200
	assert_status 1 ibsteward health sfab2
	assert_contains "$stdout" 'subnet: found no answer from the subnet manager'
	assert_status 0 ibsteward health sfab0
}

test_a_port_that_has_moved_to_a_subnet_without_a_manager() {
	nap 5
	ibsteward port set peer_poll_ms=0 >/dev/null
	fabric plug sfab0 sw2/11
	defer fabric plug sfab0 sw0/1
	opensm_signal HUP
	nap 5
	fabric_set sfab0 sm_lid=101 state=4
	refused 'sfab0/1 and sfab1/1' -C sfab0,sfab1 cc apply "$TMP/profile" hcas
}

test_the_managers_may_have_the_same_lid() {
	nap 5
	fabric link sfab0 down
	fabric_set sfab0 sm_lid=100
	refused 'sfab0/1 (not active) and sfab2/1' -C sfab0,sfab2 cc apply "$TMP/profile" hcas
}

# The first manager's port goes with it, so the SA cannot tell that it was on this subnet.
test_a_port_that_is_down_follows_a_handover() {
	opensm_stop KILL
	defer opensm_start sfab1 1 -s 0
	defer opensm_stop KILL
	opensm_start sfab0 1 -s 0
	nap 10
	opensm_stop KILL
	fabric link sfab0 down
	opensm_start sfab1 1 -s 0
	nap 10
	assert_status 0 ibsteward -C sfab0,sfab1 cc apply "$TMP/profile" h1
}

run_tests
