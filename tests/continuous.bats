#!/usr/bin/env bats
load common

# mean_steps WORLD STRATEGY TRIALS OPTION...
mean_steps() {
    explore "$1" --strategy "$2" --trials "$3" --emit trials "${@:4}" |
        awk -F, 'NR > 1 { sum += $(NF - 5) } END { print sum / (NR - 1) }'
}

# polygon X,Y...: the segments that join the corners, without a header.
polygon() {
    paste -d, <(rows "$@") <(rows "${@:2}" "$1")
}

# Each tolerance is about four standard errors.
@test "the continuous Grid World has its reference hitting times" {
    world=gridworld-continuous
    assert_within "$(mean_steps $world ras 20000 --target 3)" 877 27
    assert_within "$(mean_steps $world halton:bases=2+3 5000 --target 3)" 690 19
    assert_within "$(mean_steps $world halton:bases=3+5 5000 --target 3)" 557 18
    assert_within "$(mean_steps $world halton:bases=5+13 5000 --target 3)" 485 16
}

# These are the thesis's own figures, so the tolerance includes its errors too.
@test "with noise of deviation 0.01 it has the hitting times that the thesis prints" {
    world=gridworld-continuous:noise=0.0001
    assert_within "$(mean_steps $world halton:bases=2+3 8000 --target 3)" 723.9 20
}

@test "plain Halton covers it more slowly than chance in two of three pairs of bases" {
    world=gridworld-continuous
    assert_within "$(mean_steps $world ras 20000 --cover)" 1535 30
    assert_within "$(mean_steps $world halton:bases=2+3 4000 --cover)" 1907 45
    assert_within "$(mean_steps $world halton:bases=3+5 4000 --cover)" 1675 45
    assert_within "$(mean_steps $world halton:bases=5+13 4000 --cover)" 1341 40
}

@test "ldas covers it in under half the steps of ras" {
    assert [ "$(mean_steps gridworld-continuous ldas 5000 --cover | cut -d. -f1)" -lt 767 ]
}

@test "ldas beats ras in other mazes and from other starts" {
    { echo x1,y1,x2,y2 && polygon 0,2 3,0 7,1 4,3 6,6 1,5; } >room.csv
    for case in 'walls:size=4,seed=2' 'walls:size=8,seed=3' walls:file=room.csv \
        'gridworld-continuous --from 0.5,0.5' 'gridworld-continuous --from 4.2,4.9'; do
        read -r -a words <<<"$case"
        ras=$(mean_steps "${words[0]}" ras 400 --cover "${words[@]:1}")
        ldas=$(mean_steps "${words[0]}" ldas 400 --cover "${words[@]:1}")
        assert [ $((10 * ${ldas%.*})) -lt $((9 * ${ras%.*})) ]
    done
}

@test "a cell's first visit takes Halton's point 1" {
    run explore gridworld-continuous:noise=0 --strategy halton:bases=2+5 --steps 2
    assert_line -n 0 trial,episode,state.x,state.y,action.x,action.y,next_state.x,next_state.y,reward,done,truncated
    assert_equal "$(field action.x 1) $(field action.y 1) $(field action.x 2)" '0 -0.6 -0.5'
    assert_close "$(field next_state.y 1)" 4.1 # off the wall at 4
}

@test "the noise has variance 0.001" {
    run bash -c "explore gridworld-continuous --strategy halton --steps 1 --trials 20000 |
        awk -F, 'NR > 1 { sum += (\$7 - 2.5) ^ 2 } END { print sum / (NR - 1) }'"
    assert_close "$output" 0.001 0.04
}

@test "a trial with long moves is the same whatever runs beside it" {
    walks=(gridworld-continuous:noise=0.5 --steps 300 --gamma 0.99 --emit trials)
    diff <(explore "${walks[@]}" --trials 70 --threads 1 | tail -n 33) \
        <(explore "${walks[@]}" --trials 38-70 --threads 3 | tail -n +2)
}

@test "a sealed part of a drawing is neither entered nor waited for" {
    rows '+-+-+-+' '|   | |' '+ +-+-+' '| |   |' '+-+-+-+' >sealed.maze
    run explore walls:file=sealed.maze --cover --emit trials
    assert_equal "$(field states) $(field reached)" '3 1'
    run explore walls:file=sealed.maze,noise=1 --steps 200000 --emit trials
    assert_equal "$(field states)" 3
}

@test "segments start outside a pillar, and a cover leaves the pillar out" {
    { echo x1,y1,x2,y2 && polygon 0,0 4,0 4,3 0,3 && polygon 1,1 2,1 2,2 1,2; } >room.csv
    run explore walls:file=room.csv --cover --emit trials
    assert_equal "$(field states) $(field reached)" '11 1'
    run explore walls:file=room.csv --from 1.5,1.5 --steps 5000 --emit trials
    assert_equal "$(field states)" 1
    refuses 1 'on a wall' explore walls:file=room.csv --from 2,1.5
}

