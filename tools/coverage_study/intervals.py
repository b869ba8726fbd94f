"""How often intervals hold the truth, how wide they are, and how often a system exactly at a limit passes.

None of these is corrected for the other systems of a run, so each run evaluates many studies as its systems.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from .populations import Population, lfw_pairs, population, subjects_of_samples
from .running import SIDES, Bench, print_table, samples_text

FMR, RARE_FNMR = 0.02, 0.03
REPLICATES, BATCH = 200, 50
FIGURES = {
    "FMR": "fixed.fmr",
    "FNMR": "fixed.fnmr",
    "Rare FNMR": "rare.fnmr",
    "FNMR at FMR": "target.fnmr",
    "FNMR at no false match": "strict.fnmr",
    "EER": "eer.eer",
    "AUC": "auc.auc",
    "Rank 1": "rank.rate",
}
ONE_SIDED, INTERACTION, DIFFERENCE = "FNMR at no false match", "False interactions", "Difference"


@dataclass(frozen=True)
class Scenario:
    population: str
    subjects: int | str  # Or `LFW`, for those of its list of pairs.
    samples: int | tuple[int, int] = 1
    thinned: bool = False  # Replicates read the sample of non-mated pairs that a large cohort keeps.

    def cells(self) -> list[str]:
        samples = "" if self.subjects == "LFW" else samples_text(self.samples) + ", thinned" * self.thinned
        return [self.population, str(self.subjects), samples]


FULL = {
    **{Scenario(name, 50, samples): 1000 for name in ("weak", "strong", "skewed") for samples in (1, 3)},
    Scenario("strong", 50, 3, thinned=True): 500,
    **{Scenario(name, 30, 3): 1000 for name in ("strong", "skewed")},
    **{Scenario(name, 500, 1, thinned=True): 200 for name in ("weak", "strong")},
    **{Scenario(name, 50, samples): 200 for name in ("strong", "skewed") for samples in ((2, 40), (1, 200))},
    **{Scenario(name, size): 400 for name in ("face-C", "face-G", "finger-left") for size in (30, 50, 200)},
    **{Scenario(name, "LFW"): 300 for name in ("weak", "strong", "skewed")},
}
QUICK = {
    Scenario("strong", 50, 3, thinned=True): 300,
    Scenario("strong", 50, (1, 200)): 150,
    Scenario("face-C", 30): 300,
    Scenario("strong", "LFW"): 150,
}


def write_studies(bench: Bench, scenario: Scenario, random: np.random.Generator) -> tuple[dict[str, Any], int]:
    """A batch of studies as systems, and the non-mated pairs of each."""
    people = population(scenario.population, bench.data)
    names = [f"s{i}" for i in range(BATCH)]
    if isinstance(scenario.subjects, str):
        probes, references = lfw_pairs(bench.data)
        table = np.column_stack([probes, references, *(people.scores(random, probes, references) for _ in names)])
        header = ",".join(["probe_subject", "reference_subject", *names])
        np.savetxt(bench.folder / "list.csv", table, "%.7g", ",", header=header, comments="")
        return {name: {"scores": "list.csv", "column": name} for name in names}, int(np.sum(probes != references))
    subjects = subjects_of_samples(random, scenario.subjects, scenario.samples)
    bench.write_sides(subjects, np.arange(scenario.subjects) % 2)
    for name in names:
        np.save(bench.folder / f"{name}.npy", people.scores(random, subjects[:, None], subjects))
    return {name: {"scores": f"{name}.npy", **SIDES} for name in names}, int(np.sum(subjects[:, None] != subjects))


def measures(people: Population, scenario: Scenario, non_mated: int) -> tuple[dict[str, Any], dict[str, float]]:
    """The metrics, and the true value of each figure that they give."""
    rare = people.threshold_for_fnmr(RARE_FNMR)
    strict = float(f"{0.5 / non_mated:.1e}")
    metrics = {
        "fixed": {"metric": "rates_at_threshold", "options": {"threshold": people.usual_threshold}},
        "rare": {"metric": "rates_at_threshold", "options": {"threshold": rare}},
        "target": {"metric": "fnmr_at_fmr", "options": {"fmr": FMR}, "threshold_from": "cohort"},
        "strict": {"metric": "fnmr_at_fmr", "options": {"fmr": strict}},
        "eer": {"metric": "eer"},
        "auc": {"metric": "auc"},
    }
    truth = {
        "FMR": people.fmr(people.usual_threshold),
        "FNMR": people.fnmr(people.usual_threshold),
        "Rare FNMR": people.fnmr(rare),
        "FNMR at FMR": people.fnmr(people.threshold_for_fmr(FMR)),
        ONE_SIDED: people.fnmr(people.threshold_for_fmr(strict)),
        "EER": people.eer(),
        "AUC": people.auc(),
    }
    if isinstance(scenario.subjects, int) and isinstance(scenario.samples, int):
        metrics["rank"] = {"metric": "rank", "options": {"rank": 1}}
        truth["Rank 1"] = people.rank_1(scenario.subjects, scenario.samples)
    return metrics, truth


def null_comparisons(with_cohorts: bool) -> dict[str, Any]:
    """Between pairs of studies, which are equally good. Differences are named `d`, and interactions `i`."""
    comparisons: dict[str, Any] = {}
    for i in range(0, BATCH, 2):
        systems = [f"s{i}", f"s{i + 1}"]
        comparisons[f"d{i}"] = {"difference": "rare.fnmr", "systems": systems}
        if with_cohorts:
            comparisons[f"i{i}"] = {
                "interaction": "target.fnmr",
                "systems": systems,
                "cohorts": ["cohort=0", "cohort=1"],
            }
    return comparisons


class Outcomes:
    """For each figure, an item for each study."""

    def __init__(self) -> None:
        self.covered: dict[str, list[bool]] = defaultdict(list)
        self.passed: dict[str, list[bool]] = defaultdict(list)
        self.errors: dict[str, list[float]] = defaultdict(list)
        self.widths: dict[str, list[float]] = defaultdict(list)
        self.false_interactions: list[bool] = []

    def add(self, results: dict[str, Any], truth: dict[str, float]) -> None:
        figures = {value: figure for figure, value in FIGURES.items()}
        for row in results["metrics"]:
            figure = figures.get(f"{row['metric']}.{row['output']}")
            if figure and row["cohort"] == "all":
                self.covered[figure].append(row["low"] <= truth[figure] <= row["high"])
                self.errors[figure].append(row["value"] - truth[figure])
                self.widths[figure].append(row["high"] - row["low"])
        for row in results["requirements"]:
            self.passed[DIFFERENCE if row["comparison"] else row["requirement"]].append(row["verdict"] == "pass")
        for row in results["comparisons"]:
            if (row["term"], row["output"]) == ("interaction", "p"):
                self.false_interactions.append(row["value"] is not None and row["value"] < 0.05)

    def width(self, figure: str) -> float:
        """The mean width, over that of the narrowest interval of one width about the estimate that covers 95%."""
        return float(np.mean(self.widths[figure]) / (2 * np.quantile(np.abs(self.errors[figure]), 0.95)))


def run_scenario(bench: Bench, scenario: Scenario, studies: int) -> Outcomes:
    random, outcomes = bench.random(scenario), Outcomes()
    for first in range(0, studies, BATCH):
        systems, non_mated = write_studies(bench, scenario, random)
        metrics, truth = measures(population(scenario.population, bench.data), scenario, non_mated)
        comparisons = null_comparisons(with_cohorts=scenario.subjects != "LFW")
        limits = {
            figure: {"value": FIGURES[figure], "at_least" if figure in ("AUC", "Rank 1") else "at_most": value}
            for figure, value in truth.items()
        }
        limits |= {name: {"comparison": name, "at_most": 0} for name in comparisons if name.startswith("d")}
        intervals = {"replicates": REPLICATES} | ({"kept_pairs": non_mated // 8} if scenario.thinned else {})
        experiment = {"systems": systems, "metrics": metrics, "comparisons": comparisons, "requirements": limits}
        outcomes.add(bench.run(experiment | {"seed": bench.seed + first, "intervals": intervals}), truth)
    return outcomes


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    coverage, widths, passes = [], [], []
    two_sided = [figure for figure in FIGURES if figure != ONE_SIDED]
    for scenario, studies in scenarios.items():
        outcomes = run_scenario(bench, scenario, studies)
        head = [*scenario.cells(), str(len(outcomes.covered["AUC"]))]
        most = {figure: 0.99 if scenario.subjects == 500 else 1 for figure in two_sided}
        rates = [bench.rate(outcomes.covered[figure], 0.93, most.get(figure, 1)) for figure in FIGURES]
        coverage.append([*head, *rates, bench.rate(outcomes.false_interactions, high=0.07)])
        passes.append([*head, *(bench.rate(outcomes.passed[figure], high=0.05) for figure in [*FIGURES, DIFFERENCE])])
        if scenario.subjects == "LFW":
            # The quantile that a width is measured against has a relative error of about 0.95 / sqrt(studies).
            widest = 1.25 * (1 + 2.576 * 0.95 / studies**0.5)
            ratios = [outcomes.width(figure) for figure in two_sided[:-1]]
            widths.append([*head, *(bench.cell(f"{ratio:.2f}", ratio <= widest) for ratio in ratios)])
    header = ["Population", "Subjects", "Samples a side", "Studies"]
    print_table("Coverage", [*header, *FIGURES, INTERACTION], coverage)
    print_table("Width on a sparse list", [*header, *two_sided[:-1]], widths)
    print_table("Passes at the limit", [*header, *FIGURES, DIFFERENCE], passes)
