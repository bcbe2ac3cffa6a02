"""Products of small matrices, in lanes."""

import math

from ..arrays import Array
from ..compiling.jit import helper, u64
from ..compiling.lanes import LANES, every, larger, load_at, store_at

ROWS = 4
NO_FLOOR = -math.inf


def in_fours(count: int) -> int:
    """Rounded up, for the rows of `add_product`."""
    return -(-count // ROWS) * ROWS


@helper
def add_product(
    left: Array, right: Array, right_start: int, right_step: int, out: Array, columns: int, floor: float
) -> None:
    """out = max(out + left @ right, floor). Those two are flat. The rows of `left` come in fours."""
    least = every(floor)
    for row in range(0, len(left), ROWS):
        weights_a, weights_b, weights_c, weights_d = left[row], left[row + 1], left[row + 2], left[row + 3]
        for column in range(0, columns, LANES):
            to = row * columns + column
            a, b = load_at(out, to), load_at(out, to + columns)
            c, d = load_at(out, to + 2 * columns), load_at(out, to + 3 * columns)
            for inner in range(left.shape[1]):
                values = load_at(right, right_start + inner * right_step + column)
                a = a + every(weights_a[u64(inner)]) * values
                b = b + every(weights_b[u64(inner)]) * values
                c = c + every(weights_c[u64(inner)]) * values
                d = d + every(weights_d[u64(inner)]) * values
            store_at(out, to, larger(a, least))
            store_at(out, to + columns, larger(b, least))
            store_at(out, to + 2 * columns, larger(c, least))
            store_at(out, to + 3 * columns, larger(d, least))
