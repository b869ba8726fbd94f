"""The Python package on data in memory, beside one call of scikit-learn's `roc_auc_score` and beside the command."""

import logging
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

BUILD = Path(sys.argv[1])
sys.path.insert(0, str(BUILD / "python"))
import matchbench as mb  # noqa: E402


def seconds(call: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def row(title: str, ours: float, rival: str, theirs: float, target: float) -> bool:
    print(f"| {title} | {ours:.4f} s | {rival} | {theirs:.4f} s | {theirs / ours:.2f}x | {target}x |", flush=True)
    return theirs / ours >= target


def scores_row(count: int, mated_share: float, runs: int, target: float) -> bool:
    draw = np.random.default_rng(0)
    mated = draw.random(count) < mated_share
    scores = draw.normal(size=count) + 2.5 * mated
    assert np.isclose(mb.evaluate(scores=scores, mated=mated).value("auc.auc"), roc_auc_score(mated, scores))
    ours = seconds(lambda: mb.evaluate(scores=scores, mated=mated).value("auc.auc"), runs)
    theirs = seconds(lambda: roc_auc_score(mated, scores), runs)
    return row(f"{count:,} scores, {mated_share:.0%} mated", ours, "`roc_auc_score`", theirs, target)


def embeddings_row(count: int) -> bool:
    draw = np.random.default_rng(0)
    subjects = np.arange(count) // 4
    vectors = (draw.normal(size=(count // 4, 512))[subjects] + 2 * draw.normal(size=(count, 512))).astype("f4")
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "e.npy"), vectors)
        np.save(Path(folder, "y.npy"), subjects)
        command = [str(BUILD / "bin" / "matchbench"), "eval", "e.npy", "--samples", "y.npy"]
        theirs = seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True), 3)
    ours = seconds(lambda: mb.evaluate(embeddings=vectors, subjects=subjects), 3)
    return row(f"All pairs of {count:,} embeddings", ours, "`matchbench eval`", theirs, 1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print("| Data | `evaluate` | Rival | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
    met = [scores_row(6000, 0.5, 51, 0.1), *(scores_row(10**7, share, 3, 5) for share in (0.01, 0.5))]
    sys.exit(not all([*met, embeddings_row(10000)]))
