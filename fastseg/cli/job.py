"""One image, from its files to its outputs."""

from argparse import Namespace
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import fastseg

from ..arrays import Array
from ..io import write_coco, write_cutout, write_labels, write_overlay
from ..io.coco import COCO_EXTENSIONS
from ..io.formats import FAMILIES, extension, read_header
from ..io.labels import LABEL_EXTENSIONS, distinct
from ..io.output import check_output, same_file
from ..io.pictures import CUTOUT_EXTENSIONS, OVERLAY_EXTENSIONS, likely_background
from ..methods import method_class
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


class Outcome(NamedTuple):
    labels: list[int]
    """Those that were marked, boxed or in the prior."""
    left_out: int | None
    """The label that the cut-out left out, if there is a cut-out."""


def run_job(job: Job, options: Namespace) -> Outcome:
    _check_outputs(job)
    header = read_header(job.image)
    image, scribbles, shape = read_pair(job.image, job.scribbles, header, options)
    if len(shape) == 3:
        _check_volume_outputs(job)
    marked = [] if scribbles is None else [label for label in distinct(scribbles).tolist() if label]
    if not (marked or options.box or job.prior):
        raise ValueError(f"{job.scribbles} holds no marks; draw at least one stroke, or give --box")
    prior, sketched = read_rough(job.prior, header, options) if job.prior else (None, [])
    boxes = label_boxes(options.box, scribbles, marked, sketched, options.background)
    prompted = sorted({*marked, *boxes, *sketched})
    if scribbles is not None and max(prompted, default=0) > np.iinfo(scribbles.dtype).max:
        scribbles = scribbles.astype(np.min_scalar_type(prompted[-1]))
    like = job.image if (header.spacing or header.resolution) and header.shape == shape else None
    labels = segment_announcing(
        image,
        scribbles,
        method=choose_method(options),
        channel_axis=-1 if image.ndim > len(shape) else None,
        background=options.background,
        boxes=boxes or None,
        prior=prior,
        regions=read_regions(job.regions, header, shape) if job.regions else options.regions,
        mask=read_mask(job.mask, header, shape) if job.mask else None,
        spacing=options.spacing or (header.spacing if like else None),
    )

    left_out = None
    if "overlay" in job.outputs:
        write_overlay(job.outputs["overlay"], image, labels, scribbles=scribbles)
    if "cutout" in job.outputs:
        left_out = likely_background(labels) if options.background is None else options.background
        write_cutout(job.outputs["cutout"], image, labels, background=left_out)
    if "coco" in job.outputs:
        write_coco(job.outputs["coco"], labels, background=options.background, file_name=job.image.name)
    write_labels(job.outputs["labels"], labels, like)
    return Outcome(prompted, left_out)


def segment_announcing(image: Array, scribbles: Array | None, **options: Any) -> Array:
    """`fastseg.segment`, saying so if it has to compile."""
    from ..startup import announce_compiling

    with announce_compiling(say_compiling):
        return fastseg.segment(image, scribbles, **options)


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
    inputs = [path for path in (job.image, job.scribbles, job.mask, job.regions, job.prior) if path]
    paths = list(job.outputs.values())
    for index, (name, path) in enumerate(job.outputs.items()):
        check_output(path, _EXTENSIONS[name], inputs)
        if any(same_file(path, other) for other in paths[:index]):
            raise ValueError(f"cannot write {path}: two outputs have that name; choose another")


def _check_volume_outputs(job: Job) -> None:
    for name, path in job.outputs.items():
        if FAMILIES.get(extension(path), "picture") == "picture":
            advice = "leave out --coco" if name == "coco" else "use .tif"
            raise ValueError(f"cannot write {path}: that format cannot hold a volume; {advice}")
