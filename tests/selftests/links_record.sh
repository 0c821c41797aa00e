#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "links" remembers from one run to the next, and how that ends.
# vm-kernels: 6.12 debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/links.sh"

suite_setup() {
	fat_tree_start
}

setup() {
	fresh_start
}

test_the_first_run_does_not_wait_and_its_totals_only_warn() {
	local start end

	fabric_set sw1/1 symbol_errors=60000
	fabric_set sw1/2 link_downed=9
	fabric_set sw1/3 fec_uncorrectable=50000
	now_ms start
	links 1
	now_ms end
	assert_between $((end - start)) 0 1000
	lines_are 'WARNING h1/1 <-> sw1/1 symbol_errors at sw1/1: found 60000 in total*age is unknown*' \
		'WARNING summary: *judged totals of unknown age*'
	tick 0
	fabric_set sw1/3 fec_uncorrectable+=50000
	tick 1
	lines_are 'WARNING h3/1 <-> sw1/3 fec_uncorrectable at sw1/3: found 50000 in 300 s*' \
		'WARNING summary: *judged rises over 5 min'
}

test_chronic_faults_reach_the_long_windows() {
	local run

	afterwards true
	for options in '' "--since=$SAVED --save=$SAVED"; do
		# shellcheck disable=SC2086
		run ibsteward -C sfab1 links $options
		for run in 1 2; do
			fabric_set sw1/33 symbol_errors+=90
			fabric flap sw2/33 count=2 down_ms=2000 up_ms=20000 active=1
			# shellcheck disable=SC2086
			tick $run $options
		done
		assert_contains "$stdout" 'CRITICAL sw1/33 <-> sw4/3 symbol_errors at sw1/33: found 180 in 3600 s'
		assert_contains "$stdout" 'CRITICAL sw2/33 <-> sw4/5 link_downs: found 4 in 86400 s'
		zero_counters
	done
}

test_a_finding_ends_once_the_cable_has_been_stable() {
	links 0
	fabric_set sw1/33 link_recoveries+=20
	tick 2
	tick 1
	line_is 1 'WARNING sw1/33 * link_recoveries at sw1/33: found stable for 300 s*'
	nap 600
	links 0
}

test_a_dead_trunk_stays_until_it_is_back_whoever_clears_the_counters() {
	local since

	afterwards fabric plug sw1/33 sw4/3
	links 0
	fabric unplug sw1/33
	resweep
	tick 2
	lines_are 'CRITICAL sw1/33 <-> sw4/3 gone: the link is down; since 20*' '*summary*'
	line 1
	since=$REPLY
	for switch in sw1 sw4; do
		fabric_lid $switch
		perfquery -C sfab1 -R -a "$REPLY"
		perfquery -C sfab1 -x -R -a "$REPLY"
	done
	tick 2 --ignore reset
	line_is 1 "*; ${since##*; }"
	pass 100000
	links 2
	line_is 1 'CRITICAL sw1/33 <-> sw4/3 gone: *'

	fabric plug sw1/33 sw4/3
	resweep
	run ibsteward -C sfab1 links
	assert_lacks "$stdout" CRITICAL
	nap 900
	links 0
}

# More than fits in 32 bits.
send_a_lot() {
	traffic "$1" 0 50
	nap 3
	traffic "$1" 0 0
}

