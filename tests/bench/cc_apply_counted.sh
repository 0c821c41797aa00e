#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "cc apply" beside OpenSM on one CPU whose clock counts instructions. That takes
# the host's load and the emulator's cost of a task switch out of the result.
# vm-clock: virtual
# vm-memory: 1024
# vm-timeout: 1800
exec bash "$SRC/tests/bench/cc_apply.sh" counted
