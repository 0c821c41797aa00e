#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Traps on request, as OpenSM sees them. It runs on sfab0; sfab1 sends.
# shellcheck disable=SC2154
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/trap.sh"

start_sm() {
	opensm_start "$1" 1 -s 0 -D 0x07
}

suite_setup() {
	fabric_load locals=1,1,2 hcas=1
	modprobe ib_steward
}

# The pause lets OpenSM forget the last test's traps; the module forgets by reloading.
setup() {
	use_port sfab1
	nap 6
	file_is "$dir/traps_sent" 0 || reload
	fabric heal
	fabric_reset_counts
	! opensm_running || opensm_clear_log
}

test_refused_before_any_sm() {
	assert_write_fails ENETDOWN "$trap" 129
	assert_write_fails ENETDOWN "$trap" '129 force'
	assert_write_fails EINVAL "$trap" '129 sl=1'
	assert_status 1 ibsteward trap send 129
	assert_contains "$stderr" sfab0
	assert_traps_from sfab1 0
}

both_ports_reach_the_sm() {
	local device

	for device in sfab0 sfab1; do
		use_port "$device"
		echo 129 >"$trap"
		opensm_wait "$(received 129)Port 1 "
	done
	assert_eq "$(opensm_count 'num:129')" 2
}

test_sm_started_after_the_module() {
	start_sm sfab0
	both_ports_reach_the_sm
}

test_sm_started_before_the_module() {
	reload
	both_ports_reach_the_sm
}

test_names_and_port_numbers() {
	echo local_link_integrity port=3 >"$trap"
	echo local_link_integrity 4 >"$trap"
	printf node_desc_change >"$trap"
	opensm_wait 'Trap 144 Node description update'
	assert_eq "$(opensm_count "$(received 129)Port [34] ")" 2
	assert_eq "$(opensm_count 'Forcing heavy sweep')" 0 'a true capability mask needs no sweep'

	use_port sfab2 2
	echo 130 >"$trap"
	opensm_wait "$(received 130)Port 2 "
}

test_every_trap_is_logged() {
	local -A types=([128]=1 [129]=1 [130]=1 [131]=1 [144]=4 [145]=4
		[256]=2 [257]=2 [258]=2 [259]=2)
	local number log

	for number in "${!types[@]}"; do
		echo "$number" >"$trap"
	done
	echo vendor vendor_id=0xabcdef device_id=7 data=01 >"$trap"
	opensm_wait "Received Vendor Notice type:4 vend:0xABCDEF dev:7 from LID:$lid "
	opensm_wait 'Received Generic Notice' 10
	log=$(opensm_lines 'Received Generic')
	for number in "${!types[@]}"; do
		assert_matches "$log" "type:${types[$number]} num:$number "
	done
	assert_eq "$(opensm_count "Producer:1 .* from LID:$lid ")" 10
	assert_eq "$(opensm_count 'ERR 38')" 0
}

# tshark, which judges the rest in trap.host, knows neither of these.
test_opensm_reads_144s_flags_and_259() {
	local flag log

	for flag in node_desc link_width_enabled link_speed_enabled sm_priority hierarchy_info \
		capability_mask2; do
		echo "${flag}_change" >"$trap"
	done
	echo 259 lid1=17 lid2=18 pkey=0x8005 sl=9 qp1=0x123456 qp2=0x654321 gid1=fe80::1 \
		gid2=fe80::2 lid=19 port=20 force >"$trap"
	opensm_wait 'Reporting Security Notice'
	opensm_wait 'change_flags' 6
	log=$(<"$(opensm_log)")
	for flag in 1 2 4 8 10 20; do
		assert_matches "$log" "change_flags\.+0x0*$flag"$'\n'
	done
	assert_contains "$log" 'LID1 17, LID2 18, PKey 0x8005, SL 9, QP1 0x123456, QP2 0x654321'
	assert_contains "$log" 'GID1 fe80::1, GID2 fe80::2'
	assert_matches "$log" 'sw_lid\.+19[[:space:]]+port_no\.+20'
}

