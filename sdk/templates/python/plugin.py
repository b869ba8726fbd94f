"""A matcher for matchbench. Replace `extract` and `compare` with your own."""

from __future__ import annotations

from collections import Counter


class Matcher:
    """Compares how often each byte occurs in two files."""

    distance = False  # True if lower scores mean more alike.

    def __init__(self) -> None:
        """Load your model here. With the option `config`, this is given that path."""

    def extract(self, content: bytes) -> list[float] | None:
        """`content` is the sample's file. None counts as a failure to enrol."""
        if not content:
            return None
        counts = Counter(content)
        return [counts[byte] / len(content) for byte in range(256)]

    def compare(self, probe: list[float], reference: list[float]) -> float:
        """If your templates are embeddings, delete this: matchbench then takes their cosine, much faster."""
        return sum(min(a, b) for a, b in zip(probe, reference))
