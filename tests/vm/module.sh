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
folder=${3#.}
shift 3

# Objects made for another release of the kernel can look up to date.
if [[ $(readlink "$output/kdir/Makefile") != "$kdir/Makefile" ]]; then
	rm -rf "${output:?}"/*
fi
mkdir -p "$output/src"
find "$output/src" -xtype l -delete
dirname "$@" | sort -u | (cd "$output/src" && xargs mkdir -p)
for source; do
	[[ -L $output/src/$source ]] || ln -s "$PWD/$source" "$output/src/$source"
done

# Seen from a linked copy of KDIR, paths are the same in every checkout, which
# lets them share the compiler cache.
if [[ ! -d $output/kdir ]]; then
	mkdir "$output/kdir"
	find "$kdir" -mindepth 1 -maxdepth 1 -exec ln -s -t "$output/kdir" {} +
fi
release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$kdir/include/generated/utsrelease.h")
where=("M=../src${folder:+/$folder}")
if [[ $release != 6.12.* ]]; then
	# The others need an absolute path, which ccache then makes relative.
	where=("M=$output/src${folder:+/$folder}" modfile=module "CCACHE_BASEDIR=$output")
	# From 6.13 on, the output would else go to the linked copy, and through it to KDIR.
	where+=("MO=$output/src${folder:+/$folder}")
fi
quiet=(-s)
[[ ${V-} != 1 ]] || quiet=()
echo "Building ${folder:-ib_steward} for Linux $release"
# shellcheck disable=SC2086
make "${quiet[@]}" -C "$output/kdir" "${where[@]}" CONFIG_DEBUG_INFO_BTF_MODULES= \
	CONFIG_DEBUG_INFO= PAHOLE=false CONFIG_PAHOLE_VERSION=0 ${KBUILD_ARGS-} modules
touch "$output/built"
