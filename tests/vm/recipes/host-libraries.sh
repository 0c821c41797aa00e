# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A guest layer for a host that runs release $ARG, which is newer than the
# guest's: the libraries that the tool and the test programs were linked with.

skeleton layer
dpkg-query -L libc6:amd64 libnl-3-200:amd64 libnl-genl-3-200:amd64 libjansson4:amd64 |
	grep -E '/x86_64-linux-gnu/[^/]*\.so' | xargs cp -P -t layer/usr/lib/x86_64-linux-gnu
pack_layer
