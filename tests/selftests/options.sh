#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every option of every command changes what the command asks of the module,
# prints or exits with, or else it is refused. Both lists come from the tool.
# vm-kernels: 6.12

. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

# In these tables, a row for "COMMAND --OPTION" outranks one for either alone.
# The arguments that a command is tried with:
declare -A ARGUMENTS=(
	[port show]='--sa' [port show --sa]='' [port show --brief]='' [port set]='window_s=300'
	[port clear]='sfab1/1' [port leave-out]='sfab1/2' [trap send]='node_desc_change force'
	[events]='--kind trap' [events --kind]='--trap 144' [health --ignore]='--rate 999'
	[links]='h1,h2' [links --all]='h1' [cc top]='h1,h2 --all --flows' [cc top --all]=''
	[cc top --flows]='h1,h2' [cc get]='h1,h2,sw1 info' [cc get --show-key]='h1 key'
	[cc set]='h1,h2 ca sl=0 timer=1' [cc apply]='profile h1,h2' [cc diff]='profile h1,h2'
	[cc audit]='h1,h2' [cc save]='h1,h2' [cc undo]='--last' [cc undo --last]=''
	[cc hold]='profile' [cc table]='linear 4 0:9'
	[cc set --experimental]='sfab2 nv-hca en_react=1' [cc apply --experimental]='nvidia.json'
	[cc hold --experimental]='-C sfab2 nvidia.json' [cc apply --rollback-on-failure]='profile h1,h3'
	[cc apply --skip-unsupported]='profile h1,h3' [cc diff --skip-unsupported]='profile h1,h3'
	[cc audit --skip-unsupported]='h1,h3' [cc save --skip-unsupported]='h1,h3'
	[notice subscribe]='trap=65' [notice unsubscribe]='trap=65' [notice remove]=1
	[notice forward]='h1' [notice forward --all-ports]='-C sfab0 h1' [notice collect]='h1,h2'
	[ibccconfig]='CS 6 0 1 1 0 0 0' [ibccquery]='CS 6' [trap send --force]='node_desc_change lid=999'
)

# What runs before each try of a command.
declare -A BEFORE=(
	[cc undo]='apply' [cc undo --force]='apply; ibsteward cc set h1 table 0:2'
	[cc undo --wait-for-port]='apply -C sfab1/1; fabric link sfab1/1 down'
	[config apply]='ibsteward port set window_s=77'
	[notice unsubscribe]='ibsteward notice subscribe trap=65'
	[notice remove]='rmmod ib_steward; load; ibsteward notice subscribe trap=65'
	[ibsendtrap]='rmmod ib_steward; load'
)

# These ask for what the command does anyway, or are taken since the old tool took them.
ALLOWED='cc save --json|ibcc.* --Lid|ib.* --(debug|errors|verbose)'
ALLOWED+='|ibsendtrap --(m_key|pkey-idx|sm_port|timeout)'

declare -A VALUES=(
	[--device]=absent [--port]=9 [--timeout]=700 [--retries]=1 [--sa-key-file]=key
	[--note]=text [--since]=999999 [--until]=1d [--kind]=hold [--last]=1 [--trap]=1
	[--cursor-file]=/absent/cursor [--rate]=999 [--min-ports]=9 [--ignore]=rate
	[--for]=5s [--save]=/absent/reading [--plan]=absent [--exclude]=h2 [--node-name-map]=absent
	[--pkey]=0xffff [--sl]=1 [--cc-key-file]=key [--m-key-file]=key [--ports-per-block]=32
	[--max-failures]=0 [--wait-for-port]=1s [--interval-ms]=5000 [--settle-ms]=1
	[--config]=ibdiag.conf [--Ca]=absent [--Port]=9 [--sm_port]=1 [--m_key]=1 [--pkey-idx]=0
	[--vs-key-file]=key [--cckey]=1 [--dgid]=fe80::1 [links --ignore]='saturated,threshold'
	[cc hold --m-key-file]=absent [--drain-reason]=none
)

JOB_GET=$(sed -n 's/^IB_STEWARD_CMD_JOB_GET //p' "$SRC/tests/fixtures/released/netlink")
# These two are in some requests anyway, so only their values show the option.
BLOCK=$(sed -n 's/^IB_STEWARD_A_CC_PORTS_PER_BLOCK //p' "$SRC/tests/fixtures/released/netlink")
printf -v BLOCK_BYTES '08 00 %02x 00 20 00 00 00' "$BLOCK"
KEY=0x5ec7e7a1 KEY_BYTES='a1 e7 c7 5e'

