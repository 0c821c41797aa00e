#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "links" on a fat tree under OpenSM, and beside ibqueryerrors and iblinkinfo.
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

test_a_sound_fabric_costs_few_gets_and_nothing_else() {
	fabric_set sw1/1 xmit_wait=4000000000 rcv_phys_errors=500
	links 0
	lines_are "OK summary: $CABLES cables, 0 critical, 0 warning, 0 unknown; read 60 of 60 ports; judged totals*"
	# Of each node its capabilities, then its errors and its FEC blocks, of a switch as sums.
	fabric_assert sfab1 tx.pm.get=$((3 * (14 + 6)))
	fabric_assert fabric pm.set=0
	fabric_assert sfab1 tx.sm=0

	links 0 --all
	assert_eq "$(grep -c '^OK .* <-> .* 4x HDR$' <<<"$stdout")" $CABLES
}

test_old_link_downs_cost_nothing_but_every_port_has_its_turn() {
	local gets

	for port in sw1/1 sw2/2 sw3/3; do
		fabric_set $port link_downed=9
	done
	links 0
	fabric_get sfab1 tx.pm.get
	gets=$REPLY
	links 0
	fabric_assert sfab1 tx.pm.get=$((gets + 2 * (14 + 6)))

	# These leave the sum as it was.
	fabric_set sw1/2 symbol_errors=500
	run ibsteward -C sfab1 links
	ibsteward links --clear sw1/2 >/dev/null
	links 0
	fabric_set sw1/2 symbol_errors=0
	fabric_set sw1/3 symbol_errors=500
	pass 3600
	links 2
	line_is 1 'CRITICAL h3/1 <-> sw1/3 symbol_errors at sw1/3*'
}

test_errors_are_ranked_and_placed() {
	links 0
	fabric_set sw2/3 symbol_errors=500
	fabric_set sw3/35 rcv_errors=900
	fabric_set sw5/7 rcv_errors=800
	fabric_set h2 link_integrity=1
	links 2 -j
	assert_json "$stdout" '.cables[1] | [.type, .ends[].name, (.ends[1] | .totals, .rises).symbol_errors,
		(.findings[0] | .counter, .end, .count)]' '["host","h7","sw2",500,500,"symbol_errors",1,500]'
	assert_json "$stdout" '[.health, .judged, .summary.ok, .summary.trunks]' '["critical","rises",27,16]'
	links 2
	lines_are 'CRITICAL sw3/35 <-> sw5/7 receive_errors at sw3/35: found 900 in 300 s, wanted fewer than 100 (both directions are bad: replace the cable); receive_errors at sw5/7: found 800 *; since 20*Z' \
		'CRITICAL h7/1 <-> sw2/3 symbol_errors at sw2/3: found 500 *clean and reseat*' \
		'CRITICAL h2/1 <-> sw1/2 link_integrity_errors at h2/1: found 1 *' \
		'CRITICAL summary: 30 cables, 3 critical, *'
	fabric_assert sw2/3 symbol_errors=500
	links 0 --ignore threshold
}

# same_as_health: of sfab1's cable, both say the same of each counter and of the rate.
same_as_health() {
	local pick='[.findings[] | select(.health != "ok") | [.kind, .counter, .health, .found, .wanted, .advice]]'
	local theirs

	nap 25
	run ibsteward -j health sfab1
	theirs=$(jq -c ".ports[0] | [.health, $pick]" <<<"$stdout")
	assert_lacks "$theirs" '"ok"'
	run ibsteward -C sfab1 -j links self
	assert_eq "$(jq -c ".cables[0] | [.health, $pick]" <<<"$stdout")" "$theirs"
	ibsteward port clear sfab1 >/dev/null
	ibsteward links --clear sfab1 >/dev/null
	links 0 self
}

test_health_says_the_same_of_the_same_cable() {
	defer run ibsteward port set sfab1 peer_poll_ms=0
	ibsteward port set sfab1 peer_poll_ms=10000 >/dev/null
	nap 400
	links 0 self
	fabric_set sw0/2 symbol_errors+=500
	same_as_health
	fabric_set sfab1 rcv_errors+=700
	fabric_set sw0/2 link_recoveries+=30
	same_as_health
	fabric_set sw0/2 fec_uncorrectable+=5000
	same_as_health
	fabric_set sw0/2 xmit_discards+=150
	same_as_health
}

