# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The programs that every guest has. dev/ holds what test programs link with.

unpack_root bash-static busybox-static jq kmod opensm infiniband-diags \
	iproute2 util-linux libnl-genl-3-200 libjansson4 libgcc-s1
# With /usr merged, iproute2's link in /sbin lands on the program itself.
unpack unmerged iproute2
mv unmerged/bin/ip root/usr/bin
pick bash-static busybox jq kmod opensm osmtest ip rdma setpriv unshare nsenter \
	'ib*' '*query' 'sm*' dump_fts vendstat \
	'usr/lib64/*' 'usr/lib/*/ld-linux*' 'usr/lib/*/libm.so*' 'usr/lib/*/libgcc_s*' \
	'usr/lib/*/libnl-genl*' 'usr/lib/*/libjansson*'
mv layer/usr/bin/bash-static layer/usr/bin/bash
for name in modprobe insmod rmmod lsmod modinfo depmod; do
	ln -s kmod "layer/usr/bin/$name"
done
for name in $(layer/usr/bin/busybox --list); do
	[[ -e layer/usr/bin/$name ]] || ln -s busybox "layer/usr/bin/$name"
done

mkdir -p layer/{dev,etc/opensm,proc,root,run,sys,tmp,var/{cache/opensm,lib,log}}
chmod 1777 layer/tmp
printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/bash >layer/etc/passwd
printf '%s\n' root:x:0: nogroup:x:65534: >layer/etc/group
source=$(cached source)
install -D -m 644 -t layer/usr/share/kselftest \
	"$source/tools/testing/selftests/kselftest/ktap_helpers.sh"
pack_layer

unpack "$ENTRY/dev" libibumad3 libibumad-dev libibmad5 libibmad-dev \
	libibverbs-dev libopamgt-dev
