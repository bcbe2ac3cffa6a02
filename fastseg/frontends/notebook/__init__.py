"""Draw on an image in a notebook."""

import sys
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array
from ...checks import Boxes, as_image, as_numbers, check_names
from ...editing.canvas import Canvas
from ...editing.names import default_background, objects_of
from ...io.raster import FilePath
from ...prompts.prior import GivenPrior
from ...startup import announce_compiling, warmup

if TYPE_CHECKING:
    from .editor import Editor

_warm_up_once = cache(warmup)


def edit(
    image: ArrayLike,
    scribbles: ArrayLike | None = None,
    *,
    boxes: Boxes | None = None,
    prior: GivenPrior | None = None,
    names: Mapping[int, str] | None = None,
    resume: FilePath | None = None,
    **options: Any,
) -> "Editor":
    """Make an editor, which a notebook shows when it is a cell's last value. Needs the `widget` extra.

    Parameters
    ----------
    image : array of shape (rows, cols) or (slices, rows, cols), with or without a channel axis
    scribbles : integer array of the image's spatial shape, optional
        Marks to start from. 0 is unmarked.
    boxes : {label: (top, left, bottom, right)}, optional
        Boxes to start from. Six numbers in a volume.
    prior : optional
        A rough mask to start from, as for `segment`.
    names : {label: str}, optional
        The brushes to offer. More can be added and renamed in the editor.
    resume : path, optional
        A file from `Editor.save`, in place of those three.
    **options
        Those of `Canvas`. `background` is the background brush's label: by default 1, or the first free
        label if 1 is boxed, is an object of the prior, or is the only one marked.
        With 0 or None there is no such brush.

    Examples
    --------
    >>> import fastseg, skimage.data
    >>> editor = fastseg.edit(skimage.data.coffee(), names={2: "cup", 3: "spoon"})
    >>> editor.names
    {1: 'Background', 2: 'cup', 3: 'spoon'}
    >>> editor.labels.shape
    (400, 600)
    """
    if find_spec("anywidget") is None:
        raise ImportError(
            "fastseg.edit needs the 'widget' extra: run `pip install anywidget`, or "
            "`pip install '.[widget]'` in fastseg's folder, and restart JupyterLab"
        )
    from .editor import Editor

    image, names = as_image(image), check_names({} if names is None else names)
    if resume is not None and not (scribbles is None and boxes is None and prior is None):
        raise ValueError("resume brings its own marks, boxes and prior: leave out scribbles, boxes and prior")
    with announce_compiling(lambda: print("fastseg is compiling its kernels, once…", file=sys.stderr)):
        if resume is None:
            canvas = _new_canvas(image, scribbles, boxes, prior, options)
        else:
            canvas = Canvas.load(resume, image, **options)
        canvas.names |= names
        editor = Editor(image, canvas)
        _warm_up_once()  # So that no stroke waits for the compiler.
    return editor


def _new_canvas(
    image: Array, scribbles: ArrayLike | None, boxes: Boxes | None, prior: GivenPrior | None, options: dict[str, Any]
) -> Canvas:
    marks = None if scribbles is None else as_numbers("scribbles", scribbles)
    if marks is not None and marks.dtype == bool:
        marks = marks.astype(np.uint8)  # Room for a second brush.
    if "background" not in options:
        options["background"] = default_background(marks, {*(boxes or {}), *objects_of(prior)})
    return Canvas(image, marks, boxes=boxes, prior=prior, **options)
