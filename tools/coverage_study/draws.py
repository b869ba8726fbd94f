"""The program's own draws from a real frame: the schools of California, in districts of 1 to 552."""

from dataclasses import dataclass
from typing import Any

from .running import Bench

DESIGNS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "stratified": ({"size": 200}, {"by": "stype"}),
    "multistage": ({"budget": 1000, "site_cost": 20}, {"clusters": "dnum"}),
}


@dataclass(frozen=True)
class Scenario:
    design: str
    outcome: str

    def cells(self) -> list[str]:
        return [self.design, self.outcome]


FULL = {Scenario(design, outcome): 2000 for design in DESIGNS for outcome in ("api00", "meals", "sch.wide")}
QUICK: dict[Scenario, int] = {}


def report(bench: Bench, scenarios: dict[Scenario, int]) -> None:
    rows = []
    for scenario, draws in scenarios.items():
        options, keys = DESIGNS[scenario.design]
        frame = {"file": str(bench.data / "survey" / "apipop.csv"), "unit": "cds", "outcome": scenario.outcome}
        design = {"design": scenario.design, "options": options, "frame": frame | keys, "repeats": draws}
        results = bench.run({"seed": bench.seed, "designs": {"schools": design}})
        found = {row["output"]: row["value"] for row in results["designs"] if row["stratum"] == "all"}
        covered = [draw < round(found["interval_coverage"] * draws) for draw in range(draws)]
        rows.append([*scenario.cells(), str(found["drawn"]), str(draws), bench.rate(covered, 0.93)])
    bench.print_table("Draws of schools: coverage", ["Design", "Column", "Schools", "Draws", "Estimate"], rows)
