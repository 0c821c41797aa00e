# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What recipes are written with. apt runs on a private state directory with an
# empty package database: it needs no root and cannot change the host. Packages
# come from Debian 12, whatever the host runs, unless a recipe says otherwise.

# A program of another release runs only under the loader of its own C library.
LOADER=ld-linux-x86-64.so.2

# use_suite SUITE [FOREIGN-ARCHITECTURE]: the suite "host" is the host's own sources.
use_suite() {
	SUITE=$1
	APT=$CACHE/apt-$1${2:+-$2}
	APT_OPTIONS=(
		-o "Dir::State=$APT" -o "Dir::State::status=$APT/status"
		-o "Dir::Cache=$APT" -o Dir::Cache::pkgcache=pkgcache.bin
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1
		-o APT::Install-Recommends=0 -o Acquire::Retries=3 -o Acquire::Languages=none
		-o "APT::Architectures=amd64${2:+,$2}"
	)
	[[ $SUITE == host ]] || APT_OPTIONS+=(
		-o "Dir::Etc::SourceList=$APT/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null
		-o "APT::Default-Release=$(sed -n '/-backports$/p' <<<"$SUITE")"
	)
}

use_suite bookworm

# use_kernel KERNEL: go to the suite that has it, and name its headers in $HEADERS.
# shellcheck disable=SC2034
use_kernel() {
	HEADERS=linux-headers-amd64
	case $1 in
	5.10) use_suite bullseye ;;
	6.1) ;;
	6.12) HEADERS=linux-headers-6.12-amd64 ;;
	arm64) HEADERS=linux-headers-6.12-arm64:arm64 && use_suite bookworm arm64 ;;
	newest) use_suite trixie-backports ;;
	*) die "no such kernel: $1" ;;
	esac
}

# host_mirror LABEL: print where the host's apt gets the archive with this label.
host_mirror() (
	use_suite host
	apt_refresh
	# shellcheck disable=SC2016
	apt-get "${APT_OPTIONS[@]}" indextargets --format '$(REPO_URI)' "Label: $1" |
		sed -n '1s,/$,,p'
)

# Print the sources of $SUITE. Those of a release that has ended are not signed anew.
list_sources() {
	local release=${SUITE%-backports} mirror security=''

	mirror=${DEBIAN_MIRROR:-$(host_mirror Debian)}
	[[ $mirror ]] || die "apt's sources name no Debian mirror: set DEBIAN_MIRROR"
	[[ ${DEBIAN_MIRROR-} ]] || security=$(host_mirror Debian-Security)
	echo "deb $mirror $release main"
	echo "deb [check-valid-until=no] ${security:-$mirror-security} $release-security main"
	[[ $SUITE == "$release" ]] || echo "deb $mirror $SUITE main"
}

apt_refresh() (
	take_lock "${APT##*/}"
	[[ -z $(find "$APT/status" -mmin -720 2>/dev/null) ]] || return 0
	mkdir -p "$APT/lists/partial" "$APT/archives/partial"
	[[ $SUITE == host ]] || list_sources >"$APT/sources.list"
	apt-get "${APT_OPTIONS[@]}" -qq update >&2 || die "apt cannot read the $SUITE sources"
	: >"$APT/status"
)

# dependencies PACKAGE: print what it depends on directly.
dependencies() {
	apt_refresh
	apt-cache "${APT_OPTIONS[@]}" depends "$1" | sed -n 's/^ *Depends: <\?\([^>]*\).*/\1/p'
}

# depends PACKAGE REGEX: print the direct dependencies that match. There must be one.
depends() {
	dependencies "$1" | grep -E "$2" || die "Debian's $SUITE has no $1 that depends on $2"
}

# closure PACKAGE...: print the packages and all that they depend on.
closure() {
	apt_refresh
	apt-get "${APT_OPTIONS[@]}" -qq --simulate install "$@" |
		awk '$1 == "Inst" { print $2 }'
}

# unpack DIR PACKAGE...: extract the packages. None of their scripts is run.
unpack() {
	local dir=$1 debs deb

	shift
	apt_refresh
	debs=$(mktemp -d "$WORK/debs.XXXXXX")
	(cd "$debs" && apt-get "${APT_OPTIONS[@]}" -qq download "$@")
	mkdir -p "$dir"
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$dir" --keep-directory-symlink --no-same-owner
	done
	rm -r "$debs"
}

# skeleton DIR: lay out a root with a merged /usr.
skeleton() {
	mkdir -p "$1"/usr/{bin,lib/x86_64-linux-gnu,lib64}
	ln -sfn bin "$1/usr/sbin"
	ln -sfn usr/bin "$1/sbin"
	ln -sfn usr/bin "$1/bin"
	ln -sfn usr/lib "$1/lib"
	ln -sfn usr/lib64 "$1/lib64"
}

# unpack_root PACKAGE...: extract the packages and their libraries into ./root.
unpack_root() {
	local libraries

	libraries=$(closure "$@" | grep -E '^(lib|zlib)' | grep -v perl)
	skeleton root
	# shellcheck disable=SC2086
	unpack root "$@" $libraries
}

# pick PATTERN...: copy files from ./root to ./layer, with the libraries they
# load. A pattern without a slash names programs.
pick() {
	local libdir=$WORK/root/usr/lib/x86_64-linux-gnu pattern

	skeleton layer
	for pattern; do
		[[ $pattern == */* ]] || pattern=usr/bin/$pattern
		# shellcheck disable=SC2086
		(cd root && cp -a --parents $pattern ../layer)
	done
	find layer -type f \( -perm -100 -o -name '*.so*' \) \
		-exec "$libdir/$LOADER" --library-path "$libdir" --list {} \; 2>/dev/null |
		awk '$2 == "=>" && $1 !~ "^/" { print $1 }' | sort -u >libraries || true
	(cd "$libdir" && xargs -r cp -L --remove-destination \
		-t "$WORK/layer/usr/lib/x86_64-linux-gnu") <libraries
}

# bind_programs ROOT FOLDER...: have the programs in the folders run on this host
# with the libraries of ROOT, and find each other.
bind_programs() {
	local libdir=$1/usr/lib/x86_64-linux-gnu program real

	find "${@:2}" -type f -perm -100 ! -name '*.so*' >programs
	while read -r program; do
		cmp -s -n 4 "$program" /bin/sh || continue
		# It stays in its folder, by which gcc finds its helpers.
		real=$program.elf
		mv "$program" "$real"
		# Debian's objtool adds a suffix to its own name, and runs that.
		program=${program/.real-/.elf.real-}
		install /dev/stdin "$program" <<-END
			#!/bin/sh
			export PATH='$1/usr/bin':\$PATH
			exec '$libdir/$LOADER' --library-path '$libdir' '$real' "\$@"
		END
	done <programs
}

# pack_layer: archive ./layer as a part of a guest's initramfs.
pack_layer() {
	(cd layer && find . | cpio --quiet -o -H newc -R 0:0) >"$ENTRY/layer.cpio"
}
