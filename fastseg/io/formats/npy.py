"""NumPy's own format."""

from pathlib import Path

import numpy as np

from ...arrays import Array
from ..raster import Header, Raster, without_ones

_MOST_AXES = 4


def read_header(path: Path) -> Header:
    shape = np.lib.format.open_memmap(path, "r").shape
    return Header(shape if len(shape) <= _MOST_AXES else without_ones(shape), names_axes=False)


def decode(path: Path) -> Raster:
    return Raster(np.load(path).reshape(read_header(path).shape), verbatim=True)


def encode_labels(path: Path, labels: Array, like: Header | None) -> None:
    with path.open("wb") as file:
        np.save(file, labels)
