#!/usr/bin/env bats
# Matrices and model checkers' files as worlds. tests/peers/storm.bats asks Storm itself.

load common

# is_chain ROW...: the matrix is a > a 3/4, a > b 1/4, b > b 1/2, b > c 1/2, and c ends.
is_chain() {
    rows "$@" >matrix.csv
    run -0 world matrix.csv --emit matrix --quiet
    assert_equal "$(tail -n +2 <<<"$output" | cut -d, -f2-)" "$(rows 0.75,0.25,0 0,0.5,0.5 0,0,1)"
    run -0 world matrix.csv --quiet
    assert_equal "$(cut -d, -f4 <<<"$output" | xargs)" "done 0 0 0 1"
}

@test "a matrix may hold probabilities, percentages, fractions or counts" {
    is_chain ,a,b,c a,0.75,0.25,0 b,0,0.5,0.5
    is_chain ,a,b,c a,75,25,0 b,0,50,50
    is_chain ,a,b,c a,75%,25%,0% b,0%,50.0%,50.0%
    is_chain ,a,b,c a,3/4,1/4,0 b,0,1/2,1/2
    is_chain ,a,b,c a,30,10,0 b,0,7,7
    assert_line --index 1 --regexp '^a,a,0,0,30'
}

@test "an absorbing row may be absent, zero, NA or a self-loop" {
    is_chain state,a,b,c a,75,25,0 b,0,50,50 c,0,0,0
    is_chain state,a,b,c a,75,25,0 b,0,50,50 c,0,0,100
    is_chain state,a,b,c a,.75,.25,0 b,0,.5,.5 c,NaN,NaN,NaN
    is_chain state,a,b,c a,3,1,0 b,0,2,2 c,0,0,9
}

@test "rows may be labelled in any order, numbered or bare" {
    is_chain rating,a,b,c b,0,0.5,0.5 a,0.75,0.25,0
    is_chain a,b,c 0.75,0.25,0 0,0.5,0.5 0,0,1
    is_chain From,A,B,C, a,0.75,0.25,0, b,0,0.5,0.5,
    is_chain 0,1,2 0.75,0.25,0 0,0.5,0.5 0,0,1
    is_chain 1,2,3 3,1,0 0,1,1 0,0,0
    is_chain grade,1,2,3 1,3,1,0 2,0,1,1
    is_chain '"","V1","V2","V3"' '"1",0.75,0.25,0' '"2",0,0.5,0.5' '"3",0,0,1'
    is_chain ,a,b,c 0,0.75,0.25,0 1,0,0.5,0.5 2,0,0,1
    is_chain 0.75,0.25,0 0,0.5,0.5 0,0,1
}

@test "a matrix as it is printed: a title, decimal commas, dashes and margins" {
    is_chain 'One-year transitions' '' 'From/To;a;b;c' 'a;75,0;25,0;-' 'b;;50,0;50,0'
    is_chain state,a,b,c,All a,3,1,0,4 b,0,2,2,4 All,3,3,2,8
    is_chain '"a" "b" "c"' '"a" 0.75 0.25 0' '"b" 0 0.5 0.5' '"c" 0 0 1'
}

@test "a matrix starts in its first state that leads anywhere" {
    run -0 world <(rows 1,0,0 0.5,0,0.5 0,0,1)
    assert_line --index 1 2,1,0,1,0.5,1
    run -0 world <(rows 0.5,0.5,0 0.5,0,0.5 0,0,1)
    assert_line --index 1 1,1,0,0,0.5,1
}

@test "a matrix's absorbing state ends an episode, but holds a walk that must return" {
    rows state,a,b,c a,0,50,50 b,0,100,0 c,100,0,0 >matrix.csv
    run -0 hitting matrix.csv --done --emit summary
    assert_close "$(field mean)" 3
    run -0 hitting matrix.csv --from b --target b --revisit --emit summary
    assert_equal "$(field mean)" 1
    run -0 hitting matrix.csv --cover --emit summary
    assert_equal "$(field hit)" 1
}

