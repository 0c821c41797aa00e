# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For suites that set an HCA's timer, that of $DEST or else $H1.

# set_timer STATUS [OPTION...]: to a new $TIMER, so that no call passes on an earlier one's work.
set_timer() {
	TIMER=1
	[[ ! -e $TMP/timer ]] || TIMER=$(($(<"$TMP/timer") + 1))
	echo $TIMER >"$TMP/timer"
	assert_status "$1" ibsteward -j -t 200 "${@:2}" cc set "${DEST:-$H1}" ca sl=0 timer=$TIMER
}

# timer_is PORT SL VALUE
timer_is() {
	fabric cc "$1" 0x16 0
	assert_eq $((16#${REPLY:8 + $2 * 16:4})) "$3" "timer of SL $2 on $1"
}

assert_received() {
	fabric_get h1 "rx.cc.$1"
	assert_eq "$REPLY" "$2" "$1 requests"
}
