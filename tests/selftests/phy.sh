#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "links --phy". After every test, the fabric must have seen nothing but harmless Gets.
# vm-kernels: 6.12 debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/links.sh"

HOUR=3600000
# At 4x NDR.
BITS_AN_HOUR=1530000000000000

# h1 to h12 are on sw1, and sfab0 and sfab1 on sw0.
suite_setup() {
	fabric_load locals=1,1 hcas=12
	fabric_set switches model=quantum2
	fabric_set hcas model=connectx7
	fabric_set locals model=connectx7
	opensm_start sfab0 1 -s 0
	modprobe ib_steward auto_trap=0 poll_ms=10000
}

setup() {
	fresh_start
	fabric phy ports sound
	fabric_set all registers=ok vs_key=0 vs_key_violations=0
}

teardown() {
	fabric_assert fabric register_abuses=0
	fabric_assert fabric other.set=0
}

# after HOURS PORT KEY=VALUE...: its counts, so long after they were cleared.
after() {
	fabric phy "$2" age_ms=$(($1 * HOUR)) bits=$(($1 * BITS_AN_HOUR)) "${@:3}"
}

test_a_named_cable_is_printed_in_full() {
	fabric phy sw1/4 rx=1,1,1,1,1000,2000,500,1500 temp=15744 reason=23 far_reason=200 blame=1
	links 0 --phy h4
	lines_are 'OK h4/1 <-> sw1/4 4x NDR' \
		'  h4/1' \
		'    module       transceiver, NVIDIA MMS4X00-NM, serial number SN-h4-1' \
		'    BER          raw 6e-10, effective 0, symbol 0, from the totals of 60 min' \
		'    worst lane   2, with 400000 raw errors' \
		'    received     1.761 1.761 1.761 1.761 dBm, limits -9.914 to 7.000' \
		'    transmitted  2.553 2.553 2.553 2.553 dBm, limits -6.904 to 7.000' \
		'    temperature  50.0 C, limits -10.0 to 80.0' \
		'    last down    none recorded' \
		'  sw1/4, cage 2/2' \
		'    module       * serial number SN-sw1-4' '    BER *' '    worst lane *' \
		'    received     0.000 3.010 -3.010 1.761 dBm, *' '    transmitted *' \
		'    temperature  61.5 C, *' \
		'    last down    the cable was unplugged; at the other end: reason 200; caused by the receiver at this end' \
		'OK summary: 1 cable*the physical layer of 2 of 2;*'
}

test_a_port_that_has_lost_two_hosts_comes_once_in_the_metrics() {
	afterwards resweep
	afterwards fabric plug h1 sw1/1
	afterwards fabric plug h2 sw1/2
	links 0
	fabric plug h2 sw1/1
	resweep
	resweep
	links 1
	fabric unplug sw1/1
	resweep
	links 1 --phy --metrics --all
	assert_contains "$stdout" 'ibsteward_phy_last_down_info{node="sw1",port="1",'
	assert_eq "$(grep -o '^ibsteward.* ' <<<"$stdout" | sort | uniq -d)" ''
}

test_the_subnet_ends_with_its_ten_worst_raw_bers_which_are_no_fault() {
	local n

	for n in {1..12}; do
		after 9 "sw1/$n" raw=$((BITS_AN_HOUR * n / 1000))
	done
	after 9 h3 raw=0,$((BITS_AN_HOUR / 2))
	links 0 --phy
	line_is 1 'OK summary: 15 cables, *the physical layer of 30 of 30;*'
	line_is 3 '  0.05     h3/1 <-> sw1/3, from the totals of 9 h; serial number SN-h3-1'
	line_is 4 '  0.001    sw1/9 <-> h9/1, *'
	line_is 12 '  0.0004   sw1/4 <-> h4/1, *'
	line_is 13 ''
}

