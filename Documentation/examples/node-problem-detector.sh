#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# A custom plug-in for Kubernetes' node-problem-detector; node-problem-detector.json
# is its configuration. It reports a problem from when a link is critical until the
# node may resume. Its arguments say what the node should have, as for "ibsteward
# health", for example: --rate infiniband=HDR mlx5_0/1 mlx5_1/1
#
# The pod needs hostNetwork: true, the tool in its image, and a /run to write to.

# The detector's exit statuses, which are not those of monitoring plug-ins.
OK=0 PROBLEM=1 UNKNOWN=2
# There for as long as the problem is. The detector does not tell what was last said.
MEMO=${MEMO:-/run/ibsteward-problem}

reason=$(ibsteward health --drain-reason '' "$@")
status=$?
case $status in
0)
	rm -f "$MEMO"
	result=$OK
	;;
1)
	result=$OK
	[ ! -e "$MEMO" ] || result=$PROBLEM
	;;
2)
	touch "$MEMO"
	result=$PROBLEM
	;;
*)
	reason="ibsteward gave no verdict (status $status): ${reason:-see the log of the detector}"
	result=$UNKNOWN
	;;
esac
printf '%s\n' "${reason% \[ibsteward *}"
exit $result
