"""Embeddings, and scores inside NumPy's, MATLAB's and Excel's files, through `eval`."""

import gzip
import json
import re
import shlex
import tarfile
import zipfile

import numpy as np
import openpyxl
import pytest
import scipy.io
from harness import write_csv

DRAW = np.random.default_rng(3)
SUBJECTS = np.repeat(np.arange(1, 13), 3)
IDS = np.array([f"s{subject}/{row}.jpg" for row, subject in enumerate(SUBJECTS)])
VECTORS = (np.repeat(DRAW.normal(size=(12, 16)), 3, axis=0) + DRAW.normal(size=(36, 16))).round(4)
UNITS = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
MATRIX, MATED = UNITS @ UNITS.T, SUBJECTS[:, None] == SUBJECTS
UPPER = np.triu(np.ones_like(MATED), 1)
GENUINE, IMPOSTOR = MATRIX[UPPER & MATED], MATRIX[UPPER & ~MATED]
PROBE = np.arange(36) % 3 == 0
SHUFFLED = DRAW.permutation(36)
NAMES = [f"dim_{i}" for i in range(16)]


def assert_counted(run, pairs=UPPER, scores=MATRIX):
    mated, non_mated = scores[pairs & MATED], scores[pairs & ~MATED]
    [system] = {key[0] for key in run.metrics}
    assert run.metrics.value(system, "all", "counts", "mated") == mated.size
    assert run.metrics.value(system, "all", "counts", "non_mated") == non_mated.size
    assert run.metrics.value(system, "all", "auc", "auc") == pytest.approx(np.mean(mated[:, None] > non_mated))


