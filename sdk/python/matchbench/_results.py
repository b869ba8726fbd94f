"""What an evaluation found."""

from __future__ import annotations

import csv
import ctypes
import difflib
import html
import io
import json
import math
import os
import weakref
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _engine
from ._engine import InputError, call, encoded, library

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

TABLES = ("metrics", "findings", "comparisons", "designs", "requirements")
NUMBERS = ("value", "low", "high", "p_adjusted", "bound", "limit")


class Results:
    """Figures with their intervals, findings and charts. Nothing is on disk until `save`, but a matcher's cache.

    The attributes `metrics`, `findings`, `comparisons`, `designs` and `requirements` are pandas frames, with the
    columns of the output folder's tables. Results can be pickled, and a notebook shows their summary by itself.
    """

    __module__ = "matchbench"

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._handle = handle
        self._texts: dict[str, str] = {}
        weakref.finalize(self, library.mb_results_free, handle)

    @classmethod
    def made_by(cls, function: Callable[..., int], argument: Any) -> Results:
        handle = ctypes.c_void_p()
        call(function, argument, ctypes.byref(handle))
        return cls(handle)

    def value(self, figure: str, *, cohort: str = "all", system: str | None = None) -> float:
        """A figure such as "eer.eer": a metric and one of its outputs. NaN if it is undefined."""
        return float(self._row(figure, cohort, system)["value"])

    def interval(self, figure: str, *, cohort: str = "all", system: str | None = None) -> tuple[float, float]:
        """The figure's low and high ends. They are NaN if it has no interval."""
        row = self._row(figure, cohort, system)
        return row["low"], row["high"]

    def rows(self, table: str) -> list[dict[str, Any]]:
        """A table of the output folder, such as "metrics", without the need for pandas."""
        columns = self._columns(table)
        return [dict(zip(columns, row)) for row in zip(*columns.values())]

    def frame(self, table: str) -> pandas.DataFrame:
        try:
            import pandas
        except ImportError as error:
            raise ImportError(f"a data frame needs pandas; without it, use `rows({table!r})`") from error
        return pandas.DataFrame(self._columns(table))

    @property
    def metrics(self) -> pandas.DataFrame:
        return self.frame("metrics")

    @property
    def findings(self) -> pandas.DataFrame:
        return self.frame("findings")

    @property
    def comparisons(self) -> pandas.DataFrame:
        return self.frame("comparisons")

    @property
    def designs(self) -> pandas.DataFrame:
        return self.frame("designs")

    @property
    def requirements(self) -> pandas.DataFrame:
        return self.frame("requirements")

    def summary(self, details: bool = False) -> str:
        """What the command prints."""
        return self._part("details" if details else "summary")

    def plot(
        self, kind: str = "det", *, ax: Axes | None = None, system: str | None = None, by: str | None = None
    ) -> Axes:
        """Draws one of the report's charts with matplotlib.

        `kind` is "det", "roc", "density", "thresholds", "dots", "fmr_matrix", or a metric's own, such as "cmc".
        By default it is the chart of all the systems or, if there is one system, that of its first grouping.
        """
        charts = [chart for chart in self._charts if chart["kind"] == kind]
        if not charts:
            raise InputError(unknown("chart", kind, (chart["kind"] for chart in self._charts)))
        for what, wanted in [("system", system), ("grouping", by and "&".join(f"{name}=*" for name in by.split(",")))]:
            known = [chart[what] for chart in charts]
            charts = [chart for chart in charts if wanted in (None, chart[what])]
            if not charts:
                raise InputError(unknown(f"{kind} chart for the {what}", str(wanted), known))
        from ._plot import draw

        return draw(charts[0], ax)

    def save(self, folder: str | os.PathLike[str], *, report: bool = True) -> None:
        """Writes the folder that the command would, with report.html.

        Your arrays are not saved: experiment.yaml shows them as names such as `<scores>`, and results.json has their
        hashes.
        """
        call(library.mb_results_save, self._handle, encoded(folder), int(report))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.summary())}</pre>"

    def __reduce__(self) -> tuple[Callable[[bytes], Results], tuple[bytes]]:
        return parse, (self._part("results.json").encode(),)

    def _part(self, name: str) -> str:
        out = _engine.Collector()
        call(library.mb_results_write, self._handle, name.encode(), ctypes.byref(out.sink))
        return out.text()

    @cached_property
    def _charts(self) -> Any:
        return json.loads(self._part("charts.json"))

    def _columns(self, table: str) -> dict[str, list[Any]]:
        if table not in TABLES:
            raise InputError(unknown("table", table, TABLES))
        if table not in self._texts:
            self._texts[table] = self._part(f"{table}.csv")
        columns = zip(*csv.reader(io.StringIO(self._texts[table], newline="")))
        return {
            name: [float(cell or math.nan) if name in NUMBERS else unguarded(cell) for cell in cells]
            for name, *cells in columns
        }

    @cached_property
    def _figures(self) -> dict[str, dict[str, dict[str, dict[str, Any]]]]:
        figures: dict[str, dict[str, dict[str, dict[str, Any]]]] = {}
        for row in self.rows("metrics"):
            figures.setdefault(row["system"], {}).setdefault(f"{row['metric']}.{row['output']}", {})[row["cohort"]] = (
                row
            )
        return figures

    def _row(self, figure: str, cohort: str, system: str | None) -> dict[str, Any]:
        if system is None and len(self._figures) > 1:
            raise InputError(f"there are several systems: give `system=` as one of {', '.join(self._figures)}")
        found: Any = self._figures
        for what, name in [("system", system or next(iter(found), "")), ("figure", figure), ("cohort", cohort)]:
            if name not in found:
                raise InputError(unknown(what, str(name), found))
            found = found[name]
        return dict(found)


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a text as a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@", "'\t", "'\r")) else cell


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    names = [each for each in dict.fromkeys(known) if each]
    nearest = difflib.get_close_matches(name, names, n=12, cutoff=0)
    return f"there is no {what} `{name}`" + (f"; choose from `{'`, `'.join(nearest)}`" if nearest else "")


def parse(text: bytes) -> Results:
    return Results.made_by(
        library.mb_results_parse, _engine.Bytes(ctypes.cast(ctypes.c_char_p(text), ctypes.c_void_p), len(text))
    )


def load(folder: str | os.PathLike[str]) -> Results:
    """Opens the results that the command or `save` wrote to a folder."""
    results = Results.made_by(library.mb_results_load, encoded(folder))
    # results.json leaves out the rows of an FMR matrix that say nothing.
    if (table := Path(folder, "metrics.csv")).is_file():
        results._texts["metrics"] = table.read_bytes().decode(errors="replace")
    return results
