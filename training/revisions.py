"""Lessons in revising a draft: snapping a rough mask, and correcting a picture with one more stroke."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage

import fastseg
from fastseg.arrays import Array
from fastseg.checks import BoxMap
from fastseg.close_up import window_for
from fastseg.prompts.form import OTHERS, OWN, Prompts
from fastseg.regions.grid import Grid
from fastseg.regions.region_graph import Graph

from . import shapes, strokes, users
from .chance import Chance
from .lessons import Lesson, Matrices, lesson_from, lesson_on, some_tasks
from .rough import rough_prior
from .sources import Source
from .tasks import FIRST_OBJECT, GROUND, UNSCORED, Task

_FAVOURED = {
    "photo": 3.0,
    "pasted": 5.0,
    "mosaic": 1.5,
    "micrograph": 1.5,
    "body": 3.0,
    "chambers": 3.0,
    "faint volume": 3.0,
    "volume": 2.0,
}
_GOOD_ENOUGH = 0.94
_MOST_STROKES = 14
_LUMPING = 0.35
_CARELESS = 0.25  # the share of users who do not aim for the middle of an error


def prior_lessons(chance: Chance, source: Source, matrices: Matrices) -> list[Lesson]:
    """On one picture: rough masks alone, and with the marks that mend them."""
    subject, tasks, segmenter, pupil = some_tasks(chance, source, matrices, _FAVOURED)
    lessons = []
    for given in tasks:
        task = replace(given, scribbles=np.zeros_like(given.scribbles), boxes={})
        if task.picture.has_ground:
            task = replace(task, background=chance.pick({GROUND: 1, None: 1}))
        habit = chance.pick({"alone": 10, "corrects": 3, "false blob": 4.5, "missed": 1.2, "as before": 1})
        drafted = task.truth
        if habit == "false blob":
            task, drafted = _with_false_blob(chance, task)
        elif habit == "missed":
            task, drafted = _with_object_missed(chance, task)
        elif habit == "as before":
            task = replace(task, scribbles=given.scribbles, boxes=given.boxes)
        prior = rough_prior(chance, task.picture, drafted)
        if habit in ("false blob", "missed"):
            task = users.correct(chance, task, np.maximum(drafted, GROUND), chance.happens(_CARELESS))
        for turn in range(chance.count(2, 7) if habit == "corrects" else 1):
            pupil.seen.clear()
            canvas = fastseg.Canvas(
                segmenter, task.scribbles, boxes=task.boxes, prior=prior, background=task.background
            )
            if pupil.seen and (turn == 0 or chance.happens(0.5)):
                lessons.append(lesson_on(subject, _as_seen(task, canvas), *pupil.seen[-1]))
            if habit == "corrects":
                task = users.correct(chance, task, np.maximum(canvas.labels, GROUND), chance.happens(_CARELESS))
    return [lesson for lesson in lessons if lesson.counts.any()]


def _as_seen(task: Task, canvas: fastseg.Canvas) -> Task:
    """The task with only as much of its truth as the method was shown."""
    boxes: BoxMap = {label: (box,) for label, box in task.boxes.items()}
    window = window_for(canvas.scene.plan(), canvas.prior, task.scribbles, boxes)
    if window is None or canvas.scene.method.for_close_ups is None:
        return task
    return replace(task, truth=task.truth[window[-task.truth.ndim :]])


def stroke_lessons(chance: Chance, source: Source, matrices: Matrices) -> list[Lesson]:
    """On one picture: each stroke of users who work on a canvas."""
    subject, tasks, segmenter, pupil = some_tasks(chance, source, matrices, _FAVOURED)
    lessons = []
    for given in tasks[:2]:
        canvas, task, planned = _start(chance, given, segmenter)
        for scribbles in _strokes(chance, canvas, task, planned):
            is_new = scribbles != canvas.scribbles
            before = np.maximum(canvas.labels, GROUND)
            pupil.seen.clear()
            canvas.mark(scribbles)
            for grid, graph, prompts in pupil.seen:
                if prompts.draft is not None and not prompts.draft.is_rough:
                    lessons.append(_stroke_lesson(subject, task, before, is_new, grid, graph, prompts))
    return lessons


def _start(chance: Chance, task: Task, segmenter: fastseg.Segmenter) -> tuple[fastseg.Canvas, Task, Array]:
    """A canvas, what its user wants of it, and the marks that they mean to draw on it one by one."""
    blank = np.zeros_like(task.scribbles)
    if task.picture.has_ground and not task.boxes and chance.happens(_LUMPING):
        task = users.lump_together(chance, task)
    is_single = task.picture.has_ground and task.truth.max() == task.truth[task.truth > GROUND].min()
    habit = chance.pick(
        {"clicks": 9 * is_single, "draws": 3, "corrects": 3, "rough": 1, "false blob": 1.6, "missed": 1}
    )
    if habit == "clicks":
        task = replace(task, scribbles=blank, boxes={}, background=GROUND)
    elif habit in ("rough", "false blob", "missed"):
        task = replace(task, scribbles=blank, boxes={})
        spoil = {"false blob": _with_false_blob, "missed": _with_object_missed}
        task, drafted = spoil[habit](chance, task) if habit in spoil else (task, task.truth)
        prior = rough_prior(chance, task.picture, drafted)
        return fastseg.Canvas(segmenter, blank, prior=prior, background=task.background), task, blank
    start, planned = (blank, task.scribbles) if habit == "draws" else (task.scribbles, blank)
    return fastseg.Canvas(segmenter, start, boxes=task.boxes, background=task.background), task, planned


def _strokes(chance: Chance, canvas: fastseg.Canvas, task: Task, planned: Array) -> Iterator[Array]:
    """The canvas's marks with one more stroke each time: first those `planned`, and then corrections."""
    pieces, count = ndimage.label(planned, np.ones((3,) * planned.ndim)) if planned.any() else (planned, 0)
    order = chance.permutation(count) + 1
    if count > _MOST_STROKES:
        yield planned * np.isin(pieces, order[_MOST_STROKES:])
    for piece in order[:_MOST_STROKES]:
        yield np.where(pieces == piece, planned, canvas.scribbles)
    is_careless = chance.happens(_CARELESS)
    for _ in range(chance.count(4, _MOST_STROKES)):
        labels, task = np.maximum(canvas.labels, GROUND), replace(task, scribbles=canvas.scribbles)
        if task.score(labels) > _GOOD_ENOUGH and chance.happens(0.7):
            return
        yield (
            _slipped(chance, task) if chance.happens(0.05) else users.correct(chance, task, labels, is_careless)
        ).scribbles


