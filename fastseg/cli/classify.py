"""`fastseg classify`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np

from ..alike.applying import with_marks
from ..alike.fitting import fit_model
from ..alike.model import Model
from ..alike.predicting import predict_labels
from ..alike.stored import read_model, write_model
from ..alike.subject import Lesson, lesson_of
from ..arrays import Array, Shape
from ..io.archives import check_archive
from ..io.formats import read_header
from ..io.layers import likeliest
from ..io.raster import Header
from ..io.scribbles.naming import Naming
from .colour_table import TABLE
from .folder import label_all, make_folders, make_table, summarise
from .job import Job, Outcome, SharedHue, announcing, background_of
from .messages import say, warn
from .outputs import check_outputs, check_volume_outputs, write_outputs
from .pairing import pair_files
from .reading import read_mask, read_pair, read_views
from .resuming import is_finished, last_change


def run(options: Namespace) -> int:
    if bool(options.scribbles) == bool(options.classifier):
        raise ValueError("give either a folder of scribbles after that of the images, or --classifier")
    Naming(dict(options.colors or []))  # a mistake here is no image's fault
    paired, problems = pair_files(options, needs_scribbles=False)
    make_folders(paired, options)
    if options.save:
        check_archive(options.save, [path for job in paired for path in job.inputs])
    for problem in problems:
        warn(f"error: {problem}")

    taught = [job for job in paired if job.scribbles]
    with announcing():
        model = options.model = read_model(options.classifier) if options.classifier else _fit(taught, options)
        if options.save:
            write_model(options.save, model)
        # Compile once, and not in every worker.
        predict_labels(model, np.zeros((1,) * model.axes + (model.channels,), np.uint8), -1, None, None)
    # Any change to what was learnt from outdates every image's labels.
    teachers = [options.classifier or options.scribbles, *(path for job in taught for path in job.inputs)]
    newest = [max(teachers, key=last_change)] if options.resume else []
    jobs = [job for job in paired if not (options.resume and is_finished(job, newest))]
    return summarise(label_all(jobs, classify_job, options), paired, problems, "classified", options)


def _fit(taught: list[Job], options: Namespace) -> Model:
    if not taught:
        raise ValueError(f"{options.scribbles} holds no scribbles that are named as an image in {options.images}")
    sources = [(job.image.name, partial(_read_lesson, job, options)) for job in taught]
    (options.output / TABLE).unlink(missing_ok=True)
    try:
        model, _ = fit_model(sources, options.background)
    except SharedHue:
        make_table(taught, options)
        model, _ = fit_model(sources, options.background)
    say(f"fitted on {len(taught)} image{'s' * (len(taught) > 1)}")
    return model


def _read_lesson(job: Job, options: Namespace) -> Lesson:
    header = read_header(job.image)
    image, scribbles = _read_marked(job, header, options)
    return lesson_of(image, scribbles, -1, *_spacing_and_mask(job, header, image.shape[:-1], options))


def _read_marked(job: Job, header: Header, options: Namespace) -> tuple[Array, Array]:
    naming = Naming(dict(options.colors or []), options.table)
    image, scribbles = read_pair(job.image, job.scribbles, header, options.channel_axis, naming)
    if naming.has_met_shared_hue and not options.table:
        raise SharedHue
    assert scribbles is not None
    return image, scribbles


def _read_unmarked(path: Path, header: Header, options: Namespace) -> Array:
    """With a last axis of channels. Where the file leaves that open, the model tells."""
    model, views = options.model, read_views(path, header, options.channel_axis)
    fitting = (view for view in views if (view.ndim - 1, view.shape[-1]) == (model.axes, model.channels))
    return next(fitting, views[likeliest([view.shape for view in views])])


def _spacing_and_mask(
    job: Job, header: Header, shape: Shape, options: Namespace
) -> tuple[tuple[float, ...] | None, Array | None]:
    spacing = options.spacing or (header.spacing if header.shape == shape else None)
    return spacing, read_mask(job.mask, header, shape) if job.mask else None


def classify_job(job: Job, options: Namespace) -> Outcome:
    check_outputs(job.outputs, job.inputs)
    header = read_header(job.image)
    if job.scribbles:
        image, scribbles = _read_marked(job, header, options)
    else:
        image, scribbles = _read_unmarked(job.image, header, options), None
    shape = image.shape[:-1]
    check_volume_outputs(job.outputs, shape)
    spacing, mask = _spacing_and_mask(job, header, shape, options)
    learnt = sorted(int(label) for label in options.model.labels if label)
    with announcing():
        labels = predict_labels(options.model, image, -1, spacing, mask)
        if scribbles is not None:
            with_marks(labels, lesson_of(image, scribbles, -1, spacing, mask))
        like, background = job.image if header.shape == shape else None, background_of(learnt, options)
        return Outcome(learnt, write_outputs(job.outputs, job.image.name, image, scribbles, labels, background, like))