# OpenSM sweeps only on traps here, and these two switches send none.
test_a_dead_trunk_that_the_sa_still_shows_does_not_pass_for_a_flap() {
	local switch

	afterwards fabric plug sw1/33 sw4/3
	for switch in sw1 sw4; do
		fabric_get $switch fw_traps
		afterwards fabric_set $switch fw_traps="$REPLY"
		afterwards fabric_set $switch pma_caps2=2
		fabric_set $switch fw_traps=0 pma_caps2=0
	done
	send_a_lot sw1/33
	fabric_set sw2/33 xmit_data=5000
	links 0
	fabric flap sw2/33 active=1
	nap 10
	fabric unplug sw1/33
	tick 1
	lines_are 'WARNING sw1/33 <-> sw4/3 link_downs: *' 'WARNING sw2/33 * link_downs: *' '*summary*'
	fabric_set sw2/33 xmit_data+=1
	tick 1
	tick 1
	tick 1
	pass 100000
	links 1
	lines_are 'WARNING sw1/33 <-> sw4/3 stalled: it has sent nothing since it dropped (the SA may be*); since *' \
		'*summary*'
	fabric_set sw1/33 xmit_discards+=5
	tick 2
	tick 2
	lines_are 'CRITICAL sw1/33 <-> sw4/3 stalled: *, and discards packets *' '*summary*'

	cp "$RECORDS"/* "$TMP/kept"
	assert_status 0 ibsteward links --clear sw1/33
	tick 0
	cp "$TMP/kept" "$RECORDS"/*
	send_a_lot sw1/33
	tick 0
	cp "$TMP/kept" "$RECORDS"/*
	resweep
	tick 2
	lines_are 'CRITICAL sw1/33 <-> sw4/3 gone: the link is down; since +([^;])' '*summary*'
}

test_a_trunk_that_died_before_the_first_run_stays_too() {
	afterwards fabric plug sw1/33 sw4/3
	fabric unplug sw1/33
	resweep
	links 1
	lines_are 'WARNING sw1/33 <-> ? down: sw1/33 has had a link, and has none; since *' \
		'WARNING sw4/3 <-> ? down: *' '*summary*'
	fabric_set sw1/33 link_downed=0
	tick 1
	line_is 1 'WARNING sw1/33 <-> ? down: *'
	assert_status 0 ibsteward links --clear sw1/33 sw4/3
	tick 0
	tick 0
}

test_a_dead_switch_is_one_line_and_its_restart_blames_nothing() {
	afterwards fabric power sw2 on
	links 0
	fabric power sw2 off
	resweep
	for _ in 1 2; do
		tick 2
		lines_are 'CRITICAL sw2 gone: the switch has left the subnet, and 8 cables with it; that cuts off 4 adapters; since *' \
			'CRITICAL summary: 30 cables, 4 critical, 0 warning, 4 unknown*'
	done
	links 2 h5
	line_is 1 'CRITICAL sw2 gone: *'
	links 0 h1
	links 2 --metrics --all
	assert_matches "$stdout" 'ibsteward_switch_health\{node="sw2",guid="0x[0-9a-f]{16}",cause="gone"\} 2'

	fabric power sw2 on
	resweep
	fabric_set sw4/5 symbol_errors+=400
	tick 0
	tick 0
}

test_a_switch_that_reboots_between_two_runs_blames_nothing() {
	afterwards true
	fabric_set sw2/1 link_downed=5
	links 0
	fabric power sw2 off
	nap 60
	fabric power sw2 on
	fabric flap sw2/33 count=3 down_ms=500 up_ms=1000
	nap 10
	resweep
	tick 0 --all sw2
	assert_contains "$stdout" "OK sw2 restarted: the switch's links went down together"
}

# switch_counts_anew_after SECONDS
switch_counts_anew_after() {
	local host

	afterwards true
	fabric_set sw2/33 xmit_data=1000000
	links 0
	fabric power sw2 off
	resweep
	tick 2
	pass "$1"
	# Its hosts restart too, so none of them has counted more link-downs than it has.
	for host in h{5..8}; do
		fabric power "$host" off
		fabric power "$host" on
	done
	fabric power sw2 on
	fabric flap h5 count=3
	nap 10
	resweep
	resweep
	tick 0
}

test_a_switch_that_was_gone_and_counts_anew_has_restarted() {
	switch_counts_anew_after 0
}

test_so_has_one_that_is_back_for_its_hourly_turn() {
	switch_counts_anew_after 3600
}

test_a_rack_that_loses_power_blames_nothing() {
	local node

	afterwards true
	fabric_set h5-8 xmit_data=1000000
	links 0
	for node in sw2 h{5..8}; do
		fabric power "$node" off
	done
	nap 100
	for node in sw2 h{5..8}; do
		fabric power "$node" on
	done
	resweep
	resweep
	tick 0
}

test_what_lies_behind_a_dead_switch_is_folded_in() {
	local port

	for port in 35 36; do
		afterwards fabric plug sw1/$port sw5/$((port - 32))
	done
	afterwards fabric power sw4 on
	links 0
	fabric unplug sw1/35
	fabric unplug sw1/36
	resweep
	tick 2
	fabric power sw4 off
	resweep
	tick 2
	lines_are 'CRITICAL sw4 gone: * 12 cables with it; that cuts off 1 switch and 4 adapters;*' \
		'CRITICAL sw1/35 <-> sw5/3 gone: *' 'CRITICAL sw1/36 <-> sw5/4 gone: *' '*summary*'
}

test_a_host_s_reboot_blames_nothing() {
	afterwards true
	links 0
	for absence in 0 3; do
		fabric power h1 off
		resweep
		for ((run = 0; run < absence; run++)); do
			tick 1
			line_is 1 "WARNING h1 gone: the host's cable to sw1/1 is down*"
		done
		nap 60
		fabric power h1 on
		fabric flap h1 count=2
		fabric_set sw1/1 symbol_errors+=400 link_recoveries+=2
		nap 5
		resweep
		tick 0
	done
}

test_clear_ends_a_finding_with_a_note_and_sends_nothing() {
	local sent

	afterwards true
	links 0
	fabric_set sw1/33 symbol_errors+=500
	fabric_set sw1/34 symbol_errors+=500
	tick 2
	fabric flap sw1/33 active=1
	nap 5
	fabric_get fabric all
	sent=$REPLY
	assert_status 0 ibsteward links --clear sw4/3 --note 'new cable, "4711"'
	assert_eq "$stdout" 'cleared 1 cable, and forgot 0 that had gone'
	fabric_assert fabric all="$sent"
	links 2 --all sw1
	line_is 1 'CRITICAL sw1/34 *'
	assert_contains "$stdout" 'OK sw1/33 <-> sw4/3 4x HDR; cleared: new cable, "4711"'

	fabric_set sw1/33 symbol_errors+=500
	links 2 sw4
	assert_contains "$stdout" 'CRITICAL sw1/33 '
}

test_errors_that_may_be_from_before_the_repair_only_warn() {
	links 0
	nap 200
	fabric_set h1 symbol_errors+=500
	assert_status 0 ibsteward links --clear h1
	links 1
	line_is 1 'WARNING h1/1 * age is unknown*'
}

test_clear_forgets_what_was_removed() {
	afterwards fabric power sw3 on
	links 0 --since "$SAVED" --save "$SAVED"
	links 0
	fabric power sw3 off
	resweep
	tick 2
	assert_status 0 ibsteward -j links --clear sw3
	assert_json "$stdout" . '{"cleared":0,"forgotten":8}'
	tick 0
	lines_are 'OK summary: 22 cables*'
	assert_lacks "$(<"$RECORDS"/*)" '"h9"'

	links 2 --since "$SAVED" --save "$SAVED"
	assert_status 0 ibsteward links --clear sw3 --since "$SAVED" --save "$SAVED"
	links 0 --since "$SAVED"
}

test_clear_changes_nothing_if_it_is_wrong() {
	assert_status 3 ibsteward links --clear h1
	assert_contains "$stderr" 'no record yet'
	links 0
	cp "$RECORDS"/* "$TMP/kept"
	assert_status 3 ibsteward links --clear h1 sw11
	assert_contains "$stderr" "the record has no sw11; the nearest"
	assert_status 3 ibsteward links --clear sw1/99
	fabric_lid h1
	assert_status 3 ibsteward links --clear "$REPLY"
	echo 'not a GUID' >"$TMP/map"
	assert_status 3 ibsteward links --clear h1 --node-name-map "$TMP/map"
	assert_status 3 ibsteward links --clear
	assert_status 3 ibsteward links --clear h1 --all
	assert_status 3 ibsteward links --clear h1 --since "$TMP/kept"
	assert_status 3 ibsteward links --clear h1 --note "$(printf '%0121d' 0)"
	assert_status 3 ibsteward links --note text
	assert cmp "$RECORDS"/* "$TMP/kept"
}

test_cables_that_have_moved() {
	# OpenSM may need two sweeps to follow a cable to a port that another has just left.
	afterwards resweep
	afterwards fabric_set sw3/9 link_downed=0
	afterwards fabric plug h1 sw1/1
	afterwards fabric plug h5 sw2/1
	afterwards fabric plug h6 sw2/2
	links 0
	fabric plug h1 sw2/1
	fabric plug h6 sw3/9
	resweep
	resweep
	links 0 sw4
	for _ in 1 2; do
		tick 1
		lines_are "WARNING h5 gone: the host's cable to sw2/1 is down*" \
			'WARNING h1/1 <-> sw2/1 moved: h1/1 led to sw1/1 before, and sw2/1 led to h5/1 before; since *' \
			'WARNING h6/1 <-> sw3/9 moved: h6/1 led to sw2/2 before*' '*summary*'
	done
	assert_status 0 ibsteward links --clear h5 h1
	tick 1
	lines_are 'WARNING h6/1 *' '*summary*'
	pass 86400
	links 0
}

test_a_new_adapter_or_switch_takes_over() {
	afterwards true
	links 0
	fabric replace h4
	fabric replace sw3
	resweep
	resweep
	tick 0 --all
	assert_matches "$stdout" 'OK h4[^ ]*/1 <-> sw1/4 4x HDR;[^'$'\n'']* replaced: '
	assert_contains "$stdout" "summary: $CABLES cables"
}

