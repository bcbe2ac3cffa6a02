"""What the default method works out about an image before there are any prompts."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, empty, f32, i64, kernel, zeros
from ...compiling.lanes import at_most
from ...graph.hierarchy import Hierarchy, cluster
from ...graph.kruskal import Tree, kruskal, orient
from ...graph.links import add_degrees, add_gaps
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .looks import COLOUR, as_points, log_ratio, logarithm, point_scales, sort_into_shades, typical
from .meaning import Meaning, edge_clues, meaning_of
from .resemblance import BROAD, DENSITY, LIKENESS, PLACE, Samples, blank_samples, own_slots, put_sample, resemblance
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
    points = as_points(graph.place, graph.spread, graph.colour, grid.lab, weights)
    edges, regions = np.zeros((EDGE_CLUES, edge_count), np.float32), np.empty((REGION_CLUES, count), np.float32)
    distance, area = np.empty(edge_count, np.float32), np.empty(edge_count, np.float32)
    edges[STEP], edges[LEAST_STEP], edges[LENGTH] = graph.contrast, graph.least_contrast, graph.length
    regions[SPREAD] = graph.spread
    factors = weights.contrast, weights.texture_gap
    unit = _measure_edges(points, graph.ends, graph.area, *factors, area, regions, edges, distance)

    references = blank_samples(2, 2 * _REFERENCES, len(points))
    references = references.first(_pick_references(graph.rim, points, references))
    found = resemblance(points, point_scales(len(points), unit, weights), own_slots(2, count), references)
    size = np.empty(count, np.float32)
    sizes = graph.size, graph.mean_size
    _measure_regions(points, graph.ends, area, *sizes, graph.frame, graph.rim, found, size, regions)

    spanning = kruskal(graph.ends, distance, count)
    tree = orient(graph.ends, spanning, count)
    hierarchy = cluster(graph.ends, spanning, count)
    near, shade = np.empty(count, np.uint32), np.empty(count, np.uint32)
    clusters = _number_clusters(hierarchy.above, near)
    sort_into_shades(points[COLOUR : COLOUR + len(graph.colour)], shade)
    meaning = None
    if graph.traits is not None:
        meaning = meaning_of(graph.traits, points[:PLACE])
        edges = np.concatenate((edges, edge_clues(meaning, graph.ends)))
    measures = points, graph.place_width, unit, regions, edges, distance, area, size
    return Layout(*measures, tree, hierarchy, near, clusters, shade, meaning)


@kernel
def _pick_references(rim: Array, points: Array, samples: Samples) -> int:
    """Regions that stand for the frame, and then for the image as a whole. Returns their number."""
    regions = points.shape[1]
    of_frame, of_image = min(len(rim), _REFERENCES), min(regions, _REFERENCES)
    for at in range(of_frame + of_image):
        region = rim[at * len(rim) // of_frame] if at < of_frame else (at - of_frame) * regions // of_image
        put_sample(samples, at, points, region, np.float64(1))
    samples.start[0], samples.start[1], samples.start[2] = 0, of_frame, of_frame + of_image
    return of_frame + of_image


@kernel
def _number_clusters(above: Array, own: Array) -> int:
    """Give each region its cluster from 0, and return how many there are."""
    first = last = 0
    for region in range(len(own)):
        node = region
        for _ in range(_CLUSTER_ROUNDS):
            node = i64(above[node]) if node < len(above) else node
        first = node if region == 0 else first  # each round numbers its clusters by their first member
        last = max(last, node)
        own[region] = node - first
    return last + 1 - first


@builder
def _to_own_unit(roughness: Array, edges: Array) -> float:
    """Put the edges' differences in colour in the unit of the image, and return that."""
    step = len(roughness) // _SAMPLED + 1
    sample = empty(-(-len(roughness) // step), np.float32)
    for at in range(len(sample)):
        sample[at] = roughness[at * step]
    unit = typical(sample)
    for row in range(EDGE_COLOURS):
        for edge in range(edges.shape[1]):
            edges[row, edge] = log_ratio(edges[row, edge] * f32(1 / unit))
    return unit


@kernel
def _measure_edges(
    points: Array,
    ends: Array,
    faces: Array,
    contrast: float,
    texture: float,
    area: Array,
    regions: Array,
    edges: Array,
    distance: Array,
) -> float:
    """Fill in `edges`, given their steps and lengths, and the regions' roughness, given their spread. Returns the unit.

    Roughness is the spread plus the harmonic mean of the gaps to the neighbours, which a strong edge hardly moves.
    """
    total = 0.0
    for edge in range(len(faces)):
        total += faces[edge]
    for edge in range(len(faces)):
        area[edge] = faces[edge] * (f32(len(faces)) / f32(total))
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
    return _to_own_unit(roughness, edges)


@kernel
def _measure_regions(
    points: Array,
    ends: Array,
    area: Array,
    cells: Array,
    mean_size: float,
    frame: Array,
    rim: Array,
    references: Array,
    size: Array,
    regions: Array,
) -> None:
    for region in range(len(size)):
        size[region] = cells[region] / f32(mean_size)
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
