"""The pixels to learn from: some of each label's marks, and some from all over the image."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, as_codes, read_only
from ..checks import check_not_negative
from ..limits import MAX_CLASSES
from ..prompts.runs import FIRST, LENGTH, VALUE, marked_runs
from .subject import Lesson

_MARKS = 1536  # for all labels together
_ANYWHERE = 512
_FULL_IMAGES = 8  # that each give so many. More than that share them
_FEWEST = 64  # of either kind for one label in one image, however many share those


class Examples(NamedTuple):
    points: Array  # (z, y, x): the marked ones, and then those from anywhere
    values: Array  # the labels of the marked ones, as int64
    areas: Array  # how many marked pixels each of those stands for


def examples_of(lesson: Lesson, images: int) -> Examples:
    """From one of so many `images`. Labels come in order of place, so that their values make no difference."""
    marks, inside = lesson.marks, lesson.subject.inside
    codes = as_codes(marks)
    runs = marked_runs(read_only(codes if inside is None else codes * inside))
    values, firsts = np.unique(runs[:, VALUE], return_index=True)
    check_not_negative(values, marks.dtype)
    check_class_count(len(values))
    values = values[firsts.argsort()]
    sharing = -(-images // _FULL_IMAGES)
    most = max(_MARKS // sharing // max(len(values), 2), _FEWEST)
    by_label = [runs[runs[:, VALUE] == value] for value in values]
    marked = [_spread_over(own, most) for own in by_label]
    counts = np.array(list(map(len, marked)), int)
    areas = np.array([own[:, LENGTH].sum() for own in by_label]) / counts
    everywhere = np.array([[0, codes.size]]) if inside is None else marked_runs(read_only(inside.view(np.uint8)))
    picks = np.concatenate((*marked, _spread_over(everywhere, max(_ANYWHERE // sharing, _FEWEST))))
    return Examples(np.stack(np.unravel_index(picks, codes.shape), axis=1), values.repeat(counts), areas.repeat(counts))


def check_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            f"scribbles hold {count:,} labels, past the classifier's limit of {MAX_CLASSES}: "
            "give one label to all things of a kind"
        )


def _spread_over(runs: Array, most: int) -> Array:
    """Flat indices of all pixels of some runs, or of one from each of `most` equal parts."""
    ends = runs[:, LENGTH].cumsum()
    total = int(runs[:, LENGTH].sum())
    places = np.arange(total) if total <= most else ((np.arange(most) + _jitter(most)) * (total / most)).astype(int)
    run = ends.searchsorted(places, side="right")
    return runs[run, FIRST] + runs[run, LENGTH] - (ends[run] - places)


@cache
def _jitter(count: int) -> Array:
    return np.random.RandomState(0).random_sample(count)
