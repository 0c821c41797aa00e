#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Quotes, separators and control characters in a description, a note and a
# written line, followed through every output.
#
# vm-kernels: 6.12
# shellcheck disable=SC2154  # run sets stdout and stderr
. "$SRC/tests/selftests/lib/test.sh"
. "$SRC/tests/selftests/lib/fabric.sh"
. "$SRC/tests/selftests/lib/opensm.sh"

# It tries to end a value, a cell, a plug-in's text and a line, and to clear the screen twice.
ODD=$'é" a=1|b,\\\e[2J\r\nOK\xc2\x9bJ'
SHOWN='é" a=1|b,\\x1b[2J\x0d\x0aOK\xc2\x9bJ'
AS_WORD='"é\" a=1|b,\\\x1b[2J\x0d\x0aOK\xc2\x9bJ"'
IN_PLUG_IN=${SHOWN/|/'\x7c'}
STEWARD=/sys/class/infiniband/sfab1/steward/1

suite_setup() {
	local encoded

	encoded=$(printf %s "$ODD" | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')
	fabric_load locals=1,1,1 hcas=2
	fabric set sw0 "desc=$encoded"
	fabric set h1 "desc=$encoded"
	fabric set h2 'desc==1+1,"x'
	opensm_start sfab0 1 -s 0
	modprobe ib_steward grace_s=0
	nap 10
	ibsteward -C sfab2 notice collect any
	ibsteward -C sfab1 notice forward guid:0x0200000001000201 --health
	ibsteward links || :
	fabric_set sw0/2 symbol_errors+=7000
	fabric_set h1 symbol_errors+=7000
	nap 30
	ibsteward port clear sfab0/1 --note "$ODD"
}

# is_text COMMAND...: no control character, and no line that the odd text began.
is_text() {
	run "$@"
	assert_eq "$*: $(printf %s "$stdout$stderr" | tr -d '\n -~\200-\377')" "$*: "
	assert_lacks "$stdout$stderr" $'\xc2\x9b'
	assert_lacks "$stdout$stderr" $'\nOK\\xc2'
}

# shows TEXT COMMAND...
shows() {
	is_text "${@:2}"
	assert_contains "$stdout$stderr" "$1"
}

test_text_for_people() {
	shows "$SHOWN" ibsteward port show sfab1
	shows "cleared: $SHOWN" ibsteward events --brief --kind port_cleared
	shows "cable to $SHOWN/2" ibsteward events --brief --kind health_change
	shows "cable to $SHOWN/2" ibsteward events --brief --kind health_report
	shows "$SHOWN" ibsteward cc get all info
	shows "$SHOWN" ibsteward events --last "$ODD"
	is_text ibsteward cc audit all
	is_text ibsteward cc top
}

test_name_and_value() {
	shows "port_cleared note=$AS_WORD" ibsteward events --kind port_cleared
	shows " peer=$AS_WORD peer_guid=" ibsteward events --kind health_change
	shows " peer=$AS_WORD peer_guid=" ibsteward events --kind health_report
	shows " peer=${AS_WORD%\"}/2\" " ibsteward port show --brief sfab1
}

test_monitoring_plug_ins() {
	local command

	for command in health 'health --brief' links 'links --phy'; do
		# shellcheck disable=SC2086
		shows "$IN_PLUG_IN" ibsteward $command
		assert_lacks "$stdout" '|'
	done
}

test_json_has_it_unchanged() {
	local command

	for command in 'events --kind port_cleared' 'events --kind health_change' \
		'events --brief --kind port_cleared' health 'port show' links metrics 'cc get all info'; do
		# shellcheck disable=SC2086
		run ibsteward -j $command
		assert_eq "$command $(jq -s --arg odd "$ODD" 'any(.. | strings; contains($odd))' <<<"$stdout")" \
			"$command true"
	done
}

test_metrics() {
	local label=${SHOWN//\\/\\\\}

	label=${label//\"/\\\"}
	shows "peer=\"$label/2\"" ibsteward metrics
	shows "=\"$label" ibsteward links --metrics
}

test_the_kernel_log_and_sysfs() {
	refute write_to $STEWARD/window_s $'"\e[2J\rx'
	shows window_s cat $STEWARD/last_error
	shows symbol_errors cat $STEWARD/health_reason
	shows "port_cleared note=$AS_WORD" sh -c "dmesg | sed -n '/ib_steward: /,\$p'"
	assert_contains "$stdout" " peer=$AS_WORD peer_guid="
}

test_a_plan_reads_back_and_holds_no_formula() {
	is_text ibsteward links --print-plan
	echo "$stdout" >"$TMP/plan.csv"
	assert_eq "$(awk -F, 'NF != 5 || /(^|,)"?=/' "$TMP/plan.csv")" ''
	run ibsteward -j links --plan "$TMP/plan.csv"
	assert_contains "$stdout" symbol_errors
	assert_eq "$stderr" ''
	assert_json "$stdout" '[.. | .kind? | strings] - ["threshold"]' '[]'
}

run_tests