test_capture_for_tshark() {
	local line

	fabric_capture_start class=sm method=5 port=sfab1
	while read -r line; do
		echo "$line force" >"$trap"
	done <<-LINES
		64 gid=fe80::64
		68 component_mask=0x0102030405060708 wait_for_repath=1
		128 producer=switch lid=0x0128
		129 toggle=1 count=0x1234 issuer_lid=0x0abc lid=0x0129 port=29
		130 lid=0x0130 port=30
		131 lid=0x0131 port=31
		link_speed_enabled_change lid=0x0144 capability_mask=0x01020304
		145 lid=0x0145 sys_image_guid=0x1112131415161718
		mkey_lid lid=0x0256 method=set attribute=sm_info modifier=0x05060708 mkey=0x2122232425262728
		mkey_dr truncated=1 path=050607
		257 lid1=1 lid2=2 pkey=0x8005 sl=9 qp1=0x123456 qp2=0x654321 gid1=fe80::1 gid2=fe80::2
		258 qkey=0x31323334
		vendor vendor_id=0xabcdef device_id=0x1234 data=c0ffee
		69 component_mask=0x0807060504030201
	LINES
	opensm_wait "$(received 69)"
	fabric_capture_pcap "$OUT/traps.pcap"
}

test_defaults_are_the_ports_own() {
	local class=/sys/class/infiniband/sfab1 guid mask

	guid=$(<"$class/sys_image_guid")
	mask=$(<"$class/ports/1/cap_mask")
	fabric_capture_start class=sm method=5 port=sfab1
	echo node_desc_change >"$trap"
	only_capture
	assert_bytes "$mad" 0 01010105 'version, class and method'
	assert_bytes "$mad" 24 0000000000000000 M_Key
	printf -v expected '840000010090%04x00000000%04x0001%08x0001' "$lid" "$lid" "$mask"
	assert_bytes "$mad" 64 "$expected"

	assert_status 0 ibsteward -C sfab1 -t 10 -j trap send 145
	assert_json "$stdout" '.notice | [.name, .lid, .sys_image_guid]' \
		"[\"sys_image_guid_change\",$lid,\"0x${guid//:/}\"]"
}

test_untruths_take_force() {
	local line

	for line in "129 lid=$((lid + 1))" '129 issuer_lid=0' '128 lid=9' '145 sys_image_guid=1' \
		'144 capability_mask=0' '144 capability_mask2=0x7777' '256 lid=9' '256 dr_slid=9' \
		'257 lid2=9' '258 gid1=fe80::1' '259 lid=9' 64 65 66 67 68 69 cc_key; do
		assert_write_fails EINVAL "$trap" "$line"
	done
	assert_status 2 ibsteward -C sfab1 trap send 129 lid=9
	assert_contains "$stderr" "lid is not the port's own, $lid; that takes force"
	assert_traps_from sfab1 0

	echo "129 lid=$lid issuer_lid=$lid port=200" >"$trap"
	echo 69 force >"$trap"
	opensm_wait "$(received 69)"
	assert_traps_from sfab1 2
}

test_all_lids_of_an_lmc_are_the_ports_own() {
	fabric_set sfab1 lmc=1
	defer fabric_set sfab1 lmc=0
	echo "145 lid=$((lid + 1))" >"$trap"
	assert_write_fails EINVAL "$trap" "145 lid=$((lid + 2))"
	assert_write_fails EINVAL "$trap" "145 lid=$((lid - 1))"
}

test_bad_lines_send_nothing() {
	local line

	for line in '' 127 '127 force' bogus '129 port=256' '129 port=1x' '129 colour=1' \
		'129 lid=65536 force' '257 sl=16' 2048 link_width_downgrade_change; do
		assert_write_fails EINVAL "$trap" "$line"
	done
	assert_status 2 ibsteward trap send 257 sl=16
	assert_contains "$stderr" 'sl is too large: the limit is 15'
	assert_status 2 ibsteward trap send 2048
	assert_contains "$stderr" 'InfiniBand has no trap 2048'
	assert_traps_from sfab0 0
	assert_traps_from sfab1 0
}

test_the_files_mode_is_not_enough() {
	run setpriv --bounding-set=-net_admin bash -c "echo 129 >$trap"
	assert_contains "$stderr" "${STRERROR[EPERM]}"
	assert_traps_from sfab1 0
}

