"""Ranks, open-set searches and impostor correlation."""

import json

import numpy as np
import pytest
from harness import CASES, ORACLES, expected, read_csv, real_data, write_csv

HEADER = ["probe_id", "reference_id", "probe_subject", "reference_subject", "score"]


def ranks(*wanted):
    return {f"r{k}": {"metric": "rank", "options": {"rank": k}} for k in wanted}


def measure(bench, file, metrics, system=None, **keys):
    return bench.run(
        {"systems": {"s": {"scores": file, "distance": False} | (system or {})}, "metrics": metrics} | keys
    )


def series(run, name, cohort="all"):
    (found,) = [
        d["numbers"] for d in run.datasets("series") if (d["keys"]["name"], d["keys"]["cohort"]) == (name, cohort)
    ]
    return found


def test_cmc_agrees_with_r(bench):
    folder = ORACLES / "identification_cmc"
    rows = [
        (r["probe"], "g" + r["gallery_subject"], r["probe_subject"], r["gallery_subject"], r["score"])
        for r in read_csv(folder / "scores.csv")
    ]
    run = measure(
        bench, write_csv(bench.folder / "s.csv", HEADER, rows), {"c": {"metric": "cmc", "options": {"max_rank": 12}}}
    )
    truth = pytest.approx(expected(folder)["cmc_pessimistic"])
    found = [run.metrics["s", "all", "c", f"rank_{k}"] for k in range(1, 13)]
    assert [row["value"] for row in found] == truth and series(run, "cmc")["y"] == truth
    assert all(row["low"] < row["value"] <= row["high"] for row in found)


@pytest.mark.parametrize("file", ["scores.csv", "scores-reversed.csv"])
def test_ties_count_against_the_mate(bench, file):
    found = measure(bench, CASES / "cmc-ties" / file, ranks(1, 2, 3)).metrics
    assert [found.value("s", "all", f"r{k}", "rate") for k in (1, 2, 3)] == [0.25, 0.5, 0.75]
    assert sum(found.value("s", "all", "counts", name) for name in ("failed_mated", "failed_non_mated")) == 3


def test_subjects_rank_by_their_best_reference(bench):
    found = measure(bench, CASES / "cmc-uneven-gallery" / "scores.csv", ranks(1, 2, 3, 10)).metrics
    assert [found.value("s", "all", f"r{k}", "hits") for k in (1, 2, 3, 10)] == [1, 2, 3, 3]
    assert [found.value("s", "all", "r1", name) for name in ("searches", "searches_without_mate")] == [3, 1]


@pytest.mark.parametrize("sign", [1, -1])
def test_open_set_search(bench, sign):
    rows = [
        [*list(row.values())[:4], sign * float(row["score"])]
        for row in read_csv(CASES / "open-set-search" / "scores.csv")
    ]
    metrics = {
        name: {"metric": "open_set", "options": options}
        for name, options in {"none": {"fpir": 0}, "some": {"fpir": 0.25}, "fixed": {"threshold": sign * 0.55}}.items()
    }
    found = measure(bench, write_csv(bench.folder / "s.csv", HEADER, rows), metrics, {"distance": sign < 0}).metrics
    for name, truth in [
        ("none", [sign * 0.8, 0, 2 / 3, 1 / 3]),
        ("some", [sign * 0.55, 0.25, 1 / 3, 0]),
        ("fixed", [sign * 0.55, 0.25, 1 / 3, 0]),
    ]:
        assert [found.value("s", "all", name, o) for o in ("threshold", "fpir", "fnir", "fnir_any_rank")] == truth


