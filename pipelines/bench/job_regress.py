"""Fitted Q-iteration on vectors, beside the same loop on scikit-learn's regressors."""

import math
import multiprocessing
import pickle
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from harness import Bench, Timed, agree
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor

Array = NDArray[np.float64]
GAMMA = 0.95
PLAIN_KERNEL = "kernel:k=10,tilt=0 --caution 0"  # the same work as the peer's


@dataclass
class Log:
    """A log with scaled states. `rows` has a mask for each action."""

    states: Array
    nexts: Array
    rewards: Array
    discounts: Array
    rows: list[NDArray[np.bool_]]

    def targets(self, q: list[Array]) -> Array:
        best: Array = np.max(q, axis=0)
        return self.rewards + self.discounts * best


def read_log(path: Path) -> Log:
    table = pl.read_csv(path)
    states = table.select(r"^state\..*$").to_numpy()
    low, centre, high = np.quantile(states, [0.16, 0.5, 0.84], axis=0)
    actions = table["action"].to_numpy()
    return Log(
        (states - centre) / (high - low) * 2,
        (table.select(r"^next_state\..*$").to_numpy() - centre) / (high - low) * 2,
        table["reward"].to_numpy().astype(float),
        GAMMA * (1.0 - table["done"].to_numpy()),
        [actions == action for action in np.unique(actions)],
    )


def refitting(log: Log, iterations: int, models: list[Any]) -> tuple[object, Array]:
    targets = log.rewards
    for iteration in range(iterations):
        if iteration:
            targets = log.targets([model.predict(log.nexts) for model in models])
        for model, rows in zip(models, log.rows, strict=True):
            model.fit(log.states[rows], targets[rows])
    return models, targets


def trees(log: Log, iterations: int, threads: int) -> tuple[object, Array]:
    return refitting(log, iterations, [ExtraTreesRegressor(50, n_jobs=threads) for _ in log.rows])


