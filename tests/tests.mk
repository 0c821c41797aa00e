# SPDX-License-Identifier: GPL-2.0-only
#
# The targets of Documentation/testing.rst. Each first gets the programs it
# needs, and only then builds, in a second make.

KERNELS ?= 6.1 6.12
SUITES ?= %
BENCHES ?= %
KERNEL ?= $(if $(filter command line,$(origin KERNELS)),$(firstword $(KERNELS)),6.12)
JOBS ?= $(shell nproc)
export JOBS TESTS SOAK

NEED := tests/vm/need.sh
CACHED := tests/vm/cache.sh
SUBMAKE = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

include tests/build.mk

# $(call select,PATTERNS,FILES): the files whose name or folder matches.
select = $(foreach f,$(2),$(if $(filter $(1),$(basename $(notdir $(f))) \
	$(notdir $(patsubst %/,%,$(dir $(f))))),$(f)))

HOST_SUITES := $(strip $(call select,$(SUITES), \
	$(wildcard tests/unit/*.c tests/unit/*.sh tests/vm/guards/runner.sh)))
GUEST_SUITES := $(strip $(call select,$(SUITES), \
	$(wildcard tests/selftests/*.c tests/selftests/*.sh)))

HOST_NEEDS := $(patsubst tests/%.c,build/asan/%,$(filter %.c,$(HOST_SUITES))) \
	$(if $(filter tests/unit/%.sh,$(HOST_SUITES)),$(call tool_of,asan)) \
	$(if $(filter tests/vm/%,$(HOST_SUITES)),$(call guest_of,6.12))
GUEST_NEEDS := $(if $(GUEST_SUITES),$(call guest_of,$(KERNELS)))

.PHONY: test test-debug soak bench run demo shell

test:
	@$(NEED) build guest
	@$(SUBMAKE) nothing $(HOST_NEEDS) $(GUEST_NEEDS)
	@tests/vm/run.sh $(RUN_FLAGS) -k '$(KERNELS)' $(HOST_SUITES) $(GUEST_SUITES)

test-debug:
	@$(MAKE) test KERNELS=debug RUN_FLAGS=-a HOST_SUITES=

soak:
	@$(MAKE) test SOAK=1 KERNELS='$(if $(filter file,$(origin KERNELS)),6.1 6.12 debug,$(KERNELS))' \
		HOST_SUITES= GUEST_SUITES="$$(grep -lw SOAK $(GUEST_SUITES) </dev/null | xargs)"

# $(call in_guest,OPTIONS SCRIPT)
define in_guest
	@$(NEED) build guest
	@$(SUBMAKE) nothing $(call guest_of,$(KERNEL))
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
	@$(SUBMAKE) nothing $(call guest_of,$(KERNEL))
	@$(foreach b,$(or $(strip $(call select,$(BENCHES),$(wildcard tests/bench/*.sh))), \
		$(error no benchmark matches $(BENCHES))), \
		echo "== $(b)" && tests/vm/guest.sh -r -k $(KERNEL) $(b) $(ARGS) &&) true