test_advice_on_light_says_what_to_change() {
	fabric phy sw1/1 rx=1500,50
	fabric phy sw1/3 rx=1500,1500,60
	fabric phy h3 tx=1800,1800,100
	fabric phy h5 rx=6000
	fabric phy h7 type=1 rx=10
	fabric phy h9 rx=10
	fabric phy sw1/9 measures=0x9
	fabric phy h11 temp=$((81 * 256))
	# The other port of this cage has these lanes.
	fabric phy sw1/12 rx=0,0,0,0
	links 1 --phy
	assert_eq "$(grep -c '^  [hs]' <<<"$stdout")" 12 'ends in detail'
	stdout=$(grep '^[A-Z]* h' <<<"$stdout")
	lines_are 'WARNING h1/1 <-> sw1/1 light: sw1/1 receives -13.010 dBm on lane 1, wanted -9.914 to 7.000 (*then replace the fibre)' \
		'WARNING h3/1 * h3/1 transmits -10.000 dBm on lane 2, * (replace this module); light: sw1/3 receives *replace that module)' \
		'WARNING h5/1 * h5/1 receives 7.782 dBm on lane 0, *of one kind)' \
		'WARNING h7/1 * (replace the cable, *' \
		'WARNING h9/1 *then the other end?s module)' \
		'WARNING h11/1 * temperature: the module in h11/1 is at 81.0 C, wanted -10.0 to 80.0 (*'
	links 0 --phy --ignore light,temperature
}

test_a_ber_is_judged_once_enough_bits_have_passed() {
	after 1 h1 symbol=100
	links 0 --phy h1
	line_is 4 '* symbol 6e-14, from the totals of 60 min'
	after 2 h1 symbol=200
	links 1 --phy h1
	line_is 1 'WARNING * ber: the symbol BER at h1/1 is 6e-14 in the totals of 2 h, wanted at most 5e-15 (*'
	line_is 4 '* symbol 6.5e-14, from the rises over 60 min'
	after 3 h1 symbol=200
	links 1 --phy h1
	after 5 h1 symbol=200
	links 0 --phy h1
	line_is 4 '* symbol 0, from the rises over 2 h'

	after 1 h1 symbol=0
	links 0 --phy h1
	line_is 4 '* from the totals of 60 min'
}

test_a_repair_ends_a_ber_finding() {
	after 9 h1 effective=9000
	after 9 h2 effective=9000
	links 1 --phy
	links 0 --clear h1
	fabric phy sw1/2 serial=NEW
	links 0 --phy
	line_is 1 'OK h2/1 <-> sw1/2 4x NDR; replaced: sw1/2 had the serial number SN-sw1-2, and has NEW'
	links 0 --phy
	line_is 1 'OK summary: *'
	after 12 h1 effective=9100
	links 1 --phy
	line_is 1 '* the effective BER at h1/1 is 2.2e-14 in the rises over 3 h, *'
}

test_a_part_that_is_changed_while_the_link_is_down_is_a_repair_too() {
	afterwards fabric link h1 up
	after 9 h1 effective=9000
	links 1 --phy
	fabric link h1 down
	fabric phy sw1/1 serial=NEW
	resweep
	links 1 --phy
	assert_contains "$stdout" 'sw1/1 had the serial number SN-sw1-1, and has NEW'
	fabric link h1 up
	resweep
	links 0 --phy --ignore flap
}

test_for_reads_twice_and_judges_only_rises() {
	after 9 h1 symbol=9000
	links 0 --phy --for 100s h1
	fabric_assert h1 rx.other=14
}

