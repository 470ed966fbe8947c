#!/usr/bin/env bats
# fitq on states that are vectors, against values worked out by hand, and then in closed loops.
load common
load regressors

EXACT=(trees kernel:k=1 table:cells=8)
mapfile -t ALL < <(every_regressor trees:n=5 kernel:k=10 net:epochs=10 table:cells=8)

# Places 0 to 3. A step right from 3 ends with reward 1; a step left from 0 stays there.
corridor() {
    rows state.x,action,next_state.x,reward,done \
        0,left,0,0,0 0,right,1,0,0 1,left,0,0,0 1,right,2,0,0 \
        2,left,1,0,0 2,right,3,0,0 3,left,2,0,0 3,right,4,1,1
}

# One-step episodes whose best action.u is state.x.
bandit() {
    awk 'BEGIN { print "state.x,action.u,reward,done"
        for (i = 0; i <= 40; i++) for (j = 0; j <= 40; j++)
            print i / 40 "," j / 40 "," 0 - (i - j) ^ 2 / 1600 ",1" }'
}

@test "averagers find a corridor's discounted values" {
    for regressor in "${EXACT[@]}"; do
        corridor | fitq --regressor "$regressor" --gamma 0.5 >policy.csv
        run fitq --apply policy.csv <(rows name,state.x a,0 '"b,c",2' d,3 a,0)
        assert_output "$(rows name,state.x,action,value a,0,right,0.125 '"b,c",2,right,0.5' \
            d,3,right,1 a,0,right,0.125)"
    done
}

@test "the net comes close to them" {
    corridor | fitq --regressor net:decay=0 --gamma 0.5 >policy.csv
    run fitq --apply policy.csv <(rows x 2)
    assert_equal "$(field action)" right
    assert_within "$(field value)" 0.5 0.05
}

@test "N iterations count N steps of reward" {
    for regressor in "${EXACT[@]}"; do
        run fitq <(corridor) --regressor "$regressor" --gamma 0.5 --iterations 2 --emit q
        assert_output "$(rows state.x,action,q 0,{left,right},0 0,{left,right},0 \
            1,{left,right},0 1,{left,right},0 2,left,0 2,right,0.5 2,left,0 2,right,0.5 \
            3,left,0 3,right,1 3,left,0 3,right,1)"
    done
}

@test "a truncated row keeps its future, and a done row does not" {
    for regressor in "${ALL[@]}"; do
        run fitq --regressor "$regressor" --gamma 0.9 --emit q \
            <(rows state.x,action,next_state.x,reward,done,truncated 1,a,1,1,0,1)
        assert_close "$(field q)" 10 2e-4
        run fitq --regressor "$regressor" --gamma 0.9 --emit q \
            <(rows state.x,action,next_state.x,reward,done 1,a,1,1,1)
        assert_equal "$(field q)" 1
    done
}

@test "a count weighs as much as repeated rows" {
    for regressor in "${EXACT[@]}"; do
        run fitq --regressor "$regressor" --emit q \
            <(rows state.x,action,next_state.x,reward,done,count 1,a,1,0,1,3 1,a,1,8,1,1)
        assert_equal "$(field q)" 2
    done
}

@test "units and offsets do not matter" {
    corridor | awk -F, -v OFS=, 'NR > 1 { $1 = "170000000" $1 "e-30"; $3 = "170000000" $3 "e-30"
        $4 = $4 "e100" } 1' >log.csv
    for regressor in "${EXACT[@]}"; do
        run fitq log.csv --regressor "$regressor" --gamma 0.5 --emit q
        assert_close "$(field q 2)" 0.125e100 1e-6
    done
}

@test "a horizon gives a policy for each step" {
    rows state.x,action,next_state.x,reward,done 0,cash,0,1,1 0,wait,1,0,0 1,cash,1,3,1 \
        1,wait,1,0,0 | fitq --horizon 2 >policy.csv
    run fitq --apply policy.csv <(rows state.x,step 0,0 0,1)
    assert_output "$(rows state.x,step,action,value 0,0,wait,3 0,1,cash,1)"
    refuses 1 step fitq --apply policy.csv <(rows state.x 0)
}

