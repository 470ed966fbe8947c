#!/usr/bin/env bats
# What every built-in world must do. The list comes from --help, so a new one is tested unasked.
# shellcheck disable=SC2016 # the programs in single quotes are awk's

load common

setup_file() {
    local name
    for name in $(world --help | sed -n '/^Each /,$p' | sed -nE 's/^  ([a-z0-9-]+).*/\1/p'); do
        if world "$name" >/dev/null 2>&1; then FINITE+=" $name"; else SIMULATED+=" $name"; fi
    done
    [[ $FINITE == *gridworld* && $SIMULATED == *pole* ]]
    export FINITE SIMULATED
}

@test "a finite world's table reads back as itself, also through a checker's files" {
    for name in $FINITE; do
        echo "$name"
        world "$name" | sort >first.csv
        for kind in table prism; do
            world "$name" --emit $kind -z | world | sort >second.csv
            run -0 awk -F, '{ key = $0; sub(/,[^,]*,[^,]*$/, "", key); d = p[key] - $(NF - 1) }
                NR == FNR { p[key] = $(NF - 1) } NR > FNR && d * d > 1e-30' first.csv second.csv
            assert_output ""
            assert_equal "$(wc -l <first.csv)" "$(wc -l <second.csv)"
        done
    done
}

@test "in a finite world, explore finds the chances of hitting and the returns of fitq" {
    for name in $FINITE; do
        echo "$name"
        target=$(explore "$name" --strategy ras --steps 8 --emit visits | tail -n 1 | cut -d, -f3)
        output=$(hitting "$name" --target "$target" --restart --at 8)
        exact=$(field cumulative)
        output=$(explore "$name" --strategy ras --target "$target" --steps 8 --trials 4000 \
            --emit trials | stats -c reached)
        assert_within "$(field mean)" "$exact" 0.032

        fitq "$name" --horizon 40 >policy.csv
        output=$(fitq "$name" --horizon 40 --emit summary)
        exact=$(field fitted)
        output=$(explore "$name" --policy policy.csv --episodes 1 --steps 40 --trials 2000 \
            --emit trials | stats -c return)
        assert_within "$(field mean)" "$exact" "$(awk "BEGIN { print 4.5 * $(field se) + 1e-6 }")"
    done
}

@test "a simulated trial is the same whatever runs beside it" {
    for name in $SIMULATED; do
        echo "$name"
        explore "$name" --trials 40 --steps 200 --emit trials --threads 1 >all
        explore "$name" --trials 8-40 --steps 200 --emit trials --threads 3 >some
        diff <(tail -n 33 all) <(tail -n +2 some)
        # A log is made one trial at a time, and a table of trials in lanes.
        explore "$name" --trials 40 --steps 200 >log
        run -0 awk -F, 'NR == FNR { sum[$1] += $(NF - 2); next }
            FNR > 1 && ($5 - sum[$2]) ^ 2 > 1e-12' log all
        assert_output ""
    done
}

@test "a simulated world's log is fitted, and the policy acts in it" {
    for name in $SIMULATED; do
        echo "$name"
        explore "$name" --steps 300 | fitq --regressor trees:n=2 --iterations 2 --quiet >policy.csv
        run -0 explore "$name" --policy policy.csv --steps 20 --emit trials
        assert_equal "$(field steps)" 20
        refuses 2 'can only be simulated' hitting "$name" --done
    done
}
