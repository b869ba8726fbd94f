"""Times each feature at two sizes, with the default metrics and intervals unless it says otherwise."""

import json
import math
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from inputs import embeddings, matrix_system, sample_table, score_matrix, score_table
from timing import Timing, arguments, print_header, print_row, timed

Command = list[object]
LOW_FMR = {"low": {"metric": "fnmr_at_fmr", "options": {"fmr": 1e-4}}}


def run(folder: Path, experiment: dict[str, Any], *flags: object) -> Command:
    (folder / "study.yaml").write_text(json.dumps(experiment))
    return ["run", "study.yaml", "--no-report", *flags]


def table(
    folder: Path, size: int, shuffled: bool = False, packer: str = "", report: bool = False, **dialect: Any
) -> Command:
    frame = score_table(size)
    (frame.sample(fraction=1, shuffle=True, seed=1) if shuffled else frame).write_csv(folder / "s.csv", **dialect)
    if packer:
        subprocess.run([packer, "-q", "-1", "s.csv"], cwd=folder, check=True)
    return ["eval", max(folder.glob("s.csv*")), "--by", "group", *([] if report else ["--no-report"])]


def foreign(folder: Path, size: int, layout: str) -> Command:
    frame = score_table(size)
    mated = pl.col("probe_subject") == pl.col("reference_subject")

    def write(name: str, rows: pl.DataFrame) -> str:
        rows.write_csv(folder / name, separator=" ", include_header=False)
        return name

    if layout == "bob":
        system = {"scores": write("s.txt", frame.select("reference_subject", "probe_subject", "probe_id", "score"))}
    elif layout == "kaldi":
        truth = pl.when(mated).then(pl.lit("target")).otherwise(pl.lit("nontarget"))
        system = {
            "scores": write("s.txt", frame.select("probe_id", "reference_id", "score")),
            "truth": write("trials.txt", frame.select("probe_id", "reference_id", truth)),
        }
    else:
        lists = {
            name: write(name, frame.filter(chosen).select("score"))
            for name, chosen in (("mated", mated), ("non_mated", ~mated))
        }
        return run(folder, {"systems": {"s": {"scores": lists}}})
    return run(folder, {"systems": {"s": system}})


def labelled_matrix(folder: Path, size: int) -> Command:
    scores = score_matrix(size, each=1)
    names = [f"n{i}" for i in range(len(scores))]
    pl.DataFrame(scores, schema=names).insert_column(0, pl.Series("", names)).write_csv(
        folder / "s.csv", float_precision=5
    )
    return ["eval", "s.csv", "--no-report"]


def openbr_matrix(folder: Path, size: int) -> Command:
    scores = score_matrix(size, each=1)
    mask = np.where(np.eye(len(scores), dtype=bool), np.uint8(0xFF), np.uint8(0x7F))
    for name, kind, values in (("s.mtx", "MF", scores), ("s.mask", "MB", mask)):
        header = f"S2\ntarget\nquery\n{kind} {len(scores)} {len(scores)} ".encode() + b"\x78\x56\x34\x12\n"
        (folder / name).write_bytes(header + values.tobytes())
    return run(folder, {"systems": {"s": {"scores": "s.mtx", "truth": "s.mask"}}})


def matrix(
    folder: Path, size: int, each: int = 3, groups: int = 3, separation: float = 4, ties: bool = False, **keys: Any
) -> Command:
    scores = score_matrix(size, each, separation)
    system = matrix_system(folder, np.round(3 * scores).astype(np.int16) if ties else scores, each, groups)
    return run(folder, {"systems": {"s": system}, "cohorts": ["group"], **keys})


