"""The same comparisons in every format, other tools' real files, and the tables that go with scores."""

import struct

import numpy as np
import pytest
from harness import real_data, write_csv
from naive import Roc

PEOPLE = 7
SCORES = (np.random.default_rng(3).integers(0, 40, (PEOPLE, PEOPLE)) + 25 * np.eye(PEOPLE)) / 8
SCORES[2, 2] = SCORES[1, 4] = np.nan
CELLS = [(a, b, SCORES[a, b]) for a in range(PEOPLE) for b in range(PEOPLE)]
METRICS = {"auc": {"metric": "auc"}, "low": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.1}}}


def lines(form, keep=lambda a, b: True, cells=CELLS):
    words = [("nontarget", -1), ("target", 1)]
    return "".join(
        form.format(
            a=a,
            b=b,
            s=s,
            word=words[a == b][0],
            sign=words[a == b][1],
            bit=int(a == b),
            code=7 * int(np.isnan(s)),
            frvt=-1 if np.isnan(s) else s,
        )
        + "\n"
        for a, b, s in cells
        if keep(a, b)
    )


def side(role, form="{role}{i},S{i}\n"):
    return "".join(form.format(role=role, i=i) for i in range(PEOPLE))


def sigset(role):
    signature = '<biometric-signature name="S{i}"><presentation file-name="{role}{i}"/></biometric-signature>\n'
    return f"<biometric-signature-set>{side(role, signature)}</biometric-signature-set>"


def openbr(kind, values, version="S2"):
    head = f"{version}\nr.xml\np.xml\nM{kind} {PEOPLE} {PEOPLE} ".encode() + struct.pack("<I", 0x12345678) + b"\n"
    return head + values.astype({"F": "<f4", "B": "u1"}[kind]).tobytes()


def matrix(row, column, corner="", delimiter=","):
    table = [[corner, *(f"{column}{b}" for b in range(PEOPLE))]]
    table += [[f"{row}{a}", *map(str, SCORES[a])] for a in range(PEOPLE)]
    return "".join(delimiter.join(cells) + "\n" for cells in table)


