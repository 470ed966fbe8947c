#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # the simulators' code expands later; bats sets stderr
load common

# simulator STATES ACTIONS ON_RESET ON_STEP: writes sim.sh, in which $words is the request's rest.
simulator() {
    cat >sim.sh <<END
echo \$\$ >>pids
printf '%s\n' 'wander 1' 'states $1' 'actions $2' starts ready
while read -r request words; do
    case \$request in
    seed) RANDOM=\$words ;;
    reset) $3 ;;
    step) $4 ;;
    esac
done
END
}
WORLD='exec:bash sim.sh'

assert_all_gone() {
    while read -r pid; do
        run ! kill -0 "$pid"
    done <pids
}

@test "a log tells ended from truncated" {
    simulator 'labels a b,c' 'labels go' 'echo a' \
        'case $((++n)) in 1) echo b,c 1.5 0 0 ;; 2) echo a -1 0 1 ;; *) echo b,c 0 True 1 ;; esac'
    run explore "$WORLD" --episodes 2
    assert_output "$(rows trial,episode,state,action,next_state,reward,done,truncated \
        '1,1,a,go,"b,c",1.5,0,0' '1,1,"b,c",go,a,-1,0,1' '1,2,a,go,"b,c",0,1,0')"
}

@test "trials get seeds of their own, and run in parallel processes with the same output" {
    simulator 'count 1000' 'count 2' 'echo $((RANDOM % 1000))' 'echo $((RANDOM % 1000)) 0 0 0'
    explore "$WORLD" --trials 200 --steps 20 --threads 1 >one
    rm pids
    explore "$WORLD" --trials 200 --steps 20 --threads 3 | cmp - one
    assert [ "$(wc -l <pids)" -gt 1 ]
    assert [ "$(cut -d, -f3,5 one | sort -u | wc -l)" -gt 3900 ]
    assert_all_gone
}

@test "real numbers go out and come back exactly" {
    simulator 'box a -inf inf b 0 inf' 'box u -3 5 v 1e-9 2e-9' 'echo "${words:-0 0}"' 'echo "$words 0 0 0"'
    explore "$WORLD" --steps 64 --from -0.1,7 --strategy ldas:cells=1 >log
    diff <(cut -d, -f5,6 log | tail -n +2) <(cut -d, -f7,8 log | tail -n +2)
    assert_equal "$(sed -n 2p log | cut -d, -f3,4)" -0.1,7
    assert_equal "$(awk -F, 'NR > 1 { print int(($5 + 3) * 8) }' log | sort -u | wc -l)" 64
}

@test "each labelled state draws bit vectors without replacement" {
    simulator 'count 2' 'bits 5' 'echo 0' 'echo $((at = 1 - at)) 0 0 0'
    for strategy in ldas hypercube; do
        explore "$WORLD" --steps 64 --strategy $strategy >log
        assert_equal "$(tail -n +2 log | cut -d, -f3-8 | sort -u | wc -l)" 64
    done
    refuses 2 "this world's are bits" explore "$WORLD" --strategy halton
}

@test "cells stay apart in 50 dimensions, however unbounded" {
    simulator "box $(printf 'x%d -inf inf ' {1..50})" 'count 7' 'echo {1..49} 1' \
        'echo {1..49} $((++n % 2 ? -1 : 1)) 0 0 0'
    explore "$WORLD" --steps 140 --strategy ldas:cells=1000 >log
    assert_equal "$(awk -F, 'NR > 1 { print int((NR - 2) / 14), $52, $53 }' log | sort -u | wc -l)" 140
}

@test "ldas roams a box that is far wider than its steps" {
    simulator 'box x -1e6 1e6' 'labels -1 1' 'echo $((at = 500))' 'echo $((at += words)) 0 0 0'
    explore "$WORLD" --steps 2000 >log
    assert [ "$(cut -d, -f3 log | sort -u | wc -l)" -gt 25 ]
}

