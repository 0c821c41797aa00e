# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2153
#
# Debian's headers for kernel $ARG; build/ is the KDIR. Debian 12's own kernels
# are built with the host's gcc-12, and any other brings its compiler along.

use_kernel "$ARG"
package=$(depends "$HEADERS" '^linux-headers-')
headers=${package%:*}
shared=$(depends "$package" '^linux-(headers|kbuild)-' | cut -d : -f 1)

skeleton "$ENTRY"
# shellcheck disable=SC2086
unpack "$ENTRY" "$package" $shared
sed -i "s,\([ =]\)/usr/src/,\1$ENTRY/usr/src/," "$ENTRY/usr/src/$headers/Makefile"
ln -s "usr/src/$headers" "$ENTRY/build"
echo "${headers#linux-headers-}" >"$ENTRY/release"

[[ $ARG != 6.* ]] || exit 0

gcc=$(grep -o -m 1 'gcc-[0-9]*' "$ENTRY/build/.kernelvariables")
target=x86_64-linux-gnu compiler=$gcc
[[ $ARG != arm64 ]] || target=aarch64-linux-gnu compiler=$gcc-$target
kbuild=$(grep kbuild <<<"$shared")
# shellcheck disable=SC2046
packages=$(closure "$compiler" $(depends "$kbuild" '^(lib|zlib)') | grep -v 'san[0-9]')
# shellcheck disable=SC2086
unpack "$ENTRY" $packages
bind_programs "$ENTRY" "$ENTRY"/usr/{bin,lib*/gcc*,lib/linux-kbuild-*}
cat >>"$ENTRY/build/.kernelvariables" <<-END
	override CROSS_COMPILE = $ENTRY/usr/bin/$target-
	override CC = ccache \$(CROSS_COMPILE)$gcc
END
