#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# On seeded random values, "links --phy" prints what Debian 13's mstlink does.
# vm-kernels: 6.12
# vm-layers: mstflint

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

ROUNDS=${SOAK:+10}

# Both programs' figures as one object, to the precision that mstlink has.
# shellcheck disable=SC2016
THEIRS='.result.output | add | def figures: [scan("-?[0-9]+(?:\\.[0-9]+)?") | tonumber];
	def ber: if . == null then null elif . == "15E-255" then 0 else tonumber end;
	(."Raw Physical Errors Per Lane" | tostring | figures) as $lanes |
	{ vendor: ."Vendor Name", part: ."Vendor Part Number", serial: ."Vendor Serial Number",
	  minutes: ."Time Since Last Clear [Min]" | tonumber,
	  bers: [."Raw Physical BER", ."Effective Physical BER", ."Symbol BER" | ber],
	  worst: [($lanes | index(max)), ($lanes | max)],
	  rx: ."Rx Power Current [dBm]" | figures, tx: ."Tx Power Current [dBm]" | figures,
	  celsius: ."Temperature [C]" | figures }'
OURS='def dbm: [.lanes[], .low, .high | . * 1000 | log10 * 10000 | round / 1000];
	{ vendor, part: .part_number, serial: .serial_number, minutes: (.ber.seconds / 60),
	  bers: [.ber | .raw, .effective, .symbol], worst: [.ber | .worst_lane, .worst_lane_errors],
	  rx: .rx_watts | dbm, tx: .tx_watts | dbm, celsius: [.celsius | .value, .low, .high | trunc] }'

suite_setup() {
	fabric_load locals=1 hcas=8
	fabric_set switches model=quantum2
	fabric_set hcas model=connectx7
	fabric_set h8 model=connectx5
	opensm_start sfab0 1 -s 0
	modprobe ib_steward auto_trap=0 peer_poll_ms=0
}

# list COUNT LEAST SPREAD
list() {
	local i

	REPLY=''
	for ((i = 0; i < $1; i++)); do
		REPLY+=${REPLY:+,}$(($2 + (RANDOM << 15 | RANDOM) % $3))
	done
}

scramble() {
	local raw rx tx

	list 4 1 1000000000
	raw=$REPLY
	list 8 1 9000
	rx=$REPLY
	list 8 1 9000
	tx=$REPLY
	fabric phy "$1" raw="$raw" rx="$rx" tx="$tx" age_ms=$((60000 * (RANDOM + 1))) \
		bits=$(((RANDOM + 1) * 10 ** 13)) symbol=$((RANDOM % 2 * RANDOM)) effective=$((RANDOM * 99)) \
		rx_low=$((RANDOM % 900 + 1)) rx_high=$((RANDOM % 9000 + 1001)) \
		tx_low=$((RANDOM % 900 + 1)) tx_high=$((RANDOM % 9000 + 1001)) \
		temp=$((RANDOM - 4000)) temp_low=$((-256 * (RANDOM % 20 + 1))) \
		temp_high=$((256 * (RANDOM % 40 + 50))) \
		vendor="V$RANDOM" part="P$RANDOM-$RANDOM" serial="$(printf 'MT%07d%07d' $RANDOM $RANDOM)"
}

# agree HOST END NODE [MSTLINK'S OPTION...]: END is 0 for the host's end of its cable, or 1.
agree() {
	local theirs figures

	fabric_lid "$3"
	assert_status 0 mstlink -d "lid-$REPLY" "${@:4}" -c -m --json
	theirs=$(jq -c "$THEIRS" <<<"$stdout")
	run ibsteward -j links --phy --save /dev/null "$1"
	assert_json "$stdout" ".cables[0].ends[$2].phy | $OURS" "$theirs"

	run ibsteward links --phy --save /dev/null "$1"
	read -r -a figures < <(jq -r '.rx + .tx | join(" ")' <<<"$theirs")
	assert_contains "$stdout" "$(printf '%-13s%.3f %.3f %.3f %.3f dBm, limits %.3f to %.3f\n    ' \
		received "${figures[@]:0:6}" transmitted "${figures[@]:6}")"
}

# The even port of a twin cage has lanes 4 to 7.
test_a_switch_port() {
	local round num

	RANDOM=1
	for ((round = 0; round < ${ROUNDS:-1}; round++)); do
		num=$((6 - round % 6))
		scramble sw1/$num
		agree h$num 1 sw1 -p $(((num + 1) / 2))/$((2 - num % 2))
		assert_contains "$stdout" "sw1/$num, cage $(((num + 1) / 2))/$((2 - num % 2))"
	done
}

test_adapters_of_two_generations() {
	local round host

	RANDOM=2
	for ((round = 0; round < ${ROUNDS:-1}; round++)); do
		for host in h1 h8; do
			scramble $host
			agree $host 0 $host
		done
	done
}

test_why_the_link_went_down() {
	fabric phy h2 blame=2 reason=25 far_reason=23
	fabric_lid h2
	assert_status 0 mstlink -d "lid-$REPLY" --amber_collect "$TMP/amber.csv"
	assert_contains "$(<"$TMP/amber.csv")" ,Remote_phy,Thermal_shutdown,Cable_was_unplugged,
	run ibsteward links --phy h2
	assert_contains "$stdout" 'the module was too hot; at the other end: the cable was unplugged; caused by the receiver at the other end'
}

run_tests
