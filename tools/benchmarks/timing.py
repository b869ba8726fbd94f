"""Timing whole processes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

# Settings for older OpenBLAS builds would slow the rivals.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


class Timing(NamedTuple):
    seconds: float
    mebibytes: float  # The peak resident size, mapped input included.
    output: str


def timed(command: Sequence[object], folder: Path, settings: dict[str, str] | None = None) -> Timing:
    words = [str(word) for word in command]
    start = time.perf_counter()
    # GNU time reports the command's own peak; a direct child would inherit this process's.
    process = subprocess.run(
        ["time", "-f", "%M", *words], cwd=folder, env=ENVIRONMENT | (settings or {}), capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        sys.exit(f"failed: {' '.join(words)}\n{process.stderr}")
    return Timing(seconds, int(process.stderr.split()[-1]) / 1024, process.stdout)


class Race(NamedTuple):
    ratio: float  # How many times as fast as the rival the product is.
    cells: list[str]  # Both times and their ratio, for a row of a table.
    rival_output: str


def race(product: Sequence[object], rival: Sequence[object], folder: Path) -> Race:
    """Medians of five runs of each, taken in turn."""
    ours, theirs = zip(*((timed(product, folder), timed(rival, folder)) for _ in range(5)))
    ratio = median(slow.seconds / fast.seconds for fast, slow in zip(ours, theirs))
    costs = [f"{median(run.seconds for run in side):.3f} s" for side in (ours, theirs)]
    return Race(ratio, [*costs, f"{ratio:.1f}x"], theirs[0].output)


def bare_run(build: Path, folder: Path, name: str, experiment: dict[str, Any]) -> list[object]:
    """Saves the experiment, and gives the command that runs it into `name` with no intervals or report."""
    (folder / f"{name}.yaml").write_text(json.dumps(experiment | {"intervals": "none"}))
    options = ["--no-report", "--quiet", "--out", name, "--cache", "cache"]
    return [build / "bin/matchbench", "run", f"{name}.yaml", *options]


def all_pass(compare: Callable[[Path, Path, str, int], bool], build: Path, cases: Iterable[tuple[str, int]]) -> bool:
    """Compares at each name and size in an empty folder, and goes on after a miss."""
    passed = True
    for name, size in cases:
        with tempfile.TemporaryDirectory() as folder:
            passed &= compare(build, Path(folder), name, size)
    return passed


def arguments(description: str | None, names: Iterable[str]) -> tuple[Path, list[str]]:
    """The build folder, and those of `names` that were asked for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("build", type=Path)
    parser.add_argument("only", nargs="*", metavar="NAME", help="a name, or the start of some")
    given = parser.parse_args()
    known = list(names)
    starts = tuple(word for word in given.only if word not in known) if given.only else ("",)
    return given.build.resolve(), [name for name in known if name in given.only or name.startswith(starts)]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))
