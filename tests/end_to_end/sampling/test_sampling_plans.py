"""Sample sizes and allocations, against R's, the slides' and brute force."""

import itertools
import math
import random

import pytest
from harness import CASES, ORACLES, expected, read_csv, write_csv

SLIDES = ORACLES / "sample_size" / "strata.csv"
COHORTS = ["black_female", "black_male", "white_female", "white_male"]


def plan(bench, status=0, **design):
    run = bench.run({"designs": {"d": design}}, status=status)
    return run.stderr if status else run.designs


def strata(bench, header, rows, name="strata.csv"):
    return write_csv(bench.folder / name, header.split(","), rows)


def test_sizes_agree_with_r(bench):
    truth = expected(ORACLES / "sample_size")
    designs = {
        "mean": {"design": "simple_random", "options": {"bound": 1, "z": 2}, "population": 434, "variance": 12.9}
    }
    for i, query in enumerate(truth["sizes"]):
        options = {"bound": query["bound"], "z": query["z"]}
        shared = {"options": options, "population": query["population"]}
        designs[f"srs_at_0.853 {i}"] = shared | {"design": "simple_random", "rate": 0.853}
        designs[f"srs {i}"] = shared | {"design": "simple_random", "strata": SLIDES}
        for rule in ("neyman", "proportional"):
            designs[f"{rule} {i}"] = shared | {
                "design": "stratified",
                "strata": SLIDES,
                "options": options | {"allocation": rule},
            }
    found = bench.run({"designs": designs}).designs
    assert found.value("mean", "all", "size") == truth["mean_query"]["n_ceil"]
    for i, query in enumerate(truth["sizes"]):
        for name in ("srs_at_0.853", "srs", "neyman", "proportional"):
            assert found.value(f"{name} {i}", "all", "size") == query[f"{name}_ceil"]
            assert found.value(f"{name} {i}", "all", "bound") <= query["bound"]
        assert found.value(f"neyman {i}", "all", "simple_size") == query["srs_ceil"]
        assert found.value(f"neyman {i}", "all", "saving") == pytest.approx(query["saving"], abs=4e-4)
    assert [found.value("neyman 0", name, "size") for name in COHORTS] == [914, 775, 780, 640]


def test_allocation_is_the_integer_optimum(bench):
    folder = ORACLES / "neyman_integer"
    for query, truth in zip(read_csv(folder / "queries.csv"), expected(folder)["results"], strict=True):
        rows = [row for row in read_csv(folder / "strata.csv") if row["problem"] == query["problem"]]
        goal = {"size": query["total"]} if query["total"] else {"bound": query["bound"]}
        found = plan(
            bench,
            design="stratified",
            options=goal | {"z": 2, "variance": "exact"},
            strata=strata(bench, "problem,stratum,size,rate", [row.values() for row in rows]),
        )
        assert [found.value("d", row["stratum"], "size") for row in rows] == truth["allocation"]
        assert found.value("d", "all", "bound") == pytest.approx(truth["achieved_bound"], rel=1e-9)


def test_cost_weighted_allocation_agrees_with_brute_force(bench):
    rng = random.Random(4)
    designs, best = {}, {}
    for i in range(40):
        rows = [(name, rng.randint(1, 22), rng.randint(1, 99) / 100, rng.randint(1, 30)) for name in "abc"]
        total = sum(row[1] for row in rows)
        plans = [
            (
                sum(n * row[3] for n, row in zip(sizes, rows, strict=True)),
                1.96
                * math.sqrt(
                    sum(
                        (size / total) ** 2 * p * (1 - p) * (1 / n - 1 / size)
                        for n, (_, size, p, _) in zip(sizes, rows, strict=True)
                    )
                ),
            )
            for sizes in itertools.product(*(range(min(2, row[1]), row[1] + 1) for row in rows))
        ]
        budget, bound = rng.choice(plans)[0], rng.uniform(0.03, 0.3)
        table = strata(bench, "stratum,size,rate,cost", rows, f"{i}.csv")
        for goal, amount in (("budget", budget), ("bound", bound)):
            designs[f"{goal}{i}"] = {
                "design": "stratified",
                "strata": table,
                "options": {"allocation": "cost", goal: amount},
            }
        best[f"budget{i}", "all", "bound"] = min(b for cost, b in plans if cost <= budget)
        best[f"bound{i}", "all", "cost"] = min(cost for cost, b in plans if b <= bound)
    found = bench.run({"designs": designs}).designs
    assert {key: found.value(*key) for key in best} == pytest.approx(best)


def test_size_and_saving_against_bound_are_like_for_like(bench):
    run = bench.run(
        {
            "designs": {
                "d": {"design": "stratified", "options": {"bound": 0.01, "z": 2}, "population": 1e10, "strata": SLIDES}
            }
        }
    )
    curve = run.datasets("size_by_bound")[0]["numbers"]
    rates = [float(row["rate"]) for row in read_csv(SLIDES)]
    spread = sum(math.sqrt(p * (1 - p)) for p in rates) / 4
    assert curve["size"] == pytest.approx([(2 * spread / bound) ** 2 for bound in curve["bound"]], abs=2)
    assert curve["simple_size"] == pytest.approx([4 * 0.8648 * 0.1352 / bound**2 for bound in curve["bound"]], abs=2)
    assert len(curve["saving"]) > 10 and all(0.024 < saving < 0.032 for saving in curve["saving"])


