#!/usr/bin/env bats
# What the rows of a table mean, as wander-table(5) says.
# shellcheck disable=SC2154 # bats sets stderr

load common

# counted OPTION...: the log on standard input as sorted "state>next_state done count start".
counted() {
    world "$@" | awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { print $at["state"] ">" $at["next_state"], $at["done"], $at["count"], $at["start"] }' |
        LC_ALL=C sort | paste -sd ,
}

@test "a sum may miss only by what rounding explains" {
    rows state,next_state,probability a,b,0.33 a,c,0.33 a,d,0.33 >model.csv
    run world model.csv
    assert_close "$(field probability)" 0.3333333333333
    run world <<<$'state,next_state,probability\na,b,33\na,c,33\na,d,33'
    assert_close "$(field probability)" 0.3333333333333
    refuses 1 "state 'a' sum to 0.9995" world <<<$'state,next_state,probability\na,a,0.9995'
    refuses 1 "state 'a', action 'x' sum to 0.8" world <<<$'state,action,next_state,probability\na,x,a,0.4\na,x,b,0.4'
    refuses 1 "state 'b' sum to 100, expected 1" world <<<$'state,next_state,probability\na,b,1\nb,c,100'
    refuses 1 "state 'b' sum to 0," world <<<$'state,next_state,probability\na,b,1\nb,c,0'
}

@test "repeated rows add up, unless their rewards differ" {
    run world <<<$'state,next_state,reward,probability\na,b,0,0.25\na,b,1,0.5\na,b,0,0.25'
    assert_equal "${#lines[@]} $(field probability 1) $(field reward 2)" '3 0.5 1'
}

@test "repeated rows add up, however far from sorted a long row of the matrix is" {
    run world < <(rows state,next_state,probability && printf 'a,%d,1/900\n' {1..300} {300..1} {300..1})
    assert_equal "${#lines[@]}" 301
    assert_close "$(field probability 300)" 0.00333333333333
}

@test "next states are derived within interleaved episodes" {
    rows id,stage 1,mild 2,mild 1,severe 2,mild 1,dead 2,severe >panel.csv
    assert_equal "$(counted panel.csv --map state=stage,episode=id)" \
        'mild>mild 0 1 1,mild>severe 0 2 1,severe>dead 1 1 0'
}

@test "a last row with done keeps its reward only if it has an action" {
    run fitq --gamma 1 --emit summary <<<$'state,action,reward,done\na,x,1,0\nb,x,2,1'
    assert_close "$(field fitted)" 3
    assert_equal "$(rows state,action,reward,done a,x,1,0 b,,,1 | counted)" 'a>b 1 1 1'
    refuses 1 'input:2: the reward is missing' world <<<$'state,action,reward\na,x,NA\nb,x,1'
    refuses 1 'input:2: the action is missing' world <<<$'state,action\na,\nb,x'
}

@test "a closed episode's id may be used again" {
    assert_equal "$(rows episode,state,done 1,a,0 1,b,1 1,c,0 1,b,1 | counted)" 'a>b 1 1 1,c>b 1 1 1'
    assert_equal "$(rows episode,state,done 1,a,0 2,a,0 1,b,1 3,c,0 1,d,0 3,e,1 1,f,1 2,g,1 | counted)" \
        'a>b 1 1 1,a>g 1 1 1,c>e 1 1 1,d>f 1 1 1'
}

@test "one sequence or many is asked, not guessed" {
    rows day,state 1,wet 2,dry 3,wet >weather.csv
    refuses 1 '--sequence' world weather.csv
    assert_equal "$(counted weather.csv --sequence)" 'dry>wet 0 1 0,wet>dry 0 1 1'
}

@test "a missing state is a gap or a label, as the user says" {
    rows state a b NA a b '""' b a >seen.csv
    refuses 1 "seen.csv:4: column 'state': found 'NA'" world seen.csv
    assert_equal "$(counted seen.csv --missing gap)" 'a>b 0 2 2,b>a 0 1 1'
    assert_equal "$(head -n 5 seen.csv | counted --missing label)" 'NA>a 0 1 0,a>b 0 1 1,b>NA 0 1 0'
    rows episode,state,next_state 1,a,b 1,b,NA 2,a,NA >shifted.csv
    assert_equal "$(counted shifted.csv --missing gap)" 'a>b 0 1 1'
    refuses 1 "shifted.csv:3: the next state 'NA'" world shifted.csv
    refuses 1 "column 'reward': found 'NA'" world <<<$'state,next_state,reward\na,b,NA'
}

