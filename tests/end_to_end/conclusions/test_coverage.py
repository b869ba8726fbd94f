"""The quick coverage study, and the truth that it measures against."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
from harness import PROGRAM, ROOT, real_data

TOOL = ROOT / "tools" / "coverage"


@pytest.mark.parametrize("name", ["weak", "strong", "skewed", "face-G"])
def test_the_truth_matches_the_scores_drawn(name, monkeypatch):
    monkeypatch.syspath_prepend(TOOL.parent)
    people = importlib.import_module("coverage_study.populations").population(name, real_data("bssr1").parent)
    random, samples = np.random.default_rng(1), 1 if name == "face-G" else 2
    subjects = np.repeat(np.arange(10), samples)
    scores = np.array([people.scores(random, subjects[:, None], subjects) for _ in range(16000 // samples**2)])
    scores = scores.reshape(-1, 10, samples, 10, samples)
    same = np.broadcast_to(np.eye(10, dtype=bool)[:, None, :, None], scores.shape)
    mated, non_mated = np.sort(scores[same]), np.sort(scores[~same])
    missed = np.arange(mated.size) / mated.size
    above = 1 - np.searchsorted(non_mated, mated) / non_mated.size
    drawn = {
        "FMR": np.mean(non_mated >= people.usual_threshold),
        "FNMR": np.mean(mated < people.usual_threshold),
        "FNMR at FMR": np.mean(above > 0.02),
        "EER": np.maximum(missed, above).min(),
        "AUC": 1 - above.mean(),
        "Rank 1": np.mean(scores.max(axis=4).argmax(axis=3) == np.arange(10)[:, None]),
    }
    truth = [
        people.fmr(people.usual_threshold),
        people.fnmr(people.usual_threshold),
        people.fnmr(people.threshold_for_fmr(0.02)),
        people.eer(),
        people.auc(),
        people.rank_1(10, samples),
    ]
    errors = {figure: min(rate, 1 - rate) for figure, rate in zip(drawn, truth)}
    assert {figure: min(rate, 1 - rate) for figure, rate in drawn.items()} == pytest.approx(errors, rel=0.06)


def test_intervals_findings_and_verdicts_keep_their_bounds():
    real_data("bssr1")
    study = subprocess.run([sys.executable, TOOL, "--quick", "--program", PROGRAM], capture_output=True, text=True)
    assert study.returncode == 0, study.stdout + study.stderr
    assert study.stdout.count("## ") == 13
