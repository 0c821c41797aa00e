#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "links" on a fat tree under OpenSM, and beside ibqueryerrors and iblinkinfo.
# vm-kernels: 6.12 debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/links.sh"

SAVED=$TMP/saved.json

suite_setup() {
	fat_tree_start
}

setup() {
	fabric heal
	zero_counters
	fabric reset
	rm -f "$SAVED"
}

# links STATUS ARGUMENT...
links() {
	assert_status "$1" ibsteward -C sfab1 links "${@:2}"
}

# afterwards COMMAND...: when the test ends, with a sweep of the SM after all such.
afterwards() {
	[[ ${DEFERRED[*]} == *resweep* ]] || defer resweep
	defer "$@"
}

test_a_sound_fabric_costs_few_gets_and_nothing_else() {
	fabric_set sw1/1 xmit_wait=4000000000 xmit_discards=9 rcv_phys_errors=500
	links 0
	lines_are "OK summary: $CABLES cables, 0 critical, 0 warning, 0 unknown; read 60 of 60 ports; judged totals*"
	# A ClassPortInfo for each node, then an HCA's counters or a switch's sums.
	fabric_assert sfab1 tx.pm.get=$((2 * (14 + 6)))
	fabric_assert fabric pm.set=0
	fabric_assert sfab1 tx.sm=0

	links 0 --all
	assert_eq "$(grep -c '^OK .* <-> .* 4x HDR$' <<<"$stdout")" $CABLES
}

test_errors_are_ranked_and_placed() {
	fabric_set sw2/3 symbol_errors=500
	fabric_set sw3/35 rcv_errors=900
	fabric_set sw5/7 rcv_errors=800
	fabric_set h2 link_integrity=1
	links 2
	lines_are 'CRITICAL sw3/35 <-> sw5/7 receive_errors: 900 at sw3/35; receive_errors: 800 at sw5/7 (replace the cable)' \
		'CRITICAL h7/1 <-> sw2/3 symbol_errors: 500 at sw2/3 (clean and reseat*' \
		'CRITICAL h2/1 <-> sw1/2 link_integrity_errors: 1 at h2/1 *' \
		'CRITICAL summary: 30 cables, 3 critical, *'
	fabric_assert sw2/3 symbol_errors=500

	links 2 -j
	assert_json "$stdout" '.cables[1] | [.ends[].name, .ends[1].totals.symbol_errors,
		(.findings[0] | .counter, .end, .count)]' '["h7","sw2",500,"symbol_errors",1,500]'
	assert_json "$stdout" '[.health, .judged, .summary.ok]' '["critical","totals",27]'
	links 0 --ignore threshold
}

test_dest_narrows_it() {
	fabric_set sw2/3 symbol_errors=500
	fabric_lid h1
	links 0 --all "$REPLY"
	lines_are 'OK h1/1 <-> sw1/1 4x HDR' 'OK summary: 1 cables*read 2 of 2 ports*'
	fabric_assert sw2 rx.pm=0
	fabric_lid h7
	links 2 "$REPLY"
	fabric_lid sw2
	links 2 "$REPLY"
	line_is 2 '* 8 cables, 1 critical*'
	links 3 999
	assert_contains "$stdout" 'UNKNOWN subnet missing: LID 999 is not on the subnet'
}

test_names_come_from_descriptions_and_the_map_and_stay_text() {
	afterwards fabric_set h5 desc=h5
	afterwards fabric_set sw2 desc=sw2
	defer rm /etc/rdma/ib-node-name-map
	fabric_set h5 desc=$'gpu\e[2J"\\' symbol_errors=500
	fabric_set sw2 'desc=MF0;leaf2:MQM8700/U1'
	fabric_set sw2/33 symbol_errors=200
	mkdir -p /etc/rdma
	fabric_get sw4 node_guid
	printf '# spines\r\n%s "spine A"\r\n' "$REPLY" >/etc/rdma/ib-node-name-map
	resweep

	links 2 --save "$SAVED"
	assert_contains "$stdout" 'CRITICAL gpu\x1b[2J"\/1 <-> leaf2/1 '
	assert_contains "$stdout" 'CRITICAL leaf2/33 <-> spine A/5 '
	links 2 --metrics
	assert_contains "$stdout" '[2J\"\\",port="1"'
	echo "$stdout" >"$OUT/names.prom"
	links 0 --since "$SAVED"

	echo "0x0200000003000400 other" >"$TMP/map"
	links 2 --node-name-map "$TMP/map"
	assert_contains "$stdout" '<-> other/5 '
}

