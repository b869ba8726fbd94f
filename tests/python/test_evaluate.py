"""The same data gives the same tables from Python and from the command."""

import logging
import math
import os
import pickle

import matchbench as mb
import numpy as np
import pytest
from harness import write_csv


def write_table(path, columns):
    return write_csv(path, list(columns), zip(*(np.asarray(column).tolist() for column in columns.values())))


def assert_same_tables(results, run):
    results.save("saved", report=False)
    for table in ("metrics.csv", "findings.csv"):
        assert (run.out.parent / "saved" / table).read_text() == (run.out / table).read_text()


def test_embeddings(bench, people):
    results = mb.evaluate(
        embeddings=people.vectors, subjects=people.subjects, by={"race": people.race}, fmr=[1e-2, 1e-3]
    )
    assert results.value("auc.auc") == people.auc()
    assert results.value("counts.mated", cohort="race=a") == 15 * 6
    low, high = results.interval("fnmr_at_1e-2.fnmr")
    assert low < results.value("fnmr_at_1e-2.fnmr") < high
    np.save("embeddings.npy", people.vectors)
    write_table("samples.csv", {"subject": people.subjects, "race": people.race})
    flags = ["--samples", "samples.csv", "--by", "race", "--fmr", "1e-2", "--fmr", "1e-3"]
    assert_same_tables(results, bench.eval("embeddings.npy", *flags))


def test_a_named_series_is_a_grouping(people):
    race = pytest.importorskip("pandas").Series(people.race, name="race")
    results = mb.evaluate(embeddings=people.vectors, subjects=people.subjects, by=race)
    assert results.value("counts.mated", cohort="race=a") == 15 * 6


def test_probes_and_references(bench, people):
    probe = np.arange(120) % 4 == 0
    results = mb.evaluate(
        probes=people.vectors[probe],
        references=people.vectors[~probe],
        probe_subjects=people.subjects[probe],
        reference_subjects=people.subjects[~probe],
        by={"race": (people.race[probe], people.race[~probe])},
    )
    mated = people.subjects[probe][:, None] == people.subjects[~probe]
    assert results.value("auc.auc") == people.auc(people.matrix[probe][:, ~probe], mated)
    for name, side in [("embeddings", probe), ("gallery", ~probe)]:
        np.savez(name, vectors=people.vectors[side], subject=people.subjects[side], race=people.race[side])
    assert_same_tables(results, bench.eval("--probes", "embeddings.npz", "--references", "gallery.npz", "--by", "race"))


def test_scores_with_labels(bench, people):
    results = mb.evaluate(scores=people.scores, mated=people.mated)
    assert results.value("auc.auc") == people.auc()
    assert_same_tables(
        results, bench.eval(write_table("scores.csv", {"mated": people.mated * 1, "score": people.scores}))
    )


def test_scores_with_subjects(bench, people):
    pairs = people.pairs
    results = mb.evaluate(
        scores=people.scores,
        probe_subjects=pairs["probe_subject"],
        reference_subjects=pairs["reference_subject"],
        by={"race": (pairs["probe_race"], pairs["reference_race"])},
    )
    assert_same_tables(results, bench.eval(write_table("scores.csv", pairs), "--by", "race"))


def test_a_table(bench, people):
    results = mb.evaluate(table=people.pairs, by="race")
    assert results.value("auc.auc") == people.auc()
    assert_same_tables(results, bench.eval(write_table("table.csv", people.pairs), "--by", "race"))
    assert_same_tables(mb.evaluate(table="table.csv", by="race"), bench.eval("table.csv", "--by", "race"))


def test_a_matrix_of_one_set(bench, people):
    results = mb.evaluate(scores=people.matrix, subjects=people.subjects)
    assert results.value("auc.auc") == people.auc()
    np.save("scores.npy", people.matrix)
    np.save("labels.npy", people.subjects)
    assert_same_tables(results, bench.eval("scores.npy", "--samples", "labels.npy"))


def test_a_matrix_of_probes_by_references(people):
    matrix, rows, columns = people.matrix[::4, 1::2], people.subjects[::4], people.subjects[1::2]
    expected = people.auc(matrix, rows[:, None] == columns)
    assert mb.evaluate(scores=matrix, probe_subjects=rows, reference_subjects=columns).value("auc.auc") == expected
    assert mb.evaluate(scores=matrix.T, mated=columns[:, None] == rows).value("auc.auc") == expected


def test_two_lists_and_distances(people):
    results = mb.evaluate(mated=-people.scores[people.mated], non_mated=-people.scores[~people.mated], distance=True)
    assert results.value("auc.auc") == people.auc()


