#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "links" against a plan. Four hosts have a rail on each of the leaves sw1 and sw2:
# h1 to h4 are their first adapters, and h5 to h8 their second. sw3 and sw4 are spines.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets $stdout and $stderr

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/links.sh"

suite_setup() {
	local n

	fabric_load locals=1 hcas=8 leaf_hcas=4 spines=2
	for n in 1 2 3 4; do
		fabric_set "h$n" "desc=gpu00$n mlx5_0"
		fabric_set "h$((n + 4))" "desc=gpu00$n mlx5_1"
	done
	fabric_set ports speed=64
	opensm_start sfab0 1 -s 0
	modprobe ib_steward auto_trap=0 peer_poll_ms=0
	cd "$TMP" || return
	ibsteward links --print-plan >built.csv
}

setup() {
	cp built.csv plan.csv
	first_power_on
}

# Nothing is remembered, and no port has had a link that it has lost.
first_power_on() {
	resweep
	fabric_set ports link_downed=0
	rm -rf /var/lib/ibsteward/links*
}

# pull PORT FAR_PORT: until the test ends.
pull() {
	defer fabric plug "$1" "$2"
	fabric unplug "$1"
	fabric_set "$1" link_downed=0
	fabric_set "$2" link_downed=0
}

cross_the_rails_of_gpu002() {
	defer fabric plug h2 sw1/2
	defer fabric plug h6 sw2/2
	fabric plug h2 sw2/2
	fabric plug h6 sw1/2
}

test_today_s_fabric_is_a_plan_that_it_meets() {
	assert_eq "$(sed -n '1,3p; $p' plan.csv)" 'node,port,peer,peer_port,rate
gpu001 mlx5_0,1,sw1,1,HDR
gpu001 mlx5_1,1,sw2,1,HDR
sw2,34,sw4,3,HDR'
	assert_eq "$(grep -c HDR plan.csv)" "$(($(iblinkinfo -l | grep -c Active) / 2))"
	assert_status 0 ibsteward links --plan plan.csv
	lines_are 'OK summary: 15 cables*'

	assert_status 0 ibsteward links --print-plan --between gpu001 --exclude sw4
	assert_eq "$(cut -d, -f1,3 <<<"$stdout" | xargs)" \
		'node,peer gpu001 mlx5_0,sw1 gpu001 mlx5_1,sw2 sw1,sw3 sw2,sw3'
}

test_a_new_pod_with_faults_is_not_accepted() {
	pull h1 sw1/1
	pull sw2/34 sw4/3
	cross_the_rails_of_gpu002
	defer fabric_set h3 speed=64 speed_enabled=64 speed_supported=64
	defer fabric_set sw1/3 speed=64
	fabric_set h3 speed=32 speed_enabled=32 speed_supported=32
	fabric_set sw1/3 speed=32
	first_power_on

	assert_status 2 ibsteward links --plan plan.csv
	lines_are 'CRITICAL gpu002 mlx5_0/1 <-> sw2/2 miswired: found sw2/2 at gpu002 mlx5_0/1, wanted sw1/2 (line 4 of the plan)' \
		'CRITICAL gpu002 mlx5_1/1 <-> sw1/2 miswired: found sw1/2 at gpu002 mlx5_1/1, wanted sw2/2 *' \
		'CRITICAL gpu003 mlx5_0/1 <-> sw1/3 rate: *100*200*' \
		'CRITICAL sw1/1 <-> ? missing: found no link at sw1/1, wanted gpu001 mlx5_0/1 *' \
		'CRITICAL sw2/34 <-> ? missing: found no link at sw2/34, wanted sw4/3 *' \
		'CRITICAL summary: 15 cables, 5 critical*'

	assert_status 2 ibsteward -j links --plan plan.csv gpu001
	assert_json "$stdout" '[.cables[].findings[] | [.kind, .wanted]]' \
		'[["missing","gpu001 mlx5_0/1"]]'
	assert_status 0 ibsteward links --plan plan.csv gpu004
	assert_status 0 ibsteward links --plan plan.csv --exclude 'gpu[001-003],sw4'
	assert_status 2 ibsteward links --plan plan.csv --metrics
	assert_matches "$stdout" 'cable_health\{node="gpu002 mlx5_0"[^}]*cause="miswired"\} 2'
}