test_links_below_what_both_ends_can_do() {
	afterwards fabric_set ports width=2 speed=64
	afterwards fabric_set h9 speed_supported=127
	fabric_set h1 width=1
	fabric_set sw2/34 speed=32
	fabric_set h6 speed=32 speed_enabled=63
	fabric_set h9 speed=32 speed_enabled=63 speed_supported=63
	resweep
	links 2
	lines_are 'CRITICAL h1/1 <-> sw1/1 rate: 1x HDR, where both ends enable 4x HDR (reseat*' \
		'CRITICAL sw2/34 <-> sw4/6 rate: 4x EDR, where both ends enable 4x HDR *' \
		'WARNING h6/1 <-> sw2/2 configured: 4x EDR, where both ends support 4x HDR but*' \
		'CRITICAL summary*'
}

test_silent_agents_are_unknown() {
	fabric_set h3 fault_class=pm dead=1
	fabric_set sw2 fault_class=pm dead=1
	fabric_set h12 pma=bad_status
	links 3
	lines_are "UNKNOWN sw2 unreadable: no counters for 8 of the switch's cables: no answer" \
		'UNKNOWN h3/1 <-> sw1/3 unreadable: no counters from h3/1: no answer' \
		'UNKNOWN h12/1 <-> sw3/4 unreadable: no counters from h12/1: bad MAD status*' \
		'UNKNOWN summary: 30 cables, 0 critical, 0 warning, 10 unknown; read 50 of 60 ports*'

	fabric_set h5 symbol_errors=500
	links 2
	line_is 1 'CRITICAL h5/1 <-> sw2/1 symbol_errors: 500 at h5/1; unreadable: *sw2/1*'
}

test_a_switch_has_one_get_outstanding_and_is_given_up() {
	local start end

	fabric_set sw1 fault_class=pm delay_us=100000
	fabric_set sw1/1 symbol_errors=1
	now_ms start
	run ibsteward -C sfab1 links
	now_ms end
	fabric_assert sw1 rx.pm.get=38
	assert_between $((end - start)) 3800 5000

	fabric heal
	fabric reset
	fabric_set sw1 reply_class=pm reply_skip=4 drop=-1
	links 3 --ignore threshold
	line_is 1 "UNKNOWN sw1 unreadable: no counters for 6 of*"
	fabric_assert sw1 rx.pm.get=$((4 + 6))
}

test_lost_and_busy_answers_are_asked_for_again() {
	fabric_set fabric fault_class=pm loss=5 seed=3
	fabric_set h1 reply_class=pm busy=2
	fabric_set sw1/2 symbol_errors=500
	links 2 --save "$SAVED"
	line_is 2 '*1 critical, 0 warning, 0 unknown*'
	fabric_get fabric lost
	assert_between "$REPLY" 1 999
}

test_an_agent_is_believed_only_as_far_as_its_capabilities_go() {
	afterwards fabric_set sw1 pma_caps=0x5300 pma_caps2=2
	afterwards fabric_set h2 pma_caps2=0
	fabric_set sw1 pma_caps=0 pma_caps2=0
	fabric_set sw1/4 symbol_errors=400
	fabric_set h1 pma=driver symbol_errors=300
	fabric_set h2 pma_caps2=2 link_integrity+=40
	fabric_set h3 link_integrity+=40
	for option in --ignore=down "--save=$SAVED"; do
		links 2 "$option"
		lines_are '* h2/1 * link_integrity_errors: 40 at h2/1 *' \
			'* h3/1 * link_integrity_errors: at least 15 at h3/1, now stuck *' \
			'* symbol_errors: 400 at sw1/4 *' '* symbol_errors: 300 at h1/1 *' '*summary*'
	done
}

test_for_judges_rises_by_the_thresholds_of_health() {
	defer run ibsteward port set symbol_errors_threshold=100
	fabric_set sw1/1 symbol_errors=60000
	fabric_set sw3/34 symbol_errors_rate=10
	links 2 --for 11s
	lines_are 'CRITICAL sw3/34 <-> sw4/8 symbol_errors: +11? at sw3/34 *' \
		'CRITICAL summary: *; judged rises over 11 s'

	run ibsteward -C sfab1 links --for 3s
	assert_between "$status" 0 1
	ibsteward -C sfab1 port set symbol_errors_threshold=20 >/dev/null
	links 2 --for 3s
}

