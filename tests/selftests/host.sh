#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A host as it is maintained, with default settings and OpenSM on sfab0. sfab1 is
# beside it, sfab2/1 is on a leaf of its own, sfab2/2 has no cable, and sfab3 is an
# idle virtual function.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout and $stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

setup() {
	rm -rf /var/lib/ibsteward
	fabric_load locals=1,1,2,1 vfs=8 hcas=4 leaf_hcas=4 spines=1
	fabric unplug sfab2/2
	fabric plug sfab2/1 sw1/10
	opensm_start sfab0 1 -s 0
	fabric_wait_active sfab2/1
	modprobe ib_steward
	nap 125
}

teardown() {
	rmmod ib_steward
	opensm_stop KILL
	rmmod ib_softfab
}

# check STATUS BRIEF [ARGUMENT...]: the output may go on.
check() {
	assert_status "$1" ibsteward health --brief "${@:3}"
	assert_eq "${stdout:0:${#2}}" "$2"
}

reload() {
	ibsteward port keep
	rmmod ib_steward
	"$@"
	modprobe ib_steward
	ibsteward port keep
}

# sm_absent DEVICE 0|1
sm_absent() {
	assert_contains "$(ibsteward metrics)" "ibsteward_port_sm_absent{device=\"$1\",port=\"1\"} $2"
}

replacements() {
	ibsteward events | grep -c ' replaced ' || true
}

test_an_idle_virtual_function_counts_only_if_named_or_put_in_use() {
	check 0 '' 'sfab[013]'
	check 2 'state: down on sfab3/1' sfab3/1
	check 2 'state: down on sfab3/1' sfab1 sfab3
	check 2 'missing: 2 ports in use' --min-ports 3 'sfab[013]'
	fabric assign sfab3
	nap 5
	check 0 '' --min-ports 3 'sfab[013]'
	fabric release sfab3
	nap 200
	check 0 '' 'sfab[013]'
	ibsteward port set sfab3 in_use=1 >/dev/null
	check 2 'state: down on sfab3/1' 'sfab[013]'
}

test_a_virtual_function_in_a_guest_is_known_by_what_it_lacks() {
	rmmod ib_steward
	fabric_set sfab1 pma=flow_only post_eperm=2
	fabric link sfab1 down
	modprobe ib_steward
	nap 200
	check 0 '' 'sfab[01]'
}

test_a_port_that_was_never_cabled_warns_and_lets_the_node_resume() {
	check 1 'uncabled: down on sfab2/2'
	check 1 'uncabled: down on sfab2/2' sfab2
	check 1 'unproven' --to-resume
	nap 800
	check 0 '' --to-resume
	check 0 '' --to-resume --min-ports 3
	check 2 'uncabled: down on sfab2/2' --to-resume sfab2/2
	check 2 'uncabled: down on sfab2/2' --to-resume --min-ports 4
	check 2 'uncabled: down on sfab2/2' --min-ports sfab2=2
	ibsteward port set sfab2/2 in_use=1 >/dev/null
	check 2 'state: down on sfab2/2'
}

test_it_is_critical_on_a_host_without_a_link_but_not_without_a_manager() {
	opensm_stop KILL
	fabric_set sfab0 state=2
	fabric_set sfab1 state=2
	fabric_set sfab2/1 state=2
	nap 1000
	check 1 ''
	ibsteward port set sfab0 sfab1 sfab2/1 in_use=0 >/dev/null
	nap 2
	check 2 'state: down on sfab2/2'
}

test_a_cable_that_died_during_a_reboot_is_no_spare() {
	reload eval 'fabric unplug sfab1; fabric_set sfab1 sm_lid=0'
	nap 125
	check 2 'state: down on sfab1/1'
}

test_a_new_adapter_takes_over_after_the_stable_period() {
	fabric_set sfab1 link_integrity+=1
	nap 2
	fabric replace sfab1
	opensm_signal HUP
	nap 300
	assert_status 1 ibsteward health sfab1
	assert_matches "$stdout" $'^WARNING sfab1/1 replaced: found stable for [0-9]+ s, wanted 900 s[^\n]*$'
	assert_eq "$(replacements)" 1
	assert_contains "$(ibsteward events --brief)" 'the adapter 0x0200010001000100 has replaced 0x0200000001000100'
	assert_lacks "$(ibsteward metrics)" ibsteward_port_vanished

	reload true
	nap 500
	check 1 replaced sfab1
	nap 110
	check 0 '' sfab1
	assert_eq "$(replacements)" 0
}

