# SPDX-License-Identifier: GPL-2.0-only
#
# Release 1.0.0, built from git history for the suites that hold today's code to
# it. Without that history nothing is built, and those suites skip.

RELEASE_COMMIT := a2a33f50e63d69892c30edee1bf2b8bdda33a389
RELEASE_DIR := build/release/src

$(RELEASE_DIR)/Makefile:
	$(call show,GIT) git archive $(RELEASE_COMMIT) | tar -x -m -C $(@D)

$(RELEASE_DIR)/ibsteward: $(RELEASE_DIR)/Makefile
	+$(call show,MAKE) $(MAKE) -s -C $(@D) CFLAGS=-O1 ibsteward >/dev/null

build/release/module/built: $(RELEASE_DIR)/Makefile build/cache/kernel-6.12/release
	+$(call show,MAKE) cd $(RELEASE_DIR) && KBUILD_ARGS=-s $(CURDIR)/tests/vm/module.sh \
		$(CURDIR)/build/cache/kernel-6.12/build $(CURDIR)/$(@D) . \
		Kbuild dkms.conf $$(find kernel uapi -type f)

# What a guest finds in /released.
build/released/ibsteward: $(RELEASE_DIR)/ibsteward build/release/module/built
	$(call show,COPY) cp $(RELEASE_DIR)/userspace/systemd/handover \
		build/release/module/src/ib_steward.ko $< $(@D)

ifneq ($(shell git cat-file -t $(RELEASE_COMMIT) 2>/dev/null),)
HOST_NEEDS += $(if $(filter %/release_netlink.sh,$(HOST_SUITES)),$(RELEASE_DIR)/Makefile)
GUEST_NEEDS += $(if $(filter %/release.sh %/collector.sh,$(GUEST_SUITES)),build/released/ibsteward)
endif
