#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Bad congestion command lines are refused before the module is looked for.
# shellcheck disable=SC2154  # run sets variables

. "$SRC/tests/selftests/lib/test.sh"

DIGITS_65=$(printf '1%.0s' {1..65})

# refused REGEX ARGUMENT...
refused() {
	assert_status 2 "$IBSTEWARD" cc "${@:2}"
	assert_matches "$stderr" "$1" "${*:2}"
	assert_eq "$stdout" ''
}

# old_refused REGEX ARGUMENT...
old_refused() {
	assert_status 255 "$IBSTEWARD" ibccconfig "${@:2}"
	assert_matches "$stdout" "^ibccconfig: iberror: failed: .*$1" "${*:2}"
}

test_nothing_is_cut_to_fit() {
	refused 'timer.*65535' set 3 ca sl=0 timer=70000
	refused 'timer.*65535' set 3 ca sl=0 timer=-1
	refused 'timer.*65535' set 3 ca sl=0 timer=1x
	refused 'timer.*65535' set 3 ca sl=0 timer=
	refused 'increase.*255' set 3 ca sl=0 increase=257
	refused 'threshold.*15' set 3 switch threshold=16
	refused 'threshold.*15' set 3 switch-port port=1 threshold=16
	refused valid set 3 switch-port port=1 valid=2
	refused 'port.*254' set 3 switch-port port=255 valid=1
	refused 'entry 1.*16383' set 3 table 0:0,0:16384
	refused 'entry 2.*3' set 3 table 0:0,0:1 4:0
	refused 'entry 0' set 3 table ''
	refused 'entry 1' set 3 table 0:0,,0:1
	refused 'entry 1' set 3 table 0:0,
	refused 'victim_mask.*(64|256)' set 3 switch victim_mask=0x"$DIGITS_65"
	refused 'victim_mask.*255' set 3 switch victim_mask="$DIGITS_65"
	refused . set 3 switch ''
	refused . set '' switch threshold=1
	refused 1x set 1x switch threshold=1
	refused 'entry.*3:16383.*-1' set 3 table -1
}

test_incomplete_or_misplaced_words() {
	refused destination get
	refused 'an attribute' set 3
	refused "no values follow 'ca'" set 3 ca
	refused 'no attribute.*switch-port' get 3 tab
	refused 'log can only be read' set 3 log count=0
	refused 'say which.*sl=' set 3 ca timer=1
	refused 'no field.*port=' set 3 switch-port port=1 port=2 valid=1
	refused timer set 3 ca sl=0 timer=1 timer=2
	refused colour set 3 ca sl=0 colour=1
	refused control_map set 3 switch control_map=1 threshold=1
	refused 'decimal' set 3 switch-port port=0x21 valid=1
	refused 'selects nothing' set 3 ca sl=none timer=1
	refused 'only sl=LIST' get 3 table 5
	refused 'expected port=LIST' get 3 switch-port 33
	refused 'expected port=LIST' get 3 switch_port 33
	refused '48 or 32' get 3 --ports-per-block 40
	refused 'violations can only be set to 0' set 3 key violations=5
}

test_no_message_quotes_a_key() {
	local words

	echo 0xfeedbeefz >"$TMP/key"
	for words in key=0xfeedbeef 0xfeedbeef kye=0xfeedbeef "key=@$TMP/key" \
		"lease=1 --cc-key-file $TMP/key" "lease=1 --m-key-file $TMP/key"; do
		# shellcheck disable=SC2086
		refused '[kK]ey' set 3 key $words
		assert_lacks "$stderr" feedbeef
	done
	IBSTEWARD_CC_KEY=feedbeef refused IBSTEWARD_CC_KEY get 3
	assert_lacks "$stderr" feedbeef
	old_refused CC_Key -c feedbeef CS 3 0 1 1 1 1 1
	assert_lacks "$stdout" feedbeef
	old_refused CC_Key CK 3 feedbeef 0 0 0
	assert_lacks "$stdout" feedbeef
}

test_key_sources() {
	refused IBSTEWARD_NEW_CC_KEY set 3 key key=env
	IBSTEWARD_M_KEY='' refused IBSTEWARD_M_KEY get 3
	refused 'No such file' get 3 --cc-key-file "$TMP/missing"
	refused 'Is a directory' get 3 --cc-key-file "$TMP"
	refused '4096 bytes' get 3 --cc-key-file /dev/zero
	printf '1\0002' >"$TMP/key"
	refused 'not a text file' get 3 --cc-key-file "$TMP/key"
}

test_only_opensms_key_file_may_be_empty() {
	: >"$TMP/key"
	: >"$TMP/guid2cckey"
	refused 'must be one number' get 3 --cc-key-file "$TMP/key"
	IBSTEWARD_M_KEY='' refused IBSTEWARD_M_KEY get 3 --cc-key-file "$TMP/guid2cckey"
}

# The refusal comes from the next key, so the first was read.
test_key_files_as_windows_saves_them() {
	local text

	for text in '\xef\xbb\xbf12\r\n' '\xff\xfe1\x002\x00' '# site\r"12"\r'; do
		printf %b "$text" >"$TMP/key"
		IBSTEWARD_M_KEY='' refused IBSTEWARD_M_KEY get 3 --cc-key-file "$TMP/key"
	done
}

# Without a terminal, the question is answered on standard input.
test_old_flags() {
	assert_status 255 setsid -w "$IBSTEWARD" ibccquery -y - XX 3 <<<feedbeef
	assert_contains "$stdout" 'M_Key is not a 64-bit number'
	assert_lacks "$stdout$stderr" feedbeef
	assert_status 255 setsid -w "$IBSTEWARD" ibccquery -y - -e -d -v -P 0 XX 3 <<<0xfeedbeef
	assert_contains "$stderr" 'M_Key: '
	assert_contains "$stdout" "operation 'XX' not supported"
}

test_old_command_line() {
	old_refused 'timer.*65535' CS 3 0 1 70000 1 0 0
	old_refused 'timer.*65535' CS 3 0 1 '' 1 0 0
	old_refused 'timer.*65535' -- CS 3 0 1 -1 1 0 0
	old_refused 'timer.*65535' CS 3 0 0 1x 1 0 0
	old_refused 'threshold.*15' SP 3 1 1 0 16 0 0
	old_refused 'multiplier of entry 0.*16383' CT 3 0 0 0:16384
	old_refused 'shift of entry 1.*3' CT 3 1 0 0:0 4:0
	old_refused 'shift:multiplier' SS 3 0 0 0 0 0 0 5 0
	old_refused victim_mask SS 3 0 "$DIGITS_65" 0 0 0 0 0:0 0
	old_refused credit_mask SS 3 0 0 '' 0 0 0 0:0 0
	old_refused 'takes 6 values, not 2' CS 3 0 1
	old_refused 'takes 2 to 66 values' CT 3 0
	old_refused 'limit of 63' CT 3 63 0 0:0
	old_refused 'limit of 1' CT 3 1 0 0:0 0:0 0:0
	old_refused dgid --dgid fe80 CS 3 0 1 1 1 1 1
}

run_tests