test_so_it_does_after_a_reboot_under_another_name() {
	reload eval 'fabric replace sfab1; rdma dev set sfab1 name other; opensm_signal HUP'
	nap 30
	check 1 'replaced: stable for' 'sfab[01]*' other
	assert_eq "$(wc -l <<<"$stdout") $(replacements)" '1 1'
}

# No adapter is left to show that the file is this node's, but the switch ports do.
test_so_do_all_adapters_at_once() {
	reload sed -i 's/"node_guid": "0x02/"node_guid": "0x06/' /var/lib/ibsteward/ports.json
	check 1 '' sfab1 --to-resume
	assert_eq "$(replacements)" 0
	nap 30
	ibsteward port keep
	assert_eq "$(replacements)" 3
	nap 910
	check 0 '' --to-resume
}

test_only_the_cabled_port_of_an_adapter_is_missed() {
	fabric remove sfab2
	assert_status 2 ibsteward health --brief
	assert_eq "$stdout" 'missing: an adapter that has vanished on sfab2/1'
}

test_a_new_adapter_whose_link_stays_down_is_critical() {
	reload eval 'fabric unplug sfab1; fabric replace sfab1'
	nap 1000
	check 2 'state: down on sfab1/1' sfab1
}

test_an_old_adapter_that_inherits_a_name_replaces_nothing() {
	reload eval 'fabric remove sfab1; rdma dev set sfab2 name sfab1'
	nap 125
	check 2 'missing: an adapter that has vanished on sfab1/1'
	assert_eq "$(replacements)" 0
}

test_a_port_that_is_cut_off_is_critical_within_ten_minutes() {
	fabric unplug sw1/33
	nap 590
	check 2 'subnet: cut off from the subnet manager on sfab2/1'
	check 0 '' sfab1
	sm_absent sfab2 0
	fabric plug sw1/33 sw2/2
	opensm_signal HUP
	nap 60
	assert_lacks "$(ibsteward health sfab2/1)" subnet:
}

test_without_a_witness_it_is_a_warning() {
	fabric plug sfab1 sw1/11
	opensm_signal HUP
	nap 10
	# The manager's own port would be a witness.
	ibsteward port set sfab0 peer_poll_ms=0 >/dev/null
	fabric unplug sw1/33
	nap 590
	assert_status 1 ibsteward health sfab2/1
	assert_contains "$stdout" 'subnet: found no answer from the subnet manager'
	sm_absent sfab2 1
}

test_an_absent_manager_drains_nobody_and_its_return_is_seen() {
	opensm_stop KILL
	nap 590
	sm_absent sfab1 1
	nap 3000
	check 1 ''
	opensm_start sfab0 1 -s 0
	nap 30
	sm_absent sfab1 0
	check 0 '' sfab1
}

test_a_quick_restart_of_the_manager_changes_nothing() {
	opensm_stop KILL
	nap 100
	opensm_start sfab0 1 -s 0
	nap 700
	assert_lacks "$(ibsteward -C sfab1 events)" health_change
}

# OpenSM is held up in its routing, by a file of routes that is a pipe.
test_a_slow_first_sweep_drains_nobody() {
	local minute

	opensm_stop KILL
	fabric_set sfab1 state=2
	mkfifo "$TMP/routes"
	opensm_spawn sfab0 1 -s 0 -R file -U "$TMP/routes"
	for ((minute = 0; minute < 20; minute++)); do
		nap 60
		check 1 ''
	done
	sm_absent sfab1 0
	check 1 'state: init' sfab1
	: >"$TMP/routes"
	fabric_wait_active sfab1
}

test_a_driver_that_stops_giving_counters_is_critical_even_after_a_reload() {
	fabric_set sfab1 pma=fail
	nap 5
	check 3 unreadable sfab1
	nap 60
	check 2 'unreadable: 6 counters that cannot be read on sfab1/1'
	reload true
	nap 60
	check 2 'unreadable: no error counters on sfab1/1'
	fabric_set sfab1 pma=ok
	fabric remove sfab1
	fabric add sfab1
	nap 5
	assert_lacks "$(ibsteward health sfab1 || true)" unreadable
}