SAMPLES = "id,subject\n" + side("p") + side("r")
SIDES = {"p.csv": "id,subject\n" + side("p"), "r.csv": "id,subject\n" + side("r")}
SIDE_FLAGS = "--probes p.csv --references r.csv"
MTX = openbr("F", np.nan_to_num(SCORES, nan=float(np.finfo("f4").min)))
BARE = lines("p{a} r{b} {s}")
# The files, and what follows `eval`.
FORMATS = {
    "bob 2": ({"s.txt": lines("{sign} {s}")}, "s.txt"),
    "bob 4": ({"s.txt": "# a comment\n" + lines("S{b} S{a} x {s}")}, "s.txt"),
    "bob 5": ({"s.txt": lines("S{b} m S{a} p{a} {s}")}, "s.txt"),
    "bob csv": (
        {
            "s.csv": "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score\n"
            + lines("{a},S{a},{b},S{b},{s}").replace("nan", "None")
        },
        "s.csv",
    ),
    "pyeer lists": (
        {"s.txt": lines("p{a} r{b} {s}", int.__eq__), "n.txt": lines("{s}", int.__ne__).replace(".", ",")},
        "--mated s.txt --non-mated n.txt",
    ),
    "pyeer cmc": ({"s.txt": BARE, "t.txt": lines("p{a} r{b}", int.__eq__)}, "s.txt t.txt"),
    "kaldi": (
        {
            "s.txt": lines("p{a} r{b} {s}", lambda a, b: (a, b) != (1, 4)) + "p0 other 9\n",
            "trials": lines("p{a} r{b} {word}", cells=CELLS[::-1]),
        },
        "trials s.txt",
    ),
    "kaldi joined": ({"s.txt": lines("p{a} r{b} {s} {word}")}, "s.txt"),
    "ids like names": (
        {
            "s.txt": lines("utt{a} utt{b}x {s}").replace("1 utt2x", "1 utt2"),
            "t.txt": lines("utt{a} utt{b}x {word}").replace("1 utt2x", "1 utt2"),
        },
        "s.txt t.txt",
    ),
    "voxceleb": ({"s.txt": BARE, "t.txt": lines("{bit} p{a} r{b}")}, "s.txt --truth t.txt"),
    "ijb": ({"s.npy": SCORES.ravel(), "t.txt": lines("1{a} 2{b} {bit}")}, "s.npy t.txt"),
    "frvt": (
        {
            "s.log": "enrollTempl verifTempl simScore returnCode\n"
            + lines("r{b}.template p{a}.template {frvt} {code}"),
            "t.csv": SAMPLES,
        },
        "s.log --samples t.csv",
    ),
    "openbr mask": ({"s.mtx": MTX, "s.mask": openbr("B", 0x7F + 0x80 * np.eye(PEOPLE))}, "s.mtx s.mask"),
    "openbr sigsets": ({"s.mtx": MTX, "p.xml": sigset("p"), "r.xml": sigset("r")}, "s.mtx"),
    "matrix by subject": ({"s.csv": matrix("S", "S", "probe")}, "s.csv"),
    "matrix by number": ({"s.csv": matrix("", "")}, "s.csv"),
    "matrix with no corner": ({"s.csv": matrix("S", "S", delimiter=" ")}, "s.csv"),
    "matrix by sample": ({"s.csv": matrix("p", "r"), "t.csv": SAMPLES}, "s.csv --samples t.csv"),
    "matrix with tables": ({"s.csv": matrix("p", "r"), **SIDES}, f"s.csv {SIDE_FLAGS}"),
    "matrix with no labels": (
        {"s.csv": "".join(",".join(map(str, row)) + "\n" for row in SCORES), **SIDES},
        f"s.csv {SIDE_FLAGS}",
    ),
    "npy": ({"s.npy": SCORES.astype("f4"), **SIDES}, f"s.npy {SIDE_FLAGS}"),
    "npy turned": ({"s.npy": np.asfortranarray(SCORES.astype(">f2")), **SIDES}, f"s.npy {SIDE_FLAGS}"),
    "npy with a marker": (
        {"s.npy": np.nan_to_num(SCORES, nan=-0.1).astype("f4"), **SIDES},
        f"s.npy {SIDE_FLAGS} --failure=-0.1",
    ),
    "ids alone": ({"s.txt": BARE, "t.csv": SAMPLES}, "s.txt --samples t.csv"),
    "subjects as ids": ({"s.txt": lines("S{a} S{b} {s}")}, "s.txt --labels subjects"),
}


