ibsteward(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward - traps, link health, notices and congestion settings on InfiniBand and Omni-Path

# SYNOPSIS

*ibsteward* [*-C* _DEV_] [*-P* _PORT_] [*-j*] _COMMAND_

# DESCRIPTION

*ibsteward* talks to the *ib_steward* kernel module, which must be loaded.
*port show*, *health*, *metrics*, *notice stats* and *cc hold --status* need no
privilege, nor do *trap list* and *cc table*, which do not use the module. The
other commands need CAP_NET_ADMIN in the initial user namespace.

[[ *Commands*
:< *Page*
|  port show
:  this one
|  port set, health, metrics
:  *ibsteward-watch*(8)
|  links, cc top
:  *ibsteward-links*(8)
|  trap list, trap send, ibsendtrap
:  *ibsteward-trap*(8)
|  events, notice
:  *ibsteward-notice*(8)
|  cc get, cc set, ibccquery, ibccconfig
:  *ibsteward-cc*(8)
|  cc apply, diff, save, hold, release, table
:  *ibsteward-fleet*(8)

# OPTIONS

They may stand before or after the command. The three old tools' command lines
keep their own.

*-C*, *--device* _DEV_; *-P*, *--port* _PORT_
	The local port. Without them, a command that sends uses the first active
	port able to do the job, in order of name, and one that only shows covers
	every port. On a host with InfiniBand or Omni-Path, a RoCE port is used only
	if *-C* names it or every destination is a GID. The functions through which
	NVIDIA's HGX and GB200 systems manage NVLink send only if *-C* names them.

*--brief*
	Print the short form of a command that has one, such as *events*.

*-j*, *--json*
	Print JSON: an object a line from *events*, and one document from every
	other command. A field has the same name there, on the command line and in
	sysfs. GUIDs and 64-bit keys are hex strings. Later releases may add
	fields and values; a value from a newer module is shown as its number or as
	_other_. Errors go to standard error, as text.

*-t*, *--timeout* _MS_
	Wait this long for each answer from the fabric: 1 to 600000, by default 1000.
	The subnet administrator's whole table of nodes counts as one answer, and by
	default has 10000.

*--retries* _N_
	Ask again this often after silence, a busy status or a wrong answer: 0 to
	100. The default is 2, and 5 for a congestion command on several nodes.

*--dry-run*
	Check the command and say what it would change, but change nothing. A
	command that cannot do that refuses the option.

*--sa-key-file* _FILE_
	The key to send with every query to the subnet administrator; otherwise
	*IBSTEWARD_SA_KEY*, or none. One that wants a key, or another key, drops the
	query but answers ClassPortInfo; the message then says so. *ibsteward-cc*(8)
	describes key files.

*-h*, *--help*; *-V*, *--version*
	Explain the command; print the version.

Numbers are decimal, or hexadecimal after 0x. A value that does not fit its field
is refused, never cut.

# PORT SHOW

*port show* [*--sa*]

Shows each port's kind, state, addresses and rate, the MADs that the module has
sent on it, its link watch, and four abilities: *trap*, *cc*, *sa* and
*counters*. Each is _yes_, _not now_ or _no_, with the reason; in JSON, *ready*,
*supported* and *reason*. A virtual function without an SMI shows *trap* as _no_,
and one of mlx4 also *cc*. So does a multi-plane adapter for *trap*, until it has
its SMI device; see *ibsteward-trap*(8).

*--sa* also asks each port's subnet administrator for its ClassPortInfo, and so
needs CAP_NET_ADMIN.

In JSON each of *ports* has *device*, *port*, and the members that the text names.

# MODULE PARAMETERS

*auto_trap*=_0_|_1_, *poll_ms*=_N_
	What each new port's settings of those names start as: 1 and 1000.

*max_events*=_N_
	How many events the history keeps: 16 to 1048576, by default 16384.

# FILES

_/var/lib/ibsteward_
	What the tool keeps between runs. *IBSTEWARD_STATE_DIR* names another folder.

# TRACING

The tracepoints *ib_steward_mad_post*, *ib_steward_mad_end* and
*ib_steward_trap* show headers and outcomes, never a key.

# LIMITS

A request past one of these is refused whole, with the limit in its message.

[[ *What*
:[ *Limit*
|  Jobs at once, on all ports
:  128
|  Ports in a command or a snapshot
:  65536
|  Destinations that name them
:  262144
|  Entries in a congestion table
:  16320, or the HCA's capacity
|  Distinct settings in one request
:  64 MiB
|  A profile
:  4 MiB
|  A snapshot or a list of destinations
:  64 MiB
|  One state or port in a snapshot
:  1 MiB
|  A file of one key
:  4 KiB
|  A file with a key for each port
:  16 MiB
|  A line in any of these files
:  the file's limit
|  A line written to sysfs
:  a page less one byte
|  Forced traps waiting to leave a port
:  1024
|  Records of *notice* on a port
:  64
|  Omni-Path subscriptions with one trap and producer
:  32
|  Sources that a port collects from
:  49152
|  *events --follow* at once
:  64

What the fabric sends is bounded too.

[[ *What*
:[ *Limit*
|  Events
:  *max_events*; the port with the most loses its oldest
|  Notices waiting in a forward record
:  64; later ones fail
|  Reports waiting on a port
:  4096; later ones go unanswered
|  Answers waiting to leave a port
:  8192; later ones are dropped
|  Resent Reports recognised
:  the last 16384, for 2 minutes

# EXIT STATUS

[[ 0
:< Done
|  1
:  Failed, on any target
|  2
:  Bad usage or input; no Set or trap was sent
|  3
:  *cc diff* found differences

*health* and the old tools' command lines have their own.

# SEE ALSO

*ibsteward-profile*(5), *opensm*(8), *rdma*(8)