def net(log: Log, iterations: int, _threads: int) -> tuple[object, Array]:
    """It has no Rprop, so L-BFGS makes as many passes over the whole log."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    settings = {"solver": "lbfgs", "max_iter": 50, "max_fun": 50, "tol": 0, "alpha": 0.3}
    models = [
        MLPRegressor(
            hidden_layer_sizes=(16, 16),
            activation="tanh",
            warm_start=True,
            random_state=1,
            **settings,
        )
        for _ in log.rows
    ]
    single = replace(log, states=log.states.astype("f"), nexts=log.nexts.astype("f"))
    return refitting(single, iterations, models)


def kernel(log: Log, iterations: int, threads: int) -> tuple[object, Array]:
    """Neighbours are found once, as ours are."""
    indexes, neighbours = [], []
    for rows in log.rows:
        indexes.append(NearestNeighbors(n_neighbors=11, n_jobs=threads).fit(log.states[rows]))
        distance, found = indexes[-1].kneighbors(log.nexts)
        shares = (1 - (distance[:, :-1] / (distance[:, -1:] + 1e-12)) ** 2) ** 2 + 1e-12
        neighbours.append((np.flatnonzero(rows)[found[:, :-1]], shares / shares.sum(1)[:, None]))
    targets = log.rewards
    for _ in range(iterations - 1):
        targets = log.targets([np.einsum("ij,ij->i", targets[at], w) for at, w in neighbours])
    return (indexes, targets), targets


Loop = Callable[[Log, int, int], tuple[object, Array]]


def peak_mb() -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def time_loop(bench: Bench, loop: Loop, iterations: int) -> Timed[float]:
    """Reads, fits and saves. The result is the mean Q of the actions logged."""

    def work() -> float:
        policy, targets = loop(read_log(bench.folder / "car.csv"), iterations, bench.threads)
        with (bench.folder / "policy.pickle").open("wb") as file:
            pickle.dump(policy, file)
        return float(targets.mean())

    return replace(bench.peer(work, 3), peak_mb=peak_mb())


def mean_logged_q(bench: Bench, options: str) -> float:
    bench.shell(f"fitq car.csv {options} --emit q -o q.csv")
    q, log = pl.read_csv(bench.folder / "q.csv"), pl.read_csv(bench.folder / "car.csv")
    logged = q["action"].to_numpy() == np.repeat(log["action"].to_numpy(), 2)
    return float(q["q"].to_numpy()[logged].mean())


def compare(bench: Bench, loop: Loop, iterations: int, target: float | None, slack: float) -> None:
    spec = PLAIN_KERNEL if loop is kernel else loop.__name__
    options = f"--regressor {spec} --gamma {GAMMA} --iterations {iterations}"
    ours = bench.ours(f"fitq car.csv {options} -o policy.csv")
    # A process of its own, so that its peak memory is its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        peer = process.submit(time_loop, bench, loop, iterations).result()
    agree(f"{loop.__name__}: mean Q", mean_logged_q(bench, options), peer.result, absolute=slack)
    job = f"`{spec}`, 60k rows, {iterations} iterations, policy saved"
    bench.row(job, ours, "scikit-learn", peer, target)


def write_log(path: Path, rows: int, width: int, labels: int = 2, step: float = 0) -> None:
    """A noisy linear world. States are rounded to multiples of `step`, if it is not 0."""
    random = np.random.default_rng(1)
    states = random.normal(size=(rows, width))
    actions = random.integers(labels, size=rows)
    nexts = 0.9 * states + 0.3 * random.normal(size=(rows, width))
    nexts[:, 0] += actions / (labels - 1) - 0.5
    if step:
        states, nexts = (np.round(each / step) * step for each in (states, nexts))
    columns: dict[str, Any] = {f"state.x{i}": states[:, i] for i in range(width)}
    columns |= {f"next_state.x{i}": nexts[:, i] for i in range(width)}
    columns |= {"action": actions, "reward": -((nexts[:, :2] ** 2).sum(1))}
    pl.DataFrame(columns).write_csv(path, float_precision=5)


def growth(bench: Bench, large: int, width: int) -> None:
    small = large // 8
    for rows in small, large:
        write_log(bench.folder / f"{rows}.csv", rows, width)
    allowed = large * math.log(large) / (small * math.log(small))
    for regressor in "trees:n=10", "kernel", "net":
        few, many = (
            bench.ours(f"fitq {rows}.csv --regressor {regressor} --iterations 2 >/dev/null", 2)
            for rows in (small, large)
        )
        remark = (
            f"{many.seconds / few.seconds:.1f}x the time of an eighth; n log n is {allowed:.1f}x"
        )
        job = f"`{regressor}`, {large // 1000}k rows, {width} dimensions, 2 iterations"
        bench.row(job, many, remark=remark)


def odd_shapes(bench: Bench) -> None:
    write_log(bench.folder / "labels.csv", 5000, 4, labels=1000)
    write_log(bench.folder / "repeats.csv", 500_000, 2, step=0.5)
    write_log(bench.folder / "short.csv", 2000, 3)
    bench.shell("fitq car.csv --iterations 20 -o trees.csv")
    for job, arguments in (
        ("5k rows, 1,000 actions", "labels.csv --regressor trees:n=10 --gamma 0.9"),
        ("500k rows of 300 distinct states", "repeats.csv --regressor kernel"),
        ("2k rows", "short.csv --regressor kernel --horizon 200"),
        ("60k rows", "car.csv --regressor kernel --iterations 20"),
        ("60k rows, and 50 trees fitted to them", "car.csv --apply trees.csv"),
    ):
        timed = bench.ours(f"fitq {arguments} >/dev/null", 2)
        bench.row(f"`{arguments.split(' ', 1)[1]}`, {job}", timed)


def run(bench: Bench) -> None:
    bench.shell("explore car-on-hill --strategy ras --episodes 1000 -o car.csv")
    compare(bench, trees, 20, 4, slack=0.01)
    compare(bench, kernel, 20, None, slack=0.005)
    compare(bench, net, 20 if bench.full else 5, None, slack=0.05)
    growth(bench, 1_000_000 if bench.full else 400_000, 10)
    growth(bench, 64_000, 50)
    odd_shapes(bench)
