"""What one more stroke adds to its label: the network's own verdict, on as much of the graph as that reaches."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, kernel, zeros
from ...compiling.lanes import new_rows
from ...graph.links import Links
from ...graph.search import count_hops
from ...prompts.form import OTHERS, OWN, Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .clues import gather_clues
from .layout import Layout
from .nearby import FIRST_LOOK, WIDENING, nearby
from .network import LOG_ODDS, Network
from .rows import BARRED


def correct(
    network: Network, grid: Grid, graph: Graph, layout: Layout, costs: Array, prompts: Prompts, weights: Weights
) -> Array:
    """The draft's labels, with OWN for the regions that the stroke wins and that lead to it."""
    draft = prompts.draft
    assert draft is not None
    doubt = weights.stroke_doubt if graph.axes < 3 else 0.0  # in a volume, most of an excess would go unseen
    count = FIRST_LOOK
    while True:
        part = nearby(graph, layout, prompts, count)
        clues = gather_clues(grid, part.graph, part.layout, part.prompts, weights)
        verdicts = network.judge(clues, costs.take(part.edge, axis=0, out=new_rows(len(part.edge)), mode="clip"))
        labels = draft.label.copy()
        said = verdicts[LOG_ODDS], clues.candidates[BARRED], doubt
        farthest = _take_won(graph.links, draft.news, part.region, part.hops, *said, labels)
        if not 0 < part.last_hop <= farthest:
            return labels
        count *= WIDENING


@kernel
def _take_won(
    links: Links, news: Array, region: Array, hops: Array, odds: Array, barred: Array, doubt: float, labels: Array
) -> int:
    """Give OWN to what is won and leads to the `news`. Returns the most `hops` of any such region."""
    is_won = zeros(len(labels), np.bool_)
    for at in range(len(region)):
        lead = odds[OWN, at] - odds[OTHERS, at]
        is_won[region[at]] = (lead > -f32(doubt)) & (barred[at] == 0) & (labels[region[at]] == OTHERS)
    reached = zeros(len(labels), np.int32)
    count_hops(links, news, is_won, len(labels), reached)
    farthest = 0
    for own in region:
        labels[own] = OWN if reached[own] and is_won[own] else labels[own]
        farthest = max(farthest, hops[own] if reached[own] else 0)
    return farthest