test_errors_spread_over_a_long_time_are_not_critical() {
	links 0 --save "$SAVED"
	jq -c '.time_ms -= 30 * 86400000' "$SAVED" >"$TMP/old.json"
	fabric_set sw1/1 symbol_errors+=150
	links 2 --since "$SAVED"
	links 1 --since "$TMP/old.json"

	# But one of these is enough, whenever it came.
	fabric_set h2 buffer_overruns+=1
	links 2 --since "$TMP/old.json"
}

test_cleared_and_stuck_counters_are_not_errors() {
	fabric_set sw1/1 symbol_errors=5000
	fabric_set h2 link_integrity=15
	fabric_set h3 link_downed=255
	fabric_set h4 buffer_overruns=14
	links 2 --save "$SAVED"
	fabric_set sw1/1 symbol_errors=0
	links 1 --since "$SAVED"
	lines_are 'WARNING h2/1 <-> sw1/2 link_integrity_errors: stuck at its maximum at h2/1*' \
		'WARNING summary: *read 60 of 60 ports, 1 of them cleared in between*'

	fabric_set sw1/1 symbol_errors=300
	fabric_set h4 buffer_overruns+=5
	links 2 --since "$SAVED"
	line_is 1 'CRITICAL h1/1 * symbol_errors: +300 at sw1/1; reset: counters were cleared at sw1/1*'
	line_is 2 'CRITICAL h4/1 * buffer_overruns: at least +1 at h4/1, now stuck*'
}

test_a_switch_that_rebooted_is_not_blamed_on_its_cables() {
	fabric_set sw2/2 symbol_errors=5000
	links 2 --save "$SAVED"
	fabric power sw2 off
	resweep
	links 2 --since "$SAVED"
	line_is 1 'CRITICAL sw2 gone: the switch has left the subnet, with its 8 cables'
	line_is 2 'CRITICAL sw2/33 <-> sw4/5 gone: the link is down'
	line_is 6 'CRITICAL summary: 30 cables, 4 critical, 0 warning, 4 unknown*'

	fabric power sw2 on
	resweep
	links 1 --since "$SAVED"
	lines_are 'WARNING sw2 restarted: *' 'WARNING summary: 30 cables, 0 critical, 0 warning, 0 unknown*'
	links 0
}

test_a_flapping_link_is_not_a_host_that_rebooted() {
	afterwards true
	fabric_set h1 xmit_data=1000000000
	links 0 --save "$SAVED"
	fabric flap h1 count=2
	fabric flap h2 count=3
	nap 1
	fabric_set h1 xmit_data=0 link_downed=0
	resweep
	for option in "--since=$SAVED" --ignore=down; do
		links 2 "$option"
		lines_are 'CRITICAL h2/1 <-> sw1/2 link_downs: *3 at h2/1; link_downs: *3 at sw1/2 (replace*' \
			'*summary*'
	done

	fabric_set sw1/1 link_downed=50
	links 2
	line_is 2 'WARNING h1/1 <-> sw1/1 link_downs: 50 at sw1/1, which includes restarts*'
}

test_cables_that_have_gone_or_moved() {
	# OpenSM may need two sweeps to follow a cable to a port that another has just left.
	afterwards resweep
	afterwards fabric_set sw3/9 link_downed=0
	afterwards fabric plug h1 sw1/1
	afterwards fabric plug h5 sw2/1
	afterwards fabric plug h6 sw2/2
	afterwards fabric plug sw3/33 sw4/7
	links 0 --save "$SAVED"
	fabric unplug sw3/33
	fabric plug h1 sw2/1
	fabric plug h6 sw3/9
	resweep
	resweep
	links 2 --since "$SAVED" --save "$TMP/next.json"
	lines_are 'CRITICAL h5/1 <-> sw2/1 gone: *' 'CRITICAL sw3/33 <-> sw4/7 gone: *' \
		'WARNING h1/1 <-> sw2/1 moved: h1/1 led to sw1/1 before; moved: sw2/1 led to h5/1 before' \
		'WARNING h6/1 <-> sw3/9 moved: h6/1 led to sw2/2 before' '*summary*'
	fabric_lid sw4
	links 2 --since "$SAVED" "$REPLY"
	lines_are 'CRITICAL sw3/33 <-> sw4/7 gone: *' '*summary*'

	# Without a saved reading, a port's counter tells that it has had a link.
	links 1
	assert_contains "$stdout" 'WARNING sw3/33 <-> ? down: sw3/33 has had a link, and has none'
	links 0 --since "$TMP/next.json"
}