@test "an episode left open across files is asked about" {
    rows episode,state 1,a 1,b >a.csv
    rows episode,state 1,c 1,a >b.csv
    refuses 1 'b.csv:2: an episode that an earlier file left open' world a.csv b.csv
    refuses 1 'input:5: an episode that an earlier file left open' world < <(cat a.csv b.csv)
    assert_equal "$(counted a.csv b.csv --sequence)" 'a>b 0 1 1,b>c 0 1 0,c>a 0 1 0'
}

@test "a panel sorted newest first is refused, by step or by date" {
    refuses 1 "input:3: column 'step'" world <<<$'episode,step,state\n1,2,dead\n1,1,mild'
    rows episode,day,state 1,2024-02-01,dead 1,2024-01-31,mild >panel.csv
    refuses 1 "panel.csv:3: column 'day'" world panel.csv --map step=day
}

@test "a state without rows is an ending, or unknown" {
    unknown() {
        output=$(rows "$@" | world --emit summary) field unknown
    }
    assert_equal "$(unknown state,next_state a,b a,b)" 0
    assert_equal "$(unknown state,next_state a,b)" 1
    assert_equal "$(unknown state,next_state,truncated a,b,1 a,c,0)" 1
    assert_equal "$(unknown state,next_state,done a,b,0 a,c,1)" 1
}

@test "an unordered log counts, but asks for a start" {
    rows state,next_state,done b,c,1 a,b,0 a,b,0 >log.csv
    refuses 1 '--from STATE' hitting log.csv --done
    run hitting log.csv --done --from a --emit summary
    assert_close "$(field mean)" 2
    rows state,next_state,done,count a,c,0,2 c,d,1,1 c,e,1,1 >totals.csv
    refuses 1 '--from STATE' hitting totals.csv --done
}

@test "a column that looks meant for a role is not ignored" {
    refuses 1 "'rewrad' looks like one" world <<<$'state,next_state,rewrad\na,b,1'
    refuses 1 "'Reward (USD)' looks like one" world <<<$'state,next_state,Reward (USD)\na,b,1'
    refuses 1 "'dones' looks like one" world <<<$'state,next_state,dones\na,b,TRUE'
    run world --map reward= <<<$'state,next_state,rewrad,dose,country\na,b,1,2.5,NZ'
    assert_equal "$(field reward)" 0
}

@test "beside terminated, done means only that the episode stopped" {
    assert_equal "$(rows state,next_state,done,terminated a,a,1,0 a,b,1,1 | counted)" 'a>a 0 1 1,a>b 1 1 1'
}

@test "several columns make one label, and never the same one by accident" {
    run world --map state=x+y --emit summary <<<$'x,y\n1+2,3\n1,2+3\n1,2'
    assert_equal "$(field states)" 3
    run hitting --target 1+0 --emit summary <<<$'state.x,state.y,next_state.y,next_state.x\n0,0,0,1'
    assert_equal "$(field mean)" 1
}

@test "policies that do not fit the model are refused" {
    rows state,action,next_state,probability 1,3,2,1 1,4,1,1 >model.csv
    refused() {
        rows "${@:2}" >policy.csv
        refuses 1 "$1" hitting model.csv --done --policy policy.csv
    }
    refused "policy.csv:2: state '1' of model.csv has no action '3.0'" state,action 1,3.0
    refused "has no state '01'" state,action 01,3
    refused 'a second action' state,action 1,3 1,4
    refused 'sum to 0.7' state,action,probability 1,3,0.3 1,4,0.4
    refused 'expected 0' state,action,step 1,3,1
    rows state,action x,3 >policy.csv
    refuses 1 'no state of' hitting --done --policy policy.csv <<<$'state,action,next_state,done\n1,3,2,1'
}

@test "a start file weighs the states" {
    rows state,next_state,probability a,b,1 b,c,1 >model.csv
    rows state,probability a,25% b,75% >start.csv
    run hitting model.csv --done --start start.csv --emit summary
    assert_close "$(field mean)" 1.25
    rows state,probability a,0.4 b,0.4 >start.csv
    refuses 1 'sum to 0.8' hitting model.csv --done --start start.csv
}

