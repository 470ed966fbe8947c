"""Solving known models to 1e-6 at gamma 0.99, against QuantEcon and mdpsolver."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mdpsolver
import numpy as np
import polars as pl
from harness import Bench, Timed, agree, field_of
from numpy.typing import NDArray
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

GAMMA = 0.99
ERROR = 1e-6
ACTIONS = 4

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Problem:
    """Row ACTIONS * s + a is state s with action a. States count from 0."""

    rewards: Values
    moves: csr_matrix


def read_problem(path: Path) -> Problem:
    """From a model whose states are consecutive integers, each with every action."""
    table = pl.read_csv(path, schema_overrides={"reward": pl.Float64})
    action = table["action"]
    if action.dtype == pl.String:
        action = action.rank("dense") - 1
    state = table["state"].to_numpy()
    first = state.min()
    states = state.max() - first + 1
    pair = (state - first) * ACTIONS + action.to_numpy()
    probability = table["probability"].to_numpy()
    rewards = np.bincount(pair, probability * table["reward"].to_numpy()).astype(np.float64)
    entries = (probability, (pair, table["next_state"].to_numpy() - first))
    return Problem(rewards, csr_matrix(entries, shape=(states * ACTIONS, states)))


def by_quantecon(problem: Problem, sweeps: int) -> Values:
    pairs = np.arange(len(problem.rewards))
    solver = DiscreteDP(problem.rewards, problem.moves, GAMMA, pairs // ACTIONS, pairs % ACTIONS)
    # Its values are within half of epsilon.
    result = solver.solve("modified_policy_iteration", epsilon=2 * ERROR, max_iter=10**5, k=sweeps)
    return np.asarray(result.v)


def time_mdpsolver(bench: Bench, problem: Problem) -> Timed[Values]:
    """Only the solve is timed, not the making of its nested lists."""

    def nested(entries: NDArray[np.generic]) -> list[list[list[float]]]:
        flat, ends = entries.tolist(), problem.moves.indptr.tolist()
        rows = [flat[begin:end] for begin, end in zip(ends, ends[1:], strict=False)]
        return [rows[first : first + ACTIONS] for first in range(0, len(rows), ACTIONS)]

    model = mdpsolver.model()
    model.mdp(
        discount=GAMMA,
        rewards=problem.rewards.reshape(-1, ACTIONS).tolist(),
        tranMatProbs=nested(problem.moves.data),
        tranMatColumns=nested(problem.moves.indices),
    )
    # On these problems no other algorithm of its own is quicker.
    solve = partial(model.solve, algorithm="vi", tolerance=ERROR, makeFinalCheck=False)
    seconds = bench.peer(solve, repeats=1).seconds  # a second solve could start from the first
    return Timed(seconds, np.asarray(model.getValueVector()))


def time_peers(bench: Bench, problem: Problem, sweeps: int, both: bool) -> dict[str, Timed[Values]]:
    by_quantecon(Problem(np.ones(ACTIONS), csr_matrix(np.ones((ACTIONS, 1)))), sweeps)
    peers = {"QuantEcon": bench.peer(partial(by_quantecon, problem, sweeps))}
    if both:
        peers["mdpsolver"] = time_mdpsolver(bench, problem)
    return peers


def check(policy: Path, peers: dict[str, Timed[Values]]) -> str:
    """Compares every state's value, and names the faster peer."""
    ours = pl.read_csv(policy, schema_overrides={"value": pl.Float64}).sort("state")["value"]
    for name, peer in peers.items():
        gap = float(np.abs(ours.to_numpy() - peer.result).max())
        agree(f"the largest difference from {name}'s values", gap, 0, absolute=2 * ERROR)
    return min(peers, key=lambda name: peers[name].seconds)


def slower(peers: dict[str, Timed[Values]]) -> str:
    name = max(peers, key=lambda name: peers[name].seconds)
    return f"{name}: {peers[name].seconds:.3g} s" if len(peers) > 1 else ""


def solve_grid(bench: Bench, size: int, job: str, peer_count: int) -> None:
    """mdpsolver is far the slower on grids, so it is the first peer to be left out."""
    ours = bench.ours(f"fitq grid:size={size} -o policy.csv")
    if peer_count == 0:
        bench.row(job, ours, remark="the peer runs with --full")
        return
    bench.shell(f"world grid:size={size} -o grid.csv")
    problem = read_problem(bench.folder / "grid.csv")
    peers = time_peers(bench, problem, sweeps=6, both=peer_count > 1)
    faster = check(bench.folder / "policy.csv", peers)
    bench.row(job, ours, faster, peers[faster], 4, slower(peers))


def write_random_model(path: Path, states: int, successors: int, cluster: int = 0) -> None:
    """With `cluster`, all but one move in 2,000 stay among that many states."""
    random = np.random.default_rng(1)
    pair = np.repeat(np.arange(states * ACTIONS), successors)
    columns = {
        "state": pair // ACTIONS,
        "action": pair % ACTIONS,
        "next_state": random.integers(states, size=len(pair)),
        "reward": random.random(states * ACTIONS).round(4)[pair],
        "probability": random.dirichlet(np.ones(successors), states * ACTIONS).ravel(),
    }
    if cluster:
        near = pair // ACTIONS // cluster * cluster + random.integers(cluster, size=len(pair))
        columns["next_state"] = np.where(
            random.random(len(pair)) < 5e-4, columns["next_state"], near
        )
    pl.DataFrame(columns).write_csv(path)


def solve_random(bench: Bench) -> None:
    path, sweeps = bench.folder / "random.csv", 8
    write_random_model(path, 100_000, 5)
    ours = bench.ours("fitq random.csv -o policy.csv")
    reading = bench.peer(partial(read_problem, path))
    peers = time_peers(bench, reading.result, sweeps, both=True)
    faster = check(bench.folder / "policy.csv", peers)
    in_all = Timed(reading.seconds + peers[faster].seconds, None)
    bench.row(
        "solve a random 100k-state model, from its file", ours, f"polars, {faster}", in_all, 1
    )

    whole = bench.ours("fitq random.csv --emit summary", repeats=9)
    one_step = bench.ours("fitq random.csv --emit summary --horizon 1", repeats=9)
    solving = Timed(max(whole.seconds - one_step.seconds, 1e-3), None)
    remark = f"ours is a run less one with --horizon 1; {slower(peers)}"
    bench.row("the same, the solve alone", solving, faster, peers[faster], 2, remark)


def solve_slow_mixers(bench: Bench) -> None:
    """At this discount QuantEcon's sweeps would take minutes."""
    for name, successors, cluster in ("in 10 random clusters", 5, 10_000), ("deterministic", 1, 0):
        write_random_model(bench.folder / "slow.csv", 100_000, successors, cluster)
        ours = bench.ours("fitq slow.csv --gamma 0.9999 --emit summary", repeats=2)
        agree(f"{name}: the error", field_of(ours.result, "error"), 0, absolute=ERROR)
        bench.row(f"solve 100k states, {name}, gamma 0.9999, from its file", ours)


def run(bench: Bench) -> None:
    solve_grid(bench, 316, "solve a 100k-state grid", peer_count=2 if bench.full else 1)
    solve_grid(bench, 1000, "solve a 1M-state grid", peer_count=1 if bench.full else 0)
    solve_random(bench)
    solve_slow_mixers(bench)
