#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Notices on Omni-Path with LIDs above 16 bits, on a host that has InfiniBand too.
# sopa0 subscribes and collects, and sopa1 sends.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/inform.sh"

TRAP=/sys/class/infiniband/sopa1/steward/1/trap
COLLECTOR=$((0x12340))
SENDER=$((0x12341))

suite_setup() {
	fabric_load locals=1,1 hcas=0 opa_locals=1,1 opa_hcas=20 opa_base_lid=$COLLECTOR
	opensm_start sfab0 1 -s 0
}

setup() {
	modprobe ib_steward
	fabric reset
}

teardown() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
}

subscribe() {
	assert_status 0 ibsteward -C sopa0 notice subscribe "$@"
	assert_contains "$stdout" state=active
}

test_subscription_brings_reports() {
	subscribe
	assert fabric_is fabric opa_subscriptions=1
	echo 2048 force >$TRAP
	echo 257 lid1=0x54321 sl=31 force >$TRAP
	events_expect 1 "sopa0/1 report .* trap=2048 .* issuer_lid=$SENDER "
	events_expect 1 "sopa0/1 report .* trap=257 .* lid1=$((0x54321)) .* sl=31 "
	assert fabric_is sopa0 tx.sa.report_resp=2

	fabric opa_restart
	nap 5
	assert fabric_is fabric opa_subscriptions=1
	events_expect 1 subscription_gap
	rmmod ib_steward
	assert fabric_is fabric opa_subscriptions=0
}

test_a_loss_without_a_sign_is_a_gap() {
	subscribe issuer_lid=$SENDER
	nap 125
	events_expect 0 subscription_gap
	fabric_set sopa0 lose_events=1
	defer fabric_set sopa0 lose_events=0
	fabric opa_restart
	nap 121
	assert fabric_is fabric opa_subscriptions=1
	events_expect 1 'subscription_gap .* reason="the SA had lost'
}

# The fabric manager would take these for one, and ignores their issuers.
test_similar_subscriptions_stay_apart() {
	subscribe issuer_lid=$SENDER
	subscribe issuer_lid=0x12350-0x12360
	subscribe generic=0
	assert fabric_is fabric opa_subscriptions=3
	echo 145 >$TRAP
	echo 145 >/sys/class/infiniband/sopa0/steward/1/trap
	events_expect 1 'sopa0/1 report id=1 .* trap=145 '
	assert_counts sopa0 reports=1 duplicates=1 unmatched=2

	ibsteward notice remove 2
	assert fabric_is fabric opa_subscriptions=2
	echo 145 >$TRAP
	events_expect 2 'sopa0/1 report'
}

test_at_most_32_similar_subscriptions() {
	local lid

	for ((lid = COLLECTOR; lid < COLLECTOR + 32; lid++)); do
		ibsteward -C sopa0 notice subscribe issuer_lid=$lid
	done >/dev/null
	assert fabric_is fabric opa_subscriptions=32
	assert_status 1 ibsteward -C sopa0 notice subscribe
	assert_contains "$stderr" 'at most 32 subscriptions with the same trap and producer'
}

test_security_type_needs_the_key() {
	assert_status 1 ibsteward -C sopa0 notice subscribe type=security
	assert_contains "$stderr" 'need the SA key'
	IBSTEWARD_SA_KEY=1 subscribe type=security
}

test_one_stream_from_both_fabrics() {
	ibsteward -C sopa0 notice collect all >/dev/null
	ibsteward -C sopa1 notice forward $COLLECTOR >/dev/null
	ibsteward -C sfab0 notice collect all >/dev/null
	ibsteward -C sfab1 notice forward guid:0x0200000001000001 >/dev/null
	echo 129 >$TRAP
	echo 129 >/sys/class/infiniband/sfab1/steward/1/trap
	fabric burst oh1-20 sopa0 810000010081
	events_expect 22 report --trap 129
	fabric_lid sfab1
	assert_json "$(events_json --trap 129)" '[.[] | select(.event == "report")] |
		[(map(.notice | keys) | unique | length),
		 (map(select(.notice.port == 1) | [.device, .from_lid, .notice.lid]) | sort)]' \
		"[1,[[\"sfab0\",$REPLY,$REPLY],[\"sopa0\",$SENDER,$SENDER]]]"
}

