#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Which local port a command sends from, and which nodes it reaches from there.
# sfab0 and sfab1 manage NVLink. OpenSM runs on sfab3, the only full member of
# the default partition, whose paths have another SL than the SM's.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run and name_lids set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

IB=/sys/class/infiniband
PART='sfab2/1 is no full member of the default partition, so it may see only part of the subnet'

suite_setup() {
	echo 'Default=0x7fff, sl=3: ALL=limited, SELF=full;' >"$TMP/partitions"
	echo 'cc_cct 0:0,0:5' >"$TMP/profile"
	fabric_load locals=1,1,1,1 management=3
	modprobe -a dummy rdma_rxe ib_steward
	ip link add roce type dummy
	ip link set roce up
	opensm_start sfab3 1 -Q -P "$TMP/partitions"
	fabric_wait_active
	name_lids h1 h2 sfab3
}

# take_down PORT...: until the test ends.
take_down() {
	local port

	defer fabric_wait_active
	defer opensm_signal HUP
	for port; do
		defer fabric link "$port" up
		fabric link "$port" down
	done
}

test_management_functions_are_shown() {
	assert grep -q SMDL=SW_MNG $IB/sfab0/device/vpd
	refute grep -q SMDL=SW_MNG $IB/sfab1/device/vpd
	assert_status 0 ibsteward -j port show
	assert_json "$stdout" '[.ports[] | select(.management_function) | .device]' '["sfab0","sfab1"]'
}

test_a_management_function_is_not_the_default() {
	assert_status 0 ibsteward trap send 144
	assert_matches "$stdout" '^sfab2/1: '
	assert_status 0 ibsteward -P 1 -j notice listen-cc
	assert_contains "$stdout" '"device":"sfab2"'
	defer ibsteward cc release
	assert_status 0 ibsteward cc hold "$TMP/profile"
	assert_eq "$stdout" $'sfab2/1: holding\nsfab3/1: holding'
}

test_the_hand_over_passes_over_a_management_function_unless_named() {
	mkdir -p /etc/ibsteward
	defer rm -r /etc/ibsteward
	defer ibsteward port set window_s=300 grace_s=120
	defer ibsteward cc release
	cp "$TMP/profile" /etc/ibsteward/profile.conf
	printf '%s\n' 'port set window_s=11' 'sfab*: port set grace_s=12' \
		'sfab1/1: port set window_s=13' >/etc/ibsteward/boot.conf
	assert_status 0 "$SRC/userspace/systemd/handover"
	assert_eq "$(cat $IB/sfab[0-2]/steward/1/{window_s,grace_s} | xargs)" '300 13 11 120 120 12'
	assert_eq "$(grep holding <<<"$stdout")" $'sfab2/1: holding\nsfab3/1: holding'
}

test_a_management_function_works_when_named() {
	assert_status 0 ibsteward -C sfab0 trap send 144
	assert_matches "$stdout" '^sfab0/1: '
	cc_ok get -C sfab1 "$sfab3" info
	defer ibsteward cc release
	assert_status 0 ibsteward -C sfab1 cc hold "$TMP/profile"
	assert_eq "$stdout" 'sfab1/1: holding'
}

test_a_limited_member_says_that_it_sees_a_part() {
	local dest seen

	seen=$(saquery -C sfab2 -N | grep -c NodeRecord)
	assert_between "$seen" 1 2 'ports that OpenSM tells sfab2 of'
	for dest in all 1-100; do
		assert_status 1 ibsteward -j -t 100 cc diff "$TMP/profile" "$dest"
		assert_contains "$stderr" "$PART"
		shows "ports:$seen," "incomplete:$PART"
	done
	assert_status 1 ibsteward cc get "$h1" info
	assert_contains "$stderr" "$PART"
	assert_contains "$stderr" "LID $h1: no such port"
	cc_ok get "$sfab3" info
}

