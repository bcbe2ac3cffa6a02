"""A DICOM file, or a folder with one series, through SimpleITK. Axes are (slices, rows, cols)."""

from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from ..geometry import voxel_size
from ..raster import Header, Raster, Unusable
from . import FAMILIES, extension
from .itk import affine_of, open_reader

_UNEVEN = 0.1  # of the step between slices, by which one may be off. Positions are written with few digits


def _readers(path: Path) -> list[Any]:
    """One for each file, in the order of their positions."""
    if not path.is_dir():
        return [open_reader(path, "GDCMImageIO")]
    series = sitk.ImageSeriesReader.GetGDCMSeriesIDs(str(path))
    if len(series) != 1:
        raise Unusable(f"it is a folder with {len(series) or 'no'} DICOM series; give a file, or a folder with one")
    files = [Path(name) for name in sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(path), series[0])]
    named = {file.name for file in path.glob("[!.]*") if FAMILIES.get(extension(file)) == "dicom"}
    if broken := named - {file.name for file in files}:
        raise Unusable(f"its file {min(broken)} is corrupt, or holds no image")
    return [open_reader(file, "GDCMImageIO") for file in files]


def read_header(path: Path) -> Header:
    readers = _readers(path)
    affine, (width, height, depth) = affine_of(readers[0]), readers[0].GetSize()
    if len(readers) > 1:
        if {reader.GetSize() for reader in readers} != {(width, height, 1)}:
            raise Unusable("its files are not single slices of one size; give one of them")
        # ITK's own reader of series would space any slices evenly, and ignore a tilted gantry.
        origins = np.array([affine_of(reader)[:3, 3] for reader in readers])
        depth, affine[:3, 0] = len(readers), (origins[-1] - origins[0]) / (len(readers) - 1)
        if not np.abs(np.diff(origins, axis=0) - affine[:3, 0]).max() < _UNEVEN * np.linalg.norm(affine[:3, 0]):
            raise Unusable("its slices are not evenly spaced: some are missing, repeated or from another scan")
    channels = readers[0].GetNumberOfComponents()
    return Header((depth, height, width), channels, spacing=voxel_size(affine, 3), unit="mm", affine=affine)


def decode(path: Path) -> Raster:
    # File by file, since each has its own slope, and with that its own dtype.
    pixels = np.concatenate([sitk.GetArrayFromImage(reader.Execute()) for reader in _readers(path)])
    return Raster(pixels, has_channels=pixels.ndim == 4, is_colour=pixels.ndim == 4, verbatim=True)
