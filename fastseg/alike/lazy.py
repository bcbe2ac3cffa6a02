"""A model's labels or probabilities for a Dask array, block by block."""

from typing import Any

import dask
import dask.array as da
import numpy as np

from .. import checks
from ..arrays import Array, as_volume
from .applying import Part, lens_for, needs_brightest
from .lens import margins_of
from .model import Model, brightest_of
from .pyramid import scales_for
from .subject import GivenSpacing, Subject, subject_of
from .tiles import Ranges, as_slices, cut_up, moved, shape_of, whole

_BLOCK_BYTES = 32 * 2**20  # of a block's window and its result


def lazily(
    part: Part, like: Array, model: Model, image: Any, axis: int | None, spacing: GivenSpacing, mask: Any
) -> Any:
    image, mask = _checked(image, axis, mask)
    shape = image.shape[:-1]
    scales = scales_for(model.axes, checks.check_spacing(spacing, shape), len(model.tones.mix))
    most_pixels = _BLOCK_BYTES / (image.dtype.itemsize * model.channels + like.nbytes)
    tiles = cut_up(whole(as_volume(shape)), as_volume(shape), margins_of(scales), scales[-1].strides, most_pixels)

    def subject_in(box: Ranges) -> Any:
        where = as_slices(box)[-model.axes :]
        return dask.delayed(subject_of)(_read(image, where), -1, spacing, None if mask is None else _read(mask, where))

    brightest = None
    if needs_brightest(model, image.dtype):
        brightest = dask.delayed(max)([dask.delayed(_brightest)(subject_in(core)) for core, _ in tiles])
    shared = dask.delayed(model, traverse=False)
    blocks = np.empty(len(tiles), object)
    for index, (core, window) in enumerate(tiles):
        size = like.shape + shape_of(core)[-model.axes :]
        block = dask.delayed(_block)(part, shared, subject_in(window), brightest, moved(core, window, -1), size)
        blocks[index] = da.from_delayed(block, size, like.dtype)
    counts = [len({core[own] for core, _ in tiles}) for own in range(3)]
    return da.block(blocks.reshape(counts[-model.axes :]).tolist())


def _checked(image: Any, axis: int | None, mask: Any) -> tuple[Any, Any]:
    """The image with a last axis of channels, and its mask."""
    if np.isnan(image.shape).any():
        raise ValueError("image has chunks of unknown size: call its compute_chunk_sizes first")
    checks.as_image(np.empty(np.minimum(image.shape, 1), image.dtype))
    image = image[..., None] if axis is None else da.moveaxis(image, axis, -1)
    if mask is not None and (mask := da.asarray(mask)).shape != image.shape[:-1]:
        raise ValueError(f"mask has shape {mask.shape}, but the image's pixels have shape {image.shape[:-1]}")
    return image, mask


def _read(array: Any, where: tuple[slice, ...]) -> Any:
    """Optimised alone, a window reads the chunks for itself. Shared ones would wait in memory for its neighbours."""
    (window,) = dask.optimize(array[where])
    return window.rechunk(-1).to_delayed(optimize_graph=False).item()


def _brightest(subject: Subject) -> float:
    return brightest_of(subject.pixels, subject.inside)


def _block(part: Part, model: Model, subject: Subject, brightest: float | None, core: Ranges, size: Any) -> Array:
    return part(model, lens_for(model, subject, brightest), core).reshape(size)
