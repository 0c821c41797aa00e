# SPDX-License-Identifier: GPL-2.0-only
obj-m := ib_steward.o

ib_steward-y += $(addprefix kernel/, device.o features.o main.o)
ib_steward-y += $(addprefix kernel/netlink/, cc.o cc_state.o event.o \
	evidence.o family.o fanout.o hold.o inform.o job.o listener.o \
	message.o perf.o phy.o port.o record.o sa.o trap.o)
ib_steward-y += $(addprefix kernel/sysfs/, sysfs.o trap.o watch.o)
ib_steward-y += $(addprefix kernel/watch/, agents.o counter.o evidence.o flap.o \
	health.o lookup.o peer.o replace.o sample.o sm.o state.o watch.o)
ib_steward-y += $(addprefix kernel/trap/, compose.o opa.o repeat.o \
	schedule.o send.o trap.o)
ib_steward-y += $(addprefix kernel/inform/, collect.o entry.o forward.o \
	health.o inform.o receive.o recent.o subscribe.o)
ib_steward-y += $(addprefix kernel/cc/, hold.o lock.o node.o request.o)
ib_steward-y += $(addprefix kernel/perf/, agent.o phy.o read.o table.o)
ib_steward-y += $(addprefix kernel/core/, addr.o budget.o confirm.o \
	event.o fanout.o inbound.o job.o link.o locate.o log.o pack.o port.o \
	post.o sa.o stash.o survey.o work.o xact.o)
ib_steward-y += $(addprefix kernel/mad/, cc_encode.o cc_format.o cc_patch.o \
	health.o inform.o layout.o mad.o notice.o notice_layout.o perf.o \
	phy.o pma.o sa.o)
ib_steward-y += $(addprefix kernel/judge/, blame.o evidence.o rate.o \
	reading.o verdict.o)
ib_steward-y += $(addprefix kernel/schema/, cc.o error.o event.o field.o \
	hold.o inform.o notice.o perf.o phy.o port.o rate.o sa.o text.o trap.o \
	watch.o wire.o)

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
