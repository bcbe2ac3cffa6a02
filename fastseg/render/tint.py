"""Labels as colours over a picture."""

import numpy as np

from ..arrays import Array, as_codes
from ..compiling.jit import kernel
from ..palette import display_color
from ..regions.runs import FIRST, LENGTH, VALUE, marked_runs


def tint(picture: Array, labels: Array, opacity: float) -> None:
    """Mix each label's colour into a `picture` of 8-bit RGB."""
    runs = marked_runs(as_codes(labels))
    values, of_run = np.unique(runs[:, VALUE].view(np.uint64), return_inverse=True)
    colors = np.array([display_color(label) for label in values.tolist()], np.uint8).reshape(-1, 3)
    _blend(runs, colors.take(of_run, axis=0), round(256 * opacity), picture.reshape(-1))


@kernel
def _blend(runs: Array, colors: Array, share: int, samples: Array) -> None:
    """Mix each run's pixels with its colour, whose `share` is out of 256."""
    for run in range(len(runs)):
        own = samples[3 * runs[run, FIRST] : 3 * (runs[run, FIRST] + runs[run, LENGTH])]
        color = np.int64(colors[run, 0]), np.int64(colors[run, 1]), np.int64(colors[run, 2])
        for x in range(len(own) // 3):
            for c in range(3):
                own[3 * x + c] = (np.int64(own[3 * x + c]) * (256 - share) + color[c] * share + 128) >> 8
