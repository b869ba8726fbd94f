"""Whether each study's interval held the truth, and whether it passed a limit that is exactly the truth."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from .running import Bench


@dataclass(frozen=True)
class Figure:
    value: str  # A metric's name, a dot and an output.
    truth: float
    at_least: bool = False  # The direction of its requirement.
    cohort: str = "all"


def limits_at_truth(figures: dict[str, Figure]) -> dict[str, Any]:
    return {
        label: {"value": figure.value, "at_least" if figure.at_least else "at_most": figure.truth}
        for label, figure in figures.items()
        if figure.cohort == "all"
    }


class Outcomes:
    """For each figure's label, an item for each study."""

    def __init__(self) -> None:
        self.covered: dict[str, list[bool]] = defaultdict(list)
        self.passed: dict[str, list[bool]] = defaultdict(list)
        self.errors: dict[str, list[float]] = defaultdict(list)
        self.widths: dict[str, list[float]] = defaultdict(list)
        self.bounds: dict[str, tuple[float, float]] = defaultdict(lambda: (0.93, 1))  # On the share covered.

    def add_interval(self, label: str, row: dict[str, Any], truth: float) -> None:
        """A figure without an interval claims nothing, and is left out."""
        if row["low"] is None:
            return
        self.covered[label].append(row["low"] <= truth <= row["high"])
        self.errors[label].append(row["value"] - truth)
        self.widths[label].append(row["high"] - row["low"])

    def add(self, results: dict[str, Any], figures: dict[str, Figure]) -> None:
        """Each system of the run is a study. A requirement's label is its name, up to any colon."""
        labels = {(figure.value, figure.cohort): label for label, figure in figures.items()}
        for row in results["metrics"]:
            if label := labels.get((f"{row['metric']}.{row['output']}", row["cohort"])):
                self.add_interval(label, row, figures[label].truth)
        for row in results["requirements"]:
            if row["cohort"] == "all" or row["comparison"]:
                self.passed[row["requirement"].partition(":")[0]].append(row["verdict"] == "pass")

    def width(self, label: str) -> float:
        """The mean width, over that of the narrowest interval of one width about the estimate that covers 95%."""
        return float(np.mean(self.widths[label]) / (2 * np.quantile(np.abs(self.errors[label]), 0.95)))


def print_outcomes(bench: Bench, title: str, header: list[str], rows: list[tuple[list[str], Outcomes]]) -> None:
    """Each row has its first cells, which `header` names. Two tables: coverage, and passes at the limit."""
    labels = list(dict.fromkeys(label for _, seen in rows for label in seen.covered))
    table = [[*cells, *(bench.rate(seen.covered[one], *seen.bounds[one]) for one in labels)] for cells, seen in rows]
    bench.print_table(f"{title}: coverage", [*header, *labels], table)
    labels = list(dict.fromkeys(label for _, seen in rows for label in seen.passed))
    table = [[*cells, *(bench.rate(seen.passed[label], high=0.05) for label in labels)] for cells, seen in rows]
    bench.print_table(f"{title}: passes at the limit", [*header, *labels], table)
