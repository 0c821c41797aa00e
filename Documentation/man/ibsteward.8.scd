ibsteward(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward - traps, link health, notices and congestion settings on InfiniBand and Omni-Path

# SYNOPSIS

*ibsteward* [*-C* _PORTS_] [*-P* _PORT_] [*-j*] _COMMAND_++
*ibsteward help* [_COMMAND_]++
*ibsteward version*

# DESCRIPTION

*ibsteward* talks to the *ib_steward* kernel module, which must be loaded.
*port show*, *health*, *metrics*, *notice stats* and *cc hold --status* need no
privilege. *trap list*, *cc table*, *config check* and *cc diff* of two files need
neither privilege nor the module. The other commands need CAP_NET_ADMIN in the
initial user namespace.

Each command's page is also found under its own name, as in *man ibsteward-cc-apply*.
Where a command is called *show* or *list*, the other word works too.

[[ *Commands*
:< *Page*
|  port, health, metrics
:  *ibsteward-watch*(8)
|  links, cc top
:  *ibsteward-links*(8)
|  trap list, trap send, ibsendtrap
:  *ibsteward-trap*(8)
|  events, notice
:  *ibsteward-notice*(8)
|  cc get, cc set, ibccquery, ibccconfig
:  *ibsteward-cc*(8)
|  cc apply, undo, diff, audit, save, hold, release, table
:  *ibsteward-fleet*(8)
|  config check, diff, apply
:  *ibsteward-config*(8)

# OPTIONS

They may stand before or after the command, and short ones may be joined, as in *-jC*.
A command refuses those that mean nothing to it, and its *--help* lists the rest.

*-C*, *--device* _PORTS_; *-P*, *--port* _PORT_
	The local ports; see *LOCAL PORTS*.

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
	Check the command and say what it would change, but change nothing.

*--sa-key-file* _FILE_
	The key to send with every query to the subnet administrator (SA). NVIDIA's wants
	one with *sa_enhanced_trust_model TRUE*.

*-h*, *--help*; *-V*, *--version*
	Explain the command; print the version.

Numbers are decimal, or hexadecimal after 0x. A value that does not fit its field
is refused, never cut. A _TIME_ has a unit: *500ms*, *30s*, *5m*, *1h30m* or *7d*.

In _NAME_=_VALUE_ output, a value that is empty or has a blank, a quote or a backslash
is in double quotes, with backslash escapes. Control characters and invalid UTF-8 show
as \\xNN. So does a bar in the text of *health* and *links*, for Nagios's sake.

On a terminal, verdicts are coloured unless *NO_COLOR* is set, and a command on many
nodes ends by saying which local port it used.

# LOCAL PORTS

_PORTS_ is a list of up to 1024 terms, separated by commas or blanks. A term is a
device, a pattern such as *'mlx5_\*'*, or one of *infiniband*, *omni_path* and
*ethernet*. It may end in /_PORT_, which may be a pattern too. NCCL's form,
*mlx5_0:1,mlx5_1:1*, also works. Every term must match a port.

A command that only shows covers all of these ports, or every port if none is named.
One that sends uses the first that is active and able to do the job, in order of
name. It prefers InfiniBand and Omni-Path to RoCE, unless every destination is a GID.
The functions through which NVIDIA's HGX and GB200 systems manage NVLink send, and
take lines of boot.conf, only if their device is named without a pattern.

*cc set*, *cc apply* and *ibccconfig* refuse to choose among ports that are on different
subnets, unless every destination is a GUID or a GID. So does *notice forward* to a LID.
Name one port with *-C*. A port that is down or has vanished counts for the subnet that
it was last on, until *port leave-out* or, if it has vanished, *port clear*. A node
without a disk forgets that subnet when it reboots.

# DESTINATIONS

A _DEST_ names ports on the subnet.

[[ *Form*
:[ *Stands for*
|  *self*
:  the local port
|  gpu042, leaf3
:  all adapters of this host, or this switch
|  'gpu042 mlx5_0'
:  one adapter of a host
|  'oss\*'
:  the nodes whose names match this pattern
|  'gpu[001-064,070]'
:  the hosts of this Slurm host list
|  spine@0x0002c90300001234
:  the node with this GUID, as it is shown if others have its name
|  *hcas*, *switches*, *all*
:  every such port that the SA knows, but for the
   aggregation nodes inside Quantum switches
|  7, 0x7
:  the port with this LID, which may be an LMC alias
|  3-2048
:  every port with a LID in the range
|  *guid:*0x2c90300001235
:  the port with this GUID, or the ports of the node with it. With all 16 digits,
   *guid:* may be left out. While a port of the node is absent, the GUID could be that
   port's. It then only excludes the node, and _NAME_@_GUID_ chooses it.
|  *gid:*fe80::2:c903:0:1235
:  the port with this GID, sending with a GRH. On RoCE it is the only form besides
   *self*.
|  @_LIST_
:  the ports in the file _LIST_, or on standard input for @-

Several may be joined by commas. A port that is named more than once is done once.
Unassigned LIDs inside a range are passed over and counted. Any other _DEST_ that
matches no port is a failure, and a name is then given the nearest descriptions.

*--exclude* _DEST_
	Take these ports out. It may be given several times. A name that matches nothing
	may be a host that is off, or a slip. A command that only reads warns of it. One
	that writes refuses it, unless a _DEST_ has the same name.

*--node-name-map* _FILE_
	Read this instead of _/etc/rdma/ib-node-name-map_.

## Names

A node's name is the start of its description: *gpu042* for "gpu042 mlx5_0" and
"gpu042 HCA-1", and *leaf3* for "MF0;leaf3:MQM9700/U1". A host also goes by its name
without the domain. Letter case does not matter. A word that can be a LID, a range or
a GUID is never taken for a name.

The node-name map gives a node another name, which is then the one shown. As for
infiniband-diags, each line has a node GUID with *0x*, and a name in double quotes.
*#* starts a comment, and the first entry for a GUID counts. The map outranks a
description: a node that it renames keeps the name in its description only if no other
node has that name, on the subnet or in the map.

A command that writes refuses these before it sends anything:

- a name that several hosts or switches could mean. Adapters count as one host only
  if each has its own adapter's name after the host's, and chips as one switch if each
  has its own place, such as /U2. The message lists their GUIDs.
- a description that is still the factory's.
- an adapter's name without its host, as in *gpu042 mlx5_0* without the quotes.
- any name, if the map or a line of it cannot be read. Other commands warn and go on.

## Lists

_LIST_ holds destinations separated by white space, commas or semicolons, with *#*
comments. An adapter's name such as *mlx5_0* belongs to the host before it on its line.
A word such as 1,200 is refused, as it could be one LID or two.

It may instead be the output of *ibhosts*(8), *ibswitches*(8) or *ibnetdiscover*(8),
also with *-g*, *-l* or *-p*, and with their warnings mixed in. From those, nodes are
taken by GUID and not by LID. A line of *ibhosts* stands for each port that the adapter
has on the subnet.

## What the SA shows

The SA tells a port only of those that it can talk to. From a limited member of the
default partition, *all*, *hcas*, *switches*, a pattern or a range may therefore cover
only part of the subnet. A command that writes refuses them there. One that reads shows
what it found and exits with 1, and the member *incomplete* of its JSON says why.

Without an SA only *self*, LIDs and ranges work. Every LID of a range is then tried,
the aliases of other ports are not recognised, and only the local port can be saved or
restored.

## When LIDs move

A new subnet manager can give a node's LID to another node in the middle of a command.
Congestion commands therefore keep to port GUIDs. They have the SA confirm a LID after
any sign of such a change, before a rollback, and before they report. A node that has
not been written to yet is followed to its new LID. Otherwise it fails as *moved*, and
*cc save* leaves it out. Compare both ports with *cc diff*, and apply again what each
should have.

A silent SA is awaited for 30 s. Nothing is confirmed if there was no SA at the start, and a
LID that moves away and back between two confirmations is not noticed.

# KEYS

Keys come from files or the environment, because anyone can read a command line.

[[ *Key*
:[ *File*
:< *Otherwise*
|  SA key
:  --sa-key-file
:  IBSTEWARD_SA_KEY
|  CC_Key, on InfiniBand and RoCE
:  --cc-key-file
:  IBSTEWARD_CC_KEY
|  M_Key, on Omni-Path
:  --m-key-file
:  IBSTEWARD_M_KEY
|  VS_Key
:  --vs-key-file
:  IBSTEWARD_VS_KEY

A key is one number of up to 64 bits, and 0 if none is given. Its file may have comments, and
*-* is standard input. A node ignores a wrong key, so that looks like a dead node.

The last three options also take OpenSM's _guid2cckey_, _guid2mkey_ and _guid2vskey_, which
have a port GUID and its key on each line. As in OpenSM, a number that begins with 0 is octal,
and the first line for a GUID counts. Only a file with such a name may be empty. Looking up
other ports than the local one needs the SA.

# MODULE PARAMETERS

*auto_trap*=_0_|_1_, *poll_ms*=_N_, *peer_poll_ms*=_N_
	Replace the defaults of those settings; see *ibsteward-watch*(8).

*max_events*=_N_
	How many events the history keeps: 16 to 1048576, by default 16384. Each takes
	about 130 bytes.

# FILES

_/var/lib/ibsteward_
	What the tool keeps between runs. *IBSTEWARD_STATE_DIR* names another folder.

Files that you write may be UTF-8, or UTF-16 with a byte-order mark, with any kind of
line end. A dangling link is an error, even where a missing file is none.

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
|  Destinations that name them, in a command or a profile
:  262144, also after expanding host lists
|  One item of a host list
:  255 bytes
|  The node-name map, and a name in it
:  8 MiB, and 128 bytes
|  Entries in a congestion table
:  16320, or the adapter's capacity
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
|  Notices waiting in a forward record
:  64; later ones fail
|  Reports waiting on a port
:  4096; later ones go unanswered
|  Answers waiting to leave a port
:  8192; later ones are dropped
|  Resent Reports recognised
:  the last 65536, for 2 minutes
|  Ports whose health a collector remembers
:  65536, each for a day

# EXIT STATUS

[[ 0
:< Done
|  1
:  Failed on any target, or interrupted; another try may succeed
|  2
:  Bad usage or input; no Set or trap was sent
|  3
:  *cc diff*, *cc audit* or *config diff* found differences

*health*, *links* and the old tools' command lines have their own.

# GLOSSARY

*adapter*
	An InfiniBand HCA or an Omni-Path HFI. Commands and output say *hca*, and *ca* is the
	attribute with its congestion settings.

*far end*, *peer*
	The port at the other end of a local port's cable, usually on a switch.

*finding*
	One reason why a port or a cable is not OK.

*flap*
	A link that goes down and comes back.

*SA*, *SM*
	The subnet administrator, which answers queries about the subnet, and the
	subnet manager, of which it is a part.

*verdict*
	The health of a port, a cable or a node: OK, warning, critical or unknown.

# SEE ALSO

*ibsteward-boot.conf*(5), *ibsteward-profile*(5), *opensm*(8), *rdma*(8)
