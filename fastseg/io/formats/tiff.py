"""TIFF, with ImageJ's and OME's axes, through tifffile."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from ...arrays import Array
from ...photos import ends_in_alpha, full_scale, in_dtype
from ..raster import SIGNATURE, TURNED, UPRIGHT, Header, Raster, Unusable, shown_in, upright
from .pillow import opened
from .tiff_geometry import georeference, plain_options, plain_resolution, read_spacing, spacing_options
from .tiff_layout import Layout, check_complete, check_one_palette, find_layout

_JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
_ALPHAS = ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))
_NOT_RGB = (PHOTOMETRIC.YCBCR, PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB, PHOTOMETRIC.ITULAB, PHOTOMETRIC.LOGLUV)
_COLOUR = (PHOTOMETRIC.RGB, PHOTOMETRIC.SEPARATED, *_NOT_RGB)


def read_header(path: Path) -> Header:
    with tifffile.TiffFile(path) as file:
        layout = find_layout(file)
        page, shape = layout.page, layout.spatial
        channels = math.prod(layout.shape) // max(1, math.prod(shape))
        spacing, unit = read_spacing(file, page, len(shape))
        if page.tags.valueof("Orientation") in TURNED:
            shape = (*shape[:-2], *shape[:-3:-1])
            spacing = spacing and (*spacing[:-2], *spacing[:-3:-1])
        affine, geotags = georeference(page) if len(shape) == 2 else (None, ())
        return Header(
            shape,
            channels,
            names_axes=channels > 1 or "Q" not in layout.axes,
            has_alpha=tuple(page.extrasamples) in _ALPHAS,
            is_upright=page.tags.valueof("Orientation") in UPRIGHT,
            spacing=spacing,
            unit=unit,
            affine=affine,
            geotags=geotags,
            resolution=plain_resolution(file, page),
            profile=page.tags.valueof("InterColorProfile"),
        )


def decode(path: Path) -> Raster:
    with tifffile.TiffFile(path) as file:
        layout = find_layout(file)
        check_complete(file, layout)
        page, has_channels = layout.page, bool(layout.channel_axes)
        orientation = page.tags.valueof("Orientation")
        if page.photometric in _NOT_RGB and not _is_plain_jpeg(page):
            pixels = _converted(path, layout)
        else:
            pixels = upright(_samples(layout), orientation, has_channels)
        no_data = _no_data(file, page, pixels, has_channels)
        pixels = _straight(pixels, page) if has_channels else pixels

        is_tagged = has_channels and tuple(page.extrasamples) in _ALPHAS and pixels.shape[-1] in (2, 4)
        # Writers tag a microscope's fourth channel as alpha by default.
        has_alpha = is_tagged and (_is_premultiplied(page) or ends_in_alpha(pixels) or not pixels[..., -1].any())
        palette = _palette(layout) if page.photometric == PHOTOMETRIC.PALETTE and not has_channels else None
        is_measured = file.is_imagej or file.is_ome or page.is_geotiff  # then a palette only colours the values
        return Raster(
            pixels,
            has_channels,
            is_colour=is_tagged or (has_channels and page.photometric in _COLOUR),
            has_alpha=has_alpha,
            stored_axis=layout.channel_axes[0] if len(layout.channel_axes) == 1 else None,
            palette=None if is_measured else palette,
            lookup=_lookup(page, palette if is_measured else None, has_alpha),
            no_data=no_data,
            lossy=page.compression in _JPEG,
            verbatim=page.software == SIGNATURE,
        )


def _is_plain_jpeg(page: Any) -> bool:
    """Whether tifffile's decoder turns it into RGB."""
    return page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEG and page.axes == "YXS"


