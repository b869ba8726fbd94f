"""Runs 10^10 pairs of embeddings with intervals in 2 GiB, and checks the counts, which pass 2^32."""

import csv
import json
import sys
import tempfile
from pathlib import Path

from features import BY_GROUP, LOW_FMR, vectors
from timing import arguments, print_header, print_row, timed

RUNS = {
    "FMR 1e-4": LOW_FMR,
    "AUC, and FMRs 1e-4 and 0.5": LOW_FMR
    | {"auc": {"metric": "auc"}, "half": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.5}}},
}


def counts_are_right(folder: Path) -> bool:
    samples = len((folder / "samples.csv").read_text().splitlines()) - 1
    mated = samples // 4 * 6 + samples % 4 * (samples % 4 - 1) // 2
    non_mated = samples * (samples - 1) // 2 - mated
    with open(folder / "results/metrics.csv", newline="") as file:
        found = {
            (row["metric"], row["output"]): float(row["value"])
            for row in csv.DictReader(file)
            if row["cohort"] == "all"
        }
    # Scores in float32 tie, so a threshold may stop a little short of what it is allowed.
    allowances = [
        (non_mated // share, found[name, "false_matches"])
        for name, share in (("low", 10**4), ("half", 2))
        if (name, "fmr") in found
    ]
    exact = (found["counts", "mated"], found["counts", "non_mated"]) == (mated, non_mated)
    return exact and all(0 <= allowed - made < 10 for allowed, made in allowances)


def main() -> bool:
    build, names = arguments(__doc__, RUNS)
    print_header("10^10 pairs of 512 dimensions", "Time", "Peak MiB", "Counts")
    passed = True
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            experiment = vectors(folder, 10**10, 512, metrics=RUNS[name]) | BY_GROUP
            (folder / "study.yaml").write_text(json.dumps(experiment))
            command = ["run", "study.yaml", "--out", "results", "--memory", "2GiB"]
            timing = timed([build / "bin/matchbench", *command], folder)
            right = counts_are_right(folder)
        print_row(name, f"{timing.seconds:.1f} s", f"{timing.mebibytes:.0f}", "right" if right else "WRONG")
        passed = passed and right and timing.mebibytes < 2048
    return passed


if __name__ == "__main__":
    sys.exit(not main())
