#!/usr/bin/env bats
# hitting, against closed forms and against simulation. unit/hitting.c has the exact fractions.

load common

# chain ROW...: writes chain.csv from rows of state,next_state,probability.
chain() {
    rows state,next_state,probability "$@" >chain.csv
}

# line STATES FORWARD BACK: from 0 to STATES - 1.
line() {
    awk -v n="$1" -v forward="$2" -v back="$3" 'BEGIN {
        print "state,next_state,probability"
        for (i = 0; i < n - 1; i++) {
            print i "," i + 1 "," forward
            if (back) print i "," (i ? i - 1 : 0) "," back
        } }' >chain.csv
}

summary() {
    run --separate-stderr hitting "$@" --emit summary
    assert_success
}

# fields COLUMN...: those of the first row, joined by spaces.
fields() {
    local column found=()
    for column in "$@"; do
        found+=("$(field "$column")")
    done
    echo "${found[*]}"
}

# Episodes end in a pit, or on a done row into a state that has rows. There are two starts.
episodic() {
    rows state,action,next_state,probability,reward,done,start \
        a,x,b,0.6,1,0,2 a,x,pit,0.4,-2,1,0 a,y,a,0.5,0,0,0 a,y,c,0.5,3,1,0 \
        b,x,c,0.3,0,0,1 b,x,a,0.7,1,0,0 b,y,pit,1,0,1,0 b,z,pit,1,0,1,0 \
        c,x,d,0.5,2,0,0 c,x,b,0.5,0,0,0 d,x,a,1,0,1,0 >episodic.csv
}

# agrees_with_explore ARGUMENT...: mean steps and return, within 4.5 standard errors.
agrees_with_explore() {
    summary "$@" --restart
    local exact=("$(field mean)" "$(field return)") row
    run bash -o pipefail -c 'explore "$@" --trials 40000 --emit trials | stats -c steps,return' - "$@"
    assert_success
    for row in 1 2; do
        assert_within "$(field mean $row)" "${exact[row - 1]}" \
            "$(awk -v se="$(field se $row)" 'BEGIN { print 4.5 * se + 1e-9 }')"
    done
}

# two_kinds PAIRS HIT TRAP: even states can hit and odd ones can fall in a trap. Moves are at random,
# but whatever the number of pairs, the law is that of one pair.
two_kinds() {
    awk -v n="$1" -v hit="$2" -v trap="$3" 'function any(kind) { return 2 * int(rand() * n) + kind }
    BEGIN { srand(1); OFS = ","; OFMT = "%.17g"; print "state,next_state,probability,start"
        for (i = 0; i < 2 * n; i += 2) {
            print i, any(0), 0.25, i == 0; print i, any(0), 0.25 - hit, 0
            print i, i + 1, 0.5, 0; print i, "goal", hit, 0
            print i + 1, (i + 2) % (2 * n), 0.25, i == 0; print i + 1, any(1), 0.25, 0
            print i + 1, any(1), 0.5 - trap, 0; print i + 1, "trap", trap, 0
        } }'
}

# same_numbers FILE FILE [ERROR]: to that relative error or 1e-10, field by field.
same_numbers() {
    assert_equal "$(wc -l <"$1")" "$(wc -l <"$2")"
    run awk -F, -v error="${3:-1e-10}" '{ for (i = 1; i <= NF / 2; i++) { a = $i; b = $(i + NF / 2)
        if (a != b && !(b > 0 && (a / b - 1) ^ 2 < error ^ 2)) print } }' <(paste -d, "$1" "$2")
    assert_output ""
}

@test "Grid World: moments, quantiles, tail and cover" {
    summary gridworld --target 3 --quantiles 0.9999
    assert_equal "$(fields from target hit mean variance q0.9999)" "23 3 1 700 486580 6475"
    run hitting gridworld --target 3 --at 1000,4000
    assert_close "$(field survival 1)" 0.237311178198
    assert_close "$(field survival 2)" 0.003353894824
    summary gridworld --cover
    assert_close "$(field mean)" 1284.784214437
    assert_close "$(field variance)" 609347.7235
}

