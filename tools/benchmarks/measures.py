"""Times the measures of likelihood ratios, retrieval and quality beside scripts, on simulated data.

Exits with 1 if a figure differs or the product is not twice as fast.
"""

import csv
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from inputs import rng
from timing import all_pass, arguments, bare_run, print_header, print_row, race

Experiment = dict[str, Any]


def likelihood_ratios(folder: Path, pairs: int, metric: str) -> Experiment:
    random = rng()
    np.save(folder / "mated.npy", random.normal(7, 4.5, pairs // 50))
    np.save(folder / "non_mated.npy", random.normal(-9, 4, pairs))
    return {
        "systems": {"s": {"scores": {"mated": "mated.npy", "non_mated": "non_mated.npy"}}},
        "metrics": {"m": {"metric": metric}},
    }


def gallery(folder: Path, times: int, metric: str) -> Experiment:
    """As Market-1501, with 750 people and six cameras, and `times` as many pairs."""
    random, scale = rng(), math.sqrt(times)
    subjects = {}
    for side, count in (("probes", round(3368 * scale)), ("references", round(15913 * scale))):
        subjects[side] = np.arange(count) * round(750 * scale) // count
        columns = {"id": [f"{side[0]}{i}" for i in range(count)], "subject": subjects[side]}
        pl.DataFrame(columns | {"camera": random.integers(6, size=count)}).write_csv(folder / f"{side}.csv")
    scores = random.standard_normal((len(subjects["probes"]), len(subjects["references"])), np.float32)
    for row, subject in zip(scores, subjects["probes"]):
        row[subjects["references"] == subject] += random.normal(4.2, 0.7)
    np.save(folder / "scores.npy", scores)
    return {
        "systems": {"s": {"scores": "scores.npy", "probes": "probes.csv", "references": "references.csv"}},
        "pairs": {"exclude_mated": ["camera"]},
        "metrics": {"m": {"metric": metric}},
    }


def qualities(folder: Path, pairs: int, metric: str) -> Experiment:
    """The ten pairs among each person's five samples."""
    random = rng()
    quality = random.normal(50, 15, pairs // 2).round(4)
    ids = pl.Series([f"s{i // 5}_{i % 5}" for i in range(len(quality))])
    pl.DataFrame({"id": ids, "subject": np.arange(len(ids)) // 5, "quality": quality}).write_csv(folder / "samples.csv")
    first, second = (np.add.outer(np.arange(0, len(ids), 5), side).ravel() for side in np.triu_indices(5, 1))
    scores = random.normal(0.2 + np.minimum(quality[first], quality[second]) / 120, 0.1).round(6)
    pl.DataFrame({"probe_id": ids[first], "reference_id": ids[second], "score": scores}).write_csv(folder / "pairs.csv")
    return {
        "samples": "samples.csv",
        "systems": {"s": {"scores": "pairs.csv"}},
        "metrics": {"m": {"metric": metric, "options": {"threshold": 0.3}, "quality": "quality"}},
    }


# What makes each measure's input, and its two sizes.
MEASURES: dict[str, tuple[Callable[[Path, int, str], Experiment], tuple[int, int]]] = {
    "cllr": (likelihood_ratios, (10**5, 2 * 10**7)),
    "actual_dcf": (likelihood_ratios, (10**5, 2 * 10**7)),
    "mean_average_precision": (gallery, (1, 10)),
    "error_versus_discard": (qualities, (10**4, 2 * 10**6)),
}


def compare(build: Path, folder: Path, name: str, size: int) -> bool:
    experiment = MEASURES[name][0](folder, size, name)
    script = [sys.executable, Path(__file__).with_name("measure_scripts.py"), name]
    result = race(bare_run(build, folder, "out", experiment), script, folder)
    with open(folder / "out/metrics.csv", newline="") as file:
        values = {row["output"]: row["value"] for row in csv.DictReader(file) if row["metric"] == "m"}
    expected = json.loads(result.rival_output)
    agree = all(math.isclose(float(values[output]), value) for output, value in expected.items())
    print_row(name, f"{size:,}", *result.cells, "agree" if agree else "DIFFER")
    return agree and result.ratio >= 2


def main() -> bool:
    build, names = arguments(__doc__, MEASURES)
    print_header("Measure", "Size", "matchbench", "Rival", "Ratio", "Figures")
    return all_pass(compare, build, ((name, size) for name in names for size in MEASURES[name][1]))


if __name__ == "__main__":
    sys.exit(not main())
