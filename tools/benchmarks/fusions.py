"""Times `s_norm` beside a script, and `formula` beside `weighted_sum`, on simulated data.

Exits with 1 if a figure differs or a ratio is missed.
"""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from inputs import rng
from timing import all_pass, arguments, bare_run, print_header, print_row, race

Command = Sequence[object]
TOP = 300


def product(build: Path, folder: Path, name: str, experiment: dict[str, Any]) -> Command:
    metrics = {"m": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.01}, "systems": "fused"}}
    return bare_run(build, folder, name, experiment | {"metrics": metrics})


def s_norm(build: Path, folder: Path, samples: int) -> tuple[Command, Command]:
    """As a speaker study: ten samples a person, four trials a sample, and a background of up to 6,000."""
    random, background = rng(), min(samples // 5, 6000)
    rows = np.arange(samples + background)
    people = random.standard_normal((len(rows) // 10, 256), np.float32)
    np.save(folder / "embeddings.npy", people[rows // 10] + 2 * random.standard_normal((len(rows), 256), np.float32))
    roles = np.where(rows < samples, "test", "background")
    pl.DataFrame({"id": rows, "subject": rows // 10, "role": roles}).write_csv(folder / "samples.csv")
    own = rows[:samples]
    others = [own // 10 * 10 + (own + step) % 10 for step in (1, 2)] + [(own + step) % samples for step in (17, 131)]
    trials = np.array([np.tile(own, 4), np.concatenate(others)])
    np.save(folder / "trials.npy", trials)
    pl.DataFrame({"probe_id": trials[0], "reference_id": trials[1]}).write_csv(folder / "trials.csv")
    systems = {
        "net": {"matcher": "embeddings", "options": {"file": "embeddings.npy"}},
        "fused": {"fusion": "s_norm", "of": ["net"], "options": {"top": TOP}, "background": {"role": "background"}},
    }
    experiment = {"samples": "samples.csv", "pairs": {"list": "trials.csv"}, "systems": systems}
    script = [sys.executable, Path(__file__).with_name("s_norm_script.py"), TOP, background]
    return product(build, folder, "ours", experiment), script


def formula(build: Path, folder: Path, people: int) -> tuple[Command, Command]:
    random = rng()
    for side in "pr":
        pl.DataFrame({"id": [f"{side}{i}" for i in range(people)], "subject": range(people)}).write_csv(
            folder / f"{side}.csv"
        )
    inputs = {}
    for name in "abc":
        scores = random.standard_normal((people, people), np.float32)
        scores[np.diag_indices(people)] += 2
        np.save(folder / f"{name}.npy", scores)
        inputs[name] = {"scores": f"{name}.npy", "probes": "p.csv", "references": "r.csv"}

    def fused(name: str, rule: str, **options: object) -> Command:
        fusion = {"fusion": rule, "of": list(inputs), "options": options}
        return product(build, folder, name, {"systems": inputs | {"fused": fusion}})

    typed = fused("ours", "formula", formula="0.5 * a + 0.3 * b + 0.2 * c")
    return typed, fused("theirs", "weighted_sum", weights=[0.5, 0.3, 0.2])


# What makes each rule's two commands, its two sizes, and the least speed against its rival.
RULES = {"s_norm": (s_norm, (5000, 150_000), 2), "formula": (formula, (500, 10_000), 0.5)}


def fnmr(results: Path) -> float:
    with open(results / "metrics.csv", newline="") as file:
        return next(float(row["value"]) for row in csv.DictReader(file) if row["output"] == "fnmr")


def compare(build: Path, folder: Path, name: str, size: int) -> bool:
    make, _, target = RULES[name]
    first, second = make(build, folder, size)
    result = race(first, second, folder)
    other = fnmr(folder / "theirs") if (folder / "theirs").exists() else float(result.rival_output)
    agree = abs(fnmr(folder / "ours") - other) <= 2e-4
    print_row(name, f"{size:,}", *result.cells, f"{target}x", "agree" if agree else "DIFFER")
    return agree and result.ratio >= target


def main() -> bool:
    build, names = arguments(__doc__, RULES)
    print_header("Rule", "Size", "matchbench", "Rival", "Ratio", "Target", "Figures")
    return all_pass(compare, build, ((name, size) for name in names for size in RULES[name][1]))


if __name__ == "__main__":
    sys.exit(not main())
