"""Tasks reduced to what fitting needs: the region graph, the prompts, and the true labels in each region."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

import fastseg
from fastseg.arrays import Array, as_codes, read_only
from fastseg.checks import BoxMap
from fastseg.prompts.form import Prompts
from fastseg.regions.grid import Grid
from fastseg.regions.region_graph import Graph

from . import users
from .chance import Chance
from .curriculum import MUST_NOT_FAIL
from .sources import Pupil, Source
from .tasks import GROUND, UNSCORED, Task

_CORRECTING = 0.3  # the share of users who go on to correct the result
_LUMPING = 0.12
_DABBLING = 0.12
_GOOD_ENOUGH = 0.95
_ODD_COUNTS = 0.06  # the share of pictures with another number of regions than the default


class Lesson(NamedTuple):
    subject: str
    grid: Grid  # without its pixels
    graph: Graph
    prompts: Prompts
    region: Array  # of each pair of a region and a true label, like the next two
    label: Array
    pixels: Array  # in average regions
    counts: Array  # for each label, whether its IoU is part of the score


Matrices = Mapping[str, Array]


def some_tasks(
    chance: Chance, source: Source, matrices: Matrices, favour: Mapping[str, float]
) -> tuple[str, list[Task], fastseg.Segmenter, Pupil]:
    """A subject, tasks on one picture of it, that picture prepared, and its method."""
    subject, tasks, survey = source.draw(chance, favour)
    picture, pupil = tasks[0].picture, Pupil(matrices=matrices, surveyed=survey)
    regions = round(chance.scale(100, 12_000)) if chance.happens(_ODD_COUNTS) else None
    segmenter = fastseg.Segmenter(
        picture.image, method=pupil, regions=regions, spacing=picture.spacing, channel_axis=picture.channel_axis
    )
    return subject, [task for task in tasks if (task.truth > GROUND).any()], segmenter, pupil


def make_lessons(chance: Chance, source: Source, matrices: Matrices, corrects: bool) -> list[Lesson]:
    """The lessons on one picture. If anyone `corrects`, it is the method's mistakes."""
    subject, tasks, segmenter, _ = some_tasks(chance, source, matrices, {})
    lessons = []
    for task in tasks:
        if task.picture.has_ground and not task.boxes and chance.happens(_LUMPING):
            task = users.lump_together(chance, task)
        if corrects and subject not in MUST_NOT_FAIL and chance.happens(_CORRECTING):
            task = _corrected(chance, task, segmenter)
        elif chance.happens(_DABBLING) and (task.scribbles == GROUND).any():
            task = users.dabble(chance, task)
        lessons.append(_lesson(subject, task, segmenter))
    return [lesson for lesson in lessons if len(lesson.prompts.values) > 1]


def _corrected(chance: Chance, task: Task, segmenter: fastseg.Segmenter) -> Task:
    for _ in range(chance.count(1, 8)):
        canvas = fastseg.Canvas(segmenter, task.scribbles, boxes=task.boxes, background=task.background)
        labels = np.maximum(canvas.labels, GROUND)
        if task.score(labels) > _GOOD_ENOUGH:
            break
        task = users.correct(chance, task, labels)
    return task


def _lesson(subject: str, task: Task, segmenter: fastseg.Segmenter) -> Lesson:
    scene = segmenter.scene._replace(background=task.background)
    marks = read_only(as_codes(task.scribbles))
    boxes: BoxMap = {label: (box,) for label, box in task.boxes.items()}
    return lesson_on(
        subject, task, scene.grid, scene.graph, scene.prompts(scene.tally(marks, marks.dtype), marks, boxes)
    )


def lesson_on(subject: str, task: Task, grid: Grid, graph: Graph, prompts: Prompts) -> Lesson:
    """The lesson of giving a task's own labels."""
    values, truth = np.maximum(prompts.values, GROUND), task.truth
    if task.picture.has_ground and prompts.values[-1] == 0 and GROUND in prompts.values:
        truth = np.where(truth == GROUND, UNSCORED, truth)  # it is shared out between two labels, in no known way
    return lesson_from(subject, grid, graph, prompts, truth, values, (values != GROUND) | (not task.picture.has_ground))


def lesson_from(
    subject: str, grid: Grid, graph: Graph, prompts: Prompts, truth: Array, values: Array, counts: Array
) -> Lesson:
    """The lesson of giving each label the pixels at which `truth` has its entry of `values`."""
    kinds = int(max(truth.max(), values.max())) + 1
    regions = len(graph.size)
    pairs = grid.to_pixels(grid.regions).ravel() * np.int64(kinds) + truth.ravel()
    pixels = np.bincount(pairs, minlength=regions * kinds).reshape(regions, kinds)[:, values]
    region, label = pixels.nonzero()
    nothing = np.empty(0)
    return Lesson(
        subject=subject,
        grid=grid._replace(levels=nothing, colours=nothing, regions=nothing),
        graph=graph,
        prompts=prompts._replace(marks=prompts.marks._replace(image=nothing)),
        region=region.astype(np.uint32),
        label=label.astype(np.uint16),
        pixels=(pixels[region, label] * (regions / truth.size)).astype(np.float32),
        counts=counts,
    )
