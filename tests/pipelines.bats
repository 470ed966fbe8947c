#!/usr/bin/env bats
# shellcheck disable=SC2016 # labels that must not be expanded
load common
load pipelines

# One undisturbed comparison, in $ONE, for the others to match.
setup_file() {
    export ONE=$BATS_FILE_TMPDIR/one
    small_compare OUT="$ONE" SHARDS=1
}

# figure_text FILE...: the text of SVG files, with the references that we write turned back.
figure_text() {
    sed -E 's/<[^>]*>//g; s/&#x3c;|&lt;/</g; s/&#x3e;/>/g; s/&#x22;/"/g; s/&#x2c;/,/g; s/&#x5c;/\\/g' "$@"
}

@test "compare: values are those of the tools run by hand" {
    pipeline compare WORLD=riverswim STRATEGIES=qlearning:epsilon=0.5,alpha=0.2 TRIALS=2 STEPS=25 \
        GAMMA=0.9 SEED=7
    world riverswim | explore --strategy qlearning:epsilon=0.5,alpha=0.2 --gamma 0.9 --seed 7 \
        --trials 2-2 --steps 25 >log.csv
    run world log.csv --emit summary
    seen=$(field states),$(field pairs)
    fitq log.csv --gamma 0.9 >policy.csv
    run fitq riverswim --gamma 0.9 --policy policy.csv --emit summary
    last=$(gzip -dc out/compare/trials.csv.gz | tail -n 1)
    assert_equal "${last%,*}" "\"qlearning:epsilon=0.5,alpha=0.2\",2,25,$seen"
    assert_close "${last##*,}" "$(field fitted)" 1e-6
}

@test "compare: LDAS needs one step for each arm of a bandit, also when rewards are costs" {
    { echo state,action,next_state,reward,probability,done && seq -f 's,a%g,s,-10,1,1' 19 &&
        echo s,best,s,-1,1,1; } >mine.csv
    run pipeline compare WORLD=mine.csv STRATEGIES='ras ldas' TRIALS=8 STEPS=30 GAMMA=1
    assert_line --partial 'Collect with ldas: it reaches 95% of the optimum in about 20 steps.'
    run sed -n 2,3p out/compare/needs.csv
    assert_line -n 0 --regexp '^ldas,20,.*,-1,100%$'
    assert_line -n 1 --regexp '^ras,over 30,'
}

@test "compare: the steps needed are interpolated where the curve rises for good" {
    cp -a "$ONE"/. .
    rows gamma,fitted 0.99,100 >optimum.csv
    rows line,strategy,steps,measure,mean,low,high 1,a,10,value,96,0,96 1,a,100,value,90,75,96 \
        1,a,10000,value,100,94,100 >curves.csv
    GOAL=95 awk -f .source/common/table.awk -f .source/compare/needs.awk >/dev/null
    run tail -n 1 needs.csv.part
    assert_output 'a,"1,000","10 or fewer to over 10,000",100,0%'
}

@test "compare: an interval is the mean -+ Student's t times its standard error" {
    run grep '^ras,10,pairs,' "$ONE/means.csv"
    IFS=, read -r _ _ _ _ _ _ mean _ _ se _ <<<"$output"
    run grep ',ras,10,pairs,' "$ONE/curves.csv"
    assert_close "${output##*,}" "$(awk "BEGIN { print $mean + 2.7764 * $se }")" 1e-4
    assert [ "$se" != 0 ]
}

@test "shards give the same files however they are cut, here or by GNU parallel" {
    small_compare OUT=many SHARDS=3 -j 4
    PARALLEL_HOME=$PWD small_compare "OUT=it's {} parallel" SHARDS=2 RUNNER='parallel --jobs 3'
    for folder in many "it's {} parallel"; do
        cmp "$ONE/trials.csv.gz" "$folder/trials.csv.gz"
        cmp "$ONE/report.html" "$folder/report.html"
    done
}

@test "a shard that fails is run again, alone" {
    tools_that_fail_in_one_shard
    run small_compare SHARDS=2 BIN=bin
    assert_success
    assert_output --partial 'running 1 of 4 shards again'
    cmp "$ONE/trials.csv.gz" out/compare/trials.csv.gz
}

