#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Writes that would not reach or would not stay where they were meant to, and the
# service level that they go out on. OpenSM runs on sfab0, and h1 has NVIDIA's scheme.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run and name_lids set variables

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fleet.sh"
. "$SRC/tests/selftests/lib/cc_commands.sh"

suite_setup() {
	fabric_load locals=1,1 hcas=12
	fabric_set h1 vendor_id=0x2c9 nvidia_cc=both
	modprobe ib_steward peer_poll_ms=0
	restart_opensm
	name_lids sfab1 h1 h2 h3
	profile old 100
	profile new 200
}

restart_opensm() {
	opensm_stop
	opensm_start sfab0 1 -s 0 "$@"
	fabric_wait_active locals
	# ib_core asks the SA for its ClassPortInfo a second after a port comes up.
	nap 3
}

setup() {
	fabric heal
	assert_status 0 ibsteward cc release
	fabric_reset_counts
}

# profile NAME TIMER
profile() {
	printf '%s\n' 'cc_ca_cong_setting_control_map 1' "cc_ca_cong_setting_ccti_timer 0 $2" \
		'cc_cct 0:0,0:1,0:2' >"$TMP/$1"
}

timer_is() {
	fabric cc "$1" 0x16 0 && (($((16#${REPLY:8:4})) == $2))
}

hold_old() {
	assert_status 0 ibsteward -C sfab1 cc hold "$TMP/old" "$@"
	wait_for timer_is sfab1 100
	nap 1
	fabric_reset_counts
}

test_no_command_writes_what_an_enforced_hold_would_undo() {
	local from command commands=(
		"cc apply $TMP/new $sfab1" "cc apply --dry-run $TMP/new $sfab1"
		"cc set $sfab1 ca sl=0 timer=7" "cc set --dry-run $sfab1 ca sl=0 timer=7"
		"cc set $sfab1 table 0:0,0:1" "cc set $sfab1 table 0:0,0:1,0:3"
		"ibccconfig CS $sfab1 0 1 7 0 0 0"
	)

	hold_old --enforce
	for from in sfab0 sfab1; do
		for command in "${commands[@]}"; do
			# shellcheck disable=SC2086
			run ibsteward -C $from $command
			assert_ne "$status" 0 "$command"
			assert_contains "$stderr" "would undo the write; run 'cc release'"
		done
	done
	assert_sets 0

	assert_status 1 ibsteward -j -C sfab0 cc apply "$TMP/new" "$sfab1,$h2"
	assert_json "$stdout" '[.applied, .failures[].failure]' '[1,"held"]'
	assert timer_is sfab1 100
}

test_a_hold_lets_through_what_it_would_not_undo() {
	hold_old --enforce
	cc_ok set -C sfab0 "$sfab1" ca sl=1 timer=7
	cc_ok apply -C sfab0 "$TMP/old" "$sfab1"
	assert_status 3 ibsteward -C sfab0 cc diff "$TMP/new" "$sfab1"

	hold_old
	assert_status 0 ibsteward -C sfab0 cc apply "$TMP/new" "$sfab1"
	nap 300
	assert timer_is sfab1 200
}

test_a_set_is_not_redirected_to_another_port() {
	local before

	digests h2 h3
	before=$REPLY
	fabric_set h2 redirect=-1 redirect_lid="$h3"
	assert_status 1 ibsteward cc set "$h2" table 0:0,0:61
	assert_contains "$stderr" "redirects to another port (LID $h3)"
	assert_status 1 ibsteward cc set "$h2" ca sl=3 timer=61
	assert_digests "$before" h2 h3
}

# sent_on CLASS COMMAND...: the service levels of its Gets to other ports, in $REPLY.
sent_on() {
	local i sls=()

	fabric_capture_start "class=$1" method=1
	run ibsteward -C sfab1 "${@:2}"
	fabric_capture_read
	for i in "${!CAPTURE[@]}"; do
		fabric_capture_field "$i" dlid
		((REPLY != sfab1)) || continue
		fabric_capture_field "$i" sl
		sls[REPLY]=1
	done
	REPLY=${!sls[*]}
}

test_a_plain_subnet_is_asked_for_a_few_paths_only() {
	fabric_capture_start class=sa method=1 attr=0x35
	cc_ok get -C sfab1 all info
	fabric_get fabric captured
	assert_between "$REPLY" 1 4 'PathRecord queries'
}

test_the_sl_of_a_partition_is_found() {
	echo 'Default=0x7fff, sl=3: ALL=full;' >"$TMP/partitions"
	restart_opensm -Q -P "$TMP/partitions"
	sent_on cc cc get "$h2,$h3" info
	assert_eq "$REPLY" 3
	sent_on cc cc get all info
	assert_eq "$REPLY" 3
	sent_on pm links
	assert_eq "$REPLY" 3
	sent_on cc cc get --sl 5 all info
	assert_eq "$REPLY" 5
}

test_the_sl_of_the_subnet_manager_is_not_taken_for_that_of_the_paths() {
	restart_opensm --sm_sl 5
	assert grep -qx 5 /sys/class/infiniband/sfab1/ports/1/sm_sl
	sent_on cc cc get all info
	assert_eq "$REPLY" 0
}

# No sample would find it.
test_the_sl_of_a_single_path_is_found() {
	local node

	for node in h5 h6; do
		fabric_guid $node
		printf '%s\n' qos-ulps 'default : 0' "any, target-port-guid $REPLY : 6" \
			end-qos-ulps >"$TMP/policy"
		restart_opensm -Q -Y "$TMP/policy"
		sent_on cc cc get all info
		assert_eq "$REPLY" '0 6'
	done
}

# Last, as it leaves the subnet without a manager.
test_without_an_sa() {
	opensm_stop KILL
	assert_status 1 ibsteward -j -C sfab1 cc apply "$TMP/new" "$h1,$h3"
	assert_json "$stdout" '[.applied, .failures[].failure]' '[1,"other_scheme"]'
	assert_status 1 ibsteward -C sfab1 cc set "$h1" ca sl=0 timer=7
	assert_status 1 ibsteward -C sfab1 cc apply --dry-run "$TMP/new" "$h1"
	fabric_assert h1 rx.cc.set=0

	fabric_lid sfab0
	assert_status 0 ibsteward -C sfab0 cc hold --enforce "$TMP/old"
	assert_status 1 ibsteward -C sfab1 cc apply "$TMP/new" "$REPLY"
	assert_contains "$stderr" 'would undo the write'
}

run_tests
