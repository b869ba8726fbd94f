"""A Python function as a fusion plugin, by the tables of matchbench/abi.h."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int32, c_size_t, c_uint32, c_void_p
from typing import Any

import numpy as np

from ._engine import FAILED, OK, Bytes

KIND_FUSION = 1


class Columns(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("scores", POINTER(c_void_p)),
        ("names", c_void_p),
        ("input_count", c_size_t),
        ("pair_count", c_size_t),
    ]


Create = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)
Destroy = CFUNCTYPE(None, c_void_p)
Fit = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p, c_void_p)
Load = CFUNCTYPE(c_int32, c_void_p, Bytes, c_void_p)
Apply = CFUNCTYPE(c_int32, c_void_p, POINTER(Columns), c_void_p, c_void_p)


class Calls(Structure):
    _fields_ = [("size", c_size_t), ("flags", c_uint32), ("fit", Fit), ("load", Load), ("apply", Apply)]


class Table(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("kind", c_uint32),
        ("name", c_char_p),
        ("version", c_char_p),
        ("help", c_char_p),
        ("options", c_void_p),
        ("option_count", c_size_t),
        ("create", Create),
        ("destroy", Destroy),
        ("calls", POINTER(Calls)),
    ]


class FusionPlugin:
    """The function is called on many stretches of the pairs, so a fused score must depend on its own pair alone."""

    def __init__(self, function: Callable[..., Any], number: int, faults: list[BaseException]) -> None:
        self._function, self._faults, self._checked = function, faults, False
        self.name = f"python_{number}_" + re.sub(r"\W", "", getattr(function, "__name__", "function"))
        calls = Calls(ctypes.sizeof(Calls), 0, Fit(lambda *_: OK), Load(lambda *_: OK), Apply(self._apply))
        self.table = Table(
            ctypes.sizeof(Table),
            KIND_FUSION,
            self.name.encode(),
            None,
            None,
            None,
            0,
            Create(lambda *_: OK),
            Destroy(lambda _: None),
            ctypes.pointer(calls),
        )

    def _apply(self, _: int, given: Any, fused: int, message: int) -> int:
        try:
            columns = given.contents
            size = 8 * columns.pair_count
            inputs = [np.frombuffer(ctypes.string_at(columns.scores[i], size)) for i in range(columns.input_count)]
            scores = self._fused(inputs)
            if not self._checked and columns.pair_count > 1:
                self._check(inputs, scores)
            ctypes.memmove(fused, scores.tobytes(), size)
            return OK
        except BaseException as error:
            self._faults.append(error)
            return FAILED

    def _fused(self, inputs: list[np.ndarray]) -> np.ndarray:
        scores = np.asarray(self._function(*inputs), np.float64)
        if scores.shape != inputs[0].shape:
            raise ValueError(f"the fusion function gave shape {scores.shape} for {len(inputs[0])} pairs")
        return scores

    def _check(self, inputs: list[np.ndarray], scores: np.ndarray) -> None:
        half = len(scores) // 2
        again = [self._fused([column[part] for column in inputs]) for part in (slice(half), slice(half, None))]
        if not np.allclose(np.concatenate(again), scores, rtol=1e-6, atol=1e-9, equal_nan=True):
            raise ValueError(
                "the fusion function's score for a pair depends on the other pairs, as with `x.mean()`; "
                "it sees only a few at a time, so work out such constants beforehand"
            )
        self._checked = len(scores) >= 64