@pytest.mark.parametrize("layout", ["table", "matrix"])
def test_searches_by_cohort_agree_with_brute_force(bench, layout):
    rng = np.random.default_rng(3)
    probes, references = rng.integers(0, 60, 150), np.repeat(np.arange(40), rng.integers(1, 4, 40))
    scores = np.round(rng.normal(0, 3, (150, len(references))) + 6 * (probes[:, None] == references))
    scores[rng.random(scores.shape) < 0.05] = np.nan
    group = np.array(["a", "b"])[np.arange(60) % 2]
    keys = {"cohorts": ["g"], "subjects": write_csv(bench.folder / "people.csv", ["subject", "g"], enumerate(group))}
    if layout == "table":
        rows = [(f"p{i}", f"r{j}", probes[i], references[j], score) for (i, j), score in np.ndenumerate(scores)]
        file, system = write_csv(bench.folder / "s.csv", HEADER, rows), None
    else:
        np.save(file := bench.folder / "s.npy", scores)
        system = {
            side: write_csv(
                bench.folder / f"{side}.csv", ["id", "subject"], [(f"{side}{i}", s) for i, s in enumerate(ids)]
            )
            for side, ids in (("probes", probes), ("references", references))
        }
    metrics = ranks(1, 3) | {"o": {"metric": "open_set", "options": {"fpir": 0.3, "rank": 2}}}
    found = measure(bench, file, metrics, system, **keys).metrics

    best = np.stack([np.nan_to_num(scores[:, references == s], nan=-999).max(1) for s in range(40)], 1)
    mated = probes < 40
    mate = np.where(mated, best[np.arange(150), probes % 40], -999)
    rank = np.where(mate > -999, (best >= mate[:, None]).sum(1), 999)
    rejected = np.sort(best[~mated].max(1))[::-1][(~mated).sum() * 3 // 10]
    for cohort, inside in [("all", probes >= 0), ("g=a", group[probes] == "a"), ("g=b", group[probes] == "b")]:
        for k in (1, 3):
            assert found.value("s", cohort, f"r{k}", "rate") == np.mean(rank[inside & mated] <= k)
        assert found.value("s", cohort, "o", "fnir") == np.mean(((mate <= rejected) | (rank > 2))[inside & mated])
        row = found["s", cohort, "o", "fpir"]
        assert row["low"] < row["value"] == np.mean(best.max(1)[inside & ~mated] > rejected) < row["high"]


def test_impostor_correlation_agrees_with_r(bench):
    folder = ORACLES / "impostor_correlation"
    truth, gallery = expected(folder), read_csv(folder / "scores.csv")
    rows = [
        (f"p{i}", row["gallery"], f"p{i}", row["gallery"], row[f"probe{i}"], "A", row["cohort"])
        for i in range(1, 5)
        for row in gallery
    ]
    rows += [
        ("m", row["gallery"], "g01", row["gallery"], 9 * (row["gallery"] == "g01"), "B", row["cohort"])
        for row in gallery
    ]
    file = write_csv(bench.folder / "s.csv", [*HEADER, "probe_c", "reference_c"], rows)
    run = measure(bench, file, {"i": {"metric": "impostor_correlation"}}, cohorts=["c"])
    assert run.metrics.value("s", "c=A", "i", "raw") == pytest.approx(truth["pooled"]["mean_off_diagonal"], rel=1e-9)
    assert run.metrics.value("s", "c=A", "i", "centred") == pytest.approx(
        truth["cohort_centred"]["mean_off_diagonal"], rel=1e-9
    )
    assert run.metrics.value("s", "c=B", "i", "raw") is None
    for name, key in [("correlation_raw", "pooled"), ("correlation_centred", "cohort_centred")]:
        pairs = np.array(truth[key]["matrix"])[np.triu_indices(4, 1)]
        assert series(run, name, "c=A")["y"] == pytest.approx(np.histogram(pairs, 80, (-1, 1), density=True)[0])
    scatter = series(run, "impostor_scatter", "c=A")
    assert np.corrcoef(scatter["x"], scatter["y"])[0, 1] == pytest.approx(truth["pooled"]["matrix"][0][3])


def bob_table(bench, searches):
    """Each search gets its own mate and its own non-mates."""
    rows = []
    for i, (negatives, positives) in enumerate(searches):
        rows += [
            (f"p{i}", f"m{i}-{j}", f"s{i}", f"s{i}", score) for j, score in enumerate(positives) if score != "None"
        ]
        rows += [(f"p{i}", f"n{j}", f"s{i}", f"n{j}", score) for j, score in enumerate(negatives)]
    return write_csv(bench.folder / "s.csv", HEADER, rows)


def test_bob_cmc(bench):
    data = json.loads((real_data("bob-measure") / "test-cmc.json").read_text())
    run = measure(
        bench, bob_table(bench, zip(data["data-neg"], data["data-pos"], strict=True)), {"c": {"metric": "cmc"}}
    )
    assert series(run, "cmc")["y"] == [0.76, 0.89, 0.96, 0.98] + [1] * 16


@pytest.mark.parametrize(("number", "identified", "alarms"), [(0, 1, 0), (1, 6 / 7, 0), (2, 6 / 7, 0.5)])
def test_bob_open_set(bench, number, identified, alarms):
    data = json.loads((real_data("bob-measure") / f"test{number}-open-set.json").read_text())
    file = bob_table(bench, [(data[f"data-neg-{i}"], data[f"data-pos-{i}"]) for i in range(9)])
    found = measure(bench, file, {"o": {"metric": "open_set", "options": {"threshold": 0.5}}}).metrics
    assert (1 - found.value("s", "all", "o", "fnir"), found.value("s", "all", "o", "fpir")) == pytest.approx(
        (identified, alarms)
    )


def test_bssr1_rank_1(bench):
    hits = {"face-C": 457, "face-G": 443, "finger-left": 444, "finger-right": 481}
    systems = {name: {"scores": real_data("bssr1") / f"{name}.csv"} for name in hits}
    systems["faces"] = {"fusion": "sum", "of": list(hits)[:2], "fit": "all"}
    systems["four"] = {"fusion": "sum", "of": list(hits), "fit": "all"}
    found = bench.run({"systems": systems, "metrics": ranks(1)}).metrics
    assert {name: found.value(name, "all", "r1", "hits") for name in systems} == hits | {"faces": 471, "four": 516}
