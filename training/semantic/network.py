"""The semantic method's network. It starts as the default's, blind as yet to the backbone."""

from dataclasses import replace

import numpy as np

from fastseg.arrays import Array
from fastseg.methods.fused.matrices import MATRICES, MEANING_MATRICES

from ..chance import Chance
from ..fit import Stage, fresh_matrix
from ..lessons import Lesson, Matrices, make_lessons
from ..revisions import prior_lessons, stroke_lessons
from ..sources import Source

_SILENT = "recall", "state"  # new matrices that add to the state, and so start at 0


def _any_lessons(chance: Chance, source: Source, matrices: Matrices) -> list[Lesson]:
    """All kinds of task are fitted at once, since they share the edges' costs."""
    teach = chance.pick({None: 6.8, stroke_lessons: 2.4, prior_lessons: 0.8})
    return teach(chance, source, matrices) if teach else make_lessons(chance, source, matrices, corrects=True)


_FIRST = Stage(
    rounds=2,
    pictures=500,
    steps=1200,
    rate=0.003,
    shaky=0.85,
    most_repeats=3,
    is_tied=False,
    misses={"photo": 1.3},
    teach=_any_lessons,
    kinds=("", "two", "many", "boxes", "prior", "stroke"),
    odd_settings=0,
)

STAGES = _FIRST, replace(_FIRST, rounds=5, pictures=650, steps=2100)
"""The first is short, since its users correct a network that does not yet make the mistakes that it will."""


def widened(default: Matrices, chance: Chance) -> dict[str, Array]:
    """Matrices for the semantic method that give the very results of the `default` ones."""
    matrices = {}
    for name, (inputs, has_offset) in MEANING_MATRICES.items():
        if name in default:
            known = MATRICES[name][0]
            matrices[name] = np.insert(default[name], [known] * (inputs - known), 0, axis=0)
        else:
            is_silent = name.split(": ")[-1].startswith(_SILENT)
            matrices[name] = fresh_matrix(chance, name, inputs, has_offset) * np.float32(not is_silent)
    return matrices
