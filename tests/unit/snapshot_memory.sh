#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How much memory a snapshot takes to open or to refuse, by the limit on address space.
. "$SRC/tests/selftests/lib/test.sh"

# The sanitizers reserve terabytes.
PLAIN=$SRC/build/tool/ibsteward
HEAD='{"format":"ibsteward-cc-snapshot","version":1,"fabric":"infiniband",'

# A destination is parsed after the file, so a bad one shows that the file was taken.
open_within_mib() {
	ulimit -v $(($1 << 10))
	exec "$PLAIN" cc diff "$TMP/file.json" 9-3
}

# assert_says MIB WORDS
assert_says() {
	assert_status 2 eval "(open_within_mib $1)"
	assert_contains "$stderr" "$2"
}

# junk START PIECE: 15 MB.
junk() {
	{
		echo -n "$1"
		yes "$2" | tr -d '\n' | head -c 15000000 || true
	} >"$TMP/file.json"
}

test_junk_is_refused_in_128_mib() {
	junk '{"a":[' '{},'
	assert_says 128 'limit of 65536'
	junk "$HEAD\"states\":[[" '{},'
	assert_says 128 'limit of 1 MiB'
	junk '{"a":"' x
	assert_says 128 'limit of 1 MiB'
	junk '{"a":' '['
	assert_says 128 'not valid JSON'
}

# snapshot PORTS STATES [LAST_STATE]: each state has 16 SLs and a timer of its own.
snapshot() {
	awk -v head="$HEAD" -v ports="$1" -v states="$2" -v last="${3:-0}" 'BEGIN {
		printf "%s\"states\":[", head
		for (i = 0; i < states; i++) {
			printf "%s{\"ca\":{\"port_control\":1,\"sl\":[", i ? "," : ""
			for (sl = 0; sl < 16; sl++)
				printf "%s{\"sl\":%d,\"timer\":%d,\"increase\":1," \
					"\"trigger_threshold\":0,\"min\":0}", sl ? "," : "", sl, i
			print "]}}"
		}
		printf "],\"ports\":{"
		for (i = 1; i <= ports; i++)
			printf "%s\"0x%016x\":{\"lid\":%d,\"type\":\"hca\"," \
				"\"description\":\"gpu%05d mlx5_0\",\"state\":%d}\n",
				(i > 1) ? "," : "", i, i, i, (i < ports) ? i % states : last
		print "}}" }' >"$TMP/file.json"
}

test_20000_ports_open_in_32_mib() {
	snapshot 20000 50
	assert_says 32 'runs backwards'
}

# Kept, these states would take 49 MB.
test_a_fault_at_the_end_is_found_before_states_are_kept() {
	snapshot 4000 4000 4000
	assert_says 32 'state 4000 is too large'
}

run_tests
