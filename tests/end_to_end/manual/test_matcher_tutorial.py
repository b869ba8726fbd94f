"""The vendor's tutorial, followed on the ORL faces, against figures that are computed without the program."""

import numpy as np
import pytest
from harness import ROOT, LongTable, real_data
from images import needs_plugin
from manual import follow
from PIL import Image
from scipy import stats
from scipy.spatial.distance import pdist


def auc(size, distance):
    files = [real_data("orl-faces") / f"s{i + 1}" / f"{j + 1}.pgm" for i in range(40) for j in range(10)]
    scores = -pdist([np.asarray(Image.open(file).resize(size), float).ravel() for file in files], distance)
    mated = pdist(np.arange(400)[:, None] // 10) == 0
    return stats.mannwhitneyu(scores[mated], scores[~mated]).statistic / mated.sum() / (~mated).sum()


def test_each_form_of_matcher_leads_to_a_report_with_the_right_figures(bench):
    needs_plugin("onnx")
    follow(bench, ROOT / "docs" / "tutorials" / "matcher.md")
    folders = ("results", "onnx", "programs", "again")
    assert all((bench.folder / folder / "report.html").exists() for folder in folders)
    python, onnx, programs, again = (LongTable(bench.folder / folder / "metrics.csv") for folder in folders)

    assert python.value("pixels", "all", "auc", "auc") == pytest.approx(auc((23, 28), "correlation"), abs=1e-6)
    assert len(again) > 10 and all(row["value"] == python[key]["value"] for key, row in again.items())
    assert programs.value("scripts", "all", "auc", "auc") == pytest.approx(auc((12, 14), "euclidean"))
    # ONNX Runtime's own figures, from Python, on faces with ten black columns a side.
    assert onnx.value("net", "all", "auc", "auc") == pytest.approx(0.988168, abs=1e-6)
    assert onnx.value("net", "all", "fnmr_at_1e-3", "false_non_matches") == 477
