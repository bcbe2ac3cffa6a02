"""What the browser is shown: the part of one slice that is on screen, at the screen's resolution."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...editing.journal import Slices
from ...photos import usual_range
from .planes import Plane

Rectangle = tuple[int, int, int, int]
"""Top, left, bottom and right, counted in a window's samples."""

_COLOR_SAMPLES = 64  # along each side


class Window(NamedTuple):
    """Evenly spaced rows and columns of one slice."""

    plane: Plane
    at: int  # the slice's index
    rows: range
    columns: range

    @classmethod
    def overview(cls, plane: Plane) -> "Window":
        """A few pixels from all over the middle slice."""
        rows, columns = (range(0, extent, -(-extent // _COLOR_SAMPLES)) for extent in plane.shape[-2:])
        return cls(plane, plane.shape[0] // 2, rows, columns)

    def sample(self, array: Array) -> Array:
        """A view of the window's pixels."""
        steps = tuple(slice(each.start, each.stop, each.step) for each in (self.rows, self.columns))
        return self.plane.view(array, self.at)[steps]

    def part(self, rectangle: Rectangle) -> "Window":
        top, left, bottom, right = rectangle
        return self._replace(rows=self.rows[top:bottom], columns=self.columns[left:right])

    def overlap(self, changed: Slices) -> Rectangle | None:
        """The samples that lie in `changed`, if there are any."""
        shown = self.plane.rectangle([side.start for side in changed], [side.stop for side in changed], self.at)
        if shown is None:
            return None
        top, left, bottom, right = map(bisect_left, (self.rows, self.columns) * 2, shown)
        return (top, left, bottom, right) if top < bottom and left < right else None

    def within(self, outer: Slices) -> "Window":
        """The same samples, in an array that holds only the part `outer`. They must all lie in that."""
        plane, starts = self.plane, [side.start for side in outer]
        shown = plane.rectangle(starts, [side.stop for side in outer], self.at)
        assert shown is not None
        rows, columns = (
            range(each.start - first, each[-1] + 1 - first, each.step)
            for each, first in zip((self.rows, self.columns), shown, strict=False)
        )
        return Window(plane, self.at - starts[plane.axis], rows, columns)


class Picture:
    """An image's channels as the user may view them: three together in colour, or one in grey."""

    def __init__(self, image: Array, channel_axis: int | None, mask: Array | None) -> None:
        pixels = image[..., None] if channel_axis is None else np.moveaxis(image, channel_axis, -1)
        count = pixels.shape[-1]
        colour = {"Colour": pixels[..., :3]} if count in (3, 4) else {}
        self.channels = colour | {str(index): pixels[..., index : index + 1] for index in range(count)}
        self._is_hidden = np.ma.nomask if mask is None else ~mask[..., None]
        self._contrasts: dict[str, tuple[float, float]] = {}

    def automatic_contrast(self, channel: str) -> tuple[float, float]:
        """The values to show as black and as white."""
        if channel not in self._contrasts:
            pixels = self.channels[channel]
            shown = np.ma.masked_array(pixels, np.broadcast_to(self._is_hidden, pixels.shape))
            self._contrasts[channel] = usual_range(shown)
        return self._contrasts[channel]

    def rgba(self, window: Window, channel: str, contrast: tuple[float, float] | None = None) -> Array:
        """The window as uint8 (rows, columns, 4)."""
        samples = window.sample(self.channels[channel])
        low, high = contrast or self.automatic_contrast(channel)
        out = np.full((*samples.shape[:2], 4), 255, np.uint8)
        for band in range(3):
            if band < samples.shape[-1]:
                levels = (samples[..., band] - np.float64(low)) * (255 / (high - low)) + 0.5
                levels = np.fmin(np.fmax(levels, 0), 255)  # Unlike clip, these turn NaN black.
            out[..., band] = levels
        return out


def row_runs(labels: Array) -> Array:
    """Labels as little-endian uint32 (length, value) pairs in row order. No run crosses the end of a row."""
    labels = np.ascontiguousarray(labels)
    opens = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=opens[:, 1:])
    starts = np.flatnonzero(opens)
    return np.column_stack([np.diff(starts, append=labels.size), labels.ravel()[starts]]).astype("<u4")
