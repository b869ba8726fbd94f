"""Differences, interactions, the permutation test, Holm's correction and the widths of intervals."""

from collections import Counter

import numpy as np
import pytest
from harness import CASES, ORACLES, expected, read_csv, write_csv
from scipy.stats import t

AUC = {"auc": {"metric": "auc"}}
AT_1 = {"at": {"metric": "rates_at_threshold", "options": {"threshold": 1}}}


def holm(p):
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1)))
    return list(adjusted)


def columns(file, names):
    return {name: {"scores": file, "column": name} for name in names}


def delong_study(bench):
    rows = read_csv(ORACLES / "auc_delong_ties" / "scores.csv")
    write_csv(bench.folder / "s.csv", ["pair_id", "race", "mated", "western", "east_asian"], map(dict.values, rows))
    systems, races = ["western", "east_asian"], ["race=caucasian", "race=east_asian"]
    return {
        "systems": columns("s.csv", systems),
        "metrics": AUC,
        "intervals": {"replicates": 4000},
        "comparisons": {
            "effect": {"interaction": "auc.auc", "systems": systems, "cohorts": races},
            "systems": {"difference": "auc.auc", "systems": systems, "cohort": races[0]},
            "cohorts": {"difference": "auc.auc", "system": "western", "cohorts": races},
        },
    }


def test_independent_pairs_give_delongs_standard_errors(bench):
    table = bench.run(delong_study(bench)).comparisons
    oracle = expected(ORACLES / "auc_delong_ties")
    first, second = oracle["cohorts"]["caucasian"], oracle["cohorts"]["east_asian"]
    wanted = {
        ("effect", "interaction"): (oracle["interaction"]["estimate"], oracle["interaction"]["se"] ** 2),
        ("effect", "race=caucasian"): (first["difference"], first["difference_variance"]),
        ("effect", "race=east_asian"): (second["difference"], second["difference_variance"]),
        ("systems", "difference"): (first["difference"], first["difference_variance"]),
        ("cohorts", "difference"): (
            first["western"]["auc"] - second["western"]["auc"],
            first["western"]["variance"] + second["western"]["variance"],
        ),
    }
    mated = Counter(row["race"] for row in read_csv(bench.folder / "s.csv") if row["mated"] == "1")
    for term, (difference, variance) in wanted.items():
        race = "caucasian" if term[0] == "systems" else term[1].removeprefix("race=")
        df = mated.get(race, min(mated.values())) - 1
        row, error = table[(*term, "difference")], table.value(*term, "standard_error")
        assert row["value"] == pytest.approx(difference, rel=1e-9)
        assert error == pytest.approx(variance**0.5, rel=0.08)
        assert (row["low"], row["high"]) == pytest.approx(t.interval(0.95, df, difference, error))
        assert table.value(*term, "p") == pytest.approx(2 * t.sf(abs(difference) / error, df))
    assert [table.value(*term, "p_holm") for term in wanted] == pytest.approx(
        holm([table.value(*term, "p") for term in wanted])
    )
    # The effects have opposite signs, but the first is not significant.
    assert table.value("effect", "interaction", "crossover") == 0


def test_shared_subjects_give_the_jackknifes_widths(bench):
    oracle = expected(ORACLES / "dependent_pairs")
    header = ["group", "reference_subject", "probe_subject", "probe_id", "alg1", "alg2", "reference_id"]
    rows = [[*row.values(), row["reference_subject"]] for row in read_csv(ORACLES / "dependent_pairs" / "scores.csv")]
    write_csv(bench.folder / "s.csv", header, rows)
    run = bench.run(
        {
            "systems": columns("s.csv", ["alg1", "alg2"]),
            "cohorts": ["group"],
            "metrics": AUC | {"at": {"metric": "rates_at_threshold", "options": {"threshold": oracle["threshold"]}}},
            "intervals": {"replicates": 4000},
            "comparisons": {
                "c": {"interaction": "auc.auc", "systems": ["alg1", "alg2"], "cohorts": ["group=A", "group=B"]}
            },
        }
    )
    metrics, table = run.metrics, run.comparisons
    for group, figures in oracle["cohorts"].items():
        for metric, output, interval in (
            ("at", "fmr", "ci_beta"),
            ("at", "fnmr", "ci_beta"),
            ("auc", "auc", "ci_logit"),
        ):
            row = metrics["alg1", f"group={group}", metric, output]
            assert row["value"] == pytest.approx(figures[output]["estimate"], rel=1e-9)
            assert row["high"] - row["low"] == pytest.approx(np.ptp(figures[output][interval]), rel=0.2)
        assert table.value("c", f"group={group}", "standard_error") == pytest.approx(
            figures["auc_difference"]["se"], rel=0.2
        )
    assert table.value("c", "interaction", "difference") == pytest.approx(oracle["interaction"]["estimate"], rel=1e-9)
    assert table.value("c", "interaction", "standard_error") == pytest.approx(oracle["interaction"]["se"], rel=0.2)


