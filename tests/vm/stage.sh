#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: stage.sh KERNEL ARCHIVE BUILT...
#
# Archive a cached kernel's modules together with ours, ready for modprobe.
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"

kernel=$1
archive=$2
shift 2
release=$(<"$kernel/release")
root=${archive%.cpio}
to=$root/usr/lib/modules/$release

rm -rf "$root"
mkdir -p "$to/updates"
cp -r "$kernel"/modules/* "$to"
for built; do
	find "${built%/built}" -name '*.ko' -exec cp -t "$to/updates" {} +
done
depmod -b "$root/usr" "$release"
ln -sfn "$(realpath "$kernel/vmlinux")" "${archive%/*}/vmlinux"
(cd "$root" && find usr | cpio --quiet -o -H newc -R 0:0) >"$archive"
rm -r "$root"
