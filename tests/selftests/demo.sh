#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "make demo" shows what it says it shows.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"

test_demo() {
	assert_status 0 bash "$SRC/tests/vm/demo.sh"
	assert_eq "$(grep -c 'Received Generic Notice.* num:129 ' <<<"$stdout")" 2 "$stdout"
	assert_matches "$stdout" 'symbol_errors\+=70000.*num:129 .*symbol_errors: 70000 in 300 s at leaf1/3'
	assert_contains "$stdout" 'CRITICAL gpu003 mlx5_0/1 <-> leaf2/3'
	assert_matches "$stdout" 'h2/1 transmits -10.458 dBm .*replace this module.*serial number MT2301FT04711'
	assert_matches "$stdout" '10 applied.*Entry:\.+127.*10 restored.*CCTI_Limit:\.+0'
}

run_tests
