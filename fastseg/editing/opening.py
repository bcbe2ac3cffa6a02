"""From an image or its file, and what to start from, to a session."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..checks import Boxes, as_image, as_numbers
from ..io.formats import read_header
from ..io.images import channel_axis_of, read_image
from ..io.raster import FilePath, Header
from ..prompts.prior import GivenPrior
from .canvas import Canvas
from .names import default_background, labels_in, objects_of
from .session import Session


class Subject(NamedTuple):
    """An image to edit, with what its file says of it."""

    image: Array
    header: Header | None
    options: dict[str, Any]  # of `Canvas`


def subject_of(image: ArrayLike | FilePath, options: Mapping[str, Any]) -> Subject:
    """The caller's `options` overrule the file's."""
    if not isinstance(image, str | os.PathLike):
        return Subject(as_image(image), None, dict(options))
    header, pixels = read_header(image), read_image(image)
    own: dict[str, Any] = {"channel_axis": channel_axis_of(pixels, header)} if header.names_axes else {}
    if header.spacing:
        own["spacing"] = header.spacing
    return Subject(pixels, header, own | dict(options))


def new_session(
    subject: Subject,
    scribbles: ArrayLike | None = None,
    boxes: Boxes | None = None,
    prior: GivenPrior | None = None,
    names: Mapping[int, str] | None = None,
) -> Session:
    image, header, options = subject
    marks = None if scribbles is None else as_numbers("scribbles", scribbles)
    if marks is not None and marks.dtype == bool:
        marks = marks.astype(np.uint8)  # Room for a second brush.
    if "background" not in options:
        marked = set() if marks is None else labels_in(marks)
        background = default_background(marked, {*(boxes or {}), *objects_of(prior)}, names or {})
        options = options | {"background": background}
    return Session(image, header, Canvas(image, marks, boxes=boxes, prior=prior, names=names, **options))


def resumed_session(subject: Subject, path: FilePath, rename: Callable[[dict[int, str]], dict[int, str]]) -> Session:
    """`rename` takes the saved names, and gives those to use."""
    image, header, options = subject
    canvas = Canvas.load(path, image, **options)
    canvas.names = rename(canvas.names)
    session = Session(image, header, canvas)
    session.is_drawn = True
    return session
