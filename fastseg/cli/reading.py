"""The files and boxes of one job, as the library takes them."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ..arrays import Array, Shape
from ..io import read_image, read_prior
from ..io.images import channel_axis_of, image_views
from ..io.labels import as_labels, distinct
from ..io.layers import fitted, likeliest, read_layer, reading
from ..io.raster import Header, Raster, size_text
from ..io.scribbles import read_marks
from ..io.scribbles.naming import Naming
from .values import Box


def read_views(path: Path, header: Header, axis: int | str | None) -> list[Array]:
    """The image with channels last: in two ways, if only its scribbles can tell whether it has any."""
    image = read_image(path)
    if axis == "auto":
        axis = channel_axis_of(image, header)
    if axis == "auto":
        return image_views(image, -1, None)
    if not isinstance(axis, int):
        return [image[..., None]]
    if image.ndim < 3 or not -image.ndim <= axis < image.ndim:
        raise ValueError(f"--channel-axis {axis} does not fit {path}, of size {size_text(image.shape)}")
    return [np.moveaxis(image, axis, -1)]


def read_pair(
    image_path: Path, scribbles_path: Path | None, header: Header, axis: int | str | None, naming: Naming
) -> tuple[Array, Array | None]:
    """The image with a last axis of channels, and its scribbles."""
    views = read_views(image_path, header, axis)
    if scribbles_path is None:
        return views[likeliest([view.shape for view in views])], None
    scribbles = read_marks(scribbles_path, [np.asarray(view) for view in views], naming, header)
    return next(view for view in views if view.shape[:-1] == scribbles.shape), scribbles


def read_mask(path: Path, header: Header, shape: Shape) -> Array:
    raster = _read_fitting(path, header, shape)
    inside = raster.pixels > 127 if raster.lossy else raster.pixels != 0
    if raster.palette is not None and raster.palette[0, :3].any():  # index 0 is not what shows as black
        return (raster.palette[:, :3].any(axis=1) & (raster.palette[:, 3] > 0))[raster.pixels]
    if raster.has_alpha:
        return inside[..., -1] & (inside[..., :-1].any(axis=-1) | ~inside[..., -1].all())
    return np.asarray(inside.any(axis=-1)) if raster.has_channels else inside


def read_regions(path: Path, header: Header, shape: Shape) -> Array:
    raster = _read_fitting(path, header, shape)
    if raster.lossy or raster.has_channels:
        raise ValueError(f"--regions {path} must be a label image: one channel, in a lossless format")
    return as_labels(raster.pixels, f"--regions {path}")


def _read_fitting(path: Path, header: Header, shape: Shape) -> Raster:
    raster = read_layer(path, header)
    with reading(path):
        return fitted(raster, [(*shape, header.channels)])[0]


def read_rough(path: Path, image_path: Path, options: Namespace) -> tuple[Array | dict[int, Array], list[int]]:
    """A prior, and its labels."""
    if options.prior_label == 0:
        raise ValueError("--prior-label must be from 1 up")
    prior = read_prior(path, options.prior_label, like=image_path)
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
