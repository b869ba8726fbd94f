"""The few lines that a user would write in place of each feature. Usage: feature_scripts.py FUNCTION [WORD...].

Each reads the current folder, checks nothing, gives no intervals, and prints one figure to compare and the
seconds that it took without its imports.
"""

import sys
import time
from collections.abc import Iterator
from glob import glob
from typing import Any

import numpy as np
from scripts import Array, Figures, allowed, at, sorted_figures

start = time.perf_counter()


def figures(scores: Array, mated: Array) -> Figures:
    return sorted_figures(np.sort(scores[mated]), np.sort(scores[~mated]))


def polars() -> Any:
    global start
    before = time.perf_counter()
    import polars

    start += time.perf_counter() - before
    return polars


def labels(file: str) -> tuple[Array, Array]:
    """The subject and the group of each sample."""
    columns = np.loadtxt(file, str, delimiter=",", skiprows=1, usecols=(1, 2)).T
    return np.unique(columns[0], return_inverse=True)[1], np.unique(columns[1], return_inverse=True)[1]


def table(separator: str = ",") -> float:
    pl = polars()
    frame = pl.read_csv(max(glob("s.csv*")), separator=separator, decimal_comma=separator == ";")
    frame = frame.with_columns(mated=pl.col("probe_subject") == pl.col("reference_subject"))
    for _, cohort in frame.filter(pl.col("probe_group") == pl.col("reference_group")).group_by("probe_group"):
        figures(cohort["score"].to_numpy(), cohort["mated"].to_numpy())
    return figures(frame["score"].to_numpy(), frame["mated"].to_numpy())["auc"]


def spaced(file: str, *columns: str) -> Any:
    return polars().read_csv(file, separator=" ", has_header=False, new_columns=columns)


def bob() -> float:
    frame = spaced("s.txt", "claimed", "real", "probe", "score")
    return figures(frame["score"].to_numpy(), (frame["claimed"] == frame["real"]).to_numpy())["auc"]


def kaldi() -> float:
    frame = spaced("s.txt", "a", "b", "score").join(spaced("trials.txt", "a", "b", "truth"), on=["a", "b"])
    return figures(frame["score"].to_numpy(), (frame["truth"] == "target").to_numpy())["auc"]


def lists() -> float:
    return sorted_figures(*(np.sort(spaced(name, "s")["s"].to_numpy()) for name in ("mated", "non_mated")))["auc"]


def labelled_matrix() -> float:
    scores = polars().read_csv("s.csv")[:, 1:].to_numpy()
    return figures(scores, np.eye(len(scores), dtype=bool))["auc"]


def openbr_matrix() -> float:
    scores, mask = (open(name, "rb").read().split(b"\n", 4)[4] for name in ("s.mtx", "s.mask"))
    return figures(np.frombuffer(scores, np.float32), np.frombuffer(mask, np.uint8) == 0xFF)["auc"]


def matrix(*files: str) -> float:
    subject, group = labels("probes.csv")
    mated = subject[:, None] == subject
    for file in files or sorted(glob("s*.npy"), reverse=True):
        scores = np.load(file)
        for rows in (np.flatnonzero(group == each) for each in np.unique(group)):
            figures(scores[np.ix_(rows, rows)], mated[np.ix_(rows, rows)])
        auc = figures(scores, mated)["auc"]
    return auc


def identification() -> float:
    subject, _ = labels("probes.csv")
    best = np.maximum.reduceat(np.load("s.npy"), np.flatnonzero(np.diff(subject, prepend=-1)), axis=1)
    mates = best[np.arange(len(best)), np.cumsum(np.diff(subject, prepend=-1) != 0) - 1]
    return float(np.mean((best >= mates[:, None]).sum(axis=1) == 1))


