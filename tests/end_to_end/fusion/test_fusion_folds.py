"""Fusions that are cross-validated by subject."""

import json

import numpy as np
import pytest
from harness import real_data, write_csv

PEOPLE = 60
AUC = {"auc": {"metric": "auc"}}


def auc(mated, others):
    return np.mean((mated[:, None] > others) + (mated[:, None] == others) / 2)


def fold_of(subject, seed, folds):
    """The dealing of matchbench/random.hpp, which must not change: published splits rest on it."""
    golden, word = 0x9E3779B97F4A7C15, 2**64

    def scramble(x):
        for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]:
            x = (x % word ^ x % word >> shift) * factor % word
        return x

    for part in (str(subject), "fold"):
        fnv = 0xCBF29CE484222325
        for byte in part.encode():
            fnv = (fnv ^ byte) * 0x100000001B3 % word
        seed = scramble(scramble(seed + golden) + fnv)
    return scramble(scramble(seed) + golden) * folds >> 64


@pytest.fixture
def matrices(bench):
    rng = np.random.default_rng(8)
    scores = rng.normal(size=(2, PEOPLE, PEOPLE)) * rng.lognormal(0, 0.5, (2, PEOPLE, 1)) + np.eye(PEOPLE)
    for side in "pr":
        write_csv(bench.folder / f"{side}.csv", ["id", "subject"], [(f"{side}{i}", i) for i in range(PEOPLE)])
    return scores * [[[1]], [[30]]]


@pytest.mark.parametrize("layout", ["matrix", "list"])
def test_each_fold_is_scored_by_a_fit_on_the_others(bench, matrices, layout):
    fold = np.array([fold_of(subject, 3, 4) for subject in range(PEOPLE)])
    assert len(set(fold)) == 4
    if layout == "matrix":
        for name, scores in zip("ab", matrices, strict=True):
            np.save(bench.folder / f"{name}.npy", scores)
        systems = {name: {"scores": f"{name}.npy", "probes": "p.csv", "references": "r.csv"} for name in "ab"}
    else:
        rows = [(f"p{i}", f"r{j}", i, j, *matrices[:, i, j]) for i, j in np.ndindex(PEOPLE, PEOPLE)]
        write_csv(
            bench.folder / "s.csv", ["probe_id", "reference_id", "probe_subject", "reference_subject", *"ab"], rows
        )
        systems = {name: {"scores": "s.csv", "column": name} for name in "ab"}
    systems["sum"] = {"fusion": "sum", "of": ["a", "b"], "options": {"normalize": "z_score"}, "fit": "all"}
    systems["nested"] = {"fusion": "max", "of": ["sum", "a"], "options": {"normalize": "min_max"}, "fit": "all"}
    run = bench.run({"seed": 3, "development": {"folds": 4}, "systems": systems, "metrics": AUC})

    expected = {"a": matrices[0], "sum": np.zeros_like(matrices[0]), "nested": np.zeros_like(matrices[0])}
    for own in set(fold):
        rest = np.ix_(fold != own, fold != own)
        total = sum((s - s[rest].mean()) / s[rest].std(ddof=1) for s in matrices)
        nested = np.maximum(*((s - s[rest].min()) / np.ptp(s[rest]) for s in (total, matrices[0])))
        expected["sum"][fold == own], expected["nested"][fold == own] = total[fold == own], nested[fold == own]
    others = (fold[:, None] == fold) & ~np.eye(PEOPLE, dtype=bool)
    for name, scores in expected.items():
        assert run.metrics.value(name, "all", "counts", "mated") == PEOPLE
        assert run.metrics.value(name, "all", "counts", "non_mated") == others.sum()
        assert run.metrics.value(name, "all", "auc", "auc") == pytest.approx(auc(scores.diagonal(), scores[others]))
    assert json.loads((run.out / "models" / "sum.json").read_text())["pairs"] == PEOPLE**2


@pytest.mark.parametrize("subjects", [True, False])
def test_a_rule_that_learns_gains_nothing_from_noise(bench, subjects):
    rng = np.random.default_rng(2)
    names = [f"c{i}" for i in range(40)]
    rows = [
        (f"p{i}", f"r{i}", i // 20, i // 20 if i % 2 else rng.integers(40), *rng.normal(size=40)) for i in range(800)
    ]
    header = ["probe_id", "reference_id", "probe_subject", "reference_subject", *names]
    if not subjects:
        rows = [(*row[:2], int(row[2] == row[3]), *row[4:]) for row in rows]
        header[2:4] = ["mated"]
    write_csv(bench.folder / "s.csv", header, rows)
    systems = {name: {"scores": "s.csv", "column": name, "distance": False} for name in names}
    systems["learned"] = {"fusion": "logistic", "of": names}
    metrics = {"auc": {"metric": "auc", "systems": "learned"}}
    found = bench.run(
        {"development": {"folds": 5}, "systems": systems, "metrics": metrics, "intervals": "none"}
    ).metrics
    assert found.value("learned", "all", "counts", "mated") >= 400
    assert found.value("learned", "all", "auc", "auc") == pytest.approx(0.5, abs=0.08)


def test_folds_set_no_threshold(bench, matrices):
    np.save(bench.folder / "a.npy", matrices[0])
    experiment = {
        "development": {"folds": 5},
        "systems": {"a": {"scores": "a.npy", "probes": "p.csv", "references": "r.csv"}},
        "metrics": {"m": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.1}, "threshold_from": "development"}},
    }
    assert "no development pairs" in bench.run(experiment, status=2).stderr


def test_no_two_seeds_disagree_significantly_on_bssr1(bench):
    # A column of face-C is -1 throughout. Kept as scores, it is what makes the fit of a z-score vary.
    faces = {name: {"scores": real_data("bssr1") / f"face-{name}.csv", "failure": []} for name in "CG"}
    rules = {
        name: {"fusion": "sum", "of": list(faces), "options": {"normalize": name}} for name in ("z_score", "median_mad")
    }
    experiment = {
        "development": {"folds": 5},
        "systems": faces | rules,
        "metrics": AUC | {"eer": {"metric": "eer"}},
        "intervals": {"replicates": 300},
        "comparisons": {name: {"difference": f"{name}.{name}", "systems": list(rules)} for name in ("auc", "eer")}
        | {"gain": {"difference": "auc.auc", "systems": ["median_mad", "G"]}},
    }
    runs = [bench.run(experiment | {"seed": seed}).comparisons for seed in range(8)]
    for name in ("auc", "eer"):
        shown = [run for run in runs if run.value(name, "difference", "p") < 0.05]
        assert len({np.sign(run.value(name, "difference", "difference")) for run in shown}) <= 1
    assert all(run.value("gain", "difference", "p") < 0.05 for run in runs)
