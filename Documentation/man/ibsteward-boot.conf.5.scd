ibsteward-boot.conf(5)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-boot.conf - what a node asks of ib_steward for each of its ports

# DESCRIPTION

_/etc/ibsteward/boot.conf_ holds commands of *ibsteward*(8), one to a line. They
run for each port when its device appears, and on *ibsteward config apply*. These
commands are allowed:

- *port set*
- *cc hold* _FILE_
- *notice subscribe*, *notice forward*, *notice collect* and *notice listen-cc*

Words are split at blanks, and *#* begins a comment. A line may begin with the word
*ibsteward*, and may have the options *-t*, *--retries* and *--sa-key-file*. Name
files by their whole path. Where two lines give a port the same setting, or a
profile each, the later one counts.

The file may have 1 MiB and 1024 commands.

# CHOOSING PORTS

A line runs for each InfiniBand and Omni-Path port. To choose other ports, RoCE
ports included, begin it with _PORTS_*:*, or name them as on the command line.
*ibsteward*(8) describes _PORTS_. A line with both a prefix and *-C* runs for the
ports of *-C*, on a host that has a port of the prefix.

# THE DEFAULT PROFILE

If _/etc/ibsteward/profile.conf_ exists, each InfiniBand and Omni-Path port holds
it, unless this file has a *cc hold* line for that port, or cannot be read.

# DESTINATIONS

A name or a LID cannot be looked up before the subnet manager has come. Such a line
fails, and is tried again every 30 s. After 30 tries with a subnet manager, the pause is
10 minutes. A destination of the form *guid:* needs no look-up.

# SEE ALSO

*ibsteward-config*(8), and _boot.conf_ among the examples.
