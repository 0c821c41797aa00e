ibsteward-watch(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-watch - show the local ports, set up their link watch, and judge their health

# SYNOPSIS

*ibsteward port*++
*ibsteward port show* [*--sa*] [_PORTS_...]++
*ibsteward port set* [_PORTS_...] _NAME_=_VALUE_...++
*ibsteward port clear* _PORTS_... [*--note* _TEXT_]++
*ibsteward port leave-out* [_PORTS_...]++
*ibsteward port keep*++
*ibsteward health* [*--brief*] [_OPTION_...] [_PORTS_...]++
*ibsteward metrics* [*--brief*]

# DESCRIPTION

These commands cover every local port, or the _PORTS_ of *ibsteward*(8). The manual's health.rst
explains how a port is judged.

# PORT SHOW

Shows each port's kind, state, addresses, width and speed, the far end of its
cable, its counters and settings, and the MADs that the module has sent on it. A
bare *port*, or *--brief*, prints one line for each port.

It also shows four abilities: *trap*, *cc*, *sa* and *counters*. Each is _yes_,
_not now_ or _no_, with the reason. In JSON they have the members *ready*,
*supported* and *reason*.

*--sa*
	Ask each port's subnet administrator (SA) for its ClassPortInfo. This needs
	CAP_NET_ADMIN.

The far end is in one of these states.

[[ *State*
:< *Meaning*
|  ok
:  Its counters are being read.
|  waiting
:  The port is not active, or has not asked yet. The last known far end is shown.
|  off
:  *peer_poll_ms* is 0, or the port is not in use.
|  unsupported
:  The port is Omni-Path or RoCE, or a virtual function.
|  no_sa
:  The SA does not answer.
|  hidden
:  The SA does not show it, as to a limited member of the default partition.
|  silent
:  Its performance agent does not answer.

In JSON each of *ports* has *device*, *port*, and the members that the text names.

# PORT SET

Checks all values, changes them, and prints what each port then has. Settings last
until the module is unloaded, even through a reset of the adapter; *ibsteward-boot.conf*(5)
makes them permanent. Each is also a file in
_/sys/class/infiniband/DEV/steward/PORT/_. A time may have a unit, as in
*window_s=10m*. The range and the default follow each name.

*poll_ms* (10 to 3600000; 1000)
	The time between readings of the port's counters.

*peer_poll_ms* (0, or 100 to 3600000; 10000)
	The time between readings of the far end's counters, give or take a tenth. With
	0 an active port sends no MADs for them, nor to its subnet manager. Where the SA
	wants a key, give *port set* the option *--sa-key-file*. A key of 0 takes it
	back.

*window_s* (1 to 604800; 300)
	The time within which errors count towards a threshold.

*grace_s* (0 to 604800; 120)
	For this long after a port first comes up, or comes back from a restart of its
	switch, errors and flaps do not count. Link integrity errors and buffer overruns
	always do.

*stable_s* (0 to 604800; 900)
	After a threshold or an outage, the port stays a warning for this long, so that a bad
	node does not bounce in and out of service.

*failures_threshold* (3), *failures_window_s* (1 to 604800; 86400)
	A port whose errors make it critical this often within this time stays critical
	until *port clear*, because a drained node's idle link can look well. A
	threshold of 0 turns this off.

*activation_s* (0 to 604800; 120)
	How long a live subnet manager has to activate a link that is up. 0 is for ever.

*assume_sm* (0 or 1; 0)
	Take the subnet manager to be alive without any sign of it. With this, an
	outage of the subnet manager can make booting nodes critical.

*auto_trap* (0 or 1; 1)
	Send the automatic traps of *ibsteward-trap*(8).

*threshold_trap* (0 or 1; 1)
	With 0, only link integrity errors and buffer overruns send automatic traps.

*auto_clear* (0 or 1; 1)
	Clear a local counter that has saturated, and no other. Key violations cannot be
	cleared.

*in_use* (0, 1 or auto; auto)
	With 0, the port's health is ok whatever is found. With auto, every port is
	in use except an Ethernet port that has never been up, a virtual function
	that is down, and a port that *port leave-out* has left out.

*min_rate_mbps* (0)
	A slower link is critical. An Ethernet port only warns if the rate seems meant for
	the fabric: it has never met the rate, an InfiniBand or Omni-Path port has the same
	value, and *in_use* is auto.

*allow_downgrade* (0 or 1; 0)
	Accept any link that has fewer lanes or a lower speed than both ends enable.

*rehearse* (0 or 1; 0)
	Make the port critical, to try out alerts and draining.

_COUNTER_*\_threshold*
	This many errors within *window_s*, at either end of the cable, raise an
	event. With 0 the counter raises no threshold event or trap, and has no say
	in health. _COUNTER_ is *link_integrity_errors* (1), *buffer_overruns* (1),
	*symbol_errors* (100), *link_recoveries* (10), *receive_errors* (100),
	*link_downs* (3), *pkey_violations* (100), *qkey_violations* (100),
	*fec_uncorrectable* (1000), or Omni-Path's *uncorrectable_errors* (1) and
	*fm_config_errors* (1). On Omni-Path, the thresholds of *link_integrity_errors* and
	*link_recoveries* are 0.

_COUNTER_*\_long_threshold*, _COUNTER_*\_long_window_s* (1 to 604800)
	A second threshold, within a longer window; 0 turns it off. If the first
	threshold is higher, that one applies here too. The thresholds are 120 for symbol and
	receive errors, 0 for recoveries and 3 for link-downs. The windows are
	*symbol_errors_long_window_s*, *receive_errors_long_window_s*,
	*link_recoveries_long_window_s* (3600 each) and *link_downs_long_window_s* (86400).

# PORT CLEAR

Run this after a repair. It forgets what was found on the port, accepts the link's
present rate, and takes a new baseline of the far end's counters. It clears the
saturated counters at both ends; at the far end it tries for a minute. An adapter that has
vanished is then no longer expected back.

*--note* _TEXT_
	What was repaired. It becomes part of the event *port_cleared*.

# PORT LEAVE-OUT

Takes every port that is down out of use, and prints which. Each is judged again
once it has become active.

# PORT KEEP

Gives the module what an earlier load of it found on each port, and then saves what the
module now knows in _/var/lib/ibsteward/ports.json_. A udev rule runs it whenever
something has changed, and *ibsteward-keep.service* at shutdown, so you need not.

The file is JSON, with *format* (_ibsteward-ports_), *version* (2), *saved*, and the
lists *ports* and *unclaimed*. Each entry has a *port* and its *evidence*, with the
fields of *evidence-owner* and *evidence-item* in the netlink specification. *saved*
has *time_ms*, *uptime_ms* and *boot_id*. Version 1 has only *ports*. The limit is
16 MiB. A damaged file is renamed to _ports.json.damaged_.

A file that shares no adapter and no switch port with this node may have come with a
copied disk image. Its entries stay *unclaimed* until one of those appears, or until
the end of a boot that lasted an hour.

# HEALTH

Prints a line for each port, worst first. Each finding says what was found and what
was wanted, and the line ends with the cable. A finding about the far end has "at
_NAME_/_PORT_" after the counter's name.

Ports that are named must exist. One that is named as _DEV_/_PORT_ is judged even if
it is not in use. So is an idle virtual function that is named as _DEV_.

*--brief*
	Print only the ports that are not ok, cause first.

*--rate* [_PORTS_=]_GBPS_
	Use this instead of *min_rate_mbps*. It may be written as 2.5, 100G or HDR, and
	may be given several times for different ports. Without _PORTS_, it leaves out
	Ethernet ports that are not named, unless there are no others.

*--min-ports* [_PORTS_=]_N_
	Having fewer ports in use is critical. The default is 1.

*--ignore* _KIND_,...
	Show findings of these kinds, but do not count them.

*--to-resume*
	Be ok only if a drained node may return to service. Each port must then have
	been watched for *stable_s*. The warnings *uncabled*, *unsaved*, *traps*,
	*config* and *congestion* do not stand in the way. Nor does a link that may be
	slow by design, or a saturated counter that can only warn.

*--drain-reason* _OLD_
	As *--to-resume*, but print one line for a scheduler to keep as its reason, such
	as "relapse on mlx5_0/1 <-> leaf1/2 [ibsteward v1 mlx5_0/1:relapse mlx5_1/1]".
	The brackets hold what a node without a disk forgets: its ports in use, and
	which have relapsed or been downgraded. _OLD_ is the present reason, or empty.
	Each of its ports, at most 1024, must be up unless it is out of use, cleared or
	replaced. A downgrade in it lasts until the link is at its full or stated rate.
	*port clear* ends that and a relapse, but only a caller with CAP_NET_ADMIN sees
	it. Not with *-j*.

These are the kinds of finding, each with its usual verdict.

*state* (critical)
	The port is down, or not active. It is a warning while the port may still be coming up.

*uncabled* (warning)
	The port has never been up, and another of its kind is. It is critical if the port is
	named, has *in_use*=1, or is needed for *--min-ports*.

*subnet* (warning)
	The port is active, and its subnet manager does not answer.

*rate*, *downgraded* (critical)
	The link is slower than you asked for, or than both ends enable.

*width* (warning)
	An Omni-Path link has dropped a lane.

*threshold* (critical)
	A counter has reached a threshold. It is a warning for key violations, uncorrectable FEC
	blocks, and link integrity errors on Omni-Path.

*recovering*, *replaced* (warning)
	A fault has passed or the adapter is new, but *stable_s* has not passed.

*relapse* (critical)
	The link has failed *failures_threshold* times.

*flap* (warning)
	The link went down within the window.

*saturated* (warning)
	A counter has reached its maximum. It is critical if errors also reached its
	threshold, and ok for the link-down counter.

*fatal* (critical)
	The adapter has reported a fatal error.

*missing* (critical)
	A port that was named, or was in use, is not there.

*unreadable* (critical)
	The driver has failed or hung for 30 s. Until then the port is unknown.

*peer* (warning)
	The far end, or one of its planes, can no longer be read.

*congestion* (warning)
	An end has discarded 100 packets within the window, while the link was up.

*restarted* (ok)
	The node at the far end has restarted within *stable_s*.

*reset* (ok)
	Someone else cleared a counter within the window. It is a warning if the readings were
	over 30 s apart, and over twice their interval.

*grace* (ok)
	Errors were forgiven within *grace_s*. If they passed a threshold, it is a warning until
	that time is over.

*profile* (warning)
	The port does not have the congestion settings that it holds.

*traps* (warning)
	*auto_trap* is 1, but the port cannot send traps. Virtual functions are excused.

*config* (warning)
	A line of boot.conf failed, or matches no port.

*unsaved* (warning)
	*port keep* has failed. It is tried again every 10 minutes.

*rehearsal* (critical)
	*rehearse* is 1.

*unproven* (warning)
	With *--to-resume*, the port has not been watched for long enough.

The exit status is that of monitoring plug-ins: 0 ok, 1 warning, 2 critical, and 3
for unknown, no module or bad usage. Critical outweighs warning, and warning
outweighs unknown.

With *-j* the document has *health* and *ports*. A port has *device*, *port*,
*health*, *in_use*, *peer* and *findings*, where they apply. A finding has *kind*,
*health*, *found* and *wanted*. It may have *counter*, *far_end*, *advice*, and the
numbers *found_value*, *wanted_value* and *window_s*.

# METRICS

Prints Prometheus's text format, or with *-j* an object with the *type*, *help*
and *samples* of each metric. The help explains each; start from *ibsteward_health* and
*ibsteward_health_finding*. What is not known has no sample. If the module does
not answer, the output has *ibsteward_up 0* and the exit status is 1.

*--brief*
	Print only what the example alert rules use, which is at most 15 series for a port.

# EVENTS

*ibsteward events* shows these. An event about a counter of the far end has
*far_end*=1. Where the far end is known, *peer*, *peer_guid* and *peer_port* name
it.

*link_down* down_time_ms
	The link is down. The time is in milliseconds since 1970.

*link_flap* down_time_ms length_known [length_ms]
	It went down and is back. Without a length, the time may be when the flap
	was noticed.

*threshold* counter [value] increase in_window threshold window_s
	A counter has reached a threshold. While errors go on, this is repeated once
	in each window. With a threshold of 1, the first 15 rises each give an event.

*counter_saturated*, *counter_cleared*, *counter_clear_failed* counter value
	At the near end, a clearing that failed is tried again each minute. A counter
	that fills again after *auto_clear* gives the first two once in each window.

*counter_reset* counter value previous
	Someone else cleared it.

*counter_unreadable*, *counter_readable* counter
	The driver has stopped or begun answering.

*rate_change* rate_mbps previous_rate_mbps
	The link now runs at another rate.

*peer_change*
	The cable now leads to another port.

*replaced* node_guid previous_node_guid
	The port's adapter has taken another's place.

*port_cleared* [note]
	Someone ran *port clear*.

# SEE ALSO

*ibsteward*(8), *perfquery*(8)
