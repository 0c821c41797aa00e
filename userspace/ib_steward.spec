# SPDX-License-Identifier: GPL-2.0-only

%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}
%{!?_udevrulesdir:%global _udevrulesdir /usr/lib/udev/rules.d}
%global dkms_module -m ib_steward -v %{version}

Name:           ibsteward
Version:        2.0.0
Release:        1%{?dist}
Summary:        Traps, link watch, notices and congestion control for InfiniBand
License:        GPL-2.0-only
Source0:        ib_steward-%{version}.tar.gz
BuildRequires:  gcc make scdoc pkgconfig(libnl-genl-3.0) pkgconfig(jansson)
Recommends:     ib-steward-dkms iproute

%description
The command for the ib_steward kernel module, which sends traps, watches links,
subscribes to notices and applies congestion settings on InfiniBand and
Omni-Path. It takes the place of ibsendtrap, ibccconfig and ibccquery.

%package -n ib-steward-dkms
Summary:        Source of the ib_steward kernel module, for DKMS
BuildArch:      noarch
Requires:       dkms

%description -n ib-steward-dkms
The ib_steward kernel module, which DKMS builds for each installed kernel.

%prep
%setup -q -n ib_steward-%{version}

%build
make %{?_smp_mflags} ibsteward man CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}"

%install
make install-tool install-dkms DESTDIR=%{buildroot} PREFIX=%{_prefix} \
	UNITDIR=%{_unitdir} UDEVDIR=%{_udevrulesdir}

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
	systemctl disable --now ibsteward-metrics.timer ibsteward-links.timer ibsteward-events.service || :
	rm -f /var/lib/prometheus/node-exporter/ibsteward.prom /var/lib/prometheus/node-exporter/ibsteward-links.prom
fi

# On an upgrade the old module goes first, so the new one is built last of all.
%preun -n ib-steward-dkms
dkms remove %{dkms_module} --all || :

%posttrans -n ib-steward-dkms
dkms add %{dkms_module} || :
dkms install %{dkms_module} || echo "ib_steward was not built: install kernel-devel, then run 'dkms autoinstall'" >&2

%files
%license COPYING
%dir %{_sysconfdir}/ibsteward
%{_bindir}/ibsteward
%{_includedir}/ib_steward.h
%{_prefix}/lib/ibsteward
%{_prefix}/lib/modprobe.d/ibsteward-modprobe.conf
%{_unitdir}/ibsteward*
%{_udevrulesdir}/90-ibsteward.rules
%{_datadir}/bash-completion/completions/ibsteward
%{_datadir}/doc/ibsteward
%{_mandir}/man*/*

%files -n ib-steward-dkms
%license COPYING
/usr/src/ib_steward-%{version}