test_a_port_that_was_not_read_keeps_its_last_reading() {
	links 0
	fabric_set h3 fault_class=pm dead=1
	fabric_set sw2 fault_class=pm dead=1
	tick 1
	lines_are "WARNING sw2 unreadable: no counters for 8 *" 'WARNING h3/1 * peer at h3/1*' '*summary*'
	fabric heal
	for port in h3 sw2/1 sw3/1; do
		fabric_set $port symbol_errors+=5000
	done
	links 0 h1
	links 0 sw3 --exclude h9
	links 2
	line_is 4 'CRITICAL summary: 30 cables, 3 critical, 0 warning*'
}

test_a_run_whose_output_is_lost_forgets_nothing() {
	links 0
	fabric_set h5 link_recoveries+=50
	assert_status 3 bash -c 'ibsteward -C sfab1 links --metrics >/dev/full'
	nap 2000
	run ibsteward -C sfab1 links
	line_is 1 '* h5/1 * link_recoveries at h5/1: found 50 in *'
	assert_eq "$(ls "$RECORDS")" "$(basename "$RECORDS"/*.json)"
}

test_a_kill_loses_nothing() {
	links 0
	fabric_set h5 symbol_errors+=5000
	fabric_set h1 fault_class=pm dead=1
	ibsteward -C sfab1 links >/dev/null &
	nap 1
	kill -KILL $!
	wait $! 2>/dev/null || true
	fabric heal
	links 2
}

