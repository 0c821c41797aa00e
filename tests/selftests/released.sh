#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Scripts and dashboards rest on the names in tests/fixtures/released. A release
# adds what this suite leaves in $OUT; released.host has the netlink ids.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

PROFILE=$SRC/tests/fixtures/fleet/whole.conf

# ask COMMAND ARGUMENT...: keep its JSON, whatever its status.
ask() {
	# shellcheck disable=SC2086
	ibsteward -j $1 "${@:2}" >>"$TMP/json.$1" 2>/dev/null || true
}

change_things() {
	ask 'port set' -C sfab1 grace_s=0
	ask 'trap send' -C sfab1 129
	ask 'notice subscribe' -C sfab1 trap=144
	ask 'notice collect' -C sfab2 any
	ask 'notice forward' -C sfab1 --health guid:0x0200000001000201
	ask 'cc set' h1 ca sl=0 timer=150
	ask 'cc diff' "$PROFILE" all,absent
	ask 'cc apply' "$PROFILE" all
	ask 'cc hold' -C sfab1 "$PROFILE"
	ask 'cc set' h2 ca sl=0 timer=7
}

break_things() {
	fabric_set h1 symbol_errors_rate=100
	fabric_set sw1/1 xmit_wait_rate=100000000 xmit_data_rate=1000
	fabric_set sw0/2 symbol_errors+=500
	fabric flap sfab1 down_ms=100 active=1
	fabric remove sfab3
	nap 30
	fabric_set sw0/2 symbol_errors+=500
	nap 30
}

suite_setup() {
	fabric_load locals=1,1,1,1 hcas=3
	opensm_start sfab0 1
	fabric_wait_active all
	modprobe ib_steward
	nap 70
	change_things
	break_things

	ask health
	ask links --for 10s
	ask 'cc top' --for 2s
	ask 'cc get' h1,sw0
	ask 'cc audit' hcas
	ask 'cc save' h1,sw0
	ask 'cc hold' --status
	ask 'cc table' linear 8 0:100
	ask 'port show' --sa
	ask 'notice list'
	ask 'notice stats'
	ask 'trap list'
	ask 'config diff'
	ask events
}

# assert_kept KIND: standard input has every released name of that kind.
assert_kept() {
	local released=$SRC/tests/fixtures/released/$1

	sort -u >"$OUT/$1"
	assert_eq "$(grep -vxFf "$OUT/$1" "$released")" "$(head -n 1 "$released")" "$1 that are gone"
}

test_json_members() {
	local file

	for file in "$TMP"/json.*; do
		jq -r --arg command "${file##*.}" \
			'paths | "\($command): \(map(strings) | join("."))"' "$file"
	done | assert_kept json
}

test_metrics() {
	{
		ibsteward metrics
		ibsteward links --metrics --all --for 2s || true
	} | sed -n 's/^# TYPE //p' | assert_kept metrics
}

test_sysfs_files() {
	cd /sys
	stat -c '%n %a' class/infiniband/sfab1/steward/1/* module/ib_steward/parameters/* |
		assert_kept sysfs
}

run_tests
