ibsteward-trap(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-trap - send traps to the subnet manager

# SYNOPSIS

*ibsteward trap list*++
*ibsteward trap send* _TRAP_ [_FIELD_=_VALUE_...] [*--force*]++
*ibsteward ibsendtrap* [_FLAGS_] [*--force*] [_TRAP_NAME_ [_ERROR_PORT_]]

*echo* _TRAP_ [_FIELD_=_VALUE_...] [*force*] *>* /sys/class/infiniband/_DEVICE_/steward/_PORT_/trap

# COMMANDS

The options of *ibsteward*(8) apply to the first two.

## trap list

Shows each trap, its other names, its fields on InfiniBand and Omni-Path, and
what it makes the subnet manager do. It needs neither the module nor privilege.
With *-j* each of *traps* has *trap*, *name*, *aliases*, *type*, *needs_force*,
*effect*, and *fields* by fabric.

## trap send

Sends one trap, once, and waits *-t* milliseconds (1000) for the subnet
manager's TrapRepress. Without *-C* and *-P* it uses the first active port whose
fabric has that trap and those fields. With *-j* it prints *device*, *port*,
*outcome*, *sm_lid*, *forced*, and the *notice* as sent.

[[ *Outcome*
:[ *Meaning*
:[ *Exit status*
|  repressed
:  The subnet manager has answered.
:  0
|  unconfirmed
:  Sent, and no answer was seen. Most drivers swallow it.
:  0
|  failed
:  The driver did not send it, or the answer was a refusal.
:  1

A trap that the port cannot send now, or that is over its budget, exits 1. A bad
trap, field or value, or one that takes *force*, exits 2.

## ibsendtrap

Takes the names, arguments and flags of infiniband-diags' test program, also
through a link of that name; *-h* lists them. It prints nothing, and exits 0, 2
for bad usage, or 255.

# TRAPS

_TRAP_ is a number or a name. Each has these fields, beside *type*, *producer*,
*toggle*, *count*, *issuer_lid* and *issuer_gid*:

```
 128 link_state_change         lid
 129 local_link_integrity      lid port
 130 excessive_buffer_overrun  lid port
 131 flow_control_watchdog     lid port
 144 local_change              lid, capability masks, change flags
 145 sys_image_guid_change     lid sys_image_guid
 256 mkey                      lid method attribute modifier mkey
                               directed dr_slid truncated hops path
 257 pkey                      lid1 lid2 pkey sl qp1 qp2 gid1 gid2
 258 qkey                      lid1 lid2 qkey sl qp1 qp2 gid1 gid2
 259 switch_pkey               as 257, valid; InfiniBand: lid port
2048 link_width_change         lid; Omni-Path only
     vendor                    vendor_id device_id data
```

The name of a change flag stands for 144 with that flag set, and *mkey_lid* and
*mkey_dr* for 256 with *directed* 0 and 1.

The subnet manager's own notices, 64 to 69, and the congestion class's key
violation, 0, are decoded in events but sent only with *force*.

# FIELDS

Numbers are decimal, or hexadecimal after 0x. A value that does not fit its field
on the port's fabric is refused. A bare number is *port*.

*type*
	fatal, urgent, security, subnet_management, info, empty or a number. By
	default the trap's usual one, and info for a vendor's.

*producer*
	hca, switch, router, class_manager or a number. By default the node's type.

*vendor_id*, *device_id*
	In place of a producer and a trap number. By default the device's.

*toggle*, *count*
	0 or 1, and 0 to 32767. By default 0.

*issuer_lid*, *lid*, *lid1*, *lid2*
	16 bits on InfiniBand, 32 on Omni-Path. By default the port's LID.

*issuer_gid*, *gid*, *gid1*, *gid2*
	By default the port's GID. An InfiniBand trap has no room for *issuer_gid*;
	a forwarded notice has.

*port*
	0 to 255. By default the sending port.

*capability_mask*, *capability_mask2*, *capability_mask3*, *sys_image_guid*
	By default the port's. Mask 2 is InfiniBand's, mask 3 Omni-Path's.

*node_desc_change*, *link_width_enabled_change*, *link_speed_enabled_change*
	Change flags, 0 or 1. InfiniBand also has *sm_priority_change*,
	*hierarchy_info_change* and *capability_mask2_change*; Omni-Path has
	*link_width_downgrade_change*. With no flag, 144 tells of a new capability
	mask.

*other_local_changes*
	InfiniBand only. By default 1 if any change flag is.

*method*, *attribute*, *modifier*, *mkey*
	The offending SMP; by default a get of port_info, with modifier and key 0.
	A method is get, set, trap, trap_repress, get_resp or a number. An
	attribute is a number or one of notice, node_description, node_info,
	switch_info, guid_info, port_info, pkey_table, sl_to_vl_table,
	vl_arbitration_table, linear_forwarding_table, random_forwarding_table,
	multicast_forwarding_table, link_speed_width_pairs_table,
	vendor_mads_table, hierarchy_info, sm_info, vendor_diag, led_info,
	cable_info, port_info_extended and mlnx_extended_port_info. These are
	InfiniBand's names; Omni-Path gives some of the numbers other meanings.

*directed*, *dr_slid*, *truncated*, *hops*, *path*
	Its directed route. *path* is up to 30 ports, two hex digits each; by
	default *hops* is its length and *directed* is 1 if there are any. *dr_slid*
	is by default the permissive LID.

*pkey*, *qkey*, *sl*, *qp1*, *qp2*
	The offending packet. By default the port's first P_Key, QP1's Q_Key, the
	subnet manager's SL, and QP 1.

*valid*
	Which of trap 259's fields count; by default 0xff00, all.

*data*
	Pairs of hex digits, padded with zeros to 54 bytes on InfiniBand and 64 on
	Omni-Path. It also holds the details of a trap that is unknown.

*component_mask*, *wait_for_repath*
	Of 68 and 69, on InfiniBand.

*cc_attribute*, *qp*, *cc_key*
	Of trap 0, beside *lid*, *gid*, *method* and *modifier*.

*mkey*, *qkey* and *cc_key* are never shown, logged, traced or forwarded. *pkey*
is, since it only names a partition.

# FORCE

It takes *--force*, or the word *force*, to send a trap that

- is over the port's budget, or repeats too often;
- gives an *issuer_lid*, *lid*, *lid1*, *lid2*, *dr_slid*, *issuer_gid*, *gid1*,
  *gid2*, *sys_image_guid* or capability mask that is not the port's own;
- is 0, or 64 to 69.

Forced traps can make the subnet manager store an untrue GUID, route around a
port or disable it.

# EXAMPLES

```
ibsteward -C mlx5_0 -P 1 trap send local_link_integrity
ibsteward trap send mkey method=set attribute=sm_info path=0103
ibsteward trap send 257 lid1=12 pkey=0x8005 force
```

# NOTES

A multi-plane adapter, such as ConnectX-8, can send traps only through its SMI
device, which the shipped units add.

A virtual function can send traps only if the hypervisor has given it an SMI.

The port's own *sys_image_guid* is the one that ib_core read when the device was
registered; a later one takes *force*.

# SEE ALSO

*ibsteward*(8), *ibsteward-watch*(8), and in the manual traps.rst for the budget
and old-tools.rst for where *ibsendtrap* differs from the original.
