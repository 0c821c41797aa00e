# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Bash completion for ibsteward. The words come from the tool's own help, so
# they are always those of the installed version.

# Print the commands, one a line: "health", "cc get".
_ibsteward_commands() {
	"$1" --help | sed -n -E '/^Options/q; s/^  ([a-z-]+( [a-z-]+)?)  .*/\1/p'
}

# _ibsteward_arguments TOOL COMMAND COUNT: what may follow COUNT arguments.
_ibsteward_arguments() {
	case $2:$3 in
	'trap send:0') "$1" trap list | sed -n -E 's/^[0-9]+ ([a-z0-9_]+) .*/\1/p' ;;
	'cc get:0' | 'cc set:0' | 'cc save:'* | 'notice collect:'* | 'notice forward:0')
		echo self all guid: gid:
		;;
	'cc table:0') echo linear quadratic ;;
	'cc get:1' | 'cc set:1')
		# shellcheck disable=SC2086
		"$1" $2 --help | sed -n -E 's/^  ([a-z][a-z-]*)  .*/\1/p'
		;;
	*)
		# shellcheck disable=SC2086
		"$1" $2 --help | grep -o -E '(^| )[a-z][a-z0-9_]*='
		[[ $2 != 'trap send' ]] || echo force
		;;
	esac
}

_ibsteward_takes_value() {
	case $1 in
	-[CPt] | --device | --port | --timeout | --retries | --*-file | --*-ms) ;;
	--ports-per-block | --pkey | --sl | --since | --trap | --rate | --min-ports | --ignore) ;;
	*) return 1 ;;
	esac
}

# Print the candidates after the words "$@", the first of which is the tool.
# Prints nothing where a file is wanted.
_ibsteward_words() {
	local tool=$1 last=${!#} device='*' words=() commands command length

	for ((length = 2; length <= $#; length++)); do
		case ${!length} in
		-C | --device) ((length++)) && device=${!length-*} ;;
		-*) ! _ibsteward_takes_value "${!length}" || ((length++)) ;;
		*) words+=("${!length}") ;;
		esac
	done
	case $last in
	-C | --device) compgen -G '/sys/class/infiniband/*' | sed 's,.*/,,' ;;
	-P | --port) compgen -G "/sys/class/infiniband/$device/ports/*" | sed 's,.*/,,' ;;
	--ports-per-block) echo 32 48 ;;
	esac
	if [[ $last == = ]] || _ibsteward_takes_value "$last"; then
		return
	fi

	commands=$(_ibsteward_commands "$tool")
	for length in 1 2; do
		command=${words[*]:0:length}
		[[ $'\n'$commands$'\n' == *$'\n'"$command"$'\n'* ]] && break
		command=
	done
	if [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
		# shellcheck disable=SC2086
		"$tool" $command --help | grep -o -E -- '--[a-z][a-z-]*'
	elif [[ $command =~ ^cc\ (apply|diff|hold)$ ]]; then
		((${#words[@]} == 2)) || [[ $command == 'cc hold' ]] || echo self all guid: gid:
	elif [[ $command ]]; then
		_ibsteward_arguments "$tool" "$command" $((${#words[@]} - length))
	else
		awk -v object="${words[*]}" 'object == "" { print $1 } $1 == object { print $2 }' \
			<<<"$commands"
	fi
}

_ibsteward() {
	local words

	words=$(_ibsteward_words "${COMP_WORDS[@]:0:COMP_CWORD}" 2>/dev/null) || true
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}" | sort -u)
	if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *[=:] ]]; then
		compopt -o nospace 2>/dev/null || true
	fi
}

complete -o default -F _ibsteward ibsteward
