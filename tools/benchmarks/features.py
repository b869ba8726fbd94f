"""Times each feature on default settings, through the command and through Python, beside a user's script.

The command is timed against the script's whole process, and Python against the script's own work, without imports.
Exits with 1 if a figure differs, or if the script is faster where its own work takes over 50 ms.
"""

import csv
import json
import math
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from inputs import embeddings, matrix_system, rng, score_matrix, score_table
from timing import Timing, all_pass, arguments, print_header, print_row, timed

Experiment = dict[str, Any]
LOW_FMR = {"low": {"metric": "fnmr_at_fmr", "options": {"fmr": 1e-4}}}
CALL = """import time, matchbench
start = time.perf_counter()
matchbench.run("study.yaml", cache="cache")
print(time.perf_counter() - start)"""
BY_GROUP = {"cohorts": ["group"]}


def one_system(scores: object, **keys: object) -> Experiment:
    return {"systems": {"s": {"scores": scores, **keys}}}


def table(folder: Path, size: int, shuffled: bool = False, packer: str = "", **dialect: Any) -> Experiment:
    frame = score_table(size)
    (frame.sample(fraction=1, shuffle=True, seed=1) if shuffled else frame).write_csv(folder / "s.csv", **dialect)
    if packer:
        subprocess.run([packer, "-q", "-1", "s.csv"], cwd=folder, check=True)
    return one_system(max(folder.glob("s.csv*")).name) | BY_GROUP


def foreign(folder: Path, size: int, layout: str) -> Experiment:
    frame = score_table(size)
    mated = pl.col("probe_subject") == pl.col("reference_subject")

    def write(name: str, rows: pl.DataFrame) -> str:
        rows.write_csv(folder / name, separator=" ", include_header=False)
        return name

    if layout == "bob":
        return one_system(write("s.txt", frame.select("reference_subject", "probe_subject", "probe_id", "score")))
    if layout == "kaldi":
        truth = pl.when(mated).then(pl.lit("target")).otherwise(pl.lit("nontarget"))
        trials = write("trials.txt", frame.select("probe_id", "reference_id", truth))
        return one_system(write("s.txt", frame.select("probe_id", "reference_id", "score")), truth=trials)
    classes = {"mated": mated, "non_mated": ~mated}
    return one_system({name: write(name, frame.filter(chosen).select("score")) for name, chosen in classes.items()})


def labelled_matrix(folder: Path, size: int) -> Experiment:
    scores = score_matrix(size, each=1)
    names = [f"n{i}" for i in range(len(scores))]
    frame = pl.DataFrame(scores, schema=names).insert_column(0, pl.Series("", names))
    frame.write_csv(folder / "s.csv", float_precision=5)
    return one_system("s.csv")


def openbr_matrix(folder: Path, size: int) -> Experiment:
    scores = score_matrix(size, each=1)
    mask = np.where(np.eye(len(scores), dtype=bool), np.uint8(0xFF), np.uint8(0x7F))
    for name, kind, values in (("s.mtx", "MF", scores), ("s.mask", "MB", mask)):
        header = f"S2\ntarget\nquery\n{kind} {len(scores)} {len(scores)} ".encode() + b"\x78\x56\x34\x12\n"
        (folder / name).write_bytes(header + values.tobytes())
    return one_system("s.mtx", truth="s.mask")


def matrix(
    folder: Path, size: int, each: int = 3, groups: int = 3, separation: float = 4, ties: bool = False, **keys: Any
) -> Experiment:
    scores = score_matrix(size, each, separation)
    system = matrix_system(folder, np.round(3 * scores).astype(np.int16) if ties else scores, each, groups)
    return {"systems": {"s": system}} | BY_GROUP | keys


