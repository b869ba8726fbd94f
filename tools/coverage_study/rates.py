"""Error rates and their summaries.

Intervals and verdicts are not corrected for the other systems of a run, so each run evaluates many studies as its
systems.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .outcomes import Figure, Outcomes, limits_at_truth, print_outcomes
from .populations import Population, lfw_pairs, population, subjects_of_samples
from .running import BATCH, REPLICATES, SIDES, STUDIES, Bench, samples_text

FMR, RARE_FNMR = 0.02, 0.03
FEW_FALSE_MATCHES = (10, 2, 0)
MEASURED_IN_WIDTH = ("FMR", "FNMR", "Rare FNMR", "FNMR at FMR", "EER", "AUC")
HEADER = ["Population", "Subjects", "Samples a side", "Studies"]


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
    Scenario("goats", 40, 3): 1000,
    Scenario("few goats", 60, 5): 400,
    **{Scenario(name, 500, 1, thinned=True): 300 for name in ("weak", "strong")},
    **{Scenario(name, 50, samples): 150 for name in ("strong", "skewed") for samples in ((2, 40), (1, 200))},
    **{Scenario(name, size): 500 for name in ("face-C", "face-G", "finger-left") for size in (30, 50, 200)},
    **{Scenario(name, "LFW"): 1000 for name in ("weak", "strong", "skewed")},
}
QUICK = {
    Scenario("strong", 50, 3, thinned=True): 200,
    Scenario("strong", 50, (1, 200)): 100,
    Scenario("face-C", 30): 200,
    Scenario("strong", "LFW"): 150,
}


def write_studies(bench: Bench, scenario: Scenario, random: np.random.Generator) -> tuple[dict[str, Any], int]:
    """A batch of studies as systems, and the non-mated pairs of each."""
    people = population(scenario.population, bench.data)
    if isinstance(scenario.subjects, str):
        probes, references = lfw_pairs(bench.data)
        table = np.column_stack([probes, references, *(people.scores(random, probes, references) for _ in STUDIES)])
        header = ",".join(["probe_subject", "reference_subject", *STUDIES])
        np.savetxt(bench.folder / "list.csv", table, "%.7g", ",", header=header, comments="")
        return {name: {"scores": "list.csv", "column": name} for name in STUDIES}, int(np.sum(probes != references))
    subjects = subjects_of_samples(random, scenario.subjects, scenario.samples)
    bench.write_sides(subjects, cohort=subjects % 2)
    for name in STUDIES:
        np.save(bench.folder / f"{name}.npy", people.scores(random, subjects[:, None], subjects))
    return {name: {"scores": f"{name}.npy", **SIDES} for name in STUDIES}, int(np.sum(subjects[:, None] != subjects))


def measures(people: Population, scenario: Scenario, non_mated: int) -> tuple[dict[str, Any], dict[str, Figure]]:
    rare = people.threshold_for_fnmr(RARE_FNMR)
    metrics = {
        "fixed": {"metric": "rates_at_threshold", "options": {"threshold": people.usual_threshold}},
        "rare": {"metric": "rates_at_threshold", "options": {"threshold": rare}},
        "target": {"metric": "fnmr_at_fmr", "options": {"fmr": FMR}, "threshold_from": "cohort"},
    }
    figures = {
        "FMR": Figure("fixed.fmr", people.fmr(people.usual_threshold)),
        "FNMR": Figure("fixed.fnmr", people.fnmr(people.usual_threshold)),
        "Rare FNMR": Figure("rare.fnmr", people.fnmr(rare)),
        "FNMR at FMR": Figure("target.fnmr", people.fnmr(people.threshold_for_fmr(FMR))),
    }
    for allowed in FEW_FALSE_MATCHES:
        fmr = float(f"{max(1.01 * allowed, 0.5) / non_mated:.3e}")
        metrics[f"few{allowed}"] = {"metric": "fnmr_at_fmr", "options": {"fmr": fmr}}
        figures[f"FNMR at {allowed}"] = Figure(f"few{allowed}.fnmr", people.fnmr(people.threshold_for_fmr(fmr)))
    metrics |= {"eer": {"metric": "eer"}, "auc": {"metric": "auc"}}
    figures |= {"EER": Figure("eer.eer", people.eer()), "AUC": Figure("auc.auc", people.auc(), at_least=True)}
    if isinstance(scenario.subjects, int) and isinstance(scenario.samples, int):
        metrics["rank"] = {"metric": "rank", "options": {"rank": 1}}
        figures["Rank 1"] = Figure("rank.rate", people.rank_1(scenario.subjects, scenario.samples), at_least=True)
    return metrics, figures


def null_comparisons(with_cohorts: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Between pairs of studies, which are equally good, and a limit of 0 on each difference."""
    comparisons: dict[str, Any] = {}
    limits = {}
    for i in range(0, BATCH, 2):
        systems = STUDIES[i : i + 2]
        for label, metric in (("Difference", "rare"), ("Difference at 2", "few2")):
            comparisons[f"{label}:{i}"] = {"difference": f"{metric}.fnmr", "systems": systems}
            limits[f"{label}:{i}"] = {"comparison": f"{label}:{i}", "at_most": 0}
        if with_cohorts:
            cohorts = ["cohort=0", "cohort=1"]
            comparisons[f"Interaction:{i}"] = {"interaction": "target.fnmr", "systems": systems, "cohorts": cohorts}
    return comparisons, limits


def run_scenario(bench: Bench, scenario: Scenario, studies: int) -> Outcomes:
    random, outcomes = bench.random(scenario), Outcomes()
    for first in range(0, studies, BATCH):
        systems, non_mated = write_studies(bench, scenario, random)
        metrics, figures = measures(population(scenario.population, bench.data), scenario, non_mated)
        comparisons, limits = null_comparisons(with_cohorts=scenario.subjects != "LFW")
        results = bench.run(
            {
                "seed": bench.seed + first,
                "systems": systems,
                "metrics": metrics,
                "comparisons": comparisons,
                "requirements": limits_at_truth(figures) | limits,
                "intervals": {"replicates": REPLICATES} | ({"kept_pairs": non_mated // 8} if scenario.thinned else {}),
            }
        )
        outcomes.add(results, figures)
        for row in results["comparisons"]:
            if row["term"] in ("difference", "interaction") and row["output"] == "difference":
                outcomes.add_interval(row["comparison"].partition(":")[0], row, 0)
    return outcomes


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows, widths = [], []
    for scenario, studies in scenarios.items():
        outcomes = run_scenario(bench, scenario, studies)
        rows.append(([*scenario.cells(), str(len(outcomes.covered["AUC"]))], outcomes))
        if scenario.subjects == 500:
            outcomes.bounds |= dict.fromkeys([*MEASURED_IN_WIDTH, "Rank 1"], (0.93, 0.99))
        if scenario.subjects == "LFW":
            # The quantile that a width is measured against has a relative error of about 0.95 / sqrt(studies).
            widest = 1.25 * (1 + 2.576 * 0.95 / studies**0.5)
            ratios = [outcomes.width(label) for label in MEASURED_IN_WIDTH]
            widths.append([scenario.population, *(bench.cell(f"{ratio:.2f}", ratio <= widest) for ratio in ratios)])
    print_outcomes(bench, "Rates", HEADER, rows)
    bench.print_table("Rates: width on LFW's list", ["Population", *MEASURED_IN_WIDTH], widths)
