#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Nodes by name, lists as people paste them, and profiles with sections.
# vm-kernels: 6.12
# shellcheck disable=SC2154  # name_lids and run set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/fleet.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

PORTS=(sfab0 sfab1 sw{0..3} h{1..9})

suite_setup() {
	fabric_load locals=1,1 hcas=9 leaf_hcas=3
	fabric_set h1 desc=oss01.example.org
	fabric_set h2 desc=oss02
	fabric_set h3 'desc=gpu040 mlx5_0'
	fabric_set h4 'desc=gpu041 mlx5_0'
	fabric_set h5 'desc=gpu042 mlx5_0'
	fabric_set h6 'desc=gpu042 HCA-2'
	fabric_set h7 'desc=MT4123 ConnectX6 Mellanox Technologies'
	fabric_set h8 desc=3par
	fabric_set sw1 'desc=MF0;leaf3:MQM9700/U1'
	fabric_set sw2-3 desc=spine
	modprobe ib_steward
	opensm_start sfab1 1 -s 0
	fabric_wait_active locals
	name_lids "${PORTS[@]}"
}

setup() {
	fabric heal
	fabric cc hcas 0x17 0 00
	fabric cc locals 0x17 0 00
	fabric_reset_counts
}

# means 'PORT...' ARGUMENT...
means() {
	local port expected=() line found=()

	for port in $1; do
		expected+=("${!port}")
	done
	assert_status 0 ibsteward cc get "$2" info "${@:3}"
	while read -r line; do
		[[ ! $line =~ ^LID\ ([0-9]+) ]] || found+=("${BASH_REMATCH[1]}")
	done <<<"$stdout"
	assert_eq "${found[*]}" "$(printf '%s\n' "${expected[@]}" | sort -n | xargs)" "${*:2}"
}

test_names_patterns_and_host_lists() {
	means 'h5 h6' GPU042
	means h6 'gpu042 HCA-2'
	means 'h1 h2' 'oss*'
	means 'h1 h8' oss01,3par
	means 'h3 h4 h5 h6 sw1' 'gpu[040,041-042],leaf3'
	means 'sw0 sw1 sw2 sw3' switches
	means 'sw2 sw3' spine
	means 'sfab0 sfab1 h7 h8 h9' hcas --exclude 'gpu*' --exclude "oss0[1-2]"
}

test_the_node_name_map() {
	echo '0x0200000003000200 "core1"' >"$TMP/map"
	means sw2 core1 --node-name-map "$TMP/map"
}

test_a_name_that_matches_nothing_fails_and_the_rest_goes_on() {
	assert_status 1 ibsteward cc set 'gpu[041,043]' table 0:0,0:9
	assert_eq "$stdout" "LID $h4 (hca, gpu041 mlx5_0): applied"
	assert_eq "$stderr" 'ibsteward: gpu043: no such port'
	means h4 'gpu[041,043]' --exclude gpu043

	fabric_reset_counts
	assert_status 1 ibsteward cc set 'gpu*' table 0:0,0:8 --exclude gpu42
	assert_contains "$stderr" "--exclude gpu42: no such port; the nearest are 'gpu042 "
	assert_sets 0
}

test_a_host_that_is_off_can_be_excluded_from_a_read() {
	means 'h3 h4' 'gpu*' --exclude 'gpu[042-043]'
	assert_eq "$stderr" 'ibsteward: warning: --exclude gpu043: no such port'
}

test_a_name_that_is_not_found_gets_the_nearest_descriptions() {
	assert_status 1 ibsteward cc get MQM9700 info
	assert_eq "$stderr" "ibsteward: MQM9700: no such port; the nearest is 'MF0;leaf3:MQM9700/U1'"
}

test_nodes_are_shown_by_the_map_and_namesakes_by_guid() {
	echo '0x0200000002000200 "mds1"' >"$TMP/map"
	cc_ok get oss02,leaf3,spine info --node-name-map "$TMP/map"
	assert_contains "$stdout" "LID $h2 (hca, mds1)"
	assert_contains "$stdout" "LID $sw1 (switch, leaf3)"
	assert_contains "$stdout" "LID $sw3 (switch, spine@0x0200000003000300)"
	cc_json get oss02 info --node-name-map "$TMP/map"
	shows description:oss02,name:mds1
	means sw3 spine@0x0200000003000300
}

