"""The quick coverage study, and the truth that it measures against."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
from harness import PROGRAM, ROOT

TOOL = ROOT / "tools" / "coverage"


@pytest.mark.parametrize("effects", ["weak", "strong", "skewed"])
def test_the_integrated_truth_matches_the_scores_drawn(effects):
    model = runpy.run_path(str(TOOL))["MODELS"][effects]
    random = np.random.default_rng(1)
    scores = np.array([model.scores(random, 10, 2) for _ in range(4000)]).reshape(-1, 10, 2, 10, 2)
    same = np.broadcast_to(np.eye(10, dtype=bool)[:, None, :, None], scores.shape)
    mated, non_mated = np.sort(scores[same]), np.sort(scores[~same])
    missed = np.arange(mated.size) / mated.size
    above = 1 - np.searchsorted(non_mated, mated) / non_mated.size
    drawn = {
        "FMR": np.mean(non_mated >= 2),
        "FNMR": np.mean(mated < 2),
        "FNMR at FMR": np.mean(above > 0.02),
        "EER": np.maximum(missed, above).min(),
        "AUC": 1 - above.mean(),
        "Rank 1": np.mean(scores.max(axis=4).argmax(axis=3) == np.arange(10)[:, None]),
    }
    errors = {name: min(rate, 1 - rate) for name, rate in model.truth(10, 2).items()}
    assert {name: min(rate, 1 - rate) for name, rate in drawn.items()} == pytest.approx(errors, rel=0.06)


def test_intervals_cover_the_truth():
    study = subprocess.run([sys.executable, TOOL, "--quick", "--program", PROGRAM], capture_output=True, text=True)
    assert study.returncode == 0, study.stdout + study.stderr
    assert len(study.stdout.splitlines()) == 5
