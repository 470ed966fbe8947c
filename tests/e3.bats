#!/usr/bin/env bats
# E3 against its paper's claims and exact optima. unit/learned.c checks each plan.

load common

# value_of WORLD E3_OPTION...: the exact value of the policy that e3 ends with.
value_of() {
    output=$(e3 "$@" --emit policy | fitq "$1" --policy - --emit summary)
    field fitted
}

optimum_of() {
    output=$(fitq "$1" --emit summary)
    field fitted
}

# Safe pays -3 and ends. Risky takes two steps of -1, and the second may have to be repeated.
costly_world() {
    rows state,action,next_state,probability,reward,done \
        a,safe,end,1,-3,1 a,risky,b,1,-1,0 b,go,end,0.9,-1,1 b,go,b,0.1,-1,0 b,jump,end,1,-50,1
}

@test "earns at least 2.9M of RiverSwim's 3.34M" {
    output=$(e3 riverswim --known 16 --gamma 0.95 --steps 5000 --trials 400 --emit trials |
        stats -c return)
    assert_within "$(field mean)" 3.12e6 0.22e6
}

@test "its defaults end near the optimum" {
    for world in gridworld maze maze:seed=2 lock lock:size=25 riverswim; do
        assert_close "$(value_of "$world")" "$(optimum_of "$world")" 0.02
    done
}

@test "its defaults cope with costs and episodes, tiny rewards and long ways" {
    costly_world >costly.csv
    assert_close "$(value_of costly.csv)" "$(optimum_of costly.csv)"
    rows state,action,next_state,reward,probability a,stay,a,1e-9,1 a,go,b,0,1 b,go,c,0,1 \
        c,stay,c,1e-6,1 c,back,a,0,1 >tiny.csv
    output=$(e3 tiny.csv --emit trials)
    assert_close "$(field return)" 0.01 0.02
    output=$(e3 lock:size=900 --known 1 --target 899 --steps 1e6 --emit trials)
    assert_equal "$(field reached)" 1
}

@test "an episode's end is a way to the starts that are still unknown" {
    rows state,action,next_state,probability,reward,done,start a,x,end,1,1,1,9 b,x,end,1,1,1,1 >two.csv
    output=$(e3 two.csv --halt --known 30 --emit trials --trials 21)
    # Thirty starts without b have a chance of 4%.
    assert [ "$(grep -c ',2$' <<<"$output")" -ge 18 ]
}

@test "some state is known within N(kM - 1) + 1 steps" {
    output=$(e3 gridworld --known 3 --steps $((25 * (4 * 3 - 1) + 1)) --trials 300 --emit trials |
        stats -c known)
    assert [ "$(field min)" -ge 1 ]
    # A ring needs every one of those steps.
    rows state,action,next_state,probability a,{x,y},b,1 b,{x,y},c,1 c,{x,y},a,1 >ring.csv
    output=$(e3 ring.csv --known 4 --steps 21 --emit trials)
    assert_equal "$(field known)" 0
    output=$(e3 ring.csv --known 4 --steps 22 --emit trials)
    assert_equal "$(field known)" 1
}

@test "it wanders in just the states that are not known, by a least-tried action" {
    e3 gridworld --known 5 --steps 3000 >log.csv
    run awk -F, 'NR > 1 {
        least = 1e9
        split("up down left right", actions, " ")
        for (i in actions) if (tries[$3, actions[i]] + 0 < least) least = tries[$3, actions[i]] + 0
        wrong += ($9 == "wander") != (least < 5) || ($9 == "wander" && tries[$3, $4] != least)
        tries[$3, $4]++
        phases[$9]++
    } END { print wrong, phases["wander"], (phases["explore"] > 0), (phases["exploit"] > 0) }' log.csv
    assert_output "0 500 1 1"
}

@test "--halt stops just before the first exploitation" {
    e3 maze:size=4 | awk -F, '$9 == "exploit" { exit } { print }' | cut -d, -f1-7 >before.csv || true
    e3 maze:size=4 --halt >halted.csv
    cut -d, -f1-7 halted.csv | cmp - before.csv
    assert_equal "$(tail -n 1 halted.csv | cut -d, -f8)" 1
}

