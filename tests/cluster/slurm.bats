#!/usr/bin/env bats
# Run as: tests/cluster/with-slurm bats tests/cluster
load ../common
load ../pipelines

setup_file() {
    [[ $(scontrol show config 2>/dev/null) =~ ClusterName\ +=\ wander ]] ||
        { echo "run these under tests/cluster/with-slurm" >&2 && return 1; }
}

@test "compare on job arrays gives one machine's report" {
    small_compare OUT=one SHARDS=1
    small_compare "OUT=on slurm" SHARDS=3 RUNNER='slurm --comment=compare --time=5'
    cmp one/trials.csv.gz "on slurm/trials.csv.gz"
    cmp one/report.html "on slurm/report.html"
    run squeue --noheader --states=all --array --format '%k %T'
    assert_equal "$(grep -c '^compare COMPLETED' <<<"$output")" 6
}

@test "thesis on job arrays, under make -j, gives one machine's report" {
    pipeline thesis TRIALS=20 SURVEY_TRIALS=3 OUT=one SHARDS=1
    pipeline thesis TRIALS=20 SURVEY_TRIALS=3 OUT=many SHARDS=2 RUNNER=slurm -j 8
    for file in one/*.csv.gz one/report.html; do
        cmp "$file" "many/${file#one/}"
    done
}

@test "a task that fails is submitted again, alone" {
    small_compare OUT=one SHARDS=1
    tools_that_fail_in_one_shard
    run small_compare OUT=many SHARDS=2 RUNNER=slurm BIN=bin
    assert_success
    assert_output --partial 'running 1 of 4 shards again'
    cmp one/trials.csv.gz many/trials.csv.gz
}

@test "a task that the cluster kills is never merged" {
    small_compare OUT=one SHARDS=1
    # shellcheck disable=SC2016
    faulty_tools '[[ $* == *"--steps 10 --trials 4-4"* ]] && mkdir "$here/killed" 2>/dev/null &&
        scancel --full --signal=KILL "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" && sleep 60'
    run small_compare OUT=many SHARDS=2 RUNNER=slurm BIN=bin
    assert_success
    assert_output --partial 'running 1 of 4 shards again'
    cmp one/trials.csv.gz many/trials.csv.gz
}

@test "an interrupted run takes its jobs out of the queue" {
    set -m
    small_compare RUNNER='slurm --hold' 3>&- &
    for _ in {1..100}; do
        [[ -z $(squeue --noheader) ]] || break
        sleep 0.2
    done
    assert [ -n "$(squeue --noheader)" ]
    kill -TERM -- -$!
    flock --timeout 30 out/compare/.compare/lock true
    assert_equal "$(squeue --noheader)" ''
}

@test "an option that sbatch refuses is reported" {
    refuses 2 'nvalid partition' small_compare RUNNER='slurm --partition=none'
    assert [ ! -e out/compare/trials.csv.gz ]
}
