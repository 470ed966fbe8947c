#!/usr/bin/env bats
# hitting on public models whose answers were computed elsewhere.

load ../common

# matches CASE QUANTITY COLUMN: the summary in $output against the case's expected.csv.
matches() {
    assert_close "$(field "$3")" "$(awk -F, -v name="$2" '$1 == name { print $2 }' "$CASES/$1/expected.csv")"
}

@test "haddad-monmege" {
    run hitting "$CASES/haddad-monmege/n100.csv" --from 100 --target 0 --emit summary
    matches haddad-monmege n100.p_reach_0 hit
    run hitting "$CASES/haddad-monmege/n100.csv" --from 100 --target 0,200 --emit summary
    output=${output/\"0,200\"/ends}
    matches haddad-monmege n100.mean_steps mean
}

@test "ICU-Sepsis under the random, expert and optimal policies" {
    local world=("$CASES/icu-sepsis/model.csv.gz" --start "$CASES/icu-sepsis/start.csv") policy
    cp "$CASES/icu-sepsis/policy-expert.csv" expert.csv
    fitq "${world[@]}" --gamma 1 -o optimal.csv
    for name in random expert optimal; do
        policy=(--policy "$name.csv")
        [[ $name != random ]] || policy=()
        run hitting "${world[@]}" "${policy[@]}" --target 714 --emit summary
        matches icu-sepsis "$name.survival" hit
        matches icu-sepsis "$name.mean_steps_given_survival" mean_if_hit
        run hitting "${world[@]}" "${policy[@]}" --done --emit summary
        matches icu-sepsis "$name.mean_steps" mean
    done
}

@test "FrozenLake and CliffWalking under random actions" {
    local lake=("$CASES/frozenlake-8x8/model.csv" --start "$CASES/frozenlake-8x8/start.csv")
    run hitting "${lake[@]}" --target 63 --emit summary
    matches frozenlake-8x8 uniform.p_goal hit
    matches frozenlake-8x8 uniform.mean_steps_given_goal mean_if_hit
    run hitting "${lake[@]}" --target 63 --at 200
    matches frozenlake-8x8 uniform.p_goal_within_200 cumulative
    run hitting "$CASES/cliffwalking-slippery/model.csv" --done --emit summary \
        --start "$CASES/cliffwalking-slippery/start.csv"
    matches cliffwalking-slippery uniform.mean_steps_to_done mean
    matches cliffwalking-slippery uniform.return.gamma1 return
}

@test "tic-tac-toe as logged" {
    run hitting "$CASES/tictactoe/log.csv.gz" --from ......... --done --emit summary
    matches tictactoe logging_policy_value.gamma1 return
}
