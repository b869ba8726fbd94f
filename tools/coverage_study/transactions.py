"""Rates over transactions and over completed comparisons, and failure to acquire.

A tenth of the subjects fail half of their captures, and the rest one in a hundred.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm

from .outcomes import Figure, Outcomes, limits_at_truth, print_outcomes
from .populations import MATED_MEAN, MODELS, Model, Subjects
from .running import BATCH, REPLICATES, SIDES, STUDIES, Bench

ATTEMPTS = 3
FAILURE_RATES, FAILURE_SHARES = np.array([0.5, 0.01]), np.array([0.1, 0.9])


@dataclass(frozen=True)
class Scenario:
    population: str
    subjects: int
    transactions: int

    def cells(self) -> list[str]:
        return [self.population, str(self.subjects), str(self.transactions)]


FULL = {
    **{Scenario(name, 50, transactions): 500 for name in ("strong", "skewed") for transactions in (1, 5)},
    Scenario("skewed", 150, 3): 300,
}
QUICK = {Scenario("skewed", 50, 2): 150}


def true_rates(people: Model) -> dict[str, Figure]:
    threshold, (sums, sum_share), (v, v_share) = people.usual_threshold, people.sums(), people.v.atoms()

    def rejected(accepted: NDArray[np.float64]) -> NDArray[np.float64]:
        """A whole transaction, of those who have these chances with an attempt that does not fail."""
        return FAILURE_SHARES @ (1 - np.outer(1 - FAILURE_RATES, accepted)) ** ATTEMPTS

    frr = rejected(norm.sf(threshold, MATED_MEAN + v, people.mated_noise)) @ v_share
    far = 1 - rejected(norm.sf(threshold, sums, people.non_mated_noise)) @ sum_share
    return {
        "FRR": Figure("final.fnmr", float(frr)),
        "FAR": Figure("final.fmr", float(far)),
        "Completed FNMR": Figure("iso.fnmr", people.fnmr(threshold)),
        "Completed FMR": Figure("iso.fmr", people.fmr(threshold)),
    }


def failed_captures(random: np.random.Generator, probes: Subjects) -> NDArray[np.bool_]:
    return random.random(probes.size) < random.choice(FAILURE_RATES, probes.max() + 1, p=FAILURE_SHARES)[probes]


def scored_studies(bench: Bench, people: Model, probes: Subjects, random: np.random.Generator) -> dict[str, Any]:
    references = np.unique(probes)
    bench.write_samples(SIDES["probes"], probes, transaction=np.arange(probes.size) // ATTEMPTS)
    bench.write_samples(SIDES["references"], references)
    for name in STUDIES:
        scores = people.scores(random, probes[:, None], references)
        scores[failed_captures(random, probes)] = np.nan
        np.save(bench.folder / f"{name}.npy", scores)
    rates = {"metric": "rates_at_threshold", "options": {"threshold": people.usual_threshold}}
    return {
        "systems": {name: {"scores": f"{name}.npy", **SIDES} for name in STUDIES},
        "transactions": {"id": "transaction", "attempts": ATTEMPTS},
        "metrics": {"final": rates | {"over": "transactions"}, "iso": rates | {"over": "completed"}},
    }


def matched_studies(bench: Bench, probes: Subjects, random: np.random.Generator) -> dict[str, Any]:
    """Only a matcher says which samples failed. Its scores do not matter here."""
    subjects = np.concatenate([probes, [0, 1]])
    bench.write_samples("samples.csv", subjects, role=["probe"] * probes.size + ["reference"] * 2)
    for name in STUDIES:
        embeddings = random.normal(np.equal.outer(subjects, [0, 1, -1]), 0.1)
        embeddings[: probes.size][failed_captures(random, probes)] = 0
        np.save(bench.folder / f"{name}.npy", embeddings)
    return {
        "samples": "samples.csv",
        "pairs": {"probe": {"role": "probe"}, "reference": {"role": "reference"}},
        "systems": {name: {"matcher": "embeddings", "options": {"file": f"{name}.npy"}} for name in STUDIES},
        "metrics": {"at": {"metric": "rates_at_threshold", "options": {"threshold": 0.9}}},
    }


def run_scenario(bench: Bench, scenario: Scenario, studies: int) -> Outcomes:
    random, outcomes, people = bench.random(scenario), Outcomes(), MODELS[scenario.population]
    probes = np.repeat(np.arange(scenario.subjects), scenario.transactions * ATTEMPTS)
    acquisition = {"Failure to acquire": Figure("acquisition.failure_rate", float(FAILURE_RATES @ FAILURE_SHARES))}

    def run(experiment: dict[str, Any], figures: dict[str, Figure], seed: int) -> None:
        settings = {"seed": seed, "requirements": limits_at_truth(figures), "intervals": {"replicates": REPLICATES}}
        outcomes.add(bench.run(experiment | settings), figures)

    for seed in range(bench.seed, bench.seed + studies, BATCH):
        run(scored_studies(bench, people, probes, random), true_rates(people), seed)
        run(matched_studies(bench, probes, random), acquisition, seed)
    return outcomes


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows = [([*one.cells(), str(studies)], run_scenario(bench, one, studies)) for one, studies in scenarios.items()]
    print_outcomes(bench, "Transactions", ["Population", "Subjects", "Transactions each", "Studies"], rows)
