#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# How many of 100 flaps of 50 ms the module records, beside a script that reads
# link_downed once a second during the same flaps.
set -eu
. "$SRC/tests/selftests/lib/fabric.sh"

FLAPS=100
PORT=/sys/class/infiniband/sfab0

fabric_load locals=1 hcas=0 preset=1
modprobe ib_steward

before=$(<$PORT/ports/1/counters/link_downed)
fabric flap sfab0 count=$FLAPS down_ms=50 up_ms=320 active=1
until fabric_is sfab0 flaps_left=0; do
	sleep 1
	: "$(<$PORT/ports/1/counters/link_downed)"
done
sleep 4
seen=$(($(<$PORT/ports/1/counters/link_downed) - before))

ibsteward events | sed -n 's/.* link_flap .*length_ms=//p' | sort -n >/tmp/lengths
mapfile -t lengths </tmp/lengths
recorded=$(ibsteward events | grep -c ' link_flap ')

echo "Of $FLAPS flaps of 50 ms"
echo "ib_steward recorded      $recorded, ${#lengths[@]} with their length:" \
	"${lengths[0]} to ${lengths[-1]} ms, median ${lengths[${#lengths[@]} / 2]} ms"
echo "a poll of link_downed    $seen, none with its length"
((recorded == FLAPS))
