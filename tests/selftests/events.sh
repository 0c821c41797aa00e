#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The history, its readers, and Reports that the test makes up. There is no
# subnet manager: h1 stands in for its address.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/inform.sh"

SM_LID=7
GID_IN=830000040040
INTEGRITY=810000010081

suite_setup() {
	fabric_load preset=1
	fabric_set locals sm_lid=$SM_LID
}

teardown() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
}

# listen [PARAMETER...]: with no SA a subscription waits, but Reports are taken.
listen() {
	modprobe ib_steward "$@"
	ibsteward -C sfab0 notice subscribe >/dev/null
	fabric_reset_counts
}

# numbered FIRST LAST: Reports of trap 129 whose LID is their number.
numbered() {
	local n mad

	ib_notice $INTEGRITY 9 0000NNNN01
	report_mad 1 "$REPLY"
	mad=${REPLY/NNNN/%04x}
	for ((n = $1; n <= $2; n++)); do
		# shellcheck disable=SC2059
		printf "inject h1 sfab0 $mad\n" "$n"
	done >"$FABRIC_DIR/ctl"
	fabric_wait sfab0 "tx.sa.report_resp=$2"
}

# follow FILE [ARGUMENT...]: sets $follower.
follow() {
	ibsteward -j events --follow "${@:2}" >"$1" 2>"$1.err" &
	follower=$!
	defer kill -KILL $follower 2>/dev/null
	wait_for records_match "socket=[0-9]+"
}

file_has() {
	[[ $(<"$1") == *"$2"* ]]
}

test_empty_history_prints_nothing() {
	modprobe ib_steward
	assert_status 0 ibsteward events
	assert_eq "$stdout" ''
	assert_status 1 ibsteward events --since 5
	assert_contains "$stderr" 'no event with that number'
	assert_status 1 ibsteward events --follow --since 5
	assert_contains "$stderr" 'no event with that number'
}

test_text_and_json() {
	local year

	listen
	numbered 1 1
	printf -v year '%(%Y)T'
	assert_matches "$(ibsteward events)" "^$year-..-..T..:..:..\.[0-9]{6}Z #1 sfab0/1 report \
id=1 from_lid=7 notice: name=local_link_integrity generic=1 trap=129 type=urgent producer=hca \
issuer_lid=9 issuer_gid=fe80:: toggle=0 count=0 lid=1 port=1$"
	assert_json "$(ibsteward -j events)" \
		'[.sequence, .device, .port, .event, .from_lid, .notice.trap, .notice.lid]' \
		'[1,"sfab0",1,"report",7,129,1]'
}

test_history_is_bounded_and_says_what_it_lost() {
	listen max_events=100
	numbered 1 130
	assert_json "$(events_json)" \
		'.[0] == {event: "missed", count: 30} and
		 [.[1:][] | [.sequence, .notice.lid]] == [range(31; 131) | [., .]]'
	MARK=128
	assert_json "$(events_json)" '[.[].sequence]' '[129,130]'
}

test_bad_history_size_is_refused() {
	refute modprobe ib_steward max_events=15 2>/dev/null
	refute modprobe ib_steward max_events=1048577 2>/dev/null
}

test_follow_joins_history_and_stream() {
	listen
	numbered 1 80
	numbered 81 240 &
	follow "$TMP/out"
	wait_for file_has "$TMP/out" '"sequence":240,'
	assert_json "$(jq -s . "$TMP/out")" '[.[].sequence] == [range(1; 241)]'
}

