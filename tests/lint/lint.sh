#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: [CHECKS=...] lint.sh [FILE|FOLDER...]
#
# Run every check, or those of $CHECKS. Given files, only the checks that take
# single files run.
set -uo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

cd "$TOP" || exit
JOBS=${JOBS:-$(nproc)}
SHORTEN='s,(\.\.|[^ ]*/lint/[^ ]*)/src/,,'

list_files() {
	git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
		[[ -f $file && ! -L $file ]] && echo "$file"
	done
}

check_spdx() {
	local file status=0

	for file in "${FILES[@]}"; do
		case $file in
		COPYING | README.md | debian/* | *.json | *.csv) continue ;;
		# These formats have no comments.
		*/cursor-v1.txt | */name_map.seeds/switch) continue ;;
		esac
		[[ $(head -n 4 "$file") == *SPDX-License-Identifier:* ]] && continue
		echo "$file: no SPDX-License-Identifier line"
		status=1
	done
	return $status
}

# unchecked RULE-FILE...: the linters are slow, so the cache remembers each content
# that has passed under these rules. Of the files named on standard input, print
# the others, each with the stamp to leave once it passes.
unchecked() {
	local passed sum file

	passed=$(cached source)/passed-$(cat "$@" | sha256sum | cut -c1-16) || return
	mkdir -p "$passed"
	xargs -r sha256sum | while read -r sum file; do
		[[ -e $passed/$sum-${file//\//-} ]] || printf '%s\0' "$file" "$passed/$sum-${file//\//-}"
	done
}

# The header in uapi/ is the generator's to format.
check_checkpatch() {
	local source

	source=$(cached source) || return
	# shellcheck disable=SC2016
	printf '%s\n' "${FILES[@]}" | { grep '\.[ch]$' | grep -v '^uapi/' || true; } |
		unchecked .checkpatch.conf | xargs -0 -r -n 2 -P "$JOBS" sh -c '
		case $1 in
		# These define the attribute macros of the kernel, or have to do without.
		userspace/include/* | Documentation/*) ignore=--ignore=PREFER_DEFINED_ATTRIBUTE_MACRO ;;
		# Macros that stand for rows, or for arguments, cannot be in parentheses.
		kernel/schema/watch.c) ignore=--ignore=COMPLEX_MACRO,MACRO_ARG_UNUSED ;;
		userspace/fabric/cables.c) ignore=--ignore=COMPLEX_MACRO ;;
		esac
		perl "$0" --terse --no-summary $ignore -f "$1" && touch "$2"' \
		"$source/scripts/checkpatch.pl"
}

shell_files() {
	local file

	for file; do
		if [[ $file =~ \.(sh|bash|host)$ || $(head -c 12 "$file" | tr -d '\0') =~ ^#!/bin/(ba)?sh ]]; then
			echo "$file"
		fi
	done
}

# A script is judged together with what it sources, which is any that has no "#!".
check_shellcheck() {
	local sourced

	mapfile -t sourced < <(list_files '*.sh' '*.bash' | xargs awk 'FNR == 1 && !/^#!/ { print FILENAME }')
	# shellcheck disable=SC2016
	shell_files "${FILES[@]}" | unchecked <(shellcheck --version) tests/.shellcheckrc \
		"${sourced[@]}" |
		xargs -0 -r -n 2 -P "$JOBS" sh -c 'shellcheck -x -f gcc "$0" && touch "$1"'
}

check_layers() {
	# shellcheck disable=SC2046
	awk -f tests/lint/layers.awk Documentation/design.rst $(list_files kernel)
}

check_uapi() {
	tests/lint/uapi.sh
}

# build_strictly KERNEL NAME FOLDER SOURCE-FOLDER...: sparse checks the product,
# on one kernel. It also reads that kernel's headers, so only what it says about
# our files counts.
build_strictly() {
	local headers log=$BUILD/lint/$1/$2.log sources sparse=''

	headers=$(cached headers "$1") || return
	mapfile -t sources < <(list_files "${@:4}")
	mkdir -p "${log%/*}"
	[[ $1/$2 != 6.12/product ]] || sparse='C=2 CF=-D__CHECK_ENDIAN__'
	if ! KBUILD_ARGS="-s -k -j$JOBS W=1 KCFLAGS=-Werror $sparse" MAKEFLAGS='' \
		tests/vm/module.sh "$headers/build" "${log%.log}" "$3" "${sources[@]}" &>"$log"; then
		sed -E "$SHORTEN" "$log"
		return 1
	fi
	sed -E "$SHORTEN" "$log" | grep -v -E "^($CACHE|\./|include/)" |
		grep -i -E 'warning|error' >"$log.ours"
	cat "$log.ours"
	# Objects that drew a warning must be built again next time.
	[[ ! -s $log.ours ]] || { find "${log%.log}" -name '*.o' -delete; return 1; }
}

check_modules() {
	local kernel kbuild status=0

	for kernel in ${KERNELS:-5.10 6.1 6.12 newest arm64}; do
		build_strictly "$kernel" product . Kbuild dkms.conf kernel uapi || status=1
		[[ $kernel == 6.12 ]] || continue
		for kbuild in tests/*/Kbuild; do
			kbuild=${kbuild%/Kbuild}
			build_strictly "$kernel" "${kbuild##*/}" "$kbuild" "$kbuild" || status=1
		done
	done
	return $status
}

check_tool() {
	MAKEFLAGS='' make -s -k -j"$JOBS" strict
}

mapfile -t FILES < <(list_files "$@")
((${#FILES[@]})) || die "no such files: $*"
checks='spdx checkpatch shellcheck'
(($#)) || checks+=' layers uapi modules tool'

failed=''
for check in ${CHECKS:-$checks}; do
	SECONDS=0
	"check_$check" || failed+=" $check"
	echo "lint: $check took $SECONDS s"
done
[[ -z $failed ]] || die "failed:$failed"
