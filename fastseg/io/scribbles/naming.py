"""From a brush's colour to its label."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from ...palette import BRUSHES, Color, brush_name
from ..raster import Unusable

Colors = Mapping[Any, int]

_NEAR = 60


class Naming:
    """The fixed palette, or the caller's own mapping from colours to labels."""

    def __init__(self, colors: Colors | None) -> None:
        if colors is not None and not isinstance(colors, Mapping):
            raise TypeError(f"colors must map colours to labels, as in {{'red': 1}}, not be {colors!r}")
        self._labels = {parse_color(color): _check_label(label) for color, label in (colors or {}).items()}
        self.is_custom = bool(self._labels)

    def entry(self, color: Color) -> Color | str:
        """The caller's colour that a brush stands for, or else its name in the palette."""
        name = brush_name(color)
        near = [own for own in self._labels if brush_name(own) == name or math.dist(own, color) < _NEAR]
        return min(near, key=lambda own: math.dist(own, color), default=name)

    def label(self, color: Color, is_exact_grey: bool) -> int:
        """A brush's label. An exact grey among greys keeps its value, as with a hard edge."""
        entry = self.entry(color)
        if not isinstance(entry, str):
            return self._labels[entry]
        if self.is_custom:
            raise Unusable(f"colors has no label for its {entry} brush, {_hex(color)}; add one, or 0")
        is_own_value = is_exact_grey and entry != "black" and abs(color[0] - BRUSHES[entry]) > 4
        return color[0] if is_own_value else BRUSHES[entry]

    def clash(self, first: Color, second: Color) -> Unusable:
        entry = self.entry(first)
        return Unusable(
            f"two brushes, {_hex(first)} and {_hex(second)}, both snap to the colour "
            f"{entry if isinstance(entry, str) else _hex(entry)}; repaint one, or label each with colors"
        )


def parse_color(color: Any) -> Color:
    """An RGB triple from itself, a CSS name or `#rrggbb`."""
    from PIL import ImageColor

    try:
        red, green, blue = (ImageColor.getrgb(color.replace(" ", "")) if isinstance(color, str) else color)[
            :3
        ]
        if all(isinstance(sample, Integral) and 0 <= int(sample) <= 255 for sample in (red, green, blue)):
            return int(red), int(green), int(blue)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"colors: {color!r} is no colour; give a name, '#rrggbb', or three integers up to 255")


def _check_label(label: Any) -> int:
    if not isinstance(label, Integral) or not 0 <= int(label) < 2**63:
        raise ValueError(f"colors: {label!r} is no label; give a whole number from 0 up")
    return int(label)


def _hex(color: Color) -> str:
    return "#" + bytes(color).hex()
