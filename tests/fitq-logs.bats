#!/usr/bin/env bats
# fitq on logs: what it may choose, its caution, and its estimates.

load common

# In each of 40 states, `usual` wins 60% of the time and is taken 90% of it. The 20 others win 50%.
lucky_world() {
    awk 'BEGIN {
        print "state,action,next_state,reward,probability,done,start" >"world.csv"
        print "state,action,probability" >"logger.csv"
        for (s = 1; s <= 40; s++) for (a = 0; a <= 20; a++) {
            action = a ? a : "usual"; p = a ? 0.5 : 0.6
            print s "," action ",won,1," p ",1,1\n" s "," action ",lost,0," 1 - p ",1,0" >"world.csv"
            print s "," action "," (a ? 0.005 : 0.9) >"logger.csv"
        } }'
}

true_value() {
    run -0 fitq "$@" --emit summary
    truth=$(field fitted)
}

@test "a truncated row has a future, and a done one has none" {
    rows state,action,next_state,reward,truncated s,a,s,1,1 >log.csv
    run -0 fitq log.csv --gamma 0.9
    assert_close "$(field value)" 10
    rows state,action,next_state,reward,done s,a,s,1,1 >log.csv
    run -0 fitq log.csv --gamma 0.9
    assert_line s,a,1,1
}

@test "an action that a state never took is never offered there" {
    rows state,action,next_state,reward,done s,a,end,-1,1 t,b,end,-1,1 >log.csv
    run -0 fitq log.csv --emit q
    assert_output "$(rows state,action,q,seen s,a,-1,1 t,b,-1,1)"
}

@test "an unknown state does not attract the policy" {
    for last in 0 -1; do
        rows state,action,next_state,reward,done,truncated s,stray,void,0,0,1 \
            "s,known,t,$last,0,0" "t,on,end,$last,1,0" >log.csv
        for options in "--gamma 0.9" "--gamma 1" "--horizon 5"; do
            # shellcheck disable=SC2086 # two words
            run -0 fitq log.csv $options
            assert_equal "$(field action)" known
        done
    done
}

@test "the chance of meeting an unknown state is uncovered, and widens the interval" {
    rows state,action,next_state,reward,done,truncated,count,start \
        s,a,void,0,0,1,2500,2500 s,a,end,1,1,0,7500,7500 >log.csv
    run -0 fitq log.csv --gamma 1 --emit summary
    assert_equal "$(field fitted),$(field uncovered)" 0.75,0.25
    assert_within "$(field high)" 1.01 0.02
}

@test "without noise the default is the textbook fit" {
    explore lock:size=6 --strategy ras --steps 700 >log.csv
    fitq log.csv --emit q --caution 0 >textbook.csv
    fitq log.csv --emit q | cmp - textbook.csv
}

@test "a large log of an even-handed policy gives the textbook's choices" {
    explore gridworld --steps 200000 >log.csv
    fitq log.csv --caution 0 | cut -d, -f1,2 >textbook.csv
    fitq log.csv | cut -d, -f1,2 | cmp - textbook.csv
}

@test "caution passes over lucky rows, and the estimate sees through them" {
    lucky_world
    explore world.csv --policy logger.csv --episodes 20000 >log.csv
    for caution in 0 1; do
        fitq log.csv --caution "$caution" >policy.csv
        true_value world.csv --policy policy.csv
        assert_within "$truth" "$((caution ? 59 : 50))e-2" 0.015
        run -0 fitq log.csv --caution "$caution" --emit summary
        awk -v t="$truth" -v low="$(field low)" -v high="$(field high)" \
            'BEGIN { exit !(low <= t && t <= high && high < 0.8) }'
    done
    assert_within "$(field estimate)" "$truth" 0.02
}

@test "held-out rows correct the optimism that caution leaves" {
    # Ten actions are equally good, and an eleventh is so bad that little is distrusted.
    awk 'BEGIN { print "state,action,next_state,reward,probability,done,start"
        for (s = 1; s <= 300; s++) for (a = 0; a <= 10; a++)
            print s "," a ",won," (a ? 1 : -9) ",0.5,1,1\n" s "," a ",lost," (a ? 0 : -9) ",0.5,1,0" }' >world.csv
    explore world.csv --episodes 40000 >log.csv
    run -0 fitq log.csv --emit summary
    assert_within "$(field fitted)" 0.72 0.04
    assert_within "$(field estimate)" 0.5 0.04
}

@test "caution gives way to a rare action that is clearly better" {
    rows state,action,next_state,reward,done,count s,usual,end,0,1,5000 s,usual,end,1,1,5000 \
        s,rare,end,0,1,5 s,rare,end,1,1,45 >log.csv
    run -0 fitq log.csv
    assert_equal "$(field action)" rare
}

@test "caution still crosses the thin end of a uniform log, beside a cliff" {
    # Sutton and Barto's cliff, where a step goes to either side as often as ahead.
    awk 'BEGIN { print "state,action,next_state,reward,probability,done,start"
        for (s = 0; s <= 36; s++) for (a = 0; a < 4; a++) for (slip = 3; slip <= 5; slip++) {
            way = (a + slip) % 4; x = s % 12; y = int(s / 12)
            to = s + (way == 1 && x < 11) - (way == 3 && x) + 12 * ((way == 2 && y < 3) - (!way && y))
            fell = to > 36 && to < 47
            print s "," a "," (fell ? 36 : to) "," (fell ? -100 : -1) ",1/3," (to == 47) "," (s == 36)
        } }' >cliff.csv
    for seed in $(seq 12); do
        explore cliff.csv --strategy ras --steps 20000 --seed "$seed" | fitq |
            fitq cliff.csv --policy - --emit summary | tail -1
    done >values.csv
    # The best is -46, and never setting out is -100.
    assert_within "$(awk -F, '{ sum += $2 } END { print sum / NR }' values.csv)" -63 17
}

