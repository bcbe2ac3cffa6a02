"""Rough masks as models and people save them: label images, masks, or probabilities as shades of grey."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Shape
from ..photos import full_scale
from .formats import read_header
from .labels import as_labels, distinct
from .layers import fitted, read_layer, reading
from .raster import FilePath, Raster, without_ones
from .scribbles import find_marks
from .scribbles.naming import Naming
from .scribbles.trimaps import trimap_marks

MASK_LABEL = 2
"""That of the red brush, beside the blue background's 1."""

_RAMPS = 0.25  # the share of the steps between pixels that lead on to another, from which values are shades
_MANY_SHADES = 16


def read_prior(path: FilePath, label: int | None = None, *, like: FilePath | None = None) -> Array | dict[int, Array]:
    """Read a rough mask, for the argument `prior`.

    A label image keeps its values, and colours are read as `read_scribbles` reads them. A black and white mask,
    probabilities as greys or floats, and the alpha of a cut-out are of one object, which gets label 2. With `label`,
    all that the file shows gets that. A scan or a GeoTIFF is brought onto the grid of `like`, the image's file.

    >>> import fastseg, numpy as np, PIL.Image, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     PIL.Image.fromarray(np.uint8([[0, 51, 204, 255]])).save(f"{folder}/rough.png")
    ...     fastseg.read_prior(f"{folder}/rough.png")
    {2: array([[0. , 0.2, 0.8, 1. ]], dtype=float32)}
    """
    image = None if like is None else read_header(like)
    raster = read_layer(path, image, any_resolution=True)
    if image and image.names_axes:
        raster = _with_axes_of(raster, image.shape)
    values = _one_channel(raster)
    if values is None:
        with reading(path):
            values = find_marks(fitted(raster, [], may_be_picture=not raster.verbatim)[0], None, Naming(None))
    elif values.dtype.kind == "f" and not values.max() > 1.5:
        return {label or MASK_LABEL: values}
    else:
        values = as_labels(values, f"the pixels of {path}") if values.dtype != bool else values
        is_mask = not raster.verbatim and (_is_black_and_white(values) or trimap_marks(raster) is not None)
        if is_mask or raster.lossy or _is_shaded(values):
            if raster.lookup and not is_mask and (shown := raster.lookup(values)).shape == values.shape:
                values = shown  # shades are a picture, and no labels
            white = 255 if 1 < values.max() <= 255 else full_scale(values)
            return {label or MASK_LABEL: values / np.float32(white)}
    return values if label is None else {label: values != 0}


def _with_axes_of(raster: Raster, image: Shape) -> Raster:
    """With the image's axes of length one in place of its own."""
    lengths = list(without_ones(raster.shape))
    if len(raster.shape) == len(image) or len(lengths) != len(without_ones(image)):
        return raster
    shape = [1 if length == 1 else lengths.pop(0) for length in image]
    return replace(raster, pixels=raster.pixels.reshape(*shape, *[-1] * raster.has_channels))


def _one_channel(raster: Raster) -> Array | None:
    """Its alpha, its greys or its palette's indices. None if it has colours."""
    pixels, palette = raster.pixels, raster.palette
    if palette is not None:
        used = palette[: int(pixels.max()) + 1]
        is_grey = (used[:, :3] == used[:, :1]).all() and not raster.verbatim
        return used[:, 0].take(pixels) if is_grey else pixels
    if not raster.has_channels:
        return pixels
    if raster.has_alpha and pixels[..., -1].min() < pixels[..., -1].max():
        return pixels[..., -1]
    colours = pixels[..., : -1 if raster.has_alpha else None]
    return colours[..., 0] if (colours == colours[..., :1]).all() else None


def _is_black_and_white(values: Array) -> bool:
    return bool(((values == 0) | (values == full_scale(values))).all())


def _is_shaded(values: Array) -> bool:
    """Whether the values ramp from one level to the next, as labels do not."""
    steps = ramps = 0
    for axis in range(values.ndim):
        along = values.swapaxes(0, axis)
        rises, falls = along[1:] > along[:-1], along[1:] < along[:-1]
        steps += int(np.count_nonzero(rises | falls))
        ramps += int(np.count_nonzero((rises[1:] & rises[:-1]) | (falls[1:] & falls[:-1])))
    return bool(ramps > _RAMPS * steps and (values.max() > 127 or len(distinct(values)) > _MANY_SHADES))
