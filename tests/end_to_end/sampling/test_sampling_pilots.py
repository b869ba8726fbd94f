"""Plans that learn from the run's own scores, and the shipped study."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from harness import ROOT, write_csv

PEOPLE, SHOTS, THRESHOLD = 300, 3, 2


@pytest.fixture
def study(bench):
    """Group `a` is harder than `b`; `z` makes no errors; `eye` means nothing."""
    rng = np.random.default_rng(11)
    group = np.repeat(["a", "b", "z"], [100, 180, 20])
    site = np.arange(PEOPLE) // 10
    probes = np.repeat(np.arange(PEOPLE), SHOTS)
    wolf = rng.normal(0, 0.4, PEOPLE)
    scores = rng.normal(0, 0.8, (len(probes), PEOPLE)) + (wolf[probes, None] + wolf) - 1
    skill = (
        np.select([group == "a", group == "b"], [2.4, 3.4], 20)
        + rng.normal(0, 0.6, PEOPLE)
        + rng.normal(0, 0.5, 30)[site]
    )
    scores[np.arange(len(probes)), probes] = skill[probes] + rng.normal(0, 0.6, len(probes))
    np.save(bench.folder / "s.npy", scores)
    eye = rng.choice(["blue", "brown", "green"], PEOPLE)
    write_csv(
        bench.folder / "people.csv", ["subject", "g", "eye", "site"], zip(range(PEOPLE), group, eye, site, strict=True)
    )
    write_csv(bench.folder / "p.csv", ["id", "subject"], [(f"p{i}", s) for i, s in enumerate(probes)])
    write_csv(bench.folder / "r.csv", ["id", "subject"], [(f"r{s}", s) for s in range(PEOPLE)])

    def run(pilot, status=0, **design):
        found = bench.run(
            {
                "subjects": "people.csv",
                "systems": {"s": {"scores": "s.npy", "probes": "p.csv", "references": "r.csv"}},
                "metrics": {
                    "t": {"metric": "rates_at_threshold", "options": {"threshold": THRESHOLD}},
                    "own": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.001}, "threshold_from": "cohort"},
                    "r": {"metric": "rank"},
                    "never": {"metric": "rates_at_threshold", "options": {"threshold": 99}},
                    "always": {"metric": "rates_at_threshold", "options": {"threshold": -99}},
                    "open": {"metric": "open_set", "options": {"fpir": 0.1}},
                },
                "designs": {
                    "d": {"design": "stratified", "pilot": {"system": "s", "value": "t.fnmr", "by": "g"} | pilot}
                    | design
                },
            },
            status=status,
        )
        return found.stderr if status else found

    mated = scores[np.arange(len(probes)), probes].reshape(PEOPLE, SHOTS)
    return SimpleNamespace(
        run=run, scores=scores, probes=probes, group=group, eye=eye, site=site, mated=mated, missed=mated < THRESHOLD
    )


@pytest.mark.parametrize("value", ["t.fnmr", "t.tmr", "own.fnmr", "r.rate"])
def test_sizes_use_the_variance_between_subjects(study, value):
    run = study.run({"value": value}, options={"bound": 0.01})
    events = study.missed if value == "t.fnmr" else ~study.missed
    if value == "own.fnmr":
        events = study.mated < np.array([[run.metrics.value("s", f"g={g}", "own", "threshold")] for g in study.group])
    if value == "r.rate":
        events = (study.scores.argmax(1) == study.probes).reshape(PEOPLE, SHOTS)
        assert run.designs.value("d", "all", "gallery") == PEOPLE
    spreads = {}
    for name in "abz":
        own = events[study.group == name]
        rate = own.mean()
        left = own.mean(1).var() / (rate * (1 - rate)) if name != "z" else 1
        smoothed = (rate * len(own) / left + 2) / (len(own) / left + 4)
        spreads[name] = len(own) / PEOPLE * math.sqrt(smoothed * (1 - smoothed) * left)
        assert run.designs.value("d", f"g={name}", "assumed_rate") == pytest.approx(smoothed)
    for name, spread in spreads.items():
        size = spread * sum(spreads.values()) * (1.96 / 0.01) ** 2
        assert run.designs.value("d", f"g={name}", "size") == pytest.approx(size, abs=1.5)


def test_rates_for_another_mix(bench, study):
    mix = {"a": 0.7, "b": 0.3}
    table = write_csv(bench.folder / "mix.csv", ["stratum", "share"], mix.items())
    found = study.run({}, strata=table).designs
    rates = {name: study.missed[study.group == name].mean(1) for name in mix}
    error = math.sqrt(sum(mix[name] ** 2 * rates[name].var() / len(rates[name]) for name in mix))
    row = found["d", "all", "predicted_fnmr"]
    assert row["value"] == pytest.approx(sum(mix[name] * rates[name].mean() for name in mix))
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * error, rel=0.12)

    non_mated = np.where(study.probes[:, None] == np.arange(PEOPLE), np.nan, study.scores >= THRESHOLD)
    fmr = sum(
        mix[p] * mix[r] * np.nanmean(non_mated[np.ix_(study.group[study.probes] == p, study.group == r)])
        for p in mix
        for r in mix
    )
    row = found["d", "all", "predicted_fmr"]
    assert row["low"] < fmr < row["high"] and row["value"] == pytest.approx(fmr)

    assert "the pilot has no `by`" in " ".join(study.run({"by": []}, strata=table).results["warnings"])
    write_csv(table, ["g", "share"], [("a", 0.5), ("c", 0.5)])
    assert "the pilot has no stratum `g=c`" in study.run({}, status=2, strata=table)


def test_a_mix_is_read_however_it_is_typed_or_not_at_all(bench, study):
    rate = 0.7 * study.missed[study.group == "a"].mean() + 0.3 * study.missed[study.group == "b"].mean()
    table = write_csv(bench.folder / "mix.csv", ["Share", "Group"], [("70%", "A"), ("30%", "B")])
    assert study.run({}, strata=table).designs.value("d", "all", "predicted_fnmr") == pytest.approx(rate)
    write_csv(table, ["g", "percent"], [("a", 70), ("b", 20), ("z", 10)])
    assert "no `share` or `size`" in study.run({}, status=2, strata=table)
    write_csv(table, ["g", "percent", "cost"], [("a", 70, 1), ("b", 20, 2), ("z", 10, 3)])
    assert ("d", "all", "predicted_fnmr") not in study.run({}, strata=table).designs


def test_a_group_that_the_pilot_missed_is_planned_for_the_worst(bench, study):
    table = write_csv(bench.folder / "mix.csv", ["g", "share"], [("a", 0.4), ("b", 0.4), ("z", 0.1), ("new", 0.1)])
    run = study.run({}, strata=table, options={"bound": 0.02})
    assert run.designs.value("d", "g=new", "assumed_rate") == 0.5
    assert run.designs.value("d", "all", "predicted_fnmr") is None
    assert "no one in `g=new`" in " ".join(run.results["warnings"])


@pytest.mark.parametrize(
    ("pilot", "design", "reason"),
    [
        ({"value": "open.fnir"}, "stratified", "every probe has a mate"),
        ({"value": "always.fnmr", "site": "site"}, "multistage", "state `site_icc`"),
    ],
)
def test_an_unusable_pilot_leaves_the_other_figures(study, pilot, design, reason):
    run = study.run(pilot, design=design, options={"bound": 0.02})
    assert run.designs.value("d", "all", "size") is None
    assert reason in run.designs["d", "all", "size"]["note"] and reason in " ".join(run.results["warnings"])
    assert run.metrics.value("s", "all", "t", "fnmr") == pytest.approx(study.missed.mean())


def test_a_pilot_without_false_matches_counts_pairs_of_subjects(study):
    found = study.run({"by": [], "value": "never.fmr"}, design="target_fmr", options={"fmr": 0.001}).designs
    assert found.value("d", "all", "assumed_rate") == pytest.approx(0.5 / (SHOTS * PEOPLE * (PEOPLE - 1) + 1))
    assert found.value("d", "all", "size") == next(n for n in range(999) if math.comb(n, 2) >= 30_000)
    assert "a lower limit" in found["d", "all", "size"]["note"]


def test_attributes_rank_by_the_variance_removed(study):
    found = study.run({"by": [], "candidates": ["eye", "g"]}).designs
    rates = study.missed.mean(1)
    for name, labels, rank in [("g", study.group, 1), ("eye", study.eye, 2)]:
        within = sum(rates[labels == label].var() * (labels == label).sum() for label in set(labels)) / (PEOPLE - 3)
        assert found.value("d", f"{name}=*", "variance_removed") == pytest.approx(1 - within / rates.var(ddof=1))
        assert found.value("d", f"{name}=*", "rank") == rank


def test_label_errors_mix_the_groups(study):
    run = study.run({"label_errors": {"of": "g", "swapped": [0.1, 0.33]}})
    people = np.array([(study.group == name).sum() for name in "abz"])
    rates = np.array([study.missed[study.group == name].mean() for name in "abz"])
    for share in (0.1, 0.33):
        moves = np.where(np.eye(3), 1 - share, share / 2) * people
        mixed = moves @ rates / moves.sum(1)
        assert [run.designs.value("d", f"g={name}", f"rate_at_{share}") for name in "abz"] == pytest.approx(
            mixed, abs=0.004
        )
        assert run.designs.value("d", "g=*", f"gap_hidden_at_{share}") == pytest.approx(
            1 - (mixed[0] - mixed[2]) / rates[0], abs=0.02
        )
    assert run.datasets("label_errors")[0]["numbers"]["value"][:3] == pytest.approx(rates)


def test_site_correlation_from_the_pilot(bench, study):
    found = study.run({"by": [], "site": "site"}, design="multistage", options={"bound": 0.02, "site_cost": 20}).designs
    rates = study.missed.mean(1).reshape(30, 10)
    between, within = 10 * rates.mean(1).var(ddof=1), rates.var(1, ddof=1).mean()
    assert found.value("d", "all", "site_icc") == pytest.approx((between - within) / (between + 9 * within))
    staged = {"design": "multistage", "options": {"bound": 0.02, "site_cost": 20}}
    fewer = write_csv(bench.folder / "mix.csv", ["g", "share"], [("a", 1)])
    whole, part = (study.run({"site": "site"}, **staged, **keys).designs for keys in ({}, {"strata": fewer}))
    assert part.value("d", "all", "site_icc") == whole.value("d", "all", "site_icc")
    options = {"bound": 0.02, "site_icc": 0.1, "subject_icc": 0.5}
    assert "already allows for" in study.run({}, status=2, design="multistage", options=options)


def test_subjects_for_an_fmr_allow_for_shared_people(study):
    run = study.run({"by": [], "value": "t.fmr"}, design="target_fmr", options={"fmr": 0.001})
    assert run.designs.value("d", "all", "size") > run.designs.value("d", "all", "size_if_independent")
    assert "target_fmr" in study.run({"by": [], "value": "t.fmr"}, status=2, options={"bound": 0.001})
    assert "did you mean `t.fnmr`" in study.run({"value": "t.fnmrr"}, status=2)


def test_one_set_against_itself_as_a_pilot(bench):
    rng = np.random.default_rng(5)
    subjects = np.repeat(np.arange(80), rng.integers(1, 5, 80))
    vectors = (rng.normal(size=(80, 16))[subjects] + rng.normal(0, 0.8, (len(subjects), 16))).astype(np.float32)
    np.save(bench.folder / "e.npy", vectors)
    write_csv(
        bench.folder / "samples.csv", ["id", "subject", "g"], [(i, s, "ab"[s % 2]) for i, s in enumerate(subjects)]
    )
    values = ["t.fnmr", "r.rate", "o.fnir", "o.fnir_any_rank", "c.rank_2", "a.hit_rate"]
    experiment = {
        "samples": "samples.csv",
        "systems": {"s": {"matcher": "embeddings", "options": {"file": "e.npy"}}},
        "metrics": {
            "t": {"metric": "rates_at_threshold", "options": {"threshold": 0.6}},
            "r": {"metric": "rank"},
            "o": {"metric": "open_set", "options": {"threshold": 0.6}},
            "c": {"metric": "cmc", "options": {"max_rank": 2}},
            "a": {"metric": "a_prime", "options": {"threshold": 0.6}},
        },
        "designs": {
            value: {
                "design": "stratified",
                "options": {"size": 20},
                "frame": "pilot",
                "repeats": 50,
                "pilot": {"system": "s", "value": value, "by": "g"},
            }
            for value in values
        },
    }
    run, other = (bench.run(experiment, "--threads", n, out=f"out{n}") for n in (1, 3))
    assert (run.out / "designs.csv").read_text() == (other.out / "designs.csv").read_text()

    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    scores = np.where(np.eye(len(unit)), np.nan, unit @ unit.T)
    same = subjects[:, None] == subjects
    mate, rival = (np.where(mask & ~np.isnan(scores), scores, -9).max(1) for mask in (same, ~same))
    missed = (same & (scores < 0.6)).sum(1) / np.maximum(same.sum(1) - 1, 1)
    second = np.sort([np.where(same, -9, scores)[:, subjects == s].max(1) for s in range(80)], axis=0)[-2]
    outcomes = [missed, mate > rival, (mate < 0.6) | (mate <= rival), mate < 0.6, mate > second, 1 - missed]
    for value, events in zip(values, outcomes, strict=True):
        rates = [events[subjects == s].mean() for s in range(80) if (subjects == s).sum() > 1]
        assert run.designs.value(value, "all", "frame_mean") == pytest.approx(np.mean(rates))


def test_the_shipped_study(bench):
    run = bench.run(ROOT / "configs" / "stratified_sampling.yaml")
    found = run.designs
    assert run.results["simulated"]
    assert sum(run.metrics.value("face", "all", "counts", name) for name in ("mated", "non_mated")) == 10**8
    for case, sizes in {
        "": [3109, 3187, 3341],
        "_billion": [4544, 4677, 5016],
        "_fine": [43430445, 44678828, 47760886],
    }.items():
        assert [
            found.value(f"slides_neyman{case}", "all", "size"),
            found.value(f"slides_neyman{case}", "all", "simple_size"),
            found.value(f"slides_simple{case}", "all", "size"),
        ] == sizes
    assert "as printed" in found["slides_neyman", "black_female", "printed_size"]["note"]
    for design in ("simple", "systematic", "neyman", "by_site"):
        assert found.value(design, "all", "within_bound") >= 0.93
    assert found.value("neyman", "birth_month=*", "rank") == 4
