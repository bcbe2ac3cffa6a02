"""The pixels to learn from: some of each label's marks, and some from all over the image."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Shape, as_codes, read_only
from ..checks import check_not_negative
from ..compiling.jit import i64, kernel
from ..limits import MAX_CLASSES
from ..regions.runs import FIRST, LENGTH, VALUE, marked_runs
from .subject import Lesson

_MARKS = 1536  # for all labels together
_ANYWHERE = 512
_FULL_IMAGES = 8  # that each give so many. More than that share them
_FEWEST = 64  # of either kind for one label in one image, however many share those


class Examples(NamedTuple):
    points: Array  # (z, y, x): those of each label in turn, and then those from anywhere
    counts: list[int]  # of each of those groups
    areas: dict[int, int]  # each label, as int64, and how many pixels it marks


def examples_of(lesson: Lesson, images: int) -> Examples:
    """From one of so many `images`. Labels come in order of place, so that their values make no difference."""
    marks, inside = lesson.marks, lesson.subject.inside
    codes = as_codes(marks)
    runs = marked_runs(read_only(codes if inside is None else codes * inside))
    values, firsts = np.unique(runs[:, VALUE], return_index=True)
    check_not_negative(values, marks.dtype)
    check_class_count(len(values))
    values = values[firsts.argsort()].tolist()

    sharing = -(-images // _FULL_IMAGES)
    most = max(_MARKS // sharing // max(len(values), 2), _FEWEST)
    groups = [_spread_over(runs.compress(runs[:, VALUE] == value, axis=0), most, codes.shape) for value in values]
    everywhere = np.array([[0, codes.size, 1]]) if inside is None else marked_runs(read_only(inside.view(np.uint8)))
    groups.append(_spread_over(everywhere, max(_ANYWHERE // sharing, _FEWEST), codes.shape))
    points, areas = zip(*groups, strict=True)
    return Examples(np.concatenate(points), list(map(len, points)), dict(zip(values, areas, strict=False)))


def check_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            f"scribbles hold {count:,} labels, past the classifier's limit of {MAX_CLASSES}: "
            "give one label to all things of a kind"
        )


def _spread_over(runs: Array, most: int, shape: Shape) -> tuple[Array, int]:
    """All pixels of some runs, or one from each of `most` equal parts of them, and the area of the runs."""
    # Very few come several times, since each may then walk another way.
    area = int(runs[:, LENGTH].sum())
    points = np.empty((min(max(area, _FEWEST), most) if area else 0, 3), np.int64)
    pick_points(runs, area, _jitter(), shape[1], shape[2], points)
    return points, area


@cache
def _jitter() -> Array:
    return np.random.RandomState(0).random_sample(_MARKS)


@kernel
def pick_points(runs: Array, area: int, jitter: Array, height: int, width: int, points: Array) -> None:
    run = passed = 0
    for part in range(len(points)):
        place = i64((part + jitter[part]) * (area / len(points)))
        while place >= passed + runs[run, LENGTH]:
            passed += runs[run, LENGTH]
            run += 1
        row, points[part, 2] = divmod(runs[run, FIRST] + place - passed, width)
        points[part, 0], points[part, 1] = divmod(row, height)
