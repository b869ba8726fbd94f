"""Comparisons of fitted fusion rules on BSSR1, under many seeds. The people are the same and only the folds differ."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from .running import REPLICATES, Bench

RULES: dict[str, dict[str, Any]] = {
    **{name: {"fusion": "sum", "options": {"normalize": name}} for name in ("z_score", "median_mad", "min_max")},
    "logistic": {"fusion": "logistic"},
}
METRICS: dict[str, dict[str, Any]] = {
    "auc": {"metric": "auc"},
    "eer": {"metric": "eer"},
    "low": {"metric": "fnmr_at_fmr", "options": {"fmr": 1e-3}},
}
VALUES = ("auc.auc", "eer.eer", "low.fnmr")


@dataclass(frozen=True)
class Scenario:
    inputs: tuple[str, ...]
    folds: int = 5

    def cells(self) -> list[str]:
        return [", ".join(self.inputs), str(self.folds)]


FACES, FINGERS = ("face-C", "face-G"), ("finger-left", "finger-right")
FULL = dict.fromkeys([Scenario(FACES), Scenario(FACES, 2), Scenario(FINGERS), Scenario(FACES + FINGERS)], 12)
QUICK: dict[Scenario, int] = {}


def significant_signs(bench: Bench, scenario: Scenario, seeds: int) -> dict[str, list[bool]]:
    """For each comparison, whether each result whose uncorrected p is under 0.05 was positive."""
    # One column of face-C is -1. It is kept as a score, since it is what makes the fits vary.
    systems = {name: {"scores": str(bench.data / "bssr1" / f"{name}.csv"), "failure": []} for name in scenario.inputs}
    experiment = {
        "development": {"folds": scenario.folds},
        "systems": systems | {name: rule | {"of": scenario.inputs} for name, rule in RULES.items()},
        "metrics": {name: metric | {"systems": list(RULES)} for name, metric in METRICS.items()},
        "comparisons": {
            f"{value} {' '.join(pair)}": {"difference": value, "systems": pair}
            for value in VALUES
            for pair in combinations(RULES, 2)
        },
        "intervals": {"replicates": REPLICATES},
    }
    signs = defaultdict(list)
    for seed in range(bench.seed, bench.seed + seeds):
        for row in bench.run(experiment | {"seed": seed})["comparisons"]:
            if row["output"] == "difference" and row["low"] is not None and row["low"] * row["high"] > 0:
                signs[row["comparison"]].append(row["value"] > 0)
    return signs


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows = []
    for scenario, seeds in scenarios.items():
        signs = significant_signs(bench, scenario, seeds)
        opposed = sum(len(set(seen)) > 1 for seen in signs.values())
        counts = (seeds, len(VALUES) * len(list(combinations(RULES, 2))), len(signs))
        rows.append([*scenario.cells(), *map(str, counts), bench.cell(str(opposed), opposed == 0)])
    header = ["Inputs", "Folds", "Seeds", "Comparisons", "Significant for some seed", "In both directions"]
    bench.print_table("Cross-validated fusions", header, rows)
