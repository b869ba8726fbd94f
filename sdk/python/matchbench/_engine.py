"""The library's C API, as matchbench/engine.h declares it. ctypes releases the interpreter's lock for each call."""

from __future__ import annotations

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_void_p
from typing import Any, Callable

from ._location import LIBRARY

OK, REFUSED, FAILED, CANCELLED = range(4)
FLAT, COLUMN_MAJOR, BYTE_SWAPPED = 1, 2, 4

Write = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)
Log = CFUNCTYPE(None, c_uint32, c_char_p)
Progress = CFUNCTYPE(None, c_char_p, c_double, c_char_p)


class InputError(ValueError):
    """A mistake in the data or the arguments. The message gives the cause, the place and the remedy."""

    __module__ = "matchbench"


class Bytes(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Sink(Structure):
    _fields_ = [("context", c_void_p), ("write", Write)]


class Setting(Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class Array(Structure):
    _fields_ = [
        ("data", c_void_p),
        ("rows", c_size_t),
        ("columns", c_size_t),
        ("width", c_size_t),
        ("kind", c_uint32),
        ("flags", c_uint32),
    ]


class Input(Structure):
    _fields_ = [("name", c_char_p), ("column", c_char_p), ("values", Array), ("labels", Array)]


class Request(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("arguments", POINTER(Setting)),
        ("argument_count", c_size_t),
        ("experiment", c_char_p),
        ("inputs", POINTER(Input)),
        ("input_count", c_size_t),
        ("plugins", POINTER(c_void_p)),
        ("plugin_count", c_size_t),
        ("log", Log),
        ("progress", Progress),
        ("cancel", POINTER(c_int32)),
    ]


library = ctypes.CDLL(str(LIBRARY))
library.mb_version.restype = c_char_p
library.mb_results_free.restype = None


def version() -> str:
    return str(library.mb_version().decode())


def encoded(text: str | os.PathLike[str]) -> bytes:
    return os.fspath(text).encode(errors="surrogateescape")


class Collector:
    """A sink, and what has been written to it."""

    def __init__(self) -> None:
        parts: list[bytes] = []
        self._parts = parts
        self.sink = Sink(None, Write(lambda _, data, size: parts.append(ctypes.string_at(data, size))))

    def text(self) -> str:
        return b"".join(self._parts).decode(errors="replace")


def call(function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function whose last parameter is the sink for its error, and raises that error."""
    error = Collector()
    status = function(*arguments, ctypes.byref(error.sink))
    if status != OK:
        raise (InputError if status == REFUSED else RuntimeError)(error.text().removeprefix("error: "))
