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
    tables, _, summary = study.stdout.partition("## Summary")
    assert tables.count("## ") == 13
    assert "| FNMR at a target FMR |" in summary


def test_the_summary_has_each_range_and_every_shortfall(tmp_path):
    (tmp_path / "saved.md").write_text(
        "## Rates: coverage\n\n| Population | Studies | FMR | EER | New |\n|---|---|---|---|---|\n"
        "| weak | 50 | 100.0 | 93.0 | 96.0 |\n| strong | 50 | 92.9 |  | 97.0 |\n\n"
        "## Rates: passes at the limit\n\n| Population | Studies | FMR |\n|---|---|---|\n"
        "| weak | 50 | 5.0 |\n| strong | 50 | 10.0 |\n\n"
        "## Rates: width on LFW's list\n\n| Population | FMR |\n|---|---|\n| weak | 1.50 (out of bounds) |\n"
    )
    printed = subprocess.check_output([sys.executable, TOOL, "--summarise", tmp_path / "saved.md"], text=True)
    ranges, _, short = printed.partition("Of 8 results, 3 missed the aim.")
    assert "| FNMR and FMR at a fixed threshold | 92.9 to 100.0 | 5.0 to 10.0 |" in ranges
    assert "| EER, AUC and rank 1 | 93.0 |  |\n| Rates | 96.0 to 97.0 |  |" in ranges
    assert [line.split(" | ")[2] for line in short.splitlines()[4:]] == ["92.9", "10.0", "1.50 (out of bounds)"]
