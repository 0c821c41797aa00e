#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every assertion can fail, and no broken suite counts as passed.
# shellcheck disable=SC2016

. "$SRC/tests/guards/nested.bash"

# as_tests COMMAND...: print a suite with a test for each command.
as_tests() {
	local number=0 command

	for command; do
		echo "test_$((number += 1))() { $command; true; }"
	done
	echo run_tests
}

test_true_assertions_pass() {
	expect host '13 0 0' "$(as_tests 'assert true' 'refute false' 'assert_eq a a' \
		'assert_ne a b' 'assert_contains abc b' 'assert_lacks abc d' \
		'assert_matches abc ^a.c' 'assert_between 2 2 2' 'assert_status 1 false' \
		'assert_json [7] .[0] 7' 'echo a >$TMP/f; assert_file $TMP/f a' \
		'assert_write_fails ENOSPC /dev/full a' 'wait_for true')"
}

test_false_assertions_fail() {
	expect host '0 18 0' "$(as_tests 'assert false' 'refute true' 'assert_eq a "*"' \
		'assert_ne a a' 'assert_contains abc d' 'assert_lacks abc b' \
		'assert_matches abc ^b' 'assert_between 3 1 2' 'assert_between "" 0 1' \
		'assert_status 0 false' 'assert_json [7] .[0] 8' 'assert_json [7] ".[0] == 8"' \
		'assert_json "" . ""' 'assert_json "[" .' 'assert_file /dev/null a' \
		'assert_write_fails EINVAL /dev/full a' 'assert_write_fails ENOSPC /dev/null a' \
		'wait_for -t 0 false')"
}

test_unchecked_failures_fail() {
	expect host '0 6 0' "$(as_tests false no_such_command 'echo $unset' \
		'x=$(false; true)' 'echo "$(fail inside)"' 'echo "$(fail inside)"; skip late')"
}

test_deferred_steps_run_in_reverse_after_a_failure() {
	expect host '1 1 0' 'add() { echo -n "$1" >>$TMP/f; }' \
		"$(as_tests 'defer add "a "; defer add b; false' 'assert_file $TMP/f "ba "')"
}

test_one_test_can_be_chosen() {
	ONLY=2 expect host '1 0 0' "$(as_tests false true)"
	ONLY=3 expect host '0 1 0' "$(as_tests true true)"
}

test_failed_setup_fails() {
	expect host '0 1 0' 'suite_setup() { false; true; }' "$(as_tests true)"
	assert_contains "$stdout" '1 tests were planned, but 0 reported'
}

test_missing_result_fails() {
	expect host '1 1 0' 'echo 1..2; echo ok 1 a'
}

test_missing_plan_fails() {
	expect host '0 1 0' 'test_a() { true; }'
}

test_bad_exit_status_fails() {
	expect host '1 1 0' 'echo 1..1; echo ok 1 a; exit 1'
}

run_tests