@test "a table's loop is still one after a trip through a checker's files" {
    rows state,next_state,probability a,b,0.5 a,c,0.5 b,b,1 c,a,1 >table.csv
    assert_equal "$(world table.csv --emit prism | world)" "$(world table.csv)"
}

@test "a cross-table may have a state that nothing enters" {
    run -0 world --quiet <(rows state,b,c a,1,3 b,2,2)
    assert_line --regexp '^a,c,0,1,3'
}

@test "a doubtful matrix is refused" {
    refuses 1 "0.8" world <(rows ,a,b a,0.4,0.4 b,0.5,0.5)
    refuses 1 "label its rows" world <(rows a,b,c 0.5,0.5,0 0,0.5,0.5)
    refuses 1 "spell them alike" world <(rows ,mild,severe,dead mlid,1,1,1 severe,1,2,1)
    refuses 1 "spell them alike" world <(rows ,ill,well sick,0.5,0.5 well,0.5,0.5)
    refuses 1 "second row" world <(rows ,a,b a,0.5,0.5 a,0.5,0.5)
    refuses 1 ":2: column 'b'" world <(rows ,a,b a,1,NA b,0.5,0.5)
    refuses 1 ":2: column 'b'" world <(rows ,a,b a,1.5,-0.5 b,0.5,0.5)
    refuses 1 "numbered differently" world <(rows ,1,2 0,0.5,0.5 1,0.5,0.5)
    refuses 1 "rename" world <(rows ,none,some,all none,5,5,1 some,1,1,7)
    refuses 1 ":4: column 'b': found 0," world <(rows ,a,b a,5,5 b,1,1 Total,6,0)
    refuses 1 "columns sum to 1" world <(rows ,a,b a,0.9,0.5 b,0.1,0.5)
}

@test "a short table is not taken for a matrix" {
    run -0 world <(rows state,reward 1,5 2,0)
    assert_line --index 1 --regexp '^1,2,5,'
}

prism_files() {
    rows '4 5 7' '0 0 1 1' '1 0 0 0.7 b' '1 0 1 0.3 b' '1 1 2 0.5 b' '1 1 3 0.5 b' '2 0 2 1' '3 0 3 1' >m.tra
    rows '0="init" 1="deadlock" 2="end"' '1: 0' '2: 2' '3: 2' >m.lab
    rows '# Reward structure "r"' '# State rewards' '4 1' '1 2' >m.srew
    rows '4 5 1' '1 1 3 10' >m.trew
}

expected_table() {
    rows state,action,next_state,reward,done,probability,start 0,0,1,0,0,1,0 \
        1,b,0,2,0,0.7,1 1,b,1,2,0,0.3,0 1,b.1,2,2,1,0.5,0 1,b.1,3,12,1,0.5,0
}

@test "PRISM's files are read with their labels and rewards" {
    prism_files
    run -0 world m.tra
    assert_output "$(expected_table)"
    run -0 hitting m.tra --target end --emit summary
    assert_close "$(field mean)" 2.7
    gzip m.*
    run -0 world m.tra.gz
    assert_output "$(expected_table)"
}

@test "a .pexp holds them all, and only its first rewards count" {
    prism_files
    { rows '# Transitions (MDP)' && cat m.tra && rows '# States' '(s)' '0:(0)' '# Labels' && cat m.lab m.srew &&
        rows '# Reward structure "other"' '# State rewards' '4 1' '0 9' \
            '# Reward structure "r"' '# Transition rewards' && cat m.trew; } >all
    run -0 world --quiet <all
    assert_output "$(expected_table)"
}

@test "Storm's files are read with their labels and rewards" {
    prism_files
    sed -i 1s/.*/mdp/ m.tra
    rm m.srew m.trew
    rows '#DECLARATION' 'init end' '#END' '1 init' '2 end' '3 end' >m.lab
    rows '1 2' >m.state.rew
    rows '1 1 3 10' >m.cost.trans.rew
    run -0 world m.tra
    assert_output "$(expected_table)"
    cp m.cost.trans.rew m.time.trans.rew
    refuses 1 "move one away" world m.tra
}

