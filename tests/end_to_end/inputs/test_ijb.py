"""IJB templates with InsightFace's flipped features and detector scores."""

import numpy as np
import pytest
from naive import Roc

FILES = ["e.npy", "--templates", "media.txt", "--truth", "labels.txt", "--fmr", "0.1"]
TEMPLATES, MEDIA = np.repeat(np.arange(12), 5), np.tile([0, 0, 0, 1, 2], 12)
PAIRS = [(a, b, int(a // 2 == b // 2)) for a in range(12) for b in range(a)]


def write_images(bench):
    """Each row holds an image's 64 features and then its mirror's. Gives the rows and the detector's scores."""
    draw = np.random.default_rng(2)
    features = draw.normal(size=(6, 64))[TEMPLATES // 2] + 4 * draw.normal(size=(60, 64))
    rows = np.hstack([features, features + draw.normal(size=features.shape)])
    weights = draw.uniform(0.05, 1, 60).round(3)
    np.save(bench.folder / "e.npy", rows)
    for name, lines in {
        "labels.txt": (f"{a} {b} {mated}" for a, b, mated in PAIRS),
        "media.txt": (f"{i}.jpg {TEMPLATES[i]} {MEDIA[i]}" for i in range(60)),
        "points.txt": (f"{i}.jpg {' '.join(['41.5'] * 10)} {weights[i]}" for i in range(60)),
    }.items():
        (bench.folder / name).write_text("\n".join(lines) + "\n")
    return rows, weights


def check(run, images):
    pooled = np.array([sum(images[(TEMPLATES == t) & (MEDIA == m)].mean(0) for m in range(3)) for t in range(12)])
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
    roc = Roc(*([pooled[a] @ pooled[b] for a, b, mated in PAIRS if mated == wanted] for wanted in (1, 0)))
    (threshold,) = (row["value"] for key, row in run.metrics.items() if key[3] == "threshold")
    assert threshold == pytest.approx(roc.threshold_for("0.1"), abs=1e-12)


def test_flipped_features_are_added_and_weighted_by_the_detector(bench):
    rows, weights = write_images(bench)
    run = bench.eval(*FILES, "--flipped", "--detector-scores", "points.txt")
    check(run, (rows[:, :64] + rows[:, 64:]) * weights[:, None])


def test_rows_with_two_alike_halves_stop_the_run_until_it_is_said_what_they_are(bench):
    rows, _ = write_images(bench)
    assert "--not-flipped" in bench.eval(*FILES, status=2).stderr
    check(bench.eval(*FILES, "--not-flipped"), rows)


def test_detector_scores_must_fit_the_embeddings(bench):
    write_images(bench)
    (bench.folder / "short.txt").write_text("0.jpg 0.9\n1.jpg 0.8\n")
    stopped = bench.eval(*FILES, "--flipped", "--detector-scores", "short.txt", status=2)
    assert "2 detector scores for 60 embeddings" in stopped.stderr
