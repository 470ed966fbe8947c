#!/usr/bin/env bats
# The learners on published models.

load ../common

@test "e3's defaults end near the optimum on slippery CliffWalking" {
    world=("$CASES/cliffwalking-slippery/model.csv" --start "$CASES/cliffwalking-slippery/start.csv")
    for seed in {1..10}; do
        e3 "${world[@]}" --seed "$seed" --emit policy | fitq "${world[@]}" --policy - --emit summary
    done >values.csv
    output=$(stats values.csv -c fitted)
    assert_close "$(field mean)" -46.3526721817 0.06
}

@test "frontier covers the slippery worlds several times sooner than LDAS" {
    for name in cliffwalking-slippery frozenlake-8x8; do
        output=$(explore "$CASES/$name/model.csv" --start "$CASES/$name/start.csv" --cover \
            --strategy frontier --strategy ldas --trials 50 --emit trials |
            stats -c steps --by strategy)
        assert_within "$(field mean 1)" 0 "$(awk "BEGIN { print $(field mean 2) / 3 }")"
    done
}
