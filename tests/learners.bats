#!/usr/bin/env bats
# frontier, rmax, qlearning and sarsa. E3 has e3.bats.

load common

LEARNERS=(frontier e3 rmax {qlearning,sarsa}:select={epsilon,boltzmann,ucb,optimistic})

# mean_of COLUMN EXPLORE_ARGUMENT...
mean_of() {
    output=$(explore "${@:2}" --emit trials | stats -c "$1")
    field mean
}

# assert_at_most A B, where each may be arithmetic.
assert_at_most() {
    awk "BEGIN { exit !($1 <= $2) }" || fail "expected $1 <= $2"
}

@test "frontier covers Grid World in a third of LDAS's 770 steps" {
    assert_at_most "$(mean_of steps gridworld --strategy frontier --cover --trials 3000)" 256
}

@test "frontier covers 20x20 mazes at least 15 times sooner than LDAS" {
    local ours=0 theirs=0
    for seed in {1..25}; do
        maze=("maze:size=20,seed=$seed" --cover --seed "$seed")
        ours+=+$(mean_of steps "${maze[@]}" --strategy frontier --trials 6)
        theirs+=+$(mean_of steps "${maze[@]}" --strategy ldas --trials 30)
    done
    assert_at_most "15 * ($ours)" "$theirs"
}

@test "frontier is never much worse than LDAS" {
    for world in lock riverswim sixarms twostate:p=0.01+0+0; do
        assert_at_most "$(mean_of steps "$world" --strategy frontier --cover --trials 1000)" \
            "1.6 * $(mean_of steps "$world" --cover --trials 1000)"
    done
}

@test "frontier opens a long lock in quadratic time, whether a slip ends the episode or not" {
    assert_at_most "$(mean_of steps lock:size=100 --strategy frontier --cover --trials 10)" 5100
    awk 'BEGIN { print "state,action,next_state,done,probability"
        for (s = 0; s < 100; s++) { print s ",on," s + 1 ",0,1"; print s ",off,out,1,1" } }' >lock.csv
    assert_at_most "$(mean_of steps lock.csv --strategy frontier --cover --trials 10)" 5500
}

@test "frontier is not trapped by states that --episode-steps cuts off" {
    output=$(explore grid:size=9,slip=0 --strategy frontier --episode-steps 6 --cover-pairs \
        --steps 5000 --trials 30 --emit trials | stats -c reached)
    assert_equal "$(field min)" 1
}

@test "frontier ignores rewards" {
    rows state,action,next_state,probability,reward a,x,a,1,9 a,y,{a,b},0.5,0 b,{x,y},a,1,-4 >w.csv
    explore w.csv --strategy frontier | cut -d, -f3-5 >paid.csv
    explore w.csv --strategy frontier --map reward= | cut -d, -f3-5 | cmp - paid.csv
}

@test "rmax finds RiverSwim's prize, unless told that there is none" {
    assert_at_most 2.8e6 "$(mean_of return riverswim --strategy rmax --steps 5000 --trials 200)"
    assert_at_most 2.8e6 "$(mean_of return riverswim --strategy rmax:most=1e4,horizon=50 \
        --steps 5000 --trials 200)"
    rows state,action,next_state,reward,probability a,stay,a,1,1 a,go,b,0,1 b,on,c,0,1 \
        b,back,a,0,1 c,stay,c,2,1 >ladder.csv
    # Half of the first visits to b turn back, and only hope of more than 1 brings a second.
    for most in 1 2; do
        output=$(explore ladder.csv --strategy "rmax:known=1,most=$most" --trials 20 --emit trials |
            stats -c return)
        assert_close "$(field min)" "${most}0000" 0.01
    done
}

@test "every learner's defaults give a good policy on Grid World" {
    for learner in "${LEARNERS[@]}"; do
        output=$(explore gridworld --strategy "$learner" --steps 200000 --episode-steps 200 \
            --emit policy | fitq gridworld --policy - --emit summary)
        assert_at_most 78 "$(field fitted)" # of 88.4
    done
}

@test "every learner counts the future of a truncated step, and none after a done one" {
    for learner in "${LEARNERS[@]}"; do
        rows state,action,next_state,probability,reward,done s,a,s,1,1,0 >loop.csv
        output=$(explore loop.csv --strategy "$learner" --gamma 0.9 --episode-steps 1 --emit policy)
        assert_close "$(field value)" 10 1e-6
        assert_equal "$(field seen)" 10000
        rows state,action,next_state,probability,reward,done s,a,s,1,1,1 >end.csv
        output=$(explore end.csv --strategy "$learner" --gamma 0.9 --emit policy)
        assert_close "$(field value)" 1 1e-6
    done
}

@test "Q-learning values the best policy, and SARSA the one that it follows" {
    rows state,action,next_state,probability,reward a,go,b,1,0 b,win,end,1,1 b,lose,end,1,-1 >w.csv
    keys=gamma=1,epsilon=0.5,alpha=0.001
    output=$(explore w.csv --strategy "qlearning:$keys" --steps 100000 --emit policy)
    assert_close "$(field value)" 1 1e-6
    output=$(explore w.csv --strategy "sarsa:$keys" --steps 100000 --emit policy)
    assert_within "$(field value)" 0.5 0.08
}