@test "--optimal exploits as soon as a plan is good enough, and explores until then" {
    rows state,action,next_state,reward,probability a,stay,a,1,1 a,go,b,0,1 b,back,a,0,1 \
        b,on,c,0,1 c,back,a,0,1 c,stay,c,2,1 >ladder.csv
    output=$(e3 ladder.csv --horizon 100 --optimal 1.04 --emit trials | stats -c known)
    assert_equal "$(field mean)" 1
    for optimal in 1.06 2 7; do
        output=$(e3 ladder.csv --horizon 100 --optimal "$optimal" --emit trials | stats -c return)
        assert_close "$(field mean)" 20000 0.02
    done
}

@test "--threshold 1 never explores" {
    run e3 gridworld --threshold 1
    assert_output --partial ,exploit
    refute_output --partial ,explore
}

@test "exploiting does not take the unknown for a way out of its costs" {
    rows state,action,next_state,reward,probability a,pay,end,-2,1 a,door,b,-1,1 \
        b,{x,y},end,-50,1 >door.csv
    output=$(e3 door.csv --known 1 --threshold 1 --emit trials | stats -c known)
    assert_equal "$(field mean)" 1
}

@test "it corrects a model that was known too soon" {
    rows state,action,next_state,reward,probability a,sure,a,0.5,1 a,bet,a,1,0.3 a,bet,a,0,0.7 >bet.csv
    output=$(e3 bet.csv --known 1 --trials 50 --emit trials | stats -c return)
    assert_within "$(field min)" 5000 100
}

@test "a state that --episode-steps cuts off does not keep it exploring" {
    output=$(e3 lock --episode-steps 4 --halt --emit trials)
    assert_equal "$(field known)" 4
    assert [ "$(field steps)" -lt 1000 ]
}

@test "it is explore's strategy, at any thread count" {
    e3 maze:size=5 --known 4 --gamma 0.9 --steps 2000 --trials 9 --threads 3 | cut -d, -f1-8 >e3.csv
    explore maze:size=5 --strategy e3:known=4,gamma=0.9 --steps 2000 --trials 9 --threads 1 |
        cmp - e3.csv
}

@test "bounds follow their formulas" {
    output=$(e3 riverswim --gamma 0.95 --emit bounds)
    assert_equal "$(field horizon)" 291 # 20 ln(10000 / 0.005) = 290.2
    output=$(e3 riverswim --horizon 50 --epsilon 1 --delta 0.1 --emit bounds)
    assert_close "$(field m_known)" "$(awk 'BEGIN { printf "%.17g", (6 * 50 * 1e4)^4 * 2.1e7 * log(10) }')" 1e-5
}

@test "the mixing time is exact, with and without a period" {
    # From the first of 10 states, 8 steps go unpaid: 8/T <= 0.1.
    output=$(e3 lock --emit bounds)
    assert_equal "$(field mixing_time)" 80
    # Rewards 1, 0, 1...: an odd T is off by 1/2T, which is above 0.03 until 15.
    rows state,next_state,reward,probability a,b,1,1 b,a,0,1 >flip.csv
    output=$(e3 flip.csv --horizon 10 --epsilon 0.03 --emit bounds)
    assert_equal "$(field mixing_time)" 16
    # A mean of 4 unpaid steps, whose tail is still felt: 4 (1 - 0.75^T) / T <= 0.5 from 7 on.
    rows state,next_state,reward,probability a,a,0,0.75 a,b,0,0.25 b,b,1,1 >wait.csv
    output=$(e3 wait.csv --epsilon 0.5 --emit bounds)
    assert_equal "$(field mixing_time)" 7
}

@test "a policy from a trial that was still exploring comes with a note" {
    run --separate-stderr e3 maze --steps 500 --emit policy
    # shellcheck disable=SC2154 # bats sets stderr
    assert_regex "$stderr" 'before e3 had done exploring'
    run --separate-stderr e3 gridworld --emit policy
    assert_equal "$stderr" ""
}

@test "options that contradict each other are refused" {
    refuses 2 "not both" e3 lock --gamma 0.9 --horizon 10
    refuses 2 "needs a horizon" e3 lock --optimal 1
    refuses 2 "give a horizon" e3 lock --gamma 1
    refuses 2 "whole number" e3 lock --known 1.5
    refuses 2 "labelled states" e3 pole
}
