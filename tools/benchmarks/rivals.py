"""Times each workload beside its rival, turn about, and checks that their figures agree.

Exits with 1 if a figure differs or a ratio is missed.
"""

import csv
import json
import math
import sys
import tempfile
from pathlib import Path
from statistics import median

import workloads
from timing import Timing, arguments, print_header, print_row, timed

# The ratio to reach, and the largest difference allowed in a figure.
TARGETS = {
    "w1": (2, 2e-4),  # The rival parses to float32.
    "w2": (4, 1e-9),
    "w3": (2, 2e-3),  # The two fit on different pairs.
    "w4": (3.5, 2e-4),  # Sums of float32 in another order.
    "w5": (4, 1.2e-3),  # Other draws, and a beta interval for percentiles.
    "w6": (5, 2e-4),
}


def largest_difference(rival: str, table: Path) -> float:
    with open(table, newline="") as file:
        rows = {
            (row["system"], row["cohort"], row["metric"]): row
            for row in csv.DictReader(file)
            if row["output"] in ("auc", "eer", "fnmr")
        }
    gaps = []
    for system, cohorts in json.loads(rival).items():
        for cohort, figures in cohorts.items():
            for figure, value in figures.items():
                metric, _, column = figure.partition(" ")
                gaps.append(abs(float(rows[system, cohort, metric][column or "value"] or "inf") - value))
    return max(gaps, default=math.inf)


def product(build: Path, data: Path, name: str, scratch: str, *flags: str) -> Timing:
    command = ["eval", "w1.csv", "--by", "cohort"] if name == "w6" else ["run", f"{name}.yaml", "--no-report"]
    return timed(
        [
            build / "bin/matchbench",
            *command,
            "--out",
            f"{scratch}/out",
            "--cache",
            f"{scratch}/cache",
            "--quiet",
            *flags,
        ],
        data,
    )


def compare(build: Path, data: Path, name: str) -> bool:
    target, tolerance = TARGETS[name]
    ours, theirs, alone, differences = [], [], [], []
    for _ in range(2 if name == "w6" else 7):
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as other:
            theirs.append(timed([sys.executable, Path(__file__).with_name("scripts.py"), name], data))
            ours.append(product(build, data, name, scratch))
            alone.append(product(build, data, name, other, "--threads", "1"))
            differences.append(largest_difference(theirs[-1].output, Path(scratch, "out/metrics.csv")))
    ratio, gain = (median(slow.seconds / fast.seconds for fast, slow in zip(ours, side)) for side in (theirs, alone))
    costs = [
        f"{median(run.seconds for run in side):.3f} s, {max(run.mebibytes for run in side):.0f} MiB"
        for side in (ours, theirs)
    ]
    agree = max(differences) <= tolerance
    print_row(
        name,
        *costs,
        f"{ratio:.1f}x",
        f"{target}x",
        f"{gain:.2f}x",
        "agree" if agree else f"DIFFER by {max(differences):.1e}",
    )
    return agree and ratio >= target


def main() -> bool:
    build, names = arguments(__doc__, TARGETS)
    data = build / "benchmark"
    if not (data / "w5.yaml").exists():
        workloads.write_all(data)
    print_header("Workload", "matchbench", "Rival", "Ratio", "Target", "All threads over one", "Figures")
    return all([compare(build, data, name) for name in names])


if __name__ == "__main__":
    sys.exit(not main())
