ibsteward-profile(5)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-profile - congestion profiles and snapshots

# DESCRIPTION

The commands of *ibsteward-fleet*(8) read two kinds of file. A profile is one
state for all ports, in the syntax of opensm.conf. A snapshot is a state for each
port, in JSON; a file is taken for one if it begins with *{*, or has
"ibsteward-cc-snapshot" in double quotes anywhere.

A bad file is refused as a whole, with the place and the cause.

# PROFILES

A line holds a key and its value, and *#* begins a comment. The last value of a
key counts, for each SL and each port. Keys about other things than congestion
are passed over, so a whole opensm.conf is a profile. An unknown key that begins
with *cc\_* is refused.

Numbers are decimal, hex after 0x, or *octal* after 0. Masks are always hex, with
or without 0x, and bit _n_ is port _n_. *ibsteward-cc*(8) explains the fields and their limits.

A profile is a whole state: a field that a control map selects and the file
leaves out becomes zero. A field that no map selects is left alone, with a
warning if the file gives it a value other than zero. A file that has values for
switches or for adapters, and no control map for them at all, is refused.

## General keys

*congestion_control* TRUE|FALSE
	Optional. A file that has FALSE is refused. TRUE tells OpenSM to apply the
	file too, so *cc apply* warns of it.

*mlnx_congestion_control* 0|1|2
	NVIDIA's subnet manager keeps its settings in another file. So this one is
	refused, unless the value is 0 and the file has classic settings.

*cc_key* _KEY_
	The CC_Key to present. It is not installed, and not used on Omni-Path.

*cc_max_outstanding_mads*, *cc_key_enable*, *cc_key_lease_period*, *cc_key_protect_bit*
	Passed over.

## Switches

These keys begin with *cc_sw_cong_setting\_*. The key *control_map* selects the others.

[[ *Bit*
:[ *Keys*
|  0x01
:  victim_mask
|  0x02
:  credit_mask
|  0x04
:  threshold, packet_size
|  0x08
:  credit_starvation_threshold, credit_starvation_return_delay
|  0x10
:  marking_rate

## Switch ports

These keys are *cc_sw_port_cong_setting\_* followed by a field of *switch-port*. They
take a list of ports, such as 1-4,7, before the value, and need no control map. A port
that any of them names is written whole: *valid* is 1 and the rest 0 unless given. Other
ports are left alone, and a switch passes over those that it lacks.

## Adapters

These keys begin with *cc_ca_cong_setting\_*. Bit _n_ of *control_map* selects SL _n_.
*port_control* is written whenever the file has that map, even one of 0. *ccti_timer*,
*ccti_increase*, *trigger_threshold* and *ccti_min* take an SL before the value. As in OpenSM,
a switch's enhanced port 0 does not get them.

*cc_cct* takes the whole table: entries separated by commas, on one line, or *(null)*
for none.

## Sections

*cc_for* _DEST_...
	Begins a section, which lasts until the next one. Its keys apply only to those
	ports, and override what stands above the first section. Where a port is in
	several sections, the later one wins. A file may have 64 sections, and its
	general keys must stand above them.

```
cc_ca_cong_setting_control_map 1
cc_ca_cong_setting_ccti_timer 0 150

cc_for oss* mds[1-2]
cc_ca_cong_setting_ccti_timer 0 75
```

A name that matches no port of the subnet is an error, as is a section that matches none.
Host lists and patterns may match in part, so use them for hosts that may be off.

*cc hold* must work before the subnet manager and the other hosts have come. It matches
a section against the local port's own GUID and description, or else the host's name. If
the SA answers, it warns of each name that the subnet lacks.

Do not give a file with sections to OpenSM. It skips the *cc_for* lines, and applies
the last value of each key to all ports.

## Where OpenSM differs

[[ *The file has*
:[ *ibsteward*
:[ *OpenSM*
|  no table
:  leaves the table alone
:  empties it
|  a table of one entry
:  writes that entry
:  writes 0:0
|  no keys for adapters
:  leaves them alone
:  writes the port control
|  no *congestion_control*
:  applies the file
:  does nothing
|  a bad or oversized value
:  refuses the file
:  skips the line or cuts the value
|  over 128 entries, or a line over 1022 characters
:  takes it all
:  cuts it
|  keys for switch ports
:  applies them
:  skips them
|  other letter case, or *=* or *:* after a key
:  accepts it
:  skips the line; reads *true* as FALSE

# SNAPSHOTS

```
{
  "format": "ibsteward-cc-snapshot",
  "version": 1,
  "fabric": "infiniband",
  "unsaved": 0,
  "ports": {
    "0x0002c90300001235":
      { "lid": 7, "type": "hca", "node_guid": "0x0002c90300001234",
        "description": "node07", "state": 0 }
  },
  "states": [
    {
      "ca": {
        "port_control": 1,
        "sl": [ { "sl": 0, "timer": 150, "increase": 1,
                  "trigger_threshold": 0, "min": 0 } ]
      },
      "table": { "entries": [ "0:0", "0:1" ] }
    }
  ]
}
```

*version*
	2 if a state has NVIDIA's attributes, and otherwise 1. Every later release reads it.

*fabric*
	*infiniband* or *omni_path*.

*unsaved*
	How many ports were asked for and could not be read, or only in part. A switch
	whose ports above 31 were left out has their range in *unsaved_ports*, and
	*cc diff* of it exits with 1.

*incomplete*
	Present if *cc save* could not see all that it was asked for, and says why. With
	this or *unsaved*, *cc diff* of the snapshot and another file exits with 1.

*ports*
	By port GUID. *state* counts from 0 in *states*; the other members only
	name the port, to people and to *cc_for*.

*states*
	Each distinct state, once. An adapter's has *ca* with the list *sl*, and *table*.
	A switch's has *switch* and the list *switch_port*, and *ca* and *table* too
	if its port 0 is an enhanced one. Fields have the names that they have in
	*cc get*. Masks are strings such as "1-4,7" or "none".

	In version 2 a state may instead have *nv_info* with *nv_switch*, or with
	*nv_hca*, *nv_rp* and *nv_np*. Their read-only fields are compared, but not
	restored.

An attribute, an SL or a switch port that a state lacks is left alone, but one
that it has must have all its fields. An unknown member is refused inside a state
and passed over elsewhere. A snapshot holds no keys, no logs and no time, so two
of an unchanged fabric are equal byte for byte.

# UNDO FILES

The file that *cc undo* reads is a snapshot of the old state, so *cc apply* and
*cc diff* take it too. Each port also has *new_state*, the state that was being written.
The member *undo* has its own *version* (1), the time when the change *began*, the local
port's *device*, *port* and *guid*, and the options *ports_per_block*, *paths*, *pkey*
and *sl*. An empty _cc-done-N.json_ stands for an apply that had *--no-undo*.

# SEE ALSO

*ibsteward-fleet*(8), *ibsteward-cc*(8), *opensm*(8)
