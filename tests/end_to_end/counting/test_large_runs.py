"""What only larger runs meet: guessed floors, screening, batches, the memory budget and stale shards."""

import re

import numpy as np
import pytest
from harness import write_csv
from naive import Roc

LOW = {
    "one": {"metric": "fnmr_at_fmr", "options": {"fmr": "0.001"}},
    "own": {"metric": "fnmr_at_fmr", "options": {"fmr": "0.001"}, "threshold_from": "cohort"},
}


def write_samples(bench, count, name="samples"):
    """Sorted by group, so that a few tiles say little about the rest."""
    subjects = np.arange(count) // 4
    groups = subjects * 3 // (subjects[-1] + 1)
    rows = [(f"{name}{i}", f"s{subjects[i]}", f"g{groups[i]}") for i in range(count)]
    return write_csv(bench.folder / f"{name}.csv", ["id", "subject", "group"], rows), subjects, groups


def matrix_study(bench, count, systems=1):
    probes, subjects, groups = write_samples(bench, count, "probes")
    references, _, _ = write_samples(bench, count, "references")
    rng = np.random.default_rng(5)
    mated = subjects[:, None] == subjects
    # A few probes hold nearly the whole tail, so some guesses of where it ends are far too high.
    scores = (rng.normal(size=mated.shape) + 3 * mated + 4 * (rng.random((count, 1)) < 0.01)).astype(np.float32)
    np.save(bench.folder / "scores.npy", scores)
    system = {"scores": "scores.npy", "probes": probes, "references": references}
    study = {"systems": {f"s{i}": system for i in range(systems)}, "cohorts": ["probe.group"]}
    return study, scores, mated, groups


@pytest.mark.parametrize("intervals", ["none", {"replicates": 20}])
def test_guessed_floors_change_no_figure(bench, intervals):
    study, scores, mated, groups = matrix_study(bench, 1500)
    metrics = LOW | {"auc": {"metric": "auc"}, "deep": {"metric": "fnmr_at_fmr", "options": {"fmr": "0.5"}}}
    for tile in (40, 97):
        table = bench.run(study | {"metrics": metrics, "intervals": intervals}, "--tile", tile).metrics
        everyone = Roc(scores[mated], scores[~mated])
        for group in range(3):
            own = groups[:, None] == group
            roc, cohort = Roc(scores[own & mated], scores[own & ~mated]), f"probe.group=g{group}"
            assert table.value("s0", cohort, "auc", "auc") == pytest.approx(roc.auc(), abs=1e-14)
            for name, source in (("one", everyone), ("own", roc), ("deep", everyone)):
                errors = roc.errors(source.threshold_for(metrics[name]["options"]["fmr"]))
                assert {output: table.value("s0", cohort, name, output) for output in errors} == errors


@pytest.mark.parametrize("measure", ["cosine", "dot", "euclidean"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_screening_changes_no_figure(bench, measure, dtype):
    samples, subjects, _ = write_samples(bench, 1600)
    rng = np.random.default_rng(2)
    vectors = rng.normal(size=(400, 100))[subjects] + 1.2 * rng.normal(size=(1600, 100))
    vectors[:, [3, 70]] *= 4
    vectors = (vectors * rng.uniform(0.8, 1.25, (1600, 1))).astype(dtype)
    np.save(bench.folder / "vectors.npy", vectors)
    systems = {
        str(screen): {"matcher": "embeddings", "options": {"file": "vectors.npy", "measure": measure, "screen": screen}}
        for screen in (True, False)
    }
    study = {
        "samples": samples,
        "systems": systems,
        "cohorts": ["group"],
        "metrics": LOW,
        "intervals": {"replicates": 20},
    }
    table = bench.run(study, "--tile", 150).metrics
    screened, plain = (
        {key[1:]: {**row, "system": ""} for key, row in table.items() if key[0] == name} for name in systems
    )
    assert screened == plain

    products = vectors.astype(float) @ vectors.astype(float).T
    squares = np.diag(products)
    scores = {
        "dot": products,
        "cosine": products / np.sqrt(squares[:, None] * squares),
        "euclidean": -np.sqrt(np.abs(squares[:, None] + squares - 2 * products)),
    }[measure]
    upper, mated = ~np.tri(1600, dtype=bool), subjects[:, None] == subjects
    roc = Roc(scores[upper & mated], scores[upper & ~mated])
    threshold = roc.threshold_for("0.001")
    assert screened["all", "one", "threshold"]["value"] == pytest.approx(abs(threshold), rel=1e-6)
    assert {output: screened["all", "one", output]["value"] for output in roc.errors(threshold)} == roc.errors(
        threshold
    )


def test_a_small_budget_is_refused_with_one_that_gives_the_same_tables(bench):
    file = bench.write(matrix_study(bench, 700, systems=3)[0] | {"intervals": {"replicates": 20}})
    planned = bench.command("plan", file, "--memory", "20MiB", status=2).stderr
    assert bench.run(file, "--memory", "20MiB", status=2).stderr.endswith(planned[planned.index("error") :])
    assert not (bench.folder / "out").exists()
    needed = re.search(r"--memory (\d+MiB)", planned)[1]
    assert bench.run(file, "--memory", needed).metrics == bench.run(file, out="ample").metrics


def test_a_merge_uses_no_stale_shard_and_redoes_a_lost_one(bench):
    study, scores, _, _ = matrix_study(bench, 500)
    file = bench.write(study | {"intervals": {"replicates": 20}})
    alone = bench.run(file, "--cache", "unused", out="alone").metrics
    for shard in (0, 2, 2):
        bench.run(file, "--shard", f"{shard}/3", "--tile", 50)
    merged = bench.run(file, "--tile", 50)
    assert "shard 1/3" in merged.stderr and merged.metrics == alone

    for tally in (bench.folder / "cache").rglob("tallies/**/*"):
        if tally.is_file():
            tally.write_bytes(tally.read_bytes()[:-9] + b"corrupted")
    merged = bench.run(file, "--tile", 50)
    assert "shard 0/3" in merged.stderr and merged.metrics == alone

    np.save(bench.folder / "scores.npy", scores.T.copy())
    changed = bench.run(file, "--tile", 50)
    assert "merging" not in changed.stderr
    assert changed.metrics == bench.run(file, "--cache", "unused", out="alone").metrics != alone
