#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Given the same readings, health and links give the same findings, verdict and advice.
#
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

# sfab1 is on sw0/2. Both judges have their baselines.
setup() {
	fabric_load locals=1,1 hcas=0
	fabric_set sw0 model=quantum pma_caps2=0
	fabric_set locals model=connectx6
	opensm_start sfab0 1 -s 0
	modprobe ib_steward
	nap 30
	assert_status 0 ibsteward links
}

teardown() {
	rmmod ib_steward
	opensm_stop KILL
	fabric_unload
	rm -rf /var/lib/ibsteward
}

# agree VERDICT SUBJECTS [MEMBERS]: by default on all the words of each finding.
agree() {
	local members=${3-found, wanted, advice} health links
	local digest="{health, findings: [.findings[] | select(.health != \"ok\") |
		{kind, health, counter, far: (.far_end // .end == 1), $members}] | sort}"

	run ibsteward -j health sfab1
	health=$(jq -c ".ports[0] | $digest" <<<"$stdout")
	run ibsteward -j links --all
	links=$(jq -c ".cables[] | select(.ends[0].name == \"sfab1\") | $digest" <<<"$stdout")
	assert_eq "$links" "$health" 'links against health'
	assert_json "$health" .health "$1"
	assert_json "$health" '[.findings[] | .counter // .kind] | sort | join(" ")' "$2"
}

# flap COUNT
flap() {
	local left

	for ((left = $1; left; left--)); do
		fabric flap sfab1 down_ms=500
		nap 1
		fabric_wait_active sfab1
		nap 20
	done
}

test_a_burst_at_the_near_end_and_its_passing() {
	fabric_set sfab1 symbol_errors+=500
	nap 15
	agree critical symbol_errors
	nap 3800
	agree ok ''
}

test_a_burst_at_the_far_end_and_the_stable_period() {
	fabric_set sw0/2 link_integrity+=1
	nap 15
	agree critical link_integrity_errors
	nap 400
	agree warning link_integrity_errors 'wanted, advice'
}

test_errors_at_both_ends() {
	fabric_set sfab1 rcv_errors+=100
	fabric_set sw0/2 link_recoveries+=10
	nap 15
	agree critical 'link_recoveries receive_errors'
}

test_too_few_errors() {
	nap 3600
	assert_status 0 ibsteward links
	fabric_set sw0/2 symbol_errors+=99
	nap 15
	agree ok ''
}

test_uncorrectable_blocks() {
	fabric_set sw0/2 fec_uncorrectable+=1000
	nap 15
	agree warning fec_uncorrectable
}

test_discards() {
	fabric_set sw0/2 xmit_discards+=100
	nap 15
	agree warning congestion
}

test_one_flap_and_then_three() {
	flap 1
	agree warning link_downs
	flap 2
	agree critical link_downs
}

test_lost_lanes() {
	fabric_set sfab1 width=16
	flap 1
	agree critical 'downgraded link_downs'
}

# The advice names the command that clears it, which is each one's own.
test_a_stuck_counter() {
	fabric_set sw0/2 link_recoveries+=300
	nap 15
	agree critical 'link_recoveries link_recoveries' 'found, wanted'
}

run_tests
