#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the tool does before it needs the module.

. "$SRC/tests/selftests/lib/test.sh"

test_version_is_the_package_s() {
	assert_status 0 "$IBSTEWARD" --version
	assert_eq "$stdout" "ibsteward $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$SRC/dkms.conf")"
}

test_every_command_explains_itself_as_the_manual_does() {
	local commands command word

	assert_status 0 "$IBSTEWARD" --help
	mapfile -t commands < <(sed -nE 's/^  ([a-z]+( [a-z-]+)?)  .*/\1/p' <<<"$stdout" | grep -v ^ib)
	assert_contains "${commands[*]}" 'port show'
	assert_eq "$(awk 'length > 80' <<<"$stdout")" '' 'overlong lines'
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086
		assert_status 0 "$IBSTEWARD" $command --help
		assert_contains "$stdout" "Usage: ibsteward $command"
		assert_eq "$(awk 'length > 80' <<<"$stdout")" '' "overlong lines for $command"
		while read -r word; do
			assert grep -qrwF -- "$word" "$SRC/Documentation/man"
		done < <(grep -oP -- '--[a-z-]+|\b[a-z_]+(?==)' <<<"$stdout" | grep -v _threshold)
		assert grep -qrF "$command" "$SRC/Documentation/man"
	done
}

test_an_object_lists_its_verbs() {
	assert_status 2 "$IBSTEWARD" cc
	assert_contains "$stderr" 'cc get'
	assert_lacks "$stderr" 'trap send'
	assert_status 0 "$IBSTEWARD" port -h
}

refused() {
	assert_status 2 "$IBSTEWARD" "${@:2}"
	assert_eq "$stdout" ''
	assert_contains "$stderr" "$1"
}

test_bad_usage_names_its_cause() {
	refused 'Usage:'
	refused "unknown command 'por'" por show
	refused "unknown command 'port sho'" port sho
	refused "unknown option '-x'" -x port show
	refused "unknown option '--all'; see 'ibsteward port show --help'" port show --all
	refused "unknown option '-x'" port show --sa -xy
	refused '--sa takes no value' port show --sa=1
	refused '--since needs a value' events --since
	refused 'names no partition' cc get 7 --pkey 0x8000
	refused "unknown option '-x'" port show -x
	refused "unexpected argument 'mlx5_0'" trap list mlx5_0
	refused '-C needs a value' port show -C
	refused "-P takes a number from 0 to 2147483647, not '1x'" -P 1x port show
	refused "-t takes a number from 1 to 600000, not '0'" port show --timeout=0
	refused "--retries takes a number from 0 to 100, not '101'" --retries 101 port show
	refused "--retries takes a number from 0 to 100, not ''" cc get --retries= 7 8
	refused "unknown option '--cckey'; see" cc get 7 --cckey=0x5ec7e7
	refused "unknown option '--cckey'; see" --cckey=0x5ec7e7 cc get 7
	refused 'give the CC_Key in a file' cc get 7 --cc-key=0x5ec7e7
	printf '%s\n' 'cc_cct 0:0,0:1' 'cc_cct ' >"$TMP/profile"
	refused 'no entries' cc apply "$TMP/profile"
	refused "unknown command '\\x1b[2J'" $'\e[2J'
	refused "'é\\xc0\\xaf\\xed\\xa0\\x80'" $'\xc3\xa9\xc0\xaf\xed\xa0\x80'
	refused 'at least one NAME=VALUE' port set
}

# plots WORD...
plots() {
	assert_status 0 "$IBSTEWARD" "$@"
	assert_eq "$stdout" "$("$IBSTEWARD" cc table --plot linear 4 0:9)" "$*"
}

test_options_stand_anywhere() {
	refused 'cannot open nowhere' -t 5 cc -Cx apply --port=1 nowhere --paths --retries=1
	plots cc table linear 4 0:9 --plot
	plots cc table linear --p -- 4 0:9
	assert_status 0 "$IBSTEWARD" cc --json= table linear 4 0:9
	assert_json "$stdout" .table.limit 3
	refused "the size takes a number from 2 to 16320, not '-j'" cc table -- linear -j 0:9
	refused "--since takes a number from 0 to 18446744073709551614, not '-1'" events --since -1
	assert_status 0 "$IBSTEWARD" port show --all --help
}

test_an_option_may_be_shortened_while_that_is_unique() {
	refused 'trap is given twice' events --t 129 trap=130
	refused '--ports-per-block must be' cc get 7 --por 1
	refused "unknown option '--p'" cc get 7 --p 1
	refused "unknown option '--s'" cc diff --s 1
}

test_a_mistyped_option_s_value_is_not_quoted() {
	local line

	for line in 'ibccquery CT 3 --mkey=0x5ec7e7' 'ibccconfig --c=0x5ec7e7' 'ibsendtrap -c0x5ec7e7' \
		'metrics --cckey=0x5ec7e7' 'cc get 7 -c0x5ec7e7' '-c0x5ec7e7 cc get 7'; do
		# shellcheck disable=SC2086
		assert_status 2 "$IBSTEWARD" $line
		assert_matches "$stderr" "(option|argument) (-- )?'(-*c|--mkey)" "$line"
		assert_lacks "$stdout$stderr" 5ec7e7
	done
}

test_without_the_module_it_says_how_to_load_it() {
	[[ ! -e /sys/module/ib_steward ]] || skip 'this host has the module loaded'
	assert_status 1 "$IBSTEWARD" port show
	assert_contains "$stderr" 'modprobe ib_steward'
}

test_output_that_is_lost_is_a_failure() {
	run bash -c '"$0" --help >/dev/full' "$IBSTEWARD"
	assert_eq "$status" 1
	assert_contains "$stderr" 'No space left on device'
}

run_tests
