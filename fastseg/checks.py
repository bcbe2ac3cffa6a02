"""Check what callers pass in, and bring it to the forms that the kernels take."""

import math
import numbers
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Shape, as_volume, scattered_indices
from .limits import MAX_CHANNELS, MAX_LABELS, MAX_PIXELS

ChannelAxis = int | Literal["auto"] | None
Boxes = Mapping[int, ArrayLike]
Box = tuple[int, ...]
BoxMap = dict[int, tuple[Box, ...]]
"""Each label's boxes, of which it has one at least, checked and clipped."""

_PHOTO_SHARE = 1 / 8  # of the pixels


def spatial_layout(shape: Shape, channel_axis: ChannelAxis, marks_shape: Shape | None) -> tuple[Shape, int | None]:
    """Split an image's shape into its spatial shape and the channel axis, if it has one."""
    if isinstance(channel_axis, str) and channel_axis == "auto":
        fits = (a for a in (None, -1, 0, 1, 2) if (a or 0) < len(shape) and _without(shape, a) == marks_shape)
        guess = -1 if len(shape) > 3 or (len(shape) == 3 and shape[-1] <= 4) else None
        channel_axis = next(fits, guess) if marks_shape and len(marks_shape) > 1 else guess
    elif channel_axis is not None and not _is_integer(channel_axis):
        raise TypeError(f"channel_axis must be an integer, None or 'auto', but is {channel_axis!r}")
    elif channel_axis is not None and not -len(shape) <= int(channel_axis) < len(shape):
        raise ValueError(f"channel_axis is {channel_axis}, but an image of shape {shape} has no such axis")
    axis = None if channel_axis is None else int(channel_axis) % len(shape)
    spatial = _without(shape, axis)
    if len(spatial) not in (2, 3):
        raise ValueError(
            f"image must have 2 or 3 axes besides its channels, but has shape {shape} with channel_axis={axis}"
        )
    return spatial, axis


def _without(shape: Shape, axis: int | None) -> Shape:
    return shape if axis is None else shape[: axis % len(shape)] + shape[axis % len(shape) + 1 :]


def _is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def as_numbers(name: str, value: ArrayLike) -> Array:
    """A plain array, with 0 wherever `value` is masked."""
    try:
        array = value.filled(0) if isinstance(value, np.ma.MaskedArray) else np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        found = f"a {type(value).__name__}" if array.ndim == 0 else f"of dtype {array.dtype}"
        raise TypeError(f"{name} must be an array of real numbers, but is {found}")
    return array


def as_image(image: Any) -> Array:
    if getattr(image, "mode", None) in ("P", "PA", "CMYK", "YCbCr", "HSV"):
        image = image.convert("RGB")  # a Pillow image whose array would not hold its colours
    array = as_numbers("image", image)
    if array.size == 0:
        raise ValueError(f"image is empty, with shape {array.shape}: it needs at least one pixel")
    return image if isinstance(image, np.ma.MaskedArray) else array


def check_image(image: ArrayLike, channel_axis: ChannelAxis) -> tuple[Array, Shape]:
    """Returns a (z, y, x, channel) view, masked if the image is, and the spatial shape as the caller sees it."""
    array = as_image(image)
    shape, axis = spatial_layout(array.shape, channel_axis, None)
    if math.prod(shape) > MAX_PIXELS:
        raise ValueError(f"image has {math.prod(shape):,} pixels, past the limit of {MAX_PIXELS:,}: crop it")
    if axis is None:
        array = array[..., None]
    elif axis != len(shape):
        array = np.moveaxis(array, axis, -1)
    if array.shape[-1] > MAX_CHANNELS:
        raise ValueError(f"image has {array.shape[-1]} channels, past the limit of {MAX_CHANNELS}: check channel_axis")
    return (array if len(shape) == 3 else array[None]), shape


def check_pixel_map(name: str, value: ArrayLike, shape: Shape) -> Array:
    """An array of whole numbers with one for each pixel."""
    array = as_numbers(name, value)
    if array.shape != shape:
        raise ValueError(
            f"{name} has shape {array.shape}, but the image's pixels have shape {shape}: "
            "give one value for each pixel, or set channel_axis"
        )
    if array.dtype.kind == "f":
        whole = (np.rint(array) == array) & (np.abs(array) < np.float64(2**63))
        if not whole.all():
            raise ValueError(
                f"{name} must hold whole numbers, but holds {array[~whole][0]}: NaN and fractions are no labels"
            )
    return array


def check_not_negative(codes: Array, dtype: np.dtype[Any]) -> None:
    """Check the values that kernels found in scribbles, which spares another pass over all their pixels."""
    if dtype.kind in "if" and len(codes):
        least = codes.astype(np.int64 if dtype.kind == "f" else dtype).min()
        if least < 0:
            raise ValueError(f"scribbles hold the negative label {least}: use 0 for unmarked, and labels from 1 up")


def check_label_count(count: int, name: str = "scribbles") -> None:
    if count > MAX_LABELS:
        raise ValueError(f"{name} hold at least {count:,} labels, past the limit of {MAX_LABELS:,}: is it a photo?")


def check_not_photo(marks: Array) -> None:
    """Refuse, from a sample, a deep photo that is given as scribbles. Its labels would take minutes to count."""
    if marks.itemsize == 1 or marks.size <= 4 * MAX_LABELS:
        return
    width = marks.shape[-1]
    at = scattered_indices(marks.size - width)
    own = marks.flat[at]
    if np.count_nonzero(own) < _PHOTO_SHARE * len(own):
        return
    beside, below = marks.flat[at + 1], marks.flat[at + width]
    lone = own[(own != 0) & (beside != 0) & (below != 0) & (own != beside) & (own != below)]
    if len(lone) >= _PHOTO_SHARE * len(own) and 2 * len(np.unique(lone)) > len(lone):
        raise ValueError("scribbles hold hundreds of labels, which change from each pixel to the next: is it a photo?")