def test_several_systems(people):
    results = mb.evaluate(embeddings={"whole": people.vectors, "part": people.vectors[:, :4]}, subjects=people.subjects)
    assert results.value("auc.auc", system="whole") == people.auc()
    [lead] = [row for row in results.rows("findings") if row["kind"] == "lead"][:1]
    assert (lead["first"], lead["second"], lead["verdict"]) == ("whole", "part", "supported")
    with pytest.raises(mb.InputError, match="whole, part"):
        results.value("auc.auc")


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8", ">f8", "g", "i1", "i2", ">i4", "i8", "u1", "u8", "O"])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda x: np.repeat(x, 2, axis=1)[:, ::2]])
def test_any_type_in_any_order(people, dtype, layout):
    whole = np.round(people.matrix * 50 + 50)
    results = mb.evaluate(
        scores=layout(whole[:60, 1::2].astype(dtype)),
        probe_subjects=people.subjects[:60],
        reference_subjects=people.subjects[1::2],
        set={"intervals": "none"},
    )
    assert results.value("auc.auc") == people.auc(whole[:60, 1::2], people.subjects[:60, None] == people.subjects[1::2])


@pytest.mark.parametrize(
    "spell",
    [
        list,
        tuple,
        lambda x: x.astype("S"),
        lambda x: x.astype(object),
        lambda x: np.unique(x, return_inverse=True)[1],
        lambda x: np.char.add(x, ', "é" 中'),
    ],
)
def test_labels_of_any_kind(people, spell):
    assert (
        mb.evaluate(embeddings=people.vectors.tolist(), subjects=spell(people.subjects)).value("auc.auc")
        == people.auc()
    )


def test_missing_scores_are_failures(people):
    masked = np.ma.masked_array(people.scores, np.arange(people.scores.size) < 3)
    for scores in (masked, masked.tolist(), masked.filled(np.nan)):
        assert mb.evaluate(scores=scores, mated=people.mated).value("counts.failed_mated") == 3


def test_chance_warns_and_does_not_raise(people, caplog):
    noise = np.random.default_rng(1).normal(size=(120, 120))
    with caplog.at_level(logging.WARNING, "matchbench"):
        assert mb.evaluate(embeddings=noise, subjects=people.subjects).value("auc.auc") == pytest.approx(0.5, abs=0.1)
    assert "chance" in caplog.text


def test_bad_input_is_told_in_pythons_words(people):
    with pytest.raises(mb.InputError, match="`distance=True`") as caught:
        mb.evaluate(scores=-people.scores, mated=people.mated)
    assert isinstance(caught.value, ValueError) and "--" not in str(caught.value).replace("-->", "")
    for arguments, words in [
        ({"subjects": people.subjects[1:]}, "120 rows for 119 samples"),
        ({"subjects": people.subjects, "by": {"race": people.race[1:]}}, "`race` has 119"),
        ({"subjects": [None, *people.subjects[1:]], "by": {"race": people.race}}, "subject is empty"),
        ({"subjects": people.subjects, "fmrs": 0.1}, "did you mean `fmr`"),
        ({"subjects": people.subjects, "mated": people.mated}, "`mated`"),
        ({}, "subjects"),
    ]:
        with pytest.raises(mb.InputError, match=words):
            mb.evaluate(embeddings=people.vectors, **arguments)


def test_nothing_is_written_until_save(people):
    results = mb.evaluate(embeddings=people.vectors, subjects=people.subjects)
    assert os.listdir() == []
    results.save("results")
    assert {"report.html", "metrics.csv", "results.json"} <= set(os.listdir("results"))


def test_results_pickle_and_load(people):
    results = mb.evaluate(
        embeddings=people.vectors, subjects=people.subjects, by={"race": np.char.add("=", people.race)}
    )
    results.save("first")
    pickle.loads(pickle.dumps(results)).save("second")
    for table in ("metrics", "findings"):
        assert repr(mb.load("first").rows(table)) == repr(mb.load("second").rows(table)) == repr(results.rows(table))
    assert math.isnan(results.interval("counts.mated")[0])
    with pytest.raises(mb.InputError, match="no results.json"):
        mb.load("elsewhere")


class Tensor:
    """Stands in for PyTorch's, which the package knows by its module."""

    __module__ = "torch"

    def __init__(self, values):
        self.values = np.asarray(values)
        self.dtype = f"torch.{self.values.dtype}"

    def detach(self):
        return self

    cpu = detach

    def numpy(self):
        return self.values


def test_lists_of_tensors_as_a_training_loop_gathers_them(people):
    subjects = [Tensor(row // 4) for row in range(120)]
    results = mb.evaluate(embeddings=[Tensor(row) for row in people.vectors], subjects=subjects)
    assert results.value("auc.auc") == people.auc()