def many_mated(folder: Path, size: int) -> Command:
    return matrix(folder, 30 * size, each=max(1, math.isqrt(30 * size) // 30), separation=3)


def systems(folder: Path, size: int, count: int, rule: str = "") -> Command:
    inputs = {
        f"s{i}": matrix_system(folder, score_matrix(size, separation=2, seed=i), name=f"s{i}") for i in range(count)
    }
    if not rule:
        return run(folder, {"systems": inputs, "cohorts": ["group"]})
    fusion = {
        "fusion": rule,
        "of": list(inputs),
        "options": {"weights": [1, 2, 3, 4]} if rule == "weighted_sum" else {},
    }
    metrics = {name: metric | {"systems": ["fused"]} for name, metric in (LOW_FMR | {"auc": {"metric": "auc"}}).items()}
    return run(folder, {"systems": inputs | {"fused": fusion}, "metrics": metrics})


def vectors(folder: Path, size: int, dimensions: int, outliers: int = 0, screen: bool = True, **keys: Any) -> Command:
    experiment = embeddings(folder, size, dimensions, outliers)
    experiment["systems"]["s"]["options"]["screen"] = screen
    return run(folder, experiment | {"cohorts": ["group"], "metrics": LOW_FMR} | keys)


def design(folder: Path, size: int) -> Command:
    (folder / "strata.csv").write_text(
        "stratum,share,rate\n" + "".join(f"s{i},0.01,{0.5 + i / 250}\n" for i in range(100))
    )
    options = {"bound": 1e-4, "allocation": "neyman"}
    return run(
        folder,
        {"designs": {"d": {"design": "stratified", "options": options, "population": size, "strata": "strata.csv"}}},
    )


def outside(folder: Path, size: int, isolated: bool = True, flags: tuple[str, ...] = ()) -> Command:
    count = len(sample_table(folder / "samples.csv", math.isqrt(2 * size) + 1, 4, 3))
    system = {"matcher": "spin", "options": {"samples": count}} | ({} if isolated else {"isolation": "none"})
    return run(folder, {"samples": "samples.csv", "systems": {"s": system}, "metrics": LOW_FMR}, *flags)


SEARCHES = {"rank": {"metric": "rank"}, "cmc": {"metric": "cmc"}}
AUC = {"auc": {"metric": "auc"}}
# The larger size, in pairs unless the name says otherwise, and what makes the inputs and the command.
FEATURES: dict[str, tuple[int, Callable[[Path, int], Command]]] = {
    "table": (5 * 10**6, table),
    "table, shuffled": (5 * 10**6, partial(table, shuffled=True)),
    "table, quoted": (5 * 10**6, partial(table, quote_style="always")),
    "table, decimal commas": (5 * 10**6, partial(table, separator=";", decimal_comma=True)),
    "table, gzip": (5 * 10**6, partial(table, packer="gzip")),
    "table, zstd": (5 * 10**6, partial(table, packer="zstd")),
    "table, with the report": (50_000, partial(table, report=True)),
    "bob, 4 columns": (5 * 10**6, partial(foreign, layout="bob")),
    "Kaldi trials and scores": (5 * 10**6, partial(foreign, layout="kaldi")),
    "two plain lists": (5 * 10**6, partial(foreign, layout="lists")),
    "labelled CSV matrix": (25 * 10**6, labelled_matrix),
    "OpenBR matrix and mask": (25 * 10**6, openbr_matrix),
    "matrix": (10**8, matrix),
    "matrix, tied integers": (10**8, partial(matrix, ties=True)),
    "matrix, weak matcher": (10**8, partial(matrix, separation=0.5)),
    "matrix, 100 cohorts": (10**8, partial(matrix, groups=100)),
    "matrix, identification": (10**8, partial(matrix, metrics=SEARCHES)),
    "mated pairs, with 30 times the non-mated": (10**6, many_mated),
    "50 systems": (4 * 10**6, partial(systems, count=50)),
    **{
        f"fusion of 4, {rule}": (25 * 10**6, partial(systems, count=4, rule=rule))
        for rule in ("sum", "weighted_sum", "min", "max", "logistic")
    },
    "embeddings of 128, FMR 1e-4": (8 * 10**8, partial(vectors, dimensions=128)),
    "embeddings of 2,048 with 8 outlying, FMR 1e-4": (2 * 10**8, partial(vectors, dimensions=2048, outliers=8)),
    "embeddings of 512 unscreened, FMR 1e-4": (8 * 10**8, partial(vectors, dimensions=512, screen=False)),
    "embeddings of 512, AUC": (8 * 10**8, partial(vectors, dimensions=512, metrics=AUC)),
    "design of 100 strata, by population": (10**9, design),
    "outside matcher of 10 us, in workers": (10**6, outside),
    "outside matcher of 10 us, in the host": (10**6, partial(outside, isolated=False)),
    "outside matcher of 10 us, in one worker": (10**6, partial(outside, flags=("--threads", "1"))),
}


def measure(build: Path, make: Callable[[Path, int], Command], size: int) -> Timing:
    """The best of three runs, or one that is long. Each starts with an empty cache."""
    with tempfile.TemporaryDirectory() as name:
        command = [
            build / "bin/matchbench",
            *make(Path(name), size),
            "--quiet",
            "--plugin-dir",
            build / "tests/plugins/spin",
        ]
        runs: list[Timing] = []
        while len(runs) < 3 and sum(done.seconds for done in runs) < 2:
            runs.append(timed([*command, "--cache", f"cache{len(runs)}"], Path(name)))
        return min(runs)


def main() -> None:
    build, names = arguments(__doc__, FEATURES)
    print_header("Feature", "Size", "A tenth of it", "All of it", "Peak MiB")
    for name in names:
        size, make = FEATURES[name]
        small, large = measure(build, make, size // 10), measure(build, make, size)
        print_row(name, f"{size:,}", f"{small.seconds:.2f} s", f"{large.seconds:.2f} s", f"{large.mebibytes:.0f}")


if __name__ == "__main__":
    main()
