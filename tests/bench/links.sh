#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: links.sh [beside_ibqueryerrors] [with_silent_nodes] [at_scale]
#
# Whole runs of "links" beside ibqueryerrors at its best, on a fat tree under OpenSM.
# vm-memory: 2048
# vm-timeout: 3600
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
set -e

ROUNDS=${ROUNDS:-5}
HCAS=2048
SPINES=4
ROUND_TRIP_US=200

# bring_up HCAS. The fabric ignores forwarding tables, so OpenSM is given empty ones to load.
bring_up() {
	opensm_stop KILL
	fabric_unload
	fabric_load locals=1,1 hcas="$1" spines=$SPINES
	fabric_set ports speed=64
	: >"$TMP/no-routes"
	opensm_spawn sfab0 1 -s 0 -R file -U "$TMP/no-routes" -M "$TMP/no-routes"
	opensm_wait 'SUBNET UP' 1 3000
	rm -f "$TMP/topology"
	(($1 > HCAS)) || ibnetdiscover -C sfab1 --cache "$TMP/topology" >/dev/null
	fabric_set fabric delay_us=$ROUND_TRIP_US
}

# timed NAME STATUS COMMAND...
timed() {
	local start end

	fabric_reset_counts
	start=${EPOCHREALTIME/./}
	status=0
	"${@:3}" >"$TMP/output" 2>&1 || status=$?
	end=${EPOCHREALTIME/./}
	[[ $status == [$2] ]] || fail "${*:3} exited with $status: $(tail -n 5 "$TMP/output")"
	record "$1" $((end - start))
	fabric_get sfab1 tx.sm tx.pm
	record "$1.smps" "${REPLY% *}"
	record "$1.gets" "${REPLY#* }"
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
	show_time "$2, $(median "$1.smps") SMPs, $(median "$1.gets") Gets" "$(median "$1")"
}

# On a fabric in use every port has waited, and some have errors.
wear() {
	fabric_set ports xmit_wait=100000
	fabric_set cables:1 symbol_errors=500
}

beside_ibqueryerrors() {
	local round

	bring_up $HCAS
	for ((round = 0; round < ROUNDS; round++)); do
		ours clean 0
		theirs clean.theirs
	done
	wear
	fabric count cables symbol_errors=500
	BAD=$REPLY
	for ((round = 0; round < ROUNDS; round++)); do
		ours used 2
		assert_eq "$(grep -c '^CRITICAL .* <-> ' "$TMP/output")" "$BAD" 'bad cables'
		ours saved 2 --save "$TMP/saved.json"
		theirs used.theirs
	done

	echo "$HCAS HCAs, $ROUND_TRIP_US us a round trip, medians of $ROUNDS"
	show_run clean 'clean: links'
	show_run clean.theirs 'clean: ibqueryerrors'
	show_run used 'in use: links'
	show_run saved 'in use: links --save'
	show_run used.theirs 'in use: ibqueryerrors'
	show_ratio 'ibqueryerrors over links, clean' "$(median clean.theirs)" "$(median clean)" '>=' 5
	show_ratio 'ibqueryerrors over links, in use' "$(median used.theirs)" "$(median used)" '>=' 5
}

# Once only: ibqueryerrors waits for each silent node in turn.
with_silent_nodes() {
	opensm_running || bring_up $HCAS
	fabric_set hcas:1 fault_class=pm dead=1
	fabric count hcas dead=1
	SILENT=$REPLY
	ours silent 23
	assert_eq "$(grep -c 'no answer' "$TMP/output")" "$SILENT" 'silent nodes'
	theirs silent.theirs
	show_run silent "$SILENT silent: links"
	show_run silent.theirs "$SILENT silent: ibqueryerrors"
	show_ratio 'ibqueryerrors over links, 1% silent' "$(median silent.theirs)" \
		"$(median silent)" '>=' 20
}

# tool_memory STATUS ARGUMENT...
tool_memory() {
	assert_status "$1" record_resident tool ibsteward -C sfab1 links "${@:2}"
}

at_scale() {
	local round size

	for size in $HCAS $((10 * HCAS)); do
		bring_up "$size"
		wear
		for ((round = 0; round < ROUNDS; round++)); do
			ours "size$size" 2
		done
		show_run "size$size" "$size HCAs in use: links"
	done
	show_ratio 'ten times the nodes' "$(median "size$size")" "$(median size$HCAS)" '<=' 11

	tool_memory 2
	tool_memory 2 --save "$TMP/saved.json"
	tool_memory 0 --since "$TMP/saved.json" --save "$TMP/saved.json"
	echo "the tool's KiB, plain, with --save, and with --since too: $(xargs <"$TMP/figure.tool")"
	show_ratio "the tool's memory for those, in MiB" "$(highest tool)" 1024 '<=' 64
	peak_kernel_memory ibsteward -C sfab1 links --since "$TMP/saved.json"
	show_ratio 'kernel memory for those, in MiB' "$REPLY" 1024 '<=' 32
}

modprobe ib_steward auto_trap=0 peer_poll_ms=0
(($#)) || set -- beside_ibqueryerrors with_silent_nodes at_scale
for part; do
	"$part"
done
