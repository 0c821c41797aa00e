# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154  # run sets variables
#
# Steps of node.sh: a node that runs the last release is upgraded, and loses
# nothing that it has stored.

READING=/var/lib/ibsteward/links.json
UNDO=/var/lib/ibsteward/cc-undo-1.json

# h1 takes the profile, and the tool is killed while it waits for h2.
leave_a_rollback() {
	assert_status 0 ibsteward -C sfab0 cc set h1 table 0:0,0:1,0:2
	fabric_get h1 cc_digest
	echo "$REPLY" >"$TMP/digest"
	echo 'cc_cct 0:0,0:1,0:4321' >"$TMP/profile"
	fabric_set h2 reply_method=2 drop=-1
	ibsteward -C sfab0 -t 60000 cc apply --rollback-on-failure "$TMP/profile" h1,h2 &>/dev/null &
	wait_for -t 300 table_is_held h1
	kill -KILL $!
	wait $! 2>/dev/null || true
	fabric_set h2 drop=0
	assert_json "$(<$UNDO)" .version 1
}

test_release_is_at_work() {
	apt_get install /srv/debs/*_"$RELEASED"_*.deb
	echo 'port set window_s=7200 grace_s=0' >/etc/ibsteward/boot.conf
	opensm_start sfab0 1
	systemctl start ibsteward
	systemctl -q enable --now ibsteward-metrics.timer
	assert_file /sys/module/ib_steward/version "$RELEASED"

	fabric_set h2 symbol_errors=7
	run ibsteward -C sfab0 links --save $READING
	assert_json "$(<$READING)" .version 1
	leave_a_rollback
	fabric_set sfab2/2 link_integrity+=3
	wait_for -t 300 grep -qs link_integrity_errors /var/lib/ibsteward/ports.json
	assert_json "$(</var/lib/ibsteward/ports.json)" .version 1
}

# The old module goes on finding errors, which the new tool has to save.
test_release_is_upgraded() {
	apt_get install /srv/debs/*_"$OLD"_*.deb
	assert_matches "$(dkms status)" "^ib_steward/$OLD, [^/]*: installed\$"
	assert_file /sys/module/ib_steward/version "$RELEASED"
	assert_status 2 ibsteward health sfab2/2
	fabric_set sfab2/1 link_integrity+=5
	wait_for -t 300 has_errors 1 5
	metrics_are_renewed "$METRICS"
	udevadm settle
	as_documented 'modprobe -r ib_steward && systemctl start ibsteward'
	assert_file /sys/module/ib_steward/version "$OLD"
	assert_file /sys/class/infiniband/sfab2/steward/1/window_s 7200
}

test_release_s_evidence_is_kept() {
	wait_for -t 300 has_errors 2 3
	wait_for -t 300 has_errors 1 5
	assert_status 2 ibsteward health sfab2/2
	refute compgen -G '/var/lib/ibsteward/*.damaged'
}

test_release_s_reading_is_kept() {
	fabric_set h2 symbol_errors+=5000
	assert_status 2 ibsteward -j -C sfab0 links --since $READING --save $READING h2
	assert_json "$stdout" '.cables[0].ends[0] | [.totals, .rises | .symbol_errors]' '[5007,5000]'
}

test_release_s_rollback_is_finished() {
	assert table_is_held h1
	assert_status 0 ibsteward cc undo
	assert_contains "$stdout" ' restored'
	fabric_assert h1 "cc_digest=$(<"$TMP/digest")"
	refute test -e $UNDO
}