@test "Q-learning's values are those of its update, replayed on its log" {
    rows state,action,next_state,probability,reward s,{1,2,3,4},s,0.25,{-2,0,1,3} >w.csv
    learn=(explore w.csv --strategy "qlearning:gamma=0.9,alpha=0.5,epsilon=0.5" --steps 2000)
    replayed=$("${learn[@]}" | awk -F, '
        function top(  a, best) { best = q[1]; for (a = 2; a <= 4; a++) if (q[a] > best) best = q[a]; return best }
        NR > 1 { q[$4] += 0.5 * ($6 + 0.9 * top() - q[$4]) }
        END { printf "%.17g", top() }')
    output=$("${learn[@]}" --emit policy)
    assert_close "$(field value)" "$replayed"
}

@test "each rule of selection picks as often as its formula says" {
    rows state,action,next_state,probability,reward s,good,end,1,1 s,bad,end,1,0 >w.csv
    earned() { mean_of return w.csv --steps 10000 --trials 20 --strategy "qlearning:alpha=1,$1"; }
    assert_close "$(earned epsilon=0.2)" 9000 0.005
    assert_close "$(earned select=boltzmann,temperature=0.5)" 8808 0.005 # 1 / (1 + e^-2)
    assert_equal "$(earned select=ucb,bonus=2)" 9967 # 2 sqrt(ln N) (1/sqrt(n) - 1/sqrt(N)) = 1
    assert_equal "$(earned select=optimistic,initial=5)" 9999
}

@test "Q-learning follows the best of many actions as values rise and fall" {
    awk 'BEGIN { print "state,action,next_state,probability,reward"
        for (a = 1; a <= 40; a++) print "s," a ",end,1," a % 21 }' >w.csv
    explore w.csv --strategy qlearning:select=optimistic,initial=30,alpha=1 --steps 100 >log.csv
    assert_equal "$(head -n 41 log.csv | cut -d, -f4 | sort -u | wc -l)" 41
    assert_equal "$(tail -n 60 log.csv | cut -d, -f4 | sort -u)" 20
}

@test "no learner carries anything from one trial to the next" {
    for learner in "${LEARNERS[@]}"; do
        explore maze:size=6 --strategy "$learner" --steps 3000 --trials 40 --threads 1 |
            grep -E '^(39|40),' >whole.csv
        explore maze:size=6 --strategy "$learner" --steps 3000 --trials 39-40 --threads 2 |
            tail -n +2 | cmp - whole.csv
    done
}

@test "every learner avoids the state where a log gives out, when steps cost" {
    rows state,action,next_state,reward,done a,leap,void,-1,0 a,walk,end,-2,1 >log.csv
    for learner in "${LEARNERS[@]}"; do
        output=$(explore log.csv --from a --strategy "$learner" --emit policy --quiet)
        assert_equal "$(field action)" walk
    done
}

@test "every learner runs on a simulator with labelled states" {
    cat >corridor.sh <<'END'
printf '%s\n' 'wander 1' 'states count 4' 'actions labels -1 1' ready
while read -r request word; do
    case $request in
    reset) echo $((at = 0)) ;;
    step)
        at=$((at + word < 0 ? 0 : at + word))
        echo $at $((at == 3)) $((at == 3)) 0 ;;
    esac
done
END
    for learner in "${LEARNERS[@]}"; do
        run explore 'exec:bash corridor.sh' --strategy "$learner" --gamma 0.5 --steps 1000 \
            --emit policy
        assert_equal "$(cut -d, -f1,2 <<<"$output")" "$(rows state,action 0,1 1,1 2,1)"
    done
}

@test "a key that would be ignored is refused" {
    refuses 2 "needs select=boltzmann" explore lock --strategy qlearning:temperature=1
    refuses 2 "needs select=ucb" explore lock --strategy sarsa:bonus=1
    refuses 2 "needs select=epsilon" explore lock --strategy sarsa:select=ucb,epsilon=0.3
    refuses 2 "needs initial" explore lock --strategy sarsa:select=optimistic,gamma=1
}

@test "rmax and e3 walk on to a reward that is far beyond the discount's horizon" {
    for learner in rmax e3; do
        run explore lock:size=60 --strategy $learner:gamma=0.5,known=1 --target 59 --emit trials
        assert_line --index 1 --regexp ',1$'
    done
}

@test "a model learned of a dense world is the one that its log implies" {
    awk 'BEGIN { print "state,action,next_state,reward,probability"
        for (s = 0; s < 20; s++) for (a = 0; a < 2; a++) for (to = 0; to < 20; to++)
            print s "," a "," to "," s * s % 7 + a * (s % 3) "," (1 + (s + a + to) % 4) / 50 }' >w.csv
    learn=(explore w.csv --strategy frontier --gamma 0.9 --steps 3000)
    run awk -F, 'FNR == NR { value[$1] = $3; next }
        FNR > 1 && (value[$1] - $3) ^ 2 < 1e-8 { agree++ } END { print agree }' \
        <("${learn[@]}" --emit policy) <("${learn[@]}" | fitq --gamma 0.9 --caution 0)
    assert_output 20
}
