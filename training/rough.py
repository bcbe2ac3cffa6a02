"""Rough masks, as a model, a tracker or a hasty person would give them."""

import numpy as np
from scipy import ndimage

from fastseg.arrays import Array
from fastseg.prompts.prior import Prior

from .chance import Chance
from .tasks import GROUND, Picture

_MOST_MAPS = 4  # with more labels, a prior is a label image


def rough_prior(chance: Chance, picture: Picture, truth: Array) -> Prior:
    """The labels of `truth`, spoilt. The ground is mostly left out."""
    keeps_ground = not picture.has_ground or chance.happens(0.12)
    labels = np.maximum(truth, GROUND) if keeps_ground else truth * (truth > GROUND)
    areas = np.bincount(labels.ravel())
    objects = np.flatnonzero(areas[GROUND + picture.has_ground :]) + GROUND + picture.has_ground
    spacing = np.array(picture.spacing or (1,) * truth.ndim)
    width = (np.median(areas[objects]) * spacing.prod()) ** (1 / truth.ndim) / spacing  # in pixels along each axis

    style = chance.pick({"exact": 0.5, "moved": 2, "blocky": 1.5, "coarse": 8})
    if style == "exact":
        return labels
    if style == "moved":
        return _warped(chance, labels, width, chance.scale(0.004, 0.05), chance.scale(0.005, 0.1), order=0)
    step = np.maximum(width / chance.scale(6, 36), 1)
    shape = np.ceil(truth.shape / step).astype(int)
    bend, shift = chance.scale(0.01, 0.07), chance.scale(0.003, 0.05)
    if style == "blocky" or keeps_ground or len(objects) > _MOST_MAPS:
        small = ndimage.zoom(labels, shape / truth.shape, order=0, mode="nearest", grid_mode=True)
        return _warped(chance, small, width / step, bend, shift, order=0)
    is_hard = chance.happens(0.3)
    maps = {int(own): _coarse(chance, labels == own, shape, width / step, bend, shift) for own in objects}
    return {label: own > 0.5 if is_hard else own for label, own in maps.items()}


def _coarse(chance: Chance, mask: Array, shape: Array, width: Array, bend: float, shift: float) -> Array:
    """A probability of this `shape`, which is blurred, bent, noisy, and a little too large or too small."""
    share = mask.astype(np.float32)
    for axis, extent in enumerate(shape):
        starts = (np.arange(extent) * mask.shape[axis] / extent).round().astype(int)
        counts = np.diff(starts, append=mask.shape[axis]).reshape(-1, *[1] * (mask.ndim - 1 - axis))
        share = np.add.reduceat(share, starts, axis) / counts.astype(np.float32)
    share = ndimage.gaussian_filter(_warped(chance, share, width, bend, shift, order=1), chance.scale(0.2, 1.1))
    noise = chance.field(share.shape, width * chance.scale(0.06, 0.4)) * chance.scale(0.02, 0.2)
    level = 0.5 + chance.normal(0, 0.1) + noise
    return (0.5 + (share - level.clip(0.1, 0.9)) * chance.scale(1, 4)).clip(0, 1) * (share > 0.01)


def _warped(chance: Chance, image: Array, width: Array, bend: float, shift: float, order: int) -> Array:
    """Moved as a whole by about `shift` times an object's `width`, and in parts by about `bend` times."""
    grain = width * chance.scale(0.15, 0.7)
    places = np.indices(image.shape, np.float32)
    for along, own in zip(places, width, strict=True):
        along += own * (bend * chance.field(image.shape, grain) + shift * chance.normal())
    return ndimage.map_coordinates(image, places, order=order, mode="nearest")
