"""Simulated inputs of any size, made unlike the timed workloads."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scripts import Array


def rng() -> np.random.Generator:
    return np.random.default_rng(7)


def score_table(rows: int, separation: float = 4, mated_share: float = 0.02) -> pl.DataFrame:
    """Each probe meets 40 references, at most one sample of each subject but its own."""
    random, index = rng(), np.arange(rows)
    subjects = max(rows // 160, 500)
    probe = index // 40
    own = probe % subjects
    mated = random.random(rows) < mated_share
    other = np.where(mated, own, (own + 1 + index % 40 * 11 + probe % 7) % subjects)
    frame = pl.DataFrame({"probe": probe, "own": own, "other": other, "shot": np.where(mated, index % 40, index % 3)})
    return frame.select(
        probe_id=pl.format("faces/{}/probe_{}.jpg", "own", "probe"),
        reference_id=pl.format("faces/{}/{}.jpg", "other", "shot"),
        probe_subject=pl.format("n{}", "own"),
        reference_subject=pl.format("n{}", "other"),
        probe_group=pl.format("g{}", pl.col("own") % 3),
        reference_group=pl.format("g{}", pl.col("other") % 3),
        score=pl.Series(random.normal(size=rows) + separation * mated).round(5),
    )


def sample_table(path: Path, count: int, each: int, groups: int) -> Array:
    subject = np.arange(count) // each
    rows = (f"{path.stem}{i},n{s},g{s % groups}\n" for i, s in enumerate(subject))
    path.write_text("id,subject,group\n" + "".join(rows))
    return subject


def score_matrix(cells: int, each: int = 3, separation: float = 4, seed: int = 0) -> Array:
    subject = np.arange(math.isqrt(cells)) // each
    scores = np.random.default_rng(seed).standard_normal((len(subject), len(subject)), np.float32)
    return scores + np.float32(separation) * (subject[:, None] == subject)


def matrix_system(folder: Path, scores: Array, each: int = 3, groups: int = 3, name: str = "s") -> dict[str, Any]:
    for side in ("probes", "references"):
        sample_table(folder / f"{side}.csv", len(scores), each, groups)
    np.save(folder / f"{name}.npy", scores)
    return {"scores": f"{name}.npy", "probes": "probes.csv", "references": "references.csv"}


def embeddings(folder: Path, pairs: int, dimensions: int, outliers: int = 0) -> dict[str, Any]:
    """All pairs of vectors, of which `outliers` dimensions are six times as wide as the rest."""
    random = rng()
    subject = sample_table(folder / "samples.csv", math.isqrt(2 * pairs) + 1, 4, 3)
    vectors = random.standard_normal((subject[-1] + 1, dimensions), np.float32)[subject]
    vectors += np.float32(dimensions**0.25 / 3) * random.standard_normal(vectors.shape, np.float32)
    vectors[:, random.choice(dimensions, outliers, replace=False)] *= 6
    np.save(folder / "vectors.npy", vectors)
    return {"samples": "samples.csv", "systems": {"s": {"matcher": "embeddings", "options": {"file": "vectors.npy"}}}}
