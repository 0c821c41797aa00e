#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Subscriptions and forwarding under OpenSM. The master is on sfab0 and the
# standby on sfab3; sfab1 subscribes and collects, and sfab2 sends.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/inform.sh"

TRAP=/sys/class/infiniband/sfab2/steward/1/trap
SUBSCRIBER=0x0200000001000101
SENDER=0x0200000001000201

suite_setup() {
	without_far_end
	cat >"$TMP/opensm.conf" <<-EOF
		sminfo_polling_timeout 1000
		polling_retry_number 2
		sweep_interval 0
		partition_config_file $TMP/partitions
	EOF
	cat >"$TMP/partitions" <<-EOF
		Default=0x7fff : ALL=full;
		Limited=0x0011 : ALL=limited;
		Full=0x0022 : ALL=full;
	EOF
	echo 1 >"$TMP/key"
	fabric_load locals=1,1,1,1
}

start_sm() {
	opensm_start sfab0 1 -F "$TMP/opensm.conf" "$@"
}

setup() {
	opensm_running || start_sm
	modprobe ib_steward
	fabric_reset_counts
}

teardown() {
	fabric heal
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
}

subscribe() {
	assert_status 0 ibsteward -C sfab1 notice subscribe "$@"
	assert_contains "$stdout" state=active
}

# How many InformInfoRecords the SA has, as saquery tells.
sa_has() {
	local records

	records=$(saquery -C sfab2 IIR) || return
	[[ $(grep -c 'InformInfoRecord dump' <<<"$records") == "$1" ]]
}

# Within 5 s from now, the subscription is in force again and has told of its gap.
expect_resubscription() {
	nap 5
	assert sa_has "${2:-1}"
	assert records_match state=active
	events_count "subscription_gap id=1 gap_ms=[0-9]+ reason=\"$1"
	((REPLY)) || fail "no gap: $(<"$TMP/events")"
}

expect_144_to_arrive() {
	events_mark
	echo node_desc_change force >$TRAP
	events_expect 1 'sfab1/1 report .* trap=144 '
}

test_subscribe_and_unsubscribe() {
	fabric_capture_start class=sa attr=3
	subscribe trap=144 issuer_lid=2-5 type=info producer=hca
	subscribe trap=144 issuer_lid=2-5 type=info producer=hca
	assert_status 0 saquery -C sfab2 IIR
	assert_matches "${stdout//[.[:space:]]/}" "fe80::200:0:100:101.*lid_range_begin2lid_range_end5\
is_generic0x1subscribe0x1trap_type0x4trap_num144.*node_type0x000001"
	assert sa_has 1
	assert_counts sfab1 subscriptions=1 subscriptions_active=1

	assert_status 0 ibsteward -j notice unsubscribe trap=144 issuer_lid=2-5 type=info producer=hca
	assert_eq "$stdout" '{"id":1,"pending":false}'
	assert sa_has 0
	assert_json "$(events_json)" '[.[].event]' '["subscribed","unsubscribed"]'
	fabric_capture_pcap "$OUT/subscribe.pcap"
	assert sa_client sfab1 1 probe
}

test_unloading_unsubscribes() {
	subscribe
	subscribe generic=0
	subscribe --sa-key-file "$TMP/key" trap=256
	assert sa_has 3
	rmmod ib_steward
	assert sa_has 0
}

test_nodes_and_groups_come_and_go() {
	subscribe
	fabric link h2 down
	events_expect 1 'report .* trap=65 .* gid=fe80::200:0:200:201$'
	events_expect 1 'report .* trap=128 .* producer=switch'
	fabric link h2 up
	events_expect 1 'report .* trap=64 .* gid=fe80::200:0:200:201$'

	sa_client sfab2 1 join
	events_expect 1 'report .* trap=66 .* gid=ff15::42$'
	sa_client sfab2 1 leave
	events_expect 1 'report .* trap=67 .* gid=ff15::42$'
	assert_eq "$(opensm_count 'ERR 1A06')" 0 'unanswered Reports'
}

