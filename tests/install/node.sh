#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What an operator does on a Debian node. packages.sh names the $STEPS of each
# boot; $OLD is the version of this tree's packages, $NEW a later one, and
# $RELEASED that of the last release.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/install/prometheus.sh"
. "$SRC/tests/install/release.sh"

PATH=/usr/lib/ccache:$PATH
CLONE=/root/ib_steward
METRICS=/var/lib/prometheus/node-exporter/ibsteward.prom

# as_documented LINE: run a line that the manual has, word for word.
as_documented() {
	assert grep -q -F -e "$1" "$SRC"/Documentation/{guide,install}.rst
	assert_status 0 eval "$1"
}

# Without a terminal, "systemctl edit" refuses.
systemctl() {
	if [[ $1 == edit ]]; then
		script -q -e -c "systemctl $*" /dev/null </dev/null
	else
		command systemctl "$@"
	fi
}

sudo() {
	"$@"
}

apt_get() {
	assert_status 0 env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Path="$PATH" "$@"
}

table_is_held() {
	fabric_lid "$1"
	ibccquery -C sfab0 CongestionControlTable "$REPLY" 2>&1 | grep -q 'Multiplier:\.*4321$'
}

handed_over() {
	file_is "/sys/class/infiniband/$1/steward/1/window_s" 600
}

nothing_is_left() {
	assert_eq "$(find /usr /etc /var/lib/dkms -xdev ! -type d \
		\( -path '*ib[-_]steward*' -o -path '*ibsteward*' \) ! -path '/etc/ibsteward/*')" ''
	refute modinfo -n ib_steward
	refute systemctl -q is-active ibsteward-metrics.timer
	refute test -e $METRICS
}

# The next run of the timer writes FILE anew, and a reader of the old one still has it whole.
metrics_are_renewed() {
	wait_for -t 300 grep -qsx 'ibsteward_up 1' "$1"
	exec 3<"$1"
	wait_for -t 300 test ! "$1" -ef /dev/fd/3
	assert grep -qx 'ibsteward_up 1' "$1"
	assert_eq "$(tail -n 1 <&3 | cut -d ' ' -f 1)" "$(tail -n 1 "$1" | cut -d ' ' -f 1)"
	assert_eq "$(stat -c %a "$1")" 644
}