def rates_study(bench, misses, trials):
    """`misses[system][group]` of that group's `trials` mated pairs are rejected at threshold 1."""
    rows = [
        [group, mated, *(mated * (2 if trial >= counts[group] else 0.5) for counts in misses.values())]
        for group, count in trials.items()
        for mated in (0, 1)
        for trial in range(count)
    ]
    write_csv(bench.folder / "s.csv", ["group", "mated", *misses], rows)
    return {"systems": columns("s.csv", misses), "metrics": AT_1, "intervals": {"independent_pairs": True}}


def test_the_permutation_test_matches_the_oracle(bench):
    folder = ORACLES / "origin_permutation_holm"
    algorithms, oracle = read_csv(folder / "algorithms.csv"), expected(folder)
    misses = {row["algorithm"]: {"x": 100 + round(1000 * float(row["cohort_gap"])), "y": 100} for row in algorithms}
    origins = {
        origin: [row["algorithm"] for row in algorithms if row["origin"] == origin]
        for origin in ("western", "east_asian")
    }
    table = bench.run(
        rates_study(bench, misses, {"x": 1000, "y": 1000})
        | {
            "intervals": "none",
            "comparisons": {"c": {"permutation": "at.fnmr", "origins": origins, "cohorts": ["group=x", "group=y"]}},
        }
    ).comparisons
    for output, key in (
        ("difference", "difference"),
        ("relabelings", "relabelings"),
        ("as_extreme", "as_extreme"),
        ("p", "p_two_sided"),
    ):
        assert table.value("c", "origin", output) == pytest.approx(oracle[key], rel=1e-9)


def test_a_tiny_cohort_without_errors_is_not_found_to_differ(bench):
    study = rates_study(bench, {"s": {"big": 300, "tiny": 0, "worse": 600}}, {"big": 2000, "tiny": 12, "worse": 2000})
    comparison = {"difference": "at.fnmr", "system": "s", "cohorts": ["group=big", "group=tiny"]}
    run = bench.run(study | {"cohorts": ["group"], "comparisons": {"c": comparison}})
    assert run.comparisons.value("c", "difference", "p") > 0.05  # Fisher's exact test gives 0.23.
    (gaps,) = (gaps for gaps in run.datasets("gaps") if gaps["keys"]["output"] == "fnmr")
    p = dict(zip(zip(gaps["texts"]["cohort"], gaps["texts"]["other"]), gaps["numbers"]["p_holm"]))
    assert p["group=worse", "group=big"] < 1e-6
    assert p["group=big", "group=tiny"] > 0.05


def test_many_equal_cohorts_show_no_gap_and_few_are_listed(bench):
    random = np.random.default_rng(3)
    trials = {f"g{i}": 100 for i in range(60)}
    misses = {"s": dict(zip(trials, random.binomial(100, 0.2, 60)))}
    run = bench.run(rates_study(bench, misses, trials) | {"cohorts": ["group"]})
    (gaps,) = (gaps["numbers"] for gaps in run.datasets("gaps") if gaps["keys"]["output"] == "fnmr")
    assert len(gaps["p"]) == 15
    assert min(gaps["p"]) < 0.05 < min(gaps["p_holm"])


