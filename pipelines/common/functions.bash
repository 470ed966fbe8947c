# Shared by the pipelines' scripts.

die() {
    echo "${PIPELINE:-wander}: $1" >&2
    exit 1
}

# replace_if_changed FILE: FILE.part becomes FILE, which keeps its date if they are the same.
replace_if_changed() {
    if cmp -s "$1.part" "$1"; then rm "$1.part"; else mv "$1.part" "$1"; fi
}

# files_named TEXT: sets `files` to the file of that name, or else to its words and their wildcards.
files_named() {
    # shellcheck disable=SC2034,SC2206 # the caller reads it, and splitting is the point
    if [[ -e $1 ]]; then files=("$1"); else files=($1); fi
}