def check_mask(mask: ArrayLike | None, pixels: Array, shape: Shape) -> Array | None:
    """Which of the `pixels` from `check_image` take part, or None for all. A masked value leaves its pixel out."""
    inside: Any
    inside = (
        None if mask is None else check_pixel_map("mask", mask, shape).astype(bool, order="C").reshape(as_volume(shape))
    )
    if isinstance(pixels, np.ma.MaskedArray):
        is_whole = ~np.ma.getmaskarray(pixels).any(axis=-1)
        inside = is_whole if inside is None else inside & is_whole
    return None if inside is None or inside.all() else np.ascontiguousarray(inside)


def check_spacing(spacing: ArrayLike | None, shape: Shape) -> tuple[float, float, float]:
    """The size of a voxel along z, y and x, in units of the smallest."""
    if spacing is None:
        return 1.0, 1.0, 1.0
    sizes = as_numbers("spacing", spacing).astype(float)
    if sizes.shape != (len(shape),) or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise ValueError(f"spacing must be {len(shape)} positive numbers, one for each axis, but is {spacing!r}")
    # Rounded, so that the unit does not matter. Past the cap, neighbours are as good as unrelated.
    relative = [min(round(size / sizes.min().item(), 4), 1e4) for size in sizes.tolist()]
    return (1.0, *relative)[-3:]  # type: ignore[return-value]


def check_label(name: str, label: Any, dtype: np.dtype[Any] | None = None, least: int = 1) -> int:
    if not isinstance(label, numbers.Real | np.bool_):
        raise TypeError(f"{name} must be a whole number, but is {label!r}")
    if not least <= float(label) < math.inf or label != int(label):  # type: ignore[arg-type]
        raise ValueError(f"{name} must be a whole number from {least} up, but is {label!r}")
    value = int(label)  # type: ignore[arg-type]
    if dtype is not None and not holds(dtype, value):
        raise ValueError(f"{name} is {value}, which scribbles of dtype {dtype} cannot hold: use a wider dtype")
    return value


def check_background(background: Any) -> int | None:
    return None if background is None else check_label("background", background, least=0)


def holds(dtype: np.dtype[Any], label: int) -> bool:
    return label <= _largest_label(dtype)


@cache
def _largest_label(dtype: np.dtype[Any]) -> int:
    if dtype.kind == "f":
        return min(2 ** (np.finfo(dtype).nmant + 1), 2**63 - 1)
    return 1 if dtype.kind == "b" else np.iinfo(dtype).max


def check_boxes(boxes: Boxes | None, shape: Shape, dtype: np.dtype[Any]) -> BoxMap:
    """Each label's boxes, clipped to the image."""
    if boxes is None:
        return {}
    if not isinstance(boxes, Mapping):
        raise TypeError(f"boxes must be a dict such as {{2: (top, left, bottom, right)}}, but is {boxes!r}")
    labels = [check_label("a label in boxes", label, dtype) for label in boxes]
    checked = {
        label: _clipped(f"boxes[{label}]", own, shape) for label, own in zip(labels, boxes.values(), strict=True)
    }
    if (count := sum(map(len, checked.values()))) > MAX_LABELS:
        raise ValueError(f"boxes number {count:,}, past the limit of {MAX_LABELS:,}")
    return {label: own for label, own in checked.items() if own}


def _clipped(name: str, boxes: ArrayLike, shape: Shape) -> tuple[Box, ...]:
    """One box or a list of them, as a tuple."""
    corners, axes = as_numbers(name, boxes).astype(float), len(shape)
    if corners.shape == (0,):
        return ()
    if corners.ndim not in (1, 2) or corners.shape[-1] != 2 * axes or not np.isfinite(corners).all():
        raise ValueError(
            f"{name} must be {2 * axes} numbers, the starts then the stops, or a list of such, but is {boxes!r}"
        )
    starts, stops = corners.reshape(-1, 2, axes).transpose(1, 0, 2)
    low, high = np.floor(starts).clip(0, shape), np.ceil(stops).clip(0, shape)
    if (is_empty := ((low >= high) | (starts >= stops)).any(axis=1)).any():
        box = boxes if corners.ndim == 1 else corners[is_empty.argmax()].tolist()
        raise ValueError(
            f"{name} {'is' if corners.ndim == 1 else 'has'} {box!r}, which holds no pixel of an image of shape "
            f"{shape}: give (top, left, bottom, right), with top < bottom and left < right"
        )
    return tuple(map(tuple, np.hstack((low, high)).astype(int).tolist()))


def check_names(names: object) -> dict[int, str]:
    if not isinstance(names, Mapping) or not all(
        isinstance(label, int | np.integer) and isinstance(name, str) for label, name in names.items()
    ):
        raise TypeError(f"names is {names!r}, but must map labels to text, as in {{2: 'cat', 3: 'dog'}}")
    return {int(label): name for label, name in names.items()}


def check_weight(name: str, value: Any, positive: bool = False) -> None:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, but is {value!r}")
    if not (1e-6 if positive else 0) <= float(value) <= 1e6:
        raise ValueError(f"{name} must be between {'1e-6' if positive else 0} and 1e6, but is {value!r}")
