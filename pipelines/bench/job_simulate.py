"""Simulating finite worlds, beside a numba loop, and writing the log, beside polars."""

import math
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
import polars as pl
from harness import Bench, agree
from numpy.typing import NDArray

TRIALS = 400_000
BATCH = 1000  # trials that share the peer's working arrays


class World(NamedTuple):
    """Any table whose states have the same actions, as an alias table for each pair."""

    threshold: NDArray[np.uint32]  # [state, action, slot]
    successor: NDArray[np.uint32]  # [state, action, slot, whether the alias is taken]
    reward: NDArray[np.float64]  # likewise
    start: int
    target: int


def alias_table(probability: list[float]) -> tuple[list[float], list[int]]:
    """Vose's method: each slot's chance of standing for itself, and its alias."""
    share = [p * len(probability) for p in probability]
    alias = list(range(len(share)))
    light = [i for i in alias if share[i] < 1]
    heavy = [i for i in alias if share[i] >= 1]
    while light and heavy:
        taker, giver = light.pop(), heavy.pop()
        alias[taker] = giver
        share[giver] -= 1 - share[taker]
        (light if share[giver] < 1 else heavy).append(giver)
    return share, alias


def load_world(table: pl.DataFrame, start: int, target: int) -> World:
    states = {label: i for i, label in enumerate(table["state"].unique(maintain_order=True))}
    actions = {label: i for i, label in enumerate(table["action"].unique(maintain_order=True))}
    pairs = table.partition_by("state", "action")
    slots = max(map(len, pairs))
    shape = (len(states), len(actions), slots)
    threshold = np.zeros(shape, np.uint32)
    successor, reward = np.zeros((*shape, 2), np.uint32), np.zeros((*shape, 2))
    for rows in pairs:
        pair = states[rows["state"][0]], actions[rows["action"][0]]
        share, alias = alias_table([*rows["probability"], *[0] * (slots - len(rows))])
        threshold[pair] = np.minimum(share, 1) * 0xFFFFFFFF
        outcome = np.minimum(np.stack([np.arange(slots), alias], axis=1), len(rows) - 1)
        successor[pair] = np.array([states[label] for label in rows["next_state"]])[outcome]
        reward[pair] = rows["reward"].to_numpy()[outcome]
    return World(threshold, successor, reward, states[start], states[target])