def test_the_best_system_of_each_cohort(bench):
    run = bench.run(delong_study(bench) | {"cohorts": ["race"]})
    (best,) = run.datasets("best")
    leaders = dict(zip(best["texts"]["cohort"], zip(best["texts"]["system"], best["numbers"]["difference"])))
    oracle = expected(ORACLES / "auc_delong_ties")["cohorts"]
    assert leaders["race=caucasian"] == ("western", pytest.approx(oracle["caucasian"]["difference"]))
    assert leaders["race=east_asian"] == ("east_asian", pytest.approx(-oracle["east_asian"]["difference"]))


def test_without_intervals_a_difference_has_no_test(bench):
    table = bench.run(delong_study(bench) | {"intervals": "none"}).comparisons
    assert table.value("effect", "interaction", "difference") > 0
    for output in ("p", "p_holm", "crossover"):
        assert table.value("effect", "interaction", output) is None
        assert "no interval" in table["effect", "interaction", output]["note"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"interaction": "eer.eer"}, "`eer` is not one of the metrics"),
        ({"interaction": "auc.fnmr"}, "has no output `fnmr`"),
        ({"interaction": "auc"}, "names no output"),
        ({"systems": ["western", "east_asain"]}, "did you mean `east_asian`"),
        ({"cohorts": ["race=caucasain", "race=east_asian"]}, "did you mean `race=caucasian`"),
        ({"cohorts": ["caucasian", "east_asian"]}, "not the name of a cohort"),
        ({"cohorts": ["rase=caucasian", "rase=east_asian"]}, "`rase`"),
        ({"cohorts": ["race=caucasian", "race=caucasian"]}, "listed twice"),
    ],
)
def test_an_unknown_name_is_refused_at_its_line(bench, change, message):
    study = delong_study(bench)
    study["comparisons"]["effect"] |= change
    stderr = bench.command("plan", bench.write(study), status=2).stderr
    assert message in stderr
    assert "study.yaml:" in stderr


def test_comparisons_can_name_the_default_metrics(bench):
    study = delong_study(bench)
    del study["metrics"]
    assert bench.run(study).comparisons.value("effect", "interaction", "p") < 0.01
    study["comparisons"]["effect"]["interaction"] = "fnmr_at_1e-6.fnmr"
    assert "the default metrics give no" in bench.command("plan", bench.write(study), status=2).stderr


def test_a_cohort_that_lacks_a_class_leaves_its_comparison_undefined(bench):
    comparison = {"difference": "auc.auc", "system": "s", "cohorts": ["group=NA", "group=NO"]}
    table = bench.run(
        {
            "systems": {"s": {"scores": CASES / "groups-sparse" / "scores.csv"}},
            "metrics": AUC,
            "comparisons": {"c": comparison},
        }
    ).comparisons
    assert {(row["value"], row["note"]) for row in table.values()} == {
        (None, "`s` in `group=NO` is undefined: no non-mated pairs")
    }


def test_an_origin_test_of_too_few_systems_says_so(bench):
    misses = {name: {"x": 10 + 9 * i, "y": 10} for i, name in enumerate("abcdef")}
    origins = {"east": list("abc"), "west": list("def")}
    comparison = {"permutation": "at.fnmr", "origins": origins, "cohorts": ["group=x", "group=y"]}
    table = bench.run(rates_study(bench, misses, {"x": 200, "y": 200}) | {"comparisons": {"c": comparison}}).comparisons
    assert table.value("c", "origin", "p") == 2 / 20
    assert "p cannot be below 0.1" in table["c", "origin", "relabelings"]["note"]


def test_independent_trials_get_the_binomial_oracles_intervals(bench):
    cases = [
        case
        for case in expected(ORACLES / "binomial_intervals")["intervals"]
        if case["level"] == 0.95 and 100 <= case["trials"] <= 30_000
    ]
    assert len(cases) >= 3
    misses = {"s": {i: case["errors"] for i, case in enumerate(cases)}}
    study = rates_study(bench, misses, {i: case["trials"] for i, case in enumerate(cases)})
    study["systems"]["s"]["distance"] = False
    metrics = bench.run(study | {"cohorts": ["group"]}).metrics
    for i, case in enumerate(cases):
        row = metrics["s", f"group={i}", "at", "fnmr"]
        assert [row["low"], row["high"]] == pytest.approx(case["clopper_pearson"], rel=1e-8)
