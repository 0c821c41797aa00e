#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Drain a node while its links are bad, and resume it once they have been stable.
# A node that was drained for any other reason is left alone. In slurm.conf:
#
#	HealthCheckProgram=/usr/local/sbin/slurm-health-check.sh
#	HealthCheckInterval=60

# What this kind of node should have, for example: --rate 200 mlx5_0/1 mlx5_1/1
EXPECTED=${EXPECTED:-}

PATH=${PATH:+$PATH:}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
MARK='ibsteward: '
node=${SLURMD_NODENAME:-$(hostname -s)}

# shellcheck disable=SC2086 # EXPECTED is a list of words.
report=$(timeout 30 ibsteward health $EXPECTED 2>&1)
status=$?

reasons=$(sinfo --noheader --Node --nodes="$node" --format=%E) || exit 1
case $(echo "$reasons" | head -n 1) in
none) drained=false ;;
"$MARK"*) drained=true ;;
*) exit 0 ;;
esac

case $status in
0)
	if $drained; then
		scontrol update nodename="$node" state=resume
	fi
	;;
1)
	# A warning neither drains a node nor ends its stable spell.
	;;
*)
	# Critical, or unknown: a node that cannot be judged is not healthy.
	if ! $drained; then
		scontrol update nodename="$node" state=drain \
			reason="$MARK$(echo "${report:-no answer}" | head -n 1)"
	fi
	;;
esac
