"""What the default method works out about an image before there are any prompts."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, kernel, zeros
from ...compiling.lanes import at_most
from ...graph.hierarchy import Hierarchy, cluster
from ...graph.kruskal import Tree, kruskal, orient
from ...graph.links import add_degrees, add_gaps
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .looks import COLOUR, as_points, log_ratio, logarithm, point_scales, sort_into_shades, typical
from .meaning import Meaning, edge_clues, meaning_of
from .resemblance import BROAD, DENSITY, LIKENESS, PLACE, Samples, resemblance
from .rows import (
    AREA,
    COMMONNESS,
    EDGE_CLUES,
    EDGE_COLOURS,
    EDGE_ROUGHNESS,
    GAP,
    INSET,
    LEAST_STEP,
    LENGTH,
    LIGHTNESS_GAP,
    LIKE_FRAME,
    MOST_LIKE_FRAME,
    ON_FRAME,
    REGION_CLUES,
    ROUGHNESS,
    SIZE,
    SPREAD,
    STEP,
    TEXTURE_GAP,
    THINNESS,
)

_REFERENCES = 24  # regions that stand for the frame, and for the whole image
_SAMPLED = 256  # regions that the image's unit is taken from
_CLUSTER_ROUNDS = 2  # of the hierarchy, after which a cluster has about a dozen regions
_LEAST_COLOUR = 1e-3


class Layout(NamedTuple):
    points: Array  # see `as_points`. Places are in region widths
    width: float  # of a region, in the graph's units of place
    unit: float  # the typical roughness
    regions: Array  # (REGION_CLUES, regions), with the colours not yet in any unit
    edges: Array  # (EDGE_CLUES, edges)
    distance: Array  # between the looks of each edge's ends
    area: Array  # of each edge, 1 on average
    size: Array  # of each region, likewise
    tree: Tree  # the minimum spanning tree by distance
    hierarchy: Hierarchy
    cluster: Array  # of each region, from 0
    clusters: int
    shade: Array  # of each region
    meaning: Meaning | None  # if the graph has traits. The edges then have its clues too


def lay_out(grid: Grid, graph: Graph, weights: Weights) -> Layout:
    count, edge_count = len(graph.size), len(graph.area)
    width = graph.place_width
    points = as_points(graph.place / np.float32(width), graph.spread, graph.colour, grid.lab, weights)
    size = graph.size / graph.mean_size
    area = graph.area * np.float32(edge_count / max(graph.area.sum(), 1e-9))

    edges = np.zeros((EDGE_CLUES, edge_count), np.float32)
    regions = np.empty((REGION_CLUES, count), np.float32)
    distance = np.empty(edge_count, np.float32)
    edges[STEP], edges[LEAST_STEP], edges[LENGTH] = graph.contrast, graph.least_contrast, graph.length
    regions[SPREAD] = graph.spread
    _measure_edges(points, graph.ends, area, weights.contrast, weights.texture_gap, regions, edges, distance)
    unit = typical(regions[ROUGHNESS, :: count // _SAMPLED + 1].copy())
    _to_log_ratios(edges[:EDGE_COLOURS].reshape(-1), unit)
    references = _compare_with_references(graph, points, point_scales(len(points), unit, weights))
    _measure_regions(points, graph.ends, area, size, graph.frame, graph.rim, references, regions)

    spanning = kruskal(graph.ends, distance, count)
    tree = orient(graph.ends, spanning, count)
    hierarchy = cluster(graph.ends, spanning, count)
    shade = np.zeros(count, np.uint32)
    sort_into_shades(points[COLOUR : COLOUR + len(graph.colour)], shade)
    clusters = _clusters(hierarchy, count)
    meaning = None
    if graph.traits is not None:
        meaning = meaning_of(graph.traits, points[:PLACE])
        edges = np.concatenate((edges, edge_clues(meaning, graph.ends)))
    return Layout(points, width, unit, regions, edges, distance, area, size, tree, hierarchy, *clusters, shade, meaning)


def scattered(regions: Array, most: int) -> Array:
    """Up to `most` of some regions, evenly spread through their list."""
    return regions if len(regions) <= most else regions[np.arange(most) * len(regions) // most]


def _compare_with_references(graph: Graph, points: Array, scales: Array) -> Array:
    """The resemblance of every region to the frame, and to the image as a whole."""
    count = len(graph.size)
    frame = scattered(graph.rim, _REFERENCES)
    chosen = np.concatenate((frame, scattered(np.arange(count), _REFERENCES)))
    start = np.array([0, len(frame), len(chosen)], np.uint32)
    samples = Samples(start, chosen, np.ones(len(chosen), np.float32), points.T[chosen])
    return resemblance(points, scales, np.arange(2, dtype=np.uint32).repeat(count).reshape(2, count), samples)


def _clusters(hierarchy: Hierarchy, count: int) -> tuple[Array, int]:
    own = np.arange(count, dtype=np.uint32)
    for _ in range(_CLUSTER_ROUNDS):
        if own[0] < len(hierarchy.above):
            own = hierarchy.above.take(own)
    own -= own[0]  # each round numbers its clusters by their first member
    return own, int(own.max()) + 1


@kernel
def _measure_edges(
    points: Array,
    ends: Array,
    area: Array,
    contrast: float,
    texture: float,
    regions: Array,
    edges: Array,
    distance: Array,
) -> None:
    """Fill in `edges`, given their steps and lengths, and the regions' roughness, given their spread.

    Roughness is the spread plus the harmonic mean of the gaps to the neighbours, which a strong edge hardly moves.
    """
    gap, spread, roughness = edges[GAP], regions[SPREAD], regions[ROUGHNESS]
    add_gaps(points[COLOUR : COLOUR + 1], ends, False, edges[LIGHTNESS_GAP])
    add_gaps(points[COLOUR:], ends, True, gap)
    for edge in range(len(area)):
        gap[edge] = np.sqrt(gap[edge])
        edges[AREA, edge] = f32(0.5) * logarithm(area[edge])
        edges[LENGTH, edge] = f32(0.5) * logarithm(edges[LENGTH, edge] * edges[LENGTH, edge] + f32(0.05))
    sums = zeros((len(spread), 2), np.float32)
    for edge in range(len(area)):
        for side in range(2):
            region = ends[side, edge]
            sums[region, 0] += f32(1)
            sums[region, 1] += f32(1) / (gap[edge] + f32(0.25) * spread[region] + f32(1e-5))
    for region in range(len(spread)):
        roughness[region] = f32(0.5) * (spread[region] + sums[region, 0] / (sums[region, 1] + f32(1e-9)))
    for edge in range(len(area)):
        a, b = ends[0, edge], ends[1, edge]
        edges[EDGE_ROUGHNESS, edge] = np.sqrt(roughness[a] * roughness[b])
        distance[edge] = abs(spread[a] - spread[b])
        edges[TEXTURE_GAP, edge] = spread[a] + spread[b] + f32(_LEAST_COLOUR)
    for edge in range(len(area)):
        edges[TEXTURE_GAP, edge] = f32(3) * distance[edge] / edges[TEXTURE_GAP, edge]
        distance[edge] = gap[edge] + f32(contrast) * edges[STEP, edge] + f32(texture) * distance[edge]


@kernel
def _measure_regions(
    points: Array, ends: Array, area: Array, size: Array, frame: Array, rim: Array, references: Array, regions: Array
) -> None:
    outline = zeros(len(size), np.float32)
    add_degrees(ends, area, outline)
    per_outline = f32(len(size) / max(2 * len(area), 1))
    for region in range(len(size)):
        regions[SIZE, region] = logarithm(size[region])
        regions[THINNESS, region] = logarithm((outline[region] * per_outline) ** 2 / size[region] + f32(0.1))
        regions[ON_FRAME, region] = f32(2) * f32(frame[region] > 0)
    for region in range(len(size)):
        regions[LIKE_FRAME, region] = f32(1.5) + f32(0.15) * logarithm(references[DENSITY, 0, region] + f32(1e-12))
        regions[MOST_LIKE_FRAME, region] = f32(1) + f32(0.3) * logarithm(references[LIKENESS, 0, region] + f32(1e-6))
        regions[COMMONNESS, region] = f32(2) + f32(0.5) * logarithm(references[BROAD, 1, region] + f32(1e-4))
    inset = regions[INSET]
    for region in range(len(size)):
        inset[region] = 1
    for axis in range(1, PLACE):
        place = points[axis]
        low = high = place[0]
        for region in rim:
            low, high = min(low, place[region]), max(high, place[region])
        for region in range(len(size)):
            inset[region] = at_most(
                inset[region], min(place[region] - low, high - place[region]) / (high - low + f32(1))
            )
    for region in range(len(size)):
        inset[region] = f32(4) * np.sqrt(max(inset[region], f32(0))) - f32(1.5)


@kernel
def _to_log_ratios(differences: Array, unit: float) -> None:
    per_unit = f32(1 / unit)
    for i in range(len(differences)):
        differences[i] = log_ratio(differences[i] * per_unit)
