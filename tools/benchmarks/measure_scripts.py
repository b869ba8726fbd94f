"""The fastest scripts that we can write for the figures of measures.py. They check nothing and give no intervals."""

import json
import sys

import numpy as np


def speaker_scores() -> tuple[np.ndarray, np.ndarray]:
    return np.load("mated.npy"), np.load("non_mated.npy")


def cllr() -> dict[str, float]:
    mated, non_mated = speaker_scores()

    def softplus(x: np.ndarray) -> float:
        return float(np.maximum(x, 0).mean() + np.log1p(np.exp(-np.abs(x))).mean())

    cost = (softplus(-mated) + softplus(non_mated)) / (2 * np.log(2))
    mated.sort()
    non_mated.sort()
    # The ROC's convex hull, by dropping all points that lie under their neighbours' chord until none does.
    x = np.r_[0, len(non_mated) - np.searchsorted(non_mated, mated)[::-1], len(non_mated)] / len(non_mated)
    y = np.r_[0, np.arange(1, len(mated) + 1), len(mated)] / len(mated)
    while True:
        dx, dy = np.diff(x), np.diff(y)
        keep = np.r_[True, dy[:-1] * dx[1:] > dy[1:] * dx[:-1], True]
        if keep.all():
            break
        x, y = x[keep], y[keep]
    dx, dy = dx[dx * dy > 0], dy[dx * dy > 0]
    return {"cllr": cost, "min_cllr": float((dy * np.log2(1 + dx / dy) + dx * np.log2(1 + dy / dx)).sum() / 2)}


def actual_dcf() -> dict[str, float]:
    mated, non_mated = speaker_scores()
    threshold = np.log(0.99 / 0.01)
    misses, false_alarms = np.count_nonzero(mated < threshold), np.count_nonzero(non_mated >= threshold)
    return {"actual_dcf": float(misses / len(mated) + 99 * false_alarms / len(non_mated))}


def mean_average_precision() -> dict[str, float]:
    scores = np.load("scores.npy", mmap_mode="r").view(np.ndarray)
    probes, references = (
        np.loadtxt(f"{side}.csv", np.int32, delimiter=",", skiprows=1, usecols=(1, 2))
        for side in ("probes", "references")
    )
    order = np.argsort(references[:, 0], kind="stable")
    starts = np.searchsorted(references[order, 0], np.arange(references[:, 0].max() + 2)).tolist()
    cameras = references[order, 1]
    precisions, lasts = [], []
    for row, (subject, camera) in zip(scores, probes.tolist()):
        own = slice(starts[subject], starts[subject + 1])
        same = row[order[own]]
        mates = np.sort(same[cameras[own] != camera])
        if len(mates) == 0:
            continue
        above = np.sort(row[row >= mates[0]])
        same.sort()
        found = np.arange(len(mates), 0, -1)
        rivals = len(above) - above.searchsorted(mates) - (len(same) - same.searchsorted(mates))
        precision = found / (found + rivals)
        precisions.append(precision.sum() / len(mates))
        lasts.append(precision[0])
    return {"map": float(np.mean(precisions)), "minp": float(np.mean(lasts))}


def error_versus_discard() -> dict[str, float]:
    import polars as pl

    samples = pl.scan_csv("samples.csv").select("id", "quality")
    pairs = (
        pl.scan_csv("pairs.csv")
        .join(samples, left_on="probe_id", right_on="id")
        .join(samples, left_on="reference_id", right_on="id")
        .select(pl.min_horizontal("quality", "quality_right"), pl.col("score") < 0.3)
        .sort("quality")
        .collect()
    )
    quality, errors = pairs["quality"].to_numpy(), pairs["score"].to_numpy()
    firsts = np.flatnonzero(np.r_[True, quality[1:] != quality[:-1]])
    fnmr = np.cumsum(errors[::-1])[::-1][firsts] / (len(errors) - firsts)
    return {"partial_area": float((fnmr * np.diff(np.minimum(np.r_[firsts / len(errors), 1], 0.2))).sum())}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))
