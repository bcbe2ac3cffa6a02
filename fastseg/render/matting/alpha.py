"""Alpha from a mask or a trimap: a guess along the boundary, and then a solve that fits it to the photo."""

import math

import numpy as np

from ...arrays import Array
from .blocks import Block, in_blocks
from .from_mask import FromMask
from .from_trimap import FromTrimap
from .laplacian import solve
from .strips import blank_plane, by_strip, picture_in, plane_of
from .tones import Tones

_USUAL_SIDE = 750  # the root of a photo's pixels, past which the band and the solve grow with it
_LARGEST_SCALE = 8
_RADIUS = 12  # pixels from a mask's edge within which alpha is free, in a photo of the usual size
_OVERLAP = 16  # pixels beyond the radius that a block sees of the next
_SURE = 0.1  # of white: a trimap's values this near to black or to white are known
_NOISE = 0.05  # alpha this near to 0 or 1 is that, which keeps a hard edge crisp


def find_alpha(pixels: Array, mask: Array) -> Array:
    """For (z, y, x, channel) and a mask or trimap of (z, y, x)."""
    is_object, is_unknown = _sides(mask)
    alpha = is_object.astype(np.float32)
    for index, photo in enumerate(pixels):
        _matte_photo(photo, is_object[index], None if is_unknown is None else is_unknown[index], alpha[index])
    return alpha


def _sides(mask: Array) -> tuple[Array, Array | None]:
    """Where the object is sure, and where a trimap is unknown."""
    if mask.dtype == bool:
        return mask, None
    least, most = mask.min(), mask.max()
    white = next((white for white in (1, 255, 65_535) if least >= 0 and most <= white), None)
    if white is not None:
        is_object = mask >= _like(mask, (1 - _SURE) * white)
        is_unknown = (mask > _like(mask, _SURE * white)) ^ is_object
        if most == 0 or (is_object.any() and not is_unknown.any()):
            return is_object, None
        if is_object.any() and least <= _SURE * white:
            return is_object, is_unknown
    raise ValueError(
        f"mask runs from {least} to {most}, but must be bool, such as labels == 2, "
        "or a trimap with some 0 on the ground, some 255 on the object, and 128 between"
    )


def _like(values: Array, number: float) -> float:
    """Comparing whole numbers with a fraction would convert them all."""
    return number if values.dtype.kind == "f" else round(number)


def _matte_photo(photo: Array, is_object: Array, is_unknown: Array | None, alpha: Array) -> None:
    """Refine `alpha`, which starts as `is_object`."""
    if is_object.all() or not is_object.any():
        return
    if is_unknown is not None and (is_object | is_unknown).all():
        alpha[:] = 1
        return
    scale = min(max(math.sqrt(alpha.size) / _USUAL_SIDE, 1), _LARGEST_SCALE)
    growth = math.sqrt(scale)  # a larger photo has wider blurs, but as fine a hair
    tones = Tones(photo)
    source = (
        FromMask(is_object, _RADIUS * growth) if is_unknown is None else FromTrimap(tones, is_object, is_unknown, scale)
    )

    def work(block: Block) -> None:
        if source.is_settled(block.read):
            return
        shape = is_object[block.read].shape
        colours = tones.planes(block.read)
        guess = source.guess(block.read, colours)
        is_centre = blank_plane(shape, np.float32)
        picture_in(is_centre, shape)[1:-1, 1:-1] = 1
        plane = plane_of(is_object[block.read], np.float32)
        solve(colours, is_centre, plane, guess, round(source.steps * growth), source.give)
        strips = by_strip(plane)
        strips[guess.strips] = ((strips[guess.strips] - _NOISE) / (1 - 2 * _NOISE)).clip(0, 1)
        alpha[block.written] = picture_in(plane, shape)[block.inner]

    in_blocks(work, alpha.shape, round(_RADIUS * growth) + _OVERLAP)
