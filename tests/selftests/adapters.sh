#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Adapters that cannot do all that their capability bits say: virtual functions
# of mlx4 and mlx5 on sfab1, and a multi-plane adapter on sfab2.
#
# vm-kernels: 6.1 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/inform.sh"

IB=/sys/class/infiniband

suite_setup() {
	fabric_load locals=1,1,1 multiplane=4
	opensm_start sfab0 1
	modprobe ib_steward
}

# become KEY=VALUE...: sfab1 comes back as another adapter.
become() {
	fabric remove sfab1
	fabric_set sfab1 mlx4=no post_eperm=0 "$@"
	fabric_reset_counts
	fabric add sfab1
	fabric_wait sfab1 state=4
}

# assert_supported DEVICE [TRAP,CC,SA]
assert_supported() {
	assert_status 0 ibsteward -j -C "$1" port show
	assert_json "$stdout" '.ports[0].abilities | [.trap, .cc, .sa] | map(.supported)' "$2"
}

# refuses DEVICE REASON COMMAND...
refuses() {
	assert_status 1 ibsteward -C "$1" "${@:3}"
	assert_contains "$stderr" "$2"
}

expect_trap_from() {
	fabric_lid "$1"
	opensm_clear_log
	echo 129 >"$IB/$1/steward/1/trap"
	opensm_wait "num:129 .* from LID:$REPLY "
}

test_an_mlx5_vf_says_beforehand_that_it_cannot_trap() {
	become post_eperm=2
	assert_supported sfab1 '[false,true,true]'
	refuses sfab1 'as on a virtual function' trap send 129
	assert_write_fails EOPNOTSUPP $IB/sfab1/steward/1/trap 129
	fabric_set sfab1 link_integrity+=1
	nap 100
	assert_file $IB/sfab1/steward/1/traps_failed 0
	fabric_assert sfab1 vf_refusals=1

	assert_status 0 ibsteward -C sfab1 notice subscribe trap=65
	assert_contains "$stdout" state=active
}

test_an_mlx4_vf_refuses_by_name() {
	local vf='the port is an mlx4 virtual function' lid

	become mlx4=vf
	fabric_lid h1
	lid=$REPLY
	assert_supported sfab1 '[false,false,true]'
	refuses sfab1 "$vf" trap send 129
	refuses sfab1 "$vf" cc get "$lid"
	refuses sfab1 "$vf" cc set self table 0:0,1:7
	refuses sfab1 "$vf" notice subscribe trap=65
	refuses sfab1 "$vf" notice collect "$lid"
	refuses sfab1 "$vf" notice listen-cc
	assert records_match '^$'
	assert_eq "$(saquery -C sfab0 IIR)" ''
	nap 100
	fabric_assert sfab1 vf_refusals=1
}

# What the refusals above rest on, seen with other people's tools.
test_the_fabric_s_mlx4_vf_loses_what_mlx4_drops() {
	local lid

	become mlx4=vf
	fabric_lid h1
	lid=$REPLY
	assert_status 0 saquery -C sfab1 -c
	assert_status 0 smpquery -C sfab0 nodeinfo "$lid"
	refute smpquery -C sfab1 -t 50 nodeinfo "$lid" &>/dev/null
	assert_status 0 ibccquery -C sfab0 CI "$lid"
	refute ibccquery -C sfab1 -t 50 CI "$lid" &>/dev/null
}

test_an_mlx4_vf_with_an_smi_traps_and_forwards() {
	become mlx4=vf_smi
	assert_supported sfab1 '[true,false,true]'
	fabric_lid sfab1
	assert_status 0 ibsteward -C sfab0 notice collect "$REPLY"
	defer records_remove_all
	fabric_lid sfab0
	assert_status 0 ibsteward -C sfab1 notice forward "$REPLY"
	expect_trap_from sfab1
	events_expect 1 'sfab0/1 report .* trap=129 '
}

test_an_mlx4_pf_can_do_everything() {
	become mlx4=pf
	assert_supported sfab1 '[true,true,true]'
	expect_trap_from sfab1
}

test_a_multi_plane_adapter_names_the_device_that_it_needs() {
	local hint="needs 'rdma dev add smi0 type SMI parent sfab2'"

	fabric remove sfab2 smi
	rmmod ib_steward
	modprobe ib_steward
	assert_supported sfab2 '[false,true,true]'
	assert_contains "$stdout" "$hint"
	refuses sfab2 "$hint" trap send 129
	assert_write_fails EOPNOTSUPP $IB/sfab2/steward/1/trap 129
	assert_contains "$(dmesg)" "$hint"

	assert_status 1 ibsteward health sfab2
	assert_contains "$stdout" 'traps: found no way to send them'
	assert_contains "$stdout" "$hint"
}

test_a_port_that_cannot_send_traps_may_still_resume() {
	has_planes || skip "without the SMI device, no subnet manager has activated the port"
	[[ ! -e $IB/sfab2_smi ]] || fabric remove sfab2 smi
	nap 901
	assert_status 1 ibsteward health sfab2
	assert_status 0 ibsteward health --to-resume sfab2
	ibsteward -C sfab2 port set auto_trap=0 >/dev/null
	assert_status 0 ibsteward health sfab2
	ibsteward -C sfab2 port set auto_trap=1 >/dev/null
}

test_a_multi_plane_adapter_traps_once_it_has_the_device() {
	has_planes || skip "this ib_mad cannot open a port that has only an SMI"
	[[ ! -e $IB/sfab2_smi ]] || fabric remove sfab2 smi
	assert_supported sfab2 '[false,true,true]'

	fabric add sfab2 smi
	assert_supported sfab2 '[true,true,true]'
	assert_status 0 ibsteward health sfab2
	expect_trap_from sfab2
	fabric_set sfab2 buffer_overruns+=1
	fabric_lid sfab2
	opensm_wait "num:130 .* from LID:$REPLY "
}

run_tests