test_dest_narrows_it() {
	links 0
	fabric_set sw2/3 symbol_errors=500
	fabric_get sw2 rx.pm
	asked=$REPLY
	fabric_lid h1
	links 0 --all "$REPLY"
	lines_are 'OK h1/1 <-> sw1/1 4x HDR' 'OK summary: 1 cable,*read 2 of 2 ports*; no trunk was looked at*'
	fabric_assert sw2 rx.pm="$asked"
	links 2 h7
	links 2 sw2
	line_is 2 '* 8 cables, 1 critical* over +([0-9.]) ?(m)s'
	links 3 999
	assert_contains "$stdout" 'UNKNOWN subnet missing: LID 999 is not on the subnet'
}

test_a_name_that_is_not_found_gets_the_nearest_descriptions() {
	afterwards fabric_set sw1 desc=sw1
	fabric_set sw1 'desc=SUN DCS 36P QDR rack1sw-iba0 192.0.2.66'
	resweep
	links 3 rack1sw-iba0
	assert_contains "$stdout" "the nearest is 'SUN DCS 36P QDR rack1sw-iba0 192.0.2.66'"
}

test_an_excluded_host_is_left_out_whether_it_is_on_or_off() {
	afterwards fabric link h9 up
	links 0
	fabric_set sw3/1 symbol_errors=5000
	links 0 --exclude h9
	line_is 1 'OK summary: 29 cables*'
	fabric link h9 down
	fabric_set h1 symbol_errors=5000
	resweep
	links 2 --exclude h9
	lines_are 'CRITICAL h1/1 *' 'CRITICAL summary: 29 cables*'
	assert_eq "$stderr" ''
	links 2 --exclude h99
	assert_contains "$stderr" 'warning: --exclude: h99 is not on the subnet'
}

test_names_come_from_descriptions_and_the_map_and_stay_text() {
	afterwards fabric_set h5 desc=h5
	afterwards fabric_set sw2 desc=sw2
	defer rm /etc/rdma/ib-node-name-map
	fabric_set h5 desc=$'gpu\e[2J"\\\xe2\x80\x9c' symbol_errors=500
	fabric_set sw2 'desc=MF0;leaf2:MQM8700/U1'
	fabric_set sw2/33 symbol_errors=200
	mkdir -p /etc/rdma
	fabric_get sw4 node_guid
	printf '# spines\r\n%s "spine A"\r\n' "$REPLY" >/etc/rdma/ib-node-name-map
	resweep

	links 1
	assert_contains "$stdout" $'WARNING gpu\\x1b[2J"\\\xe2\x80\x9c/1 <-> leaf2/1 '
	assert_contains "$stdout" 'WARNING leaf2/33 <-> spine A/5 '
	links 1 --metrics
	assert_contains "$stdout" $'[2J\\"\\\\\xe2\x80\x9c",port="1"'
	echo "$stdout" >"$OUT/names.prom"

	echo "0x0200000003000400 other" >"$TMP/map"
	links 1 --node-name-map "$TMP/map"
	assert_contains "$stdout" '<-> other/5 '
}

test_nodes_that_share_a_name_are_told_apart() {
	afterwards fabric_set h1 desc=h1
	afterwards fabric_set h5 desc=h5
	fabric_set h1 'desc=ubuntu HCA-1' symbol_errors=900
	fabric_set h5 'desc=ubuntu HCA-1' symbol_errors=800
	resweep
	links 1
	lines_are 'WARNING ubuntu HCA-1@0x0200000002000100/1 <-> sw1/1 *' \
		'WARNING ubuntu HCA-1@0x0200000002000500/1 <-> sw2/1 *' '*summary*'
	assert_status 0 ibsteward links --clear 'ubuntu HCA-1@0x0200000002000100/1'
	links 1
	lines_are 'WARNING ubuntu HCA-1@0x0200000002000500/1 *' '*summary*'
}

