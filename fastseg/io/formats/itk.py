"""NRRD and MetaImage, through SimpleITK. Axes are (z, y, x), as in its arrays."""

from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from ...arrays import Array
from ..geometry import scan_affine, voxel_size
from ..raster import Header, Raster, Unusable
from . import extension

_CODECS = {".nrrd": "NrrdImageIO", ".nhdr": "NrrdImageIO", ".mha": "MetaImageIO", ".mhd": "MetaImageIO"}
_RAS_OR_LPS = np.diag([-1.0, -1, 1, 1])  # ITK's world is LPS


def open_reader(path: Path, codec: str) -> Any:
    reader: Any = sitk.ImageFileReader()
    reader.SetImageIO(codec)
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    return reader


def affine_of(reader: Any) -> Array:
    count = reader.GetDimension()
    steps = np.reshape(reader.GetDirection(), (count, count)) * reader.GetSpacing()
    count = min(count, 3)
    affine = np.eye(4)
    affine[:count, :count] = steps[:count, :count][:, ::-1]
    affine[:count, 3] = reader.GetOrigin()[:count]
    return _RAS_OR_LPS @ affine


def read_header(path: Path) -> Header:
    reader = open_reader(path, _CODECS[extension(path)])
    shape, times = reader.GetSize()[:3][::-1], int(np.prod(reader.GetSize()[3:]))
    if times > 1 and reader.GetNumberOfComponents() > 1:
        raise Unusable("it is a series of volumes with channels; save one of them")
    is_default = not any(reader.GetOrigin()) and set(reader.GetSpacing()) == {1}
    is_default &= np.array_equal(reader.GetDirection(), np.eye(reader.GetDimension()).ravel())
    affine = affine_of(reader)
    channels, spacing = times * reader.GetNumberOfComponents(), voxel_size(affine, len(shape))
    return Header(shape, channels, spacing=spacing, unit="mm", affine=None if is_default else affine)


def decode(path: Path) -> Raster:
    image = open_reader(path, _CODECS[extension(path)]).Execute()
    pixels, shape = sitk.GetArrayFromImage(image), image.GetSize()[:3][::-1]
    if pixels.size == np.prod(shape):
        return Raster(pixels.reshape(shape), verbatim=True)
    if image.GetNumberOfComponentsPerPixel() == 1:  # times, which become channels as in a NIfTI
        pixels = np.moveaxis(pixels.reshape(-1, *shape), 0, -1)
    return Raster(pixels.reshape(*shape, -1), has_channels=True, stored_axis=-1, verbatim=True)


def encode_labels(path: Path, labels: Array, like: Header | None) -> None:
    image: Any = sitk.GetImageFromArray(labels.astype(np.min_scalar_type(labels.max()), copy=False), isVector=False)
    count = labels.ndim
    affine = _RAS_OR_LPS @ scan_affine(like)
    steps = affine[:count, :count][:, ::-1]
    is_placed = like and like.affine is not None and not like.geotags
    if is_placed and not affine[count:3, :count].any():  # ITK's 2-D images cannot leave their plane
        image.SetSpacing(np.linalg.norm(steps, axis=0).tolist())
        image.SetDirection((steps / image.GetSpacing()).ravel().tolist())
        image.SetOrigin(affine[:count, 3].tolist())
    elif like and like.spacing:
        image.SetSpacing(like.spacing[::-1])
    try:
        sitk.WriteImage(image, str(path), useCompression=True)
    except RuntimeError as error:
        raise OSError(str(error).splitlines()[-1]) from error
