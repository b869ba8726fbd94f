"""`--save-scores` writes the pairs that were evaluated, and `eval` reads them back to the same figures."""

import itertools

import pytest
from harness import read_csv, write_csv
from matchers import Study

LIST = [(a, b) for a in range(24) for b in range(a) if (a + b) % 3 == 0 or a // 3 == b // 3]
PROTOCOLS = {
    "one set": ({}, list(itertools.combinations(range(24), 2))),
    "two sets": (
        {"probe": {"shot": [1, 2]}, "reference": {"shot": [0]}},
        [(a, b) for a in range(24) for b in range(24) if a % 3 != 0 and b % 3 == 0],
    ),
    "list": ({"list": "pairs.csv"}, LIST),
    "yoked": (
        {"yoke": ["group"]},
        [(a, b) for a, b in itertools.combinations(range(24), 2) if (a // 3 + b // 3) % 2 == 0],
    ),
}


def values(run, system):
    return {
        key[1:]: row["value"]
        for key, row in run.metrics.items()
        if key[0] == system and key[2] in ("counts", "auc", "eer")
    }


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_pair_is_there_once_with_its_score(bench, protocol):
    study = Study(bench, 24, (4,))
    keys, pairs = PROTOCOLS[protocol]
    write_csv(bench.folder / "pairs.csv", ["probe_id", "reference_id"], [(f"n{a}", f"n{b}") for a, b in LIST])
    systems = {
        "m": study.matcher(fault="refuse"),
        "n": study.matcher(),
        "both": {"fusion": "sum", "of": ["m", "n"], "options": {"normalize": "none"}},
    }
    experiment = study.experiment(systems, **({"pairs": keys} if keys else {}))
    del experiment["metrics"]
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
        again, first = (
            values(bench.eval(f"out/scores/{name}.csv", "--by", "group", out="again"), name),
            values(run, name),
        )
        # Within one set, a pair is saved in one direction.
        kept = [key for key in first if protocol in ("two sets", "list") or not key[0].startswith("probe.")]
        assert len(kept) > 12 and all(again[key] == first[key] for key in kept)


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
