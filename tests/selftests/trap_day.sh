#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vm-kernels: 6.12
#
# A link that keeps failing for a day, under an OpenSM that disables noisy ports.
# shellcheck disable=SC2154
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/trap.sh"

# Type, producer and number, as they begin the notice.
TRAP_129=810000010081
LONGEST_HOLD_OFF=2080

# tune SYSCTL VALUE: if this kernel has it.
tune() {
	[[ ! -e /proc/sys/$1 ]] || echo "$2" >"/proc/sys/$1"
}

suite_setup() {
	without_far_end
	# The kernel's own timers would be most of the cost of so long a wait.
	tune vm/compaction_proactiveness 0
	tune vm/stat_interval 3600
	tune kernel/watchdog 0

	fabric_load locals=1,1 hcas=1
	echo 'babbling_port_policy TRUE' >"$TMP/opensm.conf"
	opensm_start sfab0 1 -F "$TMP/opensm.conf" -s 0 -D 0x07
	modprobe ib_steward poll_ms=30000
	use_port sfab1
	nap 1
}

setup() {
	opensm_clear_log
	fabric_capture_start class=sm method=5 port=sfab1
}

test_a_day_of_errors_is_not_noise() {
	local i gap=65

	# The counters stick at 15, so they are cleared before they get there.
	for ((i = 1; i <= 24 * 60; i++)); do
		fabric_set sfab1 link_integrity=$((i % 15)) buffer_overruns=$((i % 15))
		nap 60
	done

	assert_eq "$(opensm_count "$NOISE|Forcing heavy sweep")" 0
	fabric_is sfab1 state=4
	read_times $TRAP_129
	assert_eq "${#times[@]}" 46 'traps in a day'
	assert_eq "$(opensm_count "$(received 129)")" 46
	assert_eq "$(opensm_count "$(received 130)")" 46
	for ((i = 1; i < ${#times[@]}; i++)); do
		assert_between $((times[i] - times[i - 1] - gap * 1000)) 0 2500 "gap $i"
		((gap == LONGEST_HOLD_OFF)) || gap=$((gap * 2))
	done
}

test_a_quiet_spell_ends_the_back_off() {
	fabric_set sfab1 link_integrity=0
	nap $((3 * LONGEST_HOLD_OFF + 60))
	fabric_capture_start class=sm method=5 port=sfab1
	fabric_set sfab1 link_integrity=1
	nap 40
	fabric_set sfab1 link_integrity=2
	nap 80
	read_times $TRAP_129
	assert_eq "${#times[@]}" 2
	assert_between $((times[1] - times[0])) 65000 66200 'the gap'
}

run_tests