test_the_node_table_is_fetched_once() {
	local plain

	echo 'cc_cct 0:0,0:1' >"$TMP/profile"
	run ibsteward cc diff "$TMP/profile" hcas
	fabric_get sfab0 tx.sa
	plain=$REPLY
	fabric_reset_counts
	sections
	run ibsteward cc diff "$TMP/profile" hcas
	fabric_assert sfab0 "tx.sa=$plain"
}

# refused STATUS WORDS ARGUMENT...: by "ibsteward cc", also as a dry run, and before any Set.
refused() {
	local dry

	fabric_reset_counts
	for dry in '' --dry-run; do
		assert_status "$1" ibsteward cc "${@:3}" $dry
		assert_contains "$stderr" "$2"
	done
	assert_sets 0
}

test_the_map_outranks_a_description() {
	printf '%s\n' '0x0200000002000300 "gpu041"' '0x0200000002000400 "gpu040"' >"$TMP/map"
	cc_ok set gpu040 table 0:0,0:7 --node-name-map "$TMP/map"
	second_entry_is 7 h4
	second_entry_is 0 h3
}

test_the_map_outranks_a_description_while_its_node_is_off() {
	printf '%s\n' '0x0200000002000400 "gpu099"' '0x0200000002009900 "gpu041"' >"$TMP/map"
	refused 1 'gpu041: no such port' set gpu041 table 0:0,0:7 --node-name-map "$TMP/map"

	mkdir -p /etc/rdma
	defer rm -r /etc/rdma
	defer run ibsteward cc release
	printf '%s\n' '0x0200000001000000 "login"' '0x0200000002009900 "sfab0"' \
		>/etc/rdma/ib-node-name-map
	sections
	assert_status 0 ibsteward cc hold "$TMP/profile"
	assert_contains "$stderr" 'cc_for sfab0: no such port'
	nap 8
	second_entry_is 1 sfab0
}

test_a_link_to_a_missing_map_stops_a_write_by_name() {
	mkdir -p /etc/rdma
	defer rm -r /etc/rdma
	ln -s /unmounted/map /etc/rdma/ib-node-name-map
	refused 2 'mend the node-name map' set oss02 table 0:0,0:7
	means h2 oss02
}

test_a_map_with_a_bad_line_stops_a_write_by_name() {
	local cause='line 2: '\''0200000002000200'\'' is not a GUID such as 0x0002c90300a1b2c0; mend'

	mkdir -p /etc/rdma
	defer rm -r /etc/rdma
	printf '%s\n' '0x0200000002000100 "mds1"' '0200000002000200 "mds2"' >/etc/rdma/ib-node-name-map
	refused 2 "$cause" set 'mds*' table 0:0,0:7
	refused 2 "$cause" apply "$FIXTURES/whole.conf" hcas --exclude 'mds*'
	sections
	refused 2 "$cause" apply "$TMP/profile" hcas
	refused 2 "$cause" hold "$TMP/profile"
	means h1 mds1
	assert_status 0 ibsteward cc set "$h2" table 0:0,0:7
}

test_an_adapter_is_never_taken_for_its_host() {
	refused 2 "'HCA-2' is an adapter without its host" apply "$FIXTURES/whole.conf" gpu042 HCA-2
	printf 'gpu042\nmlx5_7\n' >"$TMP/list"
	refused 2 "'mlx5_7' is an adapter without its host" set "@$TMP/list" table 0:0,0:7
	sections $'cc_for gpu042\tHCA-2' 'cc_cct 0:0,0:3'
	cc_ok apply "$TMP/profile" gpu042
	second_entry_is 1 h5
	second_entry_is 3 h6
}

test_a_misspelt_name_in_a_section_writes_nothing() {
	sections 'cc_for gpu040 gup041' 'cc_cct 0:0,0:3'
	refused 1 "profile:4: cc_for gup041: no such port; the nearest is 'gpu041 mlx5_0'" \
		apply "$TMP/profile" hcas
	refused 1 'cc_for gup041: no such port' apply "$TMP/profile" self
	assert_status 1 ibsteward cc diff "$TMP/profile" hcas

	sections 'cc_for gpu[039-040] old*' 'cc_cct 0:0,0:3'
	assert_status 0 ibsteward cc apply "$TMP/profile" hcas
	assert_contains "$stderr" "2 of the section's ports are absent, such as gpu039"
	second_entry_is 3 h3
}

