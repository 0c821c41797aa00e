# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian's Prometheus and node_exporter with their units, to lay over the root of debian.sh.

unpack "$ENTRY/root" prometheus prometheus-node-exporter
rm "$ENTRY/root/usr/bin/promtool"
