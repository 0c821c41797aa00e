#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Our ibccconfig and ibccquery against Debian's, over random values. Both are
# run by those names.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # name_lids and run set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

SEED=1
ROUNDS=8
[[ ${SOAK-} != 1 ]] || ROUNDS=100

suite_setup() {
	fabric_load locals=1,2 hcas=34
	modprobe ib_steward
	opensm_start sfab1 1
	fabric_wait_active locals
	name_lids sfab1 sw0 sw1 sw2 h1 h2 h3
	mkdir "$TMP/links"
	ln -s "$(command -v ibsteward)" "$TMP/links/ibccquery"
	ln -s "$(command -v ibsteward)" "$TMP/links/ibccconfig"
}

setup() {
	RANDOM=$SEED
	fabric heal
	fabric_set all cc=ok cc_key=0 cc_key_protect=0
	fabric_reset_counts
}

# ours TOOL ARGUMENT..., theirs TOOL ARGUMENT...: set $OUTPUT to every byte of
# standard output, followed by the exit status.
theirs() {
	local code=0

	"$@" >"$TMP/output" 2>"$TMP/errors" || code=$?
	IFS= read -r -d '' OUTPUT <"$TMP/output" || true
	OUTPUT+="exit $code"
}

ours() {
	theirs "$TMP/links/$1" "${@:2}"
}

# same STATUS TOOL ARGUMENT...
same() {
	local expected

	theirs "${@:2}"
	expected=$OUTPUT
	assert_eq "${OUTPUT##*exit }" "$1" "status of Debian's ${*:2}"
	ours "${@:2}"
	assert_eq "$OUTPUT" "$expected" "${*:2}"
}

# random_hex DIGITS
random_hex() {
	HEX=''
	while ((${#HEX} < $1)); do
		printf -v HEX %s%02x "$HEX" $((RANDOM % 256))
	done
	HEX=${HEX:0:$1}
}

# random_number BITS: often at an end of its range, and in any base.
random_number() {
	local top=$(((1 << $1) - 1)) forms=(%d %d 0x%x 0%o)
	local choices=(0 "$top" $(((RANDOM << 15 | RANDOM) & top)))

	# shellcheck disable=SC2059
	printf -v NUMBER "${forms[RANDOM % 4]}" "${choices[RANDOM % 8 < 2 ? RANDOM % 2 : 2]}"
}

# add_values KIND...: append a random value of each kind to the array VALUES. A
# kind is a number of bits, "mask" or "delay".
add_values() {
	local kind prefixes=('' 0x 0X)

	for kind; do
		case $kind in
		mask)
			random_hex $((RANDOM % 2 ? 64 : RANDOM % 64 + 1))
			VALUES+=("${prefixes[RANDOM % 3]}$HEX")
			;;
		delay)
			random_number 14
			VALUES+=("$((RANDOM % 4)):$NUMBER")
			;;
		*)
			random_number "$kind"
			VALUES+=("$NUMBER")
			;;
		esac
	done
}

# scramble PORT ATTRIBUTE MODIFIER BYTES [PREFIX]: behind the back of both tools.
scramble() {
	random_hex $(($4 * 2))
	fabric cc "$1" "$2" "$3" "${5-}$HEX"
}

# sent_by ours|theirs OPERATION LID: the Set that ibccconfig sends for $VALUES.
sent_by() {
	fabric_capture_start class=cc method=2
	"$1" ibccconfig "$2" "$3" "${VALUES[@]}"
	assert_eq "$OUTPUT" 'exit 0' "$1: $2 ${VALUES[*]}"
	fabric_capture_read
	assert_eq "${#CAPTURE[@]}" 1 "$1: Sets"
	fabric_capture_bytes 0 16 240
	# Any count of violations but 0 means "keep it".
	[[ $2 != CK || ${REPLY:120:4} == 0000 ]] || REPLY=${REPLY:0:120}keep${REPLY:124}
}

# cross OPERATION LID LID [OPTION...]: we set the first node and Debian's tool the
# second, with the same bytes; then each reads what the other wrote.
cross() {
	local expected

	sent_by theirs "$1" "$3"
	expected=$REPLY
	sent_by ours "$1" "$2"
	assert_eq "$REPLY" "$expected" "the Set for $1 ${VALUES[*]}"
	theirs ibccquery "${@:4}" "$1" "$2"
	expected=${OUTPUT/Lid $2/Lid $3}
	assert_contains "$expected" $'\nexit 0'
	ours ibccquery "${@:4}" "$1" "$3"
	assert_eq "$OUTPUT" "$expected" "after $1 ${VALUES[*]}"
}

