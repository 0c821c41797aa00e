#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "make demo" shows what it says it shows.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"

test_demo() {
	assert_status 0 bash "$SRC/tests/vm/demo.sh"
	assert_eq "$(grep -c 'Received Generic Notice.* num:129 ' <<<"$stdout")" 2 "$stdout"
	assert_contains "$stdout" 'symbol_errors: 70000 in 300 s at leaf1/2 on sfab1/1'
	assert_contains "$stdout" 'CRITICAL gpu003 mlx5_0/1 <-> leaf2/3'
	assert_matches "$stdout" 'CCTI_Limit:\.+127'
	assert_matches "$stdout" "Multiplier:\\.+$((127 * 127 / 2))\$"
}

run_tests
