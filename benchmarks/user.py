"""A simulated user: clicks, corrections, and strokes at random."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import cv2
import numpy as np
from skimage.draw import disk

import fastseg
from fastseg.arrays import Array

from .datasets import BACKGROUND, OBJECT, Case
from .scores import iou

CORRECTION_RADIUS = 8
MAX_CORRECTIONS = 20
BRUSH_RADIUS = 4
REACH = 20  # of a random stroke, along each axis
CLICK_RADIUS = 2
GOOD_ENOUGH = 0.90
LEAST_CLICKS, MOST_CLICKS = 5, 20


def depths_in(planes: Iterable[Array]) -> Array:
    return np.array(
        [cv2.distanceTransform(np.pad(own, 1).view(np.uint8), cv2.DIST_L2, 0)[1:-1, 1:-1] for own in planes]
    )


def deepest_error(labels: Array, truth: Array) -> tuple[tuple[int, ...], int]:
    """The point deepest inside what is missed or what is in excess, and its true label."""
    errors = (truth == OBJECT) & (labels != OBJECT), (truth == BACKGROUND) & (labels == OBJECT)
    depths = depths_in(errors)
    kind, *point = np.unravel_index(depths.argmax(), depths.shape)
    return tuple(point), (OBJECT, BACKGROUND)[kind]


def click_scores(canvas: "fastseg.Canvas", truth: Array) -> list[float]:
    """The IoU after each click on an empty canvas."""
    scores = [0.0]
    while len(scores) <= LEAST_CLICKS or (max(scores) < GOOD_ENOUGH and len(scores) <= MOST_CLICKS):
        point, label = deepest_error(canvas.labels, truth)
        canvas.stroke([point], label, CLICK_RADIUS)
        scores.append(iou(canvas.labels, truth))
    return scores[1:]


def clicks_needed(scores: list[float]) -> int:
    return next((count for count, score in enumerate(scores, 1) if score >= GOOD_ENOUGH), MOST_CLICKS)


def corrections(segment: Callable[[Array], Array], case: Case, goals: tuple[float, ...]) -> list[int]:
    """How many discs, each at the point deepest inside the error, it takes to reach each IoU of `goals`."""
    scribbles, truth = case.scribbles.copy(), case.truth
    assert truth is not None
    history = []
    for _ in range(MAX_CORRECTIONS):
        labels = segment(scribbles)
        history.append(iou(labels, truth))
        if history[-1] >= max(goals):
            break
        wrong = ((labels == OBJECT) != (truth == OBJECT)) & (truth > 0)
        depth = cv2.distanceTransform(wrong.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        centre = np.unravel_index(depth.argmax(), depth.shape)
        disc = disk(centre, CORRECTION_RADIUS + 1e-3, shape=truth.shape)
        scribbles[disc] = np.where(truth[disc] == truth[centre], truth[centre], scribbles[disc])
    return [next((n for n, score in enumerate(history) if score >= goal), MAX_CORRECTIONS) for goal in goals]


def strokes(labels: Array, count: int) -> Iterator[tuple[Array, int]]:
    """Short straight strokes at random places: both ends as (row, col), and the label under the first."""
    rng = np.random.default_rng(0)
    last = np.subtract(labels.shape, 1)
    while count:
        start = rng.integers(labels.shape, size=2)
        end = np.clip(start + rng.uniform(-REACH, REACH, 2), 0, last).astype(int)
        if label := int(labels[tuple(start)]):
            count -= 1
            yield np.array([start, end]), label


def agreeing_changes(segment: Callable[[Array], Array], case: Case, trials: int = 10) -> list[float]:
    """The share of pixels that changes with one more stroke, kept to where the result has its label."""
    labels = segment(case.scribbles)
    shares = []
    for ends, label in strokes(labels, trials):
        start, end = ends[:, ::-1].tolist()
        brush = cv2.line(np.zeros(labels.shape, np.uint8), start, end, 1, 2 * BRUSH_RADIUS + 1)
        marks = np.where((brush > 0) & (labels == label), labels, case.scribbles)
        shares.append(float(np.mean(segment(marks) != labels)))
    return shares


def edits(canvas: "fastseg.Canvas", case: Case, count: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """Named edits to make in turn. Of ten, six mark the truth, two a wrong label, one erases, one undoes."""
    meant = np.array(canvas.labels if case.truth is None else case.truth)
    labels = int(meant.max())
    paint = partial(canvas.stroke, radius=BRUSH_RADIUS)
    recent: deque[Array] = deque(maxlen=3)
    for step, (ends, label) in enumerate(strokes(meant, count)):
        recent.append(ends)
        if step % 10 == 4:
            yield "undo", canvas.undo
        elif step % 10 == 9:
            yield "erase", partial(paint, recent[0], label=0)
        else:
            yield "stroke", partial(paint, ends, label=label % labels + 1 if step % 5 == 3 else label)
