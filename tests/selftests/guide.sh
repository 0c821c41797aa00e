#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The commands of Documentation/guide.rst, a test for each section. Each must
# succeed, and print what the guide shows, with "..." standing for any text.
# vm-kernels: 6.12
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"
. "$SRC/tests/selftests/lib/links.sh"

GUIDE=$SRC/Documentation/guide.rst

# The guide's node is on leaf1, and also has a slow Ethernet port. LID 8 is oss1's, on leaf2.
suite_setup() {
	fabric_load locals=1,1,1,1 hcas=2 spines=1 preset=1
	fabric_set ports speed=64
	fabric_set switches vendor_id=0x2c9 pma_tick=7
	fabric_set sw0 desc=leaf1
	fabric_set sw1 desc=leaf2
	fabric_set sw2 desc=spine1
	fabric_set h1 'desc=oss1 mlx5_0'
	fabric_set h2 'desc=oss2 mlx5_0'
	fabric_set sfab2 'desc=admin1 mlx5_0'
	mkdir /etc/ibsteward
	sed -n '/^Roll out/,/^Alert/s/^  # ibsteward \(.*port set \)/\1/p' "$GUIDE" \
		>/etc/ibsteward/boot.conf
	rdma dev set sfab0 name mlx5_0
	rdma dev set sfab1 name mlx5_1
	modprobe -a dummy rdma_rxe ib_steward
	ip link add front0 type dummy
	ip link set front0 up
	rdma link add rxe0 type rxe netdev front0
	opensm_start sfab3 1
	cp "$SRC/Documentation/examples/congestion.conf" "$TMP/new.conf"
	cd "$TMP" || return
}

# run_step COMMAND PATTERN
run_step() {
	[[ $1 ]] || return 0
	assert_status 0 eval "$1"
	# shellcheck disable=SC2053
	[[ ! $2 || $stdout$'\n' == $2 ]] || fail "'$1' printed"$'\n'"$stdout"$'\n'"not"$'\n'"$2"
	echo "$1" >>"$TMP/ran"
	echo "$stdout" >>"$OUT/printed"
	# The fabric carries no traffic, so no profile throttles any.
	[[ $1 != *--rollback-on-failure* ]] || zero_counters
}

# follow TITLE
follow() {
	local line previous='' section='' command='' pattern=''

	while IFS= read -r -u 3 line; do
		[[ $line != ====* ]] || section=$previous
		previous=$line
		[[ $section == "$1" ]] || continue
		case $line in
		'  # '*)
			run_step "$command" "$pattern"
			command=${line#  \# } pattern=''
			;;
		'    HealthCheck'*) ;;
		'  ...') pattern+='*' ;;
		'  '*)
			line=${line#  }
			# The dots of a bar are its own.
			[[ $line == *%* ]] || line=${line//.../*}
			line=${line//\[/\\[}
			pattern+=$line$'\n'
			;;
		esac
	done 3<"$GUIDE"
	assert_ne "$command" '' "the last command under '$1'"
	run_step "$command" "$pattern"
}

test_roll_out() {
	follow 'Roll out'
	assert_file /sys/class/infiniband/mlx5_0/steward/1/auto_trap 1
	assert_status 0 ibsteward health rxe0/1
	assert_status 2 ibsteward health --rate 200 rxe0/1
}

test_accept_a_new_pod() {
	sed -n '/^  # cat pod.csv/,/^  # ibsteward/s/^  \([^#]\)/\1/p' "$GUIDE" >pod.csv
	defer rm -r /etc/ibsteward/plan.csv /var/lib/ibsteward/links
	follow 'Accept a new pod'
	assert_status 0 ibsteward links
}

test_alert() {
	nap 5
	follow Alert
}

test_drain() {
	follow Drain
}

test_rehearse_an_alert() {
	follow 'Rehearse an alert'
	opensm_wait num:129
	assert_status 0 ibsteward health
}

test_find_the_bad_cable() {
	fabric_set sw0/1 symbol_errors+=70000
	fabric_set sw1/33 symbol_errors_rate=50
	nap 13
	follow 'Find the bad cable'
	fabric_set sw1/33 symbol_errors_rate=0
}

test_choose_the_part_to_replace() {
	fabric phy sw1/1 rx=1500,50 serial=MT2301FT04711
	defer fabric phy ports sound
	follow 'Choose the part to replace'
}

test_after_the_repair() {
	follow 'After the repair'
}

test_watch_the_whole_fabric() {
	run ibsteward links
	nap 300
	fabric_set sw1/33 symbol_errors+=500
	follow 'Watch the whole fabric'
}

test_write_the_post_mortem() {
	follow 'Write the post-mortem'
}

test_collect_every_node_s_health() {
	defer ibsteward config apply
	assert_status 0 ibsteward -C sfab2 notice collect any
	follow "Collect every node's health"
	ibsteward -C mlx5_0 port set rehearse=1
	nap 5
	assert_contains "$(ibsteward events --brief --kind health_report)" 'mlx5_0/1 is critical'
}

test_find_congestion() {
	traffic sw1/1 0 98
	traffic sw2/2 60 39
	follow 'Find congestion'
}

test_a_job_is_slow() {
	fabric_set sw0/33 symbol_errors_rate=50
	defer fabric_set sw0/33 symbol_errors_rate=0
	traffic sw1/1 0 30
	traffic sw2/2 0 98
	traffic sw0/33 60 39
	follow 'A job is slow'
}

test_change_a_profile_and_roll_it_back() {
	local before

	fabric_get h1 cc_digest
	before=$REPLY
	defer run ibsteward cc release
	follow 'Change a profile and roll it back'
	fabric_get h1 cc_digest tx.cc
	assert_matches "$REPLY" "^$before [1-9]"
}

test_move_over_from_the_old_tools() {
	follow 'Move over from the old tools'
	opensm_wait 'num:144' 2
	assert_matches "$(ibccquery CT 9)" 'CCTI_Limit:\.+2'
}

test_no_command_was_left_out() {
	assert_eq "$(<"$TMP/ran")" "$(sed -n 's/^  # //p' "$GUIDE")"
}

test_the_files_that_it_names_exist() {
	local name

	grep -oE 'examples/[a-z.-]+[a-z]|<[a-z]+\.rst' "$GUIDE" | while read -r name; do
		assert test -e "$SRC/Documentation/${name#<}"
	done
	grep -oE '[a-z-]+\.timer' "$GUIDE" | while read -r name; do
		assert test -e "$SRC/userspace/systemd/$name"
	done
}

test_the_rdma_stack_unloads_after_the_module() {
	opensm_stop TERM
	ip link del front0
	fabric_unload
	modprobe -r rdma_rxe ib_steward ib_umad ib_core
	refute test -e /sys/module/ib_core
}

run_tests
