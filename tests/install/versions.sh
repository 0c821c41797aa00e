#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Today's tool with a newer module, which is built from a changed copy of the
# sources. newer.sh is what runs in its guest.
# host-timeout: 3600

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/sources.sh"

WORK=$SRC/build/versions

# enter_copy NAME
enter_copy() {
	rm -rf "${WORK:?}/$1"
	copy_sources "$WORK/$1"
	cd "$WORK/$1" || return
}

# change FILE SED-SCRIPT
change() {
	sed -i.orig -E "$2" "$1"
	refute cmp -s "$1" "$1.orig"
}

# passes MAKE-ARGUMENT...
passes() {
	TESTS='' make "$@" &>make.log || fail "$(tail -n 38 make.log)"
}

# shellcheck disable=SC2016
test_module_that_is_newer() {
	enter_copy newer
	cp tests/install/newer.h kernel/netlink
	change kernel/netlink/netlink.h '$i #include "newer.h"'
	change kernel/netlink/record.c '$a bool newer_values; module_param(newer_values, bool, 0644);'
	change kernel/netlink/record.c 's/(return nla_put_u32\(skb, id, )value/\1newer_value(field, value)/'
	change kernel/netlink/event.c '/put_record/s/topic->attr/newer_topic(topic->attr)/'
	change kernel/netlink/port.c 's/A_PORT_KIND, port->kind/A_PORT_KIND, newer(port->kind)/'
	change kernel/netlink/port.c 's/return put_mads/return put_ability(skb, NEWER, 0, \&error) ?: put_mads/'
	change kernel/netlink/port.c '/^static .*int put_verdict/,/^}/s/return err;/return err ?: newer_findings(skb, put_finding);/'
	passes test SUITES=guide KERNELS=6.12
	passes run SCRIPT=tests/install/newer.sh KERNEL=6.12
}

run_tests
