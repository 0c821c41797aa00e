#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Bad command lines of events and notice are refused before the module is needed.
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"

test_refusals_name_their_cause() {
	local line cause

	while IFS='|' read -r line cause; do
		# shellcheck disable=SC2086
		assert_status 2 "$IBSTEWARD" $line
		assert_contains "$stderr" "$cause" "$line"
		assert_eq "$stdout" '' "$line"
	done <<-EOF
		events --trap 65536|trap
		events --trap 129 trap=130|trap is given twice
		events --since x|--since
		events --since 2026-02-30|no day 30
		events --until 5|--until takes a time
		events --since 1h --until 2h|earlier
		events -f --until 2h|neither --follow
		events --kind link,weather|'weather'
		events --last 1048577|1048576
		events --cursor-file $SRC/dkms.conf|not a cursor file of version 1
		notice collect any 3|stands alone
		events --tail|--tail
		events colour=red|colour
		events issuer_lid=3-|issuer_lid
		events issuer_lid=-3|issuer_lid
		events trap=64 vendor_id=1|cannot do both
		notice subscribe producer=0x1000000|producer
		notice subscribe issuer_gid=nowhere|issuer_gid
		notice subscribe --sa-key-file $TMP/absent|$TMP/absent
		notice unsubscribe issuer_lid=9-8|below
		notice forward|name the port
		notice forward 3-9|one port
		notice forward 3 pkey=0x10000|pkey
		notice forward 3 pkey=0x8000|names no partition
		notice forward 3 pkey=1 pkey=2|twice
		notice collect|at least one port
		notice collect 3 trap=129|trap=129
		notice listen-cc now|now
		notice list all|all
		notice remove|one ID
		notice remove 0|ID
	EOF
}

run_tests
