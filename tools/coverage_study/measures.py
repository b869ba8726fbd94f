"""Likelihood ratios, retrieval and quality. Scores are made into ratios by the population's own best straight line."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import minimize

from .outcomes import Figure, Outcomes, limits_at_truth, print_outcomes
from .populations import Array, Population, Scores, Subjects, population, subjects_of_samples
from .rates import HEADER
from .running import BATCH, REPLICATES, SIDES, STUDIES, Bench, samples_text

PRIOR, UP_TO, FNMR = 0.05, 0.2, 0.15
BAYES_THRESHOLD = float(np.log((1 - PRIOR) / PRIOR))


@dataclass(frozen=True)
class Scenario:
    population: str
    subjects: int
    samples: int = 1

    def cells(self) -> list[str]:
        return [self.population, str(self.subjects), samples_text(self.samples)]


FULL = {
    **{Scenario(name, 50, 3): 500 for name in ("weak", "strong", "skewed")},
    Scenario("skewed", 200, 2): 300,
    **{Scenario(name, size): 400 for name in ("face-G", "finger-left") for size in (50, 200)},
}
QUICK = {Scenario("skewed", 50, 3): 150}


def cllr(ratios: Array, mated: Array, non_mated: Array) -> float:
    return float(mated @ np.logaddexp(0, -ratios) + non_mated @ np.logaddexp(0, ratios)) / np.log(4)


def min_cllr(mated: Array, non_mated: Array) -> float:
    """By pooling adjacent violators."""
    pools: list[Array] = []
    for pool in np.column_stack([mated, non_mated])[mated + non_mated > 1e-15]:
        while pools and pools[-1][0] * pool[1] >= pool[0] * pools[-1][1]:
            pool = pool + pools.pop()
        pools.append(pool)
    shares = np.maximum(pools, 1e-300).T
    return cllr(np.log(shares[0] / shares[1]), *shares)


@cache
def calibration(people: Population) -> tuple[np.poly1d, dict[str, Figure]]:
    """The line from scores to log-likelihood ratios, and the true figures of those."""
    scores, mated, non_mated = people.distribution()
    mean = float(non_mated @ scores)
    standard = np.poly1d([1, -mean]) / np.sqrt(non_mated @ (scores - mean) ** 2)
    best = minimize(lambda line: cllr(np.polyval(line, standard(scores)), mated, non_mated), [1, 0]).x
    line = np.poly1d(best)(standard)
    actual, least = cllr(line(scores), mated, non_mated), min_cllr(mated, non_mated)
    threshold, odds = (BAYES_THRESHOLD - line[0]) / line[1], (1 - PRIOR) / PRIOR
    return line, {
        "Cllr": Figure("cllr.cllr", actual),
        "minCllr": Figure("cllr.min_cllr", least),
        "Calibration loss": Figure("cllr.calibration_loss", max(actual - least, 0)),
        "Actual DCF": Figure("actual.actual_dcf", people.fnmr(threshold) + odds * people.fmr(threshold)),
        "minDCF": Figure("least.min_dcf", float(np.min(mated.cumsum() + odds * (1 - non_mated.cumsum())))),
    }


def qualities(random: np.random.Generator, mated: Scores, threshold: float) -> Array:
    """Of each probe, from its row of mated scores: lower, on the whole, where they are rejected."""
    return random.normal(-2 * np.mean(mated < threshold, axis=1))


def mated_rows(scores: Scores, subjects: Subjects) -> Scores:
    return scores[subjects[:, None] == subjects].reshape(subjects.size, -1)


def true_discards(people: Population, samples: int, threshold: float) -> dict[str, Figure]:
    """By brute force on very many subjects."""
    random, probes = np.random.default_rng(0), np.repeat(np.arange(400_000 // samples), samples)
    mated = people.scores(random, probes[:, None], np.repeat(probes[:, None], samples, axis=1))
    best_first = np.mean(mated < threshold, axis=1)[np.argsort(-qualities(random, mated, threshold))]
    fnmrs = best_first.cumsum() / np.arange(1, probes.size + 1)
    return {
        "Partial area": Figure("edc.partial_area", float(UP_TO * fnmrs[-round(UP_TO * probes.size) :].mean())),
        "Discarded": Figure("edc.discarded", UP_TO, cohort="cohort=0"),
    }


def true_retrieval(people: Population, subjects: Subjects) -> dict[str, Figure]:
    """The means over very many studies of this size."""
    random, precisions = np.random.default_rng(0), []
    for _ in range(100_000 // (int(subjects.max()) + 1)):
        scores = people.scores(random, subjects[:, None], subjects)
        mates = -np.sort(-mated_rows(scores, subjects))
        others = np.where(subjects[:, None] == subjects, -np.inf, scores)
        found = np.arange(1, mates.shape[1] + 1)
        precisions.append(np.mean(found / (found + np.sum(others[:, None] >= mates[..., None], axis=2)), axis=0))
    means = np.mean(precisions, axis=0)
    return {
        "mAP": Figure("map.map", float(means.mean()), at_least=True),
        "mINP": Figure("map.minp", float(means[-1]), at_least=True),
    }


def run_scenario(bench: Bench, scenario: Scenario, studies: int) -> Outcomes:
    random, outcomes, people = bench.random(scenario), Outcomes(), population(scenario.population, bench.data)
    subjects = subjects_of_samples(random, scenario.subjects, scenario.samples)
    line, figures = calibration(people)
    threshold = people.threshold_for_fnmr(FNMR) * (1 - 1e-5)  # Clear of any score, which rounding might cross.
    figures = figures | true_retrieval(people, subjects) | true_discards(people, scenario.samples, threshold)
    metrics: dict[str, Any] = {
        "cllr": {"metric": "cllr"},
        "actual": {"metric": "actual_dcf", "options": {"prior": PRIOR}},
        "least": {"metric": "min_dcf", "options": {"prior": PRIOR}},
        "map": {"metric": "mean_average_precision"},
        "edc": {"metric": "error_versus_discard", "options": {"threshold": line(threshold)}, "quality": "quality"},
    }
    bench.write_samples(SIDES["references"], subjects, cohort=subjects % 2, quality=[99] * subjects.size)
    systems = {name: {**SIDES, "scores": f"{name}.npy", "probes": f"{name}.csv"} for name in STUDIES}
    for first in range(0, studies, BATCH):
        for name in STUDIES:
            scores = people.scores(random, subjects[:, None], subjects)
            quality = qualities(random, mated_rows(scores, subjects), threshold)
            bench.write_samples(f"{name}.csv", subjects, cohort=subjects % 2, quality=quality)
            np.save(bench.folder / f"{name}.npy", line(scores.astype(float)))
        experiment = {"seed": bench.seed + first, "systems": systems, "metrics": metrics, "cohorts": ["cohort"]}
        experiment |= {"requirements": limits_at_truth(figures), "intervals": {"replicates": REPLICATES}}
        outcomes.add(bench.run(experiment), figures)
    return outcomes


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows = [([*one.cells(), str(studies)], run_scenario(bench, one, studies)) for one, studies in scenarios.items()]
    print_outcomes(bench, "Other measures", HEADER, rows)
