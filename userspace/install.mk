# SPDX-License-Identifier: GPL-2.0-only

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
HELPERDIR ?= $(PREFIX)/lib/ibsteward
INCLUDEDIR ?= $(PREFIX)/include
UNITDIR ?= $(PREFIX)/lib/systemd/system
# RHEL 8's udev and modprobe do not look in /usr/local.
system_prefix := $(patsubst /usr/local,,$(PREFIX:/=))
UDEVDIR ?= $(system_prefix)/lib/udev/rules.d
MODPROBEDIR ?= $(system_prefix)/lib/modprobe.d
DOCDIR ?= $(DATADIR)/doc/ibsteward
MANDIR ?= $(DATADIR)/man
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
MODULEDIR ?= /lib/modules/$(RELEASE)/updates
DKMSDIR ?= /usr/src/ib_steward-$(VERSION)
STRIP ?= $(CROSS_COMPILE)strip

USER_PAGES := $(filter-out %/design.rst %/testing.rst %/test-fabric.rst,$(wildcard Documentation/*.rst))
MAN_PAGES := $(patsubst Documentation/man/%.scd,build/man/%,$(wildcard Documentation/man/*.scd))
UNITS := $(notdir $(wildcard userspace/systemd/*.service userspace/systemd/*.timer))
HELPERS := handover unload write-metrics
OLD_TOOLS := ibccconfig ibccquery ibsendtrap

man_path = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
# A page is also found under the name of each command in its synopsis.
man_links = $(filter-out $(notdir $(MAN_PAGES)),$(sort $(shell sed -nE \
	'/^. SYNOPSIS/,/^. [^S]/ s/^\*(ibsteward [a-z -]+)\*.*/\1.8/p' \
	Documentation/man/$(notdir $(1)).scd | tr ' ' -)))
# $(call install_filled,MODE,FILES,FOLDER): copy from userspace/systemd, filling in paths.
install_filled = install -d $(DESTDIR)$(3) && for file in $(2); do \
	sed 's,@BINDIR@,$(BINDIR),g; s,@HELPERDIR@,$(HELPERDIR),g' userspace/systemd/$$file | \
	install -m $(1) /dev/stdin $(DESTDIR)$(3)/$$file || exit; done
# The installed README lies beside the pages. What is not there loses its link.
readme_links = s,\[([^]]*)\]\((Documentation/(man|design|test)[^)]*|COPYING)\),\1,g; s,\]\(Documentation/,](,g
# Release 1.1.0 put its rule here, where it would hide the one in /lib.
shadowing_rule = $(DESTDIR)$(PREFIX)/lib/udev/rules.d/90-ibsteward.rules
run_depmod = $(if $(DESTDIR),,depmod $(RELEASE))
# $(call under_systemd,COMMAND): only as root, on the running system.
under_systemd = $(if $(DESTDIR),,$(if $(shell test -w /run/systemd/system && echo yes),$(1)))

.PHONY: man install install-tool install-module install-dkms uninstall deb rpm

man: $(MAN_PAGES)

build/man/%: Documentation/man/%.scd
	$(if $(shell command -v scdoc),,$(error the man pages need scdoc: install it))
	$(call show,SCDOC) scdoc <$< >$@

# Nothing is installed until everything has been built.
install: all man
	@$(MAKE) install-tool install-module

install-tool: ibsteward man
	install -D -m 755 ibsteward $(DESTDIR)$(BINDIR)/ibsteward
	install -D -m 644 uapi/ib_steward.h $(DESTDIR)$(INCLUDEDIR)/ib_steward.h
	install -D -m 644 userspace/completion.bash $(DESTDIR)$(COMPLETIONDIR)/ibsteward
	$(Q)$(foreach page,$(MAN_PAGES),install -D -m 644 $(page) $(call man_path,$(page)) && \
		$(foreach link,$(call man_links,$(page)),ln -sf $(notdir $(page)) $(call man_path,$(link)) &&)) true
	$(Q)$(call install_filled,755,$(HELPERS),$(HELPERDIR))
	$(Q)$(call install_filled,644,$(UNITS),$(UNITDIR))
	rm -f $(shadowing_rule)
	$(Q)$(call install_filled,644,90-ibsteward.rules,$(UDEVDIR))
	$(Q)$(call install_filled,644,ibsteward-modprobe.conf,$(MODPROBEDIR))
	install -d $(DESTDIR)$(HELPERDIR)/compat $(DESTDIR)$(DOCDIR)/examples
	$(Q)$(foreach name,$(OLD_TOOLS), \
		ln -sfr $(DESTDIR)$(BINDIR)/ibsteward $(DESTDIR)$(HELPERDIR)/compat/$(name) &&) true
	install -m 644 $(USER_PAGES) $(DESTDIR)$(DOCDIR)
	sed -E '$(readme_links)' README.md >$(DESTDIR)$(DOCDIR)/README.md
	cp -r $(addprefix Documentation/,examples ABI netlink) $(DESTDIR)$(DOCDIR)
	chmod -R u=rwX,go=rX $(DESTDIR)$(DOCDIR)
	-test -d $(DESTDIR)/etc/ibsteward || install -d $(DESTDIR)/etc/ibsteward
	$(call under_systemd,systemctl daemon-reload)

install-module: module
	install -D -m 644 ib_steward.ko $(DESTDIR)$(MODULEDIR)/ib_steward.ko
	$(STRIP) --strip-debug $(DESTDIR)$(MODULEDIR)/ib_steward.ko
	$(run_depmod)

install-dkms:
	$(Q)for file in Kbuild Makefile dkms.conf $$(find kernel uapi -name '*.[ch]'); do \
		install -D -m 644 $$file $(DESTDIR)$(DKMSDIR)/$$file || exit; done

# What is in /etc/ibsteward is the operator's, and stays.
uninstall:
	-$(call under_systemd,systemctl -q disable --now ibsteward-metrics.timer ibsteward-links.timer ibsteward-events.service)
	$(call under_systemd,rm -f /var/lib/prometheus/node-exporter/ibsteward.prom /var/lib/prometheus/node-exporter/ibsteward-links.prom)
	rm -f $(addprefix $(DESTDIR),$(BINDIR)/ibsteward $(INCLUDEDIR)/ib_steward.h \
		$(COMPLETIONDIR)/ibsteward $(UDEVDIR)/90-ibsteward.rules \
		$(MODPROBEDIR)/ibsteward-modprobe.conf \
		$(UNITS:%=$(UNITDIR)/%) $(HELPERS:%=$(HELPERDIR)/%) $(OLD_TOOLS:%=$(HELPERDIR)/compat/%) \
		$(patsubst %,$(DOCDIR)/%,README.md $(notdir $(USER_PAGES)))) \
		$(foreach page,$(MAN_PAGES),$(foreach name,$(page) $(call man_links,$(page)),$(call man_path,$(name))))
	rm -rf $(patsubst Documentation/%,$(DESTDIR)$(DOCDIR)/%,\
		$(wildcard Documentation/examples/*) Documentation/ABI Documentation/netlink)
	$(Q)for folder in $(HELPERDIR)/compat $(HELPERDIR) $(DOCDIR)/examples $(DOCDIR) /etc/ibsteward; do \
		rmdir $(DESTDIR)$$folder 2>/dev/null || true; done
	$(call under_systemd,systemctl daemon-reload)
	rm -f $(DESTDIR)$(MODULEDIR)/ib_steward.ko
	$(run_depmod)

# Packages are built from a copy, so that their clean rules leave build/ alone.
# $(call copy_sources,FOLDER)
copy_sources = mkdir -p $(1) && tar -c --exclude='*.o' --exclude='.*' Kbuild Makefile dkms.conf \
	COPYING README.md Documentation debian kernel uapi userspace | tar -x -C $(1)

# Elsewhere, the packaging tools name what is missing.
on_debian = $(filter bookworm/x86_64 trixie/x86_64,$(shell . /etc/os-release; echo $$VERSION_CODENAME/$$(uname -m)))

deb:
	$(if $(on_debian),@tests/vm/need.sh build deb)
	rm -rf build/deb
	$(Q)$(call copy_sources,build/deb/ib-steward)
	cd build/deb/ib-steward && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	@ls build/deb/*.deb

# Debian's rpm knows no installed package, so there it cannot check BuildRequires.
rpm:
	$(if $(on_debian),@tests/vm/need.sh build rpm)
	rm -rf build/rpm
	$(Q)$(call copy_sources,build/rpm/SOURCES/ib_steward-$(VERSION))
	cd build/rpm/SOURCES && tar -czf ib_steward-$(VERSION).tar.gz ib_steward-$(VERSION)
	MAKEFLAGS= rpmbuild -bb $(if $(wildcard /etc/debian_version),--nodeps) \
		--define '_topdir $(CURDIR)/build/rpm' userspace/ib_steward.spec
	@ls build/rpm/RPMS/*/*.rpm