test_a_cable_that_is_put_right_has_not_moved() {
	cross_the_rails_of_gpu002
	first_power_on
	assert_status 2 ibsteward links --plan plan.csv
	fabric plug h2 sw1/2
	fabric plug h6 sw2/2
	resweep
	assert_status 0 ibsteward links --plan plan.csv
}

test_a_host_that_is_wholly_absent_is_one_warning() {
	printf '%s\n' 'gpu005 mlx5_0,1,sw1,5,HDR' 'sw2,5,gpu005 mlx5_1,1,HDR' >>plan.csv
	assert_status 1 ibsteward links --plan plan.csv
	lines_are 'WARNING gpu005 absent: found no such host, wanted it with 2 cables' 'WARNING summary*'
	assert_status 1 ibsteward links --plan plan.csv gpu005
	line_is 1 'WARNING gpu005 absent*'
	assert_status 0 ibsteward links --plan plan.csv --exclude gpu005
	assert_eq "$stderr" ''
	assert_status 0 ibsteward links --plan plan.csv --ignore absent
}

test_a_host_that_is_switched_off_is_reported_once() {
	assert_status 0 ibsteward links --plan plan.csv
	defer fabric link h4 up
	defer fabric link h8 up
	fabric link h4 down
	fabric link h8 down
	resweep
	assert_status 1 ibsteward links --plan plan.csv
	lines_are 'WARNING gpu004 gone: all 2 *' 'WARNING summary*'
	assert_status 0 ibsteward links --clear gpu004
	assert_status 1 ibsteward links --plan plan.csv
	lines_are 'WARNING gpu004 absent: *' 'WARNING summary*'
}

test_an_absent_switch_is_one_line_with_its_hosts() {
	printf '%s\n' leaf9,33,sw3,9 leaf9,34,sw4,9 oss1,1,leaf9,1 oss2,1,leaf9,2 >>plan.csv
	assert_status 2 ibsteward links --plan plan.csv
	lines_are 'CRITICAL leaf9 missing: found no such switch, wanted it with 4 cables; 2 of its hosts are absent too' \
		'CRITICAL summary*'
}

test_an_unplanned_cable_counts_only_on_a_planned_node() {
	printf '%s\n' node,port,peer,peer_port 'gpu001 mlx5_0,1,sw1,1' 'gpu002,1,sw1,2' >plan.csv
	assert_status 1 ibsteward links --plan plan.csv 'gpu[001-003]'
	lines_are 'WARNING gpu002 mlx5_1/1 <-> sw2/2 unplanned: *' \
		'WARNING gpu003 mlx5_0/1 <-> sw1/3 unplanned: *' 'WARNING summary: 6 cables*'
}

test_a_planned_rate_is_a_stated_rate() {
	defer fabric_set cables speed=64
	fabric_set h3 speed=32 speed_enabled=96
	fabric_set sw1/3 speed=32 speed_enabled=96
	first_power_on
	assert_status 1 ibsteward links gpu003
	sed -i '/gpu003 mlx5_0/s/HDR/100/' plan.csv
	assert_status 0 ibsteward links --plan plan.csv gpu003
}

test_the_standing_plan_is_used_and_must_be_readable() {
	mkdir -p /etc/ibsteward
	defer rm -r /etc/ibsteward
	sed 's/,sw1,4,/,sw1,9,/' plan.csv >/etc/ibsteward/plan.csv
	assert_status 2 ibsteward links
	line_is 1 'CRITICAL gpu004 mlx5_0/1 <-> sw1/4 miswired: *wanted sw1/9*'
	assert_status 0 ibsteward links --plan plan.csv

	echo 'gpu9,one,sw1,9' >>/etc/ibsteward/plan.csv
	assert_status 3 ibsteward links --metrics
	assert_contains "$stdout" 'ibsteward_links_health 3'
	assert_contains "$stderr" "plan.csv, line 17: port must be a number from 1 to 254, not 'one'"
	assert_status 3 ibsteward links
	lines_are 'UNKNOWN subnet unreadable: *plan.csv, line 17: *' '*summary: * 0 unknown; read *'
}

test_another_subnet_s_rows_are_left_alone_if_it_was_not_swept() {
	printf '%s\n' oss1,1,store1,7 >>plan.csv
	assert_status 2 ibsteward links --plan plan.csv
	assert_status 0 ibsteward -C sfab0 links --plan plan.csv
	sed -i '2,16d' plan.csv
	assert_status 3 ibsteward -C sfab0 links --plan plan.csv
	line_is 1 'UNKNOWN subnet missing: no node of the plan was seen'
}

