"""What each setting of the default method scales."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...arrays import Array
from . import clues, layout
from .resemblance import NEARNESS

TERMS = {
    "texture": ["texture", "texture_gap"],
    "contrast": ["contrast"],
    "nearness": [],
    "frame": ["frame"],
    "ranking": ["ranking_steps"],
    "smoothness": ["cut"],
}
"""The weights."""

CLUES = {
    "texture": {"candidate": [clues.REGION + layout.SPREAD], "edge": [layout.TEXTURE_GAP]},
    "contrast": {"edge": [layout.STEP, layout.LEAST_STEP]},
    "nearness": {"candidate": [NEARNESS, clues.LEAD + NEARNESS, clues.FROM_CENTRE, clues.BOX_CENTRE]},
    "frame": {
        "candidate": [
            clues.REGION + row for row in (layout.ON_FRAME, layout.INSET, layout.LIKE_FRAME, layout.MOST_LIKE_FRAME)
        ],
        "summary": [clues.FRAME_SHARE],
    },
}
"""The clues, as rows of the matrices that read them."""


def weighed(
    matrices: Mapping[str, Any], settings: Mapping[str, float], cast: Callable[[Array], Any] = np.asarray
) -> dict[str, Any]:
    """The matrices with their clues scaled: not at all by a setting of 1, to nothing by 0, and at most twofold."""
    scaled = dict(matrices)
    for term, readers in CLUES.items():
        for name, rows in readers.items() if settings[term] != 1 else ():
            factors = np.ones((len(scaled[name]), 1), np.float32)
            factors[rows] = 2 * settings[term] / (1 + settings[term])
            scaled[name] = scaled[name] * cast(factors)
    return scaled
