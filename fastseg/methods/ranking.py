"""The linear solves behind both rankings."""

from typing import NamedTuple

from ..kernels.conjugate_gradient import conjugate_gradient, inverse_diagonals
from ..kernels.hierarchy import Hierarchy
from ..kernels.jit import Array
from ..threads import in_bands


class System(NamedTuple):
    """The matrix diag(diagonal) - W, where W is symmetric with `weights` at `ends`."""

    ends: Array
    weights: Array
    diagonal: Array
    hierarchy: Hierarchy

    def solve(self, right: Array, x: Array, steps: int, tolerance: float) -> None:
        """Improve each row of `x` in place, against the same row of `right`."""
        inverse = inverse_diagonals(self.hierarchy, self.weights, self.diagonal)

        def solve_rows(start: int, stop: int) -> None:
            for row in range(start, stop):
                conjugate_gradient(*self[:3], self.hierarchy.above, inverse, right[row], x[row], steps, tolerance)

        in_bands(solve_rows, count=len(x), pixels=10 * len(x) * len(self.weights))
