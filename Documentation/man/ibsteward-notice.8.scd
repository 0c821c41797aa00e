ibsteward-notice(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-notice - read events; subscribe to, forward and collect notices

# SYNOPSIS

*ibsteward events* [_OPTION_...] [_FIELD_=_VALUE_...]++
*ibsteward notice subscribe* [*--sa-key-file* _FILE_] [_FIELD_=_VALUE_...]++
*ibsteward notice unsubscribe* [_FIELD_=_VALUE_...]++
*ibsteward notice forward* [*--all-ports*] [*--health*] _DEST_ [*pkey*=_N_] [_FIELD_=_VALUE_...]++
*ibsteward notice collect* *any* | _DEST_...++
*ibsteward notice listen-cc*++
*ibsteward notice list*++
*ibsteward notice remove* _ID_++
*ibsteward notice stats*

# EVENTS

Prints the history, oldest first, an event to a line: the time in UTC, the sequence
number, the port, what happened, its details, and the notice if it has one. In JSON
these are *time*, *sequence*, *cursor*, *device*, *port*, *event*, the details, and the
object *notice*, whose fields *ibsteward-trap*(8) lists. A line *missed count*=_N_
stands for _N_ events that were overwritten before they were read, whether or not they
would have been shown.

When the history is full, the port that has the most events loses its oldest. On a collector,
senders count as ports, by their LID modulo 127. *-C* may name a device that is gone. With
exclusive RDMA namespaces, a device outside the initial one leaves no events.

*--brief*
	Print a short sentence for each event, in local time. GUIDs become node
	names, if the SA or the node-name map knows them. In JSON the sentence is
	added as *text*. Its wording may change between releases.

*-f*, *--follow*
	Go on printing events as they happen. Exits with 1 when the module is
	unloaded or *notice remove* ends it.

*--since* _TIME_, *--until* _TIME_
	Only events from, or up to, that time. _TIME_ is a length of time before now,
	such as *30s*, *5m*, *1h30m* or *7d*, or a date such as *2026-03-01* or
	*'2026-03-01 14:05:09'*. A date is in local time unless it ends with *Z* or
	an offset, and without a time of day means its start.

*--since* _CURSOR_
	Only events after the one with this *cursor*. If the module has been loaded
	again since, a line *reloaded* comes first, and then all events.

*--since* _N_
	Only events after sequence number _N_; one that has not been reached is
	refused. Numbers start again when the module is loaded.

*--cursor-file* _FILE_
	Start after the cursor in _FILE_, if there is one, and store the new cursor
	there after printing. The file is one line: *ibsteward-cursor 1* _CURSOR_.

*--kind* _KIND_[,_KIND_...]
	Only these events, at most 32 kinds. A kind is an event's name, the start of
	several names (*link*, *device*, *sm*), or one of the groups *watch*,
	*health*, *trap*, *notice*, *hold*, *node* and *fleet*. *--help* lists them.

*-n*, *--last* _N_
	Only the newest _N_ of the selected events, up to 1048576.

*--trap* _N_
	The same as *trap*=_N_. With any field, only events that have a matching
	notice are shown.

Besides those of traps, the link watch and held profiles, there are these events.

[[ *Event*
:< *Meaning*
|  device_added, device_removed
:  The port's device came or went while the module was loaded.
|  device_fatal
:  Its driver reported a fatal error.
|  sm_change
:  The subnet manager moved from *previous_sm_lid* to *sm_lid*.
|  sm_reregister
:  It asked an active port to register again, as it does after a restart.
|  settings_changed
:  A *setting* of the port went from *previous* to *value*.
|  fleet_change
:  A job sent Sets to *written* of its *targets*; *failed* of them failed, and
   *cancelled* says whether it was cut short, and *undo* whether it took an earlier
   job back. Process *pid* of user *uid* asked.
|  health_change
:  The port's *health* is no longer *previous*. Unless it is ok, *cause* is the
   kind of finding, with its *counter*, whether that is at the *far_end*, and
   what was *found*, also as a *count*. *peer*, *peer_guid* and *peer_port* name
   the far end, if it is known.
|  health_report
:  The same from another node: port *source_port* of the host and device
   *source*, with GUID *source_guid*, at *changed_time_ms* by that host's clock.

The rest are about the records of *notice*, and each has its record's *id*.

[[ *Event*
:< *Meaning*
|  report
:  A Report came from *from_lid*.
|  cc_trap
:  A congestion-class trap came from *from_lid*.
|  subscribed, unsubscribed
:  The subscription began or ended.
|  subscription_gap
:  It is in force again, *gap_ms* after it may have been lost, for this *reason*.
|  subscription_refused
:  The SA refused it, for this *reason*.
|  forwarded
:  *to_guid* answered, after this many *tries*.
|  forward_failed
:  The notice was given up, for this *reason*.

## The kernel log

The history ends when the module is unloaded. So the module also writes to the kernel log
each fault, repair note and change of health, settings, cabling or congestion settings. Each
kind on each port gets 32 lines at once, and then one a minute. A line says how many were
*skipped* before it. Whoever can read that log can read the notes.

# FIELDS

They make up an InformInfo. One that is left out matches everything, except
that a filter is for generic notices or for vendors', never both.

*trap*=_N_|_NAME_, *producer*=_N_|*hca*|*switch*|*router*|*class_manager*
	Generic notices. *trap list* has the names.

*vendor_id*=_N_, *device_id*=_N_, *generic*=*0*
	Vendors' notices.

*type*=_N_|*fatal*|*urgent*|*security*|*subnet_management*|*info*
	Either kind.

*issuer_lid*=_N_[-_N_], *issuer_gid*=_GID_
	Who issued the notice; give one of the two. A range is shown, and can be
	given, as *issuer_lid* and *issuer_lid_end*. Traps 64 to 67 are issued by
	the subnet manager, not by the port that they are about.

# ADDING RECORDS

Each of these commands adds a record to one port, which may still be down, or
finds the same record there, and prints it as *notice list* does. Records last
until the module is unloaded or the device is removed. They keep their own
time-outs: *-t* and *--retries* apply only to looking up _DEST_.

*notice subscribe*
	Has the SA report matching notices. Waits up to 10 s for its answer; a
	refusal is an error, silence is not. Traps 256 to 259, and on Omni-Path
	*type*=*security*, need the SA key. To change the key of an active
	subscription, unsubscribe first.

	The module subscribes again after any change of the link or the subnet manager,
	and every 1 to 2 minutes in case the SA has dropped the record. A notice that
	matches several subscriptions shows once. OpenSM reports traps 129 to 131 to no
	one, so forward those. opa-fm cuts a notice's details after 32 bytes, and the
	rest reads as zero.

*notice forward*
	Sends this node's matching notices to the one port _DEST_, in the partition
	*pkey*. Without that, the SA chooses on InfiniBand, and Omni-Path uses the
	default one. With *-C* or *-P*, only the notices of that port go, unless
	*--all-ports* is given.

	A notice is tried 6 times over 16 to 32 s, and waits while the port is down or its trap
	budget is spent. One from the other kind of fabric is translated, or fails if a field
	has no place there. On Omni-Path, collect on a management node or give *pkey*, because
	other nodes are limited members of the default partition.

	*--health* also sends the health of those ports, as a notice of the vendor
	0x025357. It goes at the start and at each change, and is tried until it is
	answered. The last 8 changes of each port wait for that. It is also repeated
	every 5 to 10 minutes, so a collector that has restarted soon knows every port
	again. The collector records only what is new. Where all ports are
	forwarded, a missing adapter is reported as critical, also after a reboot, until it
	returns or is cleared. If it has been missing since the module was loaded, its node GUID
	stands for its port GUID.

*notice collect*
	Accepts the notices that these ports forward. *all* means the ports of this
	moment. *any* stands alone, and means every port that the SA knows when its
	first notice arrives. A notice must come from its sender's LID, which keeps out
	strangers but not a host that can forge its LID.

*notice listen-cc*
	Accepts and represses the traps of nodes whose congestion ClassPortInfo
	names this port. Omni-Path has no such class, and on RoCE mlx5 consumes these traps.

Ports are remembered by GUID. If every _DEST_ has the form *guid:*, they are not
looked up, so neither they nor an SA need be there yet.

While a port subscribes or collects, no other program can receive Reports on its QP1. An mlx4
virtual function can only forward.

# LISTING AND REMOVING

*notice list* shows each record, and each *events --follow*: its *id*, *kind*,
port, *state*, how many *notices* it has delivered, its address and its
*filter*. In JSON they are the list *records*, and a collection also has its
*sources*. With *-C* or *-P*, an *events --follow* is listed if its own *-C* or *-P*
selects one of those ports.

[[ *State*
:< *Meaning*
|  starting
:  The first answer is still to come.
|  active
:  In force.
|  waiting
:  For the port, the SA, the budget or the remote port, as *reason* says.
|  refused
:  By the SA, which is asked again, at most two minutes apart.

*notice remove* ends any of them, and *notice unsubscribe* the first
subscription with exactly these fields. If the SA does not answer, both say so
and succeed (*pending* in JSON), and the module goes on trying.

# COUNTS

*notice stats* shows these for each port.

[[ *Name*
:< *Counts*
|  subscriptions, subscriptions_active
:  Present subscriptions, and those in force
|  subscription_gaps
:  Times that one had to be made again
|  reports, cc_traps
:  Those that became events
|  duplicates
:  Resends, and copies for overlapping subscriptions
|  unmatched
:  Reports from the subnet manager that no record wants
|  unsolicited
:  Reports from neither the subnet manager nor a source
|  malformed
:  Short ones, and those that hold no Notice
|  overruns
:  Those left unanswered for want of room; their senders try again
|  forwarded, forward_failures
:  Notices that a collector answered, and those given up

# SEE ALSO

*ibsteward*(8), *saquery*(8)