@test "e3 learns in a simulator" {
    simulator 'count 2' 'labels stay pay' 'echo 0' '[ "$words" = pay ] && echo 1 1 0 0 || echo 0 0 0 0'
    run e3 "$WORLD" --known 2 --steps 200 --emit trials
    assert [ "$(field return)" -gt 180 ]
}

@test "a simulator that dies shows its own message" {
    simulator 'count 2' 'count 1' 'echo 0' 'echo "out of fuel" >&2; exit 3'
    refuses 1 "in answer to 'step 0': the simulator exited with status 3" explore "$WORLD" -o log
    [[ $stderr == *'out of fuel'* ]]
    assert [ ! -e log ]
    simulator 'count 2' 'count 1' 'kill -9 $$' :
    refuses 1 'signal 9' explore 'exec:exec bash sim.sh'
    refuses 1 'while starting: the simulator exited with status 127' explore exec:./absent
}

@test "a simulator that stalls is stopped, with its children" {
    simulator 'count 2' 'count 1' 'echo 0' 'trap "" TERM; sleep 100 & echo $! >>pids; wait'
    WANDER_TIMEOUT=1 refuses 1 'finished no line for 1 s' explore "$WORLD" --trials 4 --threads 2
    assert_all_gone
}

@test "nothing is left behind by success, or by any signal" {
    simulator 'count 2' 'count 1' 'sleep 100 & echo $! >>pids; echo 0' 'echo 0 0 0 0'
    explore "$WORLD" --steps 1 >log
    assert_all_gone
    simulator 'count 2' 'count 1' 'kill -s "$SIGNAL" "$(cat tool)"; exec sleep 100' :
    for signal in TERM KILL; do
        # The pipe closes only once every process that holds it has gone.
        run timeout 20 bash -c "SIGNAL=$signal bash -c 'echo \$\$ >tool; exec explore \"$WORLD\"' 2>&1 | cat"
        assert_success
    done
}

@test "nonsense is quoted" {
    while IFS='|' read -r answer message; do
        simulator 'count 2' 'count 1' 'echo 0' "printf '$answer\n'"
        refuses 1 "$message" explore "$WORLD"
    done <<'END'
2 0 0 0|found '2', expected a declared state, in the line '2 0 0 0'
1 nan 0 0|expected a finite reward
1 inf 0 0|expected a finite reward
1 0 0|ends early: expected 0 or 1 for truncated
1 0 2 0|expected 0 or 1 for done
1 0 0 0 {}|found '{}', expected the end of the line
\033[2J|found '\x1b[2J'
END
    refuses 1 "found the extra output 'hello'" \
        explore 'exec:env printf "wander 1\nstates count 1\nactions count 1\nready\nhello\n"; cat'
}

@test "bad declarations are refused" {
    while IFS='|' read -r states actions message; do
        simulator "$states" "$actions" : :
        refuses 1 "$message" explore "$WORLD"
    done <<'END'
labels a a|count 1|a name not yet used
count 0|count 1|a count from 1
box x 1 0|count 1|no less than the lower
count 1|box u 0 inf|a finite bound
count 1|grid 3|labels, count, box or bits
count 100000|count 100000|over 2^26 pairs
END
    refuses 1 "found 'Loading', expected 'wander 1'" explore 'exec:echo Loading'
    refuses 1 'over 16 MiB' explore 'exec:cat /dev/zero'
    refuses 2 'needs a command' explore exec:
}

@test "a start needs the simulator's consent" {
    simulator 'count 2' 'count 1' 'echo 0' 'echo 0 0 0 0'
    refuses 1 "expected the start" explore "$WORLD" --from 1
    sed -i 's/ starts//' sim.sh
    run ! explore "$WORLD" --from 1
}

@test "no file starts a command" {
    echo 'exec:touch ran' >world
    run ! explore world
    run ! explore walls:file='exec:touch ran'
    run ! explore gridworld --policy 'exec:touch ran'
    run ! fitq 'exec:touch ran'
    assert [ ! -e ran ]
}
