# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A fat tree of HDR links for the suites of "links" and "cc top". Hosts h1 to h12
# are four to a leaf, sw1 to sw3; sfab0 and sfab1 are on sw0. Each leaf has ports
# 33 and 34 to the spine sw4, and 35 and 36 to sw5. OpenSM runs on sfab0.

# shellcheck disable=SC2034
CABLES=30
RECORDS=/var/lib/ibsteward/links
SAVED=$TMP/saved.json
FABRIC_COUNTERS=(symbol_errors link_recoveries link_downed rcv_errors rcv_phys_errors
	xmit_discards link_integrity buffer_overruns xmit_wait xmit_data fec_uncorrectable)

fat_tree_start() {
	fabric_load locals=1,1 hcas=12 leaf_hcas=4 spines=2 uplinks=2
	fabric_set ports speed=64
	fabric_set switches vendor_id=0x2c9 pma_tick=7
	opensm_start sfab0 1 -s 0 "$@"
	load_module
}

# The tests count Gets, so the far ends are left unread.
load_module() {
	modprobe ib_steward auto_trap=0 peer_poll_ms=0 poll_ms=10000
}

# Let the SM see what has changed. On the virtual clock, the wait ends once it is idle.
resweep() {
	opensm_signal HUP
	nap 3
}

# swap_lids A B [OPTION...]: OpenSM restarts, and the two have each other's LID.
swap_lids() {
	local a b

	opensm_stop KILL
	fabric_guid "$1"
	a=$REPLY
	fabric_guid "$2"
	b=$REPLY
	sed -i "s/^$a/X/; s/^$b/$a/; s/^X/$b/" "$TMP/opensm-sm/guid2lid"
	opensm_start sfab0 1 -s 0 "${@:3}"
}

# links STATUS ARGUMENT...
links() {
	assert_status "$1" ibsteward -C sfab1 links "${@:2}"
}

# tick STATUS ARGUMENT...: the timer's next run.
tick() {
	nap 300
	links "$@"
}

# pass SECONDS: as if the host had been off for so long since the last run.
pass() {
	local record

	for record in "$RECORDS"/*.json; do
		jq -c ".time_ms -= $1 * 1000 | .boot_id = \"another\"" "$record" >"$TMP/older"
		mv "$TMP/older" "$record"
	done
}

# afterwards COMMAND...: when the test ends, with a sweep of the SM after all such.
afterwards() {
	[[ ${DEFERRED[*]} == *resweep* ]] || defer resweep
	defer "$@"
}

# A sound fabric of which nothing is remembered.
fresh_start() {
	fabric heal
	zero_counters
	fabric reset
	rm -rf "$RECORDS" "$SAVED"*
}

zero_counters() {
	fabric_set ports xmit_wait_rate=0 xmit_data_rate=0 symbol_errors_rate=0 \
		"${FABRIC_COUNTERS[@]/%/=0}"
}

# traffic PORT WAITING SENDING: in percent of the time of a 4x HDR port on a Quantum.
traffic() {
	fabric_set "$1" xmit_wait_rate=$(($2 * 31250000)) xmit_data_rate=$(($3 * 62500000))
}

# line N: of the last output, from 1.
line() {
	local lines

	mapfile -t lines <<<"${stdout-}"
	REPLY=${lines[$1 - 1]-}
}

# line_is N PATTERN
line_is() {
	line "$1"
	# shellcheck disable=SC2053
	[[ $REPLY == $2 ]] || fail "line $1 is not '$2' in"$'\n'"$stdout"
}

# lines_are PATTERN...: the whole of the last output.
lines_are() {
	local n

	for ((n = 1; n <= $#; n++)); do
		line_is $n "${!n}"
	done
	line_is $n ''
}
