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
	[build]="gcc gcc-12 ccache libc6-dev binutils pkgconf libnl-genl-3-dev libjansson-dev xz-utils"
	[guest]="git qemu-system-x86 cpio kmod zstd jq scdoc python3-yaml clustershell"
	[debug]="bc bison flex libelf-dev perl"
	[lint]="git sparse shellcheck perl python3-yaml python3-jsonschema cpio"
	[fuzz]="clang libclang-rt-dev"
	[deb]="build-essential debhelper dh-dkms scdoc"
	[rpm]="rpm scdoc"
	[install]="git mmdebstrap uidmap e2fsprogs lintian"
)

wanted=()
for group; do
	read -r -a names <<<"${PACKAGES[$group]}"
	wanted+=("${names[@]}")
done

case $(host_release)/$(uname -m) in
bookworm/x86_64) wanted+=(libelf1) ;;
trixie/x86_64) wanted+=(libelf1t64) ;;
*)
	die "this target runs on Debian 12 or 13 on x86-64; use a container of either," \
		"where it will install: ${wanted[*]}"
	;;
esac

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

install_missing() {
	"${sudo[@]}" apt-get -q update
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=600 \
		install --no-install-recommends "${missing[@]}"
}

step "Installing with ${sudo[*]/%/ }apt-get: ${missing[*]}" install_missing
