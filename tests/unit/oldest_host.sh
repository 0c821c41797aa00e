#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The tool and the units ask for no more than RHEL 8.10 has.

. "$SRC/tests/selftests/lib/test.sh"

# Each of these is in systemd 239. Look a new one up there before adding it.
DIRECTIVES=(AccuracySec CapabilityBoundingSet Description Documentation Environment ExecStart
	LogLevelMax NoNewPrivileges NotifyAccess OnActiveSec OnUnitActiveSec Restart
	RestartPreventExitStatus RestartSec StartLimitBurst StartLimitIntervalSec SyslogLevel
	TimeoutStartSec Type WantedBy After ExecStop RemainAfterExit RequiresMountsFor RuntimeDirectory
	RuntimeDirectoryPreserve SyslogIdentifier Wants)

# too_new PROGRAM: print the functions it calls that glibc 2.28 lacks. glibc keeps
# every version of a symbol, so the host's tells when each came. Its older headers
# had stat() inline, and did not rename the number parsers for C23.
too_new() {
	{
		objdump -T /usr/lib/x86_64-linux-gnu/lib{c.so.6,m.so.6} | grep -v UND
		nm -D -u "$1"
	} | awk '
		$1 == "U" {
			sub(/@.*/, "", $2)
			if ($2 in first && first[$2] > 28 && $2 !~ /^([fl]?stat(at)?(64)?|__isoc23_.*)$/)
				print $2
		}
		match($0, /GLIBC_2\.[0-9]+/) && $1 != "U" {
			minor = substr($0, RSTART + 8, RLENGTH - 8) + 0
			if (!($NF in first) || minor < first[$NF])
				first[$NF] = minor
		}'
}

test_tool_needs_only_glibc_2_28() {
	assert_eq "$(too_new "$IBSTEWARD")" ''
}

test_newer_function_is_noticed() {
	printf '%s\n' '#include <unistd.h>' 'int main(void) { return gettid() + getpid(); }' |
		cc -D_GNU_SOURCE -x c -o "$TMP/newer" -
	assert_eq "$(too_new "$TMP/newer")" gettid
}

test_units_suit_systemd_239() {
	local unit directive

	for unit in "$SRC"/userspace/systemd/*.{service,timer}; do
		while read -r directive; do
			assert_contains " ${DIRECTIVES[*]} " " $directive " "${unit##*/}"
		done < <(sed -n 's/^\([A-Za-z]*\)=.*/\1/p' "$unit")
		refute grep -x Type=exec "$unit"
		# Before 244, systemd refuses to load a unit that has both.
		! grep -qx Type=oneshot "$unit" || refute grep ^Restart= "$unit"
	done
}

run_tests
