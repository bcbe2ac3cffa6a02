"""The fitted network: from the clues, how likely each candidate is at each region, and how firmly regions are joined.

Every slot goes through the same weights, and meets the others only as its strongest rival. So any number of labels
works, in any order. Nothing in it knows of rows and columns, so it serves volumes too.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from ...arrays import Array
from ...compiling.lanes import LANES
from .clues import Clues
from .layers import GROWTH, LINEAR, RELU, Groups
from .layout import Layout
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

_IN_A_ROUND = {"group": (LANES, True), "pace": (SCENE_CLUES, True), "news": (3 * LANES, False), "state": (LANES, False)}


def _forms_for(kind: str, has_meaning: bool) -> Forms:
    clues = (DRAFT_CLUES if kind in REVISES else CANDIDATE_CLUES) + has_meaning * MEANING_CLUES
    rounds = ROUNDS[kind] + has_meaning * MEANING_ROUNDS
    return {
        "summary": (LABEL_CLUES, True),
        "label": (LANES, True),
        "candidate": (clues, False),
        **({"recall": (clues, False)} if has_meaning else {}),
        **{f"{name} {turn}": form for turn in range(rounds) for name, form in _IN_A_ROUND.items()},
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


def edge_costs(layers: Any, layout: Layout) -> Any:
    """A row for each edge: what crossing it costs in each lane. It does not depend on the prompts."""
    return layers.dense("cost", GROWTH, layers.dense("edge", RELU, layout.edges.T))


def judge(layers: Any, clues: Clues, costs: Any) -> Any:
    """A row for each candidate: its verdict. `layers` are `Layers`, or their twin."""
    kind = clues.kind
    summary = layers.dense(f"{kind}: summary", RELU, clues.labels.T)
    of_label = layers.dense(f"{kind}: label", LINEAR, summary)
    state = layers.dense(f"{kind}: candidate", RELU, clues.candidates.T, plus=of_label, at=clues.owner.reshape(-1))
    for turn in range(ROUNDS[kind]):
        state = _round(layers, clues, costs, state, turn, clues.shades if turn % 2 else clues.clusters)
    if clues.kin:
        state = layers.dense(f"{kind}: recall", RELU, clues.candidates.T, plus=state)
        for turn in range(ROUNDS[kind], ROUNDS[kind] + MEANING_ROUNDS):
            state = _round(layers, clues, costs, state, turn, clues.kin)
    return layers.dense(f"{kind}: verdict", LINEAR, state)


def _round(layers: Any, clues: Clues, costs: Any, state: Any, turn: int, groups: Groups) -> Any:
    """Each candidate hears from its group, from along the edges, and from its rivals."""
    slots, kind = len(clues.owner), clues.kind
    of_group = layers.dense(f"{kind}: group {turn}", LINEAR, layers.means(state, groups))
    pace = layers.dense(f"{kind}: pace {turn}", GROWTH, clues.scene.T)
    # Each lane carries news along the edges, as far as its costs allow: a geodesic distance that was fitted.
    reached = layers.spread(state, costs, pace, clues.ends, slots)
    rivals = layers.rivals(reached, slots)
    news = layers.dense(f"{kind}: news {turn}", RELU, state, reached, rivals, plus=of_group, at=groups.of_row)
    return layers.dense(f"{kind}: state {turn}", RELU, news, plus=state)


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
