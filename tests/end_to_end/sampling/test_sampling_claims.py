"""The design `claim`, against exact sums over every size."""

import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
from harness import ROOT, read_csv, real_data, write_csv
from scipy.stats import beta, binom, hypergeom


def plan(bench, status=0, **design):
    run = bench.run({"designs": {"d": {"design": "claim"} | design}}, status=status)
    return run.stderr if status else run


def powers(limit, confidence, rate, most):
    """The chance of passing, and the errors allowed, for 1 to `most` trials."""
    n = np.arange(1, most + 1)
    allowed = binom.ppf(1 - confidence, n, limit)
    allowed -= binom.cdf(allowed, n, limit) > 1 - confidence
    return binom.cdf(allowed, n, rate), allowed


def test_sizes_for_a_limit(bench):
    table = write_csv(bench.folder / "strata.csv", ["stratum", "rate"], [("a", 0), ("b", 0.01), ("c", 0.02)])
    run = plan(bench, options={"at_most": 0.03, "confidence": 0.95, "power": 0.8}, strata=table)
    found = run.designs
    assert [found.value("d", name, "size") for name in ("a", "b", "c", "all")] == [99, 303, 1542, 1944]
    together = math.prod(powers(0.03, 0.95, rate, n)[0][-1] for rate, n in [(0, 99), (0.01, 303), (0.02, 1542)])
    assert found.value("d", "all", "power_of_all") == pytest.approx(together)
    allowed = found.value("d", "b", "errors_allowed")
    assert beta.ppf(0.95, allowed + 1, 303 - allowed) <= 0.03 < beta.ppf(0.95, allowed + 2, 302 - allowed)
    assert "the smallest size" in found["d", "all", "size"]["note"]
    assert "at most 3% in every group" in run.results["design_infos"][0]["aim"]


def test_first_and_steady_sizes_agree_with_brute_force(bench):
    rng = np.random.default_rng(20)
    cases = [
        (limit, rng.choice([0.9, 0.95, 0.99]), round(limit * rng.uniform(0, 0.8), 5), rng.choice([0.6, 0.8, 0.95]))
        for limit in rng.choice([0.02, 0.05, 0.2, 0.5], 30)
    ]
    designs = {}
    for i, (limit, confidence, rate, power) in enumerate(cases):
        aim = {"at_least": 1 - limit} if i % 2 else {"at_most": limit}
        options = aim | {"confidence": confidence, "power": power}
        designs[str(i)] = {"design": "claim", "rate": round(1 - rate, 5) if i % 2 else rate, "options": options}
    found = bench.run({"designs": designs}).designs
    for i, (limit, confidence, rate, power) in enumerate(cases):
        steady = int(found.value(str(i), "all", "steady_size"))
        enough = powers(limit, confidence, rate, 2 * steady)[0] >= power
        assert found.value(str(i), "all", "size") == enough.argmax() + 1
        assert steady == np.flatnonzero(~enough)[-1] + 2


def test_several_samples_a_subject_need_fewer_subjects(bench):
    def size(**options):
        return plan(bench, rate=0.02, options={"at_most": 0.03} | options).designs.value("d", "all", "size")

    assert 1542 / 4 < size(samples_per_subject=4, subject_icc=0.2) < 1542 / 2
    assert size(samples_per_subject=4, subject_icc=1) == 1542
    # Beside a rate of 2%, 1% of subjects who always fail would break the limit, and 299 are needed to meet one.
    assert 299 <= size(samples_per_subject=1000, subject_icc=0) < 400


def test_an_fmr_counts_pairs_of_subjects(bench):
    found = plan(bench, rate=0, options={"at_most": 1e-6, "pairs": "non_mated"}).designs
    assert found.value("d", "all", "size") == next(n for n in range(9999) if math.comb(n, 2) >= 2_995_731)
    assert "a lower limit" in found["d", "all", "size"]["note"]


def fisher_power(n, first, second, alpha):
    x, y = np.ogrid[: int(3 * n * first) + 20, : int(3 * n * second) + 20]
    p = 2 * hypergeom.cdf(x, 2 * n, x + y, n)
    return (binom.pmf(x, n, first) * binom.pmf(y, n, second))[p <= alpha].sum()


