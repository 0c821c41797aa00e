#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The scripts that systemd runs: the hand-over at boot, and the metrics file.
# vm-kernels: 6.12
# vm-layers: rdma

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

HELPERS=$SRC/userspace/systemd
ETC=/etc/ibsteward

suite_setup() {
	local multiplane=2

	has_planes || multiplane=0
	fabric_load multiplane=$multiplane
	modprobe -a dummy rdma_rxe
	ip link add cable type dummy
	rdma link add rxe0 type rxe netdev cable
	opensm_start sfab0 1
	fabric_wait_active
}

setup() {
	mkdir "$ETC"
}

teardown() {
	rm -rf "$ETC" /var/lib/ibsteward
	modprobe -r ib_steward
}

configure() {
	printf '%s\n' "$@" >"$ETC/boot.conf"
}

# windows_are SFAB0 SFAB2/1 SFAB2/2
windows_are() {
	assert_eq "$(cat /sys/class/infiniband/sfab[02]/steward/*/window_s | xargs)" "$*"
}

# table_ends_in PORT MULTIPLIER, by ibccquery
table_ends_in() {
	fabric_lid "$1"
	ibccquery -C sfab0 CongestionControlTable "$REPLY" | tail -n 3 | grep -q "Multiplier:\.*$2\$"
}

test_nothing_configured_loads_the_module() {
	assert_status 0 "$HELPERS/handover" sfab0
	windows_are 300 300 300
}

test_a_multi_plane_port_gets_its_smi_device() {
	has_planes || skip 'this ib_mad cannot open a port that has only an SMI'
	fabric remove sfab1 smi
	for device in sfab1 ''; do
		[[ ! -e /sys/class/infiniband/sfab1_smi ]] || rdma dev delete sfab1_smi
		modprobe ib_steward
		assert_status 1 ibsteward -C sfab1 trap send 129
		opensm_clear_log
		assert_status 0 "$HELPERS/handover" $device
		assert_eq "$stderr" ''
		assert_eq "$(cd /sys/class/infiniband && echo ./*_smi)" ./sfab1_smi
		assert_status 0 ibsteward -C sfab1 trap send 129
		opensm_wait num:129
	done
}

test_lines_reach_the_ports_they_name() {
	configure '# a comment' '' 'port set window_s=10 # another' 'sfab[12]: port set window_s=20' \
		$'*/2: port set window_s=30\r' 'absent0: port set window_s=40'
	assert_status 0 "$HELPERS/handover"
	windows_are 10 20 30
}

test_one_device_leaves_the_others_alone() {
	configure 'port set window_s=10'
	assert_status 0 "$HELPERS/handover" sfab2
	assert_status 0 "$HELPERS/handover" renamed_since
	windows_are 300 10 10
}

test_profile_is_held_unless_a_line_holds_another() {
	echo 'cc_cct 0:0,0:77' >"$ETC/profile.conf"
	echo 'cc_cct 0:0,0:88' >"$ETC/other.conf"
	configure "sfab2/2: cc hold $ETC/other.conf"
	assert_status 0 "$HELPERS/handover"
	wait_for table_ends_in sfab2/1 77
	wait_for table_ends_in sfab2/2 88
}

test_example_can_be_handed_over_twice() {
	echo 'cc_cct 0:0,0:5' >"$ETC/profile.conf"
	sed -E 's/mlx[45]_/sfab/; s/^#(sfab|-C|cc )/\1/' \
		"$SRC/Documentation/examples/boot.conf" >"$ETC/boot.conf"
	echo 'sfab0: notice forward 3 trap=129' >>"$ETC/boot.conf"
	assert_status 0 "$HELPERS/handover"
	assert_status 0 "$HELPERS/handover"
	assert_file /sys/class/infiniband/sfab2/steward/2/in_use 0
	assert_eq "$(ibsteward notice list | grep -c -E 'trap=(65|129)')" 2 "$(ibsteward notice list)"
}

test_unknown_command_is_named_and_the_rest_applied() {
	configure 'port set window_s=10' 'trap send 129'
	assert_status 2 "$HELPERS/handover"
	assert_contains "$stderr" "boot.conf:2: the line is none of"
	windows_are 10 10 10
}

test_bad_value_is_named_and_the_rest_applied() {
	configure 'port set window_s=soon' 'port set window_s=10'
	assert_status 2 "$HELPERS/handover" sfab0
	assert_contains "$stderr" 'boot.conf:1: not applied to sfab0/1'
	windows_are 10 300 300
}

test_port_that_is_down_takes_what_needs_no_sa() {
	fabric link sfab2/1 down
	defer fabric link sfab2/1 up
	echo 'cc_cct 0:0,0:5' >"$ETC/profile.conf"
	configure 'port set window_s=10' 'notice subscribe trap=65' 'notice forward guid:0x1234' \
		'notice collect guid:0x1234' 'notice listen-cc'
	assert_status 0 "$HELPERS/handover" sfab2
}

test_lid_asks_for_another_try_until_the_port_is_up() {
	fabric link sfab2/1 down
	configure 'notice forward 3' 'port set window_s=soon'
	assert_status 1 "$HELPERS/handover" sfab2
	fabric link sfab2/1 up
	fabric_wait_active
	configure 'notice forward 3'
	wait_for "$HELPERS/handover" sfab2
}

test_metrics_file_is_replaced_whole() {
	local file=$TMP/textfiles/ibsteward.prom

	assert_status 0 "$HELPERS/write-metrics" "$TMP/textfiles"
	exec 3<"$file"
	modprobe ib_steward
	assert_status 0 "$HELPERS/write-metrics" "$TMP/textfiles"
	assert grep -qx 'ibsteward_up 1' "$file"
	assert grep -qx 'ibsteward_up 0' <&3
	assert_eq "$(stat -c '%a %n' "$TMP"/textfiles/*)" "644 $file"
}

test_half_written_metrics_are_not_published() {
	mkdir "$TMP/small"
	mount -t tmpfs -o size=8k small "$TMP/small"
	defer umount "$TMP/small"
	assert_status 0 "$HELPERS/write-metrics" "$TMP/small"
	modprobe ib_steward
	assert_status 1 "$HELPERS/write-metrics" "$TMP/small"
	assert_eq "$(ls "$TMP/small")" ''
}

test_old_metrics_do_not_outlast_a_full_disk() {
	mkdir "$TMP/full"
	mount -t tmpfs -o nr_inodes=2 full "$TMP/full"
	defer umount "$TMP/full"
	echo 'ibsteward_up 1' >"$TMP/full/ibsteward.prom"
	assert_status 1 "$HELPERS/write-metrics" "$TMP/full"
	assert_eq "$(ls "$TMP/full")" ''
}

run_tests
