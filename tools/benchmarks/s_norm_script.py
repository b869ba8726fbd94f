"""The rival of `s_norm`: what an expert would write, checking nothing, for the inputs of fusions.py."""

import json
import sys

import numpy as np
from scripts import Array, pmap


def main(top: int, background: int) -> None:
    vectors = np.load("embeddings.npy")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    others = vectors[-background:].T.copy()
    means, deviations = np.empty((2, len(vectors) - background), np.float32)
    for first in range(0, len(means), 4096):
        rows = slice(first, min(first + 4096, len(means)))
        scores = vectors[rows] @ others
        parts = np.array_split(scores, 8)
        pmap(lambda part: part.partition(background - top, axis=1), parts)
        means[rows], deviations[rows] = scores[:, -top:].mean(1), scores[:, -top:].std(1)
    probe, reference = np.load("trials.npy")

    def cosines(part: Array) -> Array:
        return np.einsum("ij,ij->i", vectors[probe[part]], vectors[reference[part]])

    raw = np.concatenate(pmap(cosines, [slice(first, first + 1024) for first in range(0, len(probe), 1024)]))
    normed = ((raw - means[probe]) / deviations[probe] + (raw - means[reference]) / deviations[reference]) / 2
    mated = probe // 10 == reference // 10
    non_mated = normed[~mated]
    place = len(non_mated) - 1 - len(non_mated) // 100
    print(json.dumps(float(np.mean(normed[mated] <= np.partition(non_mated, place)[place]))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
