# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A suite sources this file, defines functions named test_*, and ends with
# run_tests. Each test runs in a subshell under "set -e": any command that fails
# unchecked fails the test. Optional hooks: suite_setup runs once, and its
# variables reach every test; setup and teardown run around each test.

set -u
# shellcheck source=/dev/null
. "$KSELFTEST_DIR/ktap_helpers.sh"

# A scratch directory for the suite.
TMP=$(mktemp -d)
mkfifo "$TMP/.never"
exec {NEVER}<>"$TMP/.never"

# Diagnostics get through even where a test captures or drops standard output.
exec {DIAGNOSTICS}>&1

declare -gA STRERROR=(
	[EPERM]='Operation not permitted' [ENOENT]='No such file or directory'
	[EIO]='Input/output error' [E2BIG]='Argument list too long'
	[EAGAIN]='Resource temporarily unavailable' [ENOMEM]='Cannot allocate memory'
	[EACCES]='Permission denied' [EBUSY]='Device or resource busy'
	[EEXIST]='File exists' [ENODEV]='No such device' [EINVAL]='Invalid argument'
	[ENOSPC]='No space left on device' [ERANGE]='Numerical result out of range'
	[EOPNOTSUPP]='Operation not supported' [ENETDOWN]='Network is down'
)

# note TEXT...: print a diagnostic.
note() {
	local text=$*

	echo "# ${text//$'\n'/$'\n'# }" >&"$DIAGNOSTICS"
}

