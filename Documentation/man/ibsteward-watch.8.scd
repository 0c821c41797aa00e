ibsteward-watch(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-watch - set up the link watch, and show its health and metrics

# SYNOPSIS

*ibsteward port set* _NAME_=_VALUE_...++
*ibsteward health* [*--rate* _GBPS_] [*--min-ports* _N_] [*--ignore* _KIND_,...] [_DEV_[/_PORT_]...]++
*ibsteward metrics*

# DESCRIPTION

All three cover every port, or those that *-C* and *-P* select. A multi-plane
port is watched as a whole, not through its planes. *health* and *metrics* need
no privilege and send nothing.

# PORT SET

Checks all values, changes them, and prints what each port then has. They last
until the module is unloaded or the device is removed. Each is also a file in
_/sys/class/infiniband/DEV/steward/PORT/_, and *port show* prints them all.

*poll_ms* (10 to 3600000; the module parameter of that name, or 1000)
	The time between readings of the counters.

*window_s* (1 to 604800; 300)
	The time within which errors count towards a threshold.

*grace_s* (0 to 604800; 120)
	How long after bring-up health forgives a link's noise.

*stable_s* (0 to 604800; 900)
	How long after the last error at a threshold health is ok again.

*auto_trap* (0 or 1; the module parameter of that name, or 1)
	Send traps unasked. Events and health do not depend on it.

*threshold_trap* (0 or 1; 0)
	Send trap 129 also for symbol errors, link recoveries, receive errors and
	link-downs at their thresholds.

*auto_clear* (0 or 1; 0)
	Clear a counter that has saturated. The key violations cannot be cleared.

*in_use* (0 or 1; 1)
	With 0, the port's health is ok whatever is found.

*min_rate_mbps* (0)
	A slower link is critical.

_COUNTER_*\_threshold*
	The errors within the window that raise an event. With 0 the counter raises
	no threshold event or trap, and has no say in health. _COUNTER_ is
	*link_integrity_errors* (1), *buffer_overruns* (1), *symbol_errors* (100),
	*link_recoveries* (10), *receive_errors* (100), *link_downs* (3),
	*pkey_violations* (100), *qkey_violations* (100), *uncorrectable_errors* (1) or
	*fm_config_errors* (1). On Omni-Path, those of *link_integrity_errors* and
	*link_recoveries* are 0.

# HEALTH

Prints a line for each port, worst first, with each finding as what was found and
what was wanted. Ports that are named must exist, and one that is named with its
number is judged even if it is not in use.

*--rate* _GBPS_
	Use this instead of *min_rate_mbps*.

*--min-ports* _N_
	Fewer ports in use are critical. The default is 1.

*--ignore* _KIND_,...
	Show findings of these kinds, but do not count them.

[[ *Kind*
:[ *Health*
:< *When*
|  state
:  critical
:  The port is down; a warning if it has not come up yet in its grace period.
|  state
:  warning
:  The link is up, but no subnet manager has activated it.
|  rate
:  critical
:  The link is too slow.
|  width
:  warning
:  An Omni-Path link has dropped a lane.
|  threshold
:  critical
:  A counter is at its threshold; a warning for key violations, and for link
   integrity errors on Omni-Path.
|  recovering
:  warning
:  It was, and the stable spell is not over.
|  flap
:  warning
:  The link went down within the window.
|  saturated
:  warning
:  A counter is stuck at its maximum.
|  unreadable
:  unknown
:  Counters cannot be read, or the driver has hung. It is ok on a function that
   has no error counters.
|  reset
:  ok
:  Someone else cleared a counter within the window.
|  grace
:  ok
:  Errors were forgiven as part of bring-up.
|  missing
:  critical
:  An expected port is not there.
|  profile
:  warning
:  The port does not have the congestion settings that *cc hold* gave it.

The exit status is that of monitoring plug-ins: 0 ok, 1 warning, 2 critical, 3
unknown, no module or bad usage. Critical outweighs warning, and warning unknown.
With *-j* the document has *health* and *ports*, each with *device*, *port*,
*health*, *in_use* and *findings* where they apply. A finding has *kind*, *health*,
*found* and *wanted*, and may have *counter* and *advice*.

# METRICS

Prints Prometheus's text format, or with *-j* an object with the *type*, *help*
and *samples* of each metric. What is not known has no sample. If the module does
not answer, the output has *ibsteward_up 0* and the exit status is 1.

# EVENTS

*ibsteward events* shows these. All but *counter_reset* also give kernel log
lines, rate-limited.

*link_down* down_time_ms
	The link is down. The time is in milliseconds since 1970.

*link_flap* down_time_ms length_known [length_ms]
	It went down and is back. Without a length, the time may be when the flap
	was noticed.

*threshold* counter [value] increase in_window threshold window_s
	A counter has reached its threshold. It is repeated once in a window while
	errors go on, or for every rise if the threshold is 1.

*counter_saturated*, *counter_cleared*, *counter_clear_failed* counter value
	Clearing that failed is tried again each minute.

*counter_reset* counter value previous
	Someone else cleared it.

*counter_unreadable*, *counter_readable* counter
	The driver has stopped or begun answering.

# SEE ALSO

*ibsteward*(8), *perfquery*(8)
