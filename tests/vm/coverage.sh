#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Add up the line counts that "make coverage" left on the host and in each
# guest's files. A line that the module shares with the tool counts if either
# ran it.
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"

# Print "file line count" for the notes or data files on standard input.
count_lines() {
	xargs -r gcov --json-format --stdout 2>/dev/null |
		jq -r '.files[] | (.file | sub("^(\\.\\./src/|\\./)+"; "")) as $file |
			select($file | test("^(kernel|userspace)/")) |
			.lines[] | "\($file) \(.line_number) \(.count)"'
}

all_counts() {
	local dir data notes source

	# What no test ran has notes and no data. Notes outlive a source that has moved.
	for dir in "$BUILD/cov" "$BUILD/gcov/product/src"; do
		find "$dir" -name '*.gcno' | while read -r notes; do
			source=${notes#"$dir"/}
			source=${source%.gcno}.c
			[[ ! -e $TOP/$source && ! -e $TOP/tests/$source ]] || echo "$notes"
		done
	done | count_lines
	for dir in "$BUILD"/results/gcov/*/out/gcov; do
		find "$dir" -name '*.gcda' | while read -r data; do
			ln -sf "$(dirname "${data#"$dir"}")/$(basename "$data" .gcda).gcno" "${data%/*}"
			echo "$data"
		done | count_lines
	done
}

all_counts | awk '{ ran[$1 " " $2] += $3 } END { for (line in ran) print line, (ran[line] > 0) }' |
	sort -k1,1 -k2,2n | awk -v report="$BUILD/coverage.txt" '
	function share(name) {
		return sprintf("%5.1f%% %5d of %5d  %s", 100 * ran[name] / all[name], ran[name],
			       all[name], name)
	}
	{
		top = $1
		sub("/.*", "/", top)
		if (!($1 in all))
			files[count++] = $1
		all[$1]++; all[top]++
		ran[$1] += $3; ran[top] += $3
		if (!$3)
			missed[$1] = missed[$1] " " $2
	}
	END {
		for (i = 0; i < count; i++)
			print share(files[i]) (files[i] in missed ? ", not run:" missed[files[i]] : "") >report
		print share("kernel/")
		print share("userspace/")
		print "Each file, with the lines not run: " report
	}'