@test "a cover waits for what lies behind a narrow door" {
    { echo x1,y1,x2,y2 && polygon 0,0 4,0 4,1 0,1 && rows 2,0,2,0.43 2,0.44,2,1; } >door.csv
    run explore walls:file=door.csv --from 0.5,0.5 --cover --emit trials
    assert_equal "$(field states) $(field reached)" '4 1'
}

@test "reach scales moves and regions, and the goal pays" {
    { echo x1,y1,x2,y2 && polygon 100,0 120,0 120,10 100,10; } >hall.csv
    run explore walls:file=hall.csv,reach=10,goal=2 --steps 40000 --emit trials
    assert_equal "$(field states)" 2
    assert_close "$(field return)" 20000 0.03
}

@test "bad walls and starts are refused" {
    rows x1,y1,x2,y2 0,0,1,0 >flat.csv
    refuses 1 'no area' explore walls:file=flat.csv
    rows x1,y1,x2,y2 0,0,1,0 0,0,0,up >word.csv
    refuses 1 'word.csv:3' explore walls:file=word.csv
    rows x1,y1,x2,y2 0,0,1e6,1e6 >vast.csv
    refuses 1 'larger reach' explore walls:file=vast.csv
    refuses 2 'not both' explore walls:file=flat.csv,size=3
    refuses 2 "no region '26'" explore gridworld-continuous:goal=26
    refuses 1 'on a wall' explore gridworld-continuous --from 2.5,4
    refuses 1 'expected 0 to 5' explore gridworld-continuous --from 2.5,7
}

@test "a file of starts weighs vectors as it does labels" {
    for header in state.x,state.y,count x,y,start; do
        rows $header 0.5,0.5,3 4.5,0.5,1 2.5,2.5,0 >starts.csv
        run explore gridworld-continuous --start starts.csv --trials 4000 --steps 1
        assert_within "$(grep -c ',1,0.5,0.5,' <<<"$output")" 3000 110
        refute_output --partial ,1,2.5,2.5,
    done
    refuses 1 "'prob' looks like one" explore pole --start <(rows angle,speed,prob 0,0,1)
    refuses 1 'sum to 0.5' explore pole --start <(rows angle,speed,probability 0,0,0.5)
}

@test "strategies refuse actions that they cannot take" {
    refuses 2 'needs actions that are a box' explore gridworld --strategy halton
    refuses 2 'needs actions that are a box' explore pole --strategy sobol
    refuses 2 'as many bases' explore gridworld-continuous --strategy halton:bases=2+3+5
}

@test "ldas takes a least-tried label in each cell" {
    explore pole --strategy ldas:cells=1 --steps 300 >log
    assert_equal "$(awk -F, 'NR > 1 { print int((NR - 2) / 3), $5 }' log | sort -u | wc -l)" 300
}

@test "the car follows Ernst's equations, and ends as he says" {
    explore car-on-hill --strategy ras --steps 1500 >log
    explore car-on-hill --from 0.9,2 --steps 3 >>log
    run awk -F, '$1 != "trial" {
        p = $3; v = $4
        for (i = 0; i < 100; i++) {
            slope = p < 0 ? 2 * p + 1 : (1 + 5 * p * p) ^ -1.5
            bend = p < 0 ? 2 : -15 * p * (1 + 5 * p * p) ^ -2.5
            p += 0.001 * v
            v += 0.001 * ($5 - 9.81 * slope - v * v * slope * bend) / (1 + slope * slope)
        }
        reward = p < -1 || v * v > 9 ? -1 : p > 1
        seen[reward] = 1
        wrong += (p - $6) ^ 2 + (v - $7) ^ 2 > 1e-20 || $8 != reward || $9 != (reward != 0)
    } END { print wrong, seen[-1], seen[1] }' log
    assert_output '0 1 1'
}

@test "the pole follows its equation, within its noise, and falls past level" {
    explore pole --strategy ras --steps 300 >log
    run awk -F, '
        function pull(a, w, u,  c) {
            c = cos(a)
            return (9.8 * sin(a) - 0.05 * w * w * sin(2 * a) - 0.1 * c * u) / (2 / 3 - 0.1 * c * c)
        }
        function swing(u,  i, half) {
            a = $3; w = $4
            for (i = 0; i < 100; i++) {
                half = w + 0.0005 * pull(a, w, u)
                w += 0.001 * pull(a + 0.0005 * w, half, u); a += 0.001 * half
            }
            return w
        }
        # The force that gives the next speed must be within the noise, and give the next angle.
        NR > 1 && $3 * $3 < 0.5 {
            slope = (swing($5 + 10) - swing($5 - 10)) / 20
            u = $5
            for (k = 0; k < 3; k++) u += ($7 - swing(u)) / slope
            swing(u)
            wrong += (u - $5) ^ 2 > 10.01 ^ 2 || (a - $6) ^ 2 > 5e-5 ^ 2; far += (u - $5) ^ 2 > 64
        }
        NR > 1 { fallen = $6 * $6 > 2.4674011; wrong += $8 != -fallen || $9 != fallen }
        END { print wrong, (far > 15) }' log
    assert_output '0 1'
}