test_awkward_names_come_back_as_the_same_nodes() {
	fabric_set h1 'desc==cmd|calc'
	fabric_set h2 'desc=rack 1, top; left'
	fabric_set h3 'desc=MT4123 ConnectX6 Mellanox Technologies'
	fabric_set h4 desc=0x0200000002000500
	fabric_set sw3-4 desc=spine
	first_power_on
	assert_status 0 ibsteward links --print-plan
	echo "$stdout" >plan.csv
	assert_contains "$stdout" $'\n0x0200000002000100,1,sw1,1,'
	assert_contains "$stdout" $'\n"rack 1, top; left",1,sw1,2,'
	assert_contains "$stdout" $'\n0x0200000002000400,1,sw1,4,'
	assert_contains "$stdout" $'\nsw1,33,spine@0x0200000003000300,2,'
	assert_status 0 ibsteward links --plan plan.csv
}

# rebuild PARAMETER...: another fabric, for the tests that follow.
rebuild() {
	opensm_stop
	modprobe -r ib_steward
	fabric_unload
	fabric_load "$@"
	modprobe ib_steward auto_trap=0 peer_poll_ms=0
}

test_each_plane_is_a_cable_and_an_aggregation_node_has_none() {
	rebuild locals=1 hcas=8 leaf_hcas=4 spines=2 planes=2 aggregation=1
	opensm_start sfab0 1 -s 0
	assert_status 0 ibsteward links --print-plan
	echo "$stdout" >plan.csv
	assert_eq "$(grep -c '^h1,[12],sw1@' plan.csv)" 2
	refute grep -q 0x0200000005 plan.csv
	assert_status 0 ibsteward links --plan plan.csv
	rm -r /var/lib/ibsteward/links
	sed -i 's/^h1,1,/h1,x,/; s/^h1,2,/h1,1,/; s/^h1,x,/h1,2,/' plan.csv
	assert_status 2 ibsteward links --plan plan.csv
	lines_are 'CRITICAL h1/1 <-> * miswired*' 'CRITICAL h1/2 <-> * miswired*' 'CRITICAL summary*'
}

test_a_limited_member_finds_nothing_missing_and_prints_no_plan() {
	rebuild locals=1,1 hcas=8 leaf_hcas=4 spines=2
	echo 'Default=0x7fff: ALL=limited, SELF=full;' >partitions
	opensm_start sfab0 1 -s 0 -P "$TMP/partitions"
	assert_status 3 ibsteward -C sfab1 links --plan plan.csv
	refute grep -q 'CRITICAL\|WARNING' <<<"$stdout"
	assert_status 3 ibsteward -C sfab1 links --print-plan
	assert_eq "$stdout" ''
	assert_contains "$stderr" 'only part of the subnet'
}

# The test fabric wants LIDs that are unique over both subnets.
test_one_plan_covers_two_subnets() {
	local port lid=100

	rebuild locals=1,1 hcas=8 leaf_hcas=4
	fabric plug sfab1 sw2/10
	fabric unplug sw2/36
	fabric_set sw2/36 link_downed=0
	fabric_set sw0/2 link_downed=0
	fabric_set h1 'desc=gpu1 mlx5_0'
	fabric_set h5 'desc=gpu1 mlx5_1'
	mkdir -p "$TMP/opensm-storage"
	for port in sfab1 sw2 h{5..8}; do
		fabric_guid "$port"
		printf '0x%016x 0x%04x 0x%04x\n\n' "$REPLY" "$lid" "$lid"
		lid=$((lid + 1))
	done >"$TMP/opensm-storage/guid2lid"
	opensm_start sfab0 1 -s 0
	SM=storage opensm_start sfab1 1 -s 0

	ibsteward links --print-plan | sed 's/ mlx5_.//' >plan.csv
	assert_eq "$(grep ^gpu1 plan.csv | cut -d, -f3 | xargs)" 'sw1 sw2'
	run ibsteward links --plan plan.csv --ignore down
	lines_are 'OK summary: *'
	sed -i 's/^gpu1,1,sw2,1,/gpu1,1,sw2,7,/' plan.csv
	assert_status 2 ibsteward links --plan plan.csv --ignore down
	line_is 1 'CRITICAL sw2/7 <-> ? missing: found no link at sw2/7, wanted gpu1/1*'
}

run_tests
