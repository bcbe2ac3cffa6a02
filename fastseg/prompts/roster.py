"""Which labels can result, and which of them takes what the objects leave."""

from collections.abc import Collection
from typing import NamedTuple

from ..arrays import Array, as_int64
from ..checks import BoxMap, check_label_count
from .prior import Sketch
from .tally import LABEL


class Roster(NamedTuple):
    """Values are as int64."""

    values: list[int]  # in order of place, and without 0
    background: int | None  # the ground's value, where that is known. It is 0 if every label is an object


def has_rest(values: Collection[int], background: int | None) -> bool:
    """Whether every one of the labels is an object, so that what they leave gets 0."""
    return len(values) == 1 if background is None else as_int64(background) not in values


def roster_of(table: Array, boxes: BoxMap, sketch: Sketch | None, background: int | None) -> Roster:
    """From the marks in a `table`, the `boxes`, a prior, and the `background` option."""
    named = None if background is None else as_int64(background)
    boxed = [as_int64(value) for value in sorted(boxes, key=lambda value: (min(boxes[value]), value))]
    values = dict.fromkeys([*table[:, LABEL].tolist(), *boxed, *(sketch.values if sketch else ())])
    check_label_count(len(values))

    objects = set(boxed)
    is_sketched = sketch is not None and sketch.has_rest
    if sketch is not None and is_sketched:
        objects |= set(sketch.values) - {named}
    free = values.keys() - objects
    if not free or has_rest(values, background):
        return Roster(list(values), 0)
    return Roster(list(values), free.pop() if is_sketched and len(free) == 1 else named)