test_overlapping_subscriptions_show_each_notice_once() {
	fabric_lid sfab2
	subscribe
	subscribe trap=144
	subscribe "issuer_lid=$REPLY"
	subscribe issuer_gid=fe80::200:0:100:201 trap=145
	echo node_desc_change >$TRAP
	echo node_desc_change >$TRAP
	echo 145 >$TRAP
	events_expect 2 'report .* trap=144 .* issuer_gid=fe80::200:0:100:201 .* node_desc_change=1'
	events_expect 1 'report .* trap=145 .* sys_image_guid=0x0200000001000200'
	assert_counts sfab1 reports=3 duplicates=6
}

test_security_traps_need_the_key() {
	assert_status 1 ibsteward -C sfab1 notice subscribe trap=256
	assert_contains "$stderr" 'SA refused the subscription with status 0x0200; security traps need'
	assert_status 1 env IBSTEWARD_SA_KEY=0x5ec2e7 ibsteward -C sfab1 notice subscribe trap=256
	assert_contains "$stderr" 'the key is refused'
	assert_status 1 ibsteward -C sfab1 notice subscribe issuer_gid=fe80::1
	assert_contains "$stderr" 'issuer may be unknown'
	assert records_match '^$'
	assert sa_client sfab1 1 probe

	subscribe --sa-key-file "$TMP/key" trap=256
	echo 256 mkey=0x1122334455667788 attribute=port_info force >$TRAP
	events_expect 1 'report .* trap=256 .* attribute=port_info'
	assert_lacks "$(<"$TMP/events")$(dmesg)" 1122334455667788
	assert_lacks "$(<"$TMP/events")$(dmesg)" 5ec2e7
}

test_lost_mads() {
	local n

	fabric_set fabric seed=6
	fabric_set sfab1 fault_class=sa loss=25
	ibsteward -C sfab1 notice subscribe trap=257 --sa-key-file "$TMP/key" >/dev/null
	wait_for records_match state=active
	fabric_capture_start class=sa method=0x86
	for ((n = 1; n <= 30; n++)); do
		echo "257 qp1=$n force" >$TRAP
	done
	nap 3

	# OpenSM gives up after four tries, so expect just what got through.
	assert_json "$(events_json)" '[.[] | select(.event == "report").notice.qp1] |
		length >= 27 and length == (unique | length)'
	notice_count sfab1 duplicates
	assert_between "$REPLY" 1 90 'resent Reports'
}

test_link_bounce() {
	subscribe
	fabric link sfab1 down
	wait_for records_match 'state=waiting'
	nap 3
	fabric link sfab1 up
	fabric_wait sfab1 state=4
	expect_resubscription 'the link went down'
	expect_144_to_arrive
}

test_link_bounce_whose_events_are_lost() {
	subscribe
	fabric_set sfab1 lose_events=1
	defer fabric_set sfab1 lose_events=0
	fabric link sfab1 down
	nap 3
	fabric link sfab1 up
	fabric_wait sfab1 state=4
	expect_resubscription 'the link went down'
}

test_waits_for_an_sm_and_survives_its_restart() {
	opensm_stop KILL
	assert_status 0 ibsteward -C sfab1 notice subscribe --sa-key-file "$TMP/key"
	assert_contains "$stdout" 'state=waiting reason="no SA runs at LID'
	start_sm
	nap 5
	assert records_match state=active
	events_expect 0 subscription_gap

	opensm_stop KILL
	start_sm
	expect_resubscription 'the subnet manager asked'
	expect_144_to_arrive
}

test_refusal_after_a_restart_is_kept_and_mended() {
	subscribe --sa-key-file "$TMP/key" trap=256
	opensm_stop KILL
	{ cat "$TMP/opensm.conf"; echo sa_key 0x2; } >"$TMP/other.conf"
	opensm_start sfab0 1 -F "$TMP/other.conf"
	defer opensm_stop KILL
	wait_for records_match 'state=refused .*key is refused'
	events_expect 1 subscription_refused
	IBSTEWARD_SA_KEY=2 subscribe trap=256
	events_expect 1 'subscription_gap id=1 '
}

