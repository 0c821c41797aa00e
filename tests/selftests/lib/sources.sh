# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For host suites that run make, which must not do so in the checkout.

# copy_sources FOLDER
copy_sources() {
	mkdir -p "$1"
	tar -c -C "$SRC" --exclude=./build --exclude=./.git --exclude=./ibsteward \
		--exclude='*.o' --exclude='*.ko' --exclude='.*.cmd' . | tar -x -C "$1"
}
