#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The debug kernel catches each planted fault, and the run fails for it.
# host-timeout: 3600

. "$SRC/tests/guards/nested.bash"

# caught FAULT MESSAGE: without debugfs there is no leak scan, which is slow.
caught() {
	expect debug '1 1 0' "test_a() { modprobe planted fault=$1; }" \
		"[[ $1 == leak ]] || umount /sys/kernel/debug" run_tests
	assert_contains "$stdout" "$2"
}

test_use_after_free() {
	caught use_after_free 'KASAN: slab-use-after-free'
}

test_lock_inversion() {
	caught lock_inversion 'possible circular locking dependency'
}

test_leak() {
	caught leak 'unreferenced object'
}

test_sleep_in_atomic() {
	caught sleep_in_atomic 'sleeping function called from invalid context'
}

test_bad_shift() {
	caught bad_shift 'UBSAN: shift-out-of-bounds'
}

run_tests
