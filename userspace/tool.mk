# SPDX-License-Identifier: GPL-2.0-only

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

TOOL_SOURCES := $(sort $(shell find userspace -name '*.c') $(wildcard kernel/schema/*.c kernel/judge/*.c))
TOOL_PACKAGES := libnl-genl-3.0 jansson

WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wvla -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers
TOOL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DIBSTEWARD_VERSION='"$(VERSION)"' \
	-I. -iquote kernel -Iuapi -Iuserspace/include -MMD -MP $(WARNINGS) $(CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(TOOL_PACKAGES)))
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) -lm

# $(call tool_variant,NAME,COMPILER AND FLAGS): rules for build/NAME/ibsteward,
# and for build/NAME/tool.a, which is all of it but main().
define tool_variant
$(1)_CC = $(2)
$(1)_OBJECTS := $(TOOL_SOURCES:%.c=build/$(1)/%.o)
-include $$($(1)_OBJECTS:.o=.d)

build/$(1)/%.o: %.c dkms.conf
	$$(call show,CC) $$($(1)_CC) $$(TOOL_CFLAGS) -c -o $$@ $$<

build/$(1)/ibsteward: $$($(1)_OBJECTS)
	$$(call show,LD) $$($(1)_CC) $$(LDFLAGS) -o $$@ $$^ $$(TOOL_LIBS)

build/$(1)/tool.a: $$(filter-out %/main.o,$$($(1)_OBJECTS))
	$$(call show,AR) rm -f $$@; $$(AR) rcs $$@ $$^
endef

$(eval $(call tool_variant,tool,$$(CC) $$(CFLAGS)))

ibsteward: build/tool/ibsteward
	$(Q)cp -f $< $@
