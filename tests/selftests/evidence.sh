#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What was found on a port outlives its device and, through "port keep", the module.
# vm-kernels: 6.12 debug
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/watch.sh"

FILE=/var/lib/ibsteward/ports.json

suite_setup() {
	without_far_end
	fabric_load preset=1 hcas=0 locals=1,1
}

setup() {
	rm -rf "${FILE%/*}"
	[[ -e /sys/class/infiniband/$DEV ]] || fabric add "$DEV"
	fabric_set "$DEV" symbol_errors=0 link_integrity=0
	modprobe ib_steward
}

teardown() {
	rmmod ib_steward
}

keep() {
	assert_status 0 ibsteward port keep
	assert_eq "$stdout$stderr" ''
}

reload() {
	keep
	watch_reload
	keep
}

test_a_verdict_follows_the_guid_under_another_name() {
	inject symbol_errors+=130
	rdma dev set "$DEV" name other
	fabric remove "$DEV"
	fabric add "$DEV"
	nap 2
	assert_health critical 'symbol_errors: found 130 in 300 s'
	assert_watch symbol_errors_total=0
}

test_it_outlasts_reloads_without_counting_twice_and_then_expires() {
	inject symbol_errors+=130
	reload
	reload
	keep
	assert_health critical 'symbol_errors: found 130 in 300 s'
	nap 400
	reload
	assert_health critical 'symbol_errors: found 130 in 3600 s'
	watch_set poll_ms=60000
	nap 3300
	assert_health ok
}

test_errors_before_and_after_a_reload_add_up() {
	inject symbol_errors+=60
	keep
	watch_reload
	inject symbol_errors+=60
	keep
	assert_health critical 'found 120 in 300 s'
}

test_what_was_cleared_does_not_come_back() {
	inject link_integrity+=15
	keep
	watch_reload
	assert_status 0 ibsteward port clear "$DEV/1"
	reload
	assert_health ok
}

test_a_change_of_health_is_announced_to_udev() {
	local before

	nap 2
	before=$(</sys/kernel/uevent_seqnum)
	inject link_integrity+=1
	nap 2
	assert_file /sys/kernel/uevent_seqnum $((before + 1))
}

test_an_adapter_that_is_missing_at_boot() {
	keep
	rmmod ib_steward
	fabric remove "$DEV"
	modprobe ib_steward
	keep
	assert_status 1 ibsteward health
	assert_contains "$stdout" 'its driver may be yet to load'
	nap 121
	assert_status 2 ibsteward health --brief
	assert_eq "$stdout" 'missing: an adapter that has vanished on sfab1/1'
	assert_status 0 ibsteward health sfab0
	assert_status 0 ibsteward port clear "$DEV/1"
	reload
	assert_status 0 ibsteward health
}

test_an_adapter_that_was_not_in_use_may_go() {
	watch_set in_use=0
	fabric remove "$DEV"
	assert_status 0 ibsteward health
}

test_a_port_stays_left_out() {
	fabric link "$DEV" down
	defer fabric link "$DEV" up
	nap 1
	assert_status 0 ibsteward port leave-out
	assert_eq "$stdout" 'device=sfab1 port=1 in_use=0'
	reload
	nap 200
	assert_status 0 ibsteward health
}

test_another_node_s_file_is_passed_over() {
	inject link_integrity+=1
	keep
	sed -i 's/0x02000000/0x03000000/' $FILE
	watch_reload
	keep
	nap 200
	assert_status 0 ibsteward health
}

test_it_outlasts_a_new_adapter_that_is_probed_first() {
	fabric remove sfab0
	watch_reload
	inject symbol_errors+=500
	keep
	rmmod ib_steward
	fabric remove "$DEV"
	fabric add sfab0
	modprobe ib_steward
	keep
	keep
	assert_status 0 ibsteward health
	fabric add "$DEV"
	keep
	assert_health critical 'found 500 in 300 s'
	assert_json "$(<$FILE)" '[(.ports, .unclaimed) | length]' '[2,0]'
}

step_clock() {
	date -s @$((EPOCHSECONDS + $1)) >/dev/null
}

