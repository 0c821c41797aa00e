#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: links.sh [beside_ibqueryerrors] [other_forms] [with_silent_nodes] [at_scale]
#
# Whole runs of "links" beside ibqueryerrors at its best, on a fat tree under OpenSM.
# vm-memory: 2048
# vm-timeout: 3600
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
set -e

ROUNDS=${ROUNDS:-3}
HCAS=2048
SPINES=4
ROUND_TRIP_US=200

# On a fabric in use every port has waited, and each leaf has counted the reboots of its hosts.
wear() {
	local leaf

	fabric_set ports xmit_wait=100000
	for ((leaf = 1; leaf <= $1 / 32; leaf++)); do
		fabric_set sw$leaf/$((1 + leaf % 32)) link_downed=2
	done
	rm -rf /var/lib/ibsteward/links
}

# bring_up HCAS
bring_up() {
	opensm_stop KILL
	fabric_unload
	fabric_load locals=1,1 hcas="$1" spines=$SPINES
	fabric_set ports speed=64
	opensm_start_unrouted sfab0 1
	rm -f "$TMP/topology"
	(($1 > HCAS)) || ibnetdiscover -C sfab1 --cache "$TMP/topology" >/dev/null
	fabric_set fabric delay_us=$ROUND_TRIP_US
	wear "$1"
}

# timed NAME STATUS COMMAND...
timed() {
	local start end before

	fabric_get sfab1 tx.pm
	before=$REPLY
	start=${EPOCHREALTIME/./}
	status=0
	"${@:3}" >"$TMP/output" 2>&1 || status=$?
	end=${EPOCHREALTIME/./}
	[[ $status == [$2] ]] || fail "${*:3} exited with $status: $(tail -n 5 "$TMP/output")"
	record "$1" $((end - start))
	fabric_get sfab1 tx.pm
	record "$1.gets" $((REPLY - before))
}

ours() {
	timed "$1" "$2" ibsteward -C sfab1 links "${@:3}"
}

# It neither walks the fabric nor asks for paths, and passes over switches that have only waited.
theirs() {
	timed "$1" 01 ibqueryerrors -C sfab1 -r -s PortXmitWait --skip-sl \
		--load-cache "$TMP/topology"
}

show_run() {
	show_time "$2, $(median "$1.gets") Gets" "$(median "$1")"
}

# compare ROUND_TRIP_US AIM
compare() {
	local round

	fabric_set fabric delay_us="$1"
	for ((round = 0; round < ROUNDS; round++)); do
		ours "ours$1" 0
		theirs "theirs$1"
	done
	show_run "ours$1" "$1 us: links"
	show_run "theirs$1" "$1 us: ibqueryerrors"
	show_ratio "ibqueryerrors over links, $1 us" "$(median "theirs$1")" "$(median "ours$1")" \
		'>=' "$2"
	fabric_set fabric delay_us=$ROUND_TRIP_US
}

beside_ibqueryerrors() {
	bring_up $HCAS
	echo "$HCAS HCAs, medians of $ROUNDS"
	ours first 0
	show_run first 'links, with no record yet'
	compare $ROUND_TRIP_US 5
	compare 1000 20
}

other_forms() {
	local form round

	opensm_running || bring_up $HCAS
	ibsteward -C sfab1 links --print-plan >"$TMP/plan.csv"
	cd "$TMP"
	for form in '' -j --metrics '-j --all' '--metrics --all' '--plan plan.csv' '--between hcas'; do
		for ((round = 0; round < ROUNDS; round++)); do
			# shellcheck disable=SC2086
			ours "form$form" 0 $form
		done
		show_run "form$form" "links $form"
	done
}

# Once only: ibqueryerrors waits for each silent node in turn.
with_silent_nodes() {
	opensm_running || bring_up $HCAS
	fabric_set h1-4 fault_class=pm dead=1
	ours silent 13
	assert_eq "$(grep -c 'no answer' "$TMP/output")" 4 'silent nodes'
	theirs silent.theirs
	show_run silent '4 silent: links'
	show_run silent.theirs '4 silent: ibqueryerrors'
	show_ratio 'ibqueryerrors over links, 4 silent' "$(median silent.theirs)" "$(median silent)"
}

at_scale() {
	local round size

	for size in $HCAS $((10 * HCAS)); do
		bring_up "$size"
		ours first 0
		for ((round = 0; round < ROUNDS; round++)); do
			ours "size$size" 0
			record "bytes$size" "$(cat /var/lib/ibsteward/links/* | wc -c)"
		done
		show_run "size$size" "$size HCAs: links"
	done
	show_ratio 'ten times the nodes' "$(median "size$size")" "$(median size$HCAS)" '<=' 11
	echo "the record's bytes after each run: $(xargs <"$TMP/figure.bytes$size")"

	assert_status 0 record_resident tool ibsteward -C sfab1 links
	show_ratio "the tool's memory, in MiB" "$(highest tool)" 1024 '<=' 64
	peak_kernel_memory ibsteward -C sfab1 links
	show_ratio 'kernel memory, in MiB' "$REPLY" 1024 '<=' 32
}

modprobe ib_steward auto_trap=0 peer_poll_ms=0
(($#)) || set -- beside_ibqueryerrors other_forms with_silent_nodes at_scale
for part; do
	"$part"
done
