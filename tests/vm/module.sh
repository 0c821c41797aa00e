#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: module.sh KDIR OUTPUT FOLDER SOURCE...
#
# Build the Kbuild in FOLDER under OUTPUT. Kernels before 6.13 can only write
# beside a module's sources, so OUTPUT is a tree of links to them.
set -euo pipefail

kdir=$(realpath "$1")
mkdir -p "$2"
output=$(realpath "$2")
folder=$(realpath -m "$output/$3")
shift 3

# Objects made for another release of the kernel can look up to date.
if [[ $(cat "$output/built" 2>/dev/null) != "$kdir" && -e $output/built ]]; then
	rm -rf "${output:?}"/*
fi
find "$output" -xtype l -delete
dirname "$@" | sort -u | (cd "$output" && xargs mkdir -p)
for source; do
	[[ -L $output/$source ]] || ln -s "$PWD/$source" "$output/$source"
done

# shellcheck disable=SC2086
make -C "$kdir" M="$folder" CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_DEBUG_INFO= \
	${KBUILD_ARGS-} modules
echo "$kdir" >"$output/built"
