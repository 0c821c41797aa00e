# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Put small suites through the real runner.

. "$SRC/tests/selftests/lib/test.sh"

# write_suite FILE LINE...
write_suite() {
	mkdir -p "${1%/*}"
	# shellcheck disable=SC2016
	printf '%s\n' '. "$SRC/tests/selftests/lib/test.sh"' "${@:2}" >"$1"
}

# expect KERNEL TOTALS LINE...: the suite made of the lines ends in TOTALS, given
# as "passed failed skipped". Its report is left in $stdout.
expect() {
	local suite=$TMP/suite.sh passed failed skipped

	[[ $1 != host ]] || suite=$TMP/unit/suite.sh
	read -r passed failed skipped <<<"$2"
	write_suite "$suite" "${@:3}"
	TESTS=${ONLY-} SOAK='' RESULTS=$TMP/results \
		assert_status $((failed > 0)) "$SRC/tests/vm/run.sh" -a -k "$1" "$suite"
	assert_eq "${stdout##*$'\n'}" "$passed passed, $failed failed, $skipped skipped" "$stdout"
}
