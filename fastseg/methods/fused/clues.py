"""Gather what the network is told about some prompts. `rows.py` lists it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import kernel, zeros
from ...prompts.form import Hints, Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .candidate_clues import (
    add_bars,
    add_boxes,
    add_hints,
    add_likeness_to_means,
    add_marks,
    add_regions,
    add_resemblance,
)
from .draft_clues import add_draft
from .label_clues import add_rivalry, add_scatter, add_scene, add_shares, of_scene
from .layout import Layout
from .looks import point_scales
from .meaning import add_meaning
from .resemblance import Samples, resemblance
from .rows import CANDIDATE_CLUES, DRAFT_CLUES, LABEL_CLUES, MEANING_CLUES, ROUGHNESS
from .samples import Marked, gather_samples
from .slots import fill_slots


class Clues(NamedTuple):
    """Clues are in rows, and what they are of in columns."""

    labels: Array  # the first rows are of the scene
    candidates: Array  # slot by slot
    owner: Array  # each slot's label at each region
    ends: Array
    groups: tuple[Array, Array, Array]  # of the regions: by place, by colour, and by meaning or else colour again
    clusters: int  # how many there are by place
    kind: str  # of task


def gather_clues(grid: Grid, graph: Graph, layout: Layout, prompts: Prompts, weights: Weights) -> Clues:
    samples, marked, unit = gather_samples(grid, graph, layout, prompts, weights)
    scales = point_scales(len(layout.points), unit, weights)
    slot_of, owner = fill_slots(graph, layout, prompts, unit, weights)
    found = resemblance(layout.points, scales, owner, samples)

    meaning = layout.meaning
    rows = CANDIDATE_CLUES if prompts.draft is None else DRAFT_CLUES
    candidates = np.zeros((rows + (MEANING_CLUES if meaning else 0), *owner.shape), np.float32)
    labels = np.zeros((LABEL_CLUES, len(slot_of)), np.float32)
    scene = of_scene(graph, layout, len(slot_of), unit)
    of_image = scene, layout.points, layout.regions, graph.frame, graph.rim
    of_prompts = prompts.marks.region, prompts.marks.label, marked, prompts.hints, prompts.background
    _add_usual_clues(*of_image, *of_prompts, samples, unit, scales, found, slot_of, owner, candidates, labels)
    if prompts.fences is not None:
        add_bars(prompts.allowed, slot_of, owner, candidates)
    news = None
    if prompts.draft is not None:
        news = add_draft(prompts.draft, layout.points, scales, owner, len(slot_of), candidates)
    elif prompts.fences is not None:
        add_boxes(grid, graph, prompts.fences, owner, candidates, labels)
    if meaning:
        add_meaning(meaning, owner, samples, news, candidates[rows:])
    return Clues(
        labels=labels,
        candidates=candidates.reshape(len(candidates), -1),
        owner=owner,
        ends=graph.ends,
        groups=(layout.cluster, layout.shade, meaning.kin if meaning else layout.shade),
        clusters=layout.clusters,
        kind=_kind_of_task(graph, prompts),
    )


def _kind_of_task(graph: Graph, prompts: Prompts) -> str:
    if prompts.draft is not None:
        return "prior" if prompts.draft.is_rough else "stroke" if graph.axes < 3 else "stroke in volume"
    if prompts.fences is not None:
        return "boxes"
    if graph.axes == 3:
        return "volume"
    return "two" if len(prompts.values) == 2 else "many"


@kernel
def _add_usual_clues(
    scene: tuple[float, ...],
    points: Array,
    regions: Array,
    frame: Array,
    rim: Array,
    mark_region: Array,
    mark_label: Array,
    marked: Marked,
    hints: Hints,
    background: int,
    samples: Samples,
    unit: float,
    scales: Array,
    found: Array,
    slot_of: Array,
    owner: Array,
    candidates: Array,
    labels: Array,
) -> None:
    """Those that every kind of task has."""
    means = zeros((len(scales), len(slot_of)), np.float32)
    add_scene(scene, background, labels)
    add_scatter(samples, scales, means, labels)

    add_resemblance(found, candidates)
    add_regions(regions, unit, candidates)
    add_likeness_to_means(points, scales, means, owner, candidates)
    add_marks(mark_region, mark_label, marked.cover, marked.oddness, slot_of, owner, candidates, labels)
    add_hints(hints, slot_of, owner, candidates)

    add_rivalry(regions[ROUGHNESS], unit, samples, slot_of, candidates, labels)
    add_shares(frame, rim, owner, candidates, labels)
