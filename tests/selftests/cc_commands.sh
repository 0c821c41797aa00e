#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "cc get" and "cc set" on a subnet that OpenSM guards with M_Keys. Debian's
# ibccquery, or the node's own memory, is the witness.
# shellcheck disable=SC2154  # name_lids and run set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

M_KEY=0x6d6b6579
CC_KEY=0x5ec2e7c0ffee1234
ZEROS=00000000000000000000000000000000

suite_setup() {
	fabric_load locals=1,1 hcas=8
	modprobe ib_steward
	printf 'm_key %s\nm_key_protection_level 2\n' $M_KEY >"$TMP/opensm.conf"
	opensm_start sfab1 1 -F "$TMP/opensm.conf"
	fabric_wait_active locals
	name_lids sfab0 sw0 sw1 h{1..8}
}

setup() {
	fabric heal
	fabric_set all cc=ok cc_key=0 cc_key_protect=0 cc_ports_per_block=48
	fabric_reset_counts
}

# A NodeInfo SMP from us would count as a violation, here or in any other test.
teardown() {
	fabric_all all mkey_violations=0 || fail 'an M_Key violation was counted'
}

test_m_keys_are_on() {
	defer fabric_set sw0 mkey_violations=0
	assert_status 255 ibccquery -t 50 SP "$sw0" 1
	refute fabric_is sw0 mkey_violations=0
}

test_table_limits() {
	local limit

	for limit in 63 64 127 255; do
		make_table $((limit + 1)) "$limit"
		cc_ok set "$h1" table "$TABLE"
		assert_they_read "$TABLE_VALUES" CT "$h1"
		cc_json get "$h1" table
		shows "table:{limit:$limit,entries:[$TABLE]}"
	done
}

test_table_of_one_entry() {
	cc_ok set "$h1" table 2:77
	assert_matches "$stdout" "^LID $h1 \(hca.*\): applied$"
	assert_they_read 0 CT "$h1"
	raw_is h1 0x17 0 0 00000000804d0000
	cc_json get "$h1" table
	assert_contains "$stdout" '"table":{"limit":0,"entries":["2:77"]}'
}

test_table_blocks_carry_the_final_limit_and_are_read_back() {
	local i seen=''

	make_table 128
	fabric_capture_start class=cc attr=0x17
	cc_ok set "$h1" table "$TABLE"
	fabric_capture_read
	for i in "${!CAPTURE[@]}"; do
		fabric_capture_bytes "$i" 3 1
		[[ $REPLY != 81 ]] || continue
		seen+=" $REPLY"
		fabric_capture_bytes "$i" 23 1
		seen+=/$REPLY
		[[ $seen != *02/?? ]] || { fabric_capture_bytes "$i" 64 2 && seen+=/$REPLY; }
	done
	assert_eq "$seen" ' 02/00/007f 02/01/007f 01/00 01/01' 'method/block/limit'
}

test_table_too_long() {
	make_table 257
	cc_fails too_long 256 set "$h1" table "$TABLE"
	assert_contains "$stderr" 257
	assert_sent 0 cc.set
}

test_table_is_plotted() {
	cc_ok set "$h1" table 0:0 0:100,1:400 0:400
	cc_ok get "$h1" table
	assert_matches "$stdout" '0 +0:0 +0:100 +1:400 +0:400'
	assert_contains "$stdout" '400 |   #'
	assert_contains "$stdout" '| ###'
}

