#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the kernel log keeps of the history, with no unit and no program running.
#
# vm-kernels: 6.12 debug
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

PROFILE=$SRC/Documentation/examples/congestion.conf

suite_setup() {
	fabric_load locals=1,1,1 hcas=4
	fabric_set sw0 desc=leaf3
	opensm_start sfab0 1 -s 0
}

setup() {
	modprobe ib_steward grace_s=0 auto_trap=0
	nap 10
}

teardown() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
}

# logged REGEX: the module's lines in this test that begin so, after the port.
logged() {
	dmesg | awk -v want="^[a-z0-9]+/1: ($1)" '/(^|\] )test_/ { text = "" }
		sub(/.*ib_steward: /, "") && $0 ~ want { text = text $0 "\n" }
		END { printf "%s", text }'
}

test_the_story_outlasts_the_module_in_the_words_of_events() {
	local kinds=health_change,port_cleared,fleet_change,settings_changed,hold_applied,hold_released
	local history story

	fabric_set sw0/2 symbol_errors+=7000
	nap 30
	ibsteward port clear sfab1/1 --note 'new cable, ticket 4711' >/dev/null
	ibsteward cc apply "$PROFILE" all >/dev/null 2>&1
	ibsteward -C sfab2 cc hold "$PROFILE" >/dev/null
	nap 5
	ibsteward -C sfab2 cc release >/dev/null
	echo 901 >/sys/class/infiniband/sfab1/steward/1/stable_s
	history=$(ibsteward events --kind $kinds | cut -d' ' -f3- | sed 's/ /: /')

	# As after a crash: it is there before anything is unloaded.
	story=$(logged "${kinds//,/|}")
	assert_eq "$story" "$history"
	assert_matches "$story" 'sfab1/1: health_change health=critical previous=ok cause=threshold counter=symbol_errors far_end=1 count=7000 .* peer=leaf3 '
	assert_contains "$story" 'sfab1/1: port_cleared note="new cable, ticket 4711"'
	assert_contains "$story" 'sfab1/1: health_change health=ok previous=critical'
	assert_matches "$story" 'fleet_change targets=9 written=9 failed=0 .*uid=0 pid=[1-9]'
	assert_contains "$story" 'sfab2/1: hold_released'
	assert_contains "$story" 'sfab1/1: settings_changed setting=stable_s value=901'

	rmmod ib_steward
	modprobe ib_steward
	assert_eq "$(logged "${kinds//,/|}")" "$history"
}

test_a_flood_is_cut_silences_nothing_else_and_ends_with_the_truth() {
	local i

	for i in {1001..1500}; do
		echo "$i" >/sys/class/infiniband/sfab1/steward/1/stable_s
	done
	ibsteward port clear sfab1/1 --note reseated >/dev/null
	ibsteward -C sfab2 port set stable_s=77
	assert_eq "$(logged settings_changed | grep -c sfab1)" 32
	assert_contains "$(logged port_cleared)" note=reseated
	assert_contains "$(logged settings_changed)" 'sfab2/1: settings_changed setting=stable_s value=77'

	nap 70
	assert_eq "$(logged settings_changed | tail -1)" \
		'sfab1/1: settings_changed setting=stable_s value=1500 previous=1499 skipped=467'

	for i in {2001..2600}; do
		echo "$i" >/sys/class/infiniband/sfab1/steward/1/stable_s
		nap 1
	done
	assert_between "$(logged 'settings_changed .*value=2[0-9][0-9][0-9]' | wc -l)" 8 12
	rmmod ib_steward
	assert_contains "$(logged settings_changed | tail -1)" value=2600
}

test_the_note_for_an_adapter_that_was_taken_out_is_kept() {
	fabric remove sfab2
	defer fabric add sfab2
	ibsteward port clear sfab2/1 --note 'returned to the vendor' >/dev/null
	assert_eq "$(logged port_cleared)" 'sfab2/1: port_cleared note="returned to the vendor"'
}

run_tests
