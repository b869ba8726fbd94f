"""The shipped other-race studies, the simulated population and the picking of trials."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import yaml
from harness import ROOT, read_csv, write_csv

FIRST = ROOT / "configs" / "other_race_effect.yaml"
SECOND = ROOT / "configs" / "humans_and_algorithms.yaml"


def test_the_study_finds_the_effect(bench):
    run = bench.run(FIRST)
    metrics, table = run.metrics, run.comparisons
    assert run.results["simulated"]
    assert sum(metrics.value("western", "all", "counts", kind) for kind in ("mated", "non_mated")) == 2646**2
    assert table.value("effect", "interaction", "p_holm") < 0.001
    assert (
        table.value("effect", "race=east_asian", "difference")
        < 0
        < table.value("effect", "race=caucasian", "difference")
    )
    assert table.value("effect", "interaction", "crossover") == 1
    assert table.value("origin", "origin", "p") == pytest.approx(1 / 1287)


def test_the_study_finds_nothing_when_the_strength_is_zero(bench):
    table = bench.run(FIRST, "--set", "samples.simulate.other_race_effect=0").comparisons
    assert table.value("effect", "interaction", "p") > 0.05
    assert table.value("effect", "interaction", "crossover") == 0
    assert table.value("origin", "origin", "p") > 0.05


def test_humans_and_algorithms_see_the_same_balanced_trials(bench):
    run = bench.run(SECOND)
    key = read_csv(run.out / "trials" / "key.csv")
    assert Counter((row["stratum"], row["mated"]) for row in key) == {
        (f"race={race}&sex={sex}", mated): count
        for race in ("east_asian", "caucasian")
        for sex, count in (("f", 8), ("m", 12))
        for mated in "01"
    }
    lists = [read_csv(run.out / "trials" / f"list_{number}.csv") for number in (1, 2)]
    for trials, blocks in zip(lists, (["east_asian", "caucasian"], ["caucasian", "east_asian"])):
        assert [trial["block"] for trial in trials] == list(np.repeat(blocks, 40))
        assert {(row["probe_id"], row["reference_id"]) for row in trials} == {
            (row["probe_id"], row["reference_id"]) for row in key
        }
        assert "mated" not in trials[0]
    metrics, table = run.metrics, run.comparisons
    assert metrics.value("western", "race=caucasian", "counts", "mated") == 20
    assert metrics.value("humans", "race=caucasian", "counts", "mated") == 26 * 20
    assert table.value("people", "interaction", "df2") == 24
    assert table.value("people", "interaction", "p_holm") < 0.05
    (plot,) = run.datasets("humans")
    assert Counter(plot["texts"]["kind"]) == {"human": 4, "algorithm": 4}


def small_population(**options):
    cohorts = [{"attributes": {"race": race}, "subjects": 45, "samples": 3} for race in "ab"]
    return {
        "samples": {"simulate": {"cohorts": cohorts, "other_race_effect": 0.5}},
        "systems": {"s": {"matcher": "simulated", "options": {"familiar": "race=a"} | options}},
        "cohorts": ["race"],
    }


def test_simulated_scores_depend_on_the_seed_and_not_on_the_threads(bench):
    runs = [(1, 1), (1, 3), (2, 1)]
    tables = [bench.run(small_population() | {"seed": seed}, "--threads", threads).metrics for seed, threads in runs]
    assert tables[0] == tables[1] != tables[2]
    assert tables[0].value("s", "race=a", "auc", "auc") > tables[0].value("s", "race=b", "auc", "auc")


def test_a_simulated_pair_scores_the_same_in_a_list_as_in_a_grid(bench):
    study = small_population() | {"cohorts": [], "intervals": "none"}
    ids = [f"sim{subject + 1:05}_{sample + 1}" for subject in range(90) for sample in range(3)]
    write_csv(bench.folder / "pairs.csv", ["probe_id", "reference_id"], combinations(ids, 2))
    grid, listed = bench.run(study).metrics, bench.run(study | {"pairs": {"list": "pairs.csv"}}).metrics
    # In the list, the first sample is never a reference and the last is never a probe.
    for role in ("enrolment", "acquisition"):
        assert [table.pop(("s", "all", role, "samples"))["value"] for table in (grid, listed)] == [270, 269]
    assert grid == listed


def test_a_misspelt_familiar_label_is_reported(bench):
    (warning,) = bench.run(small_population(familiar="race=c")).results["warnings"]
    assert "no simulated cohort has that label" in warning


@pytest.fixture
def judged(bench):
    """Five judges, the last a distance, on 60 x 60 pairs of three groups."""
    random = np.random.default_rng(8)
    same = np.eye(60, dtype=bool)
    scores = random.normal(size=(60, 60)) + 0.7 * random.normal(size=(5, 60, 60)) + 1.5 * same
    for judge, matrix in enumerate(scores):
        np.save(bench.folder / f"j{judge}.npy", -matrix if judge == 4 else matrix)
    for side in "pr":
        write_csv(
            bench.folder / f"{side}.csv",
            ["id", "subject", "group"],
            [[f"{side}{i}", i, "xyz"[i % 3]] for i in range(60)],
        )
    sides = {"probes": "p.csv", "references": "r.csv"}
    study = {
        "systems": {f"j{i}": {"scores": f"j{i}.npy", "distance": i == 4} | sides for i in range(5)},
        "pairs": {
            "trials": {
                "design": "medium_difficulty",
                "options": {"pairs": 12},
                "fmr": 0.1,
                "blocks": {"group": list("xyz")},
            }
        },
        "metrics": {"auc": {"metric": "auc"}},
    }
    study["systems"]["fused"] = {"fusion": "sum", "of": ["j0", "j1"], "fit": "all"}
    return study, scores


def test_trials_are_of_medium_difficulty_and_fusions_keep_their_fit(bench, judged):
    study, scores = judged
    run = bench.run(study)
    same = np.eye(60, dtype=bool)
    highest_rejected = np.sort(scores[:, ~same])[:, -355]
    right = ((scores > highest_rejected[:, None, None]) == same).mean(axis=0)
    key = read_csv(run.out / "trials" / "key.csv")
    cells = tuple(np.array([[int(row[side][1:]) for row in key] for side in ("probe_id", "reference_id")]))
    assert [float(row["judges_right"]) for row in key] == pytest.approx(right[cells])
    assert set(right[cells]) <= {0.4, 0.6}
    assert len(set(cells[0]) | set(cells[1])) == 6 + 2 * 6
    wins = np.subtract.outer(scores[0][cells][same[cells]], scores[0][cells][~same[cells]]) > 0
    assert run.metrics.value("j0", "all", "auc", "auc") == pytest.approx(wins.mean())

    orders = [
        "".join(trial["block"] for trial in read_csv(file)[::4]) for file in (run.out / "trials").glob("list_*.csv")
    ]
    assert sorted(orders) == ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"]
    listed = bench.run(study | {"pairs": {"list": run.out / "trials" / "key.csv"}}, out="listed")
    assert listed.metrics.value("j0", "all", "auc", "auc") == pytest.approx(wins.mean())
    whole = bench.run(study | {"pairs": {}}, out="whole")
    assert (run.out / "models" / "fused.json").read_text() == (whole.out / "models" / "fused.json").read_text()


def test_ratings_of_the_trial_lists_are_evaluated_beside_the_algorithms(bench, judged):
    study = judged[0]
    trials = read_csv(bench.run(study, out="first").out / "trials" / "list_1.csv")
    rows = [
        [
            rater,
            row["probe_id"],
            row["reference_id"],
            row["probe_id"][1:],
            row["reference_id"][1:],
            1 if row["probe_id"][1:] == row["reference_id"][1:] else 4,
        ]
        for rater in "ab"
        for row in trials
    ]
    write_csv(
        bench.folder / "ratings.csv",
        ["rater", "probe_id", "reference_id", "probe_subject", "reference_subject", "rating"],
        rows,
    )
    study["systems"]["humans"] = {"ratings": "ratings.csv", "scale": [5, 4, 3, 2, 1], "same": [1, 2]}
    metrics = bench.run(study).metrics
    assert metrics.value("humans", "all", "counts", "mated") == 12
    assert metrics.value("humans", "all", "auc", "auc") == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"options": {"pairs": 120}}, "`group=x, mated` needs 20 pairs"),
        ({"options": {"pairs": 10}}, "whole numbers"),
        ({"blocks": {"group": ["x", "w"]}}, "no pair is in `group=w`"),
        ({"blocks": {"group": {"x": 0.5, "y": 0.4}}}, "add up to 0.9"),
    ],
)
def test_trials_that_cannot_be_picked_are_refused(bench, judged, change, message):
    judged[0]["pairs"]["trials"] |= change
    assert message in bench.run(judged[0], status=2).stderr


def test_both_studies_share_their_population_and_algorithms():
    first, second = (yaml.safe_load(file.read_text()) for file in (FIRST, SECOND))
    del second["systems"]["humans"], second["pairs"]["trials"]
    assert all(first[key] == second[key] for key in ("seed", "samples", "pairs", "systems"))
