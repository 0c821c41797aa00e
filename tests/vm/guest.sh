#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: guest.sh [-k KERNEL] [-o DIR] [-i] [-q] [-r] FILE [ARG...]
#
# Run a script, or the program built from a C file, in a guest that the file's
# "vm-" comments describe. Exits with its status, or with 125 and a reason in
# DIR/problem if the guest hung, died or logged a kernel warning.
#
#   -i  connect the terminal    -q  write DIR/output only    -r  real clock
set -euo pipefail
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"

SPLAT='WARNING:|BUG:|Oops|Call Trace:|UBSAN:|Kernel panic|INFO: (task|rcu)|unreferenced object'

kernel=6.12 dir='' mode=show clock=virtual
while getopts k:o:iqr option; do
	case $option in
	k) kernel=$OPTARG ;;
	o) dir=$OPTARG ;;
	i) mode=interactive clock=real ;;
	q) mode=quiet ;;
	r) clock=real ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
[[ -f ${1-} ]] || die "no such file: ${1-}"
file=$(realpath "$1")
shift
name=$(basename "${file%.*}")
dir=${dir:-$BUILD/results/$kernel/$name}
peer=$(header "$file" vm-peer)
clock=$(header "$file" vm-clock "$clock")
[[ -z $peer ]] || clock=real
[[ $clock == real || $clock == virtual ]] || die "vm-clock is neither real nor virtual"
limit=$(header "$file" vm-timeout 600)
memory=$(header "$file" vm-memory 512)
if [[ $kernel == debug || $kernel == gcov ]]; then
	limit=$((limit * 3)) memory=$((memory * 2))
fi
[[ -z ${SOAK-} ]] || limit=$((limit * 20))
[[ $mode != interactive ]] || limit=0

# Hold COUNT of the machine's guest slots. Only the head of the queue polls.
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

