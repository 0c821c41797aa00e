# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A guest layer: Debian 13's "mstlink". Debian 12's cannot reach a node by its LID.

use_suite trixie
unpack_root mstflint libibmad5
pick mstlink 'usr/lib/*/ld-linux*' 'usr/lib/*/libibmad.so*'
mv layer trixie
mkdir -p layer/opt layer/usr/bin layer/usr/share/mstflint
mv trixie layer/opt
mv root/usr/share/mstflint/prm_dbs layer/usr/share/mstflint
libdir=/opt/trixie/usr/lib/x86_64-linux-gnu
printf '%s\n' '#!/bin/sh' \
	"exec $libdir/$LOADER --library-path $libdir /opt/trixie/usr/bin/mstlink \"\$@\"" |
	install /dev/stdin layer/usr/bin/mstlink
pack_layer
