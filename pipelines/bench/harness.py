"""What every benchmark job needs: timing ours and a peer, checking that they agree, and a table."""

import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# Runs are not repeated past this total: noise then matters less than the wait.
LONG_SECONDS = 3.0


@dataclass(frozen=True)
class Timed(Generic[T_co]):
    """The quickest of several runs."""

    seconds: float
    result: T_co
    peak_mb: float | None = None


@dataclass
class Bench:
    """`folder` is scratch space, and the working folder of every command."""

    folder: Path
    full: bool = False
    threads: int = field(default_factory=lambda: len(os.sched_getaffinity(0)))

    def shell(self, command: str) -> str:
        """Runs a pipeline with the tools on PATH, and returns what it prints."""
        return self._run([], command)

    def _run(self, wrapper: list[str], command: str) -> str:
        return subprocess.run(
            [*wrapper, "bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout

    def ours(self, command: str, repeats: int = 5) -> Timed[str]:
        """Times a pipeline as whole processes. The peak memory is that of the largest."""
        # GNU time, since a child of this process would be charged with this one's memory.
        with tempfile.NamedTemporaryFile("r") as peak:
            best = self.peer(lambda: self._run(["time", "-f%M", "-o", peak.name], command), repeats)
            return Timed(best.seconds, best.result, int(peak.read()) / 1024)

    def peer(self, work: Callable[[], T], repeats: int = 5) -> Timed[T]:
        """Times a call. Warm it up first, so that compiling and importing are left out."""
        times: list[float] = []
        while True:
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
            if len(times) >= repeats or sum(times) > LONG_SECONDS:
                return Timed(min(times), result)

    def row(
        self,
        job: str,
        ours: Timed[object],
        peer_name: str = "",
        peer: Timed[object] | None = None,
        target: float | None = None,
        remark: str = "",
    ) -> None:
        """Prints one row of the table. `target` is the ratio of times that we aim for."""
        ratio = verdict = ""
        if peer is not None:
            ratio = f"{peer.seconds / ours.seconds:.3g}x"
            if target is not None:
                missed = peer.seconds / ours.seconds < target
                verdict = f"{target:g}x" + (", **missed**" if missed else "")
        cells = [job, _shown(ours), peer_name, _shown(peer), ratio, verdict, remark]
        print("| " + " | ".join(cells) + " |", flush=True)


HEADER = "| job | ours | peer | its time | ratio | target | remark |\n|---|---|---|---|---|---|---|"


def _shown(timed: Timed[object] | None) -> str:
    if timed is None:
        return ""
    text = f"{timed.seconds:.3g} s" if timed.seconds >= 0.1 else f"{timed.seconds * 1e3:.3g} ms"
    return text if timed.peak_mb is None else f"{text}, {timed.peak_mb:.0f} MB"


def field_of(table: str, column: str, row: int = 0) -> float:
    """One number from a tool's unquoted CSV."""
    header, *rows = table.splitlines()
    return float(rows[row].split(",")[header.split(",").index(column)])


def agree(
    what: str, ours: float, theirs: float, relative: float = 1e-9, absolute: float = 0
) -> None:
    """Stops the benchmark unless two results agree, since times would then mean nothing."""
    if not math.isclose(ours, theirs, rel_tol=relative, abs_tol=absolute):
        raise SystemExit(f"{what}: ours is {ours!r}, but the peer's is {theirs!r}")
