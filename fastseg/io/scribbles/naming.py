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

    def labels(self, brushes: list[Color]) -> list[int]:
        seen: dict[Color | str, Color] = {}
        for color in brushes:
            entry = self.entry(color)
            if self.is_custom and isinstance(entry, str):
                raise Unusable(f"colors has no label for its {entry} brush, {_hex(color)}; add one, or 0")
            if entry in seen:
                name = entry if isinstance(entry, str) else _hex(entry)
                raise Unusable(
                    f"two brushes, {_hex(seen[entry])} and {_hex(color)}, both snap to the colour {name}; "
                    "repaint one, or give each a label with colors"
                )
            seen[entry] = color
        return [BRUSHES[entry] if isinstance(entry, str) else self._labels[entry] for entry in seen]


def grey_labels(brushes: list[Color], are_exact: list[bool]) -> list[int]:
    """Greys among greys keep their values, as with hard edges, if those are exact or no entry parts them."""
    entries = [BRUSHES[brush_name(color)] for color in brushes]
    labels = []
    for (value, _, _), entry, is_exact in zip(brushes, entries, are_exact, strict=True):
        is_own = entries.count(entry) > 1 or (is_exact and abs(value - entry) > 4)
        labels.append(value if is_own and value > 4 else entry)
    return labels


def parse_color(color: Any) -> Color:
    """An RGB triple from itself, a CSS name or `#rrggbb`."""
    from PIL import ImageColor

    try:
        red, green, blue = (ImageColor.getrgb(color.replace(" ", "")) if isinstance(color, str) else color)[:3]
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
