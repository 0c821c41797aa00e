# SPDX-License-Identifier: GPL-2.0-only
#
# usage: awk -f layers.awk design.rst FILE...
#
# A file of kernel/ includes only from its own folder and those in later rows of
# the design's table of layers.

function folder_of(path) {
	return match(path, /^[a-z]+\//) ? substr(path, 1, RLENGTH) : "kernel/"
}

function complain(text) {
	print FILENAME ":" FNR ": " text
	status = 1
}

# The first table is the module's. The tool's follows it.
NR == FNR {
	if (rows && /^=/)
		table_ended = 1
	if (!table_ended && split($0, cell, "``") >= 3 && cell[1] == "" && cell[2] ~ /^([a-z]+\/ ?)+$/) {
		rows++
		for (i = split(cell[2], names, " "); i; i--)
			row[names[i]] = rows
	}
	next
}

FNR == 1 {
	own = folder_of(substr(FILENAME, length("kernel/") + 1))
	if (!(own in row))
		complain(own " is not in the table of layers")
}

/^#include "/ && own in row {
	split($0, quoted, "\"")
	header = quoted[2]
	sub(/^\.\.\//, "", header)
	other = folder_of(header)
	# A bare name is a neighbour, compat.h or the uapi header, unless it is the top's.
	if (other == "kernel/" && (header == "compat.h" || system("test -e kernel/" header) ||
				   !system("test -e kernel/" own header)))
		next
	if (other != own && other in row && row[other] <= row[own])
		complain(own " may not include " header)
}

END { exit status }
