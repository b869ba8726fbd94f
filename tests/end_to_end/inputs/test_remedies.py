"""Stops on markers, other eyes and text that is no table. Each remedy is run as it is printed."""

import json
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from shapes import (
    FORGED,
    MATED,
    OTHERS,
    PAIRS,
    SAMPLES,
    bare,
    evaluate,
    figures,
    follow,
    joined,
    right,
    rows,
    save,
    table,
)

FAILED = (np.nan,)


@pytest.mark.parametrize(
    "column, form, markers",
    [
        ("distance", "{d}", [-2]),
        ("distance", "{d}", [-3, -2, -1]),
        ("distance", "{d}", [0, 0, 0]),
        ("score", "{s}", [2, 2, 2]),
        ("score", "{whole}", [65535] * 3),
    ],
)
def test_a_lone_value_that_would_be_the_best_match(bench, column, form, markers):
    files = table(f"label,{column}", "{t}," + form, *(f"0,{marker}\n" for marker in markers))
    assert figures(follow(bench, save(bench, files), "--failure")) == right(others=OTHERS + [FAILED] * len(markers))
    assert figures(follow(bench, list(files), "--no-failure"))[:2] == [len(MATED), len(OTHERS) + len(markers)]


@pytest.mark.parametrize(
    "column, form, more",
    [
        ("distance", "{d}", "1,0\n" * 9),  # Copies of one image.
        ("distance", "{d}", "1,-1e-7\n"),  # 1 - cosine, rounded.
        ("distance", "{d}", "0,0\n" * 2),  # Copies of an image under two names.
        ("score", "{s}", "0,2\n" * 3 + "0,0.1\n" * 100),  # Likewise, in fewer than one pair in 200.
        ("score", "{s}", "0,1e30\n" * 3),
        ("score", "{s}", "0,1\n" * 5 + "".join(f"1,0.999{k}\n" for k in range(10))),  # A scale that saturates.
    ],
)
def test_a_best_score_that_marks_nothing(bench, column, form, more):
    run = evaluate(bench, *save(bench, table(f"label,{column}", "{t}," + form, more)))
    assert sum(figures(run)[:2]) == len(PAIRS) + more.count("\n")


@pytest.mark.parametrize(
    "name, own, other",
    [
        ("LR", "L", "R"),
        ("lat", "OD", "OS"),
        ("position", "right_index", "left_thumb"),
        ("position", 2, 7),
        ("frgp", 2, 7),
    ],
)
def test_another_eye_or_finger_that_scores_as_a_mate(bench, name, own, other):
    header = f"subject_a,{name}_a,subject_b,{name}_b,score"
    files = table(header, f"{{p}},{own},{{q}},{own},{{s}}", rows(f"{{p}},{other},{{q}},{own},{{s}}", FORGED))
    assert figures(follow(bench, save(bench, files), "--instances")) == right(others=OTHERS + FORGED)


def test_a_truth_may_overrule_the_subjects(bench):
    files = table("subject1,subject2,same_eye,score", "{p},{q},{t},{s}", rows("{p},{q},0,{s}", FORGED))
    assert figures(follow(bench, save(bench, files), "--ignore", 1)) == right(others=OTHERS + FORGED)


def test_a_truth_with_several_values_for_non_mated_pairs(bench):
    files = {"s.csv": "pair_kind,score\n" + rows("1,{s}", MATED) + rows("2,{s}", OTHERS) + rows("0,{s}", FORGED)}
    stated = [*save(bench, files), "--mated-if", "pair_kind=1"]
    assert "(`--mated-if pair_kind=1`)" in evaluate(bench, *files, status=2).stderr
    assert figures(follow(bench, stated, "--omit", 1)) == right()
    assert figures(follow(bench, stated, "--mated-if")) == right(others=OTHERS + FORGED)


def test_a_kind_of_impostor_that_is_an_attack_stays_out(bench):
    files = table("stratum,score", "{word}_view{coin},{s}", rows("impostor_spoof,{s}", FORGED))
    assert figures(follow(bench, save(bench, files), "--mated-if")) == right()


def test_a_kind_of_impostor_that_may_be_an_attack_stops_the_run(bench):
    files = table("stratum,score", "{word}_view{coin},{s}", rows("impostor_replay_phone,{s}", FORGED))
    stated = [*save(bench, files), "--mated-if", "stratum=genuine_view0", "--mated-if", "stratum=genuine_view1"]
    assert "`impostor_replay_phone`" in evaluate(bench, *stated, status=2).stderr
    assert figures(evaluate(bench, *stated, "--omit", "stratum=impostor_replay_phone")) == right()


def test_a_column_whose_scores_start_late_is_a_system(bench):
    early = "".join(f"{n % 2},0.{n % 2}{n},\n" for n in range(60_000))
    files = {"s.csv": "label,plain_score,secure_score\n" + early + "1,0.9,0.9\n" + early}
    assert {key[0] for key in evaluate(bench, *save(bench, files)).metrics} == {"plain_score", "secure_score"}


