#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# health and metrics. health.host gives the metrics to promtool.
# vm-kernels: 6.12
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/watch.sh"

FINE='state: found active, wanted active; rate: found 40 Gb/s, wanted any'

suite_setup() {
	without_far_end
	fabric_load preset=1 hcas=0 locals=1,1
	modprobe ib_steward
}

setup() {
	watch_restart
}

teardown() {
	fabric_set fabric auto_active=1
	fabric link "$DEV" down
	fabric link "$DEV" up
}

# check STATUS FIRST-LINE [ARGUMENT...]: the line may go on.
check() {
	assert_status "$1" ibsteward health "${@:3}"
	assert_eq "${stdout:0:${#2}}" "$2"
}

flap() {
	fabric flap "$DEV" count="$1" down_ms=50 active=1
	fabric_wait "$DEV" flaps_left=0
	nap 0.2
}

test_a_line_for_each_port_without_privilege() {
	assert_status 0 setpriv --reuid=1000 --regid=1000 --clear-groups ibsteward health
	assert_eq "$stdout" "OK sfab0/1 $FINE"$'\n'"OK sfab1/1 $FINE"
}

test_link_integrity_errors_count_at_once_and_recover_after_a_stable_spell() {
	watch_set window_s=60 stable_s=100
	inject link_integrity=2
	check 2 "CRITICAL sfab1/1 link_integrity_errors: found 2 in 60 s, wanted none; $FINE"
	nap 50
	assert_health critical
	nap 15
	check 1 'WARNING sfab1/1 link_integrity_errors: found stable for 6'
	inject link_integrity=3
	nap 95
	assert_health warning 'wanted 100 s'
	nap 6
	check 0 OK
}

test_failures_that_recur_within_their_window_last_until_cleared() {
	watch_set window_s=10 stable_s=10 failures_threshold=2 failures_window_s=100
	inject link_integrity=1
	nap 200
	inject link_integrity=2
	nap 30
	check 0 OK
	inject link_integrity=3
	nap 300
	assert_health critical
	assert_status 0 ibsteward port clear "$DEV/1"

	watch_set failures_threshold=0
	inject link_integrity+=1
	nap 30
	inject link_integrity+=1
	nap 30
	check 0 OK
}

test_a_short_stable_spell_does_not_end_the_window() {
	watch_set stable_s=0
	inject link_integrity=1
	nap 290
	assert_health critical
	nap 15
	assert_health ok
}

test_no_setting_wipes_the_evidence() {
	watch_set grace_s=0
	inject symbol_errors=500
	watch_set window_s=1 stable_s=0
	nap 2
	watch_set window_s=300 stable_s=900
	assert_health critical
}

test_flaps_during_bring_up_are_forgiven() {
	flap 5
	inject symbol_errors=5000
	check 1 'WARNING sfab1/1 grace: found 5005 errors or flaps during bring-up'
	nap 120
	assert_health ok 'grace: found 5005 errors or flaps during bring-up'
	flap 1
	check 1 'WARNING sfab1/1 link_downs: found 1 in 300 s, wanted none'
	flap 2
	check 2 'CRITICAL sfab1/1 link_downs: found 3 in 300 s, wanted fewer than 3'
	nap 905
	check 2 'CRITICAL sfab1/1 link_downs: found 3 in 86400 s, wanted fewer than 3'
}

test_a_port_has_until_the_end_of_its_grace_to_come_up() {
	fabric link "$DEV" down
	watch_reload
	check 1 'WARNING sfab1/1 state: found down, wanted active (it may still be coming up)'
	nap 121
	check 2 'CRITICAL sfab1/1 uncabled: found down, wanted active (it has never been up: ' sfab1/1
	fabric link "$DEV" up
	nap 1
	flap 2
	assert_health ok 'during bring-up'
}

test_an_absent_subnet_manager_is_never_critical() {
	fabric_set fabric auto_active=0
	defer fabric_set "$DEV" lid=2
	watch_restart
	watch_set poll_ms=60000
	nap 3600
	check 1 'WARNING sfab1/1 state: found init, wanted active (no subnet manager' --rate 40
}

test_key_violations_only_warn() {
	watch_set grace_s=0
	inject pkey_violations=100
	check 1 'WARNING sfab1/1 pkey_violations: found 100 in 300 s, wanted fewer than 100'
}

test_rate() {
	check 0 OK --rate 40
	check 2 'CRITICAL sfab0/1 rate: found 40 Gb/s, wanted at least 200 Gb/s' --rate 200
	watch_set min_rate_mbps=40000
	defer fabric_set "$DEV" width=2
	inject width=1
	check 2 'CRITICAL sfab1/1 rate: found 10 Gb/s, wanted at least 40 Gb/s'
	assert_health critical 'rate: found 10 Gb/s'
}

