#!/usr/bin/env bats
# The outputs of world. tests/formats.bats has those for model checkers.

load common

@test "a log's table is its counts, and no row starts more episodes than it has" {
    rows state,action,next_state,reward,done a,x,end,1,1 a,x,end,2,1 a,y,b,0,0 b,x,end,0,1 a,x,end,1,1 >log.csv
    run -0 world log.csv
    assert_output "$(rows state,action,next_state,reward,done,count,start \
        a,x,end,1,1,2,2 a,x,end,2,1,1,1 a,y,b,0,0,1,1 b,x,end,0,1,1,0)"
    assert_equal "$(world log.csv | world)" "$output"
}

@test "the summary of a log says what is thin, cut off and unknown" {
    run -0 world --emit summary <(rows episode,state,action,next_state,done \
        1,a,x,b,0 1,b,x,end,1 2,a,x,b,0 2,b,y,lost,0 3,a,x,b,0)
    assert_output "$(rows states,pairs,pairs_seen_once,episodes,censored,unknown,unreachable,closed_classes \
        4,3,2,3,2,1,0,1)"
}

@test "nothing is reached through a done row" {
    rows state,next_state,probability,done a,b,1,1 b,c,1,0 c,c,1,0 d,d,1,0 >model.csv
    run -0 world model.csv --emit summary
    assert_line --index 1 --regexp '^4,4,,,,0,2,'
    run -0 world model.csv --emit summary --from b
    assert_equal "$(field unreachable)" 2
}

@test "the stationary distribution of a periodic chain with two closed classes" {
    rows state,next_state,probability s,a,1/4 s,c,3/4 a,b,1 b,a,1 c,c,1 >model.csv
    run -0 world model.csv --emit stationary
    assert_line --index 0 state,probability,class,within
    assert_line s,0,,
    assert_line a,0.125,1,0.5
    assert_line c,0.75,2,1
}

@test "the matrix follows the policy" {
    rows state,action,next_state,probability a,go,b,1 a,stay,a,1 >model.csv
    run -0 world model.csv --emit matrix
    assert_output "$(rows state,a,b a,0.5,0.5 b,0,1)"
    run -0 world model.csv --emit matrix --policy <(rows state,action a,go)
    assert_line --index 1 a,0,1
}

@test "Grid World's matrix gives its hitting time" {
    output=$(world gridworld --emit matrix | hitting --from 23 --target 3 --emit summary)
    assert_close "$(field mean)" 700
}

@test "options that would do nothing are refused" {
    refuses 2 "--target belongs" world gridworld --target 3
    refuses 2 "--policy belongs" world gridworld --policy p.csv
    refuses 2 "--restart belongs" world gridworld --restart --emit matrix
}
