"""What the tests of image matchers share."""

import io

import numpy as np
import pytest
from harness import BUILD, read_csv, write_csv
from PIL import Image


def needs_plugin(name):
    if not (BUILD / "lib" / "matchbench" / f"{name}.so").exists():
        pytest.skip(f"{name} is not built")


def encoded(pixels, kind, **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.asarray(pixels, np.uint8))).save(
        file, kind, **options
    )
    return file.getvalue()


def scores_of(bench, matcher, files, pairs, status=0):
    """The run of some listed pairs of files, and their scores, with None for a failure."""
    for name, content in files.items():
        (bench.folder / name).write_bytes(content)
    # An evaluation needs a mated pair.
    samples = [*((name, name, name) for name in files), ("twin", pairs[0][1], pairs[0][1])]
    write_csv(bench.folder / "samples.csv", ["id", "subject", "path"], samples)
    write_csv(bench.folder / "pairs.csv", ["probe_id", "reference_id"], [*pairs, ("twin", pairs[0][1])])
    experiment = {
        "samples": "samples.csv",
        "pairs": {"list": "pairs.csv"},
        "systems": {"m": matcher},
        "intervals": "none",
    }
    run = bench.run(experiment, "--save-scores", status=status)
    rows = read_csv(run.out / "scores" / "m.csv") if status == 0 else []
    scores = {(row["probe_id"], row["reference_id"]): float(row["score"]) if row["score"] else None for row in rows}
    return run, [scores[tuple(pair)] for pair in pairs if status == 0]
