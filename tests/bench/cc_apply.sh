#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: cc_apply.sh [counted]
#
# A profile for 2,048 HCAs and their switches: the whole of "cc apply" with its
# defaults, beside OpenSM's congestion manager and a bare loop in the kernel.
# Only congestion MADs are delayed, so OpenSM's sweep has no round trips to wait for.
# With "counted", faults and ten times the nodes follow, once each.
# vm-memory: 1024
# vm-timeout: 1800
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
set -e

ROUNDS=${ROUNDS:-3}
HCAS=2048
ROUND_TRIP_US=200
GET_LIMIT_MIB=32

# make_profile FILE N [TIMER]: every attribute differs from that of any other N.
make_profile() {
	local i entries=''

	for ((i = 0; i < 128; i++)); do
		entries+=${entries:+,}0:$((i * i / 2 + $2))
	done
	cat >"$1" <<-END
		congestion_control TRUE
		cc_sw_cong_setting_control_map 0x1f
		cc_sw_cong_setting_victim_mask 0x1fffffffe
		cc_sw_cong_setting_threshold 15
		cc_sw_cong_setting_marking_rate $2
		cc_ca_cong_setting_port_control 1
		cc_ca_cong_setting_control_map 1
		cc_ca_cong_setting_ccti_timer 0 ${3:-$((150 + $2))}
		cc_ca_cong_setting_ccti_increase 0 1
		cc_cct $entries
	END
}

# timed NAME STATUS COMMAND...
timed() {
	local start

	fabric_reset_counts
	start=${EPOCHREALTIME/./}
	assert_status "${@:2}"
	record "$1" $((${EPOCHREALTIME/./} - start))
}

# apply NAME STATUS DEST: a profile that no node has yet.
apply() {
	make_profile "$TMP/ours.conf" $((++SERIAL))
	timed "$1" "$2" ibsteward -C sfab0 cc apply "$TMP/ours.conf" "$3"
}

# How many HCAs have the last profile, by the fabric's own checksums.
count_right() {
	ibsteward -C sfab0 cc diff "$TMP/ours.conf" self &>/dev/null
	fabric_get sfab0 cc_digest
	fabric count hcas "cc_digest=$REPLY"
}

opensm_has_sent() {
	fabric_get fabric cc.set && ((REPLY >= $1))
}

# by_opensm NAME SETS: from SIGHUP to its last Set. A Get just before starts the fabric's clock.
by_opensm() {
	fabric_reset_counts
	fabric inject sfab0 h1 0121020100000000000000000000000100110000
	opensm_signal HUP
	until opensm_has_sent "$2"; do
		nap 0.5
	done
	nap 0.5
	fabric_assert fabric "cc.set=$2"
	fabric_get fabric cc_span_us
	record "$1.opensm" "$REPLY"
}

# by_apply NAME
by_apply() {
	timed "$1.ours" 0 ibsteward -C sfab0 cc apply "$TMP/ours.conf" all
	fabric_get fabric cc.get cc.set
	record "$1.mads" $((${REPLY/ /+}))
	count_right
	assert_eq "$REPLY" $HCAS 'HCAs with the profile'

	fabric_reset_counts
	fabric_bare_loop sfab0 1 $HCAS "$(median "$1.mads")" 128
	fabric_get fabric cc_span_us
	record "$1.bare" "$REPLY"
}

# Each writer changes every attribute, and then one field of what it has written.
one_round() {
	make_profile "$TMP/opensm.conf" $((++SERIAL))
	by_opensm "whole.$ROUND_TRIP_US" "$OPENSM_SETS"
	make_profile "$TMP/opensm.conf" "$SERIAL" 1
	by_opensm "field.$ROUND_TRIP_US" $((HCAS + 1))

	make_profile "$TMP/ours.conf" $((++SERIAL))
	by_apply "whole.$ROUND_TRIP_US"
	make_profile "$TMP/ours.conf" "$SERIAL" 2
	by_apply "field.$ROUND_TRIP_US"
}

# show_beside NAME WORDS
show_beside() {
	echo "$2, $ROUND_TRIP_US us a round trip"
	show_time '  OpenSM, from SIGHUP to its last Set' "$(median "$1.opensm")"
	show_time "  cc apply, whole command, $(median "$1.mads") MADs" "$(median "$1.ours")"
	show_time '  a bare loop of as many MADs' "$(median "$1.bare")"
	show_ratio '  cc apply over OpenSM' "$(median "$1.ours")" "$(median "$1.opensm")" '<=' 1.0
	show_ratio '  cc apply over the bare loop' "$(median "$1.ours")" "$(median "$1.bare")"
}

