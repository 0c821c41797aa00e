#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The tool and the module of release 1.0.0 and of today take the same tour in
# each pairing. release.host compares what they printed.
#
# vm-kernels: 6.12
# vm-files: released

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/release/tour.sh"

HANDOVER=$SRC/userspace/systemd/handover

setup() {
	tour_fabric
}

teardown() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	opensm_stop KILL
	rm -rf "$TMP/opensm-$SM"
	fabric_unload
}

need_release() {
	[[ -e /released/ibsteward ]] || skip 'release 1.0.0 is not in the git history'
}

use_released_tool() {
	need_release
	PATH=/released:$PATH HANDOVER=/released/handover
	assert_eq "$(ibsteward --version)" 'ibsteward 1.0.0'
}

load_released_module() {
	insmod /released/ib_steward.ko "$@"
	assert_file /sys/module/ib_steward/version 1.0.0
}

need_released_module() {
	need_release
	[[ $KERNEL == 6.12 ]] || skip "release 1.0.0's module is built for 6.12 only"
}

test_released_tool_and_module() {
	need_released_module
	use_released_tool
	tour load_released_module >"$OUT/released"
}

test_released_tool_drives_todays_module() {
	use_released_tool
	tour modprobe ib_steward >"$OUT/released-tool"
}

test_todays_tool_drives_the_released_module() {
	need_released_module
	tour load_released_module >"$OUT/released-module"
}

test_todays_tool_and_module() {
	tour modprobe ib_steward >"$OUT/today"
}

# restores SAVER RESTORER
restores() {
	local before after

	"$1" cc apply "$FIXTURES/fleet/whole.conf" all &>/dev/null
	fabric_get h1 cc_digest && before=$REPLY
	fabric_get sw1 cc_digest && before+=$REPLY
	"$1" cc save all >"$TMP/snapshot" 2>/dev/null
	"$1" cc apply "$FIXTURES/fleet/corners.conf" all &>/dev/null
	assert_status 3 "$2" cc diff "$TMP/snapshot"
	assert_status 0 "$2" cc apply "$TMP/snapshot"
	fabric_get h1 cc_digest && after=$REPLY
	fabric_get sw1 cc_digest
	assert_eq "$after$REPLY" "$before"
}

test_each_tool_restores_the_others_snapshot() {
	need_release
	modprobe ib_steward
	restores /released/ibsteward ibsteward
	restores ibsteward /released/ibsteward
}

run_tests
