"""Subjects for scores that name only samples: by a pattern, by a part of the ids, or by the mated links."""

import itertools

import numpy as np
import pytest
from harness import real_data, write_csv

PEOPLE, SHOTS = 9, 4
SAMPLES = list(itertools.product(range(PEOPLE), range(SHOTS)))
PAIRS = [pair for i, pair in enumerate(itertools.combinations(SAMPLES, 2)) if pair[0][0] == pair[1][0] or i % 5 == 0]
NOISE = np.random.default_rng(0).normal(size=len(PAIRS))
FEW = ("--set", "intervals.replicates=50")


def table(bench, form, name="s.csv", labelled=True, order=slice(None)):
    def text(sample):
        return form.format(s=sample[0], k=sample[1], n=(SAMPLES.index(sample) * 7) % len(SAMPLES))

    rows = [[text(a), text(b), int(a[0] == b[0]), 2 * (a[0] == b[0]) + x] for (a, b), x in zip(PAIRS, NOISE)]
    kept = [0, 1, 2, 3] if labelled else [0, 1, 3]
    header = ["probe", "reference", "label", "score"]
    write_csv(bench.folder / name, [header[i] for i in kept], [[row[i] for i in kept] for row in rows[order]])
    return name


def subjects(run, system="s"):
    row = run.metrics.get((system, "all", "counts", "subjects"))
    return row and row["value"]


@pytest.mark.parametrize(
    "form, origin",
    [
        ("s{s}/{k}.pgm", "a folder"),
        ("/data/faces/s{s}/video{k}/1.jpg", "a folder"),
        ("C:\\faces\\s{s}\\{k}.jpg", "a folder"),
        ("Ann_Lee{s}_000{k}.jpg", "the start of the ids"),
        ("session{k}/{n}.jpg", "the mated links"),
    ],
)
def test_subjects_are_found_where_they_agree_with_every_label(bench, form, origin):
    run = bench.eval(table(bench, form), *FEW)
    assert subjects(run) == PEOPLE
    assert f"The {PEOPLE} subjects of `s.csv` come from {origin}" in run.stderr


def test_found_subjects_give_the_intervals_of_stated_ones(bench):
    found = bench.eval(table(bench, "s{s}/{k}.pgm"), *FEW).metrics
    write_csv(bench.folder / "t.csv", ["id", "subject"], [(f"s{s}/{k}.pgm", f"s{s}") for s, k in SAMPLES])
    assert bench.eval("s.csv", "--samples", "t.csv", *FEW, out="stated").metrics == found


@pytest.mark.parametrize(
    "form, pattern, labelled",
    [
        ("s{s}/video/{k}.wav", "{subject}/*", False),
        ("faces/s{s}/{k}.jpg", "*/{subject}/*", False),
        ("Ann_Lee{s}_{k}.jpg", "{subject}_?.jpg", False),
        ("Ann_Lee{s}_{k}.jpg", "{subject}_*", True),
        ("id{s}-v{k}-1", "{subject}-*", True),
        ("id{s}-v{k}-1", "{subject:first}-*", False),
    ],
)
def test_a_pattern_gives_subjects_and_truth(bench, form, pattern, labelled):
    run = bench.eval(table(bench, form, labelled=labelled), "--subject-from", pattern, *FEW)
    assert (subjects(run), run.metrics.value("s", "all", "counts", "mated")) == (PEOPLE, PEOPLE * 6)
    assert bench.run(run.out / "experiment.yaml", out="again").metrics == run.metrics


@pytest.mark.parametrize(
    "form, pattern, labelled, cause",
    [
        ("id{s}-v{k}-1", "{subject}-*", False, "--subject-from '{subject:first}-*'"),
        ("s{s}-{k}", "{subject}/*", False, "does not fit the pattern"),
        ("v{k}/s{s}", "{subject}/*", True, "marked mated by `label`, but its subjects are `v0` and `v1`"),
        ("s{s}/{k}", "*/*", False, "has no `{subject}`"),
    ],
)
def test_a_pattern_that_leaves_doubt_is_refused(bench, form, pattern, labelled, cause):
    assert cause in bench.eval(table(bench, form, labelled=labelled), "--subject-from", pattern, status=2).stderr


def test_a_pattern_labels_a_matrix(bench):
    ids = [f"s{s}/{k}" for s, k in SAMPLES]
    write_csv(bench.folder / "s.csv", ["", *ids], [[a, *(a[:2] == b[:2] and 0.9 or 0.1 for b in ids)] for a in ids])
    run = bench.eval("s.csv", "--subject-from", "{subject}/*", *FEW)
    assert (subjects(run), run.metrics.value("s", "all", "counts", "mated")) == (PEOPLE, PEOPLE * 6)


def test_linked_subjects_are_the_same_in_every_system(bench):
    systems = {
        "a": {"scores": table(bench, "i{n}", "a.csv")},
        "b": {"scores": table(bench, "i{n}", "b.csv", order=slice(None, 20, -1))},
        "ab": {"fusion": "sum", "of": ["a", "b"]},
    }
    assert subjects(bench.run({"systems": systems}, *FEW), "ab") == PEOPLE


@pytest.mark.parametrize("both_ways", [False, True])
def test_ids_that_occur_in_one_pair_give_no_subjects(bench, both_ways):
    rows = [[f"{2 * i}_x", f"{2 * i + 1}_x", i % 2, i % 2 + i / 70] for i in range(100)]
    rows += [[b, a, *rest] for a, b, *rest in rows] * both_ways
    write_csv(bench.folder / "s.csv", ["probe", "reference", "label", "score"], rows)
    run = bench.eval("s.csv", *FEW)
    assert subjects(run) is None
    assert "gives no subjects" in run.stderr


def test_labels_that_contradict_each_other_give_no_subjects(bench):
    (bench.folder / "s.csv").write_text("probe,reference,label,score\na,b,1,3\nb,c,1,2\na,c,0,1\na,d,0,0\n")
    run = bench.eval("s.csv", *FEW)
    assert (subjects(run), run.metrics.value("s", "all", "counts", "mated")) == (None, 2)
    assert "pair `a`, `c` is non-mated" in run.stderr


def test_a_table_of_subjects_joins_folders_but_not_links(bench):
    write_csv(bench.folder / "t.csv", ["subject", "sex"], [(f"s{s}", "fm"[s % 2]) for s in range(PEOPLE)])
    flags = ("--samples", "t.csv", "--by", "sex", *FEW)
    assert bench.eval(table(bench, "s{s}/{k}"), *flags).metrics.value("s", "sex=m", "counts", "mated") == 24
    assert "--subject-from" in bench.eval(table(bench, "i{n}"), *flags, status=2).stderr


def test_demogpairs_has_no_subjects(bench):
    assert subjects(bench.eval(real_data("demogpairs/pairs.csv"), *FEW), "ir50") is None
