"""The clues from a pretrained backbone, for a graph that has its traits."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import kernel
from ...graph.links import edge_distances
from .candidate_clues import add_resemblance
from .draft_clues import News
from .looks import sort_into_shades
from .resemblance import LIKENESS, PLACE, Samples, resemblance
from .rows import IN_A_SPACE, LIKE_NEWS_IN_SPACE, SPACES, THINGNESS

DIMENSIONS = 12
"""Of each space. Traits are the coordinates in each of the SPACES, and then the thingness."""

_SCALES = np.ones(PLACE + DIMENSIONS, np.float32)  # the spaces come in their own unit


class Meaning(NamedTuple):
    spaces: Array  # (SPACES, PLACE + DIMENSIONS, regions): points, as `resemblance` takes them
    thingness: Array  # how surely each region is a part of some object, as half its log odds
    kin: Array  # each region's group of those that seem to be one object

    def of(self, regions: Array) -> "Meaning":
        return Meaning(*(own.take(regions, axis=-1) for own in self))


def meaning_of(traits: Array, place: Array) -> Meaning:
    spaces = np.empty((SPACES, PLACE + DIMENSIONS, traits.shape[1]), np.float32)
    spaces[:, :PLACE] = place
    spaces[:, PLACE:] = traits[:-1].reshape(SPACES, DIMENSIONS, -1)
    kin = np.zeros(traits.shape[1], np.uint32)
    sort_into_shades(spaces[0, PLACE:], kin)
    return Meaning(spaces, traits[-1], kin)


def edge_clues(meaning: Meaning, ends: Array) -> Array:
    """The gap between each edge's ends, in each space and in thingness."""
    parts = *meaning.spaces[:, PLACE:], meaning.thingness[None]
    gaps = np.array([edge_distances(rows, ends) for rows in parts])
    return 0.5 * np.log2(gaps * gaps + np.float32(0.02)) + 1


def add_meaning(meaning: Meaning, owner: Array, samples: Samples, news: News | None, out: Array) -> None:
    """Fill in the MEANING_CLUES of each candidate."""
    for space, points in enumerate(meaning.spaces):
        own = out[space * IN_A_SPACE :]
        _add_resemblance(_resemblance_in(points, owner, samples), own)
        if news is not None:
            likeness = _resemblance_in(points, owner[: news.slots], news.samples)[LIKENESS]
            own[LIKE_NEWS_IN_SPACE, : news.slots] = 3 * np.sqrt(likeness)
    out[THINGNESS] = meaning.thingness


@kernel
def _add_resemblance(found: Array, out: Array) -> None:
    add_resemblance(found, out)


def _resemblance_in(points: Array, owner: Array, samples: Samples) -> Array:
    return resemblance(points, _SCALES, owner, samples._replace(points=points.T[samples.region]))
