#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What jobs ask of OpenSM's SA, and with which keys. The guid2mkey that
# OpenSM writes stands in for guid2cckey, which only NVIDIA's version does.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run and name_lids set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

SA_KEY=0x5a5ec2e7
DROPS='answers ClassPortInfo but drops other queries; the likely cause is'
KEYS=$TMP/guid2cckey

suite_setup() {
	fabric_load locals=1,1 hcas=40 opa_locals=1
	# The look-up of the far end would count among the queries of a job.
	modprobe ib_steward peer_poll_ms=0
	printf 'sa_key %s\nm_key 0x6d6b6579\n' $SA_KEY >"$TMP/opensm.conf"
	opensm_start sfab0 1 -s 0 -F "$TMP/opensm.conf"
	# ib_core asks the SA for its ClassPortInfo a second after a port comes up.
	nap 3
	name_lids sfab1 sw0 h1 h2 h3
	echo 'cc_cct 0:0,0:5' >"$TMP/profile"
}

setup() {
	fabric heal
	fabric_set all cc_key=0 cc_key_protect=0 cc_key_violations=0
	fabric_reset_counts
}

test_at_most_eight_queries_are_in_flight() {
	fabric_set fabric fault_class=sa delay_us=100000
	cc_ok get -C sfab1 --paths all info
	fabric_get sfab0 rx.sa.get
	assert_between "$REPLY" 44 50 'queries'
	fabric_assert fabric sa_max_in_flight=8
}

test_one_time_out_does_not_end_the_asking() {
	fabric_set sfab0 reply_class=sa reply_attr=0x35 drop=1
	assert_status 1 ibsteward -C sfab1 --retries 0 cc diff --paths "$TMP/profile" all
	assert_contains "$stdout" ' 1 failed'
}

test_the_node_table_may_take_longer_than_a_time_out() {
	fabric_set fabric fault_class=sa delay_us=800000
	cc_ok get -C sfab1 --retries 0 all info
	assert_status 1 ibsteward -C sfab1 -t 1000 --retries 0 cc get all info
	assert_contains "$stderr" 'no answer'
}

test_the_path_to_each_of_a_few_nodes_is_asked_for() {
	fabric_capture_start class=sa method=1 attr=0x35
	cc_ok get -C sfab1 "$h1" info
	fabric_assert fabric captured=1
	cc_ok get -C sfab1 "$h1,$h2" info
	fabric_assert fabric captured=3
}

test_an_sa_that_wants_its_key() {
	local dest

	fabric_set sfab0 sa_wants_key=1
	for dest in all "guid:$(fabric_guid h1; echo "$REPLY")"; do
		assert_status 1 ibsteward -C sfab1 cc get "$dest" info
		assert_contains "$stderr" "$DROPS that it wants the SA key"
		IBSTEWARD_SA_KEY=0x7 assert_status 1 ibsteward -C sfab1 cc get "$dest" info
		assert_contains "$stderr" "$DROPS a wrong SA key"
		IBSTEWARD_SA_KEY=$SA_KEY cc_ok get -C sfab1 "$dest" info
	done
}

test_every_query_carries_the_sa_key() {
	local i

	echo $SA_KEY >"$TMP/sa.key"
	fabric_set sfab0 sa_wants_key=1
	fabric_set h1 drop=1 reply_method=2
	fabric_capture_start class=sa method=1
	assert_status 0 ibsteward -C sfab1 --sa-key-file "$TMP/sa.key" cc apply --paths \
		"$TMP/profile" all
	fabric_guid h2
	IBSTEWARD_SA_KEY=$SA_KEY assert_status 0 ibsteward ibccquery -C sfab1 -G CI "$REPLY"
	fabric_capture_read
	assert_between ${#CAPTURE[@]} 80 110 queries
	for i in "${!CAPTURE[@]}"; do
		fabric_capture_bytes "$i" 36 8
		assert_eq $((16#$REPLY)) $((SA_KEY))
	done
}

test_a_dead_sa_is_not_blamed_on_a_key() {
	fabric_set sfab0 fault_class=sa dead=1
	assert_status 1 ibsteward -C sfab1 cc get all info
	assert_matches "$stderr" 'no answer$'
	fabric_assert sfab1 tx.sa=3
}

# give_keys KEY PORT...: one each, which goes into $KEYS as OpenSM would write it.
give_keys() {
	local port key

	: >"$KEYS"
	for port in "${@:2}"; do
		fabric_guid "$port"
		key=$((REPLY * 7 + 1))
		printf '%s 0x%016x\n\n' "$REPLY" $key >>"$KEYS"
		fabric_set "$port" "$1=$key" "$1_protect=1"
	done
}

test_a_cc_key_for_each_node() {
	local with=(-C sfab1 --cc-key-file "$KEYS") dests="self,$sw0,$h1,$h2,$h3"

	give_keys cc_key h2 sw0 sfab1 h1
	cc_ok get "${with[@]}" "$dests" info
	cc_ok set "${with[@]}" "$h1,$h2" ca sl=0 timer=5
	cc_ok save "${with[@]}" "$dests"
	echo "$stdout" >"$TMP/snapshot"
	cc_ok apply "${with[@]}" --rollback-on-failure "$TMP/profile" "$dests"
	assert_status 0 ibsteward cc diff "${with[@]}" "$TMP/profile" "$dests"
	cc_ok apply "${with[@]}" "$TMP/snapshot"
	defer ibsteward cc release
	cc_ok hold "${with[@]}" "$TMP/profile"
	nap 1
	assert_contains "$(ibsteward cc hold --status)" state=held
	assert fabric_all all cc_key_violations=0
}

test_a_node_that_the_file_lacks() {
	give_keys cc_key h1
	fabric_set h2 cc_key=9 cc_key_protect=1
	assert_status 1 ibsteward -C sfab1 cc get --cc-key-file "$KEYS" "$h1,$h2" info
	assert_matches "$stderr" "^ibsteward: LID $h2 .*no answer.*the key file has none for it\$"
	defer ibsteward cc release
	assert_status 0 ibsteward -C sfab1 cc hold --cc-key-file "$KEYS" "$TMP/profile"
	assert_contains "$stderr" 'warning: the key file has no key for sfab1/1'
}

test_keys_by_guid_need_the_sa() {
	give_keys cc_key h1
	fabric_set sfab0 fault_class=sa dead=1
	assert_status 1 ibsteward -C sfab1 cc get --cc-key-file "$KEYS" "$h1" info
	assert_contains "$stderr" "LID $h1: the key file goes by GUID"
	assert_sent 0 cc
}

test_the_file_that_opensm_wrote() {
	local file=$TMP/opensm-sm/guid2mkey

	assert_between "$(grep -c 0x000000006d6b6579 "$file")" 44 50 'lines with a key'
	fabric_set all cc_key=0x6d6b6579 cc_key_protect=1
	cc_ok get -C sfab1 --cc-key-file "$file" all info
}

test_an_m_key_for_each_node() {
	name_lids oh1 oh2
	give_keys mkey oh1 oh2
	assert_status 1 ibsteward -C sopa0 cc set "$oh1,$oh2" table 0:0,0:5
	cc_ok set -C sopa0 --m-key-file "$KEYS" "$oh1,$oh2" table 0:0,0:5
}

run_tests