@test "a bin offers only the actions taken in it" {
    rows state.x,action,reward,done 0,a,-1,1 9,b,-1,1 | fitq --regressor table:cells=3 >policy.csv
    run --separate-stderr fitq --apply policy.csv <(rows state.x -5 4 8)
    # shellcheck disable=SC2154 # bats sets it
    assert_regex "$stderr" "no action for 1 of 3 rows"
    assert_output "$(rows state.x,action,value -5,a,-1 4,, 8,b,-1)"
}

@test "an empty bin is worth no more than the worst target" {
    run fitq --regressor table:cells=3 --gamma 0.5 --emit q <(rows \
        state.x,action,next_state.x,reward,done,truncated 0,a,4,0,0,1 9,a,9,-8,1,0)
    assert_equal "$(field q)" -4
}

@test "real actions are chosen near the best, from those logged" {
    for regressor in $(every_regressor trees:n=5 table:cells=20); do
        bandit | fitq --regressor "$regressor" --iterations 4 >policy.csv
        run fitq --apply policy.csv <(rows state.x 0.02 0.5 0.98)
        assert_within "$(field action.u 1)" 0 0.15
        assert_within "$(field action.u 2)" 0.5 0.15
        assert_within "$(field action.u 3)" 1 0.15
    done
    run awk -F, '$1 == "candidate" { n++; off += ($3 * 40 - int($3 * 40 + 0.5)) ^ 2 > 1e-12 }
        END { print n, off }' policy.csv
    assert_output "8 0"
}

@test "the net for real actions is fitted closely enough to find a narrow peak" {
    awk 'BEGIN { print "state.x,action.u,reward,done"
        for (i = 0; i <= 20; i++) for (j = 0; j <= 7; j++) print i "," j "," (j == i % 7) ",1" }' >log.csv
    fitq log.csv --regressor net --iterations 20 >policy.csv
    fitq --apply policy.csv <(rows state.x {0..20}) >chosen.csv
    assert_within "$(awk -F, 'NR > 1 { right += $2 == $1 % 7 } END { print right }' chosen.csv)" 21 3
}

@test "real actions reach the same values as labels" {
    corridor | sed '1s/action/action.u/; s/left/-1/; s/right/1/; s/4,1,1/3,1,0/' >log.csv
    for regressor in "${EXACT[@]}"; do
        run fitq log.csv --regressor "$regressor" --gamma 0.9 --emit q
        assert_close "$(field q 2)" 7.29 2e-4
    done
}

@test "--policy values a given policy, not the best one" {
    rows state.x,action,reward,done 0,right,1,1 0,left,0,1 3,right,0,1 3,left,1,1 |
        fitq --regressor table:cells=2 >dither.csv
    corridor | sed 's/^1,right,2,0/1,right,2,3/' >log.csv
    run fitq log.csv --policy dither.csv --gamma 0.5
    assert_equal "$(field action 5)" left
    assert_close "$(field value 3)" 4 2e-4 # 3 / (1 - 1/4)
    run fitq log.csv --policy dither.csv --gamma 0.5 --emit summary --from 3
    assert_close "$(field fitted)" 1 4e-4
}

@test "--each-start values each row of --start" {
    run fitq <(corridor) --gamma 0.5 --emit summary --each-start --start <(rows state.x 3 1)
    assert_equal "$(field from.x),$(field fitted),$(field from.x 2),$(field fitted 2)" 3,1,1,0.25
    refuses 2 "--start FILE" fitq <(corridor) --emit summary --each-start
}

@test "caution chooses the action, and does not lower what the policy is said to be worth" {
    # Nearby rows of `risky` pay 0 and 2 by turns.
    awk 'BEGIN { print "state.x,action,reward,done"
        for (i = 0; i < 400; i++) print i ",risky," i % 2 * 2 ",1\n" i ",safe,0.8,1" }' >log.csv
    run fitq --apply <(fitq log.csv --regressor kernel --caution 4) <(rows state.x 200)
    assert_equal "$(field action)" safe
    run fitq log.csv --regressor kernel --emit summary --from 200
    assert_within "$(field fitted)" 1 0.01
    refuses 2 "no caution" fitq log.csv --caution 1
}