test_expected_ports() {
	check 0 "OK sfab1/1 $FINE" sfab1/1 sfab1
	assert_eq "$stdout" "OK sfab1/1 $FINE"
	check 2 'CRITICAL sfab1/2 missing: found no such port, wanted active' sfab0 sfab1/2
	check 2 'CRITICAL mlx5_0 missing: found no such device' -C mlx5_0
	check 0 OK --min-ports 2
	check 2 'CRITICAL node missing: found 2 ports in use, wanted at least 3' --min-ports 3
}

test_every_command_names_ports_alike() {
	local ports

	for ports in sfab1 sfab1/1 sfab1:1 =sfab1:1 'sf?b[1,7]' 's*1/[12]' 'sfab1/1,sfab1'; do
		assert_eq "$(ibsteward health "$ports")" "OK sfab1/1 $FINE"
		assert_eq "$(ibsteward health -C "$ports")" "OK sfab1/1 $FINE"
		assert_eq "$(ibsteward port set "$ports" grace_s=120)" 'device=sfab1 port=1 grace_s=120'
		assert_eq "$(ibsteward port clear "$ports")" 'device=sfab1 port=1 health=ok'
		assert_json "$(ibsteward -j port show "$ports")" '[.ports[].device]' '["sfab1"]'
		assert_json "$(ibsteward -j -C "$ports" events | jq -s .)" '[.[].device] | unique' '["sfab1"]'
	done
	assert_eq "$(ibsteward -C InfiniBand port set grace_s=120 | wc -l)" 2
	check 2 'CRITICAL ethernet missing: found no such device' -C ethernet
	assert_status 1 ibsteward port set sfab1 'mlx5_*' grace_s=5
	assert_contains "$stderr" "no port matches 'mlx5_*'"
	assert_watch grace_s=120
	assert_status 2 ibsteward port set '' grace_s=5
	assert_status 2 ibsteward port clear
	assert_status 2 ibsteward port show "$(printf 'sfab1,%.0s' {0..1024})"
	assert_contains "$stderr" 'the limit of 1024'
}

test_a_port_that_is_not_in_use_counts_only_by_name() {
	watch_set in_use=0
	fabric link "$DEV" down
	nap 0.1
	check 0 "OK sfab0/1 $FINE"$'\n''OK sfab1/1 (not in use) state: found down'
	assert_health ok
	check 2 'CRITICAL sfab1/1 state: found down' sfab1/1
	check 2 'CRITICAL sfab1/1 state: found down' sfab1/1 infiniband
}

test_unreadable_counters_are_unknown_and_hide_nothing() {
	inject pma=fail
	check 3 'UNKNOWN sfab1/1 unreadable: found 6 counters that cannot be read'
	check 0 OK --ignore saturated,unreadable
	check 2 CRITICAL --rate 400
}

# The timer wheel runs such a poll minutes late.
test_the_longest_poll_interval_is_not_a_stuck_driver() {
	local seconds file

	watch_set poll_ms=3600000
	watch_file health
	file=$REPLY
	for ((seconds = 0; seconds < 2 * 3600 + 300; seconds += 20)); do
		read -r stdout <"$file"
		assert_eq "$stdout" ok "after $seconds s"
		nap 20
	done
}

test_json() {
	watch_set auto_clear=0
	inject buffer_overruns=15
	assert_status 2 ibsteward -j health sfab1 gone/1
	assert_json "$stdout" '[.health, (.ports[] | .device, .port, .health,
		(.findings[] | select(.health != "ok") | [.kind, .counter, .found, .wanted]))]' \
		'["critical","sfab1",1,"critical",["threshold","buffer_overruns","15 in 300 s","none"],["saturated","buffer_overruns","saturated at 15","counting"],"gone",1,"critical",["missing",null,"no such port","active"]]'
}

test_bad_usage_is_unknown() {
	local words

	for words in '--rate fast' '--ignore weather' --colour sfab0/x /1 '-P x' '-C sfab0 sfab1'; do
		# shellcheck disable=SC2086
		assert_status 3 ibsteward health $words
		assert_eq "$stdout" ''
		assert_contains "$stderr" 'ibsteward: '
	done
}

test_a_profile_that_drifted_warns() {
	printf '%s\n' 'congestion_control TRUE' 'cc_cct 0:0,0:1,0:2' >"$TMP/profile"
	ibsteward -C "$DEV" cc hold "$TMP/profile" >/dev/null
	defer run ibsteward cc release
	nap 30
	check 0 "OK sfab1/1 $FINE; profile: found held, wanted held" sfab1
	ibsteward -C "$DEV" cc set self table 0:0,0:1,0:3 >/dev/null
	nap 100
	check 1 'WARNING sfab1/1 profile: found drifted, wanted held ('
	assert_file "/sys/class/infiniband/$DEV/steward/1/health" warning
	assert_contains "$(<"/sys/class/infiniband/$DEV/steward/1/health_reason")" \
		'profile: found drifted, wanted held (table entry 2 is 0:3, not 0:2'
	ibsteward metrics >"$OUT/drifted.prom"
	assert_samples "$OUT/drifted.prom" "hold_state{$PORT} 2" "health{$PORT} 1" \
		"health_finding{$PORT,kind=\"profile\"} 1" "hold_drifts_total{$PORT} 1"
}

