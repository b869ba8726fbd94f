"""A', d', minDCF and the fairness gaps."""

import numpy as np
import pytest
from harness import CASES, ORACLES, expected, write_csv


def test_a_prime_and_d_prime_match_the_oracle(bench):
    cases = expected(ORACLES / "aprime_dprime")["values"]
    rows = [
        [i, mated, int(trial < case[yes])]
        for i, case in enumerate(cases)
        for mated, yes, trials in ((1, "hits", "match_trials"), (0, "false_alarms", "nonmatch_trials"))
        for trial in range(case[trials])
    ]
    write_csv(bench.folder / "scores.csv", ["case", "mated", "score"], rows)
    metrics = bench.run(
        {
            "systems": {"s": {"scores": "scores.csv", "distance": False}},
            "cohorts": ["case"],
            "metrics": {name: {"metric": name, "options": {"threshold": 1}} for name in ("a_prime", "d_prime")},
        }
    ).metrics
    for i, case in enumerate(cases):
        found = {
            output: metrics.value("s", f"case={i}", metric, output)
            for metric, output in (
                ("a_prime", "a_prime"),
                ("d_prime", "d_prime"),
                ("a_prime", "hit_rate"),
                ("d_prime", "false_alarm_rate"),
            )
        }
        assert found == pytest.approx(
            {
                "a_prime": case["a_prime"],
                "d_prime": case["d_prime_loglinear"],
                "hit_rate": case["hits"] / case["match_trials"],
                "false_alarm_rate": case["false_alarms"] / case["nonmatch_trials"],
            },
            rel=1e-9,
            abs=1e-12,
        )


@pytest.mark.parametrize(("prior", "miss_cost"), [(0.01, 1), (0.05, 10), (0.5, 1), (0.999, 1)])
def test_min_dcf_is_the_cheapest_of_all_thresholds(bench, prior, miss_cost):
    random = np.random.default_rng(2)
    mated = np.arange(3000) < 400
    scores = np.round(4 * (random.normal(size=3000) + 2.5 * mated))
    scores[::97] = np.nan
    write_csv(bench.folder / "scores.csv", ["mated", "score"], zip(mated.astype(int), scores))
    metric = {"metric": "min_dcf", "options": {"prior": prior, "false_non_match_cost": miss_cost}}
    row = bench.run({"systems": {"s": {"scores": "scores.csv"}}, "metrics": {"dcf": metric}}).metrics[
        "s", "all", "dcf", "min_dcf"
    ]

    accepted = scores >= np.arange(-40, 40)[:, None]
    costs = prior * miss_cost * (1 - accepted[:, mated].mean(axis=1)) + (1 - prior) * accepted[:, ~mated].mean(axis=1)
    assert row["value"] == pytest.approx(min(1, costs.min() / min(prior * miss_cost, 1 - prior)), rel=1e-12)
    assert 0 <= row["low"] <= row["value"] <= row["high"] <= 1


def fairness(bench, errors, **options):
    """`errors` holds each group's false matches out of 200 and false non-matches out of 100."""
    rows = []
    for group, (false_matches, false_non_matches) in enumerate(errors):
        rows += [[group, 0, int(i < false_matches)] for i in range(200)]
        rows += [[group, 1, int(i >= false_non_matches)] for i in range(100)]
    write_csv(bench.folder / "scores.csv", ["group", "mated", "score"], rows)
    metrics = bench.run(
        {
            "systems": {"s": {"scores": "scores.csv"}},
            "cohorts": ["group"],
            "metrics": {"fair": {"metric": "fairness", "options": options}},
        }
    ).metrics
    return {key[3]: row for key, row in metrics.items() if key[1:3] == ("group=*", "fair")}


def gaps(fmr, fnmr, a=0.5):
    n = len(fmr)

    def gini(x):
        return n / (n - 1) * abs(x[:, None] - x).sum() / (2 * n * n * x.mean())

    return {
        "fdr": 1 - a * np.ptp(fmr) - (1 - a) * np.ptp(fnmr),
        "inequity_rate": (fmr.max() / fmr.min()) ** a * (fnmr.max() / fnmr.min()) ** (1 - a),
        "garbe": a * gini(fmr) + (1 - a) * gini(fnmr),
        "fmr_gap": np.ptp(fmr),
        "fnmr_gap": np.ptp(fnmr),
        "worst_fmr_ratio": fmr.max() / fmr.prod() ** (1 / n),
        "worst_fnmr_ratio": fnmr.max() / fnmr.prod() ** (1 / n),
    }


