# Loaded by every test file: the tools on PATH, a fresh folder for each test, and CSV assertions.
# shellcheck disable=SC2154 # bats sets output and stderr
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
WANDER_BUILD=${WANDER_BUILD:-$ROOT/build}
PATH=$WANDER_BUILD/bin:$PATH

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# rows ROW...: prints each on a line.
rows() {
    printf '%s\n' "$@"
}

# field COLUMN [ROW]: one field of the unquoted CSV in $output. Rows count from 1.
field() {
    awk -F, -v name="$1" -v row="${2:-1}" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
        NR == row + 1 && column { print $column; found = 1 }
        END { if (!found) print "no such field" }' <<<"$output"
}

# assert_within ACTUAL EXPECTED ABSOLUTE_ERROR
assert_within() {
    awk -v a="$1" -v e="$2" -v error="$3" \
        'BEGIN { exit !(a ~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ && a - e <= error + 0 && e - a <= error + 0) }' ||
        fail "got '$1', expected $2 within $3"
}

# assert_close ACTUAL EXPECTED [RELATIVE_ERROR]
assert_close() {
    assert_within "$1" "$2" "$(awk -v e="$2" -v r="${3:-1e-9}" 'BEGIN { print (e < 0 ? -e : e) * r }')"
}

# refuses STATUS MESSAGE COMMAND...: the command exits with that status and says that.
refuses() {
    run --separate-stderr "${@:3}"
    assert_failure "$1"
    [[ $stderr == *"$2"* ]] || fail "expected '$2' in: $stderr"
}
