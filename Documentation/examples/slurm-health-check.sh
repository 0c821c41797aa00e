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
# Slurm runs this on all nodes at once, so it is asked only when the verdict changes.
LAST_VERDICT=${LAST_VERDICT:-/run/ibsteward-slurm-verdict}

PATH=${PATH:+$PATH:}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
MARK='ibsteward: '
node=${SLURMD_NODENAME:-$(hostname -s)}
# EXPECTED may have patterns for devices, which are not for the shell.
set -f

# shellcheck disable=SC2086 # EXPECTED is a list of words.
report=$(timeout 30 ibsteward health --brief --to-resume $EXPECTED)
case $? in
0) verdict=resume ;;
2) verdict=drain ;;
# A warning, no module, or a mistake in EXPECTED, which would drain every node at once.
*) verdict=leave ;;
esac

last=''
[ ! -s "$LAST_VERDICT" ] || read -r last <"$LAST_VERDICT"
[ "$verdict" != "$last" ] || exit 0

if [ "$verdict" != leave ]; then
	reasons=$(sinfo --noheader --Node --nodes="$node" --format=%E) || exit 1
	case $verdict:$(echo "$reasons" | head -n 1) in
	drain:none)
		scontrol update nodename="$node" state=drain \
			reason="$MARK$(printf '%s\n' "$report" | head -n 1)" || exit 1
		;;
	resume:"$MARK"*)
		scontrol update nodename="$node" state=resume || exit 1
		;;
	resume:none | drain:"$MARK"*) ;;
	# Someone else has drained it, and may resume it while it is bad: ask again.
	*) verdict='' ;;
	esac
fi
echo "$verdict" >"$LAST_VERDICT"
