"""One image, from its files to its outputs."""

from argparse import Namespace
from contextlib import AbstractContextManager
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import fastseg

from ..io.formats import read_header
from ..io.labels import distinct
from ..io.scribbles.naming import Naming
from ..methods import DEFAULT, method_class
from ..palette import BLACK, WHITE
from .messages import say_compiling
from .outputs import check_outputs, check_volume_outputs, write_outputs
from .reading import label_boxes, read_mask, read_pair, read_regions, read_rough

_SETTINGS = "steepness", "alpha", "kernel_width", "model", "device"  # of some method, with options of their own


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
    check_outputs(job.outputs, job.inputs)
    header = read_header(job.image)
    naming = Naming(dict(options.colors or []), options.table)
    image, scribbles = read_pair(job.image, job.scribbles, header, options.channel_axis, naming)
    if naming.has_met_shared_hue and options.command == "batch" and not options.table:
        raise SharedHue
    shape = image.shape[:-1]
    check_volume_outputs(job.outputs, shape)
    marked = [] if scribbles is None else [label for label in distinct(scribbles).tolist() if label]
    if not (marked or options.box or job.prior):
        raise ValueError(f"{job.scribbles} holds no marks; draw at least one stroke, or give --box")
    background = background_of(marked, options)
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
        return Outcome(prompted, write_outputs(job.outputs, job.image.name, image, scribbles, labels, background, like))


def background_of(marked: list[int], options: Namespace) -> int | None:
    """In a trimap it is black, unless the options say."""
    return BLACK if options.background is None and marked == [BLACK, WHITE] else options.background


def announcing() -> AbstractContextManager[None]:
    """Says so if anything inside has to compile."""
    from ..startup import announce_compiling

    return announce_compiling(say_compiling)


def choose_method(options: Namespace) -> Any:
    name, given = options.method or DEFAULT, vars(options)
    kind = method_class(name)
    settings = {setting: given[setting] for setting in _SETTINGS if given.get(setting) is not None}
    settings |= dict(given.get("weight", ()))
    parameters = signature(kind).parameters
    known = [setting for setting, own in parameters.items() if isinstance(own.default, float) or setting in _SETTINGS]
    if unknown := settings.keys() - known:
        raise ValueError(f"--method {name} has no setting {min(unknown)}; it has {', '.join(known) or 'none'}")
    return kind(**settings)
