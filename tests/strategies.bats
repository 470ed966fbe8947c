#!/usr/bin/env bats
# What every strategy must do. The list comes from --help, so a new one is tested unasked.
load common

# Prints "strategy world" for each kind of world that each strategy takes: one at least.
matches() {
    local strategy world taken
    for strategy in $(explore --help | sed -nE '/^Each strategy/,/^$/s/^  ([a-z0-9-]+).*/\1/p'); do
        taken=0
        for world in maze:size=4 pole gridworld-continuous; do
            explore "$world" --strategy "$strategy" --steps 1 &>/dev/null && taken=1 &&
                echo "$strategy $world"
        done
        ((taken)) || return
    done
}

setup_file() {
    matches >"$BATS_FILE_TMPDIR/matches"
}

@test "every strategy's trial depends on the seed and its number alone" {
    while read -r strategy world; do
        job=(explore "$world" --strategy "$strategy" --steps 300)
        for kind in transitions trials; do
            diff <("${job[@]}" --emit $kind --trials 40 --threads 1 | tail -n 1) \
                <("${job[@]}" --emit $kind --trials 40-40 --threads 3 | tail -n 1)
        done
        run ! cmp -s <("${job[@]}") <("${job[@]}" --seed 2)
    done <"$BATS_FILE_TMPDIR/matches"
}

@test "every strategy for labels takes only the actions that a state has, and finds them all" {
    rows state,action,next_state,probability a,x,b,1 b,{y,z},{a,c},0.5 c,{w,x,z},a,1 >uneven.csv
    grep maze "$BATS_FILE_TMPDIR/matches" >labelled
    while read -r strategy _; do
        diff <(explore uneven.csv --strategy "$strategy" | cut -d, -f3-5 | sort -u) \
            <(cut -d, -f1-3 uneven.csv | sort)
    done <labelled
}
