#!/usr/bin/env bats
# fitq on models, against values that can be worked out by hand.

load common

model() {
    rows state,action,next_state,reward,probability,done "$@" >model.csv
}

@test "a loop that pays 1 is worth 100, to the stated error" {
    model s,a,s,1,1,0
    run -0 fitq model.csv --emit summary
    assert_close "$(field fitted)" 100 1e-14
    assert_within "$(field error)" 0 1e-6
    assert_equal "$(field estimate),$(field low),$(field high)" \
        "$(field fitted),$(field fitted),$(field fitted)"
}

@test "rewards of 0 give values of 0" {
    model s,a,t,0,1,0 t,a,s,0,1,0
    for gamma in 0 0.9 1; do
        run -0 fitq model.csv --gamma "$gamma"
        assert_output "$(rows state,action,value,seen s,a,0, t,a,0,)"
    done
}

@test "costs add up without a discount" {
    model s,a,s,-2,0.75,0 s,a,end,-2,0.25,1
    run -0 fitq model.csv --gamma 1
    assert_equal "$(field value)" -8
}

@test "Grid World's policy takes the fewest steps there are" {
    run -0 bash -o pipefail -c 'fitq gridworld | hitting gridworld --target 3 --policy - --emit summary'
    assert_close "$(field mean)" 13.3450317383
}

@test "a loop that pays for ever is said to be unbounded, and the policy keeps to it" {
    model s,leave,end,5,1,1 s,on,t,-1,1,0 t,back,s,2,1,0 u,stop,end,3,1,1
    run -0 --separate-stderr fitq model.csv --gamma 1
    assert_output "$(rows state,action,value,seen s,on,inf, t,back,inf, u,stop,3,)"
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *unbounded* ]]
}

@test "a trap that costs for ever is -inf, and is avoided however unlikely" {
    model s,risk,trap,100,1e-9,0 s,risk,end,100,0.999999999,1 s,safe,end,-7,1,1 trap,a,trap,-1,1,0
    run -0 fitq model.csv --gamma 1 --quiet
    assert_output "$(rows state,action,value,seen s,safe,-7, trap,a,-inf,)"
}

@test "a loop whose gains and losses cancel has no value, unless it can be left" {
    model s,on,t,1,1,0 t,back,s,-1,1,0
    run -0 fitq model.csv --gamma 1 --quiet
    assert_output "$(rows state,action,value,seen s,on,, t,back,,)"
    model s,on,t,1,1,0 t,back,s,-1,1,0 t,leave,end,4,1,1
    run -0 fitq model.csv --gamma 1
    assert_output "$(rows state,action,value,seen s,on,5, t,leave,4,)"
}

@test "idling for ever beats paying to finish" {
    model s,pay,end,-1,1,1 s,idle,t,0,1,0 t,idle,s,0,1,0
    run -0 fitq model.csv --gamma 1
    assert_output "$(rows state,action,value,seen s,idle,0, t,idle,0,)"
}

@test "ties go to the quickest finish" {
    for reward in 0 1; do
        model s,circle,t,0,1,0 t,back,s,0,1,0 s,slow,s,0,0.99,0 "s,slow,end,$reward,0.01,1" \
            s,quick,u,0,1,0 "u,on,end,$reward,1,1" s,slower,s,0,0.999,0 "s,slower,end,$reward,0.001,1"
        run -0 fitq model.csv --gamma 1
        assert_line "s,quick,$reward,"
    done
    model s,circle,s,0,1,0 s,on,u,0,1,0 u,circle,s,0,1,0 u,on,end,0,1,1
    run -0 fitq model.csv
    assert_output "$(rows state,action,value,seen s,on,0, u,on,0,)"
    run -0 fitq model.csv --horizon 3
    assert_line s,on,0,,0
}

@test "a rare exit is neither lost nor mistaken for convergence" {
    model a,go,b,0,1,0 b,go,a,0,1,0 b,go,goal,1,1e-18,1 b,go,trap,0,3e-18,1
    run -0 fitq model.csv --gamma 1 --emit summary
    assert_close "$(field fitted)" 0.25
    assert_within "$(field error)" 0 1e-9
}

@test "large values near gamma 1 still meet the bound" {
    # V(s) = 1000 / (1 - g^2), with g = 1 - 2^-16.
    model s,a,t,1000,1,0 t,a,s,0,1,0 s,b,s,499,1,0
    run -0 fitq model.csv --gamma 0.9999847412109375 --emit summary
    assert_within "$(field fitted)" 32768250.00190736 1e-7
    assert_within "$(field error)" 0 1e-6
}