test_restart_without_a_sign_is_mended_by_the_refresh() {
	subscribe
	opensm_stop KILL
	fabric_set sfab1 lose_events=1
	defer fabric_set sfab1 lose_events=0
	start_sm
	assert sa_has 0
	nap 121
	assert sa_has 1
}

test_a_loss_without_a_sign_is_a_gap_and_a_refresh_is_none() {
	subscribe trap=144 issuer_lid=2-5
	subscribe
	nap 250
	events_expect 0 subscription_gap

	opensm_stop KILL
	fabric_set sfab1 lose_events=1
	defer fabric_set sfab1 lose_events=0
	start_sm
	nap 121
	events_expect 2 'subscription_gap .* reason="the SA had lost the subscription"'
	assert_json "$(events_json)" '[.[].gap_ms | values] | min >= 60000 and max < 125000'
	assert_counts sfab1 subscription_gaps=2 subscriptions_active=2
}

test_a_new_service_level_leaves_one_subscription() {
	subscribe
	defer fabric_set sfab1 sm_sl=0
	fabric_set sfab1 sm_sl=3
	expect_resubscription 'the subnet manager changed'
	expect_144_to_arrive
	assert_counts sfab1 reports=1 duplicates=0

	fabric_set sfab1 sm_sl=5
	ibsteward notice remove 1
	nap 1
	assert sa_has 0
}

# The old record cannot be named any more, so its Reports are counted off.
test_a_new_pkey_index_at_the_sm_shows_each_notice_once() {
	subscribe
	defer opensm_stop KILL
	fabric_set sfab0 pkeys=0x8022,0xffff
	fabric event sfab1 client_reregister
	expect_resubscription 'the subnet manager asked' 2
	events_mark
	echo node_desc_change force >$TRAP
	echo node_desc_change force >$TRAP
	events_expect 2 'sfab1/1 report .* trap=144 '
	assert_counts sfab1 reports=2 duplicates=2
	fabric_set sfab0 pkeys=0xffff,0x8022
}

test_unsubscribing_outlasts_a_dead_sm() {
	subscribe
	fabric_set sfab0 fault_class=sa dead=1
	assert_status 0 ibsteward notice remove 1
	assert_contains "$stderr" 'SA does not answer; the module will unsubscribe'
	ibsteward -C sfab1 notice subscribe >/dev/null
	assert records_match '^id=1 .* state=waiting'
	assert_json "$(ibsteward -j notice unsubscribe 2>/dev/null)" .pending
	assert records_match '^$'
	fabric heal
	nap 5
	assert sa_has 0
}

# SENDER forwards to SUBSCRIBER, which collects.
forward_and_collect() {
	fabric_lid sfab2
	ibsteward -C sfab1 notice collect "$REPLY" >/dev/null
	fabric_lid sfab1
	assert_status 0 ibsteward -C sfab2 notice forward "$REPLY" "$@"
}

test_forwards_what_opensm_does_not() {
	subscribe
	forward_and_collect type=urgent
	assert_matches "$stdout" "state=active .*to_guid=$SUBSCRIBER"
	ibsteward -C sfab2 notice forward guid:$SUBSCRIBER trap=129 >/dev/null
	assert_json "$(ibsteward -j notice list)" '.records[1].sources' "[\"$SENDER\"]"

	echo 129 port=3 >$TRAP
	echo 130 >$TRAP
	echo 131 force >$TRAP
	echo 145 >$TRAP
	events_expect 3 'sfab2/1 forwarded id=3 .* tries=1 '
	assert_json "$(events_json -C sfab1 issuer_gid=fe80::200:0:100:201)" \
		'[.[] | [.notice.trap, .id, .notice.port]] | sort' \
		'[[129,2,3],[130,2,1],[131,2,1],[145,1,null]]'
}

