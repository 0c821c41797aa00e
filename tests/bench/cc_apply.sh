#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: cc_apply.sh [counted]
#
# A profile for 2,048 HCAs and their switches: "cc apply", beside OpenSM's
# congestion manager, a loop of ibccconfig and a bare loop in the kernel. The
# ways take turns, and each finds settings that another has left.
# vm-memory: 1024
# vm-timeout: 1800
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
set -e

ROUNDS=${ROUNDS:-5}
HCAS=2048
SAMPLE=50
ROUND_TRIP_US=200
GET_LIMIT_MIB=32

# make_profile FILE N: every attribute differs from that of any other N.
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
		cc_ca_cong_setting_ccti_timer 0 $((150 + $2))
		cc_ca_cong_setting_ccti_increase 0 1
		cc_cct $entries
	END
}

# switching NAME COMMAND...: how often the guest switches tasks meanwhile.
switching() {
	local before after

	before=$(sed -n 's/^ctxt //p' /proc/stat)
	"${@:2}"
	after=$(sed -n 's/^ctxt //p' /proc/stat)
	record "$1.switches" $((after - before))
}

# timed NAME STATUS COMMAND...: the whole command, and its first to last congestion MAD.
timed() {
	local start end

	fabric_reset_counts
	start=${EPOCHREALTIME/./}
	assert_status "${@:2}"
	end=${EPOCHREALTIME/./}
	fabric_get fabric cc_span_us
	record "$1.span" "$REPLY"
	record "$1.whole" $((end - start))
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

opensm_has_answers() {
	fabric_get sfab0 rx.cc.resp && ((REPLY >= OPENSM_SETS))
}

by_opensm() {
	make_profile "$TMP/opensm.conf" $((++SERIAL))
	fabric_reset_counts
	opensm_signal HUP
	until opensm_has_answers; do
		nap 0.5
	done
	fabric_get fabric cc_span_us
	record opensm.span "$REPLY"
	nap 1
}

by_apply() {
	switching ours apply ours 0 all
	fabric_get fabric cc.get cc.set
	MADS=$((${REPLY/ /+}))
	count_right
	assert_eq "$REPLY" $HCAS 'HCAs with the profile'
}

by_bare_loop() {
	fabric_reset_counts
	switching bare fabric_bare_loop sfab0 1 $HCAS "$MADS" 64
	fabric_get fabric cc_span_us
	record bare.span "$REPLY"
}

ibccconfig_loop() {
	local i low high

	read -ra low <<<"$(printf '0:%d ' {0..63})"
	read -ra high <<<"$(printf '0:%d ' {64..127})"
	for ((i = 1; i <= SAMPLE; i++)); do
		fabric_lid h$i
		ibccconfig CS "$REPLY" 1 1 150 1 0 0 &&
			ibccconfig CT "$REPLY" 63 0 "${low[@]}" &&
			ibccconfig CT "$REPLY" 127 1 "${high[@]}" || return
	done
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
	fabric_set fabric fault_class=cc delay_us=$ROUND_TRIP_US
}

# beside_opensm AIM
beside_opensm() {
	local round

	fabric_load locals=1 hcas=$HCAS
	slow_fabric
	fabric count switches
	OPENSM_SETS=$((3 * (HCAS + 1) + REPLY))
	make_profile "$TMP/opensm.conf" 0
	opensm_start sfab0 1 -F "$TMP/opensm.conf" -s 0
	wait_for opensm_has_answers
	nap 1

	for ((round = 0; round < ROUNDS; round++)); do
		by_opensm
		by_apply
		by_bare_loop
	done

	echo "$HCAS HCAs and their switches, $ROUND_TRIP_US us a round trip, medians of $ROUNDS"
	show_time "OpenSM, first to last of $OPENSM_SETS MADs" "$(median opensm.span)"
	show_time "cc apply, first to last of $MADS MADs" "$(median ours.span)"
	show_time 'cc apply, whole command' "$(median ours.whole)"
	show_time "bare loop of $MADS MADs" "$(median bare.span)"
	echo "task switches: $(median ours.switches) in cc apply, $(median bare.switches) in the bare loop"
	show_ratio 'cc apply over OpenSM' "$(median ours.span)" "$(median opensm.span)" '<=' "$1"
	show_ratio 'cc apply over the bare loop' "$(median ours.span)" "$(median bare.span)"
}

beside_ibccconfig() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		timed loop 0 ibccconfig_loop
		with_faults
	done
	opensm_stop
	fabric_unload
}

# OpenSM would take too long, so the LIDs are preset and each node is asked its type.
at_scale() {
	local round few all

	fabric_load locals=1 hcas=$((10 * HCAS)) preset=1
	slow_fabric
	fabric_lid h$((10 * HCAS))
	all=1-$REPLY
	fabric_lid h1
	few=1-$((REPLY / 10 + 1)),$REPLY-$((REPLY + HCAS - 1))
	for ((round = 0; round < ROUNDS; round++)); do
		apply few 0 "$few"
		apply many 0 "$all"
	done
	count_right
	assert_eq "$REPLY" $((10 * HCAS)) 'HCAs with the profile'
	peak_kernel_memory ibsteward -C sfab0 cc apply "$TMP/ours.conf" "$all"
	record memory "$REPLY"
	(
		ulimit -v $((GET_LIMIT_MIB << 10))
		record_resident get ibsteward -C sfab0 -j cc get "$all" >/dev/null
	)
}

report() {
	local loop=$(($(median loop.whole) * HCAS / SAMPLE))

	show_time "ibccconfig loop, from $SAMPLE nodes" $loop
	show_time "cc apply with $DEAD nodes dead, whole command" "$(median dead.whole)"
	show_time "one node's time-outs" "$(median one_dead.whole)"
	show_time "cc apply on $HCAS HCAs with no SA, whole command" "$(median few.whole)"
	show_time "cc apply on $((10 * HCAS)) HCAs with no SA, whole command" "$(median many.whole)"
	show_ratio 'ibccconfig loop over the whole command' $loop "$(median ours.whole)"
	show_ratio "delay by dead nodes, over one node's time-outs" \
		$(($(median dead.whole) - $(median ours.whole))) "$(median one_dead.whole)" '<=' 1.5
	show_ratio 'nodes wrong with 2% of MADs lost, in the worst round' \
		"$(highest wrong)" 1 '<=' 0
	show_ratio 'ten times the nodes' "$(median many.whole)" "$(median few.whole)" '<=' 11
	show_ratio 'kernel memory for those, in MiB' "$(median memory)" 1024 '<=' 32
	show_ratio "-j cc get of those, under ulimit -v of $GET_LIMIT_MIB MiB: MiB resident" \
		"$(median get)" 1024
}

SERIAL=0
modprobe ib_steward peer_poll_ms=0
if [[ ${1-} == counted ]]; then
	beside_opensm 1.0
	exit
fi
beside_opensm 0.9
beside_ibccconfig
at_scale
report
assert_eq "$(highest wrong)" 0 'nodes wrong after lost MADs'
