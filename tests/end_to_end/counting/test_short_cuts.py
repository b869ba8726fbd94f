"""Ways to spare work change no figure: one pass for any FMR, and screens for tails and searches."""

import numpy as np
import pytest
from harness import BUILD
from naive import Roc, rank_hits
from test_large_runs import LOW, matrix_study, write_samples

DEEP = {
    f"{source} {fmr}": {"metric": "fnmr_at_fmr", "options": {"fmr": fmr}, "threshold_from": source}
    for source in ("all", "cohort")
    for fmr in ("0.02", "0.3", "0.9")
} | {"auc": {"metric": "auc"}, "eer": {"metric": "eer"}}
SEARCHES = {"rank": {"metric": "rank"}, "open": {"metric": "open_set", "options": {"fpir": 0.1}}}


def rows_of(table, system):
    return {key[1:]: {**row, "system": ""} for key, row in table.items() if key[0] == system}


def both_ways(bench, vectors, measure="cosine"):
    np.save(bench.folder / "vectors.npy", vectors.astype(np.float32))
    options = {"file": "vectors.npy", "measure": measure}
    return {name: {"matcher": "embeddings", "options": options | {"screen": name == "on"}} for name in ("on", "off")}


@pytest.mark.parametrize("grain", [None, 1, 0.01])
def test_any_fmr_takes_one_pass_in_shards_too(bench, grain):
    study, scores, mated, _ = matrix_study(bench, 600)
    if grain:
        scores = np.round(scores / grain)
        np.save(bench.folder / "scores.npy", scores)
    file = bench.write(
        study | {"cohorts": ["group"], "metrics": DEEP, "intervals": {"replicates": 10, "kept_pairs": 128}}
    )
    alone = bench.run(file, "--cache", "unused", out="alone")
    for shard in range(2):
        bench.run(file, "--shard", f"{shard}/2", "--tile", 50)
    merged = bench.run(file, "--tile", 50)
    assert "merging 2 shards" in merged.stderr and merged.metrics == alone.metrics
    assert "further pass" not in alone.stderr + merged.stderr
    roc = Roc(scores[mated], scores[~mated])
    assert alone.metrics.value("s0", "all", "all 0.3", "threshold") == roc.threshold_for("0.3")


def test_a_threshold_that_no_sample_foresaw_takes_a_further_pass(bench):
    study, scores, mated, _ = matrix_study(bench, 600)
    scores = np.round(scores).astype(float)
    scores[7, 300] = 0.5
    np.save(bench.folder / "scores.npy", scores)
    run = bench.run(
        study | {"metrics": {"deep": DEEP["all 0.3"] | {"options": {"fmr": "0.5"}}}, "intervals": {"kept_pairs": 128}}
    )
    assert "further pass" in run.stderr
    assert (
        run.metrics.value("s0", "all", "deep", "threshold")
        == 0.5
        == Roc(scores[mated], scores[~mated]).threshold_for("0.5")
    )


@pytest.mark.parametrize("avx512", [True, False])
def test_cohorts_are_screened_at_their_own_floors(bench, avx512):
    samples, subjects, groups = write_samples(bench, 1300)
    rng = np.random.default_rng(4)
    vectors = rng.normal(size=(325, 200))[subjects] + 1.5 * rng.normal(size=(1300, 200)) + 0.4 * groups[:, None]
    vectors[[9, 700]] = np.nan
    if not avx512:
        bench.environment["MATCHBENCH_NO_AVX512"] = "1"
    study = {"samples": samples, "systems": both_ways(bench, vectors), "cohorts": ["group", "reference.group"]}
    table = bench.run(study | {"metrics": LOW, "intervals": {"replicates": 10}}, "--tile", 200).metrics
    assert rows_of(table, "on") == rows_of(table, "off")
    assert table.value("on", "all", "counts", "failed_non_mated") == 2 * 1296 - 1


