"""Tasks that the default method must not fail, by kind."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from scipy import ndimage

from fastseg.arrays import Array

from . import looks, phantoms, scenes, shapes, users
from .chance import Chance
from .shapes import Space
from .tasks import FIRST_OBJECT, GROUND, UNSCORED, Picture, Task
from .users import Habits

PASS_MARK = 0.8
"""The mean IoU under which a task has failed."""

_BONE = 250  # Hounsfield units
_ANY_WAY = {"click": 2, "stroke": 4, "strokes": 1, "spine": 0.5, "box": 1.5}
_WITH_A_PEN = {"click": 2, "stroke": 4, "strokes": 1}


def _ask(chance: Chance, picture: Picture, objects: Mapping[str, float], slips: bool = False) -> Task:
    habits = replace(users.some_habits(chance, picture, objects), slips=slips, dots=False)
    return users.ask(chance, picture, picture.truth, habits)


def _in_a_body(chance: Chance, picture: Picture) -> Task:
    """Most people mark only the tissue around an organ, and take it as read that air is none of it."""
    is_no_tissue = (picture.image < chance.pick({-50: 2, -500: 1, -5000: 1})) | (picture.image > _BONE)
    is_passed_over = (picture.truth == GROUND) & is_no_tissue
    task = _ask(chance, replace(picture, truth=np.where(is_passed_over, UNSCORED, picture.truth)), _ANY_WAY)
    return replace(task, picture=picture, truth=picture.truth)


def plain(chance: Chance) -> Task:
    return _ask(chance, scenes.figures(chance, shapes.sheet(chance), True), _ANY_WAY)


def volume(chance: Chance) -> Task:
    if chance.happens(0.25):
        return _in_a_body(chance, phantoms.body(chance, shapes.stack(chance), True))
    return _ask(chance, scenes.figures(chance, shapes.stack(chance), True), _ANY_WAY)


def many_labels(chance: Chance) -> Task:
    return _ask(chance, scenes.patches(chance, shapes.sheet(chance), True), _WITH_A_PEN)


def extremes(chance: Chance) -> Task:
    space = shapes.sheet(chance, 200)
    if chance.happens(0.35):
        return _in_a_body(chance, phantoms.body(chance, space, True))
    task = _ask(chance, scenes.figures(chance, space, True), _ANY_WAY)
    keep_clear = ndimage.maximum_filter(ndimage.binary_fill_holes(task.truth >= FIRST_OBJECT), 31)
    keep_clear |= ndimage.maximum_filter(task.scribbles > 0, 7)
    return replace(
        task, picture=replace(task.picture, image=looks.with_extremes(chance, space, task.picture.image, keep_clear))
    )


def slipped(chance: Chance) -> Task:
    return _ask(
        chance, scenes.figures(chance, shapes.sheet(chance, 240), True), {"stroke": 3, "strokes": 1}, slips=True
    )


def dim_or_small(chance: Chance) -> Task:
    picture = scenes.cells(chance, shapes.sheet(chance, 200), True)
    labels = np.arange(FIRST_OBJECT, picture.truth.max() + 1)
    truth = (
        picture.truth if chance.happens(0.65) else users.only(picture.truth, chance.choice(labels, chance.count(1, 4)))
    )
    return users.ask(chance, picture, truth, Habits("click", chance.pick({"none": 1, "strokes": 2, "frame": 0.5})))


def touching(chance: Chance) -> Task:
    picture = chance.pick({scenes.touching: 3, scenes.walls: 1})(chance, shapes.sheet(chance, 200), True)
    habits = Habits(
        chance.pick({"click": 4, "stroke": 1}), chance.pick({"none": 1, "strokes": 2, "many": 1, "frame": 1})
    )
    return users.ask(chance, picture, picture.truth, habits)


def thin_line(chance: Chance) -> Task:
    space = shapes.sheet(chance, 200, 2000 if chance.happens(0.15) else 700)
    return along_a_part(chance, *scenes.line(chance, space, True))


def along_a_part(chance: Chance, picture: Picture, points: Array) -> Task:
    """A line is marked along some of its `points`."""
    habits = Habits("box", chance.pick({"none": 1, "strokes": 3, "frame": 1}))
    ground = users.ask(chance, picture, picture.truth, habits)
    length = round(len(points) * chance.uniform(0.08, 0.5)) + 2
    start = chance.integers(max(len(points) - length, 1))
    pen = shapes.trace(picture.truth.shape, points[start : start + length], chance.count(1, 3))
    scribbles = ground.scribbles.copy()
    scribbles[pen & (picture.truth == FIRST_OBJECT)] = FIRST_OBJECT
    return replace(ground, scribbles=scribbles, boxes={})


def tiny_object(chance: Chance, space: Space | None = None) -> Task:
    picture = scenes.specks(chance, space or shapes.sheet(chance, 600, 2000), True)
    truth = picture.truth if chance.happens(0.5) else users.only(picture.truth, np.array([FIRST_OBJECT]))
    habits = Habits(chance.pick({"click": 1, "box": 1}), chance.pick({"none": 3, "frame": 1}))
    return users.ask(chance, picture, truth, habits)


def stray_pixels(chance: Chance) -> Task:
    """An alpha channel with a few pixels of 254, or hot pixels at the two ends of a row."""
    task = plain(chance)
    image = task.picture.image.astype(np.float32)
    row = chance.integers(len(image) - 1)
    if image.shape[2:] == (3,):
        image = np.dstack((image, np.full(image.shape[:2], 255, np.float32)))
        image[row : row + 2, :3, 3] = 254
    else:
        image[row, -1] = image[row + chance.integers(2), 0] = 100 * image.max()
    return replace(task, picture=replace(task.picture, image=image))


def sky(chance: Chance) -> Task:
    picture = scenes.horizon(chance, shapes.sheet(chance, 200), True)
    habits = Habits(chance.pick(_WITH_A_PEN), chance.pick({"none": 1, "strokes": 3, "frame": 2}), chance.count(1, 6))
    habits = replace(habits, is_careful=chance.happens(0.5))
    task = users.ask(chance, picture, picture.truth, habits)
    return replace(task, background=None) if (task.scribbles == GROUND).any() and chance.happens(0.5) else task


KINDS: dict[str, Callable[[Chance], Task]] = {
    kind.__name__.replace("_", " "): kind
    for kind in (
        plain,
        volume,
        many_labels,
        extremes,
        slipped,
        dim_or_small,
        touching,
        thin_line,
        tiny_object,
        stray_pixels,
        sky,
    )
}