@test "one row into a costly loop does not spoil the other values at gamma 1" {
    rows state,action,next_state,reward,done,count s,good,end,-1,1,50 s,good,end,-3,1,50 \
        s,dear,end,-4,1,1 s,bad,trap,-1,0,1 trap,a,trap,-1,0,1 >log.csv
    run -0 fitq log.csv --gamma 1 --quiet
    assert_line s,good,-2,100
    run -0 fitq log.csv --gamma 1 --quiet --emit q
    assert_within "$(field q 2)" -3.5 1.5
}

@test "a given policy's interval is the binomial one" {
    rows state,action,next_state,reward,done,count,start s,a,won,1,1,30000,30000 \
        s,a,lost,0,1,10000,10000 s,b,lost,0,1,100,100 >log.csv
    rows state,action s,a >policy.csv
    run -0 fitq log.csv --policy policy.csv --emit summary
    assert_within "$(field estimate)" 0.75 1e-4
    # At least 1.96 * sqrt(0.75 * 0.25 / 40000) = 0.00424 each way.
    assert_within "$(field low)" 0.7430 0.0028
    assert_within "$(field high)" 0.7570 0.0028
}

@test "a few rows that agree are no proof" {
    rows state,action s,a >policy.csv
    for wins in 1 3 40; do
        rows state,action,next_state,reward,done,count,start "s,a,won,1,1,$wins,$wins" >log.csv
        run -0 fitq log.csv --policy policy.csv --emit summary
        assert_equal "$(field estimate)" 1
        # Clopper and Pearson's bound.
        assert_close "$(field low)" "$(awk -v n="$wins" 'BEGIN { print 0.025 ^ (1 / n) }')" 1e-5
    done
    run -0 fitq <(sed 's/won,1/lost,0/' log.csv) --policy policy.csv --emit summary
    assert_equal "$(field estimate),$(field low),$(field high)" 0,,
}

@test "other pairs that never vary are a sign that there is no noise" {
    rows state,action,next_state,reward,done,count,start s,{a,b,c,d,e},won,1,1,3,3 >log.csv
    run -0 fitq log.csv --policy <(rows state,action s,a) --emit summary
    assert_close "$(field low)" 0.59038 1e-4 # 0.025 ^ (1 / (3 + 4))
}

@test "an outcome that was seen once is a sign of others that were not" {
    rows state,action,next_state,reward,done,count,start s,a,x,1,1,2,2 s,a,y,1,1,1,1 s,a,z,1,1,1,1 >log.csv
    run -0 fitq log.csv --emit summary
    assert_close "$(field low)" 0.5
}

@test "--each-start gives what --from gives, for a model and for a log" {
    explore gridworld --steps 6000 --episode-steps 2000 >log.csv
    rows state 2 23 >starts.csv
    for world in gridworld log.csv; do
        fitq "$world" --emit summary --each-start >each.csv
        assert_equal "$(wc -l <each.csv)" $(($(fitq "$world" | wc -l)))
        for state in 2 23; do
            echo "$state,$(fitq "$world" --emit summary --from "$state" | tail -1)"
        done >expected.csv
        grep -E '^(2|23),' each.csv | sort | diff - <(sort expected.csv)
        fitq "$world" --emit summary --each-start --start starts.csv | tail -n +2 | sort |
            diff - <(sort expected.csv)
    done
    refuses 2 "--emit summary" fitq gridworld --each-start
}

@test "a given policy's weight on actions that the log lacks is uncovered" {
    rows state,action,next_state,reward,done,count,start s,a,t,0,0,1000,1000 t,a,end,1,1,1000,0 >log.csv
    rows state,action,probability s,a,1 t,a,0.6 t,new,0.4 >policy.csv
    run -0 fitq log.csv --gamma 1 --policy policy.csv --emit summary
    assert_close "$(field uncovered)" 0.4
}

@test "intervals cover the truth, on one long trajectory and with a horizon" {
    for options in "--gamma 0.95" "--horizon 25"; do
        covered=0
        for seed in $(seq 20); do
            explore gridworld --steps 20000 --seed "$seed" >log.csv
            # shellcheck disable=SC2086 # two words
            covered=$((covered + $({
                fitq log.csv $options | fitq gridworld $options --policy - --emit summary
                fitq log.csv $options --emit summary
            } | awk -F, 'NR == 2 { t = $2 } NR == 4 { print ($4 <= t && t <= $5 && $5 - $4 < t / 4) }')))
        done
        ((covered >= 18))
    done
}

@test "the summary is the same on any number of threads" {
    explore gridworld --steps 3000 >log.csv
    fitq log.csv --emit summary --threads 1 >one.csv
    fitq log.csv --emit summary --threads 7 | cmp - one.csv
}

@test "a log too short to hold rows out has no estimate" {
    rows state,action,next_state,reward,done s,a,s,1,0 s,b,end,5,1 >log.csv
    run -0 fitq log.csv --emit summary --gamma 0.5 --quiet
    assert_equal "$(field fitted),$(field estimate),$(field low)" 5,,
}