def write(bench, files):
    for name, content in files.items():
        if isinstance(content, np.ndarray):
            np.save(bench.folder / name, content)
        else:
            (bench.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(bench, systems, status=0, **keys):
    return bench.run({"systems": systems, "metrics": METRICS, "intervals": "none", **keys}, status=status)


def counts(result, system="s", cohort="all"):
    return tuple(result.metrics.value(system, cohort, "counts", name) for name in ("mated", "non_mated"))


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_figures(bench, name):
    files, arguments = FORMATS[name]
    write(bench, files)
    roc = Roc(np.diag(SCORES), SCORES[~np.eye(PEOPLE, dtype=bool)])
    metrics = bench.eval(*arguments.split(), "--fmr", "0.1", "--set", "intervals=none").metrics
    assert {count: metrics.value("s", "all", "counts", count) for count in roc.counts()} == roc.counts()
    assert metrics.value("s", "all", "auc", "auc") == roc.auc()
    assert metrics.value("s", "all", "fnmr_at_1e-1", "threshold") == roc.threshold_for("0.1")


def test_an_openbr_distance_matrix_says_that_it_is_one(bench):
    write(bench, {"s.mtx": openbr("F", 1 - np.eye(PEOPLE), "D2"), "p.xml": sigset("p"), "r.xml": sigset("r")})
    assert run(bench, {"s": {"scores": "s.mtx"}}).metrics.value("s", "all", "auc", "auc") == 1


@pytest.mark.parametrize(
    "files, right",
    [
        (["bob-measure/dev-1.txt"], (479, 521)),
        (["bob-bio/dev-4col.txt"], (390, 520)),
        (["bob-bio/dev-5col.txt"], (390, 520)),
        (["bob-bio/scores.mtx", "bob-bio/scores.mask"], (100, 1900)),
        (["pyeer/exp1_true.txt", "pyeer/exp1_false.txt"], (2793, 4950)),
        (["pyeer/exp1_scores.txt", "pyeer/exp1_tp.txt"], (85, 85 * 256)),
        (["bssr1/face-G.csv"], (517, 266772)),
    ],
)
def test_other_tools_files(bench, files, right):
    paths = [real_data(file) for file in files]
    assert counts(bench.eval(*paths, "--set", "intervals=none"), paths[0].stem) == right


@pytest.mark.parametrize(
    "system",
    [
        {"scores": "scores-cmc-4col.txt"},
        {"scores": "scores-cmc-5col.txt"},
        {"scores": "scores.mtx", "truth": "scores.mask"},
    ],
)
def test_bobs_searches_give_its_published_ranks(bench, system):
    system = {key: real_data("bob-bio") / file for key, file in system.items()}
    ranks = {str(rank): {"metric": "rank", "options": {"rank": rank}} for rank in range(1, 6)}
    metrics = run(bench, {"s": system}, metrics=ranks).metrics
    assert [metrics.value("s", "all", rank, "rate") for rank in ranks] == [0.76, 0.89, 0.96, 0.98, 1]


def test_meds_signature_sets(bench):
    sets = [real_data(f"openbr-meds/MEDS_frontal_{name}.xml") for name in ("query", "target")]
    queries, targets = (
        np.array([part.split('"')[0] for part in path.read_text().split('signature name="')[1:]]) for path in sets
    )
    mated = queries[:, None] == targets
    write(bench, {"s.npy": mated.astype("i1")})
    assert len(set(targets)) == 518
    result = run(bench, {"s": {"scores": "s.npy", "probes": sets[0], "references": sets[1]}})
    assert counts(result) == (mated.sum(), (~mated).sum())


def ten_fold_accuracy(scores, mated, folds):
    accuracies = []
    for fold in set(folds):
        train = folds != fold
        thresholds = [np.inf, *sorted(scores[train & mated], reverse=True)]
        best = max(thresholds, key=lambda threshold, train=train: ((scores >= threshold) == mated)[train].sum())
        accuracies.append(((scores >= best) == mated)[~train].mean())
    return np.mean(accuracies), np.std(accuracies, ddof=1) / np.sqrt(len(accuracies))


def check_lfw(bench, path, first_line, folds):
    pairs = [line.split() for line in path.read_text().splitlines()[first_line:]]
    images = [[(pair[0], pair[1]), (pair[-2] if len(pair) == 4 else pair[0], pair[-1])] for pair in pairs]
    row_of = {image: row for row, image in enumerate(sorted({image for pair in images for image in pair}))}
    draw = np.random.default_rng(5)
    centres = {name: draw.integers(-4, 5, 8) for name, _ in row_of}
    embeddings = np.array([centres[name] + draw.integers(-3, 4, 8) for name, _ in row_of], "f4")
    write_csv(bench.folder / "t.csv", ["id", "subject"], [(f"{name}_{int(i):04}", name) for name, i in row_of])
    scores = np.array([embeddings[row_of[a]] @ embeddings[row_of[b]] for a, b in images])
    write(bench, {"e.npy": embeddings, "s.npy": scores})
    systems = {"s": {"scores": "s.npy"}, "e": {"matcher": "embeddings", "options": {"file": "e.npy", "measure": "dot"}}}
    result = bench.run(
        {"samples": "t.csv", "pairs": {"list": path}, "systems": systems, "intervals": {"replicates": 20}}
    )
    mated = np.array([len(pair) == 3 for pair in pairs])
    right = ten_fold_accuracy(scores, mated, np.arange(len(pairs)) * folds // len(pairs))
    for system in systems:
        assert counts(result, system) == (len(pairs) / 2, len(pairs) / 2)
        found = [
            result.metrics.value(system, "fold=*", "fold_accuracy", name) for name in ("accuracy", "standard_error")
        ]
        assert found == pytest.approx(right, abs=1e-12)


@pytest.mark.parametrize("first_line", ["4\t10\n", ""])
def test_lfw_and_rfw_lists_give_accuracy_over_folds(bench, first_line):
    folds = [
        "".join(f"P{k}_{i}\t1\t{i + 2}\n" for i in range(10)) + "".join(f"P{k}_{i}\t1\tQ{i}\t2\n" for i in range(10))
        for k in range(4)
    ]
    write(bench, {"pairs.txt": first_line + "".join(folds)})
    check_lfw(bench, bench.folder / "pairs.txt", len(first_line.splitlines()), 4)


def test_the_real_lfw_list(bench):
    check_lfw(bench, real_data("lfw/pairs.txt"), 1, 10)


def test_ijb_templates_are_pooled_by_medium(bench):
    draw = np.random.default_rng(2)
    templates, media = np.repeat(np.arange(8), 5), np.tile([0, 0, 0, 1, 2], 8)
    embeddings = draw.normal(size=(4, 11))[templates // 2] + 2 * draw.normal(size=(40, 11))
    pooled = np.array([sum(embeddings[(templates == t) & (media == m)].mean(0) for m in range(3)) for t in range(8)])
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
    pairs = [(a, b, int(a // 2 == b // 2)) for a in range(8) for b in range(a)]
    write(
        bench,
        {
            "e.npy": embeddings,
            "labels.txt": "".join(f"{a} {b} {mated}\n" for a, b, mated in pairs),
            "media.txt": "".join(f"{i}.jpg {templates[i]} {media[i]}\n" for i in range(40)),
        },
    )
    metrics = run(bench, {"s": {"scores": "e.npy", "templates": "media.txt", "truth": "labels.txt"}}).metrics
    roc = Roc(*([pooled[a] @ pooled[b] for a, b, mated in pairs if mated == wanted] for wanted in (1, 0)))
    assert metrics.value("s", "all", "auc", "auc") == roc.auc()
    assert metrics.value("s", "all", "low", "threshold") == pytest.approx(roc.threshold_for("0.1"), abs=1e-12)


@pytest.fixture
def square(bench):
    """Eight samples of four people, and a symmetric matrix of their scores."""
    write_csv(bench.folder / "t.csv", ["id", "subject"], [(f"i{i}", i // 2) for i in range(8)])
    noise = np.random.default_rng(1).normal(size=(8, 8))
    return noise + noise.T + 3 * np.kron(np.eye(4), np.ones((2, 2)))


def write_square(bench, name, scores, rows=range(8), columns=range(8)):
    write_csv(
        bench.folder / name,
        ["", *(f"i{b}" for b in columns)],
        [[f"i{a}", *(scores[a, b] for b in columns)] for a in rows],
    )
    return {"scores": name}


@pytest.mark.parametrize("rows, columns", [(range(8), range(8)), (range(8), range(7, -1, -1)), (range(6), range(2, 8))])
def test_mirrors_that_agree_to_rounding_count_once(bench, square, rows, columns):
    rounded = square * (1 + 1e-7 * np.tri(8))
    result = run(bench, {"s": write_square(bench, "s.csv", rounded, rows, columns)}, samples="t.csv")
    pairs = {(min(a, b), max(a, b)) for a in rows for b in columns if a != b}
    roc = Roc(*([square[pair] for pair in pairs if (pair[0] // 2 == pair[1] // 2) == mated] for mated in (True, False)))
    assert counts(result) == (len(roc.mated), len(roc.non_mated))
    assert result.metrics.value("s", "all", "auc", "auc") == roc.auc()


def test_one_differing_mirror_in_any_system_keeps_them_all(bench, square):
    listed = [(f"i{a}", f"i{b}", square[a, b] + 0.01 * ((a, b) == (6, 1))) for a in range(8) for b in range(8)]
    write_csv(bench.folder / "other.csv", ["probe", "reference", "score"], listed)
    result = run(bench, {"s": write_square(bench, "s.csv", square), "other": {"scores": "other.csv"}}, samples="t.csv")
    assert counts(result) == counts(result, "other") == (8, 48)


def test_half_a_matrix_is_refused(bench, square):
    result = run(bench, {"s": write_square(bench, "s.csv", np.triu(square))}, samples="t.csv", status=2)
    assert "empty or zero below its diagonal" in result.stderr


def test_an_unknown_label_is_not_taken_for_a_subject(bench, square):
    write_csv(bench.folder / "t.csv", ["id", "subject"], [(f"i{i}", i // 2) for i in range(7)])
    result = run(bench, {"s": write_square(bench, "s.csv", square)}, samples="t.csv", status=2)
    assert "sample `i7` is not in `t.csv`" in result.stderr


def test_repeated_attempts_can_be_kept(bench):
    write(bench, {"s.csv": "probe,reference,mated,score\na,b,1,3\na,b,1,1\na,c,0,2\n"})
    result = run(bench, {"s": {"scores": "s.csv", "repeats": "keep"}})
    assert (counts(result), result.metrics.value("s", "all", "auc", "auc")) == ((2, 1), 0.5)


@pytest.mark.parametrize(
    "key, table",
    [
        ("subjects", "Person,Race\n" + "".join(f"S{i},{'ab'[i % 2]}\n" for i in range(PEOPLE))),
        ("samples", "id,subject,race\n" + "".join(f"{r}{i},S{i},{'ab'[i % 2]}\n" for r in "pr" for i in range(PEOPLE))),
    ],
)
def test_attributes_join_on_subject(bench, key, table):
    write(bench, {"s.csv": matrix("S", "S"), "t.csv": table})
    result = run(bench, {"s": {"scores": "s.csv"}}, cohorts=["race"], **{key: "t.csv"})
    assert (counts(result, cohort="race=a"), counts(result, cohort="race=b")) == ((4, 12), (3, 6))


def test_a_file_pattern_stands_for_the_sample_table(bench):
    names = [f"{'fm'[s % 2]}/s{s}/s{s}_{shot}.jpg" for s in range(4) for shot in (1, 2)]
    for name in [*names, "f/s0/notes.txt", "f/s0/._s0_1.jpg"]:
        (bench.folder / "faces" / name).parent.mkdir(parents=True, exist_ok=True)
        (bench.folder / "faces" / name).touch()
    write(bench, {"e.npy": np.repeat(np.eye(4), 2, axis=0)})
    result = run(
        bench,
        {"s": {"matcher": "embeddings", "options": {"file": "e.npy"}}},
        cohorts=["sex"],
        samples={"files": "faces/{sex}/{subject}/{subject}_{shot}.jpg"},
    )
    assert (counts(result), counts(result, cohort="sex=f")) == ((4, 24), (2, 4))
    assert result.metrics.value("s", "all", "auc", "auc") == 1
    assert "8 files match" in result.stderr and "1 beside them" in result.stderr


RATED_PAIRS = "pair_id,image_a,image_b,mated,race_a,race_b,score\n1,a,b,1,x,x,3\n2,a,c,0,x,x,1\n3,d,e,0,y,y,2\n"


def rate(bench, rows, scale, same, status=0):
    write(bench, {"pairs.csv": RATED_PAIRS, "ratings.csv": "rater,pair_id,rating\n" + rows})
    systems = {"m": {"scores": "pairs.csv"}, "s": {"ratings": "ratings.csv", "scale": scale, "same": same}}
    return run(
        bench, systems, status, cohorts=["race", "rater"], metrics={"a": {"metric": "a_prime", "systems": ["s"]}}
    )


@pytest.mark.parametrize("scale", [[1, 2, 3], [3, 2, 1], ["No", "Unsure", "Yes"], [2, 1, 3]])
def test_ratings_take_their_pairs_from_another_table(bench, scale):
    no, unsure, yes = scale
    rows = f"A,1,{yes}\nA,2,{no}\nA,3,{unsure}\nB,1,{unsure}\nB,2,{no}\nB,3,{no}\nB,3,{no}\n"
    result = rate(bench, rows, scale, [unsure, yes])
    assert (counts(result), counts(result, cohort="race=x")) == ((2, 4), (2, 2))
    assert [result.metrics.value("s", f"rater={rater}", "a", "a_prime") for rater in "AB"] == [0.875, 1]


@pytest.mark.parametrize(
    "rows, same, cause",
    [
        ("A,1,4\n", [3], "rating `4` is not on the scale 1, 2, 3"),
        ("A,1,3\nB,1,2\nA,1,2\n", [3], "two ratings from one rater, on lines 2 and 4"),
        ("A,9,3\n", [3], "pair `9` is in no table"),
        ("A,1,3\n", [1], "`same` must be the last ratings"),
    ],
)
def test_faulty_ratings(bench, rows, same, cause):
    assert cause in rate(bench, rows, [1, 2, 3], same, status=2).stderr


def test_demogpairs_ratings(bench):
    folder = real_data("demogpairs")
    result = run(
        bench,
        {
            "m": {"scores": folder / "pairs.csv", "column": "ir50"},
            "s": {"ratings": folder / "ratings.csv", "scale": [0, 1, 2, 3, 4]},
        },
    )
    assert sum(counts(result)) == 2320