def test_a_matrix_whose_only_mated_pairs_are_on_its_diagonal(bench):
    scores = np.random.default_rng(1).normal(size=(9, 9)) + 2 * np.eye(9)
    np.save(bench.folder / "m.npy", scores)
    save(bench, {"people.txt": "".join(f"u{n}\n" for n in range(9))})
    run = follow(bench, ["m.npy", "--probes", "people.txt", "--references", "people.txt"], "--labels")
    assert figures(run) == right(*([(s,) for s in scores[np.eye(9) == mated]] for mated in (1, 0)))


def test_a_stated_truth_needs_no_header_and_may_be_a_cut(bench):
    run = follow(bench, save(bench, bare("{a} {b} {s} {low:d}")), "--mated-if")
    assert figures(run) == right(*([pair for pair in PAIRS if (pair[2] > 0.25) == side] for side in (True, False)))


def test_a_decision_that_is_called_genuine_is_not_the_truth(bench):
    scores = np.random.default_rng(2).normal(size=2000) + np.arange(2000) % 2
    lines = (f"{['intruder', 'owner'][n % 2]},{s},{s > 0.5}\n" for n, s in enumerate(scores))
    run = follow(bench, save(bench, {"s.csv": "label,score,is_genuine\n" + "".join(lines)}), "--mated-if", 1)
    assert figures(run) == right(*([(s,) for s in scores[first::2]] for first in (1, 0)))


def test_a_row_for_each_search_with_its_mate_and_its_best_rival(bench):
    pairs = [(mated[2], other[2]) for mated, other in zip(MATED, OTHERS)]
    lines = "".join(f"{max(both)},{1 + (both[0] < both[1])},{both[0]},{both[1]}\n" for both in pairs)
    files = {"s.csv": "top1_score,genuine_rank,genuine_score,top_impostor_score\n" + lines}
    assert figures(follow(bench, save(bench, files), "--names")) == right(others=OTHERS[: len(MATED)])


def test_triplets(bench):
    lines = "".join(f"a{n},p{n},n{n},{other[2]},{mated[2]}\n" for n, (mated, other) in enumerate(zip(MATED, OTHERS)))
    files = {"s.csv": "anchor,positive,negative,neg_score,pos_score\n" + lines}
    assert figures(follow(bench, save(bench, files), "--names")) == right(others=OTHERS[: len(MATED)])


def test_columns_that_run_opposite_ways(bench):
    run = follow(bench, save(bench, table("label,cosine,l2", "{t},{s},{d}")), "--set")
    assert (figures(run, "cosine"), figures(run, "l2")) == (right(), right())


def test_ids_are_not_shortened_until_two_are_alike(bench):
    files = joined("{i} {j} {s}", "{t} n{p}/{i}.wav n{q}/{j}.wav")
    assert "none of these pairs" in evaluate(bench, *save(bench, files), status=2).stderr


def test_a_third_list_of_scores(bench):
    files = {"spoof.txt": rows("{s}", FORGED), "impostor.txt": rows("{s}", OTHERS), "genuine.txt": rows("{s}", MATED)}
    command = re.search(r"`matchbench eval (.*?)`", evaluate(bench, *save(bench, files), status=2).stderr)[1]
    assert figures(evaluate(bench, *shlex.split(command))) == right()


def test_embeddings_are_offered_their_columns_of_labels(bench):
    vectors = np.random.default_rng(3).normal(size=(20, 16)) + 3 * np.eye(5, 16).repeat(4, axis=0)
    lines = [",".join(map(str, [f"x{n}", f"item{n // 4}", *vector])) for n, vector in enumerate(vectors)]
    files = {"e.csv": "\n".join(["piece,item," + ",".join(f"e{k}" for k in range(16)), *lines])}
    assert figures(follow(bench, save(bench, files), "--names"))[:2] == [30, 160]


def test_a_few_features_may_be_an_embedding(bench):
    vectors = np.random.default_rng(3).normal(size=(20, 3)) + 3 * np.eye(5, 3).repeat(4, axis=0)
    lines = [",".join(map(str, [n, *vector, f"n{n // 4}"])) for n, vector in enumerate(vectors)]
    run = evaluate(bench, *save(bench, {"e.csv": "\n".join([",0,1,2,Class", *lines])}), "--embeddings")
    assert figures(run)[:2] == [30, 160]


@pytest.mark.parametrize("key", ["id", "image"])
def test_a_sample_table_is_offered_its_columns_of_labels(bench, key):
    samples = f"{key},vehicle\n" + "".join(f"u{p + 1}_{i}.jpg,{p}\n" for p, i in SAMPLES)
    save(bench, table("query,gallery,confidence", "{a},{b},{s}") | {"t.csv": samples})
    assert figures(follow(bench, ["s.csv", "--samples", "t.csv"], "--names")) == right()


def test_files_name_the_embeddings_under_any_header(bench):
    vectors = np.random.default_rng(3).normal(size=(20, 16)) + 3 * np.eye(5, 16).repeat(4, axis=0)
    lines = [",".join(map(str, [f"n{n // 4}_{n}.jpg", *vector])) for n, vector in enumerate(vectors)]
    files = {"e.csv": "\n".join(["basename," + ",".join(f"e{k}" for k in range(16)), *lines])}
    assert figures(follow(bench, save(bench, files), "--subject-from"))[:2] == [30, 160]


