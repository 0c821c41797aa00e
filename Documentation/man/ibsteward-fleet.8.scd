ibsteward-fleet(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-fleet - apply, compare, audit, save and hold congestion settings across a fabric

# SYNOPSIS

*ibsteward cc apply* [*--changed-only*] [*--no-undo*] [*--rollback-on-failure* [*--max-failures* _N_]] _FILE_ [_DEST_...]++
*ibsteward cc undo* [*--last*] [*--force* | *--discard*]++
*ibsteward cc diff* _FILE_ [_DEST_...]++
*ibsteward cc diff* _FILE_ _FILE2_++
*ibsteward cc audit* _DEST_...++
*ibsteward cc save* _DEST_...++
*ibsteward cc hold* [*--enforce*] [*--interval-ms* _MS_] [*--settle-ms* _MS_] _FILE_++
*ibsteward cc hold --status*++
*ibsteward cc release*++
*ibsteward cc table* [*--plot*] *linear*|*quadratic* _SIZE_ _SHIFT_:_MULTIPLIER_

# DESCRIPTION

_FILE_ is a profile or a snapshot, both described in *ibsteward-profile*(5), or
*-* for standard input. Switches get its switch settings and adapters theirs; a port
that the file has nothing for is passed over and counted. Without _DEST_, a
profile stands for the local port and a snapshot for every port in it.

*cc apply*, *cc diff* and *cc save* also take *--ports-per-block*, *--pkey*, *--sl* and
*--paths* of *ibsteward-cc*(8), and *cc hold* the first of these. A profile's *cc_key*
is used for a port that *--cc-key-file* has no key for, and outranks the environment.

*--skip-unsupported*
	With *cc apply*, *cc diff* and *cc save*: a port that answers that it has no
	congestion control is named and passed over, and is no failure. A port that
	stays silent still is one.

# COMMANDS

## cc apply

Reads the old state of each port and stores it, then writes the file and reads it back
with separate Gets. If the old state cannot be stored, nothing is written. A port that
cannot be read is named and not written, and holds up no other. Where only some of a
port's attributes differ, only those get a Set.

After a failure or a signal, the last lines say which ports have the new state, the old
state or neither, and of which that is not known. A port whose answer was lost counts as
perhaps written.

SIGINT or SIGTERM lets the ports that are being written finish, at most 384, and begins
no others, which the summary counts as not reached. So do SIGHUP (except under *nohup*),
a closed terminal, and a pipe that has lost its reader. From then on a request gets at most
two tries, neither longer than the default time-out. What was written waits for *cc undo*.
Pressing Ctrl-C again ends the tool at once. A rollback goes on after one Ctrl-C, and stops
at the second.

Applies and undos on one host take turns. One that has to wait names the other's process.

*--experimental*
	Allow writing NVIDIA's attributes from a snapshot. *cc hold* takes it too.

*--changed-only*
	Do not write a port that is right already, and count it as unchanged.

*--no-undo*
	Do not store the old state. Unless another option needs it, it is not read
	either, and every attribute is written.

*--rollback-on-failure*
	Write nothing unless all ports can be read. If a port then fails, or a signal
	comes, put back what each written port had.

*--max-failures* _N_
	Let up to _N_ ports fail without a rollback of the others. They are named, and
	get their old state back if they were written to.

*--wait-for-port* _TIME_
	If the local port goes down, the rollback waits this long for it. The default
	is 2m.

## cc undo

Takes back every apply that was cut short by a signal, a crash, a power cut or an
unloaded module, and finishes every rollback that was. Until then each *cc apply* warns
that one is waiting. An apply that ran to its end has finished, even if some ports failed,
and only *--last* takes it back.

An undo reads each port again, and restores the fields that the apply has changed. If
one of them is neither old nor new, someone else has written there since, so the port is
named and left alone. Several applies are undone from the newest to the oldest, and a
port that could not be restored from a newer one stays in the older ones too. Run the
command again to finish them.

An apply that finishes ends the wait for the ports and fields that it sets. It takes over
their old values, so *--last* goes back to the state before the first try.

No key is stored, so give the keys that the apply had, even one that came from its
profile. Each apply is undone through the local port that sent it, unless *-C* names
another. It also takes *--wait-for-port* and *--dry-run*.

*--last*
	Take back the last finished apply that changed anything. Once all its ports are
	restored, the one before is the last. Ten are kept. It refuses an apply that had
	*--no-undo*.

*--force*
	Give each port the whole old state, whatever someone else has changed since. Also
	let *-C* name another port for an apply that had no subnet administrator, and so
	knows its ports only by LID.

*--discard*
	Restore nothing, and forget the old state.

The old state is in _/var/lib/ibsteward/cc-undo-N.json_ while it waits, and in
_cc-done-N.json_ once the apply has finished. _N_ gives their order. At most 100 files may
wait.

## cc diff

Prints each field that differs, with the value found and the value wanted, and writes
nothing. Ports that differ alike are shown together, the largest group first, under a
list of LIDs that can be given as a _DEST_. Their names follow, folded as in
*gpu[040-184]*. Text shows the first four table entries that differ; JSON has the wanted
table, and the one found up to the lower of the two limits.

What the file does not set is not compared. A line on standard error names the
attributes of these ports that were left out, wholly or in part.

With _FILE2_, that file is what is found, in place of the fabric, and neither the
module nor any privilege is needed. A word is taken for _FILE2_ if it is *-*, ends
in .json or .conf, or has a dot or a slash and names a file; write ./_NAME_ for any
other. Between two snapshots or two profiles, a port or a setting that only one of
them has is a difference. A profile and a snapshot are compared as the profile
would be with the snapshot's ports.

## cc audit

Reads the ports' settings and compares them with each other, so it needs no file. A port
is compared only with those of its own type and scheme. The settings that most of such a
set share are the *usual* ones; in a tie, those of the lowest LID. Other ports are
*odd*. They come first, with the rarest difference at the top, and each set's usual
ports follow.

Switches of different sizes are compared in the ports that both have. Routers are
left out. The command says only whether ports agree: if all of them have congestion
control off, that is usual.

## cc save

Writes a snapshot to standard output. If some ports cannot be read, it holds the others.
After a signal there is none.

## cc hold

Gives the file to the module for every local InfiniBand and Omni-Path port, or
for those that *-C* and *-P* select, in place of any held before. A RoCE port
gets it only with *-C*. From a snapshot each port gets its own entry. The command
does not wait for a port to come up or for the settings to be written. The module keeps the
profile and its key by port GUID, so repeat the command when the key changes.

The module writes whatever differs when the port becomes active, when its subnet manager or LID
changes, and when its device returns. After a failure it tries again in 1 s, and doubles that
pause up to 10 minutes. A difference that a later check finds is called drift.

On the same host, other commands refuse a change that the module would undo. From another host
they cannot know, so release the port or hold the new profile first.

*--enforce*
	Undo any drift, besides reporting it. The module gives up after doing so five times. Ten
	clean checks in a row, or a change of the link, start that count afresh.

*--interval-ms* _MS_
	Time between checks for drift: 50 to 86400000, by default 60000.

*--settle-ms* _MS_
	For this long after a port has come up or its subnet manager has changed,
	check each second and undo drift even without *--enforce*: 0 to 86400000,
	by default 30000. A subnet manager sets congestion late in its sweep.

*--status*
	Show each port that holds something, with its counts and its state. One whose
	device has gone is shown by its last name.

[[ *State*
:[ *Meaning*
|  waiting
:  not applied yet, the port is down, or its device has gone
|  held
:  the port had the wanted state at the last check
|  drifted
:  it had not; *detail* has the first difference
|  failed
:  the state could not be read or written
|  gave_up
:  no longer enforced, as another writer keeps changing it

The events are *hold_applied* (the port had the profile already), *hold_overwrote*,
*hold_drift*, *hold_restored* (someone else ended the drift), *hold_failed*, *hold_gave_up* and
*hold_released*. Their *cause* is _request_, _port_up_, _sm_change_, _device_added_ or _drift_.

## cc release

Ends holding on the ports that *-C* and *-P* select or, without them, on all,
those whose device is gone included. The ports keep their settings.

## cc table

Prints _SIZE_ entries (2 to 16320) for *cc_cct* or *cc set*. All have the shift
_SHIFT_. The multiplier of entry _i_ is _MULTIPLIER_ times _i_/(_SIZE_-1), or
times the square of that fraction, rounded down. *--plot* draws the curve
instead.

# JSON

With *-j*, *cc apply*, *cc diff* and *cc audit* print one object. Of two profiles,
*cc diff* has only *groups*, without *nodes*.

[[ *Member*
:[ *Meaning*
|  ports
:  how many were to be done: the sum of the four counts that follow
|  applied, unchanged
:  of *cc apply*: written and read back equal; found equal by *--changed-only*
|  different, same
:  of *cc diff*
|  odd, usual
:  of *cc audit*
|  failed, not_reached
:  the rest
|  unassigned, passed_over
:  LIDs that no port has; ports that the file has nothing for
|  interrupted
:  whether a signal came, or the local port went away
|  failures
:  for each: the node as in *cc get*, *failure* (a fixed name), *reason* (in
   words), *written* (whether it was sent a Set) and, if its LID has passed to
   another port, *other_guid*
|  unsupported
:  if *--skip-unsupported* passed over any ports: those, in the form of *failures*
|  groups
:  of *cc diff*; for each: *nodes*, and *found* and *wanted* with the fields that
   differ, as in *cc get*. *cc audit* has *usual* for *wanted*
|  majorities
:  of *cc audit*; for each set: *type*, *scheme* (classic or nvidia), the usual
   *nodes* and their *settings*
|  uncompared, partly_compared
:  of *cc diff*: the attributes that the file leaves out for some port, wholly or
   in part
|  local_port
:  the *device* and *port* that sent
|  ending
:  of *cc apply*: the ports that are *new*, *old*, *neither* or *unknown*, each as
   a _DEST_
|  waiting
:  the file that holds the old state of ports which are still to be restored
|  rollback
:  after one: an object like this, whose count is *restored*

*cc undo* prints the list *rollbacks*. Each is like *rollback*, with its *file*, the
time when it *began*, and its *ending*; or it has an *error*. In a dry run the count is
*would_restore*.

*cc hold* prints the list *ports*, each with *device*, *port* and *enforce*; with
*--status* also *state*, *interval_ms*, *differences*, *detail*, and the counts
*checks*, *drifts*, *overwrites* and *failures*. *cc release* prints the count
*released*, and *cc table* the *table* as *cc get* does.

# EXAMPLES

```
echo "cc_cct $(ibsteward cc table quadratic 128 3:46)" >>site.conf
ibsteward cc save all >before.json
ibsteward -j cc apply site.conf all >result.json
jq -r '.failures[].guid' result.json | ibsteward cc apply site.conf @-
ibsteward cc diff before.json
```

# SEE ALSO

*ibsteward*(8), *ibsteward-cc*(8), *ibsteward-profile*(5)