@test "the distribution has the summary's moments, and stops at its tail" {
    run bash -o pipefail -c 'hitting gridworld --target 3 --tail 1e-15 | stats -c steps'
    assert_close "$(field mean)" 700
    assert_close "$(field variance)" 486580
    chain a,a,0.5 a,goal,0.25 a,trap,0.25
    run hitting chain.csv --target goal --tail 0.1
    assert_output "$(rows from,target,steps,probability,cumulative,survival a,goal,0,0,0,1 \
        a,goal,1,0.25,0.25,0.75 a,goal,2,0.125,0.375,0.625 a,goal,3,0.0625,0.4375,0.5625)"
}

@test "exact values under LDAS" {
    summary twostate:p=0.1+0.5+0.9 --target 2 --strategy ldas
    assert_close "$(field mean)" 1.776614310645724 # 1018/573
    summary lock:size=4 --target 3 --strategy ldas
    assert_equal "$(field mean)" 8.5
    summary lock:size=4 --target 3 --strategy ras
    assert_equal "$(field mean)" 14
}

@test "two states with hundreds of actions use the closed form" {
    summary "twostate:p=1$(printf '+0%.0s' {1..400})" --target 2 --strategy ldas --quantiles 1
    assert_equal "$(fields mean variance q1)" "201 13400 401" # uniform on 1 to 401
    agrees_with_explore "twostate:p=$(seq -s+ 0.001 0.001 0.3)" --target 2 --strategy ldas
}

@test "exits far below the rounding of 1" {
    chain a,a,1 a,goal,1e-18
    summary chain.csv --target goal --quantiles 0.5
    assert_close "$(field mean)" 1e18
    assert_close "$(field q0.5)" 6.931471805599453e17
    run hitting chain.csv --target goal --at 2e18
    assert_close "$(field survival)" 0.1353352832366127
    assert_close "$(field probability)" 1.353352832366127e-19
    chain a,a,1 a,goal,1e-18 a,trap,3e-18
    summary chain.csv --target goal
    assert_equal "$(fields hit mean)" "0.25 inf"
    chain a,goal,1 a,trap,1e-30
    summary chain.csv --target goal --quantiles 1
    assert_equal "$(fields hit mean q1)" "0.9999999999999999 inf inf"
}

@test "rounding does not pile up over a long table" {
    chain a,a,0.9999999 a,goal,1e-7
    run bash -o pipefail -c 'hitting chain.csv --target goal --steps 1e6 | tail -n 1 | cut -d, -f6'
    assert_close "$output" 0.904837413511772 2e-12 # (1 - 1e-7)^1e6
    chain a,b,0.9999999 a,goal,1e-7 b,a,0.3 b,c,0.7 c,b,1 # periodic, so every step is taken
    hitting chain.csv --target goal --steps 1e6 | sed -n '1p;$p' >stepped.csv
    hitting chain.csv --target goal --at 1e6 >squared.csv
    assert_close "$(tail -n 1 stepped.csv | cut -d, -f6)" "$(tail -n 1 squared.csv | cut -d, -f6)" 2e-12
}

@test "a large chain that mixes has quantiles and chances however far off" {
    for size in 1 4000; do
        two_kinds $size 1e-18 2e-18 >chain.csv
        {
            hitting chain.csv --target goal --at 1,5,300,1e18,1e20
            hitting chain.csv --target goal --at 2,1e18 --each-start | grep '^[01],'
            hitting chain.csv --target goal --at 1e18,1e20 --restart
            hitting chain.csv --target goal --emit summary --quantiles 0.1
            hitting chain.csv --target goal --emit summary --quantiles 0.19999 >"far$size.csv"
            echo trap,trap,1,0 >>chain.csv
            hitting chain.csv --target goal --at 1e18
        } >$size.csv
    done
    same_numbers 1.csv 4000.csv
    # This level is so near the chance of a hit, 0.2, that an error in that tells 2,000 times over.
    same_numbers far1.csv far4000.csv 2e-8
}