PORT='device="sfab1",port="1"'

# assert_samples FILE SAMPLE...
assert_samples() {
	local text sample

	text=$(<"$1")$'\n'
	for sample in "${@:2}"; do
		[[ $text == *$'\n'"ibsteward_$sample"$'\n'* ]] || fail "no '$sample' in $1"
	done
}

test_metrics() {
	local integrity="$PORT,counter=\"link_integrity_errors\"" text

	watch_restart link_integrity=10
	watch_set grace_s=0 auto_clear=0
	flap 1
	inject link_integrity=15
	echo 129 force >/sys/class/infiniband/sfab1/steward/1/trap || true
	fabric_set sfab0 pma=fail
	defer fabric_set sfab0 pma=ok
	nap 1.1
	setpriv --reuid=1000 --regid=1000 --clear-groups ibsteward metrics >"$OUT/faults.prom"
	assert_samples "$OUT/faults.prom" 'up 1' 'ports 2' "health{$PORT} 2" "port_state{$PORT} 4" \
		"port_rate_bytes_per_second{$PORT} 5000000000" "flaps_total{$PORT} 1" \
		"errors_total{$integrity} 5" "errors_value{$integrity} 15" \
		"errors_state{$integrity,state=\"saturated\"} 1" "traps_pending{$PORT} 1" \
		"health_finding{$integrity,kind=\"threshold\"} 2" "subscriptions{$PORT} 0" \
		'health{device="sfab0",port="1"} 3' \
		'errors_state{device="sfab0",port="1",counter="symbol_errors",state="unreadable"} 1' \
		'errors_value{device="sfab0",port="1",counter="pkey_violations"} 0'
	text=$(<"$OUT/faults.prom")
	assert_matches "$text" 'ibsteward_flap_seconds_total.device="sfab1",port="1". 0\.0[456][0-9]'
	assert_lacks "$text" 'errors_value{device="sfab0",port="1",counter="symbol_errors"}'
	assert_json "$(ibsteward -j -C sfab1 metrics)" .ibsteward_flaps_total.samples \
		'[{"labels":{"device":"sfab1","port":"1"},"value":"1"}]'
}

test_looking_asks_nothing_of_the_counters_or_the_fabric() {
	watch_set poll_ms=3600000
	nap 0.1
	fabric_reset_counts
	ibsteward metrics >/dev/null
	run ibsteward health
	fabric_get "$DEV" pma_reads tx.sm tx.sa tx.cc port_queries
	assert_eq "$REPLY" '0 0 0 0 0'
}

test_metrics_escape_a_devices_name() {
	rdma dev set sfab0 name 'a"b\c'
	defer rdma dev set 'a"b\c' name sfab0
	ibsteward metrics >"$OUT/renamed.prom"
	assert_samples "$OUT/renamed.prom" 'port_state{device="a\"b\\c",port="1"} 4'
}

test_a_container_reads_its_health_from_the_host_s_sysfs() {
	inject link_integrity=1
	assert_eq "$(unshare --user --net cat /sys/class/infiniband/sfab1/steward/1/health)" critical
	assert_status 3 unshare --user --net ibsteward health

	# Not from a sysfs of its own, which has ib_core's copy of the device.
	assert_status 0 unshare --net --mount sh -c 'mount -t sysfs sysfs /sys && ls /sys/class/infiniband/sfab1/'
	assert_contains "$stdout" ports
	assert_lacks "$stdout" steward
}

test_a_drain_reason_of_version_1_is_read() {
	local old

	old=$(tail -n 1 "$SRC/tests/fixtures/drain-reason-v1.txt")
	nap 2
	check 2 relapse: --drain-reason "$old : reboot issued"
	assert_contains "$stdout" 'on sfab1/1 [ibsteward v1 sfab1/1:relapse sfab7/1:downgraded sfab0/1]'
	check 2 'missing: an adapter that has vanished on sfab7/1' --drain-reason "$old" --ignore relapse
	check 1 'unproven on sfab0/1 [ibsteward v1 sfab0/1]' --drain-reason 'bad DIMM' sfab0
}

