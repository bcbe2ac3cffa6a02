"""The image with its labels drawn over it."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..palette import display_color
from ..photos import as_rgb, stretched
from .labels import as_labels, distinct
from .output import check_output
from .pictures import channels_last, write_picture
from .raster import FilePath

OVERLAY_EXTENSIONS = (".png", ".webp", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp")


def write_overlay(
    path: FilePath,
    image: ArrayLike,
    labels: ArrayLike,
    *,
    scribbles: ArrayLike | None = None,
    opacity: float = 0.4,
) -> None:
    """Write the image with each label tinted and outlined, and any `scribbles` on top, atomically.

    `image` has the shape of `labels`, with any channels last. The file is 8-bit RGB: PNG, JPEG, WebP, BMP or
    TIFF, and for a volume TIFF.

    >>> import fastseg, numpy as np, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fastseg.write_overlay(f"{folder}/overlay.png", np.eye(8), np.tri(8) + 1)
    ...     fastseg.read_image(f"{folder}/overlay.png").shape
    (8, 8, 3)
    """
    check_output(path, OVERLAY_EXTENSIONS)
    if not 0 <= opacity <= 1:
        raise ValueError(f"opacity must be from 0 to 1, not {opacity}")
    labels = as_labels(labels)
    pixels = as_rgb(channels_last(image, labels.shape))
    picture = np.asarray(pixels) if pixels.dtype == np.uint8 else stretched(pixels)
    share = (labels != 0)[..., None] * np.uint16(round(256 * opacity))
    picture = ((picture * (256 - share) + _colors(labels) * share + 128) >> 8).astype(np.uint8)
    line_width = 1 + max(labels.shape[-2:]) // 1500
    picture[_outline(labels, line_width)] = 255
    if scribbles is not None:
        marks = as_labels(scribbles, "scribbles")
        if marks.shape != labels.shape:
            raise ValueError(f"scribbles have shape {marks.shape}, but labels {labels.shape}; they must match")
        picture[_outline(marks, line_width)] = 255
        if marks.any():
            picture[marks != 0] = _colors(marks[marks != 0])
    write_picture(path, picture)


def _colors(labels: Array) -> Array:
    values = distinct(labels)
    colors = np.array([display_color(label) for label in values.tolist()], np.uint8)
    return colors.take(values.searchsorted(labels), axis=0)


def _outline(labels: Array, width: int) -> Array:
    """The pixels of each slice that lie within `width` of a higher label."""
    outline = np.zeros(labels.shape, bool)
    for values, edges in ((labels, outline), (labels.swapaxes(-1, -2), outline.swapaxes(-1, -2))):
        edges[..., :-width] |= values[..., :-width] < values[..., width:]
        edges[..., width:] |= values[..., width:] < values[..., :-width]
    return outline
