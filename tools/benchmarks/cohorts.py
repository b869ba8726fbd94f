"""Times the same pairs without cohorts and with many, on default settings, and prints the manual's table."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from inputs import embeddings, matrix_system, score_matrix
from timing import arguments, print_header, print_row, timed

ATTRIBUTES = {"race": 4, "sex": 2, "age": 5, "site": 30}
GROUPINGS = {"three groupings of 4, 2 and 5": ["race", "sex", "age"], "30 cohorts": ["site"]}
CASES = {
    f"{source}, {name}": (source, grouping)
    for source in ("matrix", "embeddings")
    for name, grouping in GROUPINGS.items()
}


def write_subjects(folder: Path, table: str) -> None:
    subjects = sorted({line.split(",")[1] for line in (folder / table).read_text().splitlines()[1:]})
    labels = np.random.default_rng(3).integers(list(ATTRIBUTES.values()), size=(len(subjects), len(ATTRIBUTES)))
    rows = (f"{subject},{','.join(f'v{label}' for label in own)}\n" for subject, own in zip(subjects, labels))
    (folder / "subjects.csv").write_text(f"subject,{','.join(ATTRIBUTES)}\n" + "".join(rows))


def experiment(folder: Path, source: str) -> dict[str, Any]:
    """10^8 pairs of a matrix, or 8 x 10^8 of embeddings."""
    if source == "matrix":
        study = {"systems": {"s": matrix_system(folder, score_matrix(10**8))}}
    else:
        study = embeddings(folder, 8 * 10**8, 512)
    write_subjects(folder, "probes.csv" if source == "matrix" else "samples.csv")
    return study | {"subjects": "subjects.csv"}


def seconds(build: Path, folder: Path, study: dict[str, Any]) -> float:
    (folder / "study.yaml").write_text(json.dumps(study))
    command = [build / "bin/matchbench", "run", "study.yaml", "--quiet", "--cache", "cache"]
    return min(timed(command, folder).seconds for _ in range(2))


def main() -> None:
    build, names = arguments(__doc__, CASES)
    print_header("Pairs and cohorts", "Without cohorts", "With them", "Cost")
    for name in names:
        source, grouping = CASES[name]
        with tempfile.TemporaryDirectory() as scratch:
            study = experiment(Path(scratch), source)
            without = seconds(build, Path(scratch), study)
            grouped = seconds(build, Path(scratch), study | {"cohorts": grouping})
        print_row(name, f"{without:.2f} s", f"{grouped:.2f} s", f"{grouped / without:.1f}x")


if __name__ == "__main__":
    main()
