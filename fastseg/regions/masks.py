"""What a mask leaves out, and how many islands it has. Both come from its runs, which are far fewer than its pixels."""

from ..arrays import Array
from ..compiling.jit import kernel, u32
from ..graph.union_find import singletons, union
from .runs import FIRST, LENGTH, gaps_between, marked_runs


def outside_runs(mask: Array) -> Array:
    return gaps_between(marked_runs(mask.view("u1")), mask.size)


def count_islands(mask: Array) -> int:
    return _count_islands(marked_runs(mask.view("u1")), *mask.shape[1:])


@kernel
def _count_islands(runs: Array, height: int, width: int) -> int:
    parent = singletons(len(runs))
    islands = len(runs)
    for step, is_in_slice in ((width, True), (height * width, False)):
        first_over = 0
        for run in range(len(runs)):
            if is_in_slice and runs[run, FIRST] // width % height == 0:
                continue
            start = runs[run, FIRST] - step
            while runs[first_over, FIRST] + runs[first_over, LENGTH] <= start:
                first_over += 1
            over = first_over
            while runs[over, FIRST] < start + runs[run, LENGTH]:
                islands -= int(union(parent, u32(run), u32(over)))
                over += 1
    return islands
