"""The relief of a plane: how steep it is, and its principal curvatures, which show ridges, valleys and blobs."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import helper, kernel, zeros
from ..compiling.lanes import LANES, Lanes, every, larger, load_at, root, smaller, store_at
from ..compiling.threads import in_bands
from .planes import Planes, repeat_ends, row_at

_TINY = 1e-20


def relief_count(axes: int) -> int:
    """The slope, and a curvature for each axis."""
    return 1 + axes


def add_relief(planes: Planes, source: int, axes: int, rates: tuple[float, float, float]) -> None:
    """Fill the last planes with the relief of plane `source`. `rates` are pixels to a unit of length."""
    work = planes.row_count * planes.width * relief_count(axes)
    in_bands(relief_rows, planes.rows, planes.width, source, axes, rates, count=planes.row_count, pixels=work)


@helper
def _curvatures(xx: Lanes, yy: Lanes, xy: Lanes) -> tuple[Lanes, Lanes]:
    """The eigenvalues of a Hessian of two axes, in descending order."""
    mean, half_gap = (xx + yy) * every(0.5), (xx - yy) * every(0.5)
    spread = root(half_gap * half_gap + xy * xy)
    return mean + spread, mean - spread


@helper
def _solid_curvatures(xx: Lanes, yy: Lanes, zz: Lanes, xy: Lanes, xz: Lanes, yz: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The same for three axes, to within 3% of their spread: 1 + √((1 + r) / 2) stands for 2 cos(arccos(r) / 3)."""
    half, one = every(0.5), every(1)
    mean = (xx + yy + zz) * every(1 / 3)
    a, b, c = xx - mean, yy - mean, zz - mean
    variance = (a * a + b * b + c * c) * every(1 / 6) + (xy * xy + xz * xz + yz * yz) * every(1 / 3)
    spread = root(variance)
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    skew = smaller(larger(half * determinant / (variance * spread + every(_TINY)), every(-1)), one)
    above = spread * (one + root(half + half * skew))
    below = spread * (one + root(half - half * skew))
    return mean + above, mean - above + below, mean - below


@helper
def _across(line: Array, at: int) -> Lanes:
    return load_at(line, at + 1) - load_at(line, at - 1)


@helper
def _bend(flat: Array, before: int, after: int, middle: Lanes) -> Lanes:
    return load_at(flat, before) + load_at(flat, after) - middle - middle


@kernel
def relief_rows(
    rows: Array, width: int, source: int, axes: int, rates: tuple[float, float, float], start: int, stop: int
) -> None:
    _, height, planes, stride = rows.shape
    flat = rows.reshape(-1)
    # The row itself and its differences along y and z, with room to repeat their ends.
    lines = zeros((3, stride + 2 * LANES), np.float32)
    values, down, ahead = lines[0], lines[1], lines[2]
    per_z, per_y, per_x, half = every(rates[0]), every(rates[1]), every(rates[2]), every(0.5)
    for row in range(start, stop):
        z, y = divmod(row, height)
        plane = flat[source * stride :]
        own, above, below = row_at(rows, z, y), row_at(rows, z, y - 1), row_at(rows, z, y + 1)
        front, back = row_at(rows, z - 1, y), row_at(rows, z + 1, y)
        front_above, front_below = row_at(rows, z - 1, y - 1), row_at(rows, z - 1, y + 1)
        back_above, back_below = row_at(rows, z + 1, y - 1), row_at(rows, z + 1, y + 1)
        for x in range(0, stride, LANES):
            store_at(values, LANES + x, load_at(plane, own + x))
            store_at(down, LANES + x, (load_at(plane, below + x) - load_at(plane, above + x)) * half * per_y)
            store_at(ahead, LANES + x, (load_at(plane, back + x) - load_at(plane, front + x)) * half * per_z)
        for line in range(len(lines)):
            repeat_ends(lines[line], LANES, width, 1)

        out = flat[own + (planes - 1 - axes) * stride :]
        for x in range(0, stride, LANES):
            at = LANES + x
            middle = load_at(values, at)
            dx, dy, dz = _across(values, at) * half * per_x, load_at(down, at), load_at(ahead, at)
            store_at(out, x, root(dx * dx + dy * dy + dz * dz))
            xx = _bend(values, at - 1, at + 1, middle) * per_x * per_x
            yy = _bend(plane, above + x, below + x, middle) * per_y * per_y
            xy = _across(down, at) * half * per_x
            if axes == 2:
                highest, lowest = _curvatures(xx, yy, xy)
            else:
                zz = _bend(plane, front + x, back + x, middle) * per_z * per_z
                xz = _across(ahead, at) * half * per_x
                behind = load_at(plane, back_below + x) - load_at(plane, back_above + x)
                in_front = load_at(plane, front_below + x) - load_at(plane, front_above + x)
                yz = (behind - in_front) * half * per_y * half * per_z
                highest, between, lowest = _solid_curvatures(xx, yy, zz, xy, xz, yz)
                store_at(out, 3 * stride + x, between)
            store_at(out, stride + x, highest)
            store_at(out, 2 * stride + x, lowest)
