"""Files that are no table beside polars and Storm, and sequences beside SciPy."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
import stormpy
from harness import Bench, agree, field_of
from numpy.typing import NDArray
from scipy.stats import qmc

# The cheapest answer that needs the whole world.
ONE_STEP = "--steps 1 --emit trials"


def matrix(bench: Bench, job: str, cells: NDArray[Any]) -> None:
    path = bench.folder / "matrix.csv"
    table = pl.DataFrame(cells, schema=[f"s{state}" for state in range(len(cells))], orient="row")
    table.insert_column(0, pl.Series("state", table.columns)).write_csv(path)
    ours = bench.ours(f"explore {path} {ONE_STEP}")
    peer = bench.peer(lambda: pl.read_csv(path).drop("state").to_numpy())
    rows = int(bench.shell(f"world {path} | wc -l")) - 1
    agree("the cells above 0", rows, int(np.count_nonzero(peer.result)))
    bench.row(job, ours, "polars, reading only", peer)


def matrices(bench: Bench) -> None:
    random = np.random.default_rng(1)
    dense = random.random((2000, 2000))
    matrix(bench, "read a dense matrix of 2,000 states", dense / dense.sum(axis=1, keepdims=True))
    counts = random.integers(1, 50, (5000, 5000)) * (random.random((5000, 5000)) < 0.002)
    matrix(bench, "read a sparse matrix of 5,000 states", counts + np.eye(5000, dtype=int))


def checkers(bench: Bench) -> None:
    world = "grid:size=500"
    drn, tra, lab = (str(bench.folder / f"grid.{ending}") for ending in ("drn", "tra", "lab"))
    ours = bench.ours(f"world {world} --emit storm >{drn}")
    bench.row("write a .drn of 250k states", ours)
    bench.shell(f"world {world} --emit storm -o {tra}")
    for path, read in (
        (drn, partial(stormpy.build_model_from_drn, drn)),
        (tra, partial(stormpy.build_model_from_explicit, tra, lab)),
    ):
        ours, peer = bench.ours(f"explore {path} {ONE_STEP}"), bench.peer(read, repeats=2)
        pairs = field_of(bench.shell(f"world {path} --emit summary"), "pairs")
        agree("the choices", pairs, peer.result.nr_choices)
        bench.row(f"read a {path[-4:]} of 250k states", ours, "Storm", peer)


def policies(bench: Bench) -> None:
    bench.shell("fitq grid:size=100 --horizon 500 -o policy.csv")
    ours = bench.ours(f"explore grid:size=100 --policy policy.csv {ONE_STEP}")
    bench.row("read a policy of 10k states and 500 steps", ours)


def points(bench: Bench, spec: str, engine: qmc.QMCEngine, count: int) -> None:
    def write() -> None:
        pl.DataFrame(engine.reset().random(count)).write_csv(bench.folder / "theirs.csv")

    ours, peer = bench.ours(f"lowdisc {spec} -n {count} >ours.csv"), bench.peer(write)
    for name in ("ours", "theirs"):
        last = pl.read_csv(bench.folder / f"{name}.csv")[:, -1].to_numpy()
        agree(f"the mean of {name}", last.mean(), 0.5, absolute=1e-3)
    bench.row(f"write {count:,} points of `{spec}`", ours, "SciPy, polars", peer)


def run(bench: Bench) -> None:
    matrices(bench)
    checkers(bench)
    policies(bench)
    points(bench, "sobol:dim=50", qmc.Sobol(50, seed=1), 1 << 18)
    points(bench, "halton:dim=50,scramble", qmc.Halton(50, seed=1), 1 << 17)
    bench.row("exact discrepancy, 1M points", bench.ours("lowdisc sobol -n 1e6 --emit discrepancy"))