apply() {
	fabric link sfab1/1 up
	fabric_wait_active sfab1/1
	ibsteward cc set h1,h2 table 0:1
	ibsteward cc apply profile h1,h2 "$@"
}

load() {
	modprobe ib_steward peer_poll_ms=0
}

suite_setup() {
	local port

	fabric_load locals=1,2,1 hcas=24
	fabric_set h3 cc=none
	fabric_set sfab2 vendor_id=0x2c9 nvidia_cc=only
	fabric_set h2 link_integrity=15
	for port in {1..24}; do
		fabric_set "sw1/$port" xmit_wait_rate=$((port * 4000000))
	done
	fabric link sfab1/2 down
	opensm_start sfab0 1 -s 0
	fabric_wait_active hcas
	load
	cd "$TMP" || return
	echo $KEY >key
	echo CA=absent >ibdiag.conf
	echo 'cc_cct 0:0,0:5' >profile
	ibsteward cc save sfab2 >nvidia.json 2>/dev/null
}

# observe COMMAND WORD...: sets $seen to the status, the seconds taken, the output
# without its numbers, and the kinds and sizes of the requests, which libnl prints.
observe() {
	local -A requests=()
	local line cmd said='' bytes='' start end

	eval "$before" &>/dev/null
	now_ms start
	# shellcheck disable=SC2086
	NLCB=debug run timeout 20 ibsteward $1 "${@:2}"
	now_ms end
	while IFS= read -r line; do
		case $line in
		'    .cmd = '*) cmd=${line##* } ;;
		'  [PAYLOAD]'*) ((cmd == JOB_GET)) || requests[$cmd$line]=1 ;;
		'    '[0-9a-f][0-9a-f]' '*) bytes+=${line:4:48} ;;
		' '* | -*) ;;
		*) said+=$line ;;
		esac
	done <<<"$stderr"
	[[ $bytes != *$KEY_BYTES* ]] || requests[key]=1
	[[ $bytes != *$BLOCK_BYTES* ]] || requests[block]=1
	seen="$status $(((end - start) / 1000)) ${stdout//[0-9]/} ${said//[0-9]/} ${!requests[*]}"
}

# has_effect COMMAND OPTION[=]
has_effect() {
	local option=${2%=} words line before value

	before=${BEFORE[$1 $option]-${BEFORE[$1]-}}
	read -r -a words <<<"${ARGUMENTS[$1 $option]-${ARGUMENTS[$1]-}}"
	line="$before; $1 ${words[*]}"
	if [[ -z ${plain[$line]-} ]]; then
		# The first run may change what later ones find.
		observe "$1" "${words[@]}"
		observe "$1" "${words[@]}"
		plain[$line]=$seen
		observe "$1" "${words[@]}"
		assert_eq "$seen" "${plain[$line]}" "$line, run again"
		assert_lacks "$seen" "--help'" "$line"
	fi
	[[ $2 != *= ]] || value=${VALUES[$1 $option]-${VALUES[$option]?give $option a value}}
	observe "$1" "$option" ${value+"$value"} "${words[@]}"
	[[ $seen != "${plain[$line]}" ]]
}

# options_of [COMMAND]: each has "=" if it needs a value.
options_of() {
	ibsteward "$@" --help 2>&1 | sed -nE '/--(help|version)/d; s/^ +(-., )?(--[A-Za-z_-]+=?).*/\2/p'
}

test_every_option_has_an_effect_or_is_refused() {
	local command option idle=() tried=0
	local -A plain=()

	while read -r command; do
		# shellcheck disable=SC2086
		for option in $({ options_of $command; options_of; } | sort -u); do
			tried=$((tried + 1))
			has_effect "$command" "$option" </dev/null ||
				[[ "$command ${option%=}" =~ ^($ALLOWED)$ ]] || idle+=("$command $option")
		done
	done < <(ibsteward --help | sed -nE 's/^  ([a-z][a-z -]{17}) .*/\1/p')
	assert_between $tried 350 1000 'options tried'
	assert_eq "$(printf '%s\n' "${idle[@]}")" '' 'options that do nothing'
}

test_an_option_that_does_nothing_is_noticed() {
	local -A plain=()

	refute has_effect 'cc save' --json
}

test_a_stored_line_may_still_have_options_that_its_command_refuses() {
	assert_status 2 ibsteward -t 500 port set window_s=11
	assert_contains "$stderr" 'this command has no --timeout'
	echo '-t 500 --retries 1 port set window_s=11' >"$TMP/boot.conf"
	assert_status 0 ibsteward config apply "$TMP/boot.conf"
	assert_file /sys/class/infiniband/sfab0/steward/1/window_s 11
}

run_tests