# fail TEXT...: end the test as failed, even from within $(...) or a pipeline.
fail() {
	local frame where=''

	for ((frame = 1; frame < ${#FUNCNAME[@]}; frame++)); do
		[[ ${BASH_SOURCE[frame]} == "${BASH_SOURCE[0]}" ]] ||
			[[ ${FUNCNAME[frame]} == main ]] ||
			where+="${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}: "
	done
	note "$where$*"
	echo fail >"$TMP/.verdict"
	exit 1
}

# skip REASON...: end the test as skipped.
skip() {
	[[ -s $TMP/.verdict ]] || echo "skip $*" >"$TMP/.verdict"
	exit 0
}

# defer COMMAND...: run COMMAND when the test ends, the last deferred first.
defer() {
	DEFERRED=("${*@Q}" "${DEFERRED[@]}")
}

# run COMMAND...: never fails; sets $status, $stdout and $stderr.
run() {
	local _saved=$TMP/.run.$BASHPID.${#FUNCNAME[@]}

	status=0
	"$@" >"$_saved.out" 2>"$_saved.err" || status=$?
	stdout=$(<"$_saved.out")
	stderr=$(<"$_saved.err")
}

# assert COMMAND..., refute COMMAND...: "! COMMAND" would escape "set -e".
assert() {
	"$@" || fail "failed: $*"
}

refute() {
	! "$@" || fail "succeeded: $*"
}

# assert_eq ACTUAL EXPECTED [WHAT]; the next five have the same form.
assert_eq() {
	[[ $1 == "$2" ]] || fail "${3:+$3: }got '$1', expected '$2'"
}

assert_ne() {
	[[ $1 != "$2" ]] || fail "${3:+$3: }got '$1', expected anything else"
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "${3:+$3: }no '$2' in '$1'"
}

assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "${3:+$3: }unwanted '$2' in '$1'"
}

assert_matches() {
	[[ $1 =~ $2 ]] || fail "${3:+$3: }/$2/ does not match '$1'"
}

# assert_between ACTUAL LOW HIGH [WHAT]: both ends count.
assert_between() {
	if [[ ! $1 =~ ^-?[0-9][0-9a-fA-Fx]*$ ]] || (($1 < $2 || $1 > $3)); then
		fail "${4:+$4: }got '$1', expected $2 to $3"
	fi
}

# assert_status STATUS COMMAND...: sets $stdout and $stderr, as run does.
assert_status() {
	run "${@:2}"
	((status == $1)) ||
		fail "'${*:2}' exited with $status, expected $1"$'\n'"$stdout"$'\n'"$stderr"
}

# assert_json JSON FILTER [EXPECTED]: what "jq -rc FILTER" prints; true by default.
assert_json() {
	local actual

	[[ $1 ]] || fail "no JSON to apply '$2' to"
	actual=$(jq -rc "$2" <<<"$1" 2>&1) || fail "jq '$2': $actual"$'\n'"$1"
	[[ $actual == "${3-true}" ]] ||
		fail "jq '$2': got '$actual', expected '${3-true}'"$'\n'"${1:0:2000}"
}

# file_is FILE VALUE: a condition for wait_for that starts no process.
file_is() {
	[[ -e $1 && $(<"$1") == "$2" ]]
}

# assert_file FILE VALUE
assert_file() {
	assert_eq "$(<"$1")" "$2" "$1"
}

# write_to FILE TEXT
write_to() {
	echo "$2" >"$1"
}

# assert_write_fails ERRNO FILE TEXT
assert_write_fails() {
	run write_to "$2" "$3"
	((status)) || fail "writing '$3' to $2 succeeded, expected $1"
	[[ $stderr == *": ${STRERROR[$1]}" ]] ||
		fail "writing '$3' to $2: '${stderr##*: }', expected $1"
}

# nap SECONDS: sleep without starting a process.
nap() {
	read -r -t "$1" -u "$NEVER" || true
}

# now_ms VARIABLE: store the guest's time in milliseconds.
now_ms() {
	printf -v "$1" %d $((${EPOCHREALTIME/./} / 1000))
}

# wait_for [-t SECONDS] COMMAND...: fail unless COMMAND succeeds in time (60 s).
# The pauses grow with the wait, which is overshot by a tenth at most.
wait_for() {
	local _limit=60 _start _now _pause

	if [[ $1 == -t ]]; then
		_limit=$2
		shift 2
	fi
	now_ms _start
	until "$@"; do
		now_ms _now
		((_now - _start < _limit * 1000)) || fail "still false after $_limit s: $*"
		_pause=$(((_now - _start) / 10 + 20))
		printf -v _pause %d.%03d $((_pause / 1000)) $((_pause % 1000))
		nap "$_pause"
	done
}

# peer SCRIPT: run a line of shell in the second guest, with its output and status.
peer() {
	local code reply

	printf '%q\n' "$*" >&9
	read -r code reply <&9
	eval "reply=$reply"
	[[ -z $reply ]] || echo "$reply"
	return "$code"
}

call_hook() {
	if declare -F "$1" >/dev/null; then
		"$1"
	fi
}

stop_at_errors() {
	set -eE
	shopt -s inherit_errexit
	trap 'note "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND"' ERR
}

end_test() {
	local code=$? step

	set +e
	trap - ERR
	for step in "${DEFERRED[@]}"; do
		eval "$step"
	done
	call_hook teardown
	exit "$code"
}

run_one_test() {
	local code verdict reason

	: >"$TMP/.verdict"
	[[ $KERNEL == host ]] || echo "<6>$1" >/dev/kmsg
	(
		DEFERRED=()
		trap end_test EXIT
		stop_at_errors
		call_hook setup
		"$1"
	)
	code=$?
	read -r verdict reason <"$TMP/.verdict"
	if ((code)) || [[ $verdict == fail ]]; then
		ktap_test_fail "${1#test_}"
	elif [[ $verdict == skip ]]; then
		set -f
		__ktap_test ok "${1#test_}" "SKIP $reason"
		set +f
		KTAP_CNT_SKIP=$((KTAP_CNT_SKIP + 1))
	else
		ktap_test_pass "${1#test_}"
	fi
}

# Print the tests in the order of their definitions; $TESTS narrows them down.
list_tests() {
	local name

	shopt -s extdebug
	for name in $(compgen -A function test_); do
		[[ -z ${TESTS-} || " $TESTS " == *" ${name#test_} "* ||
			" $TESTS " == *" $name "* ]] && declare -F "$name"
	done | sort -k2,2n | cut -d ' ' -f1
}

# run_tests [ROUNDS]: all of them, so many times over.
# shellcheck disable=SC2120
run_tests() {
	local _tests=() _test _round

	for ((_round = 0; _round < ${1:-1}; _round++)); do
		mapfile -t -O "${#_tests[@]}" _tests < <(list_tests)
	done
	ktap_print_header
	ktap_set_plan "${#_tests[@]}"

	stop_at_errors
	call_hook suite_setup
	set +eE
	trap - ERR

	for _test in "${_tests[@]}"; do
		run_one_test "$_test"
	done
	ktap_finished
}
