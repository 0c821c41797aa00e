#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Today's tool with modules of other ages, which are built from changed copies
# of the sources. older.sh and newer.sh are what runs in their guests.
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

# leave_out FILE REGEX: from the module only, though the tool is built from FILE too.
leave_out() {
	change "$1" "s/.*$2.*/#ifndef __KERNEL__\\n&\\n#endif/"
}

# passes MAKE-ARGUMENT...
passes() {
	TESTS='' make "$@" &>make.log || fail "$(tail -n 38 make.log)"
}

test_module_that_is_older() {
	enter_copy older
	change kernel/netlink/family.c '/\((HOLD_GET|HOLD_DEL),/d'
	change kernel/netlink/trap.c '/\[IB_STEWARD_A_TRAP_FORCE\] =/d'
	change kernel/netlink/family.c '/HOLD_SET/s/A_HOLD_MAX/A_HOLD_INTERVAL_MS/'
	change kernel/netlink/hold.c 's/attrs\[IB_STEWARD_A_HOLD_SETTLE_MS\]/NULL/'
	change kernel/netlink/cc.c '/\[IB_STEWARD_A_CC_SHOW_KEY\] =/d'
	change kernel/schema/watch.c '/STEWARD_SCHEMA\("port set"/{
		i #ifdef __KERNEL__
		i { "port set", settings_fields, IB_STEWARD_A_WATCH_SETTINGS_QKEY_VIOLATIONS_THRESHOLD };
		i #else
		a #endif
	}'
	leave_out kernel/schema/inform.c '"issuer_gid", 128'
	leave_out kernel/schema/cc.c '"trigger_threshold"'
	passes run SCRIPT=tests/install/older.sh KERNEL=6.1
	passes run SCRIPT=tests/install/older.sh KERNEL=6.12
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