with_faults() {
	fabric_set hcas:5 fault_class=cc dead=1
	fabric count hcas dead=1
	DEAD=$REPLY
	apply dead 1 all
	count_right
	assert_eq "$REPLY" $((HCAS - DEAD)) 'live HCAs with the profile'

	# One node's time-outs, as they are in a job of several.
	fabric_set h1 fault_class=cc dead=1
	fabric_lid h1
	apply one_dead 1 "1,$REPLY"
	slow_fabric

	fabric_set fabric loss=2
	make_profile "$TMP/ours.conf" $((++SERIAL))
	run ibsteward -C sfab0 cc apply "$TMP/ours.conf" all
	slow_fabric
	count_right
	record wrong $((HCAS - REPLY + status))
}

slow_fabric() {
	fabric heal
	fabric_set fabric fault_class=cc "delay_us=$ROUND_TRIP_US"
}

# With its cache of routes, OpenSM does not route again after SIGHUP.
beside_opensm() {
	local round ROUND_TRIP_US

	fabric_load locals=1 hcas=$HCAS
	fabric count switches
	OPENSM_SETS=$((3 * (HCAS + 1) + REPLY))
	make_profile "$TMP/opensm.conf" 0
	opensm_start sfab0 1 -F "$TMP/opensm.conf" -s 0 --ucast_cache
	wait_for opensm_has_sent "$OPENSM_SETS"
	nap 2

	echo "$HCAS HCAs and their switches, medians of $ROUNDS"
	for ROUND_TRIP_US in 200 1000; do
		slow_fabric
		for ((round = 0; round < ROUNDS; round++)); do
			one_round
		done
		show_beside "whole.$ROUND_TRIP_US" 'A whole new profile'
		show_beside "field.$ROUND_TRIP_US" 'One changed field'
	done
}

# OpenSM would take too long, so the LIDs are preset and each node is asked its type.
at_scale() {
	local few all

	fabric_load locals=1 hcas=$((10 * HCAS)) preset=1
	slow_fabric
	fabric_lid h$((10 * HCAS))
	all=1-$REPLY
	fabric_lid h1
	few=1-$((REPLY / 10 + 1)),$REPLY-$((REPLY + HCAS - 1))
	apply few 0 "$few"
	apply many 0 "$all"
	count_right
	assert_eq "$REPLY" $((10 * HCAS)) 'HCAs with the profile'
	peak_kernel_memory ibsteward -C sfab0 cc apply "$TMP/ours.conf" "$all"
	record memory "$REPLY"
	(
		ulimit -v $((GET_LIMIT_MIB << 10))
		record_resident get ibsteward -C sfab0 -j cc get --ports-per-block 48 "$all" >/dev/null
	)
}

report() {
	show_time "cc apply with $DEAD nodes dead, whole command" "$(median dead)"
	show_time "one node's time-outs" "$(median one_dead)"
	show_time "cc apply on $HCAS HCAs with no SA, whole command" "$(median few)"
	show_time "cc apply on $((10 * HCAS)) HCAs with no SA, whole command" "$(median many)"
	show_ratio "delay by dead nodes, over one node's time-outs" \
		$(($(median dead) - $(median whole.200.ours))) "$(median one_dead)" '<=' 1.5
	show_ratio 'nodes wrong with 2% of MADs lost' \
		"$(highest wrong)" 1 '<=' 0
	show_ratio 'ten times the nodes' "$(median many)" "$(median few)" '<=' 11
	show_ratio 'kernel memory for those, in MiB' "$(median memory)" 1024 '<=' 32
	show_ratio "-j cc get of those, under ulimit -v of $GET_LIMIT_MIB MiB: MiB resident" \
		"$(median get)" 1024
}

SERIAL=0
modprobe ib_steward peer_poll_ms=0
beside_opensm
[[ ${1-} == counted ]] || exit 0
slow_fabric
with_faults
opensm_stop
fabric_unload
at_scale
report
assert_eq "$(highest wrong)" 0 'nodes wrong after lost MADs'
