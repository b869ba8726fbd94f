"""Leads and gaps: when they are tested, what they rest on, and that a verdict and its interval agree."""

import math

import numpy as np
import pytest
from harness import read_csv, write_csv
from scipy.stats import hypergeom

AT_1 = {"at": {"metric": "rates_at_threshold", "options": {"threshold": 1}}}
INDEPENDENT = {"intervals": {"independent_pairs": True}}


def of_kind(run, kind):
    return [finding for finding in run.results["findings"] if finding["kind"] == kind]


def counted_study(bench, errors, trials=200):
    """Without ids. `errors[group]` are its false non-matches and false matches at threshold 1."""
    rows = [
        [group, mated, 2 * (mated != (trial < counts[1 - mated]))]
        for group, counts in errors.items()
        for mated in (0, 1)
        for trial in range(trials)
    ]
    write_csv(bench.folder / "s.csv", ["group", "mated", "score"], rows)
    return {"systems": {"s": {"scores": "s.csv"}}, "cohorts": ["group"], "metrics": AT_1}


def matrix_study(bench, systems, subjects=60):
    """`systems` make a matrix from standard normal noise, which pairs are mated, and which are within race `a`."""
    random = np.random.default_rng(4)
    race = np.arange(subjects) % 2
    within = (race[:, None] == 0) & (race == 0) & ~np.eye(subjects, dtype=bool)
    for side in "pr":
        rows = [[f"{side}{i}", f"s{i}", "ab"[race[i]]] for i in range(subjects)]
        write_csv(bench.folder / f"{side}.csv", ["id", "subject", "race"], rows)
    for name, make in systems.items():
        np.save(bench.folder / f"{name}.npy", make(random.normal(size=within.shape), np.eye(subjects), within))
    sides = {"probes": "p.csv", "references": "r.csv"}
    return {"systems": {name: {"scores": f"{name}.npy", **sides} for name in systems}, "cohorts": ["race"]}


def test_without_ids_nothing_is_supported_until_the_user_says_that_pairs_are_independent(bench):
    study = counted_study(bench, {"x": (60, 3), "y": (10, 24)})
    study["comparisons"] = {"c": {"difference": "at.fnmr", "system": "s", "cohorts": ["group=x", "group=y"]}}
    run = bench.run(study)
    rows = read_csv(run.out / "findings.csv")
    assert [(row["kind"], row["verdict"], row["p_adjusted"]) for row in rows] == [
        (kind, "untested", "") for kind in ("comparison", "gap", "gap")
    ]
    assert [gaps["numbers"]["p_holm"] for gaps in run.datasets("gaps")] == [[None], [None]]

    run = bench.run(study | INDEPENDENT)
    assert run.results["warnings"] == []
    assert {finding["verdict"] for finding in run.results["findings"]} == {"supported"}
    fnmr, fmr = of_kind(run, "gap")
    assert (fnmr["first"], fnmr["ratio"], fnmr["effect"]["value"]) == ("group=y", False, pytest.approx(0.25))
    assert (fmr["first"], fmr["ratio"], fmr["effect"]["value"]) == ("group=x", True, pytest.approx(8))
    assert (fmr["first_errors"], fmr["second_errors"]) == (3, 24)
    tables = hypergeom(400, 27, 200)
    assert fmr["p_adjusted"] == pytest.approx(2 * tables.sf(24) + tables.pmf(24), rel=1e-6)


@pytest.mark.parametrize("errors", range(8, 24, 2))
def test_a_gaps_interval_agrees_with_its_verdict(bench, errors):
    run = bench.run(counted_study(bench, {"x": (errors, errors), "y": (4, 5), "z": (7, 7)}) | INDEPENDENT)
    for finding in of_kind(run, "gap"):
        assert (finding["effect"]["low"] > finding["ratio"]) == (finding["verdict"] == "supported")
        assert (finding["p_adjusted"] < 0.05) == (finding["verdict"] == "supported")
    for gaps in run.datasets("gaps"):
        assert [low > 0 for low in gaps["numbers"]["low"]] == [p < 0.05 for p in gaps["numbers"]["p"]]


