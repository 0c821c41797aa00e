# SPDX-License-Identifier: GPL-2.0-only
#
# The targets of Documentation/testing.rst. Each first gets the programs it
# needs, and only then builds, in a second make.

ALL_KERNELS := 5.10 6.1 6.12 newest debug
KERNELS ?= 6.1 6.12
SUITES ?= %
BENCHES ?= %
KERNEL = $(if $(filter command line,$(origin KERNELS)),$(firstword $(KERNELS)),6.12)
JOBS ?= $(shell nproc)
FUZZERS ?= %
FUZZ_SECONDS ?= 60
VARIANT := asan
export JOBS TESTS SOAK VARIANT

$(foreach k,$(filter-out $(ALL_KERNELS) gcov $(if $(filter lint,$(MAKECMDGOALS)),arm64),$(KERNELS) $(KERNEL)), \
	$(error there is no kernel $(k); choose from $(ALL_KERNELS)))

# One compiler cache serves every checkout.
export PATH := /usr/lib/ccache:$(PATH)
export CCACHE_DIR := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ib_steward/ccache
export CCACHE_NOHASHDIR := 1
export CCACHE_DEPEND := 1

NEED := tests/vm/need.sh
CACHED := tests/vm/cache.sh
SUBMAKE = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

include tests/build.mk

# $(call select,PATTERNS,FILES): the files whose name or folder matches.
select = $(foreach f,$(2),$(if $(filter $(1),$(basename $(notdir $(f))) \
	$(notdir $(patsubst %/,%,$(dir $(f))))),$(f)))

# The unit tests go with the stock kernels, and each guard with the kernel it uses.
HOST_SUITES := $(strip $(call select,$(SUITES), \
	$(if $(filter debug,$(KERNELS)),tests/guards/sanitizers.sh) \
	$(if $(filter-out debug,$(KERNELS)),$(wildcard tests/unit/*.c tests/unit/*.sh)) \
	$(if $(filter 6.12,$(KERNELS)),tests/guards/library.sh tests/guards/runner.sh)))
GUEST_SUITES := $(strip $(call select,$(SUITES), \
	$(wildcard tests/selftests/*.c tests/selftests/*.sh)))

HOST_NEEDS := $(patsubst tests/%.c,build/$(VARIANT)/%,$(filter %.c,$(HOST_SUITES))) \
	$(if $(filter tests/unit/%.sh,$(HOST_SUITES)),build/$(VARIANT)/ibsteward) \
	$(if $(filter %/snapshot_memory.sh,$(HOST_SUITES)),build/tool/ibsteward) \
	$(if $(filter %/runner.sh,$(HOST_SUITES)),$(call guest_of,6.12)) \
	$(if $(filter %/sanitizers.sh,$(HOST_SUITES)),$(call guest_of,debug))
GUEST_NEEDS := $(if $(GUEST_SUITES),$(call guest_of,$(KERNELS)))

.PHONY: test test-debug test-kernels test-install soak bench run demo shell lint uapi fuzz coverage

test:
	@$(NEED) build guest $(filter debug,$(KERNELS))
	@$(SUBMAKE) prepare NEEDS='$(HOST_NEEDS) $(GUEST_NEEDS)'
	@tests/vm/run.sh $(RUN_FLAGS) -k '$(KERNELS)' $(HOST_SUITES) $(GUEST_SUITES)

test-debug:
	@$(MAKE) test KERNELS=debug RUN_FLAGS=-a

test-kernels:
	@$(MAKE) test KERNELS='5.10 6.1 newest' RUN_FLAGS=-a HOST_SUITES=

test-install:
	@$(NEED) build guest deb rpm install
	@$(SUBMAKE) build/6.1/fabric/built
	@tests/vm/run.sh tests/install/packages.sh tests/install/versions.sh

soak:
	@$(MAKE) test SOAK=1 KERNELS='$(if $(filter file,$(origin KERNELS)),6.1 6.12 debug,$(KERNELS))' \
		HOST_SUITES= GUEST_SUITES="$$(grep -lw SOAK $(GUEST_SUITES) </dev/null | xargs)"

# $(call in_guest,OPTIONS SCRIPT)
define in_guest
	@$(NEED) build guest $(filter debug,$(KERNEL))
	@$(SUBMAKE) prepare NEEDS='$(call guest_of,$(KERNEL))'
	@tests/vm/guest.sh -k $(KERNEL) $(1)
endef

run:
	+$(call in_guest,$(or $(SCRIPT),$(error usage: make run SCRIPT=file)) $(ARGS))

demo:
	+$(call in_guest,tests/vm/demo.sh)

shell:
	+$(call in_guest,-i tests/vm/demo.sh shell)

bench:
	@$(NEED) build guest
	@$(SUBMAKE) prepare NEEDS='$(call guest_of,$(KERNEL))'
	@$(foreach b,$(or $(strip $(call select,$(BENCHES),$(wildcard tests/bench/*.sh))), \
		$(error no benchmark matches $(BENCHES))), \
		echo "== $(b)" && tests/vm/guest.sh -r -k $(KERNEL) $(b) $(ARGS) &&) true

# The report is wanted even if a test failed.
coverage:
	@$(NEED) debug
	@rm -rf build/results/gcov; mkdir -p build/cov; find build/cov -name '*.gcda' -delete
	@$(MAKE) test KERNELS=gcov VARIANT=cov RUN_FLAGS=-a; status=$$?; \
		tests/vm/coverage.sh && exit $$status

FUZZ_PROGRAMS = $(patsubst tests/%.c,build/libfuzzer/%,$(call select,$(FUZZERS),$(FUZZ_SOURCES)))

fuzz:
	@$(NEED) build guest fuzz
	@$(SUBMAKE) $(or $(FUZZ_PROGRAMS:=.run),$(error no fuzzer matches $(FUZZERS)))

# The corpus grows from run to run. NAME.seeds/ and NAME.dict are optional.
build/libfuzzer/fuzz/%.run: build/libfuzzer/fuzz/% FORCE
	@mkdir -p $<.corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -close_fd_mask=3 -artifact_prefix=$<- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
		$<.corpus $(wildcard tests/fuzz/$*.seeds) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(grep DONE $<.log)"

# FILES= narrows the checks to some files, CHECKS= to some checks.
lint:
	@$(NEED) build lint
	+@CHECKS='$(CHECKS)' tests/lint/lint.sh $(FILES)

uapi:
	@$(NEED) lint
	@tests/lint/uapi.sh --write
