#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: cache.sh RECIPE [ARG]
#
# Print the directory that recipes/RECIPE.sh fills, running the recipe first if
# need be. Entries are named by their recipe's content and never change, so
# checkouts of different ages can share the cache.
set -euo pipefail

VM=$(dirname "$(realpath "$0")")
# shellcheck source=tests/vm/common.sh
. "$VM/common.sh"
# shellcheck source=tests/vm/unpack.sh
. "$VM/unpack.sh"

[[ $# -ge 1 && -f $VM/recipes/$1.sh ]] || die "no such recipe: ${1-}"
recipe=$VM/recipes/$1.sh
ARG=${2-}
name=$1${ARG:+-$ARG}
hash=$(cat "$VM/recipes/$1".* | grep -v '^\s*\(#\|$\)' | sha256sum)
ENTRY=$CACHE/$name-${hash:0:8}

fill_entry() {
	WORK=$ENTRY.work
	rm -rf "$ENTRY" "$WORK"
	mkdir -p "$ENTRY" "$WORK"
	cd "$WORK"
	# shellcheck source=/dev/null
	(. "$recipe")
	cd "$CACHE"
	rm -rf "$WORK"
	touch "$ENTRY/.complete"
	ln -sfn "${ENTRY##*/}" "$CACHE/$name"
}

if [[ ! -e $ENTRY/.complete ]]; then
	# A recipe that runs make must not inherit the caller's variables.
	unset MAKEFLAGS MAKELEVEL MFLAGS
	export CCACHE_DISABLE=1
	umask 022
	take_lock "$name"
	[[ -e $ENTRY/.complete ]] || step "Preparing $name in $CACHE" fill_entry
fi
echo "$ENTRY"
