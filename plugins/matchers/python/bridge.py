"""Runs a user's matcher for the `python` plugin. It needs only the standard library of Python 3.8 or later.

Messages pass over a socket, which is descriptor 3 when this is run as a program. Each is a list of byte
strings: their count and their sizes as 64-bit numbers, and then their bytes.
An answer starts with "ok", or is "refused" or "failed" and the reason.

    start FILE CLASS CONFIG          ->  DISTANCE COMPARES BATCHES (each empty for no), and the files that it uses
    extract CONTENT...               ->  for each: the reason for a refusal, or nothing; and the template
    block|pairs COUNT TEMPLATE...    ->  the scores, as doubles; the first COUNT templates are the probes
"""

from __future__ import annotations

import array
import ast
import contextlib
import faulthandler
import itertools
import os
import pickle
import socket
import struct
import sys
import tempfile
import threading
import traceback
import types
from collections.abc import Iterator
from typing import Any

SOCKET, LAST_WORDS = 3, 4
PICKLED = b"\x00pickled\x00"
# Models that compiled libraries open, unseen by Python.
MODEL_SUFFIXES = (
    ".onnx",
    ".ort",
    ".pt",
    ".pth",
    ".pb",
    ".tflite",
    ".h5",
    ".keras",
    ".safetensors",
    ".caffemodel",
    ".engine",
    ".param",
    ".xml",
    ".bin",
    ".dat",
)


class Refusal(Exception):
    """The options do not describe a matcher."""


class Misuse(Exception):
    """The matcher gave something that cannot be used."""


def load_module(path: str) -> types.ModuleType:
    """From its source: Python's own check of compiled files misses two edits within a second."""
    module = types.ModuleType(os.path.splitext(os.path.basename(path))[0])
    module.__file__ = path
    sys.modules.setdefault(module.__name__, module)
    sys.path.insert(0, os.path.dirname(path))
    sys.argv = [path]
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module


def extracts(candidate: object) -> bool:
    return hasattr(candidate, "extract") or hasattr(candidate, "extract_batch")


def chosen_class(module: types.ModuleType, name: str) -> Any:
    if name and callable(getattr(module, name, None)):
        return getattr(module, name)
    own = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and value.__module__ == module.__name__ and extracts(value)
    }
    if not name and len(own) == 1:
        return own.popitem()[1]
    if not own:
        raise Refusal(f"`{module.__file__}` defines no class with the method `extract` or `extract_batch`")
    cause = f"has no class `{name}`" if name else "has several classes that extract"
    raise Refusal(f"`{module.__file__}` {cause}\n  help: set `class` to `{'` or `'.join(own)}`")


@contextlib.contextmanager
def noting_files_read(found: set[str]) -> Iterator[None]:
    """Leaves out files that are also written, such as logs."""
    opened: list[tuple[Any, ...]] | None = []
    sys.addaudithook(lambda event, details: opened.append(details) if opened is not None and event == "open" else None)
    yield
    calls, opened = opened or [], None
    named = [(os.path.abspath(os.fsdecode(path)), flags) for path, _, flags in calls if not isinstance(path, int)]
    written = {path for path, flags in named if flags & os.O_ACCMODE != os.O_RDONLY}
    found.update(path for path, _ in named if path not in written)


def files_named_in(source: str, root: str) -> Iterator[str]:
    """What a module may import from `root`, or load as a model, even inside a function that has not run yet."""
    here = os.path.dirname(source)
    with open(source, "rb") as file, contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(MODEL_SUFFIXES):
                yield from (os.path.join(place, node.value + more) for place in ("", here) for more in ("", ".data"))
            if not isinstance(node, (ast.Import, ast.ImportFrom)):
                continue
            level = getattr(node, "level", 0)
            for alias in node.names:
                place = os.path.join(here, *[".."] * (level - 1)) if level else root
                for part in f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split("."):
                    place = os.path.join(place, part)
                    yield from (place + ".py", os.path.join(place, "__init__.py"))


def files_used(read: set[str], source: str) -> list[str]:
    """Those that decide the scores, so that the cache notices a change in any of them."""
    reached, waiting = set(), [source]
    while waiting:
        path = os.path.abspath(waiting.pop())
        if path not in reached and os.path.isfile(path):
            reached.add(path)
            waiting += files_named_in(path, os.path.dirname(source)) if path.endswith(".py") else []
    # A module's own attributes may be computed, by importing more.
    modules = [
        object.__getattribute__(module, "__dict__").get("__file__")
        for module in list(sys.modules.values())
        if isinstance(module, types.ModuleType)
    ]
    files = {
        os.path.abspath(path) for path in [sys.executable, __file__, *modules, *read, *reached] if isinstance(path, str)
    }
    return sorted(
        path
        for path in files
        if os.path.isfile(path)
        and "/__pycache__/" not in path
        and not path.startswith(("/proc/", "/sys/", "/etc/", "/run/"))
    )


def as_embedding(template: Any) -> bytes:
    try:
        if isinstance(template, (bytes, bytearray, str)):
            raise TypeError(f"it is of type {type(template).__name__}")
        if hasattr(template, "__array__"):
            return sys.modules["numpy"].asarray(template, "float32").tobytes()
        return array.array("f", template).tobytes()
    except (TypeError, ValueError, KeyError) as error:
        raise Misuse(f"without `compare`, a template must be an array or a list of numbers: {error}") from None


