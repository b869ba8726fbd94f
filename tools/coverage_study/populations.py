"""Populations of subjects whose true error rates are known: simulated ones, and BSSR1's real scores."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats import norm

Array = NDArray[np.float64]
Scores = NDArray[np.float32]
Subjects = NDArray[np.int64]  # The subject of each sample or of each side of a pair, from 0.

MATED_MEAN = 3.0


@dataclass(frozen=True)
class Effect:
    """What a subject adds to a score: normal with deviation `size`, or `size` itself for a `share` of them."""

    size: float
    share: float | None = None

    def draw(self, random: np.random.Generator, count: int) -> Array:
        if self.share is None:
            return random.normal(0, self.size, count)
        return self.size * (random.random(count) < self.share)

    def atoms(self) -> tuple[Array, Array]:
        if self.share is not None:
            return np.array([0, self.size]), np.array([1 - self.share, self.share])
        nodes, weights = np.polynomial.hermite_e.hermegauss(41)
        return self.size * nodes, weights / weights.sum()


@dataclass(frozen=True)
class Model:
    """A non-mated score is u[a] + u[b] + noise, and a mated one 3 + v[a] + noise. Truths are integrated."""

    u: Effect
    v: Effect
    non_mated_noise: float
    mated_noise: float
    usual_threshold: float = 2.0

    def sums(self) -> tuple[Array, Array]:
        """The values of u[a] + u[b], and their shares."""
        u, share = self.u.atoms()
        return np.add.outer(u, u).ravel(), np.outer(share, share).ravel()

    def fmr(self, threshold: float) -> float:
        sums, share = self.sums()
        return float(share @ norm.sf(threshold, sums, self.non_mated_noise))

    def fnmr(self, threshold: float) -> float:
        v, share = self.v.atoms()
        return float(share @ norm.cdf(threshold, MATED_MEAN + v, self.mated_noise))

    def distribution(self) -> tuple[Array, Array, Array]:
        """Rising scores, and the share of the mated and of the non-mated pairs at each."""
        edges = np.linspace(-9, 9, 1801)
        below = np.array([[self.fnmr(edge), 1 - self.fmr(edge)] for edge in edges])
        return (edges[1:] + edges[:-1]) / 2, np.diff(below[:, 0]), np.diff(below[:, 1])

    def threshold_for_fmr(self, fmr: float) -> float:
        return float(brentq(lambda threshold: self.fmr(threshold) - fmr, -9, 9))

    def threshold_for_fnmr(self, fnmr: float) -> float:
        return float(brentq(lambda threshold: self.fnmr(threshold) - fnmr, -9, 9))

    def eer(self) -> float:
        return self.fmr(brentq(lambda threshold: self.fmr(threshold) - self.fnmr(threshold), -9, 9))

    def auc(self) -> float:
        (sums, sum_share), (v, v_share) = self.sums(), self.v.atoms()
        lead = np.subtract.outer(MATED_MEAN + v, sums) / np.hypot(self.mated_noise, self.non_mated_noise)
        return float(v_share @ norm.cdf(lead) @ sum_share)

    @cache  # noqa: B019 (the models live as long as the program)
    def rank_1(self, subjects: int, references: int) -> float:
        """The mate's best reference, less the probe's own u, beats every other subject's best."""
        (u, u_share), (v, v_share) = self.u.atoms(), self.v.atoms()
        edges = np.linspace(-12, 18, 3001)[:, None]
        centres = np.subtract.outer(MATED_MEAN + v, u).ravel()
        mate = norm.cdf(edges, centres, self.mated_noise) ** references @ np.outer(v_share, u_share).ravel()
        rival = norm.cdf((edges[1:] + edges[:-1]) / 2, u, self.non_mated_noise) ** references @ u_share
        return float(np.diff(mate) @ rival ** (subjects - 1))

    def scores(self, random: np.random.Generator, probes: Subjects, references: Subjects) -> Scores:
        """For new subjects. The two arrays broadcast: a column and a row give a matrix."""
        count = int(max(probes.max(), references.max())) + 1
        u, v = (effect.draw(random, count).astype(np.float32) for effect in (self.u, self.v))
        mated = probes == references
        noise = random.standard_normal(mated.shape, np.float32)
        scores = self.non_mated_noise * noise + u[probes] + u[references]
        scores[mated] = self.mated_noise * noise[mated] + MATED_MEAN + v[np.broadcast_to(probes, mated.shape)[mated]]
        return scores


