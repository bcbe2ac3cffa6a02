"""The fitted network: from the clues, how likely each candidate is at each region, and how firmly regions are joined.

Every slot goes through the same weights, and meets the others only as its strongest rival. So any number of labels
works, in any order. Nothing in it knows of rows and columns, so it serves volumes too.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, empty, helper, i64, kernel
from ...compiling.lanes import LANES, Lanes, aligned_rows, every, load, load_at, new_rows, store_at
from ...compiling.stages import in_stages, part_of
from ...compiling.threads import in_bands
from .clues import Clues
from .layers import LINEAR, RELU, dense, dense_clues, fill_offsets, grow, grown, means, rivals, spread, take_rows
from .layout import Layout
from .looks import SHADES
from .matrices import IN_A_ROUND, MEANING_ROUNDS, ROUNDS
from .rows import SCENE_CLUES

LOG_ODDS, LOG_LEAK = range(VERDICTS := 2)
"""What is said of each candidate."""

_BLOCK = 48  # nodes, whose rows stay in the first cache from one layer to the next
_PIXELS_PER_ROW = 25  # the work of a stage, as `in_bands` counts it


class Matrices(NamedTuple):
    """Those for one kind of task."""

    summary: Array
    label: Array
    candidate: Array
    recall: Array  # empty where no backbone has seen the image
    verdict: Array
    group: Array  # from here, one for each round
    pace: Array
    news: Array
    state: Array


class Network:
    """It runs on some checked `matrices`. The training has its twin in PyTorch."""

    def __init__(self, matrices: Mapping[str, Array]) -> None:
        self._named = matrices
        self._by_kind: dict[str, Matrices] = {}

    def edge_costs(self, layout: Layout) -> Array:
        """A row for each edge: what crossing it costs in each lane. It does not depend on the prompts."""
        costs = new_rows(count := layout.edges.shape[1])
        work = layout.edges, self._named["edge"], self._named["cost"], costs
        in_bands(_edge_costs, *work, count=count, pixels=_PIXELS_PER_ROW * count // 2)
        return costs

    def judge(self, clues: Clues, costs: Array) -> Array:
        """The verdicts, as (VERDICTS, slots, regions)."""
        matrices, (slots, regions) = self._matrices_for(clues.kind), clues.owner.shape
        rows = new_rows(2, slots, regions)
        of_group = np.empty((slots, max(clues.clusters, SHADES), LANES), np.float32)
        verdicts = np.empty((VERDICTS, slots, regions), np.float32)
        told = clues.labels, clues.candidates, clues.owner, clues.groups, clues.ends, costs
        work = matrices, ROUNDS[clues.kind], *told, rows, of_group, verdicts
        in_stages(_judge, *work, stages=2 * len(matrices.news) + 1, pixels=_PIXELS_PER_ROW * slots * regions)
        return verdicts

    def _matrices_for(self, kind: str) -> Matrices:
        if kind not in self._by_kind:
            named = {name.removeprefix(f"{kind}: "): matrix for name, matrix in self._named.items()}
            turns = range(ROUNDS[kind] + MEANING_ROUNDS * ("recall" in named))
            named |= {name: np.stack([named[f"{name} {turn}"] for turn in turns]) for name in IN_A_ROUND}
            named.setdefault("recall", named["candidate"][:0])
            self._by_kind[kind] = Matrices(*(_aligned(named[name]) for name in Matrices._fields))
        return self._by_kind[kind]


def _aligned(matrix: Array) -> Array:
    copy = new_rows(*matrix.shape[:-1])
    copy[:] = matrix
    return copy


@kernel
def _edge_costs(clues: Array, to_hidden: Array, to_costs: Array, costs: Array, start: int, stop: int) -> None:
    room = aligned_rows(_BLOCK)
    for first in range(start, stop, _BLOCK):
        own = costs[first : min(first + _BLOCK, stop)]
        hidden = room[: len(own)]
        fill_offsets(to_hidden, hidden)
        dense_clues(clues, first, to_hidden, RELU, hidden)
        fill_offsets(to_costs, own)
        dense((hidden,), to_costs, LINEAR, own)
        grow(own)


@builder
def _read_clues(
    matrices: Matrices, labels: Array, candidates: Array, owner: Array, state: Array, start: int, stop: int
) -> None:
    """The first state of the candidates at some nodes."""
    summary, of_label = empty((labels.shape[1], LANES), np.float32), empty((labels.shape[1], LANES), np.float32)
    fill_offsets(matrices.summary, summary)
    dense_clues(labels, i64(0), matrices.summary, RELU, summary)
    fill_offsets(matrices.label, of_label)
    dense((summary,), matrices.label, LINEAR, of_label)
    for slot in range(len(owner)):
        for first in range(start, stop, _BLOCK):
            last = min(first + _BLOCK, stop)
            own = state[slot, first:last]
            take_rows(of_label, owner[slot, first:last], own)
            dense_clues(candidates, slot * owner.shape[1] + first, matrices.candidate, RELU, own)


@helper
def _pace(labels: Array, matrix: Array) -> Lanes:
    """What the scene makes of the edges' costs."""
    total = load(matrix[-1])
    for clue in range(SCENE_CLUES):
        total = total + every(labels[clue, 0]) * load(matrix[clue])
    return grown(total)


