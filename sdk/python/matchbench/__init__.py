"""Evaluates biometric matchers: arrays and data frames in, exact error rates by cohort with intervals out.

    import matchbench as mb

    results = mb.evaluate(embeddings=vectors, subjects=people, by={"race": race})
    results.value("eer.eer", cohort="race=asian")

The engine runs without the interpreter's lock, and several threads may evaluate at once. Its own threads end with
each call, so it is safe to fork afterwards. Ctrl-C raises `KeyboardInterrupt` and stops the work. A long stage shows a
progress bar in a terminal or a notebook, and messages go to the logger `matchbench`.

Bad input raises `InputError`, which is a `ValueError`. Scores at the level of chance, as before any training, only log
a warning.
"""

from ._engine import InputError, version
from ._evaluate import evaluate
from ._results import Results, load
from ._run import run

__all__ = ["InputError", "Results", "evaluate", "load", "run"]
__version__ = version()
