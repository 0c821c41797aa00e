# SPDX-License-Identifier: GPL-2.0-only
obj-m := ib_steward.o

ib_steward-y += $(addprefix kernel/, device.o features.o main.o)
ib_steward-y += $(addprefix kernel/netlink/, cc.o cc_result.o cc_state.o \
	event.o family.o hold.o inform.o inform_dump.o job.o listener.o message.o \
	port.o record.o sa.o trap.o watch.o)
ib_steward-y += $(addprefix kernel/sysfs/, sysfs.o trap.o watch.o)
ib_steward-y += $(addprefix kernel/watch/, announce.o counter.o flap.o \
	health.o sample.o watch.o window.o)
ib_steward-y += $(addprefix kernel/trap/, compose.o opa.o repeat.o \
	schedule.o send.o trap.o)
ib_steward-y += $(addprefix kernel/inform/, collect.o forward.o port.o raise.o \
	receive.o record.o seen.o subscribe.o table.o)
ib_steward-y += $(addprefix kernel/cc/, claim.o drift.o hold.o job.o lane.o \
	locate.o plan.o probe.o profile.o read.o write.o)
ib_steward-y += $(addprefix kernel/core/, addr.o budget.o event.o inbound.o \
	job.o lookup.o port.o post.o sa.o verdict.o work.o xact.o)
ib_steward-y += $(addprefix kernel/wire/, cc.o cc_draft.o cc_format.o \
	cc_patch.o error.o event.o field.o hold.o inform.o inform_status.o layout.o \
	mad.o notice.o notice_layout.o pack.o port.o sa.o text.o trap.o watch.o \
	watch_pma.o)

steward-version := $(shell sed -n 's/^PACKAGE_VERSION="\?\([^"]*\)"\?$$/\1/p' $(src)/dkms.conf)

ccflags-y += -I$(src)/kernel -I$(src)/uapi -DSTEWARD_VERSION='"$(steward-version)"'
ccflags-y += $(if $(wildcard $(srctree)/include/linux/unaligned.h),-DHAVE_LINUX_UNALIGNED_H)
