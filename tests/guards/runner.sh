#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The guest runner fails what it must fail, and carries what it promises.
# host-timeout: 3600
# shellcheck disable=SC2016

. "$SRC/tests/guards/nested.bash"

test_results_are_added_up() {
	expect 6.12 '1 1 1' 'test_a() { true; }; test_b() { false; }' \
		'test_c() { skip no reason; }; run_tests'
}

test_kernel_warning_fails() {
	expect 6.12 '1 1 0' 'test_a() { modprobe planted fault=warning; }; run_tests'
	assert_contains "$stdout" 'the kernel complained'
}

test_panic_fails() {
	expect 6.12 '0 1 0' 'test_a() { echo 1 >/proc/sys/kernel/sysrq' \
		'echo c >/proc/sysrq-trigger; }; run_tests'
	assert_contains "$stdout" 'Kernel panic'
	assert_contains "$stdout" sysrq_handle_crash
}

test_crash_fails_and_its_core_is_kept() {
	local kept

	expect 6.12 '1 1 0' 'test_a() { bash -c "kill -SEGV \$\$" || true; }; run_tests'
	assert_contains "$stdout" 'a program crashed: core.bash'
	kept=$(sed -n 's/.*kept in //p' <<<"$stdout")
	defer rm -r "$kept"
	assert test -s "$kept"/out/core.bash.* -a -x "$kept/bin/ibsteward"
	assert_contains "$(<"$kept/console.log")" test_a
}

test_hang_fails() {
	expect 6.12 '0 1 0' '# vm-timeout: 2' 'test_a() { while :; do :; done; }; run_tests'
	assert_contains "$stdout" 'the guest hung'
}

test_silent_reboot_fails() {
	expect 6.12 '1 1 0' 'test_a() { true; }; (run_tests); sleep 1; reboot -f'
	assert_contains "$stdout" 'stopped before its command ended'
}

test_module_that_stays_busy_fails() {
	expect 6.12 '1 1 0' 'test_a() { modprobe planted fault=lost_reference; }; run_tests'
	assert_contains "$stdout" 'planted cannot be unloaded'
}

test_virtual_clock_skips_idle_time() {
	expect 6.12 '1 0 0' 'test_a() { now_ms a; sleep 1000; now_ms b' \
		'assert_between $((b - a)) 1000000 1001000; }; run_tests'
}

test_host_step_judges_the_guests_files() {
	defer rm "$TMP/suite.host"
	write_suite "$TMP/suite.host" 'test_a() { assert_file "$OUT/word" hello; }' \
		'test_b() { promtool check metrics <"$OUT/word"; }' \
		'test_c() { tshark -G protocols | grep InfiniBand; }; run_tests'
	expect 6.12 '3 1 0' 'test_a() { echo hello >"$OUT/word"; }; run_tests'
	assert_contains "$stdout" 'not ok 2 b'
}

test_peer_answers_and_is_watched() {
	expect 6.12 '2 1 0' '# vm-peer: yes' \
		'test_a() { assert_status 3 peer "echo a; echo b; (exit 3)"' \
		'assert_eq "$stdout" "$(echo a; echo b)"; }' \
		'test_b() { peer "ip addr add 192.0.2.2/24 dev eth0; ip link set eth0 up"' \
		'ip addr add 192.0.2.1/24 dev eth0; ip link set eth0 up' \
		'wait_for ping -c1 192.0.2.2; peer modprobe planted fault=warning; }; run_tests'
	assert_contains "$stdout" 'the kernel complained'
}

# Were the peer waited for, this would outlast the limit of this whole suite.
test_a_dead_guest_ends_its_peer() {
	expect 6.12 '0 1 0' '# vm-peer: yes' '# vm-timeout: 7200' 'reboot -f'
	assert_contains "$stdout" 'stopped before its command ended'
}

run_tests
