"""How an image's axes lie on the screen. A scan is shown as radiologists read it."""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Shape
from ...io.raster import Header

# By the axis of the RAS world. Rows and columns both run against theirs: from R to L, from A to P, and from S to I.
_CUTS = "Sagittal", "Coronal", "Axial"
_ENDS = "RL", "AP", "SI"
_ALIKE = 0.01  # within which two sides of a voxel count as equal


class Plane(NamedTuple):
    """The slices across one axis of a volume, or the only one of an image."""

    name: str
    order: tuple[int, ...]  # the array's axes: that of the slices if there is one, then down the screen, then across
    shape: Shape  # along those
    is_flipped: tuple[bool, ...]  # likewise
    sides: str = ""  # the letters at the top, the bottom, the left and the right

    @property
    def axis(self) -> int:
        """That across which a brush lies."""
        return self.order[0] if len(self.order) == 3 else 0

    def view(self, array: Array, index: int) -> Array:
        """A slice as it is shown. The array may have channels last."""
        turned = array.transpose(*self.order, *range(len(self.order), array.ndim))
        turned = np.flip(turned, tuple(np.flatnonzero(self.is_flipped)))
        return turned[index] if len(self.order) == 3 else turned

    def to_array(self, points: Sequence[Sequence[float]], index: int) -> Array:
        """From (row, column) on a slice to the array's coordinates. Whole numbers are the middles of pixels."""
        shown = np.column_stack((np.full(len(points), index), points))[:, -len(self.order) :]
        return np.where(self.is_flipped, np.subtract(self.shape, 1) - shown, shown)[:, np.argsort(self.order)]

    def rectangle(self, starts: Sequence[int], stops: Sequence[int], index: int) -> list[int] | None:
        """A box of the array as top, left, bottom and right on a slice, if it reaches that."""
        if len(self.order) == 3 and not starts[self.axis] <= index < stops[self.axis]:
            return None
        (top, bottom), (left, right) = (
            (extent - stops[axis], extent - starts[axis]) if is_flipped else (starts[axis], stops[axis])
            for axis, extent, is_flipped in zip(self.order[-2:], self.shape[-2:], self.is_flipped[-2:], strict=True)
        )
        return [int(top), int(left), int(bottom), int(right)]


def planes_of(shape: Shape, header: Header | None) -> list[Plane]:
    """One for each axis of a volume."""
    affine = header.affine if header and header.shape == shape and not header.geotags else None
    axes = list(range(len(shape)))
    planes = []
    for sliced in [[axis] for axis in axes] if len(shape) == 3 else [[]]:
        shown = [axis for axis in axes if axis not in sliced]
        if affine is None:
            order = (*sliced, *shown)
            planes.append(Plane("".join(map(str, sliced)), order, _along(shape, order), (False,) * len(shape)))
        else:
            planes.append(_radiological(shape, affine, sliced, shown))
    return planes


def acquired_axis(shape: Shape, spacing: Sequence[float], header: Header | None) -> int:
    """The axis across which a volume was scanned: that whose slices have square pixels, or else the file's own."""
    if len(shape) == 2:
        return 0
    if 1 in shape:
        return shape.index(1)
    square = [axis for axis in range(3) if math.isclose(spacing[axis - 1], spacing[axis - 2], rel_tol=_ALIKE)]
    if len(square) == 1:
        return square[0]
    if not square:
        return int(np.argmax(spacing))
    return 2 if header and header.nifti else 0


def _radiological(shape: Shape, affine: Array, sliced: list[int], shown: list[int]) -> Plane:
    directions = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    world = max(permutations(range(3)), key=lambda own: np.abs(directions[own, range(3)]).sum())
    across, down = sorted(shown, key=world.__getitem__)
    order = (*sliced, down, across)
    is_flipped = tuple(axis in shown and bool(directions[world[axis], axis] > 0) for axis in order)
    name = _CUTS[3 - world[down] - world[across]]
    return Plane(name, order, _along(shape, order), is_flipped, _ENDS[world[down]] + _ENDS[world[across]])


def _along(shape: Shape, order: Sequence[int]) -> Shape:
    return tuple(shape[axis] for axis in order)
