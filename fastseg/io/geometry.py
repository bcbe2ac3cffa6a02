"""Where a file's pixels lie in the world, and bringing them onto another file's grid."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from .raster import Header, Raster, Unusable

_SLACK = 0.1  # of a pixel, by which two grids may differ anywhere and still be one


def voxel_size(affine: Array, axes: int) -> tuple[float, ...]:
    return tuple(float(f"{size:.7g}") for size in np.linalg.norm(affine[:3, :axes], axis=0))


def scan_affine(header: Header | None) -> Array:
    """The affine for a scan that is written like this file: its own, or else its voxel size."""
    if header and header.affine is not None and not header.geotags:
        return header.affine
    spacing = header and header.spacing
    return np.diag([*(spacing or ()), 1.0, 1, 1, 1][:4])


def on_grid(raster: Raster, own: Header, image: Header, any_resolution: bool = False) -> Raster:
    """Turn, flip and shift a layer to lie on the image's pixels, where both files say where theirs are.

    With `any_resolution`, it may instead cover the same space with other pixels.
    """
    if own.affine is None or image.affine is None or _is_placeholder(own.affine, image.affine):
        return raster
    pixels = raster.pixels.reshape(*(*raster.shape, 1)[:3], -1)
    wanted = np.array((*image.shape, 1)[:3])
    to_image = np.linalg.solve(image.affine, own.affine)

    order = np.abs(to_image[:3, :3]).argmax(axis=1)
    steps, firsts = to_image[range(3), order], to_image[:3, 3]
    lengths = np.array(pixels.shape)[order]
    skew = (np.abs(to_image[:3, order]) - np.diag(np.abs(steps))) @ (lengths - 1)
    if len(set(order)) < 3 or skew.max() > _SLACK:
        raise Unusable("its axes are tilted against the image's; resample it onto the image")
    pixels = np.flip(pixels.transpose(*order, 3), tuple(np.flatnonzero(steps < 0)))
    starts, ends = np.sort([firsts, firsts + steps * (lengths - 1)], axis=0)

    corner = starts.round()
    if np.abs([starts - corner, ends - (corner + lengths - 1)]).max() <= _SLACK:
        pixels = _pasted(pixels, corner.astype(int), wanted)
    elif not any_resolution or (np.abs([starts, ends - (wanted - 1)]) > np.maximum(np.abs(steps), 1)).any():
        raise Unusable("its grid has another origin or voxel size than the image's; resample it onto the image")
    count = len(image.shape) if pixels.shape[2] == 1 else 3
    return replace(raster, pixels=pixels.reshape(pixels.shape[:count] + raster.pixels.shape[len(raster.shape) :]))


def _is_placeholder(affine: Array, image_affine: Array) -> bool:
    """Whether it is the identity, or the bare voxel size for an image that is turned: what scripts save arrays with."""
    is_bare = np.array_equal(affine, np.diag(np.abs(affine.diagonal())))
    return is_bare and (np.array_equal(affine, np.eye(4)) or not np.allclose(affine[:3, :3], image_affine[:3, :3]))


def _pasted(pixels: Array, corner: Array, shape: Array) -> Array:
    """On a blank sheet of `shape`."""
    if not corner.any() and pixels.shape[:3] == tuple(shape):
        return pixels
    sheet = np.zeros((*shape, pixels.shape[3]), pixels.dtype)
    starts, stops = np.clip([corner, corner + pixels.shape[:3]], 0, shape)
    if (starts < stops).all():
        sheet[tuple(map(slice, starts, stops))] = pixels[tuple(map(slice, starts - corner, stops - corner))]
    if np.count_nonzero(sheet) < np.count_nonzero(pixels):
        raise Unusable("by its origin and axes, some of it lies outside the image; give it the image's geometry")
    return sheet
