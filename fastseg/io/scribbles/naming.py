"""From a brush's colour to its label."""

import math
from collections.abc import Iterable, Mapping
from itertools import count
from numbers import Integral
from typing import Any

from ...palette import BRUSHES, Color, brush_name
from ..raster import Unusable

Colors = Mapping[Any, int]

_NEAR = 60


class Naming:
    """The fixed palette, or the caller's own mapping from colours to labels.

    Exact colours are numbered file by file, or by a `table` that `number_colors` made for several.
    """

    def __init__(self, colors: Colors | None, table: dict[Color, int] | None = None) -> None:
        if colors is not None and not isinstance(colors, Mapping):
            raise TypeError(f"colors must map colours to labels, as in {{'red': 1}}, not be {colors!r}")
        self._labels = {parse_color(color): _check_label(label) for color, label in (colors or {}).items()}
        self.is_custom = bool(self._labels)
        self._table = table
        self.seen: set[Color] = set()
        """The exact colours of the files so far."""
        self.has_met_shared_hue = False

    def entry(self, color: Color) -> Color | str:
        """The caller's colour that a brush stands for, or else its name in the palette."""
        name = brush_name(color)
        near = [own for own in self._labels if brush_name(own) == name or math.dist(own, color) < _NEAR]
        return min(near, key=lambda own: math.dist(own, color), default=name)

    def exact_labels(self, colors: list[Color]) -> list[int]:
        """For one file's colours, which are surely distinct."""
        if self.is_custom:
            return self.labels(colors)
        self.seen.update(colors)
        self.has_met_shared_hue |= len(set(map(brush_name, colors))) < len(colors)
        numbers = self._table or number_colors(colors)
        if unknown := set(colors) - numbers.keys():
            raise Unusable(f"its colour {hex_of(min(unknown))} was not there a moment ago; run again")
        return [numbers[color] for color in colors]

    def labels(self, brushes: list[Color]) -> list[int]:
        seen: dict[Color | str, Color] = {}
        for color in brushes:
            entry = self.entry(color)
            if self.is_custom and isinstance(entry, str):
                raise Unusable(f"colors has no label for its {entry} brush, {hex_of(color)}; add one, or 0")
            if entry in seen:
                name = entry if isinstance(entry, str) else hex_of(entry)
                raise Unusable(
                    f"two brushes, {hex_of(seen[entry])} and {hex_of(color)}, both snap to the colour {name}; "
                    "repaint one, or give each a label with colors"
                )
            seen[entry] = color
        return [BRUSHES[entry] if isinstance(entry, str) else self._labels[entry] for entry in seen]


def number_colors(colors: Iterable[Color]) -> dict[Color, int]:
    """Of colours that share a brush, the one nearest to it takes its label. The rest take further numbers, in order."""
    further = (label for label in count(1) if label not in BRUSHES.values())
    ordered = sorted(set(colors))
    by_nearness = sorted(ordered, key=lambda color: math.dist(color, _purest(brush_name(color))), reverse=True)
    owners = {brush_name(color): color for color in by_nearness}
    return {
        color: BRUSHES[brush_name(color)] if owners[brush_name(color)] == color else next(further) for color in ordered
    }


def _purest(brush: str) -> Color:
    return parse_color("lime" if brush == "green" else brush)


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


def hex_of(color: Color) -> str:
    return "#" + bytes(color).hex()
