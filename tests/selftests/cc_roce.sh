#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every congestion attribute over soft-RoCE, against helpers/cc_responder.c in a
# second guest. Each is first read as the responder made it, which checks our
# decoding alone; what is then set and read back checks our encoding.
# vm-kernels: 6.12
# vm-peer: yes
# shellcheck disable=SC2154  # run sets variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

HCA=gid:fd00::2
SWITCH=gid:fd00::3

# Printed, so that either guest can run it.
bring_up() {
	local address

	echo 'echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_dad'
	echo 'modprobe -a ib_umad rdma_rxe && ip link set eth0 up'
	for address; do
		echo "ip address add $address dev eth0"
	done
	echo 'rdma link add rxe0 type rxe netdev eth0'
}

suite_setup() {
	local index

	peer "$(bring_up fd00::2/64 fd00::3/64 192.0.2.2/24)"
	eval "$(bring_up fd00::1/64 192.0.2.1/24)"
	modprobe ib_steward
	wait_for peer 'grep -qs "^fd00:.*:0003$" /sys/class/infiniband/rxe0/ports/1/gids/?'
	index=$(peer 'grep -ls "^fd00:.*:0003$" /sys/class/infiniband/rxe0/ports/1/gids/? || true')
	peer "cc_responder rxe0 ${index##*/} >/tmp/responder 2>&1 &"
	wait_for peer 'grep -q ready /tmp/responder'
	wait_for file_is /sys/class/infiniband/rxe0/ports/1/state '4: ACTIVE'
	# Once the cable works, leave finding the neighbour to the module.
	wait_for ping -q -c 1 -W 1 fd00::2 >/dev/null
	ip neighbour flush dev eth0
}

test_an_hca_as_the_responder_made_it() {
	cc_json get $HCA
	shows gid:fd00::2,type:hca, class_version:2, response_time:18, trap_lid:77, \
		trap_hop_limit:9, table_blocks:3 lease:600, port_control:1, timestamp:123456789 \
		'{sl:0,timer:300,increase:20,trigger_threshold:40,min:60}' \
		'{sl:15,timer:315,increase:35,trigger_threshold:55,min:75}]' \
		'entries:[0:0,1:5,3:16383]'
}

# Without an SA, a switch with a second block does not show the size of its blocks.
test_a_switch_as_the_responder_made_it() {
	cc_fails unknown_blocks ports-per-block get $SWITCH switch-port port=33
	cc_json get $SWITCH --ports-per-block 48
	shows '{port:33,valid:true,control_type:0,threshold:1,packet_size:33,marking_rate:1033}' \
		'{port:95,valid:true,control_type:0,threshold:15,packet_size:95,marking_rate:1095}]'
	shows type:switch, 'victim_mask:[1,2,255],credit_mask:[33],threshold:9,packet_size:17,' \
		'starvation_threshold:5,starvation_delay:2:300,marking_rate:4000}'
}

test_logs() {
	cc_json get $HCA log
	shows 'count:8,timestamp:6000,sls:[5],' \
		'[{local_lid:13,local_qp:101,remote_lid:14,remote_qp:102,sl:5,service:ud,timestamp:5500}]'
	cc_json get $SWITCH log
	shows 'count:7,timestamp:5000,ports:[33],events:[{slid:11,dlid:12,sl:3,timestamp:4000}]'
}

test_set_an_hca() {
	make_table 192
	cc_ok set $HCA table "$TABLE"
	cc_ok set $HCA ca sl=15 timer=150 port_control=0
	cc_ok set $HCA class-port-info trap_gid=fd00::1 trap_sl=3
	cc_json get $HCA
	shows "entries:[$TABLE]"
	shows port_control:0, sl:14,timer:314, sl:15,timer:150,increase:35, trap_gid:fd00::1, \
		trap_sl:3, trap_lid:77,
	cc_fails too_long 192 set $HCA table "$TABLE,0:0"
}

test_set_a_switch() {
	cc_ok set $SWITCH switch threshold=15 starvation_delay=1:2
	cc_ok set $SWITCH switch-port port=47-48 control_type=1 marking_rate=5 --ports-per-block 48
	cc_json get $SWITCH --ports-per-block 48
	shows threshold:15,packet_size:17,starvation_threshold:5,starvation_delay:1:2, \
		port:46,valid:true,control_type:0,threshold:14,packet_size:46,marking_rate:1046 \
		port:47,valid:true,control_type:1,threshold:15,packet_size:47,marking_rate:5 \
		port:48,valid:true,control_type:1,threshold:0,packet_size:48,marking_rate:5 \
		port:49,valid:true,control_type:0,threshold:1,packet_size:49,marking_rate:1049
	cc_fails not_switch 'not a switch' set $HCA switch threshold=1
}

test_key() {
	IBSTEWARD_NEW_CC_KEY=0x1122334455667788 cc_ok set $HCA key key=env protect=1
	cc_fails no_answer key get $HCA info -t 200 --retries 0
	export IBSTEWARD_CC_KEY=0x1122334455667788
	cc_json get $HCA key --show-key
	shows "key:{key:$IBSTEWARD_CC_KEY,protect:true,lease:600,violations:1}"
	cc_ok set $HCA key key=0
}

test_the_old_command_line() {
	assert_status 0 ibsteward ibccquery --dgid fd00::2 TI 1
	assert_eq "$stdout" $'# Timestamp: Lid 1 Gid fd00::2\nTimestamp:.......................123456789'
}

# Soft-RoCE has no agent, so ib_core answers for it.
test_self_is_unsupported() {
	cc_fails unsupported 'congestion control unsupported' get self
}

test_an_ipv4_gid_is_refused() {
	local sent=/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts before

	before=$(<$sent)
	run ibsteward cc get gid:::ffff:192.0.2.2 info
	assert_eq "$status" 2
	assert_contains "$stderr" IPv6
	nap 0.1
	assert_file $sent "$before"
}

test_a_lid_is_refused() {
	assert_status 2 ibsteward cc get 3 info
	assert_contains "$stderr" RoCE
}

test_a_trap_is_refused() {
	assert_status 1 ibsteward trap send 129
	assert_matches "$stderr" 'RoCE has no subnet manager'
}

run_tests