test_forwarding_across_fabrics_translates_or_refuses() {
	fabric_guid sopa0
	ibsteward -C sopa0 notice collect $SENDER >/dev/null
	ibsteward -C sopa1 notice forward --all-ports "guid:$REPLY" trap=130 >/dev/null
	ibsteward -C sfab0 notice collect all >/dev/null
	ibsteward -C sfab1 notice forward --all-ports guid:0x0200000001000001 trap=258 >/dev/null

	echo 130 >/sys/class/infiniband/sfab1/steward/1/trap
	events_expect 1 "sopa0/1 report .* from_lid=$SENDER .* trap=130 .*_gid=fe80::200:0:100:101 "

	echo 258 force >$TRAP
	echo 258 issuer_lid=5 lid1=6 lid2=7 sl=16 force >$TRAP
	echo 258 issuer_lid=5 lid1=6 lid2=7 sl=15 force >$TRAP
	events_expect 1 'sfab0/1 report .* trap=258 .* lid1=6 lid2=7 .*sl=15 '
	assert_json "$(events_json -C sfab1)" '[.[] | select(.event == "forward_failed").reason] |
		length == 2 and (.[0] | test("lid")) and (.[1] | test("sl"))'
}

test_limited_members_are_told() {
	fabric_set sopa0 pkeys=0x8001,0x7fff
	fabric_set sopa1 pkeys=0x8001,0x7fff
	defer fabric_set sopa0 pkeys=0x8001,0x7fff,0xffff
	defer fabric_set sopa1 pkeys=0x8001,0x7fff,0xffff
	nap 1
	ibsteward -C sopa0 notice collect $SENDER >/dev/null
	ibsteward -C sopa1 notice forward $COLLECTOR trap=129 >/dev/null
	ibsteward -C sopa1 notice forward $COLLECTOR trap=130 pkey=1 >/dev/null
	echo 129 >$TRAP
	echo 130 >$TRAP
	events_expect 1 'forward_failed .*partition 0x7fff, and two limited members'
	events_expect 1 'sopa0/1 report .* trap=130 '
}

test_short_report_and_missing_class() {
	subscribe trap=64
	fabric inject ofm sopa0 "8003800600000000$(printf %016d 1)0002" len=112
	events_expect 0 report
	assert_counts sopa0 malformed=1
	assert_status 1 ibsteward -C sopa0 notice listen-cc
	assert_contains "$stderr" 'lacks this management class'
}

# As opa-fm sends it, the GID is back to front, which only the prefix shows.
test_a_parked_report_outlives_a_change_of_prefix() {
	local gid='' byte

	fabric_guid oh1
	printf -v REPLY fe80000000000000%016x "$REPLY"
	for ((byte = 0; byte < 32; byte += 2)); do
		gid=${REPLY:byte:2}$gid
	done
	ibsteward -C sopa0 notice collect all >/dev/null
	nap 1
	fabric_set sopa0 gid_prefix=0xfe80000000000001
	defer fabric_set sopa0 gid_prefix=0xfe80000000000000
	nap 1
	fabric inject oh2 sopa0 \
		"8003800600000000$(printf %016d0002%076d 1 0)810000010081$(printf %020d 0)$gid"
	events_expect 0 report
	assert_counts sopa0 malformed=0 unsolicited=1
}

test_resubscribing_is_jittered() {
	subscribe
	for _ in {1..8}; do
		fabric opa_restart
		nap 3
	done
	assert_json "$(events_json)" '[.[] | select(.event == "subscription_gap").gap_ms] |
		length == 8 and max < 5000 and max - min >= 100'
}

test_sa_class_port_info() {
	assert_status 0 ibsteward -j -C sopa0 port show --sa
	assert_json "$stdout" '.ports[0].sa_class_port_info |
		[.class_version, .capability_mask, .capability_mask2, .redirect_qp, .trap_qp]' \
		"[128,$((0xa204)),$((0x10010ca)),1,1]"
	assert_contains "$stdout" device_group_records
}

run_tests
