"""Blur planes by the binomial (1, 4, 6, 4, 1), which is a Gaussian of one pixel, and halve them."""

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import helper, kernel, zeros
from ..compiling.lanes import LANES, evens, every, load_at, prefetch, store_at
from ..compiling.threads import in_bands
from .planes import Planes, clamped, repeat_ends, row_at

BLUR_REACH = 2


def blur(source: Planes, planes: range, target: Planes, first: int, axes: Triple, is_halved: bool = False) -> None:
    """Blur some `planes` along the `axes` that are 1, into those of `target` from the `first` on."""
    arguments = source.rows, source.width, planes.start, len(planes), target.rows, first, axes, int(is_halved)
    in_bands(blur_rows, *arguments, count=target.row_count, pixels=source.row_count * source.width * len(planes))


@helper
def _binomial(source: Array, a: int, b: int, c: int, d: int, e: int, target: Array, first: int, count: int) -> None:
    for i in range(0, count, LANES):
        prefetch(source, e + e - d + i)
        prefetch(target, first + count + i)
        outer = load_at(source, a + i) + load_at(source, e + i)
        inner = load_at(source, b + i) + load_at(source, d + i)
        total = outer + every(4) * inner + every(6) * load_at(source, c + i)
        store_at(target, first + i, total * every(1 / 16))


@helper
def _blur_across(source: Array, first: int, step: int, at: int, extent: int, out: Array, to: int, count: int) -> None:
    """Blur row `at` of `extent` rows, which are a `step` apart."""
    a, b = first + clamped(at - 2, extent) * step, first + clamped(at - 1, extent) * step
    d, e = first + clamped(at + 1, extent) * step, first + clamped(at + 2, extent) * step
    _binomial(source, a, b, first + at * step, d, e, out, to, count)


@kernel
def blur_rows(
    source: Array,
    width: int,
    first_plane: int,
    planes: int,
    target: Array,
    first_target: int,
    axes: Triple,
    is_halved: int,
    start: int,
    stop: int,
) -> None:
    depth, height, source_planes, stride = source.shape
    along_z, along_y, along_x = axes
    flat, out, out_stride = source.reshape(-1), target.reshape(-1), target.shape[3]
    row_step = source_planes * stride
    slab = zeros(along_z * height * row_step, np.float32)  # one slice, blurred along z
    line = zeros(stride + 2 * LANES, np.float32)
    full = zeros(2 * out_stride + stride, np.float32)
    for row in range(start, stop):
        z, y = divmod(row, target.shape[1])
        source_z, source_y = z << (along_z & is_halved), y << (along_y & is_halved)
        if along_z and (y == 0 or row == start):
            for slab_y in range(height):
                own = slab_y * row_step + first_plane * stride
                _blur_across(flat, own, height * row_step, source_z, depth, slab, own, planes * stride)
        sheet = slab if along_z else flat[row_at(source, source_z, 0) :]
        for plane in range(planes):
            own = (first_plane + plane) * stride
            to = row_at(target, z, y) + (first_target + plane) * out_stride
            if along_y:
                _blur_across(sheet, own, row_step, source_y, height, line, LANES, stride)
            else:
                _blur_across(sheet, own + source_y * row_step, 0, 0, 1, line, LANES, stride)
            repeat_ends(line, LANES, width, BLUR_REACH)
            if along_x & is_halved:
                _blur_across(line, LANES - BLUR_REACH, 1, BLUR_REACH, LANES, full, 0, stride)
                for x in range(0, out_stride, LANES):
                    store_at(out, to + x, evens(load_at(full, 2 * x), load_at(full, 2 * x + LANES)))
            else:
                _blur_across(line, LANES - BLUR_REACH * along_x, along_x, BLUR_REACH, LANES, out, to, stride)
