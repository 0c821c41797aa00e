#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Fails each allocation made under the module's code in turn, in whichever task
# or work item it happens. The runner then looks for reports and leaks.
#
# Each turn of the tool takes this kernel over half a second, so most commands
# are left to the soak, as are most turns of adding a device and of loading.
#
# vm-kernels: debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

FAIL=/sys/kernel/debug/failslab
DIR=/sys/class/infiniband/sfab1/steward/1
# A limit and two entries.
OLD_TABLE=000100000000002a
NEW_TABLE=0001000000000001

# only_under START END: allocations with a caller in this range are the ones that fail.
only_under() {
	echo "$1" >$FAIL/require-start
	echo "$2" >$FAIL/require-end
}

only_under_the_module() {
	local size start

	read -r _ size _ _ _ start _ < <(grep '^ib_steward ' /proc/modules)
	only_under "$start" "$(printf %#x $((start + size)))"
}

suite_setup() {
	fabric_load locals=1,1 hcas=1
	modprobe ib_steward poll_ms=3600000
	opensm_start sfab0 1 -s 0
	fabric_wait_active all
	fabric_lid h1 && H1=$REPLY
	fabric_guid h1 && H1_GUID=$REPLY
	printf '%s\n' 'cc_ca_cong_setting_control_map 1' 'cc_cct 0:0,0:1' >"$TMP/profile"

	echo N >$FAIL/ignore-gfp-wait
	echo 0 >$FAIL/verbose
	echo 0 >$FAIL/times
	echo 100 >$FAIL/probability
	# The kernel counts allocations for good, so that count is kept here too.
	echo 0 >"$TMP/counted"
}

setup() {
	only_under_the_module
}

teardown() {
	echo 0 >$FAIL/times
}

has_failed() {
	file_is $FAIL/times 0
}

# fail_nth N: the Nth allocation from now on fails, and no other.
fail_nth() {
	local nth=$(($(<"$TMP/counted") + $1))

	# An interval of 1 is not counted.
	((nth == 1)) || echo $nth >"$TMP/counted"
	echo $nth >$FAIL/interval
	echo 1 >$FAIL/times
}

# Each write allocates a copy of its line.
use_up_the_failure() {
	until has_failed || [[ ! -e $DIR ]]; do
		write_to $DIR/auto_clear 0 2>/dev/null || true
	done
}

# in_turn STEP: STEP must succeed, or fail with status 1 and a message; in the end, succeed.
# $STRIDE leaves some turns out. $CHECK holds each turn's $status against the fabric.
in_turn() {
	local nth reached

	for ((nth = 1; ; nth += ${STRIDE:-1})); do
		fail_nth $nth
		run "$@"
		has_failed && reached=yes || reached=''
		${CHECK-}
		[[ $reached ]] || break
		((!status)) || assert_eq "$status" 1 "allocation $nth: $stderr"
		((!status)) || assert_ne "$stderr" '' "allocation $nth"
	done
	use_up_the_failure
	assert_eq "$status" 0 "with every allocation granted: $stderr"
	assert_ne $nth 1 'the first allocation that was not reached'
	note "at most $((nth - 1)) allocations: $*"
}

tool() {
	ibsteward -C sfab1 "$@"
}

trap_left_only_on_success() {
	nap 0.2
	fabric_assert sfab1 tx.sm.trap=$((!status))
	fabric_reset_counts
}

test_a_trap() {
	fabric_reset_counts
	CHECK=trap_left_only_on_success in_turn write_to $DIR/trap 'node_desc_change force'
}

# A command that fails may have lost only its result.
table_is_new_on_success() {
	fabric cc h1 0x17 0
	[[ $status != 0 && $REPLY == $OLD_TABLE* ]] ||
		assert_eq "${REPLY:0:16}" $NEW_TABLE "the table after status $status"
	fabric cc h1 0x17 0 $OLD_TABLE
}

test_a_congestion_table() {
	fabric cc h1 0x17 0 $OLD_TABLE
	CHECK=table_is_new_on_success in_turn tool -t 100 cc set "$H1" table 0:0,0:1
}

hold_and_release() {
	tool -t 100 cc hold "$TMP/profile" && nap 0.2 && tool cc release
}

# add_and_remove ARGUMENT...: of "notice".
add_and_remove() {
	local added

	added=$(tool -j notice "$@") || return
	write_to $DIR/trap 'node_desc_change force' || true
	nap 0.2
	[[ $added =~ \"id\":([0-9]+) ]] && tool notice remove "${BASH_REMATCH[1]}"
}

test_the_other_commands() {
	((${SOAK:-0})) || skip 'takes minutes: run "make soak"'
	in_turn tool -t 100 trap send node_desc_change force
	in_turn tool -t 100 cc get "$H1"
	in_turn tool -t 100 cc apply "$TMP/profile" all
	in_turn hold_and_release
	in_turn add_and_remove subscribe
	in_turn add_and_remove forward "guid:$H1_GUID"
	in_turn add_and_remove collect "guid:$H1_GUID"
	in_turn add_and_remove listen-cc
}

# The device is either left out whole, or works.
add_device() {
	fabric remove sfab1
	fabric add sfab1
	[[ ! -e ${DIR%/1} ]] || [[ -e $DIR/trap && -e $DIR/health ]] || fail 'half a device'
}

test_a_new_device() {
	STRIDE=$((${SOAK:-0} ? 1 : 29)) in_turn add_device
}

load_and_unload() {
	modprobe ib_steward && rmmod ib_steward
}

# Its address is not known before it is loaded, so no other module may be at work.
test_loading() {
	opensm_stop
	rmmod ib_steward
	fabric_unload
	only_under 0xffffffffa0000000 0xffffffffff000000
	STRIDE=$((${SOAK:-0} ? 1 : 13)) in_turn load_and_unload
}

run_tests
