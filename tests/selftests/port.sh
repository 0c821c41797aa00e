#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Ports of every kind: what "port show" says of them, and how they come and go.
#
# vm-kernels: 6.1 6.12 debug

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

IB=/sys/class/infiniband
PLANES=1
has_planes || PLANES=0

suite_setup() {
	without_far_end
	modprobe ib_steward
	fabric_load locals=1,1,2,1 multiplane=$((PLANES ? 8 : 0))
	modprobe dummy
	modprobe rdma_rxe
	ip link add roce type dummy
	ip link set roce up
	rdma link add rxe0 type rxe netdev roce
}

# show DEVICE PORT [OPTION...]: leaves the port's object in $port.
show() {
	assert_status 0 ibsteward -j -C "$1" -P "$2" port show "${@:3}"
	port=${stdout#'{"ports":['}
	port=${port%']}'}
}

test_before_any_subnet_manager() {
	show sfab1 1
	assert_json "$port" '[.state, .abilities.trap, .abilities.counters.ready]' \
		'["init",{"supported":true,"ready":false,"reason":"the port is in state init: no subnet manager has activated it"},true]'
}

test_active_port_agrees_with_sysfs() {
	local dir=$IB/sfab2/ports/2 rate

	opensm_start sfab0 1
	fabric_wait_active
	fabric_guid sfab2/2
	read -r rate _ <$dir/rate
	show sfab2 2
	assert_json "$port" '[.device, .port, .kind, .state, .guid, .lid, .sm_lid, .rate_mbps]' \
		"[\"sfab2\",2,\"infiniband\",\"active\",\"$REPLY\",$(($(<$dir/lid))),$(($(<$dir/sm_lid))),${rate}000]"
	assert_json "$port" '[.abilities[].ready] == [true, true, true, true]'
}

test_every_port_is_listed_in_order() {
	local expected='rxe0/1 sfab0/1 sfab1/1 sfab2/1 sfab2/2 sfab3/1'

	((!PLANES)) || expected+=' sfab3_smi/1 sfab3_smi/2'
	assert_status 0 ibsteward port show -j
	assert_json "$stdout" '[.ports[] | "\(.device)/\(.port)"] | join(" ")' "$expected"
}

test_roce_says_what_it_cannot_do() {
	assert_status 0 ibsteward -C rxe0 port show
	assert_matches "$stdout" 'kind +roce'
	assert_matches "$stdout" 'trap +no: RoCE has no subnet manager'
	assert_matches "$stdout" 'cc +yes'
	assert_matches "$stdout" 'counters +no: RoCE has no InfiniBand error counters'
	assert_lacks "$stdout" sm_lid
	assert_write_fails EOPNOTSUPP $IB/rxe0/steward/1/trap 129
}

test_unknown_ports_are_named() {
	assert_status 1 ibsteward -C mlx5_9 port show
	assert_contains "$stderr" 'there is no RDMA device named mlx5_9'
	assert_status 1 ibsteward -C sfab0 -P 2 port show
	assert_contains "$stderr" 'sfab0 has no port 2'
	assert_status 1 ibsteward -P 9 port show
	assert_contains "$stderr" 'no RDMA device has a port 9'
}

test_an_unknown_port_is_named_also_beside_a_known_one() {
	local command

	echo 'cc_ca_cong_setting_control_map 0x0001' >"$TMP/profile"
	echo 'port set window_s=10' >"$TMP/boot.conf"
	for command in events metrics 'port show' 'port set window_s=10' 'port clear' \
		'port leave-out' 'trap send 144' 'notice listen-cc' 'notice subscribe trap=65' \
		'notice unsubscribe trap=65' 'notice remove 1' 'notice forward guid:0x1234' \
		'notice collect any' 'notice list' 'notice stats' "cc hold $TMP/profile" \
		'cc hold --status' 'cc release' 'cc release --dry-run' \
		"config diff $TMP/boot.conf" "config apply $TMP/boot.conf" links; do
		# shellcheck disable=SC2086 # its words
		run ibsteward -C sfab0,nosuch $command
		assert_matches "$command: $status $stdout$stderr" \
			': [1-9] .*there is no RDMA device named nosuch'
	done
}

test_sa_class_port_info_agrees_with_saquery() {
	local mask mask2

	assert_status 0 saquery -C sfab1 -c
	[[ $stdout =~ Capability\ mask\.+(0x[0-9A-Fa-f]+).*Capability\ mask\ 2\.+(0x[0-9A-Fa-f]+) ]]
	mask=$((BASH_REMATCH[1])) mask2=$((BASH_REMATCH[2]))
	show sfab1 1 --sa
	assert_json "$port" '.sa_class_port_info | [.class_version, .capability_mask, .capability_mask2]' \
		"[2,$mask,$mask2]"
	assert_json "$port" '.sa_class_port_info.capability_mask_flags | any(. == "multicast")'
}

test_a_silent_sa_fails_its_port_only() {
	opensm_signal STOP
	defer opensm_signal CONT
	assert_status 1 ibsteward -P 1 -t 50 --retries 1 -j port show --sa
	assert_matches "$stderr" 'sfab1/1: asking the SA at LID [0-9]+: no answer'
	assert_lacks "$stderr" rxe0
	assert_json "$stdout" '.ports | length' $((5 + PLANES))
	show sfab2 1
	assert_json "$port" '.mads | [.sent, .retried]' '[2,1]'
}

test_mads_are_traced() {
	local tracing=/sys/kernel/tracing trace

	echo 1 >$tracing/events/ib_steward/enable
	defer write_to $tracing/events/ib_steward/enable 0
	show sfab1 1 --sa
	trace=$(<$tracing/trace)
	assert_matches "$trace" 'ib_steward_mad_post: sfab1/1 lid=[0-9]+ class=0x03 method=0x01 attribute=0x0001'
	assert_matches "$trace" 'ib_steward_mad_end: sfab1/1 .* status=0x0000 result=0'
}

test_multi_plane_adapter_traps_through_a_plane() {
	((PLANES)) || skip "this ib_mad cannot open a port that has only an SMI"
	fabric_lid sfab3
	opensm_clear_log
	echo 129 >$IB/sfab3/steward/1/trap
	opensm_wait "num:129 .* from LID:$REPLY "
	show sfab3_smi 1
	assert_json "$port" .abilities.trap.reason \
		'the port is one plane of a multi-plane adapter: use its main device'

	fabric_lid h1
	assert_status 0 ibsteward -C sfab3 cc set "$REPLY" table 0:0,1:7
}

test_a_renamed_device_keeps_its_files() {
	rdma dev set sfab1 name edge0
	defer rdma dev set edge0 name sfab1
	show edge0 1
	fabric_lid sfab1
	opensm_clear_log
	echo 129 >$IB/edge0/steward/1/trap
	opensm_wait "num:129 .* from LID:$REPLY "
}

test_a_device_goes_and_comes_back() {
	fabric remove sfab1
	assert_status 1 ibsteward -C sfab1 port show
	fabric add sfab1
	fabric_wait sfab1 state=4
	fabric_lid sfab1
	opensm_clear_log
	echo 129 >$IB/sfab1/steward/1/trap
	opensm_wait "num:129 .* from LID:$REPLY "
}

test_the_manual_s_example_client_works() {
	fabric_lid sfab2/2
	opensm_clear_log
	assert_status 0 send-trap sfab2 2
	assert_eq "$stdout" sent
	opensm_wait "num:129 .* from LID:$REPLY "
	assert_status 1 send-trap rxe0 1
}

test_a_virtual_function_has_no_smi() {
	fabric_set sfab2/1 post_eperm=1
	assert_write_fails EOPNOTSUPP $IB/sfab2/steward/1/trap 129
	show sfab2 1
	assert_json "$port" '.abilities.trap | .supported == false and (.reason | test("virtual function"))'
}

test_a_mistyped_key_stays_out_of_the_log() {
	nap 6
	assert_write_fails EINVAL $IB/sfab1/steward/1/trap '256 mkey:0x5ec7e7'
	assert_write_fails EINVAL $IB/sfab1/steward/1/trap '256 lid=1,mkey=0x5ec7e7'
	assert_contains "$(dmesg)" 'lid takes a number from 0 to 4294967295, not ...'
	assert_lacks "$(dmesg)" 5ec7e7
}

test_a_dry_run_refuses_a_bad_key_file() {
	assert_status 2 ibsteward port set --dry-run --sa-key-file "$TMP/absent" poll_ms=500
	assert_contains "$stderr" "$TMP/absent"
}

test_a_key_in_the_environment_is_read_only_where_it_counts() {
	assert_status 0 env IBSTEWARD_SA_KEY=x ibsteward port set sfab1 poll_ms=1000
	assert_status 2 env IBSTEWARD_SA_KEY=x ibsteward port set sfab1 peer_poll_ms=0
}

test_a_key_of_0_takes_the_sa_key_back() {
	fabric_set sfab0 sa_wants_key=1
	defer fabric_set sfab0 sa_wants_key=0
	defer run ibsteward port set sfab1 peer_poll_ms=0
	echo 1 >"$TMP/key"
	echo 0 >"$TMP/none"
	assert_status 0 ibsteward port set sfab1 --sa-key-file "$TMP/key" peer_poll_ms=0
	assert_status 0 ibsteward port set sfab1 --sa-key-file "$TMP/none" peer_poll_ms=1s
	nap 15
	show sfab1 1
	assert_json "$port" '.peer.state != "ok"'

	assert_status 0 ibsteward port set sfab1 --sa-key-file "$TMP/key" peer_poll_ms=1s
	nap 15
	show sfab1 1
	assert_json "$port" .peer.state ok
}

test_a_subnet_manager_that_has_ended_is_named() {
	opensm_stop
	assert_status 1 ibsteward -C sfab1 port show --sa
	assert_matches "$stderr" 'no SA runs at LID [0-9]+'
}

run_tests
