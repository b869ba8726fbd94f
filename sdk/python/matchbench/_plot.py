"""Draws one of the engine's charts with matplotlib. What it shows, its ticks and its colours are the report's."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "inverted_triangle": "v",
    "plus": "+",
    "cross": "x",
    "star": "*",
    None: "",
}
EDGE = 1e-12


def probit(rates: Any) -> Any:
    inverse = np.vectorize(statistics.NormalDist().inv_cdf, otypes=[float])
    with np.errstate(invalid="ignore"):
        return inverse(np.clip(rates, EDGE, 1 - EDGE))


def normal_cdf(deviates: Any) -> Any:
    return np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2, otypes=[float])(deviates)


def literal(text: str) -> str:
    """matplotlib would take text between dollar signs for a formula."""
    return text.replace("$", r"\$")


def set_axis(ax: Axes, name: str, axis: Mapping[str, Any]) -> None:
    scale = (
        {"value": "function", "functions": (probit, normal_cdf)}
        if axis["scale"] == "probit"
        else {"value": axis["scale"]}
    )
    getattr(ax, f"set_{name}scale")(**scale)
    getattr(ax, f"set_{name}ticks")(
        [tick["value"] for tick in axis["ticks"]], [literal(tick["label"]) for tick in axis["ticks"]]
    )
    getattr(ax, f"set_{name}ticks")([], minor=True)
    downwards = name == "y" and axis["categories"]
    ax.set(**{f"{name}lim": sorted(axis["range"], reverse=downwards), f"{name}label": literal(axis["label"])})


def style_of(series: Mapping[str, Any]) -> dict[str, Any]:
    dashes = (0, tuple(length / 1.5 for length in series["dash"])) if series["dash"] else "-"
    return {
        "color": series["colour"],
        "linestyle": dashes if series["line"] else "",
        "marker": MARKERS[series["marker"]],
        "markersize": 4,
    }


def draw_cells(ax: Axes, chart: Mapping[str, Any], series: Mapping[str, Any]) -> None:
    from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize

    axis = chart["z"]
    grid = np.full((max(map(int, series["y"])) + 1, max(map(int, series["x"])) + 1), np.nan)
    grid[np.array(series["y"], int), np.array(series["x"], int)] = np.array(series["z"], float)
    colours = LinearSegmentedColormap.from_list("heat", axis["colours"]).with_extremes(under=axis["zero_colour"])
    logarithmic = axis["scale"] == "log"
    cells = ax.imshow(
        np.maximum(grid, EDGE) if logarithmic else grid,
        cmap=colours,
        aspect="auto",
        norm=(LogNorm if logarithmic else Normalize)(*axis["range"]),
    )
    key = ax.figure.colorbar(cells, ax=ax, label=literal(axis["label"]))
    key.set_ticks([tick["value"] for tick in axis["ticks"]], labels=[tick["label"] for tick in axis["ticks"]])


def draw_series(ax: Axes, chart: Mapping[str, Any], series: Mapping[str, Any]) -> None:
    x, y, low, high = (np.array(series[name], float) for name in ("x", "y", "low", "high"))
    x += series["offset"] * chart["x"]["categories"]
    y += series["offset"] * chart["y"]["categories"]
    colour, mark = series["colour"], series["mark"]
    if mark == "cells":
        return draw_cells(ax, chart, series)
    if mark == "bars":
        thickness = 0.8 / len(chart["series"])
        ax.barh(y, x, thickness, color=colour) if chart["y"]["categories"] else ax.bar(x, y, thickness, color=colour)
        return None
    if mark == "curve":
        ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    else:
        ax.hlines(y, low, high, colour) if mark == "dots" else ax.vlines(x, low, high, colour)
    spaced = {"markevery": max(len(x) // 6, 1)} if mark == "curve" else {}
    ax.plot(x, y, label=literal(series["label"]), **style_of(series), **spaced)
    return None


def draw(chart: Mapping[str, Any], ax: Axes | None) -> Axes:
    from matplotlib.lines import Line2D

    if ax is None:
        import matplotlib.pyplot

        _, ax = matplotlib.pyplot.subplots(figsize=[pixels / 80 for pixels in chart["size"]], layout="constrained")
    for series in chart["series"]:
        draw_series(ax, chart, series)
    for name in "xy":
        set_axis(ax, name, chart[name])
    if (chart["unresolved_below"] or -math.inf) > chart["x"]["range"][0]:
        ax.axvspan(chart["x"]["range"][0], chart["unresolved_below"], color="0.92", zorder=0)
    if "z" not in chart:
        ax.grid(color="0.9")
    ax.set_axisbelow(True)
    ax.set_title(
        literal(chart["title"]) + (" (simulated data)" if chart["simulated"] else ""), fontsize="medium", wrap=True
    )
    if chart["key"]:
        ax.legend(
            [Line2D([], [], **style_of(entry)) for entry in chart["key"]],
            [literal(entry["label"]) for entry in chart["key"]],
            fontsize="small",
        )
    return ax
