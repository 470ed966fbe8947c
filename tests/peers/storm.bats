#!/usr/bin/env bats
# Models go to Storm and come from it, and both give the same answers.

load ../common

storm() {
    "$PYTHON" "$BATS_TEST_DIRNAME/ask_storm.py" "$@" | tail -1
}

@test "Storm finds Grid World's mean of 700, and its optimum, in both of its formats" {
    for file in world.drn world.tra; do
        world gridworld --target 3 --emit storm -o $file
        assert_close "$(storm $file 'Tmin=? [F "target"]')" 13.3450317383 1e-5
        world gridworld --emit matrix | world --from 23 --target 3 --emit storm -o $file
        assert_close "$(storm $file 'T=? [F "target"]')" 700 1e-5
    done
}

@test "Storm finds our values where rewards differ and done rows enter a live state" {
    rows state,action,next_state,reward,done,probability \
        a,x,b,1,0,1/2 a,x,b,3,0,1/4 a,x,b,8,1,1/4 a,y,end,4,1,1 b,x,a,1,0,2/3 b,x,end,0,1,1/3 >model.csv
    run -0 fitq model.csv --gamma 1 --emit summary
    for file in model.drn model.tra; do
        world model.csv --emit storm -o $file
        assert_close "$(storm $file 'Rmax=? [F "done"]')" "$(field fitted)" 1e-5
    done
}

@test "we find Storm's answers in its own export" {
    cat >ruin.pm <<'END'
dtmc
module gambler
    x : [0..20] init 7;
    [bet] x > 0 & x < 20 -> 0.45 : (x' = x + 1) + 0.55 : (x' = x - 1);
    [] x = 0 | x = 20 -> true;
endmodule
label "rich" = x = 20;
label "over" = x = 0 | x = 20;
rewards "interest"
    x > 0 & x < 20 : x / 100;
    [bet] true : 1;
endrewards
END
    chance=$(storm ruin.pm 'P=? [F "rich"]' ruin.drn)
    run -0 hitting ruin.drn --target rich --emit summary
    assert_close "$(field hit)" "$chance" 1e-5
    run -0 hitting ruin.drn --target over --emit summary
    assert_close "$(field return)" "$(storm ruin.pm 'R=? [F "over"]')" 1e-5
}

@test "we find Storm's optimum in its export of a decision process" {
    cat >pig.nm <<'END'
mdp
module player
    total : [0..40] init 0;
    over : bool init false;
    [roll] !over & total < 30 -> 0.25 : (over' = true) & (total' = 0)
        + 0.5 : (total' = total + 3) + 0.25 : (total' = total + 7);
    [hold] !over -> (over' = true);
    [] over -> true;
endmodule
label "over" = over;
rewards "banked"
    [hold] true : total;
endrewards
END
    best=$(storm pig.nm 'Rmax=? [F "over"]' pig.drn)
    run -0 fitq pig.drn --gamma 1 --emit summary
    assert_close "$(field fitted)" "$best" 1e-5
}
