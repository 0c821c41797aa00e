#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module and its devices go away in the middle of everything, while OpenSM
# and infiniband-diags use the port next door.
#
# vm-clock: real
# vm-kernels: 6.1 6.12 debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

# Four kinds of cycle make 1,000 in the soak, and 100 on the far slower debug kernel.
CYCLES=$((${SOAK:-0} ? 250 : 1))
[[ $KERNEL == [0-9]* ]] || CYCLES=$((${SOAK:-0} ? 25 : 1))
DIR=/sys/class/infiniband/sfab1/steward/1

suite_setup() {
	modprobe ib_core netns_mode=0
	fabric_load hcas=24
	modprobe ib_steward
	opensm_start sfab0 1 -t 2000
	fabric_wait_active all
	printf '%s\n' 'cc_ca_cong_setting_control_map 1' 'cc_ca_cong_setting_ccti_timer 0 150' \
		'cc_cct 0:0,0:1,0:2' >"$TMP/profile"
}

setup() {
	[[ -e /sys/module/ib_steward ]] || modprobe ib_steward
	fabric heal
}

has_sent() {
	fabric_get "$1" "tx.$2" && ((REPLY))
}

# Until the file goes. This trap makes OpenSM neither sweep nor punish the port.
keep_writing() {
	while echo 'node_desc_change force' >"$1/trap" || [[ -e $1/trap ]]; do
		nap 0.05
	done 2>/dev/null
}

# start_everything DEVICE: leaves a fleet job stuck on dead nodes, whose process is $job.
start_everything() {
	local tool=(ibsteward -C "$1")

	fabric_wait "$1" state=4
	fabric_set h1-4 dead=1 fault_class=cc
	fabric_reset_counts
	"${tool[@]}" cc hold "$TMP/profile" --enforce >/dev/null
	"${tool[@]}" notice subscribe >/dev/null
	"${tool[@]}" events --follow &>/dev/null &
	follower=$!
	keep_writing "/sys/class/infiniband/$1/steward/1" &
	writer=$!
	"${tool[@]}" -t 500 --retries 100 cc apply "$TMP/profile" all &>"$TMP/job" &
	job=$!
	wait_for has_sent h24 cc
	wait_for has_sent "$1" sm.trap
}

# finish_everything STATUS: how the fleet job must end.
finish_everything() {
	local code=0

	wait "$job" || code=$?
	assert_eq "$code" "$1" "the job's exit status, after: $(<"$TMP/job")"
	kill "$follower" "$writer" 2>/dev/null || true
	wait "$follower" "$writer" || true
}

# A dump that is being read holds the module for a moment.
unload() {
	wait_for rmmod ib_steward 2>/dev/null
}

sa_has_no_subscription() {
	local records

	records=$(saquery -C sfab0 -t 5000 IIR) && [[ -z $records ]]
}

# On OpenSM's own port.
test_unloading() {
	local cycle

	for ((cycle = 0; cycle < CYCLES; cycle++)); do
		start_everything sfab0
		unload
		finish_everything 1
		assert_matches "$(<"$TMP/job")" 'removed|unloaded'
		modprobe ib_steward
	done
}

test_removing_the_device() {
	local cycle

	for ((cycle = 0; cycle < CYCLES; cycle++)); do
		start_everything sfab1
		fabric remove sfab1
		finish_everything 1
		assert_contains "$(<"$TMP/job")" 'the local port was removed'
		wait_for sa_has_no_subscription
		fabric add sfab1
	done
}

test_renaming_the_device() {
	local cycle

	for ((cycle = 0; cycle < CYCLES; cycle++)); do
		start_everything sfab1
		rdma dev set sfab1 name edge0
		fabric heal
		finish_everything 0
		rdma dev set edge0 name sfab1
	done
}

test_moving_the_device_to_another_namespace() {
	local cycle

	for ((cycle = 0; cycle < CYCLES; cycle++)); do
		ip netns add tenant
		start_everything sfab1
		rdma dev set sfab1 netns tenant
		finish_everything 1
		assert_contains "$(<"$TMP/job")" 'the local port was removed'
		ip netns del tenant
		wait_for test -e $DIR/trap
	done
}

kill_the_tool() {
	start_everything sfab1
	kill -KILL "$job"
	finish_everything 137 2>/dev/null
	ibsteward cc release >/dev/null
	nap 1
	fabric_reset_counts
	nap 1.5
	refute has_sent sfab1 cc
}

test_killing_the_tool_ends_its_job() {
	local cycle

	for ((cycle = 0; cycle < CYCLES; cycle += 10)); do
		kill_the_tool
	done
}

# serve_32_clients TIMER: the first of those that they set.
serve_32_clients() {
	local client clients=() stuck lid

	ibsteward events --follow >/dev/null &
	stuck=$!
	defer run kill -KILL $stuck
	fabric_lid h5
	lid=$REPLY
	for ((client = 0; client < 16; client++)); do
		ibsteward -C sfab0 -t 5000 cc set "$lid" ca sl=$client timer=$(($1 + client)) >/dev/null &
		clients+=($!)
		ibsteward -C sfab0 trap send node_desc_change force >/dev/null &
		clients+=($!)
		((client != 4)) || kill -STOP $stuck
	done
	assert_status 0 smpquery -C sfab0 -t 5000 nodedesc "$lid"
	for client in "${clients[@]}"; do
		wait "$client"
	done

	assert_status 0 ibccquery -C sfab0 -t 5000 CS "$lid"
	assert_eq "$(sed -n 's/^CCTI_Timer:\.*//p' <<<"$stdout" | xargs)" "$(seq -s ' ' "$1" $(($1 + 15)))"
	kill -KILL $stuck
}

test_32_clients_beside_a_listener_that_does_not_read() {
	local cycle

	for ((cycle = 0; cycle < CYCLES; cycle += 10)); do
		serve_32_clients $((100 + cycle))
	done
}

test_opensm_and_the_diagnostics_were_not_disturbed() {
	local sweeps

	sweeps=$(opensm_count 'SUBNET UP')
	opensm_signal HUP
	opensm_wait 'SUBNET UP' $((sweeps + 1))
	# A Report that was on its way when sfab1 went finds nobody. Each lost MAD is a 5410 too.
	fabric_lid sfab1
	assert_eq "$(opensm_lines 'ERR [0-9A-F]{4}' |
		grep -Ev "ERR 5410|ERR 1A06: .*IB_TIMEOUT.*Report\(Notice\).* LID $REPLY,")" ''
	assert_status 0 sminfo -C sfab0 -t 5000
	assert_contains "$stdout" SMINFO_MASTER
}

run_tests
