# SPDX-License-Identifier: GPL-2.0-only
obj-m := ib_steward.o

ib_steward-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kernel/*.c $(src)/kernel/*/*.c)))

steward-version := $(shell sed -n 's/^PACKAGE_VERSION="\?\([^"]*\)"\?$$/\1/p' $(src)/dkms.conf)

ccflags-y += -I$(src)/kernel -I$(src)/uapi -DSTEWARD_VERSION='"$(steward-version)"'

# Probes for compat.h. OFED's headers replace the kernel's under rdma/, and add
# to the others.
steward-includes := $(patsubst -I%,%,$(filter -I%,$(NOSTDINC_FLAGS))) $(srctree)/include
steward-headers = $(wildcard $(addsuffix /$(1),$(steward-includes)))
steward-header = $(if $(filter rdma/%,$(1)),$(firstword $(steward-headers)),$(steward-headers))

# $(call steward-probe,MACRO,HEADER,REGEX)
steward-probe = $(shell grep -qs '$(3)' $(call steward-header,$(2)) /dev/null && echo -D$(1))

steward-probes := \
	$(call steward-probe,STEWARD_HAVE_HEX_H,linux/hex.h,hex_to_bin) \
	$(call steward-probe,STEWARD_HAVE_UNALIGNED_H,linux/unaligned.h,get_unaligned) \
	$(call steward-probe,STEWARD_HAVE_HK_TYPE,linux/sched/isolation.h,HK_TYPE_DOMAIN) \
	$(call steward-probe,STEWARD_HAVE_CONST_KTYPE,linux/kobject.h,const struct kobj_type.\*ktype;) \
	$(call steward-probe,STEWARD_HAVE_NLA_STRSCPY,net/netlink.h,nla_strscpy) \
	$(call steward-probe,STEWARD_HAVE_IMMUTABLE_READ,rdma/ib_verbs.h,ib_port_immutable_read) \
	$(call steward-probe,STEWARD_HAVE_CANCEL_BY_BUF,rdma/ib_mad.h,ib_cancel_mad.struct ib_mad_send_buf)
ccflags-y += $(steward-probes)
