"""The design `claim`, against exact sums over every size."""

import math

import numpy as np
import pytest
from harness import read_csv, write_csv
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

    steady = np.flatnonzero(powers(0.03, 0.95, 0.02, 4000)[0] < 0.8)[-1] + 2
    assert size(samples_per_subject=4, subject_icc=0.2) == math.ceil(steady * (1 + 3 * 0.2) / 4)
    assert size(samples_per_subject=4, subject_icc=1) == 1542
    assert size(samples_per_subject=1000, subject_icc=0) == 99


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
