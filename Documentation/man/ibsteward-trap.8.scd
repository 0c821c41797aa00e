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

## trap list

Shows each trap, its other names, its fields on InfiniBand and Omni-Path, and what it
makes the subnet manager do. With *-j* each of *traps* has *trap*, *name*, *aliases*,
*type*, *needs_force*, *effect*, and *fields* by fabric.

## trap send

Sends one trap, once, and waits for the subnet manager's TrapRepress. Without *-C* and
*-P* it uses the first active port whose fabric has that trap and those fields. With
*-j* it prints *device*, *port*, *outcome*, *sm_lid*, *forced*, and the *notice* as
sent.

The outcome is *repressed* if the subnet manager has answered, and *failed* if the trap was
refused or not sent. Usually it is *unconfirmed*, because only hfi1 passes the answer on. That
exits with 0. Linux 7.3 does not report a send that fails in the adapter, so such a trap is
unconfirmed too. Each outcome is recorded as a *trap* event.

RoCE has no subnet manager to send to. A virtual function can send traps only if the hypervisor
has given it an SMI.

## ibsendtrap

See the manual's old-tools.rst.

# TRAPS

_TRAP_ is one of these numbers or names:

```
128 link_state_change          145 sys_image_guid_change   259 switch_pkey
129 local_link_integrity       256 mkey                   2048 link_width_change
130 excessive_buffer_overrun   257 pkey                        (Omni-Path)
131 flow_control_watchdog      258 qkey                        vendor
144 local_change
```

The name of a change flag stands for 144 with that flag set, and
*mkey_lid* and *mkey_dr* for 256 with *directed* 0 and 1.

The subnet manager's own notices, 64 to 69, and the congestion class's key
violation, 0, are decoded in events but sent only with *force*.

# FIELDS

*trap list* says which fields each trap has. A bare number is *port*.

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
	cable_info, port_info_extended and mlnx_extended_port_info. Omni-Path gives some of the
	numbers other meanings.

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

*mkey*, *qkey* and *cc_key* are never shown, logged, traced or forwarded.

# AUTOMATIC TRAPS

When link errors at either end of its cable make a port critical, it sends trap 129. For
overruns of its own buffer it sends 130. The trap waits for these:

- 65 s since the same trap last went out. While the errors go on, this pause doubles, up to
  2,080 s. After two pauses without errors it is 65 s again.
- The subnet's SubnetTimeout since the last automatic trap, and a random time of up to 1 s.
- An active port, and an SA that answers.

# THE BUDGET

At the 11th identical trap 129, 130 or 131, OpenSM routes around the port. With
*babbling_port_policy*, the 251st disables the link. Nearly every trap also starts a sweep.

So a port may send 32 traps at once, and then one every 5 s. Forwarded notices count
too. It may send the same trap 8 times in any 65 s. Requests cannot crowd out an
automatic trap: 2 of the 32 are kept for those, and one may follow 8 identical requests.
A request past a limit fails, with the time to wait.

The budget cannot cover traps from firmware, from other programs or from before a reload of
the module. Nor does it cover a subnet manager that stalls for over a minute, or the sum over
many ports. Only automatic traps are sure to stay below opa-fm's *TrapThreshold*.

# FORCE

It takes *--force*, or the word *force*, to send a trap that

- is over the port's budget;
- gives an *issuer_lid*, *lid*, *lid1*, *lid2*, *dr_slid*, *issuer_gid*, *gid1*,
  *gid2*, *sys_image_guid* or capability mask that is not the port's own (for
  *sys_image_guid*, the one that it had when the device was registered);
- is 0, or 64 to 69.

Forced traps can make the subnet manager store an untrue GUID, route around a
port or disable it. After 11 identical ones, or 48 different ones, unforced traps may have to
wait 65 s.

# EXAMPLES

```
ibsteward trap send mkey method=set attribute=sm_info path=0103
ibsteward trap send 257 lid1=12 pkey=0x8005 force
```

# SEE ALSO

*ibsteward*(8)
