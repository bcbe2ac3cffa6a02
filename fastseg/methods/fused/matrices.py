"""The network's weights: their names and shapes, and the file that they come in."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from ...arrays import Array
from ...compiling.lanes import LANES
from .rows import CANDIDATE_CLUES, DRAFT_CLUES, EDGE_CLUES, LABEL_CLUES, MEANING_CLUES, MEANING_EDGE_CLUES, SCENE_CLUES

FILE_NAME = "fitted.npz"

ROUNDS = {"two": 2, "many": 2, "volume": 2, "boxes": 5, "prior": 5, "stroke": 3, "stroke in volume": 3}
"""Each kind of task has weights of its own, which costs no time. With no sure sample, it needs more rounds."""

REVISES = {"prior": "boxes", "stroke": "two", "stroke in volume": "volume"}
"""The kinds that read a draft, and the kind whose weights each one's fit starts from."""

MEANING_ROUNDS = 2
"""Where a backbone has seen the image, the network looks at its clues once more, and goes on for these rounds."""

Forms = dict[str, tuple[int, bool]]
"""How many inputs each matrix takes, and whether it has one more row, of offsets."""

IN_A_ROUND = {"group": (LANES, True), "pace": (SCENE_CLUES, True), "news": (3 * LANES, False), "state": (LANES, False)}


def _forms_for(kind: str, has_meaning: bool) -> Forms:
    clues = (DRAFT_CLUES if kind in REVISES else CANDIDATE_CLUES) + has_meaning * MEANING_CLUES
    rounds = ROUNDS[kind] + has_meaning * MEANING_ROUNDS
    return {
        "summary": (LABEL_CLUES, True),
        "label": (LANES, True),
        "candidate": (clues, False),
        **({"recall": (clues, False)} if has_meaning else {}),
        **{f"{name} {turn}": form for turn in range(rounds) for name, form in IN_A_ROUND.items()},
        "verdict": (LANES, True),
    }


def _forms(kinds: Iterable[str], has_meaning: bool) -> Forms:
    return {
        "edge": (EDGE_CLUES + has_meaning * MEANING_EDGE_CLUES, True),
        "cost": (LANES, True),
        **{f"{kind}: {name}": form for kind in kinds for name, form in _forms_for(kind, has_meaning).items()},
    }


MATRICES = _forms(ROUNDS, has_meaning=False)
MEANING_MATRICES = _forms((kind for kind in ROUNDS if "volume" not in kind), has_meaning=True)


@cache
def fitted_matrices() -> Mapping[str, Array]:
    """The weights that come with the package."""
    return checked_matrices(read_fitted(__package__))


def read_fitted(package: str) -> dict[str, Array]:
    with files(package).joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        return dict(arrays)


def checked_matrices(matrices: Mapping[str, Array], forms: Forms = MATRICES) -> dict[str, Array]:
    """A copy in the form that the kernels take. They check no bounds."""
    copies = {name: np.array(matrix, np.float32, order="C") for name, matrix in matrices.items()}
    shapes = {name: (inputs + has_offset, LANES) for name, (inputs, has_offset) in forms.items()}
    if {name: matrix.shape for name, matrix in copies.items()} != shapes:
        raise ValueError(f"matrices must have the names and shapes {shapes}")
    return copies
