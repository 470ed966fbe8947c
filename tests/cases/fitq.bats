#!/usr/bin/env bats
# fitq on published worlds and logs.

load ../common

# expected CASE QUANTITY
expected() {
    awk -F, -v name="$2" '$1 == name { print $2 }' "$CASES/$1/expected.csv"
}

@test "FrozenLake and CliffWalking, with and without a discount" {
    for world in frozenlake-8x8 cliffwalking-slippery; do
        for gamma in 0.99 1; do
            run -0 fitq "$CASES/$world/model.csv" --start "$CASES/$world/start.csv" \
                --gamma "$gamma" --emit summary
            assert_close "$(field fitted)" "$(expected "$world" "optimal_value.gamma$gamma")"
        done
    done
}

@test "FrozenLake's policy arrives at gamma 1, as soon as any sure policy can" {
    lake=$CASES/frozenlake-8x8/model.csv
    fitq "$lake" --gamma 1 >policy.csv
    run -0 hitting "$lake" --target 63 --policy policy.csv --emit summary
    assert_close "$(field mean)" "$(expected frozenlake-8x8 quickest_optimal_policy.gamma1.mean_steps)"
    run -0 fitq "$lake" --horizon 200 --emit summary
    assert_close "$(field fitted)" "$(expected frozenlake-8x8 optimal_p_goal_within_200)"
}

@test "tic-tac-toe" {
    for gamma in 0.99 1; do
        run -0 fitq "$CASES/tictactoe/log.csv.gz" --gamma "$gamma" --caution 0 --emit summary
        assert_close "$(field fitted)" "$(expected tictactoe "fitted_optimal_value.gamma$gamma")"
    done
}

@test "ICU-Sepsis: the best policy, and the clinicians'" {
    cd "$CASES/icu-sepsis"
    fitq model.csv.gz --gamma 1 >"$BATS_TEST_TMPDIR/policy.csv"
    awk -F, 'NR == FNR { best[$1] = $2; next }
        FNR > 1 { seen++; if (($3 - best[$1]) ^ 2 > 1e-18) exit 1 } END { if (seen < 713) exit 1 }' \
        values-optimal.csv "$BATS_TEST_TMPDIR/policy.csv"
    run -0 hitting model.csv.gz --start start.csv --policy "$BATS_TEST_TMPDIR/policy.csv" --done --emit summary
    assert_close "$(field mean)" "$(expected icu-sepsis optimal.mean_steps)"
    run -0 fitq model.csv.gz --start start.csv --gamma 1 --policy policy-expert.csv --emit summary
    assert_close "$(field fitted)" "$(expected icu-sepsis expert.survival)"
}

@test "ICU-Sepsis: the default fit to a log beats the clinicians, and says by how much" {
    cd "$CASES/icu-sepsis"
    run -0 fitq log-expert-10000.csv.gz --caution 0 --emit summary
    assert_close "$(field fitted)" "$(expected icu-sepsis log.fitted_optimal_value.gamma0.99)" 1e-8
    fitq log-expert-10000.csv.gz --gamma 1 >"$BATS_TEST_TMPDIR/policy.csv"
    run -0 hitting model.csv.gz --start start.csv --policy "$BATS_TEST_TMPDIR/policy.csv" --target 714 --emit summary
    truth=$(field hit)
    assert_within "$truth" 0.84 0.03
    run -0 fitq log-expert-10000.csv.gz --gamma 1 --emit summary
    assert_within "$(field estimate)" "$truth" 0.02
}

@test "Haddad and Monmege's chain, on which value iteration stalls" {
    awk -F, 'NR == 1 { print $0 ",reward" } NR > 1 && $1 != 0 && $1 != 200 { print $0 "," ($2 == 0) }' \
        "$CASES/haddad-monmege/n100.csv" >chain.csv
    run -0 fitq chain.csv --gamma 1 --from 100 --emit summary
    assert_close "$(field fitted)" 0.7
    assert_within "$(field error)" 0 1e-9
}
