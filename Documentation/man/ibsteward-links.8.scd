ibsteward-links(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-links - find the bad cables and the congestion of a whole fabric

# SYNOPSIS

*ibsteward links* [*--all*] [*--for* _TIME_ | *--since* _FILE_] [*--save* _FILE_] [*--metrics*] [*--phy*] [*--ignore* _KIND_,...] [*--plan* _FILE_] [[*--between*] _DEST_...]++
*ibsteward links* *--print-plan* [[*--between*] _DEST_...]++
*ibsteward links* *--clear* _DEST_|_NAME_/_PORT_... [*--note* _TEXT_]++
*ibsteward cc top* [*--for* _TIME_] [*--all*] [*--flows*] [[*--between*] _DEST_...]

# DESCRIPTION

Both commands sweep InfiniBand subnets from one node. They take the nodes and
cables from the subnet administrator (SA), and the counters from each node's
performance agent. They send no SMP, need no M_Key and clear no counter. The
other nodes need not have the module. Omni-Path is refused.

Run them on a full member of the default partition. The SA hides part of the
subnet from any other port, and both commands then say so. The SA's tables are as
old as the subnet manager's last heavy sweep, so until its next one a dead trunk
shows as a flap and then as *stalled*. That needs a reading from before it died. If the
subnet manager restarts during a sweep, the sweep begins again.

Without *-C*, *links* sweeps each subnet that the host is on, and *cc top* the first.
With _DEST_, they look only at the cables of those nodes, at both ends. *--exclude*
leaves out all the cables of a node. For *links*, both can name a node that is off.

*--between* adds the cables between switches on all the shortest paths between those
nodes, on any number of tiers. The forwarding tables are not read, so it has every
trunk that a minimal routing could choose. A trunk that has gone is included, and so is
the way around it. Without it, the summary says if no trunk was looked at.

A node is asked one thing at a time, and is given up at its first silence. Unless
*-t* and *--retries* say otherwise, that takes six tries of 500 ms. *--pkey*, *--sl*
and *--paths* are as in *ibsteward-cc*(8). Agents that want a PM_Key do not answer.

A cable is written _NAME_/_PORT_ <-> _NAME_/_PORT_, with a host's end first. The port is
the logical number, which need not be the label on a twin-port cage. Each plane of a
multi-plane port is a cable, and the link to an aggregation node is none.

_TIME_ is from 100ms to 24h.

# LINKS

Prints a line for each bad cable, host or switch, worst first, and then a summary. Every
line begins with OK, WARNING, CRITICAL or UNKNOWN, and ends with the time at which the
fault began, if that is known. The exit status is that of *health*. A sweep that saw
only part of what it was asked about is never OK.

*links* keeps a record of each subnet, and judges each cable by what has risen since
the last run. The rules, findings and advice are those of *health*, with the settings
that *port set* has given the local port; see *ibsteward-watch*(8). A sweep differs
in these ways:

- At a port's first reading, its totals are of unknown age and are at most a warning.
- If readings are further apart than a threshold's window, a rise is critical only if
  some window must have reached the threshold.
- The local port's *min_rate_mbps* applies to another cable only as far as that
  cable's ends enable such a rate.

*--for* _TIME_
	Watch for this long, and judge only what rises meanwhile. The record is left
	alone. The counters are read every 20 s, or every 5 s once someone has been
	seen to clear them, but for no more than a quarter of the time. Each cable
	is reported as it was at its worst.

*--since* _FILE_, *--save* _FILE_
	Read and write these files in place of the record. If they are the same, the
	file need not exist yet. A file holds one subnet.

*--all*
	List the sound cables too, and those that another line stands for.

*--ignore* _KIND_,...
	Do not count findings of these kinds. *rate* includes *downgraded*.

*--clear* _DEST_|_NAME_/_PORT_... [*--note* _TEXT_]
	End the findings of these cables after a repair, and accept their present
	rates. Cables that are gone are forgotten. It changes only the record, or the
	file given to both *--since* and *--save*, and sends nothing. Unless the
	records, which have no LIDs, know every name, nothing is cleared. *--all*
	shows the note, which has at most 120 bytes.

	The next run forgives five link-downs. If the cable had not been read in the
	minute before it was cleared, that run cannot tell old errors from new ones,
	and they are only a warning.

These kinds of finding are added to those of *health*:

*gone* (critical)
	A cable or a switch is missing, until it is back or is cleared. A switch is one
	line, which stands for its cables and for what lies behind it. A host with no
	cable left on the subnet is one warning.

*down* (warning)
	A switch port has counted a link-down, has no link, and was never seen with one.
	This too lasts until it has a link or is cleared.

*moved* (warning)
	A port leads to another port than it did. This lasts for a day, or until it is
	cleared. A new adapter or switch with the old one's description is *replaced*,
	which is ok.

*state* (warning)
	The link is up, but not active.

*stalled* (warning)
	A trunk has dropped, and has sent nothing for *stable_s* since, though the SA
	shows it as active. It is critical at once if it also discards packets. Have the
	subnet manager sweep, or clear a trunk that is merely idle.

*switch* (warning)
	At least four of a switch's cables have errors, and more than half.

*reset* (warning)
	Someone has cleared counters, which hides the errors since the last reading. One
	line stands for all such ports.

*unreadable* (unknown)
	An agent or an SA was silent or refused. The port keeps its last reading. A port
	that could be read before is a warning after a minute.

*hidden* (unknown)
	The SA does not show a port or what it leads to, or has one GUID twice.

*missing* (unknown)
	A _DEST_ is on no subnet, or a subnet was left out.

*record*, *unsaved* (unknown)
	The record was damaged and has been set aside, or could not be saved.

*configured* (ok)
	The link runs as enabled, but both ends support more.

*new*, *cleared* (ok)
	The last run did not see the cable, or *--clear* has left a note.

If a subnet cannot be swept, its last verdicts are given again with the finding *unseen*, so
that alerts go on firing. A cable that was ok is then unknown. Those verdicts do not age, and
have no say in the exit status. The findings of *--phy* are not repeated.

With *-j* the document has *health*, *summary*, and the lists *subnet*, *switches*,
*hosts* and *cables*. A cable has *ends*, each with the *totals* and *rises* that
were read, and *findings*, whose *end* is an index into *ends*. Here and in
metrics, the traffic counters come only with *--all*, *--for*, *--since* or *--save*. In JSON
and in files, data is counted in units of 4 bytes.

## The plan

*--plan* _FILE_
	Also check the cabling against this plan. Without the option,
	_/etc/ibsteward/plan.csv_ is used if it is there. If that file cannot be read, the
	sweep goes on without it and says so.

*--print-plan*
	Print the cables that are up as a plan, with their present rates. The record is
	left alone. A node whose name is not plain text goes by its GUID.

A plan is CSV with a cable in each row, written from either end. The header row names
the columns *node*, *port*, *peer*, *peer_port* and optionally *rate*, in any order and
letter case. Commas, semicolons or tabs separate the cells, which may be in double
quotes. Other columns, up to 100 lines above the header, empty rows and lines that begin
with *#* are passed over. A *#* is no comment in a first column of your own, or in a
spreadsheet's error such as #N/A. Any other row that cannot be read is refused by its
line, and nothing is swept. A plan may have 32 MiB and 262,144 cables, and its header
256 KiB.

Names are those that *links* prints, or GUIDs. A host's name alone stands for any of its
adapters, so only full names show crossed rails. A rate is written as for *health --rate*,
or with its lanes as in *2x HDR*. It is a stated rate: a slower cable is critical, and one
that meets it is not downgraded.

*miswired* (critical)
	A planned port leads elsewhere.

*missing* (critical)
	A planned port has no link, or a planned switch is not there.

*absent* (warning)
	A planned host has no adapter on any subnet.

*unplanned* (warning)
	A node that the plan names has a cable that is not planned.

A planned cable that the record has is *gone* instead, and a move to the planned place
is ok. A node that was never seen is taken for a switch if the plan gives it a port above
2 or a cable to an adapter, and no adapter's name. If *-C* is given or a subnet cannot be
swept, rows of which neither node is there are passed over.

## Metrics

*--metrics* prints these for Prometheus, also when the sweep fails. Switches, hosts
and cables appear only if the text would list them; with *--all*, a cable has about
30 series.

*ibsteward_links_health*
	The verdict on the sweep, numbered as the exit status.

*ibsteward_links_cables*
	Cables, by *health*.

*ibsteward_links_ports*, *ibsteward_links_ports_read*
	Ports that were to be read, and that were.

*ibsteward_links_interval_seconds*
	The time over which rises were judged.

*ibsteward_subnet_health*
	The worst verdict of each *cause* that concerns no one cable, switch or host.

*ibsteward_switch_health*, *ibsteward_host_health*
	The verdict on a switch or a host, by *node*, *guid* and *cause*.

*ibsteward_cable_health*
	The verdict on a cable, by *node*, *port*, *guid*, *peer*, *peer_port*, *cause*,
	and *type*, which is _host_, _trunk_ or _unknown_.

*ibsteward_cable_since_timestamp_seconds*
	When its fault began.

*ibsteward_cable_rate_bytes_per_second*
	Its rate, if it is up.

*ibsteward_cable_end_total*
	Each *counter* of each end, apart from data.

*ibsteward_cable_end_transmit_bytes_total*, *ibsteward_cable_end_receive_bytes_total*
	The data that each end has sent and received.

## The record

Records are in _/var/lib/ibsteward/links/_, and can be deleted to start afresh. A run
replaces one only after it has written its report, so a kill or a full disk loses
nothing. A second run waits for up to a minute, and then goes on without saving.
Steps of the clock do not count, except across a reboot. A damaged record gets the
suffix _.damaged_.

A switch with 64-bit error counters is first asked for its sums over all ports, and
its ports are read only if a sum has changed. Every port is read once an hour in any
case.

A record is a JSON object of at most 128 MiB, 65,536 nodes and 524,288 ports. It has
*format* (_ibsteward-links_), *version* (2; 1 is read too), *time_ms* since 1970, and
*nodes* by port GUID. A node has *node_guid*, *type*, *description* and *ports*. A
port has its number in *port*, and a cable's first end has *peer* and *peer_port*.

A port that has been read has the lists *values* and *bits*, in the order of
*perf-counter* in the netlink specification. Without *bits*, those of the port before
it apply. A counter with 0 bits was not read, and a value of 2^63 or more is stored
less 2^64. The other members are for *links* alone.

# THE PHYSICAL LAYER

*links --phy* also reads both ends of each cable from NVIDIA's port registers, which
takes about seven Gets for each port. No register is written or
cleared, nothing else ever reads them, and *health* does not see the findings.

With _DEST_, every cable is printed in full, and so is a module in a switch port that
has never had a link. Without it, the cables with a finding are, and the ten worst raw
BERs follow the summary. With *--for*, the registers are read at the start and the end.

The raw BER is before FEC, the effective one after it, and the symbol BER after
retransmission too. They come from the rises since an earlier reading. Without one, or
after a clearing, they are the device's own figures for its totals, which have one
digit. Lanes count from 0, and -40 dBm is no light at all.

A switch port that is down still tells of its module and of why it went down. What a
port does not tell is *not available*, which is no fault. That is so for the light and
temperature of passive copper, for light under firmware without microwatts, for the
symbol BER before HDR, and for all of it on XDR ports and other vendors' nodes.

*light* (warning)
	On a link that is up, a lane is outside the module's own alarm limits. The
	advice names the fibre if the other end sends enough light, and else the module.

*temperature* (warning)
	A module is outside its own alarm limits.

*ber* (warning)
	The effective or symbol BER is past its limit. The raw BER is never judged.

*unreadable* (unknown)
	A node was silent, perhaps for want of its VS_Key, and was given up.

*replaced* (ok)
	A port has another serial number than before. The run that notices lists the
	cable.

*part* (ok)
	What the record has of a module that was not read now. It is added to other
	findings, also without *--phy*.

The limit of both BERs is NVIDIA's warning level, 5e-15. With retransmission, or if the
FEC is not known, the effective BER may be 5e-12. With a weaker FEC than RS(544,514) and
no retransmission, both may be the specification's 1e-12.

A BER is judged over at least 3e15 bits, which take 125 minutes at 400 Gb/s, however
often the port is read. So a finding lasts for up to twice that long after the errors
end. *--clear*, a new serial number at either end, and *--for* start the count afresh.

With *-j*, each end has *phy*, which leaves out what is not available. Its members are
*cage*, *module*, *vendor*, *part_number*, *serial_number*, *ber*, *rx_watts*, *tx_watts*,
*celsius* and *last_down*, or else *not_available* with the reason. The document's own
*phy* has the list *worst*. *--metrics* adds about 40 series for each cable that is listed:

*ibsteward_phy_ports*, *ibsteward_phy_ports_read*
	Ports whose physical layer was wanted, and that told of it.

*ibsteward_phy_worst_raw_ber_ratio*
	The ten worst, by *node*, *port* and *guid* as all that follow, and by
	*serial_number* and *source*.

*ibsteward_phy_module_info*
	Always 1, by *module*, *vendor*, *part_number*, *serial_number* and *cage*.

*ibsteward_phy_ber_ratio*
	Each *kind* of BER, whose *source* is _rises_ or _totals_.

*ibsteward_phy_worst_lane*
	The lane with the most raw errors.

*ibsteward_phy_power_watts*, *ibsteward_phy_power_limit_watts*
	Light, by *direction* and *lane* or *limit*.

*ibsteward_phy_temperature_celsius*, *ibsteward_phy_temperature_limit_celsius*
	The module's temperature, and each *limit*.

*ibsteward_phy_last_down_info*
	Always 1, by *reason*, *far_reason* and *receiver*.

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

A count of transmit wait stands for 8 bytes not sent on Quantum switches, Bull's too,
and for 32 bytes on each lane on NVIDIA's earlier ones. The tick in PortSamplesControl
tells them apart. Other vendors' switches are taken to follow the specification.

The unit is not known for adapters, for other ticks, or where waiting and sending
would add up to more than 120%. Such ports have a question mark for a bar, and
follow the others in order of their counter's rise. A 32-bit counter fills within
seconds and is then shown as stuck.

# SEE ALSO

*ibsteward*(8), *ibqueryerrors*(8), *iblinkinfo*(8)
