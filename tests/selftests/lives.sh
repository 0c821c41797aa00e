#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The seeded lives of tests/lives on the test fabric, with OpenSM and the default
# settings. play_lives says what happens when, and checks the verdicts.
#
# vm-kernels: 6.12
# vm-timeout: 3600

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/fabric.sh"

# Each of these two has every kind of fault and of maintenance within its six hours.
# OpenSM's own interval of 10 s would double the time that they take.
HEALTH_SITES=5334 LINKS_SITES=2780 HOURS=6 SWEEP=120
[[ -z ${SOAK-} ]] || HEALTH_SITES='1 2 3 4' LINKS_SITES='5 6 7 8' HOURS=24 SWEEP=10
PLAN=/etc/ibsteward/plan.csv
ADAPTERS=(sfab{1..7})

# state_health_rate PORT FAR_PORT GBPS
state_health_rate() {
	RATES[${1%/*}]=${3}000
}

state_links_rate() {
	mkdir -p "${PLAN%/*}"
	[[ -e $PLAN ]] || echo node,port,peer,peer_port,rate >$PLAN
	echo "${1/\//,},${2/\//,},$3" >>$PLAN
}

# As the units do: the module is loaded for the first adapter, and each hands over what was kept.
boot() {
	local adapter

	modprobe ib_steward
	for adapter in "${ADAPTERS[@]}"; do
		fabric power "$adapter" on
		ibsteward port keep
	done
	for adapter in "${!RATES[@]}"; do
		ibsteward -C "$adapter" port set min_rate_mbps="${RATES[$adapter]}" >/dev/null
	done
}

shut_down() {
	local adapter

	ibsteward port keep
	rmmod ib_steward
	for adapter in "${ADAPTERS[@]}"; do
		fabric power "$adapter" off
	done
}

begin_health() {
	opensm_start sfab0 1 -s "$SWEEP"
	fabric_wait_active all
	boot
}

begin_links() {
	opensm_start sfab0 1 -s "$SWEEP"
	modprobe ib_steward
}

sweep() {
	ibsteward links --metrics --all >/tmp/links.prom 2>/tmp/links.err || true
}

# Each node gets the LID of the next.
start_sm_with_new_lids() {
	local file=$TMP/opensm-sm/guid2lid

	awk 'NF { guid[n] = $1; lids[n++] = $2 " " $3 }
		END { for (i = 0; i < n; i++) print guid[i], lids[(i + 1) % n] "\n" }' n=0 "$file" \
		>"$file.new"
	mv "$file.new" "$file"
	opensm_spawn sfab0 1 -s "$SWEEP"
}

# It fails where it cannot reach a stuck counter.
clear_health() {
	run ibsteward port clear "$1"
}

clear_links() {
	run ibsteward links --clear "$1"
	((!status)) || note "links --clear $1: $stderr"
}

explain_health() {
	run ibsteward health "$1"
	note "$stdout"
}

explain_links() {
	note "$(grep '^ibsteward_\(cable\|switch\)_health.* [1-3]$' /tmp/links.prom; cat /tmp/links.err)"
	run ibsteward links
	note "$stdout"
}

# play OBSERVER SITE FABRIC_PARAMETER...
play() {
	local line orders player replies
	local -A RATES=()
	fabric_load leaf_hcas=1 "${@:3}"
	fabric_set switches model=quantum
	fabric_set locals model=connectx6
	fabric_set hcas model=connectx6
	rm -f "$TMP/done"
	mkfifo "$TMP/done"
	exec {orders}< <(play_lives "$1" "$2" "$HOURS" <"$TMP/done")
	player=$!
	exec {replies}>"$TMP/done"
	while read -r -u "$orders" line; do
		case $line in
		'#'*) note "${line#'# '}" ;;
		*) $line; echo >&"$replies" ;;
		esac
	done
	wait "$player"
}

teardown() {
	opensm_stop KILL
	[[ ! -e /sys/module/ib_steward ]] || rmmod ib_steward
	fabric_unload
	rm -rf /var/lib/ibsteward $PLAN "$TMP/opensm-sm"
}

for site in $HEALTH_SITES; do
	eval "test_hosts_judge_their_cables_at_$site() { play health $site locals=1,1,1,1,1,1,1,1 hcas=7; }"
done
for site in $LINKS_SITES; do
	eval "test_sweeps_judge_cables_and_trunks_at_$site() { play links $site locals=1 hcas=11; }"
done

run_tests