class RealScores:
    """A square matrix with one sample a side, whose subjects are drawn with replacement."""

    def __init__(self, file: Path):
        self.matrix = np.genfromtxt(file, np.float32, delimiter=",", skip_header=1)[:, 1:]
        self.mated = np.sort(self.matrix.diagonal())
        self.non_mated = np.sort(self.matrix[~np.eye(len(self.matrix), dtype=bool)])
        self.usual_threshold = self.threshold_for_fmr(0.02)

    def fmr(self, threshold: float) -> float:
        return float(np.mean(self.non_mated >= threshold))

    def fnmr(self, threshold: float) -> float:
        return float(np.mean(self.mated < threshold))

    def distribution(self) -> tuple[Array, Array, Array]:
        scores = np.unique(self.matrix)
        mated, non_mated = (
            np.diff(np.searchsorted(kind, scores, "right"), prepend=0) / kind.size
            for kind in (self.mated, self.non_mated)
        )
        return scores.astype(float), mated, non_mated

    def threshold_for_fmr(self, fmr: float) -> float:
        return float(np.nextafter(self.non_mated[-int(fmr * self.non_mated.size) - 1], np.float32(np.inf)))

    def threshold_for_fnmr(self, fnmr: float) -> float:
        return float(self.mated[round(fnmr * self.mated.size)])

    def _share_below(self, scores: Scores, ties: bool = False) -> Array:
        """Of those scores, for each mated one."""
        return np.searchsorted(scores, self.mated, "right" if ties else "left") / scores.size

    def eer(self) -> float:
        return float(np.maximum(1 - self._share_below(self.non_mated), self._share_below(self.mated)).min())

    def auc(self) -> float:
        return float(np.mean(self._share_below(self.non_mated) + self._share_below(self.non_mated, ties=True)) / 2)

    def rank_1(self, subjects: int, references: int) -> float:
        beaten = np.sum(self.matrix < self.matrix.diagonal()[:, None], axis=1) / (len(self.matrix) - 1)
        return float(np.mean(beaten ** (subjects - 1)))

    def scores(self, random: np.random.Generator, probes: Subjects, references: Subjects) -> Scores:
        size = len(self.matrix)
        drawn = random.integers(size, size=int(max(probes.max(), references.max())) + 1)
        rows, columns = np.broadcast_arrays(drawn[probes], drawn[references])
        # Two draws of one person stand for two people, so their score is one against somebody else.
        twice = (rows == columns) & (probes != references)
        return self.matrix[rows, np.where(twice, (columns + random.integers(1, size, twice.shape)) % size, columns)]


Population = Model | RealScores


def gaussian(u: float, v: float) -> Model:
    """Both kinds of score have variance 1."""
    return Model(Effect(u), Effect(v), (1 - 2 * u * u) ** 0.5, (1 - v * v) ** 0.5)


MODELS = {
    "weak": gaussian(0.1, 0.2),
    "strong": gaussian(0.4, 0.8),
    "skewed": Model(Effect(1, share=0.1), Effect(-2, share=0.1), 0.85, 0.8),
    "goats": Model(Effect(0.1), Effect(-4, share=0.08), 0.5, 0.5, usual_threshold=1.25),
    "few goats": Model(Effect(0.1), Effect(-5, share=0.025), 0.5, 0.8, usual_threshold=1.8),
}


@cache
def population(name: str, data: Path) -> Population:
    """A model, or one of BSSR1's systems."""
    return MODELS[name] if name in MODELS else RealScores(data / "bssr1" / f"{name}.csv")


def subjects_of_samples(random: np.random.Generator, subjects: int, samples: int | tuple[int, int]) -> Subjects:
    """So many samples each, or a log-normal number within a range: most subjects have few, and some have many."""
    if isinstance(samples, int):
        return np.repeat(np.arange(subjects), samples)
    low, high = np.log(samples)
    counts = np.exp(random.normal(low + 0.3 * (high - low), 0.28 * (high - low), subjects))
    return np.repeat(np.arange(subjects), np.clip(counts.round(), *samples).astype(int))


def lfw_pairs(data: Path) -> tuple[Subjects, Subjects]:
    """The subjects of each pair of the Labeled Faces in the Wild list."""
    rows = [line.split() for line in (data / "lfw" / "pairs.txt").read_text().splitlines()[1:]]
    names = [[row[0], row[0 if len(row) == 3 else 2]] for row in rows]
    subjects = np.unique(names, return_inverse=True)[1].reshape(-1, 2)
    return subjects[:, 0], subjects[:, 1]
