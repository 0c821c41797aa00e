#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: need.sh GROUP...
#
# Install the build tools that the host lacks. Nothing listed here starts a
# service or touches the boot; what would is unpacked into the cache instead.
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"

declare -A PACKAGES=(
	[build]="gcc ccache libc6-dev binutils pkgconf libnl-genl-3-dev libjansson-dev libelf1 xz-utils"
	[guest]="qemu-system-x86 cpio kmod zstd jq scdoc python3-yaml"
	[debug]="bc bison flex libelf-dev perl"
	[lint]="git sparse shellcheck perl python3-yaml python3-jsonschema"
	[fuzz]="clang libclang-rt-14-dev"
	[deb]="build-essential debhelper dh-dkms scdoc"
	[rpm]="rpm scdoc"
	[install]="git mmdebstrap uidmap e2fsprogs lintian"
)

wanted=()
for group; do
	read -r -a names <<<"${PACKAGES[$group]}"
	wanted+=("${names[@]}")
done

if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
	die "this target runs on Debian 12, whose kernels and packages it fetches;" \
		"use a container of it, where it will install: ${wanted[*]}"
fi

mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) \
	<(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
		sed -n 's/^installed //p' | sort -u))
((${#missing[@]})) || exit 0

sudo=()
if ((EUID)); then
	command -v sudo >/dev/null ||
		die "there is no sudo; as root, run: apt-get install ${missing[*]}"
	sudo=(sudo)
fi
say "Installing with ${sudo[*]/%/ }apt-get: ${missing[*]}"
"${sudo[@]}" apt-get -qq update
"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
	install --no-install-recommends "${missing[@]}"
