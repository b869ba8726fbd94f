"""`--save-scores` writes the pairs that were evaluated, and `eval` reads them back to the same figures."""

import itertools

import pytest
from harness import read_csv, write_csv
from matchers import Study

LIST = [(a, b) for a in range(24) for b in range(a) if (a + b) % 3 == 0 or a // 3 == b // 3]
TRIANGLE = list(itertools.combinations(range(24), 2))
PROTOCOLS = {
    "one set": ({}, TRIANGLE),
    "two sets": (
        {"probe": {"shot": [1, 2]}, "reference": {"shot": [0]}},
        [(a, b) for a in range(24) for b in range(24) if a % 3 != 0 and b % 3 == 0],
    ),
    "list": ({"list": "pairs.csv"}, LIST),
    "listed triangle": ({"list": "triangle.csv"}, TRIANGLE),
    "overlapping sets": (
        {"probe": {"shot": [1, 2]}, "reference": {"shot": [0, 1]}},
        [(a, b) for a in range(24) for b in range(24) if a % 3 != 0 and b % 3 != 2 and a != b],
    ),
    "sparse set": ({"yoke": ["shot"]}, [(a, b) for a, b in TRIANGLE if a // 3 == b // 3 or a % 3 == b % 3]),
    "yoked": (
        {"yoke": ["group"]},
        [(a, b) for a, b in TRIANGLE if (a // 3 + b // 3) % 2 == 0],
    ),
}


def values(run, system):
    """All figures of scores. Bounds hold sums that a grid and a list take in different orders."""
    return {
        key[1:]: (row["value"], *(row[end] and round(row[end], 9) for end in ("low", "high")))
        for key, row in run.metrics.items()
        if key[0] == system and key[2] not in ("enrolment", "acquisition")
    }


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_pair_is_there_once_with_its_score(bench, protocol):
    study = Study(bench, 24, (4,))
    keys, pairs = PROTOCOLS[protocol]
    for file, listed in (("pairs.csv", LIST), ("triangle.csv", TRIANGLE)):
        write_csv(bench.folder / file, ["probe_id", "reference_id"], [(f"n{a}", f"n{b}") for a, b in listed])
    systems = {
        "m": study.matcher(fault="refuse"),
        "n": study.matcher(),
        "both": {"fusion": "sum", "of": ["m", "n"], "options": {"normalize": "none"}},
    }
    experiment = study.experiment(systems, **({"pairs": keys} if keys else {}))
    del experiment["metrics"], experiment["intervals"]
    run = bench.run(experiment, "--save-scores")
    columns = ("probe_id", "reference_id", "probe_subject", "reference_subject", "mated")
    saved = [
        (*(row[name] for name in columns), row["score"] and float(row["score"]))
        for row in read_csv(run.out / "scores" / "m.csv")
    ]
    assert sorted(saved) == sorted(
        (
            f"n{a}",
            f"n{b}",
            f"s{a // 3}",
            f"s{b // 3}",
            str(int(a // 3 == b // 3)),
            "" if 4 in (a, b) else -abs(study.values[a] - study.values[b]),
        )
        for a, b in pairs
    )
    for name in ("m", "both"):
        again = bench.eval(f"out/scores/{name}.csv", "--by", "group", out="again")
        assert values(again, name) == values(run, name)


@pytest.mark.parametrize("development", [{"where": {"group": "a"}}, {"share": 0.4}], ids=["where", "share"])
def test_a_threshold_from_development_pairs_is_reproduced(bench, development):
    study = Study(bench)
    metrics = {
        "deployed": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.1}, "threshold_from": "development"},
        "rank": {"metric": "rank"},
    }
    keys = {"development": development, "metrics": metrics, "intervals": {"replicates": 100}}
    run = study.run(study.matcher(), "--save-scores", **keys)
    counts = [run.metrics.value("m", "all", "counts", kind) for kind in ("mated", "non_mated")]
    assert len(read_csv(run.out / "scores" / "m.csv")) == sum(counts)
    saved = study.experiment({"m": {"scores": "out/scores-with-development/m.csv"}}, **keys)
    del saved["samples"]
    assert values(bench.run(saved, out="again"), "m") == values(run, "m")


def test_repeated_attempts_are_all_read_back(bench):
    rows = [("a1", "a2", 1, 0.9), ("a1", "a2", 1, 0.9), ("a1", "a2", 1, 0.2), ("a1", "b1", 0, 0.3)]
    write_csv(bench.folder / "r.csv", ["probe_id", "reference_id", "mated", "score"], rows)
    run = bench.eval("r.csv", "--repeats", "keep", "--save-scores")
    again = bench.eval("out/scores/r.csv", "--save-scores", out="again")
    assert again.metrics.value("r", "all", "counts", "mated") == 3
    assert read_csv(again.out / "scores" / "r.csv") == read_csv(run.out / "scores" / "r.csv")


def test_a_table_that_states_two_pairings_is_refused(bench):
    rows = [("a1", "a2", "one_set", 1, 0.9), ("a1", "b1", "as_listed", 0, 0.3)]
    write_csv(bench.folder / "r.csv", ["probe_id", "reference_id", "pairs_are", "mated", "score"], rows)
    assert "`pairs_are` must be `one_set` in every row" in bench.eval("r.csv", status=2).stderr


def test_distances_without_ids_and_a_later_run_without_the_flag(bench):
    write_csv(
        bench.folder / "d.csv",
        ["mated", "distance", "site"],
        [(1, 0.1, "a,b"), (1, 0.4, "c"), (0, 0.3, "c"), (0, "inf", "a,b")],
    )
    run = bench.eval("d.csv", "--save-scores")
    assert [row["distance"] for row in read_csv(run.out / "scores" / "d.csv")] == ["0.1", "0.4", "0.3", "inf"]
    assert values(bench.eval("out/scores/d.csv", out="again"), "d") == values(run, "d")
    assert not (bench.eval("d.csv").out / "scores" / "d.csv").exists()
