"""One image, from its files to its outputs."""

from argparse import Namespace
from contextlib import AbstractContextManager
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import fastseg

from ..arrays import Array, Shape
from ..io import write_coco, write_cutout, write_labels, write_overlay
from ..io.coco import COCO_EXTENSIONS
from ..io.cutouts import CUTOUT_EXTENSIONS
from ..io.formats import family, family_name, read_header
from ..io.labels import LABEL_EXTENSIONS, distinct, likely_background
from ..io.output import check_output, same_file
from ..io.overlays import OVERLAY_EXTENSIONS
from ..io.raster import without_ones
from ..io.scribbles.naming import Naming
from ..methods import method_class
from ..palette import BLACK, WHITE
from .messages import say_compiling
from .reading import label_boxes, read_mask, read_pair, read_regions, read_rough

_EXTENSIONS = {
    "labels": LABEL_EXTENSIONS,
    "overlay": OVERLAY_EXTENSIONS,
    "cutout": CUTOUT_EXTENSIONS,
    "coco": COCO_EXTENSIONS,
}


@dataclass(frozen=True)
class Job:
    """The paths for one image. `outputs` maps "labels", "overlay", "cutout" and "coco" to theirs."""

    image: Path
    outputs: dict[str, Path]
    scribbles: Path | None = None
    mask: Path | None = None
    regions: Path | None = None
    prior: Path | None = None

    @property
    def inputs(self) -> list[Path]:
        return [path for path in (self.image, self.scribbles, self.mask, self.regions, self.prior) if path]


class Outcome(NamedTuple):
    labels: list[int]
    """Those that were marked, boxed or in the prior."""
    left_out: int | None
    """The label that the cut-out left out, if that was a guess."""


class SharedHue(Exception):
    """A file's exact colours cannot be numbered without those of the rest of its batch."""


def run_job(job: Job, options: Namespace) -> Outcome:
    _check_outputs(job)
    header = read_header(job.image)
    naming = Naming(dict(options.colors or []), options.table)
    image, scribbles = read_pair(job.image, job.scribbles, header, options.channel_axis, naming)
    if naming.has_met_shared_hue and options.command == "batch" and not options.table:
        raise SharedHue
    shape = image.shape[:-1]
    _check_volume_outputs(job, shape)
    marked = [] if scribbles is None else [label for label in distinct(scribbles).tolist() if label]
    if not (marked or options.box or job.prior):
        raise ValueError(f"{job.scribbles} holds no marks; draw at least one stroke, or give --box")
    background = BLACK if options.background is None and marked == [BLACK, WHITE] else options.background
    prior, sketched = read_rough(job.prior, job.image, options) if job.prior else (None, [])
    boxes = label_boxes(options.box, scribbles, marked, sketched, background)
    prompted = sorted({*marked, *boxes, *sketched})
    if scribbles is not None and max(prompted, default=0) > np.iinfo(scribbles.dtype).max:
        scribbles = scribbles.astype(np.min_scalar_type(prompted[-1]))
    like = job.image if header.shape == shape else None
    with announcing():
        labels = fastseg.segment(
            image,
            scribbles,
            method=choose_method(options),
            channel_axis=-1,
            background=background,
            boxes=boxes or None,
            prior=prior,
            regions=read_regions(job.regions, header, shape) if job.regions else options.regions,
            mask=read_mask(job.mask, header, shape) if job.mask else None,
            spacing=options.spacing or (header.spacing if like else None),
        )
        return Outcome(prompted, _write_outputs(job, image, scribbles, labels, background, like))


def _write_outputs(
    job: Job, image: Array, scribbles: Array | None, labels: Array, background: int | None, like: Path | None
) -> int | None:
    """Returns the label that the cut-out leaves out, if that is a guess."""
    left_out = None
    for name, path in job.outputs.items():
        shape = labels.shape if name == "labels" and _holds_volumes(path) else _as_photo(labels.shape)
        own, photo = labels.reshape(shape), image.reshape(*shape, -1)
        marks = None if scribbles is None else scribbles.reshape(shape)
        own_like = like if shape == labels.shape else None
        if name == "labels":
            write_labels(path, own, own_like)
        elif name == "overlay":
            write_overlay(path, photo, own, scribbles=marks)
        elif name == "coco":
            write_coco(path, own, background=background, file_name=job.image.name)
        else:
            left_out = likely_background(own) if background is None else None
            write_cutout(
                path,
                photo,
                own,
                background=left_out or background,
                like=own_like,
                unknown=_band(marks, own) if background else None,
            )
    return left_out


def _band(marks: Array | None, labels: Array) -> Array | None:
    """A trimap's grey, if it is a band between black and white, and not the ground for a few strokes."""
    if marks is None or np.count_nonzero(marks) < marks.size / 2 or distinct(labels).tolist() != [BLACK, WHITE]:
        return None
    return marks == 0


def announcing() -> AbstractContextManager[None]:
    """Says so if anything inside has to compile."""
    from ..startup import announce_compiling

    return announce_compiling(say_compiling)


def choose_method(options: Namespace) -> Any:
    kind = method_class(options.method)
    known = [name for name, setting in signature(kind).parameters.items() if isinstance(setting.default, float)]
    settings = {name: getattr(options, name) for name in ("steepness", "alpha", "kernel_width")}
    settings = {name: value for name, value in settings.items() if value is not None} | dict(options.weight)
    if unknown := settings.keys() - known:
        raise ValueError(
            f"--method {options.method} has no setting {min(unknown)}; it has {', '.join(known) or 'none'}"
        )
    return kind(**settings)


def _check_outputs(job: Job) -> None:
    paths = list(job.outputs.values())
    for index, (name, path) in enumerate(job.outputs.items()):
        check_output(path, _EXTENSIONS[name], job.inputs)
        family(path)  # whose library may be missing
        if any(same_file(path, other) for other in paths[:index]):
            raise ValueError(f"cannot write {path}: two outputs have that name; choose another")


def _holds_volumes(path: Path) -> bool:
    return family_name(path) != "picture"


def _as_photo(shape: Shape) -> Shape:
    """A volume's shape without an axis of length one, such as that of a single DICOM file."""
    if len(shape) == 2 or 1 not in shape:
        return shape
    axis = shape.index(1)
    return shape[:axis] + shape[axis + 1 :]


def _check_volume_outputs(job: Job, shape: Shape) -> None:
    for name, path in job.outputs.items():
        if len(without_ones(shape)) == 3 and not _holds_volumes(path):
            advice = "leave out --coco" if name == "coco" else "use .tif"
            raise ValueError(f"cannot write {path}: that format cannot hold a volume; {advice}")
