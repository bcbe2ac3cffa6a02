"""One module a family of formats, each with `read_header`, `decode` and, if it can hold labels, `encode_labels`."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ...limits import MAX_CHANNELS, MAX_PIXELS
from ..raster import FilePath, Header, Raster, Unusable, size_text

FAMILIES = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".bmp", ".gif", ".avif"), "picture"),
    **dict.fromkeys((".heic", ".heif", ".hif"), "heic"),
    **dict.fromkeys((".tif", ".tiff"), "tiff"),
    **dict.fromkeys((".nii", ".nii.gz"), "nifti"),
    **dict.fromkeys((".nrrd", ".nhdr", ".mha", ".mhd"), "itk"),
    **dict.fromkeys((".dcm", ".dicom", ".ima"), "dicom"),
    ".npy": "npy",
}


def extension(path: FilePath) -> str:
    """A path's extension, in lower case."""
    name = os.fspath(path).lower()  # as text, since making a Path costs more than checking a small file
    return ".nii.gz" if name.endswith(".nii.gz") else os.path.splitext(name)[1]


def family_name(path: FilePath) -> str:
    return "dicom" if os.path.isdir(path) else FAMILIES.get(extension(path), "picture")


def family(path: FilePath) -> ModuleType:
    """The module for a path's format, imported only now."""
    try:
        return import_module(f".{family_name(path)}", __name__)
    except ModuleNotFoundError as error:
        package = str(error.name).replace("_", "-")
        raise ImportError(f"{path} needs {package}: pip install {package}") from error


def read_header(path: FilePath) -> Header:
    with _naming(path):
        return family(path).read_header(Path(path))


def read_raster(path: FilePath) -> Raster:
    """Decode a file whose header is within the limits, into the machine's byte order."""
    header = read_header(path)
    with _naming(path):
        _check_limits(header)
        raster: Raster = family(path).decode(Path(path))
        if raster.pixels.dtype.kind not in "biuf":
            raise Unusable(f"it holds {raster.pixels.dtype}, and only real numbers can be read")
    return replace(raster, pixels=raster.pixels.astype(raster.pixels.dtype.newbyteorder("="), copy=False))


def _check_limits(header: Header) -> None:
    shape, size = header.shape, size_text(header.shape)
    if not 2 <= len(shape) <= (3 if header.names_axes else 4) or 0 in shape:
        raise Unusable(f"its shape, {shape}, is neither an image's nor a volume's; save one of those")
    if math.prod(shape) > MAX_PIXELS:
        raise Unusable(f"its {size} pixels are past the limit of {MAX_PIXELS:,}; crop or shrink it")
    if header.channels > MAX_CHANNELS:
        raise Unusable(f"its {header.channels} channels are past the limit of {MAX_CHANNELS}; keep fewer")


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    """Name the file in whatever goes wrong while reading it."""
    if not os.path.isdir(path):
        Path(path).open("rb").close()  # the system's own error is the best one for a missing file
    try:
        yield
    except Unusable as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # on a damaged file, decoders raise anything from EOFError to KeyError
        raise ValueError(f"cannot read {path}: it is truncated or corrupt ({error})") from error
