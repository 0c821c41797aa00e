#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make install" puts where, and that "make uninstall" takes it all away.

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/sources.sh"

suite_setup() {
	copy_sources "$TMP/sources"
	cd "$TMP/sources" || return
	cp "$IBSTEWARD" ibsteward
	cc -g -c -x c -o ib_steward.ko - <<<'static int hidden; int *init_module(void) { return &hidden; }'
	install -D /dev/stdin Documentation/man/sample.5.scd <<<'sample(5)'
	ROOT=$TMP/root
}

# stage TARGET [VARIABLE=VALUE...]: the tool and the module count as built.
stage() {
	assert_status 0 make -o ibsteward -o module DESTDIR="$ROOT" PREFIX=/opt/ib RELEASE=9.9 "$@"
}

setup() {
	rm -rf "$ROOT"
	umask 077
}

test_files_land_under_the_prefix() {
	local file

	stage install-tool
	stage install-module
	for file in bin/ibsteward include/ib_steward.h lib/udev/rules.d/90-ibsteward.rules \
		lib/modprobe.d/ibsteward-modprobe.conf lib/ibsteward/unload \
		lib/systemd/system/ibsteward{,@,-metrics}.service \
		share/{bash-completion/completions/ibsteward,doc/ibsteward/examples/boot.conf} \
		share/man/man5/sample.5; do
		assert test -s "$ROOT/opt/ib/$file"
	done
	assert_eq "$(find "$ROOT" -type f ! -path "$ROOT/opt/ib/*")" \
		"$ROOT/lib/modules/9.9/updates/ib_steward.ko"
	assert_eq "$(find "$ROOT" -mindepth 1 ! -perm -o=r)" '' 'unreadable'
}

# RHEL 8 reads neither kind from /usr/local. Elsewhere, a rule left there would win.
test_rules_stay_out_of_usr_local() {
	local prefix

	for prefix in /usr/local /usr/local/; do
		install -D /dev/null "$ROOT/usr/local/lib/udev/rules.d/90-ibsteward.rules"
		stage install-tool PREFIX=$prefix
		assert_eq "$(find "$ROOT" -name '*.rules')" "$ROOT/lib/udev/rules.d/90-ibsteward.rules"
		assert test -s "$ROOT/lib/modprobe.d/ibsteward-modprobe.conf"
		stage uninstall PREFIX=$prefix
		assert_eq "$(find "$ROOT" ! -type d)" ''
	done
}

test_module_loses_its_debug_information_but_not_its_symbols() {
	stage install-module
	assert_contains "$(readelf -S ib_steward.ko)" .debug_info
	assert_status 0 readelf -S -s "$ROOT/lib/modules/9.9/updates/ib_steward.ko"
	assert_lacks "$stdout" .debug_
	assert_contains "$stdout" hidden
}

test_users_get_their_pages_and_every_link_works() {
	local links link

	stage install-tool
	cd "$ROOT/opt/ib/share/doc/ibsteward" || return
	assert_eq "$(compgen -G 'design*' || compgen -G 'test*' || true)" '' "the developers' pages"
	assert test -x examples/slurm-health-check.sh
	links=$(grep -r -h -o -P '(?<=<)[^ >]+(?=>`_)|(?<=\]\()[^ )#]+' --include='*.rst' --include='*.md' .)
	assert_contains "$links" guide.rst
	for link in $links README.md netlink/specs/ib_steward.yaml; do
		assert test -e "$link"
	done
}

test_units_name_installed_programs() {
	local program count=0

	stage install-tool
	while read -r program _; do
		assert test -x "$ROOT$program"
		count=$((count + 1))
	done < <(sed -n 's/^ExecSt\(art\|op\)=-\?//p' "$ROOT"/opt/ib/lib/systemd/system/*)
	assert_eq "$count" 6
	refute grep -r -l -E "@[A-Z]+@|$ROOT" "$ROOT/opt/ib/lib"
}

test_each_command_has_a_page_under_its_name() {
	local command commands

	stage install-tool
	mapfile -t commands < <("$IBSTEWARD" --help | sed -nE 's/^  ([a-z]+( [a-z-]+)?) .*/\1/p' |
		sed -E 's/^(ib[a-z]+) .*/\1/')
	assert_contains "${commands[*]}" 'cc undo'
	for command in "${commands[@]}" port config; do
		assert grep -qF "ibsteward $command" "$ROOT/opt/ib/share/man/man8/ibsteward-${command// /-}.8"
	done
}

test_old_names_stay_out_of_the_path() {
	local name

	stage install-tool
	assert_eq "$(ls "$ROOT/opt/ib/bin")" ibsteward
	for name in ibccconfig ibccquery ibsendtrap; do
		run "$ROOT/opt/ib/lib/ibsteward/compat/$name" --help
		assert_contains "$stdout$stderr" "$name [options]"
	done
}

test_settings_folder_is_made_but_never_changed() {
	stage install-tool
	assert chmod 700 "$ROOT/etc/ibsteward"
	touch "$ROOT/etc/ibsteward/cc.key"
	stage install-tool
	stage uninstall
	assert_eq "$(stat -c %a "$ROOT/etc/ibsteward") $(ls "$ROOT/etc/ibsteward")" '700 cc.key'
}

test_uninstall_leaves_only_what_is_not_ours() {
	stage install-tool
	stage install-module
	touch "$ROOT/opt/ib/share/doc/ibsteward/notes"
	stage uninstall
	assert_eq "$(find "$ROOT" ! -type d)" "$ROOT/opt/ib/share/doc/ibsteward/notes"
}

test_dkms_gets_the_module_alone() {
	stage install-dkms
	cd "$ROOT"/usr/src/ib_steward-* || return
	assert_eq "$(echo *)" 'Kbuild Makefile dkms.conf kernel uapi'
	assert_status 0 make clean
	# Current DKMS calls it deprecated.
	refute grep CLEAN dkms.conf
}

test_versions_agree() {
	local version

	version=$("$IBSTEWARD" --version)
	assert_contains "$(head -n 1 debian/changelog)" "(${version#* })"
	assert_eq "$(sed -n 's/^Version: *//p' userspace/ib_steward.spec)" "${version#* }"
}

run_tests
