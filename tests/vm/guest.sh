#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: guest.sh [-k KERNEL] [-o DIR] [-i] [-q] [-r] FILE [ARG...]
#
# Run a script, or the program built from a C file, in a guest that the file's
# "vm-" comments describe. Exits with its status, or with 125 and a reason in
# DIR/problem if the guest hung, died, logged a kernel warning or dumped a core.
#
#   -i  connect the terminal    -q  write DIR/output only    -r  real clock
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/vm/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/vm/qemu.sh
. "$TOP/tests/vm/qemu.sh"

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
append=$(header "$file" vm-append)
if [[ $kernel == debug || $kernel == gcov ]]; then
	limit=$((limit * 3)) memory=$((memory * 2))
fi
[[ -z ${SOAK-} ]] || limit=$((limit * 20))
[[ $mode != interactive ]] || limit=0

write_overlay() {
	local root=$tmp/root tool=$BUILD/tool command program

	mkdir -p "$root"/{etc,src,usr/local/bin}
	ln -s "$BUILD/$kernel/root/usr/lib" "$root/usr"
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
		printf 'export %s=%q\n' KERNEL "$version" CLOCK "$clock" PEER "$peer" \
			TESTS "${TESTS-}" SOAK "${SOAK-}"
		[[ $mode != show || -t 3 ]] || echo 'export NO_COLOR=1'
		echo "MODE=$mode DISK_OUT_MB=$DISK_OUT_MB"
	} >"$root/etc/guest"
	archive "$root"
}

start_peer() {
	cp "$tmp/main.disk" "$tmp/peer.disk"
	resume peer "$peer_snapshot" "$dir/peer.log" null 2>>"$dir/qemu.log" &
	peer_pid=$!
	# What is sent before the peer has opened its end is lost.
	read -r -t 300 <>"$tmp/main.in" || true
}

run_guest() (
	local output="file,path=$dir/output"

	case $mode in
	show) output="file,path=/dev/stdout,append=on,logfile=$dir/output" ;;
	interactive) output=stdio,signal=off ;;
	esac
	set -- main "$main_snapshot" "$dir/console.log" chardev:out -chardev "$output,id=out"
	[[ $mode == show ]] || resume "$@"
	# After su, the terminal is another user's, and QEMU could not open it anew.
	resume "$@" | cat
)

collect_files() {
	{ dd bs=1M skip="$DISK_OUT_MB" count=0 status=none &&
		tar -x -C "$dir/out" -m --no-same-owner; } <"$tmp/main.disk"
}

# The next run overwrites DIR, and a fault that comes once is all the evidence there is.
keep() {
	mkdir -p "$CACHE/failed"
	find "$CACHE/failed" -mindepth 1 -maxdepth 1 -mtime +14 -exec rm -rf {} +
	kept=$(mktemp -d "$CACHE/failed/$(date +%F-%H%M)-$kernel-$name.XXX")
	cp -r "$dir/." "$kept"
	[[ -z $cores ]] || cp -rL "$tmp/root/usr/local/bin" "$kept"
}

problem() {
	keep
	printf '%s\n' "$*" "kept in $kept" | tee "$kept/problem" >"$dir/problem"
	[[ $mode == quiet ]] || say "$(<"$dir/problem")"
	exit 125
}

[[ -e $BUILD/$kernel/staged ]] || die "nothing is built for kernel $kernel; use make"
version=$kernel
[[ $kernel != newest ]] || version=$(cut -d . -f 1,2 "$BUILD/cache/kernel-newest/release")
rm -rf "$dir"
mkdir -p "$dir/out"
tmp=$(mktemp -d)
peer_pid='' cores=''
trap '[[ -z $peer_pid ]] || kill "$peer_pid" 2>/dev/null || true; rm -rf "$tmp"' EXIT

layers=()
for layer in base $(header "$file" vm-layers); do
	layers+=("$(cached "$layer")/layer.cpio")
done
[[ $(host_release) == bookworm ]] ||
	layers+=("$(cached host-libraries "$(host_release)")/layer.cpio")
take_slots $((${#peer} ? 2 : 1))
main_snapshot=$(snapshot main)
[[ -z $peer ]] || peer_snapshot=$(snapshot peer)
wire_up "$tmp"
write_overlay "$@" 3>&1 1<>"$tmp/main.disk"

SECONDS=0
[[ -z $peer ]] || start_peer
status=0
run_guest 2>>"$dir/qemu.log" || status=$?
exit_status=$(sed -n 's/.*guest: exit status \([0-9]*\).*/\1/p' "$dir/console.log")
# A guest that died has not told its peer to quit.
((status)) || [[ -z $peer || -z $exit_status ]] || wait "$peer_pid" || status=$?
echo "$SECONDS" >"$dir/seconds"
collect_files || problem "the guest's files are damaged"
cores=$(find "$dir/out" -maxdepth 1 -name 'core.*' -printf ' %f')

splat=$(grep -a -h -E -m1 -A 30 "$SPLAT" "$main_snapshot.log" "$dir"/*.log) || true
[[ -z $splat ]] || problem "the kernel complained: ${splat//$'\r'/}"
((status != 124 && status != 137)) || problem "the guest hung: no end after $limit s"
((status == 0)) || problem "QEMU failed: $(<"$dir/qemu.log")"
[[ $exit_status ]] || problem "the guest stopped before its command ended"
[[ -z $cores ]] || problem "a program crashed:$cores"
((exit_status == 0)) || keep
exit "$exit_status"
