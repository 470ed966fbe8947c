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


def race_stats(
    bench: Bench, job: str, file: str, by: str, options: str = "", target: float | None = 1
) -> None:
    ours = bench.ours(f"stats {file} -c reward --by {by} {options} >ours.csv", repeats=3)
    theirs = polars(partial(median if options else moments, "reward", by), bench.folder / file)
    table, expected = pl.read_csv(bench.folder / "ours.csv").sort(by), theirs.result.sort(by)
    for name in expected.columns[1:]:
        error = (table[name] - expected[name]).abs().to_numpy().max()
        agree(f"{job}: the error in {name}", error, 0, absolute=1e-7)
    bench.row(f"`stats`, {job}", ours, "polars", theirs, target)


def race_fitq(bench: Bench, job: str, file: str, target: float | None = 1.3) -> None:
    theirs = polars(transitions, bench.folder / file)
    table = pl.read_csv(io.StringIO(bench.shell(f"fitq {file} --gamma 0 --caution 0 --emit q")))
    agree(f"{job}: rows", float(table["seen"].sum()), float(theirs.result["n"].sum()))
    total = float((table["q"] * table["seen"]).sum())
    agree(f"{job}: rewards", total, float(theirs.result["total"].sum()), 1e-6)
    ours = bench.ours(f"fitq {file}", repeats=3)
    bench.row(f"`fitq`, {job}", ours, "polars, counting only", theirs, target)


def episodic_log(episodes: int, length: int) -> pl.DataFrame:
    """Walks on a ring, with a noisy reward and a step number, so that no row repeats."""
    random = np.random.default_rng(1)
    action = random.integers(4, size=(episodes, length), dtype=np.int16)
    move = action - random.integers(4, size=action.shape, dtype=np.int16)
    after = (random.integers(200, size=(episodes, 1)) + move.cumsum(1)) % 200
    step = np.tile(np.arange(length, dtype=np.int16), episodes)
    return pl.DataFrame(
        {
            "episode": np.repeat(np.arange(episodes, dtype=np.int32), length),
            "step": step,
            "state": ((after - move) % 200).ravel(),
            "action": action.ravel(),
            "next_state": after.ravel(),
            "reward": random.normal(after / 200).round(3).ravel(),
            "done": (step == length - 1).astype(np.int8),
        }
    )


def other_shapes(bench: Bench) -> None:
    """Plain files of 2M rows, which have no target."""
    log, path = episodic_log(500_000, 4), bench.folder / "shape.csv"
    log.write_csv(path, quote_style="always", line_terminator="\r\n")
    race_stats(bench, "2M rows, all quoted, with CRLF", path.name, "state", target=None)
    unused = [pl.col("state").alias(f"x{i}") for i in range(20)]
    log.with_columns(unused).write_csv(path)
    race_stats(bench, "2M rows with 20 unused columns", path.name, "state", target=None)
    place = pl.col("state", "next_state") + pl.col("episode") % 1000 * 200
    for job, table in [
        ("500k interleaved episodes", log.sort("step", "episode")),
        ("1,000 actions", log.with_columns(pl.col("action") + pl.col("episode") % 250 * 4)),
        ("200k long labels", log.with_columns(place.cast(pl.String).str.pad_start(32, "x"))),
    ]:
        table.write_csv(path)
        race_fitq(bench, f"2M rows, {job}", path.name, target=None)


def tenfold(bench: Bench) -> None:
    bench.shell("explore gridworld --trials 2000 --steps 100000 -o long.csv.gz")
    for tool in ["stats -c reward --by state", "fitq"]:
        short = bench.ours(f"{tool} grid.csv.gz", repeats=2)
        long = bench.ours(f"{tool} long.csv.gz", repeats=1)
        remark = f"{long.seconds / short.seconds:.1f} times as long as 20M rows"
        bench.row(f"`{tool.split()[0]}`, 200M rows of Grid World", long, remark=remark)


def run(bench: Bench) -> None:
    bench.shell("explore gridworld --trials 200 --steps 100000 -o grid.csv.gz")
    episodic_log(1_000_000, 20).write_csv(
        bench.folder / "episodes.csv.gz", compression="gzip", compression_level=1
    )
    for job, file in [
        ("20M rows of Grid World", "grid.csv.gz"),
        ("20M rows that never repeat", "episodes.csv.gz"),
    ]:
        race_stats(bench, job, file, "state")
        race_fitq(bench, job, file)
    race_stats(bench, "those rows in 1M groups", "episodes.csv.gz", "episode")
    race_stats(bench, "their exact medians", "episodes.csv.gz", "action", "--quantiles 0.5")
    other_shapes(bench)
    tenfold(bench)
