#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "config check", "diff" and "apply", and the habits that need a module.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

CONF=/etc/ibsteward/boot.conf
STEWARD=/sys/class/infiniband/sfab1/steward/1

suite_setup() {
	fabric_load locals=1,1 hcas=2
	modprobe -a dummy rdma_rxe
	ip link add cable type dummy
	rdma link add rxe0 type rxe netdev cable
	opensm_start sfab0 1 -s 0
	mkdir -p /etc/ibsteward
	echo 'cc_cct 0:0,0:7' >"$TMP/profile"
}

setup() {
	rm -rf $CONF /var/lib/ibsteward
	modprobe ib_steward
}

teardown() {
	rmmod ib_steward
}

configure() {
	printf '%s\n' "$@" >$CONF
}

# applies LINE...: what it prints, and a second run changes nothing.
applies() {
	assert_status 0 ibsteward config apply
	assert_eq "$stdout" "$(printf '%s\n' "$@")"
	assert_status 0 ibsteward config diff
	assert_eq "$stdout" unchanged
}

test_what_leaves_the_file_returns_to_its_default() {
	applies unchanged
	configure '-C sfab1 port set window_s=10m in_use=0' "sfab1: cc hold $TMP/profile" \
		'sfab1/1: notice subscribe trap=65'
	assert_status 3 ibsteward config diff
	assert_file $STEWARD/window_s 300
	applies 'sfab1/1: port set window_s=600 (was 300)' 'sfab1/1: port set in_use=0 (was auto)' \
		'sfab1/1: notice subscribe trap=65' "sfab1/1: cc hold $TMP/profile" changed

	echo 'cc_cct 0:0,0:8' >"$TMP/profile"
	applies "sfab1/1: cc hold $TMP/profile" changed

	configure '# nothing'
	assert_status 0 ibsteward -j config apply
	assert_json "$stdout" '[.changed, (.changes | length)]' '[true,4]'
	assert_file $STEWARD/window_s 300
	assert_file $STEWARD/in_use 1
	assert_eq "$(ibsteward notice list; ibsteward cc hold --status)" 'nothing is held'
}

test_a_spare_ethernet_port_stays_out_of_use() {
	configure 'rxe0: port set in_use=1'
	applies 'rxe0/1: port set in_use=1 (was auto)' changed
	configure
	applies 'rxe0/1: port set in_use=auto (was 1)' changed
	assert_file /sys/class/infiniband/rxe0/steward/1/in_use 0
}

test_a_changed_collector_leaves_one_forward() {
	local host

	for host in h1 h2; do
		configure "sfab1: notice forward $host --health"
		assert_status 0 ibsteward config apply
	done
	assert_json "$(ibsteward -j notice list)" '[.records[].to_guid]' '["0x0200000002000201"]'
}

test_a_bad_file_changes_nothing() {
	configure 'port set window_s=10' 'port set windw_s=10'
	assert_status 2 ibsteward config apply
	assert_contains "$stderr" "boot.conf:2: port set has no field 'windw_s' (did you mean window_s?)"
	configure 'port set window_s=10' 'notice forward nobody'
	assert_status 1 ibsteward config apply
	assert_file $STEWARD/window_s 300
}

# dangles PATH STATUS COMMAND...: with PATH a link to nothing, the command fails and says why.
dangles() {
	mkdir -p "${1%/*}"
	ln -s /unmounted/file "$1"
	run "${@:3}"
	assert test -L "$1"
	rm "$1"
	assert_matches "$1: $status" ": $2\$"
	assert_contains "$stdout$stderr" 'a link in its path leads nowhere'
}

test_a_dangling_link_releases_nothing() {
	configure "cc hold $TMP/profile" 'port set window_s=600'
	ibsteward config apply >/dev/null
	dangles /etc/ibsteward/profile.conf 2 ibsteward config check
	rm $CONF
	dangles $CONF 2 ibsteward config check
	dangles $CONF 2 ibsteward config apply
	rmdir /etc/ibsteward
	defer mkdir /etc/ibsteward
	dangles /etc/ibsteward 2 ibsteward config apply
	assert_file $STEWARD/window_s 600
	assert_contains "$(ibsteward cc hold --status)" device=sfab1
	assert_status 1 ibsteward health
	assert_contains "$stdout" 'cannot open /etc/ibsteward/boot.conf: a link'
}

test_the_default_profile_does_not_stand_in_for_a_lost_file() {
	cp "$TMP/profile" /etc/ibsteward/profile.conf
	defer rm /etc/ibsteward/profile.conf
	dangles $CONF 2 "$SRC/userspace/systemd/handover" sfab1
	assert_eq "$(ibsteward cc hold --status)" 'nothing is held'
}

