ibsteward-cc(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-cc - read and change congestion control settings

# SYNOPSIS

*ibsteward cc get* _DEST_ [_ATTR_ [*sl=*_LIST_|*port=*_LIST_]]++
*ibsteward cc set* _DEST_ _ATTR_ _FIELD_=_VALUE_...++
*ibsteward cc set* _DEST_ *table* _ENTRY_[,_ENTRY_]...++
*ibsteward ibccquery* [_FLAGS_] _OPERATION_ _LID_|_GUID_ [_PORT_]++
*ibsteward ibccconfig* [_FLAGS_] _OPERATION_ _LID_|_GUID_ _VALUE_...

# DESCRIPTION

A congested switch port marks packets, and their receiver tells their sender. The sender's
adapter then moves up a table of delays, until a timer brings it down again. Settings on
adapters therefore do nothing unless the switches mark.

Where _DEST_ stands for several ports, those of the wrong type for _ATTR_ are passed over and
counted. A node that fails holds up no other.

## cc get

Shows _ATTR_ or, without one, all that the node has but its log, which reading
can clear. A table is followed by a plot of multiplier / 2^shift, which is the delay as hfi1
reads it.

## cc set

Changes the fields, SLs and ports named, and nothing else. "Applied" means that
a separate Get found them as they were written. Writers on one host take turns at a node,
but the protocol has no lock against other hosts. A node that falls silent part-way may be left
with half a table; the command then fails, and can be repeated.

## ibccquery, ibccconfig

See the manual's old-tools.rst.

# OPTIONS

Beside those of *ibsteward*(8):

*--show-key*
	With *cc get*, show the node's CC_Key.

*--experimental*
	With *cc set*, allow writing NVIDIA's attributes.

*--ports-per-block* *48*|*32*
	How many ports an InfiniBand switch puts in one block. rdma-core says 48 and
	OpenSM 32, and with the wrong size a write changes another port. So without this
	option, ports above 31 are read or written only on a switch that is shown to
	have 48. To learn another switch's size, set port 32 with 48, which is safe with
	either. If that does not read back, the size is 32.

*--pkey* _PKEY_, *--sl* _SL_
	Send in this partition, and on this service level. By default each node is reached
	on the SL of its path. The subnet administrator is asked for every path if it
	declares QoS, or if a sample shows that the subnet manager's SL will not do.

*--paths*
	Always ask for the path to every node, and fail a node that has none.

# ATTRIBUTES

A _LIST_ is decimal numbers and ranges: 0,2-5. A mask is a list, *all*, *none*,
or up to 64 hex digits after 0x, the lowest bit for port 0. An _ENTRY_ is
_SHIFT_:_MULTIPLIER_, at most 3:16383. A tick is 1.024 microseconds.

*control_map*, which *ca* and *switch* show, says what the last Set changed, or
whatever else the firmware likes. *cc set* derives a map from the fields named, ORs it
with the one that it read, and sends the other values back as they were.

## table

CongestionControlTable, of an adapter or a switch's enhanced port 0. *cc set* takes
all *entries*, separated by commas or as arguments of their own, and makes the
last one's index the *limit*. There may be 64 for each of *info*'s
*table_blocks*.

## ca

CACongestionSetting, of the same nodes. Each *sl=*_LIST_ or *sl=all* takes the
fields up to the next one. SLs go up to 15, on Omni-Path to 31.

[[ *Field*
:[ *Limit*
:< *Meaning*
|  port_control
:  0xffff
:  For the whole port: 0 throttles each QP, 1 (per_sl) each SL
|  timer
:  65535
:  Ticks after which the table index falls by one
|  increase
:  255
:  How far each congestion notification raises it
|  trigger_threshold
:  255
:  The index at which an event is logged
|  min
:  255
:  The lowest index

## switch

SwitchCongestionSetting.

[[ *Field*
:[ *Limit*
:< *Meaning*
|  victim_mask
:  port 255
:  Ports that mark packets even when they are only victims of congestion
|  credit_mask
:  port 255
:  Ports that apply credit starvation
|  threshold
:  15
:  0 marks nothing, and 15 marks soonest
|  packet_size
:  255
:  Smaller packets are not marked; in credits of 64 bytes
|  starvation_threshold
:  15
:  The same scale, for credit starvation
|  starvation_delay
:  3:16383
:  The delay in returning credits, as an entry
|  marking_rate
:  65535
:  Packets left unmarked between marked ones

## switch-port

SwitchPortCongestionSetting. Each *port=*_LIST_, from 0 to 254, takes the fields
up to the next one: *valid* (1 makes the port use these settings),
*control_type* (0 marking, 1 credit starvation), and *threshold*, *packet_size*
and *marking_rate* as above.

## key

CongestionKeyInfo. To change the key, present the old one and name the new one.

[[ *Field*
:[ *Value*
:< *Meaning*
|  key
:  @FILE, env or 0
:  The new CC_Key; env is IBSTEWARD_NEW_CC_KEY, and 0 removes it
|  protect
:  0 or 1
:  Whether Gets need the key too
|  lease
:  up to 65535
:  The protection's lease, in seconds
|  violations
:  0
:  Clears the count of wrong keys

## class-port-info

ClassPortInfo. It shows the agent's versions, capabilities,
response time and redirection. What can be set is where the agent sends traps:
*trap_lid*, *trap_qp*, *trap_qkey*, *trap_pkey*, *trap_sl*, *trap_gid*,
*trap_traffic_class*, *trap_flow_label* and *trap_hop_limit*.

## info, log, timestamp

These can only be read.

*info*
	CongestionInfo: *capabilities*, *table_blocks*, and on Omni-Path *log_length*.

*log*
	CongestionLog: *type*, *flags*, the *count* of events, the *timestamp* now,
	the congested *ports* or *sls*, and the latest *events*. A switch's have
	*slid*, *dlid* and *sl* (on Omni-Path *sc*). An adapter's have *local_qp*,
	*remote_lid*, *remote_qp*, *sl*, *service*, and on InfiniBand *local_lid*.
	Each has its *timestamp*.

*timestamp*
	The node's clock, in ticks.

# NVIDIA'S ATTRIBUTES

A node has NVIDIA's scheme if it has NVIDIA's vendor id and answers *nv-info* with a version
bit. It then has the attributes below, and probably ignores the classic *table*, *ca*, *switch*
and *switch-port*. Without an SA a remote node's vendor is not known. If it answers with
such a bit, it is read, but neither written nor compared with a file.

Writing is experimental, because the MAD around these fields is assumed and not documented.
Bits that are not known are shown as *unknown_bits*, and are never saved, compared or changed.
Profiles have no keys for these settings, so use a snapshot. NVIDIA's subnet manager writes them
too, with *mlnx_congestion_control* 1 or 2.

## nv-info

EnhancedCongestionInfo, 0xff00; it can only be read. *ver0_supported* stands for
the attributes below, and *ver1_supported* for programmable algorithms. In
*capability_mask*, 0x02 is the adapter statistics query, 0x04 programmable algorithms,
0x08 marking curves in KB, 0x20 two CC_Keys, and 0x40 *en_cc_per_plane*.

## nv-switch

CongestionSwitchGeneralSettings, 0xff08.

[[ *Field*
:[ *Limit*
:< *Meaning*
|  en
:  1
:  Congestion control is on
|  aqs_weight
:  255
:  The present queue counts for 1/2^aqs_weight of the average queue size
|  aqs_time
:  24
:  The average is taken every 64 ns times 2^aqs_time
|  cap_total_buffer_size
:  read only
:  Bytes
|  cap_cc_profile_step_size
:  read only
:  The step of marking curves, in KB

## nv-hca

CongestionHCAGeneralSettings, 0xff20.

[[ *Field*
:[ *Limit*
:< *Meaning*
|  en_notify
:  1
:  Answer marked packets with congestion notifications (CNPs)
|  en_react
:  1
:  Slow down on a CNP
|  en_cc_per_plane
:  1
:  Control each plane apart; needs the capability 0x40

## nv-rp

CongestionHCARPParameters, 0xff21. The limits are the fields' widths; firmware may
refuse less.

[[ *Field*
:[ *Limit*
:< *Meaning*
|  clamp_tgt_rate
:  1
:  A CNP makes the present rate the target
|  clamp_tgt_rate_after_time_inc
:  1
:  The same, also after increases by the timer
|  rpg_time_reset
:  131071
:  Microseconds between increases
|  rpg_byte_reset
:  524287
:  Data sent between increases; the unit is not known
|  rpg_threshold
:  31
:  Increases before the next phase
|  rpg_max_rate
:  524287
:  Mb/s; 0 is the link's rate
|  rpg_ai_rate, rpg_hai_rate
:  65535
:  The step of the active and the hyper increase, in Mb/s
|  rpg_gd
:  15
:  log2 of the divisor of alpha
|  rpg_min_dec_fac
:  255
:  Bounds one decrease, in percent
|  rpg_min_rate
:  524287
:  Mb/s
|  rate_to_set_on_first_cnp
:  4294967295
:  Mb/s
|  dce_tcp_g
:  1023
:  The gain of alpha, in 1/1024
|  dce_tcp_rtt
:  131071
:  Microseconds between updates of alpha
|  rate_reduce_monitor_period
:  4294967295
:  Microseconds between decreases
|  initial_alpha_value
:  1023
:  In 1/1024

## nv-np

CongestionHCANPParameters, 0xff22.

[[ *Field*
:[ *Limit*
:< *Meaning*
|  min_time_between_cnps
:  65535
:  Microseconds
|  cnp_sl_mode
:  1
:  0 sends a CNP on the marked packet's SL, 1 on cnp_sl
|  rtt_sl_mode
:  1
:  0 answers a round-trip probe on its own SL, 1 on rtt_resp_sl
|  cnp_sl, rtt_resp_sl
:  15
:  Those SLs

# OTHER FABRICS

Omni-Path has no *key*, *class-port-info* or *timestamp*. The M_Key guards its settings,
and other nodes can be reached only from a full member of the management partition. hfi1
always controls congestion by SL, so *port_control* can only be set to 1. A 0 in a
profile or a snapshot is not compared there.

On RoCE, name the other end by an IPv6 GID, because ib_core drops answers from an IPv4-mapped
one. An mlx4 virtual function cannot send congestion MADs.

# JSON

The document has *nodes*, a list in order of LID, and the number *passed_over*.
Ports that were named and do not exist come last. The list is written as the
nodes answer, so a command that is killed leaves it unfinished.
Each node has whichever of *lid*, *guid*, *gid*, *type*, *ports*, *description* and
*name* are known; one of NVIDIA's also has *vendor_id* and *device_id*.
Then come

- from *cc get*, a member for each attribute, with underscores for hyphens.
  *switch_port* and *ca.sl* are lists of objects, masks are lists of numbers, and
  entries are strings;
- from *cc set*, *applied*;
- or *failure*, its *reason* in words, and for a refusal the MAD's *status*.

# FAILURES

[[ *Failure*
:< *Meaning*
|  no_answer
:  Silence on every try: the node is dead or unreachable, or it wants another key
|  busy
:  Busy on every try
|  bad_response
:  Only malformed or foreign answers, endless redirection, or a Set redirected to another port
|  bad_status
:  The node refused
|  unsupported
:  It has no congestion control, or not this attribute
|  qib
:  It has qib's layout (ClassVersion 1), whose ca and table differ
|  other_scheme
:  Classic settings for a node that has NVIDIA's, or NVIDIA's for another node
|  held
:  It is a local port, and the profile that it holds would undo the write
|  not_switch, not_hca
:  The attribute belongs to the other type of node
|  no_port
:  The switch has no such port
|  unknown_blocks
:  A switch port above 31 needs *--ports-per-block* on this switch
|  too_long
:  The table exceeds the node's capacity
|  mismatch
:  A field reads back otherwise; the reason has both values, unless of a key
|  no_node, no_sa
:  The subnet administrator knows no such port, or is needed and absent
|  moved
:  Its LID has passed to the port *other_guid*, which may have been read or
   written in its place
|  unconfirmed
:  The subnet administrator could not confirm that the LID is still the node's
|  local
:  The local port could not send
|  cancelled
:  Interrupted before this node was written to

*no_port* and *too_long* exit 2 if they are the only failures and nothing was
written; otherwise a failure exits 1.

*cc get* of more than 256 nodes prints each as it comes. A node that then turns
out *moved* or *unconfirmed* is listed a second time, and that entry counts.

# EXAMPLES

```
ibsteward cc set 3 ca sl=0,1 timer=150 increase=1 sl=2 timer=200
ibsteward cc set 8 switch-port port=33 valid=1 threshold=15
ibsteward cc set 3 class-port-info trap_lid=1 trap_qp=1 \\
	trap_qkey=0x80010000 trap_pkey=0xffff
```

# SEE ALSO

*ibsteward*(8), *ibsteward-fleet*(8)