@test "a fit that diverges is an error and leaves no policy" {
    rows state.x,action,next_state.x,reward 1,a,1,1 >loop.csv
    for regressor in "${ALL[@]}"; do
        refuses 1 diverges fitq loop.csv --regressor "$regressor" --gamma 1 -o policy.csv
    done
    refuses 1 diverges fitq <(sed '2s/$/e308/' loop.csv) -o policy.csv
    assert [ ! -e policy.csv ]
    run fitq <(corridor) --gamma 1 --emit q
    assert_close "$(field q)" 1
}

@test "the text depends on the seed and not on the threads" {
    explore pole --strategy ras --episodes 500 >labels.csv
    explore gridworld-continuous --steps 1100 >reals.csv
    for regressor in "${ALL[@]}"; do
        for log in labels.csv reals.csv; do
            fitq "$log" --regressor "$regressor" --gamma 0.7 --threads 1 >one.csv
            fitq "$log" --regressor "$regressor" --gamma 0.7 --threads 5 | cmp - one.csv
        done
    done
    run ! cmp -s <(fitq labels.csv --iterations 1) <(fitq labels.csv --iterations 1 --seed 2)
}

@test "each default balances the pole" {
    explore pole --strategy ras --episodes 400 >log.csv
    for regressor in trees kernel net; do
        fitq log.csv --regressor "$regressor" --gamma 0.95 >policy.csv
        run explore pole --policy policy.csv --episodes 1 --steps 3000 --emit trials
        assert_equal "$regressor $(field steps)" "$regressor 3000"
    done
}

@test "trees and the kernel find the way through the continuous maze" {
    explore gridworld-continuous --steps 10000 >log.csv
    for regressor in trees:n=10 kernel; do
        fitq log.csv --regressor "$regressor" --gamma 0.9 --iterations 20 >policy.csv
        run explore gridworld-continuous --policy policy.csv --target 3 --steps 40 --emit trials
        assert_equal "$regressor $(field reached)" "$regressor 1"
    done
}

@test "real actions in a column of labels are refused, with the cure" {
    refuses 1 "such as action.x" fitq <(bandit | awk -F, -v OFS=, '
        NR == 1 { $2 = "action" } NR > 1 { $2 = NR / 7 } 1')
}

@test "bad specs are usage errors" {
    refuses 2 trees fitq <(corridor) --regressor tree
    refuses 2 split fitq <(corridor) --regressor trees:split=1
    refuses 2 "whole numbers" fitq <(corridor) --regressor net:hidden=2.5
    refuses 2 "not labels" fitq <(corridor) --regressor kernel:candidates=4
    refuses 2 "at most 10000" fitq <(corridor) --horizon 20000
    refuses 1 action fitq <(rows state.x,next_state.x 1,2)
}

@test "the kernel's charge on a noisy action fades as the log grows" {
    charge() {
        awk -v n="$1" 'BEGIN { print "state.x,action,reward,done"
            for (i = 0; i < n; i++) print i ",noisy," (i % 2 ? 1 : -1) ",1"
            print "0,safe,-9,1" }' | fitq --regressor kernel --emit q | stats -c q --by action |
            grep -v safe
    }
    output=$(charge 10000)
    short=$(field mean)
    output=$(charge 160000)
    assert_close "$(field mean)" "$(awk "BEGIN { print $short / 2 }")" 0.05
}

@test "a bad cell among real numbers is refused wherever it is, and does not make them labels" {
    explore pole --strategy ras --episodes 40 >log.csv
    for line in 2 50 200; do
        awk -F, -v OFS=, -v line=$line 'NR == line { $3 = "#DIV/0!" } 1' log.csv >bad.csv
        refuses 1 "bad.csv:$line: column 'state.angle'" fitq bad.csv
    done
    run -0 fitq bad.csv --regressor table
    # A hand of cards is a label.
    run -0 fitq <(rows state.a,state.b,action,reward,done {2..10},2,hit,1,1 K,2,hit,3,1)
    assert_line K+2,hit,3,1
}
