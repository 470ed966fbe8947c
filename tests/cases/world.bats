#!/usr/bin/env bats
# Real models and logs keep their answers through every output of world.

load ../common

@test "the ICU-Sepsis log has its 10,000 whole episodes, as a log and as counts" {
    run -0 world "$CASES/icu-sepsis/log-expert-10000.csv.gz" --emit summary
    assert_equal "$(field episodes) $(field censored) $(field unknown)" "10000 0 0"
    assert_equal "$(world "$CASES/icu-sepsis/log-expert-10000.csv.gz" | world --emit summary)" "$output"
}

@test "models keep their optimal value in every export" {
    for model in icu-sepsis/model-admissible.csv.gz frozenlake-8x8/model.csv cliffwalking-slippery/model.csv; do
        given=("$CASES/$model" --start "$CASES/${model%/*}/start.csv")
        run -0 fitq "${given[@]}" --emit summary
        value=$(field fitted)
        for kind in table prism storm; do
            output=$(world "${given[@]}" --emit $kind | fitq --emit summary)
            assert_close "$(field fitted)" "$value" 1e-6
        done
    done
}
