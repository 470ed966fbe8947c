# explore: when a trial stops.
load common

# chain ROW...: writes world.csv from rows of state,next_state,probability.
chain() {
    rows state,next_state,probability "$@" >world.csv
}

# outcomes OPTION...: the distinct steps,reached of many trials.
outcomes() {
    explore world.csv --trials 300 --emit trials "$@" | tail -n +2 | cut -d, -f3,8 | sort -u | xargs
}

@test "a trial takes 10,000 steps unless it has a limit, and stops at the first that it meets" {
    chain a,b,1 b,c,1 c,d,1
    assert_equal "$(outcomes)" 10000,
    assert_equal "$(outcomes --episode-steps 2)" 10000,
    assert_equal "$(outcomes --episodes 5000)" 15000,
    assert_equal "$(outcomes --episodes 2 --steps 4)" 4,
    assert_equal "$(outcomes --episodes 2 --episode-steps 2 --steps 9)" 4,
    assert_equal "$(outcomes --target c,d --cover)" 2,1
    assert_equal "$(outcomes --target c --steps 2)" 2,1
    assert_equal "$(outcomes --target c --steps 1)" 1,0
    assert_equal "$(outcomes --target a)" 0,1
}

@test "an episode is done or truncated, never both, and only the finished ones count" {
    chain a,b,1 b,c,1
    run explore world.csv --steps 3 --episode-steps 2
    assert_line --index 2 1,1,b,c,0,1,0
    assert_line --index 3 1,2,a,b,0,0,1
    run explore world.csv --steps 2
    assert_line --index 2 1,1,b,c,0,1,0
    run explore world.csv --steps 3 --emit trials
    assert_equal "$(field episodes)" 1
}

@test "a log's unknown state truncates the episode" {
    rows state,action,next_state,done,truncated a,go,b,0,1 >log.csv
    run explore log.csv --episodes 2
    assert_line --index 1 1,1,a,go,b,0,0,1
    assert_line --index 2 1,2,a,go,b,0,0,1
}

@test "a trial stops as soon as its target is out of reach" {
    chain a,goal,0.5 a,slope,0.5 slope,trap,1 trap,trap,1
    assert_equal "$(outcomes --target goal)" "1,0 1,1"
    assert_equal "$(outcomes --target goal --steps 50)" "1,0 1,1"
    assert_equal "$(outcomes --target goal --episode-steps 3 --steps 4)" "1,1 4,0 4,1"
}

@test "an ending leaves hope until the last episode" {
    chain a,goal,0.5 a,slope,0.5 slope,end,1
    assert_equal "$(outcomes --target goal --episodes 2)" "1,1 3,0 3,1"
}

@test "a restart counts as an arrival" {
    rows state,next_state,probability,start a,end,1,1 b,end,1,1 >world.csv
    assert_equal "$(outcomes --target b --episodes 2)" "0,1 1,0 1,1"
}

@test "a cover stops when it leaves something behind for good" {
    chain a,b,0.5 a,c,0.5 b,c,1 c,d,1 d,c,1
    assert_equal "$(outcomes --cover)" "1,0 3,1"
    assert_equal "$(outcomes --cover-pairs)" "1,0 4,1"
}

@test "a cover wants only what can be reached, by the policy and within an episode" {
    rows state,action,next_state,probability,done a,x,b,1,0 a,y,z,1,0 z,x,a,1,0 b,x,c,1,0 \
        c,x,d,1,1 d,x,beyond,1,0 island,x,a,1,0 >world.csv
    rows state,action a,x >policy.csv
    run explore world.csv --cover-pairs --emit trials
    assert_equal "$(field states),$(field pairs),$(field reached)" 5,5,1
    assert_equal "$(outcomes --cover --policy policy.csv)" 3,1
    assert_equal "$(outcomes --cover --policy policy.csv --episode-steps 2)" 2,1
    assert_equal "$(outcomes --cover-pairs --policy policy.csv --episode-steps 2)" 2,1
}

@test "a limit that can never be met is a usage error" {
    refuses 2 "can never be met" explore gridworld --episodes 1
    refuses 2 "can never be met" explore gridworld-continuous --episodes 1
    refuses 2 "within --episode-steps" explore gridworld --target 3 --episode-steps 5
    chain a,b,0.5 a,c,0.5 b,b,1 c,c,1 island,a,1
    refuses 2 "can never be met" explore world.csv --target island
    refuses 2 "can never be met" explore world.csv --cover
    run explore world.csv --cover --episode-steps 1 --emit trials
    assert_equal "$(field reached)" 1
    rows state,action,next_state,probability a,x,b,1 a,y,b,1 b,x,b,1 >world.csv
    assert_equal "$(outcomes --cover)" 1,1
    refuses 2 "can never be met" explore world.csv --cover-pairs
}

@test "a trial does not wait for an episode that cannot end" {
    chain a,end,0.5 a,trap,0.5 trap,trap,1
    assert_equal "$(outcomes --episodes 1 --quiet)" "1, 1,0"
    assert_equal "$(outcomes --episodes 1 --steps 7)" "1, 7,"
    run --separate-stderr explore world.csv --episodes 99 --emit trials
    assert_regex "${stderr:?}" "1 of 1 trials stopped"
}

@test "a start without actions is an episode of no steps" {
    chain a,end,1
    assert_equal "$(outcomes --from end --steps 5)" 0,
}

@test "a learner that settles in a loop gives up, and says so" {
    rows state,action,next_state,reward,probability a,stay,a,1,1 a,go,b,0,1 b,go,a,0,0.9999999999 \
        b,go,goal,0,1e-10 >world.csv
    run --separate-stderr explore world.csv --strategy qlearning --target goal --emit trials
    assert_equal "$(field steps),$(field reached)" 2000000,0
    assert_regex "${stderr:?}" "gave up"
}

@test "with --each-start, a trial covers what its own start can reach" {
    chain a,b,0.5 a,c,0.5 b,c,1 c,d,1 d,c,1
    for goal in --cover --cover-pairs; do
        run timeout 60 explore world.csv --each-start $goal --trials 500 --emit trials
        assert_equal "$(tail -n +2 <<<"$output" | cut -d, -f6,8,9 | sort -u | xargs)" \
            "2,0,a 2,1,c 2,1,d 3,1,b 4,1,a"
    done
}

@test "a cover of two traps can be met if an episode's end shows one of them" {
    rows state,next_state,probability,done a,left,0.25,1 a,left,0.25,0 a,right,0.25,0 \
        a,right,0.25,1 left,left,1,0 right,right,1,0 >world.csv
    assert_equal "$(outcomes --cover --steps 2)" "1,0 2,0 2,1"
    run explore world.csv --cover --trials 300 --emit trials
    refute_output --regexp ',[0-9]{4,},'
}

@test "a cover may have to meet states in another order than the nearest first" {
    chain a,far,0.5 a,near,0.5 far,far,1 near,next,1 next,far,1
    assert_equal "$(outcomes --cover)" "1,0 3,1"
}

@test "episodes begin in proportion to the weights of the starts" {
    rows state,next_state,reward,probability,start a,end,1,1,1 b,end,0,1,9 >world.csv
    run explore world.csv --episodes 100000 --emit trials
    assert_within "$(field return)" 10000 400
}

@test "a list given twice is refused, since the first would be lost" {
    refuses 2 "--target is given twice" explore gridworld --target 3 --target 4
}
