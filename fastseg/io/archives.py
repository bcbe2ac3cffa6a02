"""NumPy `.npz` archives with no pickles."""

import zipfile
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .formats import FAMILIES, extension
from .output import check_output, replacing
from .raster import FilePath

DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, AttributeError, NotImplementedError
"""What reading raises if a file is cut short, or holds something else."""


def check_archive(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Any name but an image's will do, so that a slip of the hand cannot write over one."""
    check_output(path, [".npz"] if extension(path) in FAMILIES else [extension(path)], inputs)


def write_archive(path: FilePath, members: Mapping[str, Any]) -> None:
    """The file is replaced wholly or not at all."""
    check_archive(path)
    # As `savez_compressed` does, but in half the time: an editor saves while its user draws.
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, value in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(value), allow_pickle=False)