def many_mated(folder: Path, size: int) -> Experiment:
    return matrix(folder, size, each=max(1, math.isqrt(size) // 30), separation=3)


def systems(folder: Path, size: int, count: int, rule: str = "") -> Experiment:
    inputs = {
        f"s{i}": matrix_system(folder, score_matrix(size, separation=2, seed=i), name=f"s{i}") for i in range(count)
    }
    if not rule:
        return {"systems": inputs} | BY_GROUP
    options = {"weights": [1, 2, 3, 4]} if rule == "weighted_sum" else {}
    metrics = {name: metric | {"systems": ["s"]} for name, metric in ({"auc": {"metric": "auc"}} | LOW_FMR).items()}
    return {"systems": {"s": {"fusion": rule, "of": list(inputs), "options": options}} | inputs, "metrics": metrics}


def vectors(folder: Path, size: int, dimensions: int, outliers: int = 0, **keys: Any) -> Experiment:
    return embeddings(folder, size, dimensions, outliers) | keys


def fused_vectors(folder: Path, size: int) -> Experiment:
    experiment = embeddings(folder, size, 512)
    first = np.load(folder / "vectors.npy")
    np.save(folder / "vectors2.npy", first + 2 * rng().standard_normal(first.shape[::-1], np.float32).T.copy())
    inputs = {name: {"matcher": "embeddings", "options": {"file": f"{name}.npy"}} for name in ("vectors", "vectors2")}
    fused = {"s": {"fusion": "sum", "of": list(inputs), "options": {"normalize": "none"}}}
    return experiment | {"systems": fused | inputs, "metrics": LOW_FMR}


def listed_vectors(folder: Path, size: int) -> Experiment:
    """Ten pairs for each sample, of which one is mated."""
    experiment = embeddings(folder, (size // 40 * 4) ** 2 // 2 - 1, 192)
    ids = pl.read_csv(folder / "samples.csv")["id"]
    rows = np.arange(len(ids))
    others = [rows // 4 * 4 + (rows + 1) % 4, *((rows + step) % len(ids) for step in range(5, 500, 55))]
    pairs = {"probe_id": ids[np.tile(rows, 10)], "reference_id": ids[np.concatenate(others)]}
    pl.DataFrame(pairs).write_csv(folder / "pairs.csv")
    return experiment | {"pairs": {"list": "pairs.csv"}}


def attempts(folder: Path, size: int) -> Experiment:
    frame = score_table(size // 3)
    tries = [
        frame.with_columns(
            transaction="probe_id", probe_id=pl.format(f"{{}}.{attempt}", "probe_id"), score=pl.col("score") + noise
        )
        for attempt, noise in enumerate(rng().normal(size=(3, len(frame))).round(3))
    ]
    pl.concat(tries).write_csv(folder / "s.csv")
    metric = {"metric": "rates_at_threshold", "options": {"threshold": 2}, "over": "transactions"}
    return one_system("s.csv") | {"transactions": {"id": "transaction", "attempts": 3}, "metrics": {"low": metric}}


class Feature(NamedTuple):
    size: int  # The larger one, in pairs.
    make: Callable[[Path, int], Experiment]
    script: str
    figure: str = "auc.auc"  # That the script prints.
    flags: tuple[str, ...] = ()


TAIL = partial(Feature, script="embeddings_tail", figure="low.fnmr")
SEARCHES = {"rank": {"metric": "rank"}, "cmc": {"metric": "cmc"}}
HELD_OUT = {
    "development": {"where": {"group": "g0"}},
    "metrics": {"low": LOW_FMR["low"] | {"threshold_from": "development"}},
}
FEATURES = {
    "table": Feature(5 * 10**6, table, "table"),
    "table, shuffled": Feature(5 * 10**6, partial(table, shuffled=True), "table"),
    "table, quoted": Feature(5 * 10**6, partial(table, quote_style="always"), "table"),
    "table, decimal commas": Feature(5 * 10**6, partial(table, separator=";", decimal_comma=True), "table ;"),
    "table, gzip": Feature(5 * 10**6, partial(table, packer="gzip"), "table"),
    "table, zstd": Feature(5 * 10**6, partial(table, packer="zstd"), "table"),
    "bob, 4 columns": Feature(5 * 10**6, partial(foreign, layout="bob"), "bob"),
    "Kaldi trials and scores": Feature(5 * 10**6, partial(foreign, layout="kaldi"), "kaldi"),
    "two plain lists": Feature(5 * 10**6, partial(foreign, layout="lists"), "lists"),
    "transactions": Feature(5 * 10**6, attempts, "transactions", "low.fnmr"),
    "labelled CSV matrix": Feature(25 * 10**6, labelled_matrix, "labelled_matrix"),
    "OpenBR matrix and mask": Feature(25 * 10**6, openbr_matrix, "openbr_matrix"),
    "matrix": Feature(10**8, matrix, "matrix"),
    "matrix, tied integers": Feature(10**8, partial(matrix, ties=True), "matrix"),
    "matrix, weak matcher": Feature(10**8, partial(matrix, separation=0.5), "matrix"),
    "matrix, one in 30 mated": Feature(3 * 10**7, many_mated, "matrix"),
    "matrix, 100 cohorts": Feature(10**8, partial(matrix, groups=100), "matrix"),
    "matrix, identification": Feature(10**8, partial(matrix, metrics=SEARCHES), "identification", "rank.rate"),
    "matrix, development set": Feature(10**8, partial(matrix, **HELD_OUT), "development", "low.fnmr"),
    "matrix, saved scores": Feature(10**7, matrix, "saved_scores", "fnmr_at_1e-4.fnmr", ("--save-scores",)),
    "20 systems": Feature(4 * 10**6, partial(systems, count=20), "matrix"),
    **{
        f"fusion of 4, {rule}": Feature(25 * 10**6, partial(systems, count=4, rule=rule), f"fusion {rule}")
        for rule in ("sum", "weighted_sum", "min", "max")
    },
    "embeddings of 512": Feature(2 * 10**8, partial(vectors, dimensions=512), "embeddings"),
    "embeddings of 192, listed pairs": Feature(2 * 10**6, listed_vectors, "listed_embeddings"),
    "embeddings of 128, FMR 1e-4": TAIL(8 * 10**8, partial(vectors, dimensions=128, metrics=LOW_FMR)),
    "embeddings of 2,048, 8 outlying, FMR 1e-4": TAIL(
        10**8, partial(vectors, dimensions=2048, outliers=8, metrics=LOW_FMR)
    ),
    "embeddings of 512, two fused, FMR 1e-4": TAIL(2 * 10**8, fused_vectors),
}


def best(command: list[object], folder: Path, **settings: str) -> Timing:
    """Of three runs, or of fewer that are long."""
    runs: list[Timing] = []
    while len(runs) < 3 and sum(done.seconds for done in runs) < 1.5:
        runs.append(timed(command, folder, settings))
    return min(runs)


def first_value(results: Path, figure: str) -> float:
    with open(results / "metrics.csv", newline="") as file:
        return next(float(row["value"]) for row in csv.DictReader(file) if f"{row['metric']}.{row['output']}" == figure)


def compare(build: Path, folder: Path, name: str, size: int) -> bool:
    feature = FEATURES[name]
    (folder / "study.yaml").write_text(json.dumps(feature.make(folder, size)))
    script = best([sys.executable, Path(__file__).with_name("feature_scripts.py"), *feature.script.split()], folder)
    command = best([build / "bin/matchbench", "run", "study.yaml", "--cache", "cache", *feature.flags], folder)
    figure, work = map(float, script.output.split())
    ratios = [script.seconds / command.seconds]
    if not feature.flags:
        ratios.append(work / float(best([sys.executable, "-c", CALL], folder, PYTHONPATH=str(build / "python")).output))
    # A script fits a fusion on other pairs than the product does.
    agree = math.isclose(first_value(folder / "results", feature.figure), figure, abs_tol=1e-3)
    cells = [f"{script.seconds:.2f} s", f"{work:.3f} s", f"{command.seconds:.2f} s, {command.mebibytes:.0f} MiB"]
    shown = [*(f"{ratio:.1f}x" for ratio in ratios), ""][:2]
    print_row(name, f"{size:,}", *cells, *shown, "agree" if agree else "DIFFER")
    return agree and (min(ratios) >= 1 or work < 0.05)


def main() -> bool:
    build, names = arguments(__doc__, FEATURES)
    print_header("Feature", "Pairs", "Script", "Its own work", "Command", "Its ratio", "Python's ratio", "Figures")
    return all_pass(compare, build, ((name, FEATURES[name].size // part) for name in names for part in (100, 1)))


if __name__ == "__main__":
    sys.exit(not main())
