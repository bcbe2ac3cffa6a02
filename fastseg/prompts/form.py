"""The one form that every kind of prompt is reduced to.

A method reads what is certain (`marks`), what is likely (`hints`, `draft`) and what is possible (`allowed`).
Labels are numbered by where they are marked, not by value, so renaming them changes nothing.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array


class Marks(NamedTuple):
    """Pixels whose label is certain, in groups. A group is all the marks of one label in one region."""

    region: Array  # int64, ascending
    label: Array  # int32
    pixels: Array
    means: Array  # rows of z, y and x in cells, then of each channel
    image: Array  # the scribbles themselves

    def majority(self, regions: int) -> Array:
        """Each region's most marked label, or -1."""
        order = self.pixels.argsort(kind="stable")
        labels = np.full(regions, -1, np.int32)
        labels[self.region[order]] = self.label[order]
        return labels


class Hints(NamedTuple):
    """The likely label of some unmarked regions."""

    region: Array  # int64, ascending
    label: Array  # int32
    weight: Array  # float32 above 0, where 1 is an ordinary hint

    def over(self, labels: Array) -> Array:
        """A copy of a label for each region, with the hints filled in."""
        merged = labels.copy()
        merged[self.region] = self.label
        return merged


NO_HINTS = Hints(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))


class Allowed(NamedTuple):
    """The labels that may not go everywhere, and the pairs of such a label and a region that it may take."""

    limited: Array  # int64
    label: Array  # int32
    region: Array  # int64

    def barred(self, labels: int, regions: int) -> Array:
        """For each label and region, whether the one may not take the other."""
        barred = np.zeros((labels, regions), bool)
        barred[self.limited] = True
        barred[self.label, self.region] = False
        return barred

    def holds(self, labels: Array) -> Array:
        """Given a label for each region, whether the two are such a pair."""
        is_pair = np.zeros(len(labels), bool)
        is_pair[self.region[labels[self.region] == self.label]] = True
        return is_pair


ANYWHERE = Allowed(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int64))


# Rows of a draft's facts about each region. Lengths are in region widths.
SHARE = 0  # how sure or how whole its label is there
DEPTH = 1  # its distance from the nearest boundary
SCALE = 2  # the width of the smaller piece at that boundary
DISPUTE = 3  # 0 unless its piece holds news of another label, and up to 2 as that nears the piece's middle
SUPPORT = 4  # 1 if its piece holds marks of its own label
DRAFT_FACTS = 5

OWN, OTHERS = range(2)
"""The two labels of a correction: the stroke's, and all the rest as one."""


class Draft(NamedTuple):
    """A label for every region that is right for the most part."""

    label: Array  # int32
    facts: Array  # float32
    news: Array  # int64, the regions of the marks that answer the draft
    news_label: Array  # int32
    is_rough: bool  # or else it is finished work, and only the news says where it is wrong


class Fences(NamedTuple):
    """The bounds that `allowed` gives for regions, exact to the pixel. Only the renderer reads them."""

    label: Array  # of each box, in ascending order of value
    box: Array  # int64 rows of z, y and x starts, then stops
    spare: Array  # for each region, the label of the pixels that a fence shuts out


class Prompts(NamedTuple):
    """All that the user has said about an image's regions."""

    values: (
        Array  # int64, each label's value, which two may share; the last is 0 where no label is left to take the rest
    )
    background: int  # the label known to be the background, or -1
    marks: Marks
    hints: Hints = NO_HINTS
    allowed: Allowed = ANYWHERE
    fences: Fences | None = None
    draft: Draft | None = None

    def painted_values(self) -> Array:
        """Each label's value, and then 0 for what no label can reach."""
        return np.concatenate((self.values, [0]))

    def labels_of(self, values: Array) -> Array:
        """A label with each of some values, or -1."""
        by_value = self.values.argsort(kind="stable").astype(np.int32)
        labels = by_value.take(self.values.searchsorted(values, sorter=by_value), mode="clip")
        return np.where(self.values[labels] == values, labels, np.int32(-1))
