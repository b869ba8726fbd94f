"""Lists of volunteers, strata that nobody came from, and samples that hold few errors."""

import math

import numpy as np
import pytest
from harness import read_csv, write_csv
from scipy.stats import beta, binom, hypergeom


def draw(bench, people, design="stratified", **keys):
    """`people` are the number in each group."""
    groups = [group for group, count in people.items() for _ in range(count)]
    file = write_csv(bench.folder / "frame.csv", ["subject", "g"], enumerate(groups))
    frame = {"file": file} | ({"by": "g"} if len(people) > 1 else {})
    run = bench.run({"designs": {"d": {"design": design, "frame": frame} | keys}})
    return run, read_csv(run.out / "draws" / "d.csv")


def sheet(bench, rows, outcomes, name="sheet.csv"):
    filled = [[*row.values(), outcome] for row, outcome in zip(rows, outcomes, strict=True)]
    return {"file": write_csv(bench.folder / name, [*rows[0], "failed"], filled), "outcome": "failed"}


def upper_bounds(bench, rows, design, **keys):
    """With the first 0 to 6 rows failing."""
    designs = {
        str(x): {"design": design, "collected": sheet(bench, rows, [int(i < x) for i in range(len(rows))], f"{x}.csv")}
        | keys
        for x in range(7)
    }
    found = bench.run({"designs": designs}).designs
    return [found[name, "all", "estimate"]["high"] for name in designs]


def test_a_list_of_volunteers_is_not_the_population(bench):
    _, rows = draw(bench, {"a": 260}, "simple_random", options={"size": 222})
    exact = [beta.ppf(0.975, x + 1, 222 - x) for x in range(7)]
    assert upper_bounds(bench, rows, "simple_random") == pytest.approx(exact, rel=1e-9)
    assert upper_bounds(bench, rows, "simple_random", population=10**6) == pytest.approx(exact, rel=0.01)

    stated = upper_bounds(bench, rows, "simple_random", population=260)
    assert stated == sorted(set(stated)) and all(own < other for own, other in zip(stated, exact, strict=True))
    for errors in range(1, 7):
        covered = sum(hypergeom.pmf(x, 260, errors, 222) for x in range(7) if stated[x] >= errors / 260)
        assert covered >= 0.93


def test_an_upper_bound_rises_with_errors_of_small_weight(bench):
    rates = write_csv(bench.folder / "rates.csv", ["g", "rate"], [("a", 0.5), ("b", 0.001)])
    _, rows = draw(bench, {"a": 200, "b": 2000}, options={"size": 200}, strata=rates)
    assert float(rows[0]["weight"]) < float(rows[-1]["weight"]) / 10
    for keys in ({}, {"population": 2200}):
        bounds = upper_bounds(bench, rows, "stratified", **keys)
        assert bounds == sorted(set(bounds))


def test_a_plan_from_a_list_has_no_correction(bench):
    keys = {"rate": 0.5, "options": {"bound": 0.05}}
    assert len(draw(bench, {"a": 500}, "simple_random", **keys)[1]) == math.ceil(1.96**2 * 0.25 / 0.05**2)
    assert len(draw(bench, {"a": 500}, "simple_random", population=500, **keys)[1]) == 218
    for design in ("simple_random", "stratified"):
        run, rows = draw(bench, {"a": 100, "b": 100}, design, **keys)
        assert len(rows) == 200 and run.designs.value("d", "all", "bound") == pytest.approx(1.96 * 0.5 / 200**0.5)
        assert "too short for a bound of 5 points" in " ".join(run.results["warnings"])
        assert "within 6.93 points" in run.results["design_infos"][0]["aim"]


@pytest.mark.parametrize("design", ["stratified", "simple_random"])
@pytest.mark.parametrize("gone", ["a / b", "x, y|z"])
def test_a_stratum_with_nobody_collected_stops_the_run(bench, design, gone):
    _, rows = draw(bench, {"c": 600, gone: 100, "d": 300}, design, rate=0.9, options={"size": 200})
    outcomes = [{"g=c": 0, "g=d": 1}.get(row["stratum"], "") for row in rows]
    came = [i for i, outcome in enumerate(outcomes) if outcome != ""]
    collected = sheet(bench, [rows[i] for i in came], [outcomes[i] for i in came])

    def run(status=0, **keys):
        return bench.run({"designs": {"d": {"design": design, "collected": collected | keys}}}, status=status)

    stated = {"stages": [{"unit": "subject", "of": "subject_of"}]}
    for keys in ({}, stated | ({"stratum": "stratum"} if design == "stratified" else {})):
        assert f"has no stratum `g={gone}`" in run(2, **keys).stderr
    assert "no stratum `e` to leave out" in run(2, leave_out="e").stderr
    assert "leaves out every stratum" in run(2, leave_out=["c", "d", gone]).stderr
    truth = 1 / 3 if design == "stratified" else np.mean([outcomes[i] for i in came])
    for keys in ({"leave_out": gone}, {"leave_out": f"g={gone}"} | sheet(bench, rows, outcomes, "whole.csv")):
        found = run(**keys).designs
        assert found.value("d", "all", "estimate") == pytest.approx(truth)
        assert found.value("d", "all", "share_covered") == pytest.approx(0.9)
        assert found["d", "all", "estimate"]["note"] == f"covers everyone but `g={gone}`: 90% of the frame"