test_ca_changes_only_what_is_named() {
	assert ibccconfig CS "$h2" 1 0xffff 10 20 30 40
	cc_ok set "$h2" ca sl=0,1 timer=65535 increase=1 sl=15 min=255
	their_values CS "$h2"
	assert_eq "${THEIRS[0]}" 0x0001 port_control
	assert_eq "${THEIRS[*]:2:15}" '0 65535 1 30 40 1 65535 1 30 40 2 10 20 30 40'
	assert_eq "${THEIRS[*]:72}" '14 10 20 30 40 15 10 20 30 255'

	cc_ok set "$h2" ca port_control=0
	cc_ok set "$h2" ca trigger_threshold=7 sl=all
	cc_ok get "$h2" ca
	assert_matches "$stdout" 'sl=0-1 timer=65535 \(67107.84 us\) increase=1 trigger_threshold=7'
	assert_matches "$stdout" 'sl=2-14 timer=10 '
	cc_json get "$h2" ca sl=1,15
	shows port_control:0, 'sl:[{sl:1,timer:65535,increase:1,trigger_threshold:7,min:40},{sl:15,' \
		'{sl:15,timer:10,increase:20,trigger_threshold:7,min:255}]'
}

test_switch_changes_only_what_is_named() {
	assert ibccconfig SS "$sw0" 0x1f 0x6 0x18 3 4 5 1:6 7
	cc_ok set "$sw0" switch threshold=15 starvation_delay=3:16383
	their_values SS "$sw0"
	assert_eq "${THEIRS[*]:1}" "$ZEROS${ZEROS:2}06 $ZEROS${ZEROS:2}18 0x0f 4 0x05 0xffff 7"

	cc_ok set "$sw0" switch victim_mask=0,31-33,255 credit_mask=0x1$ZEROS marking_rate=65535
	their_values SS "$sw0"
	assert_eq "${THEIRS[*]:1}" \
		"80${ZEROS:11}${ZEROS}380000001 ${ZEROS:1}1$ZEROS 0x0f 4 0x05 0xffff 65535"
	cc_ok get "$sw0" switch
	assert_matches "$stdout" 'victim_mask +0,31-33,255'
	assert_matches "$stdout" 'packet_size +4 [^:]*bytes'
}

# each_port_changes_alone PORTS_PER_BLOCK [OPTION...]
each_port_changes_alone() {
	local per=$1 port block expected=() word

	for block in $(seq 0 $((64 / per))); do
		fabric cc sw0 0x15 "$block" 00
		fabric cc sw0 0x15 "$block"
		expected[block]=$REPLY
	done
	for port in 0 31 32 33 47 48 64; do
		cc_ok set "$sw0" switch-port port="$port" valid=1 threshold=15 packet_size="$port" \
			"${@:2}"
		printf -v word 8f%02x0000 "$port"
		block=${expected[port / per]}
		expected[port / per]=${block:0:port % per * 8}$word${block:port % per * 8 + 8}
		for block in "${!expected[@]}"; do
			raw_is sw0 0x15 "$block" 0 "${expected[block]}"
		done
	done
	cc_json get "$sw0" switch-port "${@:2}"
	assert_json "$stdout" \
		'.nodes[0].switch_port | [length, (.[] | select(.valid) | .port, .packet_size)]' \
		'[65,0,0,31,31,32,32,33,33,47,47,48,48,64,64]'
}

test_switch_ports_48_to_a_block() {
	each_port_changes_alone 48
	assert_they_read '1 0 0x0f 31 0' -y $M_KEY SP "$sw0" 31
}

test_switch_ports_32_to_a_block() {
	fabric_set sw0 cc_ports_per_block=32
	each_port_changes_alone 32 --ports-per-block 32
	cc_fails mismatch 'port 32' set "$sw0" switch-port port=32 marking_rate=1 --ports-per-block 48
}

