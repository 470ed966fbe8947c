# explore: its strategies against exact answers, and its outputs against each other.
load common

# mean COLUMN: over the rows of standard input.
mean() {
    awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
        { sum += $column } END { printf "%.10g\n", sum / (NR - 1) }'
}

mean_steps() {
    explore "$@" --emit trials | mean steps
}

# An episodic world with two starts and uneven actions.
errands() {
    rows state,action,next_state,reward,probability,start \
        a,left,b,1,0.3,1 a,left,a,0.25,0.7,0 a,right,c,-2,1,0 a,wait,a,0,1,0 \
        b,left,a,0,0.5,1 b,left,end,10,0.5,0 c,left,a,0,0.9,0 c,left,end,3,0.1,0 c,right,b,0,1,0 \
        >errands.csv
}

@test "Grid World's hitting and cover times come out, within four standard errors" {
    assert_within "$(mean_steps gridworld --strategy ras --target 3 --trials 40000)" 700 14
    assert_within "$(mean_steps gridworld --strategy ras --cover --trials 40000)" 1284.78 16
    assert_within "$(mean_steps gridworld --target 3 --trials 40000)" 453.0 8
    assert_within "$(mean_steps gridworld --cover --trials 40000)" 770.2 8.5
    assert_within "$(mean_steps gridworld --cover-pairs --trials 40000)" 925.7 9
}

@test "ldas takes 1018/573 steps where ras takes 2" {
    world=twostate:p=0.1+0.5+0.9
    assert_within "$(mean_steps $world --target 2 --trials 200000)" 1.776614 0.01
    assert_within "$(mean_steps $world --target 2 --trials 200000 --strategy ras)" 2 0.013
}

@test "ldas never lets one action of a state get two ahead of another, over restarts too" {
    errands
    explore errands.csv --steps 500 --trials 20 >log.csv
    run awk -F, 'NR > 1 {
        actions = $3 == "a" ? 3 : $3 == "c" ? 2 : 1
        if (tried[$1, $3, $4]++ != int((visits[$1, $3]++) / actions)) print "line " NR }
        END { print NR }' log.csv
    assert_output 10001
}

@test "ldas deals each of 1,000 actions once a round, whatever earlier trials left in its deck" {
    { echo state,action,next_state,probability && seq -f 's,%g,s,1' 1000; } >bandit.csv
    run explore bandit.csv --steps 1000 --trials 40 --emit trials
    assert_equal "$(mean pairs <<<"$output")" 1000
    for steps in 7 600 1500; do
        diff <(explore bandit.csv --steps $steps --trials 9 | grep ^9,) \
            <(explore bandit.csv --steps $steps --trials 9-9 | grep ^9,)
    done
}

@test "the return is the expected one, and --gamma discounts it within each episode" {
    assert_within "$(explore riverswim --strategy ras --steps 5000 --trials 4000 --emit trials |
        mean return)" 14435.91 1000
    rows state,next_state,reward,probability a,b,1,1 b,c,8,1 >line.csv
    run explore line.csv --episodes 3 --gamma 0.5 --emit trials
    assert_line --index 1 ldas,1,6,3,15,3,2,
}

