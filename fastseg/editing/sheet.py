"""The images of a canvas, and writes to them that can be taken back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..regions.runs import reversal, write_runs
from .areas import NO_CHANGES, widen_to_unshared

MARKS, LABELS, PAINTED = range(3)


class Write(NamedTuple):
    layer: int
    changes: Array  # which do not overlap


class Sheet(NamedTuple):
    """Volumes of unsigned numbers, in the order of the layers."""

    marks: Array
    labels: Array
    painted: Array  # uint8, 1 where the label is from the plain brush

    def write(self, write: Write) -> None:
        write_runs(self[write.layer].reshape(-1), write.changes)


def undoing(writes: Sequence[Write]) -> list[Write]:
    """What takes some writes back, whether or not they were made."""
    return [Write(layer, reversal(changes)) for layer, changes in reversed(writes)]


def bounds(writes: Sequence[Write], replaced: Sequence[Write], shape: Triple) -> list[int]:
    """Three starts and three stops around the marks and labels that differ once `writes` have `replaced` others."""
    corners = np.array((*shape, 0, 0, 0))
    for layer in (MARKS, LABELS):
        widen_to_unshared(changes_to(layer, writes), changes_to(layer, replaced), shape, corners)
    return corners.tolist() if corners[-1] else [0] * 6


def changes_to(layer: int, writes: Sequence[Write]) -> Array:
    own = [write.changes for write in writes if write.layer == layer] or [NO_CHANGES]
    return own[0] if len(own) == 1 else np.concatenate(own)
