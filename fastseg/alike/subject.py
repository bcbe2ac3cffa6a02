"""Images and scribbles as the classifier takes them, checked as `segment` checks them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import Array, Shape
from ..checks import ChannelAxis
from .pyramid import Spacing

GivenSpacing = Sequence[float] | None


class Subject(NamedTuple):
    """An image that has been checked."""

    pixels: Array  # (z, y, x, channel)
    shape: Shape  # as the caller sees it
    inside: Array | None
    spacing: Spacing


class Lesson(NamedTuple):
    subject: Subject
    marks: Array


def subject_of(image: ArrayLike, channel_axis: ChannelAxis, spacing: GivenSpacing, mask: ArrayLike | None) -> Subject:
    pixels, shape = checks.check_image(image, channel_axis)
    inside = checks.check_mask(mask, pixels, shape)
    return Subject(np.asarray(pixels), shape, inside, checks.check_spacing(spacing, shape))


def lesson_of(
    image: ArrayLike,
    scribbles: ArrayLike,
    channel_axis: ChannelAxis,
    spacing: GivenSpacing,
    mask: ArrayLike | None,
) -> Lesson:
    """The image's axes are read by the scribbles' shape, unless `channel_axis` says how."""
    image, marks = checks.as_image(image), checks.as_numbers("scribbles", scribbles)
    _, axis = checks.spatial_layout(image.shape, channel_axis, marks.shape)
    subject = subject_of(image, axis, spacing, mask)
    return Lesson(subject, checks.check_pixel_map("scribbles", marks, subject.shape))
