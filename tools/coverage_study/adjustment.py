"""A gap in FNMR between two cohorts that differ in their mix of the sexes, with `adjust_for`."""

from dataclasses import dataclass

import numpy as np

from .outcomes import Outcomes, print_outcomes
from .populations import MODELS, subjects_of_samples
from .running import BATCH, REPLICATES, SIDES, STUDIES, Bench

# What is added to a mated score, by cohort and then by sex.
SHIFTS = np.array([[-1.0, -0.3], [-0.7, 0.0]])


@dataclass(frozen=True)
class Scenario:
    population: str
    strata: tuple[int, int]  # The first cohort's subjects of each sex. The second has them the other way round.
    samples: int
    fnmr: float  # Of the best stratum.

    def cells(self) -> list[str]:
        return [self.population, "{} + {}".format(*self.strata), str(self.samples), f"{100 * self.fnmr:g}%"]


FULL = {
    Scenario(name, strata, samples, fnmr): 300
    for name, strata, samples in (("strong", (40, 10), 3), ("skewed", (40, 10), 3), ("strong", (95, 5), 1))
    for fnmr in (0.01, 0.1)
}
QUICK = {Scenario("strong", (95, 5), 1, 0.01): 150}


def run_scenario(bench: Bench, scenario: Scenario, studies: int) -> Outcomes:
    random, outcomes, people = bench.random(scenario), Outcomes(), MODELS[scenario.population]
    threshold = people.threshold_for_fnmr(scenario.fnmr)
    # Pooled, the two cohorts have as many of one sex as of the other.
    first, second = (sum(people.fnmr(threshold - shift) for shift in shifts) / 2 for shifts in SHIFTS)
    subjects = subjects_of_samples(random, 2 * sum(scenario.strata), scenario.samples)
    cohort, sex = np.divmod(np.repeat(np.arange(4), [*scenario.strata, *scenario.strata[::-1]])[subjects], 2)
    bench.write_sides(subjects, cohort=cohort, sex=sex)
    shifts = (subjects[:, None] == subjects) * SHIFTS[cohort, sex].astype(np.float32)
    gap = {"difference": "at.fnmr", "cohorts": ["cohort=0", "cohort=1"], "adjust_for": ["sex"]}
    experiment = {
        "systems": {name: {"scores": f"{name}.npy", **SIDES} for name in STUDIES},
        "metrics": {"at": {"metric": "rates_at_threshold", "options": {"threshold": threshold}}},
        "comparisons": {name: gap | {"system": name} for name in STUDIES},
        "requirements": {
            f"{label}:{name}": {"comparison": name, side: first - second}
            for label, side in (("Gap at most", "at_most"), ("Gap at least", "at_least"))
            for name in STUDIES
        },
        "intervals": {"replicates": REPLICATES},
    }
    truths = {
        ("difference", "difference"): ("Gap", first - second),
        ("cohort=0", "adjusted"): ("Worse cohort", first),
        ("cohort=1", "adjusted"): ("Better cohort", second),
    }
    for batch in range(0, studies, BATCH):
        for name in STUDIES:
            np.save(bench.folder / f"{name}.npy", people.scores(random, subjects[:, None], subjects) + shifts)
        results = bench.run(experiment | {"seed": bench.seed + batch})
        outcomes.add(results, {})
        for row in results["comparisons"]:
            if known := truths.get((row["term"], row["output"])):
                outcomes.add_interval(known[0], row, known[1])
    return outcomes


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows = [([*one.cells(), str(studies)], run_scenario(bench, one, studies)) for one, studies in scenarios.items()]
    header = ["Population", "Subjects a cohort", "Samples a side", "Lowest FNMR", "Studies"]
    print_outcomes(bench, "Adjusted gaps", header, rows)
