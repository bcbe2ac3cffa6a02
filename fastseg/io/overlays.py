"""The image with its labels drawn over it."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..photos import as_rgb, stretched
from .labels import as_labels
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
    from ..render.tint import tint  # Numba is slow to import, and most of `io` needs none

    check_output(path, OVERLAY_EXTENSIONS)
    if not 0 <= opacity <= 1:
        raise ValueError(f"opacity must be from 0 to 1, not {opacity}")
    labels = as_labels(labels)
    pixels = as_rgb(channels_last(image, labels.shape))
    picture = np.array(pixels if pixels.dtype == np.uint8 else stretched(pixels), order="C")
    tint(picture, labels, opacity)
    line_width = 1 + max(labels.shape[-2:]) // 1500
    _draw_outline(picture, labels, line_width)
    if scribbles is not None:
        marks = as_labels(scribbles, "scribbles")
        if marks.shape != labels.shape:
            raise ValueError(f"scribbles have shape {marks.shape}, but labels {labels.shape}; they must match")
        _draw_outline(picture, marks, line_width)
        tint(picture, marks, 1)
    write_picture(path, picture)


def _draw_outline(picture: Array, labels: Array, width: int) -> None:
    """In white, on the pixels of each slice that lie within `width` of a higher label."""
    outline = np.zeros(labels.shape, bool)
    for values, edges in ((labels, outline), (labels.swapaxes(-1, -2), outline.swapaxes(-1, -2))):
        edges[..., :-width] |= values[..., :-width] < values[..., width:]
        edges[..., width:] |= values[..., width:] < values[..., :-width]
    picture.reshape(-1, 3)[np.flatnonzero(outline)] = 255
