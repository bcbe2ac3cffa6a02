"""The documentation's two plots."""

from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .peers import HALF_CUT, WATERSHED
from .trials import ATP, FUSED, LGC, METHODS, NARROW_LGC, Results

COLOURS = {FUSED: "#d55e00", ATP: "#0072b2", LGC: "#009e73"}
PEER_COLOUR = "#555555"
# Where a point's name goes, in points. Those with a neighbour to their right step aside.
BESIDE = (7, -3)
ASIDE = {NARROW_LGC: (-30, 8), HALF_CUT: (-50, -15)}


def _axes(title: str, across: str, up: str) -> Axes:
    axes = Figure(figsize=(7.5, 4.2), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, xscale="log")
    axes.set_title(title, loc="left")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def _colour(name: str) -> str:
    return COLOURS.get(name.partition("(")[0], PEER_COLOUR)


def _save(axes: Axes, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    cast(Figure, axes.figure).savefig(path, dpi=130)


def accuracy_against_time(results: dict[str, Results], path: Path) -> None:
    title = f"{len(results[FUSED].score)} GrabCut photos with thin strokes"
    axes = _axes(title, "median time (ms)", "mean IoU")
    for name, result in results.items():
        colour, score = _colour(name), result.score.mean()
        whole, solve = 1e3 * np.median([result.whole, result.solve], axis=1)
        if name in METHODS:
            axes.plot([solve, whole], [score, score], "o-", color=colour, markerfacecolor="white", markersize=7)
        time = solve if name == WATERSHED else whole
        axes.plot(time, score, "o", color=colour, markersize=7)
        label = "fastseg (default)" if name == FUSED else f"fastseg {name}" if name in METHODS else name
        weight = "bold" if name == FUSED else "normal"
        offset = ASIDE.get(name, BESIDE)
        axes.annotate(label, (time, score), offset, textcoords="offset points", color=colour, weight=weight)
    axes.plot([], "o", color=PEER_COLOUR, label="from scratch")
    axes.plot([], "o", color=PEER_COLOUR, markerfacecolor="white", label="each further stroke")
    axes.set_xlim(right=10 * axes.get_xlim()[1])
    axes.legend(loc="upper right", frameon=False)
    _save(axes, path)


def time_against_size(lines: dict[tuple[str, str], dict[int, float]], path: Path) -> None:
    """`lines` maps a contestant and a call to its seconds by number of pixels."""
    axes = _axes("Generated RGB scenes with two labels", "megapixels", "time (ms)")
    calls = list(dict.fromkeys(call for _, call in lines))
    for (name, call), seconds in lines.items():
        style = ("o-", "s--", "^:")[calls.index(call) % 3]
        sizes, times = np.transpose(list(seconds.items()))
        axes.plot(
            sizes / 1e6,
            times * 1e3,
            style,
            color=_colour(name),
            markersize=4,
            label=f"{name}, {call.strip('`')}",
        )
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    _save(axes, path)
