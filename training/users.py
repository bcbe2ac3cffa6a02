"""Simulated users, who click, scribble, box, slip and correct."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from fastseg.arrays import Array

from . import strokes
from .chance import Chance
from .shapes import trace
from .tasks import FIRST_OBJECT, GROUND, UNSCORED, Picture, Task

_LEAST_AREA = 6  # pixels of a part in a slice, below which nobody marks it there


@dataclass(frozen=True)
class Habits:
    """How one user marks the objects and the ground."""

    objects: str  # "click", "stroke", "strokes", "spine", "outline" or "box"
    ground: str  # "none", "strokes", "many", "ring" or "frame"
    width: int = 3  # of the pen
    slips: bool = False
    dots: bool = False
    is_careful: bool = False  # strokes then lie in the middle of the object, and all around it


def some_habits(chance: Chance, picture: Picture, objects: Mapping[str, float] | None = None) -> Habits:
    """Habits at random, by the odds given for the `objects` or by those of people at large."""
    style = chance.pick(objects or {"click": 3, "stroke": 4, "strokes": 1.7, "spine": 1, "outline": 0.8, "box": 2.5})
    if style == "box" and not picture.has_ground:
        style = "strokes"
    unmarked = {"click": 14, "box": 40, "stroke": 1.5}.get(style, 1)
    many = 8 if style in ("strokes", "outline") else 0.5
    ring = 12 if picture.spacing else 1.5  # in a scan, people circle what they want
    ground = chance.pick({"none": unmarked, "strokes": 7, "many": many, "ring": ring, "frame": 0.7})
    width = chance.count(1, 4 + min(picture.truth.shape[-2:]) // 80)
    return Habits(
        style, ground, width, slips=chance.happens(0.12), dots=chance.happens(0.08), is_careful=chance.happens(0.7)
    )


def only(truth: Array, wanted: Array) -> Array:
    """The truth of a user for whom all objects but the `wanted` are ground."""
    labels = np.arange(truth.max() + 1, dtype=truth.dtype)
    return np.where(np.isin(labels, wanted) | (labels == UNSCORED), labels, GROUND)[truth]


def ask(chance: Chance, picture: Picture, truth: Array, habits: Habits) -> Task:
    """What a user with these habits gives for the `truth`. Parts that they cannot mark are not scored."""
    scribbles, boxes = np.zeros(truth.shape, np.uint16), {}
    marks_ground = picture.has_ground and habits.ground != "none"
    slices_in_use = chance.pick({1: 0.7, 3: 2, 1000: 1.3})
    planes, sheets = truth.reshape(-1, *truth.shape[-2:]), scribbles.reshape(-1, *truth.shape[-2:])
    for label, window in enumerate(ndimage.find_objects(planes), GROUND):
        if window is None or (label == GROUND and picture.has_ground):
            continue
        if habits.objects == "box":
            boxes[label] = _box(chance, window[-truth.ndim :], truth.shape)
            continue
        area = np.count_nonzero(planes[window] == label, axis=(1, 2))
        for z in window[0].start + _some_slices(area, 1 if habits.objects == "click" else slices_in_use):
            part = planes[z][window[1:]] == label
            sheets[z][window[1:]][_on_object(chance, part, habits) & part] = label
    if marks_ground:
        images = picture.image.reshape(*planes.shape, -1)
        for z in _ground_slices(chance, planes, sheets):
            sheets[z][_on_ground(chance, images[z], planes[z], planes > GROUND, habits) & (planes[z] == GROUND)] = (
                GROUND
            )
    if habits.slips and scribbles.any():
        _slip(chance, planes, sheets, habits.width)
    prompted = [*np.flatnonzero(np.bincount(scribbles.ravel())), *boxes, *[GROUND] * picture.has_ground]
    truth = np.where(np.isin(np.arange(truth.max() + 1), prompted)[truth], truth, UNSCORED)
    is_named = picture.has_ground and (not (scribbles == GROUND).any() or chance.happens(0.5))
    return Task(picture, truth, scribbles, boxes, GROUND if is_named else None)


def correct(chance: Chance, task: Task, labels: Array, is_careless: bool = False) -> Task:
    """The task with one more click or short stroke, deep inside the largest error of `labels`, or just in one."""
    wrong = (labels != task.truth) & (task.truth != UNSCORED)
    planes = wrong.reshape(-1, *wrong.shape[-2:])
    z = planes.sum(axis=(1, 2)).argmax()
    depth = strokes.depth_in(planes[z])
    centre = chance.pixel((depth / depth.max()) ** 3) if is_careless and depth.any() else strokes.deepest(depth)
    if chance.happens(0.7):
        marks = strokes.disc(depth.shape, centre, chance.pick({2: 3, 4: 1, 8: 1}))
    else:
        marks = strokes.sweep(chance, depth, chance.count(1, 6), 8 * depth.max() + 1, centre, 0.4 * depth.max())
    truth, scribbles = task.truth.reshape(planes.shape)[z], task.scribbles.copy()
    if depth.any():
        label = truth[tuple(centre)]
        scribbles.reshape(planes.shape)[z][marks & (truth == label)] = label
    return replace(task, scribbles=scribbles)


def dabble(chance: Chance, task: Task) -> Task:
    """The task with a few more dabs, anywhere and of the true label, which say next to nothing new."""
    scribbles = task.scribbles.copy()
    planes, sheets = task.truth.reshape(-1, *task.truth.shape[-2:]), scribbles.reshape(-1, *task.truth.shape[-2:])
    for _ in range(chance.count(1, 6)):
        z, *start = chance.integers(planes.shape)
        dab = trace(planes.shape[1:], np.array([start, start + chance.normal(0, 10, 2)]), chance.count(2, 9))
        label = planes[z, *start]
        sheets[z][dab & (planes[z] == label) & (sheets[z] == 0)] = label
    return replace(task, scribbles=scribbles)


def lump_together(chance: Chance, task: Task) -> Task:
    """The task of a user who gives several objects one label."""
    labels = np.arange(max(task.truth.max(), task.scribbles.max()) + 1, dtype=np.uint16)
    labels[FIRST_OBJECT:] = FIRST_OBJECT + chance.integers(chance.count(1, 3), size=len(labels) - FIRST_OBJECT)
    return replace(task, truth=labels[task.truth], scribbles=labels[task.scribbles])


def _box(chance: Chance, window: tuple[slice, ...], shape: tuple[int, ...]) -> tuple[int, ...]:
    low, high = np.array([(side.start, side.stop) for side in window]).T
    slack = chance.pick({0: 5, 0.08: 2, 0.25: 1.5, 0.6: 0.4}) * (high - low + 4) * chance.uniform(0.2, 1, (2, len(low)))
    return (
        *np.maximum(low - slack[0], 0).astype(int).tolist(),
        *np.minimum(high + slack[1], shape).astype(int).tolist(),
    )


def _some_slices(area: Array, most: int) -> Array:
    """Of the slices in which a part has an `area`, up to `most` that are evenly spread."""
    shown = np.flatnonzero(area >= min(_LEAST_AREA, area.max()))
    if most == 1:
        return np.array([area.argmax()])
    return shown if len(shown) <= most else shown[(np.arange(1, most + 1) * len(shown)) // (most + 1)]


def _on_object(chance: Chance, part: Array, habits: Habits) -> Array:
    depth = strokes.depth_in(part)
    marks = strokes.click(chance, depth, chance.pick({2: 5, 1: 3, 0: 0.5, min(5, int(depth.max() / 2)): 1}))
    if habits.objects == "click":
        return marks
    if habits.objects == "stroke" and habits.is_careful:
        marks = strokes.lengthwise(chance, depth, habits.width)
    elif habits.objects == "spine":
        marks = strokes.spine(chance, depth, habits.width)
    elif habits.objects == "outline":
        marks = strokes.contour(
            chance, depth > depth.max() * chance.uniform(0.1, 0.6), habits.width, chance.uniform(0.5, 1.3)
        )
    else:
        marks = np.zeros_like(part)
        for _ in range(chance.count(2, 8) if habits.objects == "strokes" else 1):
            odds = (depth / depth.max()) ** (1 if habits.objects == "strokes" else 4)
            start = chance.pixel(
                odds * (strokes.depth_in(~marks, frame_counts=False) ** 2 + 1 if habits.is_careful else 1)
            )
            margin = max(depth[tuple(start)] * chance.uniform(0.1, 0.6), 1)
            marks |= strokes.sweep(
                chance, depth, habits.width, max(part.shape) * chance.uniform(0.3, 1.5), start, margin
            )
    return strokes.dotted(chance, marks) if habits.dots else marks


def _ground_slices(chance: Chance, planes: Array, sheets: Array) -> list[int]:
    """Those with marks, and perhaps one beyond each end of the objects."""
    marked = np.flatnonzero(sheets.any(axis=(1, 2))).tolist()
    first, last = np.flatnonzero((planes >= FIRST_OBJECT).any(axis=(1, 2)))[[0, -1]]
    beyond = [z for z in (first - chance.count(1, 4), last + chance.count(1, 4)) if 0 <= z < len(planes)]
    return (marked or [(first + last) // 2]) + (beyond if chance.happens(0.6) else [])


def _on_ground(chance: Chance, image: Array, truth: Array, objects: Array, habits: Habits) -> Array:
    """Marks on a slice. Where that shows none of the volume's `objects`, they lie over and under them."""
    side = min(truth.shape)
    is_empty = not (truth >= FIRST_OBJECT).any()
    depth = strokes.depth_in(objects.max(axis=0) if is_empty else truth == GROUND, frame_counts=False)
    radius = np.sqrt(np.count_nonzero(truth >= FIRST_OBJECT) / np.pi)
    marks = np.zeros(truth.shape, bool)
    if not depth.any():
        return marks
    if habits.ground == "frame":
        inset = round(side * chance.uniform(0.01, 0.08))
        marks[inset : -inset - 1, inset : -inset - 1] = True
        return strokes.contour(chance, marks, habits.width, chance.uniform(0.25, 1.3)) & (is_empty | (depth > 3))
    if not is_empty and (habits.ground == "ring" or (habits.ground == "many" and chance.happens(0.5))):
        distance = 2 + radius * (chance.uniform(0.3, 0.8) if habits.is_careful else chance.scale(0.1, 1.2))
        marks = strokes.contour(chance, depth < distance, habits.width, chance.uniform(0.6, 2)) & (
            depth > 0.6 * distance
        )
    count = chance.count(4, 12) if habits.ground == "many" else chance.pick({1: 0.7, 2: 1.5, 3: 4, 4: 2})
    if habits.is_careful and habits.ground != "ring" and not is_empty:
        marks |= strokes.around(chance, image, depth, habits.width, radius, count)
    elif habits.ground != "ring" or not marks.any():
        reach = side * chance.scale(0.1, 3)  # how far from the objects the strokes tend to lie
        odds = np.minimum(depth / (0.05 * side), 1) ** 2 / (1 + (depth / reach) ** 4)
        for _ in range(count):
            start = chance.pixel(odds)
            margin = max(min(depth[tuple(start)], 0.1 * side) * chance.uniform(0.2, 0.9), 1)
            marks |= strokes.sweep(chance, depth, habits.width, side * chance.scale(0.2, 1.2), start, margin)
    return strokes.dotted(chance, marks) if habits.dots and marks.any() else marks


def _slip(chance: Chance, planes: Array, sheets: Array, width: int) -> None:
    for _ in range(chance.count(1, 2)):
        label = chance.choice(np.unique(sheets[sheets > 0]))
        z = chance.pixel((sheets == label).any(axis=(1, 2)))[0]
        marks = strokes.slip(chance, sheets[z] == label, planes[z] == label, width)
        sheets[z][marks & (sheets[z] == 0)] = label
