# SPDX-License-Identifier: GPL-2.0-only
obj-m := ib_steward.o

steward-sources := $(wildcard $(src)/kernel/*.c $(src)/kernel/*/*.c)
ib_steward-y := $(sort $(patsubst $(src)/%.c,%.o,$(steward-sources)))

steward-version := $(shell sed -n 's/^PACKAGE_VERSION="\?\([^"]*\)"\?$$/\1/p' $(src)/dkms.conf)

ccflags-y += -I$(src)/kernel -I$(src)/uapi -DSTEWARD_VERSION='"$(steward-version)"'
ccflags-y += $(if $(wildcard $(srctree)/include/linux/unaligned.h),-DHAVE_LINUX_UNALIGNED_H)
