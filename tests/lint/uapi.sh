#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: uapi.sh [--write]
#
# Check the netlink spec against the kernel's schema, and compare the header
# that the kernel's generator makes of it with ours, or replace ours.
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

SPEC=Documentation/netlink/specs/ib_steward.yaml
HEADER=uapi/ib_steward.h

source=$(cached source)
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

# The generator finds the schemas above the spec, and the tree's top by this file.
touch "$tree/MAINTAINERS"
install -D -m 644 "$TOP/$SPEC" "$tree/$SPEC"
cp "$source"/Documentation/netlink/*.yaml "$tree/Documentation/netlink"
/usr/bin/python3 -B "$source/tools/net/ynl/ynl-gen-c.py" --mode uapi --header \
	--spec "$tree/$SPEC" -o "$tree/ib_steward.h"

if [[ ${1-} == --write ]]; then
	cmp -s "$tree/ib_steward.h" "$TOP/$HEADER" || cat "$tree/ib_steward.h" >"$TOP/$HEADER"
else
	diff -u "$TOP/$HEADER" "$tree/ib_steward.h" || die "$HEADER is stale: run 'make uapi'"
fi
