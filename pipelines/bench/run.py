"""Runs the jobs named, or all of them, and prints one Markdown table."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import HEADER, Bench


def main() -> None:
    jobs = sorted(path.stem.removeprefix("job_") for path in Path(__file__).parent.glob("job_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="also run the slowest peers")
    parser.add_argument("jobs", nargs="*", help=", ".join(jobs))
    arguments = parser.parse_args()
    print(HEADER, flush=True)
    for job in arguments.jobs or jobs:
        with tempfile.TemporaryDirectory(prefix="wander-bench-") as folder:
            importlib.import_module(f"job_{job}").run(Bench(Path(folder), arguments.full))


if __name__ == "__main__":
    main()
