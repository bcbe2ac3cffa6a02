"""What is frozen on a canvas."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Shape
from ..checks import as_numbers


class Locks(NamedTuple):
    """No locked pixel changes, and none joins a locked label. So one `Locks` always covers the same pixels."""

    labels: frozenset[int] = frozenset()
    slices: frozenset[tuple[int, int]] = frozenset()  # pairs of an axis and an index

    def pixels(self, picture: Array) -> Array:
        is_locked = np.isin(picture, np.array(sorted(self.labels), picture.dtype), kind="sort")  # its table is slower
        for axis, index in self.slices:
            is_locked.swapaxes(0, axis)[index] = True
        return is_locked

    def hold(self, values: Array) -> Array:
        """Whether each of some int64 values is a locked label."""
        return np.isin(values.astype(np.uint64), np.array(sorted(self.labels), np.uint64))


NO_LOCKS = Locks()


def check_slices(indices: ArrayLike, axis: Any, shape: Shape) -> frozenset[tuple[int, int]]:
    if len(shape) != 3:
        raise ValueError(f"only a volume has slices to lock, but the image has shape {shape}: lock a label instead")
    if axis not in range(3):
        raise ValueError(f"axis must be 0, 1 or 2, but is {axis!r}")
    given, extent = as_numbers("indices", indices).ravel(), shape[int(axis)]
    if given.dtype == bool or not np.isin(given, np.arange(-extent, extent)).all():
        raise ValueError(
            f"indices must be whole numbers within the {extent} slices of axis {axis}, but are {indices!r}"
        )
    return frozenset((int(axis), int(index) % extent) for index in given)
