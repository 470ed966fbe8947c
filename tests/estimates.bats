#!/usr/bin/env bats
# What fitq says a policy for vectors is worth, against closed forms and simulation.
load common

@test "the estimate is not fooled by noise that the fit takes for skill" {
    awk 'function draw() { return (seed = seed * 16807 % 2147483647) / 2147483647 }
        BEGIN { seed = 1; print "state.x,action,reward,done"
        for (i = 0; i < 3000; i++) print draw() "," int(4 * draw()) "," 2 * draw() - 1 ",1" }' >log.csv
    run fitq log.csv --regressor trees:n=5 --emit summary
    assert_within "$(field fitted)" 0.55 0.1
    assert_within "$(field estimate)" 0 0.06
    assert_within "$(field low)" -0.1 0.1
    assert_within "$(field high)" 0.1 0.1
    # Four actions, each blurred into a range of real numbers.
    awk -F, -v OFS=, 'NR == 1 { $2 = "action.a" } NR > 1 { $2 += NR * 0.618034 % 1 } 1' log.csv >vectors.csv
    run fitq vectors.csv --regressor trees:n=5,candidates=4 --emit summary
    assert_within "$(field estimate)" 0 0.1
}

@test "the estimate of a world without noise is its exact value" {
    awk 'BEGIN { print "state.x,action,next_state.x,reward,done"
        for (i = 0; i < 60; i++) print "0,a,1,1,0\n1,a,0,4,1" }' >log.csv
    run fitq log.csv --gamma 0.5 --emit summary
    assert_close "$(field estimate)" 3 1e-4
    for limit in --horizon --iterations; do
        run fitq log.csv --gamma 0.5 $limit 1 --emit summary
        assert_close "$(field estimate)" 1 1e-4
        run fitq log.csv --gamma 0.5 $limit 2 --emit summary
        assert_close "$(field estimate)" 3 1e-4
    done
}

# interval_holds_truth WORLD STEPS GAMMA OPTION...: for the policy that log.csv gives.
interval_holds_truth() {
    fitq log.csv --regressor trees:n=20 --gamma "${@:3}" >policy.csv
    output=$(explore "$1" --policy policy.csv --episodes 1 --steps "$2" --gamma "$3" --trials 50 \
        --emit trials | stats -c return)
    local truth
    truth=$(field mean)
    run -0 fitq log.csv --regressor trees:n=20 --gamma "${@:3}" --emit summary
    assert awk "BEGIN { exit !($(field low) <= $truth && $truth <= $(field high)) }"
}

@test "the interval holds the true value over a horizon" {
    explore pole --strategy ras --episodes 200 >log.csv
    interval_holds_truth pole 30 1 --horizon 30
    assert_within "$(field low)" -0.1 0.1
}

@test "a given policy is judged by the log, whatever it claims and however it numbers its actions" {
    choices() {
        awk -v first="$1" -v second="$2" 'BEGIN { print "state.x,action,reward,done"
            for (i = 0; i < 199; i++) print i "," first ",1\n" i "," second ",1\n" i ",idle,0,1" }'
    }
    for claim in 1.5 9e12; do
        choices "a,$claim" b,1 | fitq --regressor trees:n=2 >policy.csv
        run -0 fitq <(choices b,5 a,2) --regressor trees:n=2 --policy policy.csv --emit summary
        assert_close "$(field estimate)" 2 1e-5
    done
}

@test "an action that is a vector is judged by itself, or by those near it" {
    # doses COUNT JITTER: each pays its size.
    doses() {
        awk -v n="$1" -v jitter="$2" 'BEGIN { print "state.x,action.u,reward,done"
            for (i = 0; i < 2000; i++) { u = i % n + jitter * (i * 0.618034 % 1); print i % 11 "," u "," u ",1" } }'
    }
    run -0 fitq <(doses 21 0) --regressor trees:n=2 --emit summary
    assert_close "$(field estimate)" 20 1e-5
    run -0 fitq <(doses 5 0) --regressor trees:n=2 --emit summary # as many as there are folds
    assert_close "$(field estimate)" 4 1e-5
    doses 2 0 | fitq --regressor trees:n=2 >policy.csv
    run -0 fitq <(doses 5 1) --regressor trees:n=2 --policy policy.csv --emit summary
    assert_within "$(field estimate)" 0.75 0.3
}

@test "a log of counts is estimated as its rows would be" {
    # Whichever state it is in, `risky` pays 3 a quarter of the time.
    rows state.x,action,next_state.x,reward,count {0,1},risky,{0,1},0,3000 \
        {0,1},risky,{0,1},3,1000 {0,1},safe,{0,1},0.5,4000 >log.csv
    run -0 fitq log.csv --regressor trees:n=2 --horizon 4 --from 0 --emit summary
    assert_within "$(field low)" 2.9 0.1
    assert_within "$(field high)" 3.1 0.1
}

@test "a fold in which no row takes the policy's action still gives an estimate" {
    rows state.x,action,reward,done 0,a,1,1 0,b,0,1 1,a,0,1 1,b,1,1 | fitq >policy.csv
    run -0 fitq <(rows state.x,action,reward,done,count 0,b,3,1,99 1,a,3,1,99) --policy policy.csv \
        --regressor trees:n=2 --emit summary
    assert_close "$(field estimate)" 3 1e-5
}

@test "the interval holds the true value among walls, where actions are vectors" {
    explore gridworld-continuous --strategy ras --steps 20000 --episode-steps 500 >log.csv
    interval_holds_truth gridworld-continuous 100 0.9
    assert awk "BEGIN { exit !($(field low) > $(field high) / 3) }"
}

@test "the estimate from a short log is near the policy's true value" {
    for seed in 1 2 3; do
        explore car-on-hill --strategy ras --episodes 100 --seed "$seed" >log.csv
        fitq log.csv --regressor trees:n=5 --gamma 0.95 >policy.csv
        explore car-on-hill --policy policy.csv --episodes 1 --steps 100 --gamma 0.95 --emit trials |
            tail -1 | cut -d, -f5
        fitq log.csv --regressor trees:n=5 --gamma 0.95 --emit summary | tail -1 | cut -d, -f3
    done >values
    assert_within "$(awk '{ gap += NR % 2 ? $1 : -$1 } END { print gap / 3 }' values)" 0 0.12
}

@test "no estimate is more than the rewards could add up to" {
    explore pole --strategy ras --episodes 100 >log.csv
    run fitq log.csv --regressor kernel --gamma 0.95 --emit summary
    assert_within "$(field estimate)" -0.05 0.05
}

@test "every estimate on the pole is a return that it could give: a fall costs 1, once" {
    explore pole --strategy ras --episodes 150 >log.csv
    for regressor in table:cells=6 kernel trees:n=5; do
        run -0 fitq log.csv --regressor "$regressor" --emit summary
        for figure in estimate low high; do
            assert_within "$(field $figure)" -0.5 0.5
        done
    done
    run -0 fitq log.csv --regressor table:cells=6 --emit summary
    assert_within "$(field estimate)" -0.77 0.15 # by simulation
}
