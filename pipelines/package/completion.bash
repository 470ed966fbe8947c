# Bash completion for wander and its tools. Every word comes from the command's own --help.

# The names in a catalogue, such as "Each strategy, with its keys and their defaults:".
_wander_catalogue() {
    awk -v noun="$2" '/^Each / { listed = $0 ~ "^Each (" noun ")" }
        listed && /^  [a-z]/ { sub(/:.*/, "", $1); print $1 }' <<<"$1"
}

# _wander_words COMMAND CURRENT PREVIOUS: fails where a file's name would also do.
_wander_words() {
    local help value
    help=$("$1" --help 2>/dev/null)
    value=$(sed -nE 's/^  (-.)?,? +(--[a-z-]+) ([^ ]+).*/\1 \2 \3/p' <<<"$help" |
        awk -v option="$3" '$1 == option || $(NF - 1) == option { print $NF }')
    if [[ $2 == -* ]]; then
        sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p' <<<"$help"
    elif [[ $value == SPEC ]]; then
        _wander_catalogue "$help" "${3#--}"
    elif [[ $value =~ ^[a-z]+(\|[a-z]+)+$ ]]; then
        echo "${value//|/ }"
    else
        [[ $value =~ ^[A-Z] ]] || _wander_catalogue "$help" 'built-in world|sequence'
        return 1
    fi
}

_wander_tool() {
    local words files=()
    words=$(_wander_words "${1/#\~/$HOME}" "$2" "$3") || {
        mapfile -t files < <(compgen -f -- "$2")
        compopt -o filenames 2>/dev/null
    }
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
    COMPREPLY+=("${files[@]}")
}

_wander_pipeline() {
    local words command=${1/#\~/$HOME}
    if ((COMP_CWORD == 1)); then
        words=$("$command" --help | awk '/^  [a-z]/ { print $1 }')
    elif [[ $3 != = && ${COMP_WORDS[COMP_CWORD]} != = ]]; then
        words=$("$command" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^  [A-Z_]+=')
        compopt -o nospace 2>/dev/null
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

# This file is installed as `wander`, and linked under the name of each tool.
if [[ ${BASH_SOURCE[0]##*/} == wander ]]; then
    complete -o default -F _wander_pipeline wander
else
    complete -o default -F _wander_tool "${BASH_SOURCE[0]##*/}"
fi