test_one_port_forwards_for_the_whole_node() {
	local other=/sys/class/infiniband/sfab3/steward/1/trap

	forward_and_collect trap=130
	ibsteward -C sfab2 notice forward --all-ports guid:$SUBSCRIBER trap=129 >/dev/null
	echo 130 >$other
	echo 129 >$other
	echo 129 >$TRAP
	events_expect 2 'sfab1/1 report'
	assert_json "$(events_json -C sfab1)" '[.[].notice | [.trap, .issuer_gid]] | sort' \
		'[[129,"fe80::200:0:100:201"],[129,"fe80::200:0:100:301"]]'
	assert_contains "$(ibsteward notice forward guid:$SUBSCRIBER)" all_ports=1
}

test_link_errors_reach_the_collector_with_no_key() {
	forward_and_collect
	nap 2
	fabric_set sfab2 link_integrity+=1
	events_expect 1 'sfab1/1 report .* trap=129 '

	fabric_capture_start class=sa method=6
	echo 256 mkey=0x1122334455667788 force >$TRAP
	events_expect 1 'sfab1/1 report .* trap=256 '
	assert_lacks "$(<"$FABRIC_DIR/capture")" 1122334455667788
}

test_retries_are_bounded_and_strangers_are_dropped() {
	ibsteward -C sfab1 notice collect guid:0x0200000002000101 >/dev/null
	ibsteward -C sfab2 notice forward guid:$SUBSCRIBER >/dev/null
	fabric_capture_start class=sa method=6
	echo 129 >$TRAP
	nap 33
	events_expect 1 'forward_failed .* tries=6 reason="the remote port does not answer'
	assert_counts sfab1 reports=0 unsolicited=6
	assert_counts sfab2 forward_failures=1

	# One transaction id, and waits of 0.25 to 0.5 s that double.
	local try last ns late=0
	fabric_capture_read
	assert_eq "${#CAPTURE[@]}" 6
	assert_eq "$(sed -E 's/.*mad=.{16}(.{16}).*/\1/' "$FABRIC_DIR/capture" | sort -u | wc -l)" 1
	for try in 0 1 2 3 4 5; do
		fabric_capture_field $try ns
		ns=$REPLY
		((!try)) || assert_between $(((ns - last) / 1000000)) $((120 << try)) $((290 << try))
		((!try || (ns - last) / 1000000 <= 145 << try)) || late=1
		last=$ns
	done
	assert_eq $late 1 'a wait that jitter lengthened'

	# Naming a source in IssuerGID is not enough.
	ib_notice 810000010081 9 '' 0x0200000002000101
	inject_report h2 sfab1 1 "$REPLY"
	events_expect 0 'sfab1/1 report'
	assert_counts sfab1 unsolicited=7
}

test_a_change_during_a_late_try_brings_a_new_path() {
	forward_and_collect
	fabric_set sfab1 fault_class=sa dead=1
	fabric_reset_counts
	echo 129 >$TRAP
	fabric_wait sfab2 tx.sa.report=4
	fabric_capture_start class=sa method=1 attr=0x35 port=sfab2
	fabric event sfab2 client_reregister
	fabric_wait sfab2 tx.sa.report=5
	assert fabric_is fabric captured=1
}

test_forwarding_survives_loss_and_needs_no_sm() {
	forward_and_collect
	fabric_set sfab0 fault_class=sa dead=1
	fabric_set fabric seed=3
	fabric_set sfab1 fault_class=sa loss=25
	for n in 1 2 3 4 5 6 7 8; do
		echo "129 port=$n force" >$TRAP
	done
	events_expect 8 'sfab2/1 forwarded'
	assert_matches "$(<"$TMP/events")" 'tries=[2-6]'
	assert_json "$(events_json -C sfab1)" '[.[].notice.port]' '[1,2,3,4,5,6,7,8]'
}

