#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Scenes from a cluster's life, with the default thresholds, and the verdicts that a
# scheduler gets. The node is sfab1, on port 2 of the switch leaf1. Each scene goes on
# for longer than the stable period after its last step.
#
# vm-kernels: 6.12
# vm-timeout: 1500
# shellcheck disable=SC2016  # the steps are evaluated later
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

FAR=sw0/2

# A node is "untouched" if it is never critical. Otherwise it is "resumed" if it has
# been ok since it last was, and else "drained".
SCENES=(
	'idle                       untouched :'
	'few_symbol_errors          untouched near symbol_errors+=20'
	'few_at_the_far_end         untouched far symbol_errors+=20'
	'old_errors                 untouched rmmod ib_steward; far symbol_errors=50000; near rcv_errors=900; load'
	'counters_cleared_by_others untouched far symbol_errors+=50; later 30; far symbol_errors=0; near symbol_errors=0'
	'congestion                 untouched far xmit_discards+=60000 xmit_wait+=4000000000; near xmit_discards+=60000'
	'damage_from_upstream       untouched near rcv_phys_errors+=5000'
	'wrong_keys_of_others       untouched near pkey_violations+=5000'
	'silent_switch              untouched fabric_set sw0 fault_class=pm dead=1'
	'subnet_manager_dies        untouched opensm_stop KILL'
	'subnet_manager_restarts    untouched opensm_stop KILL; later 60; start_sm'
	'module_missing             untouched rmmod ib_steward; later 60; load'
	'virtual_function           untouched watch_restart pma=flow_only'
	'stuck_link_down_counter    untouched watch_restart link_downed=255'
	'one_short_flap             untouched drop'
	'orderly_reboots            untouched reboot; later 600; reboot; later 600; reboot; later 600; reboot'
	'left_out_and_uncabled      untouched fabric link $DEV down; nap 2; ibsteward port leave-out; EXPECTED="--min-ports 0"'
	'init_without_a_manager     untouched opensm_stop KILL; fabric flap $DEV down_ms=50; nap 5'
	'slow_cable_that_is_allowed untouched watch_set allow_downgrade=1; near width=1; resweep'
	'one_burst                  resumed   near symbol_errors+=110; later 5'
	'one_burst_at_the_far_end   resumed   far rcv_errors+=110; later 15'
	'one_long_outage            resumed   fabric link $DEV down; later 2000; up; later 600; assert_drained'
	'burst_beside_old_saturation resumed  watch_restart buffer_overruns=15; later 130; near link_integrity+=1; later 5'
	'repaired_and_cleared       resumed   watch_set auto_clear=0; near link_integrity+=15; later 1000; ibsteward port clear $DEV/1'
	'rehearsal                  resumed   EXPECTED="--rate 40"; watch_set rehearse=1; later 1; watch_set rehearse=0'
	'adapter_reset              resumed   fabric event $DEV device_fatal; later 2; fabric remove $DEV; later 5; fabric add $DEV; up'
	'lasting_errors             drained   near symbol_errors_rate=2'
	'lasting_at_the_far_end     drained   far symbol_errors_rate=2'
	'a_thousand_an_hour         drained   for _ in 1 2 3 4 5 6; do near symbol_errors+=83; later 301; done'
	'a_drop_every_hour          drained   slowly; drop; later 3600; drop; later 3600; drop'
	'dead_cable                 drained   fabric link $DEV down'
	'never_came_up              drained   fabric link $DEV down; rmmod ib_steward; load'
	'one_lane                   drained   near width=1; resweep'
	'saturates_under_watch      drained   watch_set auto_clear=0; near symbol_errors+=70000; later 4000'
	'far_counter_saturates      drained   fabric_set sw0 pma_caps2=0; watch_restart; later 130; far link_integrity+=15'
	'blind_counter_seen_wide    drained   near pma_caps2=2; watch_restart symbol_errors=65535; near symbol_errors_rate=2'
	'fails_after_each_recovery  drained   for _ in 1 2 3; do near link_integrity+=1; later 1000; done'
	'driver_reload              drained   drops; later 5; fabric remove $DEV; fabric add $DEV; up'
	'module_reload              drained   drops; later 5; keep; rmmod ib_steward; load; keep'
	'reboot_without_repair      drained   drops; later 5; reboot'
	'adapter_vanishes           drained   fabric remove $DEV'
	'never_activated            drained   opensm_stop KILL; watch_set assume_sm=1; fabric flap $DEV down_ms=50'
	'counters_unreadable        drained   near pma=fail'
	'bad_then_module_missing    drained   drops; later 5; rmmod ib_steward'
)

near() {
	fabric_set "$DEV" "$@"
}

far() {
	fabric_set $FAR "$@"
}

drop() {
	fabric flap "$DEV" count="${1-1}" down_ms=200 active=1
	fabric_wait "$DEV" flaps_left=0
	nap 3
}

drops() {
	drop 3
}

slowly() {
	watch_set poll_ms=30000 peer_poll_ms=60000
}

start_sm() {
	opensm_start sfab0 1 -s 0
}

resweep() {
	opensm_signal HUP
	nap 5
}

up() {
	fabric link "$DEV" up
	resweep
	fabric_wait_active "$DEV"
}

# What udev and the units run.
keep() {
	ibsteward port keep
}

load() {
	modprobe ib_steward auto_trap=0
	DEV=sfab0 watch_set in_use=0 poll_ms=3600000
}

reboot() {
	keep
	rmmod ib_steward
	fabric link "$DEV" down
	nap 60
	load
	keep
	up
}

# later SECONDS: the node is judged at the end, and twice on the way if that is long.
later() {
	local steps=$(($1 > 300 ? 3 : 1)) step

	for ((step = 0; step < steps; step++)); do
		nap $((($1 + steps - 1) / steps))
		# shellcheck disable=SC2086
		run ibsteward health --drain-reason "$REASON" $EXPECTED
		VERDICTS+=$status
		if ((status == 0)); then
			REASON=''
		elif [[ $status == 2 || ($status == 1 && $REASON) ]]; then
			REASON=$stdout
		fi
	done
}

assert_drained() {
	assert_matches "$VERDICTS" '2[^0]*$'
}

suite_setup() {
	fabric_load locals=1,1 hcas=1
	fabric_set sw0 desc=leaf1
	start_sm
}

setup() {
	EXPECTED='' REASON='' VERDICTS=''
	rm -rf /var/lib/ibsteward
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	[[ -e /sys/class/infiniband/$DEV ]] || fabric add "$DEV"
	fabric heal
	fabric_set sw0 pma_caps2=2
	near pma=ok pma_caps2=0 width=2 pkey_violations=0
	fabric_set ports symbol_errors_rate=0 symbol_errors=0 rcv_errors=0 link_downed=0 \
		link_integrity=0 buffer_overruns=0
	opensm_running || start_sm
	up
	load
	nap 5
}

# play ENDING STEPS
play() {
	local ending=untouched

	eval "$2" >/dev/null
	later 1000
	[[ $VERDICTS != *2* ]] || ending=resumed
	[[ ! $REASON ]] || ending=drained
	[[ $ending == "$1" ]] || fail "$ending, not $1, after $VERDICTS: $REASON; $(ibsteward health)"
	[[ $ending != untouched || $VERDICTS == *[01] ]] || fail "no verdict: $stdout"
}

for scene in "${SCENES[@]}"; do
	read -r name ending steps <<<"$scene"
	eval "test_$name() { play $ending ${steps@Q}; }"
done

run_tests
