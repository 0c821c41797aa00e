#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Who may do what through sysfs and the tool. bad_requests.c tries each netlink
# operation.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

DIR=/sys/class/infiniband/sfab1/steward/1

suite_setup() {
	modprobe ib_core netns_mode=0
	fabric_load preset=1
	fabric_set locals sm_lid=7
	without_far_end
	modprobe ib_steward
	chmod 755 "$TMP"
	echo 'cc_cct 0:0,0:1' >"$TMP/profile"
}

# Prints each file that takes a write, with a value that an administrator could give it.
# shellcheck disable=SC2016
WRITE_ALL='for file in "$0"/* "$0"/*/*; do
	[[ -f $file ]] || continue
	case $file in
	*/trap) value="129 force" ;;
	*) read -r value <"$file" ;;
	esac
	echo "$value" >"$file" && echo "${file##*/}"
done 2>/dev/null; true'

may_only_look() {
	local command

	fabric_reset_counts
	assert_status 0 "$@" bash -c "$WRITE_ALL" $DIR
	assert_eq "$stdout" '' 'files that took a write'

	for command in 'trap send 129 force' 'port set poll_ms=500' events 'cc get 7' \
		'cc set 7 table 0:0' "cc hold $TMP/profile" 'notice subscribe' 'port show --sa'; do
		# shellcheck disable=SC2086
		assert_status 1 "$@" ibsteward -C sfab1 $command
		assert_contains "$stderr" CAP_NET_ADMIN "$command"
	done

	assert_status 0 "$@" ibsteward -C sfab1 port show
	assert_status 0 "$@" ibsteward -C sfab1 health
	assert_status 0 "$@" ibsteward metrics
	fabric_get fabric mads
	assert_eq "$REPLY" 0 'MADs on the fabric'
	assert_file $DIR/poll_ms 1000
}

test_an_ordinary_user() {
	may_only_look setpriv --reuid 65534 --regid 65534 --clear-groups
}

test_uid_0_without_the_capability() {
	may_only_look setpriv --bounding-set -net_admin
}

test_root_of_a_user_namespace() {
	may_only_look unshare --user --map-root-user
}

test_an_administrator_s_writes_are_taken() {
	assert_status 0 bash -c "$WRITE_ALL" $DIR
	assert_contains "$stdout" poll_ms
	assert_matches "$stdout" $'(^|\n)trap(\n|$)'
}

test_parameters_cannot_be_changed_by_file_mode_alone() {
	assert_eq "$(find /sys/module/ib_steward/parameters -type f -perm /222)" ''
	assert_file /sys/module/ib_steward/parameters/poll_ms 1000
}

test_another_network_namespace_has_no_family() {
	assert_status 1 unshare --net ibsteward port show
	assert_contains "$stderr" 'only in the initial network namespace'
}

test_a_device_given_to_another_namespace_is_out_of_reach() {
	echo '129 force' >$DIR/trap
	ip netns add tenant
	rdma dev set sfab1 netns tenant

	assert_status 0 ibsteward -j port show
	assert_json "$stdout" '[.ports[].device] | unique | join(" ")' 'sfab0 sfab2'
	assert_status 0 ibsteward metrics
	assert_lacks "$stdout" sfab1
	assert_status 1 ibsteward -C sfab1 trap send 129
	refute test -e $DIR
	assert_status 0 ip netns exec tenant cat $DIR/poll_ms

	ip netns del tenant
	wait_for test -e $DIR/trap
}

run_tests