# The file is made to say that it is from a boot that lasted so many seconds.
pretend_reboot() {
	rmmod ib_steward
	jq ".saved.boot_id = \"earlier\" | .saved.uptime_ms = $1 * 1000" $FILE >"$TMP/earlier"
	mv "$TMP/earlier" $FILE
	modprobe ib_steward
}

test_a_step_of_the_clock_neither_ages_nor_renews_it() {
	local step

	inject symbol_errors+=500
	for step in 7200 -7200; do
		keep
		rmmod ib_steward
		step_clock $step
		modprobe ib_steward
		keep
		step_clock $((-step))
		assert_health critical 'found 500 in 300 s'
	done
	keep
	rmmod ib_steward
	step_clock -7200
	defer step_clock 7200
	nap 400
	modprobe ib_steward
	keep
	assert_health critical 'found 500 in 3600 s'
}

test_the_time_that_a_node_is_off_does_not_count() {
	local uptime

	watch_set window_s=604800
	inject link_integrity+=1
	keep
	pretend_reboot 100
	watch_set window_s=604800
	step_clock 2000000
	defer step_clock -2000000
	keep
	assert_health critical link_integrity_errors
	read -r uptime _ </proc/uptime
	assert_json "$(<$FILE)" "(.saved.time_ms - (.ports[].evidence[] | select(.kind == \"errors\").time_ms)) / 1000 - $uptime | fabs < 5"
}

test_another_node_s_evidence_is_dropped_after_a_whole_boot() {
	keep
	sed -i 's/0x02000000/0x03000000/' $FILE
	reload
	pretend_reboot 100
	keep
	assert_json "$(<$FILE)" '.unclaimed | length' 2
	pretend_reboot 4000
	keep
	assert_json "$(<$FILE)" '.unclaimed | length' 0
}

test_a_file_that_cannot_be_read_is_not_damaged() {
	keep
	chown 1000 $FILE
	chmod 600 $FILE
	assert_status 1 setpriv --bounding-set=-dac_override,-dac_read_search ibsteward port keep
	assert_contains "$stderr" 'Permission denied'
	refute test -e $FILE.damaged
	keep
}

test_the_file_of_version_2() {
	mkdir -p "${FILE%/*}"
	cp "$SRC/tests/fixtures/ports-v2.json" $FILE
	keep
	assert_status 2 ibsteward health sfab1
	assert_contains "$stdout" 'relapse: found 3 failures in 86400 s'
	assert_json "$(<$FILE)" '[.ports[].port.sm_guid // empty, .unclaimed[].port.device]' \
		'["0x0200000001000001","mlx5_0"]'
}

test_the_file_of_version_1() {
	mkdir -p "${FILE%/*}"
	cp "$SRC/tests/fixtures/ports-v1.json" $FILE
	keep
	assert_status 2 ibsteward health sfab1
	assert_contains "$stdout" 'relapse: found 3 failures in 86400 s'
	assert_contains "$stdout" 'cable: sfab1/1 <-> leaf1/2'
}

test_a_damaged_file_is_set_aside_and_a_newer_one_left() {
	keep
	sed -i 's/"version": 2/"version": 3/' $FILE
	assert_status 1 ibsteward port keep
	assert_contains "$stderr" "version 3 is a newer release's"
	assert grep -q '"version": 3' $FILE

	echo '{"format' >$FILE
	assert_status 1 ibsteward port keep
	assert_contains "$stderr" "it is now $FILE.damaged"
	keep
}

test_more_evidence_than_an_ordinary_message_holds() {
	local round

	for ((round = 0; round < 9; round++)); do
		inject symbol_errors+=1 rcv_errors+=1 link_recoveries+=1
		nap 30
	done
	keep
	jq '.ports[].evidence |= [., ., ., ., ., ., ., ., ., ., ., ., ., ., ., .][:16] | .ports[].evidence |= add[:480]' \
		$FILE >"$TMP/long"
	mv "$TMP/long" $FILE
	rmmod ib_steward
	fabric remove "$DEV"
	modprobe ib_steward
	keep
	assert_between "$(grep -c '"kind": "errors"' $FILE)" 150 512
}

run_tests
