#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Drain a node while its links are bad, and undo that once they have been stable.
# It undoes nothing else. For Slurm 21.08 or later; in slurm.conf:
#
#	HealthCheckProgram=/usr/local/sbin/slurm-health-check.sh
#	HealthCheckInterval=60
#	HealthCheckNodeState=ANY,CYCLE

# What this kind of node should have, for example: --rate infiniband=HDR mlx5_0/1 mlx5_1/1
EXPECTED=${EXPECTED:-}
# slurmd sets no PATH. It needs ibsteward, sinfo and scontrol.
export PATH="${PATH:+$PATH:}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"

# Empty once Slurm is known to have no drain of ours, so that the sound nodes of a
# cluster do not keep asking. During a reboot it has the reason, which Slurm may drop.
MEMO=/run/ibsteward-slurm-verdict
OK=0 WARNING=1 CRITICAL=2

node=${SLURMD_NODENAME:-$(hostname -s)}
# EXPECTED may have patterns for devices, which are not for the shell.
set -f

# slurmd logs the output of a check that fails.
fail() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# judge OLD-REASON: sets $verdict and $reason. A missing module or a mistake in
# EXPECTED is no verdict, or it would drain every node at once.
judge() {
	# shellcheck disable=SC2086 # EXPECTED is a list of words.
	reason=$(timeout 10 ibsteward health --drain-reason "$1" $EXPECTED)
	verdict=$?
	[ $verdict -le $CRITICAL ] || fail "ibsteward gave no verdict (status $verdict): $reason"
}

# state_has WORD...: whether any of them is in a state such as idle+drain.
state_has() {
	for word; do
		case +$state+ in *+"$word"+*) return 0 ;; esac
	done
	return 1
}

# Slurm appends " : reboot issued". Release 1.1.0 had its mark in front.
is_ours() {
	case $1 in
	*' [ibsteward '*] | *' [ibsteward '*'] : '* | 'ibsteward: '*) return 0 ;;
	*) return 1 ;;
	esac
}

update() {
	timeout 15 scontrol update nodename="$node" "$@" || fail "cannot update $node in Slurm"
}

tend_own_drain() {
	rm -f $MEMO
	judge "$old"
	if state_has reboot_issued; then
		printf '%s\n' "$reason" >$MEMO
	elif state_has reboot_requested power_down; then
		# Both wait for the node to drain. What follows our part is their reason.
		case $old in *'] : '*) reason="$reason : ${old##*] : }" ;; esac
		[ "$reason" = "$old" ] || update reason="$reason"
	elif [ $verdict = $OK ] && state_has down; then
		update state=undrain reason='down, but its links are well again'
	elif [ $verdict = $OK ]; then
		update state=undrain
	elif [ "$reason" != "$old" ]; then
		update reason="$reason"
	fi
}

memo=unknown
[ ! -e $MEMO ] || read -r memo <$MEMO
judge "$memo"
[ $verdict = $CRITICAL ] || [ -n "$memo" ] || exit 0

# Unlike "scontrol show node", this fetches only the one node. It has a line for each partition.
answer=$(timeout 15 sinfo --all --noheader --Node --nodes="$node" \
	--Format='StateComplete:0|,Reason:0') || fail "cannot ask Slurm about $node"
IFS='|' read -r state old <<END
$answer
END
[ -n "$state" ] || fail "sinfo shows no state for $node"

if state_has drain && is_ours "$old"; then
	tend_own_drain
elif [ $verdict = $CRITICAL ] && ! state_has drain down fail; then
	rm -f $MEMO
	[ "$old" = none ] || reason="$reason : $old"
	update state=drain reason="$reason"
elif [ $verdict != $WARNING ] || ! is_ours "$memo"; then
	: >$MEMO
fi
