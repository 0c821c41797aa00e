#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/userspace/completion.bash"

# offers EXPECTED WORD...: the last word is the one being completed.
offers() {
	COMP_WORDS=("$IBSTEWARD" "${@:2}")
	COMP_CWORD=$(($# - 1))
	_ibsteward
	assert_eq "${COMPREPLY[*]}" "$1" "after '${*:2}'"
}

test_commands() {
	offers health he
	offers 'list send' trap ''
	offers 'set show' -j -C mlx5_0 -P 1 port ''
}

test_options() {
	offers --follow events --fo
	offers --json --js
	offers --cc-key-file cc get 3 --cc
}

test_arguments() {
	offers local_link_integrity trap send local_l
	offers force trap send 129 for
	offers poll_ms= port set po
	offers self cc get se
	offers 'switch switch-port' cc set 3 sw
	offers timer= cc set 3 ca ti
	offers all cc apply profile.conf a
}

test_files_and_values_are_left_to_bash() {
	offers '' cc apply ''
	offers '' cc get 3 --cc-key-file ''
	offers '' port set poll_ms = ''
	offers '' nonsense ''
}

run_tests