test_a_slow_link_is_critical_only_for_a_reason() {
	afterwards fabric_set ports width=2 speed=64
	defer run ibsteward port set sfab1 min_rate_mbps=0
	fabric_set h1 width=1
	fabric_set sw2/34 speed=32
	fabric_set h6 speed=32 speed_enabled=63
	resweep
	links 2
	lines_are 'CRITICAL h1/1 <-> sw1/1 downgraded: found 1x HDR, wanted 4x HDR *reseat*' \
		'WARNING sw2/34 <-> sw4/6 downgraded: found 4x EDR, wanted 4x HDR (if that is by design*' \
		'CRITICAL summary*'
	links 0 --all h6
	line_is 1 'OK h6/1 <-> sw2/2 4x EDR; configured: 4x EDR, where both ends support 4x HDR but*'
	links 0 --ignore rate

	ibsteward port set sfab1 min_rate_mbps=100000 >/dev/null
	links 2
	lines_are 'CRITICAL h1/1 *' 'CRITICAL summary*'
	ibsteward port set sfab1 min_rate_mbps=200000 >/dev/null
	links 2
	lines_are 'CRITICAL h1/1 *' 'CRITICAL sw2/34 *' 'CRITICAL summary*'
	ibsteward port set sfab1 min_rate_mbps=0 >/dev/null

	fabric_set h1 width=2
	fabric_set h9 speed=32
	resweep
	links 2
	line_is 1 'CRITICAL h9/1 <-> sw3/1 downgraded: *it has been faster*'
	assert_status 0 ibsteward links --clear h9 sw2/34
	links 0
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
	line_is 1 'CRITICAL h5/1 <-> sw2/1 symbol_errors at h5/1: *; unreadable: *sw2/1*'
}

test_a_switch_has_one_get_outstanding_and_is_given_up() {
	local start end

	fabric_set sw1 fault_class=pm delay_us=100000
	fabric_set sw1/1 symbol_errors=1
	now_ms start
	links 0
	now_ms end
	# Its capabilities, two sums, 36 ports, and the FEC blocks of the eight with a cable.
	fabric_assert sw1 rx.pm.get=47
	assert_between $((end - start)) 4700 6000

	fresh_start
	fabric_set sw1/1 symbol_errors=1
	fabric_set sw1 reply_class=pm reply_skip=7 drop=-1
	links 3
	line_is 1 "UNKNOWN sw1 unreadable: no counters for 6 of*"
	fabric_assert sw1 rx.pm.get=$((7 + 6))
}

test_lost_and_busy_answers_are_asked_for_again() {
	links 0
	fabric_set fabric fault_class=pm loss=5 seed=3
	fabric_set h1 reply_class=pm busy=2
	fabric_set sw1/2 symbol_errors=500
	links 2
	line_is 2 '*1 critical, 0 warning, 0 unknown*'
	fabric_get fabric lost
	assert_between "$REPLY" 1 999
}

test_an_agent_is_believed_only_as_far_as_its_capabilities_go() {
	afterwards fabric_set sw1 pma_caps=0x5300 pma_caps2=2
	afterwards fabric_set h2 pma_caps2=0
	fabric_set sw1 pma_caps=0 pma_caps2=0
	fabric_set h1 pma=driver
	fabric_set h2 pma_caps2=2
	links 0
	fabric_set sw1/4 symbol_errors=400
	fabric_set h1 symbol_errors=300
	fabric_set h2-3 link_integrity+=40
	links 2
	lines_are '* h2/1 * link_integrity_errors at h2/1: found 40 *' \
		'* h3/1 * link_integrity_errors at h3/1: found 15 *saturated at 15*' \
		'* symbol_errors at sw1/4: found 400 *' '* symbol_errors at h1/1: found 300 *' '*summary*'
}

test_for_judges_rises_by_the_thresholds_of_health() {
	defer run ibsteward port set sfab1 symbol_errors_threshold=100
	fabric_set sw1/1 symbol_errors=60000
	fabric_set sw3/34 symbol_errors_rate=10
	links 2 --for 11s
	lines_are 'CRITICAL sw3/34 <-> sw4/8 symbol_errors at sw3/34: found 1[01]? *' \
		'CRITICAL summary: *; judged rises over 11 s'
	refute test -e "$RECORDS"

	links 1 --for 3s
	line_is 1 'WARNING sw3/34 * (that pace would reach the threshold)*'
	ibsteward -C sfab1 port set symbol_errors_threshold=20 >/dev/null
	links 2 --for 3s
}