def test_no_command_takes_the_sign_from_an_accountants_negative_number(bench):
    assert "`sed" not in evaluate(bench, *save(bench, table("label,score", "{t},{s}", "0,(0.25)\n")), status=2).stderr


RECORDS = [{"label": int(a[0] == b[0]), "score": s} for a, b, s in PAIRS]
PRINTED = {
    "keys and values": rows("probe={a} gallery={b} score={s} label={t}"),
    "keys and colons": rows("Score: {s}, Label: {t}"),
    "tuples": rows("({s}, {t})"),
    "tensors": "score,label\n" + rows("\"tensor([{s}], device='cuda:0')\",tensor({t})"),
    "NumPy's scalars": "sim,same\n" + rows("np.float64({s}),{t}"),
    "lists of one with no header": rows("{a} {b} [[{s}]] {t}"),
    "lists of one": "score,label\n" + rows("[{s}],[{t}]"),
    "colons": rows("{a}:{b}:{t}:{s}"),
    "a second header": "Run 1\nscore,label\n" + rows("{s},{t}", MATED) + "score,label\n" + rows("{s},{t}", OTHERS),
    "a table on its side": "".join(rows(form).replace("\n", ",")[:-1] + "\r\n" for form in ("{s}", "{t}")),
    "a footer": "score,label\n" + rows("{s},{t}") + "EER: 0.1\n",
    "JSON's records": json.dumps(RECORDS, indent=1),
    "JSON's rows": json.dumps([list(record.values()) for record in RECORDS]),
    "JSON's records under a key": json.dumps({"threshold": 0.4, "items": RECORDS}),
    "JSON's lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON's lists": json.dumps({"genuine": [s for *_, s in MATED], "impostor": [s for *_, s in OTHERS]}),
}


def rewritten(bench, name, **environment):
    """Runs the command that the refusal of a file gives, and returns the name of the file that it writes."""
    command = re.search(r"`([^`]* > [^`]*)`", evaluate(bench, name, status=2).stderr)[1]
    subprocess.run(command, shell=True, check=True, cwd=bench.folder, env=os.environ | environment)
    return shlex.split(command)[-1]


@pytest.mark.parametrize("form", PRINTED)
def test_a_command_makes_a_table_of_printed_text(bench, form):
    (name,) = save(bench, {"Ann's $(run) 1.log": PRINTED[form]})
    assert figures(evaluate(bench, rewritten(bench, name))) == right()


@pytest.mark.parametrize("apart", [False, True])
def test_the_command_scores_the_embeddings_of_pairs(bench, apart):
    first = np.tile([2.0, 0, 0, 0], (len(PAIRS), 1))
    second = np.array([[3 * s, 3 * np.sqrt(1 - s * s), 0, 0] for *_, s in PAIRS])
    vectors = {"left e": first, "right": second} if apart else {"e": np.stack([first, second], 1).reshape(-1, 4)}
    np.savez(bench.folder / "e.npz", **vectors, issame=[a[0] == b[0] for a, b, _ in PAIRS])
    (bench.folder / "python3").symlink_to(sys.executable)
    assert figures(evaluate(bench, rewritten(bench, "e.npz", PATH=f"{bench.folder}:/usr/bin:/bin"))) == right()


def test_two_arrays_of_indices_and_scores(bench):
    for name, pairs in {"genuine": MATED, "impostor": OTHERS}.items():
        np.save(bench.folder / name, [[SAMPLES.index(a), SAMPLES.index(b), s] for a, b, s in pairs])
    assert figures(evaluate(bench, "genuine.npy", "impostor.npy")) == right()


def test_no_column_is_chosen_from_arrays_of_whole_scores(bench):
    for name, lowest in {"genuine": 50, "impostor": 0}.items():
        np.save(bench.folder / name, lowest + np.arange(60).reshape(20, 3))
    assert "20 rows and 3 columns" in evaluate(bench, "genuine.npy", "impostor.npy", status=2).stderr


def test_a_column_that_never_varies_holds_no_scores(bench):
    files = table("probe_subject,gallery_subject,device,answer", "{p},{q},0,word{cut}")
    assert "there is no `score` column" in evaluate(bench, *save(bench, files), status=2).stderr


def test_the_command_unpacks_a_file_first(bench):
    save(bench, {"s.log": PRINTED["tuples"]})
    subprocess.run(["gzip", "s.log"], check=True, cwd=bench.folder)
    assert figures(evaluate(bench, rewritten(bench, "s.log.gz"))) == right()


def test_lists_as_python_prints_them(bench):
    files = {name: str([s for *_, s in pairs]) for name, pairs in {"genuine": MATED, "impostor": OTHERS}.items()}
    assert figures(evaluate(bench, *(rewritten(bench, name) for name in save(bench, files)))) == right()
