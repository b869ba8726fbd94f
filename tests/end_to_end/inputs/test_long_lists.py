"""Lists that are long enough to be read in place or in parts, against brute force."""

import numpy as np
import pytest
from harness import write_csv

METRICS = {"auc": {"metric": "auc"}, "low": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.01}}}


def check(run, mated, non_mated):
    ordered = np.sort(non_mated.astype(float))
    wins = np.searchsorted(ordered, mated, "left") + np.searchsorted(ordered, mated, "right")
    cut = ordered[-1 - len(ordered) // 100]
    assert run.metrics.value("s", "all", "auc", "auc") == pytest.approx(wins.mean() / 2 / len(ordered), abs=1e-12)
    assert run.metrics.value("s", "all", "low", "fnmr") == pytest.approx(np.mean(mated <= cut), abs=1e-12)


@pytest.mark.parametrize("types", [("f8", "f8"), ("f4", "f8"), ("i2", ">f4")])
def test_two_arrays_are_one_list_whatever_their_types(bench, types):
    random = np.random.default_rng(1)
    mated, non_mated = random.normal(60, 40, 20_001).astype(types[0]), random.normal(0, 40, 1_200_000).astype(types[1])
    non_mated[5] = -999
    np.save(bench.folder / "mated.npy", mated)
    np.save(bench.folder / "non_mated.npy", non_mated)
    system = {"scores": {"mated": "mated.npy", "non_mated": "non_mated.npy"}, "failure": [-999]}
    check(bench.run({"systems": {"s": system}, "metrics": METRICS}), mated, non_mated)


def long_list(folder, last_id):
    """The sample table is in another order than the list, and has samples that are in no pair."""
    random = np.random.default_rng(2)
    people = random.permutation(np.arange(30_000) // 3)
    write_csv(folder / "samples.csv", ["id", "subject"], [[f"image{i}", f"p{p}"] for i, p in enumerate(people)])
    probes = np.argsort(people, kind="stable")[:27_000]
    pairs = [(a, b) for step in (1, 7, 500) for a, b in zip(probes, np.roll(probes, -step))]
    mated = np.array([people[a] == people[b] for a, b in pairs])
    scores = (random.normal(size=len(pairs)) + 2 * mated).round(4)
    rows = [[f"image{a}", f"image{b}", score] for (a, b), score in zip(pairs, scores)]
    rows[-1][1] = last_id or rows[-1][1]
    write_csv(folder / "pairs.csv", ["probe_id", "reference_id", "score"], rows)
    return scores[mated], scores[~mated]


STUDY = {"samples": "samples.csv", "systems": {"s": {"scores": "pairs.csv"}}, "metrics": METRICS}


def test_ids_are_looked_up_in_the_sample_table(bench):
    mated, non_mated = long_list(bench.folder, None)
    check(bench.run(STUDY), mated, non_mated)


def test_an_unknown_id_in_the_last_row_is_named(bench):
    long_list(bench.folder, "nobody.png")
    log = bench.run(STUDY, status=2).stderr
    assert "sample `nobody.png` is not in" in log
    assert "pairs.csv:81001" in log
