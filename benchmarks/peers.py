"""What a user would pick instead of fastseg, each at the best setting found for it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import cv2
import gco
import maxflow
import numpy as np
from skimage import filters, segmentation
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from fastseg.arrays import Array

from .datasets import BACKGROUND, OBJECT, Case

SMOOTHNESS = 200
MAX_COST = 20
GMM_COMPONENTS = 5
GMM_SAMPLES = 2000
GMM_FLOOR = 10  # added to each variance; scores better than 0.001, 1 or 30
ROUGH_BAND = 0.1  # of the square root of a rough mask's area
LINE_PASSES = 3  # where lines meet, they are thicker than a pixel
HARD = 10_000  # outweighs all of a pixel's edges
GCO_SCALE = 10  # gco takes small integers only

Stages = tuple[Callable[[], Any], Callable[[], Array]]
"""What a peer returns once it is set up: its solver, which runs once, and a reader of the labels."""


def best_threads() -> AbstractContextManager[Any]:
    """One BLAS and OpenMP thread: on arrays this narrow, more make the GMMs and the random walker slower."""
    return threadpool_limits(1)


def opencv_watershed(case: Case) -> Stages:
    image = case.image if case.image.ndim == 3 else cv2.cvtColor(case.image, cv2.COLOR_GRAY2RGB)
    markers = case.scribbles.astype(np.int32)
    return lambda: cv2.watershed(image, markers), lambda: _without_lines(markers)


def _without_lines(markers: Array) -> Array:
    """The watershed's dividing lines and its frame go to a neighbour."""
    labels = markers.astype(np.float32)
    for _ in range(LINE_PASSES):
        labels = np.where(labels > 0, labels, cv2.dilate(labels, None))
    return labels.astype(np.int32)


def labels_by(set_up: Callable[[Case], Stages], case: Case) -> Array:
    solve, read = set_up(case)
    solve()
    return read()


def _grabcut(case: Case, mask: Array, rect: Any, iterations: int, mode: int) -> Stages:
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    return (
        lambda: cv2.grabCut(case.image, mask, rect, *models, iterations, mode),
        lambda: np.where(mask & 1, OBJECT, BACKGROUND),
    )


