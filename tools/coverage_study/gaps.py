"""How often a run supports a gap between equal cohorts, and how often it finds a planted one.

All gaps of a run are corrected together, so each study is a run of its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .populations import Population, population, subjects_of_samples
from .running import SIDES, Bench, samples_text

# Gaps in rates at shared thresholds are not tested on replicates, so the fewest will do.
DEFAULT_METRICS: dict[str, Any] = {"intervals": {"replicates": 10}}
OTHER_METRICS: dict[str, Any] = {
    "intervals": {"replicates": 200},
    "metrics": {
        "auc": {"metric": "auc"},
        "eer": {"metric": "eer"},
        "own": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.01}, "threshold_from": "cohort"},
        "rank": {"metric": "rank"},
    },
}


@dataclass(frozen=True)
class Scenario:
    population: str
    cohorts: tuple[int, ...]
    samples: int | tuple[int, int] = 1
    shared_thresholds: bool = True  # Otherwise AUC, EER, rank 1 and FNMR at each cohort's own threshold.
    ratio: int = 1  # Of the first cohort's FMR to that of all other pairs,
    fmr: float = 0.01  # at the threshold that gives this FMR on all pairs.
    least_power: float = 0

    def cells(self) -> list[str]:
        return [self.population, " + ".join(map(str, self.cohorts)), samples_text(self.samples)]

    def shift(self, people: Population) -> float:
        """What plants the gap, when added to the first cohort's non-mated scores."""
        share = self.cohorts[0] * (self.cohorts[0] - 1) / (sum(self.cohorts) * (sum(self.cohorts) - 1))
        base = self.fmr / (1 + share * (self.ratio - 1))
        return people.threshold_for_fmr(base) - people.threshold_for_fmr(self.ratio * base)


FULL = {
    **{Scenario(name, (15, 85), 3): 400 for name in ("strong", "skewed")},
    Scenario("skewed", (20, 200), 2): 300,
    Scenario("skewed", (15, 85), (1, 200)): 200,
    Scenario("strong", (30, 30), (1, 200)): 200,
    Scenario("weak", (10, 10, 10, 10, 60), 3): 200,
    Scenario("face-C", (15, 85)): 300,
    Scenario("face-G", (20, 200)): 300,
    Scenario("skewed", (15, 85), 3, shared_thresholds=False): 300,
    **{
        Scenario(name, sizes, ratio=ratio, fmr=fmr, least_power=least): 100
        for name in ("face-C", "face-G")
        for sizes, ratio, fmr, least in (
            ((100, 100), 3, 0.01, 0.6),
            ((100, 100), 10, 0.001, 0.6),
            ((50, 50, 50, 50), 10, 0.001, 0),
            ((30, 30), 30, 0.01, 0),
        )
    },
}
QUICK = {
    Scenario("skewed", (15, 85), 3): 150,
    Scenario("face-G", (100, 100), ratio=10, fmr=0.001, least_power=0.6): 60,
}


def supported_gaps(bench: Bench, scenario: Scenario, random: np.random.Generator, shift: float) -> list[dict[str, Any]]:
    cohorts = np.repeat(np.arange(len(scenario.cohorts)), scenario.cohorts)
    subjects = subjects_of_samples(random, cohorts.size, scenario.samples)
    scores = population(scenario.population, bench.data).scores(random, subjects[:, None], subjects)
    first = cohorts[subjects] == 0
    scores[first[:, None] & first & (subjects[:, None] != subjects)] += shift
    bench.write_sides(subjects, cohort=cohorts[subjects])
    np.save(bench.folder / "scores.npy", scores)
    experiment = {"systems": {"s": {"scores": "scores.npy", **SIDES}}, "cohorts": ["cohort"]}
    findings = bench.run(experiment | (DEFAULT_METRICS if scenario.shared_thresholds else OTHER_METRICS))["findings"]
    return [finding for finding in findings if (finding["kind"], finding["verdict"]) == ("gap", "supported")]


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    false_findings, power = [], []
    for scenario, studies in scenarios.items():
        random, shift = bench.random(scenario), scenario.shift(population(scenario.population, bench.data))
        runs = [supported_gaps(bench, scenario, random, shift) for _ in range(studies)]
        if scenario.ratio == 1:
            metrics = "default" if scenario.shared_thresholds else "no shared threshold"
            false_findings.append(
                [*scenario.cells(), metrics, str(studies), bench.rate(list(map(bool, runs)), high=0.05)]
            )
        else:
            found = [any((gap["output"], gap["second"]) == ("fmr", "cohort=0") for gap in run) for run in runs]
            planted = f"{scenario.ratio} times, at {100 * scenario.fmr:g}%"
            power.append([*scenario.cells()[:2], planted, str(studies), bench.rate(found, scenario.least_power)])
    header = ["Population", "Subjects", "Samples a side", "Metrics", "Studies", "Any supported gap"]
    bench.print_table("False findings", header, false_findings)
    bench.print_table("Power", ["Population", "Subjects", "Gap in FMR", "Studies", "Found"], power)
