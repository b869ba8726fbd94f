"""The counting rules applied to every pair, with nothing left out for speed. Scores are similarities."""

import math
from fractions import Fraction

import numpy as np


class Roc:
    def __init__(self, mated, non_mated):
        self.mated, self.non_mated = np.asarray(mated, float), np.asarray(non_mated, float)

    def counts(self):
        return {
            "mated": len(self.mated),
            "non_mated": len(self.non_mated),
            "failed_mated": np.isnan(self.mated).sum(),
            "failed_non_mated": np.isnan(self.non_mated).sum(),
        }

    def errors(self, threshold):
        """NaN accepts nothing, and a failure is never accepted: both follow from how NaN compares."""
        return {
            "false_matches": (self.non_mated >= threshold).sum(),
            "false_non_matches": len(self.mated) - (self.mated >= threshold).sum(),
        }

    def threshold_for(self, fmr):
        allowed = math.floor(Fraction(fmr) * len(self.non_mated))
        falling = np.sort(self.non_mated[~np.isnan(self.non_mated)])[::-1]
        scores = np.r_[self.mated, self.non_mated]
        accepted = scores[scores > falling[allowed]] if allowed < len(falling) else scores[~np.isnan(scores)]
        return accepted.min() if len(accepted) else math.nan

    def _ranks(self):
        scores = np.r_[self.mated, self.non_mated]
        ranks = np.where(np.isnan(scores), -1, np.searchsorted(np.sort(scores), scores))
        return ranks[: len(self.mated)], np.sort(ranks[len(self.mated) :])

    def auc(self):
        mated, non_mated = self._ranks()
        wins = np.searchsorted(non_mated, mated, "left") + np.searchsorted(non_mated, mated, "right")
        return wins.sum() / (2 * len(mated) * len(non_mated))

    def eer(self):
        mated, non_mated = self._ranks()
        cuts = np.arange(len(mated) + len(non_mated) + 1)
        fmr = 1 - np.searchsorted(non_mated, cuts) / len(non_mated)
        return np.maximum(fmr, np.searchsorted(np.sort(mated), cuts) / len(mated)).min()


def rank_hits(probes, probe_subjects, reference_subjects, scores, rank):
    """Hits and mated searches among the given pairs."""
    hits = searches = 0
    for probe in np.unique(probes):
        own = probes == probe
        subjects, values, mate = reference_subjects[own], scores[own], probe_subjects[own][0]
        if mate not in subjects:
            continue
        searches += 1
        mates = values[(subjects == mate) & ~np.isnan(values)]
        if len(mates):
            hits += len(set(subjects[(subjects != mate) & (values >= mates.max())])) < rank
    return hits, searches
