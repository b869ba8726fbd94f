"""Tables as they are really saved, damaged ones, and the limits."""

import gzip
import pickle
import random
import resource
import subprocess
import zipfile

import numpy as np
import pytest
from harness import CASES, write_csv
from naive import Roc

HEADER = ["probe_id", "reference_id", "probe_subject", "reference_subject", "probe_race", "reference_race", "score"]
RACES = ["Asian", "Métis"]
QUICK = ("--set", "intervals=none")


def rows(people=6):
    draw = random.Random(people)
    return [
        [f"p{a}", f"r{b}", f"00{a}", f"00{b}", RACES[a % 2], RACES[b % 2], f"{draw.gauss(2 * (a == b), 1):.4f}"]
        for a in range(people)
        for b in range(people)
    ]


def text(table, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in table)


def check(run, table, system="scores"):
    for cohort, race in [("all", None), *((f"race={race}", race) for race in RACES)]:
        chosen = [row for row in table if race is None or row[4] == row[5] == race]
        roc = Roc(*([float(row[6]) for row in chosen if (row[2] == row[3]) == mated] for mated in (True, False)))
        assert run.metrics.value(system, cohort, "auc", "auc") == roc.auc()
        assert {name: run.metrics.value(system, cohort, "counts", name) for name in roc.counts()} == roc.counts()