@helper
def _copy(rows: Array, out: Array) -> None:
    for at in range(0, rows.size, LANES):
        store_at(out, at, load_at(rows, at))


@builder
def _send_news(
    matrices: Matrices,
    turn: int,
    labels: Array,
    group: Array,
    ends: Array,
    costs: Array,
    rows: Array,
    of_group: Array,
    start: int,
    stop: int,
) -> None:
    """In some pairs of slots, each candidate tells its group of its state, and whomever it reaches along the edges."""
    state, reached, to_group = rows[0], rows[1], matrices.group[turn]
    for one in range(2 * start, 2 * stop, 2):
        other = min(one + 1, len(state) - 1)
        for slot in range(one, other + 1):
            fill_offsets(to_group, of_group[slot])
            dense((means(state[slot], group, of_group.shape[1]),), to_group, LINEAR, of_group[slot])
            _copy(state[slot], reached[slot])
        # Each lane carries news along the edges, as far as its costs allow: a geodesic distance that was fitted.
        spread(reached[one], reached[other], costs, _pace(labels, matrices.pace[turn]), ends)


@builder
def _hear_news(
    matrices: Matrices, turn: int, group: Array, rows: Array, of_group: Array, start: int, stop: int
) -> None:
    """At some nodes, each candidate hears from its group, from along the edges, and from its rivals."""
    state, reached, to_news, to_state = rows[0], rows[1], matrices.news[turn], matrices.state[turn]
    news, rival = aligned_rows(_BLOCK), empty((len(state), _BLOCK, LANES), np.float32)
    for first in range(start, stop, _BLOCK):
        last = min(first + _BLOCK, stop)
        rivals(reached, first, last, rival)
        for slot in range(len(state)):
            own = state[slot, first:last]
            take_rows(of_group[slot], group[first:last], news)
            dense((own, reached[slot, first:], rival[slot]), to_news, RELU, news[: len(own)])
            dense((news,), to_state, RELU, own)


@builder
def _give_verdicts(matrices: Matrices, state: Array, verdicts: Array, start: int, stop: int) -> None:
    room = aligned_rows(_BLOCK)
    for slot in range(len(state)):
        for first in range(start, stop, _BLOCK):
            said = room[: min(_BLOCK, stop - first)]
            fill_offsets(matrices.verdict, said)
            dense((state[slot, first:],), matrices.verdict, LINEAR, said)
            for lane in range(VERDICTS):
                own = verdicts[lane, slot, first:]
                for at in range(len(said)):
                    own[at] = said[at, lane]


@kernel
def _judge(
    matrices: Matrices,
    rounds: int,
    labels: Array,
    candidates: Array,
    owner: Array,
    groups: tuple[Array, ...],
    ends: Array,
    costs: Array,
    rows: Array,
    of_group: Array,
    verdicts: Array,
    first_stage: int,
    last_stage: int,
    start: int,
    stop: int,
) -> None:
    """A stage to read the clues, and two for each round. After the usual `rounds` come any with meaning."""
    state = rows[0]
    first_node, last_node = part_of(owner.shape[1], start, stop)
    first_pair, last_pair = part_of((len(owner) + 1) // 2, start, stop)
    for stage in range(first_stage, last_stage):
        turn = (stage - 1) // 2
        group = groups[turn % 2 if turn < rounds else 2]
        if stage == 0:
            _read_clues(matrices, labels, candidates, owner, state, first_node, last_node)
        elif stage % 2:
            _send_news(matrices, turn, labels, group, ends, costs, rows, of_group, first_pair, last_pair)
        else:
            _hear_news(matrices, turn, group, rows, of_group, first_node, last_node)
            if turn + 1 == len(matrices.news):
                _give_verdicts(matrices, state, verdicts, first_node, last_node)
            elif turn + 1 == rounds:
                for slot in range(len(owner)):
                    first = slot * owner.shape[1] + first_node
                    dense_clues(candidates, first, matrices.recall, RELU, state[slot, first_node:last_node])