test_two_runs_at_once_lose_nothing() {
	links 0
	fabric_set h1 fault_class=pm delay_us=400000
	fabric_set h1 symbol_errors+=60
	fabric_set h9 symbol_errors+=500
	ibsteward -C sfab1 links h1 >/dev/null &
	nap 0.2
	links 2 h9
	wait $! || true
	# Only the record knows of these now.
	fabric_set h9 symbol_errors=0
	fabric_set h1 symbol_errors+=60
	links 2
	lines_are 'CRITICAL h9/1 * found 500 *' 'CRITICAL h1/1 * found 120 *' '*reset*' '*summary*'

	ibsteward -C sfab1 links >/dev/null &
	nap 0.2
	kill -STOP $!
	links 2
	assert_contains "$stdout" 'UNKNOWN subnet unsaved: another run has held'
	kill -CONT $!
	wait $! || true
}

test_a_full_disk_is_said_and_loses_nothing() {
	mkdir -p "$RECORDS"
	mount -t tmpfs -o size=256k none "$RECORDS"
	defer umount "$RECORDS"
	links 0
	run dd if=/dev/zero of="$RECORDS/filler" bs=4k
	links 3
	line_is 1 'UNKNOWN subnet unsaved: *No space left on device'
	fabric_set h5 symbol_errors+=5000
	links 2 --metrics h5 nobody nothing
	assert_eq "$(grep ^ibsteward_subnet_health <<<"$stdout" | sort)" \
		'ibsteward_subnet_health{cause="missing"} 3
ibsteward_subnet_health{cause="unsaved"} 3'
	rm "$RECORDS/filler"
	links 2
	lines_are 'CRITICAL h5/1 * found 5000 *' '*summary*'
}

