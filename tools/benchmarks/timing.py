"""Timing whole processes."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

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
