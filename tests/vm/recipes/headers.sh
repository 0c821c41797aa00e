# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian's headers for kernel $ARG; build/ is the KDIR.

meta=linux-headers-$ARG-amd64
[[ $ARG != 6.1 ]] || meta=linux-headers-amd64
headers=$(depends "$meta" '^linux-headers-')
shared=$(depends "$headers" '^linux-(headers|kbuild)-')

# shellcheck disable=SC2086
unpack "$ENTRY" "$headers" $shared
sed -i "s, /usr/src/, $ENTRY/usr/src/," "$ENTRY/usr/src/$headers/Makefile"
ln -s "usr/src/$headers" "$ENTRY/build"
echo "${headers#linux-headers-}" >"$ENTRY/release"