test_ca_settings() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		VALUES=()
		add_values 16 16 16 8 8 8
		cross CS "$h1" "$h2"
	done
	VALUES=(1 0 1 2 3 4)
	cross CS "$h1" "$h2"
}

test_switch_settings() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		VALUES=()
		add_values 32 mask mask 4 8 4 delay 16
		cross SS "$sw1" "$sw2"
	done
}

# Below port 32, where the old tool is right.
test_switch_port_settings() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		VALUES=($((round < 2 ? round * 31 : RANDOM % 32)))
		add_values 1 1 4 8 16
		cross SP "$sw1" "$sw2"
	done
}

test_tables() {
	local round limit limits=(63 64 127 1) i

	for ((round = 0; round < ROUNDS; round++)); do
		limit=${limits[round]:-$((RANDOM % 255 + 1))}
		VALUES=("$limit" $((limit / 64)))
		for ((i = 0; i <= limit % 64; i++)); do
			add_values delay
		done
		cross CT "$h1" "$h2"
	done
	# The old tool's corners: no entries, and a limit of 0 with any block.
	VALUES=(63 1)
	cross CT "$h1" "$h2"
	VALUES=(0 0)
	cross CT "$h1" "$h2"
	VALUES=(0 2 1:1 2:2)
	cross CT "$h1" "$h2"
}

test_keys() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		fabric_set h1-2 cc_key=0 cc_key_violations=$((RANDOM + 1))
		random_hex 16
		VALUES=("0x$HEX")
		add_values 1 16 16
		cross CK "$h1" "$h2" -c "${VALUES[0]}"
	done
}

test_queries_of_random_state() {
	local round

	for ((round = 0; round < ROUNDS / 2; round++)); do
		scramble h3 1 0 72
		same 0 ibccquery ClassPortInfo "$h3"
		scramble h3 0x16 0 132
		same 0 ibccquery cacongestionsetting "$h3"
		scramble h3 0x17 0 128 00bf0000
		scramble h3 0x17 2 128 00bf0000
		same 0 ibccquery CongestionControlTable "$h3"
		scramble sw0 0x14 0 72 0000001f
		same 0 ibccquery SWITCHCONGESTIONSETTING "$sw0"
		scramble sw1 0x15 0 192
		same 0 ibccquery sp "$sw1" $((RANDOM % 31 + 1))
	done
	same 0 ibccquery CI "$h3"
	same 0 ibccquery CongestionInfo "$sw0"
}

test_all_ports_of_a_large_switch() {
	scramble sw0 0x15 0 192
	scramble sw0 0x15 1 192
	same 0 ibccquery SwitchPortCongestionSetting "$sw0"
	same 0 ibccquery SP "$sw0" 33
	same 0 ibccquery SP "$sw0" 48
	same 0 ibccquery SP "$sw0" 64
}

# Takes the times, which no two runs share, out of $OUTPUT and into TIMES.
lift_times() {
	while [[ $OUTPUT =~ (Time[sS]tamp[A-Za-z_]*:\.+)([0-9]+) ]]; do
		TIMES+=("${BASH_REMATCH[2]}")
		OUTPUT=${OUTPUT/"${BASH_REMATCH[0]}"/"${BASH_REMATCH[1]}T"}
	done
}

