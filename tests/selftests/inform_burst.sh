#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A whole cluster reports to one collector at the same moment.
#
# vm-kernels: 6.12
# vm-memory: 1024
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/inform.sh"

NODES=2000

suite_setup() {
	fabric_load locals=1,1 hcas=$NODES
	opensm_start sfab0 1 -s 0 -R updn
	modprobe ib_steward
	# The watch's first questions to the SA are not to count as the collector's.
	nap 60
}

has_lines() {
	(($(wc -l <"$1") >= $2))
}

test_burst_loses_none() {
	local pause_ms=250

	ibsteward -C sfab1 notice collect all >/dev/null
	ibsteward events --follow --trap 129 >"$TMP/out" &
	defer kill $!
	wait_for records_match kind=follow
	fabric_reset_counts

	# As many tries as a forwarder has, without its growing pauses. The senders
	# share the collector's CPU, which the debug kernel leaves little of.
	[[ $KERNEL == [0-9]* ]] || pause_ms=10000
	fabric burst hcas sfab1 810000010081 resend_ms=$pause_ms tries=6
	fabric_wait fabric burst_answered=$NODES 120
	wait_for has_lines "$TMP/out" $NODES
	assert_eq "$(grep -o ' report .* issuer_lid=[0-9]*' "$TMP/out" | sort -u | wc -l)" $NODES
	assert_eq "$(wc -l <"$TMP/out")" $NODES
	assert_counts sfab1 reports=$NODES unsolicited=0
	fabric_get sfab1 tx.sa.get
	assert_between "$REPLY" 0 5 "questions to the SA, ib_core's own included"

	fabric_get sfab1 rq_drops
	assert_between "$REPLY" 1 1000000 'Reports that found no receive buffer'
	assert_json "$(ibsteward -j notice list)" ".records[0].sources | length > $NODES"
}

# Critical for 70,000 symbol errors at the far end, from nodes that it has never heard of.
test_burst_of_health_to_any_loses_none() {
	local pause_ms=250

	records_remove_all
	events_mark
	ibsteward -C sfab1 notice collect any >/dev/null
	fabric_reset_counts
	[[ $KERNEL == [0-9]* ]] || pause_ms=10000
	fabric burst hcas sfab1 01025357000100000000fa00020002020100"$(printf %016x 70000)" \
		lid_at=30 resend_ms=$pause_ms tries=6
	fabric_wait fabric burst_answered=$NODES 120
	ibsteward events --since "$MARK" --kind health_report >"$TMP/out"
	assert_eq "$(grep -o ' count=70000 .* source_guid=.*' "$TMP/out" | sort -u | wc -l)" $NODES
	assert_eq "$(wc -l <"$TMP/out")" $NODES
	fabric_get sfab1 tx.sa.get
	assert_between "$REPLY" 0 100 'questions about single nodes'
}

run_tests
