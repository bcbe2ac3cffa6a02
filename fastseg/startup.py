"""When compiling happens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from numba.core import event

from .alike.classifier import classify
from .compiling.forms import REST
from .compiling.jit import compile_jobs_ahead
from .editing.canvas import Canvas
from .graph.islands import absorb_islands
from .graph.links import incidence
from .methods import CORE
from .methods.atp import ATP
from .methods.fused.fusion import Fusion
from .methods.fused.slots import SLOTS
from .methods.lgc import LGC
from .regions.levels import SAMPLE_TYPES
from .regions.masks import count_islands
from .render.matting import cutout
from .render.outlines import outlines
from .render.tint import tint
from .segmenter import Segmenter

_IMAGE = np.arange(24 * 24 * 3).reshape(24, 24, 3) % 251
_SCRIBBLES = np.diag(np.arange(24) % (SLOTS + 2))
_TWO_LABELS = _SCRIBBLES % 3
_MASK = ~np.eye(24, k=3, dtype=bool)
_BOXES = {1: (0, 0, 12, 12)}
_EDGE = np.array([[0], [1]], np.uint32)  # to a look-alike, which none of these images has
_SPECK = np.pad(np.eye(2), 20)  # which is traced as a detail


def warmup() -> None:
    """Compile every kernel now, or load it from Numba's disk cache, so that no later call has to.

    That covers all methods, options, dtypes and layouts, in photos and volumes.

    >>> import fastseg
    >>> fastseg.warmup()
    """
    compile_jobs_ahead(*JOBS)
    for do in JOBS.values():
        do()


def _segment() -> None:
    Segmenter(_IMAGE.astype(np.uint8)).segment(_TWO_LABELS.astype(np.uint8))


def _classify() -> None:
    classify(_IMAGE.astype(np.uint8), _TWO_LABELS.astype(np.uint8))


def _published_methods() -> None:
    for method in ("atp", "lgc", ATP(transitions=np.ones((3, 3))), LGC(alpha=1 - 1e-6)):
        Segmenter(_IMAGE.astype(np.uint8), method=method).segment(_TWO_LABELS.astype(np.uint8))


def _cut_out() -> None:
    for outline in (_MASK, _TWO_LABELS / 2):
        cutout(_IMAGE, outline)


def _all_else() -> None:
    for dtype in SAMPLE_TYPES:
        Segmenter(_IMAGE.astype(dtype), mask=_MASK)
        classify(_IMAGE.astype(dtype), _TWO_LABELS)
    for name in CORE:
        Segmenter(_IMAGE, method=name, mask=_MASK, regions=4).scores(_TWO_LABELS, boxes=_BOXES)
    Segmenter(_IMAGE, regions=_SCRIBBLES, mask=_MASK).segment(_SCRIBBLES == 1)
    count_islands(_MASK[None])  # which only larger images need
    tint(_IMAGE.astype(np.uint8), _SCRIBBLES, 1)
    for width in (np.uint8, np.uint16, np.uint32, np.uint64):
        Segmenter(_IMAGE).scores(_SCRIBBLES.astype(width), boxes=_BOXES)
        _edit(np.dtype(width))
        Canvas(_IMAGE, _SCRIBBLES.astype(width)).scores()
        outlines(_SCRIBBLES.astype(width), tolerance=1)


def warm_up_for(canvas: Canvas) -> None:
    """Enough of `warmup` that no edit of this canvas waits for the compiler."""
    _warm_up_once(isinstance(canvas.scene.method, Fusion), canvas.scribbles.dtype)


@cache
def _warm_up_once(is_fusion: bool, dtype: np.dtype[Any]) -> None:
    if is_fusion:
        _edit(dtype)
    else:
        warmup()


def _edit(dtype: np.dtype[Any]) -> None:
    Segmenter(_SPECK).segment(_SPECK.astype(dtype))
    absorb_islands(_EDGE, incidence(_EDGE, 2), np.ones(1, np.float32), np.arange(2, dtype=np.int32), np.arange(2) > 0)
    canvas = Canvas(_IMAGE, _SCRIBBLES.astype(dtype), boxes=_BOXES, prior=_MASK, regions=40)
    canvas.paint([(9, 2)], label=2)
    canvas.stroke([(5, 15), (12, 12)], label=1)
    canvas.stroke([(5, 15), (12, 12)], label=2)
    canvas.stroke([(5, 15)], label=0)
    canvas.alike = True
    canvas.box(1, None)


JOBS: dict[str, Callable[[], None]] = {
    "segment": _segment,
    "classify": _classify,
    "edit": partial(_edit, np.dtype(np.uint8)),
    "papers": _published_methods,
    "matte": _cut_out,
    REST: _all_else,
}
"""A call that has to compile one kernel of a job will soon want the others. `compiling/forms.txt` lists them."""


class _FirstCompile(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self._pending = [callback]

    def on_start(self, event: Any) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def announce_compiling(callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` once, if Numba starts to compile inside this context."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield
