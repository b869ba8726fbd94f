"""Estimates from collected samples against R's survey, and draws against known populations."""

import numpy as np
import pytest
from harness import ORACLES, expected, read_csv, real_data, write_csv

STRATIFIED = ORACLES / "stratified_estimate"
MULTISTAGE = ORACLES / "multistage_estimate"
STAGES = [
    {"unit": "site", "of": "sites_in_stratum"},
    {"unit": "subject", "of": "subjects_in_site"},
    {"unit": "probe", "of": "probes_of_subject"},
]


def estimate(bench, design="multistage", status=0, keys=None, **collected):
    entry = {"design": design, "collected": {"outcome": "accepted"} | collected} | (keys or {})
    run = bench.run({"designs": {"d": entry}}, status=status)
    return run.stderr if status else run.designs


def assert_agrees(found, truth):
    row = found["d", "all", "estimate"]
    assert [row["value"], row["low"], row["high"]] == pytest.approx([truth["estimate"], *truth["ci_beta"]], rel=1e-9)
    for ours, theirs in [
        ("standard_error", "se"),
        ("degrees_of_freedom", "df"),
        ("design_effect", "deff"),
        ("total", "total"),
        ("total_standard_error", "total_se"),
    ]:
        if theirs in truth:
            assert found.value("d", "all", ours) == pytest.approx(truth[theirs], rel=1e-9)


def rewritten(bench, rows):
    return write_csv(bench.folder / "sample.csv", rows[0].keys(), [row.values() for row in rows])


def test_stratified_estimate(bench):
    truth = expected(STRATIFIED)
    sample = {"file": STRATIFIED / "sample.csv", "stratum": "stratum"}
    found = estimate(bench, "stratified", **sample, stages=[{"unit": "subject", "of": "stratum_size"}], by="age")
    assert_agrees(found, truth["with_fpc"])
    for domain in truth["domains"]:
        assert found.value("d", f"age={domain['age']}", "estimate") == pytest.approx(domain["estimate"], rel=1e-9)
        assert found.value("d", f"age={domain['age']}", "standard_error") == pytest.approx(domain["se"], rel=1e-9)

    sizes = {row["stratum"]: int(row["stratum_size"]) for row in read_csv(sample["file"])}
    table = write_csv(bench.folder / "sizes.csv", ["stratum", "size"], sizes.items())
    assert_agrees(estimate(bench, "stratified", keys={"strata": table}, **sample), truth["with_fpc"])
    write_csv(table, ["stratum", "share"], [(name, size / sum(sizes.values())) for name, size in sizes.items()])
    assert_agrees(estimate(bench, "stratified", keys={"strata": table}, **sample), truth["without_fpc"])


def test_a_stratified_sample_is_never_estimated_unweighted(bench):
    sample = {"file": STRATIFIED / "sample.csv", "stratum": "stratum", "status": 2}
    assert "needs its strata's sizes" in estimate(bench, "stratified", **sample)
    assert "does not draw in strata" in estimate(bench, "simple_random", **sample)
    assert "`stratum` or a stage missing" in estimate(
        bench, file=sample["file"], status=2, stages=[{"of": "stratum_size"}]
    )


@pytest.mark.parametrize(("name", "stages"), [("two_stage", 2), ("three_stage", 3)])
def test_multistage_estimate(bench, name, stages):
    found = estimate(bench, file=MULTISTAGE / f"{name}.csv", stratum="stratum", stages=STAGES[:stages])
    assert_agrees(found, expected(MULTISTAGE)[name])


def test_one_sampled_cluster(bench):
    rows = read_csv(MULTISTAGE / "two_stage.csv")
    sample = {"stratum": "stratum", "stages": STAGES[:2]}
    lonely = [row for row in rows if row["stratum"] != "r2" or row["site"] == "r2_1"]
    assert "stratum `r2` has one sampled cluster" in estimate(bench, status=2, file=rewritten(bench, lonely), **sample)

    one_each = list({row["site"]: row for row in rows}.values())
    found = estimate(bench, file=rewritten(bench, one_each), **sample)
    assert "errs high" in found["d", "all", "degrees_of_freedom"]["note"]
    assert found.value("d", "all", "standard_error") > expected(MULTISTAGE)["two_stage"]["se"]


