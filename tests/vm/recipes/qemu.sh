# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian 13's QEMU, for a host whose own is older than 8.1.

use_suite trixie
unpack_root qemu-system-x86 qemu-system-common qemu-system-data seabios
pick qemu-system-x86_64 'usr/lib64/*' 'usr/lib/*/ld-linux*' usr/share/seabios \
	'usr/share/qemu/*.bin'
mv layer/usr "$ENTRY"
bind_programs "$ENTRY" "$ENTRY/usr/bin"