test_a_switch_port_s_place_is_never_guessed() {
	local advice='give --ports-per-block' port

	fabric_set sw0 cc_ports_per_block=32
	echo 'cc_sw_port_cong_setting_threshold 1,50 9' >"$TMP/profile"
	fabric_reset_counts
	for port in 32 50; do
		cc_fails unknown_blocks "$advice" set "$sw0" switch-port port="$port" threshold=3
		cc_fails unknown_blocks "$advice" get "$sw0" switch-port port="$port"
	done
	cc_fails unknown_blocks "$advice" set --dry-run "$sw0" switch-port port=50 threshold=3
	cc_fails unknown_blocks "$advice" get "$sw0" switch-port port=1,50
	cc_fails unknown_blocks "$advice" apply "$TMP/profile" "$sw0"
	cc_fails unknown_blocks "$advice" apply --dry-run "$TMP/profile" "$sw0"
	assert_status 255 ibsteward ibccconfig SP "$sw0" 50 1 0 9 0 0
	assert_contains "$stderr" "$advice"
	assert_sent 0 cc.set

	cc_ok set "$sw0" switch-port port=31 threshold=3
	cc_ok get "$sw0" switch-port port=1,31
	assert_status 1 ibsteward -j cc get "$sw0" switch-port
	assert_json "$stdout" '[(.nodes[0].switch_port | length), has("incomplete")]' '[32,true]'
	assert_status 1 ibsteward cc audit "$sw0"
	assert_contains "$stderr" "$advice"
	assert_status 255 ibsteward ibccquery SP "$sw0"
	assert_contains "$stdout" "$advice"
}

test_ports_whose_place_is_not_known_are_marked_as_unsaved() {
	fabric_set sw0 cc_ports_per_block=32
	assert_status 1 ibsteward cc save "$sw0" "$sw1"
	assert_json "$stdout" '[.unsaved, (.ports[] | .unsaved_ports), (.states[].switch_port | length)]' \
		'[1,"32-64",null,32,37]'
	echo "$stdout" >"$TMP/saved.json"
	assert_status 1 ibsteward cc diff "$TMP/saved.json"
	assert_contains "$stderr" "the snapshot lacks a switch's ports above 31"
	assert_status 1 ibsteward cc diff "$TMP/saved.json" "$TMP/saved.json"
	assert_status 0 ibsteward cc apply --dry-run "$TMP/saved.json"
	assert_status 0 ibsteward cc apply "$TMP/saved.json"
	cc_ok save "$sw0" --ports-per-block 32
	assert_json "$stdout" '[.unsaved, (.states[0].switch_port | length)]' '[0,65]'
}

test_a_high_port_is_taken_back_however_the_switch_refuses_a_block() {
	local before

	fabric_get sw1 cc_digest
	before=$REPLY
	echo 'cc_sw_port_cong_setting_threshold 33 13' >"$TMP/profile"
	fabric_set sw1 reply_attr=0x15 reject=1 reject_status=0x0c
	cc_ok apply "$TMP/profile" "$sw1"
	fabric heal
	fabric_get sw1 cc_digest
	assert_ne "$REPLY" "$before"
	cc_ok undo --last
	fabric_assert sw1 "cc_digest=$before"
}

test_taking_back_changes_no_other_port_above_31() {
	local before

	fabric_set sw0 cc_ports_per_block=32
	cc_ok set "$sw0" switch-port port=31-64 valid=1 threshold=5 --ports-per-block 32
	fabric_get sw0 cc_digest
	before=$REPLY

	printf '%s\n' 'cc_sw_port_cong_setting_threshold 31 9' 'cc_cct 0:0,0:77' >"$TMP/profile"
	fabric_set h1 cc=echo
	assert_status 1 ibsteward cc apply --rollback-on-failure "$TMP/profile" "$sw0" "$h1"
	assert_contains "$stdout" restored
	fabric_assert sw0 "cc_digest=$before"

	cc_ok apply "$TMP/profile" "$sw0"
	cc_ok undo --last
	fabric_assert sw0 "cc_digest=$before"
	echo 'cc_sw_port_cong_setting_threshold 50 9' >"$TMP/profile"
	cc_ok apply "$TMP/profile" "$sw0" --ports-per-block 32
	raw_is sw0 0x15 1 72 89
	cc_ok undo --last
	fabric_assert sw0 "cc_digest=$before"
}

