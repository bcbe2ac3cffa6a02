"""What the default method and the boxes compare regions by."""

from typing import NamedTuple

from ..graph import Graph
from ..kernels.features import edge_strengths, region_points
from ..kernels.hierarchy import Hierarchy, cluster
from ..kernels.jit import Array
from ..kernels.kruskal import Tree, kruskal, orient


class Features(NamedTuple):
    points: Array  # see `region_points`
    weight: Array  # each region's size, 1 on average
    distance: Array  # see `edge_strengths`, for this and the next two
    affinity: Array
    least_affinity: Array
    tree: Tree  # the minimum spanning tree by distance
    hierarchy: Hierarchy


def describe(graph: Graph, texture: float = 1.0, contrast: float = 1.0) -> Features:
    regions, points = len(graph.size), region_points(graph.place, graph.spread, graph.colour, float(texture))
    distance, affinity, least = edge_strengths(points, graph.ends, graph.area, graph.contrast, float(contrast))
    spanning = kruskal(graph.ends, distance, regions)
    tree, hierarchy = orient(graph.ends, spanning, regions), cluster(graph.ends, spanning, regions)
    return Features(points, graph.size / graph.mean_size, distance, affinity, least, tree, hierarchy)
