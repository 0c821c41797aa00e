ibsteward-config(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

ibsteward-config - check boot.conf, and make a node match it

# SYNOPSIS

*ibsteward config check* [_FILE_]++
*ibsteward config diff* [_FILE_]++
*ibsteward config apply* [*--boot*] [_FILE_]

# DESCRIPTION

_FILE_ has the form that *ibsteward-boot.conf*(5) describes. The default is
_/etc/ibsteward/boot.conf_, which counts as empty if it does not exist. With *-C*
or *-P*, only those ports are compared or changed.

## config check

Names each bad line and its cause. Ansible can use it as *validate: ibsteward config
check %s*. It also reads the profiles that the lines name. If the user may not read a
file that a line names, that line is passed over with a warning.

## config diff

Prints the commands that *config apply* would run.

## config apply

Makes the node match the file. A setting that the file does not give returns to its
default. Subscriptions, forwards, collections and held profiles that the file does
not ask for end, including those that were added by hand.

It prints each change, and then *changed* or *unchanged*. A file with a bad line
changes nothing.

*--boot*
	Do as the units do when a device appears: run every good line, even beside a
	bad one, and undo nothing.

A line that failed, or whose selector matches no port, shows as the finding *config*
in *ibsteward health* and in the metric *ibsteward_config_failures*. It stays there
until the next *config apply* succeeds.

# JSON

*config check* prints *valid*. The other two print *changed* and the list
*changes*. Each change has *device*, *port* and *command*, and *was* if it replaces
something.

# FILES

_/var/lib/ibsteward/config.json_
	The failures of the last *config apply*. It has *format*
	(_ibsteward-config_), *version* (1) and the list *entries*. Each has a
	*message*, and may have a *device* and *port*, or a *selector*.

# SEE ALSO

*ibsteward*(8), *ibsteward-boot.conf*(5)
