"""From logits to classes. Each pixel's neighbours vote, unless its own evidence is clear."""

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import empty, kernel, u64
from ..compiling.lanes import LANES, chosen, every, larger, load_at, smaller, store_at
from .blur import BLUR_REACH, blur
from .planes import Planes, fetch_part, row_at
from .softmax import largest_and_total, softmax

SPARES = 3
"""Planes like the logits, that `with_votes` works in."""

_VOTES = 8.0  # the logit that all neighbours together add
_FULL_DOUBT = 0.2  # the chance of being wrong from which they count in full


def vote_reach(axes: Triple) -> int:
    """How far away a pixel can sway another. Along three `axes`, one blur gathers as many as two do along two."""
    return BLUR_REACH if all(axes) else 2 * BLUR_REACH


def with_votes(logits: Planes, spares: list[Planes], axes: Triple) -> Planes:
    """A step of mean field in a Potts model, in which a pixel listens to others only as far as it is in doubt."""
    shares, *blurs = spares[: 1 + vote_reach(axes) // BLUR_REACH]
    softmax_rows(logits.rows, shares.rows)
    votes = shares
    for blurred in blurs:
        blur(votes, range(logits.rows.shape[2]), blurred, 0, axes)
        votes = blurred
    add_votes(logits.rows, shares.rows, votes.rows)
    return votes


@kernel
def softmax_rows(logits: Array, shares: Array) -> None:
    flat, out = logits.reshape(-1), shares.reshape(-1)
    depth, height, count, stride = logits.shape
    for row in range(depth * height):
        softmax(flat, row * count * stride, count, stride, out)


@kernel
def add_votes(logits: Array, shares: Array, votes: Array) -> None:
    """Turn the `votes` into the logits with them added. `shares` are those of the logits."""
    flat, own, around = logits.reshape(-1), shares.reshape(-1), votes.reshape(-1)
    depth, height, count, stride = logits.shape
    for row in range(depth * height):
        for first in range(row * count * stride, (row * count + 1) * stride, LANES):
            for each in (flat, own, around):
                fetch_part(each, (row + 1) * count * stride, count, first - row * count * stride, LANES)
            largest, total = largest_and_total(own, first, count, stride)
            doubt = smaller(every(1) - largest, total)
            weight = every(_VOTES) * smaller(doubt * every(1 / _FULL_DOUBT), every(1))
            for_first = every(1) - largest_and_total(around, first, count, stride)[1]
            for plane in range(count):
                at = first + plane * stride
                store_at(around, at, load_at(flat, at) + weight * (load_at(around, at) - for_first))


@kernel
def write_winners(logits: Array, first: Triple, codes: Array, labels: Array, corner: Triple, shape: Triple) -> None:
    """Write the code of each pixel's best class into a box of `labels`. In the logits, the box starts at `first`."""
    flat, stride = logits.reshape(-1), logits.shape[3]
    winners = empty(stride, np.float32)
    for row in range(shape[0] * shape[1]):
        z, y = divmod(row, shape[1])
        start = row_at(logits, first[0] + z, first[1] + y)
        for x in range(0, stride, LANES):
            best = winner = every(0)
            for label in range(1, len(codes)):
                own = load_at(flat, start + (label - 1) * stride + x)
                winner = chosen(own - best, every(label), winner)
                best = larger(own, best)
            store_at(winners, x, winner)
        own_winners, out = winners[first[2] :], labels[corner[0] + z, corner[1] + y, corner[2] :]
        for x in range(u64(shape[2])):
            out[x] = codes[u64(np.int32(own_winners[x]))]