@test "a geometric tail ends at the same step as stepping" {
    for size in 1 1000; do
        two_kinds $size 0.001 0.002 >chain.csv
        hitting chain.csv --target goal --tail 1e-6 >$size.csv
        hitting chain.csv --target goal --emit summary --quantiles 0.001,0.19,0.1999 >>$size.csv
    done
    same_numbers 1.csv 1000.csv
}

@test "a quantile in the tail is empty if unknown states could move it" {
    two_kinds 1000 1e-6 1e-9 | awk -F, 'NR == 1 { print "state,next_state,count,done" }
        NR > 1 { printf "%s,%s,%.0f,%d\n", $1, $2, $3 * 1e9, $2 == "goal" }' >log.csv
    summary log.csv --from 0 --target goal --quantiles 0.1
    assert_close "$(field unknown)" 0.001996008 1e-5 # 2 / 1002
    assert_equal "$(field q0.1)" ""
}

@test "a tail is not assumed while a rare move is still to come" {
    for size in 1 1000; do
        two_kinds $size 0.01 0.01 | awk '{ print } /goal/ { sub(/goal,.*/, "slow,1e-20,0"); print }' >chain.csv
        rows slow,slow,0.999,0 slow,goal,0.001,0 >>chain.csv
        hitting chain.csv --target goal --at 9000 >$size.csv
    done
    same_numbers 1.csv 1000.csv
}

@test "the distribution from each start is that from the start alone" {
    rows state,action,next_state,done,count,start a,x,b,0,3,3 a,y,lost,0,1,1 b,x,c,0,2,0 b,x,pit,1,1,0 \
        c,x,d,0,1,0 c,x,a,0,2,0 c,x,e,0,1,0 d,x,goal,1,1,0 d,x,c,0,1,0 e,x,e,0,1,0 >log.csv
    for limit in --steps=30 --tail=1e-5 --at=0,3,40; do
        hitting log.csv --target goal --each-start $limit | tail -n +2 >all.csv
        cut -d, -f1 all.csv | uniq | while read -r state; do
            hitting log.csv --target goal --from "$state" $limit | tail -n +2
        done >alone.csv
        same_numbers all.csv alone.csv
    done
}

@test "a line with drift away from the goal, past the range of a double" {
    line 96 0.1 0.9 # the mean to state n is (9^(n+1) - 9) / 6.4 - 1.25 n
    summary chain.csv --target 95 --quantiles 0.5
    assert_close "$(field mean)" "$(awk 'BEGIN { printf "%.17g", 9^96 / 6.4 }')"
    assert_close "$(field q0.5)" "$(awk 'BEGIN { printf "%.17g", log(2) * 9^96 / 6.4 }')"
    line 2000 0.2 0.8 # 4^2000 / 1.8
    summary chain.csv --target 1999
    assert_regex "$(field mean)" '^7\.323356074[0-9]*e1203$'
    summary chain.csv --from 1 --target 0,1999 --each-target
    assert_regex "$(field hit 1)" '^0\.9999999999999999$'
}

@test "a chance that is the ratio of two that underflow" {
    awk 'BEGIN { print "state,next_state,probability\nm,l1,0.7\nm,r1,0.3"
        for (i = 1; i < 1500; i++) printf "l%d,l%d,.5\nl%d,m,.5\nr%d,r%d,.5\nr%d,m,.5\n", i, i + 1, i, i, i + 1, i
        }' >chain.csv
    summary chain.csv --target l1500
    assert_equal "$(field hit)" 0.7
}

@test "a chance that underflows in a walk that is soon over" {
    awk 'BEGIN { print "state,next_state,probability"
        for (i = 1; i < 500; i++) printf "%d,%d,.1\n%d,%d,.1\n%d,0,.8\n", i, i + 1, i, i - 1, i }' >chain.csv
    summary chain.csv --target 500
    assert_regex "$(field hit)" '^1\.570086217[0-9]*e-497$' # (r - 1/r) / r^500, for r = 5 + sqrt(24)
}

