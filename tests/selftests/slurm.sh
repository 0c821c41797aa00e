#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The Slurm example, run by Debian's slurmd for its slurmctld. The node n7 has the
# ports sfab1/1 and sfab2/1 on the switch leaf1. Its periods are shortened, since
# Slurm's daemons wake several times a second; scenes.sh has the default ones.
#
# vm-kernels: 6.12
# vm-layers: slurm
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/watch.sh"

CHECK=/usr/local/sbin/slurm-health-check.sh
LOG=$TMP/slurmd.log
PORTS='[ibsteward v1 sfab1/1 sfab2/1]'
BAD_CABLE="symbol_errors on sfab1/1 <-> leaf1/2 $PORTS"

write_slurm_conf() {
	mkdir -p /etc/slurm "$TMP"/{state,spool}
	cat >/etc/slurm/slurm.conf <<-END
		ClusterName=test
		SlurmctldHost=n7(127.0.0.1)
		AuthType=auth/none
		CredType=cred/none
		ProctrackType=proctrack/pgid
		SchedulerType=sched/builtin
		StateSaveLocation=$TMP/state
		SlurmdSpoolDir=$TMP/spool
		SlurmctldLogFile=$TMP/slurmctld.log
		SlurmdLogFile=$LOG
		SlurmdDebug=debug2
		MailProg=/bin/true
		RebootProgram=/bin/true
		ResumeTimeout=600
		HealthCheckProgram=$CHECK
		HealthCheckInterval=10
		HealthCheckNodeState=ANY,CYCLE
		NodeName=n7 NodeAddr=127.0.0.1
		PartitionName=all Nodes=n7 Default=YES
		PartitionName=long Nodes=n7
	END
	echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
}

# start DAEMON [OPTION...]
start() {
	"$1" -D "${@:2}" &>"$TMP/$1.out" &
	echo $! >"$TMP/$1.pid"
	disown
}

# stop DAEMON
stop() {
	local pid

	pid=$(<"$TMP/$1.pid")
	kill "$pid"
	wait_for test ! -e "/proc/$pid"
}

# Sets $REPLY to what the checks have logged since the log was emptied.
has_checked() {
	local line

	REPLY=''
	while read -r line; do
		[[ $line != *'health_check '@(success|failed)* ]] || REPLY+=$line$'\n'
	done <"$LOG"
	[[ $REPLY ]]
}

# every SECONDS COMMAND...: until it succeeds. wait_for would try too often for such waits.
every() {
	local start=$SECONDS

	until "${@:2}"; do
		((SECONDS - start < 90)) || fail "still false: ${*:2}"
		nap "$1"
	done
}

# checks COUNT: wait until slurmd has run so many. The last one's outcome is in $REPLY.
checks() {
	local count

	for ((count = $1; count > 0; count--)); do
		: >"$LOG"
		every 1 has_checked
	done
}

