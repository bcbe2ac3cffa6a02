"""Images as a viewer shows them."""

import numpy as np

from ..arrays import Array
from ..photos import flattened
from .formats import read_header, read_raster
from .raster import FilePath, Header, shown_in


def read_image(path: FilePath) -> Array:
    """Read an image or a volume, upright and at its full depth.

    Takes JPEG, PNG, TIFF, WebP, BMP, GIF, AVIF, HEIC, NIfTI, NRRD, MetaImage, `.npy`, and a DICOM file or a folder
    with one series. Palettes and other colour spaces become RGB. Transparent parts are shown on white, or on black
    if the picture is nearly white itself. Pixels that the file declares to hold no data are masked.

    Returns an array of shape (rows, cols), or (slices, rows, cols) for a volume, with a last axis for any
    channels. NIfTI keeps nibabel's order of axes. Raises `ValueError`, naming the file, if it is damaged.

    >>> import fastseg, importlib.resources
    >>> fastseg.read_image(importlib.resources.files("skimage") / "data/coffee.png").shape
    (400, 600, 3)
    """
    pixels, has_alpha, no_data = read_shown(path)
    image = flattened(pixels) if has_alpha else pixels
    image = np.require(image[..., 0] if has_alpha and image.shape[-1] == 1 else image, requirements="W")
    if no_data is None or not no_data.any():
        return image
    return np.ma.masked_array(image, np.broadcast_to(no_data.T, image.T.shape).T.copy())


def read_shown(path: FilePath) -> tuple[Array, bool, Array | None]:
    """A file's colours, whether their last channel is alpha, and the pixels that hold no data."""
    raster = read_raster(path)
    if raster.palette is not None:
        pixels = shown_in(raster.palette, raster.pixels)
        return pixels, pixels.ndim > raster.pixels.ndim and pixels.shape[-1] != 3, raster.no_data
    return raster.lookup(raster.pixels) if raster.lookup else raster.pixels, raster.has_alpha, raster.no_data


def read_spacing(path: FilePath) -> tuple[float, ...] | None:
    """Read the voxel size from a TIFF's or a scan's header, for the option `spacing`.

    Returns one number for each spatial axis of `read_image(path)`, or None if the file does not say.

    >>> import fastseg, numpy as np, tempfile, tifffile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     stack, notes = np.zeros((5, 8, 8), np.uint8), {"axes": "ZYX", "spacing": 3.0}
    ...     _ = tifffile.imwrite(f"{folder}/stack.tif", stack, imagej=True, resolution=(2, 2), metadata=notes)
    ...     fastseg.read_spacing(f"{folder}/stack.tif")
    (3.0, 0.5, 0.5)
    """
    return read_header(path).spacing


def channel_axis_of(image: Array, header: Header) -> int | str | None:
    """That of an image from `read_image`, or "auto" if its file does not say."""
    if not header.names_axes:
        return "auto"
    return -1 if image.ndim > len(header.shape) else None


def image_views(image: Array, channel_axis: int | None, header: Header | None) -> list[Array]:
    """The ways to take an image, each with channels last. Three axes may be a volume's, unless its file says not."""
    if image.ndim < 2:
        raise TypeError(f"image must be the array that read_image returns, not one of shape {image.shape}")
    if channel_axis is None or image.ndim == 2:
        return [image[..., None]]
    has_channels = image.ndim > 3 or (header is not None and header.channels > 1)
    return [image[..., None]] * (not has_channels) + [np.moveaxis(image, channel_axis, -1)]
