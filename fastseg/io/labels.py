"""Label arrays: checking them, and writing them so that they read back exactly."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..palette import BLACK, WHITE
from .formats import extension, family, family_name, read_header
from .output import check_output, replacing
from .raster import FilePath, size_text

LABEL_EXTENSIONS = (".png", ".tif", ".tiff", ".nii", ".nii.gz", ".nrrd", ".mha", ".npy")

_LABEL_FORMATS = {"tiff": "tif", "nifti": "nii.gz", "itk": "nrrd", "dicom": "nrrd", "npy": "npy"}
_METAIMAGE = (".mha", ".mhd")


def label_format(image: FilePath) -> str:
    """The extension, without its dot, that keeps what an image's own format does."""
    return "mha" if extension(image) in _METAIMAGE else _LABEL_FORMATS.get(family_name(image), "png")


def picture_format(image: FilePath) -> str:
    """Likewise for an overlay or a cut-out."""
    return "png" if label_format(image) == "png" else "tif"


def write_labels(path: FilePath, labels: ArrayLike, like: FilePath | None = None) -> None:
    """Write labels of shape (rows, cols) or (slices, rows, cols), atomically and without loss.

    The extension chooses the format: `.png` (a palette, or 16-bit grey past 255), `.tif`, `.nii`, `.nii.gz`,
    `.nrrd`, `.mha` or `.npy`. All but the first and the last take the voxel size of the file `like`. A scan takes a
    scan's origin and axes too, and a TIFF a GeoTIFF's georeference.
    Raises `ValueError` for a format that would change the labels. `read_scribbles` reads them back.

    >>> import fastseg, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fastseg.write_labels(f"{folder}/labels.png", [[7, 7, 200]])
    ...     fastseg.read_scribbles(f"{folder}/labels.png").tolist()
    [[7, 7, 200]]
    """
    check_output(path, LABEL_EXTENSIONS, [] if like is None else [like])
    labels = as_labels(labels)
    header = None if like is None else read_header(like)
    if header and (header.spacing or header.geotags) and header.shape != labels.shape:
        sizes = f"the labels are {size_text(labels.shape)}, but like={like} is {size_text(header.shape)}"
        raise ValueError(f"cannot write {path}: {sizes}; give the file that was segmented")
    with replacing(path) as draft:
        family(path).encode_labels(draft, labels, header)


def as_labels(values: ArrayLike, name: str = "labels") -> Array:
    """An image or volume of whole numbers from 0 up, in an integer dtype."""
    labels = np.asarray(values)
    if labels.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold whole numbers, not {labels.dtype}")
    if labels.ndim not in (2, 3) or labels.size == 0:
        raise ValueError(f"{name} must be an image or a volume with no channels, not of shape {labels.shape}")
    if labels.dtype.kind in "if" and labels.min() < 0:
        raise ValueError(f"{name} must not be negative, but hold {labels.min()}; 0 is for no label")
    if labels.dtype.kind == "f":
        if not (labels.max() < 2.0**64 and (labels == labels.round()).all()):
            raise ValueError(f"{name} must hold whole numbers, but hold fractions, NaN or infinity")
        return labels.astype(np.min_scalar_type(int(labels.max())))
    return labels.astype(np.uint8) if labels.dtype == bool else labels


def run_starts(values: Array) -> Array:
    """Where each run of equal values starts in a flat array."""
    return np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)


def distinct(labels: Array) -> Array:
    """The values in ascending order. Labels come in long runs, so this beats sorting them all."""
    flat = labels.ravel("K")
    return np.unique(flat[run_starts(flat)])


def likely_background(labels: Array) -> int:
    """Black beside white, as in a trimap; 0 if it occurs or there is one label; else the holder of the frame."""
    if labels.max() == WHITE and set(distinct(labels).tolist()) - {0} == {BLACK, WHITE}:
        return BLACK
    if labels.min() in (0, labels.max()):
        return 0
    from ..regions.frame import frame_owner  # Numba is slow to import, and most of `io` needs none

    frame = np.concatenate([labels[..., [0, -1], :].ravel(), labels[..., [0, -1]].ravel()])
    values, numbers = np.unique(frame, return_inverse=True)
    owner, _ = frame_owner(numbers.astype(np.int32), np.ones(len(frame), np.float32), len(values))
    return int(values[owner])
