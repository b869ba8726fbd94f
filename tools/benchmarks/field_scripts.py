"""The rivals of the workloads that are shaped like the field's own benchmarks. Usage: field_scripts.py WORKLOAD.

They print as scripts.py does, under the names of the product's default metrics.
"""

import json
import math
import sys
from typing import Any

import numpy as np
from scripts import FMRS, Array, Figures, allowed, at, mated_pairs, pmap, sorted_figures, subjects_and_cohorts


def default_name(fmr: float) -> str:
    return f"fnmr_at_1e{round(math.log10(fmr))}"


def list_figures(scores: Array, mated: Array) -> Any:
    non_mated = scores[~mated]
    non_mated.sort()
    figures = sorted_figures(np.sort(scores[mated]), non_mated)
    names = {at(fmr): default_name(fmr) for fmr in FMRS}
    return {"s": {"all": {names.get(name, name): value for name, value in figures.items()}}}


def counted_figures(below: Array, total: int, suffix: str = "") -> Figures:
    """From the non-mated scores below each sorted mated one; ties are taken to be absent."""
    above = total - below
    eer = np.maximum(above / total, np.arange(len(below)) / len(below)).min()
    fnmrs = {default_name(fmr) + suffix: np.mean(above > allowed(fmr, total)) for fmr in FMRS}
    return {"eer": eer, "auc": below.mean() / total, **fnmrs}


def sorted_mates(x: Array, subject: Array, cohort: Array) -> tuple[Array, Array]:
    """The mated scores, rising, and the cohort of each. A subject's rows stand together."""
    people = np.split(np.arange(len(x)), np.flatnonzero(np.diff(subject)) + 1)
    upper = {count: np.triu_indices(count, 1) for count in set(map(len, people))}
    parts = [(x[rows] @ x[rows].T)[upper[len(rows)]] for rows in people]
    owner, mated = np.repeat([cohort[rows[0]] for rows in people], list(map(len, parts))), np.concatenate(parts)
    order = np.argsort(mated)
    return mated[order], owner[order]


def all_pairs(stem: str, block: int = 2048) -> Any:
    """Each tile is sorted and counted at the mated scores. A tile lies in one cohort or in none."""
    from threadpoolctl import threadpool_limits

    subject, cohort = subjects_and_cohorts(stem)
    order = np.lexsort((subject, cohort))
    x, subject, cohort = np.load(f"{stem}.npy")[order], subject[order], cohort[order]
    ends = np.flatnonzero(np.r_[True, np.diff(cohort) != 0, True])
    blocks = [slice(i, min(i + block, end)) for start, end in zip(ends, ends[1:]) for i in range(start, end, block)]

    def count(tile: tuple[slice, slice]) -> tuple[int, int, Array]:
        a, b = tile
        scores = x[a] @ x[b].T
        scores[mated_pairs(subject[a], subject[b])] = np.inf
        scores = scores[np.triu_indices(len(scores), 1)] if a == b else scores.reshape(-1)
        scores.sort()
        size = int(np.searchsorted(scores, np.inf))
        reach = np.searchsorted(mated, scores[size - 1], "right")
        label = cohort[a.start] if cohort[a.start] == cohort[b.start] else -1
        return label, size, np.searchsorted(scores, mated[:reach])

    with threadpool_limits(1):
        mated, owner = sorted_mates(x, subject, cohort)
        tiles = pmap(count, [(a, b) for k, a in enumerate(blocks) for b in blocks[k:]])
    below: dict[int, Array] = {label: np.zeros(len(mated), np.int64) for label in [-1, *np.unique(cohort)]}
    total = dict.fromkeys(below, 0)
    for label, size, places in tiles:
        below[label][: len(places)] += places
        below[label][len(places) :] += size
        total[label] += size
    found = {
        f"cohort=c{label}": counted_figures(below[label][owner == label], total[label], "_per_cohort")
        for label in np.unique(cohort)
    }
    return {"s": found | {"all": counted_figures(sum(below.values()), sum(total.values()))}}


def w7() -> Any:
    return all_pairs("w4")


def w8() -> Any:
    import polars as pl

    x = np.load("w8.npy")
    pairs = pl.read_csv("w8_pairs.txt", separator=" ", has_header=False, schema=dict.fromkeys("aby", pl.Int32))
    a, b, mated = (pairs[name].to_numpy() for name in "aby")
    return list_figures((x[: a.max() + 1] @ x[b.min() :].T)[a, b - b.min()], mated == 1)


def w9(rows: int = 1000, columns: int = 2000) -> Any:
    from threadpoolctl import threadpool_limits

    x, (subject, is_probe) = np.load("w9.npy"), subjects_and_cohorts("w9")
    size = int((is_probe == 0).sum())
    gallery, probes, mate = x[:size], x[size:], subject[size:]

    def search(start: int) -> tuple[Array, Array]:
        block = probes[start : start + rows]
        top, who = np.full(len(block), -9, np.float32), np.zeros(len(block), int)
        for first in range(0, size, columns):
            scores = block @ gallery[first : first + columns].T
            nearest = scores.argmax(1)
            best = scores[np.arange(len(block)), nearest]
            better = best > top
            top[better], who[better] = best[better], nearest[better] + first
        return top, who

    with threadpool_limits(1):
        top, who = (np.concatenate(parts) for parts in zip(*pmap(search, range(0, len(probes), rows))))
    enrolled, found = mate < size, who == mate
    cut = np.sort(top[~enrolled])[::-1][allowed(0.01, (~enrolled).sum())]
    return {"s": {"all": {"rank": found[enrolled].mean(), "open": 1 - (found & (top > cut))[enrolled].mean()}}}


def w10() -> Any:
    import polars as pl

    scores = pl.scan_csv("w10_scores.txt", separator=" ", has_header=False, new_columns=["a", "b", "score"])
    trials = pl.scan_csv("w10_trials.txt", separator=" ", has_header=False, new_columns=["mated", "a", "b"])
    joined = trials.join(scores, on=["a", "b"]).select("mated", "score").collect(engine="streaming")
    return list_figures(joined["score"].to_numpy(), joined["mated"].to_numpy() == 1)


def w11() -> Any:
    return all_pairs("w11")


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](), default=float))
