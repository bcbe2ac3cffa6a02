"""The network of the package, one layer at a time, so that PyTorch can follow it. `layers` are `TwinLayers`."""

from typing import Any

import numpy as np

from fastseg.arrays import Array
from fastseg.methods.fused.clues import Clues
from fastseg.methods.fused.layers import LINEAR, RELU
from fastseg.methods.fused.layout import Layout
from fastseg.methods.fused.looks import SHADES
from fastseg.methods.fused.matrices import MEANING_ROUNDS, ROUNDS
from fastseg.methods.fused.network import VERDICTS
from fastseg.methods.fused.rows import SCENE_CLUES

from .twin_layers import GROWTH, Groups


def edge_costs(layers: Any, layout: Layout) -> Any:
    return layers.dense("cost", GROWTH, layers.dense("edge", RELU, layout.edges.T))


def judge(layers: Any, clues: Clues, costs: Any) -> Any:
    kind, (by_place, by_colour, by_meaning) = clues.kind, clues.groups
    summary = layers.dense(f"{kind}: summary", RELU, clues.labels.T)
    of_label = layers.dense(f"{kind}: label", LINEAR, summary)
    state = layers.dense(f"{kind}: candidate", RELU, clues.candidates.T, plus=of_label, at=clues.owner.reshape(-1))
    for turn in range(ROUNDS[kind]):
        state = _round(layers, clues, costs, state, turn, by_colour if turn % 2 else by_place)
    if f"{kind}: recall" in layers.matrices:
        state = layers.dense(f"{kind}: recall", RELU, clues.candidates.T, plus=state)
        for turn in range(ROUNDS[kind], ROUNDS[kind] + MEANING_ROUNDS):
            state = _round(layers, clues, costs, state, turn, by_meaning)
    return layers.dense(f"{kind}: verdict", LINEAR, state)[:, :VERDICTS].T.reshape(VERDICTS, *clues.owner.shape)


def _round(layers: Any, clues: Clues, costs: Any, state: Any, turn: int, group: Array) -> Any:
    slots, kind, count = len(clues.owner), clues.kind, max(clues.clusters, SHADES)
    groups = Groups(np.add.outer(np.arange(slots, dtype=np.uint32) * count, group).ravel(), slots * count)
    of_group = layers.dense(f"{kind}: group {turn}", LINEAR, layers.means(state, groups))
    pace = layers.dense(f"{kind}: pace {turn}", GROWTH, clues.labels[:SCENE_CLUES, :1].T.copy())
    reached = layers.spread(state, costs, pace, clues.ends, slots)
    rivals = layers.rivals(reached, slots)
    news = layers.dense(f"{kind}: news {turn}", RELU, state, reached, rivals, plus=of_group, at=groups.of_row)
    return layers.dense(f"{kind}: state {turn}", RELU, news, plus=state)