test_notices_wait_for_the_port_that_sends_them() {
	fabric_lid sfab2
	ibsteward -C sfab1 notice collect "$REPLY" >/dev/null
	ibsteward -C sfab2 notice forward --all-ports guid:$SUBSCRIBER trap=130 >/dev/null
	ibsteward -C sfab2 notice forward --all-ports guid:$SUBSCRIBER trap=131 >/dev/null
	fabric link sfab2 down
	echo 130 >/sys/class/infiniband/sfab3/steward/1/trap
	echo 131 force >/sys/class/infiniband/sfab3/steward/1/trap
	wait_for records_match 'id=3 .* reason="the port is not active"'
	ibsteward notice remove 3
	nap 40
	fabric link sfab2 up
	events_expect 1 'sfab1/1 report'
	assert_matches "$(<"$TMP/events")" 'forwarding was ended.* trap=131 .* report .* trap=130 '
}

test_forwarding_keeps_to_the_budget() {
	local n

	forward_and_collect trap=258
	for ((n = 0; n < 100; n++)); do
		echo "258 qp1=$n force" >$TRAP
	done
	assert records_match 'budget is spent'
	nap 20
	fabric_get sfab2 tx.sa.report
	assert_between "$REPLY" 4 35 Reports
	events_count 'forward_failed .* reason="64 notices are waiting'
	assert_between "$REPLY" 6 36 'dropped notices'
}

test_partitions() {
	fabric_capture_start class=sa method=6
	forward_and_collect pkey=0x22 trap=129
	echo 129 >$TRAP
	events_expect 1 'sfab1/1 report'
	assert_contains "$(<"$FABRIC_DIR/capture")" pkey=0x8022
	fabric_capture_pcap "$OUT/forward.pcap"

	assert_status 0 ibsteward -C sfab2 notice forward guid:$SUBSCRIBER pkey=0x11 trap=130
	assert_matches "$stdout" 'state=waiting .*partition 0x0011, and two limited members cannot talk'
	echo 130 >$TRAP
	events_expect 1 'forward_failed .*two limited members'
}

test_lids_change() {
	forward_and_collect trap=129
	ibsteward notice remove 1
	ibsteward -C sfab1 notice collect guid:$SENDER >/dev/null
	echo 129 >$TRAP
	events_expect 1 'forwarded .* tries=1 '
	subscribe

	opensm_stop KILL
	printf '%s 0x%04x 0x%04x\n\n' $SUBSCRIBER 40 40 $SENDER 41 41 >"$TMP/opensm-sm/guid2lid"
	start_sm --honor_guid2lid
	assert fabric_is sfab1 lid=40
	assert fabric_is sfab2 lid=41
	nap 5
	assert sa_has 1
	events_expect 1 subscription_gap
	expect_144_to_arrive
	echo 129 >$TRAP
	events_expect 1 'sfab1/1 report id=3 from_lid=41 .* trap=129 '
}

test_failover_in_mid_stream() {
	local n

	SM=standby opensm_start_standby sfab3 1 -F "$TMP/opensm.conf"
	defer eval 'SM=standby opensm_stop KILL'
	subscribe --sa-key-file "$TMP/key" trap=257
	for ((n = 1; n <= 100; n++)); do
		echo "257 qp1=$n force" >$TRAP
		nap 0.3
	done &
	nap 2
	opensm_stop KILL
	SM=standby opensm_wait 'SUBNET UP'
	expect_resubscription 'the subnet manager'
	wait

	# In order, each once, with the one hole marked as a gap.
	nap 1
	# shellcheck disable=SC2016
	assert_json "$(events_json -C sfab1 --kind notice)" '
		[.[] | if .event == "report" then .notice.qp1 else .event end] as $all |
		($all | index("subscription_gap")) as $gap |
		$all[1:$gap] == [range(1; $gap)] and $gap > 3 and
		$all[$gap + 1:] == [range($all[$gap + 1]; 101)]'
}

run_tests