test_for_forgets_nothing_that_it_saw_early() {
	(nap 2 && fabric_set sw1/33 xmit_discards+=100 && fabric_set h2 buffer_overruns+=1) &
	links 2 -j --for 30m
	assert_json "$stdout" '[.cables[] | [.health, .findings[0].kind, .ends[0].rises.xmit_discards]]' \
		'[["critical","threshold",0],["warning","congestion",100]]'
}

test_for_outlasts_an_sm_that_is_away() {
	(nap 10 && opensm_stop KILL && fabric_set h1 symbol_errors+=500 && nap 120 &&
		opensm_start sfab0 1 -s 0) &
	links 2 --for 4m
	wait $!
	lines_are 'CRITICAL h1/1 *' '*summary*'
}

test_for_keeps_its_findings_if_the_last_reading_fails() {
	defer opensm_start sfab0 1 -s 0
	(nap 2 && fabric_set h2 buffer_overruns+=1 && nap 1500 && opensm_stop KILL) &
	links 2 --for 30m
	wait $!
	lines_are 'CRITICAL h2/1 <-> sw1/2 buffer_overruns at h2/1: found 1 *; unseen: *' \
		'UNKNOWN subnet *' 'UNKNOWN subnet *' \
		'CRITICAL summary: *1 critical, 0 warning, 29 unknown*; 30 not seen now; judged rises over 25 min'
}

test_any_flap_is_a_warning() {
	afterwards true
	(nap 2 && fabric flap sw2/33 count=2 down_ms=500 up_ms=5000 active=1) &
	links 1 --for 30s
	lines_are 'WARNING sw2/33 <-> sw4/5 link_downs: found 2 *' '*summary*'

	for port in h7 sw1/33; do
		zero_counters
		fabric link $port down
		resweep
		(nap 2 && fabric link $port up && fabric flap $port count=10 down_ms=1000 up_ms=1000 &&
			nap 25 && resweep) &
		links 2 --for 60s
		lines_are "CRITICAL $port* link_downs: found * keeps dropping*" '*summary*'
	done
}

test_discards_are_congestion_from_100_in_a_window() {
	links 0
	fabric_set sw1/33 xmit_discards+=99
	links 0
	fabric_set sw1/33 xmit_discards+=1
	links 1
	lines_are 'WARNING sw1/33 <-> sw4/3 congestion at sw1/33: found 100 discards in 300 s*' '*summary*'
}

test_for_sees_between_clearings() {
	(for _ in {1..4}; do
		for _ in {1..6}; do
			fabric_set h3 symbol_errors+=15
			nap 10
		done
		fabric_set h3 symbol_errors=0
	done) &
	nap 35
	links 2 --for 3m
	wait $!
	lines_are 'CRITICAL h3/1 * symbol_errors at h3/1: found 2[4-7]? in 300 s*' \
		'WARNING subnet reset: someone has cleared the counters of 1 port,*' '*summary*'
}

test_a_clearing_is_never_plain_ok_even_of_counters_that_were_zero() {
	fabric_set sw2/1 xmit_data=5000000
	fabric_set sw1/1 link_downed=4
	links 0 --all -j
	nap 300
	fabric_set sw2/1 xmit_data=0
	fabric_set sw1/1 link_downed=0
	links 1
	lines_are 'WARNING subnet reset: someone has cleared the counters of 2 ports*' \
		'WARNING summary: *read 60 of 60 ports, 2 of them cleared in between*'
	links 0 --ignore reset
}

test_a_stuck_counter_is_not_ok() {
	fabric_set h2 link_integrity=15
	fabric_set h3 link_downed=255
	links 1
	nap 1000
	links 1
	lines_are 'WARNING h2/1 <-> sw1/2 link_integrity_errors at h2/1: found saturated at 15*' '*summary*'
}

test_a_counter_that_errors_have_filled_stays_critical_at_either_end() {
	afterwards fabric_set sw1 pma_caps2=2
	fabric_set sw1 pma_caps2=0
	links 0
	fabric_set h2 link_integrity=15
	fabric_set sw1/3 link_integrity=15
	tick 2
	nap 1000
	links 2
	lines_are 'CRITICAL h2/1 * at h2/1: found saturated at 15*' \
		'CRITICAL h3/1 * at sw1/3: found saturated at 15*' '*summary*'
}