test_a_port_that_is_down_is_asked_and_the_record_names_the_other_part() {
	afterwards fabric link h2 up
	links 0 --phy
	fabric link h2 down
	fabric phy sw1/2 rx=0,0,0,0,0,0,0,0 reason=35
	fabric_set h3 rcv_errors+=5000
	resweep
	links 2
	line_is 1 'CRITICAL h3/1 *; part: h3/1 last had NVIDIA MMS4X00-NM, serial number SN-h3-1; part: sw1/3 *'
	line_is 2 "WARNING h2 gone: *; part: sw1/2 last had * SN-sw1-2; since *"
	links 1 --phy --exclude h3
	lines_are 'WARNING h2 gone: *' \
		'WARNING h2/1 <-> sw1/2 gone: the link is down; part: h2/1 last had * SN-h2-1; since *' \
		'  sw1/2, cage 1/2' '    module * SN-sw1-2' '    BER          not available' \
		'    received     -40.000 -40.000 -40.000 -40.000 dBm, *' '    transmitted  2.553 *' \
		'    temperature *' '    last down    the other end was too hot' \
		'WARNING summary: *' 'The worst *' '*' '*' '*' '*' '*' '*' '*' '*' '*' '*'
}

test_a_named_switch_shows_modules_that_never_had_a_link() {
	afterwards fabric phy sw1/20 sound
	fabric phy sw1/20 type=2
	links 0 --phy sw1
	assert_eq "$(grep -c '^OK .* <-> ' <<<"$stdout")" 14
	assert_contains "$stdout" $'OK sw1/20 <-> ? down: sw1/20 has a module, and no link\n  sw1/20, cage 10/2'
}

test_what_is_not_available_is_neither_zero_nor_a_fault() {
	afterwards fabric_set h5-6 model=connectx7
	fabric phy h1 type=3
	fabric_set h2 registers=old
	fabric_set h3 registers=none
	fabric_set h4 registers=refused
	fabric_set h5 vendor_id=0x1175
	fabric_set h6 model=connectx8
	fabric phy h7 tx=0,0,0,0 measures=0
	fabric phy h8 rx=0,0,0,0 temp_low=0 temp_high=0
	afterwards fabric_set h6 speed_supported=255
	opensm_stop KILL
	opensm_start sfab0 1 -s 0
	links 0 --phy -j h[1-8]
	assert_json "$stdout" '[.cables[].ends[0].phy | .not_available // ([.module, (.rx_watts, .tx_watts, .celsius | length)] | join(" "))] | join("\n")' \
		"$(printf '%s\n' 'copper 0 0 0' 'transceiver 0 0 3' 'the firmware does not offer it' \
			'the firmware does not offer it' "the node is not NVIDIA's" \
			'XDR ports and planes are not read' 'transceiver 3 0 3' 'transceiver 0 3 1')"
	fabric_assert h3 rx.other=1
	fabric_assert h5 rx.other=0
	fabric_assert h6 rx.other=0
	links 0 --phy h1,h5
	line_is 6 '    received     not available'
	assert_contains "$stdout" "  h5/1: not available: the node is not NVIDIA's"
	fabric_set h5 model=connectx7
	opensm_stop KILL
	opensm_start sfab0 1 -s 0
}

test_a_node_is_given_up_at_its_first_silence() {
	fabric_set sw1 vs_key=0x5ec2e7
	fabric_set h1 vs_key=0x5ec2e8
	links 3 --phy --retries 0
	line_is 1 "UNKNOWN sw1 unreadable: no physical layer for 13 of the switch's ports: no answer, perhaps for want of the right VS_Key"
	line_is 2 'UNKNOWN h1/1 <-> sw1/1 unreadable: no physical layer from h1/1: *VS_Key*'
	assert_eq "$(grep -c '^UNKNOWN' <<<"$stdout")" 3
	fabric_assert sw1 vs_key_violations=1
	fabric_assert h1 vs_key_violations=1
}

test_keys_come_from_a_file_or_the_environment() {
	local node

	fabric_set sw1 vs_key=0x5ec2e7
	echo 0x5ec2e7 >"$TMP/key"
	links 0 --phy --vs-key-file "$TMP/key"
	IBSTEWARD_VS_KEY=0x5ec2e7 links 0 --phy
	fabric_set h1 vs_key=0x5ec2e8
	for node in sw1 h1; do
		fabric_get $node guid vs_key
		echo "$REPLY"
	done >"$TMP/guid2vskey"
	links 0 --phy --vs-key-file "$TMP/guid2vskey"
	assert_lacks "$stdout$stderr" 5ec2e

	links 3 --phy --vs-key-file 0x5ec2e7
	assert_contains "$stderr" 'give the VS_Key in a file'
	links 3 --vs-key-file "$TMP/key"
	assert_contains "$stderr" '--vs-key-file goes with --phy'
}

