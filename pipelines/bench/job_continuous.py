"""Continuous worlds beside numba, real numbers beside polars, and Gymnasium beside a bare loop."""

import io
import math
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numba
import numpy as np
import polars as pl
from harness import Bench, Timed, agree, field_of
from job_simulate import split_mix
from numpy.typing import NDArray

SIDE, START, GOAL = 5, (2.5, 4.5), 2
DEVIATION = math.sqrt(0.001)
LAYERS, TAIL, LAYER_AREA = 256, 3.6541528853610088, 0.00492867323399
BRIDGE = Path(__file__).resolve().parents[1] / "gym" / "bridge.py"


def load_walls(bench: Bench) -> NDArray[np.bool_]:
    """[square, side], for the sides left, right, down and up."""
    table = pl.read_csv(
        io.StringIO(bench.shell("explore gridworld:slip=0 --cover-pairs --emit counts"))
    )
    walls = np.zeros((SIDE * SIDE, 4), np.bool_)
    for state, action, to in table.select("state", "action", "next_state").iter_rows():
        walls[state - 1, ["left", "right", "down", "up"].index(action)] = state == to
    return walls


def ziggurat_edges() -> NDArray[np.float64]:
    edges = [LAYER_AREA / math.exp(-TAIL * TAIL / 2), TAIL]
    while len(edges) < LAYERS:
        x = edges[-1]
        edges.append(math.sqrt(-2 * math.log(LAYER_AREA / x + math.exp(-x * x / 2))))
    return np.array([*edges, 0])


EDGES = ziggurat_edges()


@numba.njit(inline="always")
def signed_unit(bits: Any) -> Any:
    return np.int64(bits) * 2.0**-63


@numba.njit
def normal_at_edge(seed: Any, layer: int, x: float) -> tuple[Any, float]:
    while abs(x) >= EDGES[layer + 1]:
        seed, bits = split_mix(seed)
        u = abs(signed_unit(bits))
        if layer == 0:
            seed, bits = split_mix(seed)
            beyond = -math.log(u) / TAIL
            if -2 * math.log(abs(signed_unit(bits))) > beyond * beyond:
                return seed, math.copysign(TAIL + beyond, x)
            continue
        low, high = math.exp(-(EDGES[layer] ** 2) / 2), math.exp(-(EDGES[layer + 1] ** 2) / 2)
        if low + u * (high - low) < math.exp(-x * x / 2):
            break
        seed, bits = split_mix(seed)
        layer = np.int64(bits & np.uint64(LAYERS - 1))  # type: ignore[assignment]
        x = signed_unit(bits) * EDGES[layer]
    return seed, x


@numba.njit(inline="always")
def normal(seed: Any) -> tuple[Any, float]:
    """Marsaglia and Tsang's ziggurat, several times faster than numba's own."""
    seed, bits = split_mix(seed)
    layer = bits & np.uint64(LAYERS - 1)
    x = signed_unit(bits) * EDGES[layer]
    if abs(x) >= EDGES[layer + np.uint64(1)]:
        seed, x = normal_at_edge(seed, np.int64(layer), x)
    return seed, x


@numba.njit(parallel=True, fastmath=True, error_model="numpy")
def ras_returns(walls: Any, trials: int, steps: int) -> Any:
    returns = np.zeros(trials)
    for trial in numba.prange(trials):
        _, seed = split_mix(np.uint64(trial))
        x, y = START
        column, row, total = int(x), int(y), 0
        for _ in range(steps):
            seed, across = split_mix(seed)
            seed, along = split_mix(seed)
            seed, noise_x = normal(seed)
            seed, noise_y = normal(seed)
            dx = signed_unit(across) + DEVIATION * noise_x
            dy = signed_unit(along) + DEVIATION * noise_y
            x, y = x + dx, y + dy
            while True:
                right, up = int(dx > 0), int(dy > 0)
                past_x, past_y = (x - column - right) / dx, (y - row - up) / dy
                if max(past_x, past_y) <= 0:
                    break
                square = np.uint64(row * SIDE + column)
                if past_x > past_y:
                    if walls[square, right]:
                        x, dx = 2 * (column + right) - x, -dx
                    else:
                        column += 2 * right - 1
                elif walls[square, 2 + up]:
                    y, dy = 2 * (row + up) - y, -dy
                else:
                    row += 2 * up - 1
            total += row * SIDE + column == GOAL
        returns[trial] = total
    return returns


