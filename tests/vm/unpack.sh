# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What recipes are written with. apt runs on a private state directory with an
# empty package database: it needs no root and cannot change the host.

APT=$CACHE/apt
APT_OPTIONS=(
	-o "Dir::State=$APT" -o "Dir::State::status=$APT/status"
	-o "Dir::Cache=$APT" -o Dir::Cache::pkgcache=pkgcache.bin
	-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1
	-o APT::Install-Recommends=0 -o Acquire::Retries=3
)

apt_refresh() (
	take_lock apt
	[[ -z $(find "$APT/status" -mmin -720 2>/dev/null) ]] || return 0
	mkdir -p "$APT/lists/partial" "$APT/archives/partial"
	apt-get "${APT_OPTIONS[@]}" -qq update >&2
	: >"$APT/status"
)

# depends PACKAGE REGEX: print the direct dependencies that match.
depends() {
	apt_refresh
	apt-cache "${APT_OPTIONS[@]}" depends "$1" |
		sed -n 's/^ *Depends: //p' | grep -E "$2" ||
		die "apt knows no $1; the tests need Debian 12's sources, security included"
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
		-exec env LD_LIBRARY_PATH="$libdir" ldd {} + 2>/dev/null |
		awk '$2 == "=>" { print $1 }' | sort -u >libraries || true
	(cd "$libdir" && xargs -r cp -L --remove-destination \
		-t "$WORK/layer/usr/lib/x86_64-linux-gnu") <libraries
}

# pack_layer: archive ./layer as a part of a guest's initramfs.
pack_layer() {
	(cd layer && find . | cpio --quiet -o -H newc -R 0:0) >"$ENTRY/layer.cpio"
}
