"""Run a fitted network over an image, strip by strip within each tile."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..compiling.threads import in_bands
from .decision import SPARES, softmax_rows, vote_reach, with_votes, write_winners
from .lens import Lens
from .network import Network, logits_of, stages_of
from .planes import Planes
from .tiles import Ranges, Tile, as_slices, corner_of, cut_up, moved, shape_of

_STRIP_VALUES = {2: 2**21, 3: 2**22}  # by the image's axes: few enough to stay in the cache, but mostly not margin
_VALUES_OF_PIXEL = 6  # besides those for the classes
_WORK = 8  # of a pixel, against one of a plain pass

Writer = Callable[[Planes, Ranges, Ranges], None]
"""It takes final logits, a box of them, and that box's place in the result."""


def fill_labels(network: Network, lens: Lens, box: Ranges, codes: Array, labels: Array) -> None:
    """Fill `labels`, which has the shape of a `box` of the image, with the code of each pixel's class."""

    def write(logits: Planes, own: Ranges, place: Ranges) -> None:
        write_winners(logits.rows, corner_of(own), codes, labels, corner_of(place), shape_of(place))

    _sweep(network, lens, box, write)
    if lens.subject.inside is not None:
        labels *= lens.subject.inside[as_slices(box)]


def fill_shares(network: Network, lens: Lens, box: Ranges, order: Array, planes: Array) -> None:
    """Fill `planes` with the probabilities of the classes in some `order`. Outside the mask they are all 0."""

    def write(logits: Planes, own: Ranges, place: Ranges) -> None:
        softmax_rows(logits.rows, logits.rows)
        others = np.moveaxis(logits.rows, 2, 0)[:, *as_slices(own)]
        shares = [np.maximum(1 - others.sum(axis=0), 0), *others]
        for plane, index in zip(planes, order, strict=True):
            plane[as_slices(place)] = shares[index]

    _sweep(network, lens, box, write)
    if lens.subject.inside is not None:
        planes *= lens.subject.inside[as_slices(box)]


def _sweep(network: Network, lens: Lens, box: Ranges, write: Writer) -> None:
    for tile in lens.tiles(box):
        _sweep_tile(network, lens, tile, moved(tile.window, box, -1), write)


def _sweep_tile(network: Network, lens: Lens, tile: Tile, place: Ranges, write: Writer) -> None:
    """`place` is that of the tile's window in the result."""
    stages = stages_of(network, lens.pyramid(tile.window), lens.scales)
    shape, axes = shape_of(tile.window), len(lens.subject.shape)
    most_pixels = _STRIP_VALUES[axes] / (_VALUES_OF_PIXEL + (1 + SPARES) * len(network.output))
    along = lens.scales[0].axes
    reach = (vote_reach(along) * along[0], vote_reach(along) * along[1], shape[2])  # a strip has whole rows
    slices, rows, columns = moved(tile.core, tile.window, -1)

    def sweep(start: int, stop: int) -> None:
        band = (slices[start:stop], rows) if is_deep else (slices, rows[start:stop])
        for core, window in cut_up((*band, columns), shape, reach, (1, 1, 1), most_pixels):
            logits, *spares = logits_of(network, stages, window[0], window[1], SPARES)
            write(with_votes(logits, spares, along), moved(core, window, -1), moved(core, place, 1))

    is_deep = len(slices) > len(rows)
    in_bands(sweep, count=max(len(slices), len(rows)), pixels=_WORK * len(slices) * len(rows) * shape[2])
