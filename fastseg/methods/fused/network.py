"""The fitted network: from the clues, how likely each candidate is at each region, and how firmly regions are joined.

Every slot goes through the same weights, and meets the others only as its strongest rival. So any number of labels
works, in any order. Nothing in it knows of rows and columns, so it serves volumes too.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, empty, helper, kernel
from ...compiling.lanes import LANES, aligned_rows, load, new_rows, store
from ...compiling.stages import in_stages, part_of
from ...compiling.threads import in_bands
from .clues import Clues
from .layers import GROWTH, LINEAR, RELU, dense, means, rivals, spread
from .layout import Layout
from .looks import SHADES
from .matrices import MEANING_ROUNDS, ROUNDS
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
            named |= {name: np.stack([named[f"{name} {turn}"] for turn in turns]) for name in Matrices._fields[-4:]}
            named.setdefault("recall", named["candidate"][:0])
            self._by_kind[kind] = Matrices(*(_aligned(named[name]) for name in Matrices._fields))
        return self._by_kind[kind]


def _aligned(matrix: Array) -> Array:
    copy = new_rows(*matrix.shape[:-1])
    copy[:] = matrix
    return copy


@kernel
def _edge_costs(clues: Array, to_hidden: Array, to_costs: Array, costs: Array, start: int, stop: int) -> None:
    room, same = aligned_rows(_BLOCK), empty(0, np.uint32)
    for first in range(start, stop, _BLOCK):
        last = min(first + _BLOCK, stop)
        hidden = room[: last - first]
        dense((clues.T[first:last],), to_hidden, RELU, to_hidden[-1:], same, hidden)
        dense((hidden,), to_costs, GROWTH, to_costs[-1:], same, costs[first:last])


@builder
def _read_clues(
    matrices: Matrices, labels: Array, candidates: Array, owner: Array, state: Array, start: int, stop: int
) -> None:
    """The first state of the candidates at some nodes."""
    count, regions, same = labels.shape[1], owner.shape[1], owner[0, :0]
    summary, of_label = empty((count, LANES), np.float32), empty((count, LANES), np.float32)
    dense((labels.T[:count],), matrices.summary, RELU, matrices.summary[-1:], same, summary)
    dense((summary,), matrices.label, LINEAR, matrices.label[-1:], same, of_label)
    for slot in range(len(owner)):
        own = candidates.T[slot * regions + start : slot * regions + stop]
        dense((own,), matrices.candidate, RELU, of_label, owner[slot, start:stop], state[slot, start:stop])


@helper
def _copy(rows: Array, out: Array) -> None:
    for row in range(len(rows)):
        store(out[row], load(rows[row]))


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
    state, reached, same = rows[0], rows[1], group[:0]
    to_group, to_pace = matrices.group[turn], matrices.pace[turn]
    pace = empty((1, LANES), np.float32)
    dense((labels.T[:1, :SCENE_CLUES],), to_pace, GROWTH, to_pace[-1:], same, pace)
    for one in range(2 * start, 2 * stop, 2):
        other = min(one + 1, len(state) - 1)
        for slot in range(one, other + 1):
            mean = means(state[slot], group, of_group.shape[1])
            dense((mean,), to_group, LINEAR, to_group[-1:], same, of_group[slot])
            _copy(state[slot], reached[slot])
        # Each lane carries news along the edges, as far as its costs allow: a geodesic distance that was fitted.
        spread(reached[one], reached[other], costs, load(pace[0]), ends)


@builder
def _hear_news(
    matrices: Matrices, turn: int, group: Array, rows: Array, of_group: Array, start: int, stop: int
) -> None:
    """At some nodes, each candidate hears from its group, from along the edges, and from its rivals."""
    state, reached, same = rows[0], rows[1], group[:0]
    to_news, to_state = matrices.news[turn], matrices.state[turn]
    room, rival = aligned_rows(_BLOCK), empty((len(state), _BLOCK, LANES), np.float32)
    for first in range(start, stop, _BLOCK):
        last = min(first + _BLOCK, stop)
        rivals(reached, first, last, rival)
        for slot in range(len(state)):
            own, news = state[slot, first:last], room[: last - first]
            heard = own, reached[slot, first:last], rival[slot]
            dense(heard, to_news, RELU, of_group[slot], group[first:last], news)
            dense((news,), to_state, RELU, own, same, own)


@builder
def _recall_clues(matrices: Matrices, candidates: Array, state: Array, start: int, stop: int) -> None:
    regions, same = state.shape[1], empty(0, np.uint32)
    for slot in range(len(state)):
        own = state[slot, start:stop]
        dense((candidates.T[slot * regions + start : slot * regions + stop],), matrices.recall, RELU, own, same, own)


@builder
def _give_verdicts(matrices: Matrices, state: Array, verdicts: Array, start: int, stop: int) -> None:
    room, same = aligned_rows(_BLOCK), empty(0, np.uint32)
    for slot in range(len(state)):
        for first in range(start, stop, _BLOCK):
            own = state[slot, first : min(first + _BLOCK, stop)]
            dense((own,), matrices.verdict, LINEAR, matrices.verdict[-1:], same, room[: len(own)])
            for lane in range(VERDICTS):
                said = verdicts[lane, slot, first:]
                for at in range(len(own)):
                    said[at] = room[at, lane]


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
                _recall_clues(matrices, candidates, state, first_node, last_node)
