#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Ports in groups: those that "cc audit" finds, and those that a profile names.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # name_lids and run set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/fleet.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

# sw0 has 64 ports, and the others 36.
suite_setup() {
	local n

	fabric_load locals=1,1 hcas=9 leaf_hcas=3
	for n in 1 2 3; do
		fabric_set "h$n" "desc=oss0$n"
	done
	for n in 4 5 6 7 8 9; do
		fabric_set "h$n" "desc=gpu00$n"
	done
	modprobe ib_steward
	opensm_start sfab1 1 -s 0
	fabric_wait_active locals
	name_lids sfab0 sw{0..3} h{1..9}
}

setup() {
	fabric heal
	fabric_set all cc=ok
	fabric_set switches cct_blocks=0
	fabric cc switches 0x14 0 0000001f
	fabric cc switches 0x15 0 00
	fabric cc sw0 0x15 1 00
	fabric cc hcas 0x16 0 0000ffff
	fabric cc locals 0x16 0 0000ffff
	fabric cc hcas 0x17 0 00
	fabric cc locals 0x17 0 00
	fabric_reset_counts
}

# What a node shows as its last control map is no setting.
test_audit_of_a_uniform_fabric() {
	fabric cc h1 0x16 0 00000001
	fabric_set sw2 cct_blocks=1
	cc_ok audit all
	assert_contains "$stdout" '11 HCAs have the usual classic settings: '
	assert_contains "$stdout" '4 switches have the usual classic settings: '
	assert_matches "$stdout" $'^[^\n]*\n[^\n]*\n15 ports: 0 odd, 15 usual$'
	assert_sets 0
}

test_audit_puts_the_rarest_first() {
	fabric cc h1-3 0x16 0 000000020000000000000000004d
	fabric cc h7 0x17 0 0001000000004005
	assert_status 3 ibsteward cc audit all
	assert_matches "$stdout" "^LID $h7 \\(hca, gpu007\\) differs
  table limit: found 1, usual 0
3 ports differ alike: [[:print:]]*
  ca sl=1 timer: found 77, usual 0
"
	assert_contains "$stdout" '15 ports: 4 odd, 11 usual'

	assert_status 3 ibsteward -j cc audit all
	assert_json "$stdout" '[.odd, .usual, (.groups[1] | (.nodes | length), .found, .usual),
		(.majorities | sort_by(.type)[] | .type, .scheme, (.nodes | length), (.settings | keys))]' \
		'[4,11,3,{"ca":{"sl":[{"sl":1,"timer":77}]}},{"ca":{"sl":[{"sl":1,"timer":0}]}},'\
'"hca","classic",7,["ca","table"],"switch","classic",4,["switch","switch_port"]]'
}

test_audit_counts_switches_of_all_sizes_together() {
	# The one large switch and a small one outnumber either other small one.
	fabric cc sw2 0x15 0 8100
	fabric cc sw3 0x15 0 8200
	assert_status 3 ibsteward -j cc audit "$sw0,$sw1,$sw2,$sw3"
	assert_json "$stdout" '[.majorities[].nodes[].description] | sort' '["sw0","sw1"]'

	# Two enhanced ports 0 differ, though the majority has none.
	setup
	fabric_set sw1 cct_blocks=1
	fabric_set sw2 cct_blocks=1
	fabric cc sw2 0x16 0 000000010005
	assert_status 3 ibsteward cc audit "$sw0,$sw1,$sw2,$sw3"
	assert_matches "$stdout" 'ca sl=0 timer: found [05], usual [05]'
	assert_contains "$stdout" '4 ports: 1 odd, 3 usual'
}

test_audit_does_not_vouch_for_what_it_could_not_read() {
	fabric_set h4 dead=1
	fabric_set h5 cc=none
	assert_status 1 ibsteward cc audit all
	assert_contains "$stdout" '15 ports: 0 odd, 13 usual, 2 failed'
	assert_contains "$stderr" "LID $h4 (hca, gpu004): no answer"

	fabric_set h4 dead=0
	assert_status 0 ibsteward cc audit --skip-unsupported all
	assert_status 1 ibsteward cc audit "$h5"
}

test_a_snapshot_differs_as_its_fabric_did() {
	local live

	dirty h2 sw1
	cc_ok apply "$SRC/Documentation/examples/congestion.conf" "$h1,$h3,$sw2"
	assert_status 3 ibsteward cc diff "$SRC/Documentation/examples/congestion.conf" all
	live=$stdout$stderr
	cc_ok save all
	echo "$stdout" >"$TMP/now.json"
	assert_status 3 ibsteward cc diff "$SRC/Documentation/examples/congestion.conf" "$TMP/now.json"
	assert_eq "$stdout$stderr" "$live"
}

run_tests