test_switch_port_lists() {
	cc_ok set "$sw1" switch-port port=1-36 valid=1 marking_rate=9 port=33 control_type=1
	cc_ok get "$sw1" switch-port
	assert_matches "$stdout" 'port=1-32,34-36 valid=[^ ]+ control_type=0 .*marking_rate=9'
	cc_json get "$sw1" switch-port port=33
	shows '[{port:33,valid:true,control_type:1,threshold:0,packet_size:0,marking_rate:9}]'
	cc_json get "$sw1" switch-port port=0,36
	shows '[{port:0,' 'marking_rate:0},{port:36,' 'marking_rate:9}]'
}

test_no_such_port() {
	cc_fails no_port 37 set "$sw1" switch-port port=1,37 valid=1
	cc_fails no_port 37 get "$sw1" switch-port port=37
	cc_fails no_port 37 get "$sw1" switch-port port=36-37
	assert_sent 0 cc.set
}

test_trap_destination() {
	cc_ok set "$h3" class-port-info trap_lid=9 trap_qp=1 trap_qkey=0x80010000 trap_pkey=0xffff \
		trap_gid=fe80::7 trap_traffic_class=2 trap_flow_label=0xfffff trap_hop_limit=4
	cc_ok set "$h3" class-port-info trap_sl=15
	their_values CP "$h3"
	assert_eq "${THEIRS[*]:13}" \
		"fe80${ZEROS:5}7 0x02 15 0x0fffff 9 0xffff 4 0x000001 0x80010000"
	cc_json get "$h3" class-port-info
	shows class_version:2, trap_lid:9, trap_gid:fe80::7,
}

test_bare_get_shows_all_but_the_log() {
	fabric cc_log h4 count=2 slid=11 dlid=12 sl=5 qp=13 remote_qp=14 service=3
	cc_ok get "$h4"
	shows_attributes 'class_port_info info key ca table timestamp'
	assert_matches "$stdout" 'table_blocks +4 .*timestamp +[1-9][0-9]* .*1.024 us'
	cc_ok get "$sw0"
	shows_attributes 'class_port_info info key switch switch_port timestamp'

	cc_json get "$h4" log
	shows 'log:{type:hca,' count:2, 'sls:[5],'
	shows '[{local_lid:11,local_qp:13,remote_lid:12,remote_qp:14,sl:5,service:ud,timestamp:'
}

test_switch_log() {
	fabric cc_log sw0 count=1 slid=21 dlid=22 sl=3 port=33
	cc_ok get "$sw0" log
	assert_matches "$stdout" 'ports +33'
	assert_contains "$stdout" 'slid=21 dlid=22 sl=3 timestamp='
}

test_destinations() {
	local guid gid

	fabric_guid h5 && guid=$REPLY
	fabric_gid h5 && gid=$REPLY
	cc_ok set self table 0:0,0:51
	assert_they_read '1 0 0 0 1 0 51' CT "$sfab0"
	cc_ok set "guid:$guid" table 0:0,0:52
	assert_they_read '1 0 0 0 1 0 52' CT "$h5"

	fabric_capture_start class=cc method=2
	cc_ok set "gid:$gid" table 0:0,0:53
	fabric_capture_read
	assert_contains "${CAPTURE[0]}" " grh=1 "
	assert_contains "${CAPTURE[0]}" " dlid=$h5 "
	assert_they_read '1 0 0 0 1 0 53' CT "$h5"

	assert_status 1 ibsteward cc get guid:0x1234 info
	assert_contains "$stderr" 1234
}

test_several_destinations() {
	cc_json set all ca sl=9 timer=99
	assert_json "$stdout" '[(.nodes | map(select(.applied)) | length), .passed_over]' '[10,2]'
	raw_is h8 0x16 0 76 0063

	fabric_set h6 cc=silent
	assert_status 1 ibsteward -j -t 50 cc get all info
	assert_json "$stdout" '.nodes | [length, map(.lid) == (map(.lid) | sort),
		(.[] | select(.failure) | .lid)]' "[12,true,$h6]"

	# Once one node has been written to, too long a table is no longer just bad input.
	fabric_set h7 cct_blocks=1
	defer fabric_set h7 cct_blocks=4
	make_table 65
	assert_status 1 ibsteward cc set "$h7,$h8" table "$TABLE"
	assert_they_read "$TABLE_VALUES" CT "$h8"
}

