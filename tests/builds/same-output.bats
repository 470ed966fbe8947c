#!/usr/bin/env bats
# The build in OTHER_BUILD has no vector clones, and must print just what this one does. Between
# them, these commands reach every function that is cloned.
load ../common

# same TOOL ARGUMENT...
same() {
    "$@" >ours.csv
    "${OTHER_BUILD:?}/bin/$1" "${@:2}" >theirs.csv
    (($(wc -l <ours.csv) > 1))
    cmp ours.csv theirs.csv
}

@test "elimination, doubling and stepping" {
    same hitting grid:size=60 --target 100 --each-start --emit summary
    same hitting grid:size=17 --target 100 --at 1e4,1e5,1e6
    same hitting maze:size=30 --target 100 --steps 3000
    same hitting lock:size=500,actions=3 --target 20 --steps 300
}

@test "continuous worlds and Sobol's sequence" {
    for world in gridworld-continuous car-on-hill pole; do
        same explore $world --trials 20 --steps 500
    done
    same explore gridworld-continuous --strategy sobol --trials 20 --steps 500
    same lowdisc sobol:dim=50 -n 1000
}

@test "summaries and regressors" {
    explore car-on-hill --strategy ras --episodes 100 -o log.csv
    same stats log.csv --by action
    for regressor in net kernel trees:n=5; do
        same fitq log.csv --regressor $regressor --iterations 5 --emit q
    done
}
