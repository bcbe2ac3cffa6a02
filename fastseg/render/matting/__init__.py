"""True alpha along the boundary, for hair, fur and blur, and the object's own colours there."""

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Shape
from ...checks import ChannelAxis, as_image, as_numbers, check_image, spatial_layout
from ...photos import as_photo, as_rgb, at_depth, ends_in_alpha, flattened
from .alpha import find_alpha
from .colours import fill_cutout


def matte(image: ArrayLike, mask: ArrayLike, *, channel_axis: ChannelAxis = "auto") -> Array:
    """The object's opacity at each pixel, as float32 from 0 to 1, in the shape of `mask`.

    `mask` is bool, and then alpha is found within 12 pixels of its edge, or more in a large photo.
    Or it is a trimap: 0 on the ground, 255 on the object, and 128 where alpha is to be found. Floats may run from 0
    to 1. The image's first three channels count, and a volume is matted slice by slice.

    >>> import fastseg, numpy as np
    >>> blurred = np.tile([0, 0, 0, 0, 0, 0, 60, 180, 240, 240, 240, 240, 240, 240], (9, 1))
    >>> fastseg.matte(blurred, blurred > 120)[4, 5:9].round(1).tolist()  # doctest: +ELLIPSIS
    [0.0, 0.2..., 0.8..., 1.0]
    """
    pixels, given, shape = _checked(image, mask, channel_axis)
    return find_alpha(pixels, given).reshape(shape)


def cutout(image: ArrayLike, mask: ArrayLike, *, channel_axis: ChannelAxis = "auto") -> Array:
    """The object as RGBA, with `matte`'s alpha, and its fringe rid of the old ground's colour.

    Alpha is not premultiplied, and what is clear is black. The result has the image's dtype if that is uint8 or
    uint16, and float32 for floats from 0 to 1. Other values are stretched to uint8. An image's own alpha is kept.

    >>> import fastseg, numpy as np
    >>> red_on_blue = np.uint8([[(0, 0, 200)] * 6 + [(80, 0, 120)] + [(200, 0, 0)] * 6] * 9)
    >>> red, _, blue, alpha = fastseg.cutout(red_on_blue, red_on_blue[..., 0] > 100)[4, 6].tolist()
    >>> red > 190, blue < 10, 90 < alpha < 110
    (True, True, True)
    """
    pixels, given, shape = _checked(image, mask, channel_axis)
    return cut_out(pixels, given, ends_in_alpha(pixels)).reshape(*shape, 4)


def cut_out(pixels: Array, mask: Array, has_alpha: bool) -> Array:
    """`cutout`, for (z, y, x, channel) and a mask of (z, y, x)."""
    seen = flattened(pixels) if has_alpha else pixels[..., :3]
    photo = as_rgb(as_photo(seen))
    result = np.zeros((*mask.shape, 4), photo.dtype)
    for own_photo, alpha, own_result in zip(photo, find_alpha(seen, mask), result, strict=True):
        fill_cutout(own_photo, alpha, own_result)
    if np.ma.is_masked(pixels):
        result[np.ma.getmaskarray(pixels).any(axis=-1)] = 0
    if has_alpha:
        opacity = at_depth(pixels[..., -1], photo.dtype)
        is_thinner = opacity < result[..., 3]
        result[is_thinner, :3] = as_rgb(at_depth(pixels[is_thinner, :-1], photo.dtype)) * (
            opacity[is_thinner, None] > 0
        )
        result[is_thinner, 3] = opacity[is_thinner]
    return result


def _checked(image: ArrayLike, mask: ArrayLike, channel_axis: ChannelAxis) -> tuple[Array, Array, Shape]:
    given = as_numbers("mask", mask)
    _, axis = spatial_layout(as_image(image).shape, channel_axis, given.shape)
    pixels, shape = check_image(image, axis)
    if given.shape != shape:
        raise ValueError(f"mask has shape {given.shape}, but the image's pixels have shape {shape}: they must match")
    return pixels, given.reshape(pixels.shape[:3]), shape