test_partition_and_service_level() {
	fabric_set sfab0 pkeys=0x8001,0xffff
	fabric_set h1 pkeys=0xffff,0x8001
	defer fabric_set sfab0 pkeys=0xffff
	defer fabric_set h1 pkeys=0xffff
	fabric event sfab0 pkey_change
	nap 0.2
	fabric_capture_start class=cc method=1
	cc_ok get "$h1" timestamp
	fabric_capture_read
	assert_contains "${CAPTURE[-1]}" ' sl=0 pkey=0xffff '
	cc_ok get "$h1" timestamp --pkey 0x8001 --sl 7
	fabric_capture_read
	assert_contains "${CAPTURE[-1]}" ' sl=7 pkey=0x8001 '
}

test_redirection() {
	fabric_set h5 redirect=-1 redirect_lid="$h6"
	cc_ok set "$h6" table 0:0,0:61
	cc_ok get "$h5" table
	assert_contains "$stdout" 0:61
}

test_retries() {
	fabric_set h5 busy=2
	cc_ok get "$h5" timestamp
	fabric_set h5 drop=3
	cc_ok get "$h5" timestamp -t 50 --retries 3

	fabric_set h5 drop=-1
	fabric_reset_counts
	cc_fails no_answer 'no answer' get "$h5" timestamp -t 50 --retries 4
	assert_sent 5 cc.get
	fabric_set h5 drop=0 busy=-1
	cc_fails busy busy get "$h5" timestamp -t 50
}

test_each_failure_says_what_it_is() {
	cc_fails not_switch 'not a switch' get "$h1" switch
	cc_fails not_switch 'not a switch' set "$h1" switch-port port=1 valid=1
	cc_fails not_hca 'not an HCA' set "$sw0" table 0:0
	fabric_set h1 cc=none
	cc_fails unsupported 'congestion control' get "$h1"
	fabric_set h1 cc=qib
	cc_fails qib qib set "$h1" ca sl=0 timer=1
	assert_sent 0 cc.set

	fabric_set h1 cc=ok reject=-1 reject_status=0x1c reply_method=2
	cc_fails bad_status 1c set "$h1" ca sl=0 timer=1
	shows status:28
}

test_an_echoed_set_is_not_applied() {
	cc_ok set "$h1" ca sl=3 timer=111
	cc_ok set "$h1" table 0:0,0:111
	fabric_set h1 cc=echo
	cc_fails mismatch timer set "$h1" ca sl=3 timer=222
	assert_matches "$stderr" '111.*222|222.*111'
	cc_fails mismatch 'entry 1' set "$h1" table 0:0,0:222
	assert_matches "$stderr" '0:111.*0:222|0:222.*0:111'
}

test_values_that_do_not_fit_send_nothing() {
	assert_status 2 ibsteward cc set "$h1" ca sl=0 timer=70000
	assert_status 2 ibsteward cc set "$h1" ca sl=16 timer=1
	assert_matches "$stderr" 'sl.*15'
	assert_status 2 ibsteward cc get "$h1" ca sl=16
	assert_status 2 ibsteward cc set "$h1" class-port-info trap_lid=65536
	assert_matches "$stderr" 'trap_lid.*65535'
	assert_status 2 ibsteward cc set "$h1" class-port-info redirect_lid=1
	assert_contains "$stderr" redirect_lid
	assert_status 2 ibsteward cc get "$h1" info --sl 16
	assert_sent 0 cc
}