def opencv_grabcut(case: Case) -> Stages:
    mask = np.where(labels_by(opencv_watershed, case) == OBJECT, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    mask[case.scribbles == BACKGROUND] = cv2.GC_BGD
    mask[case.scribbles == OBJECT] = cv2.GC_FGD
    return _grabcut(case, mask, None, 2, cv2.GC_INIT_WITH_MASK)


def opencv_grabcut_rough(case: Case, chance: Array) -> Stages:
    """From a rough mask, whose parts far from its outline are taken as certain."""
    is_object = (chance > 0.5).view(np.uint8)
    depth = cv2.distanceTransform(is_object, cv2.DIST_L2, 5) + cv2.distanceTransform(1 - is_object, cv2.DIST_L2, 5)
    is_sure = depth > ROUGH_BAND * np.sqrt(is_object.sum())
    mask = np.where(is_sure, is_object, is_object + np.uint8(cv2.GC_PR_BGD))
    return _grabcut(case, mask, None, 2, cv2.GC_INIT_WITH_MASK)


def opencv_grabcut_box(case: Case) -> Stages:
    assert case.box
    top, left, bottom, right = case.box
    rect = left, top, right - left + 1, bottom - top + 1  # the spare pixel raises its score
    return _grabcut(case, np.zeros(case.scribbles.shape, np.uint8), rect, 5, cv2.GC_INIT_WITH_RECT)


def _colour_costs(case: Case) -> tuple[Array, Array]:
    """The marked labels, and every pixel's cost for each of them under one GMM a label."""
    pixels, marks = case.image.reshape(-1, 3).astype(np.float32), case.scribbles.ravel()
    labels = np.unique(marks[marks > 0])
    costs = np.empty((marks.size, labels.size), np.float32)
    for index, label in enumerate(labels):
        samples = pixels[marks == label]
        samples = samples[:: len(samples) // GMM_SAMPLES + 1]
        mixture = GaussianMixture(min(GMM_COMPONENTS, len(samples)), reg_covar=GMM_FLOOR, random_state=0)
        costs[:, index] = -mixture.fit(samples).score_samples(pixels)
    costs = np.minimum(costs, MAX_COST)
    costs[marks > 0] = HARD * (marks[marks > 0, None] != labels)
    return labels, costs


def _contrast_edges(
    image: Array, steps: list[tuple[int, int]], smoothness: float = SMOOTHNESS
) -> list[tuple[Array, Array, Array]]:
    """Both ends and the weight of the pixel grid's edges, for each step to a neighbour."""
    height, width = image.shape[:2]
    pixels, index = image.astype(np.float32), np.arange(height * width).reshape(height, width)
    edges = []
    for down, right in steps:
        here = np.s_[: height - down, max(-right, 0) : width - max(right, 0)]
        there = np.s_[down:, max(right, 0) : width - max(-right, 0)]
        difference = pixels[here] - pixels[there]
        edges.append(
            (
                index[here].ravel(),
                index[there].ravel(),
                np.einsum("ijk,ijk->ij", difference, difference).ravel(),
            )
        )
    beta = 0.5 / np.mean([squares.mean() for *_, squares in edges])
    return [
        (first, second, smoothness / np.hypot(*step) * np.exp(-beta * squares))
        for step, (first, second, squares) in zip(steps, edges, strict=True)
    ]


def min_cut(costs: Array, edges: list[tuple[Array, Array, Array]]) -> Stages:
    """PyMaxflow on any graph: `costs` is (nodes, 2), and the result is each node's column."""
    graph = maxflow.GraphFloat(len(costs), sum(len(weights) for *_, weights in edges))
    nodes = graph.add_nodes(len(costs))
    for first, second, weights in edges:
        graph.add_edges(first, second, weights, weights)
    graph.add_grid_tedges(nodes, costs[:, 1], costs[:, 0])
    return graph.maxflow, lambda: graph.get_grid_segments(nodes).view(np.uint8)


def graph_cut(case: Case, zoom: float = 1) -> Stages:
    """On an image that was shrunk by a `zoom`, areas shrink more than outlines, so the edges weigh less."""
    labels, costs = _colour_costs(case)
    edges = _contrast_edges(case.image, [(0, 1), (1, 0), (1, 1), (1, -1)], SMOOTHNESS * zoom)
    solve, columns = min_cut(costs, edges)
    return solve, lambda: labels[columns()].reshape(case.scribbles.shape)


def half_size_cut(case: Case) -> Stages:
    height, width = case.scribbles.shape
    marks = cv2.dilate(case.scribbles, np.ones((2, 2)), anchor=(0, 0))[::2, ::2]
    image = cv2.resize(case.image, marks.shape[::-1], interpolation=cv2.INTER_AREA)
    solve, read = graph_cut(replace(case, image=image, scribbles=marks), 0.5)
    return solve, lambda: read().repeat(2, 0).repeat(2, 1)[:height, :width]


def framed_cut(case: Case) -> Stages:
    """With the image's outermost pixels as more marks of the background."""
    marks = np.pad(np.zeros_like(case.scribbles[1:-1, 1:-1]), 1, constant_values=BACKGROUND)
    return graph_cut(replace(case, scribbles=np.where(case.scribbles > 0, case.scribbles, marks)))


def alpha_expansion(case: Case) -> Stages:
    labels, costs = _colour_costs(case)
    first, second, weights = map(np.concatenate, zip(*_contrast_edges(case.image, [(0, 1), (1, 0)]), strict=True))
    graph = gco.GCO()
    graph.create_general_graph(*costs.shape)
    graph.set_data_cost(np.rint(GCO_SCALE * costs).astype(np.int32))
    graph.set_all_neighbors(first, second, np.rint(GCO_SCALE * weights).astype(np.int32))
    graph.set_smooth_cost(1 - np.eye(labels.size, dtype=np.int32))

    def read() -> Array:
        columns = graph.get_labels()
        graph.destroy_graph()
        return labels[columns].reshape(case.scribbles.shape)

    return graph.expansion, read


def returning(solver: Callable[[], Array]) -> Stages:
    results: list[Array] = []
    return lambda: results.append(solver()), results.pop


def random_walker(case: Case) -> Stages:
    options = {"channel_axis": -1, "beta": 1000} if case.scribbles.ndim == 2 else {"spacing": case.spacing}
    return returning(lambda: segmentation.random_walker(case.image, case.scribbles, **options))


def skimage_watershed(case: Case) -> Stages:
    gradient = filters.sobel(case.image)
    return returning(lambda: segmentation.watershed(gradient, case.scribbles))


WATERSHED = "OpenCV watershed"
GRABCUT = "OpenCV GrabCut"
GRABCUT_BOX = "OpenCV GrabCut, box"
GRAPH_CUT = "graph cut"
HALF_CUT = "graph cut at half size"
FRAMED_CUT = "graph cut with the frame as background"
EXPANSION = "α-expansion"
WALKER = "random walker"
VOLUME_WATERSHED = "scikit-image watershed"

PEERS: dict[str, Callable[[Case], Stages]] = {
    WATERSHED: opencv_watershed,
    GRABCUT: opencv_grabcut,
    GRABCUT_BOX: opencv_grabcut_box,
    GRAPH_CUT: graph_cut,
    HALF_CUT: half_size_cut,
    FRAMED_CUT: framed_cut,
    EXPANSION: alpha_expansion,
    WALKER: random_walker,
    VOLUME_WATERSHED: skimage_watershed,
}