@test "a long line is solved in one pass" {
    awk 'BEGIN { print "state,action,next_state,reward,probability"
        for (i = 0; i < 200000; i++) print i ",on," i + 1 ",-1,1\n" i ",back," (i ? i - 1 : 0) ",-1,1" }' >line.csv
    run -0 fitq line.csv --gamma 1 --emit summary
    assert_equal "$(field fitted)" -200000
}

@test "far from the reward, where values vanish, the policy still knows the way" {
    run -0 bash -o pipefail -c 'fitq grid:size=40 --gamma 0.00001 |
        hitting grid:size=40 --target 1600 --policy - --emit summary'
    assert_within "$(field mean)" 100 10
}

@test "a horizon gives a policy for each step" {
    model s,cash,s,1,1,0 s,invest,t,0,1,0 t,cash,t,3,1,0
    run -0 fitq model.csv --horizon 2
    assert_output "$(rows state,action,value,seen,step s,invest,3,,0 t,cash,6,,0 s,cash,1,,1 t,cash,3,,1)"
}

@test "RiverSwim's best total over 5,000 steps, found and then evaluated" {
    run -0 fitq riverswim --horizon 5000 --emit summary
    assert_within "$(field fitted)" 3336493.80 0.005
    fitq riverswim --horizon 5000 >policy.csv
    run -0 fitq riverswim --horizon 5000 --policy policy.csv --emit summary
    assert_within "$(field fitted)" 3336493.80 0.005
    assert_equal "$(field uncovered)" 0
}

@test "--iterations gives that iterate, and its distance from the limit" {
    model s,a,t,1,1,0 t,a,s,0,1,0
    run -0 fitq model.csv --gamma 0.5 --iterations 3 --emit q
    assert_output "$(rows state,action,q,seen s,a,1.25, t,a,0.5,)"
    run -0 fitq model.csv --gamma 0.5 --iterations 3 --emit summary
    assert_close "$(field error)" 0.25
}

@test "--policy evaluates a mixture, and counts the states that it leaves out" {
    model s,a,t,0,1,0 s,b,end,8,1,1 t,a,end,2,1,1 t,b,end,6,1,1
    rows state,action,probability s,a,0.25 s,b,0.75 >policy.csv
    run -0 fitq model.csv --gamma 1 --policy policy.csv --emit summary
    assert_equal "$(field fitted),$(field uncovered)" 7,0.25
    run -0 fitq model.csv --gamma 1 --policy policy.csv --emit q
    assert_line s,a,4,
    run -0 fitq model.csv --gamma 1 --policy policy.csv
    assert_line s,b,7,,0.75
}

@test "a policy with steps is followed step by step, and then as the table weighs actions" {
    model s,a,s,4,1,0 s,b,s,0,1,0
    rows state,action,step s,b,0 s,a,1 >policy.csv
    run -0 fitq model.csv --gamma 0.5 --policy policy.csv --emit summary
    assert_close "$(field fitted)" 3
}

@test "the text is the same on any number of threads" {
    fitq grid:size=190 --threads 1 >one.csv
    fitq grid:size=190 --threads 7 | cmp - one.csv
}

@test "--apply adds the action and value, and leaves unknown states empty" {
    rows state,action,value 'a,"go, now",1.5' b,stay,2 >policy.csv
    rows id,where 1,b 2,c 3,a >states.csv
    run -0 --separate-stderr fitq --apply policy.csv states.csv --map state=where
    assert_output "$(rows id,where,action,value 1,b,stay,2 2,c,, '3,a,"go, now",1.5')"
    [[ $stderr == *"1 of 3 rows"* ]]
}

@test "--apply honours steps and probabilities, and refuses what is ambiguous" {
    rows state,action,probability,step a,x,0.2,0 a,y,0.8,0 a,z,1,1 >policy.csv
    run -0 fitq --apply policy.csv < <(rows state,step a,1 a,0)
    assert_output "$(rows state,step,action,value a,1,z, a,0,y,)"
    rows state a >states.csv
    refuses 1 step fitq --apply policy.csv states.csv
    rows state,action a,x a,y >policy.csv
    refuses 1 "policy.csv:3" fitq --apply policy.csv states.csv
}

@test "bad options and impossible sizes are refused" {
    refuses 2 gamma fitq gridworld --gamma 1.01
    refuses 2 --iterations fitq gridworld --horizon 5 --iterations 5
    refuses 2 "numeric states" fitq gridworld --regressor trees
    refuses 1 memory fitq grid:size=100 --horizon 1e9
    model s,a,t,1e308,1,0 t,a,s,1e308,1,0
    refuses 1 "too large" fitq model.csv
    refuses 1 "too large" fitq model.csv --horizon 5
}