test_no_other_file_that_dangles_counts_as_absent() {
	local state=/var/lib/ibsteward

	nap 5
	dangles /etc/ibsteward/plan.csv 3 ibsteward links
	dangles /etc/rdma/ib-node-name-map 2 ibsteward cc apply "$TMP/profile" h1
	dangles /etc/infiniband-diags/ibdiag.conf 255 ibsteward ibccquery CI 1
	dangles "$TMP/key" 2 ibsteward --sa-key-file "$TMP/key" notice subscribe
	dangles "$TMP/cursor" 2 ibsteward events --cursor-file "$TMP/cursor"
	dangles $state/ports.json 1 ibsteward port keep
	rm -rf $state/links
	dangles $state/links "[13]" ibsteward links
	rm -r $state
	dangles $state 1 ibsteward cc undo
	dangles $state "[12]" ibsteward cc apply "$TMP/profile" h1
	dangles $state 1 ibsteward port keep
	ibsteward port keep
	ln -s /unmounted/file $state/config.json
	assert_status 1 ibsteward health
	assert_contains "$stdout" 'config.json is unreadable'
}

test_each_line_that_stops_an_apply_shows_in_health() {
	configure 'sfab1: notice forward nosuch --health' 'sfab1: notice collect nobody'
	assert_status 1 ibsteward config apply --dry-run
	assert_contains "$(ibsteward metrics)" $'\nibsteward_config_failures 0\n'
	assert_status 1 ibsteward config apply
	assert_status 1 ibsteward health
	assert_matches "$stdout" 'boot.conf:1: .*nosuch.*boot.conf:2: .*nobody'
	assert_contains "$(ibsteward metrics)" $'\nibsteward_config_failures 2\n'

	configure 'port set windw_s=10'
	assert_status 2 ibsteward config apply
	assert_contains "$(ibsteward metrics)" $'\nibsteward_config_failures 1\n'
	configure
	applies unchanged
	assert_status 0 ibsteward health
}

test_what_fails_at_boot_shows_until_it_is_fixed() {
	configure 'port set window_s=soon' 'port set stable_s=0' 'mlx5_0: port set in_use=0'
	assert_status 2 "$SRC/userspace/systemd/handover" sfab1
	assert_file $STEWARD/stable_s 0
	assert_status 1 setpriv --reuid=1000 --regid=1000 --clear-groups ibsteward health
	assert_contains "$stdout" 'WARNING node config: found a line that is not in force, wanted none (/etc/ibsteward/boot.conf:1: window_s takes'
	assert_contains "$stdout" "boot.conf:3: no port matches 'mlx5_0'"
	assert_contains "$(ibsteward metrics)" $'\nibsteward_config_failures 2\n'
	assert_status 0 ibsteward health --to-resume sfab1

	configure 'port set stable_s=0'
	assert_status 0 ibsteward config apply
	assert_status 0 ibsteward health
}

test_every_way_to_name_ports_works_in_the_file() {
	local line

	for line in 'port set sfab1 window_s=10' 'port set sfab[1,7]/1 window_s=10' \
		'=sfab1:1: port set window_s=10' '-C sfab1,sfab7 -P [12] port set window_s=10' \
		'sfab*: -C sfab1 port set window_s=10'; do
		ibsteward port set window_s=300 >/dev/null
		configure "$line"
		applies 'sfab1/1: port set window_s=10 (was 300)' changed
	done
	configure 'Ethernet: port set window_s=10'
	applies 'rxe0/1: port set window_s=10 (was 300)' 'sfab1/1: port set window_s=300 (was 10)' changed

	configure 'mlx4_0: -C sfab1 port set window_s=10'
	applies 'rxe0/1: port set window_s=300 (was 10)' changed
	for line in 'sfab1/x: port set window_s=10' 'sfab1: port set sfab0 window_s=10' '^sfab1: cc hold x'; do
		configure "$line"
		assert_status 2 ibsteward config check
	done
}

test_a_look_at_what_is_held_is_no_hold() {
	cp "$TMP/profile" /etc/ibsteward/profile.conf
	defer rm /etc/ibsteward/profile.conf
	configure 'cc hold --status'
	assert_status 2 ibsteward config apply --boot
	assert_contains "$stderr" 'boot.conf:1: --status has no place in this file'
	assert_contains "$(ibsteward cc hold --status)" device=sfab1
}

test_apply_hands_over_the_sa_key() {
	fabric_set sfab0 sa_wants_key=1
	defer fabric_set sfab0 sa_wants_key=0
	rmmod ib_steward
	modprobe ib_steward
	nap 30
	assert_lacks "$(ibsteward health sfab1)" sw0/2
	(umask 077 && echo 1 >"$TMP/key")
	configure "--sa-key-file $TMP/key port set peer_poll_ms=10000"
	applies unchanged
	nap 30
	assert_contains "$(ibsteward health sfab1)" sw0/2
}

