#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What an operator does on a Debian node. packages.sh names the $STEPS of each
# boot; $OLD and $NEW are the packages' versions.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

TESTS=${STEPS//,/ }
PATH=/usr/lib/ccache:$PATH
CLONE=/root/ib_steward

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
}

test_install_packages() {
	apt_get install /srv/debs/*_"$OLD"_*.deb
	assert_matches "$(dkms status)" "^ib_steward/$OLD, .*: installed"
	assert_status 0 man -w ibsteward
	assert_status 1 ibsteward port show
	assert_contains "$stderr" 'modprobe ib_steward'

	echo 'cc_cct 0:0,0:1,0:4321' >/etc/ibsteward/profile.conf
	printf '%s\n' 'port set window_s=600' 'sfab1: notice subscribe trap=65' \
		>/etc/ibsteward/boot.conf
}

test_module_is_new() {
	wait_for -t 300 file_is /sys/module/ib_steward/version "$NEW"
}

# Nothing here loads the module or configures it. OpenSM comes last, so the
# hand-over met ports that were down.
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

test_metrics_timer() {
	local file=/var/lib/prometheus/node-exporter/ibsteward.prom

	refute systemctl -q is-enabled ibsteward-metrics.timer
	refute test -e $file
	systemctl -q enable --now ibsteward-metrics.timer
	wait_for -t 300 grep -qsx 'ibsteward_up 1' $file
}

test_upgrade_packages() {
	apt_get install /srv/debs/*_"$NEW"_*.deb
	assert_matches "$(dkms status)" "^ib_steward/$NEW, [^/]*: installed\$"
	assert_eq "$(ibsteward --version)" "ibsteward $NEW"
	assert systemctl -q is-enabled ibsteward-metrics.timer
	assert_file /sys/module/ib_steward/version "$OLD"
	assert_status 0 ibsteward port show
}

test_purge_packages() {
	apt_get purge ibsteward ib-steward-dkms
	nothing_is_left
	assert test -s /etc/ibsteward/profile.conf
}

test_install_clone() {
	assert_status 0 make -C $CLONE -j2 install
	assert_eq "$(/usr/local/bin/ibsteward --version)" "ibsteward $OLD"
}

test_uninstall_clone() {
	assert_file /sys/module/ib_steward/version "$OLD"
	assert_status 0 make -C $CLONE uninstall
	nothing_is_left
}

test_dkms_takes_a_clone() {
	git clone -q file:///srv/ib_steward.git "$TMP/plain"
	assert_status 0 dkms add "$TMP/plain"
	assert_status 0 dkms build "ib_steward/$OLD"
	assert_matches "$(dkms status)" "^ib_steward/$OLD, .*: built"
}

run_tests
