"""ATP's colour models: a Gaussian mixture for each label, fitted by scikit-learn."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Array, contiguous
from ...compiling.jit import empty, f32, kernel
from ...compiling.threads import in_bands
from ...prompts.form import Prompts
from ...regions.grid import Grid
from ...regions.levels import TOP_LEVEL
from ...regions.region_graph import Graph
from ...regions.runs import FIRST, LENGTH, VALUE, marked_runs

COMPONENTS = 5
SAMPLES = 256

_TOLERANCE = 0.05  # of the mean log likelihood, which stops the fit after a few steps
_ADDED_VARIANCE = 1.0  # in (hundredths of the range)², so that a flat stroke has a density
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
    model = _fit(sample.T.astype(np.float64))

    def score(start: int, stop: int) -> None:
        for first in range(start * _BLOCK, stop * _BLOCK, _BLOCK):
            block = costs[first : first + _BLOCK]
            each = np.empty((len(model[0]), len(block)), np.float32)
            _component_costs(colours, *model, first, each)
            least = each.min(axis=0)
            block[:] = least - np.log(np.exp(np.maximum(least - each, _NEGLIGIBLE_LOG)).sum(axis=0))

    in_bands(score, count=-(-len(costs) // _BLOCK), pixels=4 * len(costs))
    return costs


def _fit(points: Array) -> tuple[Array, Array, Array]:
    """The means, whitening matrices and offsets of `_component_costs`."""
    from sklearn.mixture import GaussianMixture  # slow to import, and only this method needs it

    mixture = GaussianMixture(
        min(COMPONENTS, len({point.tobytes() for point in points})),
        tol=_TOLERANCE,
        reg_covar=_ADDED_VARIANCE,
        init_params="k-means++",
        random_state=0,
    ).fit(points if len(points) > 1 else points.repeat(2, axis=0))
    whitening = mixture.precisions_cholesky_
    offsets = -np.log(mixture.weights_) - np.log(whitening.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return contiguous(mixture.means_, f32), contiguous(whitening, f32), contiguous(offsets, f32)


@kernel
def _component_costs(colours: Array, means: Array, whitening: Array, offsets: Array, start: int, costs: Array) -> None:
    """Fill `costs` (components, size) with each component's negative log density at colours[:, start:start + size].

    It is offsets[g] + ½ |(colour - means[g]) @ whitening[g]|², where `whitening` is upper triangular.
    """
    size = costs.shape[1]
    projected = empty(size, np.float32)
    for g in range(len(means)):
        cost = costs[g]
        for i in range(size):
            cost[i] = offsets[g]
        for axis in range(len(colours)):
            for i in range(size):
                projected[i] = 0
            for c in range(axis + 1):
                values = colours[c, start:]
                mean, weight = means[g, c], whitening[g, c, axis]
                for i in range(size):
                    projected[i] += (values[i] - mean) * weight
            for i in range(size):
                cost[i] += f32(0.5) * projected[i] * projected[i]
