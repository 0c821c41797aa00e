# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Every command, flag, exit status and sysfs file of release 1.0.0, used once as
# a script of that time would. It prints a transcript. Steps may be added to
# reach more of that release, but none may be changed.
#
# It needs the fabric of tour_fabric, the module, and $HANDOVER.

FIXTURES=$SRC/tests/fixtures
STEWARD=/sys/class/infiniband/sfab1/steward/1
STRAYED=''

# The LIDs are preset: 1 to 3 are local, 4 and 5 switches, and 6 to 8 are h1 to h3.
tour_fabric() {
	fabric_load locals=1,1,1 hcas=3 preset=1 opa_locals=1
	opensm_start sfab0 1 -s 0
	fabric_wait_active all
}

# show STATUS COMMAND...: STATUS is a pattern, for a result that has been corrected.
show() {
	local status=0

	echo "\$ ${*:2}"
	"${@:2}" 2>"$TMP/stderr" || status=$?
	# shellcheck disable=SC2053
	[[ $status == $1 ]] || STRAYED+=$'\n'"'${*:2}' exited with $status, not $1: $(<"$TMP/stderr")"
}

# tool STATUS ARGUMENT...
tool() {
	show "$1" ibsteward "${@:2}"
}

# both STATUS ARGUMENT...: as text and as JSON.
both() {
	tool "$@"
	tool "$1" -j "${@:2}"
}

read_files() {
	stat -c '%n %a' "$@"
	grep -s '' "$@" || true
}

