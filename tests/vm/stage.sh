#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: stage.sh KERNEL STAMP BUILT...
#
# Gather a cached kernel and our modules beside STAMP, ready for modprobe.
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"

kernel=$1
stamp=$2
shift 2
release=$(<"$kernel/release")
root=${stamp%/*}/root
to=$root/usr/lib/modules/$release

rm -rf "$root"
mkdir -p "$to/updates"
cp -r "$kernel"/modules/* "$to"
for built; do
	find "${built%/built}" -name '*.ko' -exec cp -t "$to/updates" {} +
done
depmod -b "$root/usr" "$release"
ln -sfn "$(realpath "$kernel/vmlinux")" "${stamp%/*}/vmlinux"
touch "$stamp"
