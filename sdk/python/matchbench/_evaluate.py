"""`evaluate`: the command `matchbench eval`, with data in place of files."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ._arrays import as_array, is_path, is_table
from ._engine import InputError
from ._request import Request, text_of
from ._results import Results

SIDES = ("probe", "reference")


def evaluate(
    *,
    embeddings: Any = None,
    scores: Any = None,
    table: Any = None,
    probes: Any = None,
    references: Any = None,
    subjects: Any = None,
    mated: Any = None,
    non_mated: Any = None,
    probe_subjects: Any = None,
    reference_subjects: Any = None,
    samples: Any = None,
    truth: Any = None,
    by: str | Sequence[str] | Mapping[str, Any] | None = None,
    attributes: Mapping[str, Any] | None = None,
    fmr: float | Sequence[float] | None = None,
    distance: bool | None = None,
    name: str | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    cache: str | os.PathLike[str] | None = None,
    plugin_dirs: Sequence[str | os.PathLike[str]] | None = None,
    **flags: Any,
) -> Results:
    """Evaluates scores or embeddings. Each piece of data may be an array, a list, a tensor, a table or a path.

    The data is one of these:

    - `embeddings` with `subjects`: all pairs of one set, a row for each sample.
    - `probes` and `references`, two sets of embeddings, with `probe_subjects` and `reference_subjects`.
    - `scores` with `mated`, or with `probe_subjects` and `reference_subjects`. The scores are a vector with an item
      for each pair, or a matrix of probes by references. A matrix of one set against itself takes `subjects`.
    - `mated` and `non_mated`: two lists of scores.
    - `table`: a row for each pair, read as `matchbench eval` reads a file.

    A dict of `embeddings` or of `scores` holds several systems by name, to compare them.

    Arrays may have any type and order. Columns and tables may be those of pandas, polars or Arrow. Parquet files are
    read through pyarrow, and HDF5 files through h5py, where "data.h5#features" names one dataset. A contiguous array
    of scores or embeddings is read in place, so do not change it from another thread meanwhile.

    `by` names the attributes whose cohorts are reported; "race,sex" crosses two. Their values are columns of `table`
    or `samples`, or are given as `attributes`, or in `by` itself as {"race": values} or a named Series. Values go with
    the samples, or with the pairs of a vector. A tuple of two holds those of the probes and those of the references.

    `set` changes keys of the experiment, as in {"intervals": "none"}. Any further keyword is the flag of
    `matchbench eval` with that name, such as `column`, `failure`, `subject_from` or `require`.
    """
    request = Request()
    if hasattr(by, "dtype") and isinstance(column := getattr(by, "name", None), str):
        by = {column: by}
    attributes = {**(attributes or {}), **(by if isinstance(by, Mapping) else {})}
    if table is not None and attributes:
        raise InputError("a table brings its own attributes: add them as columns, and name those in `by`")
    given = [
        what for what, data in [("embeddings", embeddings), ("scores", scores), ("table", table)] if data is not None
    ]
    if len(given) > 1:
        raise InputError(f"give `{given[0]}` or `{given[1]}`, not both")
    if not given and non_mated is None and (probes is None or references is None):
        raise InputError("there is nothing to evaluate: give `embeddings`, `scores` or `table`")
    labels = {
        "subjects": subjects,
        "mated": mated,
        "non_mated": non_mated,
        "probe_subjects": probe_subjects,
        "reference_subjects": reference_subjects,
    }
    check_labels(
        given[0] if given else "non_mated" if non_mated is not None else "probes",
        [what for what, values in labels.items() if values is not None],
    )

    data = table if table is not None else scores if scores is not None else embeddings
    systems = systems_in(data, name or given[0], table is None) if given else {}
    sides = [side_table(people, attributes, side) for side, people in enumerate((probe_subjects, reference_subjects))]
    if non_mated is not None:
        request.add("--mated", request.lend(mated, name or "scores"))
        request.add("--non-mated", request.lend(non_mated, "non_mated"))
    elif not given:
        systems = {name or "embeddings": probes, "references": references}
        probes, references = (side or None for side in sides)
    elif subjects is not None or (embeddings is not None and attributes):
        samples = sample_table(subjects, attributes, samples)
    elif scores is not None and (mated is not None or any("subject" in side for side in sides)):
        if mated is None and all(is_matrix(each) for each in systems.values()):
            probes, references = sides
        else:
            systems = {system: as_pairs(each, system) for system, each in systems.items()}
            truth = pair_table(mated, probe_subjects, reference_subjects, attributes)

    request.add("FILE", [request.lend(each, system) for system, each in systems.items()])
    request.add("--embeddings", embeddings is not None or (not given and non_mated is None))
    for flag, held in [("samples", samples), ("truth", truth), ("probes", probes), ("references", references)]:
        request.add(f"--{flag}", None if held is None else request.lend(held, flag))
    request.add("--allow-chance", True)
    request.add("--by", by)
    request.add("--fmr", fmr)
    request.add("--distance" if distance else "--similarity", distance is not None)
    for flag, value in flags.items():
        request.add("--" + flag.replace("_", "-"), value)
    request.add("--set", [f"{key}={json.dumps(value, default=text_of)}" for key, value in (set or {}).items()])
    request.set_machine(threads, memory, cache, plugin_dirs)
    try:
        return request.send()
    except InputError as error:
        raise InputError(in_python(str(error))) from None


def check_labels(data: str, labels: Sequence[str]) -> None:
    """Labels that would be passed over are a mistake."""
    sides = ["probe_subjects", "reference_subjects"]
    accepted: dict[str, list[str]] = {
        "embeddings": ["subjects"],
        "table": [],
        "probes": sides,
        "non_mated": ["mated", "non_mated"],
        "scores": ["subjects"] if "subjects" in labels else ["mated", *sides],
    }
    takes = accepted[data]
    for label in labels:
        if label not in takes:
            raise InputError(
                f"`{label}` does not go with `{data}`"
                + "".join(f" and `{each}`" for each in takes[:1] if each in labels)
            )
    if (sides[0] in labels) != (sides[1] in labels):
        raise InputError("`probe_subjects` and `reference_subjects` go together")
    if data == "non_mated" and "mated" not in labels:
        raise InputError("`mated` and `non_mated` go together")


def systems_in(data: Any, name: str, numbers: bool) -> dict[str, Any]:
    systems = {str(key): each for key, each in data.items()} if numbers and isinstance(data, Mapping) else {name: data}
    for system, each in systems.items():
        # A frame of nothing but numbers is a matrix, and needs no reading of its columns.
        if numbers and not is_path(each):
            array = as_array(each, system)
            systems[system] = each if is_table(each) and array.dtype.kind not in "fiub" else array
    return systems


def is_matrix(scores: Any) -> bool:
    return is_path(scores) or is_table(scores) or min(*scores.shape, scores.size ** (scores.ndim - 1)) > 1


def as_pairs(values: Any, name: str) -> Any:
    """A matrix's cells, row by row."""
    return values if is_path(values) else as_array(values, name).ravel()


