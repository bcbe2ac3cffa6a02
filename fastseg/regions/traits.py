"""From a method's survey of a photo to the traits of its regions."""

import numpy as np

from ..arrays import Array
from .grid import Grid
from .region_graph import Graph


def with_traits(graph: Graph, grid: Grid, survey: Array | None) -> Graph:
    """The graph with the survey, stretched over the photo and interpolated at each region's centre."""
    if survey is None:
        return graph
    traits, rows, columns = survey.shape
    places = (graph.means[1:3].T + 0.5) * grid.cell[1:] / grid.levels.shape[1:3]
    flat = survey.reshape(traits, -1)
    found = np.zeros((traits, len(places)), np.float32)
    for row, of_row in _two_nearest(places[:, 0], rows):
        for column, of_column in _two_nearest(places[:, 1], columns):
            found += flat.take(row * columns + column, axis=1) * (of_row * of_column)
    return graph._replace(traits=found)


def _two_nearest(places: Array, count: int) -> list[tuple[Array, Array]]:
    """Of `count` steps that cover 0 to 1, those before and after each place, and their weights."""
    position = (places * count - 0.5).clip(0, count - 1)
    before = position.astype(np.intp)
    share = (position - before).astype(np.float32)
    return [(before, 1 - share), (np.minimum(before + 1, count - 1), share)]