@test "a drawing is a world, with its own start and goal" {
    rows '+--+--+' '|G   S|' '+--+--+' >two.maze
    # From S, 'left' reaches G with 0.8, and 'up' and 'down' with 0.1 each: a quarter in all.
    run hitting two.maze --target G --emit summary
    assert_close "$(field mean)" 4
    rows '+--+--+' '|G  |S|' '+--+--+' >bad.maze
    refuses 1 'bad.maze:2: column' world bad.maze
}

@test "a carved maze is a tree that joins every cell" {
    for seed in 1 2 3; do
        openings=$(world "maze:size=7,seed=$seed,slip=0" | awk -F, 'NR > 1 && $1 != $3' | wc -l)
        assert_equal "$openings" $((2 * 48))
        run world "maze:size=7,seed=$seed" --emit summary
        assert_equal "$(field unreachable)" 0
    done
}

@test "RiverSwim and SixArms have their published optima" {
    run fitq riverswim --horizon 5000 --emit summary
    assert_within "$(field fitted)" 3336493.80 0.01
    run fitq sixarms --horizon 5000 --emit summary
    assert_close "$(field fitted)" 29400000
}

@test "a final reward is never dropped from a row that is done" {
    refuses 1 'input:3: this row ends an episode' fitq <<<$'state,action,reward,done\na,x,0,0\ng,,10,1'
}

@test "rewards on last rows that are not moves are never lost in silence" {
    rows episode,state,action,reward 1,a,x,0 2,a,x,0 1,b,x,5 2,b,x,0 >log.csv
    refuses 1 'log.csv:4: all the rewards are on last rows' fitq log.csv
    refuses 1 'input:3: all the rewards are on last rows' fitq <<<$'state,reward,done\na,0,0\nb,1,1'
    assert_equal "$(counted log.csv --map reward=)" 'a>b 1 2 2'
    run -0 --separate-stderr hitting log.csv --done --emit summary
    assert_regex "$stderr" 'not used'
    rows 3,a,x,1 3,b,x,2 >>log.csv
    run --separate-stderr world log.csv
    assert_success
    assert_regex "$stderr" 'log.csv:4: .* not used \(2 in all\)'
    run --separate-stderr world < <(sed '1s/$/,done/; 1!s/$/,0/' log.csv)
    assert_equal "$status $stderr" '0 '
}

@test "thousands of episodes may be open at once, and reuse their ids" {
    awk 'BEGIN { print "episode,state,done"
        for (row = 0; row < 6; row++) for (i = 0; i < 9000; i++) {
            id = (i * (row % 2 ? 7 : 11)) % 9000
            print id "," (row % 3 == 2 ? "end" : "place number " id "/" row % 3) "," (row % 3 == 2) } }' >log.csv
    world log.csv | awk -F, 'NR > 1 { print $1 ">" $2, $(NF - 1) }' | sort >found
    awk 'BEGIN { for (i = 0; i < 9000; i++) { p = "place number " i; print p "/0>" p "/1 2"; print p "/1>end 2" } }' |
        sort | cmp - found
}

@test "next states respelt as 2.0 are refused" {
    refuses 1 "'2' and '2.0' are different" world <<<$'state,next_state,done\n1,2.0,0\n2,,1'
    run hitting --target 2.0 --emit summary <<<$'state,next_state,probability\n1,2,1\n2,2.0,1'
    assert_equal "$(field mean)" 2
}

@test "a time column that only falls is asked about" {
    rows episode,date,state 1,2024-03-01,c 1,2024-02-01,b 2,2024-04-01,c 2,2024-01-01,b >panel.csv
    refuses 1 "column 'date' falls" world panel.csv
    assert_equal "$(counted panel.csv --map step=)" 'c>b 1 2 2'
}

@test "a weight column is asked about, except in a history" {
    refuses 1 "'n' looks like one" world <<<$'state,next_state,n\na,b,90\na,c,10'
    assert_equal "$(rows episode,state,weight 1,a,70 1,b,71 2,a,80 2,b,79 | counted)" 'a>b 1 2 2'
}

@test "rewards that cancel keep their exact mean" {
    { rows state,next_state,reward && printf 'a,a,1e16\na,a,1\na,a,-1e16\n%.0s' {1..30000}; } >log.csv
    run fitq log.csv --gamma 0 --caution 0
    assert_close "$(field value)" 0.3333333333333
}

@test "an unknown state costs no more steps than the horizon leaves" {
    rows state,action,next_state,reward,done a,x,b,-1,0 b,x,u,-1,0 >log.csv
    run fitq log.csv --horizon 3 --emit summary
    assert_close "$(field fitted)" -3
}
