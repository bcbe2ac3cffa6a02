"""Colours: the label that a brush stands for, and how a label is shown."""

import colorsys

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
    hue = 360 * colorsys.rgb_to_hsv(*color)[0]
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