def test_the_fmr_within_cohorts_stands_beside_that_of_all_pairs(bench):
    study = matrix_study(bench, {"s": lambda noise, mated, within: noise + 4 * mated + within})
    run = bench.run(study | {"metrics": AT_1})
    race = np.arange(60) % 2
    inside = np.load(bench.folder / "s.npy")[(race[:, None] == race) & ~np.eye(60, dtype=bool)]
    (pooled,) = (dataset["numbers"] for dataset in run.datasets("within_cohorts"))
    assert (pooled["false_matches"], pooled["non_mated"]) == ([np.sum(inside >= 1)], [inside.size])
    assert run.metrics.value("s", "all", "at", "fmr") < pooled["value"][0]
    assert pooled["low"][0] < np.mean(inside >= 1) < pooled["high"][0]


def test_an_fmr_that_allows_no_false_match_gives_a_lower_bound_and_no_finding(bench):
    systems = {
        "good": lambda noise, mated, within: noise + 5 * mated,
        "poor": lambda noise, mated, within: noise + 2 * mated,
    }
    study = matrix_study(bench, systems)
    study["metrics"] = {"strict": {"metric": "fnmr_at_fmr", "options": {"fmr": 1e-5}}}
    study["comparisons"] = {"c": {"difference": "strict.fnmr", "systems": list(systems)}}
    study["requirements"] = {"r": {"value": "strict.fnmr", "at_most": 0.6}}
    run = bench.run(study, status=4)
    row = run.metrics["good", "all", "strict", "fnmr"]
    assert row["low"] < row["value"] < 0.4 and row["high"] == 1
    assert run.metrics["good", "all", "strict", "tmr"]["low"] == 0
    assert [(finding["kind"], finding["verdict"]) for finding in run.results["findings"]] == [
        ("requirement", "fail"),
        ("requirement", "undecided"),
        ("comparison", "untested"),
    ]


def test_the_lead_is_at_a_deployed_fmr_and_says_where_the_curves_cross(bench):
    systems = {
        "narrow": lambda noise, mated, within: np.where(mated, 1.9 + noise / 10, noise),
        "wide": lambda noise, mated, within: np.where(mated, 4 + 2 * noise, noise),
    }
    run = bench.run(matrix_study(bench, systems))
    (lead,) = of_kind(run, "lead")
    assert (lead["first"], lead["second"], lead["verdict"]) == ("wide", "narrow", "supported")
    assert lead["metric"] == run.results["operating_point"] == "fnmr_at_1e-2"
    assert (lead["reversed_at"], lead["reversed_by"]) == (["fnmr_at_1e-1"], ["narrow"])


def test_a_gap_that_the_mix_explains_goes_when_it_is_adjusted_for(bench):
    # Within each sex the races are equal. Nobody of race b is in the third stratum.
    cells = {
        ("a", "f"): (60, 300),
        ("a", "m"): (2, 100),
        ("a", "x"): (9, 20),
        ("b", "f"): (20, 100),
        ("b", "m"): (10, 500),
    }
    rows = [[*cell, 1, 2 * (i >= misses)] for cell, (misses, trials) in cells.items() for i in range(trials)]
    write_csv(bench.folder / "s.csv", ["race", "sex", "mated", "score"], [*rows, ["a", "f", 0, 0]])
    raw = {"difference": "at.fnmr", "system": "s", "cohorts": ["race=a", "race=b"]}
    study = {"systems": {"s": {"scores": "s.csv", "distance": False}}, "metrics": AT_1} | INDEPENDENT
    run = bench.run(study | {"comparisons": {"raw": raw, "held": raw | {"adjust_for": ["sex"]}}})
    table = run.comparisons
    assert table.value("held", "difference", "difference") == pytest.approx(0, abs=1e-12)
    assert table.value("held", "race=a", "adjusted") == pytest.approx(0.4 * 0.2 + 0.6 * 0.02)
    assert table.value("held", "difference", "unadjusted") == pytest.approx(71 / 420 - 30 / 600)
    assert table.value("held", "difference", "share_covered") == pytest.approx(1000 / 1020)
    variance = 0.4**2 * 0.16 * (1 / 300 + 1 / 100) + 0.6**2 * 0.0196 * (1 / 100 + 1 / 500)
    assert table.value("held", "difference", "standard_error") == pytest.approx(math.sqrt(variance), rel=0.1)
    raw_row, held_row = read_csv(run.out / "findings.csv")
    assert (raw_row["verdict"], held_row["verdict"]) == ("supported", "unresolved")
    assert "with sex held equal" in held_row["text"]
    refused = bench.run(study | {"comparisons": {"held": raw | {"adjust_for": ["race"]}}}, status=2)
    assert "tells the two cohorts apart" in refused.stderr
