"""The images of a folder, by name."""

import os
import unicodedata
from pathlib import Path

from .formats import FAMILIES, extension

# What lies beside images and is none. Any other file may be one, and so is reported if it cannot be read.
_SIDECARS = {".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".yaml", ".yml", ".log", ".ini", ".db", ".html"}
_SIDECARS |= {".xmp", ".aae", ".tfw", ".jgw", ".pgw", ".prj", ".ovr", ".npz", ".py", ".ipynb", ".zip", ".xlsx"}
_DETACHED = {".raw", ".zraw"}  # a MetaImage's or NRRD's pixels, if its header is there
_NOTES = {"readme", "license", "licence", "dicomdir"}


def stem_of(path: Path) -> str:
    return path.name if path.is_dir() else path.name[: len(path.name) - len(extension(path))]


def candidates(namesakes: list[Path]) -> list[Path]:
    """A file of an unknown format counts only if no known one has its name, and then fails in its turn."""
    return [path for path in namesakes if extension(path) in FAMILIES or path.is_dir()] or namesakes


def only(namesakes: list[Path]) -> Path:
    first, *others = candidates(namesakes)
    if others:
        raise ValueError(f"{first} and {others[0]} share a name; rename one")
    return first


def is_series(folder: Path) -> bool:
    """Whether a folder is one DICOM image, and not a folder of images."""
    kinds = {FAMILIES.get(extension(path)) for path in folder.glob("[!.]*")}
    return _may_be_image(folder) and kinds <= {"dicom", None}


def by_stem(folder: Path) -> dict[str, list[Path]]:
    """Its files, and its folders of DICOM, but for hidden ones and those that are known to be no images."""
    listing: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(".") and _may_be_image(path):
            listing.setdefault(key_of(path), []).append(path)
    return listing


def key_of(path: Path) -> str:
    """macOS stores an accent apart from its letter, and other systems do not."""
    return unicodedata.normalize("NFC", stem_of(path))


def _may_be_image(path: Path) -> bool:
    if path.is_dir():
        return os.access(path, os.R_OK) and any(map(_is_named_as_dicom, path.iterdir()))
    if extension(path) in _DETACHED:
        return not any(path.with_suffix(header).exists() for header in (".mhd", ".nhdr"))
    return extension(path) not in _SIDECARS and path.name.lower() not in _NOTES


def _is_named_as_dicom(path: Path) -> bool:
    """Scanners also write names with no extension, or with numbers between dots."""
    is_bare = not extension(path).strip(".0123456789") and path.name[-1].isdigit() and path.is_file()
    return is_bare or FAMILIES.get(extension(path)) == "dicom"
