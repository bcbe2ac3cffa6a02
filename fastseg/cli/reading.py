"""The files and boxes of one job, as the library takes them."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ..arrays import Array, Shape
from ..io import read_image, read_prior, read_scribbles
from ..io.formats import read_header, read_raster
from ..io.labels import as_labels, distinct
from ..io.raster import Header, size_text
from .values import Box


def read_pair(
    image_path: Path, scribbles_path: Path | None, header: Header, options: Namespace
) -> tuple[Array, Array | None, Shape]:
    """The image with any channels last, its scribbles, and its shape without channels."""
    image, axis = read_image(image_path), options.channel_axis
    if axis == "auto" and header.names_axes:
        axis = -1 if image.ndim > len(header.shape) else None
    if isinstance(axis, int):
        if image.ndim < 3 or not -image.ndim <= axis < image.ndim:
            raise ValueError(f"--channel-axis {axis} does not fit {image_path}, of size {size_text(image.shape)}")
        image, axis = np.moveaxis(image, axis, -1), -1
    if scribbles_path is None:
        from ..checks import spatial_layout

        return image, None, spatial_layout(image.shape, axis, None)[0]
    _check_orientation(scribbles_path, header)
    colors = dict(options.colors or [])
    scribbles = read_scribbles(scribbles_path, image, colors=colors, channel_axis=None if axis is None else -1)
    return image, scribbles, scribbles.shape


def read_mask(path: Path, header: Header, shape: Shape) -> Array:
    _check_orientation(path, header)
    raster = read_raster(path)
    inside = raster.pixels > 127 if raster.lossy else raster.pixels != 0
    if raster.palette is not None and raster.palette[0, :3].any():  # index 0 is not what shows as black
        inside = (raster.palette[:, :3].any(axis=1) & (raster.palette[:, 3] > 0))[raster.pixels]
    elif raster.has_alpha:
        inside = inside[..., -1] & (inside[..., :-1].any(axis=-1) | ~inside[..., -1].all())
    elif raster.has_channels:
        inside = inside.any(axis=-1)
    return _sized(inside, shape, f"--mask {path}")


def read_regions(path: Path, header: Header, shape: Shape) -> Array:
    _check_orientation(path, header)
    raster = read_raster(path)
    if raster.lossy or raster.has_channels:
        raise ValueError(f"--regions {path} must be a label image: one channel, in a lossless format")
    return _sized(as_labels(raster.pixels, f"--regions {path}"), shape, f"--regions {path}")


def read_rough(path: Path, header: Header, options: Namespace) -> tuple[Array | dict[int, Array], list[int]]:
    """A prior, and its labels."""
    if options.prior_label == 0:
        raise ValueError("--prior-label must be from 1 up")
    _check_orientation(path, header)
    prior = read_prior(path, options.prior_label)
    labels = list(prior) if isinstance(prior, dict) else [label for label in distinct(prior).tolist() if label]
    if labels == [options.background]:
        raise ValueError(f"all of {path} has label {labels[0]}, the background's; give its object a --prior-label")
    return prior, labels


def label_boxes(
    boxes: list[Box], scribbles: Array | None, marked: list[int], sketched: list[int], background: int | None
) -> dict[int, list[Shape]]:
    """Give each unlabelled box to the object whose marks it holds, or else to a new label."""
    labelled: dict[int, list[Shape]] = {}
    for label, corners in sorted(boxes, key=lambda box: box[0] is None):
        if label is None:
            free = [label for label in marked if label != background and label not in labelled]
            owner = None if scribbles is None else _owner(corners, scribbles, free)
            label = owner or max([background or 0, *marked, *sketched, *labelled]) + 1
        labelled.setdefault(label, []).append(corners)
    return labelled


def _owner(corners: Shape, scribbles: Array, labels: list[int]) -> int | None:
    if len(corners) != 2 * scribbles.ndim:
        return None  # the library says what is wrong with it
    starts, stops = np.maximum(corners, 0).reshape(2, -1)
    inside = scribbles[tuple(map(slice, starts, stops))]
    shares = {label: np.count_nonzero(inside == label) / np.count_nonzero(scribbles == label) for label in labels}
    best = [label for label, share in shares.items() if share > 0.5 and share == max(shares.values())]
    if len(best) > 1:
        text = ",".join(map(str, corners))
        raise ValueError(f"--box {text} holds the marks of labels {best}; name one, as in --box {best[-1]}:{text}")
    return best[0] if best else None


def _sized(layer: Array, shape: Shape, name: str) -> Array:
    if layer.shape != shape:
        raise ValueError(f"{name} is {size_text(layer.shape)}, but the image is {size_text(shape)}")
    return layer


def _check_orientation(path: Path, image: Header) -> None:
    if image.nifti and (other := read_header(path)).nifti:
        from ..io.formats.nifti import check_same_orientation

        check_same_orientation(path, other, image)
