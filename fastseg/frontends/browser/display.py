"""What the browser is shown: the part of one slice that is on screen, at the screen's resolution."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

CONTRAST_SAMPLES = 200_000
CONTRAST_PERCENTILES = (0.1, 99.9)


@dataclass(frozen=True)
class Window:
    """Evenly spaced rows and columns of slice `index` across `axis`. An image has only the one slice."""

    axis: int
    index: int
    rows: range
    columns: range

    def sample(self, array: np.ndarray, ndim: int) -> np.ndarray:
        """A view of the window's pixels in an array whose first `ndim` axes are spatial."""
        plane = np.moveaxis(array, self.axis, 0)[self.index] if ndim == 3 else array
        return plane[tuple(slice(each.start, each.stop, each.step) for each in (self.rows, self.columns))]

    def overlap(self, changed: tuple[slice, ...]) -> tuple[int, int, int, int] | None:
        """The samples that lie in `changed`, as (top, left, bottom, right), if there are any."""
        in_plane = list(changed)
        if len(changed) == 3:
            depth = in_plane.pop(self.axis)
            if not depth.start <= self.index < depth.stop:
                return None
        (top, bottom), (left, right) = (
            (bisect_left(samples, part.start), bisect_left(samples, part.stop))
            for samples, part in zip((self.rows, self.columns), in_plane, strict=True)
        )
        return (top, left, bottom, right) if top < bottom and left < right else None


class Picture:
    """An image's channels as the user may view them: three together in colour, or one in grey."""

    def __init__(self, image: np.ndarray, channel_axis: int | None, mask: np.ndarray | None) -> None:
        pixels = image[..., None] if channel_axis is None else np.moveaxis(image, channel_axis, -1)
        count = pixels.shape[-1]
        colour = {"Colour": pixels[..., :3]} if count in (3, 4) else {}
        self.channels = colour | {str(index): pixels[..., index : index + 1] for index in range(count)}
        self._mask = mask
        self._contrasts: dict[str, tuple[float, float]] = {}

    def automatic_contrast(self, channel: str) -> tuple[float, float]:
        """The values to show as black and as white. A few hot pixels do not move them."""
        if channel not in self._contrasts:
            pixels = self.channels[channel]
            shape = pixels.shape[:-1]
            # Scattered, since a grid could fall in step with a pattern in the image.
            picks = np.random.default_rng(0).integers(math.prod(shape), size=CONTRAST_SAMPLES)
            where = np.unravel_index(picks, shape)
            values = pixels[where] if self._mask is None else pixels[where][self._mask[where] != 0]
            self._contrasts[channel] = _robust_range(values.astype(np.float64))
        return self._contrasts[channel]

    def rgba(self, window: Window, channel: str, contrast: tuple[float, float]) -> np.ndarray:
        """The window as uint8 (rows, columns, 4)."""
        pixels = self.channels[channel]
        samples = window.sample(pixels, pixels.ndim - 1)
        low, high = contrast
        out = np.full((*samples.shape[:2], 4), 255, np.uint8)
        for band in range(3):
            if band < samples.shape[-1]:
                levels = (samples[..., band] - np.float64(low)) * (255 / (high - low)) + 0.5
                levels = np.fmin(np.fmax(levels, 0), 255)  # Unlike clip, these turn NaN black.
            out[..., band] = levels
        return out


def row_runs(labels: np.ndarray) -> np.ndarray:
    """Labels as little-endian uint32 (length, value) pairs in row order. No run crosses the end of a row."""
    labels = np.ascontiguousarray(labels)
    opens = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=opens[:, 1:])
    starts = np.flatnonzero(opens)
    return np.column_stack([np.diff(starts, append=labels.size), labels.ravel()[starts]]).astype("<u4")


def _robust_range(values: np.ndarray) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    for percentiles in (CONTRAST_PERCENTILES, (0, 100)):
        low, high = map(float, np.percentile(values, percentiles))
        if low < high:
            return low, high
    margin = abs(low) or 1.0
    return low - margin, high + margin
