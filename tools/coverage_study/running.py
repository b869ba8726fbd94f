"""Running the program on a study, and judging a rate against its bounds."""

import json
import subprocess
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .populations import Subjects

REPLICATES, BATCH = 200, 50
STUDIES = [f"s{i}" for i in range(BATCH)]  # Those of one run, by their names as systems.
SIDES = {"probes": "probe.csv", "references": "reference.csv"}


@dataclass
class Bench:
    """A scratch folder, the tables so far, and the count of rates that were out of bounds."""

    program: Path
    data: Path
    folder: Path
    seed: int
    misses: int = field(default=0, init=False)
    printed: str = field(default="", init=False)

    def random(self, scenario: object) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(repr(scenario).encode())])

    def write_table(self, file: str, **columns: Any) -> None:
        rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
        (self.folder / file).write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))

    def write_samples(self, file: str, subjects: Subjects, **attributes: Any) -> None:
        self.write_table(file, id=[f"{file[0]}{i}" for i in range(subjects.size)], subject=subjects, **attributes)

    def write_sides(self, subjects: Subjects, **attributes: Any) -> None:
        """The probes and references of a matrix, which are alike but for their ids."""
        for file in SIDES.values():
            self.write_samples(file, subjects, **attributes)

    def run(self, experiment: dict[str, Any]) -> dict[str, Any]:
        """Gives results.json."""
        (self.folder / "study.yaml").write_text(json.dumps(experiment))
        flags = ["--out", "out", "--no-report", "--quiet", "--threads", "1"]
        done = subprocess.run(
            [self.program, "run", "study.yaml", *flags], cwd=self.folder, capture_output=True, text=True
        )
        if done.returncode not in (0, 4):
            raise RuntimeError(done.stderr)
        return json.loads((self.folder / "out" / "results.json").read_text())

    def cell(self, text: str, holds: bool) -> str:
        self.misses += not holds
        return text if holds else f"{text} (out of bounds)"

    def rate(self, outcomes: list[bool], low: float = 0, high: float = 1) -> str:
        """In per cent. A bound is missed by more than the 99% margin of a rate that is exactly at it."""
        if not outcomes:
            return ""
        below, above = (2.576 * (bound * (1 - bound) / len(outcomes)) ** 0.5 for bound in (low, high))
        rate = float(np.mean(outcomes))
        return self.cell(f"{100 * rate:.1f}", low - below <= rate <= high + above)

    def print_table(self, title: str, header: list[str], rows: list[list[str]]) -> None:
        if rows:
            text = f"## {title}\n\n{markdown_table(header, rows)}\n"
            self.printed += text
            print(text, end="", flush=True)


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    """Empty if there are no rows."""
    lines = [f"| {' | '.join(row)} |\n" for row in [header, *rows]]
    return "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]]) if rows else ""


def samples_text(samples: int | tuple[int, int]) -> str:
    return str(samples) if isinstance(samples, int) else "{} to {}".format(*samples)
