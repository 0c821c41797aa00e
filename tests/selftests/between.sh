#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# --between, for "links" and "cc top", on the fat tree of lib/links.sh.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout and $stderr

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/links.sh"

suite_setup() {
	fat_tree_start
}

setup() {
	zero_counters
	rm -rf /var/lib/ibsteward/links*
}

test_without_it_the_summary_says_that_no_trunk_was_looked_at() {
	assert_status 0 ibsteward links h1,h5
	lines_are 'OK summary: 2 cables*; no trunk was looked at (--between adds them)'
	assert_status 0 ibsteward cc top h1,h5
	line_is 2 'no trunk was looked at (--between adds them)'
	assert_status 0 ibsteward links --between h1,h2
	lines_are 'OK summary: 2 cables*; no trunk lies between these nodes'
	assert_status 3 ibsteward links --between
	assert_contains "$stderr" '--between needs the nodes'
}

test_a_job_s_bad_uplink_is_found_and_another_leaf_s_is_not() {
	fabric_set sw1/33 symbol_errors_rate=50
	fabric_set sw3/33 symbol_errors_rate=50
	assert_status 2 ibsteward links --for 30s --between 'h[1-8]'
	lines_are 'CRITICAL sw1/33 <-> sw4/* symbol_errors*' 'CRITICAL summary: 16 cables, 1 critical*s'
	assert_status 0 ibsteward links --for 30s --between 'h[1-8]' --exclude sw4
	lines_are 'OK summary: 12 cables*'
}

test_a_job_s_full_uplink_is_found() {
	traffic sw2/33 0 98
	traffic h5 50 40
	assert_status 0 ibsteward cc top --between 'h[1-8]'
	assert_matches "$stdout" 'sw2/33 -> sw4/[0-9]+  likely root: a full trunk'
	assert_status 0 ibsteward -j cc top --between 'h[1-8]'
	assert_json "$stdout" .trunks 8
}

test_a_dead_uplink_is_still_between_them() {
	assert_status 0 ibsteward links
	defer resweep
	defer fabric link sw2/35 up
	fabric link sw2/35 down
	resweep
	assert_status 2 ibsteward links --between h1,h5
	line_is 1 'CRITICAL sw2/35 <-> sw5/* gone*'
	assert_status 0 ibsteward links --between h1,h9
}

run_tests
