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
	fabric_set ports speed=64
	fabric_set sw0 'desc=MF0;leaf1:MQM8700/U1'
	fabric_set sw1 'desc=MF0;leaf2:MQM8700/U1'
	fabric_set h3 'desc=gpu003 mlx5_0'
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

show_bad_cables() {
	heading "Errors that only the switch counts: the node sees them all the same"
	nap 3
	type_in fabric set sw0/2 symbol_errors+=70000
	nap 12
	type_in 'ibsteward health --brief sfab1 || true'

	heading 'Every bad cable of the subnet, from one node'
	type_in fabric set h3 rcv_errors+=500
	type_in 'ibsteward links || true'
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
		  ibsteward events --brief
		  ibsteward links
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
	show_bad_cables
	show_table
fi
