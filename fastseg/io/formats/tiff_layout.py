"""Which of a TIFF's pages are the image, and what their axes are."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Shape
from ..raster import Unusable

_CHANNEL_AXES = "CS"
_EXTRAS = ("thumbnail", "label", "macro", "overview", "preview")  # names of a slide's other pictures
_THUMBNAIL = 4  # times smaller, from which an unnamed picture of the same proportions is one


class Layout(NamedTuple):
    series: list[Any]
    axes: str
    shape: Shape

    @property
    def page(self) -> Any:
        return self.series[0].keyframe

    @property
    def channel_axes(self) -> list[int]:
        return [index for index, axis in enumerate(self.axes) if axis in _CHANNEL_AXES]

    @property
    def spatial(self) -> Shape:
        return tuple(length for axis, length in zip(self.axes, self.shape, strict=True) if axis not in _CHANNEL_AXES)


def find_layout(file: Any) -> Layout:
    series = [part for part in file.series if not _is_extra(part)] or file.series
    largest = max((part.keyframe for part in series), key=lambda page: page.size)
    series = [part for part in series if not _is_thumbnail(part.keyframe, largest)]
    axes, shape = series[0].axes, series[0].shape
    if len(series) > 1:  # a stack that was saved a page at a time has a series for each
        kinds = {(part.shape, part.dtype, part.keyframe.photometric) for part in series}
        if file.is_ome or len(kinds) > 1 or any(len(part) > 1 for part in series):
            raise Unusable(f"it holds {len(series)} separate images; save the one to segment by itself")
        axes, shape = "Z" + axes, (len(series), *shape)
    # A volume may be one slice deep, so its axes of length one go only if there are too many.
    spare = _CHANNEL_AXES if len(Layout(series, axes, shape).spatial) <= 3 else axes.replace("YX", "")
    kept = [index for index, axis in enumerate(axes) if shape[index] > 1 or axis not in spare]
    return Layout(series, "".join(axes[index] for index in kept), tuple(shape[index] for index in kept))


def _is_extra(part: Any) -> bool:
    return part.keyframe.is_reduced or part.keyframe.is_mask or part.name.lower().partition(" ")[0] in _EXTRAS


def _is_thumbnail(page: Any, largest: Any) -> bool:
    ratio = largest.imagewidth / page.imagewidth
    return ratio >= _THUMBNAIL and abs(largest.imagelength / ratio - page.imagelength) < 2


def check_complete(file: Any, layout: Layout) -> None:
    """Of a stack that is cut short, tifffile returns the pages that are left, or fills in zeros."""
    handle = file.filehandle
    handle.seek(file.pages.next_page_offset)
    if handle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize):
        raise EOFError("its list of pages breaks off")
    planes = math.prod(layout.shape) // layout.page.size
    if file.is_imagej and file.imagej_metadata.get("images", 0) > planes:
        raise EOFError("some of its planes are missing")
    if file.is_ome and (missing := sum(page is None for page in layout.series[0])):
        raise Unusable(f"{missing} of its {planes} planes are missing; keep all the files of an OME-TIFF together")


def check_one_palette(layout: Layout) -> None:
    """tifffile takes a stack's palette from its first page."""
    pages = (page.aspage() for part in layout.series for page in part)
    if any(page.colormap is not None and not np.array_equal(page.colormap, layout.page.colormap) for page in pages):
        raise Unusable("its pages have different palettes; save it as RGB, or with one palette")
