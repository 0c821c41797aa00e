# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A Debian 12 with systemd, DKMS and the 6.1 kernel in root/, and an initramfs
# that mounts it. The kernel and OpenSM are unpacked into it, not installed.

packages=(systemd-sysv udev kmod dkms gcc make libc6-dev libelf1 pkgconf scdoc git
	ccache iproute2 jq man-db libnl-genl-3-dev libjansson-dev
	libopensm9 libosmcomp5 libosmvendor5 libibmad5 libibumad3 libibnetdisc5 libwrap0)

apt-config dump Acquire | grep -E '::(Check-|Proxy|https?::Proxy)' >apt.conf || true
mkdir "$ENTRY/root"
list_sources | mmdebstrap --quiet --variant=minbase --aptopt=apt.conf \
	--include="${packages[*]}" bookworm - - |
	tar -x -C "$ENTRY/root" --no-same-owner --exclude='./dev/*'

headers=$(cached headers 6.1)
release=$(<"$headers/release")
# shellcheck disable=SC2046
unpack "$ENTRY/root" "linux-image-$release" "linux-headers-$release" \
	$(depends "linux-headers-$release" '^linux-(headers|kbuild)-')
unpack programs opensm infiniband-diags busybox-static
cp programs/usr/sbin/{opensm,ibccquery} "$ENTRY/root/usr/local/sbin"

# Every DKMS step runs depmod, which an emulated CPU needs minutes for with all
# of Debian's modules there.
modules=$ENTRY/root/lib/modules/$release
depmod -b "$ENTRY/root" "$release"
modprobe -C /dev/null -d "$ENTRY/root" -S "$release" -a --show-depends \
	virtio_pci virtio_blk crc32c_generic ext4 | awk '!seen[$2]++ { print $2 }' >early
modprobe -C /dev/null -d "$ENTRY/root" -S "$release" --show-depends ib_umad |
	awk '{ print $2 }' | cat - early >keep
find "$modules/kernel" -name '*.ko' | grep -vxFf keep | xargs rm
depmod -b "$ENTRY/root" "$release"

mkdir -p layer/{dev,root}
cp programs/bin/busybox layer
xargs cp -t layer <early
{
	echo '#!/busybox sh'
	sed 's,.*/,/busybox insmod /,' early
	echo '/busybox mount -t devtmpfs dev /dev'
	echo '/busybox mount -t ext4 /dev/vda /root'
	echo 'exec /busybox switch_root /root /sbin/init'
} >layer/init
chmod +x layer/init
pack_layer
