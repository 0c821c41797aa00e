#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Build the packages, then boot a real Debian again and again while node.sh
# installs, upgrades and removes them there. Each boot keeps its disk, so
# TESTS= can repeat any of them alone.
# host-timeout: 7200

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/sources.sh"
. "$SRC/tests/vm/common.sh"
. "$SRC/tests/vm/qemu.sh"

WORK=$SRC/build/install
ROOT=$WORK/root
ROOT_CCACHE=$CACHE/ccache-install
VERSION=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$SRC/dkms.conf")
NEXT=$VERSION.1
RELEASED=1.1.0
RELEASED_COMMIT=89733f0
export MAKEFLAGS=-j$JOBS

# logged NAME COMMAND...
logged() {
	"${@:2}" &>"$WORK/$1.log" || fail "$(tail -n 30 "$WORK/$1.log")"
}

suite_setup() {
	DEBIAN=$(cached debian)
	KERNEL_ENTRY=$(cached kernel 6.1)
	RELEASE=$(<"$KERNEL_ENTRY/release")
}

has_release() {
	git -C "$SRC" cat-file -e "$RELEASED_COMMIT^{commit}" 2>/dev/null
}

test_packages_are_built() {
	local version

	rm -rf "$WORK"
	for version in "$VERSION" "$NEXT"; do
		copy_sources "$WORK/$version"
		sed -i "/^PACKAGE_VERSION\|^ib-steward/s/$VERSION/$version/" \
			"$WORK/$version"/{dkms.conf,debian/changelog}
		logged "deb-$version" make -C "$WORK/$version" deb
	done
}

test_lintian_finds_nothing() {
	assert_status 0 lintian --allow-root --fail-on error,warning "$WORK/$VERSION"/build/deb/*.changes
}

# The suite "install" follows the links, which compression would break.
test_packaged_manual_is_not_compressed() {
	assert_status 0 dpkg-deb -c "$WORK/$VERSION"/build/deb/ibsteward_*.deb
	assert_contains "$stdout" /doc/ibsteward/README.md$'\n'
	assert_eq "$(grep -o '[^/]*/doc/.*\.gz$' <<<"$stdout")" share/doc/ibsteward/changelog.gz
}

test_every_systemctl_line_of_the_manual_is_run() {
	local lines line

	lines=$(grep -h -o 'systemctl [^`]*' "$SRC"/README.md "$SRC"/Documentation/*.rst)
	while read -r line; do
		assert grep -q "as_documented '.*$line'" "$SRC/tests/install/node.sh"
	done <<<"$lines"
}

# Print the files of a list that matter, as both kinds of package name them.
comparable() {
	sed -E 's,^\./,/,; s,^/lib,/usr/lib,; s,\.gz$,,' |
		grep -v -E '/$|build-id|/(changelog|copyright|COPYING)$' | sort
}

test_rpms_hold_what_the_debs_hold() {
	local debs rpms deb

	logged rpm make -C "$WORK/$VERSION" rpm
	debs=$(for deb in "$WORK/$VERSION"/build/deb/{ibsteward,ib-steward-dkms}_*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -t
	done | comparable)
	rpms=$(rpm --dbpath "$TMP/rpmdb" -qp --qf '[%{FILEMODES:perms} %{FILENAMES}\n]' \
		"$WORK/$VERSION"/build/rpm/RPMS/*/{ibsteward,ib-steward-dkms}-"$VERSION"-*.rpm |
		sed -n 's/^[^d][^ ]* //p' | comparable)
	assert_contains "$debs" "/usr/src/ib_steward-$VERSION/kernel/main.c"
	assert_lacks "$debs" /tests/
	assert diff <(echo "$debs") <(echo "$rpms")
}

# in_root SCRIPT: on the host's CPU, in namespaces of its own.
in_root() {
	# shellcheck disable=SC2016
	unshare --map-root-user --mount sh -c 'mount --rbind /dev "$0/dev" &&
		mount --bind "$2" "$0/var/cache/ccache" &&
		exec chroot "$0" env -i PATH=/usr/lib/ccache:/usr/sbin:/usr/bin bash -e -c "$1"' \
		"$ROOT" "$1" "$ROOT_CCACHE"
}

# An emulated CPU would compile for an hour. So the root's own compiler builds
# the clone here, and fills a compiler cache for the builds that DKMS will run.
compile_ahead() {
	local deb version folder

	mkdir -p "$ROOT_CCACHE" "$ROOT/var/cache/ccache"
	printf '%s\n' 'cache_dir = /var/cache/ccache' 'max_size = 500M' 'depend_mode = true' \
		'sloppiness = locale,file_stat_matches,file_stat_matches_ctime,include_file_ctime,include_file_mtime' \
		>"$ROOT/etc/ccache.conf"
	for deb in "$ROOT"/srv/debs/ib-steward-dkms_*.deb; do
		version=$(dpkg-deb -f "$deb" Version)
		folder=/var/lib/dkms/ib_steward/$version/build
		dpkg-deb -x "$deb" "$TMP/dkms"
		mkdir -p "$ROOT${folder%/*}"
		mv "$TMP/dkms/usr/src/ib_steward-$version" "$ROOT$folder"
		in_root "make -C $folder -j$JOBS module KDIR=/lib/modules/$RELEASE/build
			rm -r /var/lib/dkms/ib_steward"
	done
	git clone -q --bare "file://$SRC" "$ROOT/srv/ib_steward.git"
	in_root "git clone -q file:///srv/ib_steward.git /root/ib_steward
		make -C /root/ib_steward -j$JOBS all man KDIR=/lib/modules/$RELEASE/build"
	cp -a "$ROOT_CCACHE/." "$ROOT/var/cache/ccache"
}