@pytest.mark.parametrize("options", [{"threshold": 1}, {"fmr": 0.2, "weight": 0.8}])
def test_fairness_gaps_follow_their_formulas(bench, options):
    errors = np.array([(10, 30), (40, 8), (16, 12), (20, 20)])
    rows = fairness(bench, errors, **options)
    wanted = gaps(*(errors / [200, 100]).T, options.get("weight", 0.5))
    assert {name: row["value"] for name, row in rows.items()} == pytest.approx(wanted, rel=1e-12)
    assert all(row["low"] < row["value"] < row["high"] for row in rows.values())


@pytest.mark.parametrize(
    ("sizes", "rates"),
    [
        ([300] * 2, [0.1] * 2),
        ([200] * 6, [0.1] * 6),
        ([50] * 25, [0.1] * 25),
        ([1000, 60], [0.02] * 2),
        ([100] * 2, [0.005, 0.03]),
        ([200] * 6, [0.08] * 5 + [0.2]),
    ],
)
def test_the_intervals_of_fairness_gaps_cover_the_truth(bench, sizes, rates):
    """Each column of scores is a study, in which a cohort's FMR and FNMR are both its `rates`."""
    studies = [f"s{i}" for i in range(100)]
    group = np.tile(np.repeat(range(len(sizes)), sizes), 2)
    mated = np.repeat([0, 1], sum(sizes))
    errs = np.random.default_rng(2).random((len(studies), len(group))) < np.array(rates)[group]
    write_csv(bench.folder / "s.csv", ["group", "mated", *studies], np.vstack([group, mated, mated ^ errs]).T)
    metrics = bench.run(
        {
            "systems": {name: {"scores": "s.csv", "column": name} for name in studies},
            "cohorts": ["group"],
            "metrics": {"fair": {"metric": "fairness", "options": {"threshold": 1}}},
            "intervals": {"replicates": 128},
        }
    ).metrics
    for output, truth in gaps(np.array(rates), np.array(rates)).items():
        rows = [metrics[name, "group=*", "fair", output] for name in studies]
        misses = [row for row in rows if row["value"] is not None and not row["low"] - 1e-9 <= truth <= row["high"]]
        assert len(misses) <= 7, output


def test_a_clear_gap_excludes_equal_cohorts_and_a_slight_one_does_not(bench):
    rows = fairness(bench, [(20, 40), (24, 8)], threshold=1)
    # Clopper-Pearson gives 0.303 to 0.503 for 40 of 100, and 0.035 to 0.152 for 8.
    assert (rows["fnmr_gap"]["low"], rows["fnmr_gap"]["high"]) == pytest.approx((0.151, 0.468), abs=0.015)
    assert rows["fmr_gap"]["low"] == 0
    assert {name for name, row in rows.items() if "includes equal" in row["note"]} == {"fmr_gap", "worst_fmr_ratio"}


def test_a_zero_rate_makes_ratios_undefined(bench):
    rows = fairness(bench, [(0, 30), (40, 8)], threshold=1)
    assert {name for name, row in rows.items() if row["value"] is None} == {"inequity_rate", "worst_fmr_ratio"}
    assert "zero" in rows["inequity_rate"]["note"]


def test_a_cohort_without_non_mated_pairs_has_no_threshold_of_its_own(bench):
    own = {"metric": "fnmr_at_fmr", "options": {"fmr": 0.2}, "threshold_from": "cohort"}
    metrics = bench.run(
        {
            "systems": {"s": {"scores": CASES / "groups-sparse" / "scores.csv"}},
            "cohorts": ["group"],
            "metrics": {"own": own},
        }
    ).metrics
    assert metrics.value("s", "group=NO", "own", "fnmr") is None
    assert "no non-mated pairs" in metrics["s", "group=NO", "own", "fnmr"]["note"]