test_every_user_sees_a_failure_whatever_the_umask() {
	configure 'port set window_s=soon'
	umask 077
	assert_status 2 ibsteward config apply --boot
	assert_status 1 setpriv --reuid=1000 --regid=1000 --clear-groups ibsteward health
	assert_contains "$stdout" 'boot.conf:1: window_s takes'
	chmod 700 /var/lib/ibsteward
	assert_status 1 setpriv --reuid=1000 --regid=1000 --clear-groups ibsteward health
	assert_contains "$stdout" 'config.json is unreadable'
}

test_a_name_is_awaited_for_ever_but_slowly_once_the_sa_is_there() {
	local try began

	configure 'sfab1: notice forward nobody'
	mkdir -p /run
	fabric link sfab1 down
	assert_status 1 "$SRC/userspace/systemd/handover" sfab1
	refute test -e /run/ibsteward-tries.sfab1
	fabric link sfab1 up
	opensm_signal HUP
	fabric_wait_active sfab1
	began=$SECONDS
	for ((try = 1; try < 30; try++)); do
		assert_status 1 "$SRC/userspace/systemd/handover" sfab1
	done
	assert_between $((SECONDS - began)) 0 300
	assert_status 1 "$SRC/userspace/systemd/handover" sfab1
	assert_between $((SECONDS - began)) 600 900

	configure 'sfab1: notice forward h1'
	assert_status 0 "$SRC/userspace/systemd/handover" sfab1
	refute test -e /run/ibsteward-tries.sfab1
}

test_the_file_of_version_1() {
	mkdir -p /var/lib/ibsteward
	cp "$SRC/tests/fixtures/config-v1.json" /var/lib/ibsteward/config.json
	assert_contains "$(ibsteward metrics)" $'\nibsteward_config_failures 3\n'
}

test_however_an_editor_saved_it() {
	local text

	for text in $'\xef\xbb\xbfport set window_s=10\r\nport set grace_s=5' \
		$'port set window_s=10\rport set grace_s=5\r'; do
		ibsteward port set window_s=300 grace_s=120 >/dev/null
		printf %s "$text" >$CONF
		assert_status 0 "$SRC/userspace/systemd/handover"
		assert_eq "$(<$STEWARD/window_s) $(<$STEWARD/grace_s)" '10 5'
	done
}

test_the_example_works_as_shipped() {
	assert_status 0 ibsteward config apply "$SRC/Documentation/examples/boot.conf"
	assert_eq "$stderr" ''
	assert_file $STEWARD/symbol_errors_threshold 20
}

test_a_bare_object_shows() {
	nap 4
	assert_status 0 ibsteward port
	assert_matches "$stdout" $'\nsfab1/1 kind=infiniband state=active .* peer=sw0/2 health=ok$'
	assert_eq "$(ibsteward port list sfab1/1 --brief)" "${stdout##*$'\n'}"
}

test_rates_as_people_write_them() {
	local rate

	# Until the SA has been asked, a slow link is only a warning.
	nap 5
	for rate in 2.5 40G 40Gb/s qdr 'sfab*=40' infiniband=FDR10; do
		assert_status 0 ibsteward health --rate "$rate"
	done
	for rate in 40.5 HDR HDR100; do
		assert_status 2 ibsteward health --rate $rate
	done
}

test_the_cause_of_a_failed_echo() {
	assert_file $STEWARD/last_error ''
	echo 2m >$STEWARD/window_s
	assert_file $STEWARD/window_s 120
	assert_write_fails EINVAL $STEWARD/window_s soon
	assert_file $STEWARD/last_error \
		"window_s: window_s takes a whole number from 1 to 604800, or a time such as 10m, not 'soon'"
}

test_a_terminal_gets_colour_and_a_summary() {
	mkdir -p /dev/pts
	mount -t devpts devpts /dev/pts
	assert_contains "$(TERM=xterm on_terminal ibsteward health)" $'\e[32mOK\e[m sfab0/1'
	assert_lacks "$(TERM=xterm NO_COLOR=1 on_terminal ibsteward health)" $'\e'
	assert_contains "$(on_terminal ibsteward cc get h1,h2 info)" '2 ports: 2 done, 0 failed; sent from sfab0/1'
}

test_a_dead_sa_is_no_yes() {
	opensm_signal STOP
	defer opensm_signal CONT
	assert_status 1 ibsteward -t 50 port show sfab1 --sa
	assert_matches "$stdout" ' sa +not now: '
}

run_tests
