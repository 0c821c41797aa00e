#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: run.sh [-a] [-k KERNELS] SUITE...
#
# Run suites in parallel, each on those of KERNELS that its "vm-kernels" comment
# names, and add up their results. A suite that runs on 6.12 runs on 5.10 and
# the newest too, and with -a on 6.1 and the debug kernel.
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"

RESULTS=${RESULTS:-$BUILD/results}
unset MAKEFLAGS MAKELEVEL MFLAGS

# run_on_host DIR NAME COMMAND...: leave NAME and NAME.status in DIR.
run_on_host() {
	local status=0 tmp source

	tmp=$(mktemp -d)
	source=$(cached source)
	TMPDIR=$tmp IBSTEWARD_STATE_DIR=$tmp/state SRC=$TOP KERNEL=host IBSTEWARD=$BUILD/${VARIANT:-asan}/ibsteward \
		KSELFTEST_DIR=$source/tools/testing/selftests/kselftest \
		timeout --foreground -k 5 "$limit" "${@:3}" </dev/null &>"$1/$2" || status=$?
	echo "$status" >"$1/$2.status"
	rm -rf "$tmp"
}

run_suite() {
	local kernel=$1 file=$2 dir=$3 status=0 judges limit

	limit=$(header "$file" host-timeout 900)
	rm -rf "$dir"
	mkdir -p "$dir"
	case $kernel:$file in
	host:*.c)
		run_on_host "$dir" output "$BUILD/${VARIANT:-asan}/unit/${dir##*/}" \
			${TESTS:+-t "$TESTS"}
		;;
	host:*) run_on_host "$dir" output bash "$file" ;;
	*)
		"$TOP/tests/vm/guest.sh" -q -k "$kernel" -o "$dir" "$file" || status=$?
		echo "$status" >"$dir/output.status"
		[[ -f ${file%.*}.host && -z ${TESTS-} ]] || return 0
		judges=$(cached judges)
		OUT=$dir/out PATH=$judges/bin:$PATH run_on_host "$dir" host bash "${file%.*}.host"
		;;
	esac
}

# Run one suite, leave its counts in DIR/counts and print its line.
run_job() {
	local kernel=$1 file=$2 name dir wall user system step
	local passed=0 failed=0 skipped=0 p f s verdict=ok TIMEFORMAT='%0R %1U %1S'

	name=$(basename "${file%.*}")
	dir=$RESULTS/$kernel/$name
	{ time run_suite "$kernel" "$file" "$dir" 2>&3; } 3>&2 2>"$dir.time"
	read -r wall user system <"$dir.time"
	rm "$dir.time"
	[[ ! -e $dir/seconds ]] || wall=$(<"$dir/seconds")

	for step in "$dir"/{output,host}; do
		[[ -e $step.status ]] || continue
		touch "$step"
		read -r p f s < <(awk -v status="$(<"$step.status")" -v dir="$dir" \
			-f "$TOP/tests/vm/verdict.awk" "$step")
		passed=$((passed + p)) failed=$((failed + f)) skipped=$((skipped + s))
	done
	echo "$passed $failed $skipped" >"$dir/counts"

	((failed == 0)) || verdict=FAIL
	{
		printf '%-4s %-6s %-24s %3d passed, %d failed, %d skipped  (%d s CPU, %d s wall)\n' \
			"$verdict" "$kernel" "$name" "$passed" "$failed" "$skipped" \
			$(((10#${user/./} + 10#${system/./} + 5) / 10)) "$wall"
		[[ ! -e $dir/report ]] || sed 's/^/       /' "$dir/report"
		((failed == 0)) || echo "       logs: ${dir#"$PWD"/}"
	} >"$dir/summary"
	cat "$dir/summary"
}

list_jobs() {
	local file kernel wanted

	for file; do
		if [[ $file == */unit/* || $file == */guards/* || $file == */install/* ]]; then
			echo "host $file"
			continue
		fi
		wanted=" $(header "$file" vm-kernels '6.1 6.12') "
		[[ $wanted != *' 6.12 '* ]] || wanted+="5.10 newest ${all:+6.1 debug }"
		[[ -z $all || $wanted != *' debug '* ]] || wanted+='gcov '
		for kernel in $kernels; do
			[[ $wanted != *" $kernel "* ]] || echo "$kernel $file"
		done
	done
}

if [[ ${1-} == --job ]]; then
	export LC_ALL=C
	run_job "$2" "$3"
	exit
fi

kernels='6.1 6.12' all=''
while getopts ak: option; do
	case $option in
	a) all=yes ;;
	k) kernels=$OPTARG ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))

jobs=$(list_jobs "$@")
[[ $jobs ]] || die "no suite matches on $kernels (the debug kernel takes all with 'make test-debug')"
counts=()
while read -r kernel file; do
	counts+=("$RESULTS/$kernel/$(basename "${file%.*}")/counts")
	mkdir -p "$RESULTS/$kernel"
done <<<"$jobs"
twice=$(printf '%s\n' "${counts[@]%/counts}" | sort | uniq -d)
[[ -z $twice ]] || die "two suites share a name: $twice"
rm -f "${counts[@]}"

xargs -L1 -P "${JOBS:-$(nproc)}" "$0" --job <<<"$jobs" || true

for file in "${counts[@]}"; do
	cat "$file" 2>/dev/null || { say "FAIL ${file%/counts} left no result"; echo 0 1 0; }
done | awk '{ p += $1; f += $2; s += $3 }
	END { printf "%d passed, %d failed, %d skipped\n", p, f, s; exit f > 0 }'
