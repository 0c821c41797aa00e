#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Holds the spec to the module, with the kernel's own YNL client.
#
# vm-kernels: 6.12
# vm-layers: python

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

test_every_operation() {
	fabric_load
	modprobe ib_steward
	opensm_start sfab0 1
	fabric_wait_active all
	fabric_lid h1
	PYTHONPATH=/usr/share/ynl assert_status 0 python3 "$SRC/tests/selftests/lib/every_operation.py" \
		"$SRC/Documentation/netlink/specs/ib_steward.yaml" "$REPLY"
}

test_the_policies_take_every_request_attribute() {
	modprobe ib_steward
	PYTHONPATH=/usr/share/ynl assert_status 0 python3 "$SRC/tests/selftests/lib/every_attribute.py" \
		"$SRC/Documentation/netlink/specs/ib_steward.yaml"
}

run_tests
