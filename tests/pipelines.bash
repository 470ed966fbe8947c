# Helpers for the tests of pipelines. Load common first.
# shellcheck disable=SC2016 # scripts for another shell

# pipeline NAME [PARAMETER=VALUE...]: as if typed, with no make above it.
pipeline() {
    env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT/pipelines/$1" BIN="$WANDER_BUILD/bin" "${@:2}"
}

# A comparison that takes under a second.
small_compare() {
    pipeline compare WORLD=lock:size=3 STRATEGIES='ras ldas' TRIALS=5 STEPS=10 "$@"
}

# faulty_tools SCRIPT: fills ./bin with the tools, but has explore run SCRIPT first, in which
# $real is the true explore and $here is this folder.
faulty_tools() {
    mkdir bin
    ln -s "$WANDER_BUILD"/bin/* bin
    rm bin/explore
    printf '#!/usr/bin/env bash\nreal=%q here=%q\n%s\nexec "$real" "$@"\n' \
        "$WANDER_BUILD/bin/explore" "$PWD" "$1" >bin/explore
    chmod +x bin/explore
}

# Trial 4 of ras, writes half of a log and fails: once, or while ./broken exists.
tools_that_fail_in_one_shard() {
    faulty_tools '
        if [[ $* == *"ras --steps 10 --trials 4-4 --emit counts" ]] &&
            { mkdir "$here/failed" 2>/dev/null || [[ -e $here/broken ]]; }; then
            "$real" "$@" | head -n 2
            echo "the node caught fire" >&2
            exit 1
        fi'
}
