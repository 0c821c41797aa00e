# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A guest layer: Debian 13's "rdma", which can add an SMI device.

use_suite trixie
unpack_root iproute2
pick rdma 'usr/lib/*/ld-linux*'
mv layer trixie
mkdir -p layer/opt layer/usr/bin
mv trixie layer/opt
libdir=/opt/trixie/usr/lib/x86_64-linux-gnu
printf '%s\n' '#!/bin/sh' \
	"exec $libdir/$LOADER --library-path $libdir /opt/trixie/usr/bin/rdma \"\$@\"" |
	install /dev/stdin layer/usr/bin/rdma
pack_layer
