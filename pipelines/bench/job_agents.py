"""Each learner on a small world and a large one, and Q-learning beside numba and MushroomRL."""

import csv
import sys
from dataclasses import dataclass
from typing import Any
from unittest.mock import MagicMock

import numba
import numpy as np
from harness import Bench, Timed, agree, field_of
from numpy.typing import NDArray

ALPHA, EPSILON, GAMMA = 0.1, 0.1, 0.99
EPISODE_STEPS = 200
QLEARNING = f"qlearning:alpha={ALPHA},epsilon={EPSILON},gamma={GAMMA}"


@dataclass
class World:
    """Outcomes as [state, action, outcome], padded with ones that never happen."""

    next_state: NDArray[np.int32]
    probability: NDArray[np.float64]
    reward: NDArray[np.float64]
    start: int


def read_world(table: str) -> World:
    """From the table of a grid, whose states count from 1 and all have every action."""
    pairs: dict[tuple[int, str], list[dict[str, str]]] = {}
    start = 0
    for row in csv.DictReader(table.splitlines()):
        pairs.setdefault((int(row["state"]) - 1, row["action"]), []).append(row)
        if float(row["start"] or 0) > 0:
            start = int(row["state"]) - 1
    actions = sorted({action for _, action in pairs})
    shape = (len(pairs) // len(actions), len(actions), max(map(len, pairs.values())))
    world = World(np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape), start)
    for (state, action), rows in pairs.items():
        for outcome, row in enumerate(rows):
            at = state, actions.index(action), outcome
            world.next_state[at] = int(row["next_state"]) - 1
            world.probability[at] = float(row["probability"])
            world.reward[at] = float(row["reward"])
    return world


@numba.njit(inline="always")
def draw(seed: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64, which is several times quicker than numba's own generator."""
    seed += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed ^ seed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return seed, float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@numba.njit(parallel=True)
def numba_returns(
    next_state: NDArray[np.int32],
    cumulative: NDArray[np.float64],
    reward: NDArray[np.float64],
    start: int,
    trials: int,
    steps: int,
) -> NDArray[np.float64]:
    """The return of each trial of epsilon-greedy Q-learning, with ties broken at random."""
    states, actions, outcomes = next_state.shape
    returns = np.zeros(trials)
    for trial in numba.prange(trials):
        q = np.zeros((states, actions))
        seed, total = np.uint64(trial) << np.uint64(40), 0.0
        for _ in range(steps // EPISODE_STEPS):
            state = start
            for _ in range(EPISODE_STEPS):
                seed, unit = draw(seed)
                if unit < EPSILON:
                    action = int(unit / EPSILON * actions)
                else:
                    action, ties = 0, 1
                    for other in range(1, actions):
                        if q[state, other] > q[state, action]:
                            action, ties = other, 1
                        elif q[state, other] == q[state, action]:
                            ties += 1
                            seed, unit = draw(seed)
                            action = other if unit * ties < 1 else action
                seed, unit = draw(seed)
                outcome = 0
                for i in range(outcomes - 1):
                    outcome += unit >= cumulative[state, action, i]
                arrival = next_state[state, action, outcome]
                best = q[arrival, 0]
                for other in range(1, actions):
                    best = max(best, q[arrival, other])
                earned = reward[state, action, outcome]
                q[state, action] += ALPHA * (earned + GAMMA * best - q[state, action])
                total += earned
                state = arrival
        returns[trial] = total
    return returns


def mushroom_return(world: World, steps: int) -> float:
    """The return of one trial of the same in MushroomRL."""
    # Its tabular code uses none of these, and PyTorch would be gigabytes to install.
    for module in (
        "torch",
        "torch.nn",
        "torch.nn.functional",
        "torch.nn.parameter",
        "matplotlib",
        "matplotlib.pyplot",
        "pygame",
        "cv2",
    ):
        sys.modules.setdefault(module, MagicMock(Module=object, Tensor=MagicMock))
    from mushroom_rl.algorithms.value import QLearning
    from mushroom_rl.core import Core
    from mushroom_rl.environments import FiniteMDP
    from mushroom_rl.policy import EpsGreedy
    from mushroom_rl.utils.parameters import Parameter

    states, actions, _ = world.next_state.shape
    probability, reward = np.zeros((2, states, actions, states))
    for at in zip(*world.probability.nonzero(), strict=True):
        probability[at[0], at[1], world.next_state[at]] += world.probability[at]
        reward[at[0], at[1], world.next_state[at]] = world.reward[at]
    mdp = FiniteMDP(probability, reward, np.eye(states)[world.start], GAMMA, EPISODE_STEPS)
    rewards: list[float] = []

    def record(samples: list[Any]) -> None:
        rewards.append(samples[0][2])

    np.random.seed(1)
    agent = QLearning(mdp.info, EpsGreedy(Parameter(EPSILON)), Parameter(ALPHA))
    Core(agent, mdp, callbacks_fit=[record]).learn(n_steps=steps, n_steps_per_fit=1, quiet=True)
    return sum(rewards)


def our_qlearning(bench: Bench, world: str, trials: int, steps: int) -> Timed[str]:
    return bench.ours(
        f"explore {world} --strategy {QLEARNING} --trials {trials} --steps {steps}"
        f" --episode-steps {EPISODE_STEPS} --emit trials | stats -c return"
    )


def beside_numba(bench: Bench, name: str, trials: int, steps: int) -> None:
    world = read_world(bench.shell(f"world {name}"))
    arrays = world.next_state, world.probability.cumsum(axis=2), world.reward, world.start
    numba_returns(*arrays, 1, EPISODE_STEPS)
    peer = bench.peer(lambda: numba_returns(*arrays, trials, steps))
    ours = our_qlearning(bench, name, trials, steps)
    error = np.hypot(field_of(ours.result, "se"), peer.result.std() / np.sqrt(trials))
    agree(f"Q-learning on {name}", field_of(ours.result, "mean"), peer.result.mean(), 0, 5 * error)
    bench.row(f"Q-learning, `{name}`, {trials} trials of {steps:,} steps", ours, "numba", peer)


def beside_mushroom(bench: Bench, steps: int) -> None:
    world = read_world(bench.shell("world gridworld"))
    mushroom_return(world, EPISODE_STEPS)
    peer = bench.peer(lambda: mushroom_return(world, steps), repeats=1)
    spread = our_qlearning(bench, "gridworld", 100, steps).result
    error = 5 * field_of(spread, "sd")
    agree("Q-learning in MushroomRL", field_of(spread, "mean"), peer.result, 0, error)
    ours = our_qlearning(bench, "gridworld", 1, steps)
    bench.row(f"Q-learning, `gridworld`, {steps:,} steps", ours, "MushroomRL", peer)


def each_learner(bench: Bench, world: str, trials: int, steps: int) -> None:
    for strategy in ("e3", "rmax", "frontier", "qlearning", "sarsa"):
        ours = bench.ours(
            f"explore {world} --strategy {strategy} --trials {trials} --steps {steps}"
            " --emit trials",
            repeats=2,
        )
        job = f"`{strategy}`, `{world}`, {trials} trials of {steps:,} steps"
        bench.row(job, ours, remark=f"{trials * steps / ours.seconds / 1e6:.3g}M steps/s")


def run(bench: Bench) -> None:
    beside_numba(bench, "gridworld", 200, 200_000)
    beside_numba(bench, "grid:size=100", 20, 2_000_000)
    beside_mushroom(bench, 100_000)
    each_learner(bench, "gridworld", 200, 10_000)
    each_learner(bench, "grid:size=316", 2, 1_000_000)
