#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A netlink client that was built against release 1.0.0 still means the same.

. "$SRC/tests/selftests/lib/test.sh"

RELEASE=$SRC/build/release/src
HEADER=uapi/ib_steward.h
SPEC=Documentation/netlink/specs/ib_steward.yaml

setup() {
	[[ -e $RELEASE/$HEADER ]] || skip 'release 1.0.0 is not in the git history'
}

# values HEADER: what it makes of each of the release's constants. The counts of
# attributes and commands are left out, since they grow.
values() {
	{
		printf '#include <stdio.h>\n#include "%s"\nint main(void) {\n' "$1"
		grep -oE '\bIB_STEWARD_[A-Z0-9_]+' "$RELEASE/$HEADER" | sort -u |
			grep -vE '_NAME$' | grep -vxFf <(sed -n 's/.*__\(IB_STEWARD_.*_MAX\),/\1/p' \
			"$RELEASE/$HEADER") | sed 's/.*/printf("& %lld\\n", (long long)&);/'
		echo 'puts(IB_STEWARD_FAMILY_NAME); }'
	} | cc -x c -o "$TMP/values" - && "$TMP/values"
}

# lost SPEC: prints what the release's spec has and this one lacks.
lost() {
	/usr/bin/python3 "$SRC/tests/release/spec.py" "$RELEASE/$SPEC" "$1"
}

test_every_id_keeps_its_number() {
	values "$RELEASE/$HEADER" >"$TMP/released"
	values "$SRC/$HEADER" >"$TMP/today"
	assert grep -qx 'IB_STEWARD_CMD_HOLD_GET 22' "$TMP/released"
	assert_eq "$(diff "$TMP/released" "$TMP/today")" ''
}

test_every_attribute_and_operation_keeps_its_form() {
	assert_status 0 lost "$SRC/$SPEC"
}

test_a_changed_type_is_noticed() {
	sed '0,/type: u64/s//type: u32/' "$SRC/$SPEC" >"$TMP/spec"
	assert_status 1 lost "$TMP/spec"
	assert_contains "$stdout" 'type u64'
}

run_tests
