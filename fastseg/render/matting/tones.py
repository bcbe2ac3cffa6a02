"""A photo of any dtype, as matting sees it: three channels of float32 that run from about 0 to 1."""

import numpy as np

from ...arrays import Array
from ...photos import usual_range
from .blocks import Window
from .strips import blank_plane, picture_in

_FARTHEST = 8  # ranges from 0. Sums of squares must stay finite, and no infinity may get in


class Tones:
    def __init__(self, photo: Array) -> None:
        self._photo = np.asarray(photo)[..., :3]
        self._low, high = usual_range(photo[..., :3])
        self._gain = 1 / (high - self._low)

    def planes(self, window: Window) -> Array:
        pixels = self._photo[window]
        planes = blank_plane(pixels.shape[:2], np.float32, 3)
        self._convert(pixels, picture_in(planes, pixels.shape))
        return planes

    def at(self, rows: Array, columns: Array) -> Array:
        colours = np.zeros((3, len(rows)), np.float32)
        self._convert(self._photo[rows, columns], colours)
        return colours

    def _convert(self, pixels: Array, colours: Array) -> None:
        values, own = np.moveaxis(pixels, -1, 0), colours[: pixels.shape[-1]]
        if pixels.itemsize <= 2 and pixels.dtype.kind != "f":  # an offset costs these no precision
            np.multiply(values, np.float32(self._gain), out=own)
            return
        with np.errstate(over="ignore"):
            own[:] = np.nan_to_num(((values - np.float64(self._low)) * self._gain).clip(-_FARTHEST, _FARTHEST))