# The step must not name the files, since a later release has more.
read_in() {
	read_files "$1"/*
}

read_all_files() {
	read_files "$STEWARD"/* /sys/class/infiniband/sopa0/steward/1/* \
		/sys/module/ib_steward/parameters/*
}

follow_events() {
	local follower

	ibsteward "$@" &
	follower=$!
	nap 0.5
	echo 'node_desc_change force' >"$STEWARD/trap"
	nap 2
	kill "$follower"
	wait "$follower" || true
}

overrun_the_history() {
	for _ in {1..20}; do
		echo '129 force' >/sys/class/infiniband/sopa0/steward/1/trap
		nap 0.1
	done
}

tour_ports() {
	show 0 read_all_files
	show 0 ls /sys/kernel/tracing/events/ib_steward
	both 0 port show
	both 0 -C sfab1 -P 1 -t 500 --retries 1 port show --sa
	tool 0 port --device=sfab1 show --port 1 --timeout=500 --json
	tool 1 -C absent port show
	tool 2 port show --absent
	both 0 -Csfab1 port set poll_ms=500 window_s=200 grace_s=0 stable_s=600 auto_trap=1 \
		threshold_trap=1 auto_clear=1 in_use=1 min_rate_mbps=2500 \
		link_integrity_errors_threshold=2 buffer_overruns_threshold=2 \
		symbol_errors_threshold=50 link_recoveries_threshold=5 \
		receive_errors_threshold=50 link_downs_threshold=4 \
		pkey_violations_threshold=50 qkey_violations_threshold=50
	tool 2 port set poll_ms=0
	show 0 write_to "$STEWARD/window_s" 250
	show 1 write_to "$STEWARD/window_s" soon
}

tour_traps() {
	both 0 trap list
	both 0 -C sfab1 trap send node_desc_change
	both 0 -C sfab1 trap send mkey method=set attribute=sm_info path=0103 force
	both 0 -C sopa0 trap send 129 force
	tool 2 trap send 7
	show 0 write_to "$STEWARD/trap" 129
	show 1 write_to "$STEWARD/trap" '129 absent=1'
	tool 0 ibsendtrap -C sfab2 -P 1 -t 100 -s 1 -y 0 -Y 0 -e -v -d -z /dev/null
	tool 0 ibsendtrap --Ca sfab2 --Port 1 --timeout 100 --sm_port 1 --m_key 0 --pkey-idx 0 \
		--errors --verbose --debug --config /dev/null --force local_link_integrity 1
}

tour_notices() {
	both 0 -C sfab2 notice subscribe trap=144 type=info producer=hca issuer_lid=1-8
	both 0 -C sfab2 notice subscribe generic=0 vendor_id=2 device_id=3 \
		issuer_gid=fe80::200:0:200:101
	both 0 -C sfab2 notice subscribe --sa-key-file "$TMP/one" trap=256
	both 0 -C sfab0 notice collect 2 guid:0x0200000001000201
	both 0 -C sfab1 notice forward --all-ports 1 pkey=0xffff trap=144
	both 0 -C sfab2 notice listen-cc
	show 0 follow_events events --since 1 --trap 144 --follow
	both 0 notice list
	both 0 notice stats
	tool 0 -C sfab2 notice unsubscribe trap=256
	tool 0 -j -C sfab2 notice unsubscribe trap=144 type=info producer=hca issuer_lid=1-8
	tool 0 notice remove 2
	tool 0 -j notice remove 4
	tool 1 notice remove 99
}

tour_one_node() {
	local attribute

	both 0 cc set 6 table 0:0,0:1,2:300
	both 0 cc set 6 ca port_control=1 sl=0,1 timer=150 increase=1 trigger_threshold=2 min=1
	both 0 cc set 5 switch victim_mask=1-4 credit_mask=2 threshold=15 packet_size=8 \
		starvation_threshold=1 starvation_delay=1:2 marking_rate=3
	both 0 cc set 5 switch-port port=2,33 valid=1 control_type=0 threshold=15 packet_size=8 \
		marking_rate=3 --ports-per-block 48
	both 0 cc set 7 class-port-info trap_lid=3 trap_qp=1 trap_qkey=0x80010000 \
		trap_pkey=0xffff trap_sl=1 trap_gid=fe80::1 trap_traffic_class=2 \
		trap_flow_label=3 trap_hop_limit=4
	tool 0 cc set 8 key "key=@$TMP/one" protect=1 lease=60 violations=0
	both 0 cc get 8 key --show-key --cc-key-file "$TMP/one"
	both 1 -t 50 cc get 7,8 table
	show 0 env IBSTEWARD_CC_KEY=1 ibsteward cc set 8 key key=0 protect=0 lease=0
	fabric cc_log h1 count=1 slid=11 dlid=12 sl=5 qp=13 remote_qp=14 service=3 time=9
	fabric cc_log sw1 count=1 slid=21 dlid=22 sl=3 port=33 time=9
	tool 0 -j cc get 5-6 log
	both 0 cc get 5-6 --pkey 0xffff --sl 0
	for attribute in info class-port-info timestamp; do
		both 0 cc get guid:0x0200000002000201 "$attribute"
	done
	tool 0 cc get gid:fe80::200:0:200:101 ca sl=1
	tool 0 cc get 5 switch-port port=2-3
	tool 2 cc set 6 table 4:0

	fabric cc_log oh1 count=1 slid=11 dlid=12 sl=5 qp=13 remote_qp=14 service=3 time=9
	fabric cc_log osw1 count=1 slid=21 dlid=22 sl=3 port=33 time=9
	both 0 -C sopa0 cc get all --m-key-file "$TMP/zero"
	tool 0 -j -C sopa0 cc get all log
}

tour_old_tools() {
	local operation

	tool 0 ibccconfig -C sfab1 -P 1 -t 500 -s 1 -y 0 -Y 0 -e -v -d -z /dev/null -c 0 \
		-L CT 7 2 0 0:0 0:1 0:2
	tool 0 ibccconfig --Ca sfab1 --Port 1 --timeout 500 --sm_port 1 --m_key 0 --pkey-idx 0 \
		--errors --verbose --debug --config /dev/null --cckey 0 --Lid \
		--dgid fe80::200:0:200:201 CS 7 0 0x3 150 1 0 0
	tool 0 ibccconfig -G SS 0x0200000003000000 0x1f 0x1fffffffe 0 15 8 0 0:0 1
	tool 0 ibccconfig --Guid --ports-per-block 48 SP 0x0200000003000000 3 1 0 15 8 1
	tool 0 ibccconfig CK 7 0 0 0 0
	for operation in CP CI CK CL CS TI; do
		tool 0 ibccquery "$operation" 7
	done
	tool 0 ibccquery -C sfab1 -P 1 -t 500 -s 1 -y 0 -Y 0 -e -v -d -z /dev/null -c 0 -L CT 7
	tool 0 ibccquery --Ca sfab1 --Port 1 --timeout 500 --sm_port 1 --m_key 0 --pkey-idx 0 \
		--errors --verbose --debug --config /dev/null --cckey 0 --Lid \
		--dgid fe80::200:0:300:0 SS 4
	tool 0 ibccquery -G SP 0x0200000003000000 3
	tool 0 ibccquery --Guid --ports-per-block 48 SP 0x0200000003000000 4
	tool 255 ibccquery -t 50 CT 99
}

tour_fleet() {
	local access=(--cc-key-file "$TMP/zero" --m-key-file "$TMP/zero" --ports-per-block 48
		--pkey 0xffff --sl 0)

	both 0 cc table quadratic 8 3:46
	tool 0 cc table --plot linear 8 0:100
	tool 0 cc save all "${access[@]}"
	both 3 cc diff "$TMP/profile" all "${access[@]}"
	fabric_set h3 dead=1 fault_class=cc
	both 1 -t 50 cc apply "$TMP/profile" 5-8 --rollback-on-failure
	both 1 -t 50 cc diff "$TMP/profile" 8
	tool 1 -t 50 cc save 7-8
	fabric heal
	fabric_set h3 reject=-1 reply_method=2
	both 1 cc apply "$TMP/profile" 5-8 --rollback-on-failure
	both 1 cc set 8 table 0:0
	fabric heal
	both 0 cc apply "$TMP/profile" "@$TMP/list" 7-20 "${access[@]}"
	both 0 cc apply "$TMP/profile" all --changed-only
	both 0 cc diff "$TMP/profile" self
	both 0 cc apply "$FIXTURES/fleet/snapshot-v1.json"
	both 0 cc diff "$FIXTURES/fleet/snapshot-v1.json" 4-8
	tool 0 cc set 6 ca sl=0 timer=150 --cc-key-file "$TMP/zero" --m-key-file "$TMP/zero" \
		--pkey 0xffff --sl 0
	tool 0 cc get 5 switch --ports-per-block 48
	tool 2 cc apply "$TMP/list" all

	both 0 -C sfab1 cc hold "$TMP/profile" --enforce --interval-ms 1000 --settle-ms 500 \
		"${access[@]:0:6}"
	nap 1.5
	fabric cc sfab1 0x16 0 00010001002a
	nap 2
	both 0 cc hold --status
}

tour_health() {
	both 0 health
	both 2 health --rate 1000 --min-ports 9 sfab1 absent/1
	tool 3 health --absent
	fabric_set sfab1 link_integrity+=3 symbol_errors+=60
	fabric flap sfab2 down_ms=100 active=1
	nap 5
	both 2 health sfab1/1
	tool 0 health sfab1 --ignore state,rate,threshold,recovering,flap,saturated,unreadable \
		--ignore missing,profile
	fabric_set sfab0 buffer_overruns=15
	show 0 write_to /sys/class/infiniband/sfab0/steward/1/grace_s 0
	nap 2
	both '[12]' health sfab0 --ignore threshold
	both 0 metrics
	both 0 -C sfab1 port show
	show 0 read_in "$STEWARD"
	tool 0 -j cc release
	tool 0 cc release
	both 0 events
}

hand_over() {
	bash "$HANDOVER"
}

tour_boot() {
	mkdir -p /etc/ibsteward
	cp "$FIXTURES/boot-v1.conf" /etc/ibsteward/boot.conf
	cp "$TMP/profile" /etc/ibsteward/profile.conf
	show 0 hand_over
	nap 2
	show 0 read_files /sys/class/infiniband/sfab?/steward/1/{window_s,in_use,min_rate_mbps}
	tool 0 -j notice list
	tool 0 -j cc hold --status
}

# tour LOAD...: the command that loads the module, and takes its parameters.
tour() {
	echo 0 >"$TMP/zero"
	echo 1 >"$TMP/one"
	printf '%s\n' 5 6 >"$TMP/list"
	cp "$SRC/tests/fixtures/fleet/whole.conf" "$TMP/profile"

	tool 1 metrics
	tool 3 health
	"$@"
	nap 2
	tour_ports
	tour_traps
	tour_notices
	tour_one_node
	tour_old_tools
	tour_fleet
	tour_health

	rmmod ib_steward
	fabric_set sfab0 buffer_overruns=0
	"$@" auto_trap=0 poll_ms=2000 max_events=16
	show 0 read_files "$STEWARD"/{auto_trap,poll_ms}
	show 0 read_in /sys/module/ib_steward/parameters
	overrun_the_history
	both 0 events --since 1
	tour_boot
	[[ -z $STRAYED ]] || fail "$STRAYED"
}
