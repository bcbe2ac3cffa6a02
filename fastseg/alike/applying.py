"""A model's labels or probabilities for an image in memory."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, as_codes, from_codes
from ..limits import MAX_SCORES
from .labelling import fill_labels, fill_shares
from .lens import Lens
from .model import Model, brightest_of, depth_gain, tones_at, white_of
from .subject import Lesson, Subject
from .tiles import Ranges, shape_of

Part = Callable[[Model, Lens, Ranges], Array]
"""What it gives for a box of an image."""


def needs_brightest(model: Model, dtype: np.dtype) -> bool:
    return white_of(dtype) != model.white


def lens_for(model: Model, subject: Subject, brightest: float | None = None) -> Lens:
    """`brightest` is that of the whole image, if the `subject` is a part."""
    gain, dtype = 1.0, subject.pixels.dtype
    if needs_brightest(model, dtype):
        brightest = brightest_of(subject.pixels, subject.inside) if brightest is None else brightest
        gain = depth_gain(brightest, dtype, model.tones.high.max(), model.white)
    return Lens(subject, tones_at(model.tones, gain))


def labels_in(model: Model, lens: Lens, box: Ranges) -> Array:
    """As (z, y, x)."""
    codes = as_codes(model.labels).reshape(-1)
    labels = np.empty(shape_of(box), codes.dtype)
    fill_labels(model.network, lens, box, codes, labels)
    return from_codes(labels, model.labels.dtype)


def shares_in(model: Model, lens: Lens, box: Ranges) -> Array:
    """As (labels, z, y, x), in ascending order of label."""
    shape = len(model.labels), *shape_of(box)
    if (count := np.prod(shape)) > MAX_SCORES:
        raise ValueError(f"{count:,} probabilities are past the limit of {MAX_SCORES:,}: pass a Dask array")
    planes = np.empty(shape, np.float32)
    fill_shares(model.network, lens, box, model.labels.argsort(), planes)
    return planes


def with_marks(labels: Array, lesson: Lesson) -> Array:
    """Copy the marks that are inside the mask into the `labels`, which have their shape."""
    is_marked = lesson.marks != 0
    if lesson.subject.inside is not None:
        is_marked &= lesson.subject.inside.reshape(is_marked.shape)
    np.copyto(labels, lesson.marks, "unsafe", where=is_marked)
    return labels
