"""One call of the engine: its arguments, the data that it borrows, its log, its progress and Ctrl-C."""

from __future__ import annotations

import contextlib
import ctypes
import logging
import os
import sys
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _engine
from ._arrays import Column, as_column, as_table, is_path, is_table, loaded
from ._engine import InputError, encoded
from ._results import Results

logger = logging.getLogger("matchbench")


@_engine.Log
def log(level: int, text: bytes) -> None:
    logger.log((logging.DEBUG, logging.INFO, logging.WARNING)[level], "%s", text.decode(errors="replace"))


@_engine.Progress
def show_progress(label: bytes, share: float, pace: bytes) -> None:
    """One line that is written over, which a terminal and a notebook both understand."""
    line = f"{label.decode(errors='replace')[:25]} [{'#' * int(share * 20):20}] {pace.decode()}" if share < 1 else ""
    print(f"\r{line:79}\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def described(array: np.ndarray | None) -> _engine.Array:
    if array is None:
        return _engine.Array()
    flags = _engine.FLAT if array.ndim == 1 else 0 if array.flags.c_contiguous else _engine.COLUMN_MAJOR
    flags |= 0 if array.dtype.isnative else _engine.BYTE_SWAPPED
    rows, columns = (*array.shape, 1)[:2]
    return _engine.Array(
        array.ctypes.data, rows, columns, array.itemsize, ord(array.dtype.kind.replace("b", "u")), flags
    )


def text_of(value: Any) -> str:
    return (
        str(value).lower()
        if isinstance(value, (bool, np.bool_))
        else os.fspath(value)
        if is_path(value)
        else str(value)
    )


class Request:
    def __init__(self) -> None:
        self.arguments: list[tuple[str, str]] = []
        self.experiment: str | None = None
        self.plugins: list[Any] = []
        self.faults: list[BaseException] = []  # Raised by the caller's own code, inside the engine.
        self.lent = contextlib.ExitStack()  # What must last until the call is over.
        self.serves_matcher = False
        self._inputs: dict[str, dict[str, Column]] = {}
        self._names: dict[int, tuple[Any, str]] = {}

    def add(self, flag: str, value: Any) -> None:
        """A switch if `value` is a bool, and once for each item if it has several. Nothing for None."""
        if value is None or value is False:
            return
        several = isinstance(value, Iterable) and not is_path(value)
        self.arguments += [(flag, "" if item is True else text_of(item)) for item in (value if several else [value])]

    def lend(self, data: Any, name: str) -> str:
        """The path by which the engine finds `data`. Data that is lent twice is one input, as one file would be."""
        if id(data) in self._names:
            return self._names[id(data)][1]
        held = loaded(os.fspath(data)) if is_path(data) else data
        if held is None:
            return str(os.fspath(data))
        table = as_table(held) if is_table(held) else {"": as_column(held, name)}
        lengths = {column: len(values) for column, (values, _) in table.items()}
        if len(set(lengths.values())) > 1 and not is_path(data):
            counts = ", ".join(f"`{column}` has {length:,}" for column, length in lengths.items())
            raise InputError(f"the columns of the {name} differ in length: {counts}")
        if not any(lengths.values()):
            raise InputError(f"`{name}` is empty")
        path = f"<{name}>"
        while path in self._inputs:
            path = f"<{path}>"
        self._inputs[path] = table
        self._names[id(data)] = data, path
        return path

    def set_machine(self, threads: int | None, memory: int | str | None, cache: Any, plugin_dirs: Any) -> None:
        self.add("--threads", threads)
        self.add("--memory", f"{memory}B" if isinstance(memory, int) else memory)
        self.add("--cache", cache)
        self.add("--plugin-dir", plugin_dirs)

    def send(self) -> Results:
        """The engine works on a thread of its own, so that this one is free to hear Ctrl-C."""
        outcome: list[Results | BaseException] = []
        cancel = ctypes.c_int32(0)
        done = threading.Event()

        def work() -> None:
            try:
                outcome.append(self._call(cancel))
            except BaseException as error:
                outcome.append(error)
            finally:
                done.set()

        thread = threading.Thread(target=work, name="matchbench")
        try:
            thread.start()
            while not done.wait(0.1):
                pass
        except BaseException:
            cancel.value = 1
            # The thread holds on to all that the engine borrows, so it may be left to wind down.
            done.wait(0.5)
            raise
        thread.join()
        if isinstance(outcome[0], BaseException):
            raise self.faults[0] if self.faults else outcome[0]
        return outcome[0]

    def _call(self, cancel: ctypes.c_int32) -> Results:
        arguments = [_engine.Setting(encoded(flag), encoded(value)) for flag, value in self.arguments]
        inputs = [
            _engine.Input(encoded(path), encoded(name), described(column.values), described(column.labels))
            for path, table in self._inputs.items()
            for name, column in table.items()
        ]
        plugins = [ctypes.addressof(plugin.table) for plugin in self.plugins]
        request = _engine.Request(
            ctypes.sizeof(_engine.Request),
            (_engine.Setting * len(arguments))(*arguments),
            len(arguments),
            None if self.experiment is None else encoded(self.experiment),
            (_engine.Input * len(inputs))(*inputs),
            len(inputs),
            (ctypes.c_void_p * len(plugins))(*plugins),
            len(plugins),
            log,
            show_progress if is_watched() else _engine.Progress(0),
            ctypes.pointer(cancel),
        )
        return Results.made_by(_engine.library.mb_evaluate, ctypes.byref(request))
