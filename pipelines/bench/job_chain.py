"""hitting, beside SciPy's products, UMFPACK's LU and Storm's three modes."""

import ctypes
import math
import multiprocessing
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl
import scipy.sparse as sp
from harness import Bench, Timed, agree, field_of
from numpy.typing import NDArray
from scipy.sparse.linalg import bicgstab

Vector = NDArray[np.float64]

# Every chain starts in its first state and has its target last.
Chain: TypeAlias = sp.csr_array


def chain_of(destinations: list[NDArray[np.int64]], chances: list[float]) -> Chain:
    """State i moves to destinations[k][i] with chances[k]. The target has no rows."""
    moving = len(destinations[0]) - 1
    rows = np.tile(np.arange(moving, dtype=np.int32), len(chances))
    columns = np.concatenate([d[:moving] for d in destinations]).astype(np.int32)
    return Chain((np.repeat(chances, moving), (rows, columns)), shape=(moving + 1, moving + 1))


def drifting_grid(side: int) -> Chain:
    i = np.arange(side * side)
    x, y = i % side, i // side
    moves = [i + (x < side - 1), i - (x > 0), i + side * (y < side - 1), i - side * (y > 0)]
    return chain_of(moves, [0.27, 0.23, 0.27, 0.23])


def random_graph(states: int) -> Chain:
    jumps = np.random.default_rng(1).integers(states, size=(3, states))
    return chain_of([np.arange(states) + 1, *jumps], [0.25] * 4)


def random_clusters(states: int, clusters: int, link: float) -> Chain:
    """Random graphs in a row. One state of each has a rare move on to the next."""
    i, size = np.arange(states + 1), states // clusters
    base = i // size * size
    jumps = base + np.random.default_rng(1).integers(size, size=(3, states + 1))
    onward = np.where(i % size == 0, i + size, i)
    back = np.where(i % size == 1, np.maximum(i - size, 0), i)
    moves = [base + (i + 1) % size, *jumps, onward, back]
    return chain_of(moves, [0.25 - link / 2] * 4 + [link] * 2)