@numba.njit(inline="always")
def split_mix(state: Any) -> tuple[Any, Any]:
    """An inlined generator, several times faster than numba's own."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ bits >> np.uint64(31)


def compile_trials(least_tried: bool) -> Any:
    """A loop without branches that gives each trial's steps, return, states and pairs."""

    @numba.njit(parallel=True)
    def trials_of(
        threshold: Any, successor: Any, reward: Any, start: int, target: int, trials: int
    ) -> Any:
        states, actions, slots = threshold.shape
        half, low = np.uint64(32), np.uint64(0xFFFFFFFF)
        results = np.empty((trials, 4))
        for batch in numba.prange(trials // BATCH):
            tried = np.empty((states, actions), np.uint8)
            decks = np.empty((states, actions), np.uint32)
            for card in range(actions):
                decks[:, card] = card
            left = np.empty(states, np.uint32)
            for trial in range(batch * BATCH, (batch + 1) * BATCH):
                tried.fill(0)
                left.fill(actions)
                _, seed = split_mix(np.uint64(trial))
                state, steps, total = np.uint32(start), 0, 0.0
                while state != target:
                    seed, bits = split_mix(seed)
                    if least_tried:  # Fisher and Yates's shuffle, a card at a time
                        drawn = (bits >> half) * np.uint64(left[state]) >> half
                        back = np.uint32(left[state] - 1)
                        action = np.uint64(decks[state, drawn])
                        decks[state, drawn] = decks[state, back]
                        decks[state, back] = action
                        left[state] = back + actions * (back == 0)
                    else:
                        action = (bits >> half) * np.uint64(actions) >> half
                    tried[state, action] = 1
                    scaled = (bits & low) * np.uint64(slots)
                    slot = scaled >> half
                    aliased = np.uint64(scaled & low >= threshold[state, action, slot])
                    total += reward[state, action, slot, aliased]
                    state = successor[state, action, slot, aliased]
                    steps += 1
                seen, pairs = 1, 0
                for each in range(states):
                    count = 0
                    for card in range(actions):
                        count += tried[each, card]
                    seen += count > 0
                    pairs += count
                results[trial, 0], results[trial, 1] = steps, total
                results[trial, 2], results[trial, 3] = seen, pairs
        return results

    return trials_of


def simulate(bench: Bench) -> None:
    bench.shell("world gridworld -o gridworld.csv")
    world = load_world(pl.read_csv(bench.folder / "gridworld.csv"), start=23, target=3)
    for strategy, target in [("ras", 3), ("ldas", 4)]:
        loop = compile_trials(least_tried=strategy == "ldas")
        loop(*world, BATCH)
        theirs = bench.peer(partial(loop, *world, TRIALS))
        ours = bench.ours(
            f"explore gridworld.csv --strategy {strategy} --target 3 --trials {TRIALS}"
            " --emit trials >trials.csv"
        )
        trials = pl.read_csv(bench.folder / "trials.csv")
        for i, name in enumerate(["steps", "return", "states", "pairs"]):
            column = trials[name].to_numpy()
            error = column.std() * math.sqrt(2 / TRIALS)
            agree(
                f"{strategy}'s {name}",
                column.mean(),
                theirs.result[:, i].mean(),
                absolute=5 * error,
            )
        rate = f"{trials['steps'].to_numpy().sum() / ours.seconds / 1e6:.0f}M steps/s"
        bench.row(f"simulate Grid World, {strategy.upper()}", ours, "numba", theirs, target, rate)


def write(bench: Bench, job: str, options: str, target: float | None) -> None:
    ours = bench.ours(f"explore {options} -o ours.csv.gz")
    log = pl.read_csv(bench.folder / "ours.csv.gz")
    path = bench.folder / "theirs.csv.gz"
    theirs = bench.peer(lambda: log.write_csv(path, compression="gzip", compression_level=1))
    bench.shell("cmp <(gzip -dc ours.csv.gz) <(gzip -dc theirs.csv.gz)")
    share = (bench.folder / "ours.csv.gz").stat().st_size / path.stat().st_size
    bench.row(job, ours, "polars, writing only", theirs, target, f"in {share:.0%} of the bytes")


def make_random_world(bench: Bench, name: str, states: int, actions: int, outcomes: int) -> None:
    pl.DataFrame(
        {
            "state": np.repeat(np.arange(states), outcomes * actions),
            "action": np.tile(np.repeat(np.arange(actions), outcomes), states),
            "next_state": np.random.default_rng(1).integers(
                states, size=states * actions * outcomes
            ),
            "probability": 1 / outcomes,
        }
    ).write_csv(bench.folder / name)


def extremes(bench: Bench) -> None:
    """Shapes of job that have no peer, where a cost could grow faster than the work."""
    make_random_world(bench, "wide.csv", states=100, actions=1000, outcomes=2)
    for job, options in [
        ("5M trials of 10 steps", "gridworld --trials 5e6 --steps 10"),
        ("1M trials of 50 steps, 1M states", "grid:size=1000 --trials 1e6 --steps 50"),
        ("1M trials of 50 steps, 1,000 actions", "wide.csv --trials 1e6 --steps 50"),
        (
            "a cover of 3 steps around each of 1M states",
            "grid:size=1000 --each-start --cover --episode-steps 3",
        ),
    ]:
        bench.row(job, bench.ours(f"explore {options} --emit trials >/dev/null", repeats=3))


def run(bench: Bench) -> None:
    numba.set_num_threads(bench.threads)
    simulate(bench)
    write(
        bench, "simulate and write 20M rows of .csv.gz", "gridworld --trials 200 --steps 1e5", 2.5
    )
    make_random_world(bench, "large.csv", states=100_000, actions=4, outcomes=4)
    write(bench, "the same, 10M rows of a random 100k-state model", "large.csv --trials 1000", None)
    extremes(bench)
