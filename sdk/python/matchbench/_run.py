"""`run`: the command `matchbench run`, with data and Python objects inside the experiment."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import is_path, is_table, library_of
from ._fusion import FusionPlugin
from ._request import Request, text_of
from ._results import Results

# Keys that take a table, so that a dict of columns under one of them is that table.
TABLE_KEYS = ("samples", "subjects", "probes", "references", "truth", "list", "table", "strata", "frame")
# Keys whose Parquet or HDF5 file is data. Elsewhere such a file may be a model, which is left to its matcher.
DATA_KEYS = (*TABLE_KEYS, "scores", "ratings", "mated", "non_mated", "file")


def run(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    cache: str | os.PathLike[str] | None = None,
    plugin_dirs: Sequence[str | os.PathLike[str]] | None = None,
) -> Results:
    """Runs an experiment: a YAML file, or a dict with the same keys whose paths are relative to the working folder.

    In a dict, and in the values of `set`, an array or a table may stand in place of any path. `matcher` may be an
    object with `extract` and perhaps `compare`, and `fusion` a function that takes an array of scores for each input
    and returns the fused ones. Both run in this process.

    Such a matcher gets one call at a time, so a model that is already on a GPU is used as it is. Its work is not
    cached from one run to the next.

    A fusion function sees distances negated, and NaN for a failure. It is called on a few hundred pairs at a time, so
    a pair's fused score must not depend on the others: one that uses `face.mean()` is refused.
    """
    request = Request()
    with request.lent:
        if isinstance(experiment, Mapping):
            request.add("EXPERIMENT", "<experiment>")
            request.experiment = json.dumps(plain(experiment, "", request), indent=1, ensure_ascii=False)
        else:
            request.add("EXPERIMENT", experiment)
        for key, value in (set or {}).items():
            value = plain(value, key.rpartition(".")[2], request)
            request.add("--set", f"{key}={json.dumps(value, ensure_ascii=False)}")
        if request.serves_matcher and cache is None:
            import tempfile

            # Nothing tells whether an object is the same as last time, so its work could never be used again.
            cache = request.lent.enter_context(tempfile.TemporaryDirectory(prefix="matchbench-"))
        request.set_machine(threads, memory, cache, plugin_dirs)
        results = request.send()
    return results


def is_data(value: Any) -> bool:
    return isinstance(value, np.ndarray) or bool(library_of(value))


def is_columns(value: Mapping[str, Any]) -> bool:
    return all(isinstance(item, (list, range)) or (is_data(item) and not is_table(item)) for item in value.values())


def plain(value: Any, key: str, request: Request) -> Any:
    """Part of an experiment as JSON can hold it. Data and code are lent to the engine, and named in their place."""
    if is_data(value) or (isinstance(value, Mapping) and key in TABLE_KEYS and is_columns(value)):
        return request.lend(value, key)
    if key != "matcher" and (hasattr(value, "extract") or hasattr(value, "extract_batch")):
        return plain({"matcher": value}, key, request)
    if isinstance(value, Mapping) and key != "systems" and not isinstance(value.get("matcher", ""), (str, Mapping)):
        from ._bridge import served

        request.serves_matcher = True
        matcher = value["matcher"]() if isinstance(value["matcher"], type) else value["matcher"]
        value = {**value, **request.lent.enter_context(served(matcher))}
    if is_path(value) and key in DATA_KEYS:
        return request.lend(value, key)
    if isinstance(value, Mapping):
        return {str(name): plain(item, str(name), request) for name, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item, key, request) for item in value]
    if key == "fusion" and callable(value):
        request.plugins.append(FusionPlugin(value, len(request.plugins) + 1, request.faults))
        return request.plugins[-1].name
    return value if value is None or type(value) in (bool, int, float) else text_of(value)