write_overlay() {
	local root=$tmp/root tool=$BUILD/tool command program

	mkdir -p "$root"/{etc,src,usr/local/bin}
	ln -s "$TOP/tests/vm/init" "$root/init"
	for program in "$TOP"/{tests,uapi,userspace,Documentation,README.md}; do
		[[ ! -e $program ]] || ln -s "$program" "$root/src"
	done
	for program in "$TOP"/tests/{selftests/helpers,bench}/*.c; do
		program=${program#"$TOP"/tests/}
		[[ ! -e $tool/${program%.c} ]] || ln -s "$tool/${program%.c}" "$root/usr/local/bin"
	done
	[[ $kernel != gcov ]] || tool=$BUILD/cov
	[[ ! -e $tool/ibsteward ]] || ln -s "$tool/ibsteward" "$root/usr/local/bin"

	case $file in
	"$TOP"/tests/selftests/*.c)
		ln -s "$BUILD/tool/selftests/$name" "$root/src/$name"
		command=("/src/$name" ${TESTS:+-t "$TESTS"})
		;;
	"$TOP"/tests/*) command=(bash "/src${file#"$TOP"}") ;;
	*)
		ln -s "$file" "$root/src/script"
		command=(bash /src/script)
		;;
	esac
	command+=("$@")
	{
		echo "COMMAND=(${command[*]@Q})"
		printf 'export %s=%q\n' KERNEL "$kernel" CLOCK "$clock" PEER "$peer" \
			TESTS "${TESTS-}" SOAK "${SOAK-}"
		echo "MODE=$mode"
	} >"$root/etc/guest"
	(cd "$root" && find -L . -mindepth 1 ! -name '*.o' ! -name '.*' |
		cpio --quiet -o -L -H newc -R 0:0)
}

write_initramfs() {
	local layer

	for layer in base $(header "$file" vm-layers); do
		layer=$(cached "$layer")
		cat "$layer/layer.cpio"
	done
	cat "$BUILD/$kernel/modules.cpio"
	write_overlay "$@"
}

# boot ROLE CONSOLE QEMU-ARG...: ttyS0 is the kernel's, ttyS1 the command's.
boot() {
	local append="console=ttyS0 loglevel=5 panic=-1 oops=panic reboot=t ROLE=$1"
	local cpu=(-accel 'tcg,thread=multi' -smp 2)

	append+=" mitigations=off cryptomgr.notests no_timer_check tsc=reliable"
	append+=" initcall_blacklist=init_kprobe_trace,bpf_tcp_ca_kfunc_init"
	if [[ $clock == virtual ]]; then
		# One instruction is 1 ns, and an idle CPU jumps to its next timer.
		cpu=(-accel tcg -icount 'shift=0,sleep=off' -rtc clock=vm)
		append+=" tsc_early_khz=1000000"
	fi
	exec timeout --foreground -k 5 "$limit" qemu-system-x86_64 "${cpu[@]}" \
		-m "$memory" -nodefaults -display none -no-reboot \
		-kernel "$BUILD/$kernel/vmlinux" -initrd "$tmp/initramfs" \
		-append "$append $(header "$file" vm-append)" -serial "file:$2" "${@:3}"
}

# link_to HERE THERE NUMBER: a command line on ttyS2, and an Ethernet cable.
link_to() {
	link=(-serial "pipe:$tmp/$1"
		-netdev "dgram,id=cable,local.type=unix,local.path=$tmp/$1.net,remote.type=unix,remote.path=$tmp/$2.net"
		-device "virtio-net-pci,netdev=cable,romfile=,mac=52:54:00:00:00:0$3")
}

start_peer() {
	mkfifo "$tmp"/main.{in,out}
	ln -s main.in "$tmp/peer.out"
	ln -s main.out "$tmp/peer.in"
	link_to peer main 2
	boot peer "$dir/peer.log" -serial null "${link[@]}" &
	peer_pid=$!
	read -r -t "$((limit ? limit : 600))" <>"$tmp/main.in" || true
	link_to main peer 1
}

run_guest() {
	local serial=(-serial "file:$dir/output")

	case $mode in
	show) serial=(-chardev "file,id=out,path=/dev/stdout,append=on,logfile=$dir/output") ;;&
	interactive) serial=(-chardev 'stdio,id=out,signal=off') ;;&
	show | interactive) serial+=(-serial chardev:out) ;;
	esac
	truncate -s 2G "$tmp/disk"
	(boot main "$dir/console.log" "${serial[@]}" "${link[@]}" \
		-drive "file=$tmp/disk,format=raw,if=virtio,cache=unsafe")
}

problem() {
	echo "$*" >"$dir/problem"
	[[ $mode == quiet ]] || say "$*; see $dir/console.log"
	exit 125
}

[[ -e $BUILD/$kernel/modules.cpio ]] || die "nothing is built for kernel $kernel; use make"
rm -rf "$dir"
mkdir -p "$dir/out"
tmp=$(mktemp -d)
peer_pid='' link=()
trap '[[ -z $peer_pid ]] || kill "$peer_pid" 2>/dev/null || true; rm -rf "$tmp"' EXIT

write_initramfs "$@" >"$tmp/initramfs"
take_slots $((${#peer} ? 2 : 1))
SECONDS=0
[[ -z $peer ]] || start_peer
status=0
run_guest 2>"$dir/qemu.log" || status=$?
((status)) || [[ -z $peer ]] || wait "$peer_pid" || status=$?
echo "$SECONDS" >"$dir/seconds"
tar -x -f "$tmp/disk" -C "$dir/out" -m --no-same-owner || problem "the guest's files are damaged"

if splat=$(cat "$dir"/{console,${peer:+peer}}.log 2>/dev/null | grep -a -E -m1 "$SPLAT" || true) &&
	[[ $splat ]]; then
	problem "the kernel complained: ${splat%$'\r'}"
fi
((status != 124 && status != 137)) || problem "the guest hung: no end after $limit s"
((status == 0)) || problem "QEMU failed: $(<"$dir/qemu.log")"
status=$(sed -n 's/.*guest: exit status \([0-9]*\).*/\1/p' "$dir/console.log")
[[ $status ]] || problem "the guest stopped before its command ended"
exit "$status"