test_three_outcomes() {
	assert_status 0 ibsteward -C sfab1 trap send 129
	assert_eq "$stdout" \
		'sfab1/1: trap 129 (local_link_integrity) to the subnet manager at LID 1: sent, unconfirmed'
	nap 5
	assert_traps_from sfab1 1

	fabric_set sfab1 pass_repress=1
	defer fabric_set sfab1 pass_repress=0
	assert_status 0 ibsteward -C sfab1 -j trap send mkey attribute=0x20 mkey=0x5a5a5a5a
	assert_json "$stdout" '[.outcome, .sm_lid, .notice.attribute]' '["repressed",1,"sm_info"]'
	assert_lacks "$stdout" 5a5a

	fabric_set sfab1 post_eperm=1
	defer fabric_set sfab1 post_eperm=0
	assert_write_fails EOPNOTSUPP "$trap" 130
	assert_status 1 ibsteward -C sfab1 trap send 130
	assert_contains "$stderr" 'virtual function'

	assert_eq "$(cat "$dir"/traps_{sent,unconfirmed,repressed,failed} | xargs)" '2 1 1 1'
	assert_status 0 ibsteward -j events
	assert_lacks "$stdout" 5a5a
	assert_json "$stdout" 'select(.event == "trap") | [.notice.trap, .outcome, has("reason")]' \
		$'[129,"unconfirmed",false]\n[256,"repressed",false]\n[130,"failed",true]'
}

test_a_write_does_not_wait_for_the_sm() {
	opensm_signal STOP
	defer opensm_signal CONT
	echo 131 >"$trap"
	assert_file "$dir/traps_sent" 1
	assert_file "$dir/traps_unconfirmed" 0
}

test_killing_the_tool_leaves_the_trap_unconfirmed() {
	ibsteward -C sfab1 -t 600000 trap send 131 &
	wait_for file_is "$dir/traps_sent" 1
	kill -KILL $!
	wait $! 2>/dev/null || true
	wait_for -t 2 file_is "$dir/traps_unconfirmed" 1
}

test_tracepoint() {
	local tracing=/sys/kernel/tracing

	[[ -e $tracing/events ]] || mount -t tracefs none $tracing ||
		skip 'the kernel has no tracefs'
	echo 1 >$tracing/events/ib_steward/ib_steward_trap/enable
	defer write_to $tracing/events/ib_steward/ib_steward_trap/enable 0
	echo 258 qkey=0x5a5a5a5a force >"$trap"
	nap 2
	run cat $tracing/trace
	assert_contains "$stdout" 'sfab1/1 posted generic=1 trap=258 sm_lid=1 automatic=0 forced=1'
	assert_contains "$stdout" 'sfab1/1 unconfirmed generic=1 trap=258'
	assert_lacks "$stdout" 5a5a
}

test_identical_traps_stop_short() {
	local i

	for i in {1..8}; do
		echo 129 >"$trap"
		nap 4.5
	done
	assert_write_fails EBUSY "$trap" 129
	assert_status 1 ibsteward -C sfab1 trap send 129
	assert_contains "$stderr" 'repeats too often (8 in 65 s); wait 29 s'
	assert_file "$dir/traps_refused" 2
	echo 130 >"$trap"

	# A script that never gives up.
	for i in {1..120}; do
		echo 129 2>/dev/null >"$trap" || true
		nap 0.5
	done
	assert_between "$(opensm_count "$(received 129)")" 15 16
	assert_eq "$(opensm_count "$NOISE")" 0
}

test_a_stalled_sm_finds_no_storm_in_its_backlog() {
	local i

	opensm_signal STOP
	defer opensm_signal CONT
	for i in {1..20}; do
		echo 129 2>/dev/null >"$trap" || true
		((i % 4)) || nap 12
	done
	opensm_signal CONT
	opensm_wait "$(received 129)" 8
	nap 1
	assert_eq "$(opensm_count "$NOISE")" 0
}

test_budget() {
	local i

	for i in {1..30}; do
		echo "145 count=$i" >"$trap"
	done
	assert_write_fails EBUSY "$trap" 130
	assert_status 1 ibsteward -C sfab1 trap send 130
	assert_contains "$stderr" 'budget (32 at once, then one per 5 s)'
	assert_eq "$(cat "$dir"/{trap_budget,traps_refused} | xargs)" '0 2'
	assert_file /sys/class/infiniband/sfab0/steward/1/trap_budget 30

	echo 145 force >"$trap"
	nap 5
	echo 130 >"$trap"
	assert_write_fails EBUSY "$trap" 131
	assert_traps_from sfab1 32
}

test_sweeps_end_with_the_budget() {
	local i

	for i in {1..100}; do
		echo "128 count=$i" 2>/dev/null >"$trap" || true
		nap 0.2
	done
	assert_between "$(opensm_count 'Forcing heavy sweep')" 33 34 '30, and one each 5 s'
	opensm_clear_log
	nap 30
	assert_eq "$(opensm_count 'INITIATING')" 0 'sweeps after the last trap'
}