test_stopped_reader_is_told_what_it_missed() {
	listen max_events=16
	follow "$TMP/out"
	kill -STOP $follower
	numbered 1 100
	kill -CONT $follower
	wait_for file_has "$TMP/out" '"sequence":100,'
	# shellcheck disable=SC2016
	assert_json "$(jq -s . "$TMP/out")" '
		(map(.count // 0) | add) > 0 and
		(reduce .[] as $e (1; if $e.count then . + $e.count
			elif $e.sequence == . then . + 1 else -1000 end)) == 101'
}

test_stopped_reader_does_not_hold_the_module() {
	listen
	numbered 1 400
	mkfifo "$TMP/pipe"
	exec 8<>"$TMP/pipe"
	ibsteward -j events >"$TMP/pipe" 2>/dev/null &
	local blocked=$!
	defer kill -KILL $blocked
	follow "$TMP/out"
	kill -STOP $follower
	nap 3
	assert_contains "$(<"/proc/$blocked/stack")" pipe_write

	assert_file /sys/module/ib_steward/refcnt 0
	rmmod ib_steward
	kill -CONT $follower
	run wait $follower
	assert_eq "$status" 1
	assert_contains "$(<"$TMP/out.err")" 'module was unloaded'
}

test_filters() {
	listen
	ibsteward -C sfab0 notice subscribe generic=0 >/dev/null
	ibsteward -C sfab2 -P 2 notice subscribe >/dev/null
	follow "$TMP/out" --trap 129 issuer_lid=20-30

	ib_notice $INTEGRITY 19 '' && inject_report h1 sfab0 1 "$REPLY"
	ib_notice $INTEGRITY 20 '' 0x55 && inject_report h1 sfab0 2 "$REPLY"
	ib_notice $GID_IN 25 '' && inject_report h1 sfab0 3 "$REPLY"
	ib_notice 040002c90081 25 '' && inject_report h1 sfab0 4 "$REPLY"
	fabric_wait sfab0 tx.sa.report_resp=4
	ib_notice $INTEGRITY 30 '' && inject_report h1 sfab2/2 5 "$REPLY"
	wait_for file_has "$TMP/out" '"sequence":5,'
	assert_json "$(jq -s . "$TMP/out")" '[.[].sequence]' '[2,5]'
	assert records_match 'kind=follow state=active notices=2 .* trap=129 issuer_lid=20 '

	local expected arguments
	while read -r expected arguments; do
		# shellcheck disable=SC2086
		assert_eq "$(ibsteward events $arguments | cut -d ' ' -f 2 | tr -d '\n')" "$expected"
	done <<-EOF
		#1#2#5 trap=local_link_integrity
		#3 producer=class_manager type=subnet_management
		#4 vendor_id=0x2c9 device_id=0x81
		#2 issuer_gid=fe80::55
		#5 -C sfab2
		#1#2#3#4 -P 1
	EOF
}

test_listener_is_a_record() {
	modprobe ib_steward
	follow "$TMP/out" -C sfab1 -P 1
	assert records_match '^id=1 kind=follow device=sfab1 port=1 '
	ibsteward notice remove 1
	run wait $follower
	assert_eq "$status" 1
	assert_contains "$(<"$TMP/out.err")" 'listener was removed'

	follow "$TMP/out"
	kill $follower
	wait_for records_match '^$'
}

test_followers_are_listed_under_the_device_that_they_follow() {
	local expected arguments

	modprobe ib_steward
	follow "$TMP/1" -C sfab1 -P 1
	follow "$TMP/2" -C sfab2
	wait_for records_match id=2
	follow "$TMP/3" -P 2
	wait_for records_match id=3
	while read -r expected arguments; do
		# shellcheck disable=SC2086
		assert_json "$(ibsteward -j $arguments notice list)" '[.records[].id]' "$expected"
	done <<-EOF
		[] -C sfab0
		[1] -C sfab1
		[2] -C sfab2 -P 1
		[2,3] -C sfab2
		[1,2,3]
	EOF
}

test_device_in_another_namespace_leaves_no_events() {
	local holder

	rdma system set netns exclusive
	defer rdma system set netns shared
	unshare -n sleep 600 &
	holder=$!
	defer wait_for test -e /sys/class/infiniband/sfab1
	defer kill $holder
	mkdir -p /run/netns
	wait_for file_is /proc/$holder/comm sleep
	ln -s /proc/$holder/ns/net /run/netns/other
	defer rm /run/netns/other

	modprobe ib_steward
	ibsteward -C sfab1 notice subscribe >/dev/null
	rdma dev set sfab1 netns other
	assert records_match '^$'
	events_mark

	nsenter -t $holder -n unshare -m sh -c \
		'mount -t sysfs none /sys && echo 129 >/sys/class/infiniband/sfab1/steward/1/trap'
	fabric flap sfab1 count=1 down_ms=50 active=1
	echo 129 >/sys/class/infiniband/sfab0/steward/1/trap
	events_expect 1 'sfab0/1 trap'
	events_expect 0 sfab1
}

test_every_notice_is_decoded_and_keys_are_blanked() {
	local key=1122334455667788 gid=fe800000000000000000000000000042 tid=0 head details

	listen
	ibsteward -C sfab0 notice subscribe generic=0 >/dev/null
	while read -r head details _; do
		ib_notice "$head" 9 "$details"
		inject_report h1 sfab0 $((++tid)) "$REPLY"
	done <<-EOF
		830000040040 000000000000$gid
		830000040041 000000000000$gid
		830000040042 000000000000$gid
		830000040043 000000000000$gid
		830000040044 00000000000000ff
		830000040045 00000000000000ff
		810000020080 0005
		810000010081 0000000903
		810000010082 0000000904
		810000020083 0000000905
		840000010090 0000000900010251086a0001
		840000010091 0000000900000102030405060708
		820000010100 0000000900000200001500000003$key
		820000010101 00000009000a0000800130000011
		820000010102 00000009000a${key:0:8}30000011
		820000020103 ffff0009000a8001
		840000010457 c0ffee
		040002c91234 deadbeef
	EOF
	fabric_wait sfab0 tx.sa.report_resp=$tid

	local json
	json=$(events_json)
	assert_json "$json" '[.[].notice.trap]' \
		'[64,65,66,67,68,69,128,129,130,131,144,145,256,257,258,259,1111,null]'
	assert_json "$json" '[.[].notice] | [(.[0:4][].gid), .[4].component_mask, .[6].lid,
		.[7:10][].port, .[10].capability_mask, .[10].node_desc_change, .[11].sys_image_guid,
		.[12].method, .[12].attribute, .[12].modifier, .[13].pkey, .[13].sl, .[14].qp1,
		.[15].lid2, .[16].data[0:6], .[17].vendor_id, .[17].data[0:8]] | join(" ")' \
		"fe80::42 fe80::42 fe80::42 fe80::42 0x00000000000000ff 5 3 4 5 $((0x0251086a)) true \
0x0102030405060708 set port_info 3 $((0x8001)) 3 17 10 c0ffee 713 deadbeef"
	assert_lacks "$json$(ibsteward events)" "${key:0:8}"
	assert_json "$json" '[.[].notice | has("mkey") or has("qkey")] | any' false
}

test_report_is_answered_with_its_own_tid_and_a_resend_shows_once() {
	local notice

	listen
	ib_notice $GID_IN $SM_LID '' && notice=$REPLY
	fabric_capture_start method=0x86
	inject_report h1 sfab0 0x1122334455667788 "$notice" src_qp=1 sl=3
	inject_report h1 sfab0 0x1122334455667788 "$notice"
	fabric_wait sfab0 tx.sa.report_resp=2
	fabric_capture_read
	assert_contains "${CAPTURE[0]}" ' dlid=7 sl=3 '
	fabric_capture_bytes 0 0 18
	assert_eq "$REPLY" 010302860000000011223344556677880002
	events_expect 1 report

	# The same notice under a new id has happened again.
	inject_report h1 sfab0 5 "$notice"
	events_expect 2 report
	assert_counts sfab0 reports=2 duplicates=1
}

test_malformed_and_unsolicited_reports_are_counted() {
	local notice

	listen
	ib_notice $GID_IN $SM_LID '' && notice=$REPLY
	inject_report h2 sfab0 1 "$notice"
	report_mad 2 "$notice" 3 && fabric inject h1 sfab0 "$REPLY"
	report_mad 3 "${notice:0:158}" && fabric inject h1 sfab0 "$REPLY" len=135
	report_mad 4 '' && fabric inject h1 sfab0 "${REPLY:0:48}" len=24
	ib_notice 040002c91234 9 '' && inject_report h1 sfab0 5 "$REPLY"
	events_expect 0 report
	assert_counts sfab0 reports=0 unsolicited=1 malformed=3 unmatched=1
	assert fabric_is sfab0 tx.sa.report_resp=1
}

test_records_are_bounded_and_found_by_content() {
	local n

	modprobe ib_steward
	fabric link sfab1 down
	defer fabric link sfab1 up
	for ((n = 1; n <= 64; n++)); do
		ibsteward -C sfab1 notice subscribe trap=$n
	done >/dev/null
	assert_status 1 ibsteward -C sfab1 notice subscribe trap=65
	assert_contains "$stderr" '64 inform records'
	assert_status 0 ibsteward -C sfab1 notice subscribe generic=1 trap=7 type=0xffff
	assert_matches "$stdout" '^id=7 .* state=waiting reason=.*down'

	ibsteward notice unsubscribe trap=7
	assert_status 1 ibsteward notice unsubscribe trap=7
	assert_status 1 ibsteward notice remove 7
	assert_contains "$stderr" 'no record 7'
	assert_json "$(ibsteward -j notice list)" '[.records[].filter.trap] == [range(1; 65)] - [7]'
	assert_json "$(ibsteward -j -C sfab0 notice list)" .records '[]'
}

test_sources_are_bounded() {
	modprobe ib_steward
	seq 49152 | sed 's/^/guid:0x/' >"$TMP/many"
	head -n 6000 "$TMP/many" >"$TMP/some"
	assert_status 0 ibsteward -C sfab0 notice collect "@$TMP/some" guid:0x1
	assert_contains "$stdout" source_count=6000
	assert_status 0 ibsteward -j -C sfab0 notice collect guid:0x6000 "@$TMP/some"
	assert_matches "$stdout" '^."id":1,.*"sources":."0x0000000000000001",.*,"0x0000000000006000"..$'
	tail -n 43153 "$TMP/many" >"$TMP/rest"
	assert_status 2 ibsteward -C sfab0 notice collect "@$TMP/rest"
	assert_contains "$stderr" 'at most 49152 sources'
}

test_listeners_are_bounded() {
	local n

	[[ $SOAK == 1 ]] || skip 'starts 64 processes; make soak runs it'
	modprobe ib_steward
	for ((n = 0; n < 64; n++)); do
		ibsteward events --follow 2>/dev/null &
	done
	wait_for records_match id=64
	assert_status 1 ibsteward events --follow
	assert_contains "$stderr" '64 sockets follow events already'
}

test_source_that_cannot_be_looked_up_is_not_trusted() {
	modprobe ib_steward
	fabric_guid h2
	ibsteward -C sfab0 notice collect "guid:$REPLY" >/dev/null
	ib_notice $INTEGRITY 8 '' "$REPLY"
	inject_report h2 sfab0 1 "$REPLY"
	events_expect 0 report
	assert_counts sfab0 unsolicited=1
	assert_status 1 ibsteward -C sfab0 notice collect 8
	assert_contains "$stderr" 'name the port as guid:'
}

test_lids_beyond_the_fabric_are_refused() {
	modprobe ib_steward
	assert_status 2 ibsteward notice subscribe issuer_lid=0x10001
	assert_contains "$stderr" 'issuer_lid must be 1 to 49151'
	assert_status 2 ibsteward notice subscribe issuer_lid=5-0xc000
	assert_contains "$stderr" 'issuer_lid_end must be'
	assert_status 1 ibsteward notice forward guid:0x5 pkey=0x8123
	assert_contains "$stderr" 'not in partition 0x8123'
	assert records_match '^$'
}

test_report_method_is_claimed_only_while_needed() {
	modprobe ib_steward
	ibsteward -C sfab0 notice forward guid:0x5 >/dev/null
	assert sa_client sfab0 1 probe
	ibsteward -C sfab0 notice collect guid:0x5 >/dev/null
	ibsteward -C sfab0 notice collect guid:0x6 >/dev/null
	ibsteward notice remove 2
	refute sa_client sfab0 1 probe 2>/dev/null
	ibsteward notice remove 3

	sa_client sfab0 1 own >"$TMP/owner" &
	defer kill $!
	wait_for file_is "$TMP/owner" owned
	assert_status 1 ibsteward -C sfab0 notice subscribe
	assert_contains "$stderr" 'another program or module owns the SA Report method'
	refute records_match subscribe
}

test_congestion_traps_are_repressed_and_show_no_key() {
	local key=0x1122334455667788

	modprobe ib_steward
	fabric_set h2 cc_key=0x77 cc_key_protect=1 cc_trap_lid=1
	defer fabric_set h2 cc_key=0 cc_key_protect=0 cc_trap_lid=0
	fabric_reset_counts
	refute ibccquery -C sfab1 -t 50 -c $key CI 8 >/dev/null 2>&1
	events_expect 0 cc_trap
	assert fabric_is sfab0 tx.cc.repress=0

	ibsteward -C sfab0 notice listen-cc >/dev/null
	fabric_capture_start class=cc
	fabric inject sfab1 h2 "01210201$(printf %024d 1)0011000000000000${key#0x}"
	events_expect 1 'sfab0/1 cc_trap id=1 from_lid=8 notice: .* trap=0 .* lid=2 .*method=get '
	assert_contains "$(<"$TMP/events")" cc_attribute=0x0011
	assert_lacks "$(<"$TMP/events")$(events_json)" 11223344

	# The violation, the trap, and the repress with the trap's id and notice.
	fabric_capture_read
	assert_eq "${#CAPTURE[@]}" 3
	assert_contains "${CAPTURE[2]}" 'method=0x07'
	fabric_capture_bytes 1 8 136
	local trap=$REPLY
	fabric_capture_bytes 2 8 136
	assert_eq "$REPLY" "$trap"
	assert_counts sfab0 cc_traps=1
}

test_unload_is_quick_with_a_dead_sm_and_many_ports() {
	local device port before after

	fabric_unload
	fabric_load preset=1 locals=2,2,2,2,2,2
	fabric_lid h1
	fabric_set locals "sm_lid=$REPLY"
	fabric_set h1 dead=1
	modprobe ib_steward
	for device in sfab{0..5}; do
		for port in 1 2; do
			ibsteward -C "$device" -P $port notice subscribe >/dev/null &
		done
	done
	wait
	fabric_capture_start attr=3
	now_ms before
	rmmod ib_steward
	now_ms after
	assert_between $((after - before)) 0 2000 milliseconds

	# Byte 79 is Subscribe; every port has tried.
	assert_eq "$(grep -E 'mad=.{158}00' "$FABRIC_DIR/capture" | cut -d ' ' -f 2 | sort -u | wc -l)" 12
}

test_an_active_port_without_an_sm_takes_no_trap() {
	modprobe ib_steward
	defer fabric_set sfab1 sm_lid=$SM_LID
	fabric_set sfab1 sm_lid=0
	fabric_assert sfab1 state=4
	assert_write_fails ENETDOWN /sys/class/infiniband/sfab1/steward/1/trap '129 force'
}

test_a_port_that_needs_a_grh() {
	fabric_unload
	fabric_load preset=1 grh_required=2
	fabric_set locals sm_lid=$SM_LID
	modprobe ib_steward
	fabric_capture_start class=sa method=2
	ibsteward -C sfab1 notice subscribe >/dev/null
	fabric_capture_read
	assert_matches "${CAPTURE[0]}" ' grh=1 .* dgid=fe80::200:0:0:2 '
	assert_status 1 ibsteward -C sfab1 -t 50 cc get 8 info
	assert_contains "$stderr" 'needs a GRH'
}

run_tests