@test "a shard that keeps failing is never merged, and the next run does only that one" {
    tools_that_fail_in_one_shard
    touch broken
    refuses 2 'the node caught fire' small_compare SHARDS=2 BIN=bin
    assert [ ! -e out/compare/trials.csv.gz ]
    rm broken
    run small_compare SHARDS=2 BIN=bin
    assert_output --partial 'running 1 of 4 shards'
    cmp "$ONE/trials.csv.gz" out/compare/trials.csv.gz
}

@test "shards left by other parameters are not used" {
    tools_that_fail_in_one_shard
    touch broken
    run -2 small_compare SHARDS=2 BIN=bin ATTEMPTS=1 SEED=2
    rm broken
    small_compare SHARDS=2 BIN=bin
    cmp "$ONE/trials.csv.gz" out/compare/trials.csv.gz
}

@test "a run that is killed outright resumes" {
    faulty_tools '[[ $* == *"ldas --steps 10"* ]] && mkdir "$here/killed" 2>/dev/null && kill -KILL 0'
    set -m
    small_compare SHARDS=2 BIN=bin RUNNER='local -P 1' 3>&- &
    wait $! || true
    run small_compare SHARDS=2 BIN=bin
    assert_output --partial 'running 2 of 4 shards'
    cmp "$ONE/report.html" out/compare/report.html
}

@test "a changed parameter or world remakes what depends on it, and no more" {
    tiny=(WORLD=mine.csv STRATEGIES=ldas TRIALS=2 STEPS=10)
    world lock:size=3 >mine.csv
    pipeline compare "${tiny[@]}"
    touch mark mine.csv
    pipeline compare "${tiny[@]}" SHARDS=3
    assert [ ! out/compare/report.html -nt mark ]
    run pipeline compare "${tiny[@]}" GOAL=50
    assert_output --partial '50% of the optimum'
    refute_output --partial shards
    run pipeline compare "${tiny[@]}" GAMMA=0.5
    assert_output --partial shards
    world lock:size=4 >mine.csv
    touch -d 2001-01-01 mine.csv
    pipeline compare "${tiny[@]}" GAMMA=0.5
    grep -q 'The world has 4 states' out/compare/report.html
}

@test "mistakes are named before any work is done" {
    refuses 2 'has no parameter TRAILS' small_compare TRAILS=3
    refuses 2 "TRIALS: found '1e3'" small_compare TRIALS=1e3
    refuses 2 "RUNNER: found 'pbs'" small_compare RUNNER=pbs
    refuses 2 'greedy' small_compare STRATEGIES='ras greedy'
    refuses 2 'absent.csv' small_compare WORLD=absent.csv
    refuses 2 'lower GAMMA' small_compare GAMMA=1 WORLD=gridworld
    assert [ ! -e out/compare/shards ]
    refuses 2 'as in LOG=' pipeline learn
    refuses 2 "'absent.csv' is not a file" pipeline learn LOG=absent.csv
    world gridworld >model.csv
    refuses 2 'LOG is a model' pipeline learn LOG=model.csv
    rows state,next_state a,b b,a >chain.csv
    refuses 2 'no actions' pipeline learn LOG=chain.csv
    refuses 2 'no actions' small_compare WORLD=chain.csv
}

@test "a folder of the user's is left alone" {
    mkdir mine
    echo precious >mine/report.html
    refuses 2 'did not make' small_compare OUT=mine
    assert_equal "$(cat mine/*)" precious
}

@test "learn: the policy, the estimate and the coverage of a user's files" {
    for week in 1 2; do
        rows ward,drug,outcome,reward,done >"week $week.csv"
        for _ in {1..10}; do rows ill,a,well,1,1{,,} ill,b,dead,0,1; done >>"week $week.csv"
    done
    run pipeline learn 'LOG=week*.csv' MAP=state=ward,action=drug,next_state=outcome -j 4
    assert_output --partial 'the policy is worth 1 (95% interval '
    assert_output --partial 'logged policy, at 0.75'
    assert_equal "$(tail -n +2 out/learn/coverage.csv)" ill,80,2,a,60
    assert_equal "$(tail -n +2 out/learn/policy.csv | cut -d, -f1,2)" ill,a

    rm 'week 2.csv'
    pipeline learn 'LOG=week*.csv' MAP=state=ward,action=drug,next_state=outcome
    assert_equal "$(tail -n +2 out/learn/coverage.csv)" ill,40,2,a,30
}

