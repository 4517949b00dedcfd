# shellcheck shell=bash
# Completion for mote and mote-host. It asks --help, so it offers what that build has.

_mote() {
	local words

	if [ "$COMP_CWORD" = 1 ]; then
		words=$("$1" --help | awk '/^  / { print $1 }')
	elif [[ $2 == -* ]]; then
		words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
			sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p')
	else
		return
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -o default -F _mote mote mote-host
