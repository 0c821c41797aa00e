#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage, in a guest: demo.sh [shell]
#
# Bring up the test fabric with OpenSM, then show the main jobs or give a prompt.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

heading() {
	printf '\n== %s\n' "$*"
}

# Print a command line and run it.
type_in() {
	echo "\$ $*"
	eval "$*"
}

# Wait for OpenSM to log trap 129 from a port, and show the line.
show_trap_from() {
	local line

	fabric_lid "$1"
	line="num:129 .*from LID:$REPLY "
	opensm_wait "$line"
	echo "OpenSM's log:"
	opensm_lines "$line"
}

bring_up() {
	heading "Linux $(uname -r), software HCAs and switches, and OpenSM on sfab0"
	fabric_load
	opensm_start sfab0 1
	fabric_wait_active all
	type_in modprobe ib_steward
}

show_traps() {
	heading 'A trap on request'
	type_in 'echo 129 > /sys/class/infiniband/sfab1/steward/1/trap'
	show_trap_from sfab1

	heading 'Link errors on another port: the module sends the trap by itself'
	nap 2
	type_in fabric set sfab2/1 link_integrity+=3
	show_trap_from sfab2/1
}

show_table() {
	local lid entry table=()

	for ((entry = 0; entry < 128; entry++)); do
		table+=("0:$((entry * entry / 2))")
	done
	fabric_lid h1
	lid=$REPLY

	heading "A congestion control table of 128 entries for the HCA with LID $lid"
	type_in "ibsteward -C sfab1 cc set $lid table $(IFS=, && echo "${table[*]}")"

	heading "Debian's ibccquery reads it back; here are its first and last entries"
	type_in "ibccquery -C sfab1 CongestionControlTable $lid >table"
	type_in 'head -n 7 table; tail -n 7 table'
}

prompt() {
	cat >~/.bashrc <<-END
		. $SRC/tests/selftests/lib/fabric.sh
		. $SRC/userspace/completion.bash
		PS1='guest\\$ '
	END
	cat <<-END

		OpenSM runs on sfab0; sfab1 and sfab2 are yours. Try:
		  ibsteward port show
		  echo 129 > /sys/class/infiniband/sfab1/steward/1/trap
		  fabric set sfab1 link_integrity+=3
		  tail $(opensm_log)
		  ibsteward events
		Leave with "exit".

	END
	bash -i || true
}

stop_at_errors
bring_up
if [[ ${1-} == shell ]]; then
	prompt
else
	show_traps
	show_table
fi