test_install_packages() {
	apt_get install /srv/debs/*_"$OLD"_*.deb
	assert_matches "$(dkms status)" "^ib_steward/$OLD, .*: installed"
	assert_status 0 man -w ibsteward ibsteward-cc-apply ibsteward-health
	refute systemctl -q is-active ibsteward-metrics.timer
	assert_status 1 ibsteward port show
	assert_contains "$stderr" 'modprobe ib_steward'

	echo 'cc_cct 0:0,0:1,0:4321' >/etc/ibsteward/profile.conf
	printf '%s\n' 'port set window_s=600' 'sfab1: notice subscribe trap=65' \
		'ibp*: port set grace_s=7' >/etc/ibsteward/boot.conf
}

test_start_without_a_reboot() {
	as_documented 'systemctl start ibsteward'
	assert handed_over sfab1

	echo 'port set window_s=soon' >>/etc/ibsteward/boot.conf
	defer sed -i /soon/d /etc/ibsteward/boot.conf
	assert_status 1 systemctl start ibsteward@sfab1
	# Bad input gets no second try.
	assert systemctl -q is-failed ibsteward@sfab1
	journalctl --sync
	as_documented "journalctl -u 'ibsteward*'"
	assert_contains "$stdout" 'boot.conf:4: not applied to sfab1/1'
}

test_blacklist_stops_the_loading() {
	modprobe -r ib_steward
	echo 'blacklist ib_steward' >/etc/modprobe.d/off.conf
	defer rm /etc/modprobe.d/off.conf
	assert_status 0 systemctl start ibsteward
	refute test -e /sys/module/ib_steward
}

test_module_is_new() {
	wait_for -t 300 file_is /sys/module/ib_steward/version "$NEW"
}

# has_errors PORT COUNT
has_errors() {
	grep -qs "link_integrity_errors: found $2 " \
		"/sys/class/infiniband/sfab2/steward/$1/health_reason"
}

test_evidence_outlasts_a_reboot() {
	wait_for -t 300 has_errors 2 3
	wait_for -t 300 has_errors 1 5
	assert_status 2 ibsteward health sfab2/2
	run ibsteward port clear sfab2/2
	refute has_errors 2 3
	assert has_errors 1 5
}

unit_is() {
	[[ $(systemctl show -P SubState "$1") == "$2" ]]
}

# No subnet manager runs, so the LID cannot be looked up.
test_failure_gets_another_try() {
	wait_for -t 300 handed_over sfab2
	wait_for -t 300 unit_is ibsteward@sfab2 dead
	echo 'sfab2: notice forward 3' >>/etc/ibsteward/boot.conf
	defer sed -i /forward/d /etc/ibsteward/boot.conf
	systemctl start --no-block ibsteward@sfab2
	wait_for -t 300 unit_is ibsteward@sfab2 auto-restart
	sed -i /forward/d /etc/ibsteward/boot.conf
	echo 1 >/sys/class/infiniband/sfab2/steward/1/window_s
	wait_for -t 300 handed_over sfab2
	wait_for -t 300 unit_is ibsteward@sfab2 dead
}

# Nothing here loads the module or configures it. OpenSM comes last, so the
# units met ports that were down.
test_node_works() {
	wait_for -t 300 handed_over sfab1
	opensm_start sfab0 1
	wait_for -t 300 table_is_held sfab1
	wait_for -t 300 table_is_held sfab2/2
	assert_contains "$(ibsteward notice list)" trap=65
	echo 129 >/sys/class/infiniband/sfab1/steward/1/trap
	opensm_wait 'Received Generic Notice.* num:129 '
	assert_eq "$(systemctl list-units --plain --no-legend --failed 'ibsteward*')" ''
}

test_driver_reload() {
	fabric remove sfab1
	fabric add sfab1
	wait_for -t 300 handed_over sfab1
	wait_for -t 300 table_is_held sfab1
}

# As rdma-core's rule for persistent names does it: while udev handles the arrival.
test_renamed_device() {
	local rule=/run/udev/rules.d/60-rename.rules

	install -D -m 644 /dev/stdin $rule <<-'END'
		ACTION=="add", KERNEL=="sfab1", PROGRAM="/usr/bin/rdma dev set %k name ibp1s0"
	END
	udevadm control --reload
	fabric remove sfab1
	fabric add sfab1
	wait_for -t 300 file_is /sys/class/infiniband/ibp1s0/steward/1/grace_s 7
	rdma dev set ibp1s0 name sfab1
}

test_metrics_timer() {
	refute systemctl -q is-enabled ibsteward-metrics.timer
	refute test -e $METRICS
	as_documented 'systemctl enable --now ibsteward-metrics.timer'
	metrics_are_renewed $METRICS
	assert_eq "$(journalctl -q -b -u ibsteward-metrics.service)" ''
}

test_links_timer() {
	refute systemctl -q is-enabled ibsteward-links.timer
	as_documented 'systemctl enable --now ibsteward-links.timer'
	wait_for -t 300 grep -qsx 'ibsteward_links_health 0' "${METRICS%.prom}-links.prom"
	assert test -s /var/lib/ibsteward/links/*.json
	assert_eq "$(journalctl -q -b -u ibsteward-links.service)" ''
}

history_is_kept() {
	refute systemctl -q is-enabled ibsteward-events.service
	as_documented 'journalctl _TRANSPORT=kernel | grep ib_steward'
	assert_matches "$stdout" $'sfab1/1: health_change [^\n]*critical'
	assert_contains "$stdout" 'sfab1/1: port_cleared note="ticket 4711"'
	assert_contains "$stdout" 'sfab0/1: fleet_change '
}

test_history_outlasts_a_reload() {
	wait_for -t 300 handed_over sfab1
	fabric_set sfab1 link_integrity+=2
	wait_for -t 300 file_is /sys/class/infiniband/sfab1/steward/1/health critical
	assert_status 0 ibsteward port clear sfab1/1 --note 'ticket 4711'
	assert_status 0 ibsteward -C sfab0 cc apply /etc/ibsteward/profile.conf h1
	modprobe -r ib_steward
	systemctl start ibsteward
	journalctl --sync
	history_is_kept
}

test_history_outlasts_a_reboot() {
	assert_lacks "$(journalctl -q -k)" 4711
	history_is_kept
}

journal_has_event() {
	journalctl -q -b -t ibsteward-events | grep -q "$1"
}

test_events_reach_the_journal() {
	refute systemctl -q is-enabled ibsteward-events.service
	as_documented 'systemctl enable --now ibsteward-events.service'
	defer systemctl -q disable --now ibsteward-events.service
	assert_status 0 ibsteward -C sfab0 port set stable_s=901
	wait_for -t 300 journal_has_event 'settings_changed setting=stable_s value=901'
}

# The timer has come back by itself after the reboot.
test_metrics_folder() {
	printf '%s\n' '[Service]' 'Environment=TEXTFILE_DIR=/run/textfiles' >"$TMP/override"
	export SYSTEMD_EDITOR="cp $TMP/override"
	as_documented 'systemctl edit ibsteward-metrics'
	defer systemctl -q revert ibsteward-metrics
	wait_for -t 300 grep -qsx 'ibsteward_up 1' /run/textfiles/ibsteward.prom
}

test_upgrade_packages() {
	apt_get install /srv/debs/*_"$NEW"_*.deb
	assert_matches "$(dkms status)" "^ib_steward/$NEW, [^/]*: installed\$"
	assert_eq "$(ibsteward --version)" "ibsteward $NEW"
	assert systemctl -q is-enabled ibsteward-metrics.timer
	assert_file /sys/module/ib_steward/version "$OLD"
	assert_status 0 ibsteward port show
	metrics_are_renewed $METRICS
}

test_reload_takes_the_new_module() {
	as_documented 'modprobe -r ib_steward && systemctl start ibsteward'
	assert_file /sys/module/ib_steward/version "$NEW"
	assert handed_over sfab1
}

test_evidence_outlasts_a_reload() {
	fabric_set sfab2/2 link_integrity+=3
	wait_for -t 300 grep -qs link_integrity_errors /var/lib/ibsteward/ports.json
	modprobe -r ib_steward
	modprobe ib_steward
	wait_for -t 300 has_errors 2 3
}

# With the udev rule masked until the reboot, only the shutdown can save these.
test_errors_come_just_before_the_shutdown() {
	local before

	mkdir -p /run/udev/rules.d
	ln -s /dev/null /run/udev/rules.d/90-ibsteward.rules
	udevadm control --reload
	udevadm settle
	before=$(</var/lib/ibsteward/ports.json)
	fabric_set sfab2/1 link_integrity+=5
	wait_for -t 300 grep -qs link_integrity_errors \
		/sys/class/infiniband/sfab2/steward/1/health_reason
	udevadm settle
	assert_file /var/lib/ibsteward/ports.json "$before"
}

test_purge_packages() {
	apt_get purge ibsteward ib-steward-dkms
	refute test -e /var/lib/ibsteward
	nothing_is_left
	assert test -s /etc/ibsteward/profile.conf
}

test_install_clone() {
	assert_status 0 make -C $CLONE -j2 install
	assert_eq "$(/usr/local/bin/ibsteward --version)" "ibsteward $OLD"
	assert_lacks "$(readelf -S "$(modinfo -n ib_steward)")" .debug_
}

# A new dkms.conf would have this emulated CPU compile every file.
test_upgrade_clone() {
	assert_file /sys/module/ib_steward/version "$OLD"
	sed -i -E "s/\\b(IB)?STEWARD_VERSION\\b/\"$NEW\"/" $CLONE/{kernel,userspace}/main.c
	assert_status 0 make -C $CLONE install
	assert_eq "$(/usr/local/bin/ibsteward --version)" "ibsteward $NEW"
	test_reload_takes_the_new_module
}

test_uninstall_clone() {
	assert_status 0 make -C $CLONE uninstall
	nothing_is_left
}

test_dkms_takes_a_clone() {
	git clone -q file:///srv/ib_steward.git "$TMP/plain"
	cd "$TMP/plain" || return
	as_documented "sudo dkms add . && sudo dkms install ib_steward/$OLD"
	modprobe -r ib_steward
	modprobe ib_steward
	assert_contains "$(modinfo -n ib_steward)" /updates/dkms/
}

# In the order that packages.sh gives, whichever file has them.
list_tests() {
	tr , '\n' <<<"$STEPS" | sed 's/^/test_/'
}

run_tests
