"""Simulating finite worlds, beside a numba loop, and writing the log, beside polars."""

import io
import math
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
import polars as pl
from harness import Bench, agree
from numpy.typing import NDArray

ACTIONS = 4
SLOTS = 10  # every probability of these worlds is a number of tenths


class Grid(NamedTuple):
    """A world laid out for the peer, so that a step's outcome is one look-up."""

    successor: NDArray[np.int32]  # [state, action, slot]
    start: int
    target: int


def load_grid(bench: Bench, world: str, start: str, target: str) -> Grid:
    table = pl.read_csv(io.StringIO(bench.shell(f"world {world}")), infer_schema=False)
    states = {label: i for i, label in enumerate(table["state"].unique(maintain_order=True))}
    successor = np.repeat(
        [states[label] for label in table["next_state"]],
        (table["probability"].cast(pl.Float64) * SLOTS).round().cast(pl.Int64),
    )
    shaped = successor.astype(np.int32).reshape(len(states), ACTIONS, SLOTS)
    return Grid(shaped, states[start], states[target])


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def split_mix(state: Any) -> tuple[Any, Any]:
    """An inlined generator, several times faster than numba's own."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ bits >> np.uint64(31)


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def below(half: Any, bound: Any) -> Any:
    return (half & np.uint64(0xFFFFFFFF)) * np.uint64(bound) >> np.uint64(32)


@numba.njit(parallel=True)  # type: ignore[untyped-decorator]
def ras_times(successor: Any, start: int, target: int, trials: int) -> Any:
    times = np.empty(trials, np.int64)
    for trial in numba.prange(trials):
        _, seed = split_mix(np.uint64(trial))
        state, steps = np.uint32(start), 0
        while state != target:
            seed, bits = split_mix(seed)
            action = below(bits >> np.uint64(32), ACTIONS)
            state = np.uint32(successor[state, action, below(bits, SLOTS)])
            steps += 1
        times[trial] = steps
    return times


@numba.njit(parallel=True)  # type: ignore[untyped-decorator]
def ldas_times(successor: Any, start: int, target: int, trials: int) -> Any:
    """Each state deals its actions from a deck, by Fisher and Yates's shuffle."""
    times = np.empty(trials, np.int64)
    for trial in numba.prange(trials):
        decks = np.empty((len(successor), ACTIONS), np.uint8)
        for card in range(ACTIONS):
            decks[:, card] = card
        left = np.full(len(successor), ACTIONS, np.uint8)
        _, seed = split_mix(np.uint64(trial))
        state, steps = np.uint32(start), 0
        while state != target:
            seed, bits = split_mix(seed)
            back = np.uint32(left[state] - 1)
            drawn = below(bits >> np.uint64(32), left[state])
            action = decks[state, drawn]
            decks[state, drawn] = decks[state, back]
            decks[state, back] = action
            left[state] = back if back else ACTIONS
            state = np.uint32(successor[state, action, below(bits, SLOTS)])
            steps += 1
        times[trial] = steps
    return times


def simulate(bench: Bench) -> None:
    grid = load_grid(bench, "gridworld", "23", "3")
    bench.shell("world gridworld -o gridworld.csv")
    for strategy, loop, trials, target in [
        ("ras", ras_times, 400_000, 3),
        ("ldas", ldas_times, 400_000, 4),
    ]:
        loop(*grid, 10)
        theirs = bench.peer(partial(loop, *grid, trials))
        ours = bench.ours(
            f"explore gridworld.csv --strategy {strategy} --target 3 --trials {trials}"
            " --emit trials >trials.csv"
        )
        steps = pl.read_csv(bench.folder / "trials.csv")["steps"].to_numpy()
        error = steps.std() * math.sqrt(2 / trials)
        agree(f"{strategy}'s mean", steps.mean(), theirs.result.mean(), absolute=5 * error)
        rate = f"{steps.sum() / ours.seconds / 1e6:.0f}M steps/s"
        bench.row(f"simulate Grid World, {strategy.upper()}", ours, "numba", theirs, target, rate)


def write(bench: Bench) -> None:
    ours = bench.ours("explore gridworld --trials 200 --steps 100000 -o ours.csv.gz")
    log = pl.read_csv(bench.folder / "ours.csv.gz")
    path = bench.folder / "theirs.csv.gz"
    theirs = bench.peer(lambda: log.write_csv(path, compression="gzip", compression_level=1))
    bench.shell("cmp <(gzip -dc ours.csv.gz) <(gzip -dc theirs.csv.gz)")
    share = (bench.folder / "ours.csv.gz").stat().st_size / path.stat().st_size
    remark = f"in {share:.0%} of the bytes"
    bench.row("simulate and write 20M rows of .csv.gz", ours, "polars, writing only", theirs, 2.5, remark)


def extremes(bench: Bench) -> None:
    """Shapes of job that have no peer, where a cost could grow faster than the work."""
    random = np.random.default_rng(1)
    states, actions = 100, 1000
    pl.DataFrame(
        {
            "state": np.repeat(np.arange(states), 2 * actions),
            "action": np.tile(np.repeat(np.arange(actions), 2), states),
            "next_state": random.integers(states, size=2 * states * actions),
            "probability": 0.5,
        }
    ).write_csv(bench.folder / "wide.csv")
    for job, options in [
        ("5M trials of 10 steps", "gridworld --trials 5e6 --steps 10"),
        ("1M trials of 50 steps, 1M states", "grid:size=1000 --trials 1e6 --steps 50"),
        ("1M trials of 50 steps, 1,000 actions", "wide.csv --trials 1e6 --steps 50"),
    ]:
        bench.row(job, bench.ours(f"explore {options} --emit trials >/dev/null", repeats=3))


def run(bench: Bench) -> None:
    numba.set_num_threads(bench.threads)
    simulate(bench)
    write(bench)
    extremes(bench)
