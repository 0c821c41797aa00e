# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Kernel $ARG as a guest boots it: vmlinux, modules/, and its KDIR in build/.
# Nothing stays compressed, since an emulated CPU is slow to undo that.

modules=(ib_core ib_umad ib_uverbs rdma_rxe dummy veth
	virtio_pci virtio_blk virtio_net)

# extract_vmlinux BZIMAGE: the x86 boot header says where the payload lies.
extract_vmlinux() {
	local sectors offset length

	sectors=$(od -An -tu1 -j497 -N1 "$1")
	read -r offset length < <(od -An -tu4 -j584 -N8 "$1")
	dd if="$1" of=payload bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	xz -d -c payload 2>/dev/null || zstd -d -c payload
}

if [[ $ARG == debug ]]; then
	from=$(cached debug-kernel)
	release=$(<"$from/release")
	ln -s "$from/vmlinux" "$ENTRY"
	cp -a "$from/lib" .
	root=.
else
	from=$(cached headers "$ARG")
	release=$(<"$from/release")
	use_kernel "$ARG"
	skeleton root
	# shellcheck disable=SC2046
	unpack root "linux-image-$release" \
		$(dependencies "linux-image-$release" | grep -E '^linux-(base|binary|modules)-[0-9]')
	extract_vmlinux "$(find root -type f -name 'vmlinuz*' -print -quit)" >"$ENTRY/vmlinux"
	# depmod would spend a minute on drivers that no guest has a device for.
	tree=root/lib/modules/$release/kernel
	rm -rf "$tree"/{sound,drivers/net/*/}
	find "$tree/drivers" -mindepth 1 -maxdepth 1 ! -name infiniband ! -name net \
		! -name block ! -name virtio -exec rm -r {} +
	root=root
fi
ln -s "$from/build" "$from/release" "$ENTRY"

mkdir -p "$ENTRY/modules/kernel"
cp "$root/lib/modules/$release"/modules.{order,builtin,builtin.modinfo} "$ENTRY/modules"
depmod -b "$root" "$release"
{
	modprobe -C /dev/null -d "$root" -S "$release" -a --show-depends "${modules[@]}"
	# Older versions of rxe ask the crypto API for this by name.
	modprobe -C /dev/null -d "$root" -S "$release" -q --show-depends crc32 || true
} | awk '$1 == "insmod" { print $2 }' | sort -u | xargs cp -t "$ENTRY/modules/kernel"
for module in "$ENTRY"/modules/kernel/*; do
	[[ $module != *.xz ]] || xz -d "$module"
	# This drops the signature too; both it and BTF are slow to check.
	objcopy -R .BTF "${module%.xz}"
done
