# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Shared by the scripts that run on the host.

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/ib_steward
BUILD=${BUILD:-$TOP/build}
PATH=$PATH:/usr/sbin:/sbin

say() {
	echo "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# cached RECIPE [ARG]: print the directory of a cache entry.
cached() {
	"$TOP/tests/vm/cache.sh" "$@"
}

# take_lock NAME: wait for a machine-wide lock, held until this shell exits.
take_lock() {
	local fd

	mkdir -p "$CACHE/locks"
	exec {fd}>"$CACHE/locks/$1"
	flock "$fd"
}

# header FILE KEY [DEFAULT]: print what the comments "KEY: value" in FILE say.
header() {
	local value

	value=$(sed -n -E "s,^(#|//| \*) $2: *,,p" "$1" | paste -s -d ' ')
	echo "${value:-${3-}}"
}
