"""ATP's colour models: a Gaussian mixture for each label."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Array, contiguous
from ...compiling.jit import empty, kernel
from ...compiling.threads import in_bands
from ...prompts.form import Prompts
from ...regions.grid import Grid
from ...regions.levels import TOP_LEVEL
from ...regions.region_graph import Graph
from ...regions.runs import FIRST, LENGTH, VALUE, marked_runs
from .expectation import Mixture, fill_costs, fit_mixture

SAMPLES = 256

_BLOCK = 16384
_UNTRAINED = 1e6
_NEGLIGIBLE_LOG = -30


def training_colours(grid: Grid, graph: Graph, prompts: Prompts) -> Iterator[Array]:
    """Each label's sample (channels, samples): its marks and its hints, or else the frame."""
    scribbles = prompts.marks.image
    runs = marked_runs(scribbles * grid.mask if grid.mask.size else scribbles)
    levels = grid.levels.reshape(-1, len(grid.colours))
    for label, value in enumerate(prompts.values):
        drawn = levels[_some_pixels(runs[runs[:, VALUE] == value])].T * (100 / TOP_LEVEL)
        regions = prompts.hints.region[prompts.hints.label == label]
        if value == 0 and len(regions) == 0:
            regions = graph.rim
        yield np.concatenate((drawn, graph.colour[:, regions[_evenly(len(regions))]]), axis=1)


def _some_pixels(runs: Array) -> Array:
    """The flat indices of pixels spread evenly over the runs."""
    stops = runs[:, LENGTH].cumsum()
    picks = _evenly(stops[-1] if len(runs) else 0)
    run = stops.searchsorted(picks, side="right")
    return runs[run, FIRST] + runs[run, LENGTH] - (stops[run] - picks)


def _evenly(count: int) -> Array:
    return np.arange(min(count, SAMPLES)) * count // max(min(count, SAMPLES), 1)


def colour_costs(colours: Array, sample: Array) -> Array:
    """The negative log likelihood, but for a constant, of each of `colours` under a mixture fitted to `sample`."""
    costs = np.full(colours.shape[1], _UNTRAINED, np.float32)
    if sample.size == 0:
        return costs
    mixture = fit_mixture(contiguous(sample, np.float64))

    def score(start: int, stop: int) -> None:
        for first in range(start * _BLOCK, stop * _BLOCK, _BLOCK):
            block = costs[first : first + _BLOCK]
            each = np.empty((len(mixture.means), len(block)), np.float32)
            _component_costs(colours, mixture, first, each)
            least = each.min(axis=0)
            block[:] = least - np.log(np.exp(np.maximum(least - each, _NEGLIGIBLE_LOG)).sum(axis=0))

    in_bands(score, count=-(-len(costs) // _BLOCK), pixels=20 * len(costs))
    return costs


@kernel
def _component_costs(colours: Array, mixture: Mixture, start: int, costs: Array) -> None:
    """Fill `costs` (components, size) with each component's negative log density at colours[:, start:start + size]."""
    scratch = empty(costs.shape[1], np.float32)
    for g in range(len(costs)):
        fill_costs(colours, start, mixture.means[g], mixture.whitening[g], mixture.offsets[g], scratch, costs[g])
