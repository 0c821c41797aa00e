#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Which RDMA headers and symbol versions "make module" builds against. The OFED
# trees are mocks, and a module of one call stands in for ours.

. "$SRC/tests/selftests/lib/test.sh"

suite_setup() {
	local headers

	headers=$("$SRC/tests/vm/cache.sh" headers 6.12)
	KDIR=$headers/build
	RELEASE=$(<"$headers/release")
	TREES=$TMP/root/usr/src/ofa_kernel/$(uname -m)
	STOCK_CRC=$(awk '$2 == "ib_free_recv_mad" { print $1 }' "$KDIR/Module.symvers")
}

setup() {
	rm -rf "$TMP/root" "$TMP/module"
	mkdir "$TMP/module"
	cd "$TMP/module" || return
	cp "$SRC"/{Makefile,dkms.conf} .
	echo 'obj-m := probe.o' >Kbuild
	cat >probe.c <<-END
		#include <linux/module.h>
		#include <rdma/ib_mad.h>
		#ifdef MOCK_TREE
		MODULE_INFO(tree, MOCK_TREE MOCK_COMPAT);
		#endif
		void *probe = ib_free_recv_mad;
		MODULE_DESCRIPTION("probe");
		MODULE_LICENSE("GPL");
	END
}

# mock_tree NAME CRC
mock_tree() {
	mkdir -p "$TREES/$1"/include/{rdma,linux}
	printf '%s\n' "#define MOCK_TREE \"$1\"" '#include_next <rdma/ib_mad.h>' \
		>"$TREES/$1/include/rdma/ib_mad.h"
	echo '#define MOCK_COMPAT "+compat"' >"$TREES/$1/include/linux/compat-2.6.h"
	printf '%s\tib_free_recv_mad\tib_core\tEXPORT_SYMBOL\t\n' "$2" >"$TREES/$1/Module.symvers"
}

# replace_core RELEASE FOLDER
replace_core() {
	install -D /dev/null "$TMP/root/lib/modules/$1/$2/ib_core.ko.xz"
}

# built_with TREE CRC [MAKE-ARGUMENT...]
built_with() {
	assert_status 0 make module KDIR="$KDIR" SYSROOT="$TMP/root" "${@:3}"
	assert_eq "$(modinfo -F tree probe.ko)" "${1:+$1+compat}" headers
	assert_matches "$(modprobe --dump-modversions probe.ko)" "$2.ib_free_recv_mad"
}

test_tree_of_the_target_kernel_is_chosen() {
	mock_tree 5.14.0-old 0x11111111
	mock_tree "$RELEASE" 0x22222222
	ln -s "$TREES/5.14.0-old" "$TREES/../default"
	replace_core "$RELEASE" updates/dkms
	built_with "$RELEASE" 0x22222222
}

test_weak_update_uses_the_tree_it_was_built_with() {
	mock_tree 5.14.0-old 0x11111111
	replace_core 5.14.0-old extra/mlnx-ofa_kernel
	mkdir -p "$TMP/root/lib/modules/$RELEASE/weak-updates"
	ln -s -t "$TMP/root/lib/modules/$RELEASE/weak-updates" \
		"$TMP/root/lib/modules/5.14.0-old/extra/mlnx-ofa_kernel/ib_core.ko.xz"
	built_with 5.14.0-old 0x11111111
}

test_headers_without_their_ib_core_are_ignored() {
	mock_tree "$RELEASE" 0x22222222
	replace_core 5.14.0-old updates
	built_with '' "$STOCK_CRC"
}

test_choice_can_be_overridden() {
	mock_tree mine 0x33333333
	built_with mine 0x33333333 OFA_DIR="$TREES/mine"
}

test_another_kernels_tree_is_refused() {
	mock_tree 5.14.0-old 0x11111111
	ln -s "$TREES/5.14.0-old" "$TREES/../default"
	replace_core "$RELEASE" updates
	assert_status 2 make module KDIR="$KDIR" SYSROOT="$TMP/root"
	assert_contains "$stderr" "has no headers for $RELEASE"
	refute test -e probe.o
}

test_missing_kernel_headers_are_named() {
	assert_status 2 make module KDIR="$TMP/nowhere"
	assert_contains "$stderr" "$TMP/nowhere holds no kernel headers"
}

run_tests
