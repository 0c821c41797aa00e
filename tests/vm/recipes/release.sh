# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The Debian packages of an earlier release, as its commit $ARG builds them.

git -C "$TOP" archive "$ARG" | tar -x
make deb
cp build/deb/{ibsteward,ib-steward-dkms}_*.deb "$ENTRY"
