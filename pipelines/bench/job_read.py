"""Reading long compressed logs with `stats` and `fitq`, beside streaming polars."""

import io
import multiprocessing
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import Bench, Timed, agree

Query = Callable[[pl.LazyFrame], pl.LazyFrame]


def moments(column: str, by: str, log: pl.LazyFrame) -> pl.LazyFrame:
    values = pl.col(column)
    return log.group_by(by).agg(
        n=values.count(),
        mean=values.mean(),
        variance=values.var(),
        min=values.min(),
        max=values.max(),
    )


def median(column: str, by: str, log: pl.LazyFrame) -> pl.LazyFrame:
    return log.group_by(by).agg(pl.col(column).median().alias("q0.5"))


def transitions(log: pl.LazyFrame) -> pl.LazyFrame:
    """The counting that any tabular fit begins with. The peer is spared the solving."""
    return log.group_by("state", "action", "next_state", "done").agg(
        n=pl.len(), total=pl.col("reward").sum()
    )


def collect(query: Query, path: Path) -> Timed[pl.DataFrame]:
    def work() -> pl.DataFrame:
        return query(pl.scan_csv(path)).collect(engine="streaming")

    best = Bench(path.parent).peer(work, repeats=3)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Timed(best.seconds, best.result, int(peak[0]) / 1024)


def polars(query: Query, path: Path) -> Timed[pl.DataFrame]:
    """In a process of its own, so that the peak memory is this query's."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(collect, (query, path))


def race_stats(bench: Bench, job: str, file: str, by: str, options: str = "") -> None:
    ours = bench.ours(f"stats {file} -c reward --by {by} {options} >ours.csv", repeats=3)
    theirs = polars(partial(median if options else moments, "reward", by), bench.folder / file)
    table, expected = pl.read_csv(bench.folder / "ours.csv").sort(by), theirs.result.sort(by)
    for name in expected.columns[1:]:
        error = (table[name] - expected[name]).abs().to_numpy().max()
        agree(f"{job}: the error in {name}", error, 0, absolute=1e-7)
    bench.row(f"`stats`, {job}", ours, "polars", theirs, 1)


def race_fitq(bench: Bench, job: str, file: str) -> None:
    theirs = polars(transitions, bench.folder / file)
    table = pl.read_csv(io.StringIO(bench.shell(f"fitq {file} --gamma 0 --caution 0 --emit q")))
    agree(f"{job}: rows", float(table["seen"].sum()), float(theirs.result["n"].sum()))
    total = float((table["q"] * table["seen"]).sum())
    agree(f"{job}: rewards", total, float(theirs.result["total"].sum()), 1e-6)
    ours = bench.ours(f"fitq {file}", repeats=3)
    bench.row(f"`fitq`, {job}", ours, "polars, counting only", theirs, 1.3)


def episodic_log(path: Path, episodes: int, length: int) -> None:
    """Walks on a ring, with a noisy reward and a step number, so that no row repeats."""
    random = np.random.default_rng(1)
    action = random.integers(4, size=(episodes, length), dtype=np.int16)
    move = action - random.integers(4, size=action.shape, dtype=np.int16)
    after = (random.integers(200, size=(episodes, 1)) + move.cumsum(1)) % 200
    step = np.tile(np.arange(length, dtype=np.int16), episodes)
    pl.DataFrame(
        {
            "episode": np.repeat(np.arange(episodes, dtype=np.int32), length),
            "step": step,
            "state": ((after - move) % 200).ravel(),
            "action": action.ravel(),
            "next_state": after.ravel(),
            "reward": random.normal(after / 200).round(3).ravel(),
            "done": (step == length - 1).astype(np.int8),
        }
    ).write_csv(path, compression="gzip", compression_level=1)


def tenfold(bench: Bench) -> None:
    bench.shell("explore gridworld --trials 2000 --steps 100000 -o long.csv.gz")
    for tool in ["stats -c reward --by state", "fitq"]:
        short = bench.ours(f"{tool} grid.csv.gz", repeats=2)
        long = bench.ours(f"{tool} long.csv.gz", repeats=1)
        remark = f"{long.seconds / short.seconds:.1f} times as long as 20M rows"
        bench.row(f"`{tool.split()[0]}`, 200M rows of Grid World", long, remark=remark)


def run(bench: Bench) -> None:
    bench.shell("explore gridworld --trials 200 --steps 100000 -o grid.csv.gz")
    episodic_log(bench.folder / "episodes.csv.gz", 1_000_000, 20)
    for job, file in [
        ("20M rows of Grid World", "grid.csv.gz"),
        ("20M rows that never repeat", "episodes.csv.gz"),
    ]:
        race_stats(bench, job, file, "state")
        race_fitq(bench, job, file)
    race_stats(bench, "those rows in 1M groups", "episodes.csv.gz", "episode")
    race_stats(bench, "their exact medians", "episodes.csv.gz", "action", "--quantiles 0.5")
    tenfold(bench)
