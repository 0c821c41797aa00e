#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The judge against the seeded lives of tests/lives, and a guard: with one of its
# rules broken in a copy, those lives fail.

. "$SRC/tests/selftests/lib/test.sh"

# Of five days each, for each observer.
LIVES=40000

compile() {
	cc -O2 -std=gnu11 -D_GNU_SOURCE -Wall -Werror -fsanitize=undefined -fno-sanitize-recover=all \
		-iquote "$SRC/kernel" -I"$SRC/uapi" -I"$SRC/userspace/include" "$@"
}

suite_setup() {
	mkdir "$TMP/judge" "$TMP/rest"
	(cd "$TMP/judge" && compile -c "$SRC"/kernel/judge/*.c)
	(cd "$TMP/rest" && compile -c "$SRC"/kernel/schema/*.c "$SRC"/tests/lives/{life,truth,play}.c)
	compile -o "$TMP/play" "$TMP"/{judge,rest}/*.o
}

# play OBSERVER: a truth that asked nothing would be met too, so its claims are counted.
play() {
	local TIMEFORMAT='%U s of CPU' some='[0-9]{5,} of [a-z ]+'

	run eval "time $TMP/play $1 1 $LIVES"
	note "$stdout, $stderr"
	assert_eq "$status" 0
	assert_matches "$stdout" "Claims that held: $some(, $some){5}\$"
}

test_a_host_judges_its_cable() {
	play health
}

test_sweeps_judge_the_cable_of_a_host() {
	play links
}

test_sweeps_judge_a_trunk() {
	play trunks
}

# Lives that are too rare for that range, and that the judge once got wrong.
test_rare_lives() {
	local life

	for life in 'links 98266' 'links 202774' 'links 377744' 'links 430482' 'health 358045'; do
		assert_status 0 eval "$TMP/play $life 1"
	done
}

# is_caught FILE OLD NEW CLAIM: with OLD made NEW in the judge, a life breaks CLAIM.
is_caught() {
	local source

	source=$(<"$SRC/kernel/judge/$1")
	assert_eq "$(grep -cF "$2" <<<"$source")" 1 "places in $1 of the rule to break"
	cp -r "$TMP/judge" "$TMP/broken"
	defer rm -r "$TMP/broken"
	echo "${source/"$2"/"$3"}" >"$TMP/broken/$1"
	(cd "$TMP/broken" && compile -w -iquote "$SRC/kernel/judge" -c "$1")
	compile -o "$TMP/broken/play" "$TMP"/{broken,rest}/*.o
	assert_status 1 "$TMP/broken/play" health 1 1000
	assert_matches "$stdout" "WRONG at [0-9]+ s: ${4}[^#]*# seed [0-9]+"
}

test_guard_bounces_of_a_restart_are_blamed() {
	is_caught blame.c $'MAX_BOUNCES\t4' 'MAX_BOUNCES 0' 'a sound cable is not critical'
}

test_guard_the_long_window_is_ignored() {
	is_caught evidence.c 'window < STEWARD_WINDOWS' 'window < 1' 'the errors of a window'
}

test_guard_the_best_rate_is_forgotten() {
	is_caught rate.c 'if (link->mbps < cable->best_mbps)' 'if (0)' 'the link is slower'
}

test_guard_a_clearing_counts_as_errors() {
	is_caught reading.c 'return after->values[id];' 'return before->values[id];' \
		'a sound cable is not critical'
}

run_tests