def fusion(rule: str) -> float:
    subject, _ = labels("probes.csv")
    inputs = []
    for file in sorted(glob("s*.npy")):
        scores = np.load(file)
        sample = scores.ravel()[:: scores.size // 7001 + 1]
        inputs.append((scores - np.median(sample)) / np.median(np.abs(sample - np.median(sample))))
    if rule == "weighted_sum":
        inputs = [(weight + 1) * scores for weight, scores in enumerate(inputs)]
    combine: np.ufunc = getattr(np, {"min": "minimum", "max": "maximum"}.get(rule, "add"))
    fused = combine.reduce(inputs)
    return figures(fused, subject[:, None] == subject)["auc"]


def cosines() -> Iterator[tuple[Array, Array]]:
    """The mated and the non-mated scores of some rows against the later ones, summed over the systems."""
    subject, _ = labels("samples.csv")
    systems = [np.load(file) for file in sorted(glob("vectors*.npy"))]
    for vectors in systems:
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for first in range(0, len(subject), 1024):
        rows = slice(first, first + 1024)
        scores: Array = sum(vectors[rows] @ vectors[first:].T for vectors in systems)
        scores[np.tril_indices(len(scores))] = -np.inf
        mated = subject[rows, None] == subject[first:]
        found = scores[mated]
        scores[mated] = -np.inf
        yield found[found > -np.inf], scores.ravel()


def embeddings() -> float:
    mated, non_mated = (np.concatenate(parts) for parts in zip(*((own, rest[rest > -1]) for own, rest in cosines())))
    non_mated.sort()
    return sorted_figures(np.sort(mated), non_mated)["auc"]


def embeddings_tail() -> float:
    sizes = np.bincount(labels("samples.csv")[0])
    depth = allowed(1e-4, (sizes.sum() ** 2 - (sizes**2).sum()) // 2) + 1
    mated, tail = [], np.full(depth, -1, np.float32)
    for own, rest in cosines():
        mated.append(own)
        tail = np.partition(np.r_[tail, rest[rest > tail[0]]], -depth)[-depth:]
    return float(np.mean(np.concatenate(mated) <= tail[0]))


def listed_embeddings() -> float:
    pl = polars()
    samples, vectors = pl.read_csv("samples.csv").with_row_index(), np.load("vectors.npy")
    pairs = pl.read_csv("pairs.csv").join(samples, left_on="probe_id", right_on="id")
    pairs = pairs.join(samples, left_on="reference_id", right_on="id")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    parts = [part.to_numpy().T for part in pairs.select("index", "index_right").iter_slices(4096)]
    scores = np.concatenate([np.einsum("ij,ij->i", vectors[one], vectors[other]) for one, other in parts])
    return figures(scores, (pairs["subject"] == pairs["subject_right"]).to_numpy())["auc"]


def development() -> float:
    subject, group = labels("probes.csv")
    scores, mated = np.load("s.npy"), subject[:, None] == subject
    held, rest = np.ix_(group == 0, group == 0), np.ix_(group != 0, group != 0)
    non_mated = np.sort(scores[held][~mated[held]])
    rejected = non_mated[-1 - allowed(1e-4, len(non_mated))]
    np.mean(scores[rest][~mated[rest]] > rejected)
    return float(np.mean(scores[rest][mated[rest]] <= rejected))


def transactions() -> float:
    pl = polars()
    best = pl.read_csv("s.csv").group_by("transaction", "reference_id")
    best = best.agg(pl.max("score"), mated=pl.first("probe_subject") == pl.first("reference_subject"))
    return float(best.group_by("mated").agg((pl.col("score") < 2).mean()).filter("mated")["score"][0])


def saved_scores() -> float:
    pl = polars()
    subject, scores = labels("probes.csv")[0], np.load("s.npy")
    probes, references = (pl.read_csv(f"{side}.csv").drop("group") for side in ("probes", "references"))
    pairs = probes.join(references, how="cross")
    pairs.with_columns(mated=pl.col("subject") == pl.col("subject_right"), score=scores.ravel()).write_csv("scores.csv")
    return figures(scores, subject[:, None] == subject)[at(1e-4)]


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]), time.perf_counter() - start)
