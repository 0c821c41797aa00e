# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The kernel's source as an archive, and its test and lint tools unpacked.

unpack root linux-source-6.12
mv root/usr/src/linux-source-6.12.tar.xz "$ENTRY/linux.tar.xz"
xz -T0 -d -c "$ENTRY/linux.tar.xz" |
	tar -x -C "$ENTRY" --strip-components=1 --no-same-owner --wildcards \
		'*/tools/testing/selftests/kselftest*' '*/tools/net/ynl' \
		'*/Documentation/netlink' '*/scripts/checkpatch.pl' \
		'*/scripts/spelling.txt' '*/scripts/const_structs.checkpatch' \
		'*/scripts/kernel-doc'
