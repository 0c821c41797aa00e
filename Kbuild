# SPDX-License-Identifier: GPL-2.0-only
obj-m := ib_steward.o

ib_steward-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kernel/*.c $(src)/kernel/*/*.c)))

steward-version := $(shell sed -n 's/^PACKAGE_VERSION="\?\([^"]*\)"\?$$/\1/p' $(src)/dkms.conf)

ccflags-y += -I$(src)/kernel -I$(src)/uapi -DSTEWARD_VERSION='"$(steward-version)"'
ccflags-y += $(if $(wildcard $(srctree)/include/linux/unaligned.h),-DHAVE_LINUX_UNALIGNED_H)
