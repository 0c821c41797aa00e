#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "metrics --brief" beside the whole output, which metrics.host gives to the
# shipped rules, and the units of "links --metrics".
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

suite_setup() {
	fabric_load locals=1,1,1,1,1,1 hcas=1
	fabric_set ports speed=64
	opensm_start sfab0 1
	fabric_wait_active all
	modprobe ib_steward auto_trap=0
	nap 130
}

# scene NAME: keep both forms.
scene() {
	ibsteward metrics >"$OUT/$1.whole"
	ibsteward metrics --brief >"$OUT/$1.brief"
	assert_eq "$(grep -vxFf "$OUT/$1.whole" "$OUT/$1.brief" || true)" '' 'only with --brief'
}

# series DEVICE FILE
series() {
	grep -c "device=\"$1\"" "$OUT/$2"
}

# The MADs count too, but for far less than 100 kB.
test_data_is_counted_in_bytes() {
	fabric_set h1 xmit_data+=6000000000 rcv_data+=7000000
	assert_status 0 ibsteward -C sfab0 links --metrics --all h1
	assert_matches "$stdout" '_transmit_bytes_total\{node="h1",[^}]*type="host"\} 240000[0-9]{5}\s'
	assert_matches "$stdout" '_receive_bytes_total\{node="h1",[^}]*type="host"\} 280[0-9]{5}\s'
	assert_lacks "$stdout" '_data"'
}

test_a_description_stays_text() {
	fabric_set h1 'desc=a\x1b\x0d\x0a"b'
	opensm_signal HUP
	nap 5
	assert_status 0 ibsteward -C sfab0 links --metrics --all
	assert_contains "$stdout" 'node="a\\x1b\\x0d\\x0a\"b"'
}

test_a_sound_port_has_seven_series() {
	scene sound
	assert_eq "$(series sfab1 sound.brief)" 7
	assert_json "$(ibsteward -j metrics --brief)" '[.[].samples[]] | length' \
		"$(grep -vc '^#' "$OUT/sound.brief")"
}

# Each of the faults on sfab2 to sfab4 is alone on its port, or only a warning.
test_the_worst_port_has_at_most_fifteen() {
	local end

	echo 'cc_cct 0:0,0:1,0:2' >"$TMP/profile"
	assert_status 0 ibsteward -C sfab2 cc hold "$TMP/profile"
	nap 30
	assert_status 0 ibsteward -C sfab2 cc set self table 0:0,0:1,0:3
	fabric flap sfab3 down_ms=50 active=1
	fabric_set sfab4 pma=fail
	fabric remove sfab5
	nap 130
	fabric_set sw0/4 fec_uncorrectable+=100000
	ibsteward -C sfab1 port set auto_clear=0
	for end in sfab1 sw0/2; do
		fabric_set "$end" symbol_errors+=70000 link_recoveries+=300 rcv_errors+=70000 \
			link_integrity+=20 buffer_overruns+=20 fec_uncorrectable+=100000
	done
	fabric_set sfab1 width=1
	opensm_signal HUP
	nap 70
	scene faults
	assert_between "$(grep -c 'finding{device="sfab1"' "$OUT/faults.whole")" 9 100
	assert_between "$(series sfab1 faults.brief)" 8 15
}

test_the_timer_s_script_passes_the_option_on() {
	sed 's,@BINDIR@,/nowhere,' "$SRC/userspace/systemd/write-metrics" >"$TMP/write-metrics"
	assert_status 0 bash "$TMP/write-metrics" "$TMP/textfiles" metrics --brief
	assert_file "$TMP/textfiles/ibsteward.prom" "$(ibsteward metrics --brief)"
}

run_tests
