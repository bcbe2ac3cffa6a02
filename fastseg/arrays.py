"""The forms in which arrays pass between the stages."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

Array = np.ndarray[Any, Any]
Shape = tuple[int, ...]
Triple = tuple[int, int, int]
"""Along z, y and x."""

GOLDEN = 0.6180339887
"""A step for picking samples, whose multiples fall on no grid."""


@lru_cache(maxsize=64)
def scattered_indices(count: int, samples: int = 256) -> Array:
    """A sample of range(count), from all over it."""
    return (np.arange(samples) * GOLDEN % 1 * count).astype(np.intp)


def as_volume(shape: Shape) -> Triple:
    """A photo is a volume one slice deep."""
    return (1, *shape)[-3:]  # type: ignore[return-value]


def contiguous(array: Array, dtype: DTypeLike) -> Array:
    """In C order and aligned, copied only if it has to be."""
    ordered = np.ascontiguousarray(array, dtype)
    return ordered if ordered.flags.aligned else ordered.copy()


def as_codes(labels: Array) -> Array:
    """Labels as a C-ordered unsigned volume, which is a view wherever it can be."""
    native = np.int64 if labels.dtype.kind == "f" else labels.dtype.newbyteorder("=")
    array = contiguous(labels, native)
    return array.view(f"u{array.itemsize}").reshape(as_volume(labels.shape))


def from_codes(codes: Array, dtype: np.dtype[Any]) -> Array:
    native = np.int64 if dtype.kind == "f" else dtype.newbyteorder("=")
    return codes.view(native).astype(dtype, copy=False)


def as_int64(label: int) -> int:
    """Kernels pass labels around as int64 bits, in which the largest uint64 ones look negative."""
    return label - 2**64 if 2**63 <= label < 2**64 else label


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
