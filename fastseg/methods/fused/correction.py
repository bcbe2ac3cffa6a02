"""What one more stroke adds to its label: the network's own verdict, on as much of the graph as that reaches."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, kernel
from ...compiling.lanes import new_rows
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
        is_won = np.zeros(len(draft.label), bool)
        _flag_won(verdicts, clues.candidates[BARRED], part.region, draft.label, doubt, is_won)
        hops = np.zeros(len(is_won), np.int32)
        count_hops(graph.links, draft.news, is_won, len(hops), hops)
        if not hops.take(part.rim).any():
            return np.where(is_won & (hops > 0), np.int32(OWN), draft.label)
        count *= WIDENING


@kernel
def _flag_won(verdicts: Array, barred: Array, region: Array, drafted: Array, doubt: float, is_won: Array) -> None:
    for at in range(len(region)):
        odds = verdicts[LOG_ODDS, OWN, at] - verdicts[LOG_ODDS, OTHERS, at]
        is_won[region[at]] = (odds > -f32(doubt)) & (barred[at] == 0) & (drafted[region[at]] == OTHERS)