@test "a time that is nearly fixed keeps its variance" {
    line 100000 1 0
    echo 7,7,1e-15 >>chain.csv
    echo 3,99999,1e-25 >>chain.csv # a short cut of 99995 steps
    summary chain.csv --target 99999
    assert_close "$(field variance)" 1.9999000025e-15
    chain a,b,0.3 a,c,0.7 b,d,0.1 b,e,0.9 c,e,1 d,goal,1 e,goal,1
    summary chain.csv --target goal --quantiles 0,0.5,1
    assert_equal "$(fields mean variance q0 q0.5 q1)" "3 0 0 3 3"
}

@test "a hit that is uncertain or impossible" {
    chain a,goal,0.5 a,trap,0.5
    summary chain.csv --target goal --quantiles 0.5,0.51
    assert_equal "$(fields hit mean variance mean_if_hit q0.5 q0.51)" "0.5 inf inf 1 1 inf"
    summary chain.csv --from trap --target goal
    assert_line --index 1 trap,goal,0,inf,inf,inf,,0,0,0
}

@test "a periodic chain, and quantiles that tie" {
    chain a,b,1 b,a,0.5 b,goal,0.5
    summary chain.csv --target goal --quantiles 0.5,0.75,0.76,1
    assert_equal "$(fields mean variance q0.5 q0.75 q0.76 q1)" "4 8 2 4 6 inf"
    run hitting chain.csv --target goal --steps 4
    assert_equal "$(cut -d, -f4 <<<"$output" | xargs)" "probability 0 0 0.5 0 0.25"
    chain a,a,0.1 a,goal,0.9
    summary chain.csv --target goal --quantiles 0.9,0.99,0.999999
    assert_equal "$(fields q0.9 q0.99 q0.999999)" "1 2 6"
}

@test "several targets, each target, and each start" {
    chain a,b,1 b,c,1
    run hitting chain.csv --target b,c
    assert_line --index 2 'a,"b,c",1,1,1,0'
    summary chain.csv --each-target --each-start --quantiles 0.5
    assert_equal "$(cut -d, -f1,2,4,11 <<<"$output" | tail -n +2 | xargs)" \
        "a,a,0,0 b,a,inf,inf c,a,inf,inf a,b,1,1 b,b,0,0 c,b,inf,inf a,c,2,2 b,c,1,1 c,c,0,0"
    rows state,probability a,0.25 b,0.75 >start.csv
    summary chain.csv --target c --start start.csv
    assert_equal "$(fields from mean variance)" " 1.25 0.1875"
    summary chain.csv --target c --start start.csv --each-start
    assert_equal "${#lines[@]}" 3
}

@test "each start with restarts is that start alone" {
    episodic
    for goal in "--target d --restart" --cover; do
        # shellcheck disable=SC2086 # several words
        assert_equal "$(hitting episodic.csv $goal --each-start --emit summary | grep ^b,)" \
            "$(hitting episodic.csv $goal --from b --emit summary | grep ^b,)"
    done
}

@test "the mean time to return is one over the stationary share" {
    chain a,a,0.9 a,b,0.1 b,a,0.4 b,b,0.6
    summary chain.csv --from b --target b --revisit
    assert_equal "$(field mean)" 5
}

@test "covering a ring and collecting coupons" {
    awk 'BEGIN { print "state,next_state,probability"
        for (i = 0; i < 40; i++) print i "," (i + 1) % 40 ",.5\n" i "," (i + 39) % 40 ",.5" }' >chain.csv
    summary chain.csv --cover
    assert_equal "$(field mean)" 780 # n (n - 1) / 2
    chain {a,b,c,d,e},{a,b,c,d,e},0.2
    summary chain.csv --cover
    assert_close "$(field mean)" 10.416666666666666 # 5 (1 + 1/2 + 1/3 + 1/4)
}

@test "labels are text, in any order" {
    chain 02,NA,1 10,2,1 2,02,1
    summary chain.csv --from 10 --target NA
    assert_equal "$(field mean)" 3
}

@test "a line of a million states" {
    line 1000000 1 0
    summary chain.csv --target 999999
    assert_equal "$(fields mean variance)" "999999 0"
}