# This also shows that the tests above would have noticed any harm.
test_force_can_harm_but_nothing_adds_to_it() {
	local i

	for i in {1..11}; do
		echo 129 force >"$trap"
	done
	opensm_wait 'Marking unhealthy physical port'
	nap 50
	echo 129 force >"$trap"
	nap 30
	assert_write_fails EBUSY "$trap" 129
	nap 36
	assert_eq "$(opensm_count 'Clearing health bit')" 1
	echo 129 >"$trap"
}

# OpenSM compares CRCs, and these two notices have the same one.
test_traps_that_opensm_confuses_count_together() {
	local i twin='129 producer=0x180a4 toggle=1 count=0xa0f'

	for i in {1..4}; do
		echo 129 >"$trap"
		echo "$twin" >"$trap"
	done
	assert_write_fails EBUSY "$trap" "$twin"
	for i in {1..3}; do
		echo "$twin force" >"$trap"
	done
	opensm_wait 'Marking unhealthy physical port'
	nap 66
}

test_ibsendtrap() {
	local name

	for name in link_speed_enabled_change sys_image_guid_change mkey_lid pkey qkey; do
		assert_status 0 ibsteward ibsendtrap -C sfab1 -P 1 "$name"
		assert_eq "$stdout$stderr" ''
	done
	ln -s "$(command -v ibsteward)" "$TMP/ibsendtrap"
	"$TMP/ibsendtrap" local_link_integrity 7 --Ca sfab1 -s 9 -y 1 -t 50 -e -v -d
	opensm_wait "$(received 129)Port 7 "
	assert_eq "$(opensm_count "$(received '(144|145|256|257|258)')")" 5

	printf '# A comment\nCA=sfab1\nPort=1\nMLX_EPI=true\n' >"$TMP/ibdiag.conf"
	"$TMP/ibsendtrap" -z "$TMP/ibdiag.conf"
	opensm_wait 'Trap 144 Node description update'

	fabric_capture_start class=sm method=5 port=sfab1
	"$TMP/ibsendtrap" -C sfab1 --force mkey_dr
	only_capture
	assert_bytes "$mad" $((64 + 10 + 23)) 80 'the DR bit'
	assert_traps_from sfab1 8

	assert_status 255 "$TMP/ibsendtrap" -C nothing
	assert_contains "$stdout" 'ibsendtrap: iberror: failed: '
}

test_ibsendtrap_waits_only_until_the_trap_has_left() {
	fabric_set sfab1 pass_repress=1
	defer fabric_set sfab1 pass_repress=0 fail_sends=0
	assert_status 0 ibsteward ibsendtrap -C sfab1 local_link_integrity
	assert_eq "$(cat "$dir"/traps_{sent,unconfirmed,repressed,failed} | xargs)" '1 1 0 0'
	opensm_wait "$(received 129)"

	fabric_set sfab1 fail_sends=1
	assert_status 255 ibsteward ibsendtrap -C sfab1 node_desc_change
	assert_contains "$stdout" 'the trap failed'
}

test_link_down() {
	fabric link sfab1 down
	assert_write_fails ENETDOWN "$trap" 129
	fabric link sfab1 up
	opensm_signal HUP
	fabric_wait_active sfab1
	echo 129 >"$trap"
	opensm_wait "$(received 129)"
}

test_follows_a_new_sm() {
	opensm_stop
	start_sm sfab2
	echo 129 >"$trap"
	opensm_wait "$(received 129)"
	opensm_stop
}

test_forced_flood_is_bounded() {
	local i

	for i in {1..200}; do
		echo "145 count=$i force" >"$trap"
	done
	nap 0.1
	assert_between "$(<"$dir/traps_unconfirmed")" 136 199 'traps that did not wait'
	nap 20
	assert_file "$dir/traps_unconfirmed" 200
	# There were too many runs to tell which the SM still remembers.
	assert_write_fails EBUSY "$trap" '145 count=200'
	echo 129 >"$trap"
	nap 50
	echo '145 count=200' >"$trap"
}

test_roce_has_no_subnet_manager() {
	modprobe -a dummy rdma_rxe
	ip link add ether0 type dummy
	ip link set ether0 up
	rdma link add rxe0 type rxe netdev ether0
	defer ip link del ether0
	assert_write_fails EOPNOTSUPP /sys/class/infiniband/rxe0/steward/1/trap '129 force'
	assert_status 1 ibsteward -C rxe0 trap send 129
	assert_contains "$stderr" 'RoCE has no subnet manager'
}

run_tests
