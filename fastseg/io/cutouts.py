"""The objects on a transparent ground."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, as_volume
from ..photos import at_depth, ends_in_alpha, full_scale
from .formats import read_header
from .images import read_shown
from .labels import as_labels, likely_background
from .output import check_output
from .pictures import channels_last, write_picture
from .raster import FilePath

CUTOUT_EXTENSIONS = (".png", ".webp", ".tif", ".tiff")


def write_cutout(
    path: FilePath,
    image: ArrayLike,
    labels: ArrayLike,
    *,
    background: int | None = None,
    like: FilePath | None = None,
    unknown: ArrayLike | None = None,
) -> None:
    """Write `fastseg.cutout` of the objects, atomically, as PNG, WebP or TIFF, and for a volume TIFF.

    `image` has the shape of `labels`, with any channels last. Labels 0 and `background` are left out. With
    no `background` and no 0, it is the label that holds most of the frame. `like` is the file that the image was
    read from, whose colour profile, resolution and transparency are then kept. `unknown` marks where alpha is to be
    found, as a trimap's grey does; by default that is along the edge.

    >>> import fastseg, numpy as np, PIL.Image, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fastseg.write_cutout(f"{folder}/cutout.png", np.tri(8), np.tri(8) + 1, background=1)
    ...     np.array(PIL.Image.open(f"{folder}/cutout.png"))[[0, 7], [7, 0], 3].tolist()
    [0, 255]
    """
    from ..render.matting import cut_out  # Numba is slow to import, and most of `io` needs none

    check_output(path, CUTOUT_EXTENSIONS, [] if like is None else [like])
    labels = as_labels(labels)
    pixels = channels_last(image, labels.shape)
    has_alpha = ends_in_alpha(pixels)
    header = None if like is None else read_header(like)
    if like is not None and header and header.has_alpha and not has_alpha:
        shown, has_alpha, _ = read_shown(like)
        pixels = _with_transparency(pixels, channels_last(shown, labels.shape)) if has_alpha else pixels

    mask = labels != 0
    mask &= labels != (likely_background(labels) if background is None else background)
    if unknown is not None:
        mask = np.where(channels_last(unknown, labels.shape)[..., 0], np.uint8(128), mask * np.uint8(255))
    volume = as_volume(labels.shape)
    picture = cut_out(pixels.reshape(*volume, -1), mask.reshape(volume), has_alpha)
    write_picture(path, picture.reshape(*labels.shape, 4), header)


def _with_transparency(pixels: Array, shown: Array) -> Array:
    """Undo what reading did: the file's own colours where it is not opaque, and its alpha."""
    result = shown.copy()
    is_opaque = shown[..., -1:] == full_scale(shown)
    np.copyto(result[..., :-1], at_depth(pixels[..., : shown.shape[-1] - 1], shown.dtype), where=is_opaque)
    result[..., -1] = shown[..., -1] if shown[..., -1].any() else full_scale(shown)  # 0 throughout is padding
    return result
