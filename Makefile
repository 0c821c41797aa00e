# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all module clean

# V=1 shows whole commands.
Q := $(if $(filter 1,$(V)),,@)
show = $(if $(Q),@printf '  %-7s %s\n' $(1) $@;) mkdir -p $(@D);

all: module ibsteward

module:
	@test -e "$(KDIR)/Makefile" || { \
		echo "$(KDIR) holds no kernel headers: install them, or set KDIR" >&2; exit 1; }
	$(Q)$(MAKE) -C $(KDIR) M=$(CURDIR) modules \
		$(if $(shell command -v pahole),,CONFIG_DEBUG_INFO_BTF_MODULES=)

clean:
	rm -rf build ibsteward ib_steward.ko ib_steward.mod* ib_steward.o \
		Module.symvers modules.order .module-common.o .*.cmd
	find kernel \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

include userspace/tool.mk

ifneq ($(filter-out all module ibsteward clean install uninstall,$(MAKECMDGOALS)),)
include tests/tests.mk
endif
