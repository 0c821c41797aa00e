# SPDX-License-Identifier: GPL-2.0-only
#
# make [KDIR=...]        ib_steward.ko and ibsteward
# make install           see Documentation/install.rst, also for "deb" and "rpm"
# make test              see Documentation/testing.rst, also for "demo" and the rest

KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all module clean

# V=1 shows whole commands.
Q := $(if $(filter 1,$(V)),,@)
show = $(if $(Q),@printf '  %-7s %s\n' $(1) $@;) mkdir -p $(@D);

# MLNX_OFED and DOCA bring their own ib_core, with other symbol versions. Only
# the tree for the target kernel will do: "default" may be an older kernel's.
ofed_core = $(shell find $(addprefix $(SYSROOT)/lib/modules/$(RELEASE)/,updates extra weak-updates) \
	-name 'ib_core.ko*' 2>/dev/null | head -n 1)
ofed_release = $(notdir $(shell realpath $(ofed_core) | sed -E 's,/(updates|extra)/.*,,'))
ofed_trees = $(foreach top,ofa_kernel ofa_kernel-dkms,$(foreach arch,$(shell uname -m)/ ./, \
	$(foreach release,$(RELEASE) $(ofed_release),$(SYSROOT)/usr/src/$(top)/$(arch)$(release))))
ofed_symbols = $(or $(firstword $(wildcard $(ofed_trees:=/Module.symvers))), \
	$(error $(ofed_core) replaces the kernel's ib_core, but /usr/src/ofa_kernel has no \
	headers for $(RELEASE): install OFED's, or set OFA_DIR))
OFA_DIR ?= $(if $(ofed_core),$(abspath $(dir $(ofed_symbols))))
ofed_flags = $(if $(1),KBUILD_EXTRA_SYMBOLS=$(1)/Module.symvers \
	NOSTDINC_FLAGS='-nostdinc -I$(1)/include -I$(1)/include/uapi' \
	KCPPFLAGS='$(KCPPFLAGS) $(addprefix -include ,$(wildcard $(1)/include/linux/compat-2.6.h))')

all: module ibsteward

module:
	$(if $(wildcard $(KDIR)/Makefile),,$(error $(KDIR) holds no kernel headers: install them, or set KDIR))
	$(Q)$(if $(OFA_DIR),echo 'Building against OFED in $(OFA_DIR)')
	$(Q)$(MAKE) -C $(KDIR) M=$(CURDIR) modules $(call ofed_flags,$(OFA_DIR)) \
		$(if $(shell command -v pahole),,CONFIG_DEBUG_INFO_BTF_MODULES=)

clean:
	rm -rf build ibsteward ib_steward.ko ib_steward.mod* ib_steward.o \
		Module.symvers modules.order .module-common.o .*.cmd
	find kernel \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

# The sources that DKMS gets have neither userspace/ nor tests/.
ifneq ($(filter-out module clean,$(or $(MAKECMDGOALS),all)),)
include userspace/tool.mk userspace/install.mk
endif
ifneq ($(filter-out all module ibsteward man clean install% uninstall,$(MAKECMDGOALS)),)
-include tests/tests.mk
endif
