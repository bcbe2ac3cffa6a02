"""All that a fit leaves, and how it meets another image."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Shape
from ..photos import full_scale
from .network import Network
from .pyramid import Spacing
from .tones import Tones

_CLEARLY = 2  # times as close, in the logarithm


class Model(NamedTuple):
    labels: Array  # of the classes, in the scribbles' dtype. The rest's is 0
    axes: int
    spacing: Spacing
    white: float  # of the images' dtype
    tones: Tones
    network: Network

    @property
    def channels(self) -> int:
        return len(self.tones.low)


def describe_kind(axes: int, channels: int) -> str:
    return f"{'a volume' if axes == 3 else 'a 2D image'} with {channels} channel{'s' * (channels > 1)}"


def check_kind(model: Model, shape: Shape, channels: int) -> None:
    if (len(shape), channels) != (model.axes, model.channels):
        raise ValueError(
            f"image is {describe_kind(len(shape), channels)}, but the classifier was fitted on "
            f"{describe_kind(model.axes, model.channels)}: convert it, or check channel_axis"
        )


def white_of(dtype: np.dtype[Any]) -> float:
    return full_scale(np.empty(0, dtype))


def depth_gain(brightest: float, dtype: np.dtype[Any], known_brightest: float, known_white: float) -> float:
    """What brings an image's values to those of a known one. Between dtypes, people either rescale or only cast."""
    rescaled = known_white / white_of(dtype)
    if rescaled == 1 or min(brightest, known_brightest) <= 0:
        return 1.0
    (best, gain), (other, _) = sorted((abs(np.log(own * brightest / known_brightest)), own) for own in (1, rescaled))
    if _CLEARLY * best > other:
        raise ValueError(
            f"image is {dtype} with values up to {brightest:g}, but the classifier learnt from another dtype, with "
            f"values up to {known_brightest:g}: bring it to that dtype and scale"
        )
    return float(gain)


def brightest_of(pixels: Array, inside: Array | None) -> float:
    """Of (z, y, x, channel), or 0 if that is more."""
    return float(pixels.max(initial=0, where=True if inside is None else inside[..., None]))


def tones_at(tones: Tones, gain: float) -> Tones:
    """For an image whose values are to count `gain` times."""
    return tones._replace(low=tones.low / gain, high=tones.high / gain)
