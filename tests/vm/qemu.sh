# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# The machine, as guest.sh describes it in $kernel, $version, $clock, $memory,
# $append, $layers, $peer and $limit. Booting takes an emulated CPU ten seconds,
# so each kind of machine boots once, and every run resumes a snapshot of it.

# The disk brings a cpio archive in, and takes a tar archive out from here on.
DISK_OUT_MB=1024

# take_slots COUNT: at most one guest more than cores runs on this host. Only
# the head of the queue polls.
take_slots() {
	local count=$1 slots queue slot fd

	slots=$(($(nproc) + 1))
	mkdir -p "$CACHE/locks"
	exec {queue}>"$CACHE/locks/queue"
	flock "$queue"
	for ((slot = 0; count; slot = (slot + 1) % slots)); do
		exec {fd}>"$CACHE/locks/slot$slot"
		if flock -w 0.1 "$fd"; then
			count=$((count - 1))
		else
			exec {fd}>&-
		fi
	done
	exec {queue}>&-
}

archive() {
	(cd "$1" && find -L . -mindepth 1 ! -name '*.o' ! -name '.*' |
		cpio --quiet -o -L -H newc -R 0:0)
}

# machine ROLE CONSOLE OUTPUT DIR: set $qemu. ttyS0 is the kernel's, ttyS1 the
# command's; ttyS2 and eth0 lead to the other guest.
machine() {
	local other=peer number=1 cable newer

	qemu=(qemu-system-x86_64 -m "$memory" -nodefaults -display none -no-reboot)
	if [[ $clock == virtual ]]; then
		# One instruction is 1 ns, and an idle CPU jumps to its next timer.
		qemu+=(-accel tcg -icount 'shift=0,sleep=off' -rtc clock=vm)
		# With an HPET, idle time passes ten times more slowly under QEMU 10.
		qemu+=(-machine hpet=off)
	elif [[ $peer ]]; then
		qemu+=(-accel tcg)
	else
		qemu+=(-accel 'tcg,thread=multi' -smp 2)
		# Before 8.1, QEMU can crash a guest that has two CPUs.
		if [[ $(host_release) == bookworm ]]; then
			newer=$(cached qemu)
			qemu[0]=$newer/usr/bin/${qemu[0]}
			qemu+=(-L "$newer/usr/share/seabios" -L "$newer/usr/share/qemu")
		fi
	fi
	qemu+=(-serial "file:$2" -serial "$3"
		-drive "file=$4/$1.disk,format=raw,if=virtio,cache=unsafe")
	[[ $peer ]] || return 0

	[[ $1 == main ]] || other=main number=2
	cable="local.type=unix,local.path=$4/$1.net,remote.type=unix,remote.path=$4/$other.net"
	qemu+=(-serial "pipe:$4/$1" -netdev "dgram,id=cable,$cable"
		-device "virtio-net-pci,netdev=cable,romfile=,mac=52:54:00:00:00:0$number")
}

# wire_up DIR: the files that machine() names.
wire_up() {
	mkdir -p "$1"
	truncate -s $((2 * DISK_OUT_MB))M "$1"/{main,peer}.disk
	mkfifo "$1"/main.{in,out}
	ln -s main.in "$1/peer.out"
	ln -s main.out "$1/peer.in"
}

kernel_arguments() {
	echo -n "console=ttyS0 loglevel=5 panic=-1 oops=panic reboot=t ROLE=$1"
	echo -n " mitigations=off cryptomgr.notests no_timer_check tsc=reliable"
	[[ $clock != virtual ]] || echo -n " tsc_early_khz=1000000"
	# In real time, the debug kernel is too slow for ACPI's interrupt routing method.
	[[ $clock == virtual || $version == [0-9]* ]] || echo -n " pci=noacpi"
	echo " $append"
}

# boot_and_save ROLE SNAPSHOT: leaves no snapshot if the guest does not boot.
boot_and_save() {
	local dir=$tmp/boot-$1

	rm -rf "$dir"
	wire_up "$dir"
	mkfifo "$dir/ready"
	mkdir "$dir/root"
	ln -s "$TOP/tests/vm/boot" "$dir/root/init"
	ln -s "$BUILD/$kernel/root/usr" "$dir/root"
	{ cat "${layers[@]}" && archive "$dir/root"; } >"$dir/initramfs"

	machine "$1" "$2.log" "file:$dir/ready" "$dir"
	{
		grep -q ready "$dir/ready" || exit 0
		printf '%s\n' 'migrate_set_parameter max-bandwidth 100G' \
			"migrate \"exec:cat >'$dir/state'\"" 'info migrate' quit
	} | timeout --foreground 300 "${qemu[@]}" -kernel "$BUILD/$kernel/vmlinux" \
		-initrd "$dir/initramfs" -append "$(kernel_arguments "$1")" \
		-monitor stdio >"$dir/monitor" || true
	grep -q -i 'status:[[:space:]]*completed' "$dir/monitor" || return 0
	mv "$dir/state" "$2.new"
	mv "$2.new" "$2"
}

# snapshot ROLE: print the path of this machine's snapshot, making it if need be.
snapshot() {
	local key path

	machine "$1" console output dir
	key=$({
		echo "${qemu[*]} ${layers[*]}"
		kernel_arguments "$1"
		stat -L -c '%s %Y' "$BUILD/$kernel/vmlinux" "$(command -v "${qemu[0]}")"
		cat "$TOP/tests/vm/boot"
	} | sha256sum)
	path=$CACHE/snapshots/${key:0:16}
	if [[ ! -e $path ]]; then
		take_lock "${key:0:16}"
		mkdir -p "$CACHE/snapshots"
		find "$CACHE/snapshots" -type f -mtime +14 -delete
		[[ -e $path ]] || boot_and_save "$1" "$path"
		[[ -e $path ]] || die "the guest did not boot; see $path.log"
	fi
	touch "$path" "$path.log"
	echo "$path"
}

# resume ROLE SNAPSHOT CONSOLE OUTPUT [QEMU-ARG...]: replaces this shell.
resume() {
	machine "$1" "$3" "$4" "$tmp"
	exec timeout --foreground -k 5 "$limit" "${qemu[@]}" "${@:5}" -incoming fd:7 7<"$2"
}