@test "explore agrees under both strategies, on episodic worlds too" {
    episodic
    for strategy in ras ldas; do
        agrees_with_explore episodic.csv --strategy $strategy --target d
        agrees_with_explore episodic.csv --strategy $strategy --target b
        agrees_with_explore episodic.csv --strategy $strategy --cover
        agrees_with_explore episodic.csv --strategy $strategy --cover --from b
        agrees_with_explore grid:size=2 --strategy $strategy --cover
    done
}

@test "stepping, doubling and quantiles agree through restarts" {
    episodic
    for target in b d; do
        summary episodic.csv --target $target --restart --strategy ldas --quantiles 0.6,0.99999
        local expected
        expected=$(fields q0.6 q0.99999)
        run hitting episodic.csv --target $target --restart --strategy ldas
        assert_equal "$(awk -F, 'NR > 1 && $5 >= 0.6 && !a++ || NR > 1 && $5 >= 0.99999 && !b++ { print $3 }' \
            <<<"$output" | xargs)" "$expected"
    done
    run hitting episodic.csv --target d --restart --steps 3000
    local stepped
    stepped=$(field probability 3001)
    run hitting episodic.csv --target d --restart --at 3000
    assert_close "$(field probability)" "$stepped"
}

@test "policies: by step, and with states left out" {
    episodic
    rows state,action,step a,y,0 a,x,1 b,x,0 b,y,1 c,x,1 >policy.csv
    agrees_with_explore episodic.csv --policy policy.csv --target d
    rows state,action a,x >policy.csv
    summary episodic.csv --from a --done --policy policy.csv
    assert_equal "$(fields hit uncovered)" "1 0.6"
}

@test "a log is walked as logged, and its unknown states are reported" {
    rows state,action,next_state,done,count,start a,x,goal,1,6,6 a,y,lost,0,2,2 >log.csv
    summary log.csv --target goal --quantiles 0.5,0.9
    assert_line --index 1 a,goal,0.75,,,,1,0,0.25,0,1,
    summary log.csv --target goal --strategy ras
    assert_equal "$(field hit)" 0.5
}

@test "a walk that earns for ever has an infinite return" {
    rows state,next_state,probability,reward a,goal,0.5,4 a,b,0.5,0 b,c,1,0 c,b,1,0 >chain.csv
    summary chain.csv --target goal
    assert_equal "$(field return)" 2
    sed -i 's/b,c,1,0/b,c,1,1/; s/c,b,1,0/c,b,1,-2/' chain.csv
    summary chain.csv --target goal
    assert_equal "$(field return)" -inf
}

@test "the same text at any thread count" {
    for options in "--emit summary --each-start" "--steps 300 --from 14000"; do
        # shellcheck disable=SC2086 # several words
        for threads in 1 2 7; do
            hitting grid:size=120 --target 14400 $options --threads $threads | cksum
        done | uniq >sums
        assert_equal "$(wc -l <sums)" 1
    done
}

@test "what is out of reach is refused, with a way forward and no output" {
    chain a,a,1 a,goal,1e-18
    refuses 1 "1e18 on average; use --emit summary" hitting chain.csv --target goal
    assert_output ""
    refuses 1 "1e18 on average" hitting chain.csv --target goal --steps 1e18
    line 20000 0.49 0.51
    refuses 1 "leave out --quantiles" hitting chain.csv --target 19999 --emit summary --quantiles 0.5
    refuses 1 "explore can estimate it" hitting gridworld --target 3 --strategy ldas
}

@test "a rare stiff branch does not stop a short table" {
    chain a,goal,1 a,b,1e-12 b,b,1 b,goal,1e-40
    run hitting chain.csv --target goal
    assert_success
    assert_equal "${#lines[@]}" 3
}

@test "bad usage" {
    refuses 2 "give one of" hitting gridworld
    refuses 2 "give one of" hitting gridworld --done --cover
    refuses 2 "not both" hitting gridworld --done --strategy ras --policy p.csv
    refuses 2 "--quantiles is for" hitting gridworld --target 3 --quantiles 0.5
    refuses 2 "rising order" hitting gridworld --target 3 --at 5,2
    refuses 1 "no state '33'" hitting gridworld --target 33
}
