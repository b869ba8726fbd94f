"""Writes the files that the manual's examples read, into the current folder. Everything in them is simulated.

samples.csv     three samples of each of 300 people, with their age, sex, role and quality
alpha.npy       a model's vector for each of those samples
alpha.csv       that model's cosine of every probe with every reference
beta.csv        the same for a second, weaker model
volunteers.csv  900 more people, whom a lab could recruit
"""

import csv
import math
import random
import struct
from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple

PEOPLE, WIDTH = 300, 24
draw = random.Random(1)


class Sample(NamedTuple):
    id: str
    subject: str
    age: str
    sex: str
    role: str
    quality: float


def write_table(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open(name, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def make_samples() -> list[Sample]:
    """Older people's samples are of lower quality, and one person in five has no reference."""
    samples = []
    for person in range(PEOPLE):
        age, sex = ("younger", "older")[person % 2], "fm"[person // 2 % 2]
        for shot in range(3):
            role = "reference" if shot == 0 and person % 5 != 4 else "probe"
            quality = round(draw.uniform(0.3, 1) - 0.2 * (age == "older"), 2)
            samples.append(Sample(f"s{person}_{shot}", f"s{person}", age, sex, role, quality))
    return samples


def embed(samples: list[Sample], noise: float) -> list[list[float]]:
    """Each person's own vector, plus noise that grows as the quality falls, scaled to unit length."""
    own = {sample.subject: [draw.gauss(0, 1) for _ in range(WIDTH)] for sample in samples}
    vectors = [[draw.gauss(x, noise * (1.6 - sample.quality)) for x in own[sample.subject]] for sample in samples]
    return [[x / length for x in vector] for vector in vectors for length in [math.hypot(*vector)]]


def write_scores(name: str, samples: list[Sample], vectors: list[list[float]]) -> None:
    probes = [pair for pair in zip(samples, vectors) if pair[0].role == "probe"]
    references = [pair for pair in zip(samples, vectors) if pair[0].role == "reference"]
    header = [f"{side}_{column}" for side in ("probe", "reference") for column in ("id", "subject", "age")]
    rows = ((*a[:3], *b[:3], f"{sum(map(mul, x, y)):.4f}") for a, x in probes for b, y in references)
    write_table(name, [*header, "score"], rows)


def write_npy(name: str, vectors: list[list[float]]) -> None:
    """As `numpy.save` would, so that this script needs nothing installed."""
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(vectors)}, {WIDTH})}}".ljust(117) + "\n"
    with open(name, "wb") as file:
        file.write(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode())
        file.writelines(struct.pack(f"<{WIDTH}f", *vector) for vector in vectors)


if __name__ == "__main__":
    everyone = make_samples()
    embeddings = embed(everyone, 0.62)
    write_table("samples.csv", Sample._fields, everyone)
    write_npy("alpha.npy", embeddings)
    write_scores("alpha.csv", everyone, embeddings)
    write_scores("beta.csv", everyone, embed(everyone, 0.75))
    write_table("volunteers.csv", ["subject", "age"], ((f"v{i}", ("younger", "older")[i % 2]) for i in range(900)))
