"""The softmax, over planes of logits. The first class has no plane: its logit is 0, and its share what is left."""

from ..arrays import Array
from ..compiling.jit import helper
from ..compiling.lanes import LANES, Lanes, every, larger, load_at, store_at
from .planes import fetch_part

_SQUARINGS = 8
_LEAST_LOGIT = -30  # against the largest. Less would end in denormal numbers, which are slow


@helper
def _exp(power: Lanes) -> Lanes:
    """As (1 + x / n) ** n."""
    result = every(1) + larger(power, every(_LEAST_LOGIT)) * every(0.5**_SQUARINGS)
    for _ in range(_SQUARINGS):
        result = result * result
    return result


@helper
def largest_and_total(flat: Array, first: int, count: int, stride: int) -> tuple[Lanes, Lanes]:
    """Of 0 and `count` planes that are a `stride` apart."""
    largest = total = every(0)
    for plane in range(count):
        largest = larger(largest, load_at(flat, first + plane * stride))
        total = total + load_at(flat, first + plane * stride)
    return largest, total


@helper
def softmax(logits: Array, start: int, count: int, stride: int, shares: Array) -> None:
    """For one row of each of `count` planes, from `start` on. The `shares` may be the logits themselves."""
    for first in range(start, start + stride, LANES):
        fetch_part(logits, start + count * stride, count, first - start, LANES)
        fetch_part(shares, start + count * stride, count, first - start, LANES)
        largest, _ = largest_and_total(logits, first, count, stride)
        total = _exp(every(0) - largest)
        for plane in range(count):
            odds = _exp(load_at(logits, first + plane * stride) - largest)
            store_at(shares, first + plane * stride, odds)
            total = total + odds
        scale = every(1) / total
        for plane in range(count):
            store_at(shares, first + plane * stride, load_at(shares, first + plane * stride) * scale)
