# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A small kernel with the sanitizers on; build/ is the KDIR. It takes about ten
# minutes on two cores.

source=$(cached source)
mkdir "$ENTRY/build"
cd "$ENTRY/build" || exit
xz -T0 -d -c "$source/linux.tar.xz" | tar -x --strip-components=1 --no-same-owner

make -s KCONFIG_ALLCONFIG="$VM/recipes/debug-kernel.config" allnoconfig
if grep '^CONFIG' "$VM/recipes/debug-kernel.config" | grep -vxFf .config; then
	die "the kernel's configuration dropped the options above"
fi
nice make -s -j"$(nproc)" vmlinux modules
make -s INSTALL_MOD_PATH="$ENTRY" modules_install
make -s kernelrelease >"$ENTRY/release"
mv vmlinux "$ENTRY"

# Keep what external modules are built with.
find . -mindepth 1 -maxdepth 1 ! -name arch ! -name include ! -name scripts \
	! -name tools ! -name Makefile ! -name Module.symvers ! -name .config \
	-exec rm -rf {} +
find arch tools -mindepth 1 -maxdepth 1 ! -name x86 ! -name objtool -exec rm -rf {} +
