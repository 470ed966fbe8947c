#!/usr/bin/env bats
# What every tool does when its input, its output or its process goes wrong.
# shellcheck disable=SC2154 # bats sets stderr

load common

# Each reads standard input.
READERS=(
    "explore --steps 5"
    "e3 --steps 5"
    "hitting --target b"
    "fitq"
    "stats -c reward"
    "world"
)

# Each writes far more than a pipe holds, given big.csv.
WRITERS=(
    "explore gridworld --steps 100000"
    "e3 riverswim --steps 100000"
    "hitting lock:size=30 --cover --steps 100000"
    "fitq big.csv --gamma 0.5"
    "stats big.csv --by state"
    "world big.csv"
    "lowdisc sobol:dim=3 -n 100000"
)

small_log() {
    rows state,action,next_state,reward,done a,x,a,1,0 a,y,b,2,1
}

big_model() {
    awk 'BEGIN { print "state,action,next_state,reward,probability"
        for (i = 0; i < 30000; i++) print i ",go," i + 1 ",1,1" }' >big.csv
}

# only_files NAME...: nothing else is in the folder, not even a temporary file.
only_files() {
    assert_equal "$(find . -mindepth 1 -not -name 'separate-stderr*' -printf '%P\n' | sort | xargs)" "$*"
}

# all_refuse MESSAGE: every reader, given the file "input", exits 1, says that, and writes no file.
all_refuse() {
    for command in "${READERS[@]}"; do
        read -ra words <<<"$command"
        refuses 1 "$1" timeout 20 "${words[@]}" -o out.csv <input
        only_files input
    done
}

@test "every tool is in this suite" {
    for tool in "$ROOT"/tools/*.c; do
        [[ " ${WRITERS[*]}" == *" $(basename "$tool" .c) "* ]] || fail "$tool is missing"
    done
}

@test "the small log is good, so the faults below are what is refused" {
    for command in "${READERS[@]}"; do
        small_log | gzip | $command -o out.csv
        [[ -s out.csv ]]
        rm out.csv
    done
}

@test "empty input is refused" {
    : >input
    all_refuse "standard input"
    gzip </dev/null >input
    all_refuse "standard input"
}

@test "a file that is missing or a folder is refused by name" {
    mkdir folder.csv
    for command in "${READERS[@]}"; do
        read -ra words <<<"$command"
        refuses 1 absent.csv "${words[@]}" absent.csv
        refuses 1 folder.csv "${words[@]}" folder.csv
    done
}

@test "a gzip stream cut at any byte is refused" {
    small_log | gzip -n >whole.gz
    for ((length = 0; length < $(wc -c <whole.gz); length++)); do
        head -c $length whole.gz >cut.gz
        for command in "${READERS[@]}"; do
            $command -o out.csv <cut.gz 2>/dev/null || [[ $? == 1 ]] || fail "$command crashed at $length"
            [[ ! -e out.csv ]] || fail "$command took $length bytes for the whole"
        done
    done
    only_files cut.gz whole.gz
}

@test "plain text cut at any byte is read only if its last row is whole" {
    small_log >whole.csv
    for ((length = $(head -2 whole.csv | wc -c) + 1; length < $(wc -c <whole.csv) - 1; length++)); do
        head -c $length whole.csv >cut.csv
        for command in "${READERS[@]}"; do
            [[ $command != stats* ]] || command="stats -c reward --event done"
            $command -o out.csv <cut.csv 2>/dev/null || [[ $? == 1 ]] || fail "$command crashed at $length"
            [[ ! -e out.csv || $command$(tail -c1 cut.csv) == stats*, ]] ||
                fail "$command took $length bytes for the whole"
            rm -f out.csv
        done
    done
}

@test "a wrong checksum, and text after a gzip stream, are refused" {
    { small_log | gzip -n | head -c -8 && printf 'wrong!!!'; } >input
    all_refuse "standard input"
    { small_log | gzip -n && rows a,x,a,1,0; } >input
    all_refuse "standard input"
}

@test "ragged rows, bad numbers and open quotes are refused by line" {
    for row in a,x,a,1 a,x,a,1,0,7 a,x,a,one,0 '"a,x,a,1,0'; do
        { small_log && rows "$row" a,x,a,1,0; } >input
        all_refuse "standard input:4"
    done
}

@test "input past the limits is refused in little memory" {
    [[ $(ulimit -v 500000 && lowdisc --version 2>/dev/null) ]] || skip "a sanitizer needs more address space"
    for command in "${READERS[@]}"; do
        for endless in "tr '\0' x </dev/zero" "tr '\0' , </dev/zero" "cat input; printf '\"'; yes"; do
            small_log >input
            refuses 1 "standard input" bash -c \
                "ulimit -v 500000; { $endless; } 2>/dev/null | timeout 20 $command --threads 2"
        done
    done
}

@test "running out of memory is said, and leaves no file" {
    [[ $(ulimit -v 200000 && lowdisc --version 2>/dev/null) ]] || skip "a sanitizer needs more address space"
    for command in "${READERS[@]/#stats*/stats --by state}"; do
        refuses 1 "memory" bash -c "ulimit -v 200000
            { echo state,next_state,reward,probability; seq -f '%0200.0f,b,1,1' 1e9; } 2>/dev/null |
            timeout 60 $command --threads 1 -o out.csv"
        only_files
    done
}

@test "a full disk is a failure, for long output and for short" {
    big_model
    for command in "${WRITERS[@]}" "${READERS[@]}"; do
        for compress in "" -z; do
            refuses 1 "No space left" bash -c "$command $compress >/dev/full" < <(small_log)
        done
    done
}

@test "a file that cannot be finished leaves the old one as it was" {
    big_model
    rows old >out.csv
    for command in "${WRITERS[@]}"; do
        refuses 1 out.csv bash -c "ulimit -f 16; $command -o out.csv"
        assert_equal "$(<out.csv)" old
        only_files big.csv out.csv
    done
}

@test "a closed pipe ends a tool quietly, even if SIGPIPE is ignored" {
    big_model
    for command in "${WRITERS[@]}"; do
        for trap in "" "trap '' PIPE;"; do
            run --separate-stderr timeout 20 bash -c "$trap $command --quiet | head -1"
            assert_success
            assert_equal "${#lines[@]}" 1
            assert_equal "$stderr" ""
        done
    done
}

# The input never ends, or the work does not, so each is interrupted with its output open.
@test "an interrupt leaves no partial file" {
    mkfifo never
    for command in "${READERS[@]}" "explore gridworld --steps 1e15 -z" "lowdisc halton:bases=2+3 -n 4e9 -z"; do
        for signal in INT TERM; do
            read -ra words <<<"$command"
            run -124 timeout --signal $signal --kill-after 20 0.2 "${words[@]}" -o out.csv <>never
            only_files never
        done
    done
}