def is_two_sided(values: Any) -> bool:
    return isinstance(values, tuple) and len(values) == len(SIDES) and not isinstance(values[0], (str, int, float))


def side_table(subjects: Any, attributes: Mapping[str, Any], side: int) -> dict[str, Any]:
    table = {name: values[side] if is_two_sided(values) else values for name, values in attributes.items()}
    return table if subjects is None else {"subject": subjects, **table}


def sample_table(subjects: Any, attributes: Mapping[str, Any], samples: Any) -> Any:
    if samples is not None:
        raise InputError("give `samples`, or `subjects` and the values of attributes, not both")
    if is_path(subjects) and not attributes:
        return subjects
    return side_table(subjects, attributes, 0)


def pair_table(mated: Any, probe_subjects: Any, reference_subjects: Any, attributes: Mapping[str, Any]) -> Any:
    named = {"probe_subject": probe_subjects, "reference_subject": reference_subjects}
    for name, values in attributes.items():
        named |= dict(zip((f"{side}_{name}" for side in SIDES), values)) if is_two_sided(values) else {name: values}
    table = {name: values for name, values in named.items() if values is not None}
    if mated is None:
        return table
    return {**table, "mated": as_pairs(mated, "mated")} if table else as_pairs(mated, "mated")


def in_python(message: str) -> str:
    """The command's message with its flags as keywords."""

    def keyword(flag: re.Match[str]) -> str:
        name, value = flag[1].replace("-", "_"), flag[2]
        if name == "set" and value:
            key, _, setting = value.strip("'").partition("=")
            return f"set={{{key!r}: {setting!r}}}"
        if value is None:
            return {
                "distance": "distance=True",
                "similarity": "distance=False",
                "no_failure": "no_failure=True",
                "embeddings": "embeddings=...",
            }.get(name, name)
        return f"{name}=..." if value.isupper() else f"{name}={value.strip(chr(39))!r}"

    def quoted(code: re.Match[str]) -> str:
        return "`" + re.sub(r"--([a-z-]+)(?: (?!--)('[^']*'|\S+))?", keyword, code[1]) + "`"

    message = re.sub(r"name a table or an array with each row's subject: .*", "give `subjects`", message)
    message = re.sub(r" \(`?--[^()]* for eval\)", "", message)
    message = re.sub(r"`distance: (true|false)`", lambda found: f"`distance={found[1].title()}`", message)
    return re.sub(r"`(--[^`]+)`", quoted, message)