# The test fabric loads at boot, as an adapter's driver would.
add_test_rig() {
	install -D -t "$ROOT/lib/modules/$RELEASE/extra" \
		"$SRC/build/6.1/fabric/src/tests/fabric/ib_softfab.ko"
	depmod -b "$ROOT" "$RELEASE"
	echo ib_softfab >"$ROOT/etc/modules-load.d/fabric.conf"
	echo 'options ib_softfab spines=1 uplinks=2' >"$ROOT/etc/modprobe.d/fabric.conf"
	tar -c -C "$(cached prometheus)/root" . | tar -x -C "$ROOT" --keep-directory-symlink
	cat >"$ROOT/etc/systemd/system/node-test.service" <<-END
		[Unit]
		Wants=multi-user.target
		After=multi-user.target
		SuccessAction=reboot
		FailureAction=reboot
		[Service]
		Type=oneshot
		Environment=SRC=/srv KSELFTEST_DIR=/srv KERNEL=6.1
		Environment=RELEASED=$RELEASED OLD=$VERSION NEW=$NEXT HOME=/root
		PassEnvironment=STEPS
		IgnoreSIGPIPE=no
		ExecStart=tar -x -f /dev/vdb -C /srv
		ExecStart=bash -c '{ stty raw <&1; bash /srv/tests/install/node.sh; } >/dev/ttyS1 2>&1'
	END
}

test_disk_is_made() {
	rm -rf "$ROOT" "$WORK/disk"
	cp -a "$DEBIAN/root" "$ROOT"
	install -D -t "$ROOT/srv/debs" "$WORK"/*/build/deb/{ibsteward,ib-steward-dkms}_*.deb
	! has_release || cp "$(cached release $RELEASED_COMMIT)"/*.deb "$ROOT/srv/debs"
	logged compile compile_ahead
	add_test_rig
	logged mkfs unshare --map-root-user mkfs.ext4 -q -d "$ROOT" "$WORK/disk" 4G
}

# boot NAME AFTER STEP...: run these tests of node.sh, between a boot and a reboot,
# on the disk that the boot AFTER has left, or with "." on a new one.
# One CPU: two can hang QEMU while the booting kernel patches its own code.
boot() {
	local dir=$WORK/$1 steps=${*:3} counts options

	options="systemd.unit=node-test.service systemd.mask=getty.target STEPS=${steps// /,}"
	options+=" systemd.show_status=error softlockup_panic=1"
	rm -rf "$dir"
	mkdir "$dir"
	cp --reflink=auto "$WORK/$2/disk" "$dir"
	tar -c -f "$dir/tests.tar" -C "$SRC" tests/install tests/selftests/lib Documentation \
		-C "$KSELFTEST_DIR" ktap_helpers.sh
	take_slots 1
	timeout --foreground 3000 qemu-system-x86_64 -accel tcg -m 1536 -nodefaults \
		-display none -no-reboot -kernel "$KERNEL_ENTRY/vmlinux" -initrd "$DEBIAN/layer.cpio" \
		-drive "file=$dir/disk,format=raw,if=virtio,cache=unsafe" \
		-serial "file:$dir/console.log" -serial "file:$dir/output" \
		-drive "file=$dir/tests.tar,format=raw,if=virtio,readonly=on" \
		-append "console=ttyS0 loglevel=5 panic=-1 reboot=t mitigations=off norandmaps $options"
	counts=$(awk -v status=0 -v dir="$dir" -f "$SRC/tests/vm/verdict.awk" "$dir/output")
	assert_eq "$counts" "$(($# - 2)) 0 0" "$(cat "$dir/output")"
	refute grep -a -E 'WARNING:|BUG:|Call Trace' "$dir/console.log"
}

test_packages_install() {
	boot install . install_packages start_without_a_reboot blacklist_stops_the_loading
}

test_prometheus_alerts() {
	boot prometheus install node_works metrics_timer links_timer prometheus_takes_both_files \
		alerts_fire alerts_last alerts_outlast_an_sm_outage alerts_resolve
}

test_packages_work_after_a_reboot_and_upgrade() {
	boot upgrade install node_works driver_reload renamed_device history_outlasts_a_reload \
		events_reach_the_journal metrics_timer upgrade_packages reload_takes_the_new_module \
		evidence_outlasts_a_reload errors_come_just_before_the_shutdown
}

test_upgrade_works_and_packages_give_way_to_a_clone() {
	boot remove upgrade module_is_new evidence_outlasts_a_reboot history_outlasts_a_reboot \
		failure_gets_another_try node_works metrics_folder purge_packages install_clone
}

test_clone_works_and_goes() {
	boot clone remove node_works metrics_timer upgrade_clone uninstall_clone dkms_takes_a_clone
}

test_upgrade_from_the_last_release() {
	has_release || skip "this clone lacks commit $RELEASED_COMMIT, which is release $RELEASED"
	boot release . release_is_at_work release_is_upgraded release_s_evidence_is_kept \
		release_s_reading_is_kept release_s_rollback_is_finished
}

run_tests
