# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Programs for the host that judge what a guest wrote; bin/ goes on the PATH.

unpack_root tshark wireshark-common prometheus
pick tshark text2pcap promtool usr/share/wireshark
# The host's own C library has to match the host's loader.
rm -f layer/usr/lib/x86_64-linux-gnu/lib{c,m,resolv}.so.*
mv layer/usr "$ENTRY"

mkdir "$ENTRY/bin"
for name in tshark text2pcap promtool; do
	cat >"$ENTRY/bin/$name" <<-END
		#!/bin/sh
		export LD_LIBRARY_PATH='$ENTRY/usr/lib/x86_64-linux-gnu'
		export WIRESHARK_DATA_DIR='$ENTRY/usr/share/wireshark'
		exec '$ENTRY/usr/bin/$name' "\$@"
	END
	chmod +x "$ENTRY/bin/$name"
done
