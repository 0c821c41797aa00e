# SPDX-License-Identifier: GPL-2.0-only
obj-m := ib_steward.o

steward-sources := $(wildcard $(src)/kernel/*.c $(src)/kernel/*/*.c)
ib_steward-y := $(sort $(patsubst $(src)/%.c,%.o,$(steward-sources)))

steward-version := $(shell sed -n 's/^PACKAGE_VERSION="\?\([^"]*\)"\?$$/\1/p' $(src)/dkms.conf)

ccflags-y += -I$(src)/kernel -I$(src)/uapi -DSTEWARD_VERSION='"$(steward-version)"'
ccflags-y += $(if $(wildcard $(srctree)/include/linux/unaligned.h),-DHAVE_LINUX_UNALIGNED_H)

# A table row is built once its subject is defined.
steward-defined := $(shell grep -ohE '^(const struct (steward_feature|attribute_group|nla_policy) steward_[a-z_]+|int (__init )?steward_event_init)' $(steward-sources) | sed 's/.* //')
steward-if = $(if $(filter $(1),$(steward-defined)),-DHAVE_$(shell echo $(2) | tr a-z A-Z))
steward-topics := $(foreach t,trap watch event inform cc hold,$(call steward-if,steward_nl_$(t)_policy,$(t)))
steward-features := $(foreach t,budget inform trap watch cc hold,$(call steward-if,steward_$(t)_feature,feature_$(t)))
steward-groups := $(foreach t,trap watch,$(call steward-if,steward_sysfs_$(t)_group,sysfs_$(t)))
CFLAGS_kernel/netlink/family.o := $(steward-topics)
CFLAGS_kernel/features.o := $(steward-features)
CFLAGS_kernel/sysfs/sysfs.o := $(steward-groups)
