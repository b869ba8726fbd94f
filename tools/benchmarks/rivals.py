"""Times each workload beside its rival, turn about, checks that their figures agree, and prints the manual's table.

Exits with 1 if a figure differs or a ratio is missed.
"""

import csv
import json
import math
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

import workloads
from timing import Timing, arguments, print_header, print_row, timed


class Workload(NamedTuple):
    what: str
    target: float
    tolerance: float = 2e-4  # The largest difference allowed in a figure. Most rivals round scores otherwise.
    defaults: bool = False  # Whether the product runs with its default intervals and report.


WORKLOADS = {
    "w1": Workload("AUC, EER and FNMR by cohort from a CSV file of 10 million pairs", 2),
    "w2": Workload("The same from a 10,000 x 10,000 matrix", 4, 1e-9),
    "w3": Workload("The same for two fusions of 13 matrices", 2, 2e-3),  # The two fit on different pairs.
    "w4": Workload("FNMR at FMR 1e-4 and below on 800 million pairs of embeddings", 3.5),
    "w4-avx2": Workload("The same, with both sides held to AVX2", 2),
    "w5": Workload("1,000 bootstrap replicates on w2", 4, 1.2e-3),  # Other draws, and a beta interval.
    "w6": Workload("`eval` on w1's file, against pandas and scikit-learn", 5, defaults=True),
    "w7": Workload("The default metrics by cohort on w4's embeddings", 2, defaults=True),
    "w8": Workload("15 million listed pairs of templates, as in IJB-C", 2, defaults=True),
    "w9": Workload("10,000 searches of a gallery of 100,000 embeddings", 3, 5e-4, defaults=True),
    "w10": Workload("2.4 million VoxCeleb trials joined to Kaldi scores", 2, defaults=True),
    "w11": Workload("A weak matcher on 200 million pairs, 2 million of them mated", 2, defaults=True),
}
NUMPY_AVX2 = {"NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}
ALL_AVX2 = NUMPY_AVX2 | {"OPENBLAS_CORETYPE": "Haswell", "MATCHBENCH_NO_AVX512": "1"}


def largest_difference(rival: str, table: Path) -> float:
    with open(table, newline="") as file:
        rows = {
            (row["system"], row["cohort"], row["metric"]): row
            for row in csv.DictReader(file)
            if row["output"] in ("auc", "eer", "fnmr", "rate", "fnir")
        }
    gaps = []
    for system, cohorts in json.loads(rival).items():
        for cohort, figures in cohorts.items():
            for figure, value in figures.items():
                metric, _, column = figure.partition(" ")
                gaps.append(abs(float(rows[system, cohort, metric][column or "value"] or "inf") - value))
    return max(gaps, default=math.inf)


def product(build: Path, data: Path, name: str, scratch: str, *flags: str) -> Timing:
    stem, _, avx2 = name.partition("-")
    command = ["eval", "w1.csv", "--by", "cohort"] if name == "w6" else ["run", f"{stem}.yaml"]
    command += [] if WORKLOADS[name].defaults else ["--no-report"]
    command += ["--out", f"{scratch}/out", "--cache", f"{scratch}/cache", "--quiet", *flags]
    return timed([build / "bin/matchbench", *command], data, ALL_AVX2 if avx2 else {})


def rival(data: Path, name: str, settings: dict[str, str]) -> Timing:
    stem = name.partition("-")[0]
    script = Path(__file__).with_name("scripts.py" if int(stem[1:]) <= 6 else "field_scripts.py")
    return timed([sys.executable, script, stem], data, settings)


def compare(build: Path, data: Path, name: str) -> bool:
    workload = WORKLOADS[name]
    # On some processors numpy sorts faster without AVX-512, so the rival tries both.
    choices = [ALL_AVX2] if name.endswith("avx2") else [{}] if name == "w6" else [{}, NUMPY_AVX2]
    settings = min(choices, key=lambda choice: rival(data, name, choice).seconds) if choices[1:] else choices[0]
    ours, theirs, alone, differences = [], [], [], []
    for _ in range(int(os.environ.get("MATCHBENCH_BENCHMARK_RUNS", 2 if name == "w6" else 5))):
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as other:
            theirs.append(rival(data, name, settings))
            ours.append(product(build, data, name, scratch))
            alone.append(product(build, data, name, other, "--threads", "1"))
            differences.append(largest_difference(theirs[-1].output, Path(scratch, "out/metrics.csv")))
    ratio, gain = (median(slow.seconds / fast.seconds for fast, slow in zip(ours, side)) for side in (theirs, alone))
    costs = [
        f"{median(run.seconds for run in side):.2f} s, {max(run.mebibytes for run in side):.0f} MiB"
        for side in (ours, theirs)
    ]
    agree = max(differences) <= workload.tolerance
    figures = "agree" if agree else f"DIFFER by {max(differences):.1e}"
    print_row(name, workload.what, *costs, f"{ratio:.1f}x", f"{workload.target}x", f"{gain:.2f}x", figures)
    return agree and ratio >= workload.target


def main() -> bool:
    build, names = arguments(__doc__, WORKLOADS)
    data = Path(os.environ.get("MATCHBENCH_BENCHMARK_DATA", build / "benchmark"))
    if not (data / "w11.yaml").exists():
        workloads.write_all(data)
    print_header("", "Workload", "matchbench", "Rival", "Ratio", "Target", "All threads over one", "Figures")
    return all([compare(build, data, name) for name in names])


if __name__ == "__main__":
    sys.exit(not main())
