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

# Print the code name of the host's release.
host_release() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# step TEXT COMMAND...: say TEXT, and show the command's output only if it fails
# or V is 1. A step within a step still says its text.
step() {
	local log status

	[[ ${STEP_FD-} ]] || exec {STEP_FD}>&2
	export STEP_FD
	echo "$1" >&"$STEP_FD"
	if [[ ${V-} == 1 ]]; then
		"${@:2}" >&2
		return
	fi
	log=$(mktemp)
	# Within "if" or "||", the command would run on after an error of its own.
	set +e
	(set -e; "${@:2}") &>"$log"
	status=$?
	set -e
	((status == 0)) || tail -n 60 "$log" >&2
	rm "$log"
	return $status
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
