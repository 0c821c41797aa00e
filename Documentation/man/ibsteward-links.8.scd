ibsteward-links(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-links - find the bad cables and the congestion of a whole subnet

# SYNOPSIS

*ibsteward links* [*--all*] [*--for* _TIME_ | *--since* _FILE_] [*--save* _FILE_] [*--metrics*] [*--ignore* _KIND_,...] [_DEST_...]++
*ibsteward cc top* [*--for* _TIME_] [*--all*] [*--flows*] [_DEST_...]

# DESCRIPTION

Both commands sweep an InfiniBand subnet from one node. They take the nodes and
cables from the subnet administrator (SA), and the counters from each node's
performance agent. They send no SMP, need no M_Key and clear no counter. The
other nodes need not have the module. Omni-Path is refused.

Run them on a full member of the default partition. The SA hides part of the
subnet from any other port, and both commands then say so. The SA's tables are as
old as the subnet manager's last heavy sweep.

With _DEST_, they look only at the cables of those nodes, at both ends. _TIME_ is
written as *30s*, *5m* or *2h*, and is from 100ms to 24h.

A node is asked one thing at a time, and is given up at its first silence. Unless
*-t* and *--retries* say otherwise, that takes six tries of 500 ms. *--pkey*, *--sl*
and *--paths* are as in *ibsteward-cc*(8). Agents that want a PM_Key do not answer.

# NAMES

A cable is written _NAME_/_PORT_ <-> _NAME_/_PORT_, with a host's end first. The
port is the logical number, which need not be the label on a twin-port cage.

A name is the node's description or its entry in the node-name map, as *ibsteward*(8)
explains under DESTINATIONS. A node that still has its factory description goes by its
GUID.

# LINKS

Prints a line for each bad cable, worst first, and then a summary of how many
ports it could read. A line about a whole switch has the switch's name alone.
Every line begins with OK, WARNING, CRITICAL or UNKNOWN, and the exit status is 0,
1, 2 or 3 for the worst of them. Bad usage is 3 as well. A sweep that saw only part
of what it was asked about is never OK.

It judges the counters that *health* does, by the thresholds that *port set* has
given the local port. Errors are counted by the receiver, so errors at one end
point to the direction towards that end. Transmit wait, discards and errors that
came from another link are not judged.

Without *--for* or *--since* it judges totals, as if they had all come within one
window. That finds old errors too, and leaves out uncorrectable FEC blocks.

*--for* _TIME_
	Read twice, this far apart, and judge the rises. Over a time longer than a
	threshold's window, a rise is critical only if some window must have reached
	the threshold.

*--since* _FILE_
	The same, with a saved reading as the first.

*--save* _FILE_
	Save this reading, unless no port could be read. The file is replaced in one
	step. If it is also that of *--since*, it need not exist yet, and each run
	then reports what has changed since the last.

*--all*
	List the sound cables too, and those that a switch's line stands for.

*--ignore* _KIND_,...
	Do not count findings of these kinds.

[[ *Kind*
:[ *Health*
:< *When*
|  threshold
:  as in *health*
:  A counter rose, or is not zero. The line has the counter's name.
|  saturated
:  as in *health*
:  A counter has reached its maximum. One that was there at the first reading is a warning.
|  reset
:  ok
:  Someone cleared a counter in between. What it has counted since is judged.
|  rate
:  critical
:  The link has fewer lanes or a lower speed than both ends enable.
|  configured
:  warning
:  It runs as enabled, but both ends support more.
|  state
:  warning
:  The link is up, but not active.
|  down
:  warning
:  A switch port has no link, but has counted a link-down. With *--since*, a port that was down then is taken as meant to be. So is a disabled one.
|  gone
:  critical
:  A cable or a switch of the first reading is missing. A cable of which neither node is left is unknown.
|  moved
:  warning
:  A port leads to another port than it did.
|  new
:  ok
:  The first reading lacks the cable.
|  restarted
:  warning
:  A switch restarted in between. For a host this is ok.
|  switch
:  warning
:  At least four of a switch's cables have errors, and more than half.
|  unreadable
:  unknown
:  An agent was silent or refused.
|  hidden
:  unknown
:  The SA does not show a port, or what it leads to.
|  missing
:  unknown
:  A _DEST_ is not on the subnet.
|  unsaved
:  unknown
:  The reading could not be saved.

A node that restarts forgets its counts, while its neighbours count a link-down.
Between two readings, up to four such link-downs are forgiven. In totals, link-downs
that only one end has counted are at most a warning.

With *-j* the document has *health*, *summary*, and the lists *subnet*, *switches*
and *cables*. A cable has *ends*, each with its *totals* and *rises*, and *findings*,
whose *end* is an index into *ends*.

## Metrics

*--metrics* prints these for Prometheus instead, also when the sweep fails.
_links-rules.yml_ among the examples has alert rules for them. Switches and cables
appear only if the text would list them; with *--all*, a cable has about 30 series.

[[ *Name*
:< *Meaning*
|  ibsteward_links_health
:  The verdict on the sweep, numbered as the exit status
|  ibsteward_links_cables
:  Cables, by *health*
|  ibsteward_links_ports, ibsteward_links_ports_read
:  Ports that were to be read, and that were
|  ibsteward_links_interval_seconds
:  The time between the two readings
|  ibsteward_switch_health
:  The verdict on a switch, by *node*, *guid* and *cause*
|  ibsteward_cable_health
:  The verdict on a cable, by *node*, *port*, *guid*, *peer*, *peer_port* and *cause*
|  ibsteward_cable_end_total
:  Each *counter* of each end; data is in units of 4 bytes

## Saved readings

A reading is a JSON object of at most 128 MiB, 65,536 nodes and 524,288 ports. It
has *format* (_ibsteward-links_), *version* (1), *time_ms* since 1970, and *nodes* by
port GUID, so it outlives changes of LIDs and names. A node has *node_guid*, *type*,
*description* and *ports*. A port has its number in *port*, and *peer* and *peer_port*
if it has a cable.

A port that was read has the lists *values* and *bits*, in the order of
*perf-counter* in the netlink specification. A counter with 0 bits was not read,
and a value of 2^63 or more is stored less 2^64.

# CC TOP

Reads the counters twice, and lists the ports that waited for at least 1% of the
time, with a bar for waiting and one for sending. Likely roots come first. The
exit status is 0 if every port was read, whatever was found, and else 1.

*--for* _TIME_
	The time between the readings; 2s by default.

*--all*
	List every such port and every flow, not only the first 20.

*--flows*
	Also read the nodes' congestion logs, and total their events by sender and
	receiver. A log holds only a node's latest events, whenever they came, and
	only if a congestion profile is in effect. Reading may empty it. The CC_Key
	is given as for *cc get*.

[[ *Likely root*
:[ *Evidence*
:< *Next step*
|  a slow receiver
:  A switch port waits for its host 10% of the time or more.
:  Drain the host, and look at its PCIe link.
|  an incast
:  A port to a host sends 85% of the time or more, while a port that feeds its switch waits 10% or more.
:  A congestion profile.
|  a full trunk
:  The same, on a link between switches.
:  Routing, or more links.
|  a degraded link
:  The same, on a link below what both ends support.
:  Repair the cable.

A likely victim waits for a switch that has a root, or that has another victim.
The forwarding tables are not read, so none of this is proof. Discards are shown
too, since they are lost packets.

A count of transmit wait stands for 8 bytes not sent on NVIDIA's Quantum switches,
and for 32 bytes on each lane on its earlier ones. The tick in PortSamplesControl
tells them apart. Other vendors' switches are taken to follow the specification.

The unit is not known for HCAs, for other ticks, or where waiting and sending
would add up to more than 120%. Such ports have a question mark for a bar, and
follow the others in order of their counter's rise. A 32-bit counter fills within
seconds and is then shown as stuck.

# SEE ALSO

*ibsteward*(8), *ibsteward-watch*(8), *ibsteward-fleet*(8), *ibqueryerrors*(8),
*iblinkinfo*(8)
