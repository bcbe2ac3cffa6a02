"""What each setting of the default method scales."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...arrays import Array
from . import rows
from .resemblance import NEARNESS

TERMS = {
    "texture": ["texture", "texture_gap"],
    "contrast": ["contrast"],
    "nearness": [],
    "frame": ["frame"],
    "ranking": ["ranking_steps"],
    "smoothness": ["cut"],
}
"""The weights that each scales."""

CLUES = {
    "texture": {"candidate": [rows.REGION + rows.SPREAD], "edge": [rows.TEXTURE_GAP]},
    "contrast": {"edge": [rows.STEP, rows.LEAST_STEP]},
    "nearness": {"candidate": [NEARNESS, rows.LEAD + NEARNESS, rows.FROM_CENTRE, rows.BOX_CENTRE]},
    "frame": {
        "candidate": [rows.REGION + row for row in (rows.ON_FRAME, rows.INSET, rows.LIKE_FRAME, rows.MOST_LIKE_FRAME)],
        "summary": [rows.FRAME_SHARE],
    },
}
"""And the clues, as rows of the matrices that read them."""


def weighed(
    matrices: Mapping[str, Any], settings: Mapping[str, float], cast: Callable[[Array], Any] = np.asarray
) -> dict[str, Any]:
    """The matrices with their clues scaled: not at all by a setting of 1, to nothing by 0, and at most twofold."""
    scaled = dict(matrices)
    for term, readers in CLUES.items():
        for name in matrices if settings[term] != 1 else ():
            if read := readers.get(name.split()[-1]):
                factors = np.ones((len(scaled[name]), 1), np.float32)
                factors[read] = 2 * settings[term] / (1 + settings[term])
                scaled[name] = scaled[name] * cast(factors)
    return scaled