def drifting_cube(side: int) -> Chain:
    i = np.arange(side**3)
    strides = [1, side, side * side]
    up = [i + stride * (i // stride % side < side - 1) for stride in strides]
    down = [i - stride * (i // stride % side > 0) for stride in strides]
    return chain_of(up + down, [0.17, 0.17, 0.17, 0.16, 0.16, 0.17])


def line(states: int, forward: float, back: float) -> Chain:
    i = np.arange(states)
    return chain_of([i + 1, np.maximum(i - 1, 0)], [forward, back])


def mean_on_line(states: int, forward: float, back: float) -> float:
    """Moving up from i takes t(i) = (1 + back t(i - 1)) / forward."""
    times = [1 / forward]
    for _ in range(states - 2):
        times.append((1 + back * times[-1]) / forward)
    return math.fsum(times)


def hitting(bench: Bench, chain: Chain, options: str) -> Timed[str]:
    rows = chain.tocoo()
    table = {"state": rows.row, "next_state": rows.col, "probability": rows.data}
    pl.DataFrame(table).write_csv(bench.folder / "chain.csv")
    return bench.ours(f"hitting chain.csv --target {chain.shape[0] - 1} {options}", repeats=3)


def system_of(chain: Chain) -> Chain:
    return sp.eye_array(chain.shape[0] - 1, format="csr") - chain[:-1, :-1]


def umfpack_mean(system: Chain) -> float:
    """UMFPACK takes columns, so it is asked to solve with the transpose."""
    umfpack = ctypes.CDLL("libumfpack.so")
    n, transposed = system.shape[0], 1
    ones, times = np.ones(n), np.empty(n)
    matrix = [array.ctypes for array in (system.indptr, system.indices, system.data)]
    symbolic, numeric = ctypes.c_void_p(), ctypes.c_void_p()
    umfpack.umfpack_di_symbolic(n, n, *matrix, ctypes.byref(symbolic), None, None)
    umfpack.umfpack_di_numeric(*matrix, symbolic, ctypes.byref(numeric), None, None)
    status = umfpack.umfpack_di_solve(
        transposed, *matrix, times.ctypes, ones.ctypes, numeric, None, None
    )
    umfpack.umfpack_di_free_symbolic(ctypes.byref(symbolic))
    umfpack.umfpack_di_free_numeric(ctypes.byref(numeric))
    return float(times[0]) if status == 0 else math.nan


def krylov_mean(system: Chain) -> float:
    return float(bicgstab(system, np.ones(system.shape[0]), rtol=1e-9)[0][0])


def error_of(value: float, truth: float) -> str:
    return f"{abs(value / truth - 1):.0e}"


def distribution(bench: Bench, name: str, chain: Chain, steps: int) -> None:
    """The start is spread over all states, so that no step has zeros to skip."""
    states = chain.shape[0] - 1
    pl.DataFrame({"state": range(states)}).write_csv(bench.folder / "start.csv")
    ours = hitting(bench, chain, f"--start start.csv --steps {steps}")
    forward = chain[:-1].T.tocsr()

    def products() -> float:
        mass, hits = np.full(states, 1 / states), np.zeros(steps)
        for step in range(steps):
            moved = forward @ mass
            mass, hits[step] = moved[:-1], moved[-1]
        return float(hits.sum())

    peer = bench.peer(products)
    agree(name, field_of(ours.result, "cumulative", steps), peer.result)
    bench.row(f"hitting distribution, {name}, {steps:,} steps", ours, "SciPy", peer, target=3)


def mean(
    bench: Bench,
    name: str,
    chain: Chain,
    solver: tuple[str, Callable[[Chain], float]],
    target: float | None = None,
) -> None:
    ours = hitting(bench, chain, "--emit summary")
    system = system_of(chain)
    peer = bench.peer(lambda: solver[1](system), repeats=3)
    agree(name, field_of(ours.result, "mean"), peer.result, relative=1e-6)
    remark = "ours also reads the file and gives the variance"
    bench.row(f"mean hitting time, {name}", ours, solver[0], peer, target, remark)
    last = chain.shape[0] - 1
    reading = bench.ours(f"hitting chain.csv --from {last} --target {last} --emit summary")
    solving = Timed(max(ours.seconds - reading.seconds, 1e-3), None)
    remark = "ours is a run less one from inside the target"
    bench.row("the same, the solve alone", solving, solver[0], peer, remark=remark)


def each_start(bench: Bench, name: str, chain: Chain, step: int) -> None:
    ours = hitting(bench, chain, f"--each-start --at {step}")
    moves = chain[:-1, :-1]

    def products() -> float:
        going = np.ones(moves.shape[0])
        for _ in range(step):
            going = moves @ going
        return float(going.sum())

    peer = bench.peer(products)
    agree(
        name,
        float(pl.read_csv(ours.result.encode(), infer_schema_length=None)["survival"].sum()),
        peer.result,
    )
    job = f"chance of a hit by step {step:,} from each start, {name}"
    bench.row(job, ours, "SciPy", peer, remark="ours also reads the file and gives three columns")


def storm_mean(program: Path, mode: str, answer: Connection) -> None:
    """Runs in a process of its own, which can be stopped. Building the model is not timed."""
    import stormpy

    os.dup2(2, 1)  # Storm warns on standard output, where the table goes
    source = stormpy.parse_prism_program(str(program))
    formulas = stormpy.parse_properties('R=? [F "target"]', source)
    build = stormpy.build_model[stormpy.Rational if mode == "exact" else float]
    model = build(source, formulas)
    # The default is Storm's own; stormpy, given no environment, would choose the sound one.
    modes = {"sound": stormpy.environments.sound, "exact": stormpy.environments.exact}
    environment = modes.get(mode, stormpy.Environment)()

    def check() -> float:
        result: Any = stormpy.model_checking(
            model, formulas[0], only_initial_states=True, environment=environment
        )
        return float(result[model.initial_states[0]].value)

    answer.send(None)
    answer.send(Bench(program.parent).peer(check, repeats=1))


def storm(bench: Bench, name: str, chain: Chain, commands: str, truth: float | None) -> None:
    """`commands` gives the same chain in PRISM's language. Without `truth`, ours stands for it."""
    ours = hitting(bench, chain, "--emit summary")
    value = field_of(ours.result, "mean")
    own_error = f"ours {error_of(value, truth)}, " if truth else "against ours, "
    agree(name, value, truth or value)
    last = chain.shape[0] - 1
    program = bench.folder / "chain.pm"
    program.write_text(
        f"dtmc\nmodule walk\ns: [0..{last}] init 0;\n[] s<{last} -> {commands};\n"
        f'[] s={last} -> true;\nendmodule\nlabel "target" = s={last};\n'
        "rewards true: 1; endrewards\n"
    )
    patience = 60 if bench.full else 4
    context = multiprocessing.get_context("spawn")
    for mode in ("default", "sound", "exact"):
        answer, sender = context.Pipe(duplex=False)
        child = context.Process(target=storm_mean, args=(program, mode, sender))
        child.start()
        sender.close()
        answer.recv()
        peer: Timed[float] | None = answer.recv() if answer.poll(patience) else None
        child.kill()
        child.join()
        remark = f"no answer in {patience} s"
        if peer:
            remark = f"relative error: {own_error}its {error_of(peer.result, truth or value)}"
        bench.row(f"mean hitting time, {name}", ours, f"Storm, {mode}", peer, remark=remark)


def run(bench: Bench) -> None:
    distribution(bench, "100k-state grid", drifting_grid(316), 10_000)
    distribution(bench, "100k-state random chain", random_graph(100_000), 5_000)
    distribution(bench, "100k states in 4 random clusters", random_clusters(100_000, 4, 0.1), 5_000)
    each_start(bench, "100k-state grid", drifting_grid(316), 1_000)
    far = hitting(bench, random_graph(100_000), "--emit summary --quantiles 0.5,0.999999")
    bench.row("quantiles 3M steps away, 100k-state random chain", far)
    stiff_clusters = hitting(bench, random_clusters(100_000, 4, 1e-18), "--emit summary")
    bench.row("mean hitting time of 1e23 steps, 100k states in 4 random clusters", stiff_clusters)
    umfpack = ("UMFPACK", umfpack_mean)
    mean(bench, "1M-state grid with drift", drifting_grid(1000), umfpack, target=2)
    mean(bench, "1M-state line", line(1_000_000, 0.6, 0.4), umfpack)
    mean(bench, "1M-state random chain", random_graph(1_000_000), ("BiCGSTAB", krylov_mean))
    mean(bench, "125k-state cube with drift", drifting_cube(50), ("BiCGSTAB", krylov_mean))

    stiff = (100, 0.1, 0.9)
    commands = "0.1: (s'=s+1) + 0.9: (s'=max(s-1,0))"
    storm(bench, "stiff 100-state line", line(*stiff), commands, mean_on_line(*stiff))
    commands = (
        "0.27: (s'=mod(s,100)<99 ? s+1 : s) + 0.23: (s'=mod(s,100)>0 ? s-1 : s) + "
        "0.27: (s'=s<9900 ? s+100 : s) + 0.23: (s'=s>=100 ? s-100 : s)"
    )
    storm(bench, "10k-state grid with drift", drifting_grid(100), commands, None)
