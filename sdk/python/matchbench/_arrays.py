"""Whatever holds numbers or labels, as contiguous numpy arrays. Other libraries are used only if the data is theirs."""

from __future__ import annotations

import numbers
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ._engine import InputError


class Column(NamedTuple):
    values: np.ndarray
    labels: np.ndarray | None = None  # If given, the values are positions in it, and -1 is missing.


def library_of(data: Any) -> str:
    """The package that defines the type of `data`, or one of its base classes."""
    known = ("pandas", "polars", "pyarrow", "torch")
    packages = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((package for package in packages if package in known), "")


def is_path(data: Any) -> bool:
    return isinstance(data, (str, os.PathLike))


def is_table(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return isinstance(data, Mapping) or (bool(library_of(data)) and hasattr(data, "columns"))


def from_tensor(tensor: Any) -> np.ndarray:
    tensor = tensor.detach().cpu()
    # numpy has no bfloat16.
    return (tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor).numpy()


def as_array(data: Any, name: str) -> np.ndarray:
    if library_of(data) == "torch":
        data = from_tensor(data)
    elif np.ma.is_masked(data):
        missing: Any = np.nan if data.dtype.kind in "fiu" else None
        data = np.where(data.mask, missing, data.data)
    elif isinstance(data, (list, tuple)) and data and library_of(data[0]) == "torch":
        data = [from_tensor(item) if library_of(item) == "torch" else item for item in data]
    try:
        array = np.asarray(data)
        if array.dtype == object and array.ndim == 1 and array.size and np.ndim(array[0]) > 0:
            array = np.stack(list(array))
    except ValueError as error:
        raise InputError(f"the rows of `{name}` differ in length") from error
    if array.ndim == 3 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2):
        raise InputError(f"`{name}` has shape {array.shape}, where a vector or a matrix is needed")
    return array


def coded(codes: Any, labels: Any) -> Column:
    return Column(np.ascontiguousarray(codes), np.array([*map(str, labels), ""]))


def is_missing(item: Any) -> bool:
    return item is None or type(item).__name__ in ("NAType", "NaTType") or item != item


def plain_column(array: np.ndarray, name: str) -> Column:
    kind = array.dtype.kind
    if kind in "cV":
        raise InputError(f"`{name}` holds {array.dtype}, not real numbers or labels")
    if kind not in "fiubSU":
        items = array.ravel().tolist() if kind != "M" else array.astype(str).ravel().tolist()
        if array.ndim == 2 or all(isinstance(item, float) or is_missing(item) for item in items):
            if not all(isinstance(item, numbers.Real) or is_missing(item) for item in items):
                raise InputError(f"`{name}` holds text among its numbers")
            return Column(
                np.array([np.nan if is_missing(item) else item for item in items], float).reshape(array.shape)
            )
        places: dict[Any, int] = {}
        return coded([-1 if is_missing(item) else places.setdefault(item, len(places)) for item in items], places)
    if kind == "f" and array.itemsize > 8:
        array = array.astype(np.float64)
    return Column(array if array.flags.forc else np.ascontiguousarray(array))


def as_column(data: Any, name: str) -> Column:
    """Text is coded by the library that holds it, which is many times faster than doing so here."""
    library, kind = library_of(data), str(getattr(data, "dtype", getattr(data, "type", ""))).lower()
    if library == "pandas" and data.ndim == 1 and not (isinstance(data.dtype, np.dtype) and kind != "object"):
        if data.dtype.kind == "f":
            return Column(data.to_numpy(float, na_value=np.nan))
        if len(data) and np.ndim(data.array[0]) == 0:
            return coded(*data.factorize())
    if library == "polars" and kind.startswith(("string", "categorical", "enum")):
        import polars

        labels = data.cast(polars.String).drop_nulls().unique()
        codes = data.cast(polars.String).cast(polars.Enum(labels)).to_physical()
        return coded(codes.cast(polars.Int32).fill_null(-1).to_numpy(), labels)
    if library == "pyarrow" and kind.startswith(("string", "large_string", "dictionary")):
        whole = data.cast("large_string")
        whole = (whole.combine_chunks() if hasattr(whole, "chunks") else whole).dictionary_encode()
        return coded(whole.indices.fill_null(-1).to_numpy(), whole.dictionary.to_pylist())
    return plain_column(as_array(data, name), name)


def as_table(data: Any) -> dict[str, Column]:
    if library_of(data) == "pandas":
        named_index = any(name is not None for name in data.index.names) or data.index.dtype.kind not in "iu"
        named = list((data.reset_index() if named_index else data).items())
    elif isinstance(data, Mapping):
        named = list(data.items())
    else:
        names = data.dtype.names if isinstance(data, np.ndarray) else getattr(data, "column_names", data.columns)
        named = [(name, data[name]) for name in names]
    table = {str(name): as_column(values, str(name)) for name, values in named}
    if len(table) < len(named):
        raise InputError("two columns of the table have the same name")
    for name, column in table.items():
        # Cohorts are then called as they are in a saved frame.
        if column.values.dtype == bool:
            table[name] = coded(column.values.view(np.uint8), ["False", "True"])
    return table


def loaded(path: str) -> Any:
    """What a Parquet or an HDF5 file holds, as its own library reads it. None for any other path."""
    file, _, part = (path, "", "") if os.path.exists(path) or "#" not in path else path.rpartition("#")
    ending = os.path.splitext(file)[1].lower()
    if ending in (".parquet", ".pq", ".h5", ".hdf5") and not os.path.exists(file):
        raise InputError(f"cannot find `{file}`")
    if ending in (".parquet", ".pq"):
        import pyarrow.parquet

        table = pyarrow.parquet.read_table(file)
        return table[part] if part else table.select([name for name in table.column_names if name[:8] != "__index_"])
    if ending in (".h5", ".hdf5"):
        import h5py

        def read(node: Any) -> Any:
            if isinstance(node, h5py.Group):
                return {name: read(item) for name, item in node.items() if getattr(item, "ndim", 0) > 0}
            return (node.asstr() if h5py.check_string_dtype(node.dtype) else node)[()]

        with h5py.File(file) as opened:
            if part and part not in opened:
                raise InputError(f"`{file}` holds no `{part}`; choose from {', '.join(opened)}")
            return read(opened[part or "/"])
    return None