test_so_is_one_that_cannot_tell_the_state() {
	fabric_set sfab1 query_fails=1
	nap 60
	check 2 'state: no answer from the driver on sfab1/1'
}

test_only_a_stuck_counter_of_link_errors_keeps_the_node_out() {
	rmmod ib_steward
	fabric_set sfab1 pkey_violations=65535
	fabric_set sfab0 link_integrity=15 pma=read_only
	modprobe ib_steward
	nap 910
	check 0 '' --to-resume sfab1
	check 1 'link_integrity_errors: saturated at 15' --to-resume sfab0
}

test_a_rate_for_all_ports_drains_no_host_for_its_slower_ethernet_port() {
	modprobe -a dummy rdma_rxe
	ip link add front type dummy
	defer ip link del front
	ip link set front up
	rdma link add front0 type rxe netdev front
	defer rdma link del front0
	ibsteward port set min_rate_mbps=40000 >/dev/null
	nap 905
	assert_status 1 ibsteward health front0
	assert_contains "$stdout" "wanted at least 40 Gb/s (if that rate is not meant for Ethernet"
	check 0 '' --to-resume
	ibsteward port set ethernet min_rate_mbps=0 >/dev/null
	check 0 '' front0

	ibsteward port set ethernet min_rate_mbps=25000 >/dev/null
	check 2 'rate: '
	ibsteward port set ethernet min_rate_mbps=40000 in_use=1 >/dev/null
	check 2 'rate: '
}

# knows_manager true|false
knows_manager() {
	ibsteward port keep
	assert_json "$(</var/lib/ibsteward/ports.json)" \
		'.ports[].port | select(.device == "sfab1") | has("sm_guid")' "$1"
}

test_a_port_that_may_not_ask_forgets_its_subnet_when_it_comes_up_again() {
	watch_set peer_poll_ms=0
	fabric link sfab1 down
	nap 5
	knows_manager true
	fabric link sfab1 up
	opensm_signal HUP
	fabric_wait_active sfab1
	nap 5
	knows_manager false
	watch_set peer_poll_ms=10000
	nap 5
	knows_manager true
}

# As if sfab1 had been an Ethernet port until now.
store_as_ethernet() {
	local file=/var/lib/ibsteward/ports.json

	jq '(.ports[].port | select(.device == "sfab1")).kind = "roce"' $file >"$TMP/edited"
	cp "$TMP/edited" $file
}

test_evidence_does_not_follow_a_port_to_another_kind_of_network() {
	inject link_integrity+=1
	reload true
	check 2 'link_integrity_errors: ' sfab1
	reload store_as_ethernet
	check 0 '' sfab1
	reload true
	check 0 '' sfab1
}

test_settings_follow_the_guid_through_a_reset() {
	ibsteward port set sfab1 min_rate_mbps=400000 auto_trap=0 in_use=0 >/dev/null
	fabric remove sfab1
	fabric add sfab1
	assert_watch min_rate_mbps=400000 auto_trap=0 in_use=0
	assert_contains "$(ibsteward -C sfab1 config diff || true)" 'in_use=auto (was 0)'
	fabric replace sfab1
	assert_watch min_rate_mbps=0 auto_trap=1 in_use=1
}

test_evidence_that_cannot_be_saved_is_a_finding() {
	local before

	mkdir -p /var/lib/ibsteward
	mount -t tmpfs -o size=16k none /var/lib/ibsteward
	defer umount /var/lib/ibsteward
	refute cp /dev/zero /var/lib/ibsteward/full 2>/dev/null
	assert_status 1 ibsteward port keep
	assert_status 1 ibsteward health sfab1
	assert_contains "$stdout" 'unsaved: found evidence that a reboot would lose, wanted none (cannot write /var/lib/ibsteward/ports.json: No space left on device)'
	assert_contains "$(ibsteward metrics)" 'kind="unsaved"} 1'

	nap 5
	before=$(</sys/kernel/uevent_seqnum)
	nap 800
	assert_file /sys/kernel/uevent_seqnum $((before + 1))
	check 0 '' --to-resume sfab1
	rm /var/lib/ibsteward/full
	ibsteward port keep
	check 0 '' sfab1
}

run_tests