@pytest.mark.parametrize("gap", [{"gap": 0.04}, {"gap_ratio": 3}])
def test_the_size_that_detects_a_gap(bench, gap):
    table = write_csv(bench.folder / "strata.csv", ["stratum", "rate"], [(name, 0.02) for name in "abc"])
    n = int(plan(bench, options=gap, strata=table).designs.value("d", "b", "size"))
    assert 0.8 <= fisher_power(n, 0.02, 0.06, 0.05 / 3) <= 0.84
    n = int(plan(bench, options=gap, rate=0.98).designs.value("d", "all", "size")) // 2
    assert 0.8 <= fisher_power(n, 0.02, 0.06, 0.05) <= 0.84


def test_a_frame_that_cannot_fill_a_stratum(bench):
    file = write_csv(bench.folder / "frame.csv", ["subject", "g"], enumerate("a" * 500 + "b" * 200 + "c"))
    run = plan(bench, rate=0.01, options={"at_most": 0.03}, frame={"file": file, "by": "g"})
    assert "cannot fill `g=b` (200 of 303) and `g=c` (1 of 303)" in " ".join(run.results["warnings"])
    assert run.designs.value("d", "g=b", "power") == pytest.approx(powers(0.03, 0.95, 0.01, 200)[0][-1])
    assert run.designs.value("d", "all", "power_of_all") == 0
    drawn = read_csv(run.out / "draws" / "d.csv")
    assert len({row["subject"] for row in drawn}) == len(drawn) == 303 + 200 + 1
    assert sum(float(row["weight"]) for row in drawn) == pytest.approx(701)


def test_a_rate_beyond_the_limit_has_no_plan(bench):
    run = plan(bench, rate=0.03, options={"at_most": 0.03})
    assert run.designs.value("d", "all", "size") is None
    assert "is not below 3%" in " ".join(run.results["warnings"])


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"options": {"at_most": 0.03}}, "needs the rate that you expect"),
        ({"rate": 0.01, "options": {"power": 0.9}}, "needs option `at_most`"),
        ({"rate": 0.01, "options": {"at_most": 0.03, "gap": 0.01}}, "only one of"),
        ({"rate": 0.01, "options": {"at_most": 0}}, "no test can settle"),
        ({"rate": 0.01, "options": {"at_most": 0.03, "samples_per_subject": 3}}, "need `subject_icc`"),
        ({"rate": 0, "options": {"gap_ratio": 2}}, "no such gap"),
    ],
)
def test_bad_claims_are_refused(bench, design, message):
    assert message in plan(bench, status=2, **design)


def judged(bench, samples, status, **requirement):
    """Rows of requirements.csv for each collected sample of (subject, group, outcome)."""
    files = [write_csv(bench.folder / f"{i}.csv", ["subject", "g", "y"], rows) for i, rows in enumerate(samples)]
    collected = [{"file": file, "outcome": "y", "by": "g"} for file in files]
    designs = {f"d{i}": {"design": "simple_random", "collected": one} for i, one in enumerate(collected)}
    requirements = {name: {"design": name} | requirement for name in designs}
    run = bench.run({"designs": designs, "requirements": requirements}, status=status)
    return run.stderr if status == 2 else read_csv(run.out / "requirements.csv")


def test_the_bound_from_a_collected_sample_is_exact(bench):
    (whole, group) = judged(bench, [[(i, "a", 0) for i in range(99)]], 0, at_most=0.03)
    assert float(whole["bound"]) == pytest.approx(1 - 0.05 ** (1 / 99), rel=1e-12)
    assert (whole["verdict"], group["cohort"], group["bound"]) == ("pass", "g=a", whole["bound"])

    groups = [("few", 98, 0), ("good", 303, 4), ("poor", 100, 10)]
    sample = [(f"{name}{i}", name, int(i >= errors)) for name, n, errors in groups for i in range(n)]
    rows = judged(bench, [sample], 4, at_least=0.97)[1:]
    assert [row["verdict"] for row in rows] == ["undecided", "pass", "fail"]
    assert [float(row["bound"]) for row in rows] == pytest.approx([beta.ppf(0.05, n - x, x + 1) for _, n, x in groups])
    assert "about 1 more subject would make it a pass" in rows[0]["note"]
    assert "0.03 for 3%" in judged(bench, [sample], 2, at_most=3)