test_errors_on_most_cables_point_to_the_switch() {
	local port

	for port in 1 2 3 4 33; do
		fabric_set sw3/$port symbol_errors=500
	done
	links 2
	line_is 6 'WARNING sw3 switch: 5 of its 8 cables have errors, so suspect the switch*'
}

test_an_end_without_an_earlier_reading() {
	fabric_set h1-2 fault_class=pm dead=1
	links 3 --save "$SAVED"
	fabric heal
	fabric_set h1 symbol_errors=500
	links 3 --since "$SAVED"
	lines_are 'UNKNOWN h1/1 * symbol_errors: 500 at h1/1 in total, with no earlier reading*' '*summary*'
}

test_a_timer_compares_each_reading_with_the_last() {
	fabric_set sw1/1 symbol_errors=500
	links 2 --metrics --since "$SAVED" --save "$SAVED"
	assert_matches "$stdout" 'ibsteward_cable_health\{node="h1",port="1",guid="0x[0-9a-f]{16}",peer="sw1",peer_port="1",cause="symbol_errors"\} 2'
	assert_matches "$stdout" 'ibsteward_cable_end_total\{node="sw1",[^}]*counter="symbol_errors"\} 500'
	fabric_set sw3 fault_class=pm dead=1
	links 3 --metrics --all --since "$SAVED" --save "$SAVED"
	assert_contains "$stdout" $'\nibsteward_links_ports_read 52\n'
	echo "$stdout" >"$OUT/all.prom"
}

test_a_saved_reading_that_is_no_use_is_refused() {
	links 3 --since "$SAVED"
	lines_are "UNKNOWN cannot open $SAVED*"
	links 0 --save "$SAVED"
	sed 's/0x02/0x77/g' "$SAVED" >"$TMP/other.json"
	cp "$SAVED" "$TMP/kept.json"
	links 3 --since "$TMP/other.json" --save "$SAVED"
	lines_are 'UNKNOWN * is of another subnet*'
	assert cmp "$SAVED" "$TMP/kept.json"
	links 3 --save /nowhere/saved.json
	line_is 1 'UNKNOWN subnet unsaved: */nowhere*'
}

test_lids_that_move_do_not_confuse_two_readings() {
	fabric_set h1 symbol_errors=5000
	links 2 --save "$SAVED"
	opensm_stop
	fabric_set hcas lid=0
	fabric_set h1 lid=200
	rm "$TMP"/opensm-sm/guid2lid
	opensm_start sfab0 1 -s 0 -l 1
	links 0 --since "$SAVED"
	line_is 1 "OK summary: $CABLES cables*"
}

test_a_restart_of_the_sm_puts_no_counts_on_another_cable() {
	fabric_set h9 symbol_errors=5000
	fabric_set h9-10 fault_class=pm dead=1
	(nap 0.5 && swap_lids h9 h10 && fabric heal) &
	links 2
	wait $!
	lines_are 'CRITICAL h9/1 <-> sw3/1 symbol_errors: 5000 at h9/1*' '*summary*'
}

test_paths_and_the_sa_key_reach_the_module() {
	local plain

	defer fabric_set sfab1 sa_wants_key=0
	links 0
	fabric_get sfab1 tx.sa.get
	plain=$REPLY
	fabric_set sfab1 sa_wants_key=1
	echo 1 >"$TMP/key"
	chmod 600 "$TMP/key"
	fabric reset
	links 0 --paths --sa-key-file "$TMP/key"
	fabric_get sfab1 tx.sa.get
	assert_between $((REPLY - plain)) 5 25
}

# The ports that ibqueryerrors shows with one of our counters, as "NAME/PORT COUNTER COUNT".
errors_by_ibqueryerrors() {
	{ ibqueryerrors -C sfab1 || true; } | awk '
		BEGIN {
			ours["SymbolErrorCounter"] = "symbol_errors"
			ours["LinkErrorRecoveryCounter"] = "link_recoveries"
			ours["PortRcvErrors"] = "receive_errors"
			ours["LocalLinkIntegrityErrors"] = "link_integrity_errors"
			ours["ExcessiveBufferOverrunErrors"] = "buffer_overruns"
		}
		/^Errors for/ { split($0, quoted, "\""); node = quoted[2] }
		$1 == "GUID" && $4 != "ALL:" {
			gsub(/\[|\]|:/, "")
			for (i = 5; i < NF; i++)
				if ($i in ours)
					print node "/" $4, ours[$i], $(i + 2)
		}' | sort
}

