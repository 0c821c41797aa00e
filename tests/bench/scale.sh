#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: scale.sh [HCAS]
#
# Every command that deals with the fabric, on HCAS adapters and on ten times as many, with
# each way to name them. One run of each will do, as the clock counts instructions.
# vm-clock: virtual
# vm-memory: 2048
# vm-timeout: 7200
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/bench.sh"
stop_at_errors

FEW=${1:-2048}
MANY=$((10 * FEW))
ROUND_TRIP_US=200
LINEAR=11

# Each host has four adapters. The files name them all, and the map renames them.
name_hosts() {
	local hca host name

	for ((hca = 0; hca < size; hca++)); do
		printf -v host 'gpu%04d' $((1 + hca / 4))
		name="$host mlx5_$((hca % 4))"
		fabric_set h$((hca + 1)) "desc=$name"
		fabric_guid h$((hca + 1))
		echo "$name" >&3
		echo "$REPLY" >&4
		printf '0x%016x "%s"\n' $((REPLY & ~0xff)) "${name/gpu/node}" >&5
	done 3>names 4>guids 5>map
	HOSTS="gpu[0001-${host#gpu}]"
	ODD_HOSTS="gpu[$(seq 1 2 $((size / 4)) | xargs printf '%04d,' | sed 's/,$//')]"
}

bring_up() {
	opensm_stop KILL
	fabric_unload
	rm -rf /var/lib/ibsteward
	fabric_load locals=1,1 hcas="$size" spines=4
	fabric_set ports speed=64
	name_hosts
	opensm_start_unrouted sfab0 1
	fabric_set fabric delay_us=$ROUND_TRIP_US
}

# profile FILE TIMER
profile() {
	cat >"$1" <<-END
		cc_sw_cong_setting_control_map 0x10
		cc_sw_cong_setting_marking_rate $2
		cc_ca_cong_setting_control_map 1
		cc_ca_cong_setting_ccti_timer 0 $2
		cc_cct $(ibsteward cc table linear 128 "1:$2")
	END
}

# timed STATUS ARGUMENT...: HOSTS and ODD_HOSTS stand for those host lists.
timed() {
	local name="${*:2}" words=("${@:2}") start end status=0

	words=("${words[@]/#ODD_HOSTS/$ODD_HOSTS}")
	words=("${words[@]/#HOSTS/$HOSTS}")
	start=${EPOCHREALTIME/./}
	record_resident "memory.$name" ibsteward "${words[@]}" >output 2>errors || status=$?
	end=${EPOCHREALTIME/./}
	[[ $status == [$1] ]] || fail "$name exited with $status: $(tail -n 5 output errors)"
	record "$size.$name" $((end - start))
	((size == FEW)) || show_growth "$name"
}

show_growth() {
	local few many line

	few=$(median "$FEW.$1") many=$(median "$MANY.$1")
	printf -v line '%-40s %6d ms %6d ms %4d MiB' "$1" $((few / 1000)) $((many / 1000)) \
		$(($(highest "memory.$1") / 1024))
	show_ratio "$line" "$many" "$few" '<=' $LINEAR
}

reads() {
	timed 0 cc get gpu0007 ca
	timed 0 cc get hcas ca
	timed 0 cc get HOSTS ca
	timed 0 cc get ODD_HOSTS ca
	timed 0 cc get 'gpu*' ca
	timed 0 cc get @names ca
	timed 0 cc get @guids ca
	timed 0 cc get --exclude ODD_HOSTS hcas ca
	timed 0 cc get --exclude @names all info
	timed 0 cc get --node-name-map map 'node*' ca
	timed 0 -j cc get --ports-per-block 48 all
	timed 12 cc get gpu007 ca
	timed 0 ibccquery CI 9
}

writes() {
	profile one.conf 100
	profile hosts.conf 101
	printf 'cc_for %s\ncc_ca_cong_setting_ccti_timer 0 7\n' "$ODD_HOSTS" >>hosts.conf

	timed 0 cc set HOSTS ca sl=0 timer=5
	timed 0 cc save --ports-per-block 48 all
	mv output saved.json
	timed 0 cc apply --dry-run one.conf all
	timed 0 cc apply one.conf all
	timed 0 cc diff one.conf all
	timed 0 cc apply hosts.conf @names
	timed 3 cc diff one.conf HOSTS
	timed 3 cc audit hcas
	timed 0 cc save hcas
	mv output later.json
	timed 3 cc diff saved.json later.json
	timed 0 cc undo --last
	timed 0 cc apply --ports-per-block 48 saved.json
	timed 0 events --brief
}

sweeps() {
	timed 0 links --print-plan
	mv output plan.csv
	timed 0 links
	timed 0 links HOSTS
	timed 0 links @names
	timed 0 links --exclude ODD_HOSTS
	timed 0 links --between ODD_HOSTS
	timed 0 links --plan plan.csv
	timed 0 -j links --all
	timed 0 links --metrics --all
	timed 0 links --save reading.json
	timed 0 links --since reading.json
	timed 0 cc top --for 1s
	timed 0 cc top --for 1s --between ODD_HOSTS

	fabric_set hcas:25 symbol_errors=5000
	timed 2 links all
	timed 0 links --clear HOSTS

	fabric_set switches model=quantum2
	fabric_set hcas model=connectx7
	opensm_signal HUP
	opensm_wait 'SUBNET UP' 2 3000
	timed 0123 links --phy
}

one_node() {
	timed 0123 health
	timed 0 port show --sa
	timed 0 metrics
	timed 0 -C sfab1 trap send node_desc_change
	timed 0 -C sfab1 notice forward gpu0007\ mlx5_0
}

cd "$TMP" || exit
modprobe ib_steward auto_trap=0
printf '%-40s %9d %9d %8s %10s\n' HCAs "$FEW" "$MANY" memory times
for size in "$FEW" "$MANY"; do
	bring_up
	reads
	writes
	sweeps
	one_node
done
