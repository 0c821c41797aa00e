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
	fabric_set h2 model=connectx6
	fabric_set sw1 vendor_id=0x2c9
	fabric_set sw0 'desc=MF0;leaf1:MQM8700/U1'
	fabric_set sw1 'desc=MF0;leaf2:MQM8700/U1'
	fabric_set h3 'desc=gpu003 mlx5_0'
	opensm_start sfab0 1
	fabric_wait_active all
	type_in modprobe ib_steward
	type_in ibsteward links
}

show_traps() {
	heading 'A trap on request'
	type_in 'echo 129 > /sys/class/infiniband/sfab1/steward/1/trap'
	show_trap_from sfab1
}

show_bad_cables() {
	heading 'Symbol errors that only the switch counts: the node sends the trap by itself'
	nap 5
	type_in fabric set sw0/3 symbol_errors+=70000
	show_trap_from sfab2/1
	type_in 'ibsteward health --brief || true'

	heading 'Every bad cable of the subnet, from one node'
	type_in fabric set h3 rcv_errors+=500
	type_in 'ibsteward links || true'

	heading 'A dim transceiver, by its serial number'
	fabric phy sw1/2 rx=1500,60
	type_in fabric phy h2 tx=1800,90 serial=MT2301FT04711
	type_in 'ibsteward links --phy h2 || true'
}

show_profile() {
	local lid

	fabric_lid h1
	lid=$REPLY
	cp "$SRC/Documentation/examples/congestion.conf" .

	heading "A congestion profile for the whole subnet; Debian's ibccquery reads one HCA back"
	type_in ibsteward cc apply congestion.conf all
	type_in "ibccquery CongestionControlTable $lid | tail -n 5"

	heading 'The same profile, taken back'
	type_in ibsteward cc undo --last
	type_in "ibccquery CongestionControlTable $lid | tail -n 5"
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
	show_profile
fi
