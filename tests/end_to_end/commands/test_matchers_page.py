"""The manual's page on matchers, followed on the ORL faces."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, LongTable, real_data
from images import needs_plugin
from PIL import Image
from scipy import stats
from test_manual import BLOCK

PAGE = (ROOT / "docs" / "matchers.md").read_text()


def follow(bench, title, subjects=40):
    """Returns the metrics and the EER that the section quotes."""
    section = PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]
    (bench.folder / "orl").mkdir(exist_ok=True)
    for name in {f"s{i + 1}" for i in range(subjects)} - set(os.listdir(bench.folder / "orl")):
        (bench.folder / "orl" / name).symlink_to(real_data("orl-faces") / name)
    environment = bench.environment | {"PATH": f"{PROGRAM.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for mark, name, _, text in BLOCK.findall(section):
        if mark == "file":
            (bench.folder / name).write_text(text)
        elif "test_matchers_page.py" in name:
            subprocess.run(["bash", "-ec", text], cwd=bench.folder, env=environment, check=True)
    assert (bench.folder / "results" / "report.html").exists()
    return LongTable(bench.folder / "results" / "metrics.csv"), re.findall(r"EER is ([\d.]+)%", section)


def auc(subjects, size, score):
    files = [(i, real_data("orl-faces") / f"s{i + 1}" / f"{j + 1}.pgm") for i in range(subjects) for j in range(10)]
    scores = score(np.array([np.asarray(Image.open(file).resize(size), float).ravel() for _, file in files]))
    mated = np.array([a[0] == b[0] for a, b in itertools.combinations(files, 2)])
    scores = scores[np.triu_indices(len(files), 1)]
    return stats.mannwhitneyu(scores[mated], scores[~mated]).statistic / mated.sum() / (~mated).sum()


def test_the_python_class_and_its_saved_scores(bench):
    metrics, (eer,) = follow(bench, "A Python class")
    assert metrics.value("pixels", "all", "auc", "auc") == pytest.approx(auc(40, (23, 28), np.corrcoef), abs=1e-6)
    assert f"{100 * metrics.value('pixels', 'all', 'eer', 'eer'):.1f}" == eer
    follow(bench, "Saving scores and embeddings")
    again = LongTable(bench.folder / "again" / "metrics.csv")
    assert len(again) > 10 and all(row["value"] == metrics[key]["value"] for key, row in again.items())


def test_the_onnx_model(bench):
    needs_plugin("onnx")
    (bench.folder / "MobileFaceNet.onnx").symlink_to(real_data("mobilefacenet") / "MobileFaceNet.onnx")
    metrics, (eer,) = follow(bench, "An ONNX model")
    # ONNX Runtime's own figures, from Python, on faces with ten black columns a side.
    assert metrics.value("net", "all", "auc", "auc") == pytest.approx(0.988168, abs=1e-6)
    assert metrics.value("net", "all", "fnmr_at_1e-3", "false_non_matches") == 477
    assert f"{100 * metrics.value('net', 'all', 'eer', 'eer'):.1f}" == eer


def test_the_two_programs_on_some_of_the_faces(bench):
    metrics, _ = follow(bench, "Two programs", 3)
    expected = auc(3, (12, 14), lambda rows: -np.linalg.norm(rows[:, None] - rows, axis=2))
    assert metrics.value("scripts", "all", "auc", "auc") == pytest.approx(expected)
