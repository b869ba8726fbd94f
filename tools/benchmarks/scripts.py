"""The rivals: what an expert would write for each workload, checking nothing. Usage: scripts.py WORKLOAD.

Each prints {system: {cohort: {figure: value}}}, for inputs in the current folder.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

Array = Any
Figures = dict[str, float]
FMRS = (1e-3, 1e-4, 1e-5)
THREADS = len(os.sched_getaffinity(0))


def pmap(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


def allowed(fmr: float, count: int) -> int:
    return int(fmr * count + 1e-6)


def at(fmr: float) -> str:
    return f"at_{fmr:g}".replace(".", "_")


def mated_pairs(rows: Array, columns: Array) -> tuple[Array, Array]:
    """Indices of the cells whose subjects agree, without building a mask."""
    order = np.argsort(columns, kind="stable")
    low = np.searchsorted(columns[order], rows, "left")
    count: Array = np.searchsorted(columns[order], rows, "right") - low
    offset = np.arange(count.sum()) - np.repeat(np.cumsum(count) - count, count)
    return np.repeat(np.arange(len(count)), count), order[np.repeat(low, count) + offset]


def subjects_and_cohorts(stem: str) -> tuple[Array, Array]:
    meta = np.load(f"{stem}_meta.npy")
    return meta[:, 0].copy(), meta[:, 1].copy()


def mapped(path: str) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))


def sorted_figures(mated: Array, non_mated: Array) -> Figures:
    n = len(non_mated)
    below, through = np.searchsorted(non_mated, mated, "left"), np.searchsorted(non_mated, mated, "right")
    eer = np.maximum((n - below) / n, np.searchsorted(mated, mated, "left") / len(mated)).min()
    fnmrs = {at(fmr): np.mean(mated <= non_mated[n - 1 - allowed(fmr, n)]) for fmr in FMRS}
    return {"eer": eer, "auc": (below + through).mean() / (2 * n), **fnmrs}


def matrix_figures(scores: Array, workload: str) -> dict[str, Figures]:
    probe, cohort = subjects_and_cohorts(f"{workload}_probe")
    reference, _ = subjects_and_cohorts(f"{workload}_ref")

    def one(label: int) -> tuple[str, Figures]:
        rows = np.flatnonzero(cohort == label)
        block, pairs = scores.take(rows, 0), mated_pairs(probe[rows], reference)
        mated = np.sort(block[pairs])
        block[pairs] = -np.inf
        flat = block.reshape(-1)
        flat.sort()
        return f"probe.cohort=c{label}", sorted_figures(mated, flat[len(mated) :])

    return dict(pmap(one, np.unique(cohort)))


def w1() -> Any:
    import pyarrow as pa
    from pyarrow import compute, csv

    types = {"score": pa.float32(), "cohort": pa.dictionary(pa.int32(), pa.string())}
    options = csv.ConvertOptions(include_columns=["probe_subject", "reference_subject", *types], column_types=types)
    table = csv.read_csv("w1.csv", convert_options=options)
    cohort = table["cohort"].combine_chunks()
    same = compute.equal(table["probe_subject"], table["reference_subject"]).combine_chunks().cast(pa.uint8())
    code, mated, score = (np.from_dlpack(column) for column in (cohort.indices, same, table["score"].combine_chunks()))
    mated = mated.view(bool)

    def one(index: int) -> Figures:
        mine = code == index
        non_mated = score.compress(mine & ~mated)
        non_mated.sort()
        return sorted_figures(np.sort(score[mine & mated]), non_mated)

    names = [f"cohort={name}" for name in cohort.dictionary.to_pylist()]
    return {"s": dict(zip(names, pmap(one, range(len(names)))))}


def w2() -> Any:
    return {"s": matrix_figures(mapped("w2.npy"), "w2")}


def w3() -> Any:
    def fit(scores: Array, count: int = 6849) -> tuple[float, float]:
        sample = scores.reshape(-1)[((np.arange(count) + 0.5) * scores.size / count).astype(int)]
        median = np.median(sample)
        return median, np.median(np.abs(sample - median))

    def fused(members: range) -> dict[str, Figures]:
        matrices = [mapped(f"w3_m{member:02d}.npy") for member in members]
        fits, total = [fit(scores) for scores in matrices], np.zeros_like(matrices[0])
        for row in range(0, len(total), 32):
            for scores, (median, mad) in zip(matrices, fits):
                total[row : row + 32] += (scores[row : row + 32] - median) / mad
        return matrix_figures(total, "w3")

    return dict(zip(("g0", "g1"), pmap(fused, (range(7), range(7, 13)))))


def pairs_above(x: Array, cut: float, block: int = 1344) -> list[Array]:
    from threadpoolctl import threadpool_limits

    tiles = iter([(i, j) for i in range(0, len(x), block) for j in range(i, len(x), block)])

    def worker(_: int) -> list[Array]:
        buffer, found = np.empty(block * block, np.float32), []
        for i, j in tiles:
            a, b = x[i : i + block], x[j : j + block]
            scores = buffer[: len(a) * len(b)]
            np.matmul(a, b.T, out=scores.reshape(len(a), -1))
            hit = np.flatnonzero(scores > cut)
            found.append((i + hit // len(b), j + hit % len(b), scores[hit]))
        return found

    with threadpool_limits(1):
        return [
            np.concatenate(column) for column in zip(*(hit for part in pmap(worker, range(THREADS)) for hit in part))
        ]


def w4() -> Any:
    x, (subject, cohort) = np.load("w4.npy"), subjects_and_cohorts("w4")
    members = {
        "all": np.ones(len(cohort), bool),
        **{f"cohort=c{label}": cohort == label for label in np.unique(cohort)},
    }

    def pilot_cut(own: Array, n: int = 1500) -> float:
        a, b = np.split(np.flatnonzero(own)[np.random.default_rng(0).permutation(own.sum())[: 2 * n]], 2)
        scores = x[a] @ x[b].T
        scores[mated_pairs(subject[a], subject[b])] = -1
        k = scores.size - int(2e-4 * scores.size)
        return np.partition(scores, k, axis=None)[k]

    i, j, scores = pairs_above(x, min(map(pilot_cut, members.values())))
    non_mated = (i < j) & (subject[i] != subject[j])
    p, r = mated_pairs(subject, subject)
    p, r = p[p < r], r[p < r]
    dot = np.vecdot  # type: ignore[attr-defined]  # New in numpy 2.
    mated = np.concatenate([dot(x[p[k : k + 256]], x[r[k : k + 256]]) for k in range(0, len(p), 256)])
    found = {}
    for name, own in members.items():
        mates, tail = mated[own[p] & own[r]], np.sort(scores[non_mated & own[i] & own[j]])[::-1]
        count = int(own.sum()) * (int(own.sum()) - 1) // 2 - len(mates)
        found[name] = {at(fmr): np.mean(mates <= tail[allowed(fmr, count)]) for fmr in (1e-4, 1e-5, 1e-6)}
    return {"s": found}


def w5(fmr: float = 1e-4) -> Any:
    scores, weights = mapped("w2.npy"), np.load("w5_weights.npy")
    (probes, cohort), (reference, _) = subjects_and_cohorts("w2_probe"), subjects_and_cohorts("w2_ref")
    width = len(reference)

    def one(label: int) -> tuple[str, Figures]:
        rows = np.flatnonzero(cohort == label)
        probe = probes[rows]
        p, r = mated_pairs(probe, reference)
        mated = scores[rows[p], r]
        order = np.argsort(mated)
        mated, mates = mated[order], probe[p[order]]
        pilot = scores[rows[::16]][probe[::16, None] != reference]
        k = len(pilot) - int(3 * fmr * len(pilot))
        cut = np.partition(pilot, k)[k]
        hit = np.concatenate(
            [i * width + np.flatnonzero(scores[rows[i : i + 16]] > cut) for i in range(0, len(rows), 16)]
        )
        a, b, tail = probe[hit // width], reference[hit % width], scores[rows[hit // width], hit % width]
        keep = np.flatnonzero(a != b)
        keep = keep[np.argsort(-tail[keep])]
        a, b, rejected, rates = a[keep], b[keep], np.searchsorted(mated, tail[keep], "right"), []
        n_probe, n_reference = (np.bincount(side, minlength=weights.shape[1]) for side in (probe, reference))
        for first in range(0, len(weights), 25):
            w = weights[first : first + 25].astype(np.int32)
            totals = (w @ n_probe) * (w @ n_reference) - (w * w) @ (n_probe * n_reference)
            running = np.cumsum(w.take(a, 1) * w.take(b, 1), 1, dtype=np.int32)
            for drawn, passed, total in zip(w.take(mates, 1), running, totals):
                rates.append(
                    drawn[: rejected[passed.searchsorted(np.int32(allowed(fmr, total)), "right")]].sum() / drawn.sum()
                )
        return f"probe.cohort=c{label}", dict(
            zip((f"{at(fmr)} low", f"{at(fmr)} high"), np.quantile(rates, [0.025, 0.975]))
        )

    return {"s": dict(pmap(one, np.unique(cohort)))}


def w6() -> Any:
    """Not an expert's script but the usual one, with point figures only."""
    import pandas
    from sklearn.metrics import auc, roc_curve

    table = pandas.read_csv("w1.csv")
    table["mated"] = table.probe_subject == table.reference_subject
    found = {}
    for name, rows in table[["cohort", "mated", "score"]].groupby("cohort"):
        fmr, tmr, _ = roc_curve(rows.mated.to_numpy(), rows.score.to_numpy())
        found[f"cohort={name}"] = {"eer": np.maximum(fmr, 1 - tmr).min(), "auc": auc(fmr, tmr)}
    return {"w1": found}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](), default=float))
