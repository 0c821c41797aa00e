# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Taking and showing figures, for benchmarks that have sourced test.sh.

# record NAME VALUE
record() {
	echo "$2" >>"$TMP/figure.$1"
}

median() {
	sort -n "$TMP/figure.$1" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

highest() {
	sort -n "$TMP/figure.$1" | tail -n 1
}

# Leaves what the kernel has allocated, in KiB, in $REPLY.
kernel_memory() {
	local name size

	REPLY=0
	while read -r name size _; do
		[[ $name != @(SUnreclaim|VmallocUsed): ]] || REPLY=$((REPLY + size))
	done </proc/meminfo
}

# peak_kernel_memory COMMAND...: how far that rises while it runs.
peak_kernel_memory() {
	local before peak=0

	kernel_memory
	before=$REPLY
	"$@" &>/dev/null &
	while [[ -e /proc/$! ]]; do
		kernel_memory
		((REPLY < peak)) || peak=$REPLY
		nap 0.02
	done
	wait $!
	REPLY=$((peak - before))
}

# record_resident NAME COMMAND...: its peak resident size, in KiB. Passes its status on.
record_resident() {
	local status=0

	busybox time -f %M -o "$TMP/peak" "${@:2}" || status=$?
	# busybox 1.35 takes the kernel's KiB for pages.
	record "$1" $(($(tail -n 1 "$TMP/peak") / 4))
	return $status
}

# show_time WHAT MICROSECONDS
show_time() {
	awk -v what="$1" -v us="$2" 'BEGIN { printf "%-58s %10.3f s\n", what, us / 1e6 }'
}

# show_ratio WHAT NUMERATOR DENOMINATOR ['<='|'>=' AIM]
show_ratio() {
	awk -v what="$1" -v a="$2" -v b="$3" -v how="${4-}" -v aim="${5-}" 'BEGIN {
		met = how == "<=" ? a / b <= aim : a / b >= aim
		printf "%-58s %10.2f", what, a / b
		print how ? "   aim " how " " aim ": " (met ? "met" : "not met") : "" }'
}
