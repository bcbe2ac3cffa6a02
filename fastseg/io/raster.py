"""What the formats have in common: a file's header and its decoded pixels."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Shape

FilePath = str | os.PathLike[str]

SIGNATURE = "fastseg labels"
"""Written into label files, whose values are then read back with no second guess."""

INCH, CENTIMETRE = 2, 3
"""Units of resolution, as TIFF and EXIF number them."""

UPRIGHT = (None, 0, 1)
TURNED = range(5, 9)
"""Orientations: those that change nothing, and those that swap rows and columns."""


class Unusable(ValueError):
    """A file that decodes, but holds something other than what was asked for."""


class Resolution(NamedTuple):
    across: float
    down: float
    unit: int = INCH

    def upright(self, orientation: int | None) -> "Resolution":
        return Resolution(self.down, self.across, self.unit) if orientation in TURNED else self


@dataclass(frozen=True)
class Header:
    """What a file says of itself. `shape` leaves the channels out."""

    shape: Shape
    channels: int = 1
    names_axes: bool = True
    """False for a bare array, whose last axis may or may not hold channels."""
    has_alpha: bool = False
    """Whether it may have transparent parts."""
    is_upright: bool = True
    """Whether its pixels are stored as they are shown."""
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    affine: Array | None = None
    """4×4, from a pixel's indices to its centre in the world: RAS for a scan, and the map's units with `geotags`."""
    geotags: tuple[Any, ...] = ()
    nifti: Any = None
    resolution: Resolution | None = None
    profile: bytes | None = None


@dataclass(frozen=True)
class Raster:
    """A file's values, upright, with any channels last. They may be read-only."""

    pixels: Array
    has_channels: bool = False
    is_colour: bool = False
    """Whether the file says that its channels are those of a picture."""
    has_alpha: bool = False
    stored_axis: int | None = None
    """Where the file keeps its channels, if they could be slices that were tagged wrongly."""
    palette: Array | None = None
    """RGBA rows of uint8, where the pixels are indices that may or may not be labels."""
    lookup: Callable[[Array], Array] | None = None
    """What a viewer does to the values. That changes an image, and never a label."""
    no_data: Array | None = None
    lossy: bool = False
    verbatim: bool = False
    """Whether the values cannot be a paint program's."""

    @property
    def shape(self) -> Shape:
        return self.pixels.shape[:-1] if self.has_channels else self.pixels.shape


def upright(pixels: Array, orientation: int | None, has_channels: bool) -> Array:
    """Apply an EXIF or TIFF orientation to the last two spatial axes."""
    if orientation not in range(2, 9):
        return pixels
    if has_channels:  # moving whole pixels is several times faster than moving their samples
        whole = np.ascontiguousarray(pixels).view(f"V{pixels.shape[-1] * pixels.itemsize}")[..., 0]
        return upright(whole, orientation, False)[..., None].view(pixels.dtype)
    if orientation in TURNED:
        pixels = pixels.swapaxes(-1, -2)
    rows, columns = (-1 if orientation in flipped else 1 for flipped in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(pixels[..., ::rows, ::columns])


def shown_in(palette: Array, indices: Array) -> Array:
    """The palette's colours, as grey if they are that, and with alpha if any is not opaque."""
    used = palette[: int(indices.max()) + 1]
    channels = [0] if (used[:, :3] == used[:, :1]).all() else [0, 1, 2]
    channels += [3] * bool(used[:, 3].min() < 255)
    return used[:, channels if len(channels) > 1 else 0].take(indices, axis=0)


def without_ones(shape: Shape) -> Shape:
    return tuple(length for length in shape if length != 1)


def size_text(shape: Shape) -> str:
    return "×".join(map(str, shape))