@test "a .drn adds state and action rewards, and a loop that pays is no ending" {
    rows '// Exported by storm' '@type: DTMC' '@parameters' '' '@reward_models' 'cost time' '@nr_states' 2 '@model' \
        'state 0 [1, 9] "at home"' 'action 0 [2, 9]' '0 : 1' \
        'state 1 [0, 9] init' '//[x=1]' 'action 0 [0, 9]' '0 : 1' >m.drn
    run -0 world m.drn --from 'at home' --quiet
    assert_output "$(rows state,next_state,reward,done,probability,start 0,0,3,0,1,1 1,0,0,0,1,0)"
}

@test "a checker's lines may come in any order" {
    prism_files
    for file in m.tra m.trew; do
        { head -n 1 $file && tail -n +2 $file | tac; } >reversed && mv reversed $file
    done
    rows '4 3' '3 0' '1e0 1.5' '1 0.5' >m.srew
    run -0 world m.tra
    assert_output "$(expected_table)"
}

@test "a model that only stays where it is can be read" {
    run -0 world <(rows dtmc '0 0 1')
    assert_line --index 1 0,0,0,0,1,1
}

@test "every export reads back with its names, starts and endings" {
    rows state,action,next_state,reward,done,probability,start \
        '"a, ""b"" 5%",-4,é,1,0,0.5,0.25' '"a, ""b"" 5%",-4,é,1,1,0.5,0' 'é,go on,end,-2,1,1,0.75' >model.csv
    for checker in prism storm; do
        run -0 world <(world model.csv --emit $checker)
        assert_output "$(world model.csv)"
        world model.csv --emit $checker -o "$checker [1].tra"
        run -0 world "$checker [1].tra"
        assert_output "$(world model.csv)"
    done
}

@test "a state that a log never left is exported as unknown, and reads back as an ending" {
    rows state,next_state,done a,b,1 a,lost,0 | world --emit storm >log.drn
    grep -q '^state 2 .* unknown$' log.drn
    run -0 world log.drn
    assert_output "$(rows state,next_state,reward,done,probability,start a,b,0,1,0.5,1 a,lost,0,1,0.5,0)"
}

@test "rows into one state are exported with their mean reward" {
    rows state,next_state,reward,probability a,b,4,1/4 a,b,0,1/4 a,c,8,1/2 >model.csv
    run -0 world <(world model.csv --emit prism)
    assert_line a,b,2,1,0.5,1
    run -0 world <(world model.csv --emit storm)
    assert_line a,b,5,1,0.5,1
}

@test "files that are cut, mismatched or not in discrete time are refused" {
    prism_files
    refuses 1 "announce 7" world <(head -n -1 m.tra)
    rows '4 5 1' '0 0 3 10' >m.trew
    refuses 1 "m.trew:2" world m.tra
    rows '9 1' '1 2' >m.srew
    refuses 1 "as many states" world m.tra
    refuses 1 "discrete time" world <(rows ctmc '0 1 3')
    refuses 1 "rates" world <(rows '2 2' '0 1 3' '1 0 1')
    refuses 1 "too few" world <(rows dtmc '0 2000000000 1')
    refuses 1 "header announces" world <(world riverswim --emit storm | sed '/^state 5/,$d')
}

@test "a NUL byte in a model checker's file is located" {
    printf '2 2 2\n0 0 1 1 go\n1 0 1 1 st\0\0\n' >model.tra
    refuses 1 'model.tra:3: found a NUL byte' world model.tra
}

@test "a comment cannot give an action an empty name, or a NUL" {
    refuses 1 "expected the name of an action" world <(rows '1 1 1' '0 0 0 1 go' '# action go is ""')
    run -0 world <(rows '1 2 2' '0 0 0 1 go' '0 1 0 1 stay' '# action go is " and so on')
    assert_equal "$(field action)" go
    run -0 world <(rows '1 2 2' '0 0 0 1 go' '0 1 0 1 stay' '# action go is "5%off%00%41"')
    assert_equal "$(field action)" 5%off%00A
}