test_a_drain_reason_that_cannot_be_read_is_no_verdict() {
	local list

	for list in 'v2 sfab1/1]' 'v10]' 'v1 sfab1/1' 'v1 sfab1]' 'v1 sfab1/1:what]' 'v1 sfab1/1000]' \
		"v1 $(printf 'd%s/1 ' {0..1023})last/1]"; do
		assert_status 3 ibsteward health --drain-reason "state: down [ibsteward $list"
		assert_matches "$stdout$stderr" '^ibsteward: --drain-reason.*(version v1|damaged|1024 ports)'
	done
	assert_status 3 ibsteward -j health --drain-reason ''
}

test_a_drain_reason_does_not_wait_for_a_virtual_function() {
	defer fabric_set "$DEV" post_eperm=0
	watch_restart pma=flow_only post_eperm=2
	nap 1000
	fabric link "$DEV" down
	nap 15
	check 0 'links ok [ibsteward v1 sfab0/1]' --drain-reason ''
}

add_ethernet() {
	modprobe -a dummy rdma_rxe
	ip link add front type dummy
	defer ip link del front
	ip link set front up
	rdma link add front0 type rxe netdev front
	defer rdma link del front0
	nap 3
}

test_a_rate_without_ports_is_not_for_an_ethernet_port_beside_the_fabric() {
	add_ethernet
	check 0 OK --rate 40
	check 2 'CRITICAL sfab0/1 rate:' --rate 100
	check 2 'CRITICAL front0/1 rate:' --rate 40 sfab1 front0
	check 2 'CRITICAL front0/1 rate:' --rate 40 ethernet
	check 2 'CRITICAL front0/1 rate:' --rate ethernet=40
}

test_a_drain_reason_keeps_a_dead_ethernet_port_in_mind() {
	local reason='state: down on front0/1 [ibsteward v1 front0/1 sfab0/1 sfab1/1]'

	add_ethernet
	ip link set front down
	nap 15
	run ibsteward health --drain-reason ''
	assert_contains "$stdout" 'state: down on front0/1 ['
	watch_reload
	nap 1000
	check 0 OK --to-resume
	check 2 "$reason" --drain-reason "$reason"
	ibsteward port leave-out >/dev/null
	check 0 'links ok [ibsteward v1 sfab0/1 sfab1/1]' --drain-reason "$reason"
}

test_a_vanished_adapter_and_a_far_end_have_metrics() {
	fabric remove sfab1
	defer fabric add sfab1
	ibsteward metrics >"$OUT/vanished.prom"
	assert_samples "$OUT/vanished.prom" "port_vanished{$PORT,node_guid=\"0x0200000001000100\"} 2" \
		'peer_info{device="sfab0",port="1",state="off"} 1'
}

test_metrics_know_each_port_that_is_named() {
	local ports

	fabric remove sfab1
	defer fabric add sfab1
	for ports in sfab1 sfab0,sfab1; do
		assert_status 0 ibsteward -C $ports metrics
		assert_contains "$stdout" "ibsteward_port_vanished{$PORT,"
	done
	for ports in nosuch sfab0,nosuch sfab1,nosuch; do
		assert_status 1 ibsteward -C $ports metrics
		assert_contains "$stderr" 'there is no RDMA device named nosuch'
		assert_contains "$stdout" 'ibsteward_up 0'
	done
}

test_a_node_without_ports_is_not_healthy() {
	fabric remove sfab0
	defer fabric add sfab0
	fabric remove sfab1
	defer fabric add sfab1
	check 2 'CRITICAL sfab1/1 missing: found an adapter that has vanished'
	ibsteward port clear sfab0/1
	ibsteward port clear sfab1/1
	check 2 'CRITICAL node missing: found 0 ports in use, wanted at least 1'
	ibsteward metrics >"$OUT/no-ports.prom"
	assert_samples "$OUT/no-ports.prom" 'up 1' 'ports 0'
}

# It comes late, since it changes the adapter's GUID.
test_a_drain_reason_forgets_the_relapse_of_a_replaced_adapter() {
	local reason='relapse on sfab1/1 [ibsteward v1 sfab0/1 sfab1/1:relapse]'

	nap 1000
	check 2 relapse --drain-reason "$reason"
	fabric replace "$DEV"
	nap 15
	check 1 'replaced on sfab1/1 [ibsteward v1 sfab0/1 sfab1/1]' --drain-reason "$reason"
}

test_a_node_without_the_module_is_not_healthy() {
	rmmod ib_steward
	check 3 'UNKNOWN '
	assert_contains "$stdout" 'modprobe ib_steward'
	assert_status 3 ibsteward -j health
	assert_eq "$stdout" '{"health":"unknown","ports":[]}'
	assert_status 1 ibsteward metrics
	echo "$stdout" >"$OUT/no-module.prom"
	assert_samples "$OUT/no-module.prom" 'up 0'
}

run_tests
