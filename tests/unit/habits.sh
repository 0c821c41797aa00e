#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What people type, and "config check", as far as those need no module.

. "$SRC/tests/selftests/lib/test.sh"

test_help_and_version_as_words() {
	assert_eq "$("$IBSTEWARD" help)" "$("$IBSTEWARD" --help)"
	assert_eq "$("$IBSTEWARD" help cc apply)" "$("$IBSTEWARD" cc apply -h)"
	assert_eq "$("$IBSTEWARD" version)" "$("$IBSTEWARD" -V)"
	assert_eq "$("$IBSTEWARD" trap show)" "$("$IBSTEWARD" trap list)"
}

# suggests WORD ARGUMENT...
suggests() {
	run "$IBSTEWARD" "${@:2}"
	assert_contains "$stderr" "(did you mean $1?)"
}

test_a_misspelling_gets_the_nearest_word() {
	suggests health helth
	suggests apply cc aply
	suggests --rollback-on-failure cc apply --rollback-on-falure x
	suggests --json links --jsno
	suggests stable_s port set stabel_s=1
	suggests saturated health --ignore saturatd
	echo 'cc_ca_cong_setting_ccti_timr 0 1' >"$TMP/profile"
	suggests cc_ca_cong_setting_ccti_timer cc apply "$TMP/profile"
	assert_status 2 "$IBSTEWARD" frobnicate
	assert_lacks "$stderr" 'did you mean'
}

test_an_error_gives_the_real_range() {
	assert_status 2 "$IBSTEWARD" port set window_s=10x
	assert_contains "$stderr" 'from 1 to 604800'
	assert_status 2 "$IBSTEWARD" port set window_s=8d
	assert_contains "$stderr" 'from 1 to 604800'
	assert_status 2 "$IBSTEWARD" port set window_s=1500ms
	assert_status 2 "$IBSTEWARD" -t 2d port show
	assert_contains "$stderr" ' ms, not '
}

test_json_is_refused_on_an_old_command_line() {
	assert_status 2 "$IBSTEWARD" -j ibccquery CS 1
	assert_contains "$stderr" 'this command has no --json'
}

test_config_check_names_each_line_and_cause() {
	printf '%s\n' 'port set window_s=0' 'reboot now' 'cc hold /nowhere.conf' '# fine' \
		'-C mlx5_0 port set grace_s=1m' 'notice subscribe trap=x' 'notice forward' >"$TMP/boot.conf"
	assert_status 2 "$IBSTEWARD" config check "$TMP/boot.conf"
	assert_eq "$(grep -oP 'boot.conf:\K\d+' <<<"$stderr" | xargs)" '1 2 3 6 7'
	assert_contains "$stderr" 'boot.conf:1: window_s must be from 1 to 604800'
	assert_status 0 "$IBSTEWARD" config check "$SRC/Documentation/examples/boot.conf"
	assert_eq "$stdout$stderr" ''
}

test_config_check_has_limits() {
	yes 'port set window_s=1' | head -n 1025 >"$TMP/boot.conf" || true
	assert_status 2 timeout 5 "$IBSTEWARD" config check "$TMP/boot.conf"
	assert_contains "$stderr" 'limit of 1024 commands'
}

test_a_huge_host_list_is_refused_at_once() {
	assert_status 2 timeout 5 "$IBSTEWARD" cc get 'gpu[1-999999]n[1-999999]'
	assert_contains "$stderr" 'more than 262144 names'
}

run_tests
