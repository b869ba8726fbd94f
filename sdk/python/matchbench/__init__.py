"""Evaluates biometric matchers: arrays and data frames in, exact error rates by cohort with intervals out.

import matchbench as mb

results = mb.evaluate(embeddings=vectors, subjects=people, by={"race": race})
results.value("eer.eer", cohort="race=asian")
"""

from ._engine import InputError, version
from ._evaluate import evaluate
from ._results import Results, load
from ._run import run

__all__ = ["InputError", "Results", "evaluate", "load", "run"]
__version__ = version()
