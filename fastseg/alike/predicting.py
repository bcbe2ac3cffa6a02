"""A model applied to an image as a caller gives it, which may be a Dask array."""

import sys
from typing import Any

import numpy as np

from .. import checks
from ..arrays import Array, Shape
from ..checks import ChannelAxis
from .applying import Part, labels_in, lens_for, shares_in
from .model import Model, check_kind
from .subject import GivenSpacing, subject_of
from .tiles import whole


def predict_labels(model: Model, image: Any, channel_axis: ChannelAxis, spacing: GivenSpacing, mask: Any) -> Any:
    return _apply(labels_in, np.empty((), model.labels.dtype), model, image, channel_axis, spacing, mask)


def predict_shares(model: Model, image: Any, channel_axis: ChannelAxis, spacing: GivenSpacing, mask: Any) -> Any:
    return _apply(shares_in, np.empty(len(model.labels), np.float32), model, image, channel_axis, spacing, mask)


def _apply(
    part: Part, like: Array, model: Model, image: Any, channel_axis: ChannelAxis, spacing: GivenSpacing, mask: Any
) -> Any:
    """What `part` gives for the whole image. One pixel of that is `like` this."""
    is_lazy = "dask.array" in sys.modules and isinstance(image, sys.modules["dask.array"].Array)
    image = image if is_lazy else checks.as_image(image)
    shape, axis = checks.spatial_layout(image.shape, _channel_axis(model, image.shape, channel_axis), None)
    check_kind(model, shape, 1 if axis is None else image.shape[axis])
    spacing = model.spacing[-model.axes :] if spacing is None else spacing
    if is_lazy:
        from .lazy import lazily

        return lazily(part, like, model, image, axis, spacing, mask)
    subject = subject_of(image, axis, spacing, mask)
    return part(model, lens_for(model, subject), whole(subject.pixels.shape[:3])).reshape(like.shape + shape)


def _channel_axis(model: Model, shape: Shape, given: ChannelAxis) -> ChannelAxis:
    """The model tells how many axes and channels to expect. If none fit, "auto" stays, and words the error."""
    if not (isinstance(given, str) and given == "auto"):
        return given
    if len(shape) == model.axes and model.channels == 1 and shape[-1] != 3:
        return None
    if len(shape) == model.axes + 1:
        return next((axis for axis in (-1, *range(model.axes)) if shape[axis] == model.channels), given)
    return given
