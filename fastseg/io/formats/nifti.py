"""NIfTI, through nibabel. Axes stay in the file's order, as in nibabel."""

from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ...arrays import Array
from ..geometry import scan_affine
from ..raster import Header, Raster, Unusable

_UNITS = {"mm": "mm", "micron": "um", "meter": "m"}


def read_header(path: Path) -> Header:
    image: Any = nibabel.load(path)
    shape, extra = image.shape[:3], [length for length in image.shape[3:] if length > 1]
    if len(extra) > 1:
        raise Unusable(f"its shape, {image.shape}, is a series of volumes with channels; save one of them")
    channels = extra[0] if extra else len(image.get_data_dtype().names or [0])
    spacing = tuple(float(str(zoom)) for zoom in image.header.get_zooms()[:3])  # 0.7, not 0.699999988
    unit = _UNITS.get(image.header.get_xyzt_units()[0])
    has_code = image.header["qform_code"] or image.header["sform_code"]  # or nibabel makes up an affine
    is_placed = has_code and abs(np.linalg.det(image.affine)) > 0
    return Header(shape, channels, spacing=spacing, unit=unit, affine=image.affine if is_placed else None, nifti=image)


def decode(path: Path) -> Raster:
    image: Any = nibabel.load(path, mmap=False)
    with nibabel.openers.ImageOpener(str(path)) as file:  # read to the end, where gzip keeps its checksum
        pixels = np.asarray(type(image).from_bytes(file.read()).dataobj)
    if is_colour := bool(pixels.dtype.names):
        pixels = structured_to_unstructured(pixels)
    pixels = pixels.reshape(*image.shape[:3], -1)
    if pixels.shape[-1] == 1:
        return Raster(pixels[..., 0], verbatim=True)
    return Raster(pixels, has_channels=True, is_colour=is_colour, stored_axis=-1, verbatim=True)


def encode_labels(path: Path, labels: Array, like: Header | None) -> None:
    labels = labels.astype(np.min_scalar_type(labels.max()), copy=False)
    if like and like.nifti:
        image = type(like.nifti)(labels, like.nifti.affine, like.nifti.header, dtype=labels.dtype)
        image.header["cal_min"] = image.header["cal_max"] = 0
        image.header.extensions.clear()
    else:
        kind = nibabel.Nifti1Image if max(labels.shape) < 2**15 else nibabel.Nifti2Image
        image = kind(labels, scan_affine(like), dtype=labels.dtype)
        image.header.set_xyzt_units(next((name for name in _UNITS if like and like.unit == _UNITS[name]), None))
    image.header.set_intent("label")
    nibabel.save(image, path)
