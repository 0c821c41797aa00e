#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The plug-in for node-problem-detector, in what stands for its pod: a root with
# only a shell and the tool, and a user without capabilities. In that project's
# pkg/custompluginmonitor, plugin/plugin.go takes status 0 for no problem, 1 for a
# problem and any other for unknown, and cuts standard output at max_output_length.
#
# vm-kernels: 6.12
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

CONFIG=$(<"$SRC/Documentation/examples/node-problem-detector.json")
PLUG_IN=$(jq -r '.rules[0].path' <<<"$CONFIG")
LIMIT=$(jq .pluginConfig.max_output_length <<<"$CONFIG")
ROOT=/pod
# A pod with hostNetwork: true has these of its own. The debug kernel has no IPC to unshare.
NAMESPACES=(--mount --pid --fork)

# add_program NAME: with the libraries that it loads.
add_program() {
	local path file

	path=$(command -v "$1")
	for file in "$path" $(/lib64/ld-linux-x86-64.so.2 --list "$path" | grep -o '/[^ ]*'); do
		mkdir -p "$ROOT${file%/*}"
		cp -L "$file" "$ROOT$file"
	done
}

suite_setup() {
	fabric_load locals=1,1 hcas=1
	fabric_set sw0 desc=leaf1
	opensm_start sfab0 1 -s 0
	mkdir -p $ROOT/{run,sys,usr/bin,"${PLUG_IN%/*}"}
	ln -s usr/bin $ROOT/bin
	chmod 1777 $ROOT/run
	add_program ibsteward
	add_program setpriv
	cp -L /usr/bin/{sh,rm,touch} $ROOT/usr/bin
	cp "$SRC/Documentation/examples/node-problem-detector.sh" "$ROOT$PLUG_IN"
	chmod 755 "$ROOT$PLUG_IN"
}

load() {
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	modprobe ib_steward auto_trap=0
	nap 130
}

setup() {
	rm -f $ROOT/run/*
	load
}

in_pod() {
	unshare "${NAMESPACES[@]}" chroot $ROOT /usr/bin/setpriv --reuid 65534 --regid 65534 \
		--clear-groups --bounding-set -all --no-new-privs "$@"
}

# plug_in STATUS MESSAGE [ARGUMENT...]: the message is a pattern.
plug_in() {
	assert_status "$1" in_pod "$PLUG_IN" "${@:3}"
	# shellcheck disable=SC2053
	[[ $stdout == $2 ]] || fail "the message is '$stdout'"
	assert_between "$(printf %s "$stdout" | wc -c)" 1 "$LIMIT" 'its length'
}

# What types/config.go validates, and the most that the detector reads.
test_the_configuration_is_valid() {
	assert_json "$CONFIG" .plugin custom
	assert_json "$CONFIG" '[.rules[] | select(.type == "permanent").condition] == [.conditions[].type]'
	assert_json "$CONFIG" '.pluginConfig | [.timeout, .invoke_interval] |
		map(rtrimstr("s") | tonumber) | 0 < .[0] and .[0] < .[1]'
	assert_between "$LIMIT" 1 4096
}

test_a_problem_lasts_until_the_node_may_resume() {
	plug_in 0 'unproven on *'
	fabric_set "$DEV" link_integrity+=1
	nap 2
	plug_in 1 'link_integrity_errors on sfab1/1 <-> leaf1/2'
	nap 400
	plug_in 1 'link_integrity_errors: recovering on sfab1/1 <-> leaf1/2'
	nap 510
	plug_in 0 'links ok'

	fabric flap "$DEV" down_ms=200 active=1
	nap 5
	plug_in 0 'link_downs: flap on sfab1/1*'
}

test_its_arguments_say_what_the_node_should_have() {
	plug_in 1 'missing: no such port on mlx5_0/1' mlx5_0/1
	plug_in 1 'rate: 40 Gb/s on sfab0/1 *' --rate infiniband=HDR
}

test_what_was_not_seen_is_unknown() {
	plug_in 2 '*(status 3)*' --rate fast
	assert_contains "$stderr" --rate
	mv $ROOT/usr/local/bin/ibsteward "$TMP"
	plug_in 2 '*(status 127)*'
	mv "$TMP/ibsteward" $ROOT/usr/local/bin
	rmmod ib_steward
	plug_in 2 '*the ib_steward module is not loaded*'
}

test_the_longest_message_is_not_cut() {
	local device description

	printf -v device 'd%.0s' {1..63}
	printf -v description '\\xff%.0s' {1..63}
	fabric set sw0 "desc=$description"
	rdma dev set "$DEV" name "$device"
	defer rdma dev set "$device" name "$DEV"
	defer opensm_signal HUP
	defer fabric_set sw0 desc=leaf1
	opensm_signal HUP
	nap 5
	load
	fabric_set sw0/2 link_integrity+=1
	nap 15
	plug_in 1 "link_integrity_errors at the far end of $device/1 <-> *xff/2"
}

test_a_pod_needs_the_host_s_network_namespace() {
	mount -t sysfs -o ro sysfs $ROOT/sys
	defer umount $ROOT/sys
	NAMESPACES+=(--net)
	plug_in 2 '*only in the initial network namespace; *hostNetwork: true'
	assert_lacks "$stdout" /sys
}

test_a_pod_needs_a_capability_only_to_act() {
	assert_status 0 in_pod ibsteward port show
	assert_status 0 in_pod ibsteward metrics
	assert_contains "$stdout" 'ibsteward_health{device="sfab1",port="1"} 0'
	assert_status 1 in_pod ibsteward port clear sfab1/1
	assert_contains "$stderr" CAP_NET_ADMIN
	assert_status 0 unshare "${NAMESPACES[@]}" chroot $ROOT /usr/bin/setpriv \
		--bounding-set -all,+net_admin ibsteward port clear sfab1/1
}

run_tests
