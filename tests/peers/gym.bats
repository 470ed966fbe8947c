#!/usr/bin/env bats
load ../common

gym() {
    explore "exec:$PYTHON $ROOT/pipelines/gym/bridge.py $1" "${@:2}"
}

@test "a log of FrozenLake gives a policy that mostly wins" {
    gym FrozenLake-v1 --steps 100000 | fitq >policy.csv
    run gym FrozenLake-v1 --policy policy.csv --episodes 500 --emit trials
    assert_within "$(field return)" 370 50 # the best policy wins 74% within the time limit
}

@test "CartPole's log replays in Gymnasium, digit for digit" {
    gym CartPole-v1 --steps 300 >log.csv
    "$PYTHON" - <<'END'
import csv, gymnasium, numpy as np
world = gymnasium.make("CartPole-v1").unwrapped
rows = list(csv.DictReader(open("log.csv")))
assert len(rows) == 300
for row in rows:
    before, after = ([float(row[f"{name}.{i}"]) for i in range(4)] for name in ("state", "next_state"))
    assert after == np.float32(after).tolist()
    world.reset()
    world.state = np.array(before)
    state, reward, done, _, _ = world.step(int(row["action"]))
    assert np.allclose(state, after, atol=1e-5) and int(done) == int(row["done"])
END
}

@test "Pendulum's time limit truncates, and its trials repeat at any thread count" {
    gym Pendulum-v1 --trials 3 --episodes 2 --threads 1 >one
    gym Pendulum-v1 --trials 3 --episodes 2 --threads 2 | cmp - one
    assert_equal "$(awk -F, '$NF == 1 { printf "%d:%d ", NR - 1, $(NF - 1) }' one)" \
        '200:0 400:0 600:0 800:0 1000:0 1200:0 '
}

@test "a tuple of discrete spaces becomes labels, and options reach the environment" {
    run gym 'Blackjack-v1 natural=true' --steps 1
    assert_line -n 1 --regexp '^1,1,[0-9]+:[0-9]+:[01],[01],'
    run gym 'FrozenLake-v1 map_name=8x8 is_slippery=False' --target 20 --emit trials
    assert_equal "$(field reached)" 1
}

@test "nested spaces reach the environment intact, and its prints do no harm" {
    cat >mirror.py <<'END'
import gymnasium
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
SPACES = {
    "mixed": Dict(a=Box(-1, 2, (2, 2), "float64"), b=Tuple((Discrete(3, start=5), MultiBinary(2)))),
    "bits": MultiBinary((2, 2)),
    "many": MultiDiscrete([2, 3]),
}
class Mirror(gymnasium.Env):
    def __init__(self, kind):
        self.observation_space = self.action_space = SPACES[kind]
    def reset(self, seed=None, options=None):
        print("chatter")
        return self.observation_space.sample(), {}
    def step(self, action):
        assert action in self.action_space, action
        return action, 0, False, False, {}
gymnasium.register("Mirror-v0", Mirror)
END
    for kind in mixed bits many; do
        gym "mirror:Mirror-v0 kind=$kind" --steps 100 >log
        run awk -F, 'NR > 1 { n = (NF - 5) / 3
            for (i = 3 + n; i < 3 + 2 * n; i++) wrong += $i != $(i + n) && sprintf("%.0f", $i) + 0 != $(i + n)
        } END { print NR, wrong }' log
        assert_output '101 0'
    done
}

@test "an unknown environment shows Gymnasium's message" {
    refuses 1 "Did you mean: \`CartPole\`" gym CartPol-v1
}
