"""A job in several stages, each of which needs all of the one before. A small one takes a single call."""

from collections.abc import Callable
from typing import Any

from . import threads
from .jit import helper

_PARTS = 720  # of a stage, which most numbers of threads share evenly


def in_stages(work: Callable[..., None], *arguments: Any, stages: int, pixels: int) -> None:
    """Call `work(*arguments, first_stage, last_stage, start, stop)` until all stages, of about `pixels` each, are done.

    `part_of` turns start:stop into a range of whatever a stage goes through.
    """
    if pixels < threads.LEAST_SHARED:
        work(*arguments, 0, stages, 0, _PARTS)
        return
    for stage in range(stages):
        threads.in_bands(work, *arguments, stage, stage + 1, count=_PARTS, pixels=pixels)


@helper
def part_of(count: int, start: int, stop: int) -> tuple[int, int]:
    return count * start // _PARTS, count * stop // _PARTS