# Every end of a cable as "NAME/PORT FAR_NAME/PORT", with "slow" where it could be faster.
cables_by_iblinkinfo() {
	iblinkinfo -C sfab1 -l | awk -F '"' '/Active/ {
		slow = /Could be/ ? " slow" : ""
		gsub(/ /, "", $2)
		gsub(/\[ +\]/, "", $3)
		ends = split($3, word, " ")
		print $2 "/" word[2], $4 "/" word[ends] slow
	}' | sort
}

test_seeded_faults_are_those_that_debian_s_tools_find() {
	local seed rounds=2 theirs

	[[ ! ${SOAK-} ]] || rounds=50
	afterwards fabric_set ports width=2 speed=64
	for ((seed = 1; seed <= rounds; seed++)); do
		zero_counters
		fabric_set ports width=2 speed=64
		fabric_set fabric seed=$seed
		fabric_set ports:15 symbol_errors=$((100 + 977 * seed))
		fabric_set ports:10 rcv_errors=$((100 + seed))
		fabric_set ports:5 link_recoveries=$((10 + seed))
		fabric_set ports:5 link_integrity=$((1 + seed % 14))
		fabric_set ports:5 buffer_overruns=$((1 + seed % 13))
		fabric_set ports:50 xmit_wait=123456
		fabric_set cables:7 width=1
		fabric_set cables:7 speed=32
		resweep

		links 2 -j --all
		theirs=$(errors_by_ibqueryerrors)
		assert_between "$(wc -l <<<"$theirs")" 10 99
		assert_eq "$(jq -r '.cables[] | select(.health == "critical") | .ends as $ends |
			.findings[] | select(.counter) |
			"\($ends[.end].name)/\($ends[.end].port) \(.counter) \(.count)"' <<<"$stdout" |
			sort)" "$theirs" "errors with seed $seed"

		theirs=$(cables_by_iblinkinfo)
		assert_contains "$theirs" slow
		assert_eq "$(jq -r '.cables[] | (if any(.findings[]; .kind == "rate") then " slow" else "" end) as $slow |
			[.ends[] | "\(.name)/\(.port)"] | select(length == 2) | (., reverse) |
			join(" ") + $slow' <<<"$stdout" | sort)" "$theirs" "cables with seed $seed"
	done
}

test_a_sweep_ends_when_its_adapter_or_its_tool_does() {
	afterwards fabric add sfab1
	fabric_set h1 fault_class=pm dead=1
	ibsteward -C sfab1 links >/dev/null &
	nap 1
	kill -KILL $!
	wait $! 2>/dev/null || true
	nap 1
	fabric reset
	nap 2
	fabric_assert sfab1 tx.pm=0

	(nap 1 && fabric remove sfab1) &
	links 3 --save "$SAVED"
	wait $!
	lines_are 'UNKNOWN the local port was removed'
	refute test -e "$SAVED"
}

test_a_partial_view_is_never_ok() {
	opensm_stop
	cat >"$TMP/partitions" <<-END
		Default=0x7fff: ALL=limited, SELF=full;
		Tenant=0x12: 0x0200000001000101=full, 0x0200000002000101=full;
	END
	opensm_start sfab0 1 -s 0 -P "$TMP/partitions"
	links 3
	assert_contains "$stdout" 'UNKNOWN subnet hidden: sfab1/1 is no full member'
	assert_lacks "$stdout" OK
	assert_status 0 ibsteward -C sfab0 links --ignore threshold
}

test_without_an_sm_nothing_is_known() {
	opensm_stop KILL
	links 3 --save "$SAVED"
	lines_are 'UNKNOWN *SA*'
	refute test -e "$SAVED"
	links 3 -j
	assert_json "$stdout" .health unknown
	links 3 --metrics
	assert_contains "$stdout" $'\nibsteward_links_health 3\n'
	echo "$stdout" >"$OUT/no-sm.prom"
}

test_omni_path_is_refused_by_name() {
	fabric_unload
	fabric_load locals=1 opa_locals=1
	fabric_wait_active sopa0
	assert_status 3 ibsteward links
	assert_contains "$stdout" 'sopa0/1 is on Omni-Path'
	assert_status 1 ibsteward cc top
	assert_contains "$stderr" 'sopa0/1 is on Omni-Path'
}

run_tests
