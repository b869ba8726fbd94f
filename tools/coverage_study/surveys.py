"""Samples that are drawn in strata and stages from a simulated population whose outcomes are all known."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from .outcomes import Outcomes, print_outcomes
from .populations import Array
from .running import BATCH, STUDIES, Bench

# By stratum, then by site: each subject's row of outcomes.
Frame = list[list[Array]]
SHARES, RELATIVE_RATES = (0.7, 0.2, 0.1), (0.5, 1.5, 3.5)


@dataclass(frozen=True)
class Scenario:
    rate: float  # About that of errors.
    taken: tuple[int, ...]  # Subjects from each stratum or, with `sites`, from each site.
    sites: int = 0  # Taken from each stratum.
    trials: int = 1
    population: int | None = None  # Otherwise it is so large as to be endless, and its size is not stated.

    def cells(self) -> list[str]:
        taken = " + ".join(f"{self.sites} sites x {count}" if self.sites else str(count) for count in self.taken)
        return [f"{100 * self.rate:g}%", taken, str(self.trials), str(self.population or "endless")]


FULL = dict.fromkeys(
    [
        *(Scenario(rate, taken) for rate in (0.03, 0.1) for taken in ((210, 60, 30), (100, 100, 100), (20, 40, 240))),
        Scenario(0.03, (70, 20, 10), trials=5),
        Scenario(0.03, (100, 100, 100), trials=5),
        *(Scenario(rate, (140, 60, 35), population=400) for rate in (0.01, 0.03)),
        *(Scenario(0.03, (taken,), sites, 3) for sites, taken in ((4, 40), (10, 20), (30, 10))),
        Scenario(0.2, (20,), 10, 3),
        Scenario(0.03, (20, 20, 20), 4),
        Scenario(0.03, (20,), 10, population=1000),
    ],
    1000,
)
# Korn and Graubard's interval, which R's `survey` gives too, is known to miss 93% here. It is held to what it reaches.
SHORT = {Scenario(0.03, (100, 100, 100)): 0.89}
QUICK = {Scenario(0.1, (100, 100, 100)): 200, Scenario(0.03, (20,), 10, 3): 200}


def simulated_frame(scenario: Scenario, random: np.random.Generator) -> Frame:
    """Sites of 50 differ by 0.7 in the log odds of an error, and subjects with several trials by 1.5."""
    frame = []
    strata = zip(SHARES, RELATIVE_RATES, strict=True) if len(scenario.taken) > 1 else [(1.0, 1.0)]
    for share, relative in strata:
        subjects = round(share * (scenario.population or 100_000))
        sites = subjects // 50 if scenario.sites else 1
        odds = random.normal(0, 0.7 * bool(scenario.sites), (sites, 1, 1))
        odds = odds + random.normal(0, 1.5 * (scenario.trials > 1), (sites, subjects // sites, 1))
        chances = expit(odds + np.log(scenario.rate * relative / np.exp(odds).mean()))
        frame.append(list(1.0 * (random.random((sites, subjects // sites, scenario.trials)) < chances)))
    return frame


def drawn_rows(frame: Frame, scenario: Scenario, random: np.random.Generator) -> Iterator[tuple[object, ...]]:
    for stratum, (sites, taken) in enumerate(zip(frame, scenario.taken, strict=True)):
        for site in random.choice(len(sites), scenario.sites or 1, replace=False):
            subjects = sites[site]
            for subject in random.choice(len(subjects), min(taken, len(subjects)), replace=False):
                for outcome in subjects[subject]:
                    yield stratum, f"{stratum}-{site}", len(sites), f"{stratum}-{subject}", len(subjects), outcome


def design_of(scenario: Scenario, file: str) -> dict[str, Any]:
    """The file is like a draw's, whose columns give the stages and the weights."""
    design = {"design": "multistage" if scenario.sites else "stratified"}
    stated = {"population": scenario.population} if scenario.population else {}
    return design | stated | {"collected": {"file": file, "outcome": "outcome"}}


def run_scenario(bench: Bench, scenario: Scenario, studies: int) -> Outcomes:
    random, outcomes = bench.random(scenario), Outcomes()
    outcomes.bounds["Estimate"] = (SHORT.get(scenario, 0.93), 1)
    names = ("stratum", "site", "site_of", "subject", "subject_of", "outcome")
    for _ in range(0, studies, BATCH):
        frame = simulated_frame(scenario, random)
        truth = float(np.mean(np.concatenate([site for sites in frame for site in sites])))
        for study in STUDIES:
            columns = zip(names, zip(*drawn_rows(frame, scenario, random), strict=True), strict=True)
            bench.write_table(f"{study}.csv", **{n: c for n, c in columns if scenario.sites or "site" not in n})
        results = bench.run(
            {
                "designs": {study: design_of(scenario, f"{study}.csv") for study in STUDIES},
                # A finite population's rate may be the bound itself, which then rightly passes.
                "requirements": {f"Estimate:{s}": {"design": s, "at_most": truth * (1 - 1e-9)} for s in STUDIES},
            }
        )
        outcomes.add(results, {})
        for row in results["designs"]:
            if (row["stratum"], row["output"]) == ("all", "estimate"):
                outcomes.add_interval("Estimate", row, truth)
    return outcomes


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows = [([*one.cells(), str(studies)], run_scenario(bench, one, studies)) for one, studies in scenarios.items()]
    print_outcomes(bench, "Surveys", ["Errors", "Subjects", "Trials each", "Population", "Studies"], rows)