@test "trials, visits and counts say what the transitions do" {
    errands
    for strategy in ras ldas qlearning; do
        same=(errands.csv --strategy "$strategy" --episodes 6 --episode-steps 5 --trials 50)
        explore "${same[@]}" | tail -n +2 >log.csv
        diff <(explore "${same[@]}" --emit trials | tail -n +2 | cut -d, -f2-7) <(awk -F, '
            { steps[$1]++; episodes[$1] = $2; total[$1] += $6
              states[$1] += !seen[$1, $3]++; states[$1] += !seen[$1, $5]++
              pairs[$1] += !tried[$1, $3, $4]++ }
            END { OFS = ","; for (t = 1; t <= 50; t++)
                print t, steps[t], episodes[t], total[t], states[t], pairs[t] }' log.csv)
        diff <(explore "${same[@]}" --emit visits | tail -n +2 | cut -d, -f2- | sort) <(awk -F, '
            function arrive(key) { if (!visits[key]++) first[key] = step[$1] + 0 }
            !begun[$1, $2]++ { arrive($1 "," $3) }
            { step[$1]++; arrive($1 "," $5) }
            END { for (key in visits) print key "," first[key] "," visits[key] }' log.csv | sort)
        diff <(explore "${same[@]}" --emit counts | tail -n +2 | sort) <(awk -F, '
            { key = $3 "," $4 "," $5 "," $6 "," $7; count[key]++; starts[key] += !begun[$1, $2]++ }
            END { for (key in count) print key "," count[key] "," starts[key] }' log.csv | sort)
    done
}

@test "the text is the same on 1, 2 and 7 threads, and a range of trials is a slice" {
    errands
    for job in "errands.csv --steps 900" "errands.csv --cover-pairs --emit trials" \
        "gridworld --strategy ras --cover --emit visits" "errands.csv --strategy sarsa --steps 900" \
        "gridworld-continuous --target 19 --emit trials" "pole --episodes 3"; do
        read -ra words <<<"$job"
        explore "${words[@]}" --trials 100 --threads 1 >one.csv
        explore "${words[@]}" --trials 100 --threads 2 | cmp - one.csv
        explore "${words[@]}" --trials 100 --threads 7 -z | gzip -d | cmp - one.csv
        { explore "${words[@]}" --trials 37 && explore "${words[@]}" --trials 38-100 | tail -n +2; } |
            cmp - one.csv
        run ! cmp -s one.csv <(explore "${words[@]}" --trials 100 --seed 2)
    done
    diff <(explore errands.csv --trials 300 --emit counts --threads 1) \
        <(explore errands.csv --trials 300 --emit counts --threads 7)
}

@test "a learner's log follows on from row to row when it is too long to hold" {
    long=$(printf 'x%.0s' {1..500})
    rows state,action,next_state,probability "a$long,go,b$long,1" "b$long,go,a$long,1" >wide.csv
    run bash -o pipefail -c "explore wide.csv --strategy qlearning --steps 40000 --trials 2 |
        tr -d x | awk -F, 'NR > 1 && (\$3 == \"a\") == (NR % 2 == 0) { rows[\$1]++; cut += \$8 }
            END { print rows[1], rows[2], cut }'"
    assert_output "40000 40000 2"
}

@test "a policy is followed by its probabilities and its steps, which restart with the episode" {
    rows state,action,next_state,reward,probability s,x,s,1,1 s,y,s,0,1 s,z,s,100,1 >arms.csv
    rows state,action,probability s,x,0.25 s,y,0.75 >mixed.csv
    run explore arms.csv --policy mixed.csv --steps 1000000 --emit trials
    assert_within "$(field return)" 250000 1800
    assert_equal "$(field pairs)" 2
    rows state,action,step s,z,0 s,x,1 s,y,2 >timed.csv
    run explore arms.csv --policy timed.csv --episode-steps 3 --episodes 4 --emit trials
    assert_line --index 1 policy,1,12,4,404,1,3,
}

@test "several strategies run in the order given, under the names typed" {
    run explore gridworld --strategy ras --strategy e3:known=2,gamma=0.9 --steps 5 --emit trials
    assert_line --index 1 --regexp '^ras,1,5,'
    assert_line --index 2 --regexp '^"e3:known=2,gamma=0.9",1,5,'
    refuses 2 "several strategies" explore gridworld --strategy ras --strategy ldas
}

@test "--each-start runs from every state, or from those of --start" {
    rows state,next_state,probability a,b,1 b,c,1 >line.csv
    run explore line.csv --each-start --target b --emit trials --trials 2-2
    assert_output "$(rows strategy,trial,steps,episodes,return,states,pairs,reached,from \
        ldas,4,1,0,0,2,1,1,a ldas,5,0,0,0,1,0,1,b ldas,6,0,1,0,1,0,0,c)"
    run explore line.csv --each-start --cover --emit trials
    assert_equal "$(field states 1),$(field states 2),$(field states 3)" 3,2,1
    assert_equal "$(mean reached <<<"$output")" 1
    rows state.x,state.y 0.5,0.5 4.5,4.5 >starts.csv
    run explore gridworld-continuous --start starts.csv --each-start --steps 1
    assert_equal "$(field state.x 1),$(field state.x 2),$(field trial 2)" 0.5,4.5,2
}

@test "labels are quoted as they must be, and a Markov chain's log reads back" {
    rows state,next_state,probability '"a,b","say ""x""",1' '"say ""x""","a,b",1' >quoted.csv
    run explore quoted.csv --steps 1
    assert_line --index 1 '1,1,"a,b","say ""x""",0,0,1'
    diff <(explore quoted.csv --steps 9) <(explore quoted.csv | explore --steps 9)
    diff <(explore quoted.csv --steps 9) <(explore quoted.csv --emit counts | explore --steps 9)
}

@test "vectors follow on from row to row" {
    explore gridworld-continuous --steps 9000 --episode-steps 1000 >log.csv
    run awk -F, 'NR > 1 && $3 "," $4 != ((NR - 2) % 1000 ? last : "2.5,4.5") { print NR }
        { last = $7 "," $8 } END { print NR, $2 }' log.csv
    assert_output "9001 9"
}

@test "mistakes are refused before anything is written" {
    refuses 2 "found '5-2'" explore gridworld --trials 5-2
    refuses 2 "found '0'" explore gridworld --trials 0
    refuses 2 "learns one" explore gridworld --emit policy
    refuses 2 "one trial" explore gridworld --strategy qlearning --emit policy --trials 2
    refuses 2 "needs labelled" explore pole --emit counts
    refuses 2 "needs labelled" explore pole --strategy e3
    refuses 2 "has neither" explore pole --cover
    refuses 2 "no keys" explore gridworld --strategy ras --strategy ldas:cells=3 --emit trials
    assert_output ""
    refuses 1 "No space" bash -c 'explore gridworld --steps 1e6 >/dev/full'
}

@test "a world too large for the cache gives each trial what it would get alone" {
    awk 'BEGIN { print "state,action,next_state,reward,probability,done"
        for (s = 0; s < 2000; s++) for (a = 0; a < 9; a++) for (k = 1; k <= 2; k++)
            print s "," a "," (s * 7 + a * k + 1) % 2000 "," a ",0.5," (a + k == 10) }' >large.csv
    for world in large.csv grid:size=60; do
        for strategy in ras ldas; do
            job=("$world" --strategy "$strategy" --steps 3000 --emit trials)
            assert_equal "$(explore "${job[@]}" --trials 50 | tail -1)" \
                "$(explore "${job[@]}" --trials 50-50 | tail -1)"
        done
    done
}

# 8 trials of 70,000 steps are more than a wave can hold, so it is dropped and they run singly.
@test "a large world's log is the same whether its trials ran side by side or not" {
    for limits in "--steps 50 --trials 900" "--episodes 3 --episode-steps 9 --trials 900" \
        "--episodes 70 --episode-steps 1000 --trials 8"; do
        read -ra job <<<"grid:size=60 $limits"
        explore "${job[@]}" --threads 1 >log.csv
        diff <(cut -d, -f1 log.csv | uniq) <(echo trial && seq "${job[-1]}")
        diff <(grep '^7,' log.csv) <(explore "${job[@]:0:${#job[@]}-1}" 7-7 | tail -n +2)
    done
}

@test "a simulator with labelled states has trials, covers, counts and policies like a table" {
    cat >steps.sh <<'END'
printf '%s\n' 'wander 1' 'states count 3' 'actions labels stay up' starts ready
while read -r request word; do
    case $request in
    reset) echo $((at = ${word:-0})) ;;
    step)
        [[ $word == stay ]] || at=$((at + 1))
        echo $at $((at == 2 ? 5 : 0)) $((at == 2)) 0 ;;
    esac
done
END
    world='exec:bash steps.sh'
    run explore "$world" --cover-pairs --trials 20 --emit trials
    assert_equal "$(tail -n +2 <<<"$output" | cut -d, -f6-8 | sort -u)" 3,4,1
    rows state,action 0,up 1,up >policy.csv
    run explore "$world" --policy policy.csv --steps 5 --trials 10 --emit counts --threads 3
    assert_output "$(rows state,action,next_state,reward,done,count,start 0,up,1,0,0,30,30 1,up,2,5,1,20,0)"
    rows state 1 0 >starts.csv
    run explore "$world" --policy policy.csv --start starts.csv --each-start --target 2 --emit trials
    assert_line --index 1 policy,1,2,1,5,3,2,1,0
    assert_line --index 2 policy,2,1,1,5,2,1,1,1
    rows state,count 0,0 1,7 >starts.csv
    run explore "$world" --policy policy.csv --start starts.csv --episodes 20 --emit trials
    assert_equal "$(field steps)" 20
    refuses 1 "no state '7'" explore "$world" --from 7
}

# With a thread for each trial there is one lane, which never sprints.
@test "long trials in a small world give what each would alone, seen in part or in whole" {
    awk 'BEGIN { print "state,action,next_state,reward,probability,done"
        for (s = 0; s < 30; s++) for (a = 0; a <= s % 4; a++) {
            print s "," a "," (s + a + 1) % 30 ",0.1," 0.3 ",0"
            print s "," a "," (s ? s - 1 : 0) ",-0.7," 0.699 ",0"
            print s "," a ",out" s % 3 ",5,0.001,1" } }' >ring.csv
    for limits in "--steps 300" "--target 29 --episode-steps 170" "--episodes 2"; do
        for strategy in ras ldas; do
            read -ra job <<<"ring.csv --strategy $strategy $limits --emit trials"
            diff <(explore "${job[@]}" --trials 3000 --threads 1 | tail -n 40) \
                <(explore "${job[@]}" --trials 2961-3000 --threads 40 | tail -n 40)
        done
    done
}