# same_but_for_times OPERATION PORT [LOG EVENT...]: reading clears a log, so it
# is filled for each tool.
same_but_for_times() {
	local tool expected first time

	for tool in theirs ours; do
		(($# == 2)) || fabric cc_log "${@:2}"
		"$tool" ibccquery "$1" "${!2}"
		TIMES=()
		lift_times
		expected=${expected-$OUTPUT} first=${first-${TIMES[0]}}
	done
	assert_eq "$OUTPUT" "$expected" "$*"
	for time in "${TIMES[@]}"; do
		assert_between $(((time - first) & 0xffffffff)) 1 10000000 'time since the first query'
	done
}

test_logs_and_timestamp() {
	local count

	for count in 1 20; do
		same_but_for_times CL h3 count=$count slid=$RANDOM dlid=$RANDOM sl=$((RANDOM % 16)) \
			qp=$((RANDOM << 9)) remote_qp=$((RANDOM << 8)) service=$((RANDOM % 4))
		same_but_for_times CL sw0 count=$count slid=$RANDOM dlid=$RANDOM \
			sl=$((RANDOM % 16)) port=$((RANDOM % 65))
	done
	same_but_for_times CongestionLog h3
	same_but_for_times TI h3
}

test_flags() {
	local guid

	fabric_guid h3 && guid=$REPLY
	same 0 ibccquery -G CI "$guid"
	same 0 ibccquery CI "$guid" --Guid -s "$sfab1" -t 500 -y 0x1
	same 0 ibccquery -G -L CI "$(printf 0x%x "$h3")"

	ours ibccconfig -C sfab1 -P 2 CS "$h3" 0 1 1 1 1 1
	assert_eq "$OUTPUT" 'exit 0'
	assert fabric_is sfab1/2 tx.cc.set=1

	fabric_set h3 cc_key=0x77 cc_key_protect=1
	same 0 ibccquery --cckey 0x77 CK "$h3"
	same 0 ibccconfig -c 0x77 -G CS "$guid" 0 1 1 1 1 1
	same 255 ibccquery -c 0x78 -t 50 CK "$h3"
	IBSTEWARD_CC_KEY=0x77 assert_status 0 ibsteward ibccquery CK "$h3"
}

test_sm_lid_flag_is_where_a_guid_is_looked_up() {
	fabric_guid h3
	same 255 ibccquery -t 50 -s "$h1" -G CI "$REPLY"
}

test_pkey_index() {
	assert_status 0 ibsteward ibccquery -Y 0 CI "$h3"
	assert_status 255 ibsteward ibccquery -Y 9999 CI "$h3"
	assert_contains "$stdout" 'no P_Key index 9999'
}

test_dgid() {
	local gid

	fabric_gid h3 && gid=$REPLY
	fabric_capture_start class=cc method=2
	assert_status 0 ibsteward ibccconfig --dgid "$gid" CS "$h3" 0 1 77 1 1 1
	fabric_capture_read
	assert_matches "${CAPTURE[0]}" " dlid=$h3 .* grh=1 .* dgid=$gid "
	assert_status 0 ibsteward ibccquery --dgid "$gid" CS "$h3"
	assert_matches "$stdout" "^# CACongestionSetting: Lid $h3 Gid fe80::[0-9a-f:]+"$'\n'
	assert_contains "$stdout" 'CCTI_Timer:......................77'

	fabric_guid h3
	assert_status 255 ibsteward ibccquery --dgid "$gid" -G CS "$REPLY"
	assert_contains "$stdout" '-G'
}

test_failures() {
	same 2 ibccquery CI
	same 2 ibccconfig
	same 2 ibccquery -D CI "$h1"
	same 255 ibccquery Congestion "$h1"
	same 255 ibccconfig CI "$h1"
	same 255 ibccquery CI 0
	same 255 ibccquery -G CI 0
	same 255 ibccquery CI 0xc000
	same 255 ibccquery -t 50 -G CI 0x1234
	same 255 ibccquery -t 50 CI 999
	same 255 ibccquery SS "$h1"
	same 255 ibccquery CT "$sw0"
	same 255 ibccquery SP "$h1"
	same 255 ibccquery SP "$sw1" 37
	same 255 ibccconfig SP "$sw1" 37 1 0 0 0 0
	same 255 ibccconfig CT "$h1" 256 4 0:0
	fabric_set h1 cc=none
	same 255 ibccconfig CS "$h1" 0 1 1 1 1 1
	assert_contains "$(<"$TMP/errors")" 'congestion control' 'the cause'
}

# A device that does not exist shows which of the two counted.
test_flags_win_over_ibdiag_conf() {
	local conf=/etc/infiniband-diags/ibdiag.conf

	mkdir -p "${conf%/*}"
	defer rm "$conf"
	printf 'CA=absent\nPort=9\n' >"$conf"
	refute ibccquery CI "$h1" &>/dev/null
	assert_status 255 ibsteward ibccquery CI "$h1"
	assert_contains "$stdout" 'no RDMA device named absent'
	same 0 ibccquery -C sfab0 -P 1 CI "$h1"
	assert_status 0 ibsteward -C sfab0 -P 1 -t 500 ibccquery CI "$h1"

	printf 'CA=sfab0\nPort=1\ntimeout=500\n' >"$conf"
	same 0 ibccquery CI "$h1"
	assert_status 255 ibsteward -C absent ibccquery CI "$h1"
	assert_status 255 ibsteward ibccquery -C absent CI "$h1"
}

# Each of the tests below shows the old tool's fault, and then that ours lacks it.

test_differs_port_33() {
	fabric cc sw0 0x15 0 00
	fabric cc sw0 0x15 1 00
	assert ibccconfig SP "$sw0" 33 1 0 15 0 0
	raw_is sw0 0x15 0 4 8f
	raw_is sw0 0x15 0 132 00

	fabric cc sw0 0x15 0 00
	assert ibsteward ibccconfig SP "$sw0" 33 1 0 15 0 0
	raw_is sw0 0x15 0 4 00
	raw_is sw0 0x15 0 132 8f

	fabric_set sw0 cc_ports_per_block=32
	defer fabric_set sw0 cc_ports_per_block=48
	assert ibsteward ibccconfig --ports-per-block 32 SP "$sw0" 34 1 0 14 0 0
	raw_is sw0 0x15 1 4 8f0000008e
}

test_differs_values_are_not_cut() {
	local line

	for line in "CS $h1 0 1 70000 1 0 0" "CS $h1 0 0x10000 1 1 0 0" "CT $h1 0 0 0:16384" \
		"SP $sw1 1 2 0 0 0 0" "SS $sw1 4 0 0 16 0 0 0:0 0" "CS ${h1}x 0 1 1 1 0 0"; do
		# shellcheck disable=SC2086
		assert ibccconfig $line
		fabric_reset_counts
		# shellcheck disable=SC2086
		assert_status 255 ibsteward ibccconfig $line
		assert_sent 0 cc
	done
}

test_differs_sets_are_read_back() {
	fabric_set h1 cc=echo
	assert ibccconfig CS "$h1" 0 1 4321 1 0 0
	assert_status 255 ibsteward ibccconfig CS "$h1" 0 1 4321 1 0 0
	assert_matches "$stderr" 'timer.*4321'
}

test_differs_qib_is_refused() {
	fabric_set h1 cc=qib
	assert ibccconfig CS "$h1" 0 1 1 1 0 0
	assert_status 255 ibsteward ibccconfig CS "$h1" 0 1 1 1 0 0
	assert_contains "$stderr" qib
	assert_sent 1 cc.set
}

test_differs_port_0_is_one_port() {
	their_values SP "$sw1" 0
	assert_eq "${#THEIRS[@]}" $((37 * 6))
	assert ibsteward ibccconfig SP "$sw1" 0 1 1 2 3 4
	assert_status 0 ibsteward ibccquery SP "$sw1" 0
	assert_eq "${stdout//[^0-9x]/}" "${sw1}110x0234"
}

test_differs_entry_0_is_not_hidden() {
	assert ibccconfig CT "$h1" 0 0 1:9
	assert_they_read 0 CT "$h1"
	assert_status 0 ibsteward ibccquery CT "$h1"
	assert_eq "${stdout//[^0-9]/}" "${h1}0019"
}

test_a_block_that_does_not_end_at_the_limit_is_refused() {
	local entries

	make_table 128
	cc_ok set "$h1" table "$TABLE"
	IFS=, read -r -a entries <<<"$TABLE"
	assert_status 255 ibccconfig CT "$h1" 127 0 "${entries[@]:64}"
	assert_status 255 ibsteward ibccconfig CT "$h1" 127 0 "${entries[@]:64}"
	assert_contains "$stdout" 'a limit of 127, which is in block 1'
	assert_they_read "$TABLE_VALUES" CT "$h1"
	assert_status 0 ibsteward ibccconfig CT "$h1" 127 1 "${entries[@]:64}"
	assert_eq "$stderr" ''
}

test_differs_keys_leave_the_command_line() {
	local shown

	fabric_set h1 delay_us=400000 fault_class=cc
	defer fabric heal
	defer fabric_set h1 cc_key=0
	ibsteward ibccconfig -c 0x5ec1 --cckey=0x5ec2 -y0x5ec3 CK "$h1" 0x5ec4 0 0 0 &
	nap 0.3
	shown=$(tr -s '\0' ' ' </proc/$!/cmdline)
	assert wait $!
	assert_eq "$shown" "ibsteward ibccconfig -c --cckey= -y CK $h1 0 0 0 "
	fabric_assert h1 cc_key=0x0000000000005ec4
}

run_tests