test_a_limited_member_does_not_pass_a_part_for_the_whole() {
	local dest dry

	fabric_reset_counts
	for dest in all hcas 'sfab*'; do
		for dry in '' --dry-run; do
			assert_status 1 ibsteward cc apply $dry "$TMP/profile" "$dest"
			assert_eq "$stderr" "ibsteward: $PART; send from a full member, or name each node"
			assert_status 1 ibsteward cc set $dry "$dest" table 0:0,0:1
		done
	done
	assert_sent 0 cc.set
	assert_status 1 ibsteward -j -t 100 cc audit 'sfab*' --exclude self
	shows "incomplete:$PART"
	assert_status 1 ibsteward -t 100 cc save 'sfab*' --exclude self
	assert_json "$stdout" .incomplete "$PART"
	cc_ok apply "$TMP/profile" "$sfab3"
}

test_a_full_member_sees_all_and_says_nothing() {
	cc_json get -C sfab3 all info
	assert_eq "$stderr" ''
	assert_json "$stdout" '.nodes | length' "$(saquery -C sfab3 -N | grep -c NodeRecord)"
}

# sls_of OPTION...: those on which two nodes are asked, in $REPLY.
sls_of() {
	local i all=()

	fabric_capture_start class=cc method=1
	cc_ok get -C sfab3 "$@" "$h1,$h2" info
	fabric_capture_read
	for i in "${!CAPTURE[@]}"; do
		fabric_capture_field "$i" sl
		all+=("$REPLY")
	done
	REPLY=${all[*]}
}

test_paths_give_each_node_the_sl_of_its_path() {
	assert_matches "$(saquery -C sfab3 --src-to-dst "$sfab3:$h1")" 'sl\.+0x3'
	sls_of
	assert_eq "$REPLY" '3 3'
	sls_of --paths
	assert_eq "$REPLY" '3 3'
}

test_get_and_set_go_on_past_an_absent_node() {
	assert_status 1 ibsteward -C sfab3 cc set "$h1,499,guid:0x5,$h2" ca sl=0 timer=77
	assert_matches "$stdout" "^LID $h1 .*: applied.LID $h2 .*: applied\$"
	assert_eq "$stderr" 'ibsteward: LID 499: no such port
ibsteward: GUID 0x0000000000000005: no such port'

	assert_status 1 ibsteward -C sfab3 -j cc get "499,$h1,$h2" ca sl=0
	assert_json "$stdout" '[.nodes[] | [.lid, .failure // .ca.sl[0].timer]]' \
		"[[$h1,77],[$h2,77],[499,\"no_node\"]]"
	assert_status 1 ibsteward -C sfab3 cc get 498,499
	assert_eq "$stderr" $'ibsteward: LID 498: no such port\nibsteward: LID 499: no such port'
}

test_a_silent_sa_is_asked_once() {
	local dest

	opensm_signal STOP
	defer opensm_signal CONT
	for dest in "$sfab3" "$sfab3-$sfab3"; do
		fabric_reset_counts
		assert_status 0 ibsteward -t 200 --retries 0 cc get "$dest" info
		fabric_assert sfab2 tx.sa=1
	done
}

test_roce_is_not_the_default_while_infiniband_is_down() {
	local line

	rdma link add rxe0 type rxe netdev roce
	defer rdma link delete rxe0
	wait_for file_is $IB/rxe0/ports/1/state '4: ACTIVE'
	take_down sfab2 sfab3
	for line in 'cc get 3' 'cc get self' 'cc set all table 0:0' "cc apply $TMP/profile" \
		'cc save 3,gid:fd00::2' 'ibccquery CI 3'; do
		# shellcheck disable=SC2086
		run ibsteward $line
		assert_eq "$status" "$([[ $line == cc* ]] && echo 1 || echo 255)" "$line"
		assert_matches "$stdout$stderr" 'sfab2/1: .*down.*only if -C names them' "$line"
	done

	# Only RoCE refuses an IPv4 GID in these words.
	assert_status 2 ibsteward cc get gid:::ffff:192.0.2.2 info
	assert_contains "$stderr" IPv6
	assert_status 2 ibsteward -C rxe0 cc get 3
	assert_contains "$stderr" 'RoCE has no LIDs'
}

test_management_functions_alone_are_refused() {
	opensm_stop
	fabric remove sfab2
	fabric remove sfab3
	assert_status 1 ibsteward trap send 144
	assert_contains "$stderr" 'sfab0 is a management function, which only -C selects'
	assert_status 1 ibsteward cc hold "$TMP/profile"
	assert_contains "$stderr" 'management function'
}

run_tests
