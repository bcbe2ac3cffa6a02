"""Files that go with an image, such as marks and masks: their stored values, on its grid and with its axes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..arrays import Array, Shape
from .formats import read_header, read_raster
from .geometry import on_grid
from .raster import FilePath, Header, Raster, Unusable, size_text, without_ones

_NARROWEST_PICTURE = 16


def read_layer(path: FilePath, image: Header | None, any_resolution: bool = False) -> Raster:
    """With 0 where it has no data."""
    raster = read_raster(path)
    if raster.no_data is not None:
        raster = replace(raster, pixels=np.where(raster.no_data.T, 0, raster.pixels.T).T, no_data=None)
    if image is None or image.affine is None:
        return raster
    header = read_header(path)
    with reading(path):
        return on_grid(raster, header, image, any_resolution)


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Name the file in what is wrong with its contents."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None


def fitted(raster: Raster, shapes: list[Shape], may_be_picture: bool = False) -> tuple[Raster, int]:
    """The first reading of the file's axes that fits one of `shapes`, which end in a number of channels; and which.

    The result is a picture, or has no channels. With no `shapes`, it is the likeliest reading.
    """
    for taken in _readings(raster, may_be_picture):
        is_plain = taken.is_colour or not taken.has_channels
        if not shapes and len(taken.shape) <= 3:
            return taken if is_plain else _merged(taken), 0
        for index, (*shape, channels) in enumerate(shapes):
            if _is_like(taken.shape, tuple(shape)) and (is_plain or taken.pixels.shape[-1] == channels):
                taken = taken if is_plain else _merged(taken)
                return replace(taken, pixels=taken.pixels.reshape(*shape, *[-1] * taken.has_channels)), index
    raise Unusable(_mismatch(raster, shapes))


def likeliest(shapes: list[Shape]) -> int:
    """With nothing else to go by, a last axis holds channels if it is no longer than RGBA."""
    return -1 if shapes[-1][-1] <= 4 else 0


def _is_like(shape: Shape, other: Shape) -> bool:
    return shape == other or (len(shape) != len(other) and without_ones(shape) == without_ones(other))


def _readings(raster: Raster, may_be_picture: bool) -> Iterator[Raster]:
    pixels = raster.pixels
    if raster.is_colour:
        yield replace(raster, has_alpha=pixels.shape[-1] in (2, 4))
    if raster.stored_axis is not None:  # slices that were tagged as channels
        yield Raster(np.moveaxis(pixels, -1, raster.stored_axis), verbatim=raster.verbatim, lossy=raster.lossy)
    if may_be_picture and _looks_like_picture(pixels):
        yield Raster(pixels, has_channels=True, is_colour=True, has_alpha=pixels.shape[-1] == 4)
    yield replace(raster, is_colour=False)
    if not raster.has_channels and pixels.ndim > 2:
        for axis in (-1, 0, 1):
            yield Raster(np.moveaxis(pixels, axis, -1), has_channels=True, verbatim=raster.verbatim)


def _looks_like_picture(pixels: Array) -> bool:
    """Bright 8-bit triples or quadruples, rather than a very narrow volume."""
    is_wide = pixels.ndim > 2 and min(pixels.shape[-3:-1]) >= _NARROWEST_PICTURE
    return is_wide and pixels.dtype == np.uint8 and pixels.shape[-1] in (3, 4) and pixels.max() > 127


def _merged(raster: Raster) -> Raster:
    """One set of marks from those on each channel, or at each time."""
    values = raster.pixels
    merged = values.max(axis=-1)
    if ((values != 0) & (values != merged[..., None])).any():
        raise Unusable("its channels or times give one pixel different labels; save one of them")
    counts = np.count_nonzero(values.reshape(-1, values.shape[-1]), axis=0)
    has_one_value = np.count_nonzero(merged == merged.max()) == np.count_nonzero(merged)
    if has_one_value and counts.max() < np.count_nonzero(merged):
        raise Unusable("it seems to have a channel for each label; save one label image")
    return Raster(merged, verbatim=raster.verbatim)


def _mismatch(raster: Raster, shapes: list[Shape]) -> str:
    found = raster.shape
    *size, channels = shapes[likeliest(shapes)]
    if found == tuple(size):
        return f"it has {raster.pixels.shape[-1]} channels and the image {channels}; save one label image"
    advice = "turn it upright" if found == tuple(size[::-1]) else "draw it at the image's size"
    if found == tuple(size[1:]):
        advice = "mark the whole volume or, if its first axis holds channels, set the channel axis to 0"
    return f"it is {size_text(found)}, but the image is {size_text(tuple(size))}; {advice}"
