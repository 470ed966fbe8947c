#!/usr/bin/env bats
# The recipes of wander(7), run as they are printed.

load ../common

# recipe HEADING: the code under that heading.
recipe() {
    sed -n "/^\.Ss $1\$/,/^\.Ed/p" "$ROOT/man/wander.7" | sed '1,/^\.Bd/d; $d'
}

@test "pandas keeps the labels 02 and NA" {
    run "$PYTHON" -c "
import subprocess, pandas
log = pandas.DataFrame({'state': ['02', 'NA'], 'action': ['1', '2'], 'next_state': ['NA', 'end'],
                        'reward': [0, 1], 'done': [False, True]})
$(recipe pandas)
print(*policy.state, *policy.action)"
    assert_output '02 NA 1 2'
}

@test "R keeps the labels 02 and NA" {
    run Rscript - <<<"
log <- data.frame(state = c('02', 'NA'), action = c('1', '2'), next_state = c('NA', 'end'),
                  reward = c(0, 1), done = c(FALSE, TRUE))
$(recipe R)
cat(policy\$state, policy\$action, anyNA(policy\$state))"
    assert_output '02 NA 1 2 FALSE'
}

@test "a Minari data set becomes a log of vectors" {
    MINARI_DATASETS_PATH=$PWD "$PYTHON" -W ignore -c "
import gymnasium, minari, numpy, pandas
name, env, episodes = 'cartpole/pushed-v0', gymnasium.make('CartPole-v1'), []
for seed in range(5):
    first, steps = env.reset(seed=seed)[0], []
    while not (steps and steps[-1][2]):
        steps.append(env.step(seed % 2))
    seen, rewards, ended, cut, _ = map(list, zip(*steps))
    episodes.append(minari.data_collector.EpisodeBuffer(
        observations=numpy.array([first, *seen]), actions=[seed % 2] * len(steps), rewards=rewards,
        terminations=ended, truncations=cut))
minari.create_dataset_from_buffers(name, episodes, env)
$(recipe Minari)"
    run world log.csv.gz --emit summary
    assert_equal "$(field episodes) $(field censored)" '5 0'
    fitq log.csv.gz --iterations 2 -o policy.csv
}