test_errors_on_most_cables_point_to_the_switch() {
	local port

	links 0
	for port in 1 2 3 4 33; do
		fabric_set sw3/$port symbol_errors=500
	done
	links 2
	line_is 6 'WARNING sw3 switch: 5 of its 8 cables have errors, so suspect the switch*'
}

# name_hosts: h1 and h5 become the adapters of gpu1, h2 and h6 those of gpu2.
name_hosts() {
	local n

	for n in 1 2; do
		afterwards fabric_set h$n desc=h$n
		afterwards fabric_set h$((n + 4)) desc=h$((n + 4))
		fabric_set h$n "desc=gpu$n mlx5_0"
		fabric_set h$((n + 4)) "desc=gpu$n mlx5_1"
	done
	resweep
}

test_a_host_that_is_off_is_one_warning_and_one_dead_adapter_is_critical() {
	name_hosts
	for port in h1 h2 h6; do
		afterwards fabric power $port on
	done
	links 0
	fabric power h2 off
	fabric power h6 off
	resweep
	tick 1
	lines_are "WARNING gpu2 gone: all 2 of the host's cables are down; since *" \
		'WARNING summary: 30 cables, 0 critical, 2 warning*'
	links 1 -j
	assert_json "$stdout" '[.hosts[].name, .cables]' '["gpu2",[]]'

	fabric power h1 off
	fabric_set sw3/33 symbol_errors+=500
	resweep
	tick 2 --metrics
	assert_matches "$stdout" 'ibsteward_host_health\{node="gpu2",[^}]*cause="gone"\} 1'
	assert_matches "$stdout" 'ibsteward_cable_health\{node="gpu1 mlx5_0",port="1",guid="0x[0-9a-f]{16}",peer="sw1",peer_port="1",type="host",cause="gone"\} 2'
	assert_matches "$stdout" 'ibsteward_cable_health\{node="sw3",[^}]*type="trunk",cause="symbol_errors"\} 2'
	assert_matches "$stdout" 'ibsteward_cable_rate_bytes_per_second\{node="sw3",[^}]*\} 25000000000'
	assert_matches "$stdout" 'ibsteward_cable_end_total\{node="sw3",[^}]*counter="symbol_errors"\} 500'
	assert_lacks "$stdout" bytes_total
	fabric power sw3 off
	defer fabric power sw3 on
	resweep
	links 2 --metrics --all
	assert_contains "$stdout" transmit_bytes_total
	echo "$stdout" >"$OUT/all.prom"
}

test_a_restart_of_the_sm_puts_no_counts_on_another_cable() {
	fabric_set h9 symbol_errors=5000
	fabric_set h9-10 fault_class=pm dead=1
	(nap 0.5 && swap_lids h9 h10 && fabric heal) &
	links 1
	wait $!
	lines_are 'WARNING h9/1 <-> sw3/1 symbol_errors at h9/1: found 5000 in total*' '*summary*'
}

