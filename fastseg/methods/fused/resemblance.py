"""How much each region resembles a label's samples, and how near it lies to them."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, f32, helper, i64, kernel, u64, zeros
from ...compiling.lanes import LANES, Lanes, every, larger, load, load_at, smaller, store
from ...compiling.threads import in_bands
from ...graph.buckets import group_by

PLACE = 3
"""A point has rows z, y and x, and then those of its looks."""

LEAST_LOOKS = 4
"""The inner loop takes this many at once, so a point has at least as many."""

DENSITY, BROAD, LIKENESS, LOCAL, NEARNESS = range(MEASURES := 5)
"""With t = 1 / (1 + squared distance in looks) and s the same in space: the weighted means of t³ and of t, the largest
t, the mean of t² weighted by s² too, and the largest s."""

_PIXELS_PER_PAIR = 0.25  # the work of comparing a region with a sample, as `in_bands` counts it
_TINY = 1e-30
_MOST_SQUARE = 1e8  # keeps t³ clear of denormal numbers, which are slow


class Samples(NamedTuple):
    """Examples of the labels, sorted by label."""

    start: Array  # of each label's samples, and then their end
    region: Array
    weight: Array  # above 0, and up to 1
    points: Array  # a row for each

    def first(self, count: int) -> "Samples":
        return Samples(self.start, self.region[:count], self.weight[:count], self.points[:count])


def blank_samples(labels: int, room: int, rows: int) -> Samples:
    """For a kernel to fill in."""
    start, region = np.empty(labels + 1, np.uint32), np.empty(room, np.int64)
    return Samples(start, region, np.empty(room, np.float32), np.empty((room, rows), np.float32))


@helper
def put_sample(samples: Samples, at: int, points: Array, region: int, weight: float) -> None:
    samples.region[at], samples.weight[at] = region, weight
    for row in range(len(points)):
        samples.points[at, row] = points[row, region]


def own_slots(labels: int, regions: int) -> Array:
    """The `owner` where each label has a slot to itself."""
    owner = np.empty((labels, regions), np.uint32)
    for label in range(labels):
        owner[label] = label
    return owner


def resemblance(points: Array, scales: Array, owner: Array, samples: Samples) -> Array:
    """The MEASURES of each region against the label that `owner` (slots, regions) gives it, in O(regions × samples).

    The rows of `points`, and the samples' alike, count `scales` times. A label without samples gets 0.
    """
    found = np.empty((MEASURES, *owner.shape), np.float32)
    pairs = owner.size * len(samples.region) / (len(samples.start) - 1)
    work = samples.start, samples.weight, samples.points, points, scales, owner, found
    in_bands(_resemblance, *work, count=len(owner), pixels=int(_PIXELS_PER_PAIR * pairs))
    return found


@helper
def _squared(own: Lanes, theirs: np.float32) -> Lanes:
    gap = own - every(theirs)
    return gap * gap


@helper
def _compare(block: Array, samples: Array, weights: Array, out: Array) -> None:
    """The measures of LANES points, which are the columns of `block`."""
    z, y, x = load(block[0]), load(block[1]), load(block[2])
    a, b, c, d = load(block[3]), load(block[4]), load(block[5]), load(block[6])
    density = broad = likeness = local = nearness = every(0)
    nearby = every(_TINY)
    mass = f32(_TINY)
    for at in range(len(samples)):
        own = samples[at]
        far = every(1) + _squared(z, own[0]) + _squared(y, own[1]) + _squared(x, own[2])
        unlike = every(1) + _squared(a, own[3]) + _squared(b, own[4]) + _squared(c, own[5]) + _squared(d, own[6])
        for row in range(u64(PLACE + LEAST_LOOKS), u64(len(block))):
            unlike = unlike + _squared(load(block[row]), own[row])
        unlike = smaller(unlike, every(_MOST_SQUARE))
        both = every(1) / (unlike * far)  # one division serves the two
        t, s, weight = both * far, both * unlike, every(weights[at])
        t_squared, closeness = t * t, weight * s * s
        broad = broad + weight * t
        density = density + weight * t * t_squared
        local = local + closeness * t_squared
        nearby = nearby + closeness
        likeness = larger(likeness, t)
        nearness = larger(nearness, s)
        mass += weights[at]
    store(out[DENSITY], density / every(mass))
    store(out[BROAD], broad / every(mass))
    store(out[LIKENESS], likeness)
    store(out[LOCAL], local / nearby)
    store(out[NEARNESS], nearness)


@kernel
def _resemblance(
    first_sample: Array,
    weights: Array,
    unscaled: Array,
    points: Array,
    scales: Array,
    owner: Array,
    found: Array,
    start: int,
    stop: int,
) -> None:
    samples = empty(unscaled.shape, np.float32)
    for at in range(len(samples)):
        for row in range(len(scales)):
            samples[at, row] = unscaled[at, row] * scales[row]
    block = zeros((len(points), LANES), np.float32)
    out = empty((MEASURES, LANES), np.float32)
    for slot in range(start, stop):
        first_owned, owned = group_by(owner[slot], len(first_sample) - 1)
        for label in range(len(first_sample) - 1):
            low, high = first_sample[label], first_sample[label + 1]
            last = i64(first_owned[label + 1])
            for first in range(first_owned[label], last, LANES):
                regions = owned[first : min(first + LANES, last)]
                is_run = len(regions) == LANES and regions[-1] - regions[0] == LANES - 1  # as with few labels
                if is_run:
                    for row in range(len(points)):
                        store(block[row], load_at(points[row], i64(regions[0])) * every(scales[row]))
                else:
                    for row in range(len(points)):
                        for lane in range(len(regions)):
                            block[row, lane] = points[row, regions[lane]] * scales[row]
                _compare(block, samples[low:high], weights[low:high], out)
                for measure in range(MEASURES):
                    for lane in range(len(regions)):
                        found[measure, u64(slot), regions[lane]] = out[measure, lane]