def _converted(path: Path, layout: Layout) -> Array:
    """Upright RGB from another colour space, by Pillow."""
    page = layout.page
    is_plain = layout.axes == "YXS" and (page.bitspersample, page.samplesperpixel) == (8, 3)
    if not is_plain or page.photometric not in (PHOTOMETRIC.YCBCR, PHOTOMETRIC.CIELAB):
        raise Unusable(f"its colours are {page.photometric.name}, which is read only in plain 8-bit photos; save RGB")
    with opened(path, ["TIFF"]) as image:
        image.seek(page.index)
        return np.asarray(image.convert("RGB"))


def _samples(layout: Layout) -> Array:
    parts, axes = [part.asarray() for part in layout.series], layout.channel_axes
    pixels = (np.stack(parts) if len(parts) > 1 else parts[0]).reshape(layout.shape)
    if axes:
        pixels = np.moveaxis(pixels, axes, range(-len(axes), 0)).reshape(*layout.spatial, -1)
    is_bilevel = pixels.dtype == bool
    return pixels * np.uint8(1 if layout.page.photometric == PHOTOMETRIC.PALETTE else 255) if is_bilevel else pixels


def _is_premultiplied(page: Any) -> bool:
    return tuple(page.extrasamples) == (EXTRASAMPLE.ASSOCALPHA,)


def _straight(pixels: Array, page: Any) -> Array:
    """Neither premultiplied nor in inks."""
    white = np.float32(full_scale(pixels))
    if _is_premultiplied(page):
        alpha = pixels[..., -1:]
        colours = pixels[..., :-1] * (white / np.where(alpha > 0, alpha, white))
        pixels = np.concatenate([in_dtype(colours, pixels.dtype), alpha], axis=-1)
    if page.photometric == PHOTOMETRIC.SEPARATED and page.samplesperpixel >= 4:
        paper = 1 - pixels[..., :4] / white
        alpha = pixels[..., 4:5] if tuple(page.extrasamples) in _ALPHAS else pixels[..., :0]
        pixels = np.concatenate([in_dtype(paper[..., :3] * paper[..., 3:] * white, pixels.dtype), alpha], axis=-1)
    return pixels


def _no_data(file: Any, page: Any, pixels: Array, has_channels: bool) -> Array | None:
    """The pixels that GDAL's no-data value, or its mask page, leaves out."""
    if text := page.tags.valueof("GDAL_NODATA"):
        value = float(text.replace(",", "."))
        flags = np.isnan(pixels) if np.isnan(value) else pixels == value
        # A photo's 0 or 255 in one band is only a strong colour, but -9999 there is no measurement.
        return (np.all if pixels.dtype.kind == "u" else np.any)(flags, axis=-1) if has_channels else flags
    shape = pixels.shape[:-1] if has_channels else pixels.shape
    masks = [part for part in file.series if part.keyframe.is_mask and part.keyframe is not page]
    return next((part.asarray() == 0 for part in masks if part.shape == shape), None)


def _palette(layout: Layout) -> Array:
    check_one_palette(layout)
    colors = layout.page.colormap.T
    colors = colors >> 8 if colors.max() > 255 else colors
    return np.pad(colors, ((0, 0), (0, 1)), constant_values=255).astype(np.uint8, order="C")


def _lookup(page: Any, palette: Array | None, has_alpha: bool) -> Callable[[Array], Array] | None:
    if palette is not None:
        return partial(shown_in, palette)
    return partial(_inverted, has_alpha) if page.photometric == PHOTOMETRIC.MINISWHITE else None


def _inverted(has_alpha: bool, pixels: Array) -> Array:
    inverted = ~pixels if pixels.dtype.kind in "iu" else -pixels
    if has_alpha:
        inverted[..., -1] = pixels[..., -1]
    return inverted


def encode_labels(path: Path, labels: Array, like: Header | None) -> None:
    options = plain_options(like)
    if like and like.spacing and (len(like.spacing) == 3 or not options):
        labels = labels.astype(np.min_scalar_type(labels.max()), copy=False)
        options = spacing_options(labels, like.spacing, like.unit)
    tifffile.imwrite(path, labels, photometric="minisblack", compression="zlib", software=SIGNATURE, **options)
