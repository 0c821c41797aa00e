#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Holds every field table to the netlink spec.

. "$SRC/tests/selftests/lib/test.sh"

# A line for each field: schema, id, name, netlink type.
suite_setup() {
	local schemas schema

	schemas=$(sed -nE 's/^const struct steward_schema (steward_\w+) =.*/\1/p' "$SRC"/kernel/{schema,mad}/*.c)
	{
		echo '#include "kernel/schema/field.h"'
		for schema in $schemas; do
			echo "extern const struct steward_schema $schema;"
		done
		echo 'void list(const char *name, const struct steward_schema *schema);'
		echo 'int main(void) {'
		for schema in $schemas; do
			echo "list(\"$schema\", &$schema);"
		done
		echo '}'
	} >"$TMP/main.c"
	cc -D_GNU_SOURCE -I"$SRC" -iquote "$SRC/kernel" -I"$SRC/uapi" \
		-I"$SRC/userspace/include" -o "$TMP/list" \
		"$TMP/main.c" "$SRC/tests/unit/spec/list.c" "$SRC"/kernel/{schema,mad}/*.c
	"$TMP/list" >"$TMP/fields"
}

check() {
	run /usr/bin/python3 "$SRC/tests/unit/spec/check.py" \
		"$SRC/Documentation/netlink/specs/ib_steward.yaml" <"$1"
}

test_each_schema_is_an_attribute_set() {
	assert grep -q '^steward_link_schema 5 guid u64$' "$TMP/fields"
	check "$TMP/fields"
	assert_eq "$status: $stdout" '0: '
}

test_a_field_that_strays_is_noticed() {
	sed 's/^\(steward_link_schema 5 guid\) u64/\1 u32/' "$TMP/fields" >"$TMP/strayed"
	check "$TMP/strayed"
	assert_eq "$status" 1
	assert_contains "$stdout" steward_link_schema
}

run_tests