def steps(bench: Bench) -> None:
    trials, length = 10_000, 10_000
    walls = load_walls(bench)
    ras_returns(walls, 1, 1)
    peer = bench.peer(partial(ras_returns, walls, trials, length))
    command = f"explore gridworld-continuous --trials {trials} --steps {length} --emit trials"
    ours = bench.ours(f"{command} --strategy ras")
    returns = pl.read_csv(io.StringIO(ours.result))["return"].to_numpy()
    error = peer.result.std() * math.sqrt(2 / trials)
    agree("the mean return", returns.mean(), peer.result.mean(), absolute=5 * error)
    bench.row("100M continuous steps, RAS", ours, "numba", peer, 3)
    bench.row("100M continuous steps, LDAS", bench.ours(command), "numba, RAS", peer)


def other_worlds(bench: Bench) -> None:
    random = np.random.default_rng(1)
    ends, angles = 100 * random.random((2, 5000)), 2 * math.pi * random.random(5000)
    segments = np.vstack([ends, ends + 1.5 * np.array([np.cos(angles), np.sin(angles)])])
    pl.DataFrame(segments.T, ["x1", "y1", "x2", "y2"]).write_csv(bench.folder / "walls.csv")
    for job, world in (
        ("among 5,000 walls", "walls:file=walls.csv"),
        ("of `pole`", "pole"),
        ("in 4M cells", "gridworld-continuous --strategy ldas:cells=2000"),
        ("of scrambled Halton", "gridworld-continuous --strategy halton:scramble"),
    ):
        ours = bench.ours(f"explore {world} --trials 200 --steps 50000 --emit trials", repeats=3)
        bench.row(f"10M continuous steps {job}", ours)


def reals(bench: Bench) -> None:
    log, copy = bench.folder / "log.csv", bench.folder / "copy.csv"
    command = "explore gridworld-continuous --strategy ras --trials 200 --steps 10000"
    ours = bench.ours(f"rm -f {log}; {command} >{log}")
    table = pl.read_csv(log)

    def write() -> None:
        copy.unlink(missing_ok=True)
        table.write_csv(copy)

    peer = bench.peer(write)
    if log.read_bytes().count(b"\n") != len(table) + 1 or not pl.read_csv(copy).equals(table):
        raise SystemExit("the log did not read back")
    bench.row("simulate and write 2M rows of 6 reals", ours, "polars, writing only", peer, 1)

    columns = [name for name in table.columns if "." in name]
    ours = bench.ours(f"stats {log} -c {','.join(columns)}")
    reading = pl.scan_csv(log).select(
        getattr(pl.col(columns), name)().name.suffix(f" {name}")
        for name in ("mean", "var", "min", "max")
    )
    read = bench.peer(lambda: reading.collect(engine="streaming"))
    for row, column in enumerate(columns):
        for ours_name, name, error in (
            ("mean", "mean", 1e-9),
            ("min", "min", 0),
            ("max", "max", 0),
        ):
            theirs = read.result[f"{column} {name}"].item()
            agree(f"{name} of {column}", field_of(ours.result, ours_name, row), theirs, error)
    bench.row("read and summarise those reals", ours, "polars", read, 1)


def bare_loop(name: str, count: int) -> None:
    environment = gymnasium.make(name)
    environment.reset(seed=1)
    for _ in range(count):
        _, _, done, truncated, _ = environment.step(environment.action_space.sample())
        if done or truncated:
            environment.reset()


def bridge(bench: Bench, name: str, count: int) -> None:
    """Python's start-up is left out of both sides, by taking away the time of a one-step run."""
    world = shlex.quote("exec:" + shlex.join([sys.executable, str(BRIDGE), name]))
    start_up = bench.ours(f"explore {world} --steps 1", repeats=3)
    whole = bench.ours(f"explore {world} --steps {count} | wc -l", repeats=2)
    agree(f"{name}'s rows", int(whole.result), count + 1)
    ours = Timed(whole.seconds - start_up.seconds, None)
    peer = bench.peer(partial(bare_loop, name, count), repeats=2)
    remark = f"and {start_up.seconds:.2g} s to start Python"
    bench.row(f"log {count // 1000}k steps of {name}", ours, "a bare loop", peer, 0.5, remark)


def run(bench: Bench) -> None:
    steps(bench)
    other_worlds(bench)
    reals(bench)
    for name, count in (
        ("FrozenLake-v1", 200_000),
        ("CartPole-v1", 100_000),
        ("Pendulum-v1", 50_000),
    ):
        bridge(bench, name, count)