@pytest.mark.parametrize("thin", [200, 10])
def test_a_verdict_says_whom_its_sample_leaves_out(bench, thin):
    table = write_csv(bench.folder / "strata.csv", ["stratum", "size"], [("a", 60000), ("b", 30000), ("c", 10000)])
    collected = sheet(bench, [{"group": "a"}] * 400 + [{"group": "b"}] * thin, [1] * 4 + [0] * (396 + thin))
    design = {"design": "stratified", "strata": table, "collected": collected | {"stratum": "group", "leave_out": "c"}}
    run = bench.run({"designs": {"d": design}, "requirements": {"r": {"design": "d", "at_most": 0.6}}})
    assert ("thinly sampled" in run.designs["d", "all", "estimate"]["note"]) or thin == 200
    assert "The sample covers everyone but `c`: 90% of the population." in " ".join(run.stdout.split())


def test_a_stratum_of_the_table_with_nobody_collected_stops_the_run(bench):
    table = write_csv(bench.folder / "strata.csv", ["stratum", "size"], [("a", 600), ("b", 300), ("c", 100)])
    rows = [{"group": group, "of": size} for group, size in [("a", 600), ("b", 300)] for _ in range(20)]
    collected = sheet(bench, rows, [0] * 20 + [1] * 20) | {"stratum": "group"}
    for keys in ({}, {"stages": [{"of": "of"}]}):
        design = {"design": "stratified", "strata": table, "collected": collected | keys}
        assert "has no stratum `c`" in bench.run({"designs": {"d": design}}, status=2).stderr
        design["collected"]["leave_out"] = "c"
        assert bench.run({"designs": {"d": design}}).designs.value("d", "all", "estimate") == pytest.approx(1 / 3)


def test_many_strata_are_all_recorded(bench):
    _, rows = draw(bench, {f"{g:03}": 5 for g in range(100)}, rate=0.9, options={"size": 200})
    assert max(row["drawn_strata"].count(" in ") for row in rows) < 30
    for first_kept, message in [(20, "`g=000` or `g=001`"), (60, "cannot name them all")]:
        kept = rows[2 * first_kept :]
        design = {"design": "stratified", "collected": sheet(bench, kept, [0] * len(kept))}
        assert message in bench.run({"designs": {"d": design}}, status=2).stderr


def test_a_plan_says_which_strata_can_show_nothing(bench):
    run, rows = draw(bench, {"a": 900, "b": 3, "c": 1}, rate=0.9, options={"size": 200})
    assert run.designs.value("d", "g=b", "error_free_bound") == pytest.approx(beta.ppf(0.95, 1, 2))
    assert "too few to show anything about `g=b` (2) and `g=c` (1):" in " ".join(run.results["warnings"])
    design = {"design": "stratified", "collected": sheet(bench, rows, [i % 10 == 0 for i in range(200)])}
    found = bench.run({"designs": {"d": design}}).designs
    assert found["d", "g=c", "estimate"]["high"] == pytest.approx(0.975)
    assert "errs high" in found["d", "all", "degrees_of_freedom"]["note"]