def test_a_sample_without_errors_still_has_an_interval(bench):
    file = write_csv(bench.folder / "sample.csv", ["subject", "accepted"], [(i // 3, "yes") for i in range(300)])
    row = estimate(bench, "simple_random", file=file)["d", "all", "estimate"]
    assert (row["value"], row["high"]) == (1, 1)
    assert row["low"] == pytest.approx(0.025 ** (1 / 100), abs=1e-3)


def test_survey_package_examples(bench):
    folder = real_data("survey")
    for file, design, mean, error in [
        ("apistrat.csv", {"stratum": "stype", "stages": [{"of": "fpc"}]}, 662.29, 9.4089),
        ("apiclus1.csv", {"stages": [{"unit": "dnum", "of": "fpc"}]}, 644.17, 23.542),
    ]:
        found = estimate(bench, file=folder / file, outcome="api00", **design)
        assert round(found.value("d", "all", "estimate"), 2) == mean
        assert float(f"{found.value('d', 'all', 'standard_error'):.5g}") == error
    frame = {"file": folder / "apipop.csv", "unit": "cds", "by": "stype", "outcome": "api00"}
    found = bench.run(
        {"designs": {"d": {"design": "stratified", "options": {"bound": 10}, "frame": frame, "repeats": 1000}}}
    ).designs
    assert round(found.value("d", "all", "frame_mean"), 4) == 664.7126
    assert found.value("d", "all", "within_bound") >= 0.93


def test_real_sites_of_very_unequal_size(bench):
    frame = {"file": real_data("survey") / "apipop.csv", "unit": "cds", "clusters": "dnum", "outcome": "api00"}
    design = {"design": "multistage", "options": {"bound": 15, "site_cost": 20}, "frame": frame, "repeats": 1000}
    found = bench.run({"designs": {"d": design}}).designs
    assert min(found.value("d", "all", name) for name in ("within_bound", "interval_coverage")) >= 0.93


def test_the_largest_sites_are_never_missed(bench):
    rng = np.random.default_rng(3)
    sizes = [3000, 900, *np.ceil(rng.lognormal(3, 0.8, 150)).astype(int)]
    rates = [0.7, 0.8, *rng.beta(27, 3, 150)]
    rows = [(site, f"{site}-{i}", int(rng.random() < rates[site])) for site, n in enumerate(sizes) for i in range(n)]
    file = write_csv(bench.folder / "frame.csv", ["site", "subject", "accepted"], rows)
    frame = {"file": file, "clusters": "site", "outcome": "accepted"}
    design = {"design": "multistage", "options": {"bound": 0.04, "site_cost": 20}, "frame": frame, "repeats": 1000}
    run = bench.run({"designs": {"d": design}})
    assert min(run.designs.value("d", "all", name) for name in ("within_bound", "interval_coverage")) >= 0.93
    assert {"0", "1"} <= {row["site"] for row in read_csv(run.out / "draws" / "d.csv")}


def test_plan_and_draw_on_a_real_frame(bench):
    file = real_data("openbr-meds") / "subject_metadata.csv"
    run = bench.run(
        {
            "designs": {
                "d": {
                    "design": "stratified",
                    "options": {"bound": 0.05},
                    "rate": 0.9,
                    "frame": {"file": file, "unit": "subject_id", "by": ["rac", "sex"]},
                }
            }
        }
    )
    truth = {row["subject_id"]: f"rac={row['rac']}&sex={row['sex']}" for row in read_csv(file)}
    drawn = read_csv(run.out / "draws" / "d.csv")
    assert len({row["subject_id"] for row in drawn}) == len(drawn) == run.designs.value("d", "all", "size")
    assert all(truth[row["subject_id"]] == row["stratum"] for row in drawn)
    for stratum in set(truth.values()):
        weights = [float(row["weight"]) for row in drawn if row["stratum"] == stratum]
        size = list(truth.values()).count(stratum)
        assert sum(weights) == pytest.approx(size) and len(weights) >= min(2, size)


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    """Three regions of uneven sites, with site and subject effects, and two to five samples a subject."""
    rng = np.random.default_rng(7)
    rows = []
    for region, sites, level in [("north", 90, 1.8), ("south", 60, 0.7), ("west", 30, 1.2)]:
        for site in range(sites):
            effect = level + rng.normal(0, 0.35)
            for subject in range(rng.integers(10, 60)):
                scores = effect + rng.normal(0, 0.6) + rng.normal(0, 0.7, rng.integers(2, 6))
                rows += [
                    (region, f"{region}{site}", f"{region}{site}-{subject}", i, int(score > 0), score)
                    for i, score in enumerate(scores)
                ]
    header = ["region", "site", "subject", "sample", "accepted", "score"]
    return write_csv(tmp_path_factory.mktemp("frame") / "frame.csv", header, rows)


@pytest.mark.parametrize(("outcome", "bound"), [("accepted", 0.03), ("score", 0.1)])
def test_the_bound_holds_for_every_design(bench, frame, outcome, bound):
    costs = write_csv(bench.folder / "costs.csv", ["stratum", "cost"], [("north", 1), ("south", 9), ("west", 3)])
    staged = {"site_cost": 50, "subject_cost": 5, "sample_cost": 1}
    cases = {
        "simple": ("simple_random", {}, {}),
        "systematic": ("systematic", {}, {}),
        "two_stage": ("multistage", staged, {"clusters": ["site"]}),
        "three_stage": ("multistage", staged, {"clusters": ["site", "subject"], "unit": "sample"}),
    }
    cases |= {rule: ("stratified", {"allocation": rule}, {}) for rule in ("neyman", "proportional", "cost")}
    designs = {
        name: {
            "design": plugin,
            "options": options | {"bound": bound},
            "repeats": 1000,
            "frame": {"file": frame, "by": "region", "outcome": outcome} | keys,
        }
        for name, (plugin, options, keys) in cases.items()
    }
    designs["cost"]["strata"] = costs
    found = bench.run({"designs": designs}).designs
    errors = {name: found.value(name, "all", "bound") / 1.96 for name in designs}
    # It is planned as a simple sample, but a list sorted by stratum makes it a proportional one.
    sizes = [found.value(name, "all", "size") for name in ("proportional", "systematic")]
    errors["systematic"] = errors["proportional"] * (sizes[0] / sizes[1]) ** 0.5
    for name in designs:
        assert found.value(name, "all", "bound") <= bound
        assert found.value(name, "all", "within_bound") >= 0.93, name
        assert found.value(name, "all", "interval_coverage") >= 0.92, name
        assert found.value(name, "all", "root_mean_square_error") == pytest.approx(errors[name], rel=0.1), name
        assert abs(found.value(name, "all", "bias")) < 0.12 * errors[name], name


def test_a_draw_with_outcomes_is_a_collected_sample(bench, frame):
    design = {
        "design": "multistage",
        "options": {"bound": 0.04, "site_cost": 10},
        "frame": {"file": frame, "by": "region", "outcome": "score", "clusters": "site"},
    }
    run = bench.run({"designs": {"d": design}})
    planned = run.designs
    scores = {}
    for row in read_csv(frame):
        scores.setdefault(row["subject"], []).append(float(row["score"]))
    rows = [row | {"score": np.mean(scores[row["subject"]])} for row in read_csv(run.out / "draws" / "d.csv")]
    endless = estimate(bench, file=rewritten(bench, rows), outcome="score")
    found = estimate(bench, keys={"population": len(scores)}, file=rewritten(bench, rows), outcome="score")
    assert endless.value("d", "all", "estimate") == found.value("d", "all", "estimate")
    assert endless.value("d", "all", "standard_error") > found.value("d", "all", "standard_error")
    assert found.value("d", "all", "estimate") == pytest.approx(
        np.average([row["score"] for row in rows], weights=[float(row["weight"]) for row in rows])
    )
    assert found.value("d", "all", "standard_error") == pytest.approx(planned.value("d", "all", "standard_error"))


def test_a_stratified_draw_is_weighted_unasked_and_after_dropouts(bench):
    people = [(i, "ab"[i >= 100], "fm"[i % 2]) for i in range(1000)]
    frame = {"file": write_csv(bench.folder / "frame.csv", ["subject", "g", "sex"], people), "by": ["g", "sex"]}
    rates = [("F", "A", 0.5), ("M", "A", 0.5), ("F", "B", 0.99), ("M", "B", 0.99)]
    strata = write_csv(bench.folder / "rates.csv", ["Sex", "G", "Rate"], rates)
    keys = {"frame": frame, "strata": strata, "options": {"size": 100}}
    run = bench.run({"designs": {"d": {"design": "stratified"} | keys}})
    drawn = read_csv(run.out / "draws" / "d.csv")[5:]
    rows = [row | {"accepted": "no" if row["stratum"].startswith("g=a") else "yes"} for row in drawn]
    assert estimate(bench, "stratified", file=rewritten(bench, rows)).value("d", "all", "estimate") == pytest.approx(
        0.9
    )

    own = [(*people[int(row["subject"])], row["accepted"]) for row in rows]
    sheet = write_csv(bench.folder / "sheet.csv", ["subject", "g", "sex", "accepted"], own)
    sizes = write_csv(
        bench.folder / "sizes.csv", ["sex", "g", "size"], [(s, g, 50 + 400 * (g == "b")) for _, g, s in people[98:102]]
    )
    for found in (
        estimate(bench, "stratified", keys={"frame": frame}, file=sheet),
        estimate(bench, "stratified", keys={"strata": sizes}, file=sheet, stratum=["g", "sex"]),
    ):
        assert found.value("d", "all", "estimate") == pytest.approx(0.9)
    assert "the sample names none" in estimate(bench, "stratified", status=2, file=sheet)
    assert "in what stages" in estimate(bench, "multistage", status=2, file=sheet)


def test_a_frame_is_stratified_by_bands(bench):
    file = write_csv(bench.folder / "frame.csv", ["subject", "age"], [(i, 20 + i % 40) for i in range(400)])
    design = {"design": "stratified", "options": {"size": 40}, "rate": 0.9, "frame": {"file": file, "by": "band"}}
    found = bench.run({"bands": {"band": {"of": "age", "edges": [30]}}, "designs": {"d": design}}).designs
    assert [found.value("d", f"band={name}", "drawn") for name in ("<30", "30+")] == [10, 30]


def test_a_row_of_sums_is_no_unit(bench):
    file = write_csv(bench.folder / "sheet.csv", ["subject", "accepted"], [("a", 1), ("b", 0), ("c", 1), ("Total", 2)])
    design = {"design": "simple_random", "options": {"size": 2}, "frame": {"file": file}}
    assert "the sum of the others" in bench.run({"designs": {"d": design}}, status=2).stderr
    assert "the sum of the others" in estimate(bench, "simple_random", status=2, file=file)


def test_a_subject_in_two_strata_is_refused(bench):
    file = write_csv(bench.folder / "frame.csv", ["subject", "sex"], [("a", "f"), ("b", "m"), ("a", "m")])
    design = {"design": "stratified", "options": {"size": 2}, "frame": {"file": file, "by": "sex"}}
    assert "but in `sex=f` on line 2" in bench.run({"designs": {"d": design}}, status=2).stderr


def test_a_simple_sample_planned_from_strata_is_estimated_whole(bench):
    file = write_csv(bench.folder / "sample.csv", ["accepted"], [(int(i < 80),) for i in range(100)])
    keys = {"strata": ORACLES / "sample_size" / "strata.csv", "population": 400, "options": {"size": 100}}
    found = estimate(bench, "simple_random", keys=keys, file=file)
    assert found.value("d", "all", "standard_error") == pytest.approx((0.75 * 0.16 / 99) ** 0.5)
    assert "fewer than 30 errors" in found["d", "all", "bound"]["note"]
    row = estimate(bench, "simple_random", keys={"population": 100}, file=file)["d", "all", "estimate"]
    assert (row["value"], row["note"]) == (0.8, "exact: every unit was observed")
