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
	offers 'table timestamp' cc get --sl 1 3 t
	offers link_downs_threshold= port set link_d
	offers quadratic cc table --plot q
	offers '32 48' cc get --ports-per-block ''
}

test_every_option_is_known_to_take_a_value_or_not() {
	local command option value count=0

	while read -r command; do
		[[ $command != ib* ]] || continue
		# shellcheck disable=SC2086
		while read -r option value; do
			if [[ $value ]]; then
				assert _ibsteward_takes_value "$option"
				count=$((count + 1))
			else
				refute _ibsteward_takes_value "$option"
			fi
		done < <("$IBSTEWARD" $command --help | grep -oP '^ +(-., )?\K--[a-z-]+( [A-Z]+)?')
	done < <(_ibsteward_commands "$IBSTEWARD")
	assert_between "$count" 100 1000
}

test_files_and_values_are_left_to_bash() {
	offers '' cc apply ''
	offers '' cc get 3 --cc-key-file ''
	offers '' port set poll_ms = ''
	offers '' nonsense ''
}

run_tests
