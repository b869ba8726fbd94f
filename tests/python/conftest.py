import sys

import numpy as np
import pytest
from harness import BUILD

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


class People:
    """Simulated embeddings of 30 people, and all that can be made from them."""

    def __init__(self):
        draw = np.random.default_rng(5)
        self.subjects = np.repeat([f"p{number}" for number in range(30)], 4)
        self.race = np.repeat(["a", "b"], 60)
        self.vectors = (np.repeat(draw.normal(size=(30, 16)), 4, axis=0) + draw.normal(size=(120, 16))).astype("f4")
        units = self.vectors / np.linalg.norm(self.vectors.astype(float), axis=1, keepdims=True)
        self.matrix = units @ units.T
        self.first, self.second = np.triu_indices(120, 1)
        self.scores = self.matrix[self.first, self.second]
        self.mated = self.subjects[self.first] == self.subjects[self.second]
        self.pairs = {
            "probe_subject": self.subjects[self.first],
            "reference_subject": self.subjects[self.second],
            "probe_race": self.race[self.first],
            "reference_race": self.race[self.second],
            "score": self.scores,
        }

    def auc(self, scores=None, mated=None):
        scores, mated = (self.scores, self.mated) if scores is None else (np.ravel(scores), np.ravel(mated))
        above = scores[mated][:, None].astype(float) - scores[~mated]
        return pytest.approx(np.mean((above > 0) + (above == 0) / 2), abs=1e-5)


@pytest.fixture(scope="session")
def people():
    return People()