def _slipped(chance: Chance, task: Task) -> Task:
    """The task with a stroke that runs a little over the edge of its part."""
    scribbles = task.scribbles.copy()
    planes, sheets = task.truth.reshape(-1, *task.truth.shape[-2:]), scribbles.reshape(-1, *task.truth.shape[-2:])
    if sheets.any():
        z, y, x = chance.pixel(sheets > 0)
        label = sheets[z, y, x]
        sheets[z][
            strokes.slip(chance, sheets[z] == label, planes[z] == label, chance.count(2, 9)) & (sheets[z] == 0)
        ] = label
    return replace(task, scribbles=scribbles)


def _with_false_blob(chance: Chance, task: Task) -> tuple[Task, Array]:
    """A task, and labels that give an object something more: another one, or a piece of the ground."""
    objects = np.flatnonzero(np.bincount(task.truth.ravel())[FIRST_OBJECT:]) + FIRST_OBJECT
    if not task.picture.has_ground:
        return task, task.truth
    others = np.unique(task.picture.truth[task.truth == GROUND])
    if len(objects) > 1:
        blob = task.truth == objects[-1]
    elif others.max(initial=0) >= FIRST_OBJECT and chance.happens(0.6):
        blob = (task.picture.truth == others.max()) & (task.truth == GROUND)
    else:
        space = shapes.Space(task.truth.shape, task.picture.spacing or (1.0,) * task.truth.ndim)
        blob = shapes.figure(chance, space, space.point(chance), space.side * chance.scale(0.04, 0.2))
        blob &= ~ndimage.maximum_filter(task.truth > GROUND, chance.count(5, 30))
    return replace(task, truth=np.where(blob, GROUND, task.truth)), np.where(blob, objects[0], task.truth)


def _with_object_missed(chance: Chance, task: Task) -> tuple[Task, Array]:
    """A task, and labels that lack one of its objects or an end of the only one. It may belong with another."""
    objects = np.flatnonzero(np.bincount(task.truth.ravel())[FIRST_OBJECT:]) + FIRST_OBJECT
    missed = task.truth == objects[-1]
    if len(objects) == 1:
        along = np.tensordot(chance.direction(missed.ndim), np.nonzero(missed), 1)
        missed[missed] = along > np.quantile(along, chance.uniform(0.5, 0.9))
    elif chance.happens(0.7):
        task = replace(task, truth=np.where(missed, objects[0], task.truth).astype(task.truth.dtype))
    return task, np.where(missed, GROUND, task.truth)


def _stroke_lesson(
    subject: str, task: Task, before: Array, stroke: Array, grid: Grid, graph: Graph, prompts: Prompts
) -> Lesson:
    """The stroke should mend the error that it touches. It cannot reach the others, which are not scored."""
    label = prompts.values[OWN]
    is_held, is_true = before == label, task.truth == label
    errors, _ = ndimage.label(is_true & ~is_held)
    is_touched = np.bincount(errors[stroke], minlength=errors.max() + 1) > 0
    is_touched[0] = False
    unscored = OTHERS + 1
    target = np.where(is_true | (task.truth == UNSCORED), np.uint8(unscored), np.uint8(OTHERS))
    target[is_held | is_touched[errors]] = OWN
    is_ground = label == GROUND and task.picture.has_ground
    return lesson_from(
        subject, grid, graph, prompts, target, np.array([OWN, OTHERS]), np.array([not is_ground, is_ground])
    )
