"""A TIFF's voxel size, which OME, ImageJ and plain TIFF each keep in their own place, and its georeference."""

import unicodedata
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ...arrays import Array
from ..raster import CENTIMETRE, INCH, Header, Resolution

_MICRONS = {"pm": 1e-6, "Å": 1e-4, "nm": 1e-3, "um": 1.0, "mm": 1e3, "cm": 1e4, "inch": 25_400, "m": 1e6}
_SPELLINGS = {"μm": "um", "micron": "um", "micrometer": "um", "nanometer": "nm", "millimeter": "mm", "meter": "m"}
_SPELLINGS |= {"å": "Å", "a": "Å", "angstrom": "Å", "in": "inch", "inche": "inch"}
_OME_SPELLINGS = {"um": "µm", "inch": "in"}

_SCALE, _TIE_POINTS, _MATRIX, _KEYS = 33550, 33922, 34264, 34735
_GEOTAGS = (_SCALE, _TIE_POINTS, _MATRIX, _KEYS, 34736, 34737, 50844)  # the keys' numbers and text; RPCs
_PIXEL_IS_POINT = 2

Spacing = tuple[float, ...]


def read_spacing(file: Any, page: Any, ndim: int) -> tuple[Spacing | None, str | None]:
    """The size of a voxel along each axis, and its unit, which is that of x, where the file gives them."""
    sizes, names = _from_ome(file) if file.is_ome else _from_tags(file, page)
    sizes, units = sizes[-ndim:], [_unit(name) for name in names[-ndim:]]
    if len(sizes) != ndim or not all(size > 0 for size in sizes):
        return None, None
    microns = _MICRONS.get(units[-1])
    scales = [_MICRONS.get(unit, microns) / microns if microns else 1 for unit in units]
    return tuple(float(f"{size * scale:.12g}") for size, scale in zip(sizes, scales, strict=True)), units[-1] or None


def _unit(name: Any) -> str:
    text = str(name or "").encode("ascii", "backslashreplace").decode("unicode_escape")  # ImageJ writes \\u00B5m
    text = unicodedata.normalize("NFKC", text).lower()
    return _SPELLINGS.get(text.removesuffix("s"), text)


def _from_ome(file: Any) -> tuple[list[float], list[Any]]:
    pixels = ElementTree.fromstring(file.ome_metadata).findall(".//{*}Pixels")[0].attrib
    sizes = [float(pixels.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
    return sizes, [pixels.get(f"PhysicalSize{axis}Unit", "um") for axis in "ZYX"]


def _from_tags(file: Any, page: Any) -> tuple[list[float], list[Any]]:
    fractions = [page.tags.valueof(f"{axis}Resolution") or (1, 1) for axis in "YX"]
    sizes = [length / count if count else 0 for count, length in fractions]
    notes = file.imagej_metadata or (file.shaped_metadata or [{}])[0]
    if isinstance(notes.get("spacing"), int | float) or (file.is_imagej and notes.get("unit")):
        units = [notes.get(f"{axis}unit", notes.get("unit")) for axis in "zyx"]
        return [abs(notes.get("spacing", 1)), *sizes], units  # ImageJ leaves out a spacing of 1
    unit = {INCH: "inch", CENTIMETRE: "cm"}.get(page.tags.valueof("ResolutionUnit"))
    return (sizes if sizes != [1, 1] else []), [unit, unit]


def plain_resolution(file: Any, page: Any) -> Resolution | None:
    across, down, unit = (page.tags.valueof(name) for name in ("XResolution", "YResolution", "ResolutionUnit"))
    if file.is_imagej or file.is_ome or None in (across, down) or 0 in (*across, *down):
        return None
    return Resolution(across[0] / across[1], down[0] / down[1], unit or INCH).upright(page.tags.valueof("Orientation"))


def georeference(page: Any) -> tuple[Array | None, tuple[Any, ...]]:
    """A GeoTIFF's affine, if it is one, and its tags as tifffile writes them."""
    tags = {tag.code: tag for tag in page.tags if tag.code in _GEOTAGS}
    values = {code: tag.value.encode() if isinstance(tag.value, str) else tag.value for code, tag in tags.items()}
    written = tuple((code, tag.dtype, tag.count, values[code], True) for code, tag in tags.items())
    affine = np.eye(4)
    if _MATRIX in tags:
        affine[:2] = np.reshape(tags[_MATRIX].value, (4, 4))[:2, [1, 0, 2, 3]]
    elif _SCALE in tags and _TIE_POINTS in tags:
        (across, down, *_), (column, row, _, east, north, *_) = tags[_SCALE].value, tags[_TIE_POINTS].value
        affine[:2] = (0, across, 0, east - column * across), (-down, 0, 0, north + row * down)
    else:
        return None, written
    if (page.geotiff_tags or {}).get("GTRasterTypeGeoKey") != _PIXEL_IS_POINT:
        affine[:, 3] = affine @ (0.5, 0.5, 0, 1)
    return affine, written


def plain_options(like: Header | None) -> dict[str, Any]:
    """What `tifffile.imwrite` needs to repeat a file's resolution and georeference."""
    options: dict[str, Any] = {}
    if like and like.resolution:
        options |= {"resolution": like.resolution[:2], "resolutionunit": like.resolution.unit}
    if like and like.geotags:
        options["extratags"] = like.geotags
    return options


def spacing_options(labels: Array, spacing: Spacing, unit: str | None) -> dict[str, Any]:
    """What `tifffile.imwrite` needs to record a voxel size: ImageJ's way, or past 16 bits OME's."""
    axes = "ZYX"[-labels.ndim :]
    metadata: dict[str, Any] = {"axes": axes}
    is_thin = 1 in labels.shape  # both would lose that axis, which tifffile's own notes keep
    if labels.itemsize > 2 and not is_thin:
        for axis, size in zip(axes, spacing, strict=True):
            metadata[f"PhysicalSize{axis}"] = size
            metadata[f"PhysicalSize{axis}Unit"] = _OME_SPELLINGS.get(unit or "", unit or "pixel")
        return {"ome": True, "metadata": metadata}
    if labels.ndim == 3:
        metadata["spacing"] = spacing[0]
    if unit:
        metadata["unit"] = "".join(letter if letter.isascii() else f"\\u{ord(letter):04X}" for letter in unit)
    return {"imagej": not is_thin, "resolution": (1 / spacing[-1], 1 / spacing[-2]), "metadata": metadata}