@pytest.mark.parametrize(
    ("size", "allowed"), [(8, [[3, 2, 2, 1], [2, 3, 2, 1]]), (10, [[3, 3, 3, 1], [3, 4, 2, 1], [4, 3, 2, 1]])]
)
def test_proportional_draw_counts_subjects(bench, size, allowed):
    design = {
        "design": "stratified",
        "options": {"allocation": "proportional", "size": size},
        "frame": {"file": CASES / "sample-plan-rounding" / "samples.csv", "by": "group"},
    }
    draws = [
        read_csv(bench.run({"seed": seed, "designs": {"d": design}}).out / "draws" / "d.csv") for seed in (1, 1, 2)
    ]
    assert draws[0] == draws[1] != draws[2]
    assert [sum(row["stratum"] == f"group={name}" for row in draws[0]) for name in "WXYZ"] in allowed
    assert len({row["subject"] for row in draws[0]}) == size
    assert sum(float(row["weight"]) for row in draws[0]) == pytest.approx(20)
    design["options"]["size"] = 21
    assert "cannot draw 21 from a population of 20" in plan(bench, status=2, **design)


def test_multistage_plan_follows_the_design_effect(bench):
    options = {"bound": 0.02, "site_icc": 0.05, "site_cost": 400, "subject_cost": 10}
    found = plan(bench, design="multistage", rate=0.9, options=options | {"subjects_per_site": 21})
    assert found.value("d", "all", "planned_design_effect") == pytest.approx(1 + 20 * 0.05)
    assert found.value("d", "all", "sites") == math.ceil(1.96**2 * 0.09 / 0.02**2 * 2 / 21)

    def cost(subjects, samples):
        variance = 0.09 * (0.05 + 0.35 / subjects + 0.6 / subjects / samples)
        return math.ceil(variance * (1.96 / 0.02) ** 2) * (400 + subjects * (10 + samples))

    found = plan(bench, design="multistage", rate=0.9, options=options | {"subject_icc": 0.4, "sample_cost": 1})
    assert found.value("d", "all", "cost") == min(cost(b, c) for b in range(2, 100) for c in range(1, 20))
    found = plan(
        bench,
        design="multistage",
        rate=0.9,
        options={"budget": 6100, "site_icc": 0.05, "site_cost": 400, "subject_cost": 10, "subjects_per_site": 21},
    )
    assert found.value("d", "all", "size") == 210


def test_pairs_and_subjects_for_a_target_fmr(bench):
    found = plan(bench, design="target_fmr", options={"fmr": "1e-6"})
    assert found.value("d", "all", "pairs") == 30_000_000
    assert found.value("d", "all", "pairs_without_errors") == 2_995_731
    assert found.value("d", "all", "size") == next(n for n in itertools.count() if math.comb(n, 2) >= 30_000_000)


@pytest.mark.parametrize(
    ("rows", "design", "message"),
    [
        ([("a", 0.5, 0.9), ("b", 0.4, 0.8)], {}, "the shares sum to 0.9"),
        ([("a", 0.5, 90), ("b", 0.5, 80)], {}, "rate of stratum `a`"),
        ([("a", 0.5, 0.9), ("A", 0.5, 0.8)], {}, "listed twice"),
        ([("a", 0.5, 1), ("b", 0.5, 1)], {}, "stratum `a`, like the rest, has no variance"),
        ([("a", 0.999, 0.9), ("b", 0.001, 0.8)], {"population": 100}, "stratum `b` gets none"),
        ([("a", 0.5, 0.9), ("b", 0.5, 0.5)], {"options": {"bound": 1e-9}}, "stratum `b` adds most"),
        ([("a", 0.5, 0.9), ("b", 0.5, 0.5)], {"options": {"budget": 3}}, "too small"),
        ([("a", 0.5, 0.9), ("b", 0.5, 0.5)], {"options": {"bound": 1}}, "1% is written 0.01"),
        ([("a", 0.5, 0.9), ("b", 0.5, 0.5)], {"options": {"bound": 0.1, "size": 9}}, "only one of"),
        ([("a", 0.5, 0.9), ("b", 0.5, 0.5)], {"options": {"bound": 0.1, "allocation": "cost"}}, "`a` has no cost"),
    ],
)
def test_bad_plans_are_refused(bench, rows, design, message):
    base = {"design": "stratified", "options": {"bound": 0.01}, "strata": strata(bench, "stratum,share,rate", rows)}
    assert message in plan(bench, status=2, **base | design)


def test_too_few_sites_name_the_stratum(bench):
    table = strata(bench, "stratum,size,rate,sites", [("north", 5000, 0.9, 100), ("south", 5000, 0.9, 3)])
    options = {"bound": 0.01, "site_icc": 0.05, "subjects_per_site": 20}
    assert "stratum `south` adds most" in plan(bench, status=2, design="multistage", strata=table, options=options)