@pytest.mark.parametrize("measure", ["cosine", "euclidean"])
@pytest.mark.parametrize("one_set", [True, False])
def test_screened_searches_change_no_figure(bench, measure, one_set):
    rng = np.random.default_rng(6)
    subjects = rng.integers(900, size=1500)
    is_probe = rng.random(1500) < 0.3
    rows = "".join(f"i{i},s{subjects[i]},{'probe' if is_probe[i] else 'gallery'}\n" for i in range(1500))
    (bench.folder / "samples.csv").write_text("id,subject,role\n" + rows)
    vectors = (rng.normal(size=(900, 64))[subjects] + 1.1 * rng.normal(size=(1500, 64))).astype(np.float32)
    pairs = {} if one_set else {"pairs": {"probe": {"role": "probe"}, "reference": {"role": "gallery"}}}
    study = {"samples": "samples.csv", "systems": both_ways(bench, vectors, measure), "metrics": SEARCHES} | pairs
    table = bench.run(study | {"intervals": {"replicates": 10, "kept_pairs": 64}}, "--tile", 100).metrics
    assert rows_of(table, "on") == rows_of(table, "off")

    products = vectors.astype(float) @ vectors.astype(float).T
    squares = np.diag(products)
    scores = products / np.sqrt(squares) if measure == "cosine" else 2 * products - squares
    probe, reference = np.nonzero(~np.eye(1500, dtype=bool) if one_set else is_probe[:, None] & ~is_probe)
    found = tuple(table.value("on", "all", "rank", output) for output in ("hits", "searches"))
    assert found == rank_hits(probe, subjects[probe], subjects[reference], scores[probe, reference], 1)


FUSIONS = {
    "sum": {"fusion": "sum"},
    "min": {"fusion": "min", "options": {"normalize": "tanh"}},
    "max": {"fusion": "max"},
    "against": {"fusion": "weighted_sum", "options": {"weights": [1, -0.8]}},
}


@pytest.mark.parametrize("metrics", [LOW, SEARCHES])
@pytest.mark.parametrize("one_set", [True, False])
def test_screened_fusions_change_no_figure(bench, metrics, one_set):
    rng = np.random.default_rng(8)
    subjects = rng.integers(600, size=1500)
    rows = "".join(f"i{i},s{s},g{s % 2},{'gallery' if i % 3 else 'probe'}\n" for i, s in enumerate(subjects))
    (bench.folder / "samples.csv").write_text("id,subject,group,role\n" + rows)
    systems = {}
    for model, measure in (("a", "cosine"), ("b", "euclidean")):
        vectors = rng.normal(size=(600, 96))[subjects] + 1.6 * rng.normal(size=(1500, 96))
        vectors[rng.integers(1500, size=3)] = np.nan
        np.save(bench.folder / f"{model}.npy", vectors.astype(np.float32))
        for way in ("on", "off"):
            options = {"file": f"{model}.npy", "measure": measure, "screen": way == "on"}
            systems[f"{model} {way}"] = {"matcher": "embeddings", "options": options}
    for way in ("on", "off"):
        systems |= {f"{name} {way}": rule | {"of": [f"a {way}", f"b {way}"]} for name, rule in FUSIONS.items()}
        systems[f"nested {way}"] = {"fusion": "sum", "of": [f"min {way}", f"a {way}"]}
    pairs = {} if one_set else {"pairs": {"probe": {"role": "probe"}, "reference": {"role": "gallery"}}}
    study = {"samples": "samples.csv", "systems": systems, "cohorts": ["group"], "metrics": metrics} | pairs
    # The rule that cannot be screened has its inputs read in full, so the others are also run without it.
    for left_out in ((), ("against on", "against off")):
        study["systems"] = {name: system for name, system in systems.items() if name not in left_out}
        table = bench.run(study | {"intervals": {"replicates": 10, "kept_pairs": 64}}, "--tile", 200).metrics
        for name in (name for name in study["systems"] if name.endswith(" on")):
            assert rows_of(table, name) == rows_of(table, name.replace(" on", " off")) != {}


def test_a_cheap_matcher_may_screen_for_itself_or_leave_its_vectors_to_the_host(bench):
    samples, _, _ = write_samples(bench, 600)
    systems = {
        name: {"matcher": name, "options": {"samples": 600}, "isolation": "none"} for name in ("embedder", "screener")
    }
    study = {
        "samples": samples,
        "systems": systems,
        "cohorts": ["group"],
        "intervals": {"replicates": 10, "kept_pairs": 64},
    }
    flags = ["--plugin-dir", BUILD / "tests/plugins/cheap", "--tile", 64]
    metrics = LOW | {"rank": SEARCHES["rank"]}
    screened = bench.run(study | {"metrics": metrics}, *flags).metrics
    assert rows_of(screened, "embedder") == rows_of(screened, "screener")
    # AUC makes the host read every score.
    whole = bench.run(study | {"metrics": metrics | {"auc": DEEP["auc"]}}, *flags, out="whole").metrics
    assert all(row["value"] == whole[key]["value"] for key, row in screened.items())
    assert screened.value("embedder", "all", "enrolment", "failed") == 1
