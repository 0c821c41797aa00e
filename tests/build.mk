# SPDX-License-Identifier: GPL-2.0-only
#
# What the tests run, built under build/ and never beside the sources.

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
$(eval $(call tool_variant,asan,$$(CC) -Og -g -Werror $(SANITIZE)))

# Keeps make quiet when all else is up to date.
.PHONY: nothing
nothing:
	@:

.SECONDARY:
.SECONDEXPANSION:

# A link to an entry of the cache; source, base and kernel-6.1 are examples.
build/cache/%: FORCE
	@mkdir -p $(@D); entry=$$($(CACHED) $(subst -, ,$*)) && \
		{ [ "$$(readlink $@)" = "$$entry" ] || ln -sfn "$$entry" $@; }

.PHONY: FORCE

# Test programs

HARNESS := -isystem build/cache/source/tools/testing/selftests
RDMA_DIR := build/cache/base/dev/usr
RDMA_LIBS := -L$(RDMA_DIR)/lib/x86_64-linux-gnu -libmad -libumad

tool_of = $(if $(filter %/main.c,$(TOOL_SOURCES)),build/$(1)/ibsteward)
link_test = $(call show,CC) $(1) $(TOOL_CFLAGS) -Wno-shadow $(HARNESS) -pthread \
	-o $@ $(filter %.c %.a,$^) -Wl,--as-needed $(TOOL_LIBS) -lm

build/asan/unit/%: tests/unit/%.c build/asan/tool.a | build/cache/source
	$(call link_test,$(asan_CC))

GUEST_PROGRAMS := $(patsubst tests/%.c,build/tool/%, \
	$(wildcard tests/selftests/*.c tests/selftests/helpers/*.c tests/bench/*.c))

$(GUEST_PROGRAMS): build/tool/%: tests/%.c build/tool/tool.a | build/cache/source build/cache/base
	$(call link_test,$(tool_CC)) -isystem $(RDMA_DIR)/include $(RDMA_LIBS)

-include $(GUEST_PROGRAMS:=.d) $(wildcard build/asan/unit/*.d)

# Modules: the product, and each folder of tests/ that has a Kbuild

sources_in = $(shell find $(1) \( -name '*.[ch]' -o -name Kbuild \) ! -name '*.mod.c' 2>/dev/null)
PRODUCT_SOURCES := $(wildcard Kbuild dkms.conf) $(call sources_in,kernel uapi)
TEST_MODULES := $(patsubst tests/%/Kbuild,%,$(wildcard tests/*/Kbuild))

build_module = tests/vm/module.sh build/cache/kernel-$(1)/build $(2) $(3) $(filter-out build/%,$^)

# $(call kernel_variant,NAME,KERNEL,KBUILD ARGUMENTS)
define kernel_variant
build/$(1)/product/built: $(PRODUCT_SOURCES) build/cache/kernel-$(2)/release
	+$(Q)KBUILD_ARGS='$(3)' $$(call build_module,$(2),$$(@D),.)

build/$(1)/%/built: $$$$(call sources_in,tests/$$$$*) build/cache/kernel-$(2)/release
	+$(Q)$$(call build_module,$(2),$$(@D),tests/$$*)

build/cache/kernel-$(2)/release: | build/cache/kernel-$(2)
	@:

build/$(1)/staged: $(patsubst %,build/$(1)/%/built,$(TEST_MODULES) $(if $(wildcard Kbuild),product)) \
		build/cache/kernel-$(2)/release
	$(Q)tests/vm/stage.sh build/cache/kernel-$(2) $$@ $$(filter %/built,$$^)
endef

$(foreach k,6.1 6.12 debug,$(eval $(call kernel_variant,$(k),$(k))))

guest_of = $(foreach k,$(1),build/$(k)/staged) $(call tool_of,tool) \
	$(GUEST_PROGRAMS) build/cache/base