def stored(template: Any) -> bytes:
    if isinstance(template, bytes) and not template.startswith(PICKLED):
        return template
    return PICKLED + pickle.dumps(template, 4)


def restored(template: bytes) -> Any:
    return pickle.loads(template[len(PICKLED) :]) if template.startswith(PICKLED) else template


class Service:
    """A method for each request. Without a `matcher`, `start` makes one from the options."""

    def __init__(self, matcher: Any = None) -> None:
        self.matcher = matcher

    def load(self, path: str, name: str, config: str) -> list[str]:
        if not path:
            raise Refusal("it needs the option `file`, the .py file that defines the class")
        read: set[str] = set()
        with noting_files_read(read):
            self.matcher = chosen_class(load_module(path), name)(*([config] if config else []))
        return files_used(read, path)

    def start(self, *options: bytes) -> list[bytes]:
        files = self.load(*map(os.fsdecode, options)) if self.matcher is None else []
        if not extracts(self.matcher):
            raise Refusal(f"`{type(self.matcher).__name__}` has no method `extract` or `extract_batch`")
        self.compare: Any = getattr(self.matcher, "compare", None)
        self.extract_batch: Any = getattr(self.matcher, "extract_batch", None)
        distance = getattr(self.matcher, "distance", False)
        if distance not in (True, False):
            raise Refusal("the attribute `distance` must be True or False; the method that gives a score is `compare`")
        facts = [b"yes" if fact else b"" for fact in (distance, self.compare, self.extract_batch)]
        return facts + [os.fsencode(file) for file in files]

    def extract(self, *contents: bytes) -> list[bytes]:
        made = self.extract_batch(list(contents)) if self.extract_batch else map(self.matcher.extract, contents)
        encode = stored if self.compare else as_embedding
        answer = []
        for template in made:
            answer += [b"it returned None", b""] if template is None else [b"", encode(template)]
        if len(answer) != 2 * len(contents):
            raise Misuse(f"`extract_batch` gave {len(answer) // 2} templates for {len(contents)} samples")
        return answer

    def block(self, count: bytes, *templates: bytes) -> list[bytes]:
        return self.scores(itertools.product, int(count), templates)

    def pairs(self, count: bytes, *templates: bytes) -> list[bytes]:
        return self.scores(zip, int(count), templates)

    def scores(self, pair_up: Any, count: int, templates: tuple[bytes, ...]) -> list[bytes]:
        distinct = {template: restored(template) for template in set(templates)}
        held = [distinct[template] for template in templates]
        scores = itertools.starmap(self.compare, pair_up(held[:count], held[count:]))
        return [array.array("d", [float("nan") if score is None else float(score) for score in scores]).tobytes()]


def explained(error: BaseException) -> str:
    """The error and then its innermost calls, since the plugin has room for only a thousand bytes."""
    own = (__file__, "<frozen")
    calls = [call for call in traceback.extract_tb(error.__traceback__) if not call.filename.startswith(own)]
    lines = [f"\n    in {call.name} ({call.filename}:{call.lineno}): {call.line}" for call in reversed(calls)]
    if isinstance(error, SyntaxError):
        lines.insert(0, f"\n    at {error.filename}:{error.lineno}: {(error.text or '').strip()}")
    if isinstance(error, ImportError):
        lines.append(f"\n  help: this is {sys.executable}; the option `interpreter` names another Python")
    return f"{type(error).__name__}: {error}"[:400] + "".join(lines)


def answer_to(service: Service, request: bytes, *parts: bytes) -> list[bytes]:
    try:
        return [b"ok", *getattr(service, request.decode())(*parts)]
    except Refusal as error:
        status, reason = b"refused", str(error)
    except Misuse as error:
        status, reason = b"failed", str(error)
    except BaseException as error:
        status, reason = b"failed", explained(error)
    return [status, reason.encode(errors="replace")]


def serve(connection: socket.socket, service: Service, turn: threading.Lock) -> None:
    """Until the plugin hangs up."""
    with connection, connection.makefile("rb") as requests, contextlib.suppress(ConnectionError):
        while head := requests.read(8):
            (count,) = struct.unpack("Q", head)
            parts = list(map(requests.read, struct.unpack(f"{count}Q", requests.read(8 * count))))
            with turn:
                answer = answer_to(service, *parts)
            sizes = struct.pack(f"{len(answer) + 1}Q", len(answer), *map(len, answer))
            connection.sendall(b"".join([sizes, *answer]))


@contextlib.contextmanager
def served(matcher: Any) -> Iterator[dict[str, Any]]:
    """Lends an object of this process to experiments, and gives the keys of a system that uses it.

    It is called from other threads, one at a time. The socket's name is new each time, and so is the cache's key.
    """
    service, turn = Service(matcher), threading.Lock()

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0], service, turn), daemon=True).start()

    with tempfile.TemporaryDirectory(prefix="matchbench-") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.path.join(folder, "matcher"))
        listener.listen()
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield {"matcher": "python", "workers": 1, "options": {"socket": listener.getsockname()}}
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def main() -> None:
    sys.dont_write_bytecode = True
    faulthandler.enable(LAST_WORDS, all_threads=False)
    # The plugin sees this process end when the socket closes, so no child may hold it open.
    connection = socket.socket(fileno=SOCKET)
    connection.set_inheritable(False)
    os.register_at_fork(after_in_child=lambda: os.dup2(LAST_WORDS, SOCKET))
    serve(connection, Service(), threading.Lock())


if __name__ == "__main__":
    main()