test_a_doubtful_name_is_not_written() {
	assert_status 2 ibsteward cc set spine switch threshold=3
	assert_matches "$stderr" "'spine' is the name of several nodes.*0x0200000003000200.*0x0200000003000300"
	assert_status 2 ibsteward cc apply "$FIXTURES/whole.conf" 'MT4*'
	assert_contains "$stderr" 'guid:0x0200000002000701'
	assert_status 2 ibsteward notice forward gpu042
	assert_sets 0
}

test_diffs_fold_the_names() {
	echo 'cc_cct 0:0,0:9' >"$TMP/profile"
	assert_status 3 ibsteward cc diff "$TMP/profile" 'gpu*,oss02'
	assert_matches "$stdout" '^5 ports differ alike: [-0-9,]+ \(gpu\[040-042\],oss02\)'
}

test_guids_and_gids_as_other_tools_print_them() {
	means 'h1 h2 h3 h4' 0x200000002000101,fe80::200:0:200:201,0200:0000:0200:0301,issuer_gid=fe80::200:0:200:401
	ibhosts -C sfab0 | awk '/oss/ { print $3 }' >"$TMP/list"
	means 'h1 h2' "@$TMP/list"
}

test_lists() {
	printf '%s\n' 'gpu042 mlx5_0' '"oss0[1-2]", leaf3' >"$TMP/list"
	means 'h5 h1 h2 sw1' "@$TMP/list"

	fabric_set h9 dead=1
	ibnetdiscover -C sfab0 -t 50 >"$TMP/list" 2>&1
	assert grep -q '\.c:[0-9]*; ' "$TMP/list"
	means "${PORTS[*]:0:14}" "@$TMP/list"
	fabric heal

	for options in '' -l --switches-only; do
		iblinkinfo -C sfab0 $options >"$TMP/list"
		assert_status 2 ibsteward cc set "@$TMP/list" table 0:0
		assert_contains "$stderr" 'what ibnetdiscover, ibhosts or ibswitches print'
	done
	echo 'gpu040 1 batch idle' >"$TMP/list"
	assert_status 2 ibsteward cc set "@$TMP/list" table 0:0
	assert_sets 0
}

test_local_ports_as_people_write_them() {
	local ports

	for ports in sfab1/1 sfab1:1 =sfab1:1; do
		assert_status 0 ibsteward health "$ports"
		assert_status 0 ibsteward -jC "$ports" cc get self info
		assert_contains "$stdout" '"local_port":{"device":"sfab1","port":1}'
	done
	assert_status 0 ibsteward -C sfab0:1,sfab1:1 health --min-ports 2
	assert_status 0 ibsteward health sfab0:1,sfab1:1, --min-ports 2
	assert_status 3 ibsteward health ^sfab0
	assert_status 1 ibsteward -C sfab0,sfab7 port show
}

sections() {
	printf '%s\n' 'cc_cct 0:0,0:1' 'cc_for oss* sfab0' 'cc_cct 0:0,0:2' "$@" >"$TMP/profile"
}

# second_entry_is N PORT...
second_entry_is() {
	local port

	for port in "${@:2}"; do
		assert_bytes "$port" 0x17 0 6 "000$1"
	done
}

test_sections_override_what_stands_above() {
	sections 'cc_for oss02 gpu[040-041]' 'cc_ca_cong_setting_control_map 1' \
		'cc_ca_cong_setting_ccti_timer 0 77'
	cc_ok apply --rollback-on-failure "$TMP/profile" hcas
	second_entry_is 1 h3 h5 h9 sfab1
	second_entry_is 2 h1 h2 sfab0
	assert_bytes h2 0x16 0 4 004d
	assert_bytes h3 0x16 0 4 004d
	assert_bytes h1 0x16 0 4 0000
	assert_status 0 ibsteward cc diff "$TMP/profile" hcas

	assert_status 0 ibsteward cc save hcas
	echo "$stdout" >"$TMP/saved.json"
	assert_status 0 ibsteward cc diff "$TMP/profile" "$TMP/saved.json"
	sed 's/0:2$/0:3/' "$TMP/profile" >"$TMP/other.conf"
	assert_status 3 ibsteward cc diff "$TMP/other.conf" "$TMP/saved.json"
	assert_contains "$stdout" '3 ports differ alike'
	assert_status 3 ibsteward cc diff "$TMP/profile" "$TMP/other.conf"
	assert_contains "$stdout" $'in the section at line 2:\n'
}