def evaluate(bench, content, *flags, status=0):
    (bench.folder / "scores.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return bench.eval("scores.csv", *flags, *QUICK, status=status)


def zstd(content):
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


def with_commas(table):
    return [[cell.replace(".", ",") for cell in row] for row in table]


def quoted(table):
    return [[f'"{cell}"' for cell in row] for row in table]


PLAIN = [HEADER, *rows()]
SAVED = {
    "semicolons": text(with_commas(PLAIN), ";", "\r\n"),
    "tabs": text(with_commas(PLAIN), "\t"),
    "spaces": text(PLAIN, "   "),
    "savetxt": "# " + text(PLAIN, " "),
    "stray spaces": text(PLAIN, " , ", "\u00a0\n"),
    "quotes": text(quoted(with_commas(PLAIN))),
    "carriage returns": text(PLAIN, end="\r"),
    "mark": "\ufeff" + text(PLAIN).rstrip(),
    "utf-16": text(PLAIN, "\t").encode("utf-16"),
    "titles": 'sep=,\nScores, run 3,,,,,\n"Final" version\n\n' + text(PLAIN, end="\n,,,,,,\n\n"),
    "header case": text([[name.replace("_", " ").title() for name in HEADER], *PLAIN[1:]]),
    "other spellings": text([["img1", "img2", "identity_a", "identity_b", "Race_A", "Race_B", "Cosine"], *PLAIN[1:]]),
    "extra columns": text(
        [["", *HEADER, "note", "fold"], *([str(i), *row, "ok", "1"] for i, row in enumerate(rows()))]
    ),
    "trailing delimiters": text(PLAIN[:1]) + text(PLAIN[1:], end=",\n"),
    "R's row numbers": text(quoted([HEADER, *([str(i + 1), *row] for i, row in enumerate(rows()))]), " "),
    "gzip in two members": gzip.compress(text(PLAIN[:9]).encode()) + gzip.compress(text(PLAIN[9:]).encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_however_saved(bench, way):
    check(evaluate(bench, SAVED[way], "--by", "race"), rows())


@pytest.mark.parametrize("pack", [gzip.compress, zstd])
def test_compressed_input_is_read_whole_or_refused(bench, pack):
    packed = pack(text(PLAIN).encode())
    check(evaluate(bench, packed, "--by", "race"), rows())
    assert "cut short" in evaluate(bench, packed[:-5], status=2).stderr


@pytest.mark.parametrize("spelling", ["MÉTIS", "métis ", "Me\u0301tis", "Métis."])
def test_a_label_spelled_another_way_is_one_cohort_and_says_so(bench, spelling):
    table = rows()
    table[7][5] = spelling
    run = evaluate(bench, text([HEADER, *table]), "--by", "race")
    check(run, rows())
    assert f"`{spelling.strip()}` is counted as `Métis`" in run.stderr


@pytest.mark.parametrize(
    "words",
    ["1 0", "1.0 0.0", "1 -1", "TRUE False", "yes no", "genuine impostor", "target nontarget", "Mated non-mated"],
)
def test_truth_however_spelled(bench, words):
    yes, no = words.split()
    run = evaluate(bench, f"label,score\n{yes},3\n{no},2\n{yes},1.5\n{no},1\n{no},0\n")
    assert run.metrics.value("scores", "all", "auc", "auc") == 5 / 6


@pytest.mark.parametrize(
    "file", ["decimal-comma/scores-quoted", "decimal-comma/scores-semicolon", "spreadsheet-export/scores"]
)
def test_spreadsheet_exports(bench, file):
    metrics = bench.eval(CASES / f"{file}.csv", "--fmr", "0", *QUICK).metrics
    system = file.split("/")[1]
    assert metrics.value(system, "all", "auc", "auc") == 5 / 6
    assert [metrics.value(system, "all", "fnmr_at_0", output) for output in ("threshold", "fnmr")] == [0.8, 1 / 3]


def test_a_no_break_space_in_a_label_is_a_space(bench):
    run = evaluate(bench, "mated,site,score\n1,New\u00a0York,2\n0,New York,1\n", "--by", "site")
    assert run.metrics.value("scores", "site=New York", "auc", "auc") == 1


def test_utf16_case(bench):
    assert bench.eval(CASES / "damaged-files/utf16.csv", *QUICK).metrics.value("utf16", "all", "auc", "auc") == 1


@pytest.mark.parametrize(
    "file, line, words",
    [
        ("damaged-files/scores", 6, ["3 fields", "has 5", "cut off"]),
        ("damaged-files/header-repeated", 6, ["header appears again"]),
        ("damaged-files/trailing-text", 3, ["`0.8x` is not a number"]),
        ("damaged-files/overflow", 3, ["`1e999` is out of range"]),
        ("damaged-files/open-quote", 3, ["never closed"]),
        ("damaged-files/two-score-columns", 1, ["`score` appears twice"]),
        ("damaged-files/header-only", 1, ["no comparisons"]),
        ("damaged-files/empty", None, ["the file is empty"]),
        ("decimal-comma/scores", 2, ["6 fields", "has 5", "decimal comma"]),
        ("duplicate-pairs/scores-conflict", 8, ["`a1`, `a2`", "lines 2 and 8", "repeats: keep"]),
        ("inconsistent-subjects/scores", 8, ["`a1`", "`A` on line 2", "`C` on line 8"]),
        ("inconsistent-subjects/scores-empty-subject", 8, ["subject is empty"]),
    ],
)
def test_damaged_cases(bench, file, line, words):
    run = bench.run({"systems": {"s": {"scores": CASES / f"{file}.csv"}}}, status=2)
    assert all(word in run.stderr for word in [*words, f"{file}.csv" + (f":{line}" if line else "")]), run.stderr
    assert not run.out.exists()


@pytest.mark.parametrize(
    "content, cause",
    [
        ('mated,score\n1,"1,250"\n0,"2,500"\n', "decimal mark or a thousands separator"),
        ("mated;score\n1;1,250\n0;950\n", "decimal mark or a thousands separator"),
        ("mated;score\n1;0,5\n0;1.250\n", "decimal mark or a thousands separator"),
        ("mated,score,note\n1,0,9,\n0,0,1,\n", "decimal comma"),
        ("mated,score\n1,0.5\nmaybe,0.2\n", "`maybe` does not say"),
        (
            "mated,probe_subject,reference_subject,score\n1,007,7,0.5\n",
            "marked mated, but its subjects are `007` and `7`",
        ),
        ("probe_id,reference_id,mated,score\n1,1,0,0.5\n", "non-mated with itself"),
        ("probe_id,reference_id,score\na,b,0.5\n", "nothing says which pairs are mated"),
        ("a,a,x,0.5\na,b,y,0.1\n", "more than one way"),
        ("1.0,0.2,0.3\n0.2,1.0,0.4\n0.3,0.4,1.0\n", "the first row holds scores"),
        ("a x y b target 0.5\na x y c nontarget 0.1\na x y d target 0.7\n", "not recognised"),
        ("1\t1\nAnn\t1\t2\nAnn\t1\tBo\t1\n", "holds no scores"),
        (",A,B\nA,9,1\nB,2,8\nTotal,11,9\n", "`Total` seems to sum up"),
        (text(PLAIN).encode("cp1252"), "not UTF-8"),
        ("mated,score\n1,0.5\n0,0.\0\0\0", "zero byte"),
        (pickle.dumps([0.5]), "DataFrame.to_csv"),
    ],
)
def test_what_could_be_misread_is_refused(bench, content, cause):
    flags = ["--by", "race"] if cause == "not UTF-8" else []
    assert cause in evaluate(bench, content, *flags, status=2).stderr


def test_a_damaged_workbook_is_named(bench):
    with zipfile.ZipFile(bench.folder / "scores.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
    assert "the zip archive cannot be read" in bench.eval("scores.xlsx", status=2).stderr


@pytest.mark.parametrize("note", ["plain", "two\nlines, and more" * 20])
def test_threads_change_nothing(bench, note):
    table = rows(200 if note == "plain" else 70)
    random.Random(1).shuffle(table)
    write_csv(bench.folder / "scores.csv", [*HEADER, "note"], [[*row, note] for row in table + table[:50]])
    runs = [
        bench.eval(
            "scores.csv", "--by", "race", "--threads", threads, "--set", "intervals.replicates=10", out=f"out{threads}"
        )
        for threads in (1, 5)
    ]
    check(runs[1], table)
    assert "50 exact repeats" in runs[1].stderr
    assert runs[0].metrics == runs[1].metrics


def test_the_first_fault_is_reported_at_any_thread_count(bench):
    table = rows(200)
    table[25_000][6], table[25_001], table[39_000][6] = "x", ["cut"], "y"
    for threads in (1, 5):
        assert "scores.csv:25002:" in evaluate(bench, text([HEADER, *table]), "--threads", threads, status=2).stderr


def test_scores_keep_every_digit(bench):
    low = 0.1 + 0.2
    run = evaluate(bench, f"mated,score\n1,{float(np.nextafter(low, 1))!r}\n0,{low!r}\n", "--fmr", "0")
    assert run.metrics.value("scores", "all", "fnmr_at_0", "threshold") == np.nextafter(low, 1)


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: b"mated,score\n1," + b"1" * (17 << 20), "limit of 16 MiB"),
        (lambda: gzip.compress(b"x" * (1 << 20)) * 4096, "limit of 16 MiB"),
        (lambda: b"a," * 600_000 + b"\n", "limit of 500,000 columns"),
        (lambda: text([["mated", *(f"s{i}" for i in range(1001))], ["1"] * 1002]).encode(), "limit of 1,000 columns"),
    ],
    ids=["line", "packed line", "columns", "systems"],
)
def test_limits_are_refused_in_little_memory(bench, make, cause):
    (bench.folder / "big.csv").write_bytes(make())
    run = bench.eval(
        "big.csv",
        "--threads",
        1,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    assert cause in run.stderr


def test_a_misspelt_attribute_gets_the_files_own(bench):
    assert "did you mean `race`?" in evaluate(bench, text(PLAIN), "--by", "rase", status=2).stderr


def test_grouping_by_ids_is_a_mistake(bench):
    table = [["mated", "score", "ticket"], *([str(i % 2), str(i % 2 + i / 1000), f"t{i}"] for i in range(300))]
    assert "column of ids" in evaluate(bench, text(table), "--by", "ticket", status=2).stderr
