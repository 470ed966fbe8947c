#!/usr/bin/env bats
# The fitted-policy file: what is written reads back, in this release and every later one.
load common
load regressors

POLICIES=$BATS_TEST_DIRNAME/policies

pole_policy() {
    explore pole --strategy ras --episodes 40 >log.csv
    fitq log.csv --regressor "${1:-trees:n=3}" --iterations 4 >policy.csv
    cut -d, -f3,4 log.csv >states.csv
}

# Never make these files again: they stand for those that users have kept.
@test "each version of each regressor opens to the same decisions" {
    for decisions in "$POLICIES"/version-*/*.decisions.csv; do
        fitq --apply "${decisions/.decisions/}" "$POLICIES/version-1/states.csv" | diff - "$decisions"
    done
}

@test "a policy read back gives the best Q of the fit that wrote it" {
    for regressor in $(every_regressor trees:n=3 table:cells=5); do
        pole_policy "$regressor"
        fitq log.csv --regressor "$regressor" --iterations 4 --emit q | awk -F, '
            NR > 1 && $4 != "" && (best == "" || $4 + 0 > most) { best = $0; most = $4 + 0 }
            NR > 1 && NR % 3 == 1 { print best; best = "" }' >best.csv
        fitq --apply policy.csv states.csv | tail -n +2 | diff - best.csv
    done
}

@test "explore takes the actions that --apply gives" {
    for world in pole gridworld-continuous; do
        explore "$world" --steps 500 | fitq --regressor trees:n=3 --iterations 3 -z >policy.gz
        explore "$world" --policy policy.gz --steps 200 >followed.csv
        last=$([[ $world == pole ]] && echo 5 || echo 6)
        cut -d, -f3,4 followed.csv | fitq --apply policy.gz | sed 's/,[^,]*$//' |
            diff - <(cut -d, -f"3-$last" followed.csv)
    done
}

@test "dimensions are matched by name, in any order" {
    explore gridworld-continuous --steps 300 |
        awk -F, -v OFS=, '{ print $4, $3, $6, $5, $7, $8, $9, $10, $11 }' |
        fitq --regressor kernel --iterations 3 >policy.csv
    explore gridworld-continuous --policy policy.csv --steps 50 >followed.csv
    cut -d, -f3,4 followed.csv | fitq --apply policy.csv | awk -F, -v OFS=, '{ print $4, $3 }' |
        diff - <(cut -d, -f5,6 followed.csv)
    diff <(rows state.x,state.y 1,4 | fitq --apply policy.csv | tail -1) \
        <(rows a,b 1,4 | fitq --apply policy.csv --map state=b+a | tail -1)
}

@test "a policy for another world is refused" {
    pole_policy
    refuses 1 state.angle explore car-on-hill --policy policy.csv
    refuses 1 state.angle fitq --apply policy.csv <(rows state.x,state.y 1,2)
    sed 's/,50,/,50.0,/' log.csv | fitq --iterations 1 >relabelled.csv
    refuses 1 "action '50.0'" explore pole --policy relabelled.csv
    refuses 1 "fitted to vectors" explore pole --policy <(rows state,action a,b)
}

@test "other quotes, separators and line endings change nothing" {
    pole_policy
    sed 's/[^,]\+/"&"/g; s/,/;/g; s/$/\r/' policy.csv >saved.csv
    diff <(fitq --apply saved.csv states.csv) <(fitq --apply policy.csv states.csv)
}

@test "losing, repeating or changing any row is refused" {
    corridor=$(rows state.x,action,reward,done 0,a,1,1 1,a,2,1 0,b,0,1)
    for regressor in $(every_regressor trees:n=1 net:hidden=1 table:cells=2); do
        fitq --regressor "$regressor" --iterations 1 <<<"$corridor" >policy.csv
        for ((line = 2; line <= $(wc -l <policy.csv); line++)); do
            for edit in d p 's/[^,]*$/7/'; do
                sed "$line$edit" policy.csv >damaged.csv
                code=0
                fitq --apply damaged.csv <<<$'state.x\n0' >out.csv 2>&1 || code=$?
                assert_equal "$regressor $line$edit: $code" "$regressor $line$edit: 1"
            done
        done
    done
}

@test "the message says what is wrong" {
    pole_policy
    refuses 1 "ends before its checksum" fitq --apply <(head -50 policy.csv) states.csv
    refuses 1 "match this checksum" fitq --apply <(sed '4s/1$/2/' policy.csv) states.csv
    refuses 1 "version '3'" fitq --apply <(sed '2s/1$/3/' policy.csv) states.csv
    refuses 1 "out of place" fitq --apply <(cat policy.csv policy.csv) states.csv
}