test_one_get_is_outstanding_at_a_node() {
	local start end

	fabric_set sw1 fault_class=other delay_us=10000
	now_ms start
	links 0 --phy
	now_ms end
	fabric_get sw1 rx.other
	assert_between $((end - start)) $((REPLY * 10)) $((REPLY * 10 + 1000))
}

test_nothing_else_asks_and_no_node_is_drained() {
	fabric phy sfab1 rx=1
	links 0
	nap 120
	fabric_assert fabric other=0
	links 1 --phy
	assert_status 0 ibsteward health sfab1
}

test_the_fabric_would_notice_a_set_or_a_clearing() {
	local head=0000000000000000000000010051000000005008000000000000000000000000

	fabric inject sfab1 h1 010a0101${head}0001001600000000
	fabric_assert fabric register_abuses=0
	fabric inject sfab1 h1 010a0101${head}0001001680000000
	fabric inject sfab1 h1 010a0102${head}0001001600000000
	fabric_assert fabric register_abuses=2
	fabric reset
}

test_a_module_s_text_stays_text() {
	fabric phy h1 'serial=\x1b[2J"\xff\x0a\xe2\x80\x9c\x5c' 'vendor=A\x20B' rx=1
	links 1 --phy
	assert_contains "$stdout" 'A B MMS4X00-NM, serial number \x1b[2J"\xff\x0a'
	assert_lacks "$stdout" $'\e'
	links 1 --phy -j
	assert_json "$stdout" '.cables[0] | [.findings[].kind, (.ends[0].phy.serial_number | length)]' '["light",12]'
	links 1 --phy --metrics
	echo "$stdout" >"$OUT/phy.prom"
}

test_json_and_metrics_have_base_units_and_bounded_series() {
	fabric phy sw1/1 rx=50 reason=2
	links 1 --phy -j
	assert_json "$stdout" '.cables[0].ends[1].phy | [.cage, .rx_watts.lanes[0], .celsius.value, .ber.seconds, .last_down.code]' \
		'["1/1",5e-05,50,3600,2]'
	assert_json "$stdout" '[(.cables | length), (.phy | .ports_read, (.worst | length))]' '[1,30,10]'
	links 1 --phy --metrics
	assert_matches "$stdout" 'ibsteward_phy_power_watts\{node="sw1",port="1",[^}]*direction="rx",lane="0"\} 5e-05'
	assert_eq "$(grep -c ^ibsteward_phy <<<"$stdout")" $((2 + 10 + 2 * 21))
}

test_a_run_that_is_killed_stops_asking_and_the_record_outlasts_a_reload() {
	local asked

	links 0 --phy
	fabric_set sw1 fault_class=other delay_us=100000
	run timeout -s KILL 2 ibsteward -C sfab1 links --phy
	nap 1
	fabric_get sw1 rx.other
	asked=$REPLY
	nap 5
	fabric_assert sw1 rx.other="$asked"
	fabric heal
	rmmod ib_steward
	modprobe ib_steward auto_trap=0
	after 2 h1
	links 0 --phy h1
	line_is 4 '* from the rises over 60 min'
}

# This one leaves another fabric behind.
test_planes_are_not_asked_even_if_the_sa_shows_no_xdr() {
	opensm_stop KILL
	fabric_unload
	fabric_load locals=1,1 hcas=1 planes=2
	fabric_set switches model=quantum3
	fabric_set hcas model=connectx8
	fabric_set ports speed=128 speed_supported=255 speed_enabled=255
	opensm_start sfab0 1 -s 0
	links 0 --phy h1
	assert_eq "$(grep -c 'not available: XDR ports and planes' <<<"$stdout")" 4
	fabric_assert fabric other=0
}

run_tests
