"""Each feature through each interface, on each kind of input and with each option, at five sizes."""

import io
import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import fastseg
from fastseg.cli import main

from . import datasets, peers, plots
from .datasets import OBJECT, Case
from .measure import typical
from .report import duration, table
from .speed import solver_time
from .trials import ATP, FUSED, LGC, METHODS, Trials

SIZES = {
    "64²": (64, 64),
    "640×480": (480, 640),
    "3 MP": (1518, 2024),
    "24 MP": (4000, 6000),
    "256³": (256, 256, 256),
}
PLOTTED = "`segment`", "`Segmenter.segment`", "`Canvas.stroke`"

Call = Callable[[], object]
Scenes = Callable[[int], Case]


def _calls(method: str, scenes: Scenes, folder: Path) -> dict[str, Callable[[], Call]]:
    """Each row's set-up, which returns the call to time."""
    case = scenes(2)
    image, scribbles, shape = case.image, case.scribbles, case.scribbles.shape
    prepare = partial(fastseg.Segmenter, image, method=METHODS[method])
    open_canvas = partial(fastseg.Canvas, image, scribbles, method=METHODS[method])
    prepared = cache(prepare)
    ends = np.multiply(shape, 0.3) + np.outer((0, 0.03), np.eye(len(shape))[-1] * shape[-1])

    def segment(image: Any = image, scribbles: Any = scribbles, **options: Any) -> Call:
        return partial(fastseg.segment, image, scribbles, method=METHODS[method], **options)

    def stroke(**options: Any) -> Call:
        canvas, labels = open_canvas(**options), itertools.cycle((1, 2))  # so that every call changes marks
        return lambda: canvas.stroke(ends, label=next(labels))

    def command() -> Call:
        files = [str(folder / f"{name}.npy") for name in ("image", "scribbles", "labels")]
        np.save(files[0], image)
        np.save(files[1], scribbles)
        return partial(_command, "segment", files[0], files[1], "-o", files[2], "--method", method.lower())

    def top_half() -> Any:
        return np.broadcast_to(np.arange(shape[-2])[:, None] <= shape[-2] // 2, shape).copy()

    right_half = (*[0] * (len(shape) - 1), shape[-1] * 2 // 5, *shape)
    return {
        "`segment`": segment,
        "`Segmenter(image)`": lambda: prepare,
        "`Segmenter.segment`": lambda: partial(prepared().segment, scribbles),
        "`Segmenter.scores`": lambda: partial(prepared().scores, scribbles),
        "`Canvas(image, scribbles)`": lambda: open_canvas,
        "`Canvas.stroke`": stroke,
        "`Canvas.preview`": lambda: partial(open_canvas().preview, ends, label=OBJECT),
        "`fastseg segment` on `.npy`, start-up aside": command,
        "`classify`": lambda: partial(fastseg.classify, image, scribbles),
        "`Canvas.stroke`, all alike": lambda: stroke(alike=True),
        "`outlines`, of a slice in the volume": lambda: partial(
            fastseg.outlines, case.truth.reshape(-1, *shape[-2:])[0]
        ),
        "`cutout`": lambda: partial(fastseg.cutout, image, case.truth == OBJECT),
        "`Canvas.save`": lambda: partial(open_canvas().save, folder / "work.npz"),
        "20 labels": lambda: segment(scenes(20).image, scenes(20).scribbles),
        "1,000 labels": lambda: segment(scenes(1000).image, scenes(1000).scribbles),
        "half painted": lambda: segment(scribbles=case.truth * top_half()),
        "noise": lambda: segment(np.random.default_rng(0).integers(0, 256, image.shape, np.uint8)),
        "flat": lambda: segment(np.full_like(image, 128)),
        "`regions=10_000`": lambda: segment(regions=10_000),
        "`regions=` an array": lambda: segment(regions=prepared().regions),
        '`regions="pixels"`': lambda: segment(regions="pixels"),
        "`background=0`": lambda: segment(scribbles=datasets.objects_only(case).scribbles, background=0),
        "`boxes`": lambda: segment(scribbles=None, boxes={OBJECT: right_half}),
        "`prior`": lambda: segment(scribbles=None, prior={OBJECT: case.truth[(np.s_[::8],) * len(shape)] == OBJECT}),
        "`mask`": lambda: segment(mask=top_half()),
        "`spacing`": lambda: segment(spacing=(3, 1, 1)[: len(shape)]),
        "`channel_axis=0`": lambda: segment(np.moveaxis(image.reshape(*shape, -1), -1, 0).copy(), channel_axis=0),
    }


def _command(*arguments: str) -> None:
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        if main(list(arguments)):
            raise RuntimeError(output.getvalue())


def _forecast(costs: dict[int, float], pixels: int) -> float:
    """Seconds at `pixels`, on the line through the last two sizes measured."""
    if len(costs) < 2:
        return 0
    (smaller, before), (larger, last) = list(costs.items())[-2:]
    return last + (last - before) * (pixels - larger) / (larger - smaller)


def sizes(trials: Trials) -> str:
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    costs: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    lines: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for shape in SIZES.values():
        scenes, pixels = cache(partial(datasets.scene, shape)), math.prod(shape)
        with TemporaryDirectory() as folder:
            for method in (FUSED, ATP, LGC):
                for name, set_up in _calls(method, scenes, Path(folder)).items():
                    row = method, name
                    if method != FUSED and name not in PLOTTED:
                        continue
                    if name not in PLOTTED and _forecast(costs[row], pixels) > trials.patience:
                        cells[row].append("not run")
                        continue
                    seconds = costs[row][pixels] = typical(set_up())
                    cells[row].append(duration(seconds))
                    if name in PLOTTED and len(shape) == 2:
                        lines[row][pixels] = seconds
        if len(shape) == 2:
            lines[peers.WATERSHED, "from scratch"][pixels] = solver_time(peers.opencv_watershed, scenes(2))
    plots.time_against_size(lines, trials.docs / "images" / "time-size.png")
    in_order = sorted(cells.items(), key=lambda item: list(METHODS).index(item[0][0]))
    rows = [[name if method == FUSED else f"{method}: {name}", *times] for (method, name), times in in_order]
    return f"{table(['', *SIZES], rows)}\n\nNot run: the other sizes forecast more than {trials.patience:g} s."