@pytest.fixture(autouse=True)
def in_scratch(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    np.save("e.npy", VECTORS)
    write_csv("samples.csv", ["id", "subject"], zip(IDS, SUBJECTS))
    write_csv("shuffled.csv", ["id", "subject"], zip(IDS[SHUFFLED], SUBJECTS[SHUFFLED]))


def text(name, lines):
    with open(name, "w") as file:
        file.writelines(f"{line}\n" for line in lines)


def packed(name):
    with open(name, "rb") as plain, gzip.open(f"{name}.gz", "wb") as file:
        file.write(plain.read())


def book(name, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(name)


def rows_of(*labels):
    return [[*row, *vector] for *row, vector in zip(*(each.tolist() for each in labels), VECTORS.tolist())]


ONE_SET = {
    "e.npy --samples samples.csv": lambda: None,
    "e.npy --samples y.npy": lambda: np.save("y.npy", SUBJECTS.astype(str)),
    "e.npy --samples y.txt": lambda: text("y.txt", SUBJECTS),
    "e.npy --samples y.csv": lambda: write_csv("y.csv", ["file", "label"], zip(IDS, SUBJECTS)),
    "e.npy --samples ids.csv --subject-from {subject}/*": lambda: write_csv("ids.csv", ["id"], zip(IDS)),
    "e.npy.gz --samples samples.csv": lambda: packed("e.npy"),
    "stacked.npy --samples samples.csv": lambda: np.save("stacked.npy", VECTORS[:, None]),
    "bare.txt --samples samples.csv": lambda: np.savetxt("bare.txt", VECTORS),
    "e.npz": lambda: np.savez_compressed("e.npz", X=VECTORS, y=SUBJECTS, epoch=3),
    "unnamed.npz": lambda: np.savez("unnamed.npz", VECTORS, SUBJECTS),
    "ids.npz --samples shuffled.csv": lambda: np.savez("ids.npz", features=VECTORS, paths=IDS),
    "e.mat": lambda: scipy.io.savemat("e.mat", {"feat": VECTORS, "labels": np.array(SUBJECTS.astype(str), object)}),
    "struct.mat": lambda: scipy.io.savemat("struct.mat", {"data": {"feat": VECTORS, "subject": SUBJECTS * 1.0}}),
    "e.csv": lambda: write_csv("e.csv", ["person", *NAMES], rows_of(SUBJECTS)),
    "ids.csv --samples shuffled.csv": lambda: write_csv("ids.csv", ["id", *NAMES], rows_of(IDS)),
    "lists.csv": lambda: write_csv("lists.csv", ["identity", "embedding"], zip(SUBJECTS, VECTORS.tolist())),
    "xvector.txt --samples shuffled.csv": lambda: text(
        "xvector.txt", (f"{name}  [ {' '.join(map(str, vector))} ]" for name, vector in zip(IDS, VECTORS))
    ),
    "e.xlsx": lambda: book("e.xlsx", vectors=[["subject", *NAMES], *rows_of(SUBJECTS)]),
    "matrix.npz": lambda: np.savez("matrix.npz", similarity=MATRIX, labels=SUBJECTS),
    "lists.npz": lambda: np.savez("lists.npz", impostor=IMPOSTOR, genuine=GENUINE),
    "lists.mat": lambda: scipy.io.savemat(
        "lists.mat", {"gen_scores": 0, "genuine": GENUINE, "impostor": IMPOSTOR[:, None]}
    ),
    "results.npz": lambda: np.savez(
        "results.npz", auc=0.9, cmc=[0.8, 1], genuine_scores=GENUINE, impostor_scores=IMPOSTOR, n_genuine=3
    ),
    "masks.npz": lambda: np.savez("masks.npz", scores=MATRIX[UPPER], genuine=MATED[UPPER], impostor=~MATED[UPPER]),
    "settings.npz": lambda: np.savez("settings.npz", threshold=0.3, scores=MATRIX[UPPER], labels=MATED[UPPER]),
    "pairs.npz": lambda: np.savez("pairs.npz", pairs=np.argwhere(UPPER), scores=MATRIX[UPPER], labels=MATED[UPPER]),
    "b.npz#impostor b.npz#genuine": lambda: np.savez("b.npz", genuine=GENUINE, impostor=IMPOSTOR),
    "columns.npz": lambda: np.savez("columns.npz", scores=MATRIX[UPPER], labels=MATED[UPPER]),
    "--mated a.npz#x --non-mated a.npz#y": lambda: np.savez("a.npz", x=GENUINE, y=IMPOSTOR),
}


@pytest.mark.parametrize("command", ONE_SET)
def test_one_set_in_any_form(bench, command):
    ONE_SET[command]()
    run = bench.eval(*command.split())
    assert_counted(run)
    assert bench.run(run.out / "experiment.yaml", out="again").metrics == run.metrics


def test_probes_and_references(bench):
    sides = {"query": PROBE, "gallery": ~PROBE}
    for name, side in sides.items():
        np.save(name, VECTORS[side])
        np.savez(name, embeddings=VECTORS[side], labels=SUBJECTS[side])
        write_csv(f"{name}.csv", ["id", "subject"], zip(IDS[side], SUBJECTS[side]))
    labels = {f"{name}_label": SUBJECTS[side] for name, side in sides.items()}
    scipy.io.savemat("result.mat", labels | {f"{name}_f": VECTORS[side] for name, side in sides.items()})
    np.savez("scores.npz", scores=MATRIX[PROBE][:, ~PROBE], **labels)
    for command in [
        "query.npy gallery.npy --probes query.csv --references gallery.csv",
        "result.mat",
        "scores.npz",
        "--probes query.npz --references gallery.npz",
    ]:
        assert_counted(bench.eval(*command.split()), PROBE[:, None] & ~PROBE)


def test_a_probe_that_is_also_in_the_gallery_is_not_compared_with_itself(bench):
    np.save("query.npy", VECTORS[PROBE])
    write_csv("query.csv", ["id", "subject"], zip(IDS[PROBE], SUBJECTS[PROBE]))
    run = bench.eval("query.npy", "e.npy", "--probes", "query.csv", "--references", "samples.csv")
    assert_counted(run, PROBE[:, None] & ~np.eye(36, dtype=bool))


def test_embeddings_on_a_list_of_trials_and_by_distance(bench):
    listed = UPPER & (MATED | (DRAW.random(MATED.shape) < 0.3))
    text("trials.txt", (f"{int(MATED[a, b])} {IDS[a]} {IDS[b]}" for a, b in np.argwhere(listed)))
    run = bench.eval("e.npy", "--samples", "samples.csv", "--truth", "trials.txt", "--distance")
    assert_counted(run, listed, -np.linalg.norm(VECTORS[:, None] - VECTORS, axis=2))


def advice_of(run, pattern):
    return shlex.split(re.search(pattern, run.stderr)[1])


def test_numbered_columns_under_numbered_subjects_are_asked_about(bench):
    write_csv("e.csv", ["subject", *range(16)], rows_of(SUBJECTS))
    assert_counted(bench.eval("e.csv", *advice_of(bench.eval("e.csv", status=2), "pass `(.+?)`")))


def test_a_matrix_with_numbered_subjects_stays_a_matrix(bench):
    write_csv("m.csv", ["subject", *range(1, 13)], np.column_stack([SUBJECTS[1::3], MATRIX[1::3, ::3]]).tolist())
    text("m.csv", [re.sub(r"^(\d+)\.0,", r"\1,", line.strip()) for line in list(open("m.csv"))])
    assert_counted(bench.eval("m.csv"), np.roll(PROBE, 1)[:, None] & PROBE)


def test_a_workbook_with_several_sheets_asks_for_one(bench):
    rows = zip(MATED[UPPER].tolist(), MATRIX[UPPER].tolist())
    book("s.xlsx", notes=[["Made up"]], scores=[["Scores"], [], ["mated", "score"], *rows])
    assert "`notes`, `scores`" in bench.eval("s.xlsx", status=2).stderr
    assert_counted(bench.eval("s.xlsx#Scores"))


def test_a_zipped_table(bench):
    write_csv("s.csv", ["mated", "score"], zip(MATED[UPPER], MATRIX[UPPER]))
    with zipfile.ZipFile("s.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("s.csv")
    assert_counted(bench.eval("s.zip"))


def tar(name):
    with tarfile.open(name, "w:gz") as archive:
        archive.add("samples.csv")


REFUSED = {
    "e.npy --samples y.npy": (lambda: np.save("y.npy", SUBJECTS[1:]), "36 rows"),
    "e.npz": (lambda: np.savez("e.npz", x=VECTORS.T, labels=SUBJECTS), "transpose"),
    "uneven.npz": (lambda: np.savez("uneven.npz", x=GENUINE, y=IMPOSTOR), "uneven.npz#GENUINE"),
    "two.npz": (lambda: np.savez("two.npz", x=VECTORS, z=VECTORS, labels=SUBJECTS), "two.npz#x"),
    "objects.npz": (lambda: np.savez("objects.npz", x=VECTORS, labels=IDS.astype(object)), "astype(str)"),
    "other.npz --samples samples.csv": (
        lambda: np.savez("other.npz", x=VECTORS, ids=np.char.upper(IDS)),
        "has no embedding",
    ),
    "own.npz --samples shuffled.csv": (lambda: np.savez("own.npz", x=VECTORS, subjects=SUBJECTS), "same order"),
    "formula.xlsx": (lambda: book("formula.xlsx", s=[["mated", "score"], [1, "=1+1"], [0, 1]]), "B2"),
    "s.json": (lambda: text("s.json", [json.dumps([{"mated": 1, "score": 2}])]), "JSON"),
    "s.tgz": (lambda: tar("s.tgz"), "tar archive"),
    "s.h5": (lambda: open("s.h5", "wb").write(b"\x89HDF\r\n"), "HDF5"),
}


@pytest.mark.parametrize("command", REFUSED)
def test_what_cannot_be_read_says_why(bench, command):
    make, words = REFUSED[command]
    make()
    assert words in bench.eval(*command.split(), status=2).stderr


@pytest.mark.parametrize("name", ["e.mat", "e.npz"])
def test_a_container_that_is_cut_short_is_refused(bench, name):
    ONE_SET[name]()
    content = (bench.folder / name).read_bytes()
    (bench.folder / name).write_bytes(content[: len(content) // 2])
    bench.eval(name, status=2)
