# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The test fabric of Documentation/test-fabric.rst. Results come back in
# $REPLY, so that no function but loading and unloading starts a process.

FABRIC_DIR=/sys/kernel/debug/ib_softfab
FABRIC_OPAFM_LOG=/tmp/opafm.log

# fabric_load [PARAMETER=VALUE...]
fabric_load() {
	modprobe ib_softfab "$@" || return
	[[ -e /sys/module/ib_umad ]] || modprobe ib_umad || return
	# Omni-Path's tools open a port through libibverbs as well.
	[[ $* != *opa_locals=* || -e /sys/module/ib_uverbs ]] || modprobe ib_uverbs
}

fabric_unload() {
	[[ ! -e /sys/module/ib_softfab ]] || rmmod ib_softfab
}

# For suites that count MADs or compare whole lines, and are not about the far end.
without_far_end() {
	mkdir -p /etc/modprobe.d
	echo 'options ib_steward peer_poll_ms=0' >/etc/modprobe.d/near-end.conf
}

# fabric COMMAND [ARGUMENT...]
fabric() {
	local failed=0

	{
		echo "$*" >&7 2>/dev/null || failed=1
		read -r -u 7
	} 7<>"$FABRIC_DIR/ctl" || return
	((!failed)) || echo "fabric $*: $REPLY" >&2
	return "$failed"
}

# fabric_set SELECTOR KEY=VALUE...: only a description may have blanks.
fabric_set() {
	[[ $2 != desc=* ]] || set -- "$1" "${2// /\\x20}" "${@:3}"
	fabric set "$@"
}

# fabric_get PORT KEY...
fabric_get() {
	fabric get "$@"
}

fabric_lid() {
	fabric get "$1" lid
}

fabric_guid() {
	fabric get "$1" guid
}

fabric_gid() {
	fabric get "$1" gid
}

fabric_reset_counts() {
	fabric reset
}

# fabric_is PORT KEY=VALUE
fabric_is() {
	fabric get "$1" "${2%%=*}" && [[ $REPLY == "${2#*=}" ]]
}

# fabric_all SELECTOR KEY=VALUE: is it true of every port selected?
fabric_all() {
	local all

	fabric count "$1" || return
	all=$REPLY
	fabric count "$1" "$2" && ((REPLY == all))
}

# fabric_until SECONDS COMMAND...
fabric_until() {
	local end=$((SECONDS + $1))

	until "${@:2}"; do
		if ((SECONDS > end)); then
			echo "still false after $1 s: ${*:2} (last reply: $REPLY)" >&2
			return 1
		fi
		if declare -F nap >/dev/null; then nap 0.05; else sleep 0.05; fi
	done
}

# Before Linux 6.11, ib_mad cannot open a port that has only an SMI, as a plane does.
has_planes() {
	[[ $KERNEL != @(5.10|6.1) ]]
}

# fabric_wait PORT KEY=VALUE [SECONDS]
fabric_wait() {
	fabric_until "${3:-60}" fabric_is "$1" "$2"
}

# fabric_wait_active [SELECTOR]
fabric_wait_active() {
	fabric_until 120 fabric_all "${1:-locals}" state=4
}

# fabric_assert PORT KEY=VALUE, in a suite that has sourced test.sh.
fabric_assert() {
	fabric get "$1" "${2%%=*}"
	assert_eq "$REPLY" "${2#*=}" "$1 ${2%%=*}"
}

# fabric_capture_start [FILTER...]: forgets the last capture.
fabric_capture_start() {
	fabric capture start "$@"
}

# Fill the array CAPTURE with a line for each MAD so far.
fabric_capture_read() {
	mapfile -t CAPTURE <"$FABRIC_DIR/capture"
}

# fabric_capture_field INDEX NAME: a field of a line that has been read.
fabric_capture_field() {
	REPLY=" ${CAPTURE[$1]} "
	[[ $REPLY == *" $2="* ]] || return
	REPLY=${REPLY#*" $2="}
	REPLY=${REPLY%% *}
}

# fabric_capture_bytes INDEX OFFSET LENGTH: bytes of that line's MAD, in hex.
fabric_capture_bytes() {
	fabric_capture_field "$1" mad && REPLY=${REPLY:$2 * 2:$3 * 2}
}

# fabric_capture_pcap FILE
fabric_capture_pcap() {
	cat "$FABRIC_DIR/capture.pcap" >"$1"
}

# Run Debian's opa-fm on sopa0 of a fabric loaded with opa_sm=0, and wait for the
# subnet. It needs the opa layer, and logs to $FABRIC_OPAFM_LOG.
fabric_opafm_start() {
	mkdir -p /var/lib/opa-fm
	sed -e '/<Pm>/,/<Start>/s/<Start>1/<Start>0/' \
		-e "s|<Name>fm0</Name>|&<LogFile>$FABRIC_OPAFM_LOG</LogFile>|" \
		/etc/opa-fm/opafm.xml >/tmp/opafm.xml
	: >"$FABRIC_OPAFM_LOG"
	/usr/lib/opa-fm/runtime/sm -e sm_0 -X /tmp/opafm.xml &>/tmp/opafm.out &
	echo $! >/tmp/opafm.pid
	disown
	fabric_opafm_wait 'DISCOVERY CYCLE END'
}

fabric_opafm_logged() {
	[[ $(<"$FABRIC_OPAFM_LOG") =~ $1 ]]
}

# fabric_opafm_wait REGEX
fabric_opafm_wait() {
	fabric_until 60 fabric_opafm_logged "$1"
}

fabric_opafm_stop() {
	local pid

	pid=$(</tmp/opafm.pid)
	kill -KILL "$pid"
	fabric_until 60 test ! -e "/proc/$pid"
}

# fabric_bare_loop DEVICE FIRST_LID LIDS COUNT WINDOW: "MICROSECONDS ANSWERED"
fabric_bare_loop() {
	local results=/sys/module/ib_softfab_loop/parameters

	modprobe ib_softfab_loop device="$1" first_lid="$2" lids="$3" count="$4" window="$5" ||
		return
	REPLY="$(<$results/elapsed_us) $(<$results/answered)"
	rmmod ib_softfab_loop
}
