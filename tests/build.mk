# SPDX-License-Identifier: GPL-2.0-only
#
# What the tests run, built under build/ and never beside the sources.

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
$(eval $(call tool_variant,asan,$$(CC) -Og -g -Werror $(SANITIZE)))
$(eval $(call tool_variant,strict,$$(CC) -O2 -D_FORTIFY_SOURCE=2 -Werror))
$(eval $(call tool_variant,cov,$$(CC) -O0 --coverage))
$(eval $(call tool_variant,libfuzzer,clang -O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link))

# The tests also call the module's codecs, which the tool does not link.
CODEC_SOURCES := $(wildcard kernel/mad/*.c) kernel/core/pack.c
$(foreach v,tool asan strict cov libfuzzer, \
	$(eval build/$(v)/tool.a: $(CODEC_SOURCES:%.c=build/$(v)/%.o)) \
	$(eval -include $(CODEC_SOURCES:%.c=build/$(v)/%.d)))

.PHONY: prepare
prepare: $(NEEDS)
	@:

# On the way to a test, each module gets a line, and so does the tool.
ifneq ($(filter prepare@ strict@,$(MAKECMDGOALS)$(Q)),)
show = @$(if $(filter %/ibsteward,$@),echo 'Building $@';) mkdir -p $(@D);
endif

.SECONDARY:
.SECONDEXPANSION:

# A link to an entry of the cache; source, base and kernel-6.1 are examples.
build/cache/%: FORCE
	@mkdir -p $(@D); entry=$$($(CACHED) $(subst -, ,$*)) && \
		{ [ "$$(readlink $@)" = "$$entry" ] || ln -sfn "$$entry" $@; }

.PHONY: FORCE

KERNEL_RELEASES := $(patsubst %,build/cache/kernel-%/release,$(ALL_KERNELS))
$(KERNEL_RELEASES): %/release: | %
	@:

# Test programs

RDMA_DIR := build/cache/base/dev/usr
RDMA_LIBS := -L$(RDMA_DIR)/lib/x86_64-linux-gnu -libmad -libumad
RDMA_ARCHIVES := $(patsubst %,$(RDMA_DIR)/lib/x86_64-linux-gnu/lib%.a,ibmad ibumad)
TEST_CFLAGS := -Wno-shadow -Wno-missing-prototypes -isystem build/cache/source/tools/testing/selftests \
	-isystem $(RDMA_DIR)/include -isystem $(RDMA_DIR)/include/opamgt

# $(call test_programs,VARIANT,SOURCES,LIBRARIES): tests/X.c makes build/VARIANT/X.
define test_programs
$(2:tests/%.c=build/$(1)/%.o): build/$(1)/%.o: tests/%.c | build/cache/source build/cache/base
	$$(call show,CC) $$($(1)_CC) $$(TOOL_CFLAGS) $$(TEST_CFLAGS) -c -o $$@ $$<

$(2:tests/%.c=build/$(1)/%): %: %.o build/$(1)/tool.a
	$$(call show,LD) $$($(1)_CC) -o $$@ $$^ -pthread -Wl,--as-needed $$(TOOL_LIBS) $(3)

-include $(2:tests/%.c=build/$(1)/%.d)
endef

UNIT_SOURCES := $(wildcard tests/unit/*.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
GUEST_SOURCES := $(wildcard tests/selftests/*.c tests/selftests/helpers/*.c tests/bench/*.c)
GUEST_PROGRAMS := $(GUEST_SOURCES:tests/%.c=build/tool/%)

$(eval $(call test_programs,asan,$(UNIT_SOURCES),$(RDMA_ARCHIVES)))
$(eval $(call test_programs,cov,$(UNIT_SOURCES),$(RDMA_ARCHIVES)))
$(eval $(call test_programs,libfuzzer,$(FUZZ_SOURCES),-fsanitize=fuzzer))
$(eval $(call test_programs,strict,$(FUZZ_SOURCES) $(GUEST_SOURCES)))
$(eval $(call test_programs,tool,$(GUEST_SOURCES),$(RDMA_LIBS)))

# The harness ends each test with _exit(), which would lose its counts.
build/cov/unit/%.o: TEST_CFLAGS += -D_exit=exit

.PHONY: strict
strict: build/strict/ibsteward $(patsubst tests/%.c,build/strict/%.o,$(FUZZ_SOURCES) $(GUEST_SOURCES))

# Modules: the product, and each folder of tests/ that has a Kbuild

sources_in = $(shell find $(1) \( -name '*.[ch]' -o -name Kbuild \) ! -name '*.mod.c' 2>/dev/null)
PRODUCT_SOURCES := Kbuild dkms.conf $(call sources_in,kernel uapi)
TEST_MODULES := $(patsubst tests/%/Kbuild,%,$(wildcard tests/*/Kbuild))

build_module = tests/vm/module.sh build/cache/kernel-$(1)/build $(2) $(3) $(filter-out build/%,$^)

# $(call kernel_variant,NAME,KERNEL,KBUILD ARGUMENTS)
define kernel_variant
build/$(1)/product/built: $(PRODUCT_SOURCES) build/cache/kernel-$(2)/release
	+$(Q)KBUILD_ARGS='$(3)' $$(call build_module,$(2),$$(@D),.)

build/$(1)/%/built: $$$$(call sources_in,tests/$$$$*) build/cache/kernel-$(2)/release
	+$(Q)$$(call build_module,$(2),$$(@D),tests/$$*)

build/$(1)/staged: $(patsubst %,build/$(1)/%/built,$(TEST_MODULES) product) \
		build/cache/kernel-$(2)/release
	$(Q)tests/vm/stage.sh build/cache/kernel-$(2) $$@ $$(filter %/built,$$^)
endef

# With the flags of "make lint", the two share what the compiler cache has.
STRICT := W=1 KCFLAGS=-Werror
$(foreach k,5.10 6.1 newest,$(eval $(call kernel_variant,$(k),$(k),$(STRICT))))
$(foreach k,6.12 debug,$(eval $(call kernel_variant,$(k),$(k))))
$(eval $(call kernel_variant,gcov,debug,GCOV_PROFILE=y))

guest_of = $(foreach k,$(1),build/$(k)/staged) $(GUEST_PROGRAMS) build/cache/base \
	build/$(if $(filter gcov,$(1)),cov,tool)/ibsteward