# Sets $STATE and $REASON.
look() {
	local shown

	shown=$(scontrol show node n7)
	[[ $shown =~ \ State=([^ ]*) ]] || return
	# That is how a node begins after any resume.
	STATE=${BASH_REMATCH[1]/+NOT_RESPONDING/} REASON=''
	[[ ! $shown =~ Reason=(.*)\ \[root@ ]] || REASON=${BASH_REMATCH[1]}
}

# assert_node STATE [REASON]
assert_node() {
	look
	assert_eq "$STATE: $REASON" "$1: ${2-}"
}

node_is() {
	look
	[[ $STATE == "$1" ]]
}

# after COUNT STATE [REASON]: so it is after that many checks, the last of which did not fail.
after() {
	checks "$1"
	assert_contains "$REPLY" 'health_check success'
	assert_node "${@:2}"
}

admin() {
	scontrol update nodename=n7 "$@"
}

# requests NAME: print how many of them slurmctld has had.
requests() {
	sdiag | awk -v name="REQUEST_$1" '$1 == name { sub(/.*count:/, ""); n = $1 } END { print n + 0 }'
}

shorten_periods() {
	ibsteward port set grace_s=0 window_s=15 stable_s=25 symbol_errors_long_threshold=0 >/dev/null
}

load() {
	modprobe ib_steward auto_trap=0
	shorten_periods
	# The subnet manager's port stands for another host.
	DEV=sfab0 watch_set in_use=0 poll_ms=3600000
}

up() {
	fabric link "$1" up
	opensm_signal HUP
	fabric_wait_active "$1"
}

# What a node without a disk goes through. The options are slurmd's.
boot() {
	stop slurmd
	rmmod ib_steward
	rm -rf /var/lib/ibsteward /run/ibsteward*
	# A port that stays down does not remember its subnet manager either.
	! fabric_is sfab2 state=1 || fabric_set sfab2 sm_lid=0
	load
	# slurmctld sees a reboot only if it came in a later second than the node's last answer.
	nap 2
	: >"$LOG"
	start slurmd "$@"
	every 1 has_checked
}

break_cable() {
	fabric_set sfab1 symbol_errors+=500 symbol_errors_rate=20
}

drain_for_cable() {
	break_cable
	after 2 IDLE+DRAIN "$BAD_CABLE"
}

repair() {
	fabric_set sfab1 symbol_errors_rate=0
	ibsteward port clear sfab1/1 >/dev/null
	await_health
}

relapse() {
	ibsteward port set sfab1/1 failures_threshold=1 >/dev/null
	fabric_set sfab1 symbol_errors+=500
	after 3 IDLE+DRAIN 'relapse on sfab1/1 <-> leaf1/2 [ibsteward v1 sfab1/1:relapse sfab2/1]'
}

# Fails unless the module comes to have nothing against the node.
await_health() {
	every 9 ibsteward health --brief --to-resume >/dev/null
}

# expect ARGUMENTS: as an operator edits the example.
expect() {
	sed "s,^EXPECTED=.*,EXPECTED='$1'," "$SRC/Documentation/examples/slurm-health-check.sh" >$CHECK
}

suite_setup() {
	hostname n7
	echo '127.0.0.1 localhost n7' >/etc/hosts
	ip link set lo up
	ip address add 127.0.0.2/8 dev lo
	mkdir -p /usr/local/sbin /var/run
	write_slurm_conf
	fabric_load locals=1,1,1 hcas=1
	fabric_set sw0 desc=leaf1
	opensm_start sfab0 1 -s 0
	load
	cp "$SRC/Documentation/examples/slurm-health-check.sh" $CHECK
	chmod +x $CHECK
	start slurmctld
	start slurmd
	every 2 node_is IDLE
}

teardown() {
	cp "$SRC/Documentation/examples/slurm-health-check.sh" $CHECK
	[[ -e /sys/class/infiniband/sfab2 ]] || fabric add sfab2
	fabric_is sfab2 state=4 || up sfab2
	fabric_set sfab1 symbol_errors_rate=0
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	load
	[[ -e /proc/$(<"$TMP/slurmctld.pid") ]] || start slurmctld
	node_is IDLE || admin state=resume
	checks 1
}

test_a_sound_node_leaves_slurmctld_alone() {
	checks 1
	sdiag --reset >/dev/null
	checks 3
	assert_eq "$(requests NODE_INFO_SINGLE) $(requests UPDATE_NODE)" '0 0'
	assert_node IDLE
}

test_drains_and_resumes_with_a_current_reason() {
	drain_for_cable
	assert_matches "$(sinfo --noheader -R)" '^symbol_errors on sfa root'

	# The errors go on rising, which is no news.
	sdiag --reset >/dev/null
	checks 2
	assert_eq "$(requests NODE_INFO_SINGLE) $(requests NODE_INFO) $(requests UPDATE_NODE)" '2 0 0'

	fabric_set sfab1 symbol_errors_rate=0
	watch_set stable_s=60
	after 3 IDLE+DRAIN "symbol_errors: recovering on sfab1/1 <-> leaf1/2 $PORTS"
	fabric link sfab2 down
	after 2 IDLE+DRAIN "state: down on sfab2/1 <-> leaf1/3 $PORTS"
	up sfab2
	await_health
	after 1 IDLE
}

test_a_node_resumed_by_hand_while_bad_is_drained_again() {
	drain_for_cable
	admin state=resume
	assert_node IDLE
	after 1 IDLE+DRAIN "$BAD_CABLE"
}

test_someone_else_s_drain_stays() {
	admin state=drain reason='bad DIMM'
	break_cable
	after 2 IDLE+DRAIN 'bad DIMM'
	admin state=resume
	after 1 IDLE+DRAIN "$BAD_CABLE"

	admin state=drain reason="$BAD_CABLE and a bad DIMM"
	repair
	after 1 IDLE+DRAIN "$BAD_CABLE and a bad DIMM"
}

test_down_and_fail_stay() {
	admin state=fail reason=smoke
	break_cable
	after 2 IDLE+FAIL smoke
	admin state=resume
	admin state=down reason='no fan'
	after 1 DOWN 'no fan'
	repair
	after 1 DOWN 'no fan'
}

# Slurm keeps the reason of a drained node that it takes down.
test_a_drained_node_that_reboots_unexpectedly_stays_down() {
	drain_for_cable
	fabric_set sfab1 symbol_errors_rate=0
	boot -b
	after 1 DOWN+DRAIN "unproven on sfab1/1 <-> leaf1/2 $PORTS"
	await_health
	after 1 DOWN 'down, but its links are well again'
}

test_a_pending_reboot_goes_ahead() {
	salloc --no-shell --job-name=busy 2>/dev/null
	scontrol reboot reason='new kernel' n7
	break_cable
	after 2 ALLOCATED+DRAIN+REBOOT_REQUESTED "$BAD_CABLE : new kernel"
	repair
	after 1 ALLOCATED+DRAIN+REBOOT_REQUESTED "links ok $PORTS : new kernel"

	scancel --name=busy
	every 2 node_is DOWN+DRAIN+REBOOT_ISSUED
	after 1 DOWN+DRAIN+REBOOT_ISSUED "links ok $PORTS : new kernel : reboot issued"
	boot -b
	after 1 IDLE+DRAIN "unproven on sfab1/1 <-> leaf1/2 $PORTS"
	await_health
	after 1 IDLE
}

test_it_fails_loudly_without_a_verdict() {
	drain_for_cable
	rmmod ib_steward
	checks 1
	assert_contains "$REPLY" 'failed: rc:1 output:slurm-health-check.sh: ibsteward gave no verdict (status 3): UNKNOWN the ib_steward module is not loaded'
	assert_node IDLE+DRAIN "$BAD_CABLE"

	admin state=resume
	load
	expect '--rate fast'
	checks 1
	assert_contains "$REPLY" "failed: rc:1 output:ibsteward: --rate"
	assert_node IDLE

	mv /usr/local/bin/ibsteward "$TMP"
	defer mv "$TMP/ibsteward" /usr/local/bin
	checks 1
	assert_matches "$REPLY" 'failed: rc:1 output:.*ibsteward.*No such file'
}

test_slurmctld_is_away_and_restarts() {
	stop slurmctld
	break_cable
	nap 2
	stop slurmd
	: >"$LOG"
	start slurmd
	every 1 has_checked
	assert_contains "$REPLY" 'health_check failed'
	assert_contains "$(<"$LOG")" 'cannot ask Slurm about n7'
	start slurmctld
	after 2 IDLE+DRAIN "$BAD_CABLE"

	stop slurmctld
	repair
	start slurmctld
	after 2 IDLE
}

test_a_missing_adapter_outlasts_a_reboot() {
	local missing="missing: an adapter that has vanished on sfab2/1 $PORTS"

	fabric remove sfab2
	after 1 IDLE+DRAIN "$missing"
	boot
	await_health
	after 1 IDLE+DRAIN "$missing"

	fabric add sfab2
	shorten_periods
	up sfab2
	await_health
	after 1 IDLE
}

test_an_adapter_that_was_taken_out_on_purpose() {
	await_health
	fabric remove sfab2
	checks 1
	assert node_is IDLE+DRAIN
	ibsteward port clear sfab2/1
	after 1 IDLE
}

test_a_dead_port_outlasts_a_reboot() {
	fabric link sfab2 down
	after 2 IDLE+DRAIN "state: down on sfab2/1 <-> leaf1/3 $PORTS"
	boot
	await_health
	ibsteward port clear sfab2/1 >/dev/null
	after 1 IDLE+DRAIN "uncabled: down on sfab2/1 $PORTS"
	up sfab2
	await_health
	after 1 IDLE
}

test_a_port_that_dies_in_the_reboot_holds_until_it_is_left_out() {
	drain_for_cable
	fabric_set sfab1 symbol_errors_rate=0
	fabric link sfab2 down
	boot
	await_health
	after 1 IDLE+DRAIN "uncabled: down on sfab2/1 $PORTS"
	ibsteward port leave-out >/dev/null
	after 1 IDLE
}

test_a_relapse_outlasts_reboots_until_it_is_cleared() {
	local held="relapse: no 'ibsteward port clear' since on sfab1/1 <-> leaf1/2"

	held+=' [ibsteward v1 sfab1/1:relapse sfab2/1]'
	relapse
	boot
	after 1 IDLE+DRAIN "$held"
	boot
	await_health
	ibsteward port clear sfab2/1 >/dev/null
	after 1 IDLE+DRAIN "$held"
	ibsteward port clear sfab1/1 >/dev/null
	after 1 IDLE
}

test_a_link_that_has_been_faster_outlasts_a_reboot() {
	local slow="downgraded: 2x QDR on sfab2/1 <-> leaf1/3 ${PORTS%]}:downgraded]"

	defer fabric_set sfab2 width=2
	fabric link sfab2 down
	fabric_set sfab2 width=16
	up sfab2
	after 2 IDLE+DRAIN "$slow"
	boot
	after 3 IDLE+DRAIN "$slow"
	assert_status 1 ibsteward health
	ibsteward port clear sfab2/1 >/dev/null
	after 1 IDLE
}

# "scontrol reboot ASAP" resumes the node, and so drops the reason.
test_a_reboot_that_resumes_the_node_does_not_hide_a_missing_adapter() {
	fabric remove sfab2
	checks 1
	scontrol reboot ASAP n7
	every 2 node_is DOWN+DRAIN+REBOOT_ISSUED
	boot -b
	after 1 IDLE+DRAIN "missing: an adapter that has vanished on sfab2/1 $PORTS"
	assert grep -q 'n7 returned to service' "$TMP/slurmctld.log"

	# The module does not know that adapter, so this is how to give it up.
	admin state=resume
	after 2 IDLE
}

test_a_switch_s_description_stays_text() {
	# shellcheck disable=SC2016
	local odd='a"|\c$(reboot)* [ibsteward v1 x/1] : %s'

	fabric set sw0 "desc=$(sed 's/\\/\\x5c/g; s/ /\\x20/g' <<<"$odd")\\x0a"
	defer fabric_set sw0 desc=leaf1
	defer opensm_signal HUP
	opensm_signal HUP
	nap 5
	boot
	break_cable
	checks 2
	assert_node IDLE+DRAIN "symbol_errors on sfab1/1 <-> ${odd/|/\\x7c}\\x0a/2 $PORTS"
	sdiag --reset >/dev/null
	checks 1
	assert_eq "$(requests UPDATE_NODE)" 0
	repair
	after 1 IDLE
}

test_a_slower_ethernet_port_does_not_drain() {
	modprobe -a veth rdma_rxe
	ip link add w0 type veth peer name w1
	defer ip link del w0
	ip link set w0 up
	ip link set w1 up
	rdma link add front0 type rxe netdev w0
	defer rdma link del front0
	expect '--rate 40'
	after 2 IDLE
	expect '--rate ethernet=40'
	checks 1
	look
	assert_matches "$STATE $REASON" '^IDLE.DRAIN rate: .* on front0/1'
}

test_the_drain_of_release_1_1_is_undone() {
	admin state=drain reason='ibsteward: symbol_errors: 120 in 300 s on sfab1/1'
	echo drain >/run/ibsteward-slurm-verdict
	await_health
	after 1 IDLE
}

run_tests