test_a_step_of_the_clock_changes_nothing() {
	links 0
	fabric_set h1 symbol_errors+=1000
	nap 60
	date -s @$((EPOCHSECONDS + 86400)) >/dev/null
	links 2 -j
	assert_between "$(jq '.cables[0].findings[0].since_ms / 1000 | floor' <<<"$stdout")" \
		$((EPOCHSECONDS - 65)) $((EPOCHSECONDS - 55))
	pass 36000
	links 0
	fabric_set h1 symbol_errors+=110
	nap 7200
	date -s @$((EPOCHSECONDS - 86400)) >/dev/null
	links 1
}

test_after_a_reboot_the_wall_clock_tells_the_age() {
	links 0 --save "$SAVED"
	jq -c '.time_ms -= 30 * 86400000 | .boot_id = "another"' "$SAVED" >"$TMP/old.json"
	fabric_set sw1/1 symbol_errors+=150
	links 2 --since "$SAVED"
	links 1 --since "$TMP/old.json"
	line_is 2 '*judged rises over 720 h*'
}

test_a_damaged_record_is_set_aside() {
	local record

	links 0
	record=$(echo "$RECORDS"/*.json)
	truncate -s 2000 "$record"
	links 3
	lines_are "UNKNOWN subnet record: *; it is now $record.damaged*" '*summary*'
	assert_eq "$(wc -c <"$record.damaged")" 2000
	links 0

	head -c 2000 "$record" >"$SAVED"
	links 3 --since "$SAVED"
	links 3 --since "$SAVED" --save "$SAVED"
	links 0 --since "$SAVED" --save "$SAVED"

	sed -i 's/"version":2/"version":3/' "$record"
	links 3
	lines_are "UNKNOWN *version 3 is a newer release's"
	assert grep -q '"version":3' "$record"
}

test_a_file_that_is_no_use_is_refused() {
	links 3 --since "$SAVED"
	lines_are "UNKNOWN cannot open $SAVED*"
	links 0 --save "$SAVED"
	refute test -e "$RECORDS"
	sed 's/0x02/0x77/g' "$SAVED" >"$TMP/other.json"
	cp "$SAVED" "$TMP/kept.json"
	links 3 --since "$TMP/other.json" --save "$SAVED"
	lines_are 'UNKNOWN * is of another subnet*'
	assert cmp "$SAVED" "$TMP/kept.json"
	echo 'my notes' >"$TMP/notes"
	links 3 --since "$TMP/notes" --save "$TMP/notes"
	assert_eq "$(<"$TMP/notes")" 'my notes'
	links 3 --save /nowhere/saved.json
	line_is 1 'UNKNOWN subnet unsaved: */nowhere*'
}

test_the_record_outlives_the_switch_that_it_is_named_after_and_does_not_grow() {
	local size

	links 0
	size=$(wc -c <"$RECORDS"/*)
	mv "$RECORDS"/* "$RECORDS/0x0000000000000001.json"
	fabric_set h1 symbol_errors+=500
	tick 2
	for _ in {1..10}; do
		fabric_set ports symbol_errors+=1
		pass 3000
		run ibsteward -C sfab1 links
	done
	pass 90000
	links 0
	assert_between "$(wc -c <"$RECORDS"/*)" "$size" $((size * 11 / 10))
}

# The series that the alert rules go by.
alerts() {
	grep -E '^ibsteward_((cable|switch|host)_health.* [12]|cable_since.*)$' <<<"$stdout" |
		sed -E 's/^(ibsteward_cable_since.*) .*/\1/'
}

# same_alerts ALERTS ARGUMENT...
same_alerts() {
	links 3 --metrics "${@:2}"
	assert_eq "$(alerts)" "$1"
	assert_contains "$stdout" $'\nibsteward_links_health 3\n'
	assert_contains "$stdout" 'ibsteward_subnet_health{cause="unseen"} 3'
	assert_contains "$stdout" $'\nibsteward_links_ports_read 0\n'
	assert_lacks "$stdout" _bytes_per_second
}

test_the_last_verdicts_stand_while_nothing_can_be_seen() {
	local firing rolling=(--since "$SAVED" --save "$SAVED")

	afterwards fabric plug sw1/33 sw4/3
	afterwards fabric power sw3 on
	afterwards fabric power h5 on
	afterwards fabric_set h4 width=2
	defer opensm_start sfab0 1 -s 0
	defer rm -r /etc/ibsteward
	mkdir -p /etc/ibsteward
	ibsteward -C sfab1 links --print-plan >/etc/ibsteward/plan.csv
	printf '%s\n' h99,1,sw1,20 sw1,21,sw4,21 >>/etc/ibsteward/plan.csv
	ibsteward port set sfab1 symbol_errors_threshold=20 >/dev/null
	links 2
	links 2 "${rolling[@]}"
	fabric unplug sw1/33
	fabric power sw3 off
	fabric power h5 off
	fabric_set h4 width=1
	resweep
	fabric_set h1 symbol_errors+=50
	fabric_set sw2 fault_class=pm dead=1
	tick 2 --metrics "${rolling[@]}"
	links 2 --metrics
	firing=$(alerts)
	for cause in gone symbol_errors downgraded missing absent unreadable; do
		assert_contains "$firing" "cause=\"$cause\""
	done
	cp "$RECORDS"/* "$TMP/kept"

	opensm_stop KILL
	nap 2000
	same_alerts "$firing"
	same_alerts "$firing" "${rolling[@]}"
	fabric link sfab1 down
	same_alerts "$firing"
	fabric link sfab1 up
	rmmod ib_steward
	defer load_module
	same_alerts "$firing"
	assert cmp "$RECORDS"/* "$TMP/kept"

	links 3 h1 h2
	lines_are 'UNKNOWN subnet *' 'UNKNOWN subnet *' \
		'CRITICAL h1/1 <-> sw1/1 symbol_errors at h1/1: found 50 *; unseen: not seen since 20*Z; since *' \
		'UNKNOWN summary: 2 cables, 1 critical, 0 warning, 1 unknown; read 0 of 4 ports; 2 not seen now'
	links 3 -j --all h1 h2
	assert_json "$stdout" '[.health, .summary.unseen, (.cables[] | [.health, .findings[].kind])]' \
		'["unknown",2,["critical","threshold","unseen"],["unknown","unseen"]]'
	assert_status 0 ibsteward links --clear h1
	links 3 h1
	assert_lacks "$stdout" CRITICAL
}

test_the_timer_s_helper_writes_every_result() {
	local helper=$TMP/write-metrics

	sed 's,@BINDIR@,/nowhere,' "$SRC/userspace/systemd/write-metrics" >"$helper"
	assert_status 0 bash "$helper" "$TMP/textfiles" links
	fabric_set h1 symbol_errors+=500
	assert_status 0 bash "$helper" "$TMP/textfiles" links
	assert grep -qx 'ibsteward_links_health 2' "$TMP/textfiles/ibsteward-links.prom"
}

run_tests