def subjects_with_goats(rng, people, trials, rate, correlation):
    chances = rng.beta(rate * (1 / correlation - 1), (1 - rate) * (1 / correlation - 1), people)
    return rng.random((people, trials)) < chances[:, None]


def test_several_samples_a_subject_keep_the_power_and_the_confidence(bench):
    options = {"at_most": 0.05, "samples_per_subject": 4, "subject_icc": 0.2}
    people = int(plan(bench, rate=0.02, options=options).designs.value("d", "all", "size"))
    rng = np.random.default_rng(1)
    for rate, least, most in [(0.02, 0.75, 0.95), (0.05, 0, 0.07)]:
        outcomes = [subjects_with_goats(rng, people, 4, rate, 0.2) for _ in range(200)]
        samples = [[(i, "a", int(y)) for (i, _), y in np.ndenumerate(one)] for one in outcomes]
        assert least <= np.mean([row["verdict"] == "pass" for row in judged(bench, samples, 4, at_most=0.05)]) <= most


def test_a_pilot_gives_the_rates(bench):
    rng = np.random.default_rng(4)
    scores = rng.normal(size=(200, 200)) + np.add.outer(*[rng.normal(0, 0.3, 200)] * 2) + 5.5 * np.eye(200)
    np.save(bench.folder / "s.npy", scores)
    for side in "pr":
        write_csv(bench.folder / f"{side}.csv", ["id", "subject"], [(f"{side}{i}", i) for i in range(200)])
    fnmr = round((np.sum(scores.diagonal() < 3) + 2) / 204, 12)
    fmr = round(np.mean(scores[~np.eye(200, dtype=bool)] >= 3), 12)
    designs = {
        "fnmr": {"options": {"at_most": 0.05}, "pilot": {"system": "s", "value": "t.fnmr"}},
        "typed": {"options": {"at_most": 0.05}, "rate": fnmr},
        "fmr": {"options": {"at_most": 1.5 * fmr}, "pilot": {"system": "s", "value": "t.fmr"}},
        "alike": {"options": {"at_most": 1.5 * fmr, "pairs": "non_mated"}, "rate": fmr},
    }
    experiment = {
        "systems": {"s": {"scores": "s.npy", "probes": "p.csv", "references": "r.csv"}},
        "metrics": {"t": {"metric": "rates_at_threshold", "options": {"threshold": 3}}},
        "designs": {name: {"design": "claim"} | design for name, design in designs.items()},
    }
    found = bench.run(experiment).designs
    assert found.value("fnmr", "all", "size") == found.value("typed", "all", "size")
    assert found.value("fmr", "all", "size") > found.value("alike", "all", "size") / 2**0.5


def test_the_meds_example(bench):
    real_data("openbr-meds")
    shutil.copytree(ROOT / "examples" / "meds-claim", bench.folder, dirs_exist_ok=True)
    planned = bench.run(bench.folder / "plan.yaml", out="plan", report=True)
    assert "cannot fill `rac=A` (4 of" in " ".join(planned.results["warnings"])
    with open(planned.out / "draws" / "recruits.csv") as draw, open(bench.folder / "simulated.csv", "w") as sheet:
        subprocess.run([sys.executable, bench.folder / "simulate_outcomes.py"], stdin=draw, stdout=sheet, check=True)
    run = bench.run(bench.folder / "verdict.yaml", status=4, report=True)
    assert run.results["simulated"] and "Simulated data." in (run.out / "report.html").read_text()
    rows = read_csv(bench.folder / "simulated.csv")
    for row in read_csv(run.out / "requirements.csv"):
        outcomes = [int(one["simulated_rejection"]) for one in rows if one["stratum"] == row["cohort"]]
        if outcomes:
            bound = beta.ppf(0.95, sum(outcomes) + 1, len(outcomes) - sum(outcomes))
            assert float(row["bound"]) == pytest.approx(bound)
            assert row["verdict"] == ("pass" if bound <= 0.03 else "undecided")
    verdicts = [row["verdict"] for row in read_csv(run.out / "findings.csv") if row["kind"] == "requirement"]
    assert verdicts == ["undecided", "pass"]
