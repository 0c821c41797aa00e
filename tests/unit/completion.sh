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
	offers 'clear keep leave-out set show' -j -C mlx5_0 -P 1 port ''
}

test_options() {
	offers --follow events --fo
	offers --json --js
	offers --cc-key-file cc get 3 --cc
	offers '--cckey --config' ibccquery --c
	offers '' ibccquery --js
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
	offers link_downs_threshold= port set link_downs_t
	offers 'trap=' notice subscribe tr
	offers pkey= notice forward 3 pk
	offers quadratic cc table --plot q
	offers '32 48' cc get --ports-per-block ''
}

test_every_option_is_known_to_take_a_value_or_not() {
	local command option value offered count=0

	while read -r command; do
		# shellcheck disable=SC2086
		offered=$("$IBSTEWARD" __complete $command -)
		# shellcheck disable=SC2086
		while IFS='=' read -r option value; do
			assert grep -qx -- "$option" <<<"$offered"
			[[ ! $value ]] || count=$((count + 1))
			offers "$([[ $value ]] || echo --help)" $command "$option" --hel
		done < <("$IBSTEWARD" $command --help | grep -oP '^ {2,6}(-., )?\K--[a-z-]+(=\S+)?')
	done < <("$IBSTEWARD" --help | sed -nE 's/^  ([a-z]+( [a-z-]+)?)  .*/\1/p' | grep -v ^ib)
	assert_between "$count" 100 1000
}

test_files_and_values_are_left_to_bash() {
	offers '' cc apply ''
	offers '' cc get 3 --cc-key-file ''
	offers '' port set poll_ms = ''
	offers '' nonsense ''
}

run_tests