test_a_snapshot_is_compared_by_the_names_of_the_map() {
	echo '0x0200000002000300 "oss03"' >"$TMP/map"
	sections
	cc_ok apply "$TMP/profile" hcas --node-name-map "$TMP/map"
	second_entry_is 2 h3
	cc_ok save hcas
	echo "$stdout" >"$TMP/saved.json"
	assert_status 0 ibsteward cc diff "$TMP/profile" "$TMP/saved.json" --node-name-map "$TMP/map"
}

test_a_section_for_nobody_writes_nothing() {
	sections 'cc_for osss*' 'cc_cct 0:0,0:3'
	assert_status 1 ibsteward cc apply "$TMP/profile" hcas
	assert_contains "$stderr" 'profile:4: cc_for osss*: no such port'
	sections 'cc_key 1'
	assert_status 2 ibsteward cc apply "$TMP/profile" hcas
	assert_sets 0
}

test_a_hold_takes_its_own_section_without_the_sa() {
	sections
	opensm_signal STOP
	defer opensm_signal CONT
	defer run ibsteward cc release
	cc_ok hold "$TMP/profile"
	nap 8
	second_entry_is 2 sfab0
	second_entry_is 1 sfab1
}

test_a_hold_names_a_misspelt_section_and_still_holds() {
	sections 'cc_for gpu040 gup041' 'cc_cct 0:0,0:3'
	defer run ibsteward cc release
	assert_status 0 ibsteward cc hold "$TMP/profile"
	assert_matches "$stderr" "^[^,]*profile:4: cc_for gup041: no such port; the nearest is 'gpu041 mlx5_0'$"
	nap 8
	second_entry_is 2 sfab0
}

test_dry_runs_write_nothing() {
	sections
	assert_status 0 ibsteward cc apply --dry-run "$TMP/profile" 'oss*'
	assert_contains "$stdout" '2 ports: 2 different'
	assert_status 0 ibsteward cc set --dry-run oss02 table 0:0,0:5
	assert_eq "$stdout" "LID $h2 (hca, oss02): would change"
	assert_status 0 ibsteward cc hold --dry-run "$TMP/profile"
	assert_status 0 ibsteward trap send --dry-run 129 --force
	assert_status 0 ibsteward notice subscribe --dry-run trap=65
	assert_status 0 ibsteward port set --dry-run window_s=10m
	assert_contains "$stdout" window_s=600
	nap 2
	assert_sets 0
	fabric_assert fabric sm.trap=0
	assert_file /sys/class/infiniband/sfab0/steward/1/window_s 300
	assert_eq "$(ibsteward notice; ibsteward cc hold --status)" 'nothing is held'
}

# Last, as it leaves another fabric.
test_the_guid_of_a_node_with_one_cable_of_two() {
	local guid=0x0200000001000100

	opensm_stop
	modprobe -r ib_steward
	fabric_unload
	fabric_load locals=1,2 hcas=1
	fabric link sfab1/2 down
	modprobe ib_steward
	opensm_start sfab0 1 -s 0
	fabric_wait_active sfab0 sfab1/1
	echo 'cc_cct 0:0,0:1' >"$TMP/profile"
	cc_ok apply "$TMP/profile" hcas --exclude $guid
	second_entry_is 1 h1
	second_entry_is 0 sfab1/1

	refused 1 "write node@$guid" set $guid table 0:0,0:7
	printf '%s\n' "cc_for h1 $guid" 'cc_cct 0:0,0:3' >>"$TMP/profile"
	refused 1 "write node@$guid" apply "$TMP/profile" hcas
	sed -i 's/ 0x/ node@0x/' "$TMP/profile"
	cc_ok apply "$TMP/profile" hcas
	second_entry_is 3 h1 sfab1/1
}

test_aggregation_nodes_are_no_hosts_and_planes_are_one_port() {
	opensm_stop
	modprobe -r ib_steward
	fabric_unload
	fabric_load locals=1 hcas=2 aggregation=1 planes=4
	modprobe ib_steward
	opensm_start sfab0 1 -s 0
	fabric_wait_active locals
	name_lids sfab0 h1 h2 an0
	means 'sfab0 h1 h2' hcas
	means 'sfab0 h1 h2' all --exclude switches
	means an0 guid:0x0200000005000000

	echo 'cc_cct 0:0,0:1' >"$TMP/profile"
	cc_ok apply "$TMP/profile" all
	second_entry_is 1 h1 h2
	second_entry_is 0 an0
	cc_ok apply "$TMP/profile" "$an0"
	second_entry_is 1 an0
	cc_json diff "$TMP/profile" "$h1-$h1"
	shows ports:1, unassigned:0,
}

run_tests
