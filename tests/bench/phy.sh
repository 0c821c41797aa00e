#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: phy.sh [beside_mstlink] [at_scale]
#
# Whole runs of "links --phy", beside a loop of mstlink over the same ports.
# vm-layers: mstflint
# vm-memory: 1024
# vm-timeout: 3600
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
stop_at_errors

ROUNDS=${ROUNDS:-5}
ROUND_TRIP_US=200

# bring_up PARAMETER... The fabric ignores forwarding tables, so OpenSM is given empty ones.
bring_up() {
	opensm_stop KILL
	fabric_unload
	rm -rf /var/lib/ibsteward/links
	fabric_load locals=1,1 "$@"
	fabric_set switches model=quantum2
	fabric_set hcas model=connectx7
	fabric_set locals model=connectx7
	opensm_start_unrouted sfab0 1
	fabric_set fabric delay_us=$ROUND_TRIP_US
}

# timed NAME COMMAND...
timed() {
	local start before

	fabric_get fabric other.get other.set
	before=$((${REPLY/ /+}))
	start=${EPOCHREALTIME/./}
	"${@:2}" >"$TMP/output" || fail "${*:2}: $(tail -n 25 "$TMP/output")"
	record "$1" $((${EPOCHREALTIME/./} - start))
	fabric_get fabric other.get other.set
	record "$1.mads" $((${REPLY/ /+} - before))
}

# ours NAME CABLES [DEST]
ours() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		timed "$1" ibsteward -C sfab1 links --phy "${@:3}"
	done
	assert grep -q "the physical layer of $((2 * $2)) of $((2 * $2));" "$TMP/output"
	show_time "$1: links --phy, $(median "$1.mads") vendor MADs" "$(median "$1")"
	show_ratio "$1: those MADs for each cable" "$(median "$1.mads")" "$2"
}

mstlink_loop() {
	local n

	for n in {1..32}; do
		fabric_lid "h$n"
		mstlink -d "lid-$REPLY" -c -m
		fabric_lid sw1
		mstlink -d "lid-$REPLY" -p $(((n + 1) / 2))/$((2 - n % 2)) -c -m
	done || true
}

beside_mstlink() {
	bring_up hcas=32
	ours '64 ports' 32 'h[1-32]'
	timed theirs mstlink_loop
	# On a busy host it gives some up, which only makes it faster.
	echo "mstlink read $(grep -c 'Serial Number.*SN-' "$TMP/output") of the 64"
	show_time "64 ports: mstlink, once, $(median theirs.mads) vendor MADs" "$(median theirs)"
	show_ratio 'mstlink over links --phy' "$(median theirs)" "$(median '64 ports')" '>=' 50
}

at_scale() {
	bring_up hcas=2048 spines=4
	fabric count cables
	ours '2048 HCAs' "$REPLY"
}

modprobe ib_steward auto_trap=0 peer_poll_ms=0
(($#)) || set -- beside_mstlink at_scale
for part; do
	"$part"
done