test_keys() {
	echo "$CC_KEY # the fabric's" >"$TMP/key"
	cc_ok set "$h2" key key=@"$TMP/key" protect=1 lease=60
	assert_they_read "$CC_KEY 1 60 0" -c $CC_KEY CK "$h2"

	cc_fails no_answer key get "$h2" key -t 50 --retries 0
	cc_json get "$h2" --cc-key-file "$TMP/key"
	shows 'key:{protect:true,lease:60,violations:1}'
	export IBSTEWARD_CC_KEY=$CC_KEY
	cc_ok set "$h2" key lease=61
	cc_json get "$h2" key --show-key
	shows "key:{key:$CC_KEY,protect:true,lease:61,violations:1}"

	IBSTEWARD_NEW_CC_KEY=77 cc_ok set "$h2" key key=env violations=0
	assert_they_read '0x000000000000004d 1 61 0' -c 77 CK "$h2"
	cc_ok set "$h2" key key=0 --cc-key-file - <<<77
	assert_they_read '0x0000000000000000 1 61 0' CK "$h2"
}

test_keys_stay_secret() {
	local seen tracing=/sys/kernel/tracing

	[[ -e $tracing/trace ]] || mount -t tracefs none $tracing
	echo 1 >$tracing/events/ib_steward/enable
	defer write_to $tracing/events/ib_steward/enable 0
	fabric_set h2 cc=echo
	IBSTEWARD_NEW_CC_KEY=$CC_KEY cc_fails mismatch key set "$h2" key key=env
	seen=$stdout$stderr
	fabric_set h2 cc=ok cc_key=$CC_KEY
	IBSTEWARD_CC_KEY=$CC_KEY cc_ok get "$h2"
	seen+=$stdout$(ibsteward events)$(dmesg)$(<$tracing/trace)
	assert_contains "$seen" ib_steward_mad_post
	seen+=$(cat /sys/class/infiniband/sfab0/steward/1/* /sys/module/ib_steward/parameters/* \
		2>/dev/null || true)
	assert_lacks "${seen,,}" "${CC_KEY#0x}"
	assert_lacks "$seen" $((CC_KEY))
}

# Each round trip is slow enough for all the writers to be under way at once.
test_concurrent_sets_lose_nothing() {
	local field pids=() pid

	fabric cc sw0 0x15 0 00
	fabric_set all delay_us=300000
	for field in timer=1 increase=2 trigger_threshold=3 min=4; do
		ibsteward cc set "$h3" ca sl=2 $field >/dev/null &
		pids+=($!)
	done
	# From another port of this host, too.
	for field in 0 1 2 3; do
		ibsteward -C sfab$((field % 2)) cc set "$sw0" switch-port port=$field \
			threshold=$((field + 1)) >/dev/null &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		assert wait "$pid"
	done
	raw_is h3 0x16 0 20 0001020304
	raw_is sw0 0x15 0 0 01000000020000000300000004000000
}

test_an_interrupted_set_is_finished() {
	local pid

	make_table 256 5
	fabric_set h4 delay_us=100000 fault_class=cc
	ibsteward cc set "$h4" table "$TABLE" >"$TMP/out" 2>&1 &
	pid=$!
	wait_for eval '! fabric_is fabric cc.set=0'
	kill -TERM "$pid"
	assert wait "$pid"
	assert_matches "$(<"$TMP/out")" applied
	assert_they_read "$TABLE_VALUES" CT "$h4"
}

test_losing_the_local_device_is_a_failure() {
	local pid code=0

	fabric_set h4 cc=silent
	ibsteward -j cc get "$h3,$h4" info >"$TMP/out" 2>"$TMP/errors" &
	pid=$!
	wait_for fabric_is h3 tx.cc.resp=1
	fabric remove sfab0
	wait "$pid" || code=$?
	fabric add sfab0
	opensm_signal HUP
	fabric_wait_active locals
	assert_eq "$code" 1
	assert_contains "$(<"$TMP/out")" '"table_blocks":4' 'the node that had answered'
	assert_ne "$(<"$TMP/errors")" ''
}

# Last, as it ends the subnet manager: its LID stays in the ports, and is silent.
test_after_the_sa_has_gone() {
	opensm_stop KILL
	cc_ok set "$h1" ca sl=4 timer=44 -t 100
	raw_is h1 0x16 0 36 002c
	assert_status 0 ibsteward ibccquery -t 100 CI "$h1"
}

run_tests