@test "learn: noise is not called an improvement" {
    awk 'BEGIN { print "state,action,next_state,reward,done"; x = 1
        for (i = 0; i < 400; i++) print "s" i % 7 ",a" i % 9 ",end," (x = x * 16807 % 2147483647) % 10 ",1" }' >noise.csv
    run pipeline learn LOG=noise.csv
    assert_output --partial 'does not show that it beats the logged policy'
}

@test "learn: a log of vectors" {
    explore car-on-hill --strategy ras --episodes 15 -o log.csv.gz
    pipeline learn LOG=log.csv.gz REGRESSOR=kernel GAMMA=0.5
    fitq log.csv.gz --regressor kernel --gamma 0.5 | cmp - out/learn/policy.csv
    grep -q '<td>state.speed</td>' out/learn/report.html
}

@test "names and labels stay text in the page and in its figures" {
    name='<u>`touch pwned` $(touch pwned).csv'
    {
        echo state,action,next_state,reward,done
        for state in '<b>x</b>' '`touch pwned`' '"""a,b\n"' 'a_b^c' $'"two\nlines"' '{{LOG}}' $'\e[31m'; do
            for _ in 1 2 3; do echo "$state,<i>,end,1,1"; done
        done
    } >"$name"
    pipeline learn "LOG=$name" 'OUT=o $(touch pwned)'
    pipeline compare "WORLD=$name" STRATEGIES=ras TRIALS=2 STEPS=20 GAMMA=1
    assert_equal "$(find . "$ROOT/pipelines" -name pwned)" ''
    run ! grep -E $'<[biu]>|\e' o\ */report.html out/compare/report.html
    grep -qF '<td>&#x3c;b&#x3e;x&#x3c;/b&#x3e;</td>' o\ */report.html
    grep -qF '<td>{{LOG}}</td>' o\ */report.html
    grep -qF '`touch pwned` $(touch pwned).csv' out/compare/report.html
    run figure_text o\ */bars.svg
    for text in '<b>x</b>' '`touch pwned`' '"a,b\n' 'a_b^c'; do
        assert_output --partial "$text"
    done
}

@test "thesis: every figure and table, with the exact values, and no warnings" {
    run --separate-stderr pipeline thesis TRIALS=40 SURVEY_TRIALS=2 SHARDS=1 -j 2
    assert_success
    # shellcheck disable=SC2154
    assert_equal "$(grep -v '^thesis: .* shards$' <<<"$stderr")" ''
    run sed 's/src="data:[^"]*"//' out/thesis/report.html
    for number in 2.{1..10} 3.{1..13} B.1 C.1; do
        assert_output --partial "<figcaption>Figure $number."
    done
    for text in 'mean is 700.0 and its variance 486,580' '1,284.78' 'at step 6,475' 'we get 699.0' \
        '1.777 steps under LDAS' '74 of the 75 rows' '<td>698.2</td>'; do
        assert_output --partial "$text"
    done
    refute_output --regexp 'src=|href=|\{\{'
    assert_equal "$(grep -c halton out/thesis/primes.summary.csv)" 180
    assert_equal "$(grep -c '^ras,.*mean differs' out/thesis/plane-cover.table.csv)" 1
    assert_equal "$(cut -d, -f3 out/thesis/plane-goal.refit.table.csv | sed -n 3p)" 723.9
    assert_equal "$(grep -c 'set arrow' out/thesis/walls.gp)" 36
}

@test "the manual describes every parameter" {
    for name in $(for each in thesis compare learn; do pipeline "$each" help; done | grep -oE '^  [A-Z_]+'); do
        grep -qE "^\.It .*Ev $name( |$)" "$ROOT/man/wander-pipelines.7" || fail "$name is missing"
    done
    assert_equal "$name" BIN
}
