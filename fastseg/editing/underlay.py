"""Each piece of a drag is judged anew, but most of its tiles come out as they did for the piece before."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..prompts.form import Prompts
from ..render.details import Details
from ..render.renderer import Shown, paint_tiles
from ..render.tiles import CLEAN, flags_near
from ..scene import Scene


class _Painted(NamedTuple):
    question: object
    shown: Shown
    marked: Array
    labels: Array
    is_valid: Array  # for each tile


class Underlay:
    """The latest proposal for edits that all start from the same marks."""

    def __init__(self) -> None:
        self._latest: _Painted | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def paint(
        self,
        marked: Array,
        question: object,
        scene: Scene,
        prompts: Prompts,
        labels: Array,
        details: Details,
        flags: Array,
    ) -> Array:
        """As `paint_tiles`, into an array that the next call writes to.

        `marked` flags the regions whose marks the edit changed. Only proposals for an equal `question` are alike.
        """
        latest, self._latest = self._latest, None  # so that an interrupt leaves none half painted
        shown = Shown.of(prompts, labels, details)
        is_valid, out = np.zeros(flags.shape, bool), None
        if latest is not None:
            out = latest.labels
            changed = shown.changed_since(latest.shown, marked | latest.marked)
            if changed is not None and latest.question == question:
                is_valid = latest.is_valid & (flags_near(scene.grid, changed) == CLEAN)
        out = paint_tiles(scene, prompts, labels, details, np.where(is_valid, np.uint8(CLEAN), flags), out=out)
        self._latest = _Painted(question, shown, marked, out, is_valid | (flags != CLEAN))
        return out
