"""Colours: the label that a brush stands for, and how a label is shown."""

import colorsys
from collections.abc import Sequence
from typing import Any

Color = tuple[int, int, int]

BRUSHES = {
    "blue": 1,
    "red": 2,
    "green": 3,
    "yellow": 4,
    "cyan": 5,
    "magenta": 6,
    "orange": 7,
    "purple": 8,
    "grey": 128,
    "black": 254,
    "white": 255,
}
"""The label of each brush. A grey's is its value, as in a label image; black cannot have 0."""

BLACK, WHITE = BRUSHES["black"], BRUSHES["white"]

# Where each range of hue ends, in degrees. Hue is what survives a soft edge and JPEG.
_HUES = {15: "red", 45: "orange", 70: "yellow", 165: "green", 192: "cyan", 260: "blue", 290: "purple"}
_HUES |= {335: "magenta", 360: "red"}
_LEAST_CHROMA = 40
_LIKE_HUE = 30 / 360  # within which a tint is lost on a colour
_COMMON = 0.1  # of a picture, from which share a hue counts

# Okabe and Ito's set (2008) and Paul Tol's indigo, ordered so that a label looks like its brush.
DISPLAY_COLORS: tuple[Color, ...] = (
    (0, 114, 178),
    (213, 94, 0),
    (0, 158, 115),
    (240, 228, 66),
    (86, 180, 233),
    (204, 121, 167),
    (230, 159, 0),
    (51, 34, 136),
)
"""Colour-blind-safe colours for labels 1 to 8."""


def brush_name(color: Color) -> str:
    """Return the entry of `BRUSHES` that an 8-bit RGB colour snaps to.

    >>> brush_name((237, 28, 36))
    'red'
    """
    if max(color) - min(color) < _LEAST_CHROMA:
        return "black" if sum(color) < 3 * 56 else "grey" if sum(color) < 3 * 180 else "white"
    hue = 360 * _hue(color)
    return next(name for end, name in _HUES.items() if hue < end)


def display_color(label: int) -> Color:
    """Return the 8-bit RGB colour that shows a label: black for 0, then `DISPLAY_COLORS`, then spread hues.

    >>> display_color(1)
    (0, 114, 178)
    """
    if label <= len(DISPLAY_COLORS):
        return DISPLAY_COLORS[label - 1] if label else (0, 0, 0)
    # Steps of the golden ratio keep successive labels far apart in hue.
    red, green, blue = colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.75, 1 - 0.15 * (label % 3))
    return round(255 * red), round(255 * green), round(255 * blue)


def standing_out(picture: Any) -> list[Color]:
    """The colours for objects, with those last that a small array of 8-bit RGB pixels is full of."""
    pixels = picture.reshape(-1, 3).tolist()
    hues = [_hue(pixel) for pixel in pixels if max(pixel) - min(pixel) >= _LEAST_CHROMA]

    def commonness(color: Color) -> int:
        own = _hue(color)
        alike = sum(abs((hue - own + 0.5) % 1 - 0.5) < _LIKE_HUE for hue in hues)
        return int(alike / len(pixels) / _COMMON)

    return sorted(DISPLAY_COLORS[1:], key=commonness)


def brush_color(label: int, background: int | None, colors: Sequence[Color]) -> Color:
    """In an editor the background is blue, and the objects take the `colors` in turn."""
    if label == background:
        return DISPLAY_COLORS[0]
    place = label - 1 - (background is not None and label > background)
    return colors[place] if place < len(colors) else display_color(place + 2)


def _hue(color: Sequence[int]) -> float:
    return colorsys.rgb_to_hsv(*color)[0]
