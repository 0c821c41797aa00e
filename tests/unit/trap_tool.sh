#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the trap commands do before they need the module.
# shellcheck disable=SC2154
. "$SRC/tests/selftests/lib/test.sh"

test_list_as_text() {
	assert_status 0 "$IBSTEWARD" trap list
	assert_matches "$stdout" $'129 local_link_integrity \\(urgent\\)\n  fields +lid port\n  the SM +sweeps'
	assert_contains "$stdout" '64 gid_in_service (subnet_management; only with force)'
	assert_matches "$stdout" $'2048 link_width_change \\(urgent\\)\n  Omni-Path +lid\n'
	assert_eq "$(awk 'length > 80' <<<"$stdout")" '' 'long lines'
}

test_list_as_json() {
	assert_status 0 "$IBSTEWARD" -j trap list
	assert_json "$stdout" '[.traps[] | select(.needs_force | not) | .trap]' \
		'[128,129,130,131,144,145,256,257,258,259,2048,null]'
	assert_json "$stdout" '.traps[] | select(.trap == 256) | .aliases' '["mkey_lid","mkey_dr"]'
	assert_json "$stdout" '.traps[] | select(.trap == 144) | .fields | .omni_path - .infiniband' \
		'["capability_mask3","link_width_downgrade_change"]'
}

test_bad_usage() {
	assert_status 2 "$IBSTEWARD" trap send
	assert_status 2 "$IBSTEWARD" trap list 129
	assert_status 2 "$IBSTEWARD" trap send 132
	assert_contains "$stderr" "unknown trap '132'"
	assert_status 2 "$IBSTEWARD" -j trap send 129 port=256
	assert_contains "$stderr" 255
	assert_eq "$stdout" ''
}

test_ibsendtrap_usage() {
	local arguments

	for arguments in -h local_link 129 -L -G --nothing -C; do
		assert_status 2 "$IBSTEWARD" ibsendtrap "$arguments"
		assert_contains "$stderr" 'Usage: ibsendtrap [options] [<trap_name>] [<error_port>]'
		assert_eq "$stdout" ''
	done
	assert_status 0 "$IBSTEWARD" ibsendtrap -V
	assert_contains "$stderr" 'ibsendtrap BUILD VERSION: '
}

refused() {
	assert_status 255 "$IBSTEWARD" ibsendtrap "${@:2}"
	assert_matches "$stdout" "^ibsendtrap: iberror: failed: .*$1"
}

test_ibsendtrap_cuts_nothing() {
	refused error_port local_link_integrity 257
	refused error_port local_link_integrity 1x
	refused 'port must be' -P -1
	refused 'timeout must be' -t 0
	refused 'LID must be' -s 08
	refused 'P_Key index must be' -Y 65536
}

test_ibsendtrap_checks_its_configuration() {
	echo 'm_key = 0x5a5az' >"$TMP/conf"
	refused 'm_key is not' -z "$TMP/conf"
	assert_lacks "$stdout" 5a5a
	echo 'timeout=soon' >"$TMP/conf"
	refused 'timeout must be' -z "$TMP/conf"
}

run_tests
