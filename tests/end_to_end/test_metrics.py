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


@pytest.mark.parametrize("options", [{"threshold": 1}, {"fmr": 0.2, "weight": 0.8}])
def test_fairness_gaps_follow_their_formulas(bench, options):
    errors = np.array([(10, 30), (40, 8), (16, 12), (20, 20)])
    rows = fairness(bench, errors, **options)
    fmr, fnmr = (errors / [200, 100]).T
    a = options.get("weight", 0.5)

    def gini(x):
        return 4 / 3 * abs(x[:, None] - x).sum() / (2 * 16 * x.mean())

    assert {name: row["value"] for name, row in rows.items()} == pytest.approx(
        {
            "fdr": 1 - a * np.ptp(fmr) - (1 - a) * np.ptp(fnmr),
            "inequity_rate": (fmr.max() / fmr.min()) ** a * (fnmr.max() / fnmr.min()) ** (1 - a),
            "garbe": a * gini(fmr) + (1 - a) * gini(fnmr),
            "fmr_gap": np.ptp(fmr),
            "fnmr_gap": np.ptp(fnmr),
            "worst_fmr_ratio": fmr.max() / fmr.prod() ** 0.25,
            "worst_fnmr_ratio": fnmr.max() / fnmr.prod() ** 0.25,
        },
        rel=1e-12,
    )
    assert all(row["low"] < row["value"] < row["high"] for row in rows.values())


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