test_a_restart_of_the_sm_between_its_tables_moves_no_cable() {
	local delay

	links 0
	fabric_set sfab1 fault_class=sa delay_us=300000
	for delay in 0.05 0.1 0.2 0.3 0.4 0.5 0.7 1.0 1.3 1.6 2; do
		(nap $delay && swap_lids h1 h9) &
		run ibsteward -C sfab1 links
		wait $!
		assert_matches "$status" '[03]' "$stdout"
		nap 3
	done
	fabric heal
	links 0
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
	rm -r "$RECORDS"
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
		resweep
		rm -rf "$RECORDS"
		links 0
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
		assert_eq "$(jq -r '.cables[] | (if any(.findings[]; .kind == "downgraded") then " slow" else "" end) as $slow |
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

test_lids_that_move_do_not_confuse_two_readings() {
	fabric_set h1 symbol_errors=99
	links 0
	opensm_stop
	fabric_set hcas lid=0
	fabric_set h1 lid=200
	rm "$TMP"/opensm-sm/guid2lid
	opensm_start sfab0 1 -s 0 -l 1
	links 0
	line_is 1 "OK summary: $CABLES cables*"
}

test_a_partial_view_is_never_ok() {
	links 0
	opensm_stop
	cat >"$TMP/partitions" <<-END
		Default=0x7fff: ALL=limited, SELF=full;
		Tenant=0x12: 0x0200000001000101=full, 0x0200000002000101=full;
	END
	opensm_start sfab0 1 -s 0 -P "$TMP/partitions"
	links 3
	assert_contains "$stdout" 'UNKNOWN subnet hidden: sfab1/1 is no full member'
	assert_lacks "$stdout" OK
	assert_lacks "$stdout" gone
	assert_status 0 ibsteward -C sfab0 links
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

test_a_mixed_fabric_has_only_its_real_faults() {
	opensm_stop
	fabric_unload
	fabric_load locals=1,1 hcas=8 leaf_hcas=4 spines=1 aggregation=1
	fabric_set switches model=quantum
	fabric_set sw2 model=sx6036
	fabric_set aggregation fault_class=pm dead=1
	opensm_start sfab0 1 -s 0
	fabric_set sw2/2 symbol_errors=500
	links 1
	lines_are 'WARNING h6/1 <-> sw2/2 symbol_errors at sw2/2: found 500 in total*' \
		'WARNING summary: 13 cables, 0 critical, 1 warning, 0 unknown*'
	fabric_set sw2/3 symbol_errors=500
	links 2
	line_is 1 'CRITICAL h7/1 <-> sw2/3 *'
}

test_each_plane_is_a_cable() {
	opensm_stop
	fabric_unload
	fabric_load locals=1,1,1 multiplane=4 planes=4 hcas=2
	opensm_start sfab0 1 -s 0
	links 0 --all h1
	lines_are 'OK h1/1 <-> * 1x XDR' 'OK h1/2 *' 'OK h1/3 *' 'OK h1/4 *' '*summary*'
	fabric_set h1/3 symbol_errors=500
	fabric link h2/2 down
	resweep
	links 2 'h[1-2]'
	lines_are 'CRITICAL h1/3 <-> * symbol_errors at h1/3*' 'CRITICAL h2/2 <-> * gone: *' '*summary*'
}

test_each_subnet_is_swept_once() {
	opensm_stop
	fabric_unload
	fabric_load locals=1,1,1 hcas=4
	fabric plug sfab1 sw1/11
	opensm_start sfab0 1 -s 0
	fabric unplug sw1/36
	resweep
	for port in sw0/2 sw0/17 sw1/36; do
		fabric_set $port link_downed=0
	done
	SM=other opensm_start sfab1 1 -s 0
	assert_status 0 ibsteward links
	lines_are 'OK summary: 7 cables*'
	assert_eq "$(find "$RECORDS" -type f | wc -l)" 2
	fabric_set h2 symbol_errors+=9000
	assert_status 2 ibsteward links h2 sfab0
	lines_are 'CRITICAL h2/1 *' '*summary: 2 cables*'
	assert_status 0 ibsteward -C sfab0 links
	sed -i 's/"sw[01]"/"leaf"/' "$RECORDS"/*.json
	assert_status 3 ibsteward links --clear leaf
	assert_contains "$stderr" 'two subnets have a switch leaf'

	assert_status 3 ibsteward links --save "$SAVED"
	line_is 1 'UNKNOWN subnet missing: the subnet of sfab1/1: it is left out*'
	# By now the module knows each port's manager.
	ibsteward port set peer_poll_ms=10000 >/dev/null
	nap 400
	SM=other opensm_stop KILL
	assert_status 3 ibsteward links
	lines_are 'UNKNOWN subnet unseen: *' 'UNKNOWN subnet unreadable: the subnet of sfab1/1: *' \
		'CRITICAL h2/1 *; unseen: *' 'UNKNOWN summary: 7 cables, 1 critical*'
	assert_status 0 ibsteward -C sfab0 links
	opensm_stop KILL
	assert_status 3 ibsteward -C sfab0 links
	assert_lacks "$stdout" h2/1
}

test_omni_path_is_refused_by_name() {
	opensm_stop
	fabric_unload
	fabric_load locals=1 opa_locals=1
	fabric_wait_active sopa0
	assert_status 3 ibsteward links
	assert_contains "$stdout" 'sopa0/1 is on Omni-Path'
	assert_status 1 ibsteward cc top
	assert_contains "$stderr" 'sopa0/1 is on Omni-Path'
}

run_tests