def test_sizes_for_rare_errors_hold_their_bound(bench):
    cases = [(rate, rate * part) for rate in (1e-4, 0.002, 0.01, 0.03, 0.1, 0.3) for part in np.geomspace(0.2, 2, 12)]
    designs = {
        f"{design} {size} {i}": {
            "design": design,
            "rate": round(1 - rate if i % 2 else rate, 6),
            "options": {"bound": bound},
        }
        | ({"population": size} if size else {})
        for i, (rate, bound) in enumerate(cases)
        for design in ("simple_random", "stratified")
        for size in (None, 10**4)
    }
    found = bench.run({"designs": designs}).designs
    for name, design in designs.items():
        rate, bound = cases[int(name.split()[-1])]
        n, size = int(found.value(name, "all", "size")), design.get("population")
        x = np.arange(max(0, int((rate - bound) * n) - 1), (rate + bound) * n + 2)
        chances = hypergeom.pmf(x, size, round(rate * size), n) if size else binom.pmf(x, n, rate)
        assert chances[abs(x / n - rate) <= bound * (1 + 1e-9)].sum() >= 0.93, name
        assert n <= 1.6 * 1.96**2 * rate * (1 - rate) / bound**2 + 2


def test_stratified_sizes_for_rare_errors_hold_their_bound(bench):
    shares, rates = np.array([0.7, 0.2, 0.1]), np.array([0.001, 0.004, 0.02])
    table = write_csv(bench.folder / "s.csv", ["stratum", "share", "rate"], zip("abc", shares, rates, strict=True))
    bounds = np.geomspace(0.001, 0.01, 15)
    designs = {
        f"{rule}{i}": {"design": "stratified", "strata": table, "options": {"bound": bound, "allocation": rule}}
        for i, bound in enumerate(bounds)
        for rule in ("neyman", "proportional")
    }
    found = bench.run({"designs": designs}).designs
    rng = np.random.default_rng(5)
    for name, design in designs.items():
        sizes = np.array([int(found.value(name, stratum, "size")) for stratum in "abc"])
        errors = (rng.binomial(sizes, rates, (20000, 3)) / sizes - rates) @ shares
        assert np.mean(abs(errors) <= design["options"]["bound"]) >= 0.93, name


def test_a_size_from_an_error_free_pilot_holds_its_bound(bench):
    scores = [(i, j, int(i == j)) for i in range(100) for j in (i, (i + 1) % 100)]
    file = write_csv(bench.folder / "scores.csv", ["probe_subject", "reference_subject", "score"], scores)
    design = {"design": "simple_random", "options": {"bound": 0.01}, "pilot": {"system": "s", "value": "t.fnmr"}}
    metrics = {"t": {"metric": "rates_at_threshold", "options": {"threshold": 0.5}}}
    found = bench.run({"systems": {"s": {"scores": file}}, "metrics": metrics, "designs": {"d": design}}).designs
    n = int(found.value("d", "all", "size"))
    x = np.arange(n + 1)
    for rate in (0.005, 0.01, 0.015, 0.02):
        assert binom.pmf(x, n, rate)[abs(x / n - rate) <= 0.01].sum() >= 0.93


@pytest.mark.parametrize(("column", "mix"), [("share", (0.3, 0.7)), ("size", (3000, 7000))])
def test_a_draw_from_volunteers_is_weighed_to_the_mix_that_is_stated(bench, column, mix):
    table = write_csv(bench.folder / "mix.csv", ["g", column], zip("ab", mix))
    run, rows = draw(bench, {"a": 100, "b": 100}, options={"size": 80}, rate=0.1, strata=table)
    assert "the frame's mix" in " ".join(run.results["warnings"])
    collected = sheet(bench, rows, [int(i < 20) for i in range(80)])
    found = bench.run({"designs": {"d": {"design": "stratified", "strata": table, "collected": collected}}}).designs
    assert found.value("d", "all", "estimate") == pytest.approx(0.3 * 0.5)
    correction = 1 - 40 / 3000 if column == "size" else 1
    assert found.value("d", "all", "standard_error") == pytest.approx(0.3 * (0.25 / 39 * correction) ** 0.5)


def test_a_verdict_allows_for_a_thinly_sampled_stratum_without_errors(bench):
    table = write_csv(bench.folder / "mix.csv", ["stratum", "share"], [("a", 0.9), ("b", 0.1)])
    rows = [("a", 0)] * 20 + [("b", int(i < 100)) for i in range(200)]
    file = write_csv(bench.folder / "sheet.csv", ["stratum", "failed"], rows)
    collected = {"file": file, "stratum": "stratum", "outcome": "failed"}
    design = {"design": "stratified", "strata": table, "collected": collected}
    run = bench.run({"designs": {"d": design}, "requirements": {"r": {"design": "d", "at_most": 0.16}}}, status=4)
    # With 12.3% errors in `a`, the rate is above the limit, and 7% of samples of 20 show none.
    assert read_csv(run.out / "requirements.csv")[0]["verdict"] == "undecided"
    assert "thinly sampled" in run.designs["d", "all", "estimate"]["note"]
